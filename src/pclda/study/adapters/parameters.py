"""This module checks the `params` of a user's method, and converts them into the arguments of its class."""

import inspect
import re
import sys
from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import Any

from pclda.errors import InputError
from pclda.linear.arguments import is_finite_number
from pclda.study.contracts import Params
from pclda.study.plugins.watch import is_own

_NUMBER = r"\d[\d.]*(?:[eE][-+]?\d+)?L?|\b(?:(?i:inf|infinity|nan)|NA|NULL|pi)\b"
#: This matches texts such as 1/2, -Inf, 2^-3, 0,5 and c(1, 2).
_ARITHMETIC = re.compile(rf"(?>{_NUMBER}|[A-Za-z][\w.]*\(|[-−+*/^%:,.()\s])+")
_WORD = re.compile(r"[A-Za-z][\w.-]*|")


def refuse_numbers_as_text(params: Params, defaults: Mapping[str, Any], compares_text: bool) -> None:
    """Refuse a text such as 1/2 where a number seems to be meant, since YAML does no arithmetic.

    `compares_text` is for R, where 0.3 < "1/2" raises no error. There, any text that looks like arithmetic is refused.
    """
    for key, value in params.items():
        default = defaults.get(key)
        wants_number = isinstance(default, float) or is_finite_number(default)
        for text in [] if isinstance(default, str) else _texts(value):
            is_arithmetic = _ARITHMETIC.fullmatch(text) and re.search(_NUMBER, text)
            if (is_arithmetic and (wants_number or compares_text)) or (wants_number and not _WORD.fullmatch(text)):
                raise InputError(
                    f"`{key}` is the text {text!r}, and not a number. Write a number as 0.5, 1e-3, .inf or -.inf, and "
                    f"several as [1, 2]. If text is meant, give `{key}` a default that is text in your code"
                )


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def defaults_of(function: Any) -> dict[str, Any]:
    """Return the default of each parameter of a function, or `Parameter.empty` for a parameter that has none."""
    try:
        return {name: parameter.default for name, parameter in inspect.signature(function).parameters.items()}
    except (TypeError, ValueError):  # Compiled code may have no signature.
        return {}


def as_arguments(make: Any, params: Params) -> dict[str, Any]:
    """Return a copy of `params` in which a library's counts, such as `max_iter: 1e3`, are integers.

    A parameter whose default is a float stays as it is. So does the value 1.0, which often means a share.
    """
    arguments = deepcopy(dict(params))
    for key, value in params.items():
        is_whole = isinstance(value, float) and value.is_integer() and value > 1
        if is_whole and _belongs_to_library(make, key) and not isinstance(defaults_of(make).get(key), float):
            arguments[key] = int(value)
    return arguments


def _belongs_to_library(make: Any, key: str) -> bool:
    inherited = (key in defaults_of(base) and _is_installed(base) for base in getattr(make, "__mro__", []))
    return _is_installed(make) or any(inherited)


def _is_installed(make: Any) -> bool:
    source = getattr(sys.modules.get(getattr(make, "__module__", "")), "__file__", None)
    return source is not None and not is_own(source)
