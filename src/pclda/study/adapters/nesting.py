"""This module finds the estimators inside an estimator, by scikit-learn's `get_params`, and seeds them."""

from typing import Any

from pclda.study.adapters.parameters import defaults_of
from pclda.study.contracts import Params
from pclda.study.seeds import random_stream


def parameters_of(estimator: Any) -> dict[str, Any]:
    """Return the parameters by their paths, such as `estimator__cv`. An estimator without `get_params` has none."""
    return dict(estimator.get_params()) if hasattr(estimator, "get_params") else {}


def inner_estimators(estimator: Any) -> dict[str, Any]:
    """Return the estimators inside this one, at any depth, by their paths."""
    parameters = parameters_of(estimator).items()
    return {path: value for path, value in parameters if hasattr(value, "fit") and not isinstance(value, type)}


def pipeline_steps(estimator: Any) -> dict[str, Any]:
    """Return the steps of a pipeline by their names. Any other estimator has none."""
    if not hasattr(estimator, "named_steps"):
        return {}
    return {name: step for name, step in estimator.steps if step is not None and not isinstance(step, str)}


def package_of_fit(estimator: Any) -> str:
    """Return the name of the package that defines the estimator's `fit`, which a user's subclass may inherit."""
    return str(getattr(getattr(estimator, "fit", None), "__module__", "")).partition(".")[0]


def give_seeds(estimator: Any, seed: int, params: Params) -> None:
    """Give a different seed to each `random_state` in the estimator that the user has not set."""
    parameters = parameters_of(estimator)
    states = {path: value for path, value in parameters.items() if path.rpartition("__")[2] == "random_state"}
    owners = {path: type(parameters.get(path.rpartition("__")[0], estimator)) for path in states}
    # A class's default, such as 0, counts as unset, unless other estimators of that class were given seeds 1, 2, ….
    chosen_for = {owners[path] for path, value in states.items() if not _is_default(value, owners[path])}
    unset = [
        path
        for path, value in states.items()
        if path not in params and (value is None or not (owners[path] in chosen_for or "random_state" in params))
    ]
    # The method's own seed goes to the outermost estimator, or else to the last, which is a pipeline's classifier.
    unset = sorted(unset, key=lambda path: path == "random_state")[::-1]
    seeds = {path: int(random_stream(seed, path).integers(2**31)) if at else seed for at, path in enumerate(unset)}
    if seeds:
        estimator.set_params(**seeds)


def _is_default(state: Any, owner: type) -> bool:
    return state is None or (isinstance(state, int) and state == defaults_of(owner).get("random_state"))
