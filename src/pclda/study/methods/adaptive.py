"""Adaptive-LDA averages classifiers of three kinds: principal components, ridge, and sparse ones."""

from typing import Any

from pclda.linear.adaptive import fit_adaptive
from pclda.linear.priors import Priors
from pclda.study.contracts import Fit, Method, Trial
from pclda.study.methods.requirements import check_built_in, needs_features


def adaptive() -> Method:
    return Method(_fit, {"cv": 5, "priors": None, "random_state": None}, needs_features, check_built_in)


def _fit(trial: Trial, name: str, /, cv: Any, priors: Priors, random_state: int | None) -> Fit:
    rows = trial.training_rows()
    rng = trial.generator(random_state, "method", name)
    return Fit.linear(fit_adaptive(rows.X, rows.y, cv, rng, rows.groups, priors).rule, len(rows.y))
