"""The estimators' base classes check the input, accept any labels, and predict by a linear score."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, column_or_1d, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from pclda.linear.arguments import Words, check_arguments
from pclda.linear.priors import Priors
from pclda.linear.rule import LinearRule


class LinearClassifier(ClassifierMixin, BaseEstimator):
    """This is the base class of all the classifiers."""

    _two_classes_only = False
    _words: Words = {}
    priors: Any

    def decision_function(self, X: Any) -> np.ndarray:
        """Return the linear score of each sample.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,), or (n_samples, n_classes) with more than two classes
            With two classes a positive score predicts `classes_[1]`. With more, the largest score wins.
        """
        return self._current_rule().scores(self._check_rows(X))

    def predict(self, X: Any) -> np.ndarray:
        """Return the predicted class of each sample.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
            Labels from `classes_`. A tie goes to the first class.
        """
        best = self._current_rule().predict(self._check_rows(X))
        return self.classes_[best]

    def _current_rule(self) -> LinearRule:
        """Return the fitted classifier, with any change that the user has made to `coef_` and `intercept_`."""
        check_is_fitted(self)
        coef = np.asarray(self.coef_)
        return replace(self._rule, coef=coef[0] if len(self.classes_) == 2 else coef, intercept=self.intercept_)

    def _check_rows(self, X: Any) -> np.ndarray:
        return validate_data(self, X, reset=False, dtype=np.float64)

    def _check_training(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        """Return X (n, p) in double precision, and y (n,) as 0, …, G − 1. Forget any earlier fit first."""
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        classes, y = np.unique(y, return_inverse=True)
        self._priors = _in_order_of(classes, self.priors)
        check_arguments(self.get_params(deep=False) | {"priors": self._priors}, self._words)
        if len(classes) < 2:
            raise ValueError(f"{type(self).__name__} needs at least two classes, but y has only one class")
        if len(classes) > 2 and not get_tags(self).classifier_tags.multi_class:
            raise ValueError(f"Only binary classification is supported. y has {len(classes)} classes.")
        size = max(X.max(), -X.min())
        if size > 0 and not 1e-100 < size < 1e100:
            raise ValueError(f"the values of X, up to {size:.0e}, cannot be squared safely: rescale them")
        self.classes_ = classes
        return X, y

    def _check_holdout(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        """Return the hold-out sample in the same form as the training rows."""
        if X is None or y is None:
            raise ValueError("give both X_holdout and y_holdout")
        X, y = self._check_rows(X), column_or_1d(y)
        check_consistent_length(X, y)
        if not np.isin(y, self.classes_).all():
            raise ValueError("y_holdout has a label that y does not have")
        return X, np.searchsorted(self.classes_, y)

    @property
    def _feature_names(self) -> Any:
        return getattr(self, "feature_names_in_", None)

    def _store(self, rule: LinearRule) -> Self:
        self._rule = rule
        self.coef_, self.intercept_ = np.atleast_2d(rule.coef), np.atleast_1d(rule.intercept)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coef_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = not self._two_classes_only
        return tags


class ProbabilisticClassifier(LinearClassifier):
    """This is the base class of the classifiers that give class probabilities."""

    def _gives_probabilities(self) -> bool:
        return True

    @available_if(lambda self: self._gives_probabilities())
    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class for each sample.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            The columns follow `classes_`, and each row sums to 1.
        """
        return self._current_rule().probabilities(self._check_rows(X))


def _in_order_of(classes: np.ndarray, priors: Any) -> Priors:
    """Return priors that are named by class, as in a dict or a pandas Series, as a list in the order of `classes`."""
    if not hasattr(priors, "items"):
        return priors
    by_name, names = dict(priors.items()), classes.tolist()
    if len(priors) == len(names) and set(by_name) == set(names):
        return [by_name[name] for name in names]
    is_unnamed_series = not isinstance(priors, Mapping) and list(by_name) == list(range(len(priors)))
    if is_unnamed_series:
        return list(by_name.values())
    raise ValueError(
        f"priors names the classes {list(priors.keys())}, but y has {names}: "
        "name each class once, or give a plain list in that order"
    )


def check_groups(groups: Any, y: np.ndarray) -> np.ndarray | None:
    """Return the names of the groups (n,) as the codes 0, 1, …, in sorted order."""
    if groups is None:
        return None
    from pandas import factorize  # It is slow to import, and seldom needed.

    names = np.asarray(groups, dtype=object)
    if names.shape != y.shape:
        raise ValueError(f"groups must have one name for each of the {len(y)} samples, but has shape {names.shape}")
    codes = factorize(names, sort=True)[0]
    if codes.min() < 0:
        raise ValueError(f"groups has no value for sample {codes.argmin()} (counting from 0)")
    return codes
