"""What each argument of the classifiers may be. The estimators and the config check them alike."""

import math
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np


def is_number(value: Any, least: float = -math.inf) -> bool:
    is_real = isinstance(value, Real) and not isinstance(value, bool)
    return is_real and math.isfinite(value) and value >= least


def _is_whole(value: Any, least: int) -> bool:
    return isinstance(value, Integral) and is_number(value, least)


def _is_one_of(value: Any, *words: str) -> bool:
    return isinstance(value, str) and value in words


def _is_penalty_list(value: Any) -> bool:
    return np.ndim(value) == 1 and len(value) > 0 and all(is_number(entry, 0) for entry in value)


_PENALTY = ("None or a number that is not negative", lambda v: v is None or is_number(v, 0))
_RULES: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "n_components": ("None or a whole number that is not negative", lambda v: v is None or _is_whole(v, 0)),
    "center": ("true or false, or 'auto' for GLS", lambda v: isinstance(v, bool | np.bool_)),
    "intercept": (
        "'loo', 'naive', 'holdout', 'erm' or a number",
        lambda v: _is_one_of(v, "loo", "naive", "holdout", "erm") or is_number(v),
    ),
    "coding": ("'zero_one' or 'plus_minus'", lambda v: _is_one_of(v, "zero_one", "plus_minus")),
    "holdout_size": ("a share strictly between 0 and 1", lambda v: is_number(v) and 0 < v < 1),
    "alpha": _PENALTY,
    "threshold": _PENALTY,
    "alphas": ("None or a list of numbers that are not negative", lambda v: v is None or _is_penalty_list(v)),
    "cv": (
        "None, a number of folds above 1, a splitter or a list of splits",
        lambda v: v is None or _is_whole(v, 2) or not isinstance(v, Real | str | dict),
    ),
    "random_state": (
        "None, a whole number that is not negative, or a RandomState",
        lambda v: v is None or _is_whole(v, 0) or isinstance(v, np.random.RandomState),
    ),
}


def check_arguments(arguments: Mapping[str, Any], may_center_itself: bool) -> None:
    """Raise ValueError for the first argument that is out of its range."""
    for name, value in arguments.items():
        if name not in _RULES or (name == "center" and may_center_itself and _is_one_of(value, "auto")):
            continue
        expected, is_valid = _RULES[name]
        if not is_valid(value):
            raise ValueError(f"{name} must be {expected}, not {value!r}")
    if arguments.get("alpha") is not None and arguments.get("alphas") is not None:
        raise ValueError("give alpha or alphas, not both")
