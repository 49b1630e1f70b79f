"""This module computes a metric over the folds of one cross-validation."""

import warnings
from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import Any

import numpy as np

from pclda.study.contracts import Evaluation, Metric, NotApplicable, OfRows, Predictions
from pclda.study.metrics.scorer import ScoredClassifier, Scorer


class Average(Enum):
    """A metric is averaged over these folds if it cannot be computed from the pooled predictions."""

    ALL_FOLDS = auto()
    FOLDS_WITH_EVERY_CLASS = auto()


class PooledPredictions(Predictions):
    """These are the predictions of all the folds, one fold after another."""

    def __init__(self, folds: Sequence[Evaluation]) -> None:
        self._folds = [Predictions(fold) for fold in folds]
        super().__init__(folds[0])

    def collect(self, get: Callable[[Evaluation], np.ndarray | None], reason: str = "") -> np.ndarray:
        return np.concatenate([fold.collect(get, reason) for fold in self._folds])


def pooled_value(metric: Metric, predictions: PooledPredictions) -> float | Average:
    """Return the metric of the pooled predictions, or say over which folds it must be averaged instead."""
    if metric.of_predictions is None:
        return Average.ALL_FOLDS
    if metric.is_ranking:  # The scores of each fit have an offset of their own.
        return Average.FOLDS_WITH_EVERY_CLASS
    if isinstance(metric.of_predictions, Scorer):
        return _pooled_score(metric.of_predictions, predictions)
    return metric.of_predictions(predictions)


def _pooled_score(scorer: Scorer, predictions: PooledPredictions) -> float | Average:
    """Apply a scorer to the pooled predictions, and see from what it asks for whether they can be pooled."""
    pooled = _PooledClassifier(predictions)
    try:
        value = scorer.apply(pooled)
    except NotApplicable:
        if not pooled._needs_single_fits():
            raise
    if pooled._needs_single_fits():
        return Average.ALL_FOLDS
    if pooled._gave_scores and _depends_only_on_ranks(scorer, predictions):
        return Average.FOLDS_WITH_EVERY_CLASS
    return value


def _depends_only_on_ranks(scorer: Scorer, predictions: PooledPredictions) -> bool:
    """Return whether a scorer depends only on how the scores order the rows, as the AUC does.

    The scorer is applied to made-up probabilities, and to the same ones pulled towards the first class and towards the
    last. That keeps the order of the rows in each column, and changes everything else.
    """
    classes = np.eye(predictions.n_classes)
    odds = classes[predictions.y] + 2 * np.random.default_rng(0).random((len(predictions.y), len(classes)))
    made_up = odds / odds.sum(axis=1, keepdims=True)
    versions = made_up, (made_up + 3 * classes[0]) / 4, (made_up + 3 * classes[-1]) / 4
    try:
        with warnings.catch_warnings(action="ignore"):
            values = [scorer.apply(_PooledClassifier(predictions, probabilities)) for probabilities in versions]
    except NotApplicable:
        return False
    return bool(np.ptp(values) <= 1e-12 * np.abs(values).max())


class _PooledClassifier(ScoredClassifier):
    """This joins the fits of all the folds into one classifier, which knows only the pooled test rows.

    If it is given `made_up` probabilities, of shape (n, n_classes), its scores follow from those.
    """

    def __init__(self, predictions: PooledPredictions, made_up: np.ndarray | None = None) -> None:
        super().__init__(predictions)
        self._made_up = made_up
        self._got_other_rows = self._gave_scores = False

    def _needs_single_fits(self) -> bool:
        """Return whether the scorer asked for something that only a single fit has, such as `coef_`."""
        first_fold = ScoredClassifier(Predictions(self._predictions.evaluation))
        return self._got_other_rows or any(hasattr(first_fold, name) for name in self._missing)

    def _attribute(self, name: str) -> Any:
        raise AttributeError(name)

    def _on_other_rows(self, function: OfRows, on_test_rows: np.ndarray, X: np.ndarray) -> np.ndarray:
        self._got_other_rows = True
        raise NotApplicable("each fold has a fit of its own")

    def _decisions(self) -> np.ndarray:
        self._gave_scores = True
        if self._made_up is None:
            return self._predictions.collect(_log_odds)
        logs = np.log(self._made_up)
        return np.asarray(logs[:, 1] - logs[:, 0] if self._predictions.n_classes == 2 else logs)

    def _probabilities(self) -> np.ndarray:
        self._gave_scores = True
        return self._predictions.probabilities if self._made_up is None else self._made_up


def _log_odds(fold: Evaluation) -> np.ndarray | None:
    """Return the decision values, as log-odds if their unit is known, since each fold may have its own scale."""
    unit = fold.fit.rule.log_odds_unit if fold.fit.rule else None
    return None if fold.decisions is None else fold.decisions / (unit or 1)
