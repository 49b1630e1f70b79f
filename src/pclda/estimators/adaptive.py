"""This module offers Adaptive-LDA as a scikit-learn estimator. It is the classifier to try first."""

from typing import Any, Self

from sklearn.utils import check_random_state

from pclda.estimators.base import ProbabilisticClassifier, check_groups
from pclda.linear.adaptive import fit_adaptive
from pclda.linear.priors import Priors


class AdaptiveLDA(ProbabilisticClassifier):
    """A linear classifier with nothing to tune, for data whose kind of signal is unknown.

    It averages principal-component, ridge and sparse classifiers, and gives most weight to those that best predict
    held-out samples. It standardizes the features itself. Each class needs at least two samples. It keeps a
    coefficient for every feature, so it ranks features and does not select them.

    Parameters
    ----------
    cv : int, splitter or list of (train, test) row numbers, default=5
        The folds that weigh its members. A number gives that many shuffled, stratified folds, or one for each sample
        or group if there are fewer. A splitter is one of scikit-learn's, such as `GroupKFold()`.
    priors : "equal", list, dict, pandas.Series or None, default=None
        The share of each class among new samples. A list follows the order of `classes_`, and a dict or a Series is
        matched by class name. None takes the shares in y.
    random_state : int, numpy.random.RandomState or None, default=0
        Seeds the shuffling of the folds.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    coef_ : ndarray of shape (1, n_features), or (n_classes, n_features) with more than two classes
    intercept_ : ndarray of shape (1,) or (n_classes,)
    weights_ : dict
        The shares of the weight, summing to 1, that fell on "components" (a few latent factors), "ridges" (many small
        effects) and "sparse" members (few features). Data with no signal leave them near their starting values,
        0.18, 0.11 and 0.71.

    References
    ----------
    The method is this package's own, and docs/study/adaptive-lda.md gives its formulas. Its component members are
    those of Bing and Wegkamp (2023). Optimal discriminant analysis in high-dimensional latent factor models.
    Annals of Statistics 51, 1232–1257. doi:10.1214/23-AOS2289

    Examples
    --------
    >>> from pclda import AdaptiveLDA, GaussianModel
    >>> model = GaussianModel(200, size=1.5, random_state=0)
    >>> fit = AdaptiveLDA().fit(*model.sample(100))
    >>> model.risk(fit.coef_, fit.intercept_) < 0.1
    True
    >>> max(fit.weights_, key=fit.weights_.get)
    'sparse'
    """

    def __init__(self, *, cv: Any = 5, priors: Priors = None, random_state: Any = 0) -> None:
        self.cv = cv
        self.priors = priors
        self.random_state = random_state

    def fit(self, X: Any, y: Any, *, groups: Any = None) -> Self:
        """Fit the classifier to labelled samples.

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
        fitted = fit_adaptive(X, y, self.cv, rng, check_groups(groups, y), self._priors)
        self.weights_ = fitted.weights
        return self._store(fitted.rule)
