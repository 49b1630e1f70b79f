"""A data set may be based on another. Its chain is the list of entries from a table or a public data set up to it."""

from pclda.cohort.datasets.catalogue import PUBLIC
from pclda.cohort.entry import DatasetEntry
from pclda.config.file import Place
from pclda.errors import suggest
from pclda.study.parts import Parts


def chain_of(name: str, parts: Parts, place: Place = ()) -> list[DatasetEntry]:
    """Return the chain of the data set that the config names at `place`. Its paths are absolute."""
    if name in parts.config.datasets:
        return _chain([name], parts)
    if name not in PUBLIC:
        raise parts.file.error(place, f"unknown data set {name!r}; {suggest(name, [*PUBLIC, *parts.config.datasets])}")
    return [DatasetEntry(base=name)]


def _chain(names: list[str], parts: Parts) -> list[DatasetEntry]:
    """Return the chain of the last of `names`. Each of the names is based on the next one."""
    own, error = parts.config.datasets, parts.file.error
    entry, place = own[names[-1]], ("datasets", names[-1])
    if entry.base is None:
        if entry.label is None and not entry.has_cls():
            raise error(place, "give `table` and `label`, or else `base`")
        given = {key: getattr(entry, key) for key in ("table", "samples") if getattr(entry, key)}
        files = {key: str(parts.file.named_file(name, *place, key)) for key, name in given.items()}
        return [entry.model_copy(update=files)]
    if entry.base in PUBLIC and (entry.base not in own or entry.base == names[-1]):
        return [entry]
    if entry.base in names:
        raise error((*place, "base"), "a data set cannot be based on itself")
    if entry.base not in own:
        raise error((*place, "base"), f"unknown data set {entry.base!r}; {suggest(entry.base, [*PUBLIC, *own])}")
    chain = _chain([*names, entry.base], parts)
    if entry.min_count and any(earlier.transform not in (None, "none") for earlier in chain):
        raise error((*place, "min_count"), f"this needs counts, and {entry.base} is transformed; set it there")
    return [*chain, entry]
