"""The four things that vary in a study, and the records that pass between them.

A `Model` draws data, and a `Splitter` divides real data. Either way the result is a `Trial`: training rows and test
rows. A `Method` turns a trial into a `Fit`, and a `Metric` turns that into a number.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Literal, Protocol, Self

import numpy as np

from pclda.errors import FitError, InputError
from pclda.linear.resampling import Random
from pclda.linear.rule import LinearRule
from pclda.linear.spectrum import Spectrum
from pclda.study.scores import run_against
from pclda.study.seeds import random_stream

Params = Mapping[str, Any]
#: The group of every row of one cohort, where only the other cohort has groups.
NO_GROUP = -1


class NotApplicable(Exception):
    """A method or metric is not defined here. The results give the reason, and count no failure."""


class Crash(InputError):
    """A process that ran a user's code has died. That ends the study, and is never stored as a result."""


class Need(Enum):
    """What a method or metric may need, and a source of data may offer."""

    COHORT = "real data"
    MODEL = "the true model"
    FACTORS = "the factor model"
    GAUSSIAN_FACTORS = "the factor model with `noise: gaussian`"
    FEATURES = "the features themselves"  # and not their rotation by the reduced sampler


# ---- Data ----


class Model(Protocol):
    """A class that is built as `Model(**values, random_state=rng)` in each replicate.

    It may also have `risk(coef, intercept)`, the exact error of a linear rule, which has a row for each class if there
    are three or more; and `bayes`, the best classifier, with `predict` and, if it is linear, `coef_` and `intercept_`.
    A `sample` with a parameter `test` gets True for the test rows and the unlabelled ones.
    """

    def sample(self, n: int, random_state: np.random.Generator, /) -> Any:
        """X of shape (n, p) and labels 0, 1, … of shape (n,); anything after those two is ignored."""


@dataclass(frozen=True)
class Quantity:
    """How a key, or a mean of cells.csv, is written in a table and on an axis."""

    #: With {} for the value.
    phrase: str
    axis_label: str
    #: For a mean of cells.csv: the keys whose sweep it can stand for on the x axis.
    follows: tuple[str, ...] = ()
    #: A mean of cells.csv to mark along the top when this key is the x axis.
    companion: str | None = None


@dataclass
class Rows:
    """Labelled rows, with the decompositions that the methods share."""

    X: np.ndarray
    y: np.ndarray
    #: Rows with the same number here, such as one patient's, must stay on one side of any split.
    groups: np.ndarray | None = None
    #: The true dimension, where the reduced sampler gave X fewer columns.
    p: int | None = None
    #: See `Spectrum`.
    is_well_scaled: bool = False
    spectra: dict[bool, Spectrum] = field(default_factory=dict)

    def spectrum(self, center: bool) -> Spectrum:
        if center not in self.spectra:
            self.spectra[center] = Spectrum(self.X, center, self.p, is_well_scaled=self.is_well_scaled)
        return self.spectra[center]

    def take(self, index: np.ndarray) -> "Rows":
        has_groups = self.groups is not None and (self.groups[index] != NO_GROUP).any()
        return Rows(
            self.X[index], self.y[index], self.groups[index] if self.groups is not None and has_groups else None
        )


class Trial(ABC):
    """Training rows and test rows. All the methods of a replicate get the same ones."""

    n_classes = 2
    model: Any = None
    #: Whether other trials use the same samples, so that a fit must not remember them.
    reuses_samples = False
    #: On real data, the largest class of all that may be trained on: the same in every split. None in a simulation.
    majority_class: int | None = None
    train: Rows

    def __init__(self, *names: str | int) -> None:
        self._names = names

    def stream(self, *purpose: str) -> np.random.Generator:
        return random_stream(*self._names, *purpose)

    def generator(self, random_state: int | None, *purpose: str) -> Random:
        """For a method's own draws, such as its folds. A `random_state` in its parameters replaces the stream."""
        return self.stream(*purpose) if random_state is None else np.random.default_rng(random_state)

    def seed_for(self, method: str) -> int:
        """For code that takes a number and no generator."""
        return int(self.stream("method", method).integers(2**31))

    def training_rows(self, two_classes_only: bool = False) -> Rows:
        if two_classes_only and self.n_classes > 2:
            raise NotApplicable(f"a two-class method, on {self.n_classes} classes")
        counts = np.bincount(self.train.y, minlength=self.n_classes)
        if np.count_nonzero(counts) == 1:
            raise FitError("the training sample has only one class")
        if not counts.all():
            raise FitError(f"the training sample has no row of class {counts.argmin()}")
        return self.train

    @property
    @abstractmethod
    def test(self) -> Rows: ...

    @abstractmethod
    def with_holdout(self, share: float, random_state: int | None) -> tuple[Rows, Rows]:
        """The rows to fit, and independent labelled rows."""

    @abstractmethod
    def with_auxiliary(self) -> tuple[Rows, Rows]:
        """The rows to fit, and independent rows whose labels go unused."""

    @abstractmethod
    def evaluate(self, fit: "Fit") -> "Evaluation":
        """Apply a fit to the training rows and the test rows."""

    def test_matrix(self, fit: "Fit") -> np.ndarray:
        """The test rows as this fit sees them."""
        return self.test.X

    def copy_of_model(self) -> Any:
        """For a user's code, so that what it changes or draws reaches no other fit."""
        return copy_if_possible(self.model)

    def facts(self) -> dict[str, float]:
        """What is true of the replicate whatever the method."""
        return {}

    def forget_decompositions(self) -> None:
        """So that the next fit does all of its own work."""
        for rows in vars(self).values():
            if isinstance(rows, Rows):
                rows.spectra.clear()

    def release(self) -> None:  # noqa: B027 (most trials have nothing to free)
        """Every method has been fitted, so the training rows may go."""

    def arrays(self) -> dict[str, np.ndarray]:
        """The data, for `pclda replay --save`."""
        return {"X": self.train.X, "y": self.train.y, "X_test": self.test.X, "y_test": self.test.y}


class DataSource(Protocol):
    """Where a cell's data come from: a model with its values, or a data set with its splitter."""

    def trials(self, seed: int, replicate: int, cohort: Any) -> Iterator[Trial]:
        """Yield the trials of one replicate."""

    def new_outcome(self) -> Any:
        """Return an empty `Outcome`, which collects one method's results over those trials."""


# ---- Methods ----

OfRows = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted method. Labels are 0, 1, …, and `decide` and `probabilities` have scikit-learn's shapes."""

    predict: OfRows
    labelled_rows: int
    decide: OfRows | None = None
    probabilities: OfRows | None = None
    #: The same predictions as a linear rule, if they are linear.
    rule: LinearRule | None = None
    #: Whether it takes the latent factors Z, as only an oracle can, and not X.
    on_Z: bool = False
    #: The number of components, and the tuning value, if the method chose them.
    rank: int | None = None
    tuning: float | None = None
    #: A user's fitted object, and the CPU time of its `fit` alone.
    original: Any = None
    seconds: float | None = None
    #: Whether that time may include what is done once in a process, such as an import.
    is_cold: bool = False
    #: The size of the unlabelled sample, if it took one.
    unlabelled_rows: int | None = None
    why_no_rule: str = "the method is no linear rule in X"

    @classmethod
    def linear(cls, rule: LinearRule, labelled_rows: int, **details: Any) -> Self:
        probabilities = None if rule.log_odds_unit is None else rule.probabilities
        return cls(rule.predict, labelled_rows, rule.scores, probabilities, rule, **details)


@dataclass(frozen=True)
class LineStyle:
    """How a method is drawn, in Matplotlib's terms. What is None is left to the figure."""

    color: str | None = None
    marker: str | None = None
    dashes: Literal["solid", "dashed", "dotted", "dashdot"] | None = None


@dataclass(frozen=True)
class Method:
    """`fit(trial, name, /, **params)` returns a `Fit`. `name` tells its random stream from the other methods'."""

    fit: Callable[..., Fit]
    #: Its parameters with their defaults; None if it takes any.
    params: Params | None = field(default_factory=dict)
    #: For these parameters, what it needs, each with a sentence for a user whose data lack it.
    needs: Callable[[Params], Mapping[Need, str]] | None = None
    #: Raises an error for parameters that cannot work. It is called before any job starts. For a user's method, it
    #: returns the further parameters that `fit` asks for, such as X_holdout.
    check: Callable[[Params], Collection[str] | None] | None = None
    #: What else its results depend on, if it runs code from outside pclda; None for a built-in method.
    environment: Callable[[], Any] | None = None
    #: The method of `theory.rate_terms` whose bound covers it.
    theorem: str | None = None
    look: LineStyle = LineStyle()
    #: What the method is, for the paragraph on a scenario's design.
    description: str = ""

    def needs_for(self, params: Params) -> Mapping[Need, str]:
        return self.needs(params) if self.needs else {}


@dataclass(frozen=True)
class Variant:
    """A method with its parameters. A method that sweeps a parameter has a variant for each value."""

    name: str
    method: Method
    params: Params
    #: Its values of the swept parameters, which are also among `params`.
    swept: Params = field(default_factory=dict)


# ---- Metrics ----


@dataclass
class Evaluation:
    """A fit, tried on its trial. `test_fit` applied to `rows` gives the test predictions.

    Those are the fit and the test rows themselves, unless the trial has a cheaper way to the same law.
    """

    trial: Trial
    fit: Fit
    train_error: float
    test_fit: Fit
    rows: Rows
    predicted: np.ndarray
    #: Fits the method again from nothing.
    refit: Callable[[], Fit] | None = None
    _outputs: dict[str, Any] = field(default_factory=dict)

    @property
    def decisions(self) -> np.ndarray | None:
        """The decision values of the test rows, of shape (n,) for two classes and (n, n_classes) for more."""
        return self._output("scores", self.test_fit.decide)

    @property
    def probabilities(self) -> np.ndarray | None:
        """The class probabilities of the test rows, of shape (n, n_classes)."""
        return self._output("probabilities", self.test_fit.probabilities)

    @property
    def scores(self) -> np.ndarray | None:
        """For two classes, a number for each test row that is larger where class 1 is more likely."""
        if self.decisions is not None:
            return self.decisions
        return None if self.probabilities is None else self.probabilities[:, 1]

    def _output(self, name: str, function: OfRows | None) -> np.ndarray | None:
        """Return an output on the test rows. The fit is asked only once, so all metrics get one answer or one error."""
        if function is None:
            return None
        if name not in self._outputs:
            try:
                self._outputs[name] = self._checked_output(name, function)
            except (Exception, SystemExit) as error:
                self._outputs[name] = error
        if isinstance(self._outputs[name], BaseException):
            raise self._outputs[name]
        return np.asarray(self._outputs[name])

    def _checked_output(self, name: str, function: OfRows) -> np.ndarray:
        """Return an output on the test rows, or raise NotApplicable if a user's fit contradicts its own predictions."""
        values, n_classes = function(self.rows.X), self.trial.n_classes
        if self.test_fit.original is None or run_against(values, self.predicted, n_classes) is False:
            return values
        # The test rows may be too few to tell, so the training rows are added.
        X = self.trial.train.X
        labels = np.concatenate([self.predicted, self.test_fit.predict(X)])
        if run_against(np.concatenate([values, function(X)]), labels, n_classes):
            fix = "they must be larger for class 1" if values.ndim == 1 else "column k must be for class k"
            raise NotApplicable(f"its {name} run against its own labels: {fix}")
        return values


class Predictions:
    """The true labels of the test rows, and one fit's outputs on them. Each array has a row for each test row."""

    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation, self.n_classes = evaluation, evaluation.trial.n_classes
        self.y = self.collect(lambda fit: fit.rows.y)
        self.predicted = self.collect(lambda fit: fit.predicted)

    @property
    def scores(self) -> np.ndarray:
        return self.collect(lambda fit: fit.scores, "the method gives no scores")

    @property
    def probabilities(self) -> np.ndarray:
        return self.collect(lambda fit: fit.probabilities, "the method gives no probabilities")

    def collect(self, get: Callable[[Evaluation], np.ndarray | None], reason: str = "") -> np.ndarray:
        """Return the array that `get` takes from the evaluation, or raise NotApplicable(reason) if there is none."""
        values = get(self.evaluation)
        if values is None:
            raise NotApplicable(reason)
        return values


@dataclass(frozen=True)
class Metric:
    """A number from one fit (`of_fit`, averaged over folds), or from the pooled calls (`of_predictions`).

    Either raises `NotApplicable` where it is not defined.
    """

    label: str
    of_fit: Callable[[Evaluation], float] | None = None
    of_predictions: Callable[[Predictions], float] | None = None
    better: Literal["lower", "higher"] | None = "lower"
    #: A share can be shown in percent; a count has no log axis; any other number is plain.
    unit: Literal["share", "count", "plain"] = "share"
    #: Whether one fit's value is a whole number.
    is_whole: bool = False
    needs: frozenset[Need] = frozenset()
    #: "asked": computed where a scenario lists it. "always": computed everywhere, and in the summary of each method
    #: that has it. "listed": in the summary even when it is empty. "shown": also in a default figure.
    when: Literal["asked", "always", "listed", "shown"] = "asked"
    #: Whether the label has mathematics between dollar signs.
    label_is_math: bool = False
    #: The least and the greatest value that it can have.
    bounds: tuple[float, float] = (-math.inf, math.inf)
    #: Whether it is a time. That differs from run to run, and may need a second fit, so it is measured last.
    is_timing: bool = False
    #: Whether it compares the scores of different rows, as the AUC does. Scores of different fits do not compare.
    is_ranking: bool = False
    #: As for a method.
    check: Callable[[], None] | None = None
    environment: Callable[[], Any] | None = None


def copy_if_possible(value: Any) -> Any:
    """A deep copy; the value itself if it holds something that has none, such as an open file."""
    with suppress(TypeError, ValueError, RuntimeError):
        return deepcopy(value)
    return value


def share_wrong(predicted: np.ndarray, y: np.ndarray) -> float:
    return int(np.count_nonzero(predicted != y)) / len(y)
