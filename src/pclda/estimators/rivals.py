"""The three sparse classifiers that the slides compare with, tuned as their R packages tune them."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state

from pclda.estimators.base import LinearClassifier
from pclda.linear.centroids import fit_centroids
from pclda.linear.dsda import fit_dsda
from pclda.linear.penalized import fit_penalized
from pclda.linear.tuning import Tuned


class _CrossValidated(LinearClassifier):
    def _store_tuned(self, tuned: Tuned, attribute: str) -> Self:
        setattr(self, attribute, tuned.value)
        self.cv_grid_, self.cv_errors_ = tuned.grid, tuned.errors
        return self._store(tuned.rule)


class NearestShrunkenCentroids(_CrossValidated):
    """PAMR (Tibshirani, Hastie, Narasimhan and Chu, 2002), as in the R package pamr.

    Parameters
    ----------
    threshold : float or None
        The shrinkage Δ. None cross-validates 30 values, and takes the largest of least error.
    cv : as in scikit-learn, or None
        None is min(10, smallest class) shuffled, stratified folds.
    random_state : int, RandomState or None
        Seeds those folds.

    Attributes
    ----------
    coef_, intercept_ : arrays (1, p) and (1,), or one row a class with more than two
    threshold_ : float
    cv_grid_, cv_errors_ : arrays, or None
        The candidates and their error rates.

    Examples
    --------
    >>> from pclda import NearestShrunkenCentroids
    >>> fit = NearestShrunkenCentroids(0.1).fit([[0, 1], [1, 0], [5, 1], [6, 0]], ["a", "a", "b", "b"])
    >>> fit.predict([[4, 0]]).tolist()
    ['b']
    """

    def __init__(self, threshold: float | None = None, *, cv: Any = None, random_state: Any = 0) -> None:
        self.threshold = threshold
        self.cv = cv
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to X (n, p) and y (n,)."""
        X, y = self._check_training(X, y)
        tuned = fit_centroids(X, y, self.threshold, self.cv, check_random_state(self.random_state))
        return self._store_tuned(tuned, "threshold_")

    def predict_proba(self, X: Any) -> np.ndarray:
        """Class probabilities, of shape (n, n_classes)."""
        return self._probabilities(X)


class PenalizedLDA(_CrossValidated):
    """ℓ1-penalized Fisher discriminant (Witten and Tibshirani, 2011), as in the R package penalizedLDA.

    With G classes it uses G − 1 directions.

    Parameters
    ----------
    alpha : float or None
        The penalty λ. None cross-validates `alphas`, and takes the mean of those of least error.
    alphas : sequence of float or None
        None is the package's 10 values from 0 to 5. For large p, usually only 0 keeps any feature.
    cv : as in scikit-learn, or None
        None is 6 shuffled, stratified folds.
    random_state : int, RandomState or None
        Seeds those folds.

    Attributes
    ----------
    coef_, intercept_ : arrays (1, p) and (1,), or one row a class with more than two
    alpha_ : float
    cv_grid_, cv_errors_ : arrays, or None
        The candidates and their mean number of errors a fold.
    """

    def __init__(
        self,
        alpha: float | None = None,
        *,
        alphas: Sequence[float] | None = None,
        cv: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.alpha = alpha
        self.alphas = alphas
        self.cv = cv
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to X (n, p) and y (n,)."""
        X, y = self._check_training(X, y)
        tuned = fit_penalized(X, y, self.alpha, self.cv, check_random_state(self.random_state), self.alphas)
        return self._store_tuned(tuned, "alpha_")


class DSDA(_CrossValidated):
    """Direct sparse discriminant analysis (Mai, Zou and Yuan, 2012), as in the R package TULIP. Two classes.

    Parameters
    ----------
    alpha : float or None
        The lasso's λ. As in the package, β is interpolated between the points of glmnet's default grid, and
        taken from its nearest end outside it. None cross-validates, and takes the smallest of least error.
    cv : as in scikit-learn, or None
        None is 5 shuffled folds, not stratified.
    random_state : int, RandomState or None
        Seeds those folds.

    Attributes
    ----------
    coef_, intercept_ : arrays (1, p) and (1,)
    alpha_ : float
    cv_grid_, cv_errors_ : arrays, or None
        The candidates and their mean error rates.
    """

    _two_classes_only = True

    def __init__(self, alpha: float | None = None, *, cv: Any = None, random_state: Any = 0) -> None:
        self.alpha = alpha
        self.cv = cv
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to X (n, p) and y (n,)."""
        X, y = self._check_training(X, y)
        tuned = fit_dsda(X, y, self.alpha, self.cv, check_random_state(self.random_state))
        return self._store_tuned(tuned, "alpha_")
