"""The four things that vary in a study, and the records that pass between them.

A `Model` draws data, and a `Splitter` divides real data. Either way the result is a `Trial`: training rows and test
rows. A `Method` turns a trial into a `Fit`, and a `Metric` turns that into a number.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from typing import Any, Literal, Protocol, Self

import numpy as np

from pclda.errors import FitError, InputError, reason_for
from pclda.linear.resampling import Random
from pclda.linear.rule import LinearRule
from pclda.linear.spectrum import Spectrum
from pclda.study.scores import run_against, sureness_kept
from pclda.study.seeds import random_stream

Params = Mapping[str, Any]
#: The group of every row of one cohort, where only the other cohort has groups.
NO_GROUP = -1


class NotApplicable(Exception):
    """A method or metric is not defined here. The results give the reason, and count no failure."""


class FoldByFold(Exception):
    """Raised by a metric that cannot pool the folds' predictions. Its value is then the mean of its values in each."""

    def __init__(self, is_ranking: bool) -> None:
        #: Whether it compares the classes' scores, and so has a value only in a fold that has every class.
        self.is_ranking = is_ranking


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
    #: See `Splitter.fits_once`.
    fits_once = False
    #: Whether other trials use the same samples, so that a fit must not remember them.
    reuses_samples = False
    #: Whether a row's score is its probability where the method gives one, and not its decision value.
    scores_are_probabilities = False
    #: On real data, the largest class of all that may be trained on: the same in every split. None in a simulation.
    majority_class: int | None = None
    train: Rows

    def __init__(self, *names: str | int) -> None:
        self._names = names

    def stream(self, *purpose: str) -> np.random.Generator:
        return random_stream(*self._names, *purpose)

    def generator(self, random_state: int | None, *purpose: str) -> Random:
        """For a method's own draws, such as its folds. A `random_state` in its parameters replaces the stream."""
        if self.fits_once:
            return np.random.RandomState(random_state or 0)  # as the library's estimators do
        return self.stream(*purpose) if random_state is None else np.random.default_rng(random_state)

    def seed_for(self, method: str) -> int:
        """For code that takes a number and no generator."""
        return 0 if self.fits_once else int(self.stream("method", method).integers(2**31))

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

    def trials(self, seed: int, replicate: int, cohort: Any) -> Iterator[Trial]: ...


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

    def freeze(self) -> None:
        """Take the test rows' scores now, since a later fit of a user's code may overwrite this one's state."""
        decide, probabilities = _answered(lambda: self.decisions), _answered(lambda: self.probabilities)
        self.test_fit = replace(self.test_fit, decide=decide, probabilities=probabilities, original=None)

    @cached_property
    def decisions(self) -> np.ndarray | None:
        return self._checked(self.test_fit.decide, "scores")

    @cached_property
    def probabilities(self) -> np.ndarray | None:
        return self._checked(self.test_fit.probabilities, "probabilities")

    @cached_property
    def scores(self) -> np.ndarray | None:
        """With two classes, a number for each test row that is larger where class 1 is more likely."""
        if self.decisions is not None and not self.trial.scores_are_probabilities:
            return self.decisions
        try:
            probabilities = self.probabilities
        except NotApplicable:  # on few rows, Platt's scaling can reverse decision values that are sound
            if self.decisions is None:
                raise
            probabilities = None
        if probabilities is None:
            return self.decisions
        positive = probabilities[:, 1]
        return positive if self.decisions is None else sureness_kept(positive, self.decisions)

    def _checked(self, output: OfRows | None, what: str) -> np.ndarray | None:
        """An output on the test rows. A user's is withheld if it runs against the labels that the same fit gives."""
        if output is None:
            return None
        values, n_classes = output(self.rows.X), self.trial.n_classes
        if self.test_fit.original is not None and run_against(values, self.predicted, n_classes) is not False:
            # The test rows may be too few to tell.
            X = self.trial.train.X
            labels = np.concatenate([self.predicted, self.test_fit.predict(X)])
            if run_against(np.concatenate([values, output(X)]), labels, n_classes):
                cure = "they must be larger for class 1" if values.ndim == 1 else "column k must be for class k"
                raise NotApplicable(f"its {what} run against its own labels: {cure}")
        return values


def _answered(ask: Callable[[], Any]) -> OfRows:
    """A function that gives what `ask` gives now, or raises what it raises now."""
    try:
        answer = ask()
    except (Exception, SystemExit) as error:
        reason_for(error)  # a failure of the machine does not wait
        answer = error

    def repeat(X: np.ndarray) -> Any:
        if isinstance(answer, BaseException):
            raise answer
        return answer

    return repeat


class Predictions:
    """One method's calls on all the test rows of a replicate, or on those that `kept` selects."""

    def __init__(self, parts: list[Evaluation], kept: np.ndarray | None = None) -> None:
        self.parts, self.kept, self.n_classes = parts, kept, parts[0].trial.n_classes
        self.y = self.pool([part.rows.y for part in parts])
        self.predicted = self.pool([part.predicted for part in parts])

    @property
    def scores(self) -> np.ndarray:
        return self.pool([part.scores for part in self.parts], "the method gives no scores")

    @property
    def probabilities(self) -> np.ndarray:
        return self.pool([part.probabilities for part in self.parts], "the method gives no probabilities")

    def pool(self, arrays: list[Any], if_absent: str = "") -> np.ndarray:
        if any(array is None for array in arrays):
            raise NotApplicable(if_absent)
        pooled = arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
        return pooled if self.kept is None else pooled[self.kept]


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
