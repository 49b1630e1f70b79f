"""Set the scales, the limits and the ticks of a panel's axes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter, NullLocator

from pclda.report.scenario_report import ScenarioReport
from pclda.wording import number


def is_log_metric(report: ScenarioReport, metric: str) -> bool:
    """Return whether a metric has a logarithmic axis. A count never has one, nor a metric with no positive mean."""
    wants_log = report.plot.yscale == "log" or report.plot.rates is not None
    return wants_log and not report.scenario.metrics[metric].is_whole and any(m > 0 for m in report.means(metric))


def set_metric_axis(axis: Axis, report: ScenarioReport, metric: str, most_ticks: int) -> None:
    if is_log_metric(report, metric):
        _use_log(axis)
    else:  # Matplotlib's own ticks depend on the size of the panel, and would change after the layout is made
        is_count = report.scenario.metrics[metric].unit == "count"
        axis.set_major_locator(MaxNLocator(most_ticks, steps=[1, 2, 5, 10], integer=is_count, min_n_ticks=2))


def set_key_axis(axis: Axis, values: list[float], scale: str | None, digits: float, may_label_values: bool) -> None:
    """Set the axis of a swept key. `digits` is the number of digits that would fill its length."""
    x = np.array(values, dtype=float)
    is_log = x.min() > 0 and (scale == "log" or (scale is None and _looks_logarithmic(x)))
    if is_log:
        _use_log(axis)
    else:
        is_whole = all(isinstance(value, int) for value in values)
        axis.set_major_locator(MaxNLocator(max(int(digits / 6), 2), steps=[1, 2, 5, 10], integer=is_whole))
    places, labels = np.log(x) if is_log else x, list(map(number, values))
    if may_label_values and len(labels_with_room(places, labels, digits)) == len(values):
        axis.set_ticks(x, labels)
        axis.set_minor_locator(NullLocator())


def _looks_logarithmic(x: np.ndarray) -> bool:
    """Return whether increasing positive values span a factor of 20, or grow by steps of about the same factor."""
    ratios = x[1:] / x[:-1]
    is_geometric = len(x) > 2 and ratios.min() >= 1.9 and ratios.max() <= 1.15 * ratios.min()
    return bool(is_geometric or x.max() >= 20 * x.min())


def apply_limits(axis: Axis, limits: Sequence[float | None] | None) -> None:
    """Apply `plot.ylim` after everything is drawn. An end that is None keeps its automatic value."""
    if not limits:
        return
    low, high = (found if end is None else end for end, found in zip(limits, axis.get_view_interval(), strict=True))
    # If every mean lies beyond the one end that is given, the automatic end would turn the axis round.
    if low >= high and limits[0] is None:
        low = high - (abs(high) / 2 or 1)
    elif low >= high:
        high = low + (abs(low) or 1)
    axis.axes.set(**{f"{axis.axis_name}lim": (low, high)})  # type: ignore[attr-defined]


def labels_with_room(places: np.ndarray, labels: list[str], digits: float) -> list[int]:
    """Return the indices of those labels that do not touch. `places` has shape (m,) and increases."""
    kept = [0]
    for at in range(1, len(places)):
        needed = (len(labels[at]) + len(labels[kept[-1]])) / 2 + 0.7
        if digits * (places[at] - places[kept[-1]]) >= np.ptp(places) * needed:
            kept.append(at)
    return kept


def _use_log(axis: Axis) -> None:
    axis.axes.set(**{f"{axis.axis_name}scale": "log"})  # type: ignore[attr-defined]
    axis.set_major_locator(_ShortLogLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: number(float(f"{value:.6g}"))))
    axis.set_minor_formatter(NullFormatter())


class _ShortLogLocator(LogLocator):
    """On an axis that spans few powers of ten, this also puts ticks at 2 and 5, or at every digit."""

    def tick_values(self, vmin: float, vmax: float) -> Any:
        ratio = vmax / vmin if vmin > 0 else np.inf
        self.set_params(subs=tuple(range(1, 10)) if ratio < 5 else (1, 2, 5) if ratio < 150 else (1,))
        return super().tick_values(vmin, vmax)
