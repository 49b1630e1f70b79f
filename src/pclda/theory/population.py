"""Compute the eigenvalues of X's covariance in the factor model, at a cost that does not depend on p.

The model draws its factors' variances anew in each replicate. A fixed design of B sets of variances stands for those
draws, and the first axis of every array here runs over that design. docs/study/predicted-risk.md has the formulas.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from pclda.models.factor import VARIANCE_RANGE, FactorModel
from pclda.models.noise import CORRELATIONS, ar1_correlation
from pclda.models.reduced import ReducedModel

#: The number of nodes that stand for the eigenvalues of correlated noise.
_NODES = 12
#: The design of variances has at most twice this many points. Further factors repeat the variances of the first ones.
_MOST_DESIGN_COLUMNS = 16


@dataclass(frozen=True)
class Population:
    """These are the parameters of a factor model with two classes, without any of its random draws."""

    p: int
    K: int
    eta: float
    sigma_A: float
    pi1: float
    covariance: str
    #: The number of features that have loadings.
    loaded: int
    noise: str = "gaussian"
    label_noise: float = 0
    has_fixed_sizes: bool = False

    @classmethod
    def of(cls, model: Any) -> "Population":
        """Return the parameters of a built model. Raise a ValueError unless it is a two-class factor model."""
        # A subclass may draw its samples from another law.
        if type(model) not in (FactorModel, ReducedModel):
            raise ValueError("there is no prediction outside the built-in factor model")
        if model.n_classes != 2:
            raise ValueError("there is no prediction for more than two classes")
        return cls(
            p=model.p,
            K=model.K,
            eta=model.eta,
            sigma_A=model.sigma_A,
            pi1=model.pi1,
            covariance=model.covariance,
            loaded=model._loaded,
            noise=model._noise.kind,
            label_noise=model._labels.noise,
            has_fixed_sizes=model._labels.has_fixed_sizes,
        )

    @property
    def label_variance(self) -> float:
        """Return v = π₀π₁."""
        return self.pi1 * (1 - self.pi1)

    @property
    def mean_difference(self) -> np.ndarray:
        """Return d = α₁ − α₀, of shape (K,)."""
        return np.full(self.K, math.sqrt(self.eta / self.K))


class Eigenvalues(NamedTuple):
    """These are the eigenvalues of a covariance of X. The first K belong to the factors, and are the largest."""

    #: The eigenvalues t, of shape (B, T).
    values: np.ndarray
    #: How many times each one counts, of shape (T,). The weights add up to p.
    weights: np.ndarray
    #: The squared coordinates δ² of the classes' mean difference Ad on the eigenvectors, of shape (B, T).
    signal: np.ndarray


def squared_distances(population: Population) -> np.ndarray:
    """Return Δ², the squared Mahalanobis distance between the class means of Z, of shape (B,)."""
    d = population.mean_difference
    return np.linalg.solve(factor_covariances(population.K, population.covariance), d) @ d


@lru_cache(maxsize=256)
def eigenvalues(population: Population, within_class: bool) -> Eigenvalues:
    """Return the eigenvalues of ASAᵀ + Σ_W, where S is Σ_{Z|Y} if `within_class` is true, and otherwise Σ_Z."""
    K, d = population.K, population.mean_difference
    S = factor_covariances(K, population.covariance)
    if not within_class:
        S = S + population.label_variance * np.outer(d, d)
    variances, axes = np.linalg.eigh(S)
    nodes = _noise_nodes(CORRELATIONS[population.covariance], population.p // K)
    M, B = len(nodes), len(S)
    strength = _loading_strength(population, variances, nodes)

    # Along each axis of S, the factor loads equally on all M nodes. In a basis that starts with that direction, it adds
    # to one entry of the matrix only, so that even a huge factor costs the small eigenvalues no digits.
    basis = np.linalg.qr(np.ones((M, 1)), mode="complete")[0]
    matrices = np.tile(basis.T * nodes @ basis, (B, K, 1, 1))
    matrices[..., 0, 0] += strength * variances
    values, vectors = np.linalg.eigh(matrices)
    signal = (strength * (d @ axes) ** 2)[..., None] * vectors[..., 0, :] ** 2
    # The shape (B, K, M) becomes (B, MK), with each axis's largest eigenvalue among the first K.
    values, signal = (array[:, ::-1, ::-1].swapaxes(1, 2).reshape(B, M * K) for array in (values, signal))

    # The other p − MK eigenvalues are those of the noise, and carry no signal.
    return Eigenvalues(
        values=np.hstack([values, np.tile(nodes, (B, 1))]),
        weights=np.concatenate([np.ones(M * K), np.full(M, population.p / M - K)]),
        signal=np.hstack([signal, np.zeros((B, M))]),
    )


def _loading_strength(population: Population, variances: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """Return the number a, of shape (B, 1), for which aI stands for the random matrix AᵀA.

    The mean of AᵀA is σ_A²·p·I. But random columns overlap, and so each factor that stands out from the noise costs
    about one feature. This is the Marchenko–Pastur equation for that loss, solved by iteration.
    """
    features = np.full((len(variances), 1), float(population.loaded))
    for _ in range(4):
        signal_to_noise = population.sigma_A**2 * features * variances * np.mean(1 / nodes)
        features = population.loaded - np.sum(signal_to_noise / (1 + signal_to_noise), axis=1, keepdims=True)
    return population.sigma_A**2 * features


def _noise_nodes(rho: float, most: int) -> np.ndarray:
    """Return values that are spread like the eigenvalues of Σ_W: the AR(1) spectral density at equal steps."""
    count = min(_NODES, most) if rho else 1
    frequencies = np.pi * (np.arange(count) + 0.5) / count
    return (1 - rho**2) / (1 - 2 * rho * np.cos(frequencies) + rho**2)


@lru_cache(maxsize=32)
def factor_covariances(K: int, covariance: str) -> np.ndarray:
    """Return the matrices Σ_{Z|Y} of the design, of shape (B, K, K).

    Each variance lies one standard deviation above or below its mean, by the signs of a Hadamard matrix and of its
    negative. The mean over this design is exact for every polynomial of degree 3 in up to 16 variances.
    """
    if covariance == "identity":
        return np.eye(K)[None]
    signs = np.ones((1, 1))
    while len(signs) < min(K, _MOST_DESIGN_COLUMNS):
        signs = np.block([[signs, signs], [signs, -signs]])
    signs = np.vstack([signs, -signs])[:, np.arange(K) % len(signs)]
    low, high = VARIANCE_RANGE
    sd = np.sqrt((low + high) / 2 + signs * (high - low) / math.sqrt(12))
    return ar1_correlation(K, CORRELATIONS[covariance]) * sd[:, :, None] * sd[:, None, :]
