"""These functions turn a regression's held-out scores into a classifier with probabilities."""

from dataclasses import replace

import numpy as np

from pclda.linear.priors import row_weights
from pclda.linear.rule import LinearRule


def centred_indicators(y: np.ndarray, n_classes: int) -> np.ndarray:
    """Return the 0/1 indicator of each class, less its mean, of shape (n, G)."""
    indicators = np.eye(n_classes)[y]
    return indicators - indicators.mean(axis=0)


def discriminant(scores: np.ndarray, y: np.ndarray, shares: np.ndarray, priors: np.ndarray | None) -> LinearRule:
    """Return LDA as a classifier of `scores` (n, G), which are held-out predictions of the centred class indicators.

    For least squares, LDA's coefficients are those of the regression times the inverse of its residual covariance.
    Unlike taking the largest score, this finds a class that lies between two others. Unlike LDA fitted to the scores
    themselves, it cannot reverse scores that are worse than chance. `shares` (G,) are the classes' shares of the
    training rows.
    """
    n, n_classes = scores.shape
    targets = np.eye(n_classes) - np.bincount(y) / n
    offset = scores.mean(axis=0)
    residuals = targets[y] - (scores - offset)
    covariance = residuals.T @ residuals / n
    # With few rows for each free entry of that covariance, shrink towards taking the largest score.
    free_entries = n_classes * (n_classes - 1) / 2 - 1
    shrinkage = 10 * free_entries / (n + 10 * free_entries)
    variance = np.trace(covariance) / (n_classes - 1)
    covariance = (1 - shrinkage) * covariance + (shrinkage * variance + 1e-9) * np.eye(n_classes)
    # The indicators and the scores sum to zero in each row. Adding 1 makes the matrix regular and changes no solution.
    coef = np.linalg.solve(covariance + 1, targets.T).T
    means = np.array([scores[y == k].mean(axis=0) for k in range(n_classes)]) - offset
    halfway = offset + ((1 - shrinkage) * means + shrinkage * targets) / 2
    intercept = (1 - shrinkage) * np.log(shares) - np.sum(coef * halfway, axis=1)
    return LinearRule.from_class_scores(coef, intercept if priors is None else intercept + np.log(priors / shares))


def with_probabilities(rule: LinearRule, scores: np.ndarray, y: np.ndarray, priors: np.ndarray | None) -> LinearRule:
    """Return the classifier with the `log_odds_unit` that maximizes the likelihood of y, given the priors.

    `scores` are its held-out scores, of shape (n,) or (n, G). Each row counts as being of another class with
    probability 1/(n + 2). That keeps the probabilities away from 0 and 1 when no row is misclassified.
    """
    if scores.ndim == 1:
        scores = np.column_stack([np.zeros(len(y)), scores])
    gaps = (scores - scores.max(axis=1, keepdims=True)).T
    if not gaps.any():
        return replace(rule, log_odds_unit=1.0)
    typical, mislabelled = -gaps.mean(), 1 / (len(y) + 2)
    own = gaps[y, np.arange(len(y))]
    weights = row_weights(y, priors)
    observed = np.sum(weights * ((1 - mislabelled) * own + mislabelled * (gaps.sum(axis=0) - own) / (len(gaps) - 1)))
    # At the maximum the expected score equals the observed one. It falls as the unit grows, so bisection works.
    low, high = np.log(1e-6 * typical), np.log(1e6 * typical)
    for _ in range(30):
        middle = (low + high) / 2
        odds = np.exp(gaps / np.exp(middle))
        expected = np.sum(weights * odds * gaps / odds.sum(axis=0))
        low, high = (middle, high) if expected > observed else (low, middle)
    return replace(rule, log_odds_unit=float(np.exp(middle)))
