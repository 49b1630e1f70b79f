"""This module starts the R process of an R method, and talks to it. That process runs bridge.R for a whole job."""

import atexit
import os
import re
import shutil
import signal
import subprocess
import warnings
from contextlib import suppress
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from pclda.errors import InputError
from pclda.study.contracts import Crash
from pclda.study.plugins.loading import Reference
from pclda.study.plugins.watch import WATCH

INSTALL = (
    "R methods need Rscript on the PATH. Install R with `apt-get install r-base-core`, `brew install r` or "
    "`micromamba install -c conda-forge r-base`, or from https://cran.r-project.org"
)
_SECONDS_TO_END = 5


class RError(Exception):
    """The user's R code raised an error."""


class RWarning(UserWarning):
    """The user's R code gave a warning."""


class Request(IntEnum):
    """These are the requests that R answers, in the order of `handlers` in bridge.R."""

    LOAD = 1
    DEFAULTS = 2
    FIT = 3
    LABELS = 4
    SCORES = 5
    RULE = 6
    FORGET = 7


@cache
def installation() -> list[str]:
    """Return the path and the version of R and its folders of packages, or an empty list if R is not installed."""
    program = shutil.which("Rscript")
    if program is None:
        return []
    version = subprocess.run([program, "--version"], capture_output=True, text=True, check=False)
    libraries = [os.environ.get(name, "") for name in ("R_LIBS", "R_LIBS_USER", "R_LIBS_SITE")]
    return [program, version.stdout + version.stderr, *libraries]


class Session:
    """A session is an R process. Numbers travel as raw doubles on separate pipes, so the R code may print freely."""

    def __init__(self, reference: Reference) -> None:
        if not installation():
            raise InputError(INSTALL)
        assert reference.file is not None
        self._file = reference.file
        #: The numbers of the fitted classifiers that R may free at the next request.
        self.forgotten: list[int] = []
        self.n_fits = 0
        for path in (self._file, *reference.depends_on):
            WATCH.depend_on(path)
        (its_input, our_output), (our_input, its_output) = os.pipe(), os.pipe()
        # Each time the pipe fills, the two processes wait for each other. Only Linux can widen it, up to a quota.
        with suppress(ImportError, OSError):
            from fcntl import F_SETPIPE_SZ, fcntl

            fcntl(our_output, F_SETPIPE_SZ, 2**20)
        command = ["Rscript", str(Path(__file__).with_name("bridge.R")), str(its_input), str(its_output)]
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            pass_fds=[its_input, its_output],
            env=os.environ | {"LANGUAGE": "en"},  # R's messages are stored in the results.
        )
        os.close(its_input)
        os.close(its_output)
        self._requests, self._answers = os.fdopen(our_output, "wb"), os.fdopen(our_input, "rb")
        atexit.register(self.close)
        self.run_file()

    def run_file(self) -> None:
        """Discard the variables that earlier fits have left, and run the user's file."""
        # A warning here would otherwise be counted as a warning of some fit.
        with warnings.catch_warnings(action="ignore"):
            self.has_scores, self.has_rule = self.ask(Request.LOAD, 0, bytes(self._file))
        self.must_run_file = False

    def close(self) -> None:
        """End the R process."""
        for pipe in (self._requests, self._answers):
            with suppress(BrokenPipeError):
                pipe.close()
        try:
            self._process.wait(_SECONDS_TO_END)
        except subprocess.TimeoutExpired:  # R is in the middle of a fit that nobody waits for.
            self._process.kill()
            self._process.wait()

    def ask(self, request: Request, model: int, *arrays: Any) -> np.ndarray:
        """Send a request with its arrays or bytes, and return R's answer as a flat array. A matrix is by columns."""
        while request != Request.FORGET and self.forgotten:
            self.ask(Request.FORGET, self.forgotten.pop())
        try:
            self._send([request, model, len(arrays)])
            for item in arrays:
                array = np.frombuffer(item, np.uint8) if isinstance(item, bytes) else np.asarray(item)
                self._send([len(array), array.shape[1] if array.ndim == 2 else -1])
                self._send(array.T)  # R stores a matrix by columns.
            self._requests.flush()
            numbers, error, r_warnings, files, packages = (self._receive() for _ in range(5))
        except (BrokenPipeError, EOFError):
            raise self._crash() from None
        for path in _lines(files):
            WATCH.saw_read(Path(path))
        for description in map(Path, _lines(packages)):
            WATCH.depend_on(description)
            found = description.is_file() and re.search(rb"^Version: *(\S+)", description.read_bytes(), re.M)
            if found:
                WATCH.other_versions.setdefault(f"R {description.parent.name}", found[1].decode())
        for text in _lines(r_warnings):
            warnings.warn(text, RWarning, stacklevel=1)
        if error:
            message = " ".join(_lines(error))
            is_out_of_memory = np.frombuffer(numbers).any()
            raise MemoryError(f"R: {message}") if is_out_of_memory else RError(message)
        return np.frombuffer(numbers, dtype=float)

    def _crash(self) -> Crash:
        _sessions.clear()
        code = self._process.wait()
        how = f"it ended with exit code {code}" if code >= 0 else f"signal {-code}, {signal.strsignal(-code)}"
        if code == -signal.SIGKILL:
            how += ", which the system sends when memory runs out"
        return Crash(f"R crashed while running {self._file} ({how})")

    def _send(self, numbers: Any) -> None:
        self._requests.write(np.asarray(numbers, dtype=float).tobytes())

    def _receive(self) -> bytes:
        return self._read(int(np.frombuffer(self._read(8))[0]))

    def _read(self, size: int) -> bytes:
        received = self._answers.read(size)
        if len(received) < size:
            raise EOFError
        return received


_sessions: dict[Reference, Session] = {}


def session_for(reference: Reference) -> Session:
    """Return the session of an R file, ready for a fit."""
    if reference not in _sessions:
        _sessions[reference] = Session(reference)
    if _sessions[reference].must_run_file:
        _sessions[reference].run_file()
    return _sessions[reference]


def reset_session(reference: Reference) -> None:
    """Make the next fit of an R file start from a new run of that file."""
    if reference in _sessions:
        _sessions[reference].must_run_file = True


def _lines(text: bytes) -> list[str]:
    return text.decode(errors="replace").splitlines()
