"""Finding names: as typed, by a pattern, or as tools change them (a path, R's dots and X, lost zeros, a version)."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from fnmatch import translate
from functools import partial

Change = Callable[[str], str]
#: Each list of names that may stand in a table, by stem.
Known = Sequence[dict[str, str]]

# Some tools give every sample's file the same name, in a folder of its own.
_STEPS = r"([/\\](Aligned|accepted_hits|quant|abundance))?([._]?(Aligned|sortedByCoord|out|sorted|dedup|markdup))*"
_SUFFIX = r"\.(bam|sam|cram|cel|fastq|fq|idat|gpr|counts?|sf|txt|tsv|csv)(\.gz)?"
_without_file: Change = partial(re.compile(rf"(?i)^(?:.*?[/\\])??([^/\\]+?){_STEPS}{_SUFFIX}$").sub, r"\1")
_without_zeros: Change = partial(re.compile(r"^X?0*(\d+)(\.0)?$").sub, r"\1")
_without_version: Change = partial(re.compile(r"^(ENS[A-Z]*\d+)\.\d+$").sub, r"\1")


def positions(name: str, names: list[str]) -> list[int]:
    """Where a name stands. Letter case counts only if several would match without it."""
    folded = name.strip().casefold()
    found = [j for j, cell in enumerate(names) if cell.casefold() == folded]
    return [j for j in found if names[j] == name] or found


def is_pattern(name: str) -> bool:
    return any(sign in name for sign in "*?[")


def find_all(wanted: Sequence[str], names: list[str]) -> dict[str, list[int]]:
    """The `positions` of each name, or else of what it matches as a pattern such as clinical_*."""
    alike: dict[str, list[int]] = {}
    for j, name in enumerate(names if wanted else []):
        alike.setdefault(name.casefold(), []).append(j)
    found = {}
    for name in wanted:
        at = alike.get(name.strip().casefold(), [])
        at = [j for j in at if names[j] == name] or at
        for flags in (re.NOFLAG, re.IGNORECASE) if is_pattern(name) else ():
            fits = re.compile(translate(name), flags).match
            at = at or [j for j, cell in enumerate(names) if fits(cell)]
        found[name] = at
    return found


def _as_in_r(name: str) -> str:
    """As `make.names` writes it."""
    return re.sub(r"[^\w.]", ".", name if re.match(r"[^\W\d_]|\.(?!\d)|$", name) else f"X{name}")


def stems(names: list[str]) -> list[str]:
    """What is left of each name whatever a tool did to it: enough to tell where names stand, but not to join by."""
    bare = (_without_version(_without_file(name)) if "." in name else name for name in names)
    return [_without_zeros(_as_in_r(name)).casefold() for name in bare]


def by_stem(names: list[str]) -> dict[str, str]:
    return {stem: name for stem, name in zip(stems(names), names, strict=True) if name}


def matches(entries: list[str], known: Known) -> int:
    found = set(stems(entries))
    return max((len(found & names.keys()) for names in known), default=0)


def pair_names(wanted: list[str], available: list[str], are_genes: bool = False) -> list[int | None]:
    """Pair equal names, and then those of which one is the other changed. No name with a rival is paired."""
    found: list[int | None] = [None] * len(wanted)
    changes = [_as_in_r, _without_zeros, _without_version] if are_genes else [_without_file, _as_in_r, _without_zeros]
    # One side at a time: R makes CD4. of both CD4+ and CD4-, which are not each other.
    attempts = [(str, str), *((change, str) for change in changes), *((str, change) for change in changes)]
    attempts += [(_without_version, _without_version)]
    for case in (str, str.casefold):
        for ours, theirs in attempts:
            taken = set(found)
            left = {i: case(ours(name)) for i, name in enumerate(wanted) if name and found[i] is None}
            free = {j: case(theirs(name)) for j, name in enumerate(available) if left and j not in taken}
            lefts, frees, at = Counter(left.values()), Counter(free.values()), {key: j for j, key in free.items()}
            for i, key in left.items():
                if lefts[key] == frees[key] == 1:
                    found[i] = at[key]
    return found
