"""This module writes files so that each is either complete or absent, and computes digests of their content."""

import csv
import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import chain
from pathlib import Path
from typing import IO, Any

from pclda.errors import InputError

PARTIAL_SUFFIX = ".pclda-partial"
#: This file in `results` lists the scenarios' CSV files that the report covers. Any other is left from an earlier run.
CONTENTS = "contents.txt"
#: A spreadsheet takes such text for a formula. It may follow apostrophes. A lone sign or a plain number does not match.
FORMULA = re.compile(r"'*([=@\t\r]|[-+](?!\d*\.?\d*$))")


@contextmanager
def atomic(path: Path, mode: str = "w") -> Iterator[IO[Any]]:
    """Write under a temporary name, so that a kill or a full disk leaves no truncated file.

    A link keeps pointing to its file, and a pipe or a device is written to as it is.
    """
    as_text: dict[str, Any] = {} if "b" in mode else {"encoding": "utf-8", "newline": ""}
    if _is_stream(path):
        with path.open(mode, **as_text) as stream:
            yield stream
        return
    target = path.resolve() if path.is_symlink() else path
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.{os.urandom(4).hex()}{PARTIAL_SUFFIX}")
    try:
        with partial.open(mode, **as_text) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


def _is_stream(path: Path) -> bool:
    return path.is_fifo() or path.is_char_device()


def refuse_to_replace(path: Path, inputs: Iterable[Path], is_ours: Callable[[Path], bool], what: str) -> None:
    """Raise an InputError unless a command may write to `path`.

    `what` names the kind of file that the command writes, such as "a schema". `is_ours` tells from the content of a
    file whether it is of that kind.
    """
    if not path.exists() or _is_stream(path):
        return
    if any(other.exists() and path.samefile(other) for other in inputs):
        raise InputError(f"{path} is one of the inputs, and was left as it is; give another name")
    # An empty file has nothing to lose, and is what `mktemp` or a shell's redirection leaves.
    if not path.is_file() or (path.stat().st_size and not is_ours(path)):
        raise InputError(f"{path} is not {what} that pclda wrote, and was left as it is; move it, or give another name")


def write_text(path: Path, text: str) -> None:
    with atomic(path) as file:
        file.write(text)


def rounded(value: float) -> float:
    """Round a computed number to ten significant digits. Further digits differ between processors."""
    return float(f"{value:.10g}")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    with atomic(path) as file:
        writer = csv.writer(file, lineterminator="\n")
        guarded = cache(_guarded)  # The same few names fill most rows.
        for row in chain([header], rows):
            writer.writerow([guarded(value) if isinstance(value, str) else value for value in row])


def _guarded(text: str) -> str:
    """Put an apostrophe before a name such as =1+1, which a spreadsheet would otherwise compute."""
    return f"'{text}" if FORMULA.match(text) else text


def unguarded(text: str) -> str:
    """Return a name from one of our CSV files without the apostrophe that `write_csv` put before it."""
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text


def file_digest(path: Path) -> str:
    """Return the SHA-256 digest of a file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(value: Any) -> str:
    """Return a short digest of any JSON value. The order of its keys does not matter."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]
