"""An exact lasso path by an active-set method.

With p ≫ n the end of DSDA's path nearly interpolates, where coordinate descent needs thousands of sweeps for
five digits. Here each solution satisfies its optimality conditions to rounding, duplicate features included.
"""

from collections.abc import Iterator

import numpy as np

from pclda.errors import FitError


def lasso_path(X: np.ndarray, y: np.ndarray, penalties: np.ndarray) -> Iterator["ActiveSet"]:
    """The minimizer of ‖y − Xβ‖²/(2n) + λ‖β‖₁ at each of the falling penalties: one object, updated."""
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

    def descend(self, bound: float, candidates: np.ndarray) -> None:
        """Move to the point where no candidate's correlation with the residual exceeds `bound`."""
        pool = self._features[candidates]
        for _ in range(100 * len(self._y) + 100):
            # 1. Solve with the present signs. If one would flip, stop where it reaches zero and drop it.
            active = self._features[self.index]
            gram = active @ active.T
            target = np.linalg.solve(gram, active @ self._y - bound * self._signs)
            if np.any(self._signs * target < 0):
                self._move_until_zero(target - self.coef)
                continue
            self.coef, self.residual = target, self._y - target @ active
            # 2. Let in the worst offender. A copy of an active feature ties with it, and stays out.
            correlations = pool @ self.residual
            limit = np.abs(active @ self.residual).max(initial=bound) * (1 + 1e-9)
            if np.abs(correlations).max(initial=0) <= limit:
                return
            worst = np.abs(correlations).argmax()
            feature, sign = pool[worst], np.sign(correlations[worst])
            self.index = np.append(self.index, candidates[worst])
            self.coef, self._signs = np.append(self.coef, 0), np.append(self._signs, sign)
            # 3. If the others span it, it replaces one of them: the same fit at a smaller penalty.
            weights = np.linalg.solve(gram, active @ feature)
            if np.sum((feature - weights @ active) ** 2) <= 1e-12 * (feature @ feature):
                self._move_until_zero(sign * np.append(-weights, 1))
        raise FitError("the lasso did not converge: some features are almost, but not exactly, collinear")

    def _move_until_zero(self, direction: np.ndarray) -> None:
        shrinking = np.flatnonzero(self._signs * direction < 0)
        steps = -self.coef[shrinking] / direction[shrinking]
        keep = np.arange(len(self.index)) != shrinking[steps.argmin()]
        self.coef = (self.coef + steps.min() * direction)[keep]
        self.index, self._signs = self.index[keep], self._signs[keep]
