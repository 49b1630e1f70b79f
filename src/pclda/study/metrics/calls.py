"""Metrics of the calls on the test rows. With two classes, class 1 is the positive one."""

import numpy as np

from pclda.study.contracts import NotApplicable, Predictions, share_wrong
from pclda.study.scores import area_under_roc


def test_error(calls: Predictions) -> float:
    return share_wrong(calls.predicted, calls.y)


def sensitivity(calls: Predictions) -> float:
    _require_two_classes(calls)
    return _recall(calls, 1)


def specificity(calls: Predictions) -> float:
    _require_two_classes(calls)
    return _recall(calls, 0)


def balanced_error(calls: Predictions) -> float:
    return 1 - float(np.mean([_recall(calls, k) for k in range(calls.n_classes)]))


def auc(calls: Predictions) -> float:
    """With more than two classes, the mean over the classes of each one against the rest."""
    columns = {1: calls.scores} if calls.n_classes == 2 else dict(enumerate(calls.probabilities.T))
    if not np.bincount(calls.y, minlength=calls.n_classes).all():
        raise NotApplicable("a class has no test sample")
    return float(np.mean([area_under_roc(column, calls.y == k) for k, column in columns.items()]))


def brier(calls: Predictions) -> float:
    """As scikit-learn's: with two classes the squared error of class 1's probability, with more the sum over them."""
    errors = (calls.probabilities - np.eye(calls.n_classes)[calls.y]) ** 2
    return float(errors[:, 1].mean() if calls.n_classes == 2 else errors.sum(axis=1).mean())


def _recall(calls: Predictions, k: int) -> float:
    if not (is_k := calls.y == k).any():
        raise NotApplicable("a class has no test sample")
    return float(np.mean(calls.predicted[is_k] == k))


def _require_two_classes(calls: Predictions) -> None:
    if calls.n_classes > 2:
        raise NotApplicable("it is defined for two classes")
