"""Which features a linear rule uses."""

from dataclasses import replace

import numpy as np

from pclda.linear.rule import LinearRule

#: A coefficient is rounding error if its feature moves the score this much less than another one does.
_ROUNDING = 1e-10


def contrasts(rule: LinearRule) -> np.ndarray:
    """The coefficients of each class less those of class 0: shape (n_classes − 1, p)."""
    return rule.coef[None] if rule.coef.ndim == 1 else rule.coef[1:] - rule.coef[0]


def without_rounding(rule: LinearRule, X: np.ndarray) -> LinearRule:
    """Solving Σw = μ leaves entries of 1e-16 in place of zeros, which would count as features that the rule needs."""
    sizes, ranges = np.abs(contrasts(rule)).max(axis=0), np.ptp(X, axis=0)
    effects = sizes * ranges
    # A feature that is constant in this sample has no scale, so its coefficient alone must decide.
    is_rounding = np.where(ranges > 0, effects <= _ROUNDING * effects.max(), sizes <= _ROUNDING * sizes.max())
    return replace(rule, coef=np.where(is_rounding, 0 if rule.coef.ndim == 1 else rule.coef[0], rule.coef))
