"""This module records the files and packages that a job uses, so that a change to them recomputes its results.

Python reports every `open` to an audit hook, whether it comes from an import or from a function such as `read_csv`.
A user's file is identified by its content, and an installed package by its version.
"""

import os
import platform
import re
import sys
import time
from contextlib import suppress
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from pclda.errors import InputError
from pclda.files import file_digest

PACKAGE = Path(__file__).resolve().parents[2]
NOT_INSTALLED = "not installed"
_SYSTEM = (PACKAGE, Path(os.__file__).resolve().parent, "/dev/fd", "/etc", "/proc", "/sys", "/usr/lib", "/usr/share")
_NOT_OWN = re.compile("|".join([r".*/(site|dist)-packages/", *(f"{re.escape(str(root))}/" for root in _SYSTEM)]))
_STARTS_A_PROCESS = ("subprocess.Popen", "os.system", "os.posix_spawn", "os.fork")
_CLOCK_TICK_NS = 20_000_000  # The times of a file come from a coarser clock than `time_ns`.


def is_own(path: str) -> bool:
    """Return whether a file is the user's own, which means that it is no part of a package or of the system."""
    return not _NOT_OWN.match(path) and not _NOT_OWN.match(os.path.realpath(path))


def content(path: Path) -> str | None:
    """Return the digest of a file, or None if there is no such file. A result can depend on that too."""
    return file_digest(path) if path.is_file() else None


def change_time(path: Path) -> int | None:
    """Return the time of the last change to a file. Unlike the digest, it also shows an edit that was undone."""
    return path.stat().st_ctime_ns if path.is_file() else None


def changed_during_run(path: Path | str) -> InputError:
    """Return the error for a file that was edited while jobs were using it."""
    return InputError(f"{path} changed while the study was running: run the command again")


@cache
def version(distribution: str) -> str:
    """Return the version of an installed package, or of "python"."""
    from importlib import metadata  # It is slow to import, and most jobs do not need it.

    if distribution == "python":
        return ".".join(platform.python_version_tuple()[:2])
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return NOT_INSTALLED


class Watch:
    """A watch records the files that this process reads, and the packages that it imports, until it is stopped."""

    def __init__(self) -> None:
        self._is_on = self._has_hook = False
        self._reset()

    def _reset(self) -> None:
        self._read: dict[Path, tuple[int | None, str | None]] = {}
        self._written: set[Path] = set()
        self._loaded_before = set(sys.modules)
        self._started = time.time_ns() - _CLOCK_TICK_NS
        self._first_child: int | None = None
        #: The versions of R packages. Only the report uses them, since their files are among those that were read.
        self.other_versions: dict[str, str] = {}

    def start(self) -> None:
        """Forget the earlier records, and start recording."""
        if not self._has_hook:  # An audit hook cannot be removed, so it is added only once.
            sys.addaudithook(self._notice)
        self._reset()
        self._is_on = self._has_hook = True

    def depend_on(self, path: Path) -> None:
        """Record that the result depends on this file, even if the file belongs to a package."""
        if not self._is_on or path in self._read:
            return
        self._read[path] = None, None  # Taking the digest opens the file, which calls the hook again.
        self._read[path] = change_time(path), content(path)

    def saw_read(self, path: Path) -> None:
        """Record a file that was read, if it is the user's own and no program that the job started has written it."""
        if path in self._read or not is_own(str(path)):
            return
        is_new = self._first_child is not None and (change_time(path) or 0) >= self._first_child
        if is_new and path.suffix.lower() not in (".py", ".r"):
            self._written.add(path)
        else:
            self.depend_on(path)

    def stop(self) -> tuple[dict[str, str | None], dict[str, str]]:
        """Stop recording, and return the digest of each file and the version of each package."""
        self._is_on = False
        files = {}
        for path, (changed, digest) in sorted(self._read.items()):
            was_temporary = (changed or 0) >= self._started and not path.exists()
            if path in self._written or was_temporary:
                continue
            if change_time(path) != changed:
                raise changed_during_run(path)
            files[str(path)] = digest
        return files, self._packages()

    def _notice(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self._is_on:
            return
        if event == "open" and not isinstance(arguments[0], int):
            self._notice_open(Path(os.fsdecode(arguments[0])).absolute(), arguments[2])
        elif event == "os.rename":
            self._written.add(Path(os.fsdecode(arguments[1])).absolute())
        elif event in ("import", "ctypes.dlopen"):  # Compiled code is loaded without an `open`.
            file = arguments[1] if event == "import" else arguments[0]
            if file:
                self.saw_read(Path(os.fsdecode(file)).absolute())
        elif event in _STARTS_A_PROCESS:
            self._first_child = self._first_child or time.time_ns() - _CLOCK_TICK_NS

    def _notice_open(self, path: Path, flags: int) -> None:
        if flags & (os.O_WRONLY | os.O_CREAT):
            self._written.add(path)
        elif path.suffix == ".pyc" and path.parent.name == "__pycache__":
            with suppress(ValueError):  # Python has not written a file of this name.
                self.saw_read(Path(source_from_cache(path)))
        else:
            self.saw_read(path)

    def _packages(self) -> dict[str, str]:
        imported = {name.partition(".")[0] for name in sys.modules.keys() - self._loaded_before}
        # Every job's key has the versions of NumPy and SciPy already.
        imported -= {*sys.stdlib_module_names, "pclda", "numpy", "scipy", "cython_runtime"}
        if all(name.startswith("_") for name in imported):
            return {}
        from importlib.metadata import packages_distributions  # This search is slow, and most jobs skip it.

        providers = packages_distributions()
        return {name: version(name) for module in sorted(imported) for name in providers.get(module, [])}


WATCH = Watch()
