"""Where a table's header is, and which way round it is, from where known names stand in it."""

from collections.abc import Callable

from pclda.data.grid import Grid, is_numeric, positions, usual_width
from pclda.data.guesses import is_row_numbers, is_text, names_genes, names_samples
from pclda.data.names import stems
from pclda.data.text import Row, Text
from pclda.errors import InputError, suggest


def with_column(text: Text, name: str, as_text: Callable[[str], object], hint: str = "") -> Grid:
    """The grid whose header is the first row to name this column."""
    least = max(2, usual_width(text.top) // 2)
    if not (wide := [row for row in text.top if len(row.cells) >= least]):
        raise InputError(f"{text.path}: the file has one column, and needs names or genes beside {name!r}")
    # cBioPortal describes each column in four rows that start with #, above the header.
    if all(row.cells[0].startswith("#") for row in wide[:4]):
        wide.sort(key=lambda row: row.cells[0].startswith("#"))
    if head := next((row for row in wide if positions(name, row.cells)), None):
        return Grid(text, head, as_text)
    raise InputError(f"{text.path}, row {wide[0].number}: no column {name!r}; {suggest(name, wide[0].cells)}{hint}")


def find_header(text: Text, known: list[set[str]]) -> Row:
    """The row that has the most of one set of names, or else the first that is as wide as the table."""
    least = usual_width(text.top) - 1
    wide = [row for row in text.top if len(row.cells) >= least]
    while len(wide) > 1 and len(wide[0].cells) == 1 and not is_numeric(wide[1].cells[-1]):
        del wide[0]  # a title above two columns
    first = next((row for row in wide if len(set(row.cells) - {""}) > len(row.cells) / 2), wide[0])
    # Below the first row that could be a header, numbers are values and never names.
    rows = [row for row in text.top if row.number <= first.number or not any(map(is_numeric, row.cells[1:]))]
    best = max(rows, key=lambda row: matches(row.cells, known))
    return best if matches(best.cells, known) >= 2 else wide[0]


def find_names(grid: Grid, known: list[set[str]], in_header: bool | None, are_genes: bool = False) -> int | None:
    """The column in which the known names stand, or None for the header. `in_header` settles which."""
    headings, shares = stems(grid.header), dict[int, float]()
    for j in sorted(grid.texts):
        if j == 0 or not any(headings[j] in names for names in known):  # under a known name stand values
            entries = grid.column(j)[: None if are_genes else 1000]
            found = matches(entries, known) - 0.5 * is_row_numbers(grid.header[j], entries)  # they lose a tie
            shares[j] = found / (len(known[0]) if are_genes else len(entries))
    best = max(shares, key=shares.__getitem__)
    across = matches(grid.header, known) / (len(known[0]) if are_genes else max(1, len(grid.header) - 1))
    if in_header is None and min(across, shares[best]) > 0.5:
        if names_samples(grid.header[best]) or names_genes(grid.header[best]):
            in_header = bool(names_genes(grid.header[best])) != are_genes
        elif not is_text(grid, best):
            both = f"the header and {grid.title(best)} could both hold the names"
            raise InputError(f"{grid.path}: {both}; set `orientation` to genes_in_rows or samples_in_rows")
        else:
            in_header = False
    return None if in_header or (in_header is None and across >= shares[best]) else best


def matches(names: list[str], known: list[set[str]]) -> int:
    found = set(stems(names)) - {""}
    return max((len(found & wanted) for wanted in known), default=0)
