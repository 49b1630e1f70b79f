"""What the two diagonal discriminants, PAMR and PenalizedLDA, have in common."""

from dataclasses import dataclass

import numpy as np

from pclda.errors import FitError
from pclda.linear.rule import LinearRule
from pclda.linear.spectrum import centre


def soft_threshold(values: np.ndarray, threshold: float) -> np.ndarray:
    return values - np.clip(values, -threshold, threshold)


@dataclass(frozen=True)
class ClassMoments:
    counts: np.ndarray  # (G,)
    mean: np.ndarray  # (p,)
    contrasts: np.ndarray  # (G, p): each class's mean less the overall mean
    within: np.ndarray  # (p,): the within-class sum of squares

    @classmethod
    def of(cls, X: np.ndarray, y: np.ndarray, n_classes: int) -> "ClassMoments":
        counts = np.bincount(y, minlength=n_classes)
        if counts.min() == 0:
            raise FitError("a cross-validation fold leaves a class with no training sample")
        if len(y) == n_classes:
            raise FitError("each class has 1 sample to train on, which gives no within-class variance")
        means, within = np.empty((n_classes, X.shape[1])), np.zeros(X.shape[1])
        for k in range(n_classes):
            means[k], deviations = centre(X[y == k])
            within += np.einsum("ij,ij->j", deviations, deviations)
        gaps = means - means[0]  # exactly zero for a constant feature
        shift = counts @ gaps / len(y)
        return cls(counts, means[0] + shift, gaps - shift, within)

    @property
    def priors(self) -> np.ndarray:
        return self.counts / self.counts.sum()

    def inverse(self, scale: np.ndarray) -> np.ndarray:
        """1/scale for each feature. A constant feature says nothing, and gets no weight."""
        separating = np.flatnonzero((scale == 0) & self.contrasts.any(axis=0))
        if len(separating):
            raise FitError(
                f"feature {separating[0]} (counting from 0) differs between the classes of the training rows "
                "but is constant within each, so it cannot be standardized"
            )
        return np.divide(1, scale, out=np.zeros_like(scale), where=scale > 0)

    def nearest_centroid(self, coef: np.ndarray, centroids: np.ndarray, priors: np.ndarray) -> LinearRule:
        """The rule with class scores (x − x̄)·coefₖ − ‖centroidₖ‖²/2 + log πₖ."""
        intercept = np.log(priors) - np.einsum("kj,kj->k", centroids, centroids) / 2 - coef @ self.mean
        return LinearRule.from_class_scores(coef, intercept)
