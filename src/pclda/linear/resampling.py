"""Random splits and folds of labelled rows."""

from typing import Any

import numpy as np

from pclda.errors import FitError

Random = np.random.Generator | np.random.RandomState
#: The training rows and the held-out rows of each fold.
Folds = list[tuple[np.ndarray, np.ndarray]]


def stratified_split(y: np.ndarray, share: float, rng: Random) -> tuple[np.ndarray, np.ndarray]:
    """round(share·nₖ) rows of each class, and the rest. Each part gets at least one row of each class."""
    if np.bincount(y).min() < 2:
        raise FitError("a class has only 1 sample, so the rows cannot be split within each class")
    # One shuffle of all rows, so that the split does not depend on how the classes are numbered.
    order = rng.permutation(len(y))
    chosen = np.zeros(len(y), dtype=bool)
    for k, count in enumerate(np.bincount(y)):
        chosen[order[y[order] == k][: min(max(round(share * count), 1), count - 1)]] = True
    return np.flatnonzero(chosen), np.flatnonzero(~chosen)


def make_folds(X: np.ndarray, y: np.ndarray, cv: Any, rng: Random, count: int, stratify: bool = True) -> Folds:
    """The folds of scikit-learn's `cv`; with None, `count` shuffled folds."""
    if cv is not None:
        from sklearn.model_selection import check_cv  # slow to import, and seldom needed

        return list(check_cv(cv, y, classifier=True).split(X, y))
    order = rng.permutation(len(y))
    if stratify:
        order = order[np.argsort(y[order], kind="stable")]
    held_out = [np.sort(order[start::count]) for start in range(min(count, len(y)))]
    return [(np.setdiff1d(order, rows), rows) for rows in held_out]
