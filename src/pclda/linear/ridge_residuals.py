"""Compute the residuals of ridge regression with each row, or each group of rows, left out. Nothing is refitted.

With H the hat matrix of least squares and P = U diag(1/(σ² + λ)) Uᵀ, ridge leaves the residuals (I − H + λP)y.
The slack of row i is 1 − Hᵢᵢ, one minus its leverage.
"""

import numpy as np

from pclda.linear.spectrum import Components

# Below this, the slack has lost digits, and the squared norm of a row of I − H gives it more exactly.
_SMALL_SLACK = 1e-6
# Below this, that norm is rounding error, and the row is interpolated.
_NO_SLACK = 1e-16


def loo_residuals(components: Components, y: np.ndarray, alphas: np.ndarray, center: bool) -> np.ndarray:
    """Return each row's residual when it is left out, of shape (n, penalties). y must be centred if X was."""
    U, n = components.U, len(y)
    # 1. Compute the part within the span of the data.
    inverse = 1 / (components.s[:, None] ** 2 + alphas)
    Py, P_diagonal = U @ (inverse * (U.T @ y)[:, None]), U**2 @ inverse
    if U.shape[1] + center == n:
        return Py / P_diagonal
    # 2. Compute the part outside it: the least-squares residual e, and the slack.
    e = y - U @ (U.T @ y)
    slack = 1 - center / n - np.sum(U**2, axis=1)
    near = np.flatnonzero(slack < _SMALL_SLACK)
    rows = -U[near] @ U.T - center / n
    rows[np.arange(len(near)), near] += 1
    slack[near] = np.sum(rows**2, axis=1)
    # 3. A row with Hᵢᵢ = 1 is interpolated, and λ cancels from its ratio.
    fitted = slack > _NO_SLACK
    Py[fitted] = e[fitted, None] + alphas * Py[fitted]
    P_diagonal[fitted] = slack[fitted, None] + alphas * P_diagonal[fitted]
    return Py / P_diagonal


def group_residuals(
    components: Components, Y: np.ndarray, alphas: np.ndarray, center: bool, codes: np.ndarray
) -> np.ndarray:
    """Return the residuals of Y (n, C) when each row's group is left out, of shape (n, C, penalties).

    Y must be centred if X was. Leaving a group out is the same as giving each of its rows a free offset. The residuals
    are the offsets r that minimize (y − r)ᵀ((I − H)/λ + P)(y − r). That is solved by QR, because nearly equal rows make
    P too ill-conditioned.
    """
    n, s = len(Y), components.s[::-1]  # In a weighted QR, the heaviest rows must come first.
    U = components.U[:, ::-1]
    if center:
        U = U - U.mean(axis=0)  # The component of two nearly equal rows is centred only to a few digits.
    span = np.c_[U, np.full(n, n**-0.5)] if center else U
    projections = U.T @ Y
    e = Y - U @ projections
    # This λ acts as zero in every digit, so the limit λ → 0 needs no formula of its own.
    alphas = np.maximum(alphas, 1e-32 * (s[0] ** 2 if len(s) else 1))[:, None, None]
    weights = 1 / np.sqrt(s[:, None] ** 2 + alphas)
    residuals = np.empty((*Y.shape, len(alphas)))
    for rows in np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1]):
        Q, slack, along = _slack_directions(span, rows, e)
        size, roots = len(slack), np.sqrt(slack[slack > _NO_SLACK])[:, None]
        outside = np.c_[roots * np.eye(len(roots), size), along[: len(roots)] / roots]
        inside = np.c_[U[rows].T @ Q, projections]
        stacked = np.concatenate([outside / np.sqrt(alphas), weights * inside], axis=1)
        R = np.asarray(np.linalg.qr(stacked, mode="r"))
        offsets = np.linalg.solve(R[:, :size, :size], R[:, :size, size:])
        residuals[rows] = np.moveaxis(e[rows] + Q @ (offsets - along), 0, -1)
    return residuals


def _slack_directions(span: np.ndarray, rows: np.ndarray, e: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Decompose these rows' block of I − H, where it differs from the identity.

    Return its eigenvectors Q, its eigenvalues in falling order, and Qᵀe.
    """
    Q, leverage_roots, _ = np.linalg.svd(span[rows], full_matrices=False)
    Q, slack = Q[:, ::-1], 1 - leverage_roots[::-1] ** 2
    along = Q.T @ e[rows]
    if span.shape[1] == len(span):
        return Q, np.zeros(len(slack)), along
    near = slack < _SMALL_SLACK
    if near.any():
        leftover = -(Q[:, near].T @ span[rows]) @ span.T
        leftover[:, rows] += Q[:, near].T
        rotation, norms, _ = np.linalg.svd(leftover, full_matrices=False)
        Q[:, near], slack[near] = Q[:, near] @ rotation, norms**2
        along[near] = rotation.T @ leftover @ e
    return Q, slack, along
