"""One replicate's data as the methods see it, and what a method gives back."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from pclda.engine.seeds import random_stream
from pclda.errors import FitError
from pclda.linear.rule import LinearRule
from pclda.linear.spectrum import Spectrum


class NotApplicable(Exception):
    """A method is not defined for this kind of data. That is listed, and is no failure."""


@dataclass
class Rows:
    """Labelled rows, with the decompositions that the methods share. `p` is the dimension before reduction."""

    X: np.ndarray
    y: np.ndarray
    p: int | None = None
    _spectra: dict[bool, Spectrum] = field(default_factory=dict)

    def spectrum(self, center: bool) -> Spectrum:
        if center not in self._spectra:
            self._spectra[center] = Spectrum(self.X, center, self.p)
        return self._spectra[center]

    def take(self, index: np.ndarray) -> "Rows":
        return Rows(self.X[index], self.y[index])


@dataclass(frozen=True)
class Fit:
    """A fitted method: a linear `rule`, a plug-in's `predict`, or both."""

    rule: LinearRule | None
    labelled_rows: int
    on_beta_scale: bool = False
    on_Z: bool = False
    rank: int | None = None
    predict: Callable[[np.ndarray], np.ndarray] | None = None

    def error_rate(self, X: np.ndarray, y: np.ndarray, tolerance: float = 0) -> float:
        """The share of rows misclassified. A two-class score up to `tolerance` counts as zero."""
        if self.predict:
            return share_wrong(self.predict(X), y)
        assert self.rule is not None
        if self.on_beta_scale and self.rule.coef.ndim == 1:
            return share_wrong(self.rule.scores(X) > tolerance, y)
        return share_wrong(self.rule.predict(X), y)


def share_wrong(predicted: np.ndarray, y: np.ndarray) -> float:
    return int(np.count_nonzero(predicted != y)) / len(y)


#: An interpolating rule with intercept 0 scores its class-0 rows as zero but for rounding.
INTERPOLATION_TOLERANCE = 1e-8


class Trial(ABC):
    """Every method of a replicate is fitted to the same rows, and tested on the same points."""

    n_classes = 2
    train: Rows

    def __init__(self, seed: int, key: str, replicate: int) -> None:
        self._names = (seed, key, replicate)

    def stream(self, *purpose: str) -> np.random.Generator:
        return random_stream(*self._names, *purpose)

    def training_rows(self, two_classes_only: bool = False) -> Rows:
        if two_classes_only and self.n_classes > 2:
            raise NotApplicable(f"a two-class method, on {self.n_classes} classes")
        if self.train.y.min() == self.train.y.max():
            raise FitError("the training sample has only one class")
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
    def measure(self, fit: Fit) -> dict[str, float]:
        """The metrics that depend on the kind of data."""

    def facts(self) -> dict[str, float]:
        """What is true of the replicate whatever the method."""
        return {}

    def arrays(self) -> dict[str, np.ndarray]:
        """The data, for `pclda replay --save`."""
        return {"X": self.train.X, "y": self.train.y, "X_test": self.test.X, "y_test": self.test.y}
