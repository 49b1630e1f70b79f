"""These functions measure how well a classifier's scores order the rows."""

import math
from itertools import combinations

import numpy as np

#: The AUC of scores that are unrelated to the labels is this many standard errors below ½ once in 30,000 times.
_STANDARD_ERRORS = 4


def area_under_roc(scores: np.ndarray, is_positive: np.ndarray) -> float:
    """Return the probability that a positive row scores above a negative row, where a tie counts half.

    Both arrays have shape (n,), and both classes must occur. Importing scikit-learn for this would take longer than
    most jobs do.
    """
    positives, negatives = scores[is_positive], np.sort(scores[~is_positive])
    beaten = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(beaten.mean() / (2 * len(negatives)))


def contradict_labels(scores: np.ndarray, labels: np.ndarray, n_classes: int) -> bool | None:
    """Return whether the scores order some two classes against the predicted labels, or None if these rows do not tell.

    `scores` has shape (n,) or (n, n_classes), and `labels` has shape (n,). Only the order of the scores counts, so a
    method may use any threshold.
    """
    if scores.ndim == 1 and n_classes == 2:
        scores = np.column_stack([np.zeros(len(scores)), scores])
    if scores.shape[1:] != (n_classes,):
        return False
    predicted_classes = np.unique(labels)
    verdict = False if len(predicted_classes) == n_classes else None
    if len(predicted_classes) > 2 and np.array_equal(scores.argmax(axis=1), labels):
        return False
    for lower, higher in combinations(predicted_classes, 2):
        rows = (labels == lower) | (labels == higher)
        is_higher = labels[rows] == higher
        area, n, m = area_under_roc(scores[rows, higher] - scores[rows, lower], is_higher), rows.sum(), is_higher.sum()
        if area == 0 or area < 0.5 - _STANDARD_ERRORS * math.sqrt((n + 1) / (12 * m * (n - m))):
            return True
        verdict = verdict if area > 0.9 else None
    return verdict
