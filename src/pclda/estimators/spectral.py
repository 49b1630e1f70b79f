"""This module has Bing and Wegkamp's classifiers, and the ridge classifier that extends them."""

from collections.abc import Sequence
from typing import Any, Self

from sklearn.utils import Tags, check_random_state

from pclda.estimators.base import LinearClassifier, ProbabilisticClassifier, check_groups
from pclda.linear.arguments import GLS_WORDS
from pclda.linear.gls import HOLDOUT_INTERCEPTS, fit_gls, is_centred
from pclda.linear.pcr import fit_pclda
from pclda.linear.priors import Priors
from pclda.linear.resampling import stratified_split
from pclda.linear.ridge import fit_ridge
from pclda.linear.spectrum import Spectrum
from pclda.linear.tuning import HOLDOUT_SHARE


class PCLDA(ProbabilisticClassifier):
    """Linear discriminant analysis on the leading principal components.

    It suits data in which a few strong latent factors drive both the features and the class. The features are not
    rescaled: standardize them first unless they share a unit.

    Parameters
    ----------
    n_components : int, "edge" or None, default=None
        The number of components. None estimates the number of factors, K̂, from the singular values of X.
        If that finds none, the largest class is predicted and `fit` warns. "edge" keeps weaker factors too,
        where they help to predict y. It is meant for `scores="leave_one_out"`.
    center : bool, default=True
        Whether to subtract each feature's mean. Without it there are two classes only, and no probabilities.
    scores : {"training", "leave_one_out"}, default="training"
        The component scores that set the scale and the intercept. A sample that helped to choose the components has
        larger scores than a new one will, which matters with weak factors and far more features than samples.
        "leave_one_out" scores each sample by the components of the others. With two classes, both give the same
        direction.
    priors : "equal", list, dict, pandas.Series or None, default=None
        The share of each class among new samples. A list follows the order of `classes_`, and a dict or a Series is
        matched by class name. None takes the shares in y.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    coef_ : ndarray of shape (1, n_features), or (n_classes, n_features) with more than two classes
    intercept_ : ndarray of shape (1,) or (n_classes,)
        With two classes, `coef_` and `intercept_` are on the scale of the regression of a 0/1 label on X.
        With more, they give LDA's score for each class.
    n_components_ : int
        The number of components used, which is at most the rank of the data.

    References
    ----------
    Bing and Wegkamp (2023). Optimal discriminant analysis in high-dimensional latent factor models.
    Annals of Statistics 51, 1232–1257. doi:10.1214/23-AOS2289. "leave_one_out" and "edge" are not theirs.

    Examples
    --------
    >>> from pclda import PCLDA, FactorModel
    >>> X, y, _ = FactorModel(p=1000, K=5, eta=8, random_state=0).sample(100)
    >>> PCLDA().fit(X, y).n_components_
    5
    """

    def __init__(
        self,
        n_components: int | str | None = None,
        *,
        center: bool = True,
        scores: str = "training",
        priors: Priors = None,
    ) -> None:
        self.n_components = n_components
        self.center = center
        self.scores = scores
        self.priors = priors

    def fit(self, X: Any, y: Any, *, X_unlabeled: Any = None, groups: Any = None) -> Self:
        """Fit the classifier to labelled samples.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            The class of each sample, as numbers or text.
        X_unlabeled : array-like of shape (n_unlabeled, n_features), default=None
            Further samples, on the scale of X. If given, the components come from these alone.
        groups : array-like of shape (n_samples,), default=None
            Each sample's patient or batch. "leave_one_out" then leaves out whole groups.

        Returns
        -------
        self
        """
        X, y = self._check_training(X, y)
        if X_unlabeled is not None and self.scores == "leave_one_out":
            raise ValueError("X does not help to choose components that come from X_unlabeled: use scores='training'")
        rows = X if X_unlabeled is None else self._check_rows(X_unlabeled)
        basis_from = Spectrum(rows, bool(self.center), feature_names=self._feature_names)
        rule, self.n_components_ = fit_pclda(
            X, y, basis_from, self.n_components, self.scores, self._priors, check_groups(groups, y)
        )
        return self._store(rule)

    def _gives_probabilities(self) -> bool:
        return bool(self.center)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = bool(self.center)
        tags.classifier_tags.poor_score = True  # K̂ = 0 whenever min(n, p) ≤ 8
        return tags


class GLS(LinearClassifier):
    """The minimum-norm least-squares classifier θ̂ = X⁺y, for two classes.

    With at least as many features as samples it fits the training labels exactly. The training scores then say
    nothing about where to cut, so the intercept must come from samples that the fit has not seen.

    Parameters
    ----------
    intercept : {"loo", "naive", "holdout", "erm"} or float, default="loo"
        "loo", "naive" and "holdout" use LDA's formula on leave-one-out scores, on the training scores (which is
        inconsistent), and on the scores of a hold-out sample. "erm" takes the cut with the fewest errors on a
        hold-out sample. A number is used as it is.
    center : bool or "auto", default="auto"
        Whether to subtract each feature's mean. "auto" does so for "loo" alone, since the paper does not centre.
    coding : {"zero_one", "plus_minus"}, default="zero_one"
        The labels that are regressed. "plus_minus" fits θ̂ = X⁺(2y − 1)/2.
    holdout_size : float, default=0.5
        The share of each class held out, when `fit` needs a hold-out sample and is given none.
    priors : "equal", list, dict, pandas.Series or None, default=None
        The share of each class among new samples. A list follows the order of `classes_`, and a dict or a Series is
        matched by class name. None takes the shares in y.
    random_state : int, numpy.random.RandomState or None, default=0
        Seeds that split.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The labels, sorted.
    coef_ : ndarray of shape (1, n_features)
    intercept_ : ndarray of shape (1,)

    References
    ----------
    Bing and Wegkamp (2024). Interpolating discriminant functions in high-dimensional Gaussian latent mixtures.
    Biometrika 111, 291–308. doi:10.1093/biomet/asad037. The leave-one-out intercept is not theirs.

    Examples
    --------
    >>> from pclda import GLS, FactorModel
    >>> X, y, _ = FactorModel(p=1000, K=5, eta=8, random_state=0).sample(100)
    >>> GLS("naive").fit(X, y).intercept_.round(6)
    array([-0.5])
    """

    _two_classes_only = True
    _words = GLS_WORDS

    def __init__(
        self,
        intercept: str | float = "loo",
        *,
        center: bool | str = "auto",
        coding: str = "zero_one",
        holdout_size: float = HOLDOUT_SHARE,
        priors: Priors = None,
        random_state: Any = 0,
    ) -> None:
        self.intercept = intercept
        self.center = center
        self.coding = coding
        self.holdout_size = holdout_size
        self.priors = priors
        self.random_state = random_state

    def fit(self, X: Any, y: Any, *, X_holdout: Any = None, y_holdout: Any = None, groups: Any = None) -> Self:
        """Fit the classifier to labelled samples.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            The class of each sample, as numbers or text.
        X_holdout : array-like of shape (n_holdout, n_features), default=None
            A hold-out sample on the scale of X, for the intercepts "holdout" and "erm". Without it, X is split.
        y_holdout : array-like of shape (n_holdout,), default=None
            Its classes.
        groups : array-like of shape (n_samples,), default=None
            Each sample's patient or batch. Whole groups are left out, or held out, in place of single samples.

        Returns
        -------
        self
        """
        X, y = self._check_training(X, y)
        holdout, groups = None, check_groups(groups, y)
        if X_holdout is not None or y_holdout is not None:
            if self.intercept not in HOLDOUT_INTERCEPTS:
                raise ValueError(f"intercept={self.intercept!r} uses no hold-out sample: choose 'holdout' or 'erm'")
            holdout = self._check_holdout(X_holdout, y_holdout)
        elif self.intercept in HOLDOUT_INTERCEPTS:
            held, kept = stratified_split(y, self.holdout_size, check_random_state(self.random_state), groups)
            X, y, holdout, groups = X[kept], y[kept], (X[held], y[held]), None
        spectrum = Spectrum(X, is_centred(self.center, self.intercept), feature_names=self._feature_names)
        return self._store(fit_gls(spectrum, y, self.intercept, self.coding, holdout, groups, self._priors))


class RidgeLDA(ProbabilisticClassifier):
    """Ridge regression of the labels, with its penalty, intercept and probabilities from leave-one-out scores.

    It suits a signal that is spread over many features. With more than two classes it regresses each class's
    indicator, and turns the fitted values into LDA's scores. The features are not rescaled: standardize them first
    unless they share a unit.

    Parameters
    ----------
    alpha : float or None, default=None
        The penalty λ in ‖y − a − Xθ‖² + λ‖θ‖². None takes the one of `alphas` with the least leave-one-out
        squared error.
    alphas : sequence of float or None, default=None
        The candidates. None is 0, and 15 values from 0.01 to 32 times the mean non-zero eigenvalue of XXᵀ for
        centred X.
    priors : "equal", list, dict, pandas.Series or None, default=None
        The share of each class among new samples. A list follows the order of `classes_`, and a dict or a Series is
        matched by class name. None takes the shares in y.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    coef_ : ndarray of shape (1, n_features), or (n_classes, n_features) with more than two classes
    intercept_ : ndarray of shape (1,) or (n_classes,)
    alpha_ : float
        The penalty used.

    References
    ----------
    Hastie, Buja and Tibshirani (1995). Penalized discriminant analysis. Annals of Statistics 23, 73–102.

    Examples
    --------
    >>> from pclda import FactorModel, RidgeLDA
    >>> X, y, _ = FactorModel(p=1000, K=5, eta=8, random_state=0).sample(100)
    >>> RidgeLDA().fit(X, y).alpha_ > 0
    True
    """

    def __init__(
        self, alpha: float | None = None, *, alphas: Sequence[float] | None = None, priors: Priors = None
    ) -> None:
        self.alpha = alpha
        self.alphas = alphas
        self.priors = priors

    def fit(self, X: Any, y: Any, *, groups: Any = None) -> Self:
        """Fit the classifier to labelled samples.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            The class of each sample, as numbers or text.
        groups : array-like of shape (n_samples,), default=None
            Each sample's patient or batch. Whole groups are left out in place of single samples.

        Returns
        -------
        self
        """
        X, y = self._check_training(X, y)
        alphas = self.alphas if self.alpha is None else [self.alpha]
        spectrum = Spectrum(X, center=True, feature_names=self._feature_names)
        rule, self.alpha_ = fit_ridge(spectrum, y, alphas, check_groups(groups, y), self._priors)
        return self._store(rule)
