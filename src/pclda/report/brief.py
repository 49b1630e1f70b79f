"""What the figure, table and page jobs are told. They learn everything else from the result files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pclda.cohort.splits.trial import Resampling
from pclda.config.presentation import Plot, TableStyle
from pclda.pipeline.study import Study
from pclda.study.scenario import Scenario


@dataclass(frozen=True)
class Definition:
    """What a method's or a model's name stands for: a built-in one, or code such as `m.py:Name`, with no folder."""

    base: str | None = None
    code: str | None = None


@dataclass(frozen=True)
class ModelGrid:
    """The cells that one model has in one grid of a scenario."""

    name: str
    definition: Definition
    #: For each cell, the values that have an effect in it: n, the model's keys, and a built-in model's defaults.
    points: list[dict[str, Any]]


@dataclass(frozen=True)
class Brief:
    """One scenario. The fields from `description` on are its keys of those names."""

    scenario: Scenario
    plot: Plot
    table: TableStyle
    methods: dict[str, Definition]
    grids: list[ModelGrid]
    #: For each data set and test cohort, the keys that were given along its chain of `base` entries, but for its files.
    datasets: dict[str, list[dict[str, Any]]]
    #: The arguments of `pclda replay` that lead to it.
    replay: list[str]
    seed: int
    description: str
    origin: str | None
    published: str | None
    joint_table: str | None
    claims: list[str]
    target_mcse: float | None


@dataclass(frozen=True)
class StudyBrief:
    title: str | None
    seed: int
    scenarios: list[Brief]
    #: The names of those that have current results.
    reported: list[str]
    resolved_config: str


def brief_of(settings: Study, name: str) -> Brief:
    config, entry = settings.config, settings.config.scenarios[name]
    keys = entry.model_dump(include={"description", "origin", "published", "joint_table", "claims", "target_mcse"})
    scenario, methods = settings.outlines[name], {method: _method(settings, method) for method in entry.methods}
    parts = methods, _grids(settings, name), _datasets(settings, scenario)
    return Brief(scenario, entry.plot, entry.table, *parts, settings.replay_arguments(name), config.seed, **keys)


def _method(settings: Study, name: str) -> Definition:
    entry = settings.config.methods.get(name)
    return _definition(entry.base, entry.estimator or entry.r) if entry else Definition(name)


def _definition(base: str | None, code: str | None) -> Definition:
    return Definition(base, code and Path(code).name)


def _grids(settings: Study, scenario: str) -> list[ModelGrid]:
    grids: dict[tuple[Any, ...], ModelGrid] = {}
    for draft in settings.drafts[scenario]:
        if draft.model and draft.kind and draft.point:
            entry = settings.config.models.get(draft.model)
            definition = _definition(entry.base, entry.generator) if entry else Definition(draft.model)
            grid = grids.setdefault((draft.place, draft.model), ModelGrid(draft.model, definition, []))
            given = {key: value for key, value in draft.point.columns.items() if value is not None}
            values, conditions = {**draft.kind.defaults, **given, **draft.point.values}, draft.kind.conditions
            idle = ["random_state", *(key for key, condition in conditions.items() if not condition.holds(values))]
            grid.points.append({key: value for key, value in values.items() if key not in idle})
    return list(grids.values())


def _datasets(settings: Study, scenario: Scenario) -> dict[str, list[dict[str, Any]]]:
    real = [(cell.columns["dataset"], cell.source) for cell in scenario.cells if isinstance(cell.source, Resampling)]
    names = [name for name, _ in real] + [source.splitter.external for _, source in real if source.splitter.external]
    chains = {name: settings.parts.datasets[name] for name in names}
    return {
        name: [entry.model_dump(exclude={"table", "samples"}, exclude_defaults=True) for entry in chain]
        for name, chain in chains.items()
    }
