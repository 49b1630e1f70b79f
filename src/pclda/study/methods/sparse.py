"""PAMR, PenalizedLDA, DSDA and the elastic net select features, and choose how many on held-out rows."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from pclda.linear.arguments import HOLDOUT_WORDS, Words
from pclda.linear.tuning import HOLDOUT_SHARE, Tuned, ValidationRows, uses_holdout
from pclda.study.contracts import Fit, Method, Params, Trial
from pclda.study.methods.requirements import check_built_in, needs_features

#: A renamed method keeps the random stream of its former name, and so its numbers.
_FORMER_NAMES = {"PenalizedLDA-R": "PenalizedLDA"}


def sparse(
    fit: Callable[..., Tuned], own: Params, words: Words = HOLDOUT_WORDS, two_classes_only: bool = False
) -> Method:
    """Return a sparse method. `own` has the parameters that the other sparse methods lack, with their defaults."""
    params = {**own, "cv": None, "priors": None, "random_state": None}
    check = partial(check_built_in, words=words)
    return Method(_SparseFitter(fit, two_classes_only), params, needs_features, check)


@dataclass(frozen=True)
class _SparseFitter:
    fit: Callable[..., Tuned]
    two_classes_only: bool

    def __call__(self, trial: Trial, name: str, /, cv: Any, random_state: int | None, **rest: Any) -> Fit:
        rows, holdout = trial.training_rows(self.two_classes_only), None
        if uses_holdout(cv):
            rows, held = trial.with_holdout(HOLDOUT_SHARE, random_state)
            holdout = held.X, held.y
        rng = trial.generator(random_state, "method", _FORMER_NAMES.get(name, name))
        tuned = self.fit(rows.X, rows.y, validation=ValidationRows(cv, rng, rows.groups, holdout), **rest)
        if not tuned.rule.coef.any():
            warnings.warn("no feature was kept, so the classifier always predicts one class", stacklevel=1)
        labelled_rows = len(rows.y) + (len(holdout[1]) if holdout else 0)
        return Fit.linear(tuned.rule, labelled_rows, tuning=None if tuned.errors is None else tuned.value)
