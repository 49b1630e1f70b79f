"""An exact lasso path by an active-set method.

With p ≫ n the end of DSDA's path nearly interpolates, where coordinate descent needs thousands of sweeps for
five digits. Here each solution satisfies its optimality conditions to rounding, duplicate features included.
"""

from collections.abc import Iterator

import numpy as np

from pclda.errors import FitError


def lasso_path(X: np.ndarray, y: np.ndarray, penalties: np.ndarray) -> Iterator["ActiveSet"]:
    """The minimizer of ‖y − Xβ‖²/(2n) + λ‖β‖₁ at each of the falling penalties, for centred X and y.

    It yields one object, updated.
    """
    features = np.ascontiguousarray(X.T)
    solution = ActiveSet(features, y)
    correlations = np.abs(features @ y)
    previous = len(y) * penalties[0]
    for bound in len(y) * penalties:
        # The sequential strong rule guesses the features that may enter; all of them are checked afterwards.
        is_candidate = correlations >= 2 * bound - previous
        while True:
            solution.descend(bound, np.flatnonzero(is_candidate))
            correlations = np.abs(features @ solution.residual)
            missed = (correlations > bound) & ~is_candidate
            if not missed.any():
                break
            is_candidate |= missed
        previous = bound
        yield solution


class ActiveSet:
    """The non-zero coefficients `coef` of the features `index`, and the residual that they leave."""

    def __init__(self, features: np.ndarray, y: np.ndarray) -> None:
        self._features, self._y = features, y
        self.index, self.coef, self._signs = np.empty(0, dtype=int), np.empty(0), np.empty(0)
        self.residual = y
        self._active, self._inverse = features[:0], np.empty((0, 0))  # of the active features' Gram matrix

    def descend(self, bound: float, candidates: np.ndarray) -> None:
        """Move to the point where no candidate's correlation with the residual exceeds `bound`."""
        pool, pull = self._features[candidates], self._active @ self.residual
        for _ in range(100 * len(self._y) + 100):
            # 1. A Newton step with the present signs. If one would flip, stop where it is zero and drop it.
            step = self._inverse @ (pull - bound * self._signs)
            if blocked := np.count_nonzero(self._signs * (self.coef + step) < 0):
                self._move_until_zero(step)
            else:
                self.coef = self.coef + step
            self.residual = self._y - self.coef @ self._active
            pull = self._active @ self.residual
            if blocked:
                continue
            if np.abs(pull - bound * self._signs).max(initial=0) > 1e-9 * bound:
                self._inverse = np.linalg.inv(self._active @ self._active.T)  # its updates have drifted
                continue
            # 2. Let in the worst offender. A copy of an active feature ties with it, and stays out.
            correlations = pool @ self.residual
            worst = np.abs(correlations).argmax() if len(pool) else None
            if worst is None or abs(correlations[worst]) <= bound * (1 + 1e-8):
                return
            self._enter(candidates[worst], np.sign(correlations[worst]))
            pull = self._active @ self.residual
        raise FitError("the lasso did not converge: some features are almost, but not exactly, collinear")

    def _enter(self, j: int, sign: float) -> None:
        feature, coef = self._features[j], 0.0
        weights, leftover = self._regress(feature)
        # If the others span it, it replaces one of them: the same fit at a smaller penalty.
        if len(self.index) + 1 >= len(self._y) or leftover <= 1e-12 * (feature @ feature):
            coef = sign * self._move_until_zero(-sign * weights)
            weights, leftover = self._regress(feature)
        column = np.concatenate([-weights, [1]])
        inverse = column[:, None] * (column / leftover)
        inverse[:-1, :-1] += self._inverse
        self._inverse, self._active = inverse, np.concatenate([self._active, [feature]])
        self.index, self.coef = np.concatenate([self.index, [j]]), np.concatenate([self.coef, [coef]])
        self._signs = np.concatenate([self._signs, [sign]])

    def _regress(self, feature: np.ndarray) -> tuple[np.ndarray, float]:
        """Its coefficients on the active features, and the sum of squares that they leave."""
        weights = self._inverse @ (self._active @ feature)
        residual = feature - weights @ self._active
        return weights, residual @ residual

    def _move_until_zero(self, direction: np.ndarray) -> float:
        """Drop the first coefficient to reach zero along this direction, and return the distance moved."""
        shrinking = np.flatnonzero(self._signs * direction < 0)
        steps = -self.coef[shrinking] / direction[shrinking]
        gone = shrinking[steps.argmin()]
        keep = np.arange(len(self.index)) != gone
        column = self._inverse[keep, gone]
        self._inverse = self._inverse[keep][:, keep] - column[:, None] * (column / self._inverse[gone, gone])
        self.coef = (self.coef + steps.min() * direction)[keep]
        self.index, self._signs, self._active = self.index[keep], self._signs[keep], self._active[keep]
        return float(steps.min())
