"""These functions turn the normal law of a classifier's score into its risk, averaged over the class sizes."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pclda.models.labels import fixed_sizes
from pclda.models.risk import normal_cdf


class ClassSizes(NamedTuple):
    """A training sample of n rows can have these J class sizes, with their probabilities. Each array has shape (J,)."""

    n: int
    n0: np.ndarray
    n1: np.ndarray
    probabilities: np.ndarray


class Scores(NamedTuple):
    """A new sample's score has these class means and variance, of shape (B, J). A positive score predicts class 1."""

    mean0: np.ndarray
    mean1: np.ndarray
    variance: np.ndarray


@lru_cache(maxsize=256)
def class_sizes(n: int, pi1: float, are_fixed: bool) -> ClassSizes:
    """Return the law of the class sizes: fixed, or Binomial(n, π₁) given that both classes are present."""
    if are_fixed:
        n1 = fixed_sizes(n, np.array([1 - pi1, pi1]))[1:].astype(float)
        return ClassSizes(n, n - n1, n1, np.ones(1))
    mean, sd = n * pi1, math.sqrt(n * pi1 * (1 - pi1))
    # A sum of smooth terms loses nothing if it takes only one value in each standard deviation.
    n1 = np.arange(max(int(mean - 6 * sd), 1), min(int(mean + 6 * sd) + 2, n), max(int(sd), 1), dtype=float)
    logs = n1 * math.log(pi1 / (1 - pi1)) - [math.lgamma(k + 1) + math.lgamma(n - k + 1) for k in n1]
    probabilities = np.exp(logs - logs.max())
    return ClassSizes(n, n - n1, n1, probabilities / probabilities.sum())


def mean_risk(scores: Scores, sizes: ClassSizes, pi1: float) -> float:
    """Return the error probability of these scores, averaged over the design of variances and the class sizes."""
    cdf, sd = np.vectorize(normal_cdf, otypes=[float]), np.sqrt(scores.variance)
    risks = (1 - pi1) * cdf(scores.mean0 / sd) + pi1 * cdf(-scores.mean1 / sd)
    return float(np.mean(risks @ sizes.probabilities))
