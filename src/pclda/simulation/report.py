"""What the report shows of a simulation."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pclda.report.scenario_report import ScenarioReport
from pclda.simulation.cells import cells_of
from pclda.study.parts import NamedModel


@dataclass(frozen=True)
class ModelGrid:
    """The cells that one model has in one grid of a scenario."""

    model: NamedModel
    #: For each cell, the values that have an effect in it: n, the model's keys, and a built-in model's defaults.
    points: list[dict[str, Any]]


class SimulationReport(ScenarioReport):
    @cached_property
    def grids(self) -> list[ModelGrid]:
        grids: dict[tuple[Any, ...], ModelGrid] = {}
        for cell in cells_of(self.scenario):
            grid, family = (
                grids.setdefault((cell.grid.place, cell.model.name), ModelGrid(cell.model, [])),
                cell.model.family,
            )
            given = {key: value for key, value in cell.point.columns.items() if value is not None}
            values = {**family.defaults, **given, **cell.point.values}
            idle = ["random_state", *(key for key, when in family.conditions.items() if not when.holds(values))]
            grid.points.append({key: value for key, value in values.items() if key not in idle})
        return list(grids.values())
