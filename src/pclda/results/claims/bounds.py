"""Check the general bound on the excess risk, and the four regimes of its P(t)."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from pclda import theory
from pclda.linear.gls import fit_gls
from pclda.linear.pcr import fit_pclda
from pclda.linear.spectrum import Spectrum
from pclda.models.factor import FactorModel
from pclda.results.claims import Verdict

Mass = Callable[[float, float, float], float]


def excess_risk_bound(rng: Any, bound: Callable[..., float] = theory.excess_risk_bound) -> Verdict:
    ts, excesses, least_bounds = np.geomspace(1e-4, 3, 25), [], []
    for pi1 in (0.5, 0.3) * 10:
        model = FactorModel(1000, 5, 8, pi1=pi1, random_state=rng)
        (X, y, _), holdout = model.sample(100), model.sample(100)[:2]
        rules = [
            fit_pclda(X, y, Spectrum(X, True), model.K)[0],
            fit_gls(Spectrum(X, False), y, "holdout", holdout=holdout),
        ]
        for rule in rules:
            excesses.append(model.risk(rule.coef, rule.intercept) - theory.bayes_risk(theory.mahalanobis(model), pi1))
            least_bounds.append(min(bound(model, rule.coef, rule.intercept, t) for t in ts))
    slack = np.subtract(least_bounds, excesses)
    return Verdict(
        "R_x(ĝ) − R_z* ≤ P{|Ĝ_x(X) − G_z(Z)| > t} + c*·t·P(t), for every rule and every t > 0.",
        f"It holds for each PCLDA and GLS-Plugin rule at all {len(ts)} values of t from {ts[0]:g} to {ts[-1]:g}.",
        f"{np.sum(slack < 0)} of {len(slack)} rules break it (n = 100, p = 1000). Its minimum over t averages "
        f"{np.mean(least_bounds):.2f}, against an excess risk of {np.mean(excesses):.3f}.",
        slack.min() >= 0,
    )


def _order(statement: str, paths: dict[str, list[float]], remark: str = "") -> Verdict:
    """Judge whether P(t) over its bound stays bounded along each path to the limit."""
    halves = {name: [max(half) for half in np.array_split(ratios, 2)] for name, ratios in paths.items()}
    return Verdict(
        statement,
        "The largest ratio of P(t) to its bound in a path's second half is at most twice that in its first.",
        " ".join(f"Along {name}: {first:.3g}, then {second:.3g}." for name, (first, second) in halves.items()) + remark,
        all(second <= 2 * first for first, second in halves.values()),
    )


def mass_moderate(rng: Any, mass: Mass = theory.boundary_mass) -> Verdict:
    ts = np.geomspace(1e-2, 1e-8, 20)
    paths = {f"t → 0 at Δ = 2, π₁ = {pi1}": [mass(t, 2, pi1) / t for t in ts] for pi1 in (0.5, 0.25)}
    return _order("P(t) ≲ t, if Δ ≍ 1.", paths)


def mass_far_apart(rng: Any, mass: Mass = theory.boundary_mass) -> Verdict:
    ratios = [mass(d**-3, d, 0.5) / (d**-3 * math.exp(-(d**2) / 16)) for d in np.linspace(2, 40, 20)]
    remark = (
        " The slide asks only that t → 0, which is too little: "
        f"P(t) is {mass(0.01, 10, 0.5):.2f} at t = 0.01, Δ = 10, and {mass(1e-4, 100, 0.5):.2f} at t = 0.0001, Δ = 100."
    )
    return _order("P(t) ≲ t·exp(−cΔ²), if Δ → ∞ and tΔ² → 0.", {"t = Δ⁻³ with c = 1/16": ratios}, remark)


def mass_unbalanced(rng: Any, mass: Mass = theory.boundary_mass) -> Verdict:
    ratios = [mass(d**2 / 100, d, 0.25) / (d**2 / 100 * math.exp(-1 / (16 * d**2))) for d in np.geomspace(1, 0.05, 20)]
    return _order("P(t) ≲ t·exp(−c/Δ²), if Δ → 0 and π₀ ≠ π₁.", {"t = Δ²/100 at π₁ = 0.25, with c = 1/16": ratios})


def mass_balanced(rng: Any, mass: Mass = theory.boundary_mass) -> Verdict:
    deltas = np.geomspace(0.1, 1e-6, 20)
    paths = {f"t = Δ^{a}": [mass(d**a, d, 0.5) / min(1, d**a / d) for d in deltas] for a in (2, 0.5)}
    return _order("P(t) ≲ min(1, t/Δ), if Δ → 0 and π₀ = π₁.", paths)
