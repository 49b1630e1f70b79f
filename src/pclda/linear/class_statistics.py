"""Compute each feature's class means and within-class variation, for all rows and for each fold's training rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pclda.errors import FitError
from pclda.linear.resampling import Folds
from pclda.linear.rule import LinearRule
from pclda.linear.spectrum import centre

# A block of columns with this many values stays in the processor's cache between passes.
_BLOCK_VALUES = 65_536


def soft_threshold(values: np.ndarray, threshold: float) -> np.ndarray:
    """Move each value towards zero by `threshold`, and stop at zero."""
    return values - np.clip(values, -threshold, threshold)


@dataclass(frozen=True)
class ClassStatistics:
    """These are the class sizes, class means and within-class sums of squares of some rows."""

    counts: np.ndarray  # (G,)
    mean: np.ndarray  # (p,)
    contrasts: np.ndarray  # (G, p): each class's mean less the overall mean
    within: np.ndarray  # (p,): the within-class sum of squares

    @classmethod
    def of(cls, X: np.ndarray, y: np.ndarray, n_classes: int) -> "ClassStatistics":
        """Compute the statistics of X (n, p) and y (n,)."""
        counts = _count(y, n_classes)
        means, within = np.empty((n_classes, X.shape[1])), np.zeros(X.shape[1])
        for k in range(n_classes):
            rows = np.flatnonzero(y == k)
            for block in _column_blocks(X):
                means[k, block], deviations = centre(X[rows, block])
                within[block] += np.einsum("ij,ij->j", deviations, deviations)
        return cls._from_means(counts, means, within)

    @classmethod
    def _from_means(cls, counts: np.ndarray, means: np.ndarray, within: np.ndarray) -> "ClassStatistics":
        gaps = means - means[0]  # These are exactly zero for a constant feature.
        shift = counts @ gaps / counts.sum()
        return cls(counts, means[0] + shift, gaps - shift, within)

    def of_folds(self, X: np.ndarray, y: np.ndarray, folds: Folds) -> Iterator["ClassStatistics"]:
        """Yield the statistics of each fold's training rows, in one pass. X and y must be those that gave `self`."""
        n_classes, means = len(self.counts), self.mean + self.contrasts
        counts = [_count(y[train], n_classes) for train, _ in folds]
        uses = np.array([np.bincount(np.arange(len(y))[train], minlength=len(y)) for train, _ in folds], dtype=float)
        uses_by_class = (uses[:, None] * (y == np.arange(n_classes)[:, None])).reshape(-1, len(y))
        sums, squares = np.empty((len(uses_by_class), X.shape[1])), np.empty((len(folds), X.shape[1]))
        for block in _column_blocks(X):
            deviations = X[:, block] - means[y, block]
            sums[:, block] = uses_by_class @ deviations
            squares[:, block] = uses @ np.square(deviations, out=deviations)
        for index, (train, _) in enumerate(folds):
            own_sums = sums[index * n_classes : (index + 1) * n_classes]
            shifts = own_sums / counts[index][:, None]
            fold = self._from_means(counts[index], means + shifts, squares[index] - np.sum(own_sums * shifts, axis=0))
            # Where that difference loses its digits, use the rows themselves. A constant feature must give exact zeros.
            redo = np.flatnonzero(fold.within <= 1e-4 * squares[index])
            if len(redo):
                exact = self.of(X[np.ix_(train, redo)], y[train], n_classes)
                fold.mean[redo], fold.contrasts[:, redo], fold.within[redo] = exact.mean, exact.contrasts, exact.within
            yield fold

    @property
    def priors(self) -> np.ndarray:
        return self.counts / self.counts.sum()

    def inverse_scale(self, degrees_of_freedom: int, add_median: bool = False) -> np.ndarray:
        """Return one over each feature's within-class standard deviation, of shape (p,). PAMR adds their median."""
        scale = np.sqrt(self.within / degrees_of_freedom)
        if add_median:
            scale += np.median(scale)
        if scale.all():
            return 1 / scale
        # A feature that is constant within each class would outweigh all others. It gets the spread that it would
        # have if one sample were off by the gap between the classes. With no gap either, it gets no weight.
        scale = np.where(scale > 0, scale, np.ptp(self.contrasts, axis=0) / np.sqrt(degrees_of_freedom))
        return np.divide(1, scale, out=np.zeros_like(scale), where=scale > 0)

    def nearest_centroid(self, coef: np.ndarray, centroids: np.ndarray, priors: np.ndarray) -> LinearRule:
        """Return the classifier with the class scores (x − x̄)·coefₖ − ‖centroidₖ‖²/2 + log πₖ. `coef` is (G, p)."""
        intercept = np.log(priors) - np.einsum("kj,kj->k", centroids, centroids) / 2 - coef @ self.mean
        return LinearRule.from_class_scores(coef, intercept)


def _count(y: np.ndarray, n_classes: int) -> np.ndarray:
    counts = np.bincount(y, minlength=n_classes)
    if counts.min() == 0:
        raise FitError("a cross-validation fold leaves a class with no training sample")
    if len(y) == n_classes:
        raise FitError("each class has 1 sample to train on, which gives no within-class variance")
    return counts


def _column_blocks(X: np.ndarray) -> list[slice]:
    width = max(_BLOCK_VALUES // len(X), 64)
    return [slice(start, start + width) for start in range(0, X.shape[1], width)]
