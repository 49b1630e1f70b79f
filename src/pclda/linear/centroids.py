"""PAMR: nearest shrunken centroids (Tibshirani, Hastie, Narasimhan and Chu, 2002)."""

from dataclasses import replace
from typing import Any

import numpy as np

from pclda.linear.moments import ClassMoments, soft_threshold
from pclda.linear.resampling import Random, make_folds
from pclda.linear.rule import LinearRule
from pclda.linear.tuning import Tuned, minimizers


class Centroids:
    """The standardized contrasts d of some rows. A fold keeps mₖ and πₖ from the whole set's `counts`."""

    def __init__(self, X: np.ndarray, y: np.ndarray, counts: np.ndarray) -> None:
        self._moments = ClassMoments.of(X, y, len(counts))
        self._priors = counts / counts.sum()
        self._m = np.sqrt(1 / counts - 1 / counts.sum())[:, None]
        sd = np.sqrt(self._moments.within / (len(y) - len(counts)))
        self._inverse_scale = self._moments.inverse(sd + np.median(sd))
        self.d = self._moments.contrasts * self._inverse_scale / self._m

    def rule(self, threshold: float) -> LinearRule:
        shrunken = self._m * soft_threshold(self.d, threshold)
        rule = self._moments.nearest_centroid(shrunken * self._inverse_scale, shrunken, self._priors)
        return replace(rule, log_odds_unit=1.0)


def fit_centroids(X: np.ndarray, y: np.ndarray, threshold: float | None, cv: Any, rng: Random) -> Tuned:
    """With no `threshold`, the largest of 30 with the least cross-validated error rate."""
    counts = np.bincount(y)
    whole = Centroids(X, y, counts)
    if threshold is not None:
        return Tuned(whole.rule(threshold), threshold)
    grid = np.linspace(0, np.abs(whole.d).max(), 30)
    folds = make_folds(X, y, cv, rng, count=min(10, max(counts.min(), 2)))
    errors = np.zeros(len(grid))
    for train, test in folds:
        fold, X_test = Centroids(X[train], y[train], counts), X[test]
        errors += [np.sum(fold.rule(value).predict(X_test) != y[test]) for value in grid]
    errors /= sum(len(test) for _, test in folds)
    best = float(minimizers(grid, errors).max())
    return Tuned(whole.rule(best), best, grid, errors)
