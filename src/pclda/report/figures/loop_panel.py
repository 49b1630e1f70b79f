"""Draw a nested-loop plot (Rücker and Schwarzer, 2014). Each cell is a step, and lines below show its keys."""

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation, blended_transform_factory

from pclda.report.figures.lettering import Ruler
from pclda.report.figures.mean_panel import MeanPainter, series_style
from pclda.report.figures.panel import Panel, Room
from pclda.report.figures.style import em

#: These are the heights, in ems, of a line of a key's label, of the key's steps, and of the space above its label.
_LINE, _STEPS, _SPACE = 1.15, 0.9, 0.5


def loops_height(panel: Panel, width: float, ruler: Ruler) -> float:
    """Return the inches that the keys need under axes of this width. It is 0 for any other kind of panel."""
    lines = [len(ruler.wrap(loop.label, width, "small").splitlines()) for loop in panel.loops]
    return sum(_SPACE + _LINE * count + _STEPS for count in lines) * em()


class LoopPainter(MeanPainter):
    def paint(self, room: Room, ruler: Ruler) -> None:
        self._set_axes(room, ruler)
        places = np.arange(len(self.panel.ticks))
        edges = np.append(places, len(places)) - 0.5
        ends = np.repeat(edges, 2)[1:-1]
        for at, series in enumerate(self.panel.series):
            style, (means, (below, above)) = series_style(self.curves, self.panel, at), self._estimates(series)
            low, high = np.repeat([means - below, means + above], 2, axis=1)
            self.axes.fill_between(ends, low, high, color=style["color"], alpha=0.15, linewidth=0)
            if self.curves.is_predicted(self.panel, series):
                style |= {"marker": series.appearance.marker}
            else:
                self.axes.plot(ends, np.repeat(means, 2), color=style["color"], linestyle=style["linestyle"])
            self._draw_points(places, means, None, style | {"linestyle": "none"})
            self._annotate(series, places)
        self._finish()
        self._draw_keys(edges, room, ruler)

    def _draw_keys(self, edges: np.ndarray, room: Room, ruler: Ruler) -> None:
        axes, top = self.axes, 0.0
        bottom_of_axes = ScaledTranslation(0, 0, axes.transAxes)  # type: ignore[arg-type]
        # In these coordinates, x counts the cells, and y is in inches from the bottom of the axes.
        under = blended_transform_factory(axes.transData, axes.figure.dpi_scale_trans + bottom_of_axes)
        for loop in self.panel.loops:
            label = ruler.wrap(loop.label, room.width, "small")
            axes.text(edges[0], top - _SPACE * em(), label, transform=under, va="top", fontsize="small")
            top -= (_SPACE + _LINE * len(label.splitlines()) + _STEPS) * em()
            levels = np.array(loop.levels, dtype=float)
            heights = np.repeat(top + _STEPS * em() * levels / max(np.nanmax(levels), 1), 2)
            line = Line2D(np.repeat(edges, 2)[1:-1], heights, color="0.45", linewidth=0.8, transform=under)
            axes.add_artist(line).set_clip_on(False)
        outermost = self.panel.loops[0].levels
        for at in range(1, len(outermost)):
            if outermost[at] != outermost[at - 1] and len(self.panel.loops) > 1:
                axes.axvline(edges[at], color="0.8", linewidth=0.6, zorder=0)
