"""What a job's result depends on outside pclda, found by watching what the job opens and imports.

Python reports every `open` to an audit hook, however it comes about: an import, `spec_from_file_location`, or
`read_csv`. A file of the user's counts by its content, and an installed package by its version.
"""

import os
import platform
import re
import sys
from functools import cache
from pathlib import Path
from typing import Any

from pclda.errors import InputError
from pclda.files import file_digest

PACKAGE = Path(__file__).resolve().parent
_SYSTEM = (PACKAGE, Path(os.__file__).resolve().parent, "/dev", "/etc", "/proc", "/sys", "/usr/lib", "/usr/share")
_NOT_OWN = re.compile("|".join([r".*/(site|dist)-packages/", *(f"{re.escape(str(root))}/" for root in _SYSTEM)]))


def is_own(path: str) -> bool:
    """Whether a file can change without a new version of any package."""
    return not _NOT_OWN.match(path) and not _NOT_OWN.match(os.path.realpath(path))


def content(path: Path) -> str | None:
    """A file's digest; None if there is no such file, which a result can depend on too."""
    return file_digest(path) if path.is_file() else None


def change_time(path: Path) -> int | None:
    """Unlike the content, this also shows an edit that was undone."""
    return path.stat().st_ctime_ns if path.is_file() else None


def changed_during_run(path: Path | str) -> InputError:
    return InputError(f"{path} changed while the study was running: run the command again")


@cache
def version(distribution: str) -> str:
    from importlib import metadata  # slow to import, and most jobs never ask

    if distribution == "python":
        return ".".join(platform.python_version_tuple()[:2])
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return "not installed"


class Watch:
    """Between `start` and `stop`, the files that this process reads and the packages that it imports."""

    def __init__(self) -> None:
        self._is_on = False
        self._read: dict[Path, tuple[int | None, str | None]] = {}
        self._written: set[Path] = set()
        self._modules: set[str] = set()
        #: Of software that is not Python's, for the report alone: its files are among those read.
        self.other_versions: dict[str, str] = {}

    def start(self) -> None:
        if not self._modules:  # a hook cannot be taken away again
            sys.addaudithook(self._notice)
        self._is_on, self._modules, self._read, self._written = True, set(sys.modules), {}, set()

    def depend_on(self, path: Path) -> None:
        """For a file that is read out of Python's sight, say by R."""
        if self._is_on and path not in self._read:
            self._read[path] = None, None  # taking its digest opens it, and calls the hook again
            self._read[path] = change_time(path), content(path)

    def stop(self) -> tuple[dict[str, str | None], dict[str, str]]:
        """The digest of each file, and the version of each package."""
        self._is_on = False
        files = {}
        for path, (changed, digest) in sorted(self._read.items()):
            is_scratch = digest is not None and not path.exists()
            if path in self._written or is_scratch:
                continue
            if change_time(path) != changed:
                raise changed_during_run(path)
            files[str(path)] = digest
        return files, self._packages()

    def _notice(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "os.rename") or not self._is_on or isinstance(arguments[0], int):
            return
        path = Path(os.fsdecode(arguments[event == "os.rename"])).absolute()
        if not is_own(str(path)):
            return
        if event == "os.rename" or arguments[2] & (os.O_WRONLY | os.O_CREAT):
            self._written.add(path)
        elif path.parent.name == "__pycache__" and path.suffix == ".pyc":
            # Bytecode is checked by size and whole seconds, so it can outlive an edit. This sends Python to the source.
            raise FileNotFoundError(path)
        else:
            self.depend_on(path)

    def _packages(self) -> dict[str, str]:
        imported = {name.partition(".")[0] for name in sys.modules.keys() - self._modules}
        # Every job's key has the versions of NumPy and SciPy already.
        imported -= {*sys.stdlib_module_names, "pclda", "numpy", "scipy", "cython_runtime"}
        if not any(not name.startswith("_") for name in imported):
            return {}
        from importlib.metadata import packages_distributions  # a slow search, which most jobs are spared

        providers = packages_distributions()
        return {name: version(name) for module in sorted(imported) for name in providers.get(module, [])}


WATCH = Watch()
