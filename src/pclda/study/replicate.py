"""One replicate: draw or split the data, fit each method, and measure it."""

import math
import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from pclda.errors import FitError, reason_for
from pclda.study.contracts import (
    Crash,
    DataSource,
    Evaluation,
    Fit,
    FoldByFold,
    Metric,
    NotApplicable,
    Predictions,
    Trial,
    Variant,
)

#: The most pieces into which the jackknife cuts a test cohort, so that its time is linear in the samples.
JACKKNIFE_PIECES = 500
#: Warnings that say nothing about a fit.
_FOR_PROGRAMMERS = (DeprecationWarning, PendingDeprecationWarning, FutureWarning, ImportWarning, ResourceWarning)
#: scikit-learn's searches catch a fit's error, go on without it, and quote its traceback.
_QUOTED_LACK_OF_MEMORY = re.compile(r"\n([\w.]*MemoryError\b.*)")

_Metrics = Mapping[str, Metric]


@dataclass(frozen=True)
class Experiment:
    """Everything that the numbers of a replicate depend on, but for its own number."""

    seed: int
    source: DataSource
    variants: tuple[Variant, ...]
    metrics: Mapping[str, Metric]


@dataclass
class Measurement:
    """All that was measured of one fit, on its own test rows."""

    evaluation: Evaluation
    values: dict[str, float] = field(default_factory=dict)
    #: Why each of the other metrics has no value.
    reasons: dict[str, str] = field(default_factory=dict)
    #: The metrics' warnings. They count only if this is the replicate's one fit: a fold may just have too few rows.
    warnings: list[Warning | str] = field(default_factory=list)


@dataclass
class Outcome:
    """What became of one method in one replicate."""

    values: dict[str, float] = field(default_factory=dict)
    #: Why each of the other metrics has no value.
    reasons: dict[str, str] = field(default_factory=dict)
    #: The values again in each fold, or with each piece of a test cohort left out. They give the intervals.
    pieces: list[dict[str, float]] = field(default_factory=list)
    #: One for each fold.
    measurements: list[Measurement] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    not_applicable: str | None = None
    failure: str | None = None
    #: The exception behind a failure, for `pclda replay`.
    error: BaseException | None = None

    @property
    def evaluation(self) -> list[Evaluation]:
        return [measurement.evaluation for measurement in self.measurements]

    @property
    def is_success(self) -> bool:
        return self.failure is None and self.not_applicable is None


def run_replicate(experiment: Experiment, replicate: int, cohort: Any = None) -> tuple[list[Outcome], dict[str, float]]:
    """Each variant's outcome, and the facts of the replicate's data."""
    outcomes, facts = [Outcome() for _ in experiment.variants], {}
    # A time may need another fit, so it comes last.
    metrics = dict(sorted(experiment.metrics.items(), key=lambda item: item[1].is_timing))
    with _Recorder(outcomes) as recorder:
        for trial in experiment.source.trials(experiment.seed, replicate, cohort):
            facts = trial.facts()
            for variant, outcome in zip(experiment.variants, outcomes, strict=True):
                try:
                    recorder.attempt(outcome, _fit_and_measure, trial, variant, metrics)
                except Crash as crash:
                    raise Crash(f"{variant.name}, replicate {replicate}: {crash}") from None
            trial.release()
        for outcome in outcomes:
            recorder.attempt(outcome, _combine, metrics)
    return outcomes, facts


def fit_variant(trial: Trial, variant: Variant) -> Fit:
    return variant.method.fit(trial, variant.name, **variant.params)


class _Recorder(warnings.catch_warnings):
    """Whatever goes wrong in a method is its result, and the study goes on."""

    def __init__(self, outcomes: list[Outcome]) -> None:
        super().__init__(record=False)
        self._outcomes = outcomes

    def __enter__(self) -> Any:
        super().__enter__()
        self._outcome: Outcome | None = None
        # Whatever the process's own filters are, since the results must not depend on them.
        warnings.resetwarnings()
        warnings.simplefilter("always")
        warnings.showwarning = self._note
        return self

    def attempt(self, outcome: Outcome, step: Callable[..., None], *arguments: Any) -> None:
        if not outcome.is_success:
            return
        self._outcome = outcome
        try:
            step(outcome, *arguments)
        except NotApplicable as reason:
            outcome.not_applicable = str(reason)
        except (Exception, SystemExit) as error:
            _raise_lack_of_memory(error)
            outcome.failure, outcome.error = reason_for(error), error
        self._outcome = None

    def _note(self, message: Warning | str, category: type[Warning], *place: Any, **named: Any) -> None:
        """A warning outside any fit comes from the model or the splitter, and so concerns every method."""
        if issubclass(category, _FOR_PROGRAMMERS):
            return
        _raise_lack_of_memory(message)
        first_line = str(message).strip().partition("\n")[0]
        text = f"{'' if self._outcome else 'in making the data: '}{category.__name__}: {first_line}"[:500]
        for outcome in [self._outcome] if self._outcome else self._outcomes:
            if text not in outcome.warnings:
                outcome.warnings.append(text)


def _raise_lack_of_memory(said: BaseException | str) -> None:
    if quoted := _QUOTED_LACK_OF_MEMORY.search(str(said)):
        raise MemoryError(quoted[1])


def _fit_and_measure(outcome: Outcome, trial: Trial, variant: Variant, metrics: _Metrics) -> None:
    """Nothing is asked of the fit after this, so it does not matter if the next one overwrites its state."""
    evaluation = trial.evaluate(fit_variant(trial, variant))
    evaluation.refit = partial(fit_variant, trial, variant)
    if trial.scores_are_probabilities:  # on real data they are stored, and pooled
        evaluation.freeze()
    if trial.fits_once:
        of_calls = {name: metric for name, metric in metrics.items() if metric.of_predictions}
        outcome.pieces = [_measure(of_calls, evaluation, kept).values for kept in _jackknife(evaluation)]
    outcome.measurements.append(_measure(metrics, evaluation))


def _measure(metrics: _Metrics, evaluation: Evaluation, kept: np.ndarray | None = None) -> Measurement:
    measurement, calls = Measurement(evaluation), Predictions([evaluation], kept)
    with warnings.catch_warnings(record=True) as caught:
        for name, metric in metrics.items():
            try:
                value = metric.of_predictions(calls) if metric.of_predictions else metric.of_fit(evaluation)  # type: ignore[misc]
                measurement.values[name] = _finite(name, value)
            except NotApplicable as reason:
                measurement.reasons[name] = str(reason)
    measurement.warnings = [warning.message for warning in caught]
    return measurement


def _finite(name: str, value: float) -> float:
    if not math.isfinite(value):
        raise FitError(f"{name} is not finite")
    return value


def _combine(outcome: Outcome, metrics: _Metrics) -> None:
    """Fill in the replicate's values, from its one fit or from its folds."""
    folds = outcome.measurements
    if len(folds) == 1:
        outcome.values, outcome.reasons = folds[0].values, folds[0].reasons
        for warning in folds[0].warnings:
            warnings.warn(warning, stacklevel=1)
        return
    calls, values = Predictions(outcome.evaluation), {}
    for name, metric in metrics.items():
        try:
            values[name] = _finite(name, _over_folds(name, metric, calls, folds))
        except NotApplicable as reason:
            outcome.reasons[name] = str(reason)
    outcome.values, outcome.pieces = values, [fold.values for fold in folds]


def _over_folds(name: str, metric: Metric, calls: Predictions, folds: list[Measurement]) -> float:
    """The metric of the pooled predictions if it has one, and else the mean of its values in the folds."""
    try:
        if metric.of_predictions:
            return metric.of_predictions(calls)
    except FoldByFold as demand:
        if demand.is_ranking:
            folds = _with_every_class(name, folds, calls.n_classes)
    if reason := next((fold.reasons[name] for fold in folds if name in fold.reasons), None):
        raise NotApplicable(reason)
    return sum(fold.values[name] for fold in folds) / len(folds)


def _with_every_class(name: str, folds: list[Measurement], n_classes: int) -> list[Measurement]:
    """The folds that test some of each class. The others lose whatever value this metric gave them."""
    complete = []
    for fold in folds:
        if len(np.unique(fold.evaluation.rows.y)) == n_classes:
            complete.append(fold)
        else:
            fold.values.pop(name, None)
    if not complete:
        classes = "both classes" if n_classes == 2 else "every class"
        raise NotApplicable(f"no fold has {classes}, and the scores of different fits do not compare: use fewer folds")
    return complete


def _jackknife(evaluation: Evaluation) -> Iterator[np.ndarray]:
    """Masks that each leave out one test sample, or one group of them."""
    groups = evaluation.rows.groups
    units = np.arange(len(evaluation.rows.y)) if groups is None else np.unique(groups, return_inverse=True)[1]
    pieces = units % JACKKNIFE_PIECES
    if pieces.max() > 0:
        yield from (pieces != piece for piece in range(pieces.max() + 1))
