"""Every method, built in or not, returns its fitted classifier in this form."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pclda.linear.rule import LinearRule

#: Such a function takes X of shape (n, p), and returns an array with one entry or one row for each row of X.
OfRows = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Fit:
    """A fit is a fitted classifier, with what the metrics need to know about how it was fitted."""

    #: It returns labels 0, 1, … of shape (n,).
    predict: OfRows
    #: The number of training and hold-out rows that the method was given.
    labelled_rows: int
    #: It returns decision values, of shape (n,) for two classes and (n, n_classes) for more.
    decide: OfRows | None = None
    #: It returns class probabilities of shape (n, n_classes).
    probabilities: OfRows | None = None
    #: The coefficients and the intercept, if the classifier is linear.
    rule: LinearRule | None = None
    #: Whether the classifier takes the latent factors Z in place of X. Only an oracle can do that.
    on_Z: bool = False
    #: The number of components, and the tuning value, if the method chose them.
    rank: int | None = None
    tuning: float | None = None
    #: A user's fitted object, and the CPU time of its `fit` alone.
    original: Any = None
    seconds: float | None = None
    #: Whether that time may include compiling the user's code, which a later fit would not repeat.
    includes_compilation: bool = False
    #: The size of the unlabelled sample, if the method took one.
    unlabelled_rows: int | None = None
    why_no_rule: str = "the method is not linear in X"

    @classmethod
    def linear(cls, rule: LinearRule, labelled_rows: int, **details: Any) -> Self:
        """Return the fit of a linear classifier. It has probabilities if its scores are multiples of log-odds."""
        probabilities = None if rule.log_odds_unit is None else rule.probabilities
        return cls(rule.predict, labelled_rows, rule.scores, probabilities, rule, **details)

    def error_on(self, X: np.ndarray, y: np.ndarray) -> float:
        """Return the share of the rows of X, of shape (n, p), whose predicted class is not y, of shape (n,)."""
        return int(np.count_nonzero(self.predict(X) != y)) / len(y)
