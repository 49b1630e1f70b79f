"""A scenario's figure: its size, its panels, and the title, legend and caption around them."""

import math
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from pclda.errors import InputError
from pclda.files import atomic
from pclda.report.figures.arrangement import Panel, arrange
from pclda.report.figures.captions import caption
from pclda.report.figures.gap_panel import gap_metrics, gap_rows, paint_gaps
from pclda.report.figures.grid import grid_places
from pclda.report.figures.lettering import Ruler, as_label
from pclda.report.figures.loop_panel import LoopPainter, ladder_height
from pclda.report.figures.panels import PUBLISHED, PanelPainter, Room, has_boxes, series_style
from pclda.report.figures.style import scale, styled
from pclda.report.scenario_report import ScenarioReport
from pclda.report.text import Text
from pclda.results.ranking import contenders

MAX_PANELS = 36
#: In inches: what a journal's page has for a figure.
PAGE_HEIGHT = 8.5
#: Dates and versions are left out, so that the same results give the same bytes.
_SAVING: dict[str, dict[str, Any]] = {
    "png": {"metadata": {"Software": None}, "pil_kwargs": {"compress_level": 3}},  # as small as at 6, and quicker
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": {"Date": None}},
}
#: On a side. A very tall figure gets fewer pixels to the inch.
_MOST_PIXELS = 12_000


def save_figure(report: ScenarioReport, folder: Path, formats: Sequence[str] = ("png", "pdf")) -> list[Path]:
    written = []
    with styled(report.plot, report.has_math):
        figure = draw_figure(report)
        for kind in formats:
            written.append(folder / f"{report.name}.{kind}")
            with atomic(written[-1], "wb") as file:
                figure.savefig(file, format=kind, **_SAVING[kind])
    return written


def draw_figure(report: ScenarioReport) -> Figure:
    """Call it within `styled`."""
    return _Layout(report).draw()


class _Legend(NamedTuple):
    handles: list[Line2D]
    labels: list[str]
    columns: int
    height: float


class _Layout:
    """Lengths are in inches. `_em` is the font's size."""

    def __init__(self, report: ScenarioReport) -> None:
        self.report, self.plot, self.ruler, self._em = report, report.plot, Ruler(), 9 * scale() / 72
        self._is_gap = report.plot.kind == "gap"
        gaps = [Panel("", metric, gap_rows(report), []) for metric in gap_metrics(report)] if self._is_gap else []
        every = gaps or arrange(report)
        #: What is written down the side of any panel.
        self._names: list[Text] = list(dict.fromkeys(n for p in every if not p.is_numeric for n in p.stops))
        widest = max((self.ruler.width(as_label(name)) for name in self._names), default=0)
        self._names_width = min(widest + 0.05, 0.42 * self.plot.width if self.plot.width else 22 * self._em)
        self._every = every
        self._grid = grid_places(report, every, self._most_columns(10) if self.plot.width else None)
        self._deal(self._choose_columns(12 if self.plot.height else 16))

    def _deal(self, columns: int) -> None:
        """Give each panel its row and column, as far as there is room."""
        places = self._grid or [divmod(at, columns) for at in range(len(self._every))]
        self.columns = max(column for _, column in places) + 1 if self._grid else columns
        shown = [at for at, (row, _) in enumerate(places) if row < MAX_PANELS // self.columns]
        self._panel_at = {places[at]: self._every[at] for at in sorted(shown, key=places.__getitem__)}
        self.panels, self.rows = list(self._panel_at.values()), max(row for row, _ in self._panel_at) + 1
        self._shares_names = all(panel.stops == self.panels[0].stops for panel in self.panels)
        self._beside = self._names_width * (1 if self._shares_names else self.columns)
        self.width = self.plot.width or round(max(38 * self._em, self.columns * self._panel_width()) + self._beside, 2)

    def draw(self) -> Figure:
        if self.plot.width and not self.plot.height and (on_page := self._draw_within_page()):
            return on_page
        # A height that is ours to choose grows until long labels have room.
        for stretch in (1,) if self.plot.height else (1, 1.5, 3):
            if figure := self._draw(stretch):
                return figure
        size = f"{self.width:g} by {self.plot.height:g}" if self.plot.height else f"{self.width:g}"
        remedies = {
            "a larger `width`": self.plot.width,
            "a larger `height`": self.plot.height,
            "a smaller `font_size`": True,
            "another key in `columns`": self.plot.columns,
            "fewer `metrics`": len({panel.metric for panel in self.panels}) > 1,
            "`captions: false`": self.plot.captions,
        }
        advice = ", or ".join(remedy for remedy, helps in remedies.items() if helps)
        raise InputError(
            f"scenarios.{self.report.name}.plot: {size} inches leave no room for the panels; give {advice}"
        )

    def _draw_within_page(self) -> Figure | None:
        """More columns are tried first, then lower panels, then both. None if no page can hold them legibly."""
        usual, narrow = self.columns, self._choose_columns(12)
        attempts = [(usual, False), (narrow, False), (narrow, True)]
        attempts += [(columns, True) for columns in range(narrow + 1, min(self._most_columns(8), len(self._every)) + 1)]
        for columns, may_lower in dict.fromkeys(attempts):
            self._deal(columns)
            if figure := self._draw(1, PAGE_HEIGHT, may_lower):
                return figure
        self._deal(narrow)
        return None

    def _draw(self, stretch: float, tallest: float = math.inf, may_lower: bool = False) -> Figure | None:
        em, report, inner = self._em, self.report, 0.96 * self.width
        title, note = "", ""
        if self.plot.captions:
            title = self.ruler.wrap(report.title, inner, "large")
            paragraphs = [f"{report.caption}.", caption(report, self.panels, len(self._every))]
            note = "\n".join(self.ruler.wrap(paragraph, inner, "small") for paragraph in paragraphs)
        legend = self._legend()
        top = (0.6 + 1.5 * len(title.splitlines())) * em if title else 0
        bottom = (0.6 + 1.08 * len(note.splitlines())) * em if note else 0
        around = top + bottom + legend.height
        row_height = stretch * max(self._panel_height(panel) + self._long_title(panel) for panel in self.panels)
        height = self.plot.height or round(self.rows * row_height + around, 2)
        if height > tallest:
            lowest = max(self._panel_height(panel, is_low=True) + self._long_title(panel) for panel in self.panels)
            if not may_lower or self.rows * lowest + around > tallest:
                return None
            height = tallest
        dpi = min(
            300 if self.plot.width else 200 if len(self.panels) <= 9 else 120, _MOST_PIXELS / max(height, self.width)
        )
        figure = Figure(figsize=(self.width, height), dpi=dpi)
        FigureCanvasAgg(figure)
        self._paint(figure, (height - around) / self.rows)
        if not self._fit(figure, (bottom + legend.height) / height, 1 - top / height):
            return None
        if self.plot.captions:
            figure.text(0.5, 1 - 0.5 * em / height, title, ha="center", va="top", fontsize="large")
            figure.text(0.5, 0.4 * em / height, note, ha="center", va="bottom", fontsize="small", color="0.3")
        if legend.handles:
            place: dict[str, Any] = {
                "loc": "lower center",
                "bbox_to_anchor": (0.5, bottom / height),
                "borderaxespad": 0,
            }
            spacing: dict[str, Any] = {
                "columnspacing": 1.2,
                "handletextpad": 0.5,
                "labelspacing": 0.3,
                "borderpad": 0.3,
            }
            figure.legend(legend.handles, legend.labels, ncols=legend.columns, **place, **spacing)
        return figure

    def _choose_columns(self, ems: float) -> int:
        """Each metric gets a column, if there are several panels of each and the width allows it."""
        count, metrics = len(self._every), len(self.report.metrics)
        if self.plot.kind == "nested_loop":
            usual = 1
        elif 1 < metrics < count and not (self.plot.rates or self._is_gap):
            usual = metrics
        else:
            usual = 2 if count == 4 else min(count, 3 if count <= 9 else 4)
        if not self.plot.width:
            return min(usual, MAX_PANELS)
        most = self._most_columns(ems)
        return max(n for n in range(1, min(usual, most) + 1) if usual % n == 0 or usual != metrics)

    def _most_columns(self, ems: float) -> int:
        """Of panels that are at least this wide, in the width that was set."""
        narrowest = self._panel_width() if self._is_gap else ems * self._em
        return max(int(((self.plot.width or 0) - self._names_width) / narrowest), 1)

    def _panel_width(self) -> float:
        if self.plot.kind == "nested_loop":
            return min(max(2.4 * max(len(panel.stops) for panel in self._every), 24) + 12, 90) * self._em
        if not self._is_gap:
            return 27.2 * self._em
        labels = [as_label(self.report.label(method)) for method in contenders(self.report.scenario)]
        column = max(map(self.ruler.width, labels)) * 1.15 if len(labels) <= 7 else 0
        return len(labels) * min(max(column, 3.6 * self._em), 9 * self._em)

    def _panel_height(self, panel: Panel, is_low: bool = False) -> float:
        """With `is_low`, the least at which it can be read."""
        em, share = self._em, (self.width - self._beside) / self.columns
        if panel.is_numeric:
            has_companion = self.report.scenario.quantity(str(panel.key)).companion is not None
            extra = 3.2 if self.plot.rates else 2 if has_companion and self.plot.width else 0
            if panel.loops:
                extra = ladder_height(panel, share - 5 * em, self.ruler) / em - 1.5
            if is_low:
                return (10 + extra) * em
            return min(max(0.72 * share, 14 * em), 21.6 * em if not self.plot.width else 26 * em) + extra * em
        lines = max(len(self.ruler.wrap(name, self._names_width).splitlines()) for name in panel.stops)
        line = (0.1 if is_low else 0.4) + 1.2 * lines
        if self._is_gap:
            labels = [
                self.ruler.width(as_label(self.report.label(method))) for method in contenders(self.report.scenario)
            ]
            header = em if max(labels) < 0.9 * share / len(labels) else max(labels)
            return len(panel.stops) * line * em + header + 4.5 * em
        lane = 0.9 if has_boxes(self.report, panel) else 0.6
        pitch = 2.2 if panel.lists_methods else 0.6 + lane * len(panel.series)
        return (6.5 + len(panel.stops) * max(0.6 * pitch if is_low else pitch, line)) * em

    def _long_title(self, panel: Panel) -> float:
        """The height of a title's lines after the first."""
        width = (self.width - self._beside) / self.columns - 5 * self._em
        return 1.2 * self._em * self.ruler.wrap(panel.title, max(width, 4 * self._em)).count("\n")

    def _paint(self, figure: Figure, row_height: float) -> None:
        report, em, share = self.report, self._em, (self.width - self._beside) / self.columns
        needs_replicates = not self._is_gap and any(has_boxes(report, panel) for panel in self.panels)
        replicates = report.replicate_values(report.metrics) if needs_replicates else {}
        first_of: dict[tuple[str, bool], Axes] = {}
        for (row, column), panel in self._panel_at.items():
            width = share - (5 if panel.is_numeric else 1.5) * em
            height = row_height - (5.5 if panel.title else 3.5) * em - ladder_height(panel, width, self.ruler)
            room = Room(max(width, 4 * em), max(height, 4 * em), self._names_width)
            # Data sets differ too much to share a scale.
            first = None if report.is_real or self._is_gap else first_of.get((panel.metric, panel.is_numeric))
            shared: dict[str, Any] = {"sharey" if panel.is_numeric else "sharex": first}
            axes = figure.add_subplot(self.rows, self.columns, row * self.columns + column + 1, **shared)
            first_of.setdefault((panel.metric, panel.is_numeric), axes)
            if self._is_gap:
                paint_gaps(report, panel.metric, axes, room, self.ruler)
            else:
                (LoopPainter if panel.loops else PanelPainter)(report, panel, axes, replicates).paint(room, self.ruler)
            if panel.title:
                axes.set_title(self.ruler.wrap(panel.title, room.width, matplotlib.rcParams["axes.titlesize"]))
            left = self._panel_at.get((row, column - 1))
            if left and not panel.is_numeric and self._shares_names:
                axes.tick_params(labelleft=False)
                axes.set_ylabel("")
            if left and panel.is_numeric and left.is_numeric and left.metric == panel.metric:
                axes.set_ylabel("")
                axes.tick_params(labelleft=first is None and axes.yaxis.get_tick_params()["labelleft"])

    def _fit(self, figure: Figure, bottom: float, top: float) -> bool:
        """Fit the panels between two heights, given as shares of the figure's, and say whether they have room."""
        with warnings.catch_warnings():
            warnings.filterwarnings("error", "Tight layout not applied")
            try:
                figure.tight_layout(rect=(0, bottom, 1, top), pad=0.5, w_pad=1.2, h_pad=1.2)
            except UserWarning:
                return False
        figure.set_layout_engine(None)  # so that saving draws it once, and not twice
        # A name down the side needs a line of its own.
        lines = [3 if panel.is_numeric else max(len(panel.stops), 1.5) for panel in self.panels]
        em = self._em * figure.dpi
        return all(
            a.bbox.width >= 3 * em and a.bbox.height >= 0.9 * n * em for a, n in zip(figure.axes, lines, strict=True)
        )

    def _legend(self) -> _Legend:
        report, panel, size = self.report, self.panels[0], matplotlib.rcParams["legend.fontsize"]
        entries: list[tuple[dict[str, Any], Text]] = []
        if not (panel.lists_methods or self.plot.rates):
            entries = [(series_style(report, panel, at), series.label) for at, series in enumerate(panel.series)]
        if not self._is_gap and any(comparison.metric in report.metrics for comparison in report.published):
            entries.append((PUBLISHED | {"markersize": 4 * scale()}, "Published"))
        if not entries:
            return _Legend([], [], 1, 0)
        em = self.ruler.width("—", size)
        handle = (matplotlib.rcParams["legend.handlelength"] + 0.5 + 1.2) * em
        labels = [self.ruler.wrap(label, self.width - handle, size) for _, label in entries]
        # The fewest rows that fit. Matplotlib fills a legend column by column.
        for rows in range(1, len(labels) + 1):
            columns = _in_columns(labels, math.ceil(len(labels) / rows))
            if sum(handle + max(self.ruler.width(label, size) for label in column) for column in columns) <= self.width:
                break
        lines = max(sum(1.2 * label.count("\n") + (1.6 if "$" in label else 1.35) for label in c) for c in columns)
        return _Legend([Line2D([], [], **style) for style, _ in entries], labels, len(columns), (lines + 0.5) * em)


def _in_columns(labels: list[str], count: int) -> list[list[str]]:
    """As Matplotlib deals them: the first columns take any that are left over."""
    length, extra = divmod(len(labels), count)
    starts = [column * length + min(column, extra) for column in range(count + 1)]
    return [labels[starts[column] : starts[column + 1]] for column in range(count)]
