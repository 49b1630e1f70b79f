"""Compute the exact error probabilities of a linear classifier whose scores are normal within each class."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from pclda.linear.rule import LinearRule

#: This function takes coefficients (m, p), and returns `means` (G, m) and `root` (m, any). Within class k, the m scores
#: are means[k] + root @ g, with g standard normal.
ScoreLaw = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


def normal_cdf(x: float) -> float:
    """Return Φ(x), which is accurate far into the lower tail."""
    return math.erfc(-x / math.sqrt(2)) / 2


def checked_rule(coef: Any, intercept: Any, p: int, n_classes: int) -> LinearRule:
    """Return the classifier with these coefficients, which may have scikit-learn's shapes, or raise a ValueError."""
    theta, b = np.asarray(coef, dtype=float), np.asarray(intercept, dtype=float).ravel()
    is_finite = np.isfinite(theta).all() and np.isfinite(b).all()
    if n_classes == 2:
        if theta.size != p or len(b) != 1 or not is_finite:
            raise ValueError(f"a classifier needs {p} finite coefficients and one finite intercept")
        return LinearRule(theta.ravel(), float(b[0]))
    if theta.shape != (n_classes, p) or len(b) != n_classes or not is_finite:
        raise ValueError(f"each of the {n_classes} classes needs {p} finite coefficients and a finite intercept")
    return LinearRule(theta, b)


def class_errors(rule: LinearRule, law: ScoreLaw) -> np.ndarray:
    """Return the probability of misclassifying a row of each class, of shape (G,). A tie goes to the first class."""
    if rule.coef.ndim == 1:
        return _two_class_errors(rule.coef, float(rule.intercept), law)
    from pclda.models.orthant import chances_to_be_largest  # It imports SciPy, which two classes do not need.

    # What all the classes share changes no prediction, and would cost digits.
    coef, intercept = rule.coef - rule.coef[0], rule.intercept - np.max(rule.intercept)
    scale = np.abs(coef).max() or 1.0
    with np.errstate(over="ignore"):
        coef, intercept = coef / scale + 0.0, np.maximum(intercept / scale, -1e100)
    means, root = law(coef)
    # Classes with the same coefficients must have the same scores to the last bit, or they would not tie.
    first: dict[bytes, int] = {}
    twin = [first.setdefault(row.tobytes(), k) for k, row in enumerate(coef)]
    narrow_root = np.asarray(np.linalg.qr(root.T, mode="r")).T
    return 1 - chances_to_be_largest(means[:, twin] + intercept, narrow_root[twin])


def _two_class_errors(theta: np.ndarray, b: float, law: ScoreLaw) -> np.ndarray:
    scale = float(np.abs(theta).max())
    if scale == 0:
        return np.array([b > 0, b <= 0], dtype=float)
    means, (root,) = law(theta[None] / scale)  # After rescaling, the squares cannot overflow or vanish.
    mean0, mean1, sd = float(means[0, 0]) + b / scale, float(means[1, 0]) + b / scale, math.sqrt(root @ root)
    return np.array([normal_cdf(mean0 / sd), normal_cdf(-mean1 / sd)])
