"""PAMR: nearest shrunken centroids (Tibshirani, Hastie, Narasimhan and Chu, 2002)."""

from dataclasses import replace
from typing import Any

import numpy as np

from pclda.linear.class_statistics import ClassStatistics, soft_threshold
from pclda.linear.resampling import Random, make_folds
from pclda.linear.rule import LinearRule
from pclda.linear.tuning import Tuned, minimizers


class Centroids:
    """The standardized contrasts d of some rows. A fold keeps mₖ and πₖ from the whole set's `counts`."""

    def __init__(self, statistics: ClassStatistics, counts: np.ndarray) -> None:
        self._statistics = statistics
        self._priors = counts / counts.sum()
        self._m = np.sqrt(1 / counts - 1 / counts.sum())[:, None]
        self._inverse_scale = statistics.inverse_scale(statistics.counts.sum() - len(counts), add_median=True)
        self.d = statistics.contrasts * self._inverse_scale / self._m

    def rule(self, threshold: float) -> LinearRule:
        shrunken = self._m * soft_threshold(self.d, threshold)
        rule = self._statistics.nearest_centroid(shrunken * self._inverse_scale, shrunken, self._priors)
        return replace(rule, log_odds_unit=1.0)

    def predict_at(self, thresholds: np.ndarray, X: np.ndarray) -> np.ndarray:
        """What `rule` predicts at each of the rising thresholds, without building the rules: (thresholds, n)."""
        Z = X - self._statistics.mean
        scores = np.empty((len(self.d), len(thresholds), len(X)))
        for k, (d, m) in enumerate(zip(self.d, self._m, strict=True)):
            sizes, signed_scale, columns = np.abs(d), np.copysign(self._inverse_scale, d), Z
            # Most features drop out at the first few thresholds, and the later ones skip them.
            for start, stop in ((0, 8), (8, len(thresholds))):
                if start:
                    left = np.flatnonzero(sizes > thresholds[start])
                    sizes, signed_scale, columns = sizes[left], signed_scale[left], columns.take(left, axis=1)
                shrunken = sizes - thresholds[start:stop, None]
                np.maximum(shrunken, 0, out=shrunken)
                lengths = np.vecdot(shrunken, shrunken)[:, None]
                shrunken *= signed_scale
                scores[k, start:stop] = m * (shrunken @ columns.T) - m**2 * lengths / 2
        return np.argmax(scores + np.log(self._priors)[:, None, None], axis=0)


def fit_centroids(
    X: np.ndarray, y: np.ndarray, threshold: float | None, cv: Any, rng: Random, groups: np.ndarray | None = None
) -> Tuned:
    """With no `threshold`, the largest of 30 with the least cross-validated error rate."""
    counts = np.bincount(y)
    statistics = ClassStatistics.of(X, y, len(counts))
    whole = Centroids(statistics, counts)
    if threshold is not None:
        return Tuned(whole.rule(threshold), threshold)
    candidates = np.linspace(0, np.abs(whole.d).max(), 30)
    folds = make_folds(X, y, cv, rng, count=min(10, max(counts.min(), 2)), groups=groups)
    errors = np.zeros(len(candidates))
    for (_, test), fold in zip(folds, statistics.of_folds(X, y, folds), strict=True):
        errors += np.sum(Centroids(fold, counts).predict_at(candidates, X[test]) != y[test], axis=1)
    errors /= sum(len(test) for _, test in folds)
    # The last candidate leaves the whole set no feature. With few groups every fold may keep some and do well there,
    # and the constant rule must not win on their merit.
    is_flattered = groups is not None and errors[-1] < 1 - counts.max() / len(y) - 1e-12
    eligible = slice(-1 if is_flattered else None)
    best = float(minimizers(candidates[eligible], errors[eligible]).max())
    return Tuned(whole.rule(best), best, candidates, errors)
