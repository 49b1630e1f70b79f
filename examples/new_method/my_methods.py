"""The paper's new classifier."""

from typing import Self

import numpy as np


class ScreenedLDA:
    """LDA on the k features with the largest t statistics. Without k, the k that does best in five folds."""

    def __init__(self, k: int | None = None) -> None:
        self.k = k

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        k = self.k or min([2, 5, 10, 20, 40], key=lambda k: _cross_validated_errors(k, X, y))
        means = np.array([X[y == 0].mean(axis=0), X[y == 1].mean(axis=0)])
        gap, residuals = means[1] - means[0], X - means[y]
        kept = np.argsort(-np.abs(gap) / residuals.std(axis=0))[:k]
        covariance = residuals[:, kept].T @ residuals[:, kept] / (len(y) - 2)
        self.coef_ = np.zeros(X.shape[1])
        self.coef_[kept] = np.linalg.lstsq(covariance, gap[kept])[0]
        self.intercept_ = np.log(y.mean() / (1 - y.mean())) - self.coef_ @ means.mean(axis=0)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return (X @ self.coef_ + self.intercept_ > 0).astype(int)


def _cross_validated_errors(k: int, X: np.ndarray, y: np.ndarray) -> int:
    folds = [np.arange(len(y)) % 5 == fold for fold in range(5)]
    return sum(np.sum(ScreenedLDA(k).fit(X[~out], y[~out]).predict(X[out]) != y[out]) for out in folds)
