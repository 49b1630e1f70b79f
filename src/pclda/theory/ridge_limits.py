"""Compute the limits of ridge regression, and of GLS (the penalty 0).

docs/study/predicted-risk.md has the formulas.
The matrices G and H are kept here without their factors s and s², which are infinite where GLS interpolates.
"""

from typing import NamedTuple

import numpy as np

from pclda.linear.rule import plug_in_formula, prior_log_odds
from pclda.theory.population import Eigenvalues, Population, eigenvalues
from pclda.theory.score_law import ClassSizes, Scores


class RidgeLimits(NamedTuple):
    """This is the law of xᵀθ̂, before an intercept is added."""

    new: Scores
    #: The mean of each class in the training sample, of shape (2, B, J).
    training_means: np.ndarray


def ridge_limits(population: Population, sizes: ClassSizes, penalty: float, center: bool, coding: str) -> RidgeLimits:
    """Return the limits for θ̂ = (XᵀX + λ)⁻¹Xᵀy, where λ is the `penalty`."""
    t, weights, signal = spectrum = eigenvalues(population, within_class=True)
    m = sizes.n - center  # This is the rank of the rows, and GLS has its peak at p = m.
    kappa = _effective_penalty(spectrum, m, penalty)
    fitted = t / (t + kappa)
    f1, f2 = fitted @ weights, fitted**2 @ weights
    q1, q2 = np.sum(signal / t * fitted, axis=1), np.sum(signal / t * fitted**2, axis=1)
    f_across = f2 - np.sum(signal / t * fitted**4, axis=1) / np.maximum(q2, np.finfo(float).tiny)
    # Near the peak, the gap over the standard deviation is proportional to the root of a χ² with k = m − f₂ + 1 degrees
    # of freedom. The mean of that root is close to √(k − ½).
    inflation = f_across * m / (m - f2 + 0.5)
    f1, q1, q2, inflation = (array[:, None, None, None] for array in (f1, q1, q2, inflation))

    # The matrices have the shape (B, J, 2, 2). The number 1/s = λ/κ equals m − f₁.
    e = np.array([-population.pi1, 1 - population.pi1])
    E, N = np.outer(e, e), np.eye(2) / np.column_stack([sizes.n0, sizes.n1])[:, None]
    G = q1 * E + f1 * N
    H = q2 * E + inflation * (q2 * E / m + N)
    system = q1 * E + m * N
    if center:
        z = np.array([-1.0, 1.0])
        a = z / (system @ z @ z)[..., None]
    else:
        a = np.linalg.solve(system, np.array([-0.5, 0.5] if coding == "plus_minus" else [0.0, 1.0]))
    gap = q1[..., 0, 0] * (a @ e)
    new = Scores(e[0] * gap, e[1] * gap, np.einsum("bjk,bjkl,bjl->bj", a, H, a))
    return RidgeLimits(new, np.einsum("bjkl,bjl->kbj", G, a))


def with_intercept(scores: Scores, intercept: np.ndarray) -> Scores:
    """Return the law of the scores after adding an intercept whose own variance can be neglected."""
    return Scores(scores.mean0 + intercept, scores.mean1 + intercept, scores.variance)


def with_held_out_intercept(
    scores: Scores, sizes: ClassSizes, held_out: tuple[np.ndarray, np.ndarray], priors: np.ndarray | None
) -> Scores:
    """Return the law of the scores after adding the plug-in intercept from `held_out` new rows of each class."""
    q = sizes.n1 / sizes.n
    # The intercept is linear in the two class means of those rows, and so adds their variances with these weights.
    tilt = q * (1 - q) * prior_log_odds(q, priors)
    added = (0.5 - tilt) ** 2 / held_out[0] + (0.5 + tilt) ** 2 / held_out[1]
    shifted = with_intercept(scores, plug_in_formula(scores.mean0, scores.mean1, q, priors))
    return shifted._replace(variance=scores.variance * (1 + added))


def _effective_penalty(spectrum: Eigenvalues, m: int, penalty: float) -> np.ndarray:
    """Return the κ that solves m − λ/κ = Σ w t/(t + κ), of shape (B, 1). It is 0 if λ = 0 and p ≤ m."""
    t, weights = spectrum.values, spectrum.weights[:, None]
    if penalty == 0 and weights.sum() <= m + 0.5:
        return np.zeros((len(t), 1))
    # The function mκ − λ − Σ w tκ/(t + κ) is convex, so Newton's method converges from this upper bound.
    kappa = (penalty + t @ weights) / m
    for _ in range(200):
        fitted = t / (t + kappa)
        previous = kappa
        kappa = (penalty + kappa * ((fitted * kappa / (t + kappa)) @ weights)) / (m - fitted**2 @ weights)
        if np.all(previous - kappa <= 1e-10 * kappa):
            break
    return kappa
