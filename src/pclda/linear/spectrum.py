"""Decompose a data matrix exactly, and only once for all the methods that need it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pclda.errors import FitError
from pclda.linear.eigen import Eigen, lapack
from pclda.linear.oversized import OVERSIZED, column_norms, largest_ratio, warn_if_oversized

# The Gram matrix squares the condition number: above this share of the top eigenvalue, ten digits are left.
_TRUSTED_SHARE = 1e-6


def _is_resolved(values: np.ndarray) -> bool:
    return len(values) == 0 or bool(values[-1] > _TRUSTED_SHARE * values[0])


def _column_means(X: np.ndarray) -> np.ndarray:
    return np.ones(len(X)) @ X / len(X)  # This is twice as quick as `mean`.


def centre(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the column means (p,) and ΠX (n, p). Subtracting the first row first makes a constant column exactly 0."""
    centred = np.subtract(X, X[0], dtype=float)
    shift = _column_means(centred)
    centred -= shift
    return X[0] + shift, centred


@dataclass(frozen=True)
class Components:
    """These are the leading terms of U diag(s) Vᵀ. V can be as large as the data, so `expand(c)` computes Vc."""

    U: np.ndarray
    s: np.ndarray
    expand: Callable[[np.ndarray], np.ndarray]


class Spectrum:
    """A spectrum is the singular value decomposition of X (n, p), or of ΠX.

    It comes from the smaller Gram matrix wherever that is accurate for the components asked for, and from a full SVD
    elsewhere (p near n, duplicate rows, a large offset). `p` is the true number of features if the rows come from the
    reduced sampler. `feature_names` serve only to name a feature in a warning.

    `is_well_scaled` promises that no column is constant, or has a large mean or a scale of its own, as in simulated
    data. The Gram matrix can then be centred in place of X, which saves a copy and loses no digits.
    """

    def __init__(
        self,
        X: np.ndarray,
        center: bool,
        p: int | None = None,
        feature_names: Sequence[str] | None = None,
        is_well_scaled: bool = False,
    ) -> None:
        self.X, self.center, self._feature_names = X, center, feature_names
        self.n, width = X.shape
        self.p = p or width
        self.mean: np.ndarray
        self._is_well_scaled = is_well_scaled
        # ΠX is `_rows` less `_offset`, if there is one.
        self._offset: np.ndarray | None = None
        if center and is_well_scaled:
            self._rows = X
            self.mean = self._offset = _column_means(X)
        else:
            self.mean, self._rows = centre(X) if center else (np.zeros(width), np.asarray(X, dtype=float))
        self._is_wide = self.n <= width
        self._max_rank = min(self.n - center, width)
        self._solutions: dict[bytes, np.ndarray] = {}  # The GLS variants share one solution.

    def warn_if_oversized(self) -> None:
        """Warn if one feature is on a vastly larger scale than the others."""
        if not self._is_well_scaled and self._is_oversized:
            warn_if_oversized(self._column_norms, self._feature_names)

    def leading(self, k: int | None = None) -> Components:
        """Return the first k components (all by default), or fewer if the rank is lower."""
        k = self._max_rank if k is None else min(k, self._max_rank)
        values, vectors = self._gram.leading(k)
        if not _is_resolved(values):
            U, s, Vt = self._svd
            return Components(U[:, :k], s[:k], lambda c: Vt[:k].T @ c)
        s = np.sqrt(values)
        if self._is_wide:
            return Components(vectors, s, lambda c: self._combine(((vectors / s) @ c).T).T)
        scores = self._rows @ vectors
        if self._offset is not None:
            scores -= self._offset @ vectors
        return Components(scores / s, s, lambda c: vectors @ c)

    def eigenvalues(self, accurate: int) -> np.ndarray:
        """Return every σⱼ², largest first, with full accuracy in the first `accurate` of them."""
        if _is_resolved(self._gram.values[:accurate]):
            return self._gram.values
        s = self._svd[1]
        return np.pad(s**2, (0, min(self._rows.shape) - len(s)))

    def least_squares(self, y: np.ndarray) -> np.ndarray:
        """Return the minimum-norm solution X⁺y, or (ΠX)⁺y, of shape (p,)."""
        target = y - y.sum() / self.n * self.center
        key = target.tobytes()
        if key not in self._solutions:
            self._solutions[key] = self._solve(target)
        return self._solutions[key]

    def _solve(self, target: np.ndarray) -> np.ndarray:
        weights = self._interpolate(target) if self._is_wide else None
        if weights is not None:
            return self._combine(weights)
        components = self.leading()
        return components.expand(components.U.T @ target / components.s)

    def _combine(self, weights: np.ndarray) -> np.ndarray:
        """Return weighted sums of the centred rows. Weights that add up to zero cancel any offset."""
        if self._offset is not None:
            weights = weights - weights.sum(axis=-1, keepdims=True) / self.n
        return weights @ self._rows

    def _interpolate(self, target: np.ndarray) -> np.ndarray | None:
        """Solve XXᵀa = target, at a tenth of the cost of the eigenvectors. Return None if that is ill-conditioned."""
        scale = np.trace(self._gram_matrix) / self.n
        # The centred rows and their target sum to zero. Adding a constant makes the matrix regular, and keeps a.
        filled = self._gram_matrix + self.center * scale / self.n
        _, weights, is_singular = lapack().dposv(filled.T, target, lower=1, overwrite_a=1)
        if is_singular:
            return None
        is_accurate = _TRUSTED_SHARE * self.n * scale * np.linalg.norm(weights) <= np.linalg.norm(target)
        return weights if is_accurate else None

    @cached_property
    def _gram_matrix(self) -> np.ndarray:
        gram = self._rows @ self._rows.T if self._is_wide else self._rows.T @ self._rows
        if self._offset is not None and self._is_wide:
            shares = _column_means(gram) - self._offset @ self._offset / 2
            gram -= shares
            gram -= shares[:, None]
        elif self._offset is not None:
            gram -= self.n * self._offset[:, None] * self._offset
        return gram

    @cached_property
    def _gram(self) -> Eigen:
        return Eigen(self._gram_matrix)

    @cached_property
    def _svd(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        is_graded = largest_ratio(self._column_norms) > 1e6
        rows = self._rows if self._offset is None else centre(self._rows)[1]
        U, s, Vt = _jacobi_svd(rows) if is_graded else np.linalg.svd(rows, full_matrices=False)
        # A component is dropped if it is below the rounding error of the decomposition, or that of X itself, which
        # centring does not take away. A large column counts only for the components that use it.
        usage = np.abs(Vt)
        magnitude = usage @ self._column_norms if is_graded else s[0]
        noise = np.finfo(float).eps * np.maximum(magnitude * max(self._rows.shape), 2 * usage @ column_norms(self.X))
        kept = np.flatnonzero(s > noise)[: self._max_rank]
        return U[:, kept], s[kept], Vt[kept]

    @cached_property
    def _is_oversized(self) -> bool:
        return largest_ratio(self._column_norms) > OVERSIZED

    @cached_property
    def _column_norms(self) -> np.ndarray:
        return column_norms(self._rows)


def _jacobi_svd(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return an SVD that stays accurate when the columns differ vastly in scale. The usual one loses small columns."""
    is_wide = X.shape[0] < X.shape[1]
    # joba=2 pivots both rows and columns; jobr=0 and jobp=0 keep the smallest values as they are.
    values, left, right, work, _, info = lapack().dgejsv(X.T if is_wide else X, joba=2, jobr=0, jobp=0)
    if info:
        raise FitError("the features differ too much in scale to be decomposed: standardize them")
    s = values * (work[0] / work[1])
    return (right, s, left.T) if is_wide else (left, s, right.T)
