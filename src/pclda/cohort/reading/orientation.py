"""Find the orientation of a table, from the place of known names in it, or else from its headings."""

from collections.abc import Sequence
from typing import NamedTuple

from pclda.cohort.reading import headings
from pclda.cohort.reading.columns import TableBody
from pclda.cohort.reading.names import KnownNames, positions, stem
from pclda.cohort.reading.questions import Questions
from pclda.errors import InputError, abridge


class _Evidence(NamedTuple):
    """This is the evidence that the header or a column holds the known names. Earlier fields count for more."""

    has_most: bool = False
    has_words: bool = False  # numbers can match by chance, and words cannot
    heading: int = 0  # 1 if the heading speaks for the known names, and -1 if it speaks against them
    has_exactly_those: bool = False
    exact_matches: int = 0
    matches: int = 0


def has_genes_in_rows(body: TableBody, questions: Questions) -> bool:
    """Tell the orientation of a table in which no name is known."""
    of_texts = [body.header[j] for j in sorted(body.texts) if any(body.column(j))]
    if of_texts and headings.names_genes(of_texts[0]):
        return True
    suggests_genes = any(
        headings.names_genes(h) or headings.describes_genes(h) or h.casefold().startswith(("gene_", "gene "))
        for h in of_texts
    )
    of_words = [body.header[j] for j in body.texts if body.is_text(j)]  # above numbers, "case" may name one sample
    suggests_samples = any(map(headings.names_samples, of_texts[:1] + of_words)) or any(
        map(headings.is_trait, of_words)
    )
    has_row_names = not body.has_header or not body.header[0] or bool(of_words)  # genes would need their names
    if not suggests_genes and (suggests_samples or not has_row_names):
        return False
    is_tall = suggests_genes or len(body.rows) > len(body.header)
    reason = f"nothing says whether the rows ({abridge(body.column(0), 2)}) are genes or samples"
    _ask_orientation(body, reason, is_tall, questions)
    return is_tall


def find_names(
    body: TableBody, known: KnownNames, in_header: bool | None, questions: Questions, preferred: Sequence[str] = ()
) -> int | None:
    """Return the column in which the known names stand, or None for the header. `in_header` decides, if it is given.

    If several columns have the names, one with a `preferred` heading is chosen.
    """
    across = _weigh(body.header[1:], len(body.header) - len(body.texts), known)
    down = {j: _weigh_column(body, j, known) for j in sorted(body.texts)}
    strongest = max(down.values())
    tied = [j for j in down if down[j] == strongest]
    tied = [j for j in tied if positions(body.header[j], list(preferred))] or tied
    tied.sort(key=lambda j: (_counts_rows(body, j), j in body.ignored))
    only_counts_differ = across[:-2] == strongest[:-2]  # that proves nothing
    if in_header is None and across.has_most and only_counts_differ:
        both = f"the header and {body.title(tied[0])} could both name the {'genes' if known.are_genes else 'samples'}"
        _ask_orientation(body, both, (across >= strongest) != known.are_genes, questions)
    if in_header or (in_header is None and across >= strongest):
        return None
    if strongest.has_most and not known.are_genes:
        _ask_about_rivals(body, known, tied[0], tied[1:], questions)
    return tied[0]


def _counts_rows(body: TableBody, j: int) -> bool:
    return headings.is_row_numbers(body.header[j], body.column(j))


def _ask_orientation(body: TableBody, reason: str, go_on_with_genes: bool, questions: Questions) -> None:
    kinds = ("genes", "samples") if go_on_with_genes else ("samples", "genes")
    questions.ask(
        f"{body.path}: {reason}.", {f"If the rows are {kind}": {"orientation": f"{kind}_in_rows"} for kind in kinds}
    )


def _ask_about_rivals(body: TableBody, known: KnownNames, best: int, others: list[int], questions: Questions) -> None:
    """Ask about other columns that have the sheet's names in another order."""
    order = {j: list(known.look_up(body.column(j))[0].values()) for j in (best, *others) if others}
    # If `ignore` names both columns, it does not choose between them, unless the other one only counts the rows.
    rivals = [j for j in others if order[j] != order[best]]
    rivals = [j for j in rivals if j not in body.ignored or (best in body.ignored and not _counts_rows(body, j))]
    if rivals:
        both = f"{body.path}: {body.title(best)} and {body.title(rivals[0])} could both name the samples"
        if rivals[0] in body.ignored:
            raise InputError(f"{both}; take the one that does out of `ignore`")
        first, second = ({"ignore": [body.key_for(j) for j in unwanted]} for unwanted in (rivals, [best, *rivals[1:]]))
        questions.ask(
            f"{both}, and give them different labels.", {"If the first does": first, "If the second does": second}
        )


def _weigh_column(body: TableBody, j: int, known: KnownNames) -> _Evidence:
    entries, heading = list(filter(None, body.column(j)))[: None if known.are_genes else 1000], body.header[j]
    evidence = _weigh(entries, len(entries), known)
    if j > 0 and evidence.matches and not evidence.has_words:
        # Numbers under a known name are values. So are those in a series of columns, unless only one could be names.
        peers = [body.header[k] for k in body.texts if k] if evidence.exact_matches == len(entries) else body.header
        series = [*map(headings.without_numbers, peers)].count(headings.without_numbers(heading))
        if known.count([heading]) or (heading and series > 1):
            return _Evidence()
    if evidence.has_most and headings.names_genes(heading):
        return evidence._replace(heading=1 if known.are_genes else -1)
    return evidence


def _weigh(entries: list[str], n_samples: int, known: KnownNames) -> _Evidence:
    """Weigh some entries. All of the table's samples should be known, but all known genes should be in the table."""
    name_of, n_known = known.look_up(entries)
    matches = len(set(name_of.values()))
    has_most = matches > (n_known if known.are_genes else n_samples) / 2
    return _Evidence(
        has_most=has_most,
        has_words=has_most and not all(stem(entry).isdecimal() for entry in name_of),
        has_exactly_those=has_most and matches == n_known >= n_samples,
        exact_matches=sum(entry.casefold() == name.casefold() for entry, name in name_of.items()),
        matches=matches,
    )
