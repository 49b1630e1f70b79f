"""PenalizedLDA: Fisher's discriminant with an ℓ1 penalty (Witten and Tibshirani, 2011)."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pclda.linear.class_statistics import ClassStatistics, soft_threshold
from pclda.linear.resampling import Random, make_folds
from pclda.linear.rule import LinearRule
from pclda.linear.tuning import Tuned, minimizers


class Fisher:
    """The class means of some rows, in units of each feature's within-class standard deviation."""

    def __init__(self, statistics: ClassStatistics) -> None:
        self._statistics = statistics
        self._inverse_scale = statistics.inverse_scale(statistics.counts.sum())
        self._means = statistics.contrasts * self._inverse_scale
        self._M = np.sqrt(statistics.priors)[:, None] * self._means
        self._negligible = 1e-20 * np.sum(self._M**2)
        self._first = _Ascent(self._M, self._negligible)  # the same start serves every penalty

    def directions(self, alpha: float) -> np.ndarray:
        """G − 1 sparse directions as rows, each found after the earlier ones are projected out."""
        M = self._M
        V = np.zeros((len(M) - 1, M.shape[1]))
        V[0] = self._first.direction(alpha)
        for r in range(1, len(V)):
            U, s, _ = np.linalg.svd(M @ V[:r].T, full_matrices=False)
            used = U[:, s > 1e-10]
            V[r] = _Ascent(M - used @ (used.T @ M), self._negligible).direction(alpha)
        return V

    def rule(self, alpha: float) -> LinearRule:
        V = self.directions(alpha)
        centroids = self._means @ V.T
        coef = centroids @ V * self._inverse_scale
        return self._statistics.nearest_centroid(coef, centroids, self._statistics.priors)

    def predict(self, alpha: float, X: np.ndarray) -> np.ndarray:
        """What `rule` predicts. For large p most penalties leave no feature, and the largest class wins."""
        if self._first.keeps_nothing(alpha):
            return np.full(len(X), self._statistics.counts.argmax())
        return self.rule(alpha).predict(X)


class _Ascent:
    """Ascend vᵀBv − λe‖v‖₁ with B = MᵀM. It is not concave, so this start and this stop define the answer."""

    def __init__(self, M: np.ndarray, negligible: float) -> None:
        values, vectors = np.linalg.eigh(M @ M.T)
        self._M, self._e = M, values[-1]
        start = vectors[:, -1] @ M / np.sqrt(self._e) if self._e > negligible else np.zeros(M.shape[1])
        self._first_pull = (M @ start) @ M
        self._strongest_pull = np.abs(self._first_pull).max()

    def keeps_nothing(self, alpha: float) -> bool:
        return bool(self._strongest_pull <= alpha * max(self._e, 0) / 2)

    def direction(self, alpha: float) -> np.ndarray:
        pull, objective = self._first_pull, np.nan
        for update in range(1, 21):
            w = soft_threshold(pull, alpha * self._e / 2)
            if not w.any():
                return w
            v = w / np.linalg.norm(w)
            projected = self._M @ v
            previous, objective = objective, projected @ projected - alpha * self._e * np.abs(v).sum()
            if update >= 3 and abs(objective - previous) <= 1e-6 * max(0.001, objective):
                break
            pull = projected @ self._M
        return v


def fit_penalized(
    X: np.ndarray,
    y: np.ndarray,
    alpha: float | None,
    cv: Any,
    rng: Random,
    alphas: Sequence[float] | None = None,
    groups: np.ndarray | None = None,
) -> Tuned:
    """With no `alpha`, the mean of the `alphas` with the fewest cross-validated errors a fold."""
    statistics = ClassStatistics.of(X, y, int(y.max()) + 1)
    whole = Fisher(statistics)
    if alpha is not None:
        return Tuned(whole.rule(alpha), alpha)
    candidates = np.linspace(0, 5, 10) if alphas is None else np.asarray(alphas, dtype=float)
    folds, counts = make_folds(X, y, cv, rng, count=6, groups=groups), []
    for (_, test), fold in zip(folds, map(Fisher, statistics.of_folds(X, y, folds)), strict=True):
        X_test = X[test]
        counts.append([np.count_nonzero(fold.predict(value, X_test) != y[test]) for value in candidates])
    errors = np.mean(counts, axis=0)
    best = float(minimizers(candidates, errors).mean())
    return Tuned(whole.rule(best), best, candidates, errors)
