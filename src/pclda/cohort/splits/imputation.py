"""Missing values, filled in from the training rows alone."""

import numpy as np


def impute(X: np.ndarray, *others: np.ndarray) -> list[np.ndarray]:
    """X and the others, with each gap set to its gene's mean in X. Without gaps they are the same arrays.

    A gene of which X has no value becomes zero in all of them, so that no method can use it.
    """
    if not any(np.isnan(rows.sum()) for rows in (X, *others)):
        return [X, *others]
    counts = np.count_nonzero(~np.isnan(X), axis=0)
    # Measured from its least value, a constant gene stays exactly constant, and standardizes to zero.
    least = np.nan_to_num(np.fmin.reduce(X, axis=0))
    means = least + np.nansum(X - least, axis=0) / np.maximum(counts, 1)
    return [np.where(np.isnan(rows) | (counts == 0), means, rows) for rows in (X, *others)]
