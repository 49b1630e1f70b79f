"""A config file, read and checked."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from pclda.cohort.splits.registry import DEFAULT_SPLITTER, SPLITTERS
from pclda.config.bundle import SLIDES_CONFIG
from pclda.config.cells import Draft, real_cells, simulated_cells
from pclda.config.checks import check_keys, check_outline
from pclda.config.file import DICT_NAME, ConfigFile, check_overrides, read_value
from pclda.config.parts import Parts
from pclda.config.portable import CODE_KEYS, Dumper, change_paths, input_files
from pclda.config.scenarios import outline_of
from pclda.config.schema import Config
from pclda.errors import InputError, suggest
from pclda.results.published import SLIDES_TABLES
from pclda.study.plugins.loading import Reference
from pclda.study.sampling.registry import DEFAULT_MODEL, MODELS
from pclda.study.scenario import Scenario

OF_THE_SLIDES = "of the slides"


def read_overrides(words: Iterable[str]) -> dict[str, Any]:
    """The values of KEY=VALUE words. The output folder stays as it was typed, even 1.10."""
    pairs = (word.partition("=") for word in words)
    return {key: text if key == "output" else read_value(text) for key, _, text in pairs}


class Study:
    """`config` has the file's keys, `parts` all that its scenarios may name, and `outlines` what each one runs."""

    def __init__(self, path: Path, overrides: dict[str, Any] | None = None) -> None:
        self.path, self.overrides = path, overrides or {}
        self.document = document = ConfigFile(path)
        #: Words for a study whose file's path means nothing to its user.
        self.nickname = "given as a dict" if document.name == DICT_NAME else None
        if path.resolve() == SLIDES_CONFIG:
            self.nickname = OF_THE_SLIDES
        check_overrides(self.overrides, path)
        with document.blaming():
            self.config = Config.model_validate(document.data | self.overrides)
        self.output = Path(self.config.output or path.stem).expanduser()
        if set("{}") & set(str(self.output)):
            raise document.error(("output",), f"Snakemake takes the braces in {str(self.output)!r} for wildcards")
        self.parts = Parts(self.config, document)
        check_keys(self.config, document)
        self.drafts: dict[str, list[Draft]] = {}
        self.outlines: dict[str, Scenario] = {}
        for name, scenario in self.config.scenarios.items():
            expand = simulated_cells if scenario.model else real_cells
            self.drafts[name] = list(expand(scenario, self.parts, document, ("scenarios", name)))
            self.outlines[name] = outline_of(name, self.drafts[name], self.config, self.parts, document)
            check_outline(self.outlines[name], self.drafts[name], scenario, document)
            if scenario.plot.style:
                style = document.file(scenario.plot.style, "scenarios", name, "plot", "style")
                scenario.plot = scenario.plot.model_copy(update={"style": str(style)})
            if scenario.published:
                scenario.published = self._published_table(scenario.published, name)

    def _published_table(self, name: str, scenario: str) -> str:
        """One of the slides' tables by its name, or else the whole path of the user's file."""
        if name.lower() in SLIDES_TABLES:
            return name.lower()
        try:
            return str(self.document.file(name, "scenarios", scenario, "published"))
        except InputError as error:
            raise InputError(f"{error}; the slides' tables are {' and '.join(SLIDES_TABLES)}") from None

    def outline(self, name: str) -> Scenario:
        """For a name that the user typed."""
        if name not in self.outlines:
            raise InputError(f"{self.path} has no scenario {name!r}; {suggest(name, self.outlines)}")
        return self.outlines[name]

    def replay_arguments(self, scenario: str) -> list[str]:
        seed = [f"--seed={self.config.seed}"] if "seed" in self.overrides else []
        return [str(self.path), scenario, *seed]

    def references(self) -> dict[tuple[str, str, str], Reference]:
        """The code that the config names, by its place: section, name and key."""
        return {
            (section, name, key): self.parts.reference(text, entry.depends_on, (section, name, key))
            for section in ("methods", "models", "metrics")
            for name, entry in getattr(self.config, section).items()
            for key in (*CODE_KEYS, "r")
            if (text := getattr(entry, key, None))
        }

    def published_files(self, scenario: str) -> list[Path]:
        """The user's table of published numbers, if the scenario names one."""
        name = self.config.scenarios[scenario].published
        return [Path(name)] if name and name not in SLIDES_TABLES else []

    def input_files(self) -> list[Path]:
        return input_files(self.path, self.config)

    def resolved(self) -> str:
        """The config with its defaults filled in, as YAML. It runs again from its place in the folder `results`.

        It has no absolute path and no `output`, so that it can be published.
        """
        config: dict[str, Any] = self.config.model_dump(exclude_none=True, exclude={"output"})
        results = (self.output / "results").resolve()
        folder = self.path.parent.resolve()
        change_paths(config, lambda name: os.path.relpath(folder / Path(name).expanduser(), results))
        for name, entry in config["scenarios"].items():
            entry["replicates"] = self.outlines[name].replicates
            if "model" in entry:
                grids = [grid if "use" in grid else MODELS[DEFAULT_MODEL].complete(grid) for grid in entry["model"]]
                entry["model"] = grids if len(grids) > 1 else grids[0]
            elif not entry.keys() & SPLITTERS.keys():
                entry |= vars(DEFAULT_SPLITTER)
        for section in ("methods", "models", "metrics", "datasets", "scenarios"):
            config[section] = {
                name: {k: v for k, v in e.items() if v not in ([], {})} for name, e in config[section].items()
            }
        return yaml.dump(config, Dumper=Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None)
