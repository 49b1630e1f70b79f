"""Split labelled rows at random, or into folds. Rows that share a value of `groups` always stay together."""

from numbers import Integral
from typing import Any

import numpy as np

from pclda.errors import FitError
from pclda.linear.groups import Random, assign_groups

#: These are the training rows and the held-out rows of each fold.
Folds = list[tuple[np.ndarray, np.ndarray]]


def stratified_split(
    y: np.ndarray, share: float, rng: Random, groups: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the row numbers of round(share·nₖ) rows of each class, and those of the other rows.

    With `groups` (n,), the first part has about as many rows, in whole groups. Both parts have every class.
    """
    if np.bincount(y).min() < 2:
        raise FitError("a class has only 1 sample, so the rows cannot be split within each class")
    if groups is not None:
        chosen = assign_groups(y, number_by_first_row(groups), np.array([share, 1 - share]), rng) == 0
        return np.flatnonzero(chosen), np.flatnonzero(~chosen)
    # All rows are shuffled at once, so that the split does not depend on how the classes are numbered.
    order = rng.permutation(len(y))
    chosen = np.zeros(len(y), dtype=bool)
    for k, count in enumerate(np.bincount(y)):
        chosen[order[y[order] == k][: min(max(round(share * count), 1), count - 1)]] = True
    return np.flatnonzero(chosen), np.flatnonzero(~chosen)


def make_folds(
    X: np.ndarray,
    y: np.ndarray,
    cv: Any,
    rng: Random,
    count: int,
    stratify: bool = True,
    groups: np.ndarray | None = None,
) -> Folds:
    """Return the folds of `cv`, which is a number, a scikit-learn splitter or a list of splits. None gives `count`.

    With `groups`, None and a number both give shuffled, stratified folds, and no more folds than there are groups.
    """
    if groups is not None and (cv is None or isinstance(cv, Integral)):
        count = min(count if cv is None else int(cv), len(np.unique(groups)))
        part = assign_groups(y, number_by_first_row(groups), np.full(count, 1 / count), rng)
        return [(np.flatnonzero(part != fold), np.flatnonzero(part == fold)) for fold in range(count)]
    if cv is not None:
        from sklearn.model_selection import check_cv  # It is slow to import, and seldom needed.

        splitter = check_cv(cv, y, classifier=True)
        if groups is None:
            return list(splitter.split(X, y))
        return _check_folds(list(splitter.split(X, y, groups)), y, groups)
    order = rng.permutation(len(y))
    if stratify:
        order = order[np.argsort(y[order], kind="stable")]
    held_out = [np.sort(order[start::count]) for start in range(min(count, len(y)))]
    return [(np.delete(np.arange(len(y)), rows), rows) for rows in held_out]


def number_by_first_row(labels: np.ndarray) -> np.ndarray:
    """Return the labels as 0, 1, … in order of appearance, so that renaming them changes nothing."""
    _, first, codes = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[codes]


def _check_folds(folds: Folds, y: np.ndarray, groups: np.ndarray) -> Folds:
    for train, test in folds:
        if np.isin(groups[test], groups[train]).any():
            raise FitError("cv puts samples of one group on both sides of a split: give a number of folds instead")
        if len(np.unique(y[train])) <= y.max():
            raise FitError("a split of cv leaves a class with no training sample: give a number of folds instead")
    return folds
