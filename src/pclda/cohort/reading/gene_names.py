"""Find the genes of one table in another. Genes are matched by distinct names, and never by position."""

from collections import Counter

from pclda.cohort.reading.columns import TableBody
from pclda.cohort.reading.names import pair_names
from pclda.errors import InputError, abridge


def match_genes(wanted: list[str], available: list[str]) -> list[int | None]:
    """Return the position in `available` of each wanted gene, or None if it is absent or its name repeats."""
    counts = Counter(available)
    return pair_names(["" if counts[name] > 1 else name for name in wanted], available, are_genes=True)


def locate_genes(body: TableBody, genes: list[str], names: list[str], ignored: set[int]) -> list[int]:
    """Return the positions of a classifier's genes among `names`. `ignored` counts only where a name repeats."""
    counts = Counter(names)
    found = match_genes(genes, ["" if j in ignored and counts[name] > 1 else name for j, name in enumerate(names)])
    lost = [gene for gene, j in zip(genes, found, strict=True) if j is None]
    absent = [gene for gene in lost if not counts[gene]]
    if absent:
        raise InputError(
            f"{body.path}: {len(absent):,} of the classifier's {len(genes):,} genes are missing: {abridge(absent)}. "
            f"The table has {abridge(names)} ({'; '.join(body.notes)}). "
            "Give a table that has them all, or list them under the training table's `ignore`, and fit again"
        )
    if lost:
        raise InputError(
            f"{body.path}: these genes cannot be told from others of the same name: {abridge(dict.fromkeys(lost))}. "
            "Leave out the wrong ones, as with --ignore 'row 7', or fit again on genes whose names are distinct"
        )
    at = [j for j in found if j is not None]
    changed = [f"{names[j]} as {gene}" for gene, j in zip(genes, at, strict=True) if names[j] != gene]
    if changed:
        body.notes.append(f"{len(changed):,} genes read under another spelling: {abridge(changed)}")
    if len(names) > len(at):
        body.notes.append(f"the classifier takes {len(at):,} of the table's {len(names):,} names as its genes")
    return at
