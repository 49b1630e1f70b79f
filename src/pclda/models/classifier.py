"""Give a model's Bayes classifier the methods and attributes of a fitted scikit-learn estimator."""

from typing import Any

import numpy as np

from pclda.linear.rule import LinearRule


def bayes_rule(coef: np.ndarray, means: np.ndarray, priors: np.ndarray) -> LinearRule:
    """Return the Bayes classifier for normal classes with the `means` μₖ (G, p). `coef` has the rows Σ⁻¹μₖ (G, p)."""
    rule = LinearRule.from_class_scores(coef, np.log(priors) - np.sum(coef * means, axis=1) / 2)
    return LinearRule(rule.coef, rule.intercept, log_odds_unit=1.0)


class BayesClassifier:
    """The best classifier of a model.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    coef_ : ndarray of shape (1, p), or (n_classes, p) with more than two classes
    intercept_ : ndarray of shape (1,) or (n_classes,)
    """

    def __init__(self, rule: LinearRule) -> None:
        self._rule = rule
        self.classes_ = np.arange(2 if rule.coef.ndim == 1 else len(rule.coef))
        self.coef_, self.intercept_ = np.atleast_2d(rule.coef), np.atleast_1d(rule.intercept)

    def decision_function(self, X: Any) -> np.ndarray:
        """Return the log-odds of class 1 (n,) for the rows of X (n, p), or with more classes their scores (n, G)."""
        return self._rule.scores(self._check_rows(X))

    def predict(self, X: Any) -> np.ndarray:
        """Return the most probable class of each row of X (n, p), of shape (n,)."""
        return self._rule.predict(self._check_rows(X))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the true class probabilities of each row of X (n, p), of shape (n, n_classes)."""
        return self._rule.probabilities(self._check_rows(X))

    def _check_rows(self, X: Any) -> np.ndarray:
        rows, p = np.asarray(X, dtype=float), self.coef_.shape[1]
        if rows.ndim != 2 or rows.shape[1] != p or not np.isfinite(rows).all():
            raise ValueError(f"X must be a matrix of finite numbers with {p} columns")
        return rows
