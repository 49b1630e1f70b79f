"""This module collects the metrics of one method in one replicate on real data, and what their intervals need."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from pclda.cohort.splits.evaluation import SplitEvaluation
from pclda.cohort.splits.pooling import Average, PooledPredictions, pooled_value
from pclda.errors import reason_for
from pclda.study.block import Block
from pclda.study.contracts import Evaluation, Metric, NotApplicable, Predictions
from pclda.study.outcome import Outcome, measure, require_finite

#: The jackknife cuts a test cohort into at most this many pieces, so that its time is linear in the sample size.
JACKKNIFE_PIECES = 500


@dataclass
class _Fold:
    """This holds the metrics of one fit on its own test rows."""

    evaluation: SplitEvaluation
    values: dict[str, float]
    reasons: dict[str, str]
    warnings: list[Warning | str]


@dataclass
class SplitOutcome(Outcome):
    """This is the result of one method on one split, on a test cohort, or over the folds of a cross-validation."""

    uses_jackknife: bool = False
    #: The metrics in each fold, or with each piece of a test cohort left out.
    pieces: list[dict[str, float]] = field(default_factory=list)
    _folds: list[_Fold] = field(default_factory=list)

    def add(self, evaluation: Evaluation, metrics: Mapping[str, Metric]) -> None:
        assert isinstance(evaluation, SplitEvaluation)
        self.evaluations.append(evaluation)
        if self.uses_jackknife:
            of_predictions = {name: metric for name, metric in metrics.items() if metric.of_predictions}
            with warnings.catch_warnings(action="ignore"):
                self.pieces = [measure(of_predictions, subset)[0] for subset in _jackknife(evaluation)]
        with warnings.catch_warnings(record=True) as caught:
            values, reasons = measure(metrics, Predictions(evaluation))
        self._folds.append(_Fold(evaluation, values, reasons, [warning.message for warning in caught]))

    def finish(self, metrics: Mapping[str, Metric]) -> None:
        if len(self._folds) == 1:
            self.values, self.reasons = self._folds[0].values, self._folds[0].reasons
            # The warnings of a metric count only here, since one fold of many may just have too few rows.
            for warning in self._folds[0].warnings:
                warnings.warn(warning, stacklevel=1)
            return
        predictions = PooledPredictions(self.evaluations)
        for name, metric in metrics.items():
            try:
                value = pooled_value(metric, predictions)
                self.values[name] = require_finite(
                    name, self._mean(name, value) if isinstance(value, Average) else value
                )
            except NotApplicable as reason:
                self.reasons[name] = str(reason)
        self.pieces = [fold.values for fold in self._folds]

    def store_details(self, block: Block, replicate: int, variant: int) -> None:
        n_missing = len(self.pieces) - block.pieces.shape[1]
        if n_missing > 0:
            block.pieces = np.pad(block.pieces, [(0, 0), (0, n_missing), (0, 0), (0, 0)], constant_values=np.nan)
        for number, piece in enumerate(self.pieces):
            block.pieces[replicate - block.first, number, variant] = [piece.get(name, np.nan) for name in block.metrics]
        earlier = [block.predictions[variant]] if variant in block.predictions else []
        block.predictions[variant] = np.concatenate([*earlier, self._prediction_rows(replicate)])
        for fold in self._folds:
            rows = fold.evaluation.coefficient_rows()
            if rows is not None:
                block.coefficients[variant] = block.coefficients.get(variant, 0) + rows

    def _mean(self, name: str, over: Average) -> float:
        """Return the mean of a metric over the folds."""
        folds = self._folds if over is Average.ALL_FOLDS else self._folds_with_every_class(name)
        for fold in folds:
            if name in fold.reasons:
                raise NotApplicable(fold.reasons[name])
        return sum(fold.values[name] for fold in folds) / len(folds)

    def _folds_with_every_class(self, name: str) -> list[_Fold]:
        """Return the folds whose test rows have every class, and remove this metric from the others."""
        complete, n_classes = [], self.evaluations[0].trial.n_classes
        for fold in self._folds:
            if len(np.unique(fold.evaluation.rows.y)) == n_classes:
                complete.append(fold)
            else:
                fold.values.pop(name, None)
        if not complete:
            classes = "both classes" if n_classes == 2 else "every class"
            raise NotApplicable(
                f"no fold has {classes}, and the scores of different fits do not compare: use fewer folds"
            )
        return complete

    def _prediction_rows(self, replicate: int) -> np.ndarray:
        """Return this replicate's rows of `Block.predictions`, in the order of the samples."""
        tables = []
        for number, fold in enumerate(self._folds, start=1):
            evaluation, n = fold.evaluation, len(fold.evaluation.predicted)
            scores = np.full((n, 1 + evaluation.trial.n_classes), np.nan)
            try:
                evaluation.fill_scores(scores)
            except (Exception, SystemExit) as error:  # The predicted classes are valid without the scores.
                cause = error if isinstance(error, NotApplicable) else reason_for(error)
                self.warnings = list(dict.fromkeys([*self.warnings, f"scores left out: {cause}"]))
            place = np.tile([replicate, number], (n, 1))
            tables.append(np.column_stack([place, evaluation.samples, evaluation.predicted, scores]))
        rows = np.concatenate(tables)
        return rows[np.argsort(rows[:, 2], kind="stable")]


class _Subset(Predictions):
    """These are the predictions for the test rows that a mask of shape (n,) selects."""

    def __init__(self, evaluation: Evaluation, is_kept: np.ndarray) -> None:
        self._is_kept = is_kept
        super().__init__(evaluation)

    def collect(self, get: Callable[[Evaluation], np.ndarray | None], reason: str = "") -> np.ndarray:
        return np.asarray(super().collect(get, reason)[self._is_kept])


def _jackknife(evaluation: Evaluation) -> Iterator[Predictions]:
    """Yield the predictions with each test sample left out in turn, or each group of samples."""
    groups = evaluation.rows.groups
    units = np.arange(len(evaluation.rows.y)) if groups is None else np.unique(groups, return_inverse=True)[1]
    pieces = units % JACKKNIFE_PIECES
    if pieces.max() > 0:
        for piece in range(pieces.max() + 1):
            yield _Subset(evaluation, pieces != piece)
