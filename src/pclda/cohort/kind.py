"""Validation on real data is a kind of scenario. The core of pclda knows this package through this class."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pclda.cohort.cells import make_cells
from pclda.cohort.chains import chain_of
from pclda.cohort.splits.registry import DEFAULT_SPLITTER, SPLITTERS
from pclda.config.schema import ScenarioEntry
from pclda.study.building import build_scenario
from pclda.study.contracts import Quantity
from pclda.study.parts import Parts
from pclda.study.scenario import CellBlocks, Notices, Scenario, ScenarioKind

_QUANTITIES = {
    "dataset": Quantity("{}", "Data set"),
    "train_share": Quantity("training share {}", "Share of the samples trained on"),
}
#: The columns that only the result files of real data have.
_RESERVED_COLUMNS = ("fold", "probability", "minus_majority", "p_majority")
#: If the classes are unequal, the report leads with these metrics.
_ALWAYS_COMPUTED = ("auc", "balanced_error")


class CohortKind(ScenarioKind):
    key = "datasets"
    own_keys = (*SPLITTERS, "standardize")
    summary_rule = "summarize_cohort"
    own_tables = ("datasets", "samples", "predictions", "features")

    def check_definitions(self, parts: Parts) -> None:
        for name in parts.config.datasets:
            chain_of(name, parts)

    def is_default(self, key: str, value: Any) -> bool:
        # A config.resolved.yaml of release 0.1 spells out the default split in every scenario.
        default_split = vars(DEFAULT_SPLITTER)
        is_default_split = key in default_split and value == [default_split[key]]
        return is_default_split or super().is_default(key, value)

    def count_cells(self, entry: ScenarioEntry) -> int:
        return len(entry.datasets) * max(len(getattr(entry, key) or [None]) for key in SPLITTERS)

    def build(self, name: str, parts: Parts) -> Scenario:
        cells = list(make_cells(name, parts))
        scenario = build_scenario(self, name, cells, parts, _QUANTITIES, _RESERVED_COLUMNS, _ALWAYS_COMPUTED)
        return replace(scenario, replicates=1) if cells[0].source.splitter.fits_once else scenario

    def with_defaults(self, keys: dict[str, Any]) -> dict[str, Any]:
        return keys if keys.keys() & SPLITTERS.keys() else keys | vars(DEFAULT_SPLITTER)

    def summarize(
        self, scenario: Scenario, blocks: Mapping[str, CellBlocks], descriptions: Mapping[str, Path], folder: Path
    ) -> Notices:
        from pclda.cohort.results.summaries import summarize_cohort  # only the jobs that need pandas import it

        return summarize_cohort(scenario, blocks, descriptions, folder)

    def report(self, scenario: Scenario, results: Path) -> Any:
        from pclda.cohort.report.scenario_report import CohortReport

        return CohortReport(results, scenario)
