"""These functions find a feature on a vastly larger scale than the others, such as a timestamp beside genes."""

import warnings
from collections.abc import Sequence

import numpy as np

OVERSIZED = 1e4


def column_norms(X: np.ndarray) -> np.ndarray:
    """Return the Euclidean norm of each column of X (n, p), of shape (p,)."""
    return np.sqrt(np.einsum("ij,ij->j", X, X))


def largest_ratio(norms: np.ndarray) -> float:
    """Return the largest norm divided by the median of those that are not zero."""
    positive = norms[norms > 0]
    if not len(positive):
        return 1.0
    middle = (len(positive) - 1) // 2
    return float(positive.max() / np.partition(positive, middle)[middle])


def warn_if_oversized(norms: np.ndarray, feature_names: Sequence[str] | None) -> None:
    """Warn if one feature's norm is huge. A method that does not rescale the features would use that one alone."""
    ratio = largest_ratio(norms)
    if ratio > OVERSIZED:
        column = int(norms.argmax())
        name = f"{column} (counting from 0)" if feature_names is None else repr(str(feature_names[column]))
        message = (
            f"feature {name} is on a scale {ratio:.0e} times that of a typical feature, and can swamp the others: "
            "standardize the features, or leave it out"
        )
        warnings.warn(message, UserWarning, stacklevel=3)
