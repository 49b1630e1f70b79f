"""Any file that we read, as UTF-8 text within the limits."""

import csv
import gzip
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import multimode
from typing import NamedTuple

from pclda.data.workbook import workbook_lines
from pclda.errors import InputError

MAX_BYTES = 2_000_000_000
MAX_LINE = 50_000_000
TOP = 50  # how many rows are searched for a separator, a header or a decimal mark

# Matched against a file's suffix, a line break, and its first bytes.
_NOT_READ = {
    "ARFF": rb"\.arff|(?s:.*)\n@relation\s",
    "MATLAB": rb"\.mat\n|.*\nMATLAB \d\.\d MAT",
    "GEO SOFT": rb"\.soft|.*\n\^(database|series|dataset|platform|sample) =",
    "HDF5": rb"\.(h5|h5ad|hdf5|loom|gctx)\n|.*\n\x89HDF",
    "old Excel (.xls)": rb"\.xls\n|.*\n\xd0\xcf\x11\xe0",
    "R data": rb"\.(rds|rdata|rda)\n",
    "OpenDocument": rb"\.ods\n",
    "zip": rb"\.zip\n",
}


class Row(NamedTuple):
    number: int  # of its first line
    end: int  # of its last line
    cells: list[str]  # without the empty ones at its end
    fields: int  # with them


class Text:
    def __init__(self, path: Path, worksheet: str | None) -> None:
        self.path, self.is_workbook = path, path.suffix.lower() in (".xlsx", ".xlsm")
        self.content = self._read(worksheet)
        self.is_gct = bool(re.match(rb'\s*"?#1\.[23]', self.content))
        self.is_geo = bool(re.search(rb'(?m)^"?!(Series_|Sample_|series_matrix)', self.content[:4096]))
        csv.field_size_limit(MAX_LINE)
        self.separator = "\t" if self.is_workbook or (self.is_geo and b"\t" in self.content) else self._find_separator()
        # GCT and GEO files do not escape the quotation marks inside their text.
        self.quoting = not (self.is_gct or self.is_geo) or self.separator != "\t" or self.is_workbook
        self.top = list(islice((row for row in self.rows() if row.cells), TOP))
        if not self.top:
            raise InputError(f"{path}: the file is empty")

    def lines(self, after: int = 0) -> io.BytesIO:
        stream = io.BytesIO(self.content)
        stream.seek(sum(map(len, islice(stream, after))))
        return stream

    def rows(self, after: int = 0) -> Iterator[Row]:
        lines = (line.decode().rstrip(" \n") + "\n" for line in self.lines(after))  # a space may follow a last quote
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

    def trim(self, cell: str) -> str:
        return cell.strip() if self.quoting else cell.strip().strip('"').strip()

    def _read(self, worksheet: str | None) -> bytes:
        path, content = self.path, io.BytesIO()
        opener = gzip.open if path.suffix.lower() == ".gz" else open
        try:
            with opener(path, "rb") as file:
                start = Path(path.name.lower().removesuffix(".gz")).suffix.encode() + b"\n" + file.read(4096)
            if name := next((name for name, sign in _NOT_READ.items() if re.match(sign, start, re.I)), None):
                cure = "use the series matrix file" if name == "GEO SOFT" else "save the table as CSV or xlsx"
                raise InputError(f"{path}: {name} files are not read; {cure}")
            with opener(path, "rt", encoding="utf-8-sig") as file:
                blocks = iter(lambda: file.read(2**20) + file.readline(MAX_LINE), "")
                for block in workbook_lines(path, worksheet) if self.is_workbook else blocks:
                    content.write(unicodedata.normalize("NFC", block).encode())
                    if len(block) > MAX_LINE or content.tell() > MAX_BYTES:
                        raise InputError(
                            f"{path}: past the limit of {MAX_LINE:,} bytes a line, or {MAX_BYTES:,} in all"
                        )
        except UnicodeDecodeError:
            raise InputError(f"{path}: the file is not UTF-8 text; save it as UTF-8 (in Excel, 'CSV UTF-8')") from None
        except (EOFError, gzip.BadGzipFile, zlib.error, zipfile.BadZipFile, KeyError, SyntaxError) as error:
            raise InputError(f"{path}: the file is damaged, or is no {path.suffix} file ({error})") from None
        except OSError as error:
            raise InputError(f"{path}: the file cannot be opened ({error.strerror or error})") from None
        if b"\0" in content.getvalue():  # pandas would end a cell there
            raise InputError(f"{path}: the file is not UTF-8 text, or is damaged; save it again as CSV")
        return content.getvalue()

    def _find_separator(self) -> str:
        """The one that gives the most rows a common width. Decimal commas lose, because the header has none."""
        lines = [line.decode() for line in islice(filter(bytes.strip, self.lines()), TOP)]

        def regular_rows(separator: str) -> int:
            widths = [len(cells) for cells in csv.reader(lines, delimiter=separator)]
            usual = max(multimode(widths), default=0)
            return sum(width >= max(2, usual - 1) for width in widths) if usual > 1 else 0

        best = max("\t;,|", key=regular_rows)
        return best if regular_rows(best) else " "
