"""This module has pydantic types for the values of a config. Their errors say what to write instead."""

from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    model_validator,
)
from pydantic_core import PydanticCustomError

from pclda.errors import WrongKey, suggest


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"expected a number, not {str(value).lower()}")
    return int(value) if isinstance(value, float) and value.is_integer() else value


def whole(least: int, most: float) -> Any:
    """Return the type of a whole number in this range. It accepts 1e3."""
    return Annotated[int, Field(ge=least, le=int(most)), BeforeValidator(_number)]


def real(**bounds: Any) -> Any:
    """Return the type of a finite number, with pydantic's bounds such as `gt=0`."""
    return Annotated[float, Field(allow_inf_nan=False, **bounds), BeforeValidator(_number)]


def word(*words: str) -> Any:
    """Return the type that accepts one of these words, in any letter case."""

    def choose(value: Any) -> str:
        for known in words:
            if str(value).lower() == known.lower():
                return known
        raise ValueError(f"unknown value {value!r}; {suggest(str(value), words)}")

    return Annotated[Literal[words], BeforeValidator(choose)]


def as_list(value: Any) -> Any:
    if value == [] or value is None:
        raise ValueError("this is empty; give at least one value")
    return value if isinstance(value, list) else [value]


def some(item: Any) -> Any:
    """Return the type that accepts one value or a list of values. A repeated value counts once."""
    once = AfterValidator(lambda values: list(dict.fromkeys(values)))
    return Annotated[list[item], BeforeValidator(as_list, json_schema_input_type=item | list[item]), once]


Names: Any = some(str)
SampleSizes: Any = some(whole(2, 1e7))
Scale: Any = word("linear", "log")
Positive: Any = real(gt=0)


def location(problem: Any) -> tuple[str | int, ...]:
    """Return the keys that lead to `problem`, which is one of the errors in a ValidationError."""
    keys = tuple(part for part in problem["loc"] if part != "[key]")
    return (*keys, problem["ctx"]["key"]) if problem["type"] == "unknown_key" else keys


def explain(problem: Any) -> str:
    """Return the message for `problem`, which is one of the errors in a ValidationError."""
    if problem["type"] == "missing":
        return "this key is required"
    if problem["type"] == "value_error":
        return str(problem["ctx"]["error"])
    if problem["type"] == "unknown_key":
        return str(problem["msg"])
    if isinstance(problem["input"], bool):
        return "YAML reads yes, no, on and off as true or false; put the word in quotes"
    return f"{problem['msg'].removeprefix('Input ')}; found {problem['input']!r:.60}"


def validate_key(key: str, kind: Any, value: Any) -> Any:
    """Return the value as the type `kind`, or raise WrongKey."""
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as invalid:
        raise WrongKey(key, explain(invalid.errors()[0])) from None


MISTYPED_KEY = "put a space after each colon, and no comma inside a number"


def is_mistyped_key(key: Any) -> bool:
    """Tell whether YAML made this key from a typing error, such as `n:100` or the 000 of `p: 1,000`."""
    return ":" in str(key) or str(key).isdecimal()


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", coerce_numbers_to_str=True, use_attribute_docstrings=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _name_the_nearest_key(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            examples = ", ".join(list(cls.model_fields)[:3])
            raise ValueError(f"expected keys below this one, indented further than it ({examples}, …)")
        for key in data:
            if key not in cls.model_fields:
                hint = MISTYPED_KEY if is_mistyped_key(key) else suggest(str(key), cls.model_fields)
                if isinstance(data[key], dict) and "methods" in data[key]:
                    hint = "if this is a scenario, indent its name like the other names under `scenarios`"
                raise PydanticCustomError("unknown_key", "unknown key; {hint}", {"key": str(key), "hint": hint})
        # A key such as `methods:` counts as absent if everything below it is commented out.
        optional = {key for key, field in cls.model_fields.items() if field.default == {}}
        return {key: value for key, value in data.items() if not (value is None and key in optional)}
