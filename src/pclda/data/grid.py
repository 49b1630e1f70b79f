"""The columns under a header, as pandas parses them."""

import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from statistics import multimode

import numpy as np
import pandas as pd

from pclda.data.entry import MAX_VALUES
from pclda.data.text import TOP, Row, Text
from pclda.errors import InputError, abridge, suggest

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", ".", "-", "?"}
NO_MARK = "\x01"  # as pandas' decimal mark, it leaves every number that has a point or a comma as text
# Wider than a number: a column of "<0.1" or "5%" is to be refused, and not left out as text.
is_numeric = re.compile(r"[<>~$€£]?\s*[-+−]?[.,]?\d[\d.,'\s]*(e[-+]?\d+)?\s*[%€]?|[-+]?inf", re.I).fullmatch


@dataclass
class Sheet:
    """Named columns. Those that a format gives for its samples have no `lines` in the file."""

    path: Path
    header: list[str]
    cells: list[np.ndarray]  # a column each: numbers, text, or both
    rows: np.ndarray  # those in use
    lines: np.ndarray = field(default_factory=lambda: np.arange(0))
    notes: list[str] = field(default_factory=list)
    hints: dict[str, str] = field(default_factory=dict)  # what to say when a name is asked for and not found

    def find(self, name: str) -> int:
        """The one column of this name; letter case counts only if several would match without it."""
        found = positions(name, self.header)
        if not found:
            hint = self.hints.get(name.casefold()) or suggest(name, self.header)
            raise InputError(f"{self.path}: no column {name!r}; {hint}")
        if len(found) > 1:
            raise InputError(f"{self.path}: columns {found[0] + 1} and {found[1] + 1} are both named {name!r}")
        return found[0]

    def column(self, j: int) -> list[str]:
        cells = self.cells[j][self.rows].tolist()
        return [cell if isinstance(cell, str) else "" if np.isnan(cell) else f"{cell:.17g}" for cell in cells]

    def title(self, j: int) -> str:
        return f"column {j + 1}" + (f" ({self.header[j]})" if self.header[j] else "")

    def place(self, i: int, j: int) -> str:
        if not self.lines.size:
            return f"{self.path}, {self.header[j] or 'the sample names'}"
        return f"{self.path}, row {self.lines[self.rows[i]]}, {self.title(j)}"


class Grid(Sheet):
    def __init__(self, text: Text, head: Row, as_text: Callable[[str], object], skip: int = 0) -> None:
        """`as_text` picks by heading the columns whose spelling counts; `skip` lines follow the header."""
        self.text, self.start, self.as_text = text, head.end + skip, as_text
        self.top = list(islice((row for row in text.rows(self.start) if row.cells), TOP))
        super().__init__(text.path, self._headings(head), [], np.arange(0))
        numeric = [any(j < len(r.cells) and is_numeric(r.cells[j]) for r in self.top) for j in range(len(self.header))]
        self.texts = {j for j, name in enumerate(self.header) if j < 2 or not numeric[j] or as_text(name)}
        parsed = (cell for row in self.top for j, cell in enumerate(row.cells) if j not in self.texts)
        marked = next((cell for cell in parsed if ("." in cell or "," in cell) and is_numeric(cell)), NO_MARK)
        self.filled = self.parse(next((mark for mark in ".," if mark in marked), NO_MARK))
        self.rows = np.flatnonzero(self.filled)
        if head.number > text.top[0].number and not (text.is_gct or text.is_geo):
            self.notes.append(f"{self.path.name}: the header is row {head.number}")

    def parse(self, mark: str) -> np.ndarray:
        """Fill in the cells, and return how many of them each row has."""
        text, width = self.text, len(self.header)
        fields = [
            line.count(text.separator.encode()) + 1 for line in islice(text.lines(self.start), MAX_VALUES // width)
        ]
        room = max(2, width, *fields)  # with too few names, pandas would shift or cut a long row
        if len(fields) >= MAX_VALUES // room:
            row = self.start + MAX_VALUES // room
            raise InputError(f"{self.path}, row {row}: the table is past the limit of {MAX_VALUES:,} values")
        try:
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                frame = pd.read_csv(
                    text.lines(self.start), sep=text.separator, header=None, names=range(room), decimal=mark,
                    quoting=0 if text.quoting else 3, skipinitialspace=True, skip_blank_lines=False,
                    keep_default_na=False, na_values=[*MISSING, *map(str.upper, MISSING), "NaN", "None"],
                    converters=dict.fromkeys(self.texts, " {}".format),  # the space keeps a name "NA" as text
                )  # fmt: skip
        except pd.errors.ParserError as error:
            last = max(row.number for row in text.rows(self.start))  # raises at a stray quotation mark
            raise InputError(f"{self.path}: rows {self.start + 1} to {last} are no table ({error})") from None
        self.mark, self.lines = mark, self.start + 1 + np.arange(len(frame))
        if len(frame) != len(fields):  # a cell holds a line break, or a stray quotation mark has swallowed rows
            self.lines = np.array([row.number for row in text.rows(self.start)])
        self.cells, filled = [column.to_numpy() for _, column in frame.items()], np.zeros(len(frame), dtype=int)
        for j, cells in enumerate(self.cells):
            if cells.dtype.kind not in "iuf":
                cells = np.array(
                    [text.trim(str(c)) if isinstance(c, str | bool) else c for c in cells.tolist()], object
                )
            self.cells[j], has_value = cells, pd.notna(cells) & (cells != "" if cells.dtype == object else True)
            if j >= width and has_value.any():
                raise InputError(
                    f"{self.path}, row {self.lines[has_value][0]}: {j + 1} fields, but the header has {width}"
                )
            filled += has_value
        return filled

    def leave_out(self, rows: list[int], reason: str) -> None:
        if rows:
            self.notes.append(f"left out, as they {reason}: rows {abridge(map(str, self.lines[self.rows[rows]]))}")
            self.rows = np.delete(self.rows, rows)

    def written(self, i: int) -> list[str]:
        return next(self.text.rows(self.lines[self.rows[i]] - 1)).cells

    def _headings(self, head: Row) -> list[str]:
        if not self.top:
            raise InputError(f"{self.text.path}, row {head.number}: nothing follows the header")
        if usual_width(self.top) != len(head.cells) + 1:
            return head.cells
        if not head.cells[0]:
            return [*head.cells, ""]
        if not self.text.is_workbook and head.fields < max(multimode(row.fields for row in self.top)):
            return ["", *head.cells]  # R names no column for its row names
        raise InputError(
            f"{self.text.path}, row {head.number}: column {len(head.cells) + 1} has values and no name; "
            "name it, or, if the names stand one column too far left, move them right"
        )


def usual_width(rows: list[Row]) -> int:
    return max(multimode(len(row.cells) for row in rows))


def positions(name: str, names: list[str]) -> list[int]:
    found = [j for j, cell in enumerate(names) if cell.casefold() == name.strip().casefold()]
    return [j for j in found if names[j] == name] or found
