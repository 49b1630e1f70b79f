"""Where a table's header is, and which way round it is, from where known names stand in it."""

from collections.abc import Callable
from typing import NamedTuple

from pclda.data.columns import Body, is_numeric, positions, usual_width
from pclda.data.guesses import is_row_numbers, names_genes
from pclda.data.names import by_stem, stems
from pclda.data.text import Row, TextFile
from pclda.errors import InputError, suggest

#: Each list of names that may stand in the table, by stem.
Known = list[dict[str, str]]


class _Evidence(NamedTuple):
    share: float
    has_words: bool
    is_exact: bool
    has_all: bool


def with_column(text: TextFile, name: str, as_text: Callable[[str], object], hint: str = "") -> Body:
    """The body whose header is the first row to name this column."""
    least = max(2, usual_width(text.top) // 2)
    if not (wide := [row for row in text.top if len(row.cells) >= least]):
        raise InputError(f"{text.path}: the file has one column, and needs names or genes beside {name!r}")
    # cBioPortal describes each column in four rows that start with #, above the header.
    if all(row.cells[0].startswith("#") for row in wide[:4]):
        wide.sort(key=lambda row: row.cells[0].startswith("#"))
    if head := next((row for row in wide if positions(name, row.cells)), None):
        return Body(text, head, as_text)
    raise InputError(f"{text.path}, row {wide[0].number}: no column {name!r}; {suggest(name, wide[0].cells)}{hint}")


def find_header(text: TextFile, known: Known) -> Row:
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


def find_names(body: Body, known: Known, in_header: bool | None, are_genes: bool = False) -> int | None:
    """The column in which the known names stand, or None for the header. `in_header` settles which."""
    headings, columns = stems(body.header), {}
    for j in sorted(body.texts):
        if j == 0 or not any(headings[j] in names for names in known):  # under a known name stand values
            entries = body.column(j)[: None if are_genes else 1000]
            columns[j] = _weigh(entries, known, are_genes), not is_row_numbers(body.header[j], entries)
    best = max(columns, key=lambda j: (columns[j][0].share, columns[j][1]))
    across, (down, is_no_count) = _weigh(body.header[1:], known, are_genes), columns[best]
    if in_header is not None:
        return None if in_header else best
    if min(across.share, down.share) <= 0.5:
        return None if across.share >= down.share else best
    # Numbers can match both ways by chance. The first clue that holds for only one of them decides.
    rows_are_genes = bool(names_genes(body.header[best]))
    for for_header, for_column in [
        (across.has_words, down.has_words),
        (rows_are_genes and not are_genes, rows_are_genes and are_genes),
        (across.is_exact and not down.is_exact, down.is_exact and not across.is_exact and is_no_count),
        (across.has_all, down.has_all),
    ]:
        if for_header != for_column:
            return None if for_header else best
    both = f"the header and {body.title(best)} could both hold the names"
    raise InputError(f"{body.path}: {both}; set `orientation` to genes_in_rows or samples_in_rows")


def matches(entries: list[str], known: Known) -> int:
    found = set(stems(entries))
    return max((len(found & names.keys()) for names in known), default=0)


def _weigh(entries: list[str], known: Known, are_genes: bool) -> _Evidence:
    """All of a table's samples are to be known, but all known genes are to be in the table."""
    entry_of = by_stem(entries)
    names = max(known, key=lambda names: len(names.keys() & entry_of.keys()))
    found = names.keys() & entry_of.keys()
    return _Evidence(
        share=len(found) / max(1, len(names if are_genes else entries)),
        has_words=not all(stem.isdecimal() for stem in found),
        is_exact=all(names[stem] == entry_of[stem] for stem in found),
        has_all=len(found) == len(names),
    )
