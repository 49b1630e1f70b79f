"""Drawing one panel: means with their bars, boxes of the replicates, published values and fitted rates."""

import math
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import fmean
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import boxplot_stats
from matplotlib.ticker import NullLocator
from matplotlib.transforms import offset_copy

from pclda.report.figures import scales
from pclda.report.figures.arrangement import Panel, Point, Series
from pclda.report.figures.lettering import Ruler
from pclda.report.figures.style import colour, line_style, scale
from pclda.report.looks import distinct_dashes
from pclda.report.scenario_report import ScenarioReport
from pclda.report.tables.means import slope_with_interval
from pclda.report.text import from_label
from pclda.wording import number

PUBLISHED: dict[str, Any] = {"marker": "D", "linestyle": "none", "color": "0.25", "markeredgewidth": 0}
#: In a nested-loop plot of more cells than this, markers would hide the steps.
_MOST_MARKED = 48


@dataclass(frozen=True)
class Room:
    """In inches: about how large a panel's axes will be, and how wide a name beside them may be."""

    width: float
    height: float
    names: float


def has_boxes(report: ScenarioReport, panel: Panel) -> bool:
    return report.scenario.replicates > 1 and report.plot.kind == "box"


def majority_errors(report: ScenarioReport, panel: Panel) -> set[float]:
    """For a panel of one data set's error: that of always saying the largest class, unless a method shows it."""
    cells = {point.cell for series in panel.series for point in series.points}
    is_one_cohort = (
        report.is_real and len({(report.positions[c]["dataset"], report.test_cohort(c)) for c in cells}) == 1
    )
    if not is_one_cohort or panel.metric != "test_error" or "Majority" in report.methods:
        return set()
    return {error for error in map(report.majority_error, cells) if not math.isnan(error)}


def is_curve(report: ScenarioReport, panel: Panel) -> bool:
    return panel.is_numeric and not has_boxes(report, panel)


def _level_dashes(panel: Panel) -> dict[int, tuple[float, ...]]:
    level = {at: series.appearance.dashes for at, series in enumerate(panel.series) if series.is_level}
    return dict(zip(level, distinct_dashes(list(level.values())), strict=True))


def series_style(report: ScenarioReport, panel: Panel, at: int) -> dict[str, Any]:
    """On a curve the markers shrink from one method to the next, so that coinciding ones nest."""
    series, count = panel.series[at], len(panel.series)
    if series.is_level and not has_boxes(report, panel):
        return line_style(replace(series.appearance, dashes=_level_dashes(panel)[at]), 5) | {"marker": "none"}
    if panel.loops:
        return line_style(series.appearance, 4) | ({} if len(panel.stops) <= _MOST_MARKED else {"marker": "none"})
    if is_curve(report, panel):
        return line_style(series.appearance, 7.5 - 3.5 * (at + 1) / count if count > 1 else 5)
    return line_style(series.appearance, 6 if panel.lists_methods else 4.5) | {"linestyle": "none"}


class PanelPainter:
    """`replicates` has the values for the boxes, by cell, variant and metric."""

    def __init__(self, report: ScenarioReport, panel: Panel, axes: Axes, replicates: dict[Any, list[float]]) -> None:
        self.report, self.panel, self.axes, self._replicates = report, panel, axes, replicates
        self._factor, self._is_log = report.unit(panel.metric).factor, scales.is_log_metric(report, panel.metric)
        self._is_curve, self._has_boxes = is_curve(report, panel), has_boxes(report, panel)
        self._is_upright = panel.is_numeric
        self._published = {(c.cell, c.method): c for c in report.published if c.metric == panel.metric}
        self._stops = list(panel.stops)
        if self._has_boxes and any(series.is_level for series in panel.series):
            self._stops.append(f"no {panel.key}")
        self._series_at: dict[int | None, list[int]] = {}
        for at, series in enumerate(panel.series):
            for point in series.points:
                self._series_at.setdefault(point.stop, []).append(at)
        #: The width that one method has at a stop, where stops are 1 apart.
        self._lane = 0.8 / max(map(len, self._series_at.values()))

    def paint(self, room: Room, ruler: Ruler) -> None:
        self._set_axes(room, ruler)
        shifts = self._shifts()
        for at, series in enumerate(self.panel.series):
            style = series_style(self.report, self.panel, at)
            if series.is_level and not self._has_boxes:
                self._level(series, style)
                self._published_points(series, np.array([self._stops[0] if self._is_curve else 0]), 0)
                continue
            places = np.array([self._place(point, at) for point in series.points])
            means, bars = self._estimates(series)
            if self._has_boxes:
                self._boxes(series, places)
            self._points(places, means, None if self._has_boxes else bars, style, shifts[at])
            self._counts_of_fits(series, places, means, shifts[at])
            self._published_points(series, places, shifts[at])
        self._majority()
        self._leave_margins(room, max(shifts))
        self._explain_absences()
        if self.report.plot.rates:
            self._rate()

    def _leave_margins(self, room: Room, shift: float) -> None:
        """Matplotlib's margins know neither a marker's size nor its shift, which count in a small panel."""

        def margin(points: float, inches: float, least: float) -> float:
            return max(points / max(0.9 * 72 * inches - 2 * points, 2 * points), least)

        radius = 5 * scale()
        if not self._is_upright:
            self.axes.set_xmargin(margin(radius, room.width, self.axes.get_xmargin()))
            return
        self.axes.set_ymargin(margin(radius, room.height, self.axes.get_ymargin()))
        if self._is_curve:
            self.axes.set_xmargin(margin(radius + shift + (5 if self._published else 0), room.width, 0.07))

    def _place(self, point: Point, at: int) -> float:
        stop = len(self._stops) - 1 if point.stop is None else point.stop
        if self._is_curve:
            return float(self._stops[stop])
        present = self._series_at[point.stop]
        return stop + self._lane * (present.index(at) - (len(present) - 1) / 2)

    def _estimates(self, series: Series) -> tuple[np.ndarray, np.ndarray]:
        """The means, and in two rows the lengths of their bars below and above.

        On real data the Monte Carlo error would only say how well other splits of the same samples agree.
        """
        rows = [self.report.row(point.cell, point.variant, self.panel.metric) for point in series.points]
        numbers = [(row.mean, row.mcse, row.low, row.high) if row else [np.nan] * 4 for row in rows]
        mean, mcse, low, high = self._factor * np.array(numbers).T
        least, most = self._factor * np.array(self.report.scenario.metrics[self.panel.metric].bounds)
        if not self.report.is_real:
            low, high = np.maximum(mean - 2 * mcse, least), np.minimum(mean + 2 * mcse, most)
        bars = [mean - low, high - mean]
        return np.where(self._is_log & (mean <= 0), np.nan, mean), np.nan_to_num(bars).clip(0)

    def _shifts(self) -> list[float]:
        """In points. A shift distorts a sloping line, so curves move sideways only if their bars hide each other."""
        count = len(self.panel.series)
        if not (self._is_curve and self._bars_collide()):
            return [0] * count
        return [scale() * min(2.5, 14 / count) * (at - (count - 1) / 2) for at in range(count)]

    def _bars_collide(self) -> bool:
        by_stop: dict[int | None, list[tuple[float, float]]] = {}
        for series in self.panel.series:
            means, (below, above) = self._estimates(series)
            for point, mean, low, high in zip(series.points, means, means - below, means + above, strict=True):
                if point.stop is not None and not math.isnan(mean):
                    ends = np.log([max(low, mean / 10), high]) if self._is_log else [low, high]
                    by_stop.setdefault(point.stop, []).append((ends[0], ends[1]))
        # A shorter bar lies within its own marker.
        visible = 0.07 * np.ptp([end for bars in by_stop.values() for bar in bars for end in bar] or [0])
        pairs = (pair for bars in by_stop.values() for pair in combinations(bars, 2))
        return any(a[0] < b[1] and b[0] < a[1] and max(a[1] - a[0], b[1] - b[0]) > visible for a, b in pairs)

    def _points(self, places: Any, means: Any, bars: Any, style: dict[str, Any], shift: float) -> None:
        if self._is_upright:
            drawn = self.axes.errorbar(places, means, yerr=bars, elinewidth=0.8, capsize=0, zorder=3, **style)
        else:
            drawn = self.axes.errorbar(means, places, xerr=bars, elinewidth=1.1, capsize=0, zorder=3, **style)
        if shift:
            moved = offset_copy(self.axes.transData, self.axes.get_figure(root=True), x=shift, units="points")
            for artist in drawn.get_children():
                artist.set_transform(moved)

    def _level(self, series: Series, style: dict[str, Any]) -> None:
        (mean,), ((below,), (above,)) = self._estimates(series)
        if not math.isnan(mean):
            axes = self.axes
            line, band = (axes.axhline, axes.axhspan) if self._is_upright else (axes.axvline, axes.axvspan)
            line(mean, **style)
            band(mean - below, mean + above, color=style["color"], alpha=0.12, linewidth=0)
            self._counts_of_fits(series, np.array([self._stops[0] if self._is_curve else 0]), np.array([mean]), 0)

    def _majority(self) -> None:
        """One line, since a data set's splits differ in it only by rounding."""
        if errors := majority_errors(self.report, self.panel):
            line = self.axes.axhline if self._is_upright else self.axes.axvline
            line(self._factor * fmean(errors), color="0.5", linewidth=0.8, linestyle=(0, (5, 3)), zorder=1)

    def _counts_of_fits(self, series: Series, places: np.ndarray, means: np.ndarray, shift: float) -> None:
        """Beside each mean of a method that mostly failed."""
        for point, place, mean in zip(series.points, places, means, strict=True):
            if (count := self.report.fits_left(point.cell, point.variant)) and not math.isnan(mean):
                at = (place, mean) if self._is_upright else (mean, place)
                beside: dict[str, Any] = {"xytext": (shift + 4 * scale(), 3 * scale()), "textcoords": "offset points"}
                self.axes.annotate(count, at, color=colour(series.appearance), fontsize="x-small", **beside)

    def _boxes(self, series: Series, places: np.ndarray) -> None:
        tint = colour(series.appearance)
        line = {"color": tint, "linewidth": 0.7}
        for point, place in zip(series.points, places, strict=True):
            key = point.cell, point.variant, self.panel.metric
            if math.isnan(self.report.mean(*key)):
                continue
            (statistics,) = boxplot_stats(self._factor * np.array(self._replicates[key]))
            self.axes.bxp(
                [statistics | {"fliers": np.unique(statistics["fliers"])}],
                [place],
                widths=0.8 * self._lane,
                orientation="vertical" if self._is_upright else "horizontal",
                patch_artist=True,
                manage_ticks=False,
                showcaps=False,
                boxprops={"facecolor": (*tint, 0.15), "edgecolor": tint, "linewidth": 0.7},
                whiskerprops=line,
                medianprops=line | {"linewidth": 1.2, "solid_capstyle": "butt"},
                flierprops={"marker": ".", "markersize": 3, "markerfacecolor": tint, "markeredgewidth": 0},
            )

    def _published_points(self, series: Series, places: np.ndarray, shift: float) -> None:
        found = [self._published.get((point.cell, point.variant)) for point in series.points]
        beside = places if self._is_curve else places + 0.45 * self._lane
        rows = [(place, c.published, 2 * c.published_mcse) for place, c in zip(beside, found, strict=True) if c]
        if rows:
            at, means, bars = np.array(rows).T
            style = PUBLISHED | {"markersize": 4 * scale()}
            if len(self.panel.series) > 1 and not self.panel.lists_methods:
                style |= {"markerfacecolor": colour(series.appearance), "markeredgewidth": 0.6}
            # A published error over splits is of another kind than our interval, and would look far better.
            lengths = None if self.report.is_real else self._factor * bars
            self._points(at, self._factor * means, lengths, style, shift + 5 if self._is_curve else 0)

    def _explain_absences(self) -> None:
        points = [point for series in self.panel.series for point in series.points]
        absent = [
            p
            for s in self.panel.series
            for p, mean in zip(s.points, self._estimates(s)[0], strict=True)
            if math.isnan(mean)
        ]
        quiet: dict[str, Any] = {"va": "center", "color": "0.4", "fontsize": "small", "in_layout": False}
        if self.panel.lists_methods:
            for point in absent:
                self.axes.text(
                    0.03, point.stop or 0, self._why(point), transform=self.axes.get_yaxis_transform(), **quiet
                )
        elif len(absent) == len(points):
            self.axes.text(0.5, 0.5, self._why(points[0]), transform=self.axes.transAxes, ha="center", **quiet)
        if len(absent) == len(points) and not self._is_log:
            self.axes.tick_params("y" if self._is_upright else "x", label1On=False)

    def _why(self, point: Point) -> str:
        row = self.report.row(point.cell, point.variant, self.panel.metric)
        if row and not math.isnan(row.mean):
            return "zero or less"
        if row and row.note.startswith("not applicable"):
            return "not applicable"
        return "failed" if row and not row.replicates else "not defined"

    def _set_axes(self, room: Room, ruler: Ruler) -> None:
        axes, panel, settings = self.axes, self.panel, matplotlib.rcParams
        heading, size = self.report.unit(panel.metric).heading, settings["axes.labelsize"]
        own_label = from_label(self.report.plot.xlabel or "")
        digits = room.width / ruler.width("0", settings["xtick.labelsize"])
        if not self._is_upright:
            scales.scale_values(axes.xaxis, self.report, panel.metric, min(max(int(digits / 5.5), 2), 7))
            names = [ruler.wrap(stop, room.names, settings["ytick.labelsize"]) for stop in self._stops]
            axes.set_yticks(range(len(names)), names)
            axes.set(ylim=(len(names) - 0.5, -0.5), xlabel=ruler.wrap(heading, room.width, size))
            axes.set_ylabel(ruler.wrap(own_label, room.height, size))
            axes.grid(False, axis="y")
            axes.tick_params(axis="y", length=0)
            for stop in [] if panel.lists_methods else range(1, len(names)):
                axes.axhline(stop - 0.5, color="0.8", linewidth=0.5)
            return
        scales.scale_values(axes.yaxis, self.report, panel.metric, min(max(int(room.height / scale() / 0.22), 3), 7))
        axes.set(
            xlabel=ruler.wrap(own_label or panel.axis_label, room.width, size),
            ylabel=ruler.wrap(heading, room.height, size),
        )
        if panel.loops:
            axes.set(xticks=[], xlim=(-0.5, len(self._stops) - 0.5))
        elif self._is_curve:
            self._set_curve_axis(digits)
        else:
            labels = list(map(number, self._stops))
            kept = scales.with_room(np.arange(len(labels)), labels, digits * (1 - 1 / len(labels)))
            axes.set_xticks(kept, [ruler.wrap(labels[at], room.width) for at in kept])
            axes.set_xlim(-0.5, len(labels) - 0.5)
            axes.grid(False, axis="x")

    def _set_curve_axis(self, digits: float) -> None:
        axes, scenario, key = self.axes, self.report.scenario, str(self.panel.key)
        x_scale = "log" if self.report.plot.rates else self.report.plot.xscale
        scales.scale_stops(axes.xaxis, self._stops, x_scale, 0.9 * digits, marks_stops=key not in scenario.facts)
        companion = scenario.quantity(key).companion if key in scenario.swept else None
        values = self.report.values_of(companion) if companion else []
        marks = [values[point.cell] for point in self.panel.series[0].points] if companion else [None]
        if companion and None not in marks:
            x, labels = np.array(self._stops, dtype=float), [f"{mark:.1f}" for mark in marks]
            kept = scales.with_room(np.log(x) if axes.get_xscale() == "log" else x, labels, 0.85 * digits)
            top = axes.secondary_xaxis("top")
            top.set_xticks(x[kept], [labels[at] for at in kept])
            top.xaxis.set_minor_locator(NullLocator())
            top.set_xlabel(scenario.quantity(companion).axis_label)

    def _rate(self) -> None:
        axes, method = self.axes, self.panel.series[0].points[0].variant
        fit = next(fit for fit in self.report.slopes if fit.method == method)
        if fit.points < 2:
            return
        ends = np.array([fit.x_low, fit.x_high])
        axes.axvspan(fit.x_low, fit.x_high, color="0.95", zorder=0)
        fitted = self._factor * np.exp(fit.log_intercept) * ends**fit.slope
        lines = axes.plot(ends, fitted, color="0.55", linewidth=2.5, alpha=0.5)
        labels = [f"slope {slope_with_interval(fit)}"]
        if fit.term:
            labels.append(f"bound's term {fit.term}: slope {fit.term_slope:z.2f}")
            # The bound's constant is unknown: its line is drawn a little above the fitted one.
            term = ends**fit.term_slope
            lines += axes.plot(ends, 1.5 * term * np.max(fitted / term), "k--", linewidth=1)
        under_label = offset_copy(axes.transAxes, axes.get_figure(root=True), y=-30 * scale(), units="points")
        below: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": under_label}
        axes.legend(lines, [label.replace("-", "−") for label in labels], fontsize="small", handlelength=2, **below)
