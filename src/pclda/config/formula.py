"""A formula is a value of the config that starts with `=`, such as `p: =gamma * n`.

Python's `ast` module parses it, and this module does the arithmetic. It is never given to `eval`.
"""

import ast
import math
import operator
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache
from graphlib import CycleError, TopologicalSorter
from typing import Any

from pclda.errors import WrongKey, suggest

MAX_LENGTH = 1000
MAX_DEPTH = 50
_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*")


def _power(base: float, exponent: float) -> float:
    """Raise a number to a power. `math.pow` fails at once where `**` would be complex, or would fill the memory."""
    math.pow(base, exponent)
    return base**exponent


def _normal_cdf(x: float) -> float:
    return math.erfc(-x / math.sqrt(2)) / 2


_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[..., float]] = {
    "sqrt": math.sqrt,
    "log": math.log,
    "exp": math.exp,
    "min": min,
    "max": max,
    "floor": math.floor,
    "ceil": math.ceil,
    "Phi": _normal_cdf,
}
_ALLOWED = f"a formula has numbers, keys, + - * / **, brackets, and the functions {', '.join(_FUNCTIONS)}"

#: A number, the name of a key, or a function followed by its arguments.
_Term = float | str | tuple[Any, ...]


@dataclass(frozen=True)
class Formula:
    """A parsed formula. `names` are the keys that it uses."""

    text: str
    names: tuple[str, ...]
    _term: _Term

    def value(self, values: Mapping[str, Any]) -> float:
        """Return the result for these values of the keys, or raise a ValueError that says why there is none."""
        for name in self.names:
            if name not in values:
                raise ValueError(f"the formula {self.text} uses the unknown name {name!r}; {suggest(name, values)}")
            if not is_number(values[name]):
                raise ValueError(f"the formula {self.text} uses {name}, which is {values[name]!r} and not a number")
        try:
            return _evaluate(self._term, values)
        except ZeroDivisionError:
            raise ValueError(f"the formula {self.text} divides by zero") from None
        except OverflowError:
            raise ValueError(f"the formula {self.text} gives a number that is too large") from None
        except ValueError:
            raise ValueError(f"the formula {self.text} has a root, logarithm or power that is not defined") from None


def is_formula(value: Any) -> bool:
    return isinstance(value, str) and value.startswith("=")


def without_sign(value: Any) -> Any:
    """Return a formula's text without its `=`, and any other value as it is."""
    return value[1:].strip() if is_formula(value) else value


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


@cache
def parse(text: str) -> Formula:
    """Parse a formula, or raise a ValueError that says what is wrong with it."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"this formula is longer than the limit of {MAX_LENGTH:,} characters")
    # Each name is replaced by a placeholder, so that a key may be called `lambda`, which Python reserves.
    placeholders = {name: f"_{at}" for at, name in enumerate(dict.fromkeys(_NAME.findall(text)))}
    source = _NAME.sub(lambda name: placeholders[name[0]], " ".join(text.removeprefix("=").split()))
    try:
        if "#" in source:  # Python would drop the rest as a comment
            raise SyntaxError
        tree = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        raise ValueError(f"the formula {text:.80} cannot be read; {_ALLOWED}") from None
    names: list[str] = []
    term = _as_term(tree, {placeholder: name for name, placeholder in placeholders.items()}, names, depth=0)
    formula = Formula(text, tuple(dict.fromkeys(names)), term)
    if not names:
        formula.value({})
    return formula


def _as_term(node: ast.expr, name_of: dict[str, str], names: list[str], depth: int) -> _Term:
    """Convert a node of Python's syntax tree, and add the keys that it uses to `names`."""
    if depth > MAX_DEPTH:
        raise ValueError(f"this formula is nested more deeply than the limit of {MAX_DEPTH} operations")
    match node:
        case ast.Constant(value=int() | float() as number):
            return number
        case ast.Name(id=placeholder) if placeholder in name_of:  # Python takes `γ·n` for one name.
            names.append(name_of[placeholder])
            return name_of[placeholder]
        case ast.BinOp(op=ast.BitXor()):
            raise ValueError("in a formula, a power is written with ** and not with ^")
        case ast.BinOp() if type(node.op) in _OPERATORS:
            function, arguments = _OPERATORS[type(node.op)], [node.left, node.right]
        case ast.UnaryOp() if type(node.op) in _OPERATORS:
            function, arguments = _OPERATORS[type(node.op)], [node.operand]
        case ast.Call(func=ast.Name(id=placeholder), keywords=[]) if placeholder in name_of:
            function, arguments = _function(name_of[placeholder], len(node.args)), node.args
        case _:
            raise ValueError(f"this is not arithmetic; {_ALLOWED}")
    return function, *(_as_term(argument, name_of, names, depth + 1) for argument in arguments)


def _function(name: str, n_arguments: int) -> Callable[..., float]:
    if name not in _FUNCTIONS:
        raise ValueError(f"a formula has no function {name!r}; {suggest(name, _FUNCTIONS)}")
    takes_several = name in ("min", "max")
    if n_arguments == 0 or takes_several != (n_arguments > 1):
        raise ValueError(f"in a formula, {name} takes {'two or more arguments' if takes_several else 'one argument'}")
    return _FUNCTIONS[name]


def _evaluate(term: _Term, values: Mapping[str, Any]) -> float:
    if isinstance(term, tuple):
        function, *arguments = term
        result = function(*(_evaluate(argument, values) for argument in arguments))
    else:
        result = values[term] if isinstance(term, str) else term
    if not math.isfinite(result):
        raise OverflowError
    return result


def formulas_in(value: Any) -> list[Formula]:
    """Return the formulas in a value, which may be a list or a mapping."""
    if isinstance(value, list | dict):
        items = value.values() if isinstance(value, dict) else value
        return [formula for item in items for formula in formulas_in(item)]
    return [parse(value)] if is_formula(value) else []


def names_in(value: Any) -> list[str]:
    """Return the keys that the formulas in a value use."""
    return list(dict.fromkeys(name for formula in formulas_in(value) for name in formula.names))


def computed(value: Any, known: Mapping[str, Any], is_whole: bool = False) -> Any:
    """Return a value with each formula in it replaced by its result."""
    if isinstance(value, list):
        return [computed(item, known, is_whole) for item in value]
    if isinstance(value, dict):
        return {key: computed(item, known, is_whole) for key, item in value.items()}
    if not is_formula(value):
        return value
    result = parse(value).value(known)
    # With 15 digits, `=3 / sqrt(100)` is exactly the number that a user would type, 0.3.
    result = result if isinstance(result, int) else float(f"{result:.15g}")
    return round(result) if is_whole else result


def as_typed(value: Any) -> Any:
    """Return 5 for 5.0, as a user would type it, and any other value as it is."""
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value


def resolve(values: Mapping[str, Any], whole_keys: Collection[str] = ()) -> dict[str, Any]:
    """Compute formulas that may use each other. A fault raises WrongKey."""
    needs = {key: [name for name in names_in(value) if name in values] for key, value in values.items()}
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        circle = error.args[1][::-1]
        raise WrongKey(circle[0], f"the formulas form a circle: {' uses '.join(circle)}") from None
    results = dict(values)
    for key in order:
        try:
            results[key] = computed(values[key], results, key in whole_keys)
        except ValueError as error:
            raise WrongKey(key, str(error)) from None
    return results


def hint_for_missing_sign(values: Mapping[str, Any], keys: Collection[str]) -> str:
    """Return a hint to add to an error, if one of the values is a formula of these keys but for its `=`."""
    for key, given in values.items():
        for text in given if isinstance(given, list) else [given]:
            try:
                names = parse(f"={text}").names if isinstance(text, str) else None
            except ValueError:
                continue
            if names is not None and set(names) <= set(keys):
                return f". A formula starts with an equals sign, so write `{key}: ={text}`"
    return ""
