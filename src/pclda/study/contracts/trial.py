"""These classes describe the data that all methods share, and the result of applying one fit to them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from pclda.errors import FitError, reason_for
from pclda.linear.resampling import Random
from pclda.study.contracts.applicability import NotApplicable
from pclda.study.contracts.data import Rows
from pclda.study.contracts.fit import Fit, OfRows
from pclda.study.plugins.copying import copy_if_possible
from pclda.study.scores import contradict_labels
from pclda.study.seeds import random_stream


class Trial(ABC):
    """A trial has training rows and test rows. A replicate has one trial, or one for each fold."""

    n_classes = 2
    #: The true model, in a simulation.
    model: Any = None
    #: Whether other trials use the same samples, so that no fit may remember an earlier one.
    reuses_samples = False
    #: On real data, the largest class of the training cohort. It is the same in every split.
    majority_class: int | None = None
    train: Rows

    def __init__(self, *names: str | int) -> None:
        self._names = names

    def stream(self, *purpose: str) -> np.random.Generator:
        """Return a generator whose numbers depend only on this trial and on the purpose."""
        return random_stream(*self._names, *purpose)

    def generator(self, random_state: int | None, *purpose: str) -> Random:
        """Return a generator for a method's own draws. A `random_state` in its parameters overrides the stream."""
        return self.stream(*purpose) if random_state is None else np.random.default_rng(random_state)

    def seed_for(self, method: str) -> int:
        """Return a seed for code that takes a number in place of a generator."""
        return int(self.stream("method", method).integers(2**31))

    def training_rows(self, two_classes_only: bool = False) -> Rows:
        """Return the training rows, after checking that a classifier can be fitted to them."""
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
    def test(self) -> Rows:
        """Return the test rows."""

    @abstractmethod
    def with_holdout(self, share: float, random_state: int | None) -> tuple[Rows, Rows]:
        """Return the rows to fit, and an independent labelled sample. Real data set aside `share` of their rows."""

    @abstractmethod
    def with_auxiliary(self) -> tuple[Rows, Rows]:
        """Return the rows to fit, and an independent sample whose labels must not be used."""

    @abstractmethod
    def evaluate(self, fit: Fit) -> "Evaluation":
        """Apply a fit to the training rows and the test rows."""

    def test_matrix(self, fit: Fit) -> np.ndarray:
        """Return the test rows in the form that this fit takes, which is Z for an oracle on the factors."""
        return self.test.X

    def copy_of_model(self) -> Any:
        """Return a copy of the model, so that what a user's code changes or draws in it reaches no other fit."""
        return copy_if_possible(self.model)

    def facts(self) -> dict[str, float]:
        """Return the numbers that describe this trial whatever the method is, such as the Bayes risk."""
        return {}

    def forget_decompositions(self) -> None:
        """Discard the shared decompositions, so that the next fit does all of its own work."""
        for rows in vars(self).values():
            if isinstance(rows, Rows):
                rows.spectra.clear()

    def release(self) -> None:  # noqa: B027 (most trials have nothing to free)
        """Free the memory of the training rows. This is called once every method has been fitted."""

    def arrays(self) -> dict[str, np.ndarray]:
        """Return the data that `pclda replay --save` stores."""
        return {"X": self.train.X, "y": self.train.y, "X_test": self.test.X, "y_test": self.test.y}


class DataSource(Protocol):
    """A data source gives the data of one cell. It is a model with its values, or a way to split a data set."""

    def trials(self, seed: int, replicate: int, cohort: Any) -> Iterator[Trial]:
        """Yield the trials of one replicate."""

    def new_outcome(self) -> Any:
        """Return an empty `Outcome`, which collects one method's results over those trials."""


@dataclass
class Evaluation:
    """An evaluation holds the outputs of one fit on the test rows. All the metrics of the fit use these outputs."""

    trial: Trial
    fit: Fit
    train_error: float
    #: `test_fit` applied to `rows` gives `predicted`, of shape (n,). Those two are the fit and the test rows, unless
    #: the trial knows a cheaper way to draw predictions with the same distribution.
    test_fit: Fit
    rows: Rows
    predicted: np.ndarray
    #: It fits the method again, so that the fit can be timed.
    refit: Callable[[], Fit] | None = None
    _outputs: dict[str, Any] = field(default_factory=dict)

    @property
    def decisions(self) -> np.ndarray | None:
        """Return the decision values of the test rows, of shape (n,) for two classes and (n, n_classes) for more."""
        return self._stored("scores")

    @property
    def probabilities(self) -> np.ndarray | None:
        """Return the class probabilities of the test rows, of shape (n, n_classes)."""
        return self._stored("probabilities")

    @property
    def scores(self) -> np.ndarray | None:
        """Return scores of shape (n,) for two classes, which are larger where class 1 is more likely."""
        if self.decisions is not None:
            return self.decisions
        return None if self.probabilities is None else self.probabilities[:, 1]

    def compute_outputs(self) -> None:
        """Ask the fit for its decision values and then for its probabilities, unless that has been done.

        A method may draw random numbers when it predicts. The fixed order makes its outputs the same whichever metrics
        are computed. An error is stored, and is raised for each metric that needs that output.
        """
        for name, function in (("scores", self.test_fit.decide), ("probabilities", self.test_fit.probabilities)):
            if name not in self._outputs:
                try:
                    self._outputs[name] = None if function is None else self._checked_output(name, function)
                except (Exception, SystemExit) as error:
                    reason_for(error)  # This raises a crash, or a lack of memory, at once.
                    self._outputs[name] = error

    def _stored(self, name: str) -> np.ndarray | None:
        self.compute_outputs()
        output = self._outputs[name]
        if isinstance(output, BaseException):
            raise output
        return None if output is None else np.asarray(output)

    def _checked_output(self, name: str, function: OfRows) -> np.ndarray:
        """Return an output on the test rows, or raise NotApplicable if a user's fit contradicts its own predictions."""
        values, n_classes = function(self.rows.X), self.trial.n_classes
        if self.test_fit.original is None or contradict_labels(values, self.predicted, n_classes) is False:
            return values
        # The test rows may be too few to tell, so the training rows are added.
        X = self.trial.train.X
        labels = np.concatenate([self.predicted, self.test_fit.predict(X)])
        if contradict_labels(np.concatenate([values, function(X)]), labels, n_classes):
            fix = "they must be larger for class 1" if values.ndim == 1 else "column k must be for class k"
            raise NotApplicable(f"its {name} run against its own labels: {fix}")
        return values
