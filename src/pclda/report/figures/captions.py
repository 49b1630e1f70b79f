"""Write the sentences under a figure. They give the setting, and say what each kind of mark means."""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from pclda.config.formula import is_formula
from pclda.report.figures.curve_lines import Curves, has_boxes, has_continuous_axis
from pclda.report.figures.heatmap_panel import HeatMapValues
from pclda.report.figures.mean_panel import is_straight_line
from pclda.report.figures.panel import Panel
from pclda.report.figures.scales import is_log_metric
from pclda.report.scenario_report import ScenarioReport
from pclda.report.tables.notes import COMMON_DRAWS
from pclda.report.tables.slopes import missing_bounds
from pclda.report.text import Text, joined, spans
from pclda.results import ranking
from pclda.study.curve import Curve
from pclda.wording import counted


def caption(
    curves: Curves, shown: list[Panel], panels_in_all: int, drawn: list[Curve], maps: list[HeatMapValues]
) -> list[Text]:
    """Return two paragraphs: the setting, and the explanation of the panels `shown` and the curves `drawn`."""
    report, metrics = curves.report, list(dict.fromkeys(panel.metric for panel in shown))
    if report.plot.kind == "gap":
        sentences = list(_about_gaps(report, metrics))
    elif maps:
        sentences = list(_about_heat_maps(report, maps, drawn))
    else:
        sentences = [*_about_means(curves, shown), *_about_curves(curves, shown), *_about_hidden_means(report, shown)]
    if report.plot.kind != "gap" and report.cells_share_draws:
        sentences.append(COMMON_DRAWS)
    sentences += report.notes_on_data(metrics)
    if report.count("failed"):
        sentences.append(f"Left out: {counted(report.count('failed'), 'failed fit')}")
    if report.count("warned"):
        sentences.append(f"{counted(report.count('warned'), 'fit')} gave a warning")
    if len(shown) < panels_in_all:
        sentences.append(f"These are the first {len(shown)} of {panels_in_all:,} panels; the table has them all")
    setting = joined("; ", [*_method_not_in_legend(shown), report.caption, *_formulas_of_methods(report)])
    return [_as_sentence(setting), joined(" ", map(_as_sentence, sentences))]


def _as_sentence(text: Text) -> Text:
    last = spans(text)[-1]
    return text if isinstance(last, str) and last.endswith(".") else spans(text, ".")


def _method_not_in_legend(panels: list[Panel]) -> list[Text]:
    return [series.label for series in panels[0].series[:1] if series.line and series.is_only_method]


def _formulas_of_methods(report: ScenarioReport) -> Iterator[Text]:
    """Yield the formulas that tie a parameter of a method to the keys of the model."""
    for competitor in {c.variant.name: c for c in report.scenario.competitors}.values():
        variant, name = competitor.variant, report.label(competitor.title, competitor.columns)
        for key, value in variant.params.items():
            if is_formula(value) and key not in variant.swept:
                yield spans(report.formula(key, value[1:].strip()), " in ", name)


def _about_gaps(report: ScenarioReport, metrics: list[str]) -> Iterator[Text]:
    yield "Each number is a method's distance from the best mean in its row"
    gaps = [gaps for metric in metrics for gaps in ranking.gaps_by_method(report, metric).values()]
    if any(math.isnan(gap) for own in gaps for gap in own):
        yield "* This is over the rows in which the method has a value, and most of its fits succeeded"


def _about_heat_maps(report: ScenarioReport, maps: list[HeatMapValues], drawn: list[Curve]) -> Iterator[Text]:
    if report.plot.versus:
        yield "Colours: mean differences on the same data. A + or − marks one whose 95% interval excludes 0"
    else:
        yield "Colours: means"
    if any(curve.is_predicted_risk for curve in drawn):
        yield f"Solid contour lines: the predicted {'difference' if report.plot.versus else 'value'}"
    if any(np.isnan(surface.values).any() for values in maps for surface in values.surfaces):
        yield "In the dotted region the theory gives no value"
    means = np.concatenate([values.means.ravel() for values in maps])
    if np.isnan(means).any():
        yield "Hatched cells have no value, or half or more of their fits failed"
    low, high = _limits(report)
    if not report.plot.versus and ((means < low) | (means > high)).any():
        yield "Means beyond the scale have the colour of its end"
    if report.plot.versus and (np.abs(means) > max(abs(low), abs(high))).any():
        yield "Differences beyond the scale have the colour of its end"


def _about_means(curves: Curves, panels: list[Panel]) -> Iterator[Text]:
    report, is_loop = curves.report, curves.report.plot.kind == "nested_loop"
    if is_loop:
        yield "Each step is one cell. The grey steps below say which: they rise through each key's values as listed"
    if has_boxes(report):
        yield "Markers: simulated means" if report.has_independent_replicates else "Markers: means"
        yield f"Boxes: quartiles over the {report.replicates_are}, with whiskers of up to 1.5 box lengths"
        if not report.has_independent_replicates:
            yield "These come from the same samples, and understate the uncertainty about new ones"
    elif report.error_bars_are:
        yield f"{'Bands' if is_loop else 'Bars'}: {report.error_bars_are}"
    else:
        yield "Each point is a single value, with no measure of its uncertainty"
    if any(report.baselines(panel.cells, panel.metric) for panel in panels):
        yield f"Grey dashes: {report.baseline_is}"
    if report.has_mostly_failed_fits:
        yield "A count beside a mean gives the fits that are left, where half or more failed"
    if any(is_straight_line(curves, panel, series) for panel in panels for series in panel.series):
        yield spans("Straight lines with a band: methods that do not sweep ", report.key_name(str(panels[0].key)))
    if report.plot.rates:
        yield "Slopes, with 95% intervals, are fitted in the shaded range"
        if any(fit.term for fit in report.slopes):
            yield "A bound's constant is unknown"
        yield from missing_bounds(report, report.slopes)


def _about_curves(curves: Curves, panels: list[Panel]) -> Iterator[Text]:
    predicted = [panel for panel in panels if any(line.curve.is_predicted_risk for line in curves.lines(panel))]
    if predicted:
        lines = "Smooth lines" if has_continuous_axis(curves.report, predicted[0]) else "Short lines"
        yield f"{lines}: the predicted risk, which uses no simulation"


def _about_hidden_means(report: ScenarioReport, panels: list[Panel]) -> Iterator[Text]:
    """Say how many means cannot be seen because of a logarithmic axis or of `ylim`."""
    hidden, (low, high) = Counter[str](), _limits(report)
    for panel in panels:
        is_log, factor = is_log_metric(report, panel.metric), report.unit(panel.metric).factor
        for point in (point for series in panel.series for point in series.points):
            mean = factor * report.mean(point.cell, point.variant, panel.metric)
            if is_log and mean <= 0:
                hidden["zero" if mean == 0 else "negative"] += 1
            elif mean < low or mean > high:
                hidden["outside"] += 1
    dropped = [counted(hidden["negative"], "negative mean")] if hidden["negative"] else []
    dropped += [f"{counted(hidden['zero'], 'mean')} of zero"] if hidden["zero"] else []
    if dropped:
        yield f"The logarithmic axis leaves out {' and '.join(dropped)}"
    if hidden["outside"]:
        yield f"The limits of the axis leave out {counted(hidden['outside'], 'mean')}"


def _limits(report: ScenarioReport) -> tuple[float, float]:
    low, high = report.plot.ylim or (None, None)
    return -math.inf if low is None else low, math.inf if high is None else high
