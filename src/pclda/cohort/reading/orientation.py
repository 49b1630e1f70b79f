"""Which way round a table is, from where known names stand in it, or else from its headings."""

from collections.abc import Sequence
from typing import NamedTuple

from pclda.cohort.reading.cells import Body
from pclda.cohort.reading.doubts import Doubts
from pclda.cohort.reading.headings import (
    describes_genes,
    is_row_numbers,
    is_trait,
    names_genes,
    names_samples,
    shape_of,
)
from pclda.cohort.reading.names import Known, by_stem, matches, positions, stems
from pclda.errors import InputError, abridge

#: By whether the rows are genes.
ORIENTATIONS = {True: "genes_in_rows", False: "samples_in_rows"}


class _Evidence(NamedTuple):
    """That a row or column holds the known names, strongest first. Numbers can match by chance, and words cannot."""

    fits: bool = False
    has_words: bool = False
    heading: int = 0  # 1 if it speaks for them, and -1 if against
    has_just_those: bool = False
    exact_matches: int = 0
    matches: int = 0

    def is_as_good_as(self, other: "_Evidence") -> bool:
        """Whether only the counts tell them apart, which proves nothing."""
        return self[:-2] == other[:-2]


def has_genes_in_rows(body: Body, doubts: Doubts) -> bool:
    """For a table of which no name is known."""
    headings = [body.header[j] for j in sorted(body.texts) if any(body.column(j))]
    if headings and names_genes(headings[0]):
        return True
    of_genes = any(
        names_genes(h) or describes_genes(h) or h.casefold().startswith(("gene_", "gene ")) for h in headings
    )
    # Above numbers, "control" and "day 3" may name samples.
    words = [body.header[j] for j in body.texts if body.is_text(j)]
    of_samples = any(map(names_samples, headings[:1] + words)) or any(map(is_trait, words))
    # Genes would need their names.
    has_row_names = not body.has_header or not body.header[0] or any(map(body.is_text, body.texts))
    if not of_genes and (of_samples or not has_row_names):
        return False
    is_tall = of_genes or len(body.rows) > len(body.header)
    reason = f"nothing says whether the rows ({abridge(body.column(0), 2)}) are genes or samples"
    _doubt_orientation(body, reason, is_tall, doubts)
    return is_tall


def find_names(
    body: Body, known: Known, are_genes: bool, in_header: bool | None, doubts: Doubts, headings: Sequence[str] = ()
) -> int | None:
    """The column in which the known names stand, or None for the header. `in_header` settles which.

    Of several columns that have them, one with any of these `headings` goes first.
    """
    across = _weigh(body.header[1:], len(body.header) - len(body.texts), known, are_genes)
    down = {j: _weigh_column(body, j, known, are_genes) for j in sorted(body.texts)}
    strongest = max(down.values())
    tied = [j for j in down if down[j] == strongest]
    tied = [j for j in tied if positions(body.header[j], list(headings))] or tied
    tied.sort(key=lambda j: (is_row_numbers(body.header[j], body.column(j)), j in body.ignored))
    if in_header is None and across.fits and across.is_as_good_as(strongest):
        genes_in_rows = (across >= strongest) != are_genes
        both = f"the header and {body.title(tied[0])} could both name the {'genes' if are_genes else 'samples'}"
        _doubt_orientation(body, both, genes_in_rows, doubts)
    if in_header or (in_header is None and across >= strongest):
        return None
    if strongest.fits and not are_genes:
        _doubt_rivals(body, tied[0], tied[1:], doubts)
    return tied[0]


def _doubt_orientation(body: Body, reason: str, genes_in_rows: bool, doubts: Doubts) -> None:
    sentence = f"{body.path}: {reason}. If the rows are {'samples' if genes_in_rows else 'genes'}, use"
    doubts.add(sentence, {"orientation": ORIENTATIONS[genes_in_rows]}, {"orientation": ORIENTATIONS[not genes_in_rows]})


def _doubt_rivals(body: Body, best: int, others: list[int], doubts: Doubts) -> None:
    """Other columns that have the sheet's names, in another order."""
    rivals = [j for j in others if stems(body.column(j)) != stems(body.column(best))]
    if best in body.ignored:  # that settles nothing, unless the others only count the rows
        rivals = [j for j in rivals if j not in body.ignored or not is_row_numbers(body.header[j], body.column(j))]
    else:
        rivals = [j for j in rivals if j not in body.ignored]
    if rivals:
        both = f"{body.path}: {body.title(best)} and {body.title(rivals[0])} could both name the samples"
        if rivals[0] in body.ignored:
            raise InputError(f"{both}; take the one that does out of `ignore`")
        sentence = f"{both}, and give them different labels. If the second does, head it as the sheet does."
        doubts.add(sentence, {"ignore": [body.key_for(j) for j in rivals]})


def _weigh_column(body: Body, j: int, known: Known, are_genes: bool) -> _Evidence:
    entries, heading = list(filter(None, body.column(j)))[: None if are_genes else 1000], body.header[j]
    evidence = _weigh(entries, len(entries), known, are_genes)
    if j > 0 and evidence.matches and not evidence.has_words:
        # Under a known name numbers are values. So they are in a series of columns, unless just one has only names.
        peers = [body.header[k] for k in body.texts if k] if evidence.exact_matches == len(entries) else body.header
        if matches([heading], known) or (heading and [*map(shape_of, peers)].count(shape_of(heading)) > 1):
            return _Evidence()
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
