"""The genes of one table, found in another."""

from collections import Counter

from pclda.cohort.reading.cells import Body
from pclda.cohort.reading.names import pair_names
from pclda.errors import InputError, abridge


def match_genes(wanted: list[str], available: list[str]) -> list[int | None]:
    """The position in `available` of each wanted gene, or None.

    Only its neighbours tell a repeated name from its twin. So it is matched only if the other genes stand in the same
    order in both lists, and it stands equally often between the same two of them.
    """
    repeated = {name for names in (wanted, available) for name, count in Counter(names).items() if count > 1}
    ours, theirs = (["" if name in repeated else name for name in names] for names in (wanted, available))
    found = pair_names(ours, theirs, are_genes=True)
    anchors = [j for j in found if j is not None]
    if anchors != sorted(anchors):
        return found
    here = _between(wanted, {i for i, j in enumerate(found) if j is not None})
    there = _between(available, set(anchors))
    for key, places in here.items():
        if len(places) == len(there.get(key, [])):
            for i, j in zip(places, there[key], strict=True):
                found[i] = j
    return found


def locate_genes(body: Body, genes: list[str], names: list[str], what: str) -> list[int]:
    """The position of each of a rule's genes among the names of a table's rows or columns."""
    found, present = match_genes(genes, names), set(names)
    if lost := [gene for gene, j in zip(genes, found, strict=True) if j is None]:
        if absent := [gene for gene in lost if gene not in present]:
            raise InputError(
                f"{body.path}: {len(absent):,} of the rule's {len(genes):,} genes are missing: {abridge(absent)}. "
                f"The table has {abridge(names)} ({'; '.join(body.notes)}). "
                "Give a table that has them all, or list them under the training table's `ignore`, and fit again"
            )
        raise InputError(
            f"{body.path}: {len(lost):,} genes cannot be told from others of the same name: {abridge(lost)}. "
            "List the genes as the training table does, or fit the rule on a table whose gene names are unique"
        )
    at = [j for j in found if j is not None]
    if changed := [f"{names[j]} as {gene}" for gene, j in zip(genes, at, strict=True) if names[j] != gene]:
        body.notes.append(f"{len(changed):,} genes read under another spelling: {abridge(changed)}")
    counts = Counter(names)
    if repeated := list(dict.fromkeys(gene for gene in genes if counts[gene] > 1)):
        body.notes.append(f"repeated gene names were matched by their order: {abridge(repeated)}")
    if len(names) > len(at):
        body.notes.append(f"the rule's genes are {len(at):,} of its {len(names):,} {what}")
    return at


def _between(names: list[str], anchors: set[int]) -> dict[tuple[int, str], list[int]]:
    """The positions of the other names, by how many anchors precede them and by name."""
    places: dict[tuple[int, str], list[int]] = {}
    passed = 0
    for i, name in enumerate(names):
        if i in anchors:
            passed += 1
        else:
            places.setdefault((passed, name), []).append(i)
    return places
