"""This script runs one job of a study. Every rule calls it. A command that `snakemake -p` prints also runs by hand:

    python job.py RULE CONFIG [--set KEY=VALUE ...] [which job] --input FILE ... --output FILE ... --log FILE

Each rule's function is in src/pclda/pipeline/steps.py. This script only starts it, and says how it ended. During a run,
it saves time by handing the job to a process that has already done the imports (src/pclda/pipeline/warm.py).
"""

import marshal
import os
import select
import socket
import struct
import sys
import zlib

#: A run sets these. The first is "HOST PID NAME"; the second means that the run itself shows why a job failed.
RUN, QUIET = "PCLDA_RUN", "PCLDA_QUIET"
_COMPUTING = ("run_block", "check_theory")


def main(arguments: list[str]) -> int:
    if "--log" not in arguments[:-1]:
        return in_this_process(arguments)  # This prints the usage.
    if "-" in arguments:
        at = arguments.index("-")
        arguments[at : at + 1] = os.fsdecode(sys.stdin.buffer.read()).splitlines()
    log = arguments[arguments.index("--log") + 1]
    os.makedirs(os.path.dirname(log) or ".", exist_ok=True)
    host, pid, name = os.environ.get(RUN, "  ").split(" ")
    run = int(pid) if host == socket.gethostname() else None
    with open(log, "w", encoding="utf-8") as file:
        kind = "computing" if arguments[0] in _COMPUTING else "reporting"
        warm = connect(f"\0pclda-{name}-{zlib.crc32(os.fsencode(os.path.dirname(log)))}-{kind}") if run else None
        code, replicate = ask(warm, arguments, file.fileno()) if warm else start(arguments, file.fileno(), run)
    if code < 0:
        with open(log, "a", encoding="utf-8") as file:
            print(f"error: {how_it_died(-code, replicate)}", file=file)
    if QUIET not in os.environ and (code or RUN not in os.environ):
        with open(log, encoding="utf-8", errors="replace") as file:
            lines = file.readlines()[-25:] if code else [line for line in file if line.startswith("note: ")]
        print(*lines, sep="", end="", file=sys.stderr)
    return int(code != 0)


def connect(address: str) -> socket.socket | None:
    """Connect to the warm process at this address. Return None if there is none, or if it is another user's."""
    if sys.platform != "linux":
        return None
    connection = socket.socket(socket.AF_UNIX)
    if connection.connect_ex(address):
        return None
    _, user, _ = struct.unpack("iII", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    return connection if user == os.getuid() else None


def ask(warm: socket.socket, arguments: list[str], log: int) -> tuple[int, str]:
    """Run the job in the warm process. Return its exit code (or minus its signal) and the replicate it last began."""
    socket.send_fds(warm, [b"!"], [log])
    warm.sendall(marshal.dumps((arguments, dict(os.environ))))
    said = {"replicate": "", "exit": "1"}
    for line in warm.makefile():
        what, said[what] = line.split()
        if what == "exit":
            break
    return int(said["exit"]), said["replicate"]


def start(arguments: list[str], log: int, run: int | None) -> tuple[int, str]:
    """Run the job in a new process, and return the same as `ask`. Stop the job if the process `run` ends first."""
    import subprocess

    ours, its = os.pipe()
    command = [sys.executable, "-P", __file__, "--here", str(its), *arguments]
    said = b""
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, pass_fds=[its]) as job:
        os.close(its)
        try:
            while job.poll() is None and (run is None or is_alive(run)):
                if select.select([ours], [], [], 0.1)[0]:
                    more = os.read(ours, 65536)
                    if not more:
                        job.wait()
                    said = (said + more)[-100:]
        finally:
            job.kill()
    return job.returncode, (said.decode().split() or [""])[-1]


def is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def how_it_died(number: int, replicate: str) -> str:
    import signal

    place = f" in replicate {replicate}" if replicate else ""
    if number == signal.SIGKILL:
        return f"the job was killed{place}, which the system does when memory runs out"
    return f"the job crashed{place}: {signal.strsignal(number)} ({signal.Signals(number).name})"


def in_this_process(arguments: list[str]) -> int:
    """Do the work here. Use the pclda that this file belongs to, even if another copy or no copy is installed."""
    import importlib.util
    from pathlib import Path

    root = Path(__file__).resolve().parents[2]
    package = root.parent if root.name == "bundle" else root / "src" / "pclda"
    spec = importlib.util.spec_from_file_location("pclda", package / "__init__.py")
    assert spec is not None
    assert spec.loader is not None
    sys.modules["pclda"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["pclda"])
    os.environ.update(importlib.import_module("pclda.pipeline.startup").ONE_THREAD)
    if arguments[:1] == ["--serve"]:
        importlib.import_module("pclda.pipeline.warm").serve()
    elif arguments[:1] == ["--here"]:
        importlib.import_module("pclda.pipeline.worker").main(arguments[2:], int(arguments[1]))
    else:
        importlib.import_module("pclda.pipeline.worker").main(arguments)
    return 0


if __name__ == "__main__":
    try:
        sys.exit((in_this_process if sys.argv[1:2] in (["--serve"], ["--here"]) else main)(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
