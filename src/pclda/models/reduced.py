"""The reduced sampler draws the factor model in rotated coordinates, at a cost that does not depend on p.

With identity covariances and Gaussian noise, rotate the features so that A fills the first K coordinates and
the noise of row i fills the next i + 1. By Bartlett's decomposition, what is left has independent normal and
chi entries. All inner products keep their joint law, and so does any classifier that commutes with rotations.
Features without loadings only lower the degrees of freedom of AᵀA.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from pclda.models.factor import FactorModel, Sample
from pclda.models.streams import as_streams


def bartlett_rows(first: int, count: int, df: int, rng: np.random.Generator) -> np.ndarray:
    """Draw `count` rows, from row `first` on, of the lower-triangular factor of a Wishart(df) matrix.

    Rows past the df-th have no room for a new direction, and are plain normal vectors.
    """
    width = min(first + count, df)
    rows = rng.standard_normal((count, width))
    np.copyto(rows[:, first:], 0, where=_above_diagonal(count, max(width - first, 0)))
    diagonal = np.arange(first, width)
    rows[diagonal - first, diagonal] = np.sqrt(rng.chisquare(df - diagonal))
    return rows


@lru_cache(maxsize=8)
def _above_diagonal(rows: int, columns: int) -> np.ndarray:
    return ~np.tri(rows, columns, dtype=bool)


class ReducedModel(FactorModel):
    """This model will draw `rows` rows in all, in K + min(rows, p − K) coordinates."""

    def __init__(self, p: int, K: int, eta: float, *, rows: int, **parameters: Any) -> None:
        self._width = K + min(rows, p - K)
        super().__init__(p, K, eta, **parameters)

    def sample_rows(self, first: int, n: int, random_state: Any, *, test: bool = False) -> Sample:
        """Draw the rows first, …, first + n − 1, as `sample` would. Samples at different positions are independent."""
        streams = as_streams(random_state)
        y, Z = self._draw_latent(n, streams, test)
        X = np.zeros((n, self._width))
        X[:, : self.K] = Z @ self.A[: self.K].T + streams.of("noise").standard_normal((n, self.K))
        noise = bartlett_rows(first, n, self.p - self.K, streams.of("further noise"))
        X[:, self.K : self.K + noise.shape[1]] = noise
        return Sample(X, self._labels.as_recorded(y, streams, test), Z)

    def _draw_unit_loadings(self, rng: np.random.Generator) -> np.ndarray:
        A = np.zeros((self._width, self.K))
        A[: min(self.K, self._loaded)] = bartlett_rows(0, self.K, self._loaded, rng).T
        return A
