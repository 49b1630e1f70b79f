"""Before a run, small draws check that a model is reproducible, and show which samples a method uses."""

import runpy
import warnings
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from pclda.errors import InputError
from pclda.study.contracts import NotApplicable, Rows, Variant
from pclda.study.plugins.loading import Reference
from pclda.study.sampling.factor_trial import FactorTrial
from pclda.study.sampling.registry import MODELS
from pclda.study.sampling.simulation import SimulatedTrial, Simulation

#: A few test rows show a wrong shape as well as many do.
_TEST_ROWS = 20
#: A user's `fit` asks for each further sample by this parameter.
_PARAMETERS = {"holdout": "X_holdout", "auxiliary": "X_unlabeled"}
_FIX = (
    "Draw from the `random_state` that the constructor is given, and in `sample` from the one that `sample` is given, "
    "and from no generator or seed of your own"
)


def check_model(simulation: Simulation, seed: int) -> None:
    """Raise an InputError unless the model keeps its contract, and its draws depend on their streams alone.

    Each stream also seeds the global generators, so a model that draws from those passes, and its numbers are right.
    """
    simulation = replace(simulation, n_test=_TEST_ROWS)
    if simulation.model.is_built_in:  # Only its values can be wrong.
        SimulatedTrial(simulation, seed, 1)
        return
    other, trial = (SimulatedTrial(simulation, seed, replicate) for replicate in (2, 1))
    with suppress(NotApplicable):
        trial.bayes  # noqa: B018 (it is checked as it is built)
    if _are_equal(trial.train, other.train):
        raise InputError(f"{simulation.model} gives the same data in every replicate. {_FIX}")
    if not _are_equal(trial.train, trial.draw("training", simulation.n)):
        raise InputError(f"{simulation.model} draws two different samples from one seed. {_FIX}")
    if not _are_equal(trial.train, _InAnotherJob(simulation, seed, 1).train):
        raise InputError(f"{simulation.model} is a different model each time that it is built from one seed. {_FIX}")
    if _rows_recur(trial.train, trial.draw("holdout", simulation.n)):
        raise InputError(f"{simulation.model} draws the same rows from two different seeds. {_FIX}")
    labels = np.unique([*trial.train.y, *trial.test.y, *other.train.y, *other.test.y]).tolist()
    if labels[0] > 0 and len(labels) > 1 and not hasattr(trial.model, "n_classes"):
        raise InputError(f"{simulation.model} gives the labels {labels}, and they must start at 0")


def may_draw(variant: Variant, purpose: str) -> bool:
    """Return whether a method may use the "holdout" or the "auxiliary" sample. A built-in method is fitted to see."""
    if variant.method.environment:
        asked = variant.method.check(variant.params) if variant.method.check else None
        return asked is None or _PARAMETERS[purpose] in asked
    values = {"p": 30, "K": 2, "eta": 8, "sigma_A": 1, "class_sizes": "fixed"}
    trial = FactorTrial(Simulation(MODELS["factor"].reference, values, "", 30, 1, 30, 30, "full", FactorTrial), 0, 1)
    try:
        with warnings.catch_warnings(action="ignore"):
            variant.method.fit(trial, variant.name, **variant.params)
    except (ValueError, NotApplicable):  # Its parameters may need a larger sample.
        return True
    return trial.has_drawn(purpose)


class _InAnotherJob(SimulatedTrial):
    """This trial runs the model's file a second time, as another job would, so the model has drawn nothing yet."""

    def _model_class(self) -> Any:
        return _loaded_again(self.simulation.model)


@cache
def _loaded_again(model: Reference) -> Any:
    if model.file:
        # If the file cannot be run twice, this check is skipped.
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            return runpy.run_path(str(model.file), run_name=model.file.stem)[model.name]
    return model.load()


def _are_equal(first: Rows, second: Rows) -> bool:
    """Return whether two samples are equal up to rounding, which may depend on the number of threads."""
    if first.X.shape != second.X.shape or not np.array_equal(first.y, second.y):
        return False
    return bool(np.all(np.abs(first.X - second.X) <= 1e-9 * np.abs(first.X).max(axis=0)))


def _rows_recur(first: Rows, second: Rows) -> bool:
    """Return whether many rows that occur only once in the first sample stand at the same place in the second.

    If the samples are independent, the expected number of such rows is below 1, even for discrete data.
    """
    rows = [row.tobytes() for row in first.X]
    counts = Counter(rows)
    recurring = sum(counts[row] == 1 and row == other.tobytes() for row, other in zip(rows, second.X, strict=True))
    return recurring >= max(8, len(rows) / 10)
