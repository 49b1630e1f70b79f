"""These classes describe a metric, and the predictions from which many metrics are computed."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from pclda.study.contracts.applicability import Need, NotApplicable
from pclda.study.contracts.trial import Evaluation


class Predictions:
    """This holds the true labels `y` of n test rows, and a classifier's outputs on them."""

    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation, self.n_classes = evaluation, evaluation.trial.n_classes
        self.y = self.collect(lambda each: each.rows.y)
        self.predicted = self.collect(lambda each: each.predicted)

    @property
    def scores(self) -> np.ndarray:
        """Return scores of shape (n,) for two classes, which are larger where class 1 is more likely."""
        return self.collect(lambda each: each.scores, "the method gives no scores")

    @property
    def probabilities(self) -> np.ndarray:
        """Return the class probabilities, of shape (n, n_classes)."""
        return self.collect(lambda each: each.probabilities, "the method gives no probabilities")

    def collect(self, get: Callable[[Evaluation], np.ndarray | None], reason: str = "") -> np.ndarray:
        """Return the array that `get` takes from the evaluation, or raise NotApplicable(reason) if there is none.

        A subclass overrides this to join several folds, or to leave some rows out.
        """
        values = get(self.evaluation)
        if values is None:
            raise NotApplicable(reason)
        return values


@dataclass(frozen=True)
class Metric:
    """A metric computes one number for a fit, with one of two functions. That raises NotApplicable if it has none."""

    label: str
    #: Under cross-validation, the values of this function are averaged over the folds.
    of_fit: Callable[[Evaluation], float] | None = None
    #: Under cross-validation, this function gets the predictions of all folds together.
    of_predictions: Callable[[Predictions], float] | None = None
    better: Literal["lower", "higher"] | None = "lower"
    #: A share can be shown in percent, and a count never gets a log axis. Any other number is plain.
    unit: Literal["share", "count", "plain"] = "share"
    #: Whether the value for one fit is a whole number.
    is_whole: bool = False
    needs: frozenset[Need] = frozenset()
    #: With "asked", the metric is computed only where a scenario lists it. Otherwise it is computed everywhere. With
    #: "always", the summary has it for each method that has a value. With "listed", the summary has it even when it is
    #: empty. With "shown", the default figure has it too.
    when: Literal["asked", "always", "listed", "shown"] = "asked"
    #: Whether the label has mathematics between dollar signs.
    label_is_math: bool = False
    #: The least and the greatest value that the metric can have.
    bounds: tuple[float, float] = (-math.inf, math.inf)
    #: Whether the metric is a time. A time differs from run to run, and needs a second fit, so it is measured last.
    is_timing: bool = False
    #: Whether the metric compares the scores of different rows, as the AUC does. They must then come from one fit.
    is_ranking: bool = False
    #: These three are for a user's scorer, and mean the same as for a `Method`.
    check: Callable[[], None] | None = None
    environment: Callable[[], Any] | None = None
    reset: Callable[[], None] | None = None
