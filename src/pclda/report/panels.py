"""The three kinds of panel: a sweep, a dot for each method, and a rate."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter, NullLocator
from matplotlib.transforms import offset_copy

from pclda.report.style import as_label, method_style
from pclda.report.view import View
from pclda.summary.wording import number

_BAR: dict[str, Any] = {"elinewidth": 0.8, "capsize": 0}


def sweep(results: View, cells: list[int], x_key: str, metric: str, axes: Axes) -> None:
    values = results.values_of(x_key)
    is_named = isinstance(values[0], str)
    cells = cells if is_named else sorted(cells, key=values.__getitem__)
    x = np.arange(len(cells)) if is_named else np.array([values[cell] for cell in cells], dtype=float)
    if is_named:
        slant: dict[str, Any] = {"rotation": 25, "ha": "right"} if len(cells) > 3 else {}
        axes.set_xticks(x, [values[cell] for cell in cells], **slant)
        axes.set_xlim(-0.5, len(cells) - 0.5)
    else:
        _scale_x(axes, x, results.plot.xscale, x_key)
    is_log = _scale_values(axes.yaxis, results, metric)
    for at, method in enumerate(results.methods):
        mean, bar = _estimates(results, cells, method, metric, is_log)
        style = method_style(method, results)
        if is_named:
            style["linestyle"] = "none"
        # Side by side on an axis of names. On a numeric one a shift would distort a sloping line.
        shift = 0.6 * ((at + 0.5) / len(results.methods) - 0.5) * is_named
        axes.errorbar(x + shift, mean, bar, **style, **_BAR)
    _say_if_empty(axes, results, cells, metric)
    axes.set(xlabel=as_label(results.outline.quantity(x_key).axis_label), ylabel=results.outline.metrics[metric].label)
    if companion := results.outline.quantity(x_key).companion:
        top, marked = axes.secondary_xaxis("top"), _with_room(np.log(x) if axes.get_xscale() == "log" else x)
        top.set_xticks(x[marked], [f"{results.cells[companion][cells[at]]:.1f}" for at in marked])
        top.xaxis.set_minor_locator(NullLocator())
        top.set_xlabel(results.outline.quantity(companion).axis_label)


def dots(results: View, cell: int, metric: str, splits: pd.DataFrame | None, axes: Axes) -> None:
    """Methods down the side. With `splits`, the spread of each one's values is drawn behind its mean."""
    is_log = _scale_values(axes.xaxis, results, metric)
    for at, method in enumerate(results.methods):
        mean, bar = _estimates(results, [cell], method, metric, is_log)
        if np.isnan(mean[0]):
            reason = _why_empty(results.row(cell, method, metric))
            axes.text(0.03, at, reason, transform=axes.get_yaxis_transform(), va="center", color="0.4", fontsize=8)
            continue
        if splits is not None:
            low, lower, median, upper, high = splits.loc[splits["variant"] == method, metric].quantile(np.arange(5) / 4)
            axes.plot([low, high], [at, at], color="0.7", linewidth=0.8, zorder=1)
            axes.fill_betweenx([at - 0.28, at + 0.28], lower, upper, facecolor="0.93", edgecolor="0.7", linewidth=0.8)
            axes.plot([median, median], [at - 0.28, at + 0.28], color="0.55", linewidth=0.8)
        axes.errorbar(mean, [at], xerr=bar, **method_style(method, results), elinewidth=1.4, zorder=3)
    axes.set_yticks(range(len(results.methods)), [as_label(method) for method in results.methods])
    axes.set(ylim=(len(results.methods) - 0.4, -0.6), xlabel=results.outline.metrics[metric].label)
    axes.grid(False, axis="y")


def rate(results: View, method: str, slope: pd.DataFrame, axes: Axes) -> None:
    x_key = str(results.plot.x)
    x = np.array(results.values_of(x_key), dtype=float)
    cells = np.argsort(x).tolist()
    _scale_x(axes, x[cells], "log", x_key)
    _scale_values(axes.yaxis, results, "excess_risk")
    mean, bar = _estimates(results, cells, method, "excess_risk", is_log=True)
    axes.errorbar(x[cells], mean, bar, **method_style(method, results), **_BAR)
    for fit in slope.dropna(subset="slope").itertuples():
        ends = np.array([fit.x_low, fit.x_high])
        axes.axvspan(fit.x_low, fit.x_high, color="0.95", zorder=0)
        fitted = np.exp(fit.log_intercept) * ends**fit.slope
        labels = [f"slope {fit.slope:.2f} ({fit.slope_low:.2f}, {fit.slope_high:.2f})"]
        lines = axes.plot(ends, fitted, color="0.55", linewidth=2.5, alpha=0.5)
        if isinstance(fit.term, str):
            labels.append(f"bound's term {fit.term}: slope {round(fit.term_slope, 2) + 0:.2f}")
            # The bound's constant is unknown: its line is drawn a little above the fitted one.
            term = ends**fit.term_slope
            lines += axes.plot(ends, 1.5 * term * np.max(fitted / term), "k--", linewidth=1)
        under_label = offset_copy(axes.transAxes, axes.get_figure(root=True), y=-30, units="points")
        below: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": under_label}
        axes.legend(lines, [label.replace("-", "−") for label in labels], fontsize=8, handlelength=2, **below)
    axes.set(xlabel=results.outline.quantity(x_key).axis_label, ylabel=results.outline.metrics["excess_risk"].label)


def _estimates(results: View, cells: list[int], method: str, metric: str, is_log: bool) -> tuple[Any, Any]:
    """The means, and the half-lengths of their bars."""
    rows = [results.row(cell, method, metric) for cell in cells]
    mean, mcse = np.array([(row.mean, row.mcse) if row else (np.nan, np.nan) for row in rows], dtype=float).T
    return np.where(is_log & (mean <= 0), np.nan, mean), 2 * np.nan_to_num(mcse)


def _why_empty(row: Any) -> str:
    if row is None:
        return "not defined"
    if isinstance(row.note, str):
        return row.note.partition(":")[0]
    return "zero" if row.replicates else "failed"


def _say_if_empty(axes: Axes, results: View, cells: list[int], metric: str) -> None:
    rows = [results.row(cell, method, metric) for cell in cells for method in results.methods]
    if not any(row and not np.isnan(row.mean) for row in rows):
        axes.text(0.5, 0.5, _why_empty(rows[0]), transform=axes.transAxes, ha="center", color="0.4")


def _with_room(places: np.ndarray) -> list[int]:
    """Those of the increasing places whose labels would not touch."""
    kept = [0]
    for at, place in enumerate(places):
        if place - places[kept[-1]] > np.ptp(places) / 7:
            kept.append(at)
    return kept


def _scale_x(axes: Axes, x: np.ndarray, scale: str | None, key: str) -> None:
    is_log = x.min() > 0 and (scale == "log" or (scale is None and x.max() >= 20 * x.min()))
    if is_log:
        _use_log(axes.xaxis)
    # Ticks at the grid's own values, if their labels have room: a panel is some 32 digits wide.
    place, labels = np.log(x) if is_log else x, [number(value) for value in x.tolist()]
    widths = np.array([len(label) + 0.7 for label in labels])
    if key != "xi" and np.all(32 * np.diff(place) >= np.ptp(place) * (widths[1:] + widths[:-1]) / 2):
        axes.set_xticks(x, labels)
        axes.xaxis.set_minor_locator(NullLocator())
    axes.margins(x=0.06)


def _scale_values(axis: Axis, results: View, metric: str) -> bool:
    """Set the scale of a metric's axis, and say whether it is logarithmic."""
    means = results.summary.loc[results.summary["metric"] == metric, "mean"]
    wants_log = results.plot.yscale == "log" or results.plot.rates is not None
    is_log = wants_log and not results.outline.metrics[metric].is_whole and bool((means > 0).any())
    if is_log:
        _use_log(axis)
    else:  # the default ticks follow the panel's size, and would change after the layout is made
        axis.set_major_locator(
            MaxNLocator(7, steps=[1, 2, 5, 10], integer=results.outline.metrics[metric].unit == "count", min_n_ticks=1)
        )
    return is_log


def _use_log(axis: Axis) -> None:
    axis.axes.set(**{f"{axis.axis_name}scale": "log"})  # type: ignore[attr-defined]
    axis.set_major_locator(_ShortLogLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: number(float(f"{value:.6g}"))))
    axis.set_minor_formatter(NullFormatter())


class _ShortLogLocator(LogLocator):
    """Also ticks at 2 and 5, or at every digit, on an axis too short for powers of ten to say much."""

    def tick_values(self, vmin: float, vmax: float) -> Any:
        ratio = vmax / vmin if vmin > 0 else np.inf
        self.set_params(subs=tuple(range(1, 10)) if ratio < 5 else (1, 2, 5) if ratio < 150 else (1,))
        return super().tick_values(vmin, vmax)
