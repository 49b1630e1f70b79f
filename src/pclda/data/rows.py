"""A text file or workbook as numbered rows of text cells."""

import csv
import gzip
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from statistics import multimode

from pclda.errors import InputError, suggest

MAX_VALUES = 100_000_000
MAX_BYTES = 2_000_000_000
#: How many rows are searched for a header or a separator.
TOP = 50

_JOINER = "\x1f"


@dataclass(frozen=True, slots=True)
class Row:
    """A non-empty row. Its cells are kept as one string: a string each would take ten times the file's size."""

    number: int
    joined: str
    fields: int = 0  # as written, with the empty ones at its end

    @classmethod
    def of(cls, number: int, cells: list[str]) -> "Row":
        return cls(
            number, unicodedata.normalize("NFC", _JOINER.join(map(str.strip, cells)).rstrip(_JOINER)), len(cells)
        )

    @property
    def cells(self) -> list[str]:
        return self.joined.split(_JOINER)

    @property
    def width(self) -> int:
        return self.joined.count(_JOINER) + 1

    def cell(self, j: int) -> str:
        return self.joined.split(_JOINER, j + 1)[j] if j < self.width else ""


def usual_width(widths: list[int]) -> int:
    return max(multimode(widths), default=0)


def read_rows(path: Path, worksheet: str | None = None) -> tuple[list[Row], str]:
    """The rows, and the separator ("" for a workbook)."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: the file is larger than the limit of {MAX_BYTES / 1e9:g} GB")
    if path.suffix.lower() in (".xls", ".ods", ".zip", ".rds", ".rdata"):
        raise InputError(f"{path}: {path.suffix} files are not read; save the table as CSV or xlsx")
    try:
        if path.suffix.lower() in (".xlsx", ".xlsm"):
            return _collect(path, _workbook_rows(path, worksheet)), ""
        opener = gzip.open if path.suffix.lower() == ".gz" else open
        with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
            top = list(islice(file, 4 * TOP))
            separator = _find_separator(top)
            return _collect(path, _text_rows(path, chain(top, file), separator)), separator
    except UnicodeDecodeError:
        raise InputError(f"{path}: the file is not UTF-8 text; save it as UTF-8 (in Excel, 'CSV UTF-8')") from None
    except (EOFError, gzip.BadGzipFile, zlib.error, zipfile.BadZipFile, KeyError, SyntaxError) as error:
        raise InputError(f"{path}: the file is damaged, or is no {path.suffix} file ({error})") from None


def _collect(path: Path, rows: Iterator[Row]) -> list[Row]:
    kept, values = [], 0
    for row in rows:
        values += row.width
        if values > MAX_VALUES:
            raise InputError(f"{path}, row {row.number}: the table is past the limit of {MAX_VALUES:,} values")
        if row.joined:
            kept.append(row)
    if not kept:
        raise InputError(f"{path}: the file is empty")
    return kept


def _find_separator(lines: list[str]) -> str:
    """The one that gives the most rows a common width. Decimal commas lose, because the header has none."""
    if any(line.lstrip('"').startswith(("!Series_", "!Sample_")) and "\t" in line for line in lines):
        return "\t"  # a GEO series matrix, whose long preamble says nothing of its width
    csv.field_size_limit(MAX_BYTES)
    filled = [line for line in lines if line.strip()][:TOP]

    def regular_rows(separator: str) -> int:
        widths = [len(cells) for cells in csv.reader(filled, delimiter=separator)]
        usual = usual_width(widths)
        return sum(width >= max(2, usual - 1) for width in widths) if usual > 1 else 0

    best = max("\t;,|", key=regular_rows)
    return best if regular_rows(best) else " "


def _text_rows(path: Path, lines: Iterator[str], separator: str) -> Iterator[Row]:
    trimmed = (line.rstrip(" \r\n") + "\n" for line in lines)  # a space after a closing quote is no fault
    reader, start = csv.reader(trimmed, delimiter=separator, skipinitialspace=True, strict=True), 1
    try:
        for cells in reader:
            yield Row.of(start, cells)
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, row {start}: a quotation mark is unmatched or misplaced ({error})") from None


def _workbook_rows(path: Path, name: str | None) -> Iterator[Row]:
    from openpyxl import load_workbook  # slow to import

    with path.open("rb") as file:
        sheets = {sheet.title: sheet for sheet in load_workbook(file, read_only=True, data_only=True).worksheets}
        for sheet in sheets.values():
            sheet.reset_dimensions()  # some programs store wrong ones, which would cut the table short
        if name is None:
            tables = [
                title
                for title, sheet in sheets.items()
                if any(len(row) - row.count(None) > 1 for row in sheet.iter_rows(max_row=TOP, values_only=True))
            ]
            if len(tables) > 1:
                raise InputError(
                    f"{path}: the worksheets {', '.join(tables)} all hold tables; "
                    "choose with `worksheet` (for a sample sheet, `samples_worksheet`)"
                )
            name = (tables or list(sheets))[0]
        if name not in sheets:
            raise InputError(f"{path}: there is no worksheet {name!r}; {suggest(name, sheets)}")
        for number, values in enumerate(sheets[name].iter_rows(values_only=True), start=1):
            yield Row.of(number, ["" if value is None else str(value) for value in values])
