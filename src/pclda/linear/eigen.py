"""Compute the eigenvalues and leading eigenvectors of a symmetric matrix, exactly up to rounding error."""

from functools import cached_property
from types import ModuleType

import numpy as np

# Below this size, finding all the eigenvectors in one call is as quick as finding a few in four.
_LARGE = 40
_ROUNDING = 1e-15

#: Eigenvalues, and their eigenvectors as columns.
_Pairs = tuple[np.ndarray, np.ndarray]


def lapack() -> ModuleType:
    """Return `scipy.linalg.lapack`. It is imported on first use, because that takes a third of a small job's time."""
    from scipy.linalg import lapack as routines

    return routines


class Eigen:
    """This gives a matrix's eigenpairs, largest first. No digit of a result depends on what was computed before it."""

    def __init__(self, matrix: np.ndarray) -> None:
        self._matrix, self._size = matrix, len(matrix)
        self._leading: dict[int, _Pairs] = {}

    @cached_property
    def values(self) -> np.ndarray:
        """Return all the eigenvalues."""
        if self._size < _LARGE:
            return self._all[0]
        _, diagonal, off_diagonal, _ = self._tridiagonal
        values, info = lapack().dsterf(diagonal, off_diagonal)
        return self._all[0] if info else values[::-1]

    def leading(self, k: int) -> _Pairs:
        """Return the first k eigenvalues (k,), and their eigenvectors (size, k)."""
        if k not in self._leading:
            few = self._from_tridiagonal(k) if self._size >= _LARGE and 0 < k <= self._size // 4 else None
            values, vectors = few or self._all
            self._leading[k] = values[:k], np.ascontiguousarray(vectors[:, :k])
        return self._leading[k]

    def _from_tridiagonal(self, k: int) -> _Pairs | None:
        """Return the first k eigenpairs without computing the other vectors, or None if LAPACK does not converge."""
        reflectors, _, _, tau = self._tridiagonal
        found = self._from_corner(k) or self._inverse_iteration(self.values[:k], self._size)
        if found is None:
            return None
        values, in_corner = found
        vectors, used = np.zeros((self._size, k), order="F"), len(in_corner) - 1
        vectors[: len(in_corner)] = in_corner
        # Return to the matrix's own basis. The reflections leave the first coordinate alone.
        # With many vectors, it is quicker to give LAPACK the room to apply 16 reflections at once.
        room = 16 * k + 4160 if k > 10 else k
        vectors[1:] = lapack().dormqr("L", "N", reflectors[1:, :used], tau[:used], vectors[1:], lwork=room)[0]
        return values, vectors

    def _from_corner(self, k: int) -> _Pairs | None:
        """Return the first k eigenpairs of the tridiagonal form from its top left corner, or None if that fails.

        As in the Lanczos method, it succeeds if they are well above the other eigenvalues, as those of factors are.
        """
        _, diagonal, off_diagonal, _ = self._tridiagonal
        size = 3 * k + 30
        if 2 * size > self._size:
            return None
        values, info = lapack().dsterf(diagonal[:size], off_diagonal[: size - 1])
        found = None if info else self._inverse_iteration(values[::-1][:k], size)
        if found is None:
            return None
        values, vectors = found
        residual = abs(off_diagonal[size - 1]) * np.abs(vectors[-1]).max()
        if not residual <= _ROUNDING * values[0]:
            return None
        # They are eigenpairs of the whole matrix. They are its first k if no other value is as large.
        top = values[0]
        floor = values[-1] / top - 1e-10
        count = lapack().dstebz(diagonal / top, off_diagonal / top, 1, floor, np.inf, 0, 0, 1.0, "E")[0]
        return found if count == k else None

    def _inverse_iteration(self, values: np.ndarray, size: int) -> _Pairs | None:
        """Return these eigenvalues of the tridiagonal form's first `size` rows and columns, with their vectors."""
        unit = values[0]
        if not unit > 0:
            return None
        _, diagonal, off_diagonal, _ = self._tridiagonal
        scaled = diagonal[:size] / unit, off_diagonal[: size - 1] / unit, values[::-1] / unit
        vectors, info = lapack().dstein(*scaled, np.ones(size, int), np.full(size, size))
        return None if info else (values, vectors[:, ::-1])

    @cached_property
    def _all(self) -> _Pairs:
        values, vectors = np.linalg.eigh(self._matrix)
        return values[::-1], vectors[:, ::-1]

    @cached_property
    def _tridiagonal(self) -> tuple[np.ndarray, ...]:
        """Reduce the matrix to tridiagonal form, the costly step. Return the reflectors, the two diagonals and τ."""
        return tuple(lapack().dsytrd(self._matrix.T, lower=1, lwork=8 * self._size)[:4])
