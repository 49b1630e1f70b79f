"""An outcome collects the metrics of one method in one replicate, or the reason why it has none."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pclda.errors import FitError
from pclda.study.contracts import Evaluation, Metric, NotApplicable, Predictions


@dataclass
class Outcome:
    """This is the result of one method in a replicate that has a single trial.

    A data source with several trials in a replicate, such as the folds of a cross-validation, supplies a subclass.
    """

    values: dict[str, float] = field(default_factory=dict)
    #: The reason why each of the other metrics has no value.
    reasons: dict[str, str] = field(default_factory=dict)
    #: One evaluation for each trial.
    evaluations: list[Evaluation] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    not_applicable: str | None = None
    failure: str | None = None
    #: The exception behind a failure, which `pclda replay` prints.
    error: BaseException | None = None

    @property
    def is_success(self) -> bool:
        return self.failure is None and self.not_applicable is None

    def add(self, evaluation: Evaluation, metrics: Mapping[str, Metric]) -> None:
        """Compute the metrics of a fit. This is called before the next fit, which may overwrite this one's state."""
        self.evaluations.append(evaluation)
        self.values, self.reasons = measure(metrics, Predictions(evaluation))

    def finish(self, metrics: Mapping[str, Metric]) -> None:
        """Combine the trials of the replicate, if there are several."""

    def store_details(self, block: Any, replicate: int, variant: int) -> None:
        """Add to a `Block` whatever is stored beside the values of the metrics."""


def measure(metrics: Mapping[str, Metric], predictions: Predictions) -> tuple[dict[str, float], dict[str, str]]:
    """Return the value of each metric that is defined for one fit, and the reason for each that is not."""
    values, reasons = {}, {}
    for name, metric in metrics.items():
        try:
            if metric.of_fit:
                values[name] = require_finite(name, metric.of_fit(predictions.evaluation))
            elif metric.of_predictions:
                values[name] = require_finite(name, metric.of_predictions(predictions))
        except NotApplicable as reason:
            reasons[name] = str(reason)
    return values, reasons


def require_finite(name: str, value: float) -> float:
    """Return the value of a metric, or raise a FitError if it is infinite or NaN."""
    if not math.isfinite(value):
        raise FitError(f"{name} is not finite")
    return value
