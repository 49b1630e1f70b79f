"""Where a table's header is, and which way round it is, from where known names stand in it."""

from collections.abc import Callable
from typing import NamedTuple

from pclda.data.columns import Body, has_own_shape, is_numeric, positions
from pclda.data.guesses import is_row_numbers, names_genes
from pclda.data.names import Known, by_stem, matches
from pclda.data.text import Row, TextFile, usual_width
from pclda.errors import InputError, suggest


class _Evidence(NamedTuple):
    """That a row or column holds the known names, strongest first. Numbers can match by chance, and words cannot."""

    fits: bool = False
    has_words: bool = False
    heading: int = 0  # 1 if it speaks for them, and -1 if against
    has_just_those: bool = False
    exact_matches: int = 0
    matches: int = 0


def with_column(text: TextFile, name: str, as_text: Callable[[str], object], hint: str = "", beside: str = "") -> Body:
    """The body whose header is the first row to name this column."""
    least = max(2, usual_width(text.top) // 2)
    if not (wide := [row for row in text.top if len(row.cells) >= least]):
        raise InputError(f"{text.path}: the file has one column, and needs names or genes beside {name!r}")
    # cBioPortal describes each column in four rows that start with #, above the header. `beside` may be of either.
    if all(row.cells[0].startswith("#") for row in wide[:4]):
        wide.sort(key=lambda row: (not (beside and positions(beside, row.cells)), row.cells[0].startswith("#")))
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
    across = _weigh(body.header[1:], len(body.header) - len(body.texts), known, are_genes)
    down = {j: _weigh_column(body, j, known, are_genes) for j in sorted(body.texts)}
    best = max(down, key=lambda j: (down[j], not is_row_numbers(body.header[j], body.column(j))))
    if in_header is not None:
        return None if in_header else best
    if across.fits and across[:4] == down[best][:4]:
        doubt = f"the header and {body.title(best)} could both hold the names"
        cure = "set `orientation` to genes_in_rows or samples_in_rows"
        if are_genes:
            raise InputError(f"{body.path}: {doubt}; {cure}")
        # Version 1 of the config reads such a table, so it cannot be refused.
        taken = "the header" if across >= down[best] else "the column"
        body.warnings.append(f"in {body.path.name}, {doubt} of the samples, and {taken} was taken; {cure}")
    return None if across >= down[best] else best


def _weigh_column(body: Body, j: int, known: Known, are_genes: bool) -> _Evidence:
    entries, heading = list(filter(None, body.column(j)))[: None if are_genes else 1000], body.header[j]
    evidence = _weigh(entries, len(entries), known, are_genes)
    peers = [body.header[k] for k in body.texts if k] if evidence.exact_matches == len(entries) else body.header
    has_numbers = j > 0 and evidence.matches and not evidence.has_words
    if has_numbers and (matches([heading], known) or not has_own_shape(heading, peers)):
        return _Evidence()  # under a known name, or one of a series, numbers are values
    if evidence.fits and names_genes(heading):
        return evidence._replace(heading=1 if are_genes else -1)
    return evidence


def _weigh(entries: list[str], size: int, known: Known, are_genes: bool) -> _Evidence:
    """All of a table's `size` samples are to be known, but all known genes are to be in the table."""
    entry_of = by_stem(entries)
    names = max(known, key=lambda names: len(names.keys() & entry_of.keys()))
    found = names.keys() & entry_of.keys()
    fits = len(found) > (len(names) if are_genes else size) / 2
    return _Evidence(
        fits=fits,
        has_words=fits and not all(stem.isdecimal() for stem in found),
        has_just_those=len(found) == len(names) >= size and fits,
        exact_matches=sum(names[stem].casefold() == entry_of[stem].casefold() for stem in found),
        matches=len(found),
    )
