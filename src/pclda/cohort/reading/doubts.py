"""Questions that only the user can settle. They are gathered, and refused together with the keys that settle them."""

import json
import re
import shlex
from collections.abc import Callable
from types import TracebackType
from typing import Any, Literal, NamedTuple, Self

import yaml

from pclda.cohort.entry import DatasetEntry
from pclda.errors import InputError

#: Keys of a `datasets` entry, with their values.
Keys = dict[str, Any]
Form = Literal["yaml", "python", "flags"]


class Doubt(NamedTuple):
    sentence: str
    cure: Keys  # the likelier answer, under which the reading went on
    other: Keys  # the other answer, to which the sentence's last words lead


class Unsettled(InputError):
    """Every doubt about an entry. `cure` settles them all, and has what the entry listed under its keys before."""

    doubts: list[Doubt]
    cure: Keys
    entry: DatasetEntry
    fault: str  # an error that ended the reading early

    @classmethod
    def of(cls, entry: DatasetEntry, doubts: list[Doubt], fault: str = "", form: Form = "yaml") -> Self:
        place, between, spell = _FORMS[form]
        lines = []
        for doubt in doubts:
            other = [f"`{spell(key, value)}`" for key, value in _merged(entry, [doubt.other]).items()]
            lines.append(" ".join([doubt.sentence, *other]))
        cure = _merged(entry, [doubt.cure for doubt in doubts])
        if cure:
            lines += [f"To go on, {place}:", "    " + between.join(spell(key, value) for key, value in cure.items())]
        error = cls("\n".join([*lines, f"Besides, {fault}"] if fault else lines))
        error.doubts, error.cure, error.entry, error.fault = doubts, cure, entry, fault
        return error

    def worded_for(self, form: Form) -> "Unsettled":
        """The same refusal, with the keywords of `read_table` or the flags of `pclda predict`."""
        return self.of(self.entry, self.doubts, self.fault, form)


class Doubts:
    """A `with` block in which doubts are added. It ends by raising `Unsettled` if there is any."""

    def __init__(self, entry: DatasetEntry, form: Form = "yaml") -> None:
        self.entry, self.form = entry, form
        self.found: list[Doubt] = []

    def add(self, sentence: str, cure: Keys, other: Keys | None = None) -> None:
        self.found.append(Doubt(sentence, cure, other or {}))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        if self.found and (error is None or isinstance(error, InputError)):
            raise Unsettled.of(self.entry, self.found, str(error or ""), self.form) from None


def _merged(entry: DatasetEntry, cures: list[Keys]) -> Keys:
    """A pasted key replaces the entry's own, so lists of names and mappings keep what they had."""
    merged: Keys = {}
    for key, value in (item for cure in cures for item in cure.items()):
        before = merged.get(key, getattr(entry, key))
        if key in ("ignore", "keep"):
            value = list(dict.fromkeys([*before, *value]))
        merged[key] = before | value if isinstance(value, dict) else value
    return merged


def _as_yaml(value: Any) -> str:
    """On one line. All but plain words are quoted, so that every version of YAML reads it alike."""
    if isinstance(value, list):
        return f"[{', '.join(map(_as_yaml, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_as_yaml(key)}: {_as_yaml(item)}" for key, item in value.items()) + "}"
    is_plain = (
        isinstance(value, str) and re.fullmatch(r"[^\W\d][\w.-]*( [\w.-]+)*", value) and yaml.safe_load(value) == value
    )
    return value if is_plain else json.dumps(value, ensure_ascii=False)


def _as_flag(key: str, value: Any) -> str:
    flag = key.replace("_", "-")
    if isinstance(value, bool):
        return f"--{flag}" if value else f"--no-{flag}"
    words = value if isinstance(value, list) else [value]
    if any(word.startswith("-") for word in words):  # argparse would take it for a flag
        return shlex.join(f"--{flag}={word}" for word in words)
    return shlex.join([f"--{flag}", *words])


#: Where the cure goes, what stands between its keys, and how each is spelt.
_FORMS: dict[Form, tuple[str, str, Callable[[str, Any], str]]] = {
    "yaml": ("set this in the data set's entry", "\n    ", lambda key, value: f"{key}: {_as_yaml(value)}"),
    "python": ("pass this to read_table", ", ", "{}={!r}".format),
    "flags": ("end the command with", " ", _as_flag),
}
