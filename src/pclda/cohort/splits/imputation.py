"""This module fills in missing values, from the training rows alone."""

import numpy as np


def impute(X: np.ndarray, *others: np.ndarray) -> list[np.ndarray]:
    """Return X, of shape (n, p), and the other matrices, with each missing value set to its feature's mean in X.

    If no value is missing, the same arrays are returned. A feature that has no value in X becomes zero in all of them,
    so that no method can use it.
    """
    if not any(np.isnan(rows.sum()) for rows in (X, *others)):
        return [X, *others]
    counts = np.count_nonzero(~np.isnan(X), axis=0)
    # Measured from its least value, a constant feature stays exactly constant, and standardizes to zero.
    least = np.nan_to_num(np.fmin.reduce(X, axis=0))
    means = least + np.nansum(X - least, axis=0) / np.maximum(counts, 1)
    return [np.where(np.isnan(rows) | (counts == 0), means, rows) for rows in (X, *others)]
