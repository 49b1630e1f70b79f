"""Eigenvalues and leading eigenvectors of a symmetric matrix, to rounding error."""

from functools import cached_property

import numpy as np

from pclda.linear.lapack import lapack

# Below this size, finding all the eigenvectors in one call is as quick as finding a few in four.
_LARGE = 40


class Eigen:
    """Largest first. An answer depends on the question alone, never on what was asked before it."""

    def __init__(self, matrix: np.ndarray) -> None:
        self._matrix, self._size = matrix, len(matrix)
        self._vectors: dict[int, tuple[np.ndarray, bool]] = {}

    @cached_property
    def values(self) -> np.ndarray:
        if self._size < _LARGE:
            return self._all[0]
        _, diagonal, off_diagonal, _ = self._tridiagonal
        values, info = lapack().dsterf(diagonal, off_diagonal)
        return self._all[0] if info else values[::-1]

    def leading(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        """The first k eigenvalues, and their eigenvectors as columns."""
        if self._size >= _LARGE and 0 < k <= self._size // 4 and self.values[0] > 0:
            if k not in self._vectors:
                self._vectors[k] = self._inverse_iteration(k)
            vectors, converged = self._vectors[k]
            if converged:
                return self.values[:k], np.ascontiguousarray(vectors)
        values, vectors = self._all
        return values[:k], np.ascontiguousarray(vectors[:, :k])

    def _inverse_iteration(self, k: int) -> tuple[np.ndarray, bool]:
        reflectors, diagonal, off_diagonal, tau = self._tridiagonal
        unit, one_block = self.values[0], (np.ones(self._size, int), np.full(self._size, self._size))
        ascending = self.values[:k][::-1]
        vectors, info = lapack().dstein(diagonal / unit, off_diagonal / unit, ascending / unit, *one_block)
        # Back to the matrix's own basis. The reflections leave the first coordinate alone.
        room = 16 * k + 4160 if k > 10 else k  # enough to apply 16 reflections at once, which pays for many vectors
        vectors[1:] = lapack().dormqr("L", "N", reflectors[1:, :-1], tau, vectors[1:], lwork=room)[0]
        return vectors[:, ::-1], info == 0

    @cached_property
    def _all(self) -> tuple[np.ndarray, np.ndarray]:
        values, vectors = np.linalg.eigh(self._matrix)
        return values[::-1], vectors[:, ::-1]

    @cached_property
    def _tridiagonal(self) -> tuple[np.ndarray, ...]:
        """The costly step, which every request shares."""
        return tuple(lapack().dsytrd(self._matrix.T, lower=1, lwork=8 * self._size)[:4])
