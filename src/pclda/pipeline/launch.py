"""Starts a job.

    python launch.py ORDER                  in this process
    python launch.py --ask SOCKET ORDER     in a fork of the warm process that listens there (see warm.py)
    python launch.py --serve FD MODULE...   be that process

It loads the pclda that it is a part of, whichever copy is installed, and also in a conda environment that has none.
"""

import os
import sys


def ask(address: str, order: str) -> None:
    import socket

    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        socket.send_fds(connection, [os.fsencode(order)], [sys.stdout.fileno(), sys.stderr.fileno()])
        sys.exit(0 if connection.recv(4) == b"done" else 1)


def run_here(arguments: list[str]) -> None:
    import importlib.util
    from pathlib import Path

    spec = importlib.util.spec_from_file_location("pclda", Path(__file__).parents[1] / "__init__.py")
    assert spec is not None
    assert spec.loader is not None
    sys.modules["pclda"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["pclda"])
    if arguments[0] == "--serve":
        importlib.import_module("pclda.pipeline.warm").serve(int(arguments[1]), arguments[2:])
    else:
        importlib.import_module("pclda.pipeline.job").main(arguments[0])


if __name__ == "__main__":
    if sys.argv[1] == "--ask":
        ask(*sys.argv[2:])
    else:
        run_here(sys.argv[1:])
