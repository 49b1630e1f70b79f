"""Processes that have done the jobs' imports and read the config already, and fork a copy for each job.

They only save time: importing NumPy and Matplotlib anew in every job takes a third of the slides' study. No rule names
them, and workflow/scripts/job.py, their client, does the same work by itself where there is none. They end with the
run, however it ends, and take their jobs with them.
"""

import marshal
import os
import select
import signal
import socket
import struct
import subprocess
import sys
import zlib
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from pclda.pipeline import worker
from pclda.pipeline.startup import quick_imports

#: By kind of job. Users' code runs in the first, so a package that it imports must not be loaded there already.
IMPORTS = {
    "computing": ["scipy.linalg", "numpy.random"],
    "reporting": [
        *("pclda.simulation.summaries", "pclda.simulation.report", "pclda.report.scenario", "pclda.report.page.html"),
        *("matplotlib.backends.backend_agg", "matplotlib.backends.backend_pdf", "fontTools.subset"),
        "fontTools.ttLib.tables.otTables",
    ],
}


def start(program: list[str], config: list[str], run_name: str, logs: Path, kinds: list[str]) -> subprocess.Popen:
    """The processes for these kinds of job. Closing its standard input ends them."""
    listeners = {kind: socket.socket(socket.AF_UNIX) for kind in kinds}
    for kind, listener in listeners.items():
        # An abstract address, which leaves no file behind.
        listener.bind(f"\0pclda-{run_name}-{zlib.crc32(os.fsencode(logs))}-{kind}")
        listener.listen(socket.SOMAXCONN)
    numbers = [listener.fileno() for listener in listeners.values()]
    named = ",".join(f"{kind}:{number}" for kind, number in zip(kinds, numbers, strict=True))
    command = [program[0], "-P", *program[1:], "--serve", named, *config]
    # In a process group of its own, so that it outlasts a Ctrl-C or a kill long enough to stop the jobs.
    process = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=numbers, process_group=0)
    for listener in listeners.values():
        listener.close()
    return process


def serve(words: list[str]) -> None:
    """It returns only in a job that ran users' code, which then ends as any Python process does."""
    listeners = {kind: socket.socket(fileno=int(at)) for kind, at in (pair.split(":") for pair in words[0].split(","))}
    with quick_imports(), suppress(Exception):  # each job will meet the error again, and has a log to put it in
        import_module("scipy.special")  # both kinds need it, so once, before they part
        args = worker.parse(["run_block", *words[1:], "--output", "", "--log", ""])
        worker.plan_of(args.config, tuple(args.set), args.conda)
    kinds = list(listeners)
    other = os.fork() if len(kinds) > 1 else 0
    kind = kinds[bool(other)]
    listener = listeners.pop(kind)
    for unused in listeners.values():
        unused.close()
    with quick_imports(), suppress(Exception):
        for module in IMPORTS[kind]:
            import_module(module)
    if client := _fork_for_each_client(listener):
        return _run_job(client)
    if other:
        os.waitpid(other, 0)
    os._exit(0)


def _fork_for_each_client(listener: socket.socket) -> socket.socket | None:
    """Returns the client in each child, and None in the parent once the run and its jobs have ended."""
    jobs: dict[int, socket.socket] = {}
    has_ended, on_child = socket.socketpair()
    on_child.setblocking(False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(on_child.fileno())
    while sys.stdin not in (ready := _wait([listener, has_ended], jobs)):
        if has_ended in ready:
            has_ended.recv(4096)
        for pid, client in list(jobs.items()):
            # A client that has gone was cancelled.
            if client in ready or os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                _end_job(pid, jobs.pop(pid))
        if listener in ready and (new := _accept(listener)):
            if pid := os.fork():
                jobs[pid] = new
                continue
            os.setpgid(0, 0)
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            for parents in (listener, has_ended, on_child, *jobs.values()):
                parents.close()
            return new
    signal.set_wakeup_fd(-1)
    for pid, client in jobs.items():
        _end_job(pid, client)
    return None


def _wait(sockets: list[socket.socket], jobs: dict[int, socket.socket]) -> list[object]:
    """Those of the sockets and standard input that can be read, and the clients that have hung up."""
    watched = {file.fileno(): file for file in [sys.stdin, *sockets, *jobs.values()]}
    poll = select.poll()
    for number, file in watched.items():
        poll.register(number, 0 if file in jobs.values() else select.POLLIN)
    return [watched[number] for number, _ in poll.poll()]


def _accept(listener: socket.socket) -> socket.socket | None:
    """A client of this user's. An abstract address has no permissions of its own."""
    client, _ = listener.accept()
    _, user, _ = struct.unpack("iII", client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    return client if user == os.getuid() else None


def _end_job(pid: int, client: socket.socket) -> None:
    """Stop it and whatever it started, and tell its client how it ended."""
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
        os._exit(0)  # which saves taking the modules apart
