"""The slides compare with these three sparse classifiers."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state

from pclda.estimators.base import LinearClassifier, ProbabilisticClassifier, check_groups
from pclda.linear.arguments import HOLDOUT_WORDS, PENALIZED_WORDS
from pclda.linear.centroids import fit_centroids
from pclda.linear.dsda import fit_dsda
from pclda.linear.penalized import fit_penalized
from pclda.linear.priors import Priors
from pclda.linear.resampling import stratified_split
from pclda.linear.tuning import HOLDOUT_SHARE, Tuned, ValidationRows, uses_holdout


class _TunedClassifier(LinearClassifier):
    """This is the base class of the classifiers that choose one tuning value on held-out rows."""

    _words = HOLDOUT_WORDS
    #: This attribute holds the tuning value.
    _chosen = "alpha_"
    cv: Any
    random_state: Any

    def fit(self, X: Any, y: Any, *, groups: Any = None, X_holdout: Any = None, y_holdout: Any = None) -> Self:
        """Fit the classifier to labelled samples.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            The class of each sample, as numbers or text.
        groups : array-like of shape (n_samples,), default=None
            Each sample's patient or batch. Samples of one group stay together in the cross-validation.
        X_holdout : array-like of shape (n_holdout, n_features), default=None
            A sample on the scale of X to tune on, for `cv="holdout"`. Without it, half of each class is held out.
        y_holdout : array-like of shape (n_holdout,), default=None
            Its classes.

        Returns
        -------
        self
        """
        X, y = self._check_training(X, y)
        rng, groups, holdout = check_random_state(self.random_state), check_groups(groups, y), None
        if X_holdout is not None or y_holdout is not None:
            if not uses_holdout(self.cv):
                raise ValueError(f"cv={self.cv!r} uses no hold-out sample: choose cv='holdout'")
            holdout = self._check_holdout(X_holdout, y_holdout)
        elif uses_holdout(self.cv):
            held, kept = stratified_split(y, HOLDOUT_SHARE, rng, groups)
            X, y, holdout, groups = X[kept], y[kept], (X[held], y[held]), None
        tuned = self._tune(X, y, ValidationRows(self.cv, rng, groups, holdout))
        setattr(self, self._chosen, tuned.value)
        self.cv_grid_, self.cv_errors_ = tuned.candidates, tuned.errors
        return self._store(tuned.rule)

    def _tune(self, X: np.ndarray, y: np.ndarray, validation: ValidationRows) -> Tuned:
        raise NotImplementedError


class NearestShrunkenCentroids(_TunedClassifier, ProbabilisticClassifier):
    """Nearest shrunken centroids (PAMR), as in the R package pamr.

    Each class mean is shrunk towards the overall mean, which drops the features that differ little between classes.
    A sample goes to the nearest shrunken mean. Correlations between features are ignored.

    Parameters
    ----------
    threshold : float or None, default=None
        The amount of shrinkage, Δ. None tries 30 values, and takes the largest with the least cross-validated error.
    cv : int, splitter, list of (train, test) row numbers, "holdout" or None, default=None
        The folds that choose it. None is 10 shuffled, stratified folds, or as many as the smallest class has samples.
        A number gives that many stratified folds, which are shuffled only if `fit` is given `groups`.
        A splitter is one of scikit-learn's, such as `GroupKFold()`.
        "holdout" chooses it on a hold-out sample, whose rows the classifier is not fitted to.
    priors : "equal", list, dict, pandas.Series or None, default=None
        The share of each class among new samples. A list follows the order of `classes_`, and a dict or a Series is
        matched by class name. None takes the shares in y.
        Errors in tuning are weighed by them too.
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

    _chosen = "threshold_"

    def __init__(
        self, threshold: float | None = None, *, cv: Any = None, priors: Priors = None, random_state: Any = 0
    ) -> None:
        self.threshold = threshold
        self.cv = cv
        self.priors = priors
        self.random_state = random_state

    def _tune(self, X: np.ndarray, y: np.ndarray, validation: ValidationRows) -> Tuned:
        return fit_centroids(X, y, self.threshold, validation, self._priors)


class PenalizedLDA(_TunedClassifier):
    """Fisher's discriminant with an ℓ1 penalty, as in the R package penalizedLDA.

    It finds n_classes − 1 sparse directions that separate the class means, and ignores correlations between features.

    Parameters
    ----------
    alpha : float or None, default=None
        The penalty λ. None tries `alphas`, and takes the mean of those with the least cross-validated error.
    alphas : sequence of float, "R" or None, default=None
        The candidates. None is 10 equally spaced values from 0 to the largest that keeps a feature.
        "R" is the package's 10 values from 0 to 5, of which usually only 0 keeps any if there are hundreds.
    cv : int, splitter, list of (train, test) row numbers, "holdout" or None, default=None
        The folds that choose it. None is 6 shuffled, stratified folds.
        A number gives that many stratified folds, which are shuffled only if `fit` is given `groups`.
        A splitter is one of scikit-learn's, such as `GroupKFold()`.
        "holdout" chooses it on a hold-out sample, whose rows the classifier is not fitted to.
    priors : "equal", list, dict, pandas.Series or None, default=None
        The share of each class among new samples. A list follows the order of `classes_`, and a dict or a Series is
        matched by class name. None takes the shares in y.
        Errors in tuning are weighed by them too.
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
    >>> fit = PenalizedLDA().fit(*model.sample(100))
    >>> model.risk(fit.coef_, fit.intercept_) < 0.1
    True
    """

    _words = PENALIZED_WORDS

    def __init__(
        self,
        alpha: float | None = None,
        *,
        alphas: Sequence[float] | str | None = None,
        cv: Any = None,
        priors: Priors = None,
        random_state: Any = 0,
    ) -> None:
        self.alpha = alpha
        self.alphas = alphas
        self.cv = cv
        self.priors = priors
        self.random_state = random_state

    def _tune(self, X: np.ndarray, y: np.ndarray, validation: ValidationRows) -> Tuned:
        return fit_penalized(X, y, self.alpha, validation, self._priors, self.alphas)


class DSDA(_TunedClassifier):
    """Direct sparse discriminant analysis for two classes, as in the R package TULIP.

    The direction is the lasso regression of the labels on the features, so it allows for their correlations.
    The features are not rescaled: standardize them first unless they share a unit.

    Parameters
    ----------
    alpha : float or None, default=None
        The lasso's penalty λ. As in the package, the lasso is solved at glmnet's 100 default penalties, interpolated
        between them, and taken from the nearest end outside them. None takes the smallest of those penalties with the
        least cross-validated error.
    cv : int, splitter, list of (train, test) row numbers, "holdout" or None, default=None
        The folds that choose it. None is 5 shuffled folds, which are stratified only if `fit` is given `groups`.
        A number gives that many stratified folds, which are shuffled only if `fit` is given `groups`.
        A splitter is one of scikit-learn's, such as `GroupKFold()`.
        "holdout" chooses it on a hold-out sample, whose rows the classifier is not fitted to.
    priors : "equal", list, dict, pandas.Series or None, default=None
        The share of each class among new samples. A list follows the order of `classes_`, and a dict or a Series is
        matched by class name. None takes the shares in y.
        Errors in tuning are weighed by them too.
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

    def __init__(
        self, alpha: float | None = None, *, cv: Any = None, priors: Priors = None, random_state: Any = 0
    ) -> None:
        self.alpha = alpha
        self.cv = cv
        self.priors = priors
        self.random_state = random_state

    def _tune(self, X: np.ndarray, y: np.ndarray, validation: ValidationRows) -> Tuned:
        return fit_dsda(X, y, self.alpha, validation, self._priors, self._feature_names)
