"""A model in which LDA's assumption of one covariance is wrong."""

import numpy as np


class Unequal:
    """Class 1 is shifted in its first ten features, where its variance is `ratio` times that of class 0."""

    def __init__(self, p: int, ratio: float = 2.0, random_state: np.random.Generator | None = None) -> None:
        self.p, self.ratio = p, ratio

    def sample(self, n: int, random_state: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        y, X = random_state.integers(2, size=n), random_state.standard_normal((n, self.p))
        X[y == 1, :10] = 1 + np.sqrt(self.ratio) * X[y == 1, :10]
        return X, y
