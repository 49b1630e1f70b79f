"""How a classifier's scores order the rows."""

import math
from itertools import combinations

import numpy as np

#: Scores that are unrelated to the labels fall this many standard errors below a half once in 30,000 times.
_PLAINLY = 4


def area_under_roc(scores: np.ndarray, is_positive: np.ndarray) -> float:
    """The chance that a positive scores above a negative, a tie counting half. There must be some of each.

    Written here because importing scikit-learn takes longer than most jobs.
    """
    positives, negatives = scores[is_positive], np.sort(scores[~is_positive])
    beaten = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(beaten.mean() / (2 * len(negatives)))


def run_against(scores: np.ndarray, labels: np.ndarray, n_classes: int) -> bool | None:
    """Whether the scores, (n,) or (n, classes), put some two classes in the opposite order to the predicted labels.

    None if these rows do not tell. Only the order counts, so a method may cut its scores wherever it likes.
    """
    if scores.ndim == 1 and n_classes == 2:
        scores = np.column_stack([np.zeros(len(scores)), scores])
    if scores.shape[1:] != (n_classes,):
        return False
    called = np.unique(labels)
    verdict = False if len(called) == n_classes else None
    if len(called) > 2 and np.array_equal(scores.argmax(axis=1), labels):
        return False
    for lower, higher in combinations(called, 2):
        rows = (labels == lower) | (labels == higher)
        is_higher = labels[rows] == higher
        area, n, m = area_under_roc(scores[rows, higher] - scores[rows, lower], is_higher), rows.sum(), is_higher.sum()
        if area == 0 or area < 0.5 - _PLAINLY * math.sqrt((n + 1) / (12 * m * (n - m))):
            return True
        verdict = verdict if area > 0.9 else None
    return verdict
