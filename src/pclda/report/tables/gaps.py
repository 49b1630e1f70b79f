"""Make the rows that `plot.kind: gap` adds to a table. They give each method's distance from the best one."""

import math
from collections.abc import Callable, Iterator
from statistics import fmean

from pclda.report.scenario_report import ScenarioReport
from pclda.report.tables.keys import KeyColumns
from pclda.report.tables.table import Row, RowGroup
from pclda.results import ranking


def gap_groups(report: ScenarioReport, metric: str, keys: KeyColumns) -> Iterator[RowGroup]:
    unit, gaps = report.unit(metric), ranking.gaps_by_method(report, metric)

    def entry(method: str, cell: int) -> str:
        return unit.write(gaps[method][cell], 1) if method in gaps and not math.isnan(gaps[method][cell]) else "–"

    def closing_row(name: str, combine: Callable[[list[float]], float], values: dict[str, list[float]]) -> Row:
        """Combine the cells. If a method lacks some of them its entry says so, since it is then not comparable."""
        row: Row = [name, *[""] * (len(keys.header) - 1)]
        for method in report.methods:
            known = [value for value in values.get(method, []) if not math.isnan(value)]
            share = "" if len(known) == len(report.every_cell) else f" [{len(known)} of {len(report.every_cell)}]"
            row.append(unit.write(combine(known), 1) + share if known else "–")
        return row

    is_median = report.entry.table.center == "median"
    if report.tables_average_cells and not is_median:
        whole = {m: [cell for cell in report.every_cell if not report.fits_left(cell, m)] for m in report.methods}
        means = {method: [report.mean(cell, method, metric) for cell in cells] for method, cells in whole.items()}
        yield RowGroup("", [closing_row("Mean", fmean, means)])
    if unit.metric.better:
        heading = "Distance of the mean from the best" if is_median else "Distance from the best"
        rows: list[Row] = [[*keys.of(report, c), *(entry(m, c) for m in report.methods)] for c in report.every_cell]
        yield RowGroup(heading + (" (points)" if unit.is_percent else ""), rows)
        yield RowGroup("", [closing_row("Worst", max, gaps), closing_row("Mean", fmean, gaps)])
