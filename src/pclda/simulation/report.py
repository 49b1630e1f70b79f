"""This module says what the figure, the tables and the report show of a simulation."""

from collections.abc import Collection, Iterator

from pclda.report.scenario_report import ScenarioReport
from pclda.report.tables.means import default_table
from pclda.report.tables.slopes import slopes_table
from pclda.report.tables.table import Table
from pclda.report.text import Text, joined, merged
from pclda.simulation.section import SimulationSection
from pclda.study.metrics.registry import SELECTION_METRICS
from pclda.wording import number

_MOST_COUNTS = 8


class SimulationReport(ScenarioReport):
    """The defaults of `ScenarioReport` suit a simulation, so this class overrides only a few members."""

    def section(self) -> SimulationSection:
        return SimulationSection(self)

    def tables(self) -> list[Table]:
        return [default_table(self), *([slopes_table(self)] if self.slopes else [])]

    def notes_on_data(self, metrics: Collection[str]) -> Iterator[Text]:
        """Yield a sentence with the number of true features, if one of the metrics counts them."""
        if not set(metrics) & set(SELECTION_METRICS) or "n_true_features" not in self.scenario.facts:
            return
        counts = {cell: number(n) for cell, n in enumerate(self.values_of("n_true_features")) if n is not None}
        opening = "The true features are those that the Bayes classifier uses. "
        # Each count is named by one key if that tells the counts apart, and otherwise by all the swept keys.
        for keys in [[], *([key] for key in self.scenario.swept), self.scenario.swept]:
            positions = ({k: v for k, v in self.positions[cell].items() if k in keys} for cell in counts)
            named = dict.fromkeys(zip(map(self.setting, positions), counts.values(), strict=True))
            if len(dict(named.keys())) == len(named):
                break
        if len(named) > _MOST_COUNTS:
            yield opening + "The column n_true_features of cells.csv has their number."
        elif named:
            listed = joined(", ", (merged(count, " (", name, ")") if name else count for name, count in named))
            yield merged(opening, "Their number is ", listed, ".")
