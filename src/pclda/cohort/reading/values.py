"""Convert the chosen cells to floats: the decimal mark, and the numbers that pandas left as text."""

import re
from collections.abc import Callable

import numpy as np

from pclda.cohort.reading.columns import MISSING, NO_MARK, TableBody, is_numeric
from pclda.cohort.reading.questions import Questions
from pclda.cohort.reading.selection import Selection
from pclda.errors import InputError

_LARGEST = 1e100  # a sum of such squares is still finite
_TEXT = -1.2345e300  # this stands for a cell that is not a number, and is refused like one that is too large
_OTHER = {".": ",", ",": "."}
_SPACERS = "' \xa0\u2009\u202f"  # these can only separate thousands
_SPELLING = {
    mark: re.compile(
        rf"[-+−]?(?=[{mark}]?\d)(\d*|[1-9]\d{{0,2}}([{other}{_SPACERS}]\d{{3}})+)([{mark}]\d*)?(e[-+−]?\d+)?|[-+]?inf",
        re.I,
    ).fullmatch
    for mark, other in _OTHER.items()
}


def read_values(chosen: Selection, decimal: str | None, questions: Questions) -> np.ndarray:
    """Return the values, of shape (samples, genes), with NaN for a missing one. Other cells need not be numbers."""
    body = chosen.body
    rows, at = (chosen.gene_at, chosen.sample_at) if chosen.genes_in_rows else (chosen.sample_at, chosen.gene_at)
    columns: list[int] = at.tolist()
    mark, is_given = (decimal, True) if decimal else _find_mark(body, chosen.value_columns, questions)
    if body.mark not in (mark, NO_MARK):
        body.parse(mark)
    written = [j for j in columns if body.cells[j].dtype == object]
    texts = {cell for j in written for cell in body.cells[j][rows] if isinstance(cell, str)}
    value_of = _as_numbers(texts, chosen, mark, is_given)
    X = np.empty((len(chosen.samples), len(chosen.genes)))
    uses_every_row = np.array_equal(rows, np.arange(len(body.lines)))  # then no copy is needed
    for target, j in zip(X if chosen.genes_in_rows else X.T, columns, strict=True):
        cells = body.cells[j] if uses_every_row else body.cells[j][rows]
        target[:] = [value_of.get(cell, cell) for cell in cells] if cells.dtype == object else cells
    if any((np.abs(row) > _LARGEST).any() for row in X):
        wrong = np.abs(X) > _LARGEST
        sample, gene = np.argwhere(wrong.T)[0][::-1] if chosen.genes_in_rows else np.argwhere(wrong)[0]
        row, j = chosen.cell_of(sample, gene)
        cell = body.written(row)[j]
        fault = f"is not a number, with {mark!r} as the decimal mark" if value_of.get(cell) == _TEXT else "is too large"
        fix = "mend such cells, or list their columns or rows under `ignore`"
        raise InputError(f"{chosen.place(sample, gene)}: {cell!r} {fault} ({wrong.sum():,} in all); {fix}")
    return X


def _as_numbers(texts: set[str], chosen: Selection, mark: str, is_given: bool) -> dict[str, float]:
    """Return the value of each of these cells, which pandas left as text."""
    body = chosen.body
    numbers = set(filter(_SPELLING[mark], texts))
    grouped = {cell for cell in numbers if _OTHER[mark] in cell}
    if grouped:
        # A lone 1,234 among decimal points may be a typing error, so we need evidence, or the key `decimal`.
        proved = any(not _SPELLING[_OTHER[mark]](cell) for cell in grouped)
        first = (cell for _, _, cell in _top(body, chosen.value_columns, is_numeric))
        uses_mark = any(mark in cell for cell in numbers.union(first))
        if proved or (is_given and not uses_mark and not (body.text.is_workbook and mark == ",")):
            chosen.notes.append(f"{_OTHER[mark]!r} read as a thousands separator, as in {min(grouped)}")
        else:
            numbers -= grouped
    plain = str.maketrans(f"−{mark}", "-.", _OTHER[mark] + _SPACERS)
    value_of = {cell: float(cell.translate(plain)) for cell in numbers}
    return value_of | {cell: np.nan if cell.casefold() in MISSING else _TEXT for cell in texts - numbers}


def _find_mark(body: TableBody, columns: list[int], questions: Questions) -> tuple[str, bool]:
    """Return the decimal mark of the first unambiguous value (1,234 is ambiguous), and whether we had to ask.

    Without such a value, the separator's usual mark holds, unless a column also has 734, as a column of counts would.
    """
    for some in (columns[:9], columns):  # the first columns nearly always decide, which saves time
        marked = _top(body, some, lambda cell: "." in cell or "," in cell)
        if some is columns and not any(is_numeric(cell) for _, _, cell in marked):
            written = (j for j in columns if body.cells[j].dtype == object)
            below = ((body.lines[body.rows[i]], j, cell) for j in written for i, cell in enumerate(body.column(j)))
            marked = [(line, j, cell) for line, j, cell in below if "." in cell or "," in cell]
        for _, _, cell in marked:
            fitting = [mark for mark in ".," if _SPELLING[mark](cell)]
            if len(fitting) == 1:
                return fitting[0], False
    usual = "," if body.text.separator == ";" else "."
    short = _top(body, columns, lambda cell: cell.isdecimal() and len(cell) < 4) if marked else []
    whole = {j for _, j, _ in short if not body.text.is_workbook}
    for line, j, cell in marked:
        if _SPELLING[usual](cell) and (usual not in cell or j in whole):
            mark = usual if usual in cell else _OTHER[usual]
            questions.ask(
                f"{body.path}, row {line}, {body.title(j)}: {cell!r} may have a decimal mark or a thousands separator.",
                {"For a thousands separator": {"decimal": _OTHER[mark]}, "For a decimal mark": {"decimal": mark}},
            )
            return _OTHER[mark], True
    return usual, False


def _top(body: TableBody, columns: list[int], is_wanted: Callable[[str], object]) -> list[tuple[int, int, str]]:
    """Return the row, column and spelling of each wanted cell in the first rows."""
    return [
        (row.number, j, row.cells[j])
        for row in body.top
        for j in columns
        if j < len(row.cells) and is_wanted(row.cells[j])
    ]
