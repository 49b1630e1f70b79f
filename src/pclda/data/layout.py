"""Where a table's header is, and which way round it is, from where known names stand in it."""

from collections.abc import Callable
from typing import NamedTuple

from pclda.data.columns import Body, has_own_shape, is_numeric, positions
from pclda.data.guesses import is_identifier, is_row_numbers, names_genes
from pclda.data.names import Known, by_stem, matches, stems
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
    short = text.top[:1] if usual_width(text.top) == 2 else []  # as R writes a single column
    if not (head := next((row for row in wide + short if positions(name, row.cells)), None)):
        raise InputError(f"{text.path}, row {wide[0].number}: no column {name!r}; {suggest(name, wide[0].cells)}{hint}")
    body = Body(text, head, as_text)
    # R's short header above an empty last column looks like a separator at the end of each row.
    if all(row.fields == head.fields + 1 for row in body.top) and not is_identifier(body.header[0]):
        doubt = "the rows have one field more than the header, and their last was taken for a stray one"
        body.warnings.append(f"in {text.path.name}, {doubt}; if their first has no heading, give it one")
    return body


def find_header(text: TextFile, known: Known) -> Row:
    """The row that has the most of one set of names, or else the first that is as wide as the table."""
    least = usual_width(text.top) - 1
    wide = [row for row in text.top if len(row.cells) >= least]
    while len(wide) > 1 and len(wide[0].cells) == 1 and not is_numeric(wide[1].cells[-1]):
        del wide[0]  # a title above two columns
    first = next((row for row in wide if len(set(row.cells) - {""}) > len(row.cells) / 2), wide[0])
    rows = [row for row in text.top if row.number <= first.number or _is_second_header(row, text.top[-1], known)]
    best = max(rows, key=lambda row: matches(row.cells, known))
    return best if matches(best.cells, known) >= 2 else wide[0]


def _is_second_header(row: Row, below: Row, known: Known) -> bool:
    """Below the first row that could be a header, numbers are values, unless a heading or known words go with them."""
    corner, *cells = row.cells
    words = [cell for cell in cells if not is_numeric(cell)]
    is_headed = (is_identifier(corner) or names_genes(corner)) and corner != below.cells[0]
    return words == cells or bool((is_headed or matches(words, known) > 1) and matches(cells, known) > len(cells) / 2)


def find_names(
    body: Body, known: Known, in_header: bool | None, are_genes: bool = False, merit: Callable[[str], int] = lambda _: 0
) -> int | None:
    """The column in which the known names stand, or None for the header. `in_header` settles which.

    `merit` is 1 for a heading that says its column has them, and -1 for one that the user does not want.
    """
    across = _weigh(body.header[1:], len(body.header) - len(body.texts), known, are_genes)
    down = {j: _weigh_column(body, j, known, are_genes) for j in sorted(body.texts)}
    tied = {j: merit(body.header[j]) for j in down if down[j] == max(down.values())}
    best = max(tied, key=lambda j: (tied[j] > 0, not is_row_numbers(body.header[j], body.column(j)), tied[j]))
    if in_header is None and across.fits and across[:4] == down[best][:4]:
        doubt = f"the header and {body.title(best)} could both hold the names"
        cure = "set `orientation` to genes_in_rows or samples_in_rows"
        if are_genes:
            raise InputError(f"{body.path}: {doubt}; {cure}")
        # Version 1 of the config reads such a table, so it cannot be refused.
        taken = "the header" if across >= down[best] else "the column"
        body.warnings.append(f"in {body.path.name}, {doubt} of the samples, and {taken} was taken; {cure}")
    if in_header or (in_header is None and across >= down[best]):
        return None
    rivals = [j for j in tied if tied[j] >= tied[best] and stems(body.column(j)) != stems(body.column(best))]
    if rivals and down[best].fits and not are_genes:
        doubt = f"{body.title(best)} was taken for the sample names, but {body.title(rivals[0])} fits too"
        body.warnings.append(f"in {body.path.name}, {doubt}; head the right one as the sheet does")
    return best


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
