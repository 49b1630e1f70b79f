"""Compute the limits of principal components and of LDA on them. docs/study/predicted-risk.md has the formulas."""

from typing import NamedTuple

import numpy as np

from pclda.linear.rule import prior_log_odds
from pclda.theory.population import Population, eigenvalues, squared_distances
from pclda.theory.score_law import ClassSizes, Scores

#: There is no prediction unless the components keep this share of the R² that all of X has with the label. Near the
#: threshold, a finite sample finds more of the remainder than the limit does.
_LEAST_SHARE_KEPT = 0.6


class ComponentLimits(NamedTuple):
    """These two limits fix the risk of LDA on K scores. Each array has shape (B, K)."""

    #: The squared correlation r of each score with the label.
    r: np.ndarray
    #: The shrinkage ρ: a new sample's score is ρ times what a training sample's would be.
    rho: np.ndarray


def true_factors(population: Population) -> ComponentLimits:
    """Return the limits for the factors Z themselves, rotated so that the first one carries all the signal."""
    explained = population.label_variance * squared_distances(population)
    r = np.outer(explained / (1 + explained), np.arange(population.K) == 0)
    return ComponentLimits(r, np.ones_like(r))


def sample_components(population: Population, n: int) -> ComponentLimits:
    """Return the limits for the first K principal components of n rows. Raise a ValueError if they are too weak."""
    K = population.K
    values, weights, signal = eigenvalues(population, within_class=False)
    spikes, others, ratios = values[:, :K], values[:, None, K:], weights[K:] / (n - 1)
    detectable = np.maximum(spikes, detection_threshold(population, n))
    terms = others / (detectable[..., None] - others)
    r_at_infinity = population.label_variance * signal / values
    r = np.maximum(1 - terms**2 @ ratios, 0) * r_at_infinity[:, :K]
    if r.sum() <= _LEAST_SHARE_KEPT * r_at_infinity.sum():
        raise ValueError(
            "the factors are near or below the threshold at which principal components detect them, "
            "and there the formula is not accurate"
        )
    return ComponentLimits(r, 1 / (1 + terms @ ratios))


def detection_threshold(population: Population, n: int) -> np.ndarray:
    """Return the least eigenvalue that the components of n rows can tell from the noise, of shape (B, 1)."""
    values, weights, _ = eigenvalues(population, within_class=False)
    others, ratios = values[:, population.K :], weights[population.K :, None] / (n - 1)
    # The root solves Σ w t²/(α − t)² = n − 1. The sum to the power −½ is concave in α, so Newton's method converges
    # from the left. It starts at the largest root that one term has alone.
    alpha = np.max(others * (1 + np.sqrt(ratios.T)), axis=1, keepdims=True) * (1 + 1e-12)
    for _ in range(50):
        squares = (others / (alpha - others)) ** 2
        total = squares @ ratios
        step = total * (np.sqrt(total) - 1) / ((squares / (alpha - others)) @ ratios)
        alpha = alpha + step
        if np.all(step < 1e-9 * alpha):
            break
    return alpha


def lda_scores(
    components: ComponentLimits, v: float, sizes: ClassSizes, priors: np.ndarray | None, leaves_one_out: bool = False
) -> Scores:
    """Return the law of a new sample's score, for LDA on these components. `v` is π₀π₁.

    With `leaves_one_out`, the cut comes from scores that are shrunk as a new sample's are.
    """
    r, rho = components
    n, K = sizes.n, r.shape[1]
    q, c = sizes.n1 / n, 1 / sizes.n0 + 1 / sizes.n1
    total_r, shrunk_r, twice_shrunk_r = (np.sum(r * rho**power, axis=1, keepdims=True) for power in range(3))
    unexplained = 1 - total_r
    D2, gap = total_r / (v * unexplained), shrunk_r / (v * unexplained)

    # The variance tr(QRΩR) has one part from the mean direction u, and one from the error of the fitted direction.
    along_u = (twice_shrunk_r - shrunk_r**2) / (v * unexplained**2)
    all_directions = np.sum(rho**2, axis=1, keepdims=True) - twice_shrunk_r + v * unexplained * along_u
    variance = along_u + (c + (D2 + c * K) / (n - K - 2)) * (all_directions - along_u / (D2 + c))

    log_odds = prior_log_odds(q, priors)
    if leaves_one_out:
        cut = (0.5 - q) * gap - variance * log_odds / gap
    else:
        cut = (0.5 - q) * (D2 + c * K) - log_odds * (n - K - 3) / n
    return Scores(-q * gap - cut, (1 - q) * gap - cut, variance * (1 + 1 / n))
