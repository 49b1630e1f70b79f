"""Read any supported file as rows of UTF-8 text, within the limits on its size."""

import csv
import gzip
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Container, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from statistics import multimode
from typing import Any, NamedTuple, TextIO

from pclda.errors import InputError
from pclda.spreadsheet import MAX_VALUES
from pclda.spreadsheet.workbook import worksheet_as_text

MAX_CHARACTERS = 2_000_000_000
MAX_LINE = 50_000_000
TOP = 50  # how many rows are searched for a separator, a header or a decimal mark
_TOP_CELLS, _TOP_LEAST = 100_000, 10  # a wide table gets fewer rows, as text takes more memory than numbers

_FIX = "save the table as xlsx, or as CSV or TSV in UTF-8 (in Excel, 'CSV UTF-8')"


class Row(NamedTuple):
    number: int  # the number of its first line
    end: int  # the number of its last line
    cells: list[str]  # without the empty ones at its end
    fields: int  # the number of cells, with the empty ones


class TextFile:
    """This is a text file or a worksheet. It is read again for each use, since its text could fill the memory."""

    def __init__(self, path: Path, worksheet: str | None) -> None:
        self.path, self.opener = path, gzip.open if path.suffix.lower() == ".gz" else open
        self.is_workbook = path.suffix.lower() in (".xlsx", ".xlsm")
        with self._plain_errors():
            self._worksheet = worksheet_as_text(path, worksheet) if self.is_workbook else b""
        lines = list(islice(filter(str.strip, self.lines()), TOP))
        if re.match(r"\s*@relation\s", next((line for line in lines if line[0] != "%"), ""), re.I):
            raise InputError(f"{path}: an ARFF file has no header row; {_FIX}")
        self.is_gct = any(re.match(r'\s*"?#1\.[23]', line) for line in lines[:1])
        self.is_geo = any(re.match(r'"?!(Series_|Sample_|series_matrix)', line) for line in lines[:5])
        csv.field_size_limit(MAX_LINE)
        # The long preamble of a series matrix says nothing of its width.
        has_tabs = self.is_workbook or self.is_gct or (self.is_geo and "\t" in "".join(lines))
        self.separator = "\t" if has_tabs else _separator(lines)
        # GCT and GEO files do not escape the quotation marks inside their text.
        self.quoting = self.is_workbook or self.separator != "\t" or not (self.is_gct or self.is_geo)
        self.top = self.first_rows()
        if not self.top:
            raise InputError(f"{path}: the file is empty")

    @contextmanager
    def stream(self, after: int) -> Iterator[TextIO]:
        """Open the text below this many lines."""
        with self._plain_errors():
            raw: Any = io.BytesIO(self._worksheet) if self.is_workbook else self.opener(self.path, "rb")
            with io.TextIOWrapper(raw, encoding="utf-8-sig") as file:
                while after and file.readline(MAX_LINE):
                    after -= 1
                yield file

    def lines(self, after: int = 0) -> Iterator[str]:
        with self.stream(after) as file:
            size = 0
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), after + 1):
                size += len(line)
                if len(line) == MAX_LINE or size > MAX_CHARACTERS or number > MAX_VALUES:
                    limits = f"{MAX_LINE:,} characters in a line, or {MAX_CHARACTERS:,} in all"
                    raise InputError(f"{self.path}, row {number}: the file is past the limit of {limits}")
                if "\0" in line:  # pandas would end a cell there
                    raise InputError(f"{self.path}, row {number}: the file is damaged, or is not UTF-8 text; {_FIX}")
                yield line

    def rows(self, after: int = 0) -> Iterator[Row]:
        lines = (line.rstrip(" \n") + "\n" for line in self.lines(after))  # a space may follow a last quote
        quote, start = '"' if self.quoting else None, after + 1
        reader = csv.reader(lines, delimiter=self.separator, quotechar=quote, skipinitialspace=True, strict=True)
        try:
            for fields in reader:
                cells = list(map(self.trim, fields))
                while cells and not cells[-1]:
                    cells.pop()
                yield Row(start, after + reader.line_num, cells, len(fields))
                start = after + reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"{self.path}, row {start}: a quotation mark is unmatched or misplaced") from error

    def first_rows(self, after: int = 0, without: Container[int] = ()) -> list[Row]:
        """Return the first rows that are not empty, except those that start on the lines `without`."""
        found: list[Row] = []
        for row in (row for row in self.rows(after) if row.cells and row.number not in without):
            found.append(row)
            if len(found) == TOP or (len(found) >= _TOP_LEAST and len(found) * usual_width(found) > _TOP_CELLS):
                break
        return found

    def trim(self, cell: str) -> str:
        cell = cell.strip() if self.quoting else cell.strip().strip('"').strip()
        return cell if cell.isascii() else unicodedata.normalize("NFC", cell)

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except UnicodeDecodeError:
            raise InputError(f"{self.path}: the file is not UTF-8 text; {_FIX}") from None
        except (EOFError, gzip.BadGzipFile, zlib.error, zipfile.BadZipFile, KeyError, SyntaxError) as error:
            fault = f"the file is damaged, or is not a {self.path.suffix} file ({error})"
            raise InputError(f"{self.path}: {fault}; {_FIX}") from None
        except OSError as error:
            raise InputError(f"{self.path}: the file cannot be opened ({error.strerror or error})") from None


def usual_width(rows: list[Row]) -> int:
    return max(multimode(len(row.cells) for row in rows))


def _separator(lines: list[str]) -> str:
    """Return the separator that gives the most rows a common width. A decimal comma loses, as no header has one."""

    def regular_rows(separator: str) -> int:
        widths = [len(cells) for cells in csv.reader(lines, delimiter=separator)]
        usual = max(multimode(widths), default=0)
        return sum(width >= max(2, usual - 1) for width in widths) if usual > 1 else 0

    best = max("\t;,|", key=regular_rows)
    # R's write.table puts spaces between cells, and quotes its text, which may have commas.
    is_from_r = sum(bool(re.match(r'"[^"]*" [-"\w]', line)) for line in lines) > len(lines) / 2
    return best if regular_rows(best) and not is_from_r else " "
