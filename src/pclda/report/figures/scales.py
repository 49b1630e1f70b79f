"""The scales and ticks of a panel's axes."""

from typing import Any

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter, NullLocator

from pclda.report.scenario_report import ScenarioReport
from pclda.wording import number


def is_log_metric(report: ScenarioReport, metric: str) -> bool:
    wants_log, known = report.plot.yscale == "log" or report.plot.rates is not None, report.scenario.metrics[metric]
    return wants_log and not known.is_whole and any(mean > 0 for mean in report.means(metric))


def scale_values(axis: Axis, report: ScenarioReport, metric: str, most_ticks: int) -> None:
    if is_log_metric(report, metric):
        _use_log(axis)
    else:  # the default ticks follow the panel's size, and would change after the layout is made
        is_count = report.scenario.metrics[metric].unit == "count"
        axis.set_major_locator(MaxNLocator(most_ticks, steps=[1, 2, 5, 10], integer=is_count, min_n_ticks=2))


def scale_stops(axis: Axis, stops: list[float], scale: str | None, digits: float, marks_stops: bool) -> None:
    """`digits` is how many of them would fill the axis."""
    x = np.array(stops, dtype=float)
    is_log = x.min() > 0 and (scale == "log" or (scale is None and x.max() >= 20 * x.min()))
    if is_log:
        _use_log(axis)
    else:
        is_whole = all(isinstance(stop, int) for stop in stops)
        axis.set_major_locator(MaxNLocator(max(int(digits / 6), 2), steps=[1, 2, 5, 10], integer=is_whole))
    places, labels = np.log(x) if is_log else x, list(map(number, stops))
    if marks_stops and len(with_room(places, labels, digits)) == len(stops):
        axis.set_ticks(x, labels)
        axis.set_minor_locator(NullLocator())


def with_room(places: np.ndarray, labels: list[str], digits: float) -> list[int]:
    """Those of the increasing places whose labels would not touch."""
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
    """Also ticks at 2 and 5, or at every digit, on an axis too short for powers of ten to say much."""

    def tick_values(self, vmin: float, vmax: float) -> Any:
        ratio = vmax / vmin if vmin > 0 else np.inf
        self.set_params(subs=tuple(range(1, 10)) if ratio < 5 else (1, 2, 5) if ratio < 150 else (1,))
        return super().tick_values(vmin, vmax)
