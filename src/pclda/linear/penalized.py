"""PenalizedLDA: Fisher's discriminant with an ℓ1 penalty (Witten and Tibshirani, 2011)."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pclda.linear.moments import ClassMoments, soft_threshold
from pclda.linear.resampling import Random, make_folds
from pclda.linear.rule import LinearRule
from pclda.linear.tuning import Tuned, minimizers


class Fisher:
    """The class means of some rows, in units of each feature's within-class standard deviation."""

    def __init__(self, X: np.ndarray, y: np.ndarray, n_classes: int) -> None:
        self._moments = ClassMoments.of(X, y, n_classes)
        self._inverse_scale = self._moments.inverse(np.sqrt(self._moments.within / len(y)))
        self._means = self._moments.contrasts * self._inverse_scale

    def directions(self, alpha: float) -> np.ndarray:
        """G − 1 sparse directions as rows, each found after the earlier ones are projected out."""
        M = np.sqrt(self._moments.priors)[:, None] * self._means
        V = np.zeros((len(M) - 1, M.shape[1]))
        for r in range(len(V)):
            U, s, _ = np.linalg.svd(M @ V[: max(r, 1)].T, full_matrices=False)
            used = U[:, s > 1e-10]
            V[r] = _sparse_direction(M - used @ (used.T @ M), alpha, negligible=1e-20 * np.sum(M**2))
        return V

    def rule(self, alpha: float) -> LinearRule:
        V = self.directions(alpha)
        centroids = self._means @ V.T
        coef = centroids @ V * self._inverse_scale
        return self._moments.nearest_centroid(coef, centroids, self._moments.priors)


def _sparse_direction(M: np.ndarray, alpha: float, negligible: float) -> np.ndarray:
    """Ascend vᵀBv − λe‖v‖₁ with B = MᵀM. It is not concave, so this start and this stop define the answer."""
    values, vectors = np.linalg.eigh(M @ M.T)
    e = values[-1]
    if e <= negligible:
        return np.zeros(M.shape[1])
    v, objective = vectors[:, -1] @ M / np.sqrt(e), np.nan
    for update in range(1, 21):
        w = soft_threshold((M @ v) @ M, alpha * e / 2)
        if not w.any():
            return w
        v = w / np.linalg.norm(w)
        previous, objective = objective, np.sum((M @ v) ** 2) - alpha * e * np.abs(v).sum()
        if update >= 3 and abs(objective - previous) <= 1e-6 * max(0.001, objective):
            break
    return v


def fit_penalized(
    X: np.ndarray, y: np.ndarray, alpha: float | None, cv: Any, rng: Random, alphas: Sequence[float] | None = None
) -> Tuned:
    """With no `alpha`, the mean of the `alphas` with the fewest cross-validated errors a fold."""
    n_classes = int(y.max()) + 1
    whole = Fisher(X, y, n_classes)
    if alpha is not None:
        return Tuned(whole.rule(alpha), alpha)
    grid = np.linspace(0, 5, 10) if alphas is None else np.asarray(alphas, dtype=float)
    counts = []
    for train, test in make_folds(X, y, cv, rng, count=6):
        fold, X_test = Fisher(X[train], y[train], n_classes), X[test]
        counts.append([np.sum(fold.rule(value).predict(X_test) != y[test]) for value in grid])
    errors = np.mean(counts, axis=0)
    best = float(minimizers(grid, errors).mean())
    return Tuned(whole.rule(best), best, grid, errors)
