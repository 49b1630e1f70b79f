"""A config file as checked values, with its methods and data sets resolved."""

from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from pclda.data.catalogue import PUBLIC
from pclda.engine.methods import BUILT_IN, TRUTH
from pclda.engine.plugins import split_reference
from pclda.errors import InputError, suggest
from pclda.linear.arguments import check_arguments
from pclda.study.document import Document, Place, check_overrides
from pclda.study.schema import Config, Method


class Settings:
    """`config` is the validated file; `methods` and `datasets` have every name that a scenario may use."""

    def __init__(self, path: Path, overrides: dict[str, Any] | None = None) -> None:
        self.path = path
        document = Document(path)
        self.error = document.error
        check_overrides(overrides or {}, path)
        self.overrides = dict(overrides or {})
        try:
            self.config = Config.model_validate(document.data | self.overrides)
        except ValidationError as invalid:
            raise InputError("\n".join(str(self._explain(e)) for e in invalid.errors()[:10])) from None
        self.output = Path(self.config.output or path.stem).expanduser()
        if set("{}") & set(str(self.output)):
            raise self.error(("output",), f"Snakemake takes the braces in {str(self.output)!r} for wildcards")
        self.methods: dict[str, dict[str, Any]] = {
            name: {"base": name, "params": entry.params} for name, entry in BUILT_IN.items()
        }
        self.methods |= {name: self._resolve_method(name, entry) for name, entry in self.config.methods.items()}
        self.datasets: dict[str, dict[str, Any]] = {name: {"public": name, "transforms": []} for name in PUBLIC}
        self.datasets |= {name: self._resolve_dataset([name]) for name in self.config.datasets}

    def input_file(self, name: str, place: Place) -> Path:
        """A file that the config names, relative to the config."""
        path = (self.path.parent / Path(name).expanduser()).absolute()
        if not path.is_file():
            raise self.error(place, f"there is no file {path} (paths are relative to the config file)")
        return path

    def _explain(self, problem: Any) -> InputError:
        place, cause = tuple(part for part in problem["loc"] if part != "[key]"), problem["msg"]
        if problem["type"] == "unknown_key":
            place += (problem["ctx"]["key"],)
        elif problem["type"] == "missing":
            cause = "this key is required"
        elif problem["type"] == "value_error":
            cause = str(problem["ctx"]["error"])
        elif isinstance(problem["input"], bool):
            cause = "YAML reads yes, no, on and off as true or false; put the word in quotes"
        else:
            cause = f"{cause.removeprefix('Input ')}; found {problem['input']!r:.60}"
        return self.error(place, cause)

    def _resolve_method(self, name: str, entry: Method) -> dict[str, Any]:
        place = ("methods", name)
        if name in BUILT_IN:
            raise self.error(place, "this is the name of a built-in method; give yours another")
        if (entry.base is None) == (entry.estimator is None):
            raise self.error(place, "give either `base` or `estimator`")
        if entry.estimator is not None:
            file, reference = split_reference(entry.estimator)
            if file:
                reference = f"{self.input_file(str(file), (*place, 'estimator'))}:{reference}"
            return {"estimator": reference, "params": yaml.safe_dump(entry.params)}
        if entry.base not in BUILT_IN:
            raise self.error((*place, "base"), f"unknown method {entry.base!r}; {suggest(str(entry.base), BUILT_IN)}")
        defaults = BUILT_IN[entry.base].params
        for key in entry.params.keys() - defaults.keys():
            hint = suggest(key, defaults) if defaults else "it takes none"
            raise self.error((*place, "params", key), f"{entry.base} has no such parameter; {hint}")
        params = {key: _whole_if_possible(value) for key, value in entry.params.items()}
        try:
            check_arguments(params, may_center_itself=defaults.get("center") == "auto")
        except ValueError as error:
            raise self.error((*place, "params"), str(error)) from None
        return {"base": entry.base, "params": defaults | params}

    def _resolve_dataset(self, chain: list[str]) -> dict[str, Any]:
        """The last data set of a chain of `base` references."""
        entry, place = self.config.datasets[chain[-1]], ("datasets", chain[-1])
        own = [entry.transform] if entry.transform else []
        if chain[-1] in PUBLIC:
            raise self.error(place, "this is the name of a public data set; give yours another")
        if entry.base is None:
            if entry.table is None or entry.label is None:
                raise self.error(place, "give `table` and `label`, or else `base`")
            keys = entry.model_dump(exclude={"base", "transform"}, exclude_defaults=True)
            for key in keys.keys() & {"table", "samples"}:
                keys[key] = str(self.input_file(keys[key], (*place, key)))
            return {"table": keys, "transforms": own}
        for key in entry.model_dump(exclude={"base", "transform"}, exclude_defaults=True):
            raise self.error((*place, key), "a data set with `base` takes `transform` alone")
        if entry.base in PUBLIC:
            return {"public": entry.base, "transforms": own}
        if entry.base in chain:
            raise self.error((*place, "base"), "a data set cannot be based on itself")
        if entry.base not in self.config.datasets:
            known = [*PUBLIC, *self.config.datasets]
            raise self.error((*place, "base"), f"unknown data set {entry.base!r}; {suggest(entry.base, known)}")
        base = self._resolve_dataset([*chain, entry.base])
        return base | {"transforms": base["transforms"] + own}


def _whole_if_possible(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value


def needs_model(method: dict[str, Any]) -> bool:
    """Whether a resolved method uses something that only a simulation knows."""
    return "base" in method and (BUILT_IN[method["base"]].is_oracle or TRUTH in method["params"].values())


def is_spectral(method: dict[str, Any]) -> bool:
    """Whether it is a built-in method that commutes with rotations and shares the decompositions."""
    return "base" in method and not BUILT_IN[method["base"]].is_sparse
