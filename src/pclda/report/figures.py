"""A scenario's figure: which panels it has, and the title, legend and caption around them."""

import math
import textwrap
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib.style
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from pclda.files import atomic
from pclda.report import panels
from pclda.report.style import RC, as_label, method_style
from pclda.report.view import View

MAX_PANELS = 36

#: A title, a name for the panels that share their value axis, and the function that draws it.
Panel = tuple[str, str, Callable[[Axes], None]]


def save_figure(results: View, folder: Path) -> list[Path]:
    png, pdf, slopes = folder / f"{results.name}.png", folder / f"{results.name}.pdf", results.slopes
    with matplotlib.style.context(RC, after_reset=True):
        figure = draw_figure(results, slopes)
        with atomic(png, "wb") as file:
            figure.savefig(file, format="png", metadata={"Software": None})
        with atomic(pdf, "wb") as file:
            figure.savefig(file, format="pdf", metadata={"CreationDate": None})
    return [png, pdf]


def draw_figure(results: View, slopes: pd.DataFrame | None = None) -> Figure:
    every, columns = _choose_panels(results, slopes)
    shown = every[: MAX_PANELS // columns * columns]
    rows, by_method = math.ceil(len(shown) / columns), results.is_real or not results.outline.swept
    width = max(4.8, 3.4 * columns) + 0.06 * max(map(len, results.methods)) * by_method
    height = rows * (0.9 + 0.28 * len(results.methods) if by_method else 2.7 if slopes is None else 3.1)
    has_legend = not by_method and slopes is None
    legend_rows = math.ceil(sum(0.72 + 0.075 * len(method) for method in results.methods) / width)
    legend_columns = math.ceil(len(results.methods) / legend_rows)
    title = textwrap.wrap(results.title, int(width * 11))
    paragraphs = [f"{results.caption}.", _caption(results, len(shown), len(every), slopes is not None)]
    caption = [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, int(width * 17.5))]
    top, bottom = 0.1 + 0.2 * len(title), 0.08 + 0.13 * len(caption)
    legend_height = 0.2 * legend_rows * has_legend + 0.05
    total = height + top + bottom + legend_height

    figure = Figure(figsize=(width, total), dpi=200 if len(shown) <= 9 else 120)
    FigureCanvasAgg(figure)
    first_of: dict[str, Axes] = {}
    for at, (name, shared, draw) in enumerate(shown):
        share: dict[str, Any] = {"sharex" if by_method else "sharey": first_of.get(shared)}
        axes = figure.add_subplot(rows, columns, at + 1, **share)
        first_of.setdefault(shared, axes)
        draw(axes)
        axes.set_title(as_label(textwrap.fill(name, 45)))
        if by_method and at % columns:
            axes.tick_params(labelleft=False)
    figure.tight_layout(rect=(0, (bottom + legend_height) / total, 1, 1 - top / total), pad=0.6, w_pad=1.5, h_pad=1.5)
    figure.set_layout_engine(None)  # so that saving draws it once, and not twice
    figure.text(0.5, 1 - 0.08 / total, as_label("\n".join(title)), ha="center", va="top", fontsize=10.5)
    figure.text(0.5, 0.05 / total, as_label("\n".join(caption)), ha="center", va="bottom", fontsize=7, color="0.3")
    if has_legend:
        handles = [Line2D([], [], **method_style(method, results)) for method in results.methods]
        place: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (0.5, bottom / total), "borderaxespad": 0}
        figure.legend(handles, map(as_label, results.methods), ncols=legend_columns, columnspacing=1.2, **place)
    return figure


def _choose_panels(results: View, slopes: pd.DataFrame | None) -> tuple[list[Panel], int]:
    """The panels in reading order, and how many stand in a row."""
    metrics = results.metrics
    chosen: list[Panel] = []
    if slopes is not None:
        chosen = [(m, "", partial(panels.rate, results, m, slopes[slopes["method"] == m])) for m in results.methods]
    elif results.is_real:
        splits = results.read("replicates.csv")
        for cell, position in enumerate(results.positions):
            own = splits[splits["cell"] == cell]
            chosen += [
                (position["dataset"], f"{cell} {m}", partial(panels.dots, results, cell, m, own)) for m in metrics
            ]
    elif not results.outline.swept:
        chosen = [("", metric, partial(panels.dots, results, 0, metric, None)) for metric in metrics]
    else:
        x = results.plot.x or _default_x(results)
        on_axis = results.outline.quantity(x).follows or (x,)
        facets: dict[str, list[int]] = {}
        for cell, position in enumerate(results.positions):
            facets.setdefault(
                results.outline.setting({k: v for k, v in position.items() if k not in on_axis}), []
            ).append(cell)
        for name, cells in facets.items():
            chosen += [(name, metric, partial(panels.sweep, results, cells, x, metric)) for metric in metrics]
    if 1 < len(metrics) < len(chosen) and slopes is None:
        return chosen, len(metrics)
    return chosen, {4: 2}.get(len(chosen), min(len(chosen), 3 if len(chosen) <= 9 else 4))


def _default_x(results: View) -> str:
    """The numeric key with the most values."""
    values = {key: {position[key] for position in results.positions} for key in results.outline.swept}
    return max(values, key=lambda key: (not isinstance(results.positions[0][key], str), len(values[key])))


def _caption(results: View, shown: int, panels_in_all: int, has_rates: bool) -> str:
    sentences = ["Bars: mean ± 2 Monte Carlo standard errors"]
    if results.is_real:
        sentences.append("Boxes: quartiles and range over the splits")
    if has_rates:
        sentences.append("Slopes, with 95% intervals, are fitted in the shaded range. A bound's constant is unknown")
    if results.count("failed"):
        sentences.append(f"{results.count('failed'):,} failed fits are left out")
    if results.plot.yscale == "log" or has_rates:
        plotted = results.summary[results.summary["metric"].isin(results.metrics)]
        sentences += ["Means of zero have no place on a log axis"] * bool((plotted["mean"] <= 0).any())
    if shown < panels_in_all:
        sentences.append(f"The first {shown} of {panels_in_all:,} panels; the table has them all")
    return ". ".join(sentences) + "."
