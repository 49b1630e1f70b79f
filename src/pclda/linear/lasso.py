"""Compute the exact lasso path by an active-set method.

With p ≫ n the end of DSDA's path nearly interpolates, and there coordinate descent needs thousands of sweeps for five
digits. Here each solution meets its optimality conditions up to rounding error, even with duplicate features.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pclda.errors import FitError
from pclda.linear.spectrum import centre

# Checking every feature costs a pass over X, so it is done once for this many penalties.
_BATCH = 25


class Solution(NamedTuple):
    """A solution has the non-zero coefficients `coef` of the features `used`, and the residual that they leave."""

    used: np.ndarray
    coef: np.ndarray
    residual: np.ndarray


def lasso_path(X: np.ndarray, rows: np.ndarray, y: np.ndarray, penalties: np.ndarray) -> Iterator[Solution]:
    """Yield the minimizer of ‖y − a − X[rows]β‖²/(2n) + λ‖β‖₁ at each of the falling penalties.

    y must be centred. X should be roughly centred. It has all the rows, so that the folds can share it.
    """
    p, bounds, solver = X.shape[1], len(y) * penalties, _ActiveSet(y)
    pool_size = len(y) + 100
    if p <= pool_size + 200:  # Leaving out so few features would save no time.
        pool = _Pool(X, rows, np.arange(p))
        yield from (solver.descend(bound, pool) for bound in bounds.tolist())
        return
    latest, in_pool = correlations(X, rows, [y])[0], np.zeros(p, dtype=bool)
    while len(bounds):
        # Solve on the features most likely to enter, then keep the solutions that no other feature would change.
        in_pool[np.argpartition(latest, -pool_size)[-pool_size:]] = in_pool[solver.index] = True
        pool = _Pool(X, rows, np.flatnonzero(in_pool))
        batch, solvers = [], [solver]
        for bound in bounds[:_BATCH].tolist():
            solvers.append(solvers[-1].copy())
            batch.append(solvers[-1].descend(bound, pool))
        checked = correlations(X, rows, [solution.residual for solution in batch])
        missed = (checked > bounds[:_BATCH, None]) & ~in_pool
        n_valid = int(np.append(missed.any(axis=1), True).argmax())
        yield from batch[:n_valid]
        # With no progress the pool only grows, so the loop ends.
        in_pool = missed.any(axis=0) if n_valid else missed.any(axis=0) | in_pool
        solver, bounds, latest = solvers[n_valid], bounds[n_valid:], checked[-1]


def correlations(X: np.ndarray, rows: np.ndarray, residuals: list[np.ndarray]) -> np.ndarray:
    """Return the absolute inner products of centred residuals with the columns of X[rows], of shape (residuals, p)."""
    products = np.array([np.bincount(rows, residual, len(X)) for residual in residuals]) @ X
    return np.abs(products, out=products)


class _Pool:
    """The features `index` of a pool may enter the model. Each is stored as a centred row."""

    def __init__(self, X: np.ndarray, rows: np.ndarray, index: np.ndarray) -> None:
        self.index = index
        self.features = centre(X.take(index, axis=1)[rows])[1].T


class _ActiveSet:
    """This moves the non-zero coefficients `coef` of the features `index` from one solution to the next.

    NumPy's overhead for each call dominates the time here, and is lower for `dot` than for `@`.
    """

    def __init__(self, y: np.ndarray) -> None:
        self._y = self.residual = y
        self.index, self.coef, self._signs = np.empty(0, dtype=int), np.empty(0), np.empty(0)
        self._active: np.ndarray = np.empty((0, len(y)))
        self._inverse: np.ndarray = np.empty((0, 0))  # This inverts the active features' Gram matrix.

    def copy(self) -> "_ActiveSet":
        """Return a copy that shares the arrays. That is safe, because they are replaced and never changed."""
        twin = object.__new__(_ActiveSet)
        vars(twin).update(vars(self))
        return twin

    def descend(self, bound: float, pool: _Pool) -> Solution:
        """Move to the point where no feature of the pool has a correlation with the residual above `bound`."""
        gradient = self._gradient(bound)
        for _ in range(100 * len(self._y) + 100):
            # 1. Take a Newton step with the present signs. If one would flip, stop where it is zero and drop it.
            step = self._inverse.dot(gradient)
            moved = self.coef + step
            blocked = np.count_nonzero(self._signs * moved < 0)
            if blocked:
                self._move_until_zero(step)
            else:
                self.coef = moved
            self.residual = self._y - self.coef.dot(self._active)
            gradient = self._gradient(bound)
            if blocked:
                continue
            if np.count_nonzero(np.abs(gradient) > 1e-9 * bound):
                self._inverse = np.linalg.inv(self._active @ self._active.T)  # The updates have lost digits.
                continue
            # 2. Add the feature that is most correlated with the residual. A copy of an active feature stays out.
            products = pool.features.dot(self.residual)
            best = np.abs(products).argmax()
            if abs(products[best]) <= bound * (1 + 1e-8):
                return Solution(self.index, self.coef, self.residual)
            self._enter(pool.index[best : best + 1], pool.features[best], 1.0 if products[best] > 0 else -1.0)
            gradient = self._gradient(bound)
        raise FitError("the lasso did not converge: some features are almost, but not exactly, collinear")

    def _gradient(self, bound: float) -> np.ndarray:
        return self._active.dot(self.residual) - bound * self._signs

    def _enter(self, index: np.ndarray, feature: np.ndarray, sign: float) -> None:
        coef = 0.0
        weights, leftover = self._regress(feature)
        # If the active features span it, it replaces one of them. That gives the same fit at a smaller penalty.
        if len(self.index) + 1 >= len(self._y) or leftover <= 1e-12 * feature.dot(feature):
            coef = sign * self._move_until_zero(-sign * weights)
            weights, leftover = self._regress(feature)
        column = np.concatenate([weights, [-1.0]])
        inverse = column[:, None].dot(column[None] / leftover)
        inverse[:-1, :-1] += self._inverse
        self._inverse, self._active = inverse, np.concatenate([self._active, feature[None]])
        self.index, self.coef = np.concatenate([self.index, index]), np.concatenate([self.coef, [coef]])
        self._signs = np.concatenate([self._signs, [sign]])

    def _regress(self, feature: np.ndarray) -> tuple[np.ndarray, float]:
        """Return a feature's coefficients on the active features, and the residual sum of squares."""
        weights = self._inverse.dot(self._active.dot(feature))
        residual = feature - weights.dot(self._active)
        return weights, residual.dot(residual)

    def _move_until_zero(self, direction: np.ndarray) -> float:
        """Drop the first coefficient to reach zero along this direction, and return the distance moved."""
        shrinking = (self._signs * direction < 0).nonzero()[0]
        steps = -self.coef[shrinking] / direction[shrinking]
        first = steps.argmin()
        gone, distance = shrinking[first], float(steps[first])
        keep = (self.index != self.index[gone]).nonzero()[0]
        others = self._inverse.take(keep, axis=0)
        column = others[:, gone, None]
        self._inverse = others.take(keep, axis=1) - column.dot(column.T / self._inverse[gone, gone])
        self.coef = (self.coef + distance * direction)[keep]
        self.index, self._signs, self._active = self.index[keep], self._signs[keep], self._active.take(keep, axis=0)
        return distance
