"""The kinds of value that a config holds, as pydantic types whose errors say what to write instead."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

from pclda.errors import suggest


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"expected a number, not {str(value).lower()}")
    return int(value) if isinstance(value, float) and value.is_integer() else value


def whole(least: int, most: float) -> Any:
    return Annotated[int, Field(ge=least, le=int(most)), BeforeValidator(_number)]


def real(**bounds: Any) -> Any:
    return Annotated[float, Field(allow_inf_nan=False, **bounds), BeforeValidator(_number)]


def word(*words: str) -> Any:
    """One of these words, in any letter case."""

    def choose(value: Any) -> str:
        for known in words:
            if str(value).lower() == known.lower():
                return known
        raise ValueError(f"unknown value {value!r}; {suggest(str(value), words)}")

    return Annotated[Literal[words], BeforeValidator(choose)]


def some(item: Any) -> Any:
    """A value or a list of values; repeats count once."""

    def as_list(value: Any) -> Any:
        if value == [] or value is None:
            raise ValueError("this is empty; give at least one value")
        return value if isinstance(value, list) else [value]

    once = AfterValidator(lambda values: list(dict.fromkeys(values)))
    return Annotated[list[item], BeforeValidator(as_list, json_schema_input_type=item | list[item]), once]


Names: Any = some(str)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _name_the_nearest_key(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            raise ValueError(f"expected keys below this one ({', '.join(list(cls.model_fields)[:3])}, …)")
        for key in data:
            if key not in cls.model_fields:
                hint = suggest(str(key), cls.model_fields)
                if ":" in str(key) or str(key).isdecimal():
                    hint = "put a space after each colon, and no comma inside a number"
                raise PydanticCustomError("unknown_key", "unknown key; {hint}", {"key": str(key), "hint": hint})
        # `methods:` with everything below it commented out is as good as absent.
        optional = {key for key, field in cls.model_fields.items() if field.default == {}}
        return {key: value for key, value in data.items() if not (value is None and key in optional)}
