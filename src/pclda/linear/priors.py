"""Class priors are the shares that a classifier assumes among new samples, in place of the training rows' shares."""

from collections.abc import Sequence

import numpy as np

from pclda.errors import FitError

#: None for the training rows' shares, "equal", or a positive number for each class.
Priors = str | Sequence[float] | np.ndarray | None


def class_priors(priors: Priors, n_classes: int) -> np.ndarray | None:
    """Return the priors as G numbers that sum to 1, or None if none were given."""
    if priors is None:
        return None
    values = np.ones(n_classes) if isinstance(priors, str) else np.asarray(priors, dtype=float)
    if len(values) != n_classes:
        raise FitError(f"priors has {len(values)} numbers, but there are {n_classes} classes: give one for each")
    return values / values.sum()


def row_weights(y: np.ndarray, priors: np.ndarray | None) -> np.ndarray:
    """Return weights (n,) with the mean 1, under which each class's share of these rows is its prior."""
    if priors is None:
        return np.ones(len(y))
    counts = np.bincount(y, minlength=len(priors))
    if not counts.all():
        raise FitError("the held-out rows lack a class, so its errors cannot be weighed by its prior")
    return (priors * len(y) / counts)[y]
