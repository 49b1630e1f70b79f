"""Transform the values. Each transform uses one sample alone, so it carries nothing from test rows to training."""

from dataclasses import replace

import numpy as np

from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading.dataset import Dataset
from pclda.errors import InputError
from pclda.linear.scaling import normal_scores

#: Under these, each transformed value depends on all the genes of its sample.
ACROSS_GENES = ("log_cpm", "normal_scores")
_FIXES = {
    "log2": "use log2p1 for counts with zeros, or normal_scores for any values",
    "log2p1": "use normal_scores, or `transform: none` if these are logarithms already",
    "log_cpm": "it takes counts, so use `transform: none` if these are logarithms already",
}


def transforms_of(chain: list[DatasetEntry]) -> list[str]:
    """Return the names of the chain's transforms in order, without "none"."""
    return [entry.transform for entry in chain if entry.transform not in (None, "none")]


def is_undefined(X: np.ndarray, name: str) -> np.ndarray:
    """Return a mask (n, p) of the values of X (n, p) that the transform cannot take."""
    if name == "log_cpm":
        return np.asarray((X < 0) | ((X == 0) & ~(X > 0).any(axis=1, keepdims=True)))
    return {"log2": 0, "log2p1": -1}.get(name, -np.inf) >= X


def transformed(X: np.ndarray, name: str) -> np.ndarray:
    """Transform X (n, p). A gap stays a gap, and a sample's total and ranks come from the values that it has."""
    if name == "log2":
        return np.log2(X)
    if name == "log2p1":
        return np.log2(X + 1)
    if name == "log_cpm":
        totals = np.nansum(X, axis=1, keepdims=True)
        return np.asarray(np.log2(X * (1e6 / np.where(totals > 0, totals, 1)) + 1))
    if not np.isnan(X.sum()):
        return normal_scores(X)
    scores = X.copy()
    for row, present in zip(scores, ~np.isnan(X), strict=True):
        row[present] = normal_scores(row[None, present])[0]
    return scores


def transform(data: Dataset, chain: list[DatasetEntry]) -> Dataset:
    """Apply each entry's transform in turn, or refuse a value that one of them cannot take."""
    for entry in (entry for entry in chain if transforms_of([entry])):
        name, source = str(entry.transform), entry.table or f"data set {entry.base!r}"
        undefined = is_undefined(data.X, name)
        if undefined.any():
            raise InputError(f"{source}, {_describe_undefined(data, undefined, name)}")
        data = replace(data.with_notes(f"transformed by {name}"), X=transformed(data.X, name))
    return data


def _describe_undefined(data: Dataset, undefined: np.ndarray, name: str) -> str:
    i, j = np.unravel_index(undefined.argmax(), undefined.shape)
    if name == "log_cpm" and data.X[i, j] == 0:
        cause = f"all its counts are zero ({undefined.any(axis=1).sum():,} in all)"
        return f"sample {data.samples[i]}: log_cpm is undefined, as {cause}; list such samples under `ignore`"
    cause = f"{name} of {data.X[i, j]:g} is undefined ({undefined.sum():,} in all)"
    return f"sample {data.samples[i]}, gene {data.genes[j]}: {cause}; {_FIXES[name]}"
