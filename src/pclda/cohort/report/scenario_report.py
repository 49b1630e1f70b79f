"""What the figure, the tables and the report show of a validation on real data."""

import math
from collections.abc import Collection
from functools import cached_property
from statistics import fmean
from typing import Any

from pclda.cohort.cells import cells_of
from pclda.report.scenario_report import ScenarioReport
from pclda.results.results import Estimate


class CohortReport(ScenarioReport):
    data_set_keys = ("dataset", "test")
    #: The Monte Carlo error would only say how well other splits of the same samples agree.
    has_monte_carlo_bars = False

    def error_bar(self, row: Estimate, metric: str) -> tuple[float, float]:
        return row.low, row.high

    @property
    def error_bars_are(self) -> str:
        return "95% intervals for new samples"

    def baseline_error(self, cells: Collection[int]) -> float | None:
        is_one_data_set = len({(self.positions[cell]["dataset"], self.test_cohort(cell)) for cell in cells}) == 1
        errors = [error for error in map(self.majority_error, cells) if not math.isnan(error)]
        # The splits of one data set differ in this error only by rounding.
        return fmean(errors) if errors and is_one_data_set and "Majority" not in self.methods else None

    @cached_property
    def datasets(self) -> dict[str, list[dict[str, Any]]]:
        """For each data set and test cohort, the keys that its chain of entries gives, apart from its files."""
        stored = [cell.stored_data for cell in cells_of(self.scenario)]
        chains = {data.name: data.chain for data in stored}
        chains |= {data.test_name: data.test_chain for data in stored if data.test_name and data.test_chain}
        return {
            name: [entry.model_dump(exclude={"table", "samples"}, exclude_defaults=True) for entry in chain]
            for name, chain in chains.items()
        }
