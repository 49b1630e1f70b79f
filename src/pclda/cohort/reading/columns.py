"""These classes hold the columns of a table or a sample sheet, as pandas parses them."""

import copy
import csv
import re
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import multimode
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.errors import DtypeWarning, ParserError

from pclda.cohort.reading.headings import without_numbers
from pclda.cohort.reading.names import KnownNames, find_all, positions
from pclda.errors import InputError, abridge, suggest
from pclda.spreadsheet import MAX_VALUES
from pclda.spreadsheet.text_file import Row, TextFile, usual_width

MISSING = {"", "na", "n/a", "#n/a", "nan", "-nan", "null", "none", ".", "-", "?"}
NO_MARK = "\x01"  # as pandas' decimal mark, it leaves every number that has a point or a comma as text
# This accepts more than numbers, so that a column of "<0.1" or "5%" is refused, and not left out as text.
is_numeric = re.compile(r"[<>~$€£]?\s*[-+−]?[.,]?\d[\d.,'\s]*(e[-+−]?\d+)?\s*[%€]?|[-+]?inf", re.I).fullmatch
# A key names a column that has no heading of its own in this way.
column_number = re.compile(r"column ([1-9]\d{0,8})", re.I).fullmatch


@dataclass
class Columns:
    """These columns with headings are a table's, or are made from what a GCT, GEO or .cls file says of its samples."""

    path: Path
    header: list[str]
    cells: list[np.ndarray]  # one array for each column, of numbers, text or both
    rows: np.ndarray  # the positions of the rows in use
    is_in_file: bool = False  # whether the file has these very columns; then `lines` numbers their rows
    lines: np.ndarray = field(default_factory=lambda: np.arange(0))
    notes: list[str] = field(default_factory=list)
    hints: dict[str, str] = field(default_factory=dict)  # what to say when a name is asked for and not found

    @classmethod
    def of(cls, path: Path, columns: Sequence[tuple[str, Sequence[str]]], height: int) -> "Columns":
        cells = [np.array(entries, dtype=object) for _, entries in columns]
        return Columns(path, [name for name, _ in columns], cells, np.arange(height))

    def take(self, index: Sequence[int]) -> Self:
        """Return a copy that uses only these of the rows in use."""
        taken = copy.copy(self)
        taken.rows = self.rows[np.asarray(index, dtype=int)]
        return taken

    def columns_named(self, name: str) -> list[int]:
        """Return the columns with this heading, or else the one that a name like "column 3" means."""
        return positions(name, self.header) or self.numbered_column(name)

    def numbered_column(self, name: str) -> list[int]:
        number = column_number(name) if self.is_in_file else None
        return [int(number[1]) - 1] if number and int(number[1]) <= len(self.header) else []

    def key_for(self, j: int) -> str:
        """Return the name by which a key of the entry finds this column and no other."""
        return self.header[j] if self.header[j] and self._heading_counts[self.header[j]] == 1 else f"column {j + 1}"

    def series_length(self, j: int) -> int:
        """Count the headings that differ from this one only in their numbers, as s1, s2 and s3 do."""
        return self._series_lengths[without_numbers(self.header[j])] if self.header[j] else 0

    @cached_property
    def _heading_counts(self) -> Counter[str]:
        return Counter(self.header)

    @cached_property
    def _series_lengths(self) -> Counter[str]:
        return Counter(map(without_numbers, self.header))

    def find(self, name: str) -> int:
        """Return the one column of this name."""
        found = self.columns_named(name)
        if not found:
            hint = self.hints.get(name.casefold()) or suggest(name, self.header)
            raise InputError(f"{self.path}: no column {name!r}; {hint}")
        if len(found) > 1:
            raise InputError(f"{self.path}: columns {found[0] + 1} and {found[1] + 1} are both named {name!r}")
        return found[0]

    def column(self, j: int) -> list[str]:
        cells: list[Any] = self.cells[j][self.rows].tolist()
        return cells if set(map(type, cells)) == {str} else list(map(as_text, cells))

    def title(self, j: int) -> str:
        number = f"column {j + 1}"
        return number if self.header[j] in ("", number) else f"{number} ({self.header[j]})"

    def place(self, i: int, j: int) -> str:
        if not self.is_in_file:
            return f"{self.path}, {self.header[j] or 'the sample names'}"
        return f"{self.path}, row {self.lines[self.rows[i]]}, {self.title(j)}"


class TableBody(Columns):
    """This is a file below its header. The columns in `texts` keep their spelling, and the others are parsed."""

    def __init__(
        self, text: TextFile, head: Row, is_text: Callable[[str], object], known: KnownNames, ignore: Sequence[str] = ()
    ) -> None:
        """Parse the rows below `head`. `is_text` picks columns to read as text by their heading, as `ignore` does."""
        self.text, self.start, self.has_header = text, head.end, head.end >= head.number
        self.top = text.first_rows(self.start)
        super().__init__(text.path, self._headings(head), [], np.arange(0), is_in_file=True)
        self.texts = {j for j, name in enumerate(self.header) if is_text(name) or self._starts_like_names(j, known)}
        matched = find_all(ignore, self.header)
        self.ignored = {j for name in ignore for j in matched[name] or self.numbered_column(name)}
        self.texts |= self.ignored
        # This guess at the decimal mark only saves time. `read_values` decides, and parses again if it was wrong.
        parsed = (cell for row in self.top for j, cell in enumerate(row.cells) if j not in self.texts)
        marked = next((cell for cell in parsed if ("." in cell or "," in cell) and is_numeric(cell)), "")
        self.parse(next((mark for mark in ".," if mark in marked), NO_MARK))
        self.filled = np.zeros(len(self.lines), dtype=np.int32)  # how many cells each row has
        for j, cells in enumerate(self.cells):
            has_value = pd.notna(cells) & (cells != "") if cells.dtype == object else ~np.isnan(cells)
            if j >= len(self.header):
                self._refuse_long_rows(np.flatnonzero(has_value), j, ignore)
            self.filled += has_value
        self.rows = np.flatnonzero(self.filled)
        if self.has_header and head.number > text.top[0].number and not (text.is_gct or text.is_geo):
            self.notes.append(f"{self.path.name}: the header is row {head.number}")

    def parse(self, mark: str) -> None:
        """Fill `cells` and `lines`, with this decimal mark."""
        text, width, height = self.text, max(2, len(self.header)), 0
        is_padded = text.separator == " "
        for height, line in enumerate(text.lines(self.start), 1):
            # With too few names, pandas may shift or cut a long row. NumPy counts three times as fast as `str.count`.
            separators = np.count_nonzero(np.frombuffer(line.encode(), np.uint8) == ord(text.separator))
            width = max(width, int(separators) + 1)
            is_padded = is_padded or ('"' in line and ' "' in line)  # one character is found much sooner than two
            if width * (height + 1) > MAX_VALUES:
                limit = f"the table is past the limit of {MAX_VALUES:,} values"
                raise InputError(f"{self.path}, row {self.start + height}: {limit}")
        try:
            with text.stream(self.start) as file, warnings.catch_warnings(action="ignore", category=DtypeWarning):
                frame = pd.read_csv(
                    file,
                    sep=text.separator,
                    names=range(width),
                    decimal=mark,
                    quoting=csv.QUOTE_MINIMAL if text.quoting else csv.QUOTE_NONE,
                    skipinitialspace=is_padded,  # it adds a third to the time
                    skip_blank_lines=False,
                    keep_default_na=False,
                    na_values=[*MISSING, *map(str.upper, MISSING), "NaN", "None"],
                    converters=dict.fromkeys(self.texts, " {}".format),  # the space keeps a name "NA" as text
                )
        except ParserError as error:
            last = max(row.number for row in text.rows(self.start))  # raises at a stray quotation mark
            raise InputError(f"{self.path}: rows {self.start + 1} to {last} are not a table ({error})") from None
        self.mark, self.lines = mark, self.start + 1 + np.arange(height)
        if len(frame) != height:  # a cell holds a line break, or a stray quotation mark has swallowed rows
            self.lines = np.array([row.number for row in text.rows(self.start)])
        self.cells = [column.to_numpy() for _, column in frame.items()]
        for j in (j for j, cells in enumerate(self.cells) if cells.dtype.kind not in "iuf"):
            trimmed = [text.trim(str(c)) if isinstance(c, str | bool) else c for c in self.cells[j].tolist()]
            self.cells[j] = np.array(trimmed, dtype=object)

    def leave_out(self, rows: Collection[int], reason: str) -> None:
        """Stop using the rows at these positions among those in use. Their decimal mark no longer counts either."""
        if rows:
            lines = self.lines[self.rows[sorted(rows)]]
            self.notes.append(f"left out, as they {reason}: rows {abridge(map(str, lines))}")
            self.rows = np.delete(self.rows, sorted(rows))
            if self.top and lines[0] <= self.top[-1].number:
                self.top = self.text.first_rows(self.start, without=set(np.delete(self.lines, self.rows).tolist()))

    def leave_out_remarks(self, names: list[str]) -> None:
        """Leave out the rows that have one piece of text and nothing else, such as a footnote.

        A row stays, with missing values, if it has NA or belongs to a numbered series among these `names`.
        """
        sparse = np.flatnonzero(self.filled[self.rows] == 1).tolist()
        cells = ((i, self.cells[j][self.rows[i]]) for i in sparse for j in self.texts)
        lone = {self.lines[self.rows[i]]: (i, cell) for i, cell in cells if cell and not is_numeric(cell)}
        for number, line in enumerate(self.text.lines() if lone else [], 1):
            rest = line.casefold().split(self.text.separator)[1:] if number in lone else []
            if any(cell.strip('" \n') in ("na", "nan", "null", "n/a", "#n/a") for cell in rest):
                del lone[number]
        remarks = dict(lone.values())
        series = {without_numbers(name) for i, name in enumerate(names) if remarks and i not in remarks}
        self.leave_out([i for i, text in remarks.items() if without_numbers(text) not in series], "hold no values")

    def row_titles(self) -> list[str]:
        return [f"row {line}" for line in self.lines[self.rows].tolist()]

    def keys_for_rows(self, rows: list[tuple[int, str]]) -> list[str]:
        """Return the names by which `ignore` finds these rows. A name that a column has too becomes "row 7"."""
        taken = {"", *(heading.casefold() for heading in self.header)}
        return [f"row {self.lines[row]}" if name.casefold() in taken else name for row, name in rows]

    def numbered_row(self, name: str) -> list[int]:
        """Return the position of "row 7" among the rows in use."""
        number = re.fullmatch(r"row (\d{1,9})", name, re.I)
        return np.flatnonzero(self.lines[self.rows] == int(number[1])).tolist() if number else []

    def is_text(self, j: int) -> bool:
        """Tell whether a column has no number. A column of NA alone is a gene or sample whose values are missing."""
        entries = set(self.column(j)) if j in self.texts else {"0"}
        return not any(map(is_numeric, entries)) and (entries == {""} or not {e.casefold() for e in entries} <= MISSING)

    def written(self, row: int) -> list[str]:
        """Return a row's cells as the file spells them."""
        return next(self.text.rows(self.lines[row] - 1)).cells

    def _refuse_long_rows(self, rows: np.ndarray, j: int, ignore: Sequence[str]) -> None:
        for row in rows:
            if not any(find_all(ignore, [str(self.cells[0][row]), f"row {self.lines[row]}"]).values()):
                fault = f"{j + 1} fields, but the header has {len(self.header)}"
                raise InputError(f"{self.path}, row {self.lines[row]}: {fault}")

    def _starts_like_names(self, j: int, known: KnownNames) -> bool:
        """Tell whether a column is the first, follows row numbers, or starts with text or with known names."""
        follows_count = j < 3 and all(set(row.cells[:j]) <= {"", "0", "1", "2"} for row in self.top[:2])
        if j == 0 or (follows_count and self.series_length(j) < 2):
            return True
        cells = [row.cells[j] for row in self.top[:9] if j < len(row.cells) and row.cells[j].casefold() not in MISSING]
        could_name_samples = j < 10 and not known.are_genes and not known.count([self.header[j]])
        is_known = could_name_samples and known.count(cells) == len(cells)
        return is_known or sum(map(bool, map(is_numeric, cells))) <= len(cells) / 2

    def _headings(self, head: Row) -> list[str]:
        if not self.top:
            raise InputError(f"{self.text.path}, row {head.number}: nothing follows the header")
        if usual_width(self.top) != len(head.cells) + 1:
            return head.cells
        if not head.cells[0]:
            return [*head.cells, ""]
        if not self.text.is_workbook and head.fields < max(multimode(row.fields for row in self.top)):
            return ["", *head.cells]  # R writes no heading above its row names
        raise InputError(
            f"{self.text.path}, row {head.number}: column {len(head.cells) + 1} has values and no name; "
            "name it, or, if the names stand one column too far left, move them right"
        )


def as_text(cell: Any) -> str:
    return cell if isinstance(cell, str) else "" if pd.isna(cell) else str(cell).removesuffix(".0")
