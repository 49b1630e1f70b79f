"""Draw the panel of `kind: gap`. It is a shaded table of each method's distance from the best one in each cell."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, PowerNorm

from pclda.report.figures.lettering import Ruler, as_label
from pclda.report.figures.panel import Panel, Room
from pclda.report.scenario_report import ScenarioReport
from pclda.report.text import spans
from pclda.results import ranking

#: The shades get steadily darker, so they can be read in grey.
_SHADES = LinearSegmentedColormap.from_list("gap", ["#FFFFFF", "#FEE8C8", "#FDBB84", "#E34A33", "#8C1010"])


def gap_panels(report: ScenarioReport) -> list[Panel]:
    """Return one panel, or one for each metric in `plot.metrics`. Its rows are the cells and two summaries."""
    metrics = report.ranked_metrics if report.scenario.shown else report.ranked_metrics[:1]
    units = list(map(report.unit, metrics))
    names = [spans(report.cell_name(cell), report.cautions(cell, units)) for cell in report.every_cell]
    return [Panel(metric=metric, ticks=[*names, "Worst", "Mean"]) for metric in metrics]


def paint_gaps(report: ScenarioReport, panel: Panel, axes: Axes, room: Room, ruler: Ruler) -> None:
    unit, gaps = report.unit(panel.metric), ranking.gaps_by_method(report, panel.metric)
    in_cells = np.ma.masked_invalid(np.array(list(gaps.values()), dtype=float).T)
    values = np.ma.vstack([in_cells, in_cells.max(axis=0), in_cells.mean(axis=0)]).filled(np.nan)
    is_partial = [any(map(math.isnan, own)) for own in gaps.values()]
    # Shades follow the square root, so that one very poor method does not make all the others look white.
    shade = PowerNorm(0.5, 0, in_cells.filled(0).max() or 1)
    axes.pcolormesh(values, cmap=_SHADES, norm=shade, edgecolors="white", linewidth=0.5)
    cells, column = len(in_cells), room.width / len(gaps)

    def written(value: float) -> str:
        return f"{100 * value:.1f}" if unit.is_percent and unit.digits is None else unit.write(value, 1)

    for (row, at), value in np.ndenumerate(values):
        if math.isnan(value):
            axes.text(at + 0.5, row + 0.5, "–", ha="center", va="center_baseline", color="0.4", in_layout=False)
            continue
        text = written(value) + ("*" if row >= cells and is_partial[at] else "")
        ink = "white" if shade(value) > 0.72 else "black"
        size = "medium" if 1.2 * ruler.width(written(np.nanmax(values))) < column else "small"
        weight = "bold" if row == cells else "normal"
        place = at + 0.5, row + 0.5
        axes.text(*place, text, ha="center", va="center_baseline", color=ink, size=size, weight=weight, in_layout=False)
    axes.set_yticks(np.arange(len(values)) + 0.5, [ruler.wrap(name, room.names) for name in panel.ticks])
    axes.get_yticklabels()[cells].set_fontweight("bold")
    labels = [as_label(report.label(method)) for method in gaps]
    is_horizontal = max(map(ruler.width, labels)) < 0.95 * column
    axes.xaxis.tick_top()
    axes.set_xticks(np.arange(len(gaps)) + 0.5, labels, rotation=0 if is_horizontal else 90)
    axes.axhline(cells, color="black", linewidth=0.8)
    heading = "Points behind the best" if unit.is_percent else "Distance from the best"
    axes.set(ylim=(len(values), 0), xlabel=f"{ruler.wrap(unit.name, room.width)}\n{ruler.wrap(heading, room.width)}")
    axes.tick_params(length=0)
    axes.grid(False)
    axes.spines[:].set_visible(False)
