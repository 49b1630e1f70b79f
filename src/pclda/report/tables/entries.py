"""One entry of a table: a mean or median, what stands in brackets, bold type, and the counts of its fits."""

import math
from dataclasses import replace

from pclda.report.scenario_report import ScenarioReport
from pclda.report.text import Bold, Remark, Text, spans
from pclda.report.units import Unit
from pclda.results import ranking
from pclda.results.results import Estimate

_MOST_EXTRA_DIGITS = 4


class Entries:
    """Those of `report`, in the style of the scenario `first`."""

    def __init__(self, report: ScenarioReport, first: ScenarioReport) -> None:
        self._view, self._style, self._spread = report, first.entry.table, first.spread
        self._in_bold: dict[tuple[int, str], list[str]] = {}

    def of(self, cell: int, method: str, metric: str, unit: Unit) -> Text:
        if (cell, metric) not in self._in_bold:
            self._in_bold[cell, metric] = _in_bold(self._view, cell, metric, self._style.bold)
        row, is_bold = self._view.row(cell, method, metric), method in self._in_bold[cell, metric]
        return self.of_estimate(row, cell, method, unit, is_bold)

    def of_estimate(self, row: Estimate | None, cell: int, method: str, unit: Unit, is_bold: bool = False) -> Text:
        if row is None:
            return "–"
        remarks = {
            what: Remark(count, what) for count, what in ((row.failed, "failed"), (row.warned, "warned")) if count
        }
        if math.isnan(row.mean):
            return "n/a" if row.note.startswith("not applicable") else spans("–", *remarks.values())
        # LaTeX makes a mark of a remark, which is too little for a mean of a few fits.
        if fits_left := self._view.fits_left(cell, method):
            remarks.pop("failed", None)
        center = row.mean if self._keeps_mean(unit) else getattr(row, self._style.center)
        value, brackets = unit.write(center), "" if self._keeps_mean(unit) else self._brackets(row, center, unit)
        after: list[Text] = [
            f" ({brackets})" if brackets else "",
            f" [{fits_left}]" if fits_left else "",
            *remarks.values(),
        ]
        return spans(Bold(value) if is_bold else value, *after)

    def heading(self, unit: Unit) -> Text:
        return spans(unit.heading, ", mean over the replicates") if self._keeps_mean(unit) else unit.heading

    def _keeps_mean(self, unit: Unit) -> bool:
        """Among medians. Each fit scores 0 or 1 in such a metric, so its median would only say which is commoner."""
        return self._style.center == "median" and unit.metric.is_whole and unit.metric.unit == "share"

    def _brackets(self, row: Estimate, center: float, unit: Unit) -> str:
        quartiles = [row.q1, row.q3] if row.replicates > 1 else []
        choices = {"sd": [row.sd], "se": [row.mcse], "interval": [row.low, row.high], "quartiles": quartiles}
        numbers = choices.get(self._spread)
        if not numbers or any(map(math.isnan, numbers)):
            return ""
        return unit.write(numbers[0], center) if len(numbers) == 1 else unit.write_range(numbers, center)


def _in_bold(report: ScenarioReport, cell: int, metric: str, bold: str) -> list[str]:
    if bold == "none" or metric not in report.scenario.metrics or len(ranking.contenders(report.scenario)) < 2:
        return []
    return ranking.leaders(report, cell, metric)


def with_enough_digits(unit: Unit, parts: list[ScenarioReport], metric: str, bold: str) -> Unit:
    """Where `digits` was meant for percentages, a bold mean must not read the same as a plain one beside it."""
    if not unit.percent or unit.digits is None or unit.metric.unit != "plain":
        return unit
    pairs = []
    for part in parts:
        for cell in part.every_cell:
            best = _in_bold(part, cell, metric, bold)
            others = [method for method in part.methods if method not in best]
            pairs += [(part.mean(cell, a, metric), part.mean(cell, b, metric)) for a in best for b in others]
    choices = [replace(unit, extra=extra) for extra in range(_MOST_EXTRA_DIGITS + 1)]
    return min(choices, key=lambda choice: sum(choice.write(a) == choice.write(b) for a, b in pairs))
