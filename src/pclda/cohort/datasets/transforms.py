"""Transforms of the values. Each depends on one sample alone, so it carries nothing from test rows to training."""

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


def apply_transform(data: Dataset, name: str) -> np.ndarray:
    """Return the transformed copy of `data.X`, or refuse a value that the transform cannot take."""
    undefined = is_undefined(data.X, name)
    if not undefined.any():
        return transformed(data.X, name)
    i, j = np.unravel_index(undefined.argmax(), undefined.shape)
    if name == "log_cpm" and data.X[i, j] == 0:
        raise InputError(
            f"sample {data.samples[i]}: log_cpm is undefined, as all its counts are zero "
            f"({undefined.any(axis=1).sum():,} in all); remove such samples, or list them under `ignore`"
        )
    raise InputError(
        f"sample {data.samples[i]}, gene {data.genes[j]}: {name} of {data.X[i, j]:g} is undefined "
        f"({undefined.sum():,} in all); {_FIXES[name]}"
    )
