"""The panel of `kind: nested_loop` (Rücker and Schwarzer, 2014): a step for each cell, above a ladder of the keys."""

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation, blended_transform_factory

from pclda.report.figures.arrangement import Panel
from pclda.report.figures.lettering import Ruler
from pclda.report.figures.panels import PanelPainter, Room, series_style
from pclda.report.figures.style import USUAL_FONT_SIZE, scale

#: In ems: a line of a key's label, the height of its steps, and the space above the label.
_LINE, _STEPS, _SPACE = 1.15, 0.9, 0.5


def ladder_height(panel: Panel, width: float, ruler: Ruler) -> float:
    """In inches, under axes of this width. It is 0 for any other kind of panel."""
    lines = [len(ruler.wrap(loop.label, width, "small").splitlines()) for loop in panel.loops]
    return sum(_SPACE + _LINE * count + _STEPS for count in lines) * _em()


def _em() -> float:
    return USUAL_FONT_SIZE * scale() / 72


class LoopPainter(PanelPainter):
    def paint(self, room: Room, ruler: Ruler) -> None:
        self._set_axes(room, ruler)
        places = np.arange(len(self.panel.stops))
        edges = np.append(places, len(places)) - 0.5
        ends = np.repeat(edges, 2)[1:-1]
        for at, series in enumerate(self.panel.series):
            style, (means, (below, above)) = series_style(self.report, self.panel, at), self._estimates(series)
            low, high = np.repeat([means - below, means + above], 2, axis=1)
            self.axes.fill_between(ends, low, high, color=style["color"], alpha=0.15, linewidth=0)
            self.axes.plot(ends, np.repeat(means, 2), color=style["color"], linestyle=style["linestyle"])
            self._points(places, means, None, style | {"linestyle": "none"}, 0)
            self._counts_of_fits(series, places, means, 0)
            self._published_points(series, places, 0)
        self._majority()
        self._explain_absences()
        self._ladder(edges, room, ruler)

    def _ladder(self, edges: np.ndarray, room: Room, ruler: Ruler) -> None:
        axes, em, top = self.axes, _em(), 0.0
        foot = ScaledTranslation(0, 0, axes.transAxes)  # type: ignore[arg-type]
        # Across in cells, and up in inches from the foot of the axes.
        under = blended_transform_factory(axes.transData, axes.figure.dpi_scale_trans + foot)
        for loop in self.panel.loops:
            label = ruler.wrap(loop.label, room.width, "small")
            axes.text(edges[0], top - _SPACE * em, label, transform=under, va="top", fontsize="small")
            top -= (_SPACE + _LINE * len(label.splitlines()) + _STEPS) * em
            levels = np.array(loop.levels, dtype=float)
            heights = np.repeat(top + _STEPS * em * levels / max(np.nanmax(levels), 1), 2)
            line = Line2D(np.repeat(edges, 2)[1:-1], heights, color="0.45", linewidth=0.8, transform=under)
            axes.add_artist(line).set_clip_on(False)
        outermost = self.panel.loops[0].levels
        for at in range(1, len(outermost)):
            if outermost[at] != outermost[at - 1] and len(self.panel.loops) > 1:
                axes.axvline(edges[at], color="0.8", linewidth=0.6, zorder=0)
