"""The three sparse classifiers that the slides compare with, tuned as their R packages tune them."""

from collections.abc import Sequence
from typing import Any, Self

from sklearn.utils import check_random_state

from pclda.estimators.base import LinearClassifier, ProbabilisticClassifier, check_groups
from pclda.linear.centroids import fit_centroids
from pclda.linear.dsda import fit_dsda
from pclda.linear.penalized import fit_penalized
from pclda.linear.tuning import Tuned


class _CrossValidated(LinearClassifier):
    def _store_tuned(self, tuned: Tuned, attribute: str) -> Self:
        setattr(self, attribute, tuned.value)
        self.cv_grid_, self.cv_errors_ = tuned.candidates, tuned.errors
        return self._store(tuned.rule)


class NearestShrunkenCentroids(_CrossValidated, ProbabilisticClassifier):
    """Nearest shrunken centroids (PAMR), as in the R package pamr.

    Each class mean is shrunk towards the overall mean, which drops the features that differ little between classes.
    A sample goes to the nearest shrunken mean. Correlations between features are ignored.

    Parameters
    ----------
    threshold : float or None, default=None
        The amount of shrinkage, Δ. None tries 30 values, and takes the largest with the least cross-validated error.
    cv : int, splitter, list of (train, test) row numbers, or None, default=None
        The folds that choose it. None is 10 shuffled, stratified folds, or as many as the smallest class has samples.
        A number gives that many stratified folds, which are shuffled only if `fit` is given `groups`.
        A splitter is one of scikit-learn's, such as `GroupKFold()`.
    random_state : int, numpy.random.RandomState or None, default=0
        Seeds the shuffling of the folds.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    coef_ : ndarray of shape (1, n_features), or (n_classes, n_features) with more than two classes
    intercept_ : ndarray of shape (1,) or (n_classes,)
    threshold_ : float
        The shrinkage used.
    cv_grid_, cv_errors_ : ndarray of shape (30,), or None if `threshold` was given
        The candidates and their cross-validated error rates.

    References
    ----------
    Tibshirani, Hastie, Narasimhan and Chu (2002). Diagnosis of multiple cancer types by shrunken centroids of gene
    expression. Proceedings of the National Academy of Sciences 99, 6567–6572.

    Examples
    --------
    >>> from pclda import GaussianModel, NearestShrunkenCentroids
    >>> model = GaussianModel(200, size=1.5, random_state=0)
    >>> fit = NearestShrunkenCentroids().fit(*model.sample(100))
    >>> model.risk(fit.coef_, fit.intercept_) < 0.1
    True
    """

    def __init__(self, threshold: float | None = None, *, cv: Any = None, random_state: Any = 0) -> None:
        self.threshold = threshold
        self.cv = cv
        self.random_state = random_state

    def fit(self, X: Any, y: Any, *, groups: Any = None) -> Self:
        """Fit the rule to labelled samples.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            The class of each sample, as numbers or text.
        groups : array-like of shape (n_samples,), default=None
            Each sample's patient or batch. Samples of one group stay together in the cross-validation.

        Returns
        -------
        self
        """
        X, y = self._check_training(X, y)
        rng = check_random_state(self.random_state)
        tuned = fit_centroids(X, y, self.threshold, self.cv, rng, groups=check_groups(groups, y))
        return self._store_tuned(tuned, "threshold_")


class PenalizedLDA(_CrossValidated):
    """Fisher's discriminant with an ℓ1 penalty, as in the R package penalizedLDA.

    It finds n_classes − 1 sparse directions that separate the class means, and ignores correlations between features.

    Parameters
    ----------
    alpha : float or None, default=None
        The penalty λ. None tries `alphas`, and takes the mean of those with the least cross-validated error.
    alphas : sequence of float or None, default=None
        The candidates. None is the package's 10 values from 0 to 5. With many features, usually only 0 keeps any.
    cv : int, splitter, list of (train, test) row numbers, or None, default=None
        The folds that choose it. None is 6 shuffled, stratified folds.
        A number gives that many stratified folds, which are shuffled only if `fit` is given `groups`.
        A splitter is one of scikit-learn's, such as `GroupKFold()`.
    random_state : int, numpy.random.RandomState or None, default=0
        Seeds the shuffling of the folds.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    coef_ : ndarray of shape (1, n_features), or (n_classes, n_features) with more than two classes
    intercept_ : ndarray of shape (1,) or (n_classes,)
    alpha_ : float
        The penalty used.
    cv_grid_, cv_errors_ : ndarray of shape (n_candidates,), or None if `alpha` was given
        The candidates and their mean number of errors in a fold.

    References
    ----------
    Witten and Tibshirani (2011). Penalized classification using Fisher's linear discriminant. Journal of the Royal
    Statistical Society B 73, 753–772.

    Examples
    --------
    >>> from pclda import GaussianModel, PenalizedLDA
    >>> model = GaussianModel(200, size=1.5, random_state=0)
    >>> fit = PenalizedLDA(alphas=[0, 0.05, 0.1, 0.2]).fit(*model.sample(100))
    >>> model.risk(fit.coef_, fit.intercept_) < 0.1
    True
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

    def fit(self, X: Any, y: Any, *, groups: Any = None) -> Self:
        """Fit the rule to labelled samples.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            The class of each sample, as numbers or text.
        groups : array-like of shape (n_samples,), default=None
            Each sample's patient or batch. Samples of one group stay together in the cross-validation.

        Returns
        -------
        self
        """
        X, y = self._check_training(X, y)
        rng = check_random_state(self.random_state)
        tuned = fit_penalized(X, y, self.alpha, self.cv, rng, self.alphas, groups=check_groups(groups, y))
        return self._store_tuned(tuned, "alpha_")


class DSDA(_CrossValidated):
    """Direct sparse discriminant analysis for two classes, as in the R package TULIP.

    The direction is the lasso regression of the labels on the features, so it allows for their correlations.
    The features are not rescaled: standardize them first unless they share a unit.

    Parameters
    ----------
    alpha : float or None, default=None
        The lasso's penalty λ. As in the package, the lasso is solved at glmnet's 100 default penalties, interpolated
        between them, and taken from the nearest end outside them. None takes the smallest of those penalties with the
        least cross-validated error.
    cv : int, splitter, list of (train, test) row numbers, or None, default=None
        The folds that choose it. None is 5 shuffled folds, which are stratified only if `fit` is given `groups`.
        A number gives that many stratified folds, which are shuffled only if `fit` is given `groups`.
        A splitter is one of scikit-learn's, such as `GroupKFold()`.
    random_state : int, numpy.random.RandomState or None, default=0
        Seeds the shuffling of the folds.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The labels, sorted.
    coef_ : ndarray of shape (1, n_features)
    intercept_ : ndarray of shape (1,)
    alpha_ : float
        The penalty used.
    cv_grid_, cv_errors_ : ndarray of shape (n_candidates,), or None if `alpha` was given
        The candidates and their mean error rates over the folds.

    References
    ----------
    Mai, Zou and Yuan (2012). A direct approach to sparse discriminant analysis in ultra-high dimensions.
    Biometrika 99, 29–42.

    Examples
    --------
    >>> from pclda import DSDA, GaussianModel
    >>> model = GaussianModel(200, size=1.5, random_state=0)
    >>> fit = DSDA().fit(*model.sample(100))
    >>> model.risk(fit.coef_, fit.intercept_) < 0.1
    True
    """

    _two_classes_only = True

    def __init__(self, alpha: float | None = None, *, cv: Any = None, random_state: Any = 0) -> None:
        self.alpha = alpha
        self.cv = cv
        self.random_state = random_state

    def fit(self, X: Any, y: Any, *, groups: Any = None) -> Self:
        """Fit the rule to labelled samples.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            The class of each sample, as numbers or text.
        groups : array-like of shape (n_samples,), default=None
            Each sample's patient or batch. Samples of one group stay together in the cross-validation.

        Returns
        -------
        self
        """
        X, y = self._check_training(X, y)
        rng, groups = check_random_state(self.random_state), check_groups(groups, y)
        tuned = fit_dsda(X, y, self.alpha, self.cv, rng, groups=groups, feature_names=self._feature_names)
        return self._store_tuned(tuned, "alpha_")
