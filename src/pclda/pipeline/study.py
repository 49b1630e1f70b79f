"""A study is a config file whose keys have been checked, and whose scenarios have been expanded into cells."""

import os
from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from pclda.cohort.kind import CohortKind
from pclda.config.bundle import SLIDES_CONFIG, SLIDES_TABLES
from pclda.config.file import DICT_NAME, ConfigFile, check_overrides, read_value
from pclda.config.portable import CODE_KEYS, Dumper, change_paths, input_files
from pclda.config.schema import Config, ScenarioEntry
from pclda.errors import InputError, suggest
from pclda.pipeline.steps import RULES
from pclda.simulation.kind import SimulationKind
from pclda.study.building import check_x_axis
from pclda.study.parts import Parts
from pclda.study.plugins.loading import Reference
from pclda.study.scenario import Scenario, ScenarioKind

KINDS: tuple[ScenarioKind, ...] = (SimulationKind(), CohortKind())
MAX_CELLS = 10_000
OF_THE_SLIDES = "of the slides"


def read_overrides(words: Iterable[str]) -> dict[str, Any]:
    """Return the values of KEY=VALUE words. The output folder stays as it was typed, even if it is 1.10."""
    pairs = (word.partition("=") for word in words)
    return {key: text if key == "output" else read_value(text) for key, _, text in pairs}


class Study:
    """`config` has the keys of the `file`, `parts` has all that they may name, and `scenarios` has what is run."""

    def __init__(self, path: Path, overrides: dict[str, Any] | None = None) -> None:
        self.path, self.overrides, self.file = path, overrides or {}, ConfigFile(path)
        #: Words for a study whose path would mean nothing to its user.
        self.nickname = "given as a dict" if self.file.name == DICT_NAME else None
        if path.resolve() == SLIDES_CONFIG:
            self.nickname = OF_THE_SLIDES
        check_overrides(self.overrides, path)
        with self.file.locating_errors():
            self.config = Config.model_validate(self.file.data | self.overrides)
        self.output = Path(self.config.output or path.stem).expanduser()
        if set("{}") & set(str(self.output)):
            raise self.file.error(("output",), f"Snakemake takes the braces in {str(self.output)!r} for wildcards")
        self.parts = Parts(self.config, self.file)
        for kind in KINDS:
            kind.check_definitions(self.parts)
        kinds = {name: self._kind_of(name, entry) for name, entry in self.config.scenarios.items()}
        self._check_names_and_size(kinds)
        self.scenarios = {name: self._build(name, kind) for name, kind in kinds.items()}
        self._check_labels()

    def scenario(self, name: str) -> Scenario:
        """Return the scenario whose name the user typed, or suggest the nearest name."""
        if name not in self.scenarios:
            raise InputError(f"{self.path} has no scenario {name!r}; {suggest(name, self.scenarios)}")
        return self.scenarios[name]

    def references(self) -> dict[tuple[str, str, str], Reference]:
        """Return the code of the config's own methods, models and metrics, by section, name and key."""
        return {
            (section, name, key): self.parts.reference(getattr(entry, key), entry.depends_on, (section, name, key))
            for section in ("methods", "models", "metrics")
            for name, entry in getattr(self.config, section).items()
            for key in (*CODE_KEYS, "r")
            if getattr(entry, key, None)
        }

    def input_files(self) -> list[Path]:
        return input_files(self.path, self.config)

    def resolved(self) -> str:
        """Return the config as YAML, with its defaults filled in. It can be run from its place in `results`.

        It has no absolute path and no `output`, so that it can be published.
        """
        config: dict[str, Any] = self.config.model_dump(exclude_none=True, exclude={"output"})
        results, folder = (self.output / "results").resolve(), self.path.parent.resolve()
        change_paths(config, lambda name: os.path.relpath(folder / Path(name).expanduser(), results))
        for name, scenario in self.scenarios.items():
            keys = config["scenarios"][name] | {"replicates": scenario.replicates}
            keys["plot"] = {key: value for key, value in keys["plot"].items() if value != []}
            config["scenarios"][name] = scenario.kind.with_defaults(keys)
        for section in ("methods", "models", "metrics", "datasets", "scenarios"):
            for name, keys in config[section].items():
                config[section][name] = {key: value for key, value in keys.items() if value not in ([], {}, "")}
        return yaml.dump(config, Dumper=Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None)

    def _kind_of(self, name: str, entry: ScenarioEntry) -> ScenarioKind:
        chosen = [kind for kind in KINDS if getattr(entry, kind.key) is not None]
        if len(chosen) != 1:
            raise self.file.error(("scenarios", name), "give either " + " or ".join(f"`{kind.key}`" for kind in KINDS))
        for other in KINDS:
            for key in other.own_keys:
                if other not in chosen and not other.is_default(key, getattr(entry, key)):
                    raise self.file.error(("scenarios", name, key), f"this key needs `{other.key}`")
        return chosen[0]

    def _check_names_and_size(self, kinds: dict[str, ScenarioKind]) -> None:
        sizes = {name: kind.count_cells(self.config.scenarios[name]) for name, kind in kinds.items()}
        if sum(sizes.values()) > MAX_CELLS:
            largest = max(sizes, key=sizes.__getitem__)
            cause = f"the study has {sum(sizes.values()):,} cells, {sizes[largest]:,} of them here"
            raise self.file.error(("scenarios", largest), f"{cause}; the limit is {MAX_CELLS:,}")
        folders: set[str] = set()
        for name in kinds:
            if name in RULES or name.lower() == "all":
                raise self.file.error(("scenarios", name), "a rule has this name; give the scenario another")
            if name.lower() in folders:
                raise self.file.error(("scenarios", name), "another scenario's name differs only in letter case")
            folders.add(name.lower())

    def _build(self, name: str, kind: ScenarioKind) -> Scenario:
        entry = self.config.scenarios[name]
        if entry.plot.style:
            style = self.file.named_file(entry.plot.style, "scenarios", name, "plot", "style")
            entry.plot = entry.plot.model_copy(update={"style": str(style)})
        if entry.published:
            entry.published = self._published_table(entry.published, name)
        seed = [f"--seed={self.config.seed}"] if "seed" in self.overrides else []
        scenario = replace(kind.build(name, self.parts), replay=[str(self.path), name, *seed])
        check_x_axis(scenario, self.parts)
        return scenario

    def _check_labels(self) -> None:
        """Refuse a label that is close to the name of a key. Any other may be for a scenario that is commented out."""
        known = {*self.parts.metrics} if self.config.labels else set()
        for scenario in self.scenarios.values() if self.config.labels else ():
            known |= {*scenario.quantities, *scenario.swept_parameters, *(k for c in scenario.cells for k in c.values)}
        for key in self.config.labels.keys() - known:
            if get_close_matches(key.lower(), map(str.lower, known), cutoff=0.8):
                raise self.file.error(("labels", key), f"no scenario has this key; {suggest(key, sorted(known))}")

    def _published_table(self, name: str, scenario: str) -> str:
        """Return the name of one of the slides' tables, or else the absolute path of the user's file."""
        if name.lower() in SLIDES_TABLES:
            return name.lower()
        try:
            return str(self.file.named_file(name, "scenarios", scenario, "published"))
        except InputError as error:
            raise InputError(f"{error}; the slides' tables are {' and '.join(SLIDES_TABLES)}") from None
