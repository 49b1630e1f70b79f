"""Compute Bing and Wegkamp's bounds on the excess risk, and their rates.

They are for two classes. They hold up to unknown constants, and are given here with the constant 1.
"""

import math
from typing import Any

from pclda.models.bayes import mahalanobis, regression_rule
from pclda.models.factor import FactorModel
from pclda.models.risk import checked_rule, normal_cdf

_RATE_TERMS = {
    "PCLDA": ("K/n", "1/ξ", "(p/nξ)²"),
    "PCLDA-split": ("K/n", "1/ξ"),
    "GLS": ("K/n", "n/p", "(p/nξ)²", "1/ξ"),
}
#: The theorems say "≫" with no constant, and we read it as at least this many times. The theorem for GLS rests on
#: σₙ²(X) ≥ tr(Σ_W)/8, which sets in at about this ratio p/n.
_FAR = 3


def effective_rank(model: FactorModel) -> float:
    """Return rₑ(Σ_W) = tr(Σ_W)/‖Σ_W‖. Least squares fits the labels exactly once this is much larger than n.

    Parameters
    ----------
    model : FactorModel

    Returns
    -------
    float

    Examples
    --------
    >>> from pclda import FactorModel, theory
    >>> round(theory.effective_rank(FactorModel(p=1000, K=5, eta=8, random_state=0)))
    1000
    """
    return model.p / model._noise.top_eigenvalue(model.p)


def omega_squared(n: float, p: float, K: float, delta: float, xi: float) -> float:
    """Return ω² = K/n + Δ/ξ + (p/nξ)·Δ/ξ, the rate in the minimax lower bound.

    Parameters
    ----------
    n, p, K : float
        The numbers of training rows, features and latent factors.
    delta : float
        Δ, the Mahalanobis distance between the class means of Z.
    xi : float
        ξ, the signal-to-noise ratio.

    Returns
    -------
    float

    Examples
    --------
    >>> from pclda import theory
    >>> round(theory.omega_squared(n=100, p=1000, K=5, delta=2, xi=50), 3)
    0.098
    """
    return K / n + delta / xi * (1 + p / (n * xi))


def minimax_lower_bound(n: float, p: float, K: float, delta: float, xi: float, regime: str = "bounded") -> float:
    """Return the least excess risk that any classifier can guarantee, up to a constant.

    Parameters
    ----------
    n, p, K : float
        The numbers of training rows, features and latent factors.
    delta : float
        Δ, the Mahalanobis distance between the class means of Z.
    xi : float
        ξ, the signal-to-noise ratio.
    regime : {"bounded", "large", "small"}, default="bounded"
        Whether Δ stays of order 1, grows (the exponent then lacks its o(Δ²)), or goes to 0.

    Returns
    -------
    float

    Raises
    ------
    ValueError
        If the theorem does not cover these values. It needs K ≥ 2, and K/n, K/p, 1/ξ and p/(nξ) below 1.

    Examples
    --------
    >>> from pclda import theory
    >>> round(theory.minimax_lower_bound(100, 1000, 5, delta=4, xi=50, regime="large"), 3)
    0.02
    """
    # The theorem bounds these ratios by unknown small constants. They are certainly below 1.
    is_covered = 2 <= K < min(n, p) and xi > max(1, p / n)
    if not is_covered:
        raise ValueError("the theorem for the lower bound needs K ≥ 2, and K/n, K/p, 1/ξ and p/(nξ) below 1")
    omega2 = omega_squared(n, p, K, delta, xi)
    if regime == "bounded":
        return omega2
    if regime == "large":
        return omega2 * math.exp(-(delta**2) / 8)
    if regime == "small":
        return omega2 / max(delta, math.sqrt(omega2))
    raise ValueError(f"regime must be 'bounded', 'large' or 'small', not {regime!r}")


def boundary_mass(t: float, delta: float, pi1: float = 0.5) -> float:
    """Return P(t), the probability that the Bayes classifier is right, with a score G_z(Z) within c*·t of zero.

    Parameters
    ----------
    t : float
        The distance from the Bayes classifier's score.
    delta : float
        Δ, the Mahalanobis distance between the class means of Z.
    pi1 : float, default=0.5
        The probability of class 1.

    Returns
    -------
    float

    Examples
    --------
    >>> from pclda import theory
    >>> round(theory.boundary_mass(0.001, delta=2), 4)
    0.0079
    """
    if not (t >= 0 and delta > 0):
        raise ValueError("P(t) needs t ≥ 0 and Δ > 0")
    # c*·G_z(Z) is the log-odds, which is N(log(π₁/π₀) ± Δ²/2, Δ²) within a class.
    width, shift = _c_star(delta, pi1) ** 2 * t / delta, math.log(pi1 / (1 - pi1)) / delta
    return pi1 * _normal_mass(-delta / 2 - shift, width) + (1 - pi1) * _normal_mass(-delta / 2 + shift, width)


def excess_risk_bound(model: FactorModel, coef: Any, intercept: Any, t: float) -> float:
    """Return P{|Ĝ_x(X) − G_z(Z)| > t} + c*·t·P(t). For every t > 0 it bounds a linear classifier's excess risk.

    Parameters
    ----------
    model : FactorModel
    coef : array-like of shape (p,) or (1, p)
        The classifier predicts 1 where x·coef + intercept > 0.
    intercept : float or array-like of shape (1,)
    t : float
        The distance from the Bayes classifier's score.

    Returns
    -------
    float

    Examples
    --------
    >>> from pclda import FactorModel, theory
    >>> model = FactorModel(p=1000, K=5, eta=8, random_state=0)
    >>> round(theory.excess_risk_bound(model, [0] * 1000, 0, t=0.01), 2)
    1.0
    """
    delta = mahalanobis(model)
    margin = _c_star(delta, model.pi1) * t * boundary_mass(t, delta, model.pi1)
    return _score_error_tail(model, coef, intercept, t) + margin


def rate_terms(method: str, n: float, p: float, K: float, xi: float) -> dict[str, float]:
    """Return the terms of the upper bound on the excess risk, without their logarithms.

    Parameters
    ----------
    method : {"PCLDA", "PCLDA-split", "GLS"}
        The classifier whose bound is meant.
    n, p, K : float
        The numbers of training rows, features and latent factors.
    xi : float
        ξ, the signal-to-noise ratio.

    Returns
    -------
    dict of str to float
        Each term, under its formula.

    Raises
    ------
    ValueError
        If the theorem does not cover these values. That of GLS needs p ≥ 3n and n ≥ 3K.

    Examples
    --------
    >>> from pclda import theory
    >>> theory.rate_terms("PCLDA-split", n=100, p=1000, K=5, xi=50)
    {'K/n': 0.05, '1/ξ': 0.02}
    """
    reason = why_no_rate(method, n, p, K, xi)
    if reason:
        raise ValueError(reason)
    terms = {"K/n": K / n, "n/p": n / p, "1/ξ": 1 / xi, "(p/nξ)²": (p / (n * xi)) ** 2}
    return {name: terms[name] for name in _RATE_TERMS[method]}


def rate(method: str, n: float, p: float, K: float, xi: float) -> float:
    """Return the upper bound on the excess risk, with its logarithms and up to a constant, for Δ of order 1.

    Parameters
    ----------
    method : {"PCLDA", "PCLDA-split", "GLS"}
        The classifier whose bound is meant.
    n, p, K : float
        The numbers of training rows, features and latent factors.
    xi : float
        ξ, the signal-to-noise ratio.

    Returns
    -------
    float

    Raises
    ------
    ValueError
        If the theorem does not cover these values, as in `rate_terms`.

    Examples
    --------
    >>> from pclda import theory
    >>> round(theory.rate("PCLDA", n=10_000, p=1000, K=5, xi=500), 3)
    0.061
    """
    terms = rate_terms(method, n, p, K, xi)
    terms["K/n"] *= math.log(n)
    return sum(terms.values()) * math.log(n)


def why_no_rate(method: str, n: float, p: float, K: float, xi: float, n_second: float | None = None) -> str | None:
    """Return the reason why the theorem for `method` does not cover these values, or None if it covers them.

    `method` is "PCLDA", "PCLDA-split" or "GLS". `n_second` is the size of the unlabelled sample of PCLDA-split, or of
    the hold-out sample of GLS. None stands for n.
    """
    if method not in _RATE_TERMS:
        raise ValueError(f"method must be one of {', '.join(_RATE_TERMS)}, not {method!r}")
    is_gls, has_small_second_sample = method == "GLS", n_second is not None and n > _FAR * n_second
    assumptions = {
        "loadings of rank K, so that ξ > 0": xi > 0 and 1 <= K <= p,
        "n above K": n > K,
        f"p far above n (here, p ≥ {_FAR}n)": not is_gls or p >= _FAR * n,
        f"n far above K (here, n ≥ {_FAR}K)": not is_gls or n >= _FAR * K,
        f"a second sample of about n rows (here, at least n/{_FAR})": method == "PCLDA" or not has_small_second_sample,
    }
    unmet = [text for text, is_met in assumptions.items() if not is_met]
    return f"the theorem for {method} needs {unmet[0]}" if unmet else None


def _c_star(delta: float, pi1: float) -> float:
    return 1 / (pi1 * (1 - pi1)) + delta**2


def _normal_mass(low: float, width: float) -> float:
    """Return P{low < N(0, 1) < low + width}, taken in the lower tail, where the difference keeps its digits."""
    if low > 0:
        return normal_cdf(-low) - normal_cdf(-low - width)
    return normal_cdf(low + width) - normal_cdf(low)


def _score_error_tail(model: FactorModel, coef: Any, intercept: Any, t: float) -> float:
    """Return P{|Ĝ_x(X) − G_z(Z)| > t}. The difference is normal within each class."""
    if model._noise.kind != "gaussian":
        raise ValueError(f"the bound has no closed form under {model._noise.kind} noise")
    rule = checked_rule(coef, intercept, len(model.A), model.n_classes)
    theta, b = rule.coef, rule.intercept
    beta, beta0 = regression_rule(model)
    gap = model.A.T @ theta - beta
    sd = math.sqrt(gap @ model.Sigma_ZY @ gap + model._noise.variance(theta))
    tails = [
        normal_cdf((mean - t) / sd) + normal_cdf((-mean - t) / sd) if sd else float(abs(mean) > t)
        for mean in model.alpha @ gap + b - beta0
    ]
    return (1 - model.pi1) * tails[0] + model.pi1 * tails[1]
