"""Check the statements about the Bayes classifiers and their risks."""

import math
from collections.abc import Callable
from itertools import pairwise, product
from typing import Any

import numpy as np

from pclda import theory
from pclda.models.factor import FactorModel
from pclda.results.claims import Verdict, at_most

Risk = Callable[[float, float], float]
Rule = Callable[[FactorModel], tuple[np.ndarray, float]]

_SHARES = (0.05, 0.2, 0.4, 0.5, 0.6, 0.8, 0.95)


def bayes_gap(rng: Any, observed_risk: Callable[[FactorModel], float] = theory.observed_bayes_risk) -> Verdict:
    gaps, xis = [], []
    for sigma_A in (0.01, 0.03, 0.1, 0.3, 1, 3):
        designs = product((0.2, 0.5), ("identity", "correlated"), range(10))
        models = [FactorModel(300, 5, 5, sigma_A=sigma_A, pi1=s, covariance=c, random_state=rng) for s, c, _ in designs]
        gaps.append([observed_risk(m) - theory.bayes_risk(theory.mahalanobis(m), m.pi1) for m in models])
        xis.append(np.mean([theory.signal_to_noise(m) for m in models]))
    means = np.mean(gaps, axis=1)
    return Verdict(
        "R_x* ≥ R_z*, and the gap closes as ξ grows.",
        "No model has a negative gap; the mean gap falls at each step in ξ, and ends below 1% of where it began.",
        f"Least gap {np.min(gaps):.1e} in {np.size(gaps)} models. Mean gap "
        + ", ".join(f"{gap:.2g} at ξ = {xi:.3g}" for gap, xi in zip(means, xis, strict=True))
        + ".",
        np.min(gaps) >= 0 and all(a > b for a, b in pairwise(means)) and means[-1] < 0.01 * means[0],
    )


def _limit(statement: str, risk: Risk, deltas: tuple[float, ...], pi1: float, limit: float) -> Verdict:
    values = [risk(delta, pi1) for delta in deltas]
    distances = np.abs(np.array(values) - limit)
    return Verdict(
        statement,
        "The distance to the limit never grows along the path, and ends below 1e-4.",
        f"At π₁ = {pi1}: " + ", ".join(f"{v:.4g} at Δ = {d:g}" for v, d in zip(values, deltas, strict=True)) + ".",
        all(a >= b for a, b in pairwise(distances)) and distances[-1] < 1e-4,
    )


def limit_far_apart(rng: Any, risk: Risk = theory.bayes_risk) -> Verdict:
    return _limit("R_z* → 0 as Δ → ∞.", risk, (1, 2, 5, 10), 0.3, 0)


def limit_unbalanced(rng: Any, risk: Risk = theory.bayes_risk) -> Verdict:
    return _limit("R_z* → π₁ as Δ → 0, if π₀ > π₁.", risk, (2, 1, 0.1, 1e-4), 0.3, 0.3)


def limit_balanced(rng: Any, risk: Risk = theory.bayes_risk) -> Verdict:
    return _limit("R_z* → ½ as Δ → 0, if π₀ = π₁.", risk, (2, 1, 0.1, 1e-4), 0.5, 0.5)


def regression_is_bayes(rng: Any, rule: Rule = theory.regression_rule) -> Verdict:
    differences = points = 0
    for pi1, eta in product(_SHARES, (1, 8)):
        model = FactorModel(5, 5, eta, pi1=pi1, covariance="correlated", random_state=rng)
        Z, (beta, beta0) = model.sample(10_000).Z, rule(model)
        # The Bayes classifier is taken from the two densities themselves, so that it shares no algebra with β.
        distance0, distance1 = (np.sum((Z - a) @ np.linalg.inv(model.Sigma_ZY) * (Z - a), axis=1) for a in model.alpha)
        log_odds = (distance0 - distance1) / 2 + math.log(pi1 / (1 - pi1))
        differences += np.sum((log_odds > 0) != (Z @ beta + beta0 > 0))
        points += len(Z)
    return Verdict(
        "The regression rule zᵀβ + β₀ ≥ 0 is the Bayes rule.",
        "It classifies every drawn point as the ratio of the class densities does.",
        f"{differences} of {points:,} points differ, with π₁ from {_SHARES[0]} to {_SHARES[-1]}.",
        differences == 0,
    )


def intercept_sign_and_size(rng: Any, rule: Rule = theory.regression_rule) -> Verdict:
    cases = list(product(_SHARES, (0.01, 1, 8, 1000), ("identity", "correlated")))
    beta0 = np.array([rule(FactorModel(5, 5, eta, pi1=s, covariance=c, random_state=rng))[1] for s, eta, c in cases])
    bound = np.array([pi1 - 0.5 for pi1, _, _ in cases])
    ratios, balanced = beta0[bound != 0] / bound[bound != 0], np.abs(beta0[bound == 0]).max()
    return Verdict(
        "β₀ has the sign of ½ − π₀, and |β₀| ≤ |½ − π₀|.",
        "β₀/(½ − π₀) lies in (0, 1] in every unbalanced model, and |β₀| < 1e-12 in every balanced one.",
        f"In {len(cases)} models the ratio runs from {ratios.min():.3f} to {ratios.max():.4f}; "
        f"when balanced, |β₀| is {at_most(balanced)}.",
        ratios.min() > 0 and ratios.max() <= 1 and balanced < 1e-12,
    )
