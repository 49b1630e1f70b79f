"""Turn the values of the theoretical curves into the lines of each panel."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pclda.report.appearance import curve_dashes
from pclda.report.figures.panel import Panel, Series, without
from pclda.report.figures.scales import is_log_metric
from pclda.report.figures.style import colour, dash_pattern
from pclda.report.scenario_report import ScenarioReport
from pclda.report.text import Text, from_label
from pclda.results.curves import CurvePoint, trace_curves
from pclda.study.curve import Curve


class CurveLine(NamedTuple):
    """This is one line of a curve. `y` is in the unit of the axis, and is NaN where the line has a gap."""

    curve: Curve
    #: The series that it belongs to. It is None if the line holds for the whole panel.
    series: Series | None
    #: On an axis of numbers these are the numbers, and otherwise they are the indices of the ticks.
    x: np.ndarray
    y: np.ndarray


def has_continuous_axis(report: ScenarioReport, panel: Panel) -> bool:
    """Return whether the panel's means stand at their own numbers on the axis, so that a line can join them."""
    return panel.runs_across and not (panel.loops or has_boxes(report))


def has_boxes(report: ScenarioReport) -> bool:
    return report.plot.kind == "box" and report.scenario.replicates > 1


def curve_style(report: ScenarioReport, curve: Curve, series: Series | None = None) -> dict[str, Any]:
    """Return Matplotlib's keywords for a curve. A curve is wider than a line that joins means, and has no markers."""
    if curve.is_predicted_risk and report.plot.kind != "heatmap":
        tint, dashes = (colour(series.appearance), series.appearance.dashes) if series else ("0.3", ())
        if has_boxes(report):  # a solid line would look like the median
            dashes = (1, 1)
        return {"color": tint, "linestyle": dash_pattern(dashes), "linewidth": 1.6, "alpha": 0.7}
    ink: Any = "black"
    if series and depends_on_method(report, curve):
        ink = colour(series.appearance)
    elif series and series.line:
        ink = colour(series.line.appearance)
    # The prediction is solid, and the user's curves take the other dashes in their order.
    in_order = sorted(report.scenario.curves, key=lambda other: not other.is_predicted_risk)
    width = 0.9 if report.plot.kind == "heatmap" else 1.4
    return {"color": ink, "linestyle": dash_pattern(curve_dashes(in_order.index(curve))), "linewidth": width}


def curve_label(curve: Curve) -> Text:
    if curve.is_predicted_risk:
        return "Predicted"
    return from_label(curve.label) if curve.label else curve.name


def depends_on_method(report: ScenarioReport, curve: Curve) -> bool:
    return curve.is_predicted_risk or not set(report.scenario.swept_parameters).isdisjoint(curve.needs())


class Curves:
    """This evaluates a scenario's curves once for a whole figure, and gives each panel its part of them."""

    def __init__(self, report: ScenarioReport) -> None:
        self.report = report
        self._traced: dict[tuple[str, ...], dict[tuple[Any, ...], list[CurvePoint]]] = {}
        self._lines: dict[int, list[CurveLine]] = {}

    def points(self, along: Sequence[str], curve: Curve, metric: str, cell: int, variant: str) -> list[CurvePoint]:
        """Return the points of a curve that differ from this cell only in the keys `along`."""
        index = self._traced.setdefault(tuple(along), {})
        if not index:
            for point in trace_curves(self.report.scenario, along):
                key = point.curve.name, point.metric, point.variant, repr(without(point.position, along))
                index.setdefault(key, []).append(point)
        owner = variant if depends_on_method(self.report, curve) else None
        return index.get((curve.name, metric, owner, repr(without(self.report.positions[cell], along))), [])

    def lines(self, panel: Panel) -> list[CurveLine]:
        """Return the lines of a panel that have at least one value to draw."""
        if id(panel) not in self._lines:
            curves = [curve for curve in self.report.scenario.curves if panel.metric in curve.metrics]
            lines = [line for curve in curves for line in self._lines_of(curve, panel)]
            self._lines[id(panel)] = [line for line in lines if not np.isnan(line.y).all()]
        return self._lines[id(panel)]

    def is_predicted(self, panel: Panel, series: Series) -> bool:
        """Return whether a series is drawn as points, with no line that could be taken for its prediction."""
        has_line = any(line.curve.is_predicted_risk and line.series is series for line in self.lines(panel))
        return has_line or any((point.variant, panel.metric) in self._predicted for point in series.points)

    @cached_property
    def _predicted(self) -> set[tuple[str | None, str]]:
        """The pairs of a variant and a metric that have a prediction in at least one cell."""
        points = trace_curves(self.report.scenario)
        return {(point.variant, point.metric) for point in points if point.curve.is_predicted_risk and not point.note}

    def _lines_of(self, curve: Curve, panel: Panel) -> Iterator[CurveLine]:
        if depends_on_method(self.report, curve):
            yield from (self._line(curve, panel, [series]) for series in panel.series)
            return
        values = dict.fromkeys(series.line for series in panel.series)
        lines = [self._line(curve, panel, [s for s in panel.series if s.line == value]) for value in values]
        # A curve that does not depend on the key `lines`, such as a limit as n grows, is drawn once.
        if lines and all(np.array_equal([one.x, one.y], [lines[0].x, lines[0].y], equal_nan=True) for one in lines):
            lines = [lines[0]._replace(series=None)]
        yield from lines

    def _line(self, curve: Curve, panel: Panel, series: list[Series]) -> CurveLine:
        """Return the line through a curve's values at the cells of these series, and between those cells."""
        report, is_continuous = self.report, has_continuous_axis(self.report, panel)
        # If several keys move together along the axis, nothing says what lies between the cells.
        along = panel.along if is_continuous and len(panel.along) == 1 else ()
        values: dict[float, float] = {}
        between: dict[int, CurvePoint] = {}
        for tick, cell, variant in (point for own in series for point in own.points):
            points = self.points(along, curve, panel.metric, cell, variant)
            between |= {id(point): point for point in points if point.cell is None}
            value = next((point.value for point in points if point.cell == cell), np.nan)
            for at in range(len(panel.ticks)) if tick is None else [tick]:
                values[panel.ticks[at] if is_continuous else at] = value
        if between:
            x_between = self._x_between(panel, series[0], list(between.values()))
            values = dict(zip(x_between, [point.value for point in between.values()], strict=True)) | values
        x, y = np.array(sorted(values.items()), dtype=float).reshape(-1, 2).T
        y = np.where(is_log_metric(report, panel.metric) & (y <= 0), np.nan, y)
        return CurveLine(curve, series[0], x, report.unit(panel.metric).factor * y)

    def _x_between(self, panel: Panel, series: Series, between: list[CurvePoint]) -> list[float]:
        """Return the places on the axis of points that lie between the cells."""
        key, (swept,) = str(panel.key), panel.along
        if key not in self.report.scenario.facts:
            return [point.position.get(key, point.values.get(key)) for point in between]
        # A mean such as ξ is known only at the cells. It is close to a power of the swept key.
        known = [(self.report.positions[cell][swept], panel.ticks[tick or 0]) for tick, cell, _ in series.points]
        wanted, (at, x) = [point.position[swept] for point in between], np.array(sorted(known), dtype=float).T
        if min(at.min(), x.min()) <= 0:
            return list(np.interp(wanted, at, x))
        return list(np.exp(np.interp(np.log(wanted), np.log(at), np.log(x))))
