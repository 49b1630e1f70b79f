"""A data set from its chain of entries: a table or a public set, and then each entry that derives from it."""

import math
from dataclasses import replace

import numpy as np

from pclda.cohort.datasets.catalogue import PUBLIC
from pclda.cohort.datasets.repeats import open_signs
from pclda.cohort.datasets.transforms import apply_transform, transforms_of
from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading.cohort import read_cohort
from pclda.cohort.reading.dataset import Dataset
from pclda.cohort.reading.doubts import Doubts
from pclda.cohort.reading.labels import choose_classes
from pclda.cohort.reading.unlabelled import read_unlabelled
from pclda.errors import InputError, suggest

__all__ = ["filter_genes", "genes_to_keep", "load", "read", "read_unlabelled", "transform"]


def load(chain: list[DatasetEntry]) -> Dataset:
    """As the entries say, for a user who does the splitting. It makes none of a study's refusals."""
    data = read(chain)
    if not any(entry.independent for entry in chain):
        for sign, pair in open_signs(data, chain[0].groups)[:1]:
            data.warnings.append(
                f"{sign.describe(pair, data.samples)}. Splits that part one patient's samples make the error look too "
                f"small; set `groups` to {sign.column or 'a column of patients'}, or else `independent`"
            )
    return transform(filter_genes(data, chain), chain)


def read(chain: list[DatasetEntry], is_for_testing: bool = False, doubts: Doubts | None = None) -> Dataset:
    """The chosen samples, before `min_count` and any transform."""
    first = chain[0]
    if first.table is not None:
        data = read_cohort(first, is_for_testing, chain[1:], doubts)
    elif first.base not in PUBLIC:
        raise InputError(f"no public data set {first.base!r}; {suggest(str(first.base), PUBLIC)}")
    elif any(entry.where for entry in chain):
        raise InputError(f"the public data set {first.base} has no columns for `where`; choose samples with `classes`")
    else:
        from pclda.cohort.datasets.public import read_public  # slow to import

        data = read_public(str(first.base))
    for entry in chain:
        if entry.base and entry.classes:
            data = choose_classes(data, entry.classes, f"data set {entry.base!r}", is_for_testing)
    count = len(set(data.groups or []))
    if data.groups:
        data.notes.append(f"{count:,} groups by {first.groups!r}, each kept on one side of every split")
    if count == len(data.samples):
        data.warnings.append(f"no two samples share a value of {first.groups!r}, so `groups` keeps nothing together")
    return data


def genes_to_keep(data: Dataset, chain: list[DatasetEntry]) -> tuple[np.ndarray, list[str]]:
    """A mask of the genes that have some value and pass each entry's `min_count`, and notes on the others."""
    least, kept, notes = math.ceil(len(data.X) / 10), np.ones(len(data.genes), dtype=bool), []
    unwanted = {"with no values": np.isnan(data.X).all(axis=0)} if chain[0].missing == "impute" else {}
    for count in (entry.min_count for entry in chain if entry.min_count is not None):
        unwanted[f"that reach {count:g} in fewer than {least} samples"] = (count <= data.X).sum(axis=0) < least
    for reason, mask in unwanted.items():
        if (mask & kept).any():
            notes.append(data.describe_left_out(mask & kept, reason))
            kept &= ~mask
        if not kept.any():
            cure = "; lower `min_count`" * reason.startswith("that reach")
            raise InputError(f"{_source(chain[0])}: there are only genes {reason}{cure}")
    return kept, notes


def filter_genes(data: Dataset, chain: list[DatasetEntry]) -> Dataset:
    kept, notes = genes_to_keep(data, chain)
    return data.take_genes(kept).noting(*notes) if notes else data


def transform(data: Dataset, chain: list[DatasetEntry]) -> Dataset:
    """After each entry's transform in turn."""
    for entry in chain:
        for name in transforms_of([entry]):
            try:
                data = replace(data.noting(f"transformed by {name}"), X=apply_transform(data, name))
            except InputError as error:
                raise InputError(f"{_source(entry)}, {error}") from None
    return data


def _source(entry: DatasetEntry) -> str:
    return entry.table or f"data set {entry.base!r}"
