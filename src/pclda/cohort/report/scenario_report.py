"""What the figure, the tables and the report show of a validation on real data."""

from functools import cached_property
from typing import Any

from pclda.cohort.cells import cells_of
from pclda.report.scenario_report import ScenarioReport


class CohortReport(ScenarioReport):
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
