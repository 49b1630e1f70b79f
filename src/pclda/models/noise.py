"""The noise W is an AR(1) process along the features. No p × p matrix is ever formed."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

#: This is the correlation of neighbouring features, and of neighbouring factors, in each covariance design.
CORRELATIONS = {"identity": 0.0, "correlated": -0.5}
NOISES = ("gaussian", "rademacher", "student_t")

#: A row is filtered in pieces of one of these lengths. A length that divides p saves a padded copy.
_STRIDES = (16, 20, 15, 12, 10)


def ar1_correlation(size: int, rho: float) -> np.ndarray:
    """Return the matrix of rho^|i − j|, of shape (size, size)."""
    index = np.arange(size)
    return rho ** np.abs(index[:, None] - index)


@dataclass(frozen=True)
class Noise:
    """Its rows have unit variances and correlations rho^|i − j|, from unit-variance innovations of law `kind`."""

    rho: float
    kind: str = "gaussian"
    df: float = 5.0

    def draw(self, n: int, p: int, rng: np.random.Generator) -> np.ndarray:
        """Draw n rows of noise, of shape (n, p)."""
        if self.kind == "gaussian":
            innovations = rng.standard_normal((n, p))
        elif self.kind == "rademacher":
            innovations = 2.0 * rng.integers(0, 2, (n, p), dtype=np.int8) - 1
        else:
            innovations = rng.standard_t(self.df, (n, p)) * math.sqrt(1 - 2 / self.df)
        return self.correlate(innovations)

    def correlate(self, V: np.ndarray) -> np.ndarray:
        """Filter each row of V (n, p) by W₁ = V₁ and Wⱼ = rho Wⱼ₋₁ + √(1 − rho²) Vⱼ. V may be overwritten."""
        if self.rho == 0:
            return V
        gain = math.sqrt(1 - self.rho**2)
        V[:, 0] /= gain
        return _recurse(V, self.rho, gain)

    def on_innovations(self, coef: np.ndarray) -> np.ndarray:
        """Return the coefficients of θᵀW on the innovations V, for each row θ of `coef` (m, p).

        Their squares sum to θᵀΣ_Wθ.
        """
        if self.rho == 0:
            return coef
        gain = math.sqrt(1 - self.rho**2)
        backward = _recurse(coef[:, ::-1].copy(), self.rho, gain)
        backward[:, -1] /= gain
        return backward[:, ::-1]

    def variance(self, theta: np.ndarray) -> float:
        """Return θᵀΣ_Wθ for θ of shape (p,)."""
        (root,) = self.on_innovations(theta[None])
        return float(root @ root)

    def times(self, theta: np.ndarray) -> np.ndarray:
        """Return Σ_Wθ (p,). It adds the sums over i ≤ j and over i ≥ j, less the diagonal that both count."""
        forward, backward = _recurse(np.array([theta, theta[::-1]]), self.rho)
        return forward + backward[::-1] - theta

    def solve(self, A: np.ndarray) -> np.ndarray:
        """Return Σ_W⁻¹A for A of shape (p, m), by the tridiagonal inverse."""
        if self.rho == 0:
            return A
        innovations = (A[1:] - self.rho * A[:-1]) / (1 - self.rho**2)
        solution = np.vstack([A[:1], innovations])
        solution[:-1] -= self.rho * innovations
        return solution

    def top_eigenvalue(self, p: int) -> float:
        """Return λ₁(Σ_W) for p features."""
        return _top_eigenvalue(abs(self.rho), p)


def _recurse(shocks: np.ndarray, rho: float, gain: float = 1.0) -> np.ndarray:
    """Return Wⱼ = rho Wⱼ₋₁ + gain·shocksⱼ along each row of `shocks` (n, p), which may be overwritten.

    Taking a few columns at a time makes this a matrix product. Importing `scipy.signal` would take longer than a job.
    """
    n, p = shocks.shape
    if p <= 2 * max(_STRIDES):
        return shocks @ _weights(p, rho, gain)
    stride = next((length for length in _STRIDES if p % length == 0), _STRIDES[0])
    if p % stride:
        shocks = np.concatenate([shocks, np.zeros((n, -p % stride))], axis=1)
    pieces = shocks.reshape(-1, stride)
    # The last values of the pieces follow the same recursion, and each feeds the next piece's first shock.
    ends = _recurse((pieces @ _weights(stride, rho, 1.0)[:, -1].copy()).reshape(n, -1), rho**stride)
    pieces.reshape(n, -1, stride)[:, 1:, 0] += rho * ends[:, :-1]
    return (pieces @ _weights(stride, rho, gain)).reshape(n, -1)[:, :p]


@cache
def _weights(size: int, rho: float, gain: float) -> np.ndarray:
    return gain * np.triu(ar1_correlation(size, rho))


@cache
def _top_eigenvalue(rho: float, p: int) -> float:
    """Return the spectral density at the first root of Kac, Murdock and Szegő's equation, found by bisection."""
    low, high = 0.0, math.pi / (p + 1)
    for _ in range(60):
        angle = (low + high) / 2
        if math.cos((p + 1) * angle / 2) > rho * math.cos((p - 1) * angle / 2):
            low = angle
        else:
            high = angle
    return (1 - rho**2) / (1 - 2 * rho * math.cos(angle) + rho**2)
