"""Fit DSDA, which is direct sparse discriminant analysis (Mai, Zou and Yuan, 2012)."""

from collections.abc import Iterator, Sequence

import numpy as np

from pclda.linear.lasso import correlations, lasso_path
from pclda.linear.oversized import column_norms, warn_if_oversized
from pclda.linear.priors import Priors, class_priors
from pclda.linear.resampling import Folds
from pclda.linear.rule import LinearRule
from pclda.linear.spectrum import centre
from pclda.linear.tuning import Tuned, ValidationRows, minimizers

# These are glmnet's penalties, as shares of the least one that keeps no feature.
_SHORT_PATH, _LONG_PATH = np.geomspace(1, 0.01, 100), np.geomspace(1, 0.0001, 100)


class Features:
    """This holds X (n, p) with its centred columns and their norms, which the lasso paths of all folds share."""

    def __init__(self, X: np.ndarray) -> None:
        self.X, self.centred = X, centre(X)[1]
        self.norms = column_norms(self.centred)


class SparsePath:
    """This is the lasso of some rows' labels along glmnet's default penalties. The features `used` enter at some."""

    def __init__(self, features: Features, y: np.ndarray, rows: np.ndarray, priors: np.ndarray | None = None) -> None:
        y, n, self._p = y[rows], len(rows), features.X.shape[1]
        target = y - y.mean()
        largest = correlations(features.centred, rows, [target]).max() / n
        self.candidates = largest * (_SHORT_PATH if n < self._p else _LONG_PATH)
        solutions = [(np.empty(0, dtype=int), np.empty(0))]
        # If every correlation is zero apart from rounding error, no feature enters.
        if largest > 1e-14 * features.norms.max():
            previous, total = 0.0, float(target @ target)
            for solution in lasso_path(features.centred, rows, target, self.candidates[1:]):
                solutions.append((solution.used, solution.coef))
                r_squared = 1 - float(solution.residual.dot(solution.residual)) / total
                if len(solutions) >= 5 and (r_squared > 0.999 or r_squared - previous < 1e-5 * r_squared):
                    break
                previous = r_squared
        self.candidates = self.candidates[: len(solutions)]
        indices, coefs = zip(*solutions, strict=True)
        self.used, columns = np.unique(np.concatenate(indices), return_inverse=True)
        self._coef = np.zeros((len(solutions), len(self.used)))
        self._coef[np.repeat(np.arange(len(solutions)), list(map(len, indices))), columns] = np.concatenate(coefs)
        self._X, self._y = features.X[np.ix_(rows, self.used)], y
        self._class_weights = np.bincount(y, minlength=2) if priors is None else priors * n

    def at(self, alphas: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return β (penalties, used features) and the intercepts (penalties,). β is linear in λ between candidates."""
        position = np.interp(-alphas, -self.candidates, np.arange(len(self.candidates)))
        below, above, weight = (np.floor(position).astype(int), np.ceil(position).astype(int), position[:, None] % 1)
        beta = (1 - weight) * self._coef[below] + weight * self._coef[above]
        n0, n1 = self._class_weights
        intercepts = np.full(len(alphas), float(n1 - n0))
        fitted = beta.any(axis=1)
        if fitted.any():
            scores = self._X @ beta[fitted].T
            means = np.array([scores[self._y == k].mean(axis=0) for k in (0, 1)])
            variance = np.sum((scores - means[self._y]) ** 2, axis=0) / max(len(self._y) - 2, 1)
            intercepts[fitted] = -means.mean(axis=0) + variance / (means[1] - means[0]) * np.log(n1 / n0)
        return beta, intercepts

    def rule(self, alpha: float) -> LinearRule:
        """Return the classifier at this penalty."""
        beta, intercepts = self.at(np.array([alpha], dtype=float))
        coef = np.zeros(self._p)
        coef[self.used] = beta[0]
        return LinearRule(coef, float(intercepts[0]))


def fit_dsda(
    X: np.ndarray,
    y: np.ndarray,
    alpha: float | None,
    validation: ValidationRows,
    priors: Priors = None,
    feature_names: Sequence[str] | None = None,
) -> Tuned:
    """Fit DSDA to X (n, p) and y (n,). With no `alpha`, take the smallest with the least mean error over the folds."""
    features, rows, priors = Features(X), np.arange(len(y)), class_priors(priors, 2)
    warn_if_oversized(features.norms, feature_names)
    whole = SparsePath(features, y, rows, priors)
    if alpha is not None:
        return Tuned(whole.rule(alpha), alpha)

    def fit_folds(folds: Folds) -> Iterator[SparsePath]:
        return (SparsePath(features, y, rows[train], priors) for train, _ in folds)

    rates = []
    for path, held in validation.rounds(X, y, priors, whole, fit_folds, count=5, stratify=False):
        beta, intercepts = path.at(whole.candidates)
        scores = held.X.take(path.used, axis=1) @ beta.T + intercepts
        rates.append(held.errors(scores.T > 0) / len(held.y))
    errors = np.mean(rates, axis=0)
    best = float(minimizers(whole.candidates, errors).min())
    return Tuned(whole.rule(best), best, whole.candidates, errors)
