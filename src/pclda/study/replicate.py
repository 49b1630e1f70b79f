"""This module runs one replicate: it gets the data, fits each method, and computes its metrics."""

import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from pclda.errors import reason_for
from pclda.study.contracts import Crash, DataSource, Evaluation, Fit, Method, Metric, NotApplicable, Trial, Variant
from pclda.study.outcome import Outcome

#: These warnings are meant for programmers, and say nothing about a fit.
_IGNORED_WARNINGS = (DeprecationWarning, PendingDeprecationWarning, FutureWarning, ImportWarning, ResourceWarning)
#: scikit-learn's searches catch a fit's error, go on without that fit, and quote its traceback.
_QUOTED_MEMORY_ERROR = re.compile(r"\n([\w.]*MemoryError\b.*)")


@dataclass(frozen=True)
class Experiment:
    """An experiment holds everything that the results of a replicate depend on, apart from the replicate's number."""

    seed: int
    source: DataSource
    variants: tuple[Variant, ...]
    metrics: Mapping[str, Metric]


def run_replicate(experiment: Experiment, replicate: int, cohort: Any = None) -> tuple[list[Outcome], dict[str, float]]:
    """Return the outcome of each variant, and the facts of the replicate's data."""
    outcomes = [experiment.source.new_outcome() for _ in experiment.variants]
    facts: dict[str, float] = {}
    # Timing a method may fit it again, so the other metrics come first.
    metrics = dict(sorted(experiment.metrics.items(), key=lambda item: item[1].is_timing))
    # A replicate must not depend on those that ran before it in the same job.
    _reset(*(variant.method for variant in experiment.variants), *metrics.values())
    with _recording_warnings(outcomes):
        for trial in experiment.source.trials(experiment.seed, replicate, cohort):
            facts = trial.facts()
            for variant, outcome in zip(experiment.variants, outcomes, strict=True):
                if outcome.is_success:
                    with _recording_problems(outcome, f"{variant.name}, replicate {replicate}"):
                        outcome.add(_evaluate(trial, variant), metrics)
            trial.release()
        for variant, outcome in zip(experiment.variants, outcomes, strict=True):
            if outcome.is_success:
                with _recording_problems(outcome, f"{variant.name}, replicate {replicate}"):
                    outcome.finish(metrics)
    return outcomes, facts


def fit_variant(trial: Trial, variant: Variant) -> Fit:
    """Fit one method, with its parameters, to the training rows of a trial."""
    return variant.method.fit(trial, variant.name, **variant.params)


def _evaluate(trial: Trial, variant: Variant) -> Evaluation:
    if trial.reuses_samples:
        # The training rows of an earlier fit are test rows now. Features that it remembered would look far too good.
        _reset(variant.method)
    evaluation = trial.evaluate(fit_variant(trial, variant))
    evaluation.refit = partial(fit_variant, trial, variant)
    return evaluation


def _reset(*parts: Method | Metric) -> None:
    for part in parts:
        if part.reset:
            part.reset()


@contextmanager
def _recording_warnings(outcomes: list[Outcome]) -> Iterator[None]:
    """Record warnings for all methods. Outside any fit, a warning comes from the data, which all methods share."""
    with warnings.catch_warnings():
        # The results must not depend on the warning filters of the process.
        warnings.resetwarnings()
        warnings.simplefilter("always")
        warnings.showwarning = partial(_record_warning, outcomes, "in making the data: ")
        yield


@contextmanager
def _recording_problems(outcome: Outcome, place: str) -> Iterator[None]:
    """Record a method's warnings and its error in its outcome, so that the study can go on."""
    show_for_all = warnings.showwarning
    warnings.showwarning = partial(_record_warning, [outcome], "")
    try:
        yield
    except NotApplicable as reason:
        outcome.not_applicable = str(reason)
    except Crash as crash:
        raise Crash(f"{place}: {crash}") from None
    except (Exception, SystemExit) as error:
        _raise_quoted_memory_error(error)
        outcome.failure, outcome.error = reason_for(error), error
    finally:
        warnings.showwarning = show_for_all


def _record_warning(
    outcomes: list[Outcome], prefix: str, message: Warning | str, category: type[Warning], *place: Any, **named: Any
) -> None:
    if issubclass(category, _IGNORED_WARNINGS):
        return
    _raise_quoted_memory_error(message)
    first_line = str(message).strip().partition("\n")[0]
    text = f"{prefix}{category.__name__}: {first_line}"[:500]
    for outcome in outcomes:
        if text not in outcome.warnings:
            outcome.warnings.append(text)


def _raise_quoted_memory_error(message: BaseException | str) -> None:
    quoted = _QUOTED_MEMORY_ERROR.search(str(message))
    if quoted:
        raise MemoryError(quoted[1])
