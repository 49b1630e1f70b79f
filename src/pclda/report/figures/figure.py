"""Put a scenario's figure together from its panels, its title, its legend and its caption. Lengths are in inches."""

import math
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from pclda.errors import InputError
from pclda.files import atomic
from pclda.report.figures.arrangement import arrange
from pclda.report.figures.captions import caption
from pclda.report.figures.curve_lines import Curves, has_boxes
from pclda.report.figures.gap_panel import paint_gaps
from pclda.report.figures.heatmap_panel import HeatMapValues, colour_scale, draw_colour_bar, paint_heat_map
from pclda.report.figures.legend import make_legend
from pclda.report.figures.lettering import Ruler
from pclda.report.figures.loop_panel import LoopPainter
from pclda.report.figures.mean_panel import MeanPainter
from pclda.report.figures.panel import HeatMap, Panel, Room
from pclda.report.figures.rate_lines import draw_rate
from pclda.report.figures.scales import apply_limits
from pclda.report.figures.sizes import MAX_PANELS, Sizes, share_names
from pclda.report.figures.style import em, styled
from pclda.report.scenario_report import ScenarioReport

#: A journal's page has about this height for a figure.
PAGE_HEIGHT = 8.5
#: Dates and versions are left out of the files, so that the same results give the same bytes.
_SAVING: dict[str, dict[str, Any]] = {
    "png": {"metadata": {"Software": None}, "pil_kwargs": {"compress_level": 3}},  # as small as at 6, and quicker
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": {"Date": None}},
}
#: A very tall or wide figure gets fewer pixels to the inch, so that no side has more pixels than this.
_MOST_PIXELS = 12_000


def save_figure(report: ScenarioReport, folder: Path, formats: Sequence[str]) -> list[Path]:
    """Draw the scenario's figure, save it in each format, and return the paths of the files."""
    paths = [folder / f"{report.name}.{suffix}" for suffix in formats]
    with styled(report.plot):
        figure = draw_figure(report)
        for path, suffix in zip(paths, formats, strict=True):
            with atomic(path, "wb") as file:
                figure.savefig(file, format=suffix, **_SAVING[suffix])
    return paths


def draw_figure(report: ScenarioReport) -> Figure:
    """Return the scenario's figure. Call this within `styled`."""
    plot, sizes, curves = report.plot, Sizes(report, arrange(report), Ruler()), Curves(report)
    usual, narrow = sizes.usual_columns(16), sizes.usual_columns(12)
    if plot.width and not plot.height:
        # To keep within a page, try more columns first, then lower panels, and then both.
        attempts = [(usual, False), (narrow, False), (narrow, True)]
        most = min(sizes.most_columns(8), len(sizes.panels))
        attempts += [(columns, True) for columns in range(narrow + 1, most + 1)]
        for columns, may_lower in dict.fromkeys(attempts):
            figure = _Page(sizes, curves, columns).draw(tallest=PAGE_HEIGHT, may_lower=may_lower)
            if figure:
                return figure
    page = _Page(sizes, curves, narrow)
    for stretch in (1,) if plot.height else (1, 1.5, 3):  # the figure grows until long labels have room
        figure = page.draw(stretch)
        if figure:
            return figure
    size = f"{page.width:g} by {plot.height:g}" if plot.height else f"{page.width:g}"
    remedies = {
        "a larger `width`": plot.width,
        "a larger `height`": plot.height,
        "a smaller `font_size`": True,
        "another key in `columns`": plot.columns,
        "fewer `metrics`": len({panel.metric for panel in page.panels}) > 1,
        "`captions: false`": plot.captions,
    }
    advice = ", or ".join(remedy for remedy, helps in remedies.items() if helps)
    raise InputError(f"scenarios.{report.name}.plot: {size} inches leave no room for the panels; give {advice}")


class _Page:
    """This is one attempt to draw the figure, with a given number of columns."""

    def __init__(self, sizes: Sizes, curves: Curves, columns: int) -> None:
        self.sizes, self.curves = sizes, curves
        self.report, self.plot, self.ruler = sizes.report, sizes.plot, sizes.ruler
        places = sizes.places or [divmod(at, columns) for at in range(len(sizes.panels))]
        self.columns = max(column for _, column in places) + 1 if sizes.places else columns
        shown = [at for at, (row, _) in enumerate(places) if row < max(MAX_PANELS // self.columns, 1)]
        self._panel_at = {places[at]: sizes.panels[at] for at in sorted(shown, key=places.__getitem__)}
        self.panels, self.rows = list(self._panel_at.values()), max(row for row, _ in self._panel_at) + 1
        beside = sizes.beside_panels(self.panels, self.columns)
        self.width = self.plot.width or round(sizes.default_width(self.columns) + (beside if sizes.names else 0), 2)
        self._panel_width = (self.width - beside) / self.columns
        self._maps = {id(p): HeatMapValues(curves, p) for p in self.panels if isinstance(p, HeatMap)}
        drawn = [line.curve for panel in self.panels for line in curves.lines(panel)]
        drawn += [surface.curve for values in self._maps.values() for surface in values.surfaces]
        self._drawn_curves = [curve for curve in self.report.scenario.curves if curve in drawn]

    def draw(self, stretch: float = 1, tallest: float = math.inf, may_lower: bool = False) -> Figure | None:
        """Return the figure, or None if it would be taller than `tallest` or its panels would have no room."""
        title, note = self._title_and_caption()
        legend = make_legend(self.curves, self.panels, self._drawn_curves, self.width, self.ruler)
        top = (0.6 + 1.5 * len(title.splitlines())) * em() if title else 0
        bottom = 0.6 * em() + self.ruler.height(note, "small") if note else 0
        around = top + bottom + legend.height
        height = self.plot.height or round(self.rows * stretch * self._row_height() + around, 2)
        if height > tallest:
            if not may_lower or self.rows * self._row_height(is_lowest=True) + around > tallest:
                return None
            height = tallest
        dpi = 300 if self.plot.width else 200 if len(self.panels) <= 9 else 120
        figure = Figure(figsize=(self.width, height), dpi=min(dpi, _MOST_PIXELS / max(height, self.width)))
        FigureCanvasAgg(figure)
        self._paint_panels(figure, (height - around) / self.rows)
        if not self._fit_panels(figure, (bottom + legend.height) / height, 1 - top / height):
            return None
        if title:
            figure.text(0.5, 1 - 0.5 * em() / height, title, ha="center", va="top", fontsize="large")
        if note:
            figure.text(0.5, 0.4 * em() / height, note, ha="center", va="bottom", fontsize="small", color="0.3")
        legend.draw(figure, bottom / height)
        return figure

    def _row_height(self, is_lowest: bool = False) -> float:
        return max(self.sizes.row_height(panel, self._panel_width, is_lowest) for panel in self.panels)

    def _title_and_caption(self) -> tuple[str, str]:
        if not self.plot.captions:
            return "", ""
        maps, width = list(self._maps.values()), 0.96 * self.width
        paragraphs = caption(self.curves, self.panels, len(self.sizes.panels), self._drawn_curves, maps)
        note = "\n".join(self.ruler.wrap(paragraph, width, "small") for paragraph in paragraphs)
        return self.ruler.wrap(self.plot.title or "", width, "large"), note

    def _paint_panels(self, figure: Figure, row_height: float) -> None:
        report, first_axes = self.report, dict[tuple[str, bool], Axes]()
        replicates = report.replicate_values(report.metrics) if has_boxes(report) else {}
        for (row, column), panel in self._panel_at.items():
            room = self.sizes.room(panel, self._panel_width, row_height)
            shares_scale = panel.series and report.cells_are_comparable
            first = first_axes.get((panel.metric, panel.runs_across)) if shares_scale else None
            shared: dict[str, Any] = {"sharey" if panel.runs_across else "sharex": first}
            axes = figure.add_subplot(self.rows, self.columns, row * self.columns + column + 1, **shared)
            first_axes.setdefault((panel.metric, panel.runs_across), axes)
            if isinstance(panel, HeatMap):
                self._paint_heat_map(panel, axes, room, right=self._panel_at.get((row, column + 1)))
            elif self.plot.kind == "gap":
                paint_gaps(report, panel, axes, room, self.ruler)
            else:
                painter = LoopPainter if panel.loops else MeanPainter
                painter(self.curves, panel, axes, replicates).paint(room, self.ruler)
            if self.plot.rates:
                draw_rate(self.curves, panel, axes)
            if panel.title:
                width = room.width + 2 * em()
                axes.set_title(self.ruler.wrap(panel.title, width, matplotlib.rcParams["axes.titlesize"]))
            self._drop_repeated_labels(panel, axes, row, column, shares_scale=first is not None)
        for axes, panel in zip(figure.axes, self.panels, strict=True):
            if panel.series:
                apply_limits(axes.yaxis if panel.runs_across else axes.xaxis, self.plot.ylim)

    def _paint_heat_map(self, panel: HeatMap, axes: Axes, room: Room, right: Panel | None) -> None:
        colours = colour_scale([values for values in self._maps.values() if values.panel.metric == panel.metric])
        paint_heat_map(self._maps[id(panel)], axes, colours, room, self.ruler)
        if right is None or right.metric != panel.metric:
            draw_colour_bar(self._maps[id(panel)], axes, colours, room, self.ruler)

    def _drop_repeated_labels(self, panel: Panel, axes: Axes, row: int, column: int, shares_scale: bool) -> None:
        """Remove the labels that the panel to the left, or the panel below, has as well."""
        left, below = self._panel_at.get((row, column - 1)), self._panel_at.get((row + 1, column))
        if left and not panel.runs_across and share_names(self.panels):
            axes.tick_params(labelleft=False)
            axes.set_ylabel("")
        if left and panel.runs_across and left.runs_across and left.metric == panel.metric:
            axes.set_ylabel("")
            has_same_rows = isinstance(panel, HeatMap) and isinstance(left, HeatMap) and panel.y_ticks == left.y_ticks
            if shares_scale or has_same_rows:
                axes.tick_params(labelleft=False)
        has_axis_below = below and below.runs_across and below.axis_label == panel.axis_label
        if has_axis_below and panel.runs_across and not self.plot.rates:
            axes.set_xlabel("")

    def _fit_panels(self, figure: Figure, bottom: float, top: float) -> bool:
        """Fit the panels between two shares of the figure's height, and return whether they have enough room."""
        with warnings.catch_warnings():
            warnings.filterwarnings("error", "Tight layout not applied")
            try:
                figure.tight_layout(rect=(0, bottom, 1, top), pad=0.5, w_pad=1.2, h_pad=1.2)
            except UserWarning:
                return False
        figure.set_layout_engine(None)  # otherwise saving would draw the figure twice
        pixels = em() * figure.dpi
        for axes, panel in zip(figure.axes, self.panels, strict=True):
            lines = 3 if panel.runs_across else max(len(panel.ticks), 1.5)  # each name down the side needs a line
            if axes.bbox.width < 3 * pixels or axes.bbox.height < 0.9 * lines * pixels:
                return False
        return True
