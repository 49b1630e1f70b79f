"""Fit GLS, the minimum-norm solution θ̂ = X⁺y, and its intercepts (Bing and Wegkamp, Biometrika, 2024)."""

import numpy as np

from pclda.errors import FitError
from pclda.linear.priors import Priors, class_priors
from pclda.linear.ridge import regress
from pclda.linear.rule import LinearRule, least_error_intercept, plug_in_intercept
from pclda.linear.spectrum import Spectrum

HOLDOUT_INTERCEPTS = ("holdout", "erm")
#: An interpolating fit with the intercept 0 gives its class-0 rows the score zero, apart from rounding error.
INTERPOLATION_TOLERANCE = 1e-8


def is_centred(center: bool | str, intercept: str | float) -> bool:
    """Return whether GLS centres X. "auto" centres only for the leave-one-out intercept, which is not in the slides."""
    return intercept == "loo" if center == "auto" else bool(center)


def fit_gls(
    spectrum: Spectrum,
    y: np.ndarray,
    intercept: str | float,
    coding: str = "zero_one",
    holdout: tuple[np.ndarray, np.ndarray] | None = None,
    groups: np.ndarray | None = None,
    priors: Priors = None,
) -> LinearRule:
    """Fit GLS to the decomposed X (n, p) and to y (n,).

    `intercept` is "naive", "loo" or a number. It may also be "holdout" or "erm", which use the `holdout` sample (X, y).
    With `groups` (n,), "loo" leaves out one group at a time.
    """
    spectrum.warn_if_oversized()
    priors = class_priors(priors, 2)
    # Half the ±1 labels keeps θ̂ on the scale of β, so that every intercept applies unchanged.
    target = y - 0.5 if coding == "plus_minus" else y
    if intercept == "loo":
        fit = regress(spectrum, y, target[:, None], [0.0], groups)
        return _rule(fit.theta[:, 0], plug_in_intercept(fit.scores[:, 0], y, y.mean(), priors))
    theta = spectrum.least_squares(target)
    if not isinstance(intercept, str):
        return _rule(theta, float(intercept))
    X_scored, y_scored = holdout or (spectrum.X, y)
    if intercept == "erm":
        return _rule(theta, least_error_intercept(X_scored @ theta, y_scored, priors))
    if y_scored.min() == y_scored.max():
        raise FitError("the hold-out sample has only one class")
    return _rule(theta, plug_in_intercept(X_scored @ theta, y_scored, y.mean(), priors))


def _rule(theta: np.ndarray, intercept: float) -> LinearRule:
    return LinearRule(theta, intercept, tolerance=INTERPOLATION_TOLERANCE, on_beta_scale=True)
