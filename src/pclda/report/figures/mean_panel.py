"""Draw a panel of means with their error bars, or with boxes of the replicates, and the curves over them."""

import math
from dataclasses import replace
from itertools import combinations
from statistics import fmean
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import boxplot_stats
from matplotlib.ticker import NullLocator
from matplotlib.transforms import offset_copy

from pclda.report.appearance import distinct_dashes
from pclda.report.figures import scales
from pclda.report.figures.curve_lines import Curves, curve_style, has_boxes, has_continuous_axis
from pclda.report.figures.lettering import Ruler
from pclda.report.figures.panel import MeanPoint, Panel, Room, Series
from pclda.report.figures.style import colour, font_scale, line_style
from pclda.report.scenario_report import ScenarioReport
from pclda.report.text import from_label, spans
from pclda.results.published import Comparison
from pclda.wording import number

PUBLISHED_STYLE: dict[str, Any] = {"marker": "D", "linestyle": "none", "color": "0.25", "markeredgewidth": 0}
#: In a nested-loop plot with more cells than this, markers would hide the steps.
_MOST_MARKED_STEPS = 48


def published_means(report: ScenarioReport) -> list[Comparison]:
    """Return the published numbers that a figure shows. A published median cannot stand beside our mean."""
    return [comparison for comparison in report.published if comparison.statistic == "mean"]


def is_straight_line(curves: Curves, panel: Panel, series: Series) -> bool:
    """Return whether a method that does not sweep the parameter on the axis is drawn as a line across the panel."""
    return series.is_constant and not has_boxes(curves.report) and not curves.is_predicted(panel, series)


def series_style(curves: Curves, panel: Panel, at: int) -> dict[str, Any]:
    """Return Matplotlib's keywords for the means of `panel.series[at]`."""
    series, count = panel.series[at], len(panel.series)
    if is_straight_line(curves, panel, series):
        # These lines have no markers, so their dashes must tell them apart.
        constant = [index for index, other in enumerate(panel.series) if other.is_constant]
        dashes = distinct_dashes([panel.series[index].appearance.dashes for index in constant])[constant.index(at)]
        return line_style(replace(series.appearance, dashes=dashes), 5) | {"marker": "none"}
    if panel.loops:
        return line_style(series.appearance, 4) | ({} if len(panel.ticks) <= _MOST_MARKED_STEPS else {"marker": "none"})
    if not has_continuous_axis(curves.report, panel):
        return line_style(series.appearance, 6 if panel.lists_methods else 4.5) | {"linestyle": "none"}
    # The markers get smaller from one method to the next, so that equal means do not hide each other.
    style = line_style(series.appearance, 7.5 - 3.5 * (at + 1) / count if count > 1 and not series.line else 4.5)
    if curves.is_predicted(panel, series):
        return style | {"linestyle": "none"}
    # A curve of the user's must stand out from the lines that only join the means.
    return style | {"linewidth": 0.6} if curves.lines(panel) else style


class MeanPainter:
    """This draws one panel. `replicates` has the values for the boxes, by cell, variant and metric."""

    def __init__(self, curves: Curves, panel: Panel, axes: Axes, replicates: dict[Any, list[float]]) -> None:
        report = self.report = curves.report
        self.curves, self.panel, self.axes, self._replicates = curves, panel, axes, replicates
        self._factor, self._is_log = report.unit(panel.metric).factor, scales.is_log_metric(report, panel.metric)
        self._is_continuous, self._has_boxes = has_continuous_axis(report, panel), has_boxes(report)
        self._runs_across, self._ticks = panel.runs_across, list(panel.ticks)
        self._published = {(c.cell, c.method): c for c in published_means(report) if c.metric == panel.metric}
        if self._has_boxes and any(series.is_constant for series in panel.series):
            self._ticks.append(spans("no ", report.key_name(str(panel.key))))
        self._series_at: dict[int | None, list[int]] = {}
        for at, series in enumerate(panel.series):
            for point in series.points:
                self._series_at.setdefault(point.tick, []).append(at)
        #: The width that one series has at a tick, if the ticks are 1 apart.
        self._lane = 0.8 / max(map(len, self._series_at.values()))

    def paint(self, room: Room, ruler: Ruler) -> None:
        self._set_axes(room, ruler)
        shifts = self._shifts()
        for at, series in enumerate(self.panel.series):
            style = series_style(self.curves, self.panel, at)
            if is_straight_line(self.curves, self.panel, series):
                places = np.array([self._ticks[0] if self._is_continuous else 0])
                self._draw_straight_line(series, style)
            elif series.is_constant and not self._has_boxes:  # it has a prediction, so its mean stands at each tick
                places = np.array(self._ticks if self._is_continuous else range(len(self._ticks)))
                means, bars = self._estimates(series)
                self._draw_points(places, means.repeat(len(places)), bars.repeat(len(places), axis=1), style)
            else:
                places = np.array([self._place(point.tick, at) for point in series.points])
                means, bars = self._estimates(series)
                if self._has_boxes:
                    self._draw_boxes(series, places)
                self._draw_points(places, means, None if self._has_boxes else bars, style, shifts[at])
            self._annotate(series, places[: len(series.points)], shifts[at])
        self._leave_margins(room, max(shifts))
        self._finish()

    def _finish(self) -> None:
        """Add what does not belong to one series."""
        self._draw_curves()
        baselines = self.report.baselines(self.panel.cells, self.panel.metric)
        if baselines:  # they differ only by rounding, so one line stands for them all
            line = self.axes.axhline if self._runs_across else self.axes.axvline
            line(self._factor * fmean(baselines), color="0.5", linewidth=0.8, linestyle=(0, (5, 3)), zorder=1)
        self._explain_missing_means()

    def _place(self, tick: int | None, at: int) -> float:
        """Return the coordinate of `panel.series[at]` at this tick."""
        index = len(self._ticks) - 1 if tick is None else tick
        if self._is_continuous:
            return float(self._ticks[index])
        present = self._series_at[tick]
        return index + self._lane * (present.index(at) - (len(present) - 1) / 2)

    def _estimates(self, series: Series) -> tuple[np.ndarray, np.ndarray]:
        """Return the means, of shape (m,), and the lengths of their bars below and above, of shape (2, m)."""
        metric = self.panel.metric
        rows = [self.report.row(point.cell, point.variant, metric) for point in series.points]
        numbers = [(row.mean, *self.report.error_bar(row, metric)) if row else [np.nan] * 3 for row in rows]
        mean, low, high = self._factor * np.array(numbers).T
        return np.where(self._is_log & (mean <= 0), np.nan, mean), np.nan_to_num([mean - low, high - mean]).clip(0)

    def _shifts(self) -> list[float]:
        """Return the distance in points by which each series is moved sideways, so that its bars can be seen.

        A shift distorts a sloping line, so there is none unless bars overlap, and none beside a theoretical curve.
        """
        count = len(self.panel.series)
        if not self._is_continuous or self.curves.lines(self.panel) or not self._bars_overlap():
            return [0] * count
        return [font_scale() * min(2.5, 14 / count) * (at - (count - 1) / 2) for at in range(count)]

    def _bars_overlap(self) -> bool:
        by_tick: dict[int | None, list[tuple[float, float]]] = {}
        for series in self.panel.series:
            means, (below, above) = self._estimates(series)
            for point, mean, low, high in zip(series.points, means, means - below, means + above, strict=True):
                if point.tick is not None and not math.isnan(mean):
                    ends = np.log([max(low, mean / 10), high]) if self._is_log else [low, high]
                    by_tick.setdefault(point.tick, []).append((ends[0], ends[1]))
        # A bar that is shorter than this lies within its own marker.
        visible = 0.07 * np.ptp([end for bars in by_tick.values() for bar in bars for end in bar] or [0])
        pairs = (pair for bars in by_tick.values() for pair in combinations(bars, 2))
        return any(a[0] < b[1] and b[0] < a[1] and max(a[1] - a[0], b[1] - b[0]) > visible for a, b in pairs)

    def _draw_points(self, places: Any, means: Any, bars: Any, style: dict[str, Any], shift: float = 0) -> None:
        if self._runs_across:
            drawn = self.axes.errorbar(places, means, yerr=bars, elinewidth=0.8, capsize=0, zorder=3, **style)
        else:
            drawn = self.axes.errorbar(means, places, xerr=bars, elinewidth=1.1, capsize=0, zorder=3, **style)
        if shift:
            moved = offset_copy(self.axes.transData, self.axes.get_figure(root=True), x=shift, units="points")
            for artist in drawn.get_children():
                artist.set_transform(moved)

    def _draw_straight_line(self, series: Series, style: dict[str, Any]) -> None:
        (mean,), ((below,), (above,)) = self._estimates(series)
        if not math.isnan(mean):
            axes = self.axes
            line, band = (axes.axhline, axes.axhspan) if self._runs_across else (axes.axvline, axes.axvspan)
            line(mean, **style)
            band(mean - below, mean + above, color=style["color"], alpha=0.12, linewidth=0)

    def _draw_curves(self) -> None:
        for curve, series, x, y in self.curves.lines(self.panel):
            style = curve_style(self.report, curve, series)
            if not self._is_continuous:  # there is nothing between the ticks, so each tick gets a short line
                at = next((at for at, other in enumerate(self.panel.series) if other is series), None)
                has_lane = at is not None and series is not None and not (series.is_constant or self.panel.loops)
                centres = np.array([self._place(int(tick), at or 0) for tick in x]) if has_lane else x
                half = self._lane / 2 if has_lane else 0.5
                x, y = np.ravel(centres[:, None] + [-half, half, np.nan]), y.repeat(3)
                style["linestyle"] = curve_style(self.report, curve)["linestyle"]  # as in the legend
            has_value = np.pad(~np.isnan(y), 1)
            is_alone = has_value[1:-1] & ~has_value[:-2] & ~has_value[2:]
            if is_alone.any():  # a line through one point would be invisible
                style |= {"marker": "_", "markevery": is_alone, "markersize": 12 * font_scale()}
                style["markeredgewidth"] = style["linewidth"]
            self.axes.plot(*((x, y) if self._runs_across else (y, x)), zorder=2.5, gid=curve.name, **style)

    def _draw_boxes(self, series: Series, places: np.ndarray) -> None:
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
                orientation="vertical" if self._runs_across else "horizontal",
                patch_artist=True,
                manage_ticks=False,
                showcaps=False,
                boxprops={"facecolor": (*tint, 0.15), "edgecolor": tint, "linewidth": 0.7},
                whiskerprops=line,
                medianprops=line | {"linewidth": 1.2, "solid_capstyle": "butt"},
                flierprops={"marker": ".", "markersize": 3, "markerfacecolor": tint, "markeredgewidth": 0},
            )

    def _annotate(self, series: Series, places: np.ndarray, shift: float = 0) -> None:
        """Draw the published means beside a series, and count the fits that are left where most of them failed."""
        published = []
        for point, place, mean in zip(series.points, places, self._estimates(series)[0], strict=True):
            count = self.report.fits_left(point.cell, point.variant)
            if count and not math.isnan(mean):
                at, offset = (place, mean) if self._runs_across else (mean, place), (shift + 4, 3)
                beside: dict[str, Any] = {"xytext": offset, "textcoords": "offset points", "fontsize": "x-small"}
                self.axes.annotate(count, at, color=colour(series.appearance), **beside)
            theirs = self._published.get((point.cell, point.variant))
            if theirs:
                published.append((place, self._factor * theirs.published, self._factor * 2 * theirs.published_mcse))
        if not published:
            return
        places, means, bars = np.array(published).T
        style = PUBLISHED_STYLE | {"markersize": 4 * font_scale()}
        if len(self.panel.series) > 1 and not self.panel.lists_methods:
            style |= {"markerfacecolor": colour(series.appearance), "markeredgewidth": 0.6}
        # Beside an interval for new samples, a published standard error over splits would look far too good.
        lengths = bars if self.report.has_independent_replicates else None
        if self._is_continuous:
            self._draw_points(places, means, lengths, style, shift + 5)
        else:
            self._draw_points(places + 0.45 * self._lane, means, lengths, style)

    def _leave_margins(self, room: Room, shift: float) -> None:
        """Widen Matplotlib's margins, which allow neither for the size of a marker nor for its shift."""

        def margin(points: float, inches: float, least: float) -> float:
            return max(points / max(0.9 * 72 * inches - 2 * points, 2 * points), least)

        radius = 5 * font_scale()
        if not self._runs_across:
            self.axes.set_xmargin(margin(radius, room.width, self.axes.get_xmargin()))
            return
        self.axes.set_ymargin(margin(radius, room.height, self.axes.get_ymargin()))
        if self._is_continuous:
            self.axes.set_xmargin(margin(radius + shift + (5 if self._published else 0), room.width, 0.07))

    def _explain_missing_means(self) -> None:
        points = [point for series in self.panel.series for point in series.points]
        means = np.concatenate([self._estimates(series)[0] for series in self.panel.series])
        missing = [point for point, mean in zip(points, means, strict=True) if math.isnan(mean)]
        axes, is_empty = self.axes, len(missing) == len(points)
        grey: dict[str, Any] = {"va": "center", "color": "0.4", "fontsize": "small", "in_layout": False}
        if self.panel.lists_methods:
            for point in missing:
                axes.text(0.03, point.tick or 0, self._why_missing(point), transform=axes.get_yaxis_transform(), **grey)
        elif is_empty:
            axes.text(0.5, 0.5, self._why_missing(points[0]), transform=axes.transAxes, ha="center", **grey)
        if is_empty and not self._is_log and not self.curves.lines(self.panel):
            axes.tick_params("y" if self._runs_across else "x", label1On=False)

    def _why_missing(self, point: MeanPoint) -> str:
        row = self.report.row(point.cell, point.variant, self.panel.metric)
        if row and not math.isnan(row.mean):
            return "zero" if row.mean == 0 else "negative"
        if row and row.note.startswith("not applicable"):
            return "not applicable"
        return "failed" if row and not row.replicates else "not defined"

    def _set_axes(self, room: Room, ruler: Ruler) -> None:
        axes, panel, settings = self.axes, self.panel, matplotlib.rcParams
        heading, size = self.report.unit(panel.metric).heading, settings["axes.labelsize"]
        own_label = from_label(self.report.plot.xlabel or "")
        digits = room.width / ruler.width("0", settings["xtick.labelsize"])
        if not self._runs_across:
            scales.set_metric_axis(axes.xaxis, self.report, panel.metric, min(max(int(digits / 5.5), 2), 7))
            names = [ruler.wrap(tick, room.names, settings["ytick.labelsize"]) for tick in self._ticks]
            axes.set_yticks(range(len(names)), names)
            axes.set(ylim=(len(names) - 0.5, -0.5), xlabel=ruler.wrap(heading, room.width, size))
            axes.set_ylabel(ruler.wrap(own_label, room.height, size))
            axes.grid(False, axis="y")
            axes.tick_params(axis="y", length=0)
            for tick in [] if panel.lists_methods else range(1, len(names)):
                axes.axhline(tick - 0.5, color="0.8", linewidth=0.5)
            return
        most_ticks = min(max(int(room.height / font_scale() / 0.22), 3), 7)
        scales.set_metric_axis(axes.yaxis, self.report, panel.metric, most_ticks)
        axes.set_xlabel(ruler.wrap(own_label or panel.axis_label, room.width, size))
        axes.set_ylabel(ruler.wrap(heading, room.height, size))
        if panel.loops:
            axes.set(xticks=[], xlim=(-0.5, len(self._ticks) - 0.5))
        elif self._is_continuous:
            x_scale = "log" if self.report.plot.rates else self.report.plot.xscale
            is_exact = panel.key not in self.report.scenario.facts
            scales.set_key_axis(axes.xaxis, self._ticks, x_scale, 0.9 * digits, may_label_values=is_exact)
            self._draw_top_axis(digits, room, ruler)
        else:
            labels = [number(tick) if at < len(panel.ticks) else tick for at, tick in enumerate(self._ticks)]
            labels = [ruler.wrap(label, room.width) for label in labels]
            kept = scales.labels_with_room(np.arange(len(labels)), labels, digits * (1 - 1 / len(labels)))
            axes.set_xticks(kept, [labels[at] for at in kept])
            axes.set_xlim(-0.5, len(labels) - 0.5)
            axes.grid(False, axis="x")

    def _draw_top_axis(self, digits: float, room: Room, ruler: Ruler) -> None:
        """Show a mean of cells.csv that goes with the key on the axis, as Δ² goes with η."""
        key = top_axis_key(self.report, self.panel)
        if key is None:
            return
        values = self.report.values_of(key)
        x = np.array(self._ticks, dtype=float)
        labels = [f"{values[point.cell]:.1f}" for point in self.panel.series[0].points]
        kept = scales.labels_with_room(np.log(x) if self.axes.get_xscale() == "log" else x, labels, 0.85 * digits)
        top = self.axes.secondary_xaxis("top")
        top.set_xticks(x[kept], [labels[at] for at in kept])
        top.xaxis.set_minor_locator(NullLocator())
        top.set_xlabel(ruler.wrap(self.report.axis_label(key), room.width))


def top_axis_key(report: ScenarioReport, panel: Panel) -> str | None:
    """Return the mean of cells.csv that a second axis shows. Each tick must have one cell, which has that mean."""
    key = report.scenario.quantity(panel.key).companion if panel.key in report.scenario.swept else None
    if key is None or len(panel.cells) != len(panel.ticks) or panel.series[0].line:
        return None
    values = report.values_of(key)
    return None if any(values[cell] is None for cell in panel.cells) else key
