"""Compare a scenario's methods in one metric: find the best in each cell, and how far the others are behind it."""

import math
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from pclda.report.scenario_report import ScenarioReport
from pclda.results import ranking
from pclda.results.results import Difference
from pclda.wording import counted


class Gap(NamedTuple):
    """A gap says how much worse a method is than the best one, as text with its interval."""

    method: str
    size: str
    interval: str


@dataclass(frozen=True)
class Ranking:
    """A ranking is one row of a comparison. It is for one cell, or for the mean over several."""

    cells: list[int]
    #: The method with the best mean, or None if no method can be ranked.
    best: str | None
    mean: float
    #: The other methods, divided by whether a paired test shows them to be worse.
    level: list[Gap]
    worse: list[Gap]
    #: The methods that mostly failed or have no value, each with that reason.
    unranked: dict[str, str]


class MethodComparison:
    """A comparison has a ranking for each cell, and one for the mean over the cells if there are several."""

    def __init__(
        self, report: ScenarioReport, metric: str, methods: list[str], error_of_mean: ranking.ErrorOfMean
    ) -> None:
        self.metric, self.unit = metric, report.unit(metric)
        self._report, self._methods, self._error_of_mean = report, methods, error_of_mean
        self._gaps = [ranking.gaps(report, cell, metric, methods) for cell in report.every_cell]
        self.rankings = [self._rank([cell], list(self._gaps[cell])) for cell in report.every_cell]

        # The mean is over those cells in which every method that is ranked at all has a value.
        failing = {m for m in methods for cell in report.every_cell if ranking.mostly_failed(report, cell, m)}
        ranked = [m for m in methods if m not in failing and any(m in gaps for gaps in self._gaps)]
        shared = [cell for cell in report.every_cell if self._gaps[cell].keys() >= set(ranked)]
        if len(shared) > 1 and len(ranked) > 1:
            self.rankings.append(self._rank(shared, ranked))

    def _rank(self, cells: list[int], methods: list[str]) -> Ranking:
        report, metric = self._report, self.metric
        unranked = {method: self._why_unranked(cells, method) for method in self._methods if method not in methods}
        if not methods:
            return Ranking(cells, None, math.nan, [], [], unranked)
        best, *others = sorted(methods, key=lambda method: fmean(self._gaps[cell][method] for cell in cells))
        level, worse = list[Gap](), list[Gap]()
        for method in others:
            test = ranking.overall_difference(report, method, best, metric, cells, self._error_of_mean)
            is_worse = test and test.p_value < ranking.LEVEL and ranking.loss(report, metric, test.mean) > 0
            (worse if is_worse else level).append(self._gap(method, test))
        mean = fmean(report.mean(cell, best, metric) for cell in cells)
        return Ranking(cells, best, mean, level, worse, unranked)

    def _why_unranked(self, cells: list[int], method: str) -> str:
        report = self._report
        failing = [cell for cell in report.every_cell if ranking.mostly_failed(report, cell, method)]
        if len(cells) > 1 and failing:
            return f"mostly failed in {counted(len(failing), report.cells_are)}"
        if cells[0] not in failing:
            return "no value"
        row = report.row(cells[0], method, "test_error")
        return f"{row.failed:,} of {row.failed + row.replicates:,} failed"

    def _gap(self, method: str, test: Difference | None) -> Gap:
        if test is None:
            return Gap(method, "", "no test")
        size, *ends = (
            self.unit.factor * ranking.loss(self._report, self.metric, value)
            for value in (test.mean, test.low, test.high)
        )
        if math.isnan(test.low):
            return Gap(method, _like(size, abs(size)), "no test" if math.isnan(test.p_value) else "no interval")
        largest = max(map(abs, ends))
        return Gap(method, _like(size, largest), " to ".join(_like(end, largest) for end in sorted(ends)))


def _like(value: float, scale: float) -> str:
    """Write a value with the decimals that show two digits of `scale`, and one more if `scale` begins with 1 or 2."""
    if not 0 < scale < math.inf:
        return f"{value:zg}"
    decimals = max(1, 1 - math.floor(math.log10(scale / 3)))
    return (f"{value:z.{decimals}f}" if decimals <= 6 else f"{value:z.1e}").replace("-", "−")
