"""This module has the limit that the example draws over its simulated points."""

from math import sqrt
from statistics import NormalDist


def limiting_risk(gamma: float, signal: float, penalty: float) -> float:
    """Return the limiting error of regularized discriminant analysis as p/n tends to gamma.

    This is the result of Dobriban and Wager (2018) for identity covariance and classes of equal size. `signal` is
    their α, which is half the distance between the class means. `penalty` is their λ, and must be positive.
    """
    # m is the Stieltjes transform of the Marchenko–Pastur law at −λ. It solves γλm² + (1 − γ + λ)m = 1.
    linear = 1 - gamma + penalty
    m = (sqrt(linear**2 + 4 * gamma * penalty) - linear) / (2 * gamma * penalty)
    # The first factor is what is left of the signal when the means are estimated, and the second is the cost of
    # estimating the covariance.
    margin = signal**2 / sqrt(signal**2 + gamma) * sqrt((1 + gamma * penalty * m**2) / (1 + gamma * m))
    return NormalDist().cdf(-margin)
