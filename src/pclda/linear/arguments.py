"""Check the values of the classifiers' arguments. The estimators and the config share these checks."""

import math
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

#: In a study, this argument stands for the model's own value: K for `n_components`, and β₀ for `intercept`.
TRUTH = "<from the model>"


def is_finite_number(value: Any, least: float = -math.inf) -> bool:
    """Return whether the value is a finite number of at least `least`. True and False are not numbers."""
    is_real = isinstance(value, Real) and not isinstance(value, bool)
    return is_real and math.isfinite(value) and value >= least


def _is_whole(value: Any, least: int) -> bool:
    return isinstance(value, Integral) and is_finite_number(value, least)


def _is_one_of(value: Any, *words: str) -> bool:
    return isinstance(value, str) and value in words


def _is_list_of_numbers(value: Any) -> bool:
    """Return whether the value is a list of one or more numbers, none of them negative."""
    entries = np.asarray(value, dtype=object)
    return entries.ndim == 1 and len(entries) > 0 and all(is_finite_number(entry, 0) for entry in entries)


_PENALTY = ("None or a number that is not negative", lambda v: v is None or is_finite_number(v, 0))
_ALLOWED: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "n_components": (
        "None, 'edge' or a whole number that is not negative",
        lambda v: v is None or _is_one_of(v, "edge") or _is_whole(v, 0),
    ),
    "scores": ("'training' or 'leave_one_out'", lambda v: _is_one_of(v, "training", "leave_one_out")),
    "center": ("true or false", lambda v: isinstance(v, bool | np.bool_)),
    "intercept": (
        "'loo', 'naive', 'holdout', 'erm' or a number",
        lambda v: _is_one_of(v, "loo", "naive", "holdout", "erm") or is_finite_number(v),
    ),
    "coding": ("'zero_one' or 'plus_minus'", lambda v: _is_one_of(v, "zero_one", "plus_minus")),
    "holdout_size": ("a share strictly between 0 and 1", lambda v: is_finite_number(v) and 0 < v < 1),
    "alpha": _PENALTY,
    "threshold": _PENALTY,
    "alphas": ("None or a list of numbers that are not negative", lambda v: v is None or _is_list_of_numbers(v)),
    "priors": (
        "None, 'equal' or a list with a positive number for each class",
        lambda v: v is None or _is_one_of(v, "equal") or (_is_list_of_numbers(v) and len(v) > 1 and min(v) > 0),
    ),
    "cv": (
        "None, a number of folds above 1, a splitter or a list of splits",
        lambda v: v is None or _is_whole(v, 2) or not isinstance(v, Real | str | dict),
    ),
    "random_state": (
        "None, a whole number that is not negative, or a RandomState",
        lambda v: v is None or _is_whole(v, 0) or isinstance(v, np.random.RandomState),
    ),
}


#: This maps an argument to a word that one classifier accepts besides the usual values.
Words = Mapping[str, str]
HOLDOUT_WORDS: Words = {"cv": "holdout"}
PENALIZED_WORDS: Words = {"alphas": "R", **HOLDOUT_WORDS}
GLS_WORDS: Words = {"center": "auto"}


def check_arguments(arguments: Mapping[str, Any], words: Words) -> None:
    """Raise a ValueError for the first argument that is out of its range, or that could have no effect."""
    for name, value in arguments.items():
        if name not in _ALLOWED or (name in words and _is_one_of(value, words[name])):
            continue
        expected, is_valid = _ALLOWED[name]
        if not is_valid(value):
            besides = f", or {words[name]!r}" if name in words else ""
            raise ValueError(f"{name} must be {expected}{besides}, not {value!r}")
    given = {name for name, value in arguments.items() if value is not None}
    if {"alpha", "alphas"} <= given:
        raise ValueError("give alpha or alphas, not both")
    fixed = given & {"alpha", "threshold"}
    if fixed and _is_one_of(arguments.get("cv"), "holdout"):
        raise ValueError(f"cv='holdout' chooses {min(fixed)}, which is given: leave one of them out")
    if "priors" in given and is_finite_number(arguments.get("intercept")):
        raise ValueError("priors move the intercept, which is given: leave one of them out")
