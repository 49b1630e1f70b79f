"""This module starts and stops the warm process, which `warm.py` describes. It imports little, so it can run first."""

import atexit
import json
import os
import socket
import subprocess
import sys
import zlib
from pathlib import Path

from pclda.pipeline.startup import keep_freed_memory


class WarmProcess:
    """The process does its imports while Snakemake reads the study, and then waits for `serve`."""

    def __init__(self, script: Path, is_wanted: bool) -> None:
        self._process: subprocess.Popen | None = None
        self._is_serving = False
        keep_freed_memory()
        if is_wanted and sys.platform == "linux":  # The system libraries of macOS do not survive a fork.
            self._connection, its_input = socket.socketpair()
            # With a process group of its own, it outlasts a Ctrl-C or a kill long enough to stop the jobs.
            with its_input:
                command = [sys.executable, "-P", str(script), "--serve"]
                self._process = subprocess.Popen(command, stdin=its_input.fileno(), process_group=0)
            atexit.register(self.stop)

    def serve(self, config_arguments: list[str], run_name: str, logs: Path, kinds: list[str]) -> None:
        """Have the process take jobs of these kinds. A job that connects before the process is ready waits for it."""
        if self._process is None or self._process.poll() is not None:
            return
        listeners = [socket.socket(socket.AF_UNIX) for _ in kinds]
        for kind, listener in zip(kinds, listeners, strict=True):
            # This is an abstract address, which leaves no file behind.
            listener.bind(f"\0pclda-{run_name}-{zlib.crc32(os.fsencode(logs))}-{kind}")
            listener.listen(socket.SOMAXCONN)
        message = json.dumps([kinds, config_arguments]).encode()
        socket.send_fds(self._connection, [message], [listener.fileno() for listener in listeners])
        for listener in listeners:
            listener.close()
        self._is_serving = True

    def stop(self) -> None:
        """End the process and its jobs, and wait for that."""
        if self._process is not None:
            if not self._is_serving:
                self._process.kill()
            self._connection.close()
            self._process.wait()
