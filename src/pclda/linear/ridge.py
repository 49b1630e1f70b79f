"""Fit ridge classifiers, whose penalty, intercept and probabilities come from leave-one-out scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pclda.linear.calibration import centred_indicators, discriminant, with_probabilities
from pclda.linear.groups import count_by_group
from pclda.linear.priors import Priors, class_priors
from pclda.linear.ridge_residuals import group_residuals, loo_residuals
from pclda.linear.rule import LinearRule, plug_in_intercept
from pclda.linear.spectrum import Spectrum

#: These are the default penalties, in units of the mean non-zero Gram eigenvalue.
RELATIVE_ALPHAS = np.r_[0, np.logspace(-2, 1.5, 15)]


class Regression(NamedTuple):
    """This regresses C targets. `scores` is X @ theta, with each row, or its group, left out of the ridge fit."""

    theta: np.ndarray  # (p, C)
    scores: np.ndarray  # (n, C)
    alpha: float


def fit_ridge(
    spectrum: Spectrum,
    y: np.ndarray,
    alphas: Sequence[float] | None = None,
    groups: np.ndarray | None = None,
    priors: Priors = None,
) -> tuple[LinearRule, float]:
    """Fit the decomposed X (n, p) to y (n,), and return the classifier and its penalty.

    With two classes it regresses y itself, and with more it regresses their indicators.
    """
    spectrum.warn_if_oversized()
    priors = class_priors(priors, int(y.max()) + 1)
    if y.max() == 1:
        theta, scores, alpha = regress(spectrum, y, y[:, None], alphas, groups)
        rule = LinearRule(theta[:, 0], plug_in_intercept(scores[:, 0], y, y.mean(), priors), on_beta_scale=True)
        return with_probabilities(rule, scores[:, 0] + rule.intercept, y, priors), alpha
    theta, scores, alpha = regress(spectrum, y, centred_indicators(y, int(y.max()) + 1), alphas, groups)
    centred_scores = scores - spectrum.mean @ theta
    on_scores = discriminant(centred_scores, y, np.bincount(y) / len(y), priors)
    coef = on_scores.coef @ theta.T
    rule = LinearRule(coef, on_scores.intercept - coef @ spectrum.mean)
    return with_probabilities(rule, on_scores.scores(centred_scores), y, priors), alpha


def regress(
    spectrum: Spectrum, y: np.ndarray, targets: np.ndarray, alphas: Sequence[float] | None, groups: np.ndarray | None
) -> Regression:
    """Regress `targets` (n, C) at the largest of `alphas` with the least squared error on left-out rows or groups."""
    components, center = spectrum.leading(), spectrum.center
    U, s = components.U, components.s
    candidates = RELATIVE_ALPHAS * (s @ s) / max(len(s), 1) if alphas is None else np.sort(alphas)
    Y = targets - targets.mean(axis=0) * center
    if groups is None:
        residuals = np.stack([loo_residuals(components, column, candidates, center) for column in Y.T], axis=1)
    else:
        residuals = group_residuals(components, Y, candidates, center, count_by_group(y, groups)[0])
    errors = np.mean(residuals**2, axis=(0, 1))
    best = np.flatnonzero(errors <= errors.min() * (1 + 1e-12))[-1]
    theta = components.expand((s / (s**2 + candidates[best]))[:, None] * (U.T @ Y))
    return Regression(theta, Y - residuals[:, :, best] + spectrum.mean @ theta, float(candidates[best]))
