"""Make the columns that name a table's rows. There is one for each swept key."""

from typing import Any

from pclda.report.scenario_report import ScenarioReport
from pclda.report.tables.table import Row
from pclda.report.text import merged


class KeyColumns:
    """These are the key columns of one scenario, or of several in one table. The key `without` gets no column."""

    def __init__(self, reports: list[ScenarioReport], without: str | None = None) -> None:
        names = {key: report.key_name(key) for report in reports for key in _naming_keys(report) if key != without}
        self.keys = list(names)
        self._names_scenarios = without is None and not all(map(_naming_keys, reports))
        self.header: Row = [*(["Scenario"] if self._names_scenarios else []), *names.values()]

    def of(self, report: ScenarioReport, cell: int, suffix: str = "") -> Row:
        """Return a cell's entries. `suffix` follows the first, which on real data is the name of the data set."""
        values = values_in(report, cell)
        row: Row = [report.name] if self._names_scenarios else []
        row += [report.value_name(key, values[key], 15) if key in values else "–" for key in self.keys]
        return [merged(row[0], suffix), *row[1:]] if row else []


def values_in(report: ScenarioReport, cell: int) -> dict[str, Any]:
    """Return a cell's values of the fixed keys, of the keys that formulas tie, and of the swept keys."""
    scenario, own = report.scenario, report.scenario.cells[cell]
    return {
        **scenario.fixed,
        **{key: own.values[key] for key in scenario.formulas if key in own.values},
        **own.position,
    }


def _naming_keys(report: ScenarioReport) -> list[str]:
    """Return the swept keys. If two grids differ only in a formula, the tied keys are needed as well."""
    are_enough = len(set(map(repr, report.positions))) == len(report.positions)
    return [*report.scenario.swept, *([] if are_enough else report.scenario.formulas)]
