"""These classes choose a method's one tuning value, by cross-validation or on a hold-out sample."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from pclda.linear.priors import row_weights
from pclda.linear.resampling import Folds, Random, make_folds
from pclda.linear.rule import LinearRule

#: This share of each class is held out of the training rows if no hold-out sample is given.
HOLDOUT_SHARE = 0.5

_Path = TypeVar("_Path")


@dataclass(frozen=True)
class Tuned:
    """This is a classifier with its tuning value. If that was chosen, it also has the candidates and their errors."""

    rule: LinearRule
    value: float
    candidates: np.ndarray | None = None
    errors: np.ndarray | None = None


class HeldOut(NamedTuple):
    """A fit has not seen these rows. `weights` has the weight of an error on each of them."""

    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray

    def errors(self, predicted: np.ndarray) -> np.ndarray:
        """Return the weighted number of errors in each row of `predicted`, which has the shape (candidates, rows)."""
        return (predicted != self.y) @ self.weights


@dataclass(frozen=True)
class ValidationRows:
    """These rows test the candidates: the `holdout` sample (X, y) if there is one, or else the folds of `cv`."""

    cv: Any
    rng: Random
    groups: np.ndarray | None = None
    holdout: tuple[np.ndarray, np.ndarray] | None = None

    def rounds(
        self,
        X: np.ndarray,
        y: np.ndarray,
        priors: np.ndarray | None,
        whole: _Path,
        fit_folds: Callable[[Folds], Iterable[_Path]],
        count: int,
        stratify: bool = True,
    ) -> Iterator[tuple[_Path, HeldOut]]:
        """Yield each fit to test, with its test rows.

        With a hold-out sample, that is `whole`, the fit to all of X. Otherwise `fit_folds` makes a fit for each fold.
        `count` and `stratify` describe the method's default folds.
        """
        if self.holdout is not None:
            yield whole, HeldOut(*self.holdout, row_weights(self.holdout[1], priors))
            return
        folds, weights = make_folds(X, y, self.cv, self.rng, count, stratify, self.groups), row_weights(y, priors)
        for (_, test), fit in zip(folds, fit_folds(folds), strict=True):
            yield fit, HeldOut(X[test], y[test], weights[test])


def uses_holdout(cv: Any) -> bool:
    """Return whether `cv` asks for a hold-out sample."""
    return isinstance(cv, str) and cv == "holdout"


def minimizers(candidates: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """Return the candidates with the least error. Errors that differ only in their last digits count as equal."""
    return candidates[errors <= errors.min() + 1e-12]
