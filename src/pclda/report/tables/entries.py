"""One entry of a table has a mean or a median, its spread in brackets, and the counts of fits that failed or warned."""

import math
from dataclasses import replace

from pclda.report.scenario_report import ScenarioReport
from pclda.report.text import Bold, FitCount, Text, spans
from pclda.report.units import Unit
from pclda.results import ranking

_MOST_EXTRA_DIGITS = 4


class Entries:
    """This writes the entries of `report`. In a joint table they follow the `table` keys of the scenario `first`."""

    def __init__(self, report: ScenarioReport, first: ScenarioReport | None = None) -> None:
        self._report, self._style, self._spread = report, (first or report).entry.table, (first or report).spread
        self._in_bold: dict[tuple[int, str], list[str]] = {}

    def of(self, cell: int, method: str, metric: str, unit: Unit) -> Text:
        row = self._report.row(cell, method, metric)
        if row is None:
            return "–"
        counts = {"failed": row.failed, "warned": row.warned}
        remarks = {what: FitCount(count, what) for what, count in counts.items() if count}
        if math.isnan(row.mean):
            return "n/a" if row.note.startswith("not applicable") else spans("–", *remarks.values())
        fits_left = self._report.fits_left(cell, method)
        if fits_left:  # in LaTeX a remark is only a small mark, which is too little for a mean of a few fits
            del remarks["failed"]
        center = row.mean if self._keeps_mean(unit) else getattr(row, self._style.center)
        spread = [] if self._keeps_mean(unit) else self._spread_of(cell, method, metric)
        return spans(
            Bold(unit.write(center)) if self._is_bold(cell, method, metric) else unit.write(center),
            _in_brackets(spread, center, unit),
            f" [{fits_left}]" if fits_left else "",
            *remarks.values(),
        )

    def heading(self, unit: Unit) -> Text:
        return spans(unit.heading, ", mean over the replicates") if self._keeps_mean(unit) else unit.heading

    def _keeps_mean(self, unit: Unit) -> bool:
        """Return whether a table of medians shows this metric's mean. The median of zeros and ones says too little."""
        return self._style.center == "median" and unit.metric.is_whole and unit.metric.unit == "share"

    def _is_bold(self, cell: int, method: str, metric: str) -> bool:
        if (cell, metric) not in self._in_bold:
            self._in_bold[cell, metric] = _in_bold(self._report, cell, metric, self._style.bold)
        return method in self._in_bold[cell, metric]

    def _spread_of(self, cell: int, method: str, metric: str) -> list[float]:
        if self._style.center == "median" and self._spread == "se":
            return [self._report.median_error(cell, method, metric)]
        row = self._report.row(cell, method, metric)
        quartiles = [row.q1, row.q3] if row.replicates > 1 else []
        choices = {"sd": [row.sd], "se": [row.mcse], "interval": [row.low, row.high], "quartiles": quartiles}
        return choices.get(self._spread, [])


def _in_brackets(numbers: list[float], center: float, unit: Unit) -> str:
    if not numbers or any(map(math.isnan, numbers)):
        return ""
    return f" ({unit.write(numbers[0], center) if len(numbers) == 1 else unit.write_range(numbers, center)})"


def _in_bold(report: ScenarioReport, cell: int, metric: str, bold: str) -> list[str]:
    if bold == "none" or metric not in report.scenario.metrics or len(ranking.contenders(report.scenario)) < 2:
        return []
    return ranking.leaders(report, cell, metric)


def with_enough_digits(unit: Unit, reports: list[ScenarioReport], metric: str) -> Unit:
    """Add digits until a bold mean differs from the plain ones, in a metric for which `digits` was not meant."""
    if not unit.percent or unit.digits is None or unit.metric.unit != "plain":
        return unit
    pairs = []
    for report in reports:
        for cell in report.every_cell:
            best = _in_bold(report, cell, metric, reports[0].entry.table.bold)
            others = [method for method in report.methods if method not in best]
            pairs += [(report.mean(cell, a, metric), report.mean(cell, b, metric)) for a in best for b in others]
    choices = [replace(unit, extra=extra) for extra in range(_MOST_EXTRA_DIGITS + 1)]
    return min(choices, key=lambda choice: sum(choice.write(a) == choice.write(b) for a, b in pairs))
