"""This module calls a user's `fit`, and passes the groups and the further samples to each estimator that asks."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from pclda.errors import InputError
from pclda.study.adapters.further_samples import FURTHER, SAMPLES
from pclda.study.adapters.group_folds import fit_with_groups
from pclda.study.adapters.nesting import inner_estimators, package_of_fit, pipeline_steps
from pclda.study.adapters.parameters import defaults_of


def asked_for(estimator: Any) -> dict[str, Any]:
    """Return the further parameters of `fit` with their defaults. For a pipeline, return those of its steps."""
    steps = _sklearn_steps(estimator)
    if steps:
        return {name: default for step in steps for name, default in asked_for(step).items()}
    names = list(FURTHER)
    # A further sample would turn one of pclda's estimators into another method, so only `cv: holdout` asks for one.
    if package_of_fit(estimator) == "pclda":
        cv = getattr(estimator, "cv", None)
        is_tuned_on_holdout = isinstance(cv, str) and cv == "holdout"
        names = ["groups", "X_holdout", "y_holdout"] if is_tuned_on_holdout else ["groups"]
    return {name: default for name, default in defaults_of(estimator.fit).items() if name in names}


def check_reachable(estimator: Any, is_oracle: bool) -> None:
    """Refuse an estimator that asks for a sample from inside a search or an ensemble, which would never get it."""
    for step in _sklearn_steps(estimator):
        check_reachable(step, is_oracle)
    if _sklearn_steps(estimator) or package_of_fit(estimator) not in ("sklearn", "imblearn"):
        return  # The user's own `fit` decides what it passes on.
    for path, inner in inner_estimators(estimator).items():
        asked = [name for name in asked_for(inner) if name in SAMPLES or (is_oracle and name == "model")]
        if asked:
            raise InputError(
                f"`{path}` asks for {asked[0]}, which {type(estimator).__name__} cannot pass on. Use it alone or in a "
                "Pipeline, or wrap the whole in a class whose `fit` has that parameter"
            )


def fit_estimator(
    estimator: Any, X: Any, y: np.ndarray, further: Mapping[str, Any], seed: int, transform: bool = False
) -> Any:
    """Fit an estimator to X of shape (n, p) and y of shape (n,), with those arguments in `further` that it asks for.

    With `transform`, return the transformed X.
    """
    steps = _sklearn_steps(estimator)
    if further and steps:
        # Fitting one step after another needs no metadata routing, and lets each step transform the further samples.
        for step in steps[:-1]:
            X = fit_estimator(step, X, y, further, seed, transform=True)
            further = {name: step.transform(rows) if name[:2] == "X_" else rows for name, rows in further.items()}
        return fit_estimator(steps[-1], X, y, further, seed, transform)
    arguments = {name: further[name] for name in asked_for(estimator) if name in further} if further else {}
    fit = partial(_fit_transform, estimator) if transform else estimator.fit
    if "groups" in further and "groups" not in arguments:
        return fit_with_groups(estimator, partial(fit, X, y, **arguments), X, y, further["groups"], seed)
    return fit(X, y, **arguments)


def _fit_transform(step: Any, X: Any, y: np.ndarray, **arguments: Any) -> Any:
    if hasattr(step, "fit_transform"):
        return step.fit_transform(X, y, **arguments)
    return step.fit(X, y, **arguments).transform(X)


def _sklearn_steps(estimator: Any) -> list[Any]:
    """Return the steps of a pipeline whose `fit` is scikit-learn's, and an empty list for anything else."""
    return list(pipeline_steps(estimator).values()) if package_of_fit(estimator) == "sklearn" else []
