"""The classifiers' formulas, written plainly with `svd` and `pinv`."""

from fractions import Fraction

import numpy as np


def pinv(X):
    return np.linalg.pinv(X, rtol=1e-11)


def plug(scores, y, pi1):
    m0, m1 = scores[y == 0].mean(), scores[y == 1].mean()
    return -(m0 + m1) / 2 + pi1 * (1 - pi1) * (1 - (m1 - m0)) * np.log(pi1 / (1 - pi1))


def centred(X, center=True):
    return X - X.mean(axis=0) if center else X


def pclda(X, y, k, center=True, X_unlabeled=None):
    source = X if X_unlabeled is None else X_unlabeled
    B = np.linalg.svd(centred(source, center), full_matrices=False)[2][:k].T
    theta = B @ pinv(centred(X, center) @ B) @ y
    return theta, plug(X @ theta, y, y.mean())


def refitted_scores(X, k, center=True, groups=None):
    """BBᵀP₋ᵢ(xᵢ − x̄₋ᵢ) of each row, which does not depend on the signs of B or on its rotations within a tie."""

    def basis(rows):
        _, s, Vt = np.linalg.svd(centred(rows, center), full_matrices=False)
        return Vt[:k][s[:k] > 1e-11 * s[0]].T

    B, groups, scores = basis(X), np.arange(len(X)) if groups is None else groups, []
    for row, group in zip(X, groups, strict=True):
        rest = X[groups != group]
        V = basis(rest)
        scores.append((row - center * rest.mean(axis=0)) @ V @ V.T @ B @ B.T)
    return np.array(scores), B


def k_hat(X):
    n, p = X.shape
    s = np.linalg.svd(centred(X), compute_uv=False)
    ranks = range(max(int(min(n, p) / 4.2 + 1e-9), 1))
    return min(ranks, key=lambda k: np.sum(s[k:] ** 2) / (n * p - 2.1 * (n + p) * k))


def ridge(X, y, alpha, center=True):
    rows = centred(X, center)
    return rows.T @ np.linalg.solve(rows @ rows.T + alpha * np.eye(len(y)), y) if alpha else pinv(rows) @ y


def refitted_residuals(X, y, alpha, center=True, groups=None):
    residuals, groups = [], np.arange(len(y)) if groups is None else groups
    for i in range(len(y)):
        rest, labels = X[groups != groups[i]], y[groups != groups[i]]
        theta = ridge(rest, centred(labels, center), alpha, center)
        residuals.append(y[i] - X[i] @ theta - center * (labels.mean() - rest.mean(axis=0) @ theta))
    return np.array(residuals)


def loo_rule(X, y, alpha, center=True, groups=None):
    theta = ridge(X, y, alpha, center)
    scores = y - refitted_residuals(X, y, alpha, center, groups) - center * (y.mean() - X.mean(axis=0) @ theta)
    return theta, plug(scores, y, y.mean())


def exact_ridge(X, y, alpha):
    """Centred ridge in rational arithmetic, for data on which floating point cannot be trusted."""
    rows = np.vectorize(Fraction)(X)
    rows, target = rows - rows.sum(axis=0) / len(y), y.astype(object) - Fraction(int(y.sum()), len(y))
    system = np.c_[rows.T @ rows + Fraction(alpha) * np.eye(X.shape[1], dtype=object), rows.T @ target]
    for j in range(len(system)):
        pivot = system[j] / system[j, j]
        system -= np.outer(system[:, j], pivot)
        system[j] = pivot
    return system[:, -1].astype(float)


def adaptive_members(X, y):
    """The coefficients (members, p, G) of Adaptive-LDA's members, each by a solve of its own."""
    (n, p), Y = X.shape, centred(np.eye(y.max() + 1)[y])
    Z = centred(X) / X.std(axis=0)
    within = sum(np.sum(centred(Z[y == k]) ** 2, axis=0) for k in range(y.max() + 1))
    F = (n - within) / (0.9 * within + 0.1 * np.median(within))

    def roots(weights):
        return np.sqrt(weights * (weights > weights.mean() / 1000))

    def by_ridge(weights, penalty):
        W = Z * roots(weights)
        return roots(weights)[:, None] * ridge(W, Y, penalty * np.sum(W**2) / min(n - 1, p))

    def by_components(weights, k):
        W = Z * roots(weights)
        B = np.linalg.svd(W, full_matrices=False)[2][:k].T
        return roots(weights)[:, None] * B @ pinv(W @ B) @ Y

    members, penalties = [], (0.001, 0.03, 0.3, 1, 3, 10, 100)
    for power in (0, 1, 2, 4):
        members += [by_ridge(F**power, penalty) for penalty in penalties]
        members += [by_components(F**power, k) for k in (1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25)]
    weights = np.ones(p)
    for previous in (1, 1, 3, 3, 3):
        weights = np.sum(by_ridge(weights, previous) ** 2, axis=1)
        members += [by_ridge(weights, penalty) for penalty in penalties]
    return np.array(members) / X.std(axis=0)[:, None]


def erm(scores, y):
    values = np.unique(scores)
    cuts = [values[0] - 1, *((values[1:] + values[:-1]) / 2), values[-1] + 1]
    errors = [np.sum((scores > cut) != y) for cut in cuts]
    tied = [cut for cut, count in zip(cuts, errors, strict=True) if count == min(errors)]
    return -tied[len(tied) // 2]
