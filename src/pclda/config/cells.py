"""A scenario's cells: each combination of its grids' values, or each of its data sets with each way to split it."""

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

from pclda.cohort.splits.registry import DEFAULT_SPLITTER, SPLITTERS
from pclda.cohort.splits.splitter import Splitter
from pclda.cohort.splits.trial import Resampling
from pclda.config.file import ConfigFile, Place
from pclda.config.parts import NamedModel, Parts
from pclda.config.schema import ScenarioEntry
from pclda.errors import WrongKey
from pclda.study.contracts import DataSource, Need
from pclda.study.sampling.family import Grid, ModelFamily, Point
from pclda.study.sampling.registry import DEFAULT_MODEL
from pclda.study.sampling.simulation import Simulation
from pclda.study.seeds import distinct


@dataclass(frozen=True)
class Draft:
    """A cell before it is compared with the scenario's others."""

    columns: dict[str, Any]
    coordinates: dict[str, Any]
    source: DataSource
    offers: set[Need]
    #: For a simulated cell: its model's name and kind, its values, and where the config gives them.
    model: str | None = None
    kind: ModelFamily | None = None
    point: Point | None = None
    place: Place = ()


def count_cells(scenario: ScenarioEntry) -> int:
    """Without making them. It is on the high side where values repeat."""
    if scenario.model:
        return sum(math.prod(map(len, grid.values())) for grid in scenario.model)
    return len(scenario.datasets or []) * max(len(getattr(scenario, key) or [0]) for key in SPLITTERS)


def simulated_cells(scenario: ScenarioEntry, parts: Parts, document: ConfigFile, place: Place) -> Iterator[Draft]:
    grids = scenario.model or []
    names_models = any("use" in grid for grid in grids)
    swept_keys = cache(lambda name: _swept(grids, name, parts.models[name]))
    for position, grid in enumerate(grids):
        here = (*place, "model", position) if len(grids) > 1 else (*place, "model")
        given = {key: distinct(values) for key, values in grid.items() if key != "use"}
        models: dict[str, NamedModel] = {name: parts.find("models", name, (*here, "use")) for name in _names(grid)}
        _refuse_keys_without_effect(models, given, document, here)
        for name, model in models.items():
            with _blaming(model, name, given, document, here):
                points = list(model.kind.points(_complete(model, given), swept_keys(name)))
            for point in points:
                # A named model's own values go without saying, and so do the defaults that it leaves alone.
                coordinates = {
                    key: value for key, value in point.coordinates.items() if key in given or not model.params
                }
                columns = {
                    k: v for k, v in point.columns.items() if k in given or model.kind.is_standing_column(k, point)
                }
                named = {"model": name} if names_models else {}
                offers = model.kind.offers(point) | ({Need.FEATURES} if scenario.sampler == "full" else set())
                source = _simulation(scenario, model.kind, point)
                yield Draft(
                    named | _apart(columns), named | _apart(coordinates), source, offers, name, model.kind, point, here
                )


def _names(grid: Grid) -> list[str]:
    return list(dict.fromkeys(map(str, grid.get("use", [DEFAULT_MODEL]))))


def _swept(grids: list[Grid], name: str, model: NamedModel) -> list[str]:
    """The keys that do not have one and the same value in all the grids of this model."""
    own = [_fixed(model, grid) | grid for grid in grids if name in _names(grid)]
    keys = {key for grid in own for key in grid}
    return sorted(key for key in keys if len(distinct([value for grid in own for value in grid.get(key, [None])])) > 1)


def _refuse_keys_without_effect(models: dict[str, NamedModel], given: Grid, document: ConfigFile, place: Place) -> None:
    """A key of the grid must matter to one of its models. One of `params` may be put out of use by the grid."""
    idle: dict[str, list[str]] = {}
    for name, model in models.items():
        with _blaming(model, name, given, document, place):
            for key in model.kind.keys_without_effect(_complete(model, given)):
                idle.setdefault(key, []).append(name)
                if key in given:
                    is_refused = len(idle[key]) == len(models)
                else:
                    is_refused = key in model.kind.keys_without_effect(_fixed(model, {}))
                if is_refused:
                    cause = f"this key needs {model.kind.conditions[key].needs}. It changes nothing here, so remove it"
                    raise WrongKey(key, cause)


def _apart(values: dict[str, Any]) -> dict[str, Any]:
    """A model's own key must not pass for the name of the model, or of a data set."""
    return {f"model_{key}" if key in ("model", "dataset") else key: value for key, value in values.items()}


def _fixed(model: NamedModel, given: Grid) -> Grid:
    """The model's `params` as a grid, less those that the scenario's grid replaces."""
    return {key: [value] for key, value in model.params.items() if key not in given}


def _complete(model: NamedModel, given: Grid) -> Grid:
    return model.kind.complete(given | _fixed(model, given))


def _blaming(
    model: NamedModel, name: str, given: Grid, document: ConfigFile, place: Place
) -> AbstractContextManager[None]:
    return document.blaming(*place, elsewhere=dict.fromkeys(_fixed(model, given), ("models", name, "params")))


def _simulation(scenario: ScenarioEntry, kind: ModelFamily, point: Point) -> Simulation:
    sizes = point.n, scenario.n_test, scenario.n_holdout or point.n, scenario.n_auxiliary or point.n
    is_common = scenario.draws == "common"
    seed_name = kind.common_seed_name() if is_common else kind.seed_name(point)
    return Simulation(kind.reference, point.values, seed_name, *sizes, scenario.sampler, kind.trial, is_common)


def real_cells(scenario: ScenarioEntry, parts: Parts, document: ConfigFile, place: Place) -> Iterator[Draft]:
    splitters = _splitters(scenario, parts, document, place)
    for position, name in enumerate(scenario.datasets):
        parts.find("datasets", name, (*place, "datasets", position))
    for name, splitter in product(scenario.datasets, splitters):
        if splitter.external == name:
            raise document.error((*place, *vars(splitter)), f"{name} cannot be tested on itself")
        columns = {"dataset": name} | (vars(splitter) if len(splitters) > 1 else {})
        yield Draft(columns, columns, Resampling(splitter, scenario.standardize), {Need.COHORT, Need.FEATURES})


def _splitters(scenario: ScenarioEntry, parts: Parts, document: ConfigFile, place: Place) -> list[Splitter]:
    keys = [key for key in SPLITTERS if getattr(scenario, key)]
    if not keys:
        return [DEFAULT_SPLITTER]
    if len(keys) > 1:
        raise document.error((*place, keys[1]), f"give `{keys[0]}` or `{keys[1]}`, not both")
    try:
        splitters: list[Splitter] = [SPLITTERS[keys[0]](value) for value in getattr(scenario, keys[0])]
    except ValueError as error:
        raise document.error((*place, keys[0]), str(error)) from None
    for splitter in splitters:
        if splitter.external:
            parts.find("datasets", splitter.external, (*place, keys[0]))
        if splitter.external and scenario.standardize == "all":
            raise document.error((*place, "standardize"), "`all` would learn from the test cohort; use `train`")
    return splitters
