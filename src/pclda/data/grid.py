"""Rows under a header: columns by name, and cells as numbers."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pclda.data.rows import TOP, Row, usual_width
from pclda.errors import InputError, abridge, suggest

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", ".", "-", "?"}

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
# Wider than a number: a column of "<0.1" or "1 234" is to be refused, and not left out as text.
_MEANT_AS_NUMBER = re.compile(r"[<>~$€£]?\s*[-+−]?[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?\s*[%€]?|[-+]?inf", re.I)
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}[{mark}]\d{{3}}") for mark in ",."}


@dataclass
class Grid:
    path: Path
    header: list[str]
    rows: list[Row]
    separator: str
    notes: list[str]

    @classmethod
    def below(cls, path: Path, rows: list[Row], header_at: int, separator: str) -> "Grid":
        header, body = rows[header_at].cells, rows[header_at + 1 :]
        if not body:
            raise InputError(f"{path}, row {rows[header_at].number}: nothing follows the header")
        if usual_width([row.width for row in body[:TOP]]) == len(header) + 1:
            if not header[0]:
                header = [*header, ""]
            elif separator and rows[header_at].fields < usual_width([row.fields for row in body[:TOP]]):
                header = ["", *header]  # R names no column for its row names
            else:
                raise InputError(
                    f"{path}, row {rows[header_at].number}: column {len(header) + 1} has values and no name; "
                    "name it, or, if the names stand one column too far left, move them right"
                )
        if long := next((row for row in body if row.width > len(header)), None):
            raise InputError(f"{path}, row {long.number}: {long.width} fields, but the header has {len(header)}")
        grid = cls(path, header, body, separator, [])
        if header_at:
            grid.notes.append(f"{path.name}: the header is row {rows[header_at].number}")
        return grid

    @classmethod
    def with_column(cls, path: Path, rows: list[Row], name: str, separator: str, hint: str = "") -> "Grid":
        """The grid whose header is the first row to name this column."""
        top = rows[:TOP]
        least = max(2, usual_width([row.width for row in top]) // 2)
        for at, row in enumerate(top):
            if row.width >= least and name.strip().casefold() in map(str.casefold, row.cells):
                return cls.below(path, rows, at, separator)
        likely = next((row for row in top if row.width >= least), None)
        if likely is None:
            raise InputError(f"{path}: the file has one column, and needs names or genes beside {name!r}")
        raise InputError(f"{path}, row {likely.number}: no column {name!r}; {suggest(name, likely.cells)}{hint}")

    def skip_remarks(self) -> None:
        """Leave out the rows that hold one piece of text and nothing else, such as a footnote."""
        self.skip(lambda row: row.width == 1 and not _MEANT_AS_NUMBER.fullmatch(row.joined), "hold no values")

    def skip(self, is_unwanted: Callable[[Row], bool], reason: str) -> None:
        if unwanted := {row.number for row in self.rows if is_unwanted(row)}:
            self.rows = [row for row in self.rows if row.number not in unwanted]
            self.notes.append(f"left out, as they {reason}: rows {abridge(map(str, sorted(unwanted)))}")

    def find(self, name: str) -> int:
        """The one column of this name; letter case counts only if several would match without it."""
        found = [j for j, cell in enumerate(self.header) if cell.casefold() == name.strip().casefold()]
        found = [j for j in found if self.header[j] == name] or found
        if not found:
            raise InputError(f"{self.path}: no column {name!r}; {suggest(name, self.header)}")
        if len(found) > 1:
            raise InputError(f"{self.path}: columns {found[0] + 1} and {found[1] + 1} are both named {name!r}")
        return found[0]

    def column(self, j: int) -> list[str]:
        return [row.cell(j) for row in self.rows]

    def title(self, j: int) -> str:
        return f"column {j + 1}" + (f" ({self.header[j]})" if self.header[j] else "")

    def place(self, i: int, j: int) -> str:
        return f"{self.path}, row {self.rows[i].number}, {self.title(j)}"

    def text_columns(self) -> set[int]:
        """The columns that hold some text and no number, and the unnamed ones that hold nothing."""
        pending, has_text = (set(range(len(self.header))), {j for j, name in enumerate(self.header) if not name})
        for row in self.rows:
            cells = self._padded(row)
            pending = {j for j in pending if not _MEANT_AS_NUMBER.fullmatch(cells[j])}
            has_text |= {j for j in pending if cells[j].casefold() not in MISSING}
            if not pending:
                break
        return pending & has_text

    def numbers(self, columns: list[int], decimal: str | None) -> np.ndarray:
        """These columns as floats, with NaN where a value is missing."""
        decimal = decimal or self._find_decimal_mark(columns)
        # With decimal commas a point would group thousands, so it is made an error and not read as a point.
        to_python = str.maketrans({"−": "-", "_": "!"} | ({",": ".", ".": "!"} if decimal == "," else {}))
        values = np.empty((len(self.rows), len(columns)))
        for i, row in enumerate(self.rows):
            cells = self._padded(Row(row.number, row.joined.translate(to_python)))
            try:
                values[i] = [float(cells[j]) for j in columns]
            except ValueError:
                original = self._padded(row)
                values[i] = [self._number(i, j, cells[j], original[j], decimal) for j in columns]
        for i, k in np.argwhere(np.abs(values) > 1e100)[:1]:
            raise InputError(f"{self.place(i, columns[k])}: {self.rows[i].cell(columns[k])!r} is too large")
        return values

    def _number(self, i: int, j: int, text: str, original: str, decimal: str) -> float:
        if original.casefold() in MISSING:
            return np.nan
        if not _NUMBER.fullmatch(text):
            raise InputError(
                f"{self.place(i, j)}: {original!r} is not a number (with {decimal!r} as the decimal mark); "
                "mend it, or list the column under `ignore`"
            )
        return float(text)

    def _find_decimal_mark(self, columns: list[int]) -> str:
        """The mark of the first value that settles it, which 1,234 does not.

        If none does, the separator's usual mark holds, unless a column also has 734, as a column of counts would.
        """
        grouped: dict[int, tuple[int, str]] = {}  # column → its first such row, and the mark
        whole: set[int] = set()
        for i, row in enumerate(self.rows):
            if i >= TOP and "," not in row.joined and "." not in row.joined:
                continue
            cells = self._padded(row)
            for j in columns:
                marks = [mark for mark in ",." if mark in cells[j] and _MEANT_AS_NUMBER.fullmatch(cells[j])]
                if marks and cells[j].count(marks[0]) + len(marks) == 2:
                    if not _GROUPED[marks[0]].fullmatch(cells[j]):
                        return marks[0]
                    grouped.setdefault(j, (i, marks[0]))
                elif cells[j].isdecimal() and len(cells[j]) < 4:
                    whole.add(j)
            if grouped and i >= TOP:
                break
        usual = "," if self.separator == ";" else "."
        for j, (i, mark) in grouped.items():
            if mark != usual or (j in whole and self.separator):
                raise InputError(
                    f"{self.place(i, j)}: {self.rows[i].cell(j)!r} may have a decimal mark or a thousands separator; "
                    f'set `decimal: "{mark}"`, or save the table without thousands separators'
                )
        return usual if grouped else "."

    def _padded(self, row: Row) -> list[str]:
        return row.cells + [""] * (len(self.header) - row.width)
