"""This module finds the coefficients of a user's linear classifier, for its exact risk and its selected features.

The coefficients count only if they give the classifier's own predictions.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from pclda.errors import FitError
from pclda.linear.rule import LinearRule
from pclda.study.adapters.nesting import pipeline_steps
from pclda.study.contracts import OfRows


def find_rule(classifier: Any, X: np.ndarray, n_classes: int) -> LinearRule | None:
    """Return the linear rule that `coef_` and `intercept_` describe, or None if the classifier has no such attributes.

    They may be at the end of a search or of a pipeline. X, of shape (n, p), holds typical rows to try the steps on.
    """
    if hasattr(classifier, "best_estimator_"):
        return find_rule(classifier.best_estimator_, X, n_classes)
    steps = pipeline_steps(classifier)
    if steps and not hasattr(classifier, "coef_"):
        return _through_pipeline(list(steps.values()), X, n_classes)
    try:
        coef = classifier.coef_
        # The arrays are copied, in case the next fit overwrites them.
        coef = np.array(coef.toarray() if hasattr(coef, "toarray") else coef, dtype=float)
        intercept = np.array(classifier.intercept_, dtype=float)
        if n_classes > 2:
            return LinearRule(coef.reshape(n_classes, X.shape[1]), intercept.reshape(n_classes))
        # Our own estimators keep these details, so that they get the same metrics as the built-in methods.
        ours = getattr(classifier, "_rule", None)
        details: dict[str, Any] = (
            {"tolerance": ours.tolerance, "on_beta_scale": ours.on_beta_scale} if type(ours) is LinearRule else {}
        )
        return LinearRule(coef.reshape(X.shape[1]), intercept.item(), **details)
    except (AttributeError, TypeError, ValueError):
        return None


def confirmed(rule: LinearRule | None, predict: OfRows, X: np.ndarray) -> LinearRule | None:
    """Return the rule if it agrees with `predict` on X, of shape (n, p), and close to its boundaries. Else None."""
    if rule is None:
        return None
    scores = rule.scores(X)
    if not np.isfinite(scores).all():
        raise FitError("coef_ or intercept_ is not finite")
    X = np.vstack([X, _beside_boundary(rule, X, scores)])
    return rule if np.array_equal(predict(X), rule.predict(X)) else None


def _beside_boundary(rule: LinearRule, X: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Return the rows of X, each moved to just one side of the boundary between its two most likely classes."""
    if scores.ndim == 1:
        normals, margins = np.broadcast_to(rule.coef, X.shape), scores
    else:
        second, first = np.argsort(scores, axis=1)[:, -2:].T
        normals, margins = rule.coef[first] - rule.coef[second], np.ptp(np.sort(scores, axis=1)[:, -2:], axis=1)
    lengths = np.einsum("ij,ij->i", normals, normals)
    near = 1e-3 * np.abs(margins).mean() * (-1) ** np.arange(len(X))
    can_move = (lengths > 0) & (near != 0)
    return np.asarray(X[can_move] + ((near - margins)[can_move] / lengths[can_move])[:, None] * normals[can_move])


def _through_pipeline(steps: list[Any], X: np.ndarray, n_classes: int) -> LinearRule | None:
    """Return the linear rule of a whole pipeline, or None unless every step is an affine map on X, of shape (n, p)."""
    if len(steps) == 1:
        return find_rule(steps[0], X, n_classes)
    if hasattr(steps[0], "fit_resample"):  # Such a step acts only in training.
        return _through_pipeline(steps[1:], X, n_classes)
    # A step may want named columns, or refuse the rows on which it is tried. The pipeline then has no rule.
    with suppress(AttributeError, IndexError, KeyError, TypeError, ValueError):
        transformed = _transform(steps[0], X)
        inner = _through_pipeline(steps[1:], transformed, n_classes)
        if inner is None:
            return None
        scores = transformed @ inner.coef.T
        tolerance = 1e-9 * np.abs(scores).max()
        midpoints = _transform(steps[0], (X + X[::-1]) / 2) @ inner.coef.T
        if np.abs(midpoints - (scores + scores[::-1]) / 2).max() > tolerance:
            return None
        for coef in _coefficients_on_input(steps[0], inner.coef, X):
            offsets = scores - X @ coef.T
            if np.ptp(offsets, axis=0).max() <= tolerance:
                return LinearRule(coef, inner.intercept + offsets.mean(axis=0), inner.tolerance)
    return None


def _coefficients_on_input(step: Any, coef: np.ndarray, X: np.ndarray) -> Iterator[np.ndarray]:
    """Yield guesses at the coefficients on an affine step's input, given those on its output, quickest first.

    Each has shape (p,) or (n_classes, p). The last one is slow, but right for any affine step.
    """
    p, origin = X.shape[1], X[:1]
    at_origin = _transform(step, origin)[0]
    if hasattr(step, "get_support"):
        spread = np.zeros((*coef.shape[:-1], p))
        spread[..., step.get_support()] = coef
        yield spread
    if np.shape(getattr(step, "components_", [])) == (coef.shape[-1], p):
        yield coef @ step.components_
    increment = np.maximum(np.ptp(X, axis=0), 1e-6 * np.abs(X).max() or 1)
    if len(at_origin) == p:  # The step may rescale each feature separately.
        yield coef * (_transform(step, origin + increment)[0] - at_origin) / increment
    slopes = []
    for features in np.array_split(np.arange(p), -(-p // 200)):
        moved = np.repeat(origin, len(features), axis=0)
        moved[np.arange(len(features)), features] += increment[features]
        slopes.append(coef @ (_transform(step, moved) - at_origin).T / increment[features])
    yield np.concatenate(slopes, axis=-1)


def _transform(step: Any, X: np.ndarray) -> np.ndarray:
    return np.asarray(step.transform(X.copy()), dtype=float)
