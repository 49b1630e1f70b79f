"""This module has the fitted linear classifier, and the ways to choose its intercept."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pclda.linear.priors import row_weights


@dataclass(frozen=True)
class LinearRule:
    """This is a fitted linear classifier.

    With two classes, `coef` has the shape (p,), and a positive score predicts class 1. With more, it has the shape
    (G, p), and the largest score wins.
    """

    coef: np.ndarray
    intercept: float | np.ndarray
    #: A two-class score this near zero counts as zero, so that the tie goes to class 0.
    tolerance: float = 0
    #: A score divided by this is the log-odds. It is None if the classifier gives no probabilities.
    log_odds_unit: float | None = None
    #: This is true if `coef` and `intercept` estimate the two-class regression of y on X, as β and β₀ do on Z.
    on_beta_scale: bool = False

    @classmethod
    def from_class_scores(cls, coef: np.ndarray, intercept: np.ndarray) -> "LinearRule":
        """Return the classifier whose class scores have the coefficients (G, p) and the intercepts (G,)."""
        if len(coef) == 2:
            return cls(coef[1] - coef[0], float(intercept[1] - intercept[0]))
        return cls(coef, intercept)

    def scores(self, X: np.ndarray) -> np.ndarray:
        """Return the scores of X (n, p), of shape (n,) with two classes and (n, G) with more."""
        scores = X @ self.coef.T + self.intercept
        if self.tolerance and scores.ndim == 1:
            scores[np.abs(scores) <= self.tolerance] = 0
        return scores

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return the predicted class of each row of X (n, p), of shape (n,)."""
        scores = self.scores(X)
        return (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        """Return the class probabilities of each row of X (n, p), of shape (n, G)."""
        if self.log_odds_unit is None:
            raise ValueError("this classifier gives no probabilities")
        scores = self.scores(X) / self.log_odds_unit
        if scores.ndim == 1:
            scores = np.column_stack([np.zeros(len(scores)), scores])
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)


def plug_in_formula(mean0: Any, mean1: Any, pi1: Any, priors: np.ndarray | None = None) -> Any:
    """Return the slides' intercept, from the mean score of each class and the share `pi1` of class 1.

    The first three arguments are numbers, or arrays that broadcast together.
    """
    return -(mean0 + mean1) / 2 + log_odds_unit(mean0, mean1, pi1) * prior_log_odds(pi1, priors)


def prior_log_odds(pi1: Any, priors: np.ndarray | None) -> Any:
    """Return the log-odds of class 1 under `priors`, or under its share `pi1` if there are no priors."""
    return np.log(pi1 / (1 - pi1) if priors is None else priors[1] / priors[0])


def log_odds_unit(mean0: Any, mean1: Any, pi1: Any) -> Any:
    """Return π₀π₁[1 − (μ₁ − μ₀)ᵀθ], the length of one unit of log-odds on the scale of the regression."""
    return pi1 * (1 - pi1) * (1 - (mean1 - mean0))


def class_means(scores: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Return the mean of `scores` (n,) in class 0 and in class 1."""
    mean0, mean1 = np.bincount(y, weights=scores) / np.bincount(y)
    return float(mean0), float(mean1)


def plug_in_intercept(scores: np.ndarray, y: np.ndarray, pi1: float, priors: np.ndarray | None = None) -> float:
    """Return the slides' intercept from `scores` (n,), their labels, and the training share `pi1` of class 1."""
    return float(plug_in_formula(*class_means(scores, y), pi1, priors))


def least_error_intercept(scores: np.ndarray, y: np.ndarray, priors: np.ndarray | None = None) -> float:
    """Return the intercept with the fewest errors. It cuts midway between two scores, at the middle of tied cuts."""
    values, position = np.unique(scores, return_inverse=True)
    # Moving the cut past a score costs an error for each 1 there, and saves one for each 0.
    errors = np.r_[0, np.cumsum(np.bincount(position, weights=(2 * y - 1) * row_weights(y, priors)))]
    cuts = np.r_[values[0] - 1, (values[:-1] + values[1:]) / 2, values[-1] + 1]
    best = cuts[errors <= errors.min() + 1e-9]
    return float(-best[len(best) // 2])
