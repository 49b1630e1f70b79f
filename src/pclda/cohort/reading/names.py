"""Match names as they were typed, by a pattern, or after a tool has changed them."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from fnmatch import translate
from functools import lru_cache, partial
from itertools import takewhile
from statistics import mode

_without_zeros: Callable[[str], str] = partial(re.compile(r"^X?0*(\d+)(\.0)?$").sub, r"\1")
_without_version: Callable[[str], str] = partial(re.compile(r"^(ENS[A-Z]*\d+)\.\d+").sub, r"\1")
_with_plain_spaces: Callable[[str], str] = partial(re.compile(r"\s+").sub, " ")
# A file's name has an ending, or a folder and a letter. (A date such as 1/2/2024 has no letter.)
_is_file = re.compile(r"(?=.{1,500}$)(.*\.[A-Za-z]\w*|(?=.*[A-Za-z]).*[/\\].*)").fullmatch


def positions(name: str, names: list[str]) -> list[int]:
    """Return where a name stands. Letter case counts only if some name matches exactly."""
    folded = name.strip().casefold()
    found = [j for j, cell in enumerate(names) if cell.casefold() == folded]
    return [j for j in found if names[j] == name] or found


def is_pattern(name: str) -> bool:
    return any(sign in name for sign in "*?[")


def find_all(wanted: Sequence[str], names: list[str]) -> dict[str, list[int]]:
    """Return the `positions` of each wanted name. A name that is not found is tried as a pattern, like clinical_*."""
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


@lru_cache(10_000)
def stem(name: str) -> str:
    """Return what is left of a name after every change that a tool may make. It locates names, but never joins them."""
    return _without_zeros(_as_in_r(_without_version(name) if "." in name else name)).casefold()


class KnownNames:
    """We expect these names in a table: a list for each column of a sheet that may name samples, or the genes."""

    def __init__(self, lists: Sequence[list[str]] = (), are_genes: bool = False) -> None:
        self.lists, self.are_genes = lists, are_genes
        self._by_stem = [{stem(name): name for name in names if name} for names in lists]
        files = [_file_parts([] if are_genes else names) for names in lists]
        self._by_part = [{stem(part): name for name in parts_of for part in parts_of[name]} for parts_of in files]

    def look_up(self, entries: list[str]) -> tuple[dict[str, str], int]:
        """Return the known name of each entry that has one, from the list that fits best, and that list's length."""
        stems = {entry: stem(entry) for entry in entries if self.lists}
        parts_of, results = _file_parts([] if self.are_genes else list(stems)), []
        for by_stem, by_part in zip(self._by_stem, self._by_part, strict=True):
            found = {entry: by_stem.get(key) or by_part.get(key, "") for entry, key in stems.items()}
            for entry, parts in parts_of.items():
                found[entry] = found[entry] or next(filter(None, map(by_stem.get, map(stem, parts))), "")
            results.append(({entry: name for entry, name in found.items() if name}, len(by_stem)))
        return max(results, key=lambda result: len(set(result[0].values())), default=({}, 0))

    def count(self, entries: list[str]) -> int:
        """Count the different known names among these entries."""
        return len(set(self.look_up(entries)[0].values()))


def pair_names(wanted: list[str], available: list[str], are_genes: bool = False) -> list[int | None]:
    """Return the position in `available` of each wanted name, or None if there is none or more than one.

    Equal names are paired first, and then those of which one is the other after a change.
    """
    found: list[int | None] = [None] * len(wanted)
    changes = [_as_in_r, _without_zeros, _without_version if are_genes else _file_shortener(wanted, available)]
    # Only one side is changed at a time: R turns both CD4+ and CD4- into "CD4.", but they are different names.
    attempts = [(str, str), *((change, str) for change in changes), *((str, change) for change in changes)]
    attempts += [(_without_version, _without_version), (_with_plain_spaces, _with_plain_spaces)]
    for case in (str, str.casefold):
        for ours, theirs in attempts:
            taken = set(found)
            left = {i: case(ours(name)) for i, name in enumerate(wanted) if name and found[i] is None}
            free = {j: case(theirs(name)) for j, name in enumerate(available) if left and j not in taken}
            n_left, n_free, at = Counter(left.values()), Counter(free.values()), {key: j for j, key in free.items()}
            for i, key in left.items():
                if n_left[key] == n_free[key] == 1:
                    found[i] = at[key]
    return found


def _as_in_r(name: str) -> str:
    """Return the name as R's `make.names` writes it."""
    return re.sub(r"[^\w.]", ".", name if re.match(r"[^\W\d_]|\.(?!\d)|$", name) else f"X{name}")


def _file_shortener(first: list[str], second: list[str]) -> Callable[[str], str]:
    """Return a function that replaces a file's name by its first part that the other list has."""
    shortened = {}
    for names, others in ((first, second), (second, first)):
        listed = set(map(str.casefold, others))
        for name, parts in _file_parts(names).items():
            shortened[name] = next((part for part in parts if part.casefold() in listed), name)
    return lambda name: shortened.get(name, name)


def _file_parts(names: list[str]) -> dict[str, list[str]]:
    """Return, for each name of a file, the parts that may name its sample: the longest first, and then its folders.

    A part starts after a folder. It ends before a dot and a letter, or within the ending that the files share.
    """
    files = list(filter(_is_file, names))
    extension = mode([name.rpartition(".")[2] for name in files] or [""])
    alike = {name for name in files if name.endswith(extension)}
    from_the_end = zip(*map(reversed, alike), strict=False) if len(alike) > 1 else []
    shared = "".join(letters[0] for letters in takewhile(lambda letters: len(set(letters)) == 1, from_the_end))[::-1]
    parts: dict[str, list[str]] = {}
    for name in files:
        shared_from = len(name.removesuffix(shared))
        ends = {match.start() for match in re.finditer(r"[/\\]|\.[A-Za-z]|$", name)}
        ends |= {k for k in range(shared_from, len(name)) if not name[k].isdigit()}
        cuts = {k: re.split(r"[/\\]", name[:k])[-1] for k in sorted(ends, reverse=True)}
        parts[name] = [part for k, part in cuts.items() if part and k - len(part) < shared_from]
    return parts
