"""Build a data set from its chain of entries: a table or a public data set, then each entry derived from it."""

import math
from collections.abc import Sequence

import numpy as np

from pclda.cohort.datasets.catalogue import PUBLIC
from pclda.cohort.datasets.transforms import transform
from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading.dataset import Dataset
from pclda.cohort.reading.questions import Questions
from pclda.cohort.reading.read import read_dataset
from pclda.cohort.reading.spellings import choose_classes
from pclda.errors import InputError, suggest


def load(chain: list[DatasetEntry], questions: Questions) -> Dataset:
    """Read, filter and transform a data set as its entries say, without the checks of a study."""
    data = read(chain, questions)
    kept, notes = genes_to_keep(data, chain)
    return transform(data.take_genes(kept).with_notes(*notes) if notes else data, chain)


def read(chain: list[DatasetEntry], questions: Questions, training_genes: Sequence[str] = ()) -> Dataset:
    """Read the chosen samples, before `min_count` and any transform. A test cohort is given the `training_genes`."""
    first = chain[0]
    if first.table is not None:
        data = read_dataset(chain, questions, training_genes)
    elif first.base not in PUBLIC:
        raise InputError(f"no public data set {first.base!r}; {suggest(str(first.base), PUBLIC)}")
    elif any(entry.where for entry in chain):
        raise InputError(f"the public data set {first.base} has no columns for `where`; choose samples with `classes`")
    else:
        from pclda.cohort.datasets.public import read_public  # slow to import

        data = read_public(str(first.base))
    data = choose_classes(data, chain, is_test=bool(training_genes))
    count = len(set(data.groups or []))
    if data.groups:
        data.notes.append(f"{count:,} groups by {first.groups!r}, each kept on one side of every split")
    if count == len(data.samples):
        data.warnings.append(f"no two samples share a value of {first.groups!r}, so `groups` keeps nothing together")
    return data


def genes_to_keep(data: Dataset, chain: list[DatasetEntry]) -> tuple[np.ndarray, list[str]]:
    """Return a mask (p,) of the genes that have a value and pass each `min_count`, and notes on the others."""
    least, kept, notes = math.ceil(len(data.X) / 10), np.ones(len(data.genes), dtype=bool), []
    unwanted = {"with no values": np.isnan(data.X).all(axis=0)} if chain[0].missing == "impute" else {}
    for count in (entry.min_count for entry in chain if entry.min_count is not None):
        unwanted[f"that reach {count:g} in fewer than {least} samples"] = (count <= data.X).sum(axis=0) < least
    for reason, mask in unwanted.items():
        if (mask & kept).any():
            notes.append(data.describe_left_out(mask & kept, reason))
            kept &= ~mask
        if not kept.any():
            fix = "; lower `min_count`" * reason.startswith("that reach")
            raise InputError(f"{chain[0].table or chain[0].base}: there are only genes {reason}{fix}")
    return kept, notes
