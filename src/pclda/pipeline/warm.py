"""The warm processes have already done the jobs' imports and read the config. They fork a copy for each job.

They only save time: to import NumPy and Matplotlib anew in every job would take a third of the slides' study. No rule
names them. Their client is workflow/scripts/job.py, which does the same work by itself where there is no such process.
However the run ends, their standard input is closed, and then they stop their jobs and exit.
"""

import json
import marshal
import os
import select
import signal
import socket
import struct
import sys
from contextlib import suppress
from importlib import import_module

from pclda.pipeline import worker
from pclda.pipeline.startup import quick_imports

#: Each kind of job has its own process. The user's methods run in the first. It must import little, since a job
#: learns which packages a method depends on by watching what is newly imported.
IMPORTS = {
    "computing": ["scipy.linalg", "numpy.random"],
    "reporting": [
        *("pclda.simulation.summaries", "pclda.simulation.report", "pclda.report.page.html"),
        *("pclda.report.figures.figure", "pclda.report.tables.output"),
        *("matplotlib.backends.backend_agg", "matplotlib.backends.backend_pdf", "fontTools.subset"),
        "fontTools.ttLib.tables.otTables",
    ],
}


def serve() -> None:
    """Take jobs until the run ends. This returns only in a job that ran the user's code, which then exits as usual."""
    with quick_imports():
        import_module("scipy.special")  # Both kinds of job need it, so it is imported before their processes part.
    with socket.fromfd(sys.stdin.fileno(), socket.AF_UNIX, socket.SOCK_STREAM) as run:
        message, descriptors, _, _ = socket.recv_fds(run, 2**16, len(IMPORTS))
    if not message:  # The run has ended without a job.
        return
    kinds, config_arguments = json.loads(message)
    listeners = {kind: socket.socket(fileno=number) for kind, number in zip(kinds, descriptors, strict=True)}
    with quick_imports(), suppress(Exception):  # Each job will meet the error again, and has a log to put it in.
        args = worker.parse(["run_block", *config_arguments, "--output", "", "--log", ""])
        worker.plan_of(args.config, tuple(args.set), args.conda)
    other = os.fork() if len(kinds) > 1 else 0
    kind = kinds[bool(other)]
    listener = listeners.pop(kind)
    for unused in listeners.values():
        unused.close()
    with quick_imports(), suppress(Exception):
        for module in IMPORTS[kind]:
            import_module(module)
        if kind == "reporting":  # Matplotlib builds its grammar of mathematics on first use, in a fifth of a second.
            import_module("matplotlib.mathtext").MathTextParser("path").parse("$x$")
    client = _fork_for_each_client(listener)
    if client:
        return _run_job(client)
    if other:
        os.waitpid(other, 0)
    os._exit(0)


def _fork_for_each_client(listener: socket.socket) -> socket.socket | None:
    """Return the client in each child. In the parent, return None after the run and its jobs have ended."""
    jobs: dict[int, socket.socket] = {}
    has_ended, on_child = socket.socketpair()
    on_child.setblocking(False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(on_child.fileno())
    while sys.stdin not in (ready := _wait([listener, has_ended], jobs)):
        if has_ended in ready:
            has_ended.recv(4096)
        for pid, client in list(jobs.items()):
            # If a client has hung up, Snakemake has cancelled its job.
            if client in ready or os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                _end_job(pid, jobs.pop(pid))
        new = _accept(listener) if listener in ready else None
        if new:
            pid = os.fork()
            if pid:
                jobs[pid] = new
                continue
            os.setpgid(0, 0)
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            for inherited in (listener, has_ended, on_child, *jobs.values()):
                inherited.close()
            return new
    signal.set_wakeup_fd(-1)
    for pid, client in jobs.items():
        _end_job(pid, client)
    return None


def _wait(sockets: list[socket.socket], jobs: dict[int, socket.socket]) -> list[object]:
    """Wait until a socket or the standard input can be read, or a client has hung up. Return all of those."""
    watched = {file.fileno(): file for file in [sys.stdin, *sockets, *jobs.values()]}
    poll = select.poll()
    for number, file in watched.items():
        poll.register(number, 0 if file in jobs.values() else select.POLLIN)
    return [watched[number] for number, _ in poll.poll()]


def _accept(listener: socket.socket) -> socket.socket | None:
    """Return the next client if it belongs to this user. An abstract address has no permissions of its own."""
    client, _ = listener.accept()
    _, user, _ = struct.unpack("iII", client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    return client if user == os.getuid() else None


def _end_job(pid: int, client: socket.socket) -> None:
    """Stop a job and whatever it started, and tell its client how it ended."""
    for kill in (os.kill, os.killpg):
        with suppress(ProcessLookupError):
            kill(pid, signal.SIGKILL)
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    with client, suppress(OSError):
        client.sendall(f"exit {code}\n".encode())


def _run_job(client: socket.socket) -> None:
    _, (log,), _, _ = socket.recv_fds(client, 1, 1)
    words, environment = marshal.load(client.makefile("rb"))
    os.environ.update(environment)
    for stream, file in enumerate([os.open(os.devnull, os.O_RDONLY), log, log]):
        os.dup2(file, stream)
    if not worker.main(words, client.detach()).plugins:
        sys.stdout.flush()
        os._exit(0)  # This skips the slow unloading of the modules.
