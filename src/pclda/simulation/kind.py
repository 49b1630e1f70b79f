"""A simulation is a kind of scenario. Modules that import pandas are imported only by the jobs that need them."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from pclda.config.schema import SAMPLE_SIZES, ScenarioEntry
from pclda.simulation.cells import cells_of, make_cells
from pclda.simulation.checks import check_simulation, why_not_reduced
from pclda.simulation.tied_keys import find_tied_keys, with_tied_keys, without_keys
from pclda.simulation.trial_run import faults_of_models, unused_samples
from pclda.study.building import build_scenario
from pclda.study.parts import Parts
from pclda.study.sampling.family import QUANTITIES
from pclda.study.sampling.registry import DEFAULT_MODEL, MODELS
from pclda.study.scenario import CellBlocks, Notices, Scenario, ScenarioKind


class SimulationKind(ScenarioKind):
    key = "model"
    own_keys = ("sampler", "draws", *SAMPLE_SIZES, "claims")
    summary_rule = "summarize_simulation"
    own_tables = ("cells",)

    def count_cells(self, entry: ScenarioEntry) -> int:
        return sum(math.prod(map(len, grid.values())) for grid in entry.model or [])

    def build(self, name: str, parts: Parts) -> Scenario:
        cells = make_cells(name, parts)
        families = list(dict.fromkeys(cell.model.family for cell in cells))
        quantities = QUANTITIES | {key: value for family in families for key, value in family.quantities.items()}
        families.sort(key=lambda family: -len(family.facts))
        facts = tuple(dict.fromkeys(fact for family in families for fact in family.facts))
        tied = find_tied_keys(cells)
        scenario = with_tied_keys(build_scenario(self, name, without_keys(cells, tied), parts, quantities), tied)
        # Cells also share their data if they differ only in a key that the model does not get.
        seed_names = [cell.source.seed_name for cell in cells_of(scenario)]
        scenario = replace(scenario, facts=facts, has_common_draws=len(set(seed_names)) < len(seed_names))
        check_simulation(scenario, parts.file)
        return scenario

    def with_defaults(self, keys: dict[str, Any]) -> dict[str, Any]:
        grids = []
        for grid in keys["model"]:
            with suppress(ValidationError):  # a grid with formulas, or with keys of its own, stays as it was typed
                grid = grid if "use" in grid else MODELS[DEFAULT_MODEL].complete(grid)
            grids.append(grid)
        return keys | {"model": grids if len(grids) > 1 else grids[0]}

    def summarize(
        self, scenario: Scenario, blocks: Mapping[str, CellBlocks], descriptions: Mapping[str, Path], folder: Path
    ) -> Notices:
        from pclda.simulation.summaries import summarize_simulation

        return summarize_simulation(scenario, blocks, folder)

    def report(self, scenario: Scenario, results: Path) -> Any:
        from pclda.simulation.report import SimulationReport

        return SimulationReport(results, scenario)

    def trial_run(self, scenario: Scenario, parts: Parts) -> list[str]:
        return [*faults_of_models(scenario, parts), *unused_samples(scenario, parts)]

    def how_to_save_memory(self, scenario: Scenario) -> str:
        if scenario.entry.sampler == "reduced":
            return ""
        obstacle = why_not_reduced(scenario)
        return "; `sampler: reduced` has a cost that does not depend on p" + (f", but {obstacle}" if obstacle else "")
