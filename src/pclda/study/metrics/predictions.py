"""These metrics compare the predictions for the test rows with their labels. Of two classes, class 1 is positive."""

import numpy as np

from pclda.study.contracts import NotApplicable, Predictions
from pclda.study.scores import area_under_roc


def test_error(predictions: Predictions) -> float:
    """Return the share of the test rows that are misclassified."""
    return int(np.count_nonzero(predictions.predicted != predictions.y)) / len(predictions.y)


def sensitivity(predictions: Predictions) -> float:
    """Return the share of class 1 that is classified correctly."""
    _require_two_classes(predictions)
    return _recall(predictions, 1)


def specificity(predictions: Predictions) -> float:
    """Return the share of class 0 that is classified correctly."""
    _require_two_classes(predictions)
    return _recall(predictions, 0)


def balanced_error(predictions: Predictions) -> float:
    """Return the mean of the error rates of the classes."""
    return 1 - float(np.mean([_recall(predictions, k) for k in range(predictions.n_classes)]))


def auc(predictions: Predictions) -> float:
    """Return the area under the ROC curve. With more than two classes, average it over each class against the rest."""
    columns = {1: predictions.scores} if predictions.n_classes == 2 else dict(enumerate(predictions.probabilities.T))
    if not np.bincount(predictions.y, minlength=predictions.n_classes).all():
        raise NotApplicable("a class has no test sample")
    return float(np.mean([area_under_roc(column, predictions.y == k) for k, column in columns.items()]))


def brier(predictions: Predictions) -> float:
    """Return the mean squared error of the probability of class 1. With more classes, sum it over the classes."""
    errors = (predictions.probabilities - np.eye(predictions.n_classes)[predictions.y]) ** 2
    return float(errors[:, 1].mean() if predictions.n_classes == 2 else errors.sum(axis=1).mean())


def _recall(predictions: Predictions, k: int) -> float:
    is_k = predictions.y == k
    if not is_k.any():
        raise NotApplicable("a class has no test sample")
    return float(np.mean(predictions.predicted[is_k] == k))


def _require_two_classes(predictions: Predictions) -> None:
    if predictions.n_classes > 2:
        raise NotApplicable("it is defined for two classes")
