"""This module offers the study's `normal_scores` transform as a scikit-learn transformer."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from pclda.linear.scaling import normal_scores


class NormalScores(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Replace each sample's values by the normal quantiles of their ranks within that sample.

    Among a sample's p values, the one of rank r becomes Φ⁻¹((r − ½)/p), and tied values share their mean rank. That
    removes differences between samples in overall level, spread and skew. Nothing is learnt from other samples, so
    it cannot leak from test to training data. It makes sense only where the features share a unit, as genes do.

    Attributes
    ----------
    n_features_in_ : int
        The number of features seen by `fit`. Ranks depend on it, so `transform` requires the same features.

    Examples
    --------
    >>> from pclda import NormalScores
    >>> NormalScores().fit_transform([[5, 900, 20], [0.3, 0.2, 0.1]]).round(2)
    array([[-0.97,  0.97,  0.  ],
           [ 0.97,  0.  , -0.97]])
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Record the number and names of the features.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : ignored

        Returns
        -------
        self
        """
        validate_data(self, X, dtype=np.float64)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return the normal scores of each sample.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_features)
        """
        return normal_scores(validate_data(self, X, reset=False, dtype=np.float64))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags
