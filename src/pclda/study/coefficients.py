"""These functions find the features that a linear classifier uses."""

from dataclasses import replace

import numpy as np

from pclda.linear.rule import LinearRule

#: A coefficient is rounding error if its effect on the score is at most this share of the largest effect.
_ROUNDING = 1e-10


def contrasts(rule: LinearRule) -> np.ndarray:
    """Return the coefficients of each class minus those of class 0, with shape (n_classes − 1, p)."""
    return rule.coef[None] if rule.coef.ndim == 1 else rule.coef[1:] - rule.coef[0]


def used_features(rule: LinearRule) -> np.ndarray:
    """Return a mask of shape (p,) of the features whose coefficient differs between the classes."""
    return np.asarray(contrasts(rule).any(axis=0))


def without_rounding(rule: LinearRule, X: np.ndarray) -> LinearRule:
    """Return the rule with zeros in place of the coefficients that are only rounding error on X, of shape (n, p).

    Solving Σw = μ leaves entries of 1e-16 in place of zeros, and those would count as selected features.
    """
    sizes, ranges = np.abs(contrasts(rule)).max(axis=0), np.ptp(X, axis=0)
    effects = sizes * ranges
    # A feature that is constant in this sample has no scale, so its coefficient alone must decide.
    is_rounding = np.where(ranges > 0, effects <= _ROUNDING * effects.max(), sizes <= _ROUNDING * sizes.max())
    return replace(rule, coef=np.where(is_rounding, 0 if rule.coef.ndim == 1 else rule.coef[0], rule.coef))
