"""Make the table of fitted slopes, which a scenario with `plot.rates` has."""

import math

from pclda.report.scenario_report import ScenarioReport
from pclda.report.tables.table import Row, RowGroup, Table
from pclda.report.text import Text, joined, spans
from pclda.results.rates import Slope

_ABOUT_BOUNDS = (
    "The rates are upper bounds with unknown constants. A simulation illustrates them and proves nothing, "
    "and a faster decay agrees with them."
)


def slopes_table(report: ScenarioReport) -> Table:
    fits, rows = [fit for fit in report.slopes if fit.points >= 2], list[Row]()
    for fit in fits:
        bound = [fit.term, f"{fit.term_slope:z.2f}"] if fit.term else ["–", "–"]
        rows.append([report.label(fit.method), slope_with_interval(fit), *bound])
    sentences: list[Text] = [_ABOUT_BOUNDS] if any(fit.term for fit in fits) else []
    sentences += [*missing_bounds(report, fits), "The intervals show the Monte Carlo error alone."]
    header: Row = ["Method", "Fitted slope (95% interval)", "Largest term of the bound", "Its slope"]
    return Table(header, [RowGroup("", rows)], joined(" ", sentences))


def missing_bounds(report: ScenarioReport, fits: list[Slope]) -> list[Text]:
    return [spans("No bound for ", report.label(fit.method), f": {fit.note}.") for fit in fits if fit.note]


def slope_with_interval(fit: Slope) -> str:
    interval = "" if math.isnan(fit.slope_low) else f" ({fit.slope_low:.2f}, {fit.slope_high:.2f})"
    return f"{fit.slope:.2f}{interval}"
