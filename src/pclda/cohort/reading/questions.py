"""Collect the questions about an input that only the user can answer, and list them in one refusal."""

import json
import re
import shlex
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from types import TracebackType
from typing import Any, Literal, Self

import yaml

from pclda.cohort.entry import DatasetEntry
from pclda.errors import InputError

#: Some keys of a `datasets` entry, with their values.
Keys = dict[str, Any]
#: The answers to a question: for each condition ("If ..."), the keys to set. A lone fix has the condition "".
Answers = dict[str, Keys]
Syntax = Literal["yaml", "python", "flags"]


@dataclass
class Questions:
    """These are the questions about one entry. A `with` block raises them at its end, as one `InputError`."""

    entry: DatasetEntry
    syntax: Syntax = "yaml"
    asked: dict[str, Answers] = field(default_factory=dict)

    def ask(self, text: str, answers: Answers) -> None:
        """Record a question whose answers are offered alike. The caller goes on as if the first were given."""
        self.asked[text] = answers

    def require(self, text: str, fix: Keys) -> None:
        """Record a problem that one set of keys solves. The caller goes on as if the entry had them."""
        self.ask(text, {"": fix})

    def message(self) -> str:
        """Return the text of the refusal, with the lines to paste."""
        instruction, separator, spell = _SYNTAXES[self.syntax]
        lines, uses = [], Counter[str]()
        for text, answers in self.asked.items():
            lines.append(text)
            choices = {condition: keys for condition, keys in answers.items() if condition}
            for condition, keys in choices.items():
                spelt = " and ".join(f"`{spell(*item)}`" for item in self._merge([keys]).items())
                lines.append(f"  {condition}: {spelt}" if keys else f"  {condition}.")
            uses.update({key for keys in choices.values() for key in keys})
        fixes = self._merge([answers.get("", {}) for answers in self.asked.values()])
        if any(uses[key] + (key in fixes) > 1 for key in ("ignore", "keep", "relabel")):
            lines.append("If two of your lines have the same key, join their lists.")
        if fixes:
            lines.append(f"To go on, {instruction.format('your answer and this' if uses else 'this')}:")
            lines.append("    " + separator.join(spell(*item) for item in fixes.items()))
        elif uses:
            lines.append(f"To go on, {instruction.format('your answer')}.")
        return "\n".join(lines)

    def _merge(self, several: list[Keys]) -> Keys:
        """Combine sets of keys. A pasted key replaces the entry's own, so it repeats what the entry listed."""
        merged: Keys = {}
        for key, value in (item for keys in several for item in keys.items()):
            before = merged.get(key, getattr(self.entry, key))
            if key in ("ignore", "keep"):
                value = list(dict.fromkeys([*before, *value]))
            merged[key] = before | value if isinstance(value, dict) else value
        return merged

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        if self.asked and (error is None or isinstance(error, InputError)):
            raise InputError(self.message() + (f"\nBesides, {error}" if error else "")) from None


def _as_yaml(value: Any) -> str:
    """Write a value on one line. Only plain words go without quotes, so that every version of YAML reads it alike."""
    if isinstance(value, list):
        return f"[{', '.join(map(_as_yaml, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_as_yaml(key)}: {_as_yaml(item)}" for key, item in value.items()) + "}"
    is_words = isinstance(value, str) and re.fullmatch(r"[^\W\d][\w.-]*( [\w.-]+)*", value)
    return value if is_words and yaml.safe_load(value) == value else json.dumps(value, ensure_ascii=False)


def _as_flag(key: str, value: Any) -> str:
    flag = key.replace("_", "-")
    if isinstance(value, bool):
        return f"--{flag}" if value else f"--no-{flag}"
    words = value if isinstance(value, list) else [value]
    if any(word.startswith("-") for word in words):  # argparse would take such a word for a flag
        return shlex.join(f"--{flag}={word}" for word in words)
    return shlex.join([f"--{flag}", *words])


#: For each syntax: where the keys go, what separates them, and how one key is written.
_SYNTAXES: dict[Syntax, tuple[str, str, Callable[[str, Any], str]]] = {
    "yaml": ("set {} in the data set's entry", "\n    ", lambda key, value: f"{key}: {_as_yaml(value)}"),
    "python": ("pass {} to read_table", ", ", "{}={!r}".format),
    "flags": ("end the command with {}", " ", _as_flag),
}
