"""The cells of a simulation are the combinations of the values in its grids."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from pclda.config.formula import formulas_in, resolve
from pclda.config.schema import SAMPLE_SIZES, ScenarioEntry, Size
from pclda.errors import WrongKey
from pclda.fields import validate_key
from pclda.models.reduced import ReducedModel
from pclda.simulation.cost import simulation_cost
from pclda.simulation.grids import PlainGrid, plain_grids, whole_keys_of
from pclda.study.batches import Batch, Cost
from pclda.study.building import cell_id, in_the_cell
from pclda.study.contracts import Need
from pclda.study.parts import NamedModel, Parts
from pclda.study.sampling.family import ModelFamily, Point
from pclda.study.sampling.registry import DEFAULT_MODEL
from pclda.study.sampling.simulation import Simulation
from pclda.study.scenario import Cell, Scenario
from pclda.study.seeds import distinct


@dataclass(frozen=True, kw_only=True)
class SimulatedCell(Cell):
    """A model with one value for each of its keys."""

    source: Simulation
    #: The grid that it comes from, and its place in that grid.
    grid: PlainGrid
    point: Point

    @property
    def model(self) -> NamedModel:
        return self.grid.model

    def cost(self, batch: Batch) -> Cost:
        draws_test_rows = bool(batch.environment) or Need.GAUSSIAN_FACTORS not in self.offers
        return simulation_cost(self.source, self.model.family.hidden_dimension(self.point), batch, draws_test_rows)

    def moved(self, changes: Mapping[str, float], scenario: Scenario) -> Cell | None:
        grid, family, whole_keys = self.grid, self.model.family, whole_keys_of(self.model)
        changes = {key: round(value) if key in whole_keys else value for key, value in changes.items()}
        given = {key: value for key, value in self.point.columns.items() if key in grid.values and value is not None}
        # A swept key keeps its value along a curve, even if a formula gave that value.
        formulas = {key: formula for key, formula in grid.formulas.items() if key not in self.position}
        try:
            results = resolve({**given, **grid.own_keys, **formulas, **changes}, whole_keys)
            own_keys = {key: results.pop(key) for key in grid.own_keys}
            (point,) = family.points(family.complete({key: [value] for key, value in results.items()}))
            values = _with_sample_sizes(_values(self.model, point, own_keys), scenario.entry)
        except ValueError:  # such as K above p, which may happen between two valid cells
            return None
        source = _simulation(family, point, values, scenario.entry)
        return replace(self, position={**self.position, **changes}, values=values, source=source, point=point)

    def predicted_risks(self, method: str | None, params: Mapping[str, Any]) -> dict[str, float]:
        from pclda.theory.prediction import bayes_risk_for, predict_for  # few jobs need it, and it is slow to import

        if self.model.base != "factor":
            return super().predicted_risks(method, params)
        if method is None:
            raise ValueError("the risk can be predicted only for a built-in method")
        # The prediction reads only the model's parameters, and this form of it costs nothing to build.
        source, model = self.source, ReducedModel(rows=0, **self.point.values, random_state=0)
        risk = predict_for(method, params, source.n, model, source.n_holdout, source.n_auxiliary)
        return {"risk": risk, "excess_risk": risk - bayes_risk_for(model)}


def cells_of(scenario: Scenario) -> list[SimulatedCell]:
    return [cell for cell in scenario.cells if isinstance(cell, SimulatedCell)]


def make_cells(name: str, parts: Parts) -> list[SimulatedCell]:
    """Return the cells of the scenario with this name. They all have the same columns, in the same order."""
    entry, grids = parts.scenario_entry(name), list(_all_plain_grids(name, parts))
    swept = {model: _swept_keys(grids, model) for model in {grid.model.name for grid in grids}}
    cells = [cell for grid in grids for cell in cells_in(grid, swept[grid.model.name], name, entry, parts)]
    leading = ["model", *(key for grid in grids for key in grid.model.family.standing_columns)]
    present = dict.fromkeys(key for cell in cells for key in cell.columns)
    keys = list(dict.fromkeys([*(key for key in leading if key in present), *present]))
    return [replace(cell, columns={key: cell.columns.get(key) for key in keys}) for cell in cells]


def cells_in(
    grid: PlainGrid, swept: Collection[str], scenario: str, entry: ScenarioEntry, parts: Parts
) -> Iterator[SimulatedCell]:
    """Yield the cells of one grid. `swept` are the model's keys that have several values in the whole scenario."""
    model, family, shown = grid.model, grid.model.family, {*grid.given, *grid.formulas}
    named = {"model": model.name} if any("use" in typed for typed in entry.model or []) else {}
    with grid.locating_errors(parts):
        points = list(family.points(family.complete(grid.values), swept))
    for point in points:
        # The values under a named model's `params` are not repeated, and neither are its defaults.
        position = {key: value for key, value in point.coordinates.items() if key in shown or not model.params}
        position |= grid.own_keys
        columns = {
            key: value for key, value in point.columns.items() if key in shown or family.is_standing_column(key, point)
        }
        with parts.file.locating_errors("scenarios", scenario, ending=in_the_cell(position)):
            values = _with_sample_sizes(_values(model, point, grid.own_keys), entry)
        yield SimulatedCell(
            # The scenario's own keys stay out of the id, so that it is the id of the same cell typed by hand.
            id=cell_id(named | _renamed(columns)),
            columns=named | _renamed(columns | dict(grid.own_keys)),
            position=named | _renamed(position),
            values=values,
            source=_simulation(family, point, values, entry),
            offers=frozenset(family.offers(point) | ({Need.FEATURES} if entry.sampler == "full" else set())),
            own_model=None if family.reference.is_built_in else (model.name, family.reference),
            grid=grid,
            point=point,
        )


def _simulation(family: ModelFamily, point: Point, values: Mapping[str, Any], entry: ScenarioEntry) -> Simulation:
    is_common = entry.draws == "common"
    seed_name = family.common_seed_name() if is_common else family.seed_name(point)
    rows = point.n, values["n_test"], values["n_holdout"], values["n_auxiliary"]
    return Simulation(family.reference, point.values, seed_name, *rows, entry.sampler, family.trial, is_common)


def _all_plain_grids(name: str, parts: Parts) -> Iterator[PlainGrid]:
    entry = parts.scenario_entry(name)
    grids = entry.model or []
    for at, grid in enumerate(grids):
        place = ("scenarios", name, "model", at) if len(grids) > 1 else ("scenarios", name, "model")
        by_model = {}
        for model in dict.fromkeys(map(str, grid.get("use", [DEFAULT_MODEL]))):
            by_model[model] = list(plain_grids(grid, parts.find("models", model, (*place, "use")), entry, parts, place))
        _refuse_keys_without_effect(by_model, parts)
        yield from (plain for of_model in by_model.values() for plain in of_model)


def _swept_keys(grids: list[PlainGrid], model: str) -> list[str]:
    """Return the keys that do not have one and the same value in all the grids of this model."""
    own = [grid.values for grid in grids if grid.model.name == model]
    keys = {key for grid in own for key in grid}
    return sorted(key for key in keys if len(distinct([value for grid in own for value in grid.get(key, [None])])) > 1)


def _refuse_keys_without_effect(by_model: Mapping[str, list[PlainGrid]], parts: Parts) -> None:
    """Refuse a key of a grid that matters to none of its models. A key under `params` may be made idle by the grid."""
    idle = {}
    for name, grids in by_model.items():
        in_each_grid = []
        for grid in grids:
            with grid.locating_errors(parts):
                in_each_grid.append(set(grid.model.family.keys_without_effect(grid.model.family.complete(grid.values))))
        idle[name] = set.intersection(*in_each_grid)
    for name, (grid, *_) in by_model.items():
        family = grid.model.family
        for key in sorted(idle[name]):
            if key in grid.given:
                is_refused = all(key in keys for keys in idle.values())
            else:
                is_refused = key in family.keys_without_effect({k: [v] for k, v in grid.model.params.items()})
            if is_refused:
                with replace(grid, where="").locating_errors(parts):
                    cause = f"this key needs {family.conditions[key].needs}. It changes nothing here, so remove it"
                    raise WrongKey(key, cause)


def _values(model: NamedModel, point: Point, own_keys: Mapping[str, Any]) -> dict[str, Any]:
    """Return all the values of a cell, with the model's defaults."""
    columns = {key: value for key, value in point.columns.items() if value is not None}
    values = {**model.family.defaults, **columns, **point.values, **own_keys, "n": point.n, "model": model.name}
    return {key: value for key, value in values.items() if key != "random_state"}


def _with_sample_sizes(values: Mapping[str, Any], entry: ScenarioEntry) -> dict[str, Any]:
    """Add the sizes of the test, hold-out and unlabelled samples to a cell's values, or raise WrongKey."""
    sizes = {key: getattr(entry, key) or values["n"] for key in SAMPLE_SIZES}
    if formulas_in(sizes):
        results = resolve({**values, **sizes}, SAMPLE_SIZES)
        sizes = {key: validate_key(key, Size, results[key]) for key in SAMPLE_SIZES}
    return {**values, **sizes}


def _renamed(values: Mapping[str, Any]) -> dict[str, Any]:
    """Rename a model's own key that would be taken for the name of the model, or of a data set."""
    return {f"model_{key}" if key in ("model", "dataset") else key: value for key, value in values.items()}
