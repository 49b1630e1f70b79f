"""These functions check what a user's classifier returns for n rows, and raise a FitError if it is wrong."""

from typing import Any

import numpy as np

from pclda.errors import FitError


def as_labels(returned: Any, n: int, n_classes: int) -> np.ndarray:
    """Return the predicted classes as integers of shape (n,)."""
    labels = np.asarray(returned)
    if labels.shape not in [(n,), (n, 1)] or not np.isin(labels, range(n_classes)).all():
        found = f"shape {labels.shape} for {n} rows, starting {labels.ravel()[:4].tolist()}"
        raise FitError(f"predict must return one of the labels 0 to {n_classes - 1} for each row; it gave {found}")
    return labels.ravel().astype(int)


def as_scores(returned: Any, n: int, n_classes: int) -> np.ndarray:
    """Return decision values of shape (n,) for two classes, and with a row for each of the n rows for more."""
    scores = np.array(returned, dtype=float)  # This is a copy, in case the classifier overwrites its array later.
    if n_classes == 2 and scores.shape == (n, 2):
        scores = scores[:, 1] - scores[:, 0]
    if scores.shape[:1] != (n,) or (n_classes == 2 and scores.size != n) or np.isnan(scores).any():
        raise FitError(f"the scores must be one number for each row; they have shape {scores.shape}, or some are NaN")
    return scores.ravel() if n_classes == 2 else scores


def are_probabilities(rows: np.ndarray) -> bool:
    """Return whether each row of an array of shape (n, n_classes) is a distribution, up to rounding."""
    return bool(np.allclose(rows.sum(axis=1), 1, atol=1e-4) and (rows > -1e-4).all())


def as_probabilities(returned: Any, n: int, n_classes: int) -> np.ndarray:
    """Return the class probabilities, of shape (n, n_classes)."""
    probabilities = np.array(returned, dtype=float)
    if probabilities.shape != (n, n_classes) or not are_probabilities(probabilities):
        raise FitError(f"predict_proba must return {n_classes} probabilities for each row, which add up to 1")
    return probabilities
