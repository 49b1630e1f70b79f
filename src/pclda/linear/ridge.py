"""Ridge and minimum-norm rules whose intercept comes from leave-one-out scores, without refitting."""

from collections.abc import Sequence

import numpy as np

from pclda.linear.rule import LinearRule, plug_in_intercept
from pclda.linear.spectrum import Components, Spectrum

#: The default penalties, in units of the mean non-zero Gram eigenvalue.
RELATIVE_ALPHAS = np.r_[0, np.logspace(-2, 1.5, 15)]


def fit_ridge(
    spectrum: Spectrum, y: np.ndarray, alphas: Sequence[float] | None = None, target: np.ndarray | None = None
) -> tuple[LinearRule, float]:
    """The rule and its penalty: the largest of `alphas` with the least leave-one-out squared error."""
    target = y if target is None else target
    components = spectrum.leading()
    U, s = components.U, components.s
    grid = RELATIVE_ALPHAS * (s @ s) / max(len(s), 1) if alphas is None else np.sort(alphas)
    offset = target.mean() * spectrum.center
    residuals = loo_residuals(components, target - offset, grid, spectrum.center)
    errors = np.mean(residuals**2, axis=0)
    best = np.flatnonzero(errors <= errors.min() * (1 + 1e-12))[-1]
    theta = components.expand(s / (s**2 + grid[best]) * (U.T @ (target - offset)))
    scores = target - residuals[:, best] - (offset - spectrum.mean @ theta)
    return LinearRule(theta, plug_in_intercept(scores, y, y.mean()), on_beta_scale=True), float(grid[best])


def loo_residuals(components: Components, y: np.ndarray, alphas: np.ndarray, center: bool) -> np.ndarray:
    """Each row's residual when it is left out, for each penalty: (n, len(alphas)). y is centred if X was."""
    U, n = components.U, len(y)
    # 1. Within the span of the data, P = U diag(1/(σ² + λ)) Uᵀ.
    inverse = 1 / (components.s[:, None] ** 2 + alphas)
    Py, P_diagonal = U @ (inverse * (U.T @ y)[:, None]), U**2 @ inverse
    if U.shape[1] + center == n:
        return Py / P_diagonal
    # 2. Outside it, the residual e and 1 − Hᵢᵢ. Near zero, the squared norm of a row of I − H is the more exact.
    e = y - U @ (U.T @ y)
    slack = 1 - center / n - np.sum(U**2, axis=1)
    near = np.flatnonzero(slack < 1e-6)
    rows = -U[near] @ U.T - center / n
    rows[np.arange(len(near)), near] += 1
    slack[near] = np.sum(rows**2, axis=1)
    # 3. A row with Hᵢᵢ = 1 is interpolated, and λ cancels from its ratio.
    fitted = slack > 1e-16
    Py[fitted] = e[fitted, None] + alphas * Py[fitted]
    P_diagonal[fitted] = slack[fitted, None] + alphas * P_diagonal[fitted]
    return Py / P_diagonal
