"""Fit PenalizedLDA, which is Fisher's discriminant with an ℓ1 penalty (Witten and Tibshirani, 2011)."""

from collections.abc import Iterator, Sequence

import numpy as np

from pclda.linear.class_statistics import ClassStatistics, soft_threshold
from pclda.linear.priors import Priors, class_priors
from pclda.linear.resampling import Folds
from pclda.linear.rule import LinearRule
from pclda.linear.tuning import Tuned, ValidationRows, minimizers

#: `alphas="R"` stands for this default of the R package. With hundreds of features, only 0 keeps any.
R_ALPHAS = np.linspace(0, 5, 10)


class Fisher:
    """This has the class means of some rows, in units of each feature's within-class standard deviation."""

    def __init__(self, statistics: ClassStatistics, priors: np.ndarray | None = None) -> None:
        self._statistics = statistics
        self._priors = statistics.priors if priors is None else priors
        self._inverse_scale = statistics.inverse_scale(statistics.counts.sum())
        self._means = statistics.contrasts * self._inverse_scale
        self._M = np.sqrt(statistics.priors)[:, None] * self._means
        self._negligible = 1e-20 * np.sum(self._M**2)
        self._first = _Ascent(self._M, self._negligible)  # Every penalty has the same starting point.

    def directions(self, alpha: float) -> np.ndarray:
        """Return G − 1 sparse directions, of shape (G − 1, p). Each is found after projecting out the earlier ones."""
        M = self._M
        V = np.zeros((len(M) - 1, M.shape[1]))
        V[0] = self._first.direction(alpha)
        for r in range(1, len(V)):
            U, s, _ = np.linalg.svd(M @ V[:r].T, full_matrices=False)
            used = U[:, s > 1e-10]
            V[r] = _Ascent(M - used @ (used.T @ M), self._negligible).direction(alpha)
        return V

    def rule(self, alpha: float) -> LinearRule:
        """Return the classifier at this penalty."""
        V = self.directions(alpha)
        centroids = self._means @ V.T
        coef = centroids @ V * self._inverse_scale
        return self._statistics.nearest_centroid(coef, centroids, self._priors)

    def predict(self, alpha: float, X: np.ndarray) -> np.ndarray:
        """Return the predicted classes of X (n, p) at this penalty. With no feature, the likeliest class wins."""
        if alpha >= self._first.emptying_alpha:
            return np.full(len(X), self._priors.argmax())
        return self.rule(alpha).predict(X)

    def largest_alpha(self) -> float:
        """Return the largest penalty at which the ascent ends with a feature, by bisection to three digits."""
        low, high = 0.0, self._first.emptying_alpha
        while high - low > 1e-3 * high:
            middle = (low + high) / 2
            low, high = (middle, high) if self._first.direction(middle).any() else (low, middle)
        return low


class _Ascent:
    """This maximizes vᵀBv − λe‖v‖₁ by an ascent, where B = MᵀM has the largest eigenvalue e.

    The objective is not concave, so the starting point and the stopping rule are part of the method's definition.
    """

    def __init__(self, M: np.ndarray, negligible: float) -> None:
        values, vectors = np.linalg.eigh(M @ M.T)
        self._M, self._e = M, values[-1]
        start = vectors[:, -1] @ M / np.sqrt(self._e) if self._e > negligible else np.zeros(M.shape[1])
        self._first_gradient = (M @ start) @ M
        #: From this penalty on, the first step keeps no feature. Later steps lose them at much smaller ones.
        self.emptying_alpha = float(2 * np.abs(self._first_gradient).max() / self._e) if start.any() else 0.0

    def direction(self, alpha: float) -> np.ndarray:
        """Return a unit vector (p,), or zeros if no feature is kept."""
        gradient, objective = self._first_gradient, np.nan
        for update in range(1, 21):
            w = soft_threshold(gradient, alpha * self._e / 2)
            if not w.any():
                return w
            v = w / np.linalg.norm(w)
            projected = self._M @ v
            previous, objective = objective, projected @ projected - alpha * self._e * np.abs(v).sum()
            if update >= 3 and abs(objective - previous) <= 1e-6 * max(0.001, objective):
                break
            gradient = projected @ self._M
        return v


def fit_penalized(
    X: np.ndarray,
    y: np.ndarray,
    alpha: float | None,
    validation: ValidationRows,
    priors: Priors = None,
    alphas: Sequence[float] | str | None = None,
) -> Tuned:
    """Fit PenalizedLDA to X (n, p) and y (n,).

    With no `alpha`, take the mean of the `alphas` that have the fewest held-out errors. By default there are ten,
    equally spaced from 0 to the largest that keeps a feature.
    """
    n_classes = int(y.max()) + 1
    statistics, priors = ClassStatistics.of(X, y, n_classes), class_priors(priors, n_classes)
    whole = Fisher(statistics, priors)
    if alpha is not None:
        return Tuned(whole.rule(alpha), alpha)

    def fit_folds(folds: Folds) -> Iterator[Fisher]:
        return (Fisher(fold, priors) for fold in statistics.of_folds(X, y, folds))

    if alphas is None:
        candidates = np.linspace(0, whole.largest_alpha(), 10)
    else:
        candidates = np.array(R_ALPHAS if isinstance(alphas, str) else alphas, dtype=float)
    counts = [
        held.errors(np.array([fit.predict(value, held.X) for value in candidates]))
        for fit, held in validation.rounds(X, y, priors, whole, fit_folds, count=6)
    ]
    errors = np.mean(counts, axis=0)
    best = float(minimizers(candidates, errors).mean())
    return Tuned(whole.rule(best), best, candidates, errors)
