"""Bing and Wegkamp's classifiers, and the ridge rule that extends them."""

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.utils import Tags, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.metaestimators import available_if

from pclda.estimators.base import LinearClassifier
from pclda.linear.gls import HOLDOUT_INTERCEPTS, fit_gls, is_centred
from pclda.linear.pcr import fit_pclda
from pclda.linear.resampling import stratified_split
from pclda.linear.ridge import fit_ridge
from pclda.linear.spectrum import Spectrum


class PCLDA(LinearClassifier):
    """Linear discriminant analysis on the leading principal components.

    Parameters
    ----------
    n_components : int or None
        The number of components. None chooses K̂ from the singular values.
    center : bool
        Whether to centre the columns. Without it there are two classes only, and no probabilities.

    Attributes
    ----------
    coef_ : array (1, p), or (n_classes, p) with more than two classes
    intercept_ : array (1,) or (n_classes,)
        With two classes, θ̂ and β̂₀ on the scale of the regression of y on X; with more, LDA's.
    n_components_ : int
        The number of components used, which is at most the rank of the data.

    References
    ----------
    Bing and Wegkamp (2023), Optimal discriminant analysis in high-dimensional latent factor models,
    Annals of Statistics.

    Examples
    --------
    >>> from pclda import PCLDA, FactorModel
    >>> X, y, _ = FactorModel(p=1000, K=5, eta=8, random_state=0).sample(100)
    >>> PCLDA().fit(X, y).n_components_
    5
    """

    def __init__(self, n_components: int | None = None, *, center: bool = True) -> None:
        self.n_components = n_components
        self.center = center

    def fit(self, X: Any, y: Any, *, X_unlabeled: Any = None) -> Self:
        """Fit to X (n, p) and y (n,). `X_unlabeled`, on the scale of X, gives the components if present."""
        X, y = self._check_training(X, y)
        basis_from = Spectrum(X if X_unlabeled is None else self._check_rows(X_unlabeled), bool(self.center))
        rule, self.n_components_ = fit_pclda(X, y, basis_from, self.n_components)
        if self.n_components_ == 0 and self.n_components != 0:
            message = "PCLDA found no component, and predicts the larger class: set n_components to keep some"
            warnings.warn(message, UserWarning, stacklevel=2)
        return self._store(rule)

    @available_if(lambda self: self.center)
    def predict_proba(self, X: Any) -> np.ndarray:
        """LDA's class probabilities, of shape (n, n_classes)."""
        return self._probabilities(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = bool(self.center)
        tags.classifier_tags.poor_score = True  # K̂ = 0 whenever min(n, p) ≤ 8
        return tags


class GLS(LinearClassifier):
    """The minimum-norm least-squares rule θ̂ = X⁺y, which interpolates when p ≥ n. Two classes.

    Parameters
    ----------
    intercept : {"loo", "naive", "holdout", "erm"} or float
        The plug-in formula on leave-one-out scores, on the training scores (inconsistent), or on a hold-out
        sample; the fewest errors on a hold-out sample; or a given number.
    center : bool or "auto"
        Whether to centre the columns. "auto" does so for "loo" alone.
    coding : {"zero_one", "plus_minus"}
        "plus_minus" fits θ̂ = X⁺(2y − 1)/2.
    holdout_size : float
        The share of each class held out, when `fit` is given no hold-out sample and needs one.
    random_state : int, RandomState or None
        Seeds that split.

    Attributes
    ----------
    coef_ : array (1, p)
    intercept_ : array (1,)

    References
    ----------
    Bing and Wegkamp (2023), Interpolating discriminant functions in high-dimensional Gaussian latent mixtures,
    Biometrika. The leave-one-out intercept is not theirs.

    Examples
    --------
    >>> from pclda import GLS, FactorModel
    >>> X, y, _ = FactorModel(p=1000, K=5, eta=8, random_state=0).sample(100)
    >>> GLS("naive").fit(X, y).intercept_.round(6)
    array([-0.5])
    """

    _two_classes_only = _may_center_itself = True

    def __init__(
        self,
        intercept: str | float = "loo",
        *,
        center: bool | str = "auto",
        coding: str = "zero_one",
        holdout_size: float = 0.5,
        random_state: Any = 0,
    ) -> None:
        self.intercept = intercept
        self.center = center
        self.coding = coding
        self.holdout_size = holdout_size
        self.random_state = random_state

    def fit(self, X: Any, y: Any, *, X_holdout: Any = None, y_holdout: Any = None) -> Self:
        """Fit to X (n, p) and y (n,). A hold-out sample must be on the scale of X."""
        X, y = self._check_training(X, y)
        holdout = None
        if X_holdout is not None or y_holdout is not None:
            holdout = self._check_holdout(X_holdout, y_holdout)
        elif self.intercept in HOLDOUT_INTERCEPTS:
            held, kept = stratified_split(y, self.holdout_size, check_random_state(self.random_state))
            X, y, holdout = X[kept], y[kept], (X[held], y[held])
        spectrum = Spectrum(X, is_centred(self.center, self.intercept))
        return self._store(fit_gls(spectrum, y, self.intercept, self.coding, holdout))

    def _check_holdout(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        if self.intercept not in HOLDOUT_INTERCEPTS:
            raise ValueError(f"intercept={self.intercept!r} uses no hold-out sample: choose 'holdout' or 'erm'")
        if X is None or y is None:
            raise ValueError("give both X_holdout and y_holdout")
        X, y = self._check_rows(X), column_or_1d(y)
        check_consistent_length(X, y)
        if not np.isin(y, self.classes_).all():
            raise ValueError("y_holdout has a label that y does not have")
        return X, (y == self.classes_[1]).astype(int)


class RidgeLDA(LinearClassifier):
    """Ridge regression of the labels, with its penalty and intercept from leave-one-out scores. Two classes.

    Parameters
    ----------
    alpha : float or None
        The penalty λ of ‖y − a − Xθ‖² + λ‖θ‖². None chooses it from `alphas`.
    alphas : sequence of float or None
        The candidates. None is 0 and 15 values from 0.01 to 32 times the mean non-zero Gram eigenvalue.

    Attributes
    ----------
    coef_ : array (1, p)
    intercept_ : array (1,)
    alpha_ : float

    Examples
    --------
    >>> from pclda import FactorModel, RidgeLDA
    >>> X, y, _ = FactorModel(p=1000, K=5, eta=8, random_state=0).sample(100)
    >>> RidgeLDA().fit(X, y).alpha_ > 0
    True
    """

    _two_classes_only = True

    def __init__(self, alpha: float | None = None, *, alphas: Sequence[float] | None = None) -> None:
        self.alpha = alpha
        self.alphas = alphas

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to X (n, p) and y (n,)."""
        X, y = self._check_training(X, y)
        alphas = self.alphas if self.alpha is None else [self.alpha]
        rule, self.alpha_ = fit_ridge(Spectrum(X, center=True), y, alphas)
        return self._store(rule)
