"""Files that are either whole or absent, and digests of their content."""

import csv
import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

PARTIAL_SUFFIX = ".partial"
#: In `results`: the scenarios' CSV files that the report covers, one a line. Any other is left from an earlier run.
CONTENTS = "contents.txt"
#: Text that a spreadsheet takes for a formula, after any apostrophes. A lone sign and a plain number are none.
FORMULA = re.compile(r"'*([=@\t\r]|[-+](?!\d*\.?\d*$))")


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


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    with atomic(path) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerows(map(_inert, row) for row in chain([header], rows))


def _inert(value: Any) -> Any:
    """A spreadsheet would run a name such as =1+1. After an apostrophe it stays text."""
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value


def unguarded(text: str) -> str:
    """A name that was read from one of our CSV files, without the apostrophe that guards it there."""
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text


def exact_floats(pandas_version: str) -> dict[str, Any]:
    """The arguments with which `read_csv` gets every last digit right. From pandas 3.1 on it always does."""
    return {"float_precision": "round_trip"} if tuple(map(int, pandas_version.split(".")[:2])) < (3, 1) else {}


def file_digest(path: Path) -> str:
    """The SHA-256 of a file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(value: Any) -> str:
    """A short name for any JSON value, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]
