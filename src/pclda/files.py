"""Files that are either whole or absent, and digests of their content."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from pclda.errors import InputError

PARTIAL_SUFFIX = ".partial"


@contextmanager
def atomic(path: Path, mode: str = "w") -> Iterator[IO[Any]]:
    """Write under a temporary name, so that a kill or a full disk leaves no truncated file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}{PARTIAL_SUFFIX}")
    as_text: dict[str, Any] = {} if "b" in mode else {"encoding": "utf-8", "newline": ""}
    try:
        with partial.open(mode, **as_text) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        error.filename = error.filename or str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as file:
        file.write(text)


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def file_digest(path: Path) -> str:
    """The SHA-256 of a file, or a digest of the code and tables in a folder."""
    if path.is_dir():
        files = [file for file in path.rglob("[!.]*") if file.suffix in (".py", ".csv", ".html")]
        return digest({file.relative_to(path).as_posix(): file_digest(file) for file in files})
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_unchanged(sources: dict[str, str]) -> None:
    """An output is named after these digests, so an edit during the run would store it under a false name."""
    for path, expected in sources.items():
        if file_digest(Path(path)) != expected:
            raise InputError(f"{path} changed while the study was running: run the command again")


def digest(value: Any) -> str:
    """A name for any JSON value, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]
