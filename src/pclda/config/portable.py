"""Rewrite a config's paths for another folder, and store a config that was given as a dict."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from pydantic import BaseModel

from pclda.config.bundle import SLIDES_TABLES
from pclda.config.file import STORED_CONFIGS
from pclda.errors import InputError
from pclda.files import digest, write_text

#: For each section, these keys of an entry name files.
_FILE_KEYS = {
    "methods": ("estimator", "r", "depends_on"),
    "models": ("generator", "depends_on"),
    "metrics": ("scorer", "depends_on"),
    "curves": ("function",),
    "datasets": ("table", "samples"),
    "scenarios": ("published",),
}
CODE_KEYS = ("estimator", "generator", "scorer", "function")


def change_paths(config: dict[str, Any], change: Callable[[str], str]) -> None:
    """Pass each path of a config through `change`, in place. The config need not be valid."""

    def changed(key: str, value: Any) -> Any:
        if isinstance(value, list):
            return [changed(key, item) for item in value]
        if not isinstance(value, str) or (key == "published" and value.lower() in SLIDES_TABLES):
            return value
        if key not in CODE_KEYS:
            return change(value)
        file, _, name = value.rpartition(":")
        return f"{change(file)}:{name}" if file.endswith(".py") else value

    for section, keys in _FILE_KEYS.items():
        entries = config.get(section)
        for entry in entries.values() if isinstance(entries, dict) else ():
            if isinstance(entry, dict):
                entry |= {key: changed(key, entry[key]) for key in keys if key in entry}
                if isinstance(plot := entry.get("plot"), dict) and "style" in plot:
                    plot["style"] = changed("style", plot["style"])


def input_files(path: Path, config: BaseModel) -> list[Path]:
    """Return a config's own file, and every file that it names."""
    files = [path]

    def note(name: str) -> str:
        files.append(path.parent / Path(name).expanduser())
        return name

    change_paths(config.model_dump(exclude_none=True), note)
    return [file for file in files if file.exists()]


def store_config(given: Mapping[str, Any]) -> Path:
    """Write this config to a file that the jobs can read. The dict's paths start from the working folder."""
    config = _plain(given, ())
    change_paths(config, lambda path: str(Path(path).expanduser().absolute()))
    text = yaml.dump(config, Dumper=Dumper, sort_keys=False, allow_unicode=True)
    path = STORED_CONFIGS / digest(text)[:12] / "study.yaml"
    if not path.exists():
        write_text(path, text)
    return path


class Dumper(yaml.SafeDumper):
    """This dumper quotes the text that pclda would read as something else, such as 1e9 or None."""

    def represent_text(self, text: str) -> yaml.ScalarNode:
        needs_quotes = text == "None" or text.lstrip("+-.")[:1].isdigit()
        return self.represent_scalar("tag:yaml.org,2002:str", text, "'" if needs_quotes else None)


Dumper.add_representer(str, Dumper.represent_text)


def _plain(value: Any, place: tuple[str, ...]) -> Any:
    """Return a copy that has only the types of YAML."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {_plain(key, place): _plain(item, (*place, str(key))) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item, place) for item in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if value is None or type(value) in (str, int, float, bool):
        return value
    raise InputError(
        f"{'.'.join(place)}: a config holds text, numbers, lists and dicts, and this is {value!r:.60}. The study runs "
        'in other processes, so put code in a file, and name it as in "my_methods.py:Mine"'
    )
