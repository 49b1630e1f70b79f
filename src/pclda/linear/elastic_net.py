"""Fit elastic-net logistic regression (Zou and Hastie, 2005), which is the model of glmnet with `alpha = 0.5`.

On standardized features it minimizes the mean negative log-likelihood plus λ(‖β‖₁/2 + ‖β‖²/4). More than two classes
have a coefficient vector each. The solver is Newton's method on the coefficients that are not zero.
"""

from collections.abc import Iterator

import numpy as np

from pclda.errors import FitError
from pclda.linear.eigen import lapack
from pclda.linear.priors import Priors, class_priors, row_weights
from pclda.linear.rule import LinearRule
from pclda.linear.spectrum import centre
from pclda.linear.tuning import HeldOut, Tuned, ValidationRows, minimizers

# The penalties are shares of the least one that keeps no feature. They span glmnet's range for p > n and for p ≤ n.
_SHORT_PATH, _LONG_PATH = np.geomspace(1, 0.01, 20), np.geomspace(1, 0.0001, 39)
# The optimality conditions must hold to this share of the penalty, in the final fit and in tuning.
_EXACT, _ROUGH = 1e-7, 1e-2


class LogisticPath:
    """This solves the elastic net for some rows. Two classes have one row of coefficients, and G > 2 classes have G."""

    def __init__(self, X: np.ndarray, y: np.ndarray, n_classes: int, priors: np.ndarray | None) -> None:
        if not np.bincount(y, minlength=n_classes).all():
            raise FitError("a cross-validation fold leaves a class with no training sample")
        self._weights = row_weights(y, priors) / len(y)
        # As in glmnet, the means and standard deviations that standardize the features use the weights.
        self._mean, self._Z = centre(X)
        if priors is not None:
            shift = self._weights @ self._Z
            self._mean += shift
            self._Z -= shift
        scale = np.sqrt(np.einsum("i,ij,ij->j", self._weights, self._Z, self._Z))
        self._inverse_scale = np.divide(1, scale, out=np.zeros_like(scale), where=scale > 0)
        self._targets = (np.arange(n_classes)[:, None] == y)[n_classes == 2 :].astype(float)
        self._shares = self._targets @ self._weights
        self._first_gradients = self._gradients(self._shares[:, None])
        #: This is the least penalty that keeps no feature.
        self.largest = 2 * float(self._first_gradients.max())

    def rule(self, alpha: float) -> LinearRule:
        """Return the classifier at this penalty, by following the path down to it."""
        approach = self.largest * _LONG_PATH
        *_, rule = self.rules(np.append(approach[approach > alpha], alpha), last_tolerance=_EXACT)
        return rule

    def rules(self, alphas: np.ndarray, last_tolerance: float = _ROUGH) -> Iterator[LinearRule]:
        """Yield the classifier at each of the falling penalties."""
        gradients, previous = self._first_gradients, self.largest
        # The first column of `coef` has the intercepts, and the others belong to the features `used`.
        used, coef = np.empty(0, dtype=int), np.log(self._shares)[:, None]
        if len(coef) == 1:
            coef -= np.log1p(-self._shares)
        for alpha in alphas.tolist():
            tolerance = last_tolerance if alpha == alphas[-1] else _ROUGH
            # Solve on the features likely to enter (the strong rule), and again if any other would have.
            entering = _others_above(gradients, alpha - previous / 2, used)
            while alpha < self.largest * (1 - 1e-12):
                used, coef = np.append(used, entering), np.hstack([coef, np.zeros((len(coef), len(entering)))])
                design = np.vstack([np.ones(len(self._Z)), (self._Z[:, used] * self._inverse_scale[used]).T])
                coef, probabilities = self._minimize(design, coef, alpha / 2, tolerance)
                gradients = self._gradients(probabilities)
                entering = _others_above(gradients, alpha / 2 * (1 + tolerance), used)
                if not len(entering):
                    break
            is_used = coef[:, 1:].any(axis=0)
            used, coef, previous = used[is_used], coef[:, np.append(True, is_used)], min(alpha, previous)
            yield self._as_rule(used, coef)

    def _gradients(self, probabilities: np.ndarray) -> np.ndarray:
        """Return the absolute gradient of the likelihood in each standardized feature (p,), largest over classes."""
        return np.abs(((probabilities - self._targets) * self._weights) @ self._Z).max(axis=0) * self._inverse_scale

    def _minimize(
        self, design: np.ndarray, coef: np.ndarray, half: float, tolerance: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the best coefficients of the rows of `design` at λ = 2·half, and the probabilities that they give."""
        penalties = np.full(coef.shape, half)
        penalties[:, 0] = 0
        objective, probabilities = self._objective(design, coef, penalties)
        for _ in range(500):
            smooth = ((probabilities - self._targets) * self._weights) @ design.T + penalties * coef
            # A coefficient at zero may enter if the likelihood's gradient exceeds the penalty. Letting in only the
            # strongest few at a time halves the work, since most of the others would leave again.
            signs = np.sign(coef)
            entering = np.flatnonzero((coef == 0) & (np.abs(smooth) > penalties))
            entering = entering[np.argsort(-np.abs(smooth.flat[entering]))[: 20 + np.count_nonzero(coef) // 6]]
            signs.flat[entering] = -np.sign(smooth.flat[entering])
            signs[:, 0] = 1
            free = signs.nonzero()
            gradient = smooth[free] + penalties[free] * signs[free]
            if np.abs(gradient).max() <= tolerance * half:
                return coef, probabilities
            hessian = self._hessian(design[free[1]], free[0], probabilities, penalties[free])
            start, bounded_signs = coef[free], signs[free] * (free[1] > 0)
            step = _newton_step(hessian, gradient, start, bounded_signs)
            for _ in range(60):
                moved, coef = start + step, np.zeros(coef.shape)
                coef[free] = np.where(moved * bounded_signs < 0, 0, moved)
                value, probabilities = self._objective(design, coef, penalties)
                if value <= objective + 1e-4 * (gradient @ (coef[free] - start)) + 1e-15:
                    break
                step /= 2
            objective = value
        raise FitError("the elastic net did not converge: give a larger alpha")

    def _objective(self, design: np.ndarray, coef: np.ndarray, penalties: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the objective, and the probabilities of the classes that have coefficients, of shape (1 or G, n)."""
        scores = coef @ design
        normalizer = _log_normalizer(scores)
        loss = (normalizer - np.sum(scores * self._targets, axis=0)) @ self._weights
        return float(loss + np.vdot(penalties, np.abs(coef) + coef**2 / 2)), np.exp(scores - normalizer)

    def _hessian(
        self, features: np.ndarray, classes: np.ndarray, probabilities: np.ndarray, penalties: np.ndarray
    ) -> np.ndarray:
        """Return the Hessian in the coefficients of `features` (m, n) for `classes` (m,), which are in rising order."""
        if len(probabilities) == 1:
            weighted = features * np.sqrt(self._weights * probabilities[0] * np.maximum(1 - probabilities[0], 0))
            hessian = weighted @ weighted.T
        else:
            weighted = features * probabilities[classes]
            across = weighted * np.sqrt(self._weights)
            hessian = -(across @ across.T)
            ends = np.searchsorted(classes, np.arange(len(probabilities) + 1)).tolist()
            for own in map(slice, ends, ends[1:]):
                hessian[own, own] += (weighted[own] * self._weights) @ features[own].T
        # A shift of all G intercepts changes nothing, so they need a little curvature of their own.
        hessian.flat[:: len(hessian) + 1] += np.maximum(penalties, 1e-6 * penalties.max(initial=1e-4))
        return hessian

    def _as_rule(self, used: np.ndarray, standardized: np.ndarray) -> LinearRule:
        """Return the classifier on the scale of X, from the coefficients of the standardized features `used`."""
        coef = np.zeros((len(standardized), len(self._mean)))
        coef[:, used] = standardized[:, 1:] * self._inverse_scale[used]
        intercept = standardized[:, 0] - coef[:, used] @ self._mean[used]
        if len(coef) == 1:
            return LinearRule(coef[0], float(intercept[0]), log_odds_unit=1.0)
        return LinearRule(coef, intercept, log_odds_unit=1.0)


def _others_above(gradients: np.ndarray, bound: float, used: np.ndarray) -> np.ndarray:
    """Return the features not yet `used` whose gradient exceeds the bound, or the largest if there are very many."""
    is_above = gradients > bound
    is_above[used] = False
    above = np.flatnonzero(is_above)
    return above[np.argsort(-gradients[above], kind="stable")[: len(used) + 200]]


def _newton_step(hessian: np.ndarray, gradient: np.ndarray, start: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """Return Newton's step from `start`. Coefficients that would cross zero stop there, and the others adjust.

    If that step does not lower the objective, return the plain Newton step, which always does.
    """
    plain = step = lapack().dposv(hessian.T, -gradient, lower=1)[1]
    stopped = np.zeros(len(start), dtype=bool)
    crossing = (start + step) * signs < 0
    while crossing.any():
        stopped |= crossing
        rest, step = np.flatnonzero(~stopped), np.where(stopped, -start, 0)
        rows = hessian.take(rest, axis=0)
        step[rest] = lapack().dposv(rows.take(rest, axis=1).T, -gradient[rest] - rows @ step, lower=1, overwrite_a=1)[1]
        crossing = (start + step) * signs < 0
    return step if step @ (gradient + hessian @ step / 2) < 0 else plain


def _log_normalizer(scores: np.ndarray) -> np.ndarray:
    """Return log Σₖ exp(scoreₖ) of each column. A single row holds class 1's scores, and class 0 then has 0."""
    if len(scores) == 1:
        return np.logaddexp(0, scores[0])
    top = scores.max(axis=0)
    return top + np.log(np.exp(scores - top).sum(axis=0))


def _deviance(rule: LinearRule, held: HeldOut) -> float:
    """Return the weighted deviance of the held-out rows. As in glmnet, no probability counts as less than 1e-5."""
    own = rule.probabilities(held.X)[np.arange(len(held.y)), held.y]
    return float(-2 * np.log(np.maximum(own, 1e-5)) @ held.weights)


def fit_elastic_net(
    X: np.ndarray, y: np.ndarray, alpha: float | None, validation: ValidationRows, priors: Priors = None
) -> Tuned:
    """Fit the elastic net to X (n, p) and y (n,).

    With no `alpha`, take the candidate with the least held-out deviance, which is glmnet's `lambda.min`.
    """
    if alpha == 0:
        raise FitError("the elastic net needs a penalty: give an alpha above 0, or none")
    n_classes = int(y.max()) + 1
    priors = class_priors(priors, n_classes)
    whole = LogisticPath(X, y, n_classes, priors)
    if alpha is not None:
        return Tuned(whole.rule(alpha), alpha)
    if whole.largest < 1e-12:  # Every correlation with the labels is rounding error.
        return Tuned(whole.rule(1), 1)
    candidates = whole.largest * (_SHORT_PATH if len(y) < X.shape[1] else _LONG_PATH)
    deviances, tested = np.zeros(len(candidates)), 0
    for path, held in validation.rounds(
        X, y, priors, whole, lambda folds: (LogisticPath(X[rows], y[rows], n_classes, priors) for rows, _ in folds), 5
    ):
        deviances += [_deviance(rule, held) for rule in path.rules(candidates)]
        tested += len(held.y)
    best = float(minimizers(candidates, deviances / tested).max())
    return Tuned(whole.rule(best), best, candidates, deviances / tested)
