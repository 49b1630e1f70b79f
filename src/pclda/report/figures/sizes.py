"""Choose the width of a figure, the number of its columns and the height of its panels. Lengths are in inches."""

from pclda.report.figures.curve_lines import has_boxes
from pclda.report.figures.grid import grid_places
from pclda.report.figures.lettering import Ruler, as_label
from pclda.report.figures.loop_panel import loops_height
from pclda.report.figures.mean_panel import top_axis_key
from pclda.report.figures.panel import HeatMap, Panel, Room
from pclda.report.figures.style import em
from pclda.report.scenario_report import ScenarioReport
from pclda.results.ranking import contenders

MAX_PANELS = 36
#: These widths are in ems. At 9 points, the first is the 6.5 inches of a page's text.
_TEXT_WIDTH, _LEAST_WIDTH, _COLOUR_BAR = 52, 36, 5


class Sizes:
    """This measures the panels of a figure, and proposes numbers of columns for them."""

    def __init__(self, report: ScenarioReport, panels: list[Panel], ruler: Ruler) -> None:
        self.report, self.plot, self.panels, self.ruler = report, report.plot, panels, ruler
        names = {name for panel in panels if not panel.runs_across for name in panel.ticks}
        widest = max((ruler.width(as_label(name)) + 0.05 for name in names), default=0)
        #: The width for the names that run down the side of a panel.
        self.names = min(widest, 0.42 * self.plot.width if self.plot.width else 22 * em())
        self.places = grid_places(report, panels, self.most_columns(10) if self.plot.width else None)

    def usual_columns(self, least_ems: float) -> int:
        """Return the number of columns. If each metric has several panels, each metric gets a column."""
        count, metrics = len(self.panels), len(self.report.metrics)
        if self.plot.kind == "nested_loop":
            usual = 1
        elif 1 < metrics < count and not self.plot.rates and self.plot.kind not in ("gap", "heatmap"):
            usual = metrics
        else:
            usual = 2 if count == 4 else min(count, 3 if count <= 9 else 4)
        if not self.plot.width:
            return min(usual, MAX_PANELS)
        most = min(usual, self.most_columns(least_ems))
        return max(columns for columns in range(1, most + 1) if usual % columns == 0 or usual != metrics)

    def most_columns(self, least_ems: float) -> int:
        """Return how many panels of at least this width fit into `plot.width`."""
        narrowest = self._gap_width() if self.plot.kind == "gap" else least_ems * em()
        return max(int(((self.plot.width or 0) - self.names) / narrowest), 1)

    def default_width(self, columns: int) -> float:
        """Return the width of the panels, without their names. It is at most that of a page, if they can be read."""
        if self.plot.kind == "gap":
            return max(_LEAST_WIDTH * em(), columns * self._gap_width())
        if self.plot.kind == "nested_loop":
            steps = max(len(panel.ticks) for panel in self.panels)
            return columns * min(max(2.4 * steps, 24) + 12, 90) * em()
        if self.plot.rates or self.names:
            return max(_LEAST_WIDTH, 24 * columns) * em()
        has_one_scale = len(self.report.metrics) == 1 and self.report.cells_are_comparable
        share_y_axis = has_one_scale or self.plot.kind == "heatmap"
        return max(_LEAST_WIDTH if columns == 1 else _TEXT_WIDTH, (14 if share_y_axis else 26) * columns) * em()

    def row_height(self, panel: Panel, width: float, is_lowest: bool = False) -> float:
        """Return the height for a panel of this width. With `is_lowest`, it is the least at which it can be read."""
        title = self.ruler.wrap(panel.title, max(width - 3 * em(), 4 * em()))
        return self._height(panel, width, is_lowest) + 1.2 * em() * title.count("\n")

    def room(self, panel: Panel, width: float, height: float) -> Room:
        """Return the size that is left for the axes of a panel, within its labels."""
        width -= (5 if panel.runs_across else 1.5) * em()
        height -= (5.5 if panel.title else 3.5) * em() + loops_height(panel, width, self.ruler)
        return Room(max(width, 4 * em()), max(height, 4 * em()), self.names)

    def beside_panels(self, panels: list[Panel], columns: int) -> float:
        """Return the width that the names and the colour bars take from a row of panels."""
        if isinstance(panels[0], HeatMap):
            return _COLOUR_BAR * em()
        return self.names * (1 if share_names(panels) else columns)

    def _height(self, panel: Panel, width: float, is_lowest: bool) -> float:
        if panel.runs_across:
            below = 3.2 * em() if self.plot.rates else 2 * em() if top_axis_key(self.report, panel) else 0
            if panel.loops:
                below = loops_height(panel, width - 5 * em(), self.ruler) - 1.5 * em()
            usual = (0.9 if isinstance(panel, HeatMap) else 0.75) * width
            return below + (
                10 * em() if is_lowest else min(max(usual, (14 if self.plot.width else 16) * em()), 26 * em())
            )
        lines = max(len(self.ruler.wrap(name, self.names).splitlines()) for name in panel.ticks)
        name_height = (0.1 if is_lowest else 0.4) + 1.2 * lines
        if self.plot.kind == "gap":
            widths = self._method_widths()
            header = em() if max(widths) < 0.9 * width / len(widths) else max(widths)
            return (len(panel.ticks) * name_height + 4.5) * em() + header
        lane = 0.9 if has_boxes(self.report) else 0.6
        spacing = 2.2 if panel.lists_methods else 0.6 + lane * len(panel.series)
        return (6.5 + len(panel.ticks) * max(0.6 * spacing if is_lowest else spacing, name_height)) * em()

    def _gap_width(self) -> float:
        widths = self._method_widths()
        column = 1.15 * max(widths) if len(widths) <= 7 else 0  # the names of more methods are set upright
        return len(widths) * min(max(column, 3.6 * em()), 9 * em())

    def _method_widths(self) -> list[float]:
        return [self.ruler.width(as_label(self.report.label(method))) for method in contenders(self.report.scenario)]


def share_names(panels: list[Panel]) -> bool:
    """Return whether all panels have the same ticks, so that only the first column needs to name them."""
    return all(panel.ticks == panels[0].ticks for panel in panels)
