"""Draw a method's fitted slope, and the slope of its bound, on a panel of `plot.rates`."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy

from pclda.report.figures.curve_lines import Curves, curve_label, curve_style
from pclda.report.figures.lettering import as_label
from pclda.report.figures.panel import Panel
from pclda.report.figures.style import font_scale
from pclda.report.tables.slopes import slope_with_interval


def draw_rate(curves: Curves, panel: Panel, axes: Axes) -> None:
    report = curves.report
    fit = next(fit for fit in report.slopes if fit.method == panel.series[0].points[0].variant)
    if np.isnan(fit.slope):
        return
    ends = np.array([fit.x_low, fit.x_high])
    axes.axvspan(fit.x_low, fit.x_high, color="0.95", zorder=0)
    fitted = report.unit(panel.metric).factor * np.exp(fit.log_intercept) * ends**fit.slope
    lines = axes.plot(ends, fitted, color="0.55", linewidth=4.5, alpha=0.4, solid_capstyle="butt")
    labels = [f"slope {slope_with_interval(fit)}"]
    if fit.term:
        labels.append(f"bound's term {fit.term}: slope {fit.term_slope:z.2f}")
        # The bound's constant is unknown, so its line is drawn a little above the fitted one.
        term = ends**fit.term_slope
        lines += axes.plot(ends, 1.5 * term * np.max(fitted / term), "k--", linewidth=1)
    labels = [label.replace("-", "−") for label in labels]
    for curve, series, *_ in curves.lines(panel):
        lines.append(Line2D([], [], **curve_style(report, curve, series)))
        labels.append(as_label(curve_label(curve)))
    under_label = offset_copy(axes.transAxes, axes.get_figure(root=True), y=-30 * font_scale(), units="points")
    below: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": under_label}
    axes.legend(lines, labels, fontsize="small", handlelength=2, **below)
