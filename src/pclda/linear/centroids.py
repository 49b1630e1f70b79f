"""Fit PAMR, which is nearest shrunken centroids (Tibshirani, Hastie, Narasimhan and Chu, 2002)."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pclda.linear.class_statistics import ClassStatistics, soft_threshold
from pclda.linear.priors import Priors, class_priors
from pclda.linear.resampling import Folds
from pclda.linear.rule import LinearRule
from pclda.linear.tuning import Tuned, ValidationRows, minimizers


class Centroids:
    """These are the standardized class contrasts d (G, p). A fold takes mₖ and πₖ from the `counts` of all rows."""

    def __init__(self, statistics: ClassStatistics, counts: np.ndarray, priors: np.ndarray | None = None) -> None:
        self._statistics = statistics
        self.priors = counts / counts.sum() if priors is None else priors
        self._m = np.sqrt(1 / counts - 1 / counts.sum())[:, None]
        self._inverse_scale = statistics.inverse_scale(statistics.counts.sum() - len(counts), add_median=True)
        self.d = statistics.contrasts * self._inverse_scale / self._m

    def rule(self, threshold: float) -> LinearRule:
        """Return the classifier at this threshold."""
        shrunken = self._m * soft_threshold(self.d, threshold)
        rule = self._statistics.nearest_centroid(shrunken * self._inverse_scale, shrunken, self.priors)
        return replace(rule, log_odds_unit=1.0)

    def predict_at(self, thresholds: np.ndarray, X: np.ndarray) -> np.ndarray:
        """Return the predicted classes of X (n, p) at each of the rising thresholds, of shape (thresholds, n)."""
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
        return np.argmax(scores + np.log(self.priors)[:, None, None], axis=0)


def fit_centroids(
    X: np.ndarray, y: np.ndarray, threshold: float | None, validation: ValidationRows, priors: Priors = None
) -> Tuned:
    """Fit PAMR to X (n, p) and y (n,). With no `threshold`, take the largest of 30 with the least held-out error."""
    counts = np.bincount(y)
    statistics, priors = ClassStatistics.of(X, y, len(counts)), class_priors(priors, len(counts))
    whole = Centroids(statistics, counts, priors)
    if threshold is not None:
        return Tuned(whole.rule(threshold), threshold)

    def fit_folds(folds: Folds) -> Iterator[Centroids]:
        return (Centroids(fold, counts, priors) for fold in statistics.of_folds(X, y, folds))

    candidates = np.linspace(0, np.abs(whole.d).max(), 30)
    errors, tested = np.zeros(len(candidates)), 0
    for fit, held in validation.rounds(X, y, priors, whole, fit_folds, count=min(10, max(counts.min(), 2))):
        errors += held.errors(fit.predict_at(candidates, held.X))
        tested += len(held.y)
    errors /= tested
    # The last candidate keeps no feature in the fit to all rows. With few groups, every fold may still keep some and
    # do well. That error is not the constant classifier's, so the candidate must not win by it.
    is_last_too_low = validation.groups is not None and errors[-1] < 1 - whole.priors.max() - 1e-12
    eligible = slice(-1 if is_last_too_low else None)
    best = float(minimizers(candidates[eligible], errors[eligible]).max())
    return Tuned(whole.rule(best), best, candidates, errors)
