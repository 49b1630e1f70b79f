"""This module computes digests of what a job is given: its settings, its input files and the code that it runs."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from enum import Enum
from functools import cache, partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from pclda.files import digest, file_digest
from pclda.study.plugins.watch import PACKAGE, change_time, changed_during_run

#: A job becomes stale when one of these files changes: code, published tables, and the templates of the report.
_SUFFIXES = (".py", ".R", ".csv", ".html", ".css", ".jinja")


def movable_path(path: str) -> str:
    """Return an absolute path inside the working folder as "./name", and any other text as it is.

    A study that is copied or moved with its working folder then keeps its keys, and its receipts name the new files.
    """
    if not path.startswith("/"):
        return path
    folder = Path.cwd()
    return f"./{Path(path).relative_to(folder)}" if Path(path).is_relative_to(folder) else path


class Fingerprints:
    """This class computes digests of settings and files, which must not change while it is in use.

    Many jobs share a method, a cell or some code. So each folder, file or dataclass instance is digested once.
    """

    def __init__(self) -> None:
        # The instance is kept as well, so that no other object can get its id.
        self._known: dict[int, tuple[Any, str]] = {}
        self._stamp_and_content = cache(_stamp_and_content)

    def of(self, value: Any) -> str:
        """Return a digest of any settings. Code counts by its name here, and by its content in `of_files`."""
        return digest(self._as_json(value))

    def of_files(self, *paths: Path | str) -> "FileDigests":
        """Record these files and folders. A relative path names a part of this package."""
        found = {PACKAGE / path: self._stamp_and_content(PACKAGE / path) for path in paths}
        stamps = {path: stamp for path, (stamp, _) in found.items()}
        return FileDigests(digest([content for _, content in found.values()]), stamps)

    def _as_json(self, value: Any) -> Any:
        if value is None or isinstance(value, int | float):
            return value
        if isinstance(value, str | Path):
            return movable_path(str(value))
        if id(value) in self._known:
            return [self._known[id(value)][1]]
        if isinstance(value, list | tuple):
            return [self._as_json(item) for item in value]
        if isinstance(value, Mapping):
            return {"items": [[self._as_json(key), self._as_json(item)] for key, item in value.items()]}
        if isinstance(value, BaseModel):
            return [type(value).__name__, self._as_json(dict(value))]
        if isinstance(value, set | frozenset):
            return sorted(map(self._as_json, value), key=repr)
        if isinstance(value, partial):
            return self._as_json([value.func, value.args, value.keywords])
        if hasattr(value, "__qualname__"):  # a function, a method or a class
            return [value.__module__, value.__qualname__]
        if is_dataclass(value):
            own = self.of([type(value).__name__, *(getattr(value, field.name) for field in fields(value))])
            self._known[id(value)] = value, own
            return [own]
        return value.name if isinstance(value, Enum) else repr(value)


@dataclass(frozen=True)
class FileDigests:
    """This class records some files and folders as they were when the study was planned."""

    #: This digest of their content leaves the paths out, so that moving a study recomputes nothing.
    key: str
    #: For each path, a digest of the times at which its files last changed.
    stamps: dict[Path, str]

    def check_unchanged(self) -> None:
        """Raise an InputError if a file has changed. The job's result would then be stored under the wrong key."""
        for path, stamp in self.stamps.items():
            if _stamp(_files(path)) != stamp:
                raise changed_during_run(path)


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = ((folder, name) for folder, _, names in os.walk(path) for name in names)
    return sorted(Path(folder, name) for folder, name in found if name.endswith(_SUFFIXES) and name[0] != ".")


def _stamp(files: list[Path]) -> str:
    return digest([change_time(file) for file in files])


def _stamp_and_content(path: Path) -> tuple[str, str]:
    """Return two digests of a file or a folder: one of the times of its last changes, and one of its content.

    The times are read first. An edit that is made while the content is read then shows in `check_unchanged`.
    """
    files = _files(path)
    return _stamp(files), digest([[str(file.relative_to(path)), file_digest(file)] for file in files])
