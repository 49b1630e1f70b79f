"""Choose the entries of a figure's legend, and lay them out in as few rows as its width allows."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import matplotlib
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from pclda.report.figures.curve_lines import Curves, curve_label, curve_style, has_continuous_axis
from pclda.report.figures.lettering import Ruler
from pclda.report.figures.mean_panel import PUBLISHED_STYLE, published_means, series_style
from pclda.report.figures.panel import Panel
from pclda.report.figures.style import font_scale, line_style
from pclda.report.text import Text, spans
from pclda.study.curve import PREDICTED, Curve

#: An entry is a label, and Matplotlib's keywords for each of the lines that are drawn beside it, one over the other.
Entry = tuple[Text, list[dict[str, Any]]]
_NO_LINE = {"linestyle": "none"}
#: These distances are in ems.
_SPACING: dict[str, Any] = {"columnspacing": 1.2, "handletextpad": 0.5, "labelspacing": 0.3, "borderpad": 0.3}


class Legend(NamedTuple):
    handles: list[tuple[Line2D, ...]]
    labels: list[str]
    columns: int
    #: This is in inches.
    height: float

    def draw(self, figure: Figure, bottom: float) -> None:
        """Draw it in the middle, above this share of the figure's height."""
        if self.handles:
            place: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (0.5, bottom), "borderaxespad": 0}
            handles: Any = [lines if len(lines) > 1 else lines[0] for lines in self.handles]
            figure.legend(handles, self.labels, ncols=self.columns, **place, **_SPACING)


def make_legend(curves: Curves, panels: list[Panel], drawn: list[Curve], width: float, ruler: Ruler) -> Legend:
    """Return the legend of these panels, which show the curves `drawn`."""
    report, size = curves.report, matplotlib.rcParams["legend.fontsize"]
    entries: list[Entry] = []
    if not report.plot.rates:  # otherwise each panel has its own legend
        entries = [*_series_entries(curves, panels), *((curve_label(c), [curve_style(report, c)]) for c in drawn)]
    if panels[0].series and any(comparison.metric in report.metrics for comparison in published_means(report)):
        entries.append(("Published", [PUBLISHED_STYLE | {"markersize": 4 * font_scale()}]))
    if not entries:
        return Legend([], [], 1, 0)
    em = ruler.width("—", size)
    handle = (matplotlib.rcParams["legend.handlelength"] + _SPACING["handletextpad"] + _SPACING["columnspacing"]) * em
    labels = [ruler.wrap(label, width - handle, size) for label, _ in entries]
    for rows in range(1, len(labels) + 1):
        columns = _in_columns(labels, math.ceil(len(labels) / rows))
        if sum(handle + max(ruler.width(label, size) for label in column) for column in columns) <= width:
            break
    lines = max(sum(1.2 * label.count("\n") + (1.6 if "$" in label else 1.35) for label in c) for c in columns)
    handles = [tuple(Line2D([], [], **style) for style in styles) for _, styles in entries]
    return Legend(handles, labels, len(columns), (lines + 0.5) * em)


def _series_entries(curves: Curves, panels: list[Panel]) -> Iterator[Entry]:
    """Yield an entry for each method, and then for each value of `plot.lines`."""
    report = curves.report
    predicted = {series.label for panel in panels for series in panel.series if curves.is_predicted(panel, series)}
    methods: dict[Any, Entry] = {}
    lines: dict[Any, Entry] = {}
    for panel in panels:
        is_continuous = has_continuous_axis(report, panel)
        for at, series in enumerate(panel.series):
            label, styles = series.label, [series_style(curves, panel, at)]
            if predicted and is_continuous and label not in predicted:
                label = spans(label, " (not predicted)")  # its line joins the means, and must not pass for a prediction
            if series.line:
                value = line_style(series.line.appearance, 4.5) | ({} if is_continuous else _NO_LINE)
                lines.setdefault(series.line.appearance.rank, (series.line.label, [value]))
                styles = [line_style(series.method_appearance, 4.5) | _NO_LINE]
            elif is_continuous and series.label in predicted:
                styles = [curve_style(report, PREDICTED, series), styles[0] | _NO_LINE]
            if not panel.lists_methods and not (series.line and series.is_only_method):
                methods.setdefault((series.label, series.method_appearance), (label, styles))
    yield from methods.values()
    yield from (lines[rank] for rank in sorted(lines))


def _in_columns(labels: list[str], count: int) -> list[list[str]]:
    """Split the labels as Matplotlib does: column by column, with any that are left over in the first columns."""
    length, extra = divmod(len(labels), count)
    starts = [column * length + min(column, extra) for column in range(count + 1)]
    return [labels[starts[column] : starts[column + 1]] for column in range(count)]
