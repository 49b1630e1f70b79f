"""The sentences under a figure that say what its marks are."""

import math
from collections.abc import Iterator

from pclda.report.figures.arrangement import Panel
from pclda.report.figures.gap_panel import gap_metrics
from pclda.report.figures.panels import has_boxes, majority_errors
from pclda.report.figures.scales import is_log_metric
from pclda.report.scenario_report import ScenarioReport
from pclda.report.tables.notes import COMMON_DRAWS, about_cohorts
from pclda.results import ranking
from pclda.wording import counted


def caption(report: ScenarioReport, shown: list[Panel], panels_in_all: int) -> str:
    sentences = list(_gap_marks(report) if report.plot.kind == "gap" else _marks(report, shown))
    metrics = list(dict.fromkeys(panel.metric for panel in shown))
    sentences += (sentence.removesuffix(".") for sentence in about_cohorts([report], metrics))
    if failed := report.count("failed"):
        sentences.append(f"Left out: {counted(failed, 'failed fit')}")
    if warned := report.count("warned"):
        sentences.append(f"{counted(warned, 'fit')} gave a warning")
    if len(shown) < panels_in_all:
        sentences.append(f"The first {len(shown)} of {panels_in_all:,} panels; the table has them all")
    return " ".join(f"{sentence}." for sentence in sentences)


def _gap_marks(report: ScenarioReport) -> Iterator[str]:
    yield "Each number is a method's distance from the best mean in its row"
    gaps = [gaps for metric in gap_metrics(report) for gaps in ranking.gaps_by_method(report, metric).values()]
    if any(math.isnan(gap) for own in gaps for gap in own):
        yield "* Over the rows in which the method has a value, and did not mostly fail"


def _marks(report: ScenarioReport, panels: list[Panel]) -> Iterator[str]:
    marks = "Bands" if report.plot.kind == "nested_loop" else "Bars"
    if report.plot.kind == "nested_loop":
        yield "Each step is one cell. The grey steps below say which: they rise through each key's values as listed"
    if report.scenario.replicates > 1 and report.plot.kind == "box":
        yield "Markers: means"
    elif report.is_real:
        yield f"{marks}: 95% intervals for new samples"
    elif report.scenario.replicates == 1:
        yield "One value each, with no measure of its uncertainty"
    else:
        yield f"{marks}: mean ± 2 Monte Carlo standard errors"
    if report.scenario.has_common_draws and len(report.positions) > 1:
        yield COMMON_DRAWS
    if any(majority_errors(report, panel) for panel in panels):
        yield "Grey dashes: the error of always saying the largest class"
    if any(report.fits_left(cell, method) for cell in report.every_cell for method in report.methods):
        yield "A count beside a mean gives the fits that are left, where half or more failed"
    if has_boxes(report, panels[0]):
        yield f"Boxes: quartiles over the {report.replicates_are}, with whiskers of up to 1.5 box lengths"
        if report.is_real:
            yield "These are of the same samples, and show less than the uncertainty about new ones"
    elif any(series.is_level for series in panels[0].series):
        yield f"Straight lines: methods that do not sweep {panels[0].key}"
    if report.plot.rates:
        yield "Slopes, with 95% intervals, are fitted in the shaded range. A bound's constant is unknown"
    if any(is_log_metric(report, metric) and min(report.means(metric)) <= 0 for metric in report.metrics):
        yield "Means of zero have no place on a log axis"
