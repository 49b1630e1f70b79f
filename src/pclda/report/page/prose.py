"""Lists, values and sentences, as running text has them."""

import math
import re
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath
from typing import Any

from pclda.report.text import Text, joined, spans
from pclda.wording import number


def listing(texts: Iterable[Text], conjunction: str = "and", most: int | None = None) -> Text:
    """Such as "a, b and c". Beyond `most` items, the rest are counted."""
    items = [text for text in texts if spans(text)]
    if most and len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} others"]
    if len(items) > 1 and any(map(_has_comma, items)):
        return joined("; ", [*items[:-1], spans(f"{conjunction} ", items[-1])])
    return joined(f" {conjunction} ", [joined(", ", items[:-1]), *items[-1:]])


def _has_comma(text: Text) -> bool:
    """Outside of brackets."""
    return ", " in re.sub(r"\([^()]*\)", "", "".join(span for span in spans(text) if isinstance(span, str)))


def value_in_words(value: Any) -> str:
    """A value of the config. A path loses its folders, which mean nothing to a paper's reader."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {value_in_words(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "(" + ", ".join(map(value_in_words, value)) + ")"
    if isinstance(value, str) and value.startswith(("/", "~/")):
        return PurePosixPath(value).name or value
    return "none" if value is None else number(value)


def alternatives(values: Iterable[Any]) -> str:
    """Such as "100, 300 or 500"."""
    *others, last = dict.fromkeys(map(value_in_words, values))
    return f"{', '.join(others)} or {last}" if others else last


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def sentence(*texts: Text) -> Text:
    return spans(*texts, ".")


def two_digits(value: float) -> str:
    """With two significant digits or all its whole ones, and no exponent."""
    return f"{value:.{max(0, 1 - math.floor(math.log10(abs(value))))}f}" if value else "0"


def p_value_in_words(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"
