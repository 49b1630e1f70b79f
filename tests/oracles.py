"""The slides' formulas, written plainly with `svd` and `pinv`."""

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


def k_hat(X):
    n, p = X.shape
    s = np.linalg.svd(centred(X), compute_uv=False)
    ranks = range(max(int(min(n, p) / 4.2 + 1e-9), 1))
    return min(ranks, key=lambda k: np.sum(s[k:] ** 2) / (n * p - 2.1 * (n + p) * k))


def ridge(X, y, alpha, center=True):
    rows = centred(X, center)
    return rows.T @ np.linalg.solve(rows @ rows.T + alpha * np.eye(len(y)), y) if alpha else pinv(rows) @ y


def refitted_residuals(X, y, alpha, center=True):
    residuals = []
    for i in range(len(y)):
        rest, labels = np.delete(X, i, axis=0), np.delete(y, i)
        theta = ridge(rest, labels, alpha, center)
        residuals.append(y[i] - X[i] @ theta - center * (labels.mean() - rest.mean(axis=0) @ theta))
    return np.array(residuals)


def loo_rule(X, y, alpha, center=True):
    theta = ridge(X, y, alpha, center)
    scores = y - refitted_residuals(X, y, alpha, center) - center * (y.mean() - X.mean(axis=0) @ theta)
    return theta, plug(scores, y, y.mean())


def erm(scores, y):
    values = np.unique(scores)
    cuts = [values[0] - 1, *((values[1:] + values[:-1]) / 2), values[-1] + 1]
    errors = [np.sum((scores > cut) != y) for cut in cuts]
    tied = [cut for cut, count in zip(cuts, errors, strict=True) if count == min(errors)]
    return -tied[len(tied) // 2]
