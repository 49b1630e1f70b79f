"""The columns that name a table's rows: one for each swept key."""

from collections.abc import Mapping
from typing import Any

from pclda.report.scenario_report import ScenarioReport
from pclda.report.tables.table import Row
from pclda.study.scenario import Scenario
from pclda.wording import number


def key_symbol(scenario: Scenario, key: str) -> str:
    """Such as "η" for the phrase "η = 8", and "Covariance" for "identity covariance"."""
    quantity = scenario.quantity(key)
    if quantity.phrase.endswith(" = {}"):
        return quantity.phrase.removesuffix(" = {}")
    words = quantity.phrase.replace("{}", "").strip() or quantity.axis_label
    return words[0].upper() + words[1:]


class KeyColumns:
    """Of one scenario, or of several in one table. A key that one of them sweeps has a value in the others too."""

    def __init__(self, parts: list[ScenarioReport]) -> None:
        symbols = {key: key_symbol(part.scenario, key) for part in parts for key in part.scenario.swept}
        self.swept = list(symbols)
        self._names_scenarios = not all(part.scenario.swept for part in parts)
        self.header: Row = [*(["Scenario"] if self._names_scenarios else []), *symbols.values()]

    def of(self, report: ScenarioReport, cell: int, suffix: str = "") -> Row:
        """`suffix` follows the first entry, which on real data is the data set's name."""
        values: Mapping[str, Any] = {**report.scenario.fixed, **report.positions[cell]}

        def entry(key: str) -> str:
            if key not in values:
                return "–"
            return report.setting({key: values[key]}) if key == "dataset" else number(values[key], 15)

        first, *others = [*([report.name] if self._names_scenarios else []), *map(entry, self.swept)]
        return [first + suffix, *others]
