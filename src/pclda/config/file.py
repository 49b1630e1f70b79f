"""Read a config file as its writer meant it, and make errors that name its line."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from pclda.config.formula import is_formula
from pclda.errors import InputError, WrongKey
from pclda.fields import explain, location

#: Each config that was given as a dict is stored in this part of the working folder, under a digest of its content.
STORED_CONFIGS = Path(".snakemake", "pclda", "configs")
DICT_NAME = "the config"
MAX_BYTES = 1_000_000
MAX_ENTRIES = 200_000  # after aliases are expanded

#: The keys, and the positions in lists, that lead to a value of the config.
Place = tuple[str | int, ...]

_FLOAT, _TEXT, _BOOL, _NULL, _MERGE = (f"tag:yaml.org,2002:{tag}" for tag in ("float", "str", "bool", "null", "merge"))
# The values of these keys are names, so they stay as they were typed, even 2026_12_25 or 1.10.
_NAMING_KEYS = (
    *("output", "title", "description", "methods", "datasets", "base", "joint_table", "use", "test"),
    *("table", "samples", "label", "sample_column", "worksheet", "samples_worksheet", "ignore"),
    *("groups", "classes", "keep", "metrics", "color", "marker", "depends_on", "published"),
    *("curves", "versus", "metric"),
)
_MAPS_OF_NAMES = [("datasets", "where"), ("datasets", "relabel")]


class _Loader(yaml.SafeLoader):
    """Numbers are decimal: 1e9 and 1e-3 are numbers, 010 is ten, and 1:30 and dates are text."""

    def construct_number(self, node: yaml.ScalarNode) -> int | float:
        text = node.value.replace("_", "")
        if text.lstrip("+-").isdecimal() and len(text) < 100:
            return int(text)
        value = float(text.lower().replace(".inf", "inf").replace(".nan", "nan"))
        return int(value) if "." not in text and value.is_integer() else value


_Loader.yaml_implicit_resolvers = {
    first: [(tag, pattern) for tag, pattern in resolvers if not tag.endswith(("int", "float", "timestamp", "value"))]
    for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
}
_NUMBER = re.compile(r"([-+]?(\d[\d_]*\.?\d*|\.\d+)([eE][-+]?\d+)?|[-+]?\.inf|\.nan)$", re.ASCII)
_Loader.add_implicit_resolver(_FLOAT, _NUMBER, list("-+.0123456789"))
_Loader.add_constructor(_FLOAT, _Loader.construct_number)


def read_value(text: str) -> Any:
    """Read a number as a config would, and return any other text as it is."""
    return yaml.load(text, _Loader) if _NUMBER.match(text) else text


def check_overrides(keys: Iterable[str], path: Path) -> None:
    """Refuse a key of `--config` that cannot be overridden."""
    if unknown := set(keys) - {"seed", "replicates", "output"}:
        raise InputError(f"--config {min(unknown)}: only seed, replicates, output can be overridden; edit {path}")


class ConfigFile:
    """A YAML file, with its content in `data`. It remembers the line of each key."""

    def __init__(self, path: Path) -> None:
        self.path = path
        #: Messages use this name, because the file that stores a dict would mean nothing to the user.
        self.name = DICT_NAME if STORED_CONFIGS in path.parents else str(path)
        self._lines: dict[Place, int] = {}
        if not path.is_file():
            raise InputError(f"{path}: there is no such config file")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: the file is larger than the limit of {MAX_BYTES:,} bytes")
        try:
            loader = _Loader(path.read_bytes())
            root = loader.get_single_node()
            if not isinstance(root, yaml.MappingNode):
                raise InputError(f"{path}: a config is a set of keys, such as `scenarios:`; see `pclda init`")
            self._index(root, ())
            self.data: dict[str, Any] = loader.construct_document(root)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            hint = "; indent with spaces, not tabs" if "'\\t'" in str(error.problem) else ""
            if "unknown escape" in str(error.problem):
                hint = "; put text with a backslash in single quotes"
            if "<block end>" in str(error.problem):
                hint = "; check that this line is indented like the other keys of its level"
            context = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
            raise InputError(f"{path}, line {line}: not valid YAML: {error.problem}{context}{hint}") from None
        except yaml.YAMLError as error:
            raise InputError(f"{path}: not UTF-8 text; save it as UTF-8 ({' '.join(str(error).split())})") from None
        except RecursionError:
            raise InputError(f"{path}: the YAML is nested too deeply, or an alias contains itself") from None

    def error(self, place: Place, cause: str) -> InputError:
        """Return an error about a key. It names the line of that key, or of the nearest key around it."""
        known = (self._lines.get(tuple(map(str, place[:end]))) for end in range(len(place), 0, -1))
        line = next(filter(None, known), None)
        key = ".".join(part for part in place if isinstance(part, str))
        where = f"{self.name}{f', line {line}' if line and self.name != DICT_NAME else ''}"
        return InputError(f"{where}: {key}{': ' if key else ''}{cause}")

    @contextmanager
    def locating_errors(
        self, *place: str | int, elsewhere: Mapping[Any, Place] | None = None, ending: str = ""
    ) -> Iterator[None]:
        """Add the file and the line to an error about the keys at `place`, and `ending` to its end.

        `elsewhere` gives the place of each key that the config has somewhere else.
        """
        problems: list[tuple[Place, str]] = []
        try:
            yield
        except WrongKey as wrong:
            problems = [((wrong.key,), str(wrong))]
        except ValidationError as invalid:
            problems = [(location(problem), explain(problem)) for problem in invalid.errors()[:10]]
        if problems:
            homes = [(elsewhere or {}).get(keys[0] if keys else None, place) for keys, _ in problems]
            errors = [self.error((*home, *keys), cause) for home, (keys, cause) in zip(homes, problems, strict=True)]
            raise InputError("\n".join(map(str, errors)) + ending)

    def named_file(self, name: str, *place: str | int) -> Path:
        """Return the absolute path of a file that the config names at `place`, or raise an error if it is missing."""
        path = (self.path.parent / Path(name).expanduser()).absolute()
        if not path.is_file():
            raise self.error(place, f"there is no file {path} (paths are relative to the config file)")
        return path

    def _refuse_thousands(self, node: yaml.SequenceNode, place: Place) -> None:
        """Refuse a list such as [500, 1,500], whose spacing shows that two items were meant as one."""
        pairs = [(a, b, b.start_mark.index - a.end_mark.index) for a, b in pairwise(node.value) if a.tag == _FLOAT]
        is_spaced = any(gap > 1 for _, _, gap in pairs)
        for a, b, gap in pairs:
            typed = f"{a.value},{b.value}"
            if gap == 1 and re.fullmatch(r"\d{1,3},\d{3}", typed) and (is_spaced or b.value[0] == "0"):
                raise self.error(place, f"is {typed} one number or two? Remove the comma, or put a space after it")

    def _index(self, node: yaml.Node, place: Place) -> None:
        """Record the line of every entry, and refuse a key that would silently replace an earlier one."""
        if len(self._lines) > MAX_ENTRIES:
            raise InputError(f"{self.path}: the config is past the limit of {MAX_ENTRIES:,} entries")
        if isinstance(node, yaml.ScalarNode):
            is_cut_formula = is_formula(node.value) and node.value.count("(") > node.value.count(")")
            if is_cut_formula and not node.style:
                cause = f"the formula {node.value} ends before its closing bracket. If it has a comma, put it in quotes"
                raise self.error(place, cause)
        elif isinstance(node, yaml.SequenceNode):
            self._refuse_thousands(node, place)
            for position, item in enumerate(node.value):
                self._lines[(*place, str(position))] = item.start_mark.line + 1
                self._index(item, (*place, str(position)))
        elif isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                here = (*place, str(key.value))
                first, self._lines[here] = self._lines.get(here), key.start_mark.line + 1
                if first:
                    raise self.error(here, f"duplicate key, first given on line {first}")
                is_argument = place[2:3] in [("params",), ("sweep",), ("model",)] and key.value != "use"
                if key.tag != _MERGE and not (is_argument and key.tag == _FLOAT):
                    key.tag = _TEXT  # a scenario may be called `no`, `null` or `01`
                items = value.value if isinstance(value, yaml.SequenceNode) else [value]
                for item in items if is_argument else []:
                    if item.value == "None" and not getattr(item, "style", None):
                        item.tag = _NULL  # as a Python user writes it
                names_a_class = key.value == "classes" or place[::2] in _MAPS_OF_NAMES
                if (key.value in _NAMING_KEYS or names_a_class) and not is_argument:
                    for item in items:
                        if item.tag == _FLOAT or (names_a_class and item.tag == _BOOL):
                            item.tag = _TEXT
                self._index(value, here)
