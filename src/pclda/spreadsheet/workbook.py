"""Convert a worksheet to tab-separated text."""

import csv
import io
from pathlib import Path
from typing import Any

from pclda.errors import InputError, suggest
from pclda.spreadsheet import MAX_VALUES


def worksheet_as_text(path: Path, name: str | None) -> bytes:
    """Return the named worksheet, or else the only one that holds a table. A formula gives its stored value."""
    from openpyxl import load_workbook  # slow to import

    with path.open("rb") as file:
        book, stored_book = (load_workbook(file, read_only=True, data_only=stored) for stored in (False, True))
        for sheet in (*book.worksheets, *stored_book.worksheets):
            sheet.reset_dimensions()  # some programs store wrong ones, which would cut the table short
        tables = [name] if name else [sheet.title for sheet in book.worksheets if _holds_table(sheet)]
        if len(tables) > 1:
            fix = "choose with `worksheet` (for a sample sheet, `samples_worksheet`)"
            raise InputError(f"{path}: the worksheets {', '.join(tables)} all hold tables; {fix}")
        name = (tables or book.sheetnames)[0]
        if name not in book:
            raise InputError(f"{path}: there is no worksheet {name!r}; {suggest(name, book.sheetnames)}")
        stored_rows = enumerate(stored_book[name].iter_rows())  # read only as far as there are formulas
        text, values = io.StringIO(), 0
        for i, row in enumerate(book[name].iter_rows()):
            values += len(row)
            if values > MAX_VALUES:
                raise InputError(f"{path}, row {i + 1}: the table is past the limit of {MAX_VALUES:,} values")
            formulas = [j for j, cell in enumerate(row) if cell.data_type == "f"]
            if formulas:
                row = next(stored for at, stored in stored_rows if at == i)
            unstored = [row[j].coordinate for j in formulas if row[j].value is None and row[j].data_type == "n"]
            if unstored:
                fix = "open the workbook in Excel or LibreOffice, and save it"
                raise InputError(f"{path}, cell {unstored[0]}: the formula has no stored value; {fix}")
            cells = ("" if cell.value is None else " ".join(str(cell.value).splitlines()) for cell in row)
            csv.writer(text, delimiter="\t").writerow(cells)
    return text.getvalue().encode()


def _holds_table(sheet: Any) -> bool:
    return any(len(row) - row.count(None) > 1 for row in sheet.iter_rows(max_row=50, values_only=True))
