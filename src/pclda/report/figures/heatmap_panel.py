"""Draw a heat map of one method over two swept keys, with the theoretical curves as contour lines."""

import math
from collections.abc import Mapping
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from pclda.report.figures.curve_lines import Curves, curve_style, depends_on_method
from pclda.report.figures.lettering import Ruler
from pclda.report.figures.panel import HeatMap, Room, are_numbers
from pclda.report.figures.scales import labels_with_room
from pclda.report.figures.style import em
from pclda.report.text import from_label, spans
from pclda.results.ranking import mostly_failed
from pclda.study.curve import Curve
from pclda.wording import number

# Both scales are safe for colour-blind readers. Their darkest ends are cut off, so that black lines can be seen.
_SEQUENTIAL = ListedColormap(matplotlib.colormaps["YlGnBu"](np.linspace(0.03, 0.75, 256)))
_DIVERGING = ListedColormap(matplotlib.colormaps["RdBu_r"](np.linspace(0.13, 0.87, 255)))
_LABEL_BOX = {"boxstyle": "round,pad=0.1", "facecolor": "white", "linewidth": 0}


class Surface(NamedTuple):
    """These are the values of a curve on a fine grid. `values` has shape (len(y), len(x)), and NaN in its gaps."""

    curve: Curve
    x: list[float]
    y: list[float]
    values: np.ndarray


class HeatMapValues:
    """This holds the numbers of one heat map. Its arrays have a row for each value of y, and a column for each x."""

    def __init__(self, curves: Curves, panel: HeatMap) -> None:
        report = self.report = curves.report
        self.curves, self.panel, self._factor = curves, panel, report.unit(panel.metric).factor
        self._versus = [title for title, c in report.competitors.items() if c.variant.name == report.plot.versus]
        own, other = self._pairs(panel.variants), self._pairs(self._versus)
        numbers = [[self._estimate(_at(own, x, y), _at(other, x, y)) for x in panel.ticks] for y in panel.y_ticks]
        #: The means or their differences, and whether the 95% interval of a difference fails to exclude 0.
        self.means, self.is_uncertain = np.moveaxis(np.array(numbers), 2, 0)

    def _place(self, position: Mapping[str, Any], variant: str | None, values: Mapping[str, Any]) -> tuple[Any, ...]:
        """Return the values of x and y. A parameter that the method does not sweep is `...`, which matches any."""
        swept = self.report.competitors[variant].columns if variant else {}
        return tuple(
            position.get(key) if key in self.report.scenario.swept else values[key] if key in swept else ...
            for key in self.panel.along
        )

    def _pairs(self, variants: list[str]) -> dict[Any, tuple[int, str]]:
        """Return the cell and the variant at each place of the map."""
        report, pairs = self.report, product(self.panel.own_cells, variants)
        return {_key(self._place(report.positions[c], v, report.competitors[v].columns)): (c, v) for c, v in pairs}

    def _estimate(self, own: tuple[int, str] | None, other: tuple[int, str] | None) -> tuple[float, bool]:
        report, needed = self.report, [own, other] if self._versus else [own]
        # If half of the fits failed, the mean is that of the easy replicates, and a colour would hide this.
        if own is None or any(pair is None or mostly_failed(report, *pair) for pair in needed):
            return math.nan, False
        if other is None:
            return self._factor * report.mean(*own, self.panel.metric), False
        difference = report.difference(*own, other[1], self.panel.metric)
        if difference is None:
            return math.nan, False
        return self._factor * difference.mean, not (difference.low > 0 or difference.high < 0)

    @cached_property
    def surfaces(self) -> list[Surface]:
        """The curves that have values on this map."""
        surfaces = [self._surface(curve) for curve in self.report.scenario.curves]
        return [one for one in surfaces if min(len(one.x), len(one.y)) > 1 and not np.isnan(one.values).all()]

    def _surface(self, curve: Curve) -> Surface:
        if not are_numbers([*self.panel.ticks, *self.panel.y_ticks]):  # in a union, these cells lack a key of the axes
            return Surface(curve, [], [], np.empty((0, 0)))
        subtracted = self._versus if depends_on_method(self.report, curve) else []
        own, other = self._traced(curve, self.panel.variants), self._traced(curve, subtracted)
        xs = sorted({*self.panel.ticks, *(x for x, _ in own | other)} - {...})
        ys = sorted({*self.panel.y_ticks, *(y for _, y in own | other)} - {...})
        values = np.array([[_at(own, x, y) for x in xs] for y in ys], dtype=float)
        if subtracted:
            values -= np.array([[_at(other, x, y) for x in xs] for y in ys], dtype=float)
        return Surface(curve, xs, ys, self._factor * values)

    def _traced(self, curve: Curve, variants: list[str]) -> dict[Any, float]:
        """Return the values of a curve for these variants, by their place on the map."""
        panel, values = self.panel, dict[Any, float]()
        for variant in variants:
            for point in self.curves.points(panel.along, curve, panel.metric, panel.own_cells[0], variant):
                place = self._place(point.position, point.variant, point.values)
                if None not in place:
                    values[place] = point.value
        return values


def _key(place: tuple[Any, ...]) -> tuple[Any, ...]:
    """Return a place as the key of a dictionary. A swept value may itself be a list."""
    return tuple(repr(value) if isinstance(value, list | dict) else value for value in place)


def _at(values: Mapping[Any, Any], x: Any, y: Any) -> Any:
    """Return the entry for a place of the map, or None if there is none."""
    x, y = _key((x, y))
    return next((values[place] for place in ((x, y), (x, ...), (..., y), (..., ...)) if place in values), None)


def colour_scale(maps: list[HeatMapValues]) -> ScalarMappable:
    """Return the scale that these maps of one metric share. A scale of differences is centred at 0."""
    plot, means = maps[0].report.plot, np.concatenate([values.means.ravel() for values in maps])
    known = means[~np.isnan(means)] if not np.isnan(means).all() else np.array([0, 1])
    given = plot.ylim or (None, None)
    low, high = (found if end is None else end for end, found in zip(given, [known.min(), known.max()], strict=True))
    if plot.versus:
        largest = max(abs(low), abs(high)) or 1
        return ScalarMappable(Normalize(-largest, largest), _DIVERGING)
    # If all means are equal, or lie beyond the one end that is given, the scale still needs a length.
    if low >= high:
        low, high = (low, low + 1) if given[1] is None else (high - 1, high)
    return ScalarMappable(Normalize(low, high), _SEQUENTIAL)


def paint_heat_map(values: HeatMapValues, axes: Axes, colours: ScalarMappable, room: Room, ruler: Ruler) -> None:
    """Draw the cells one unit apart, so that they are equally large on any grid."""
    report, panel, (rows, columns) = values.report, values.panel, values.means.shape
    edges = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
    axes.pcolormesh(*edges, values.means, cmap=colours.cmap, clim=colours.get_clim(), edgecolors="face", linewidth=0.1)
    for row, column in np.argwhere(np.isnan(values.means)):
        empty: dict[str, Any] = {"facecolor": "white", "edgecolor": "0.5", "hatch": "xxx", "linewidth": 0}
        axes.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, **empty))
    x_labels = [ruler.wrap(_tick_label(tick), room.width) for tick in panel.ticks]
    kept = labels_with_room(np.arange(columns), x_labels, room.width * (1 - 1 / columns) / ruler.width("0"))
    axes.set_xticks(kept, [x_labels[at] for at in kept])
    kept = list(range(0, rows, math.ceil(1.2 * em() * rows / room.height)))
    axes.set_yticks(kept, [ruler.wrap(_tick_label(panel.y_ticks[at]), room.width / 2) for at in kept])
    x, y = panel.along
    axes.set_xlabel(ruler.wrap(from_label(report.plot.xlabel or "") or report.axis_label(x), room.width))
    axes.set_ylabel(ruler.wrap(report.axis_label(y), room.height))
    axes.set(xlim=(-0.5, columns - 0.5), ylim=(-0.5, rows - 0.5))
    axes.grid(False)
    axes.spines[:].set_visible(True)
    if report.plot.versus:
        _write_signs(values, axes, min(room.width / columns, room.height / rows))
    for surface in values.surfaces:
        _draw_contours(values, surface, axes, colours)


def draw_colour_bar(values: HeatMapValues, axes: Axes, colours: ScalarMappable, room: Room, ruler: Ruler) -> None:
    unit = values.report.unit(values.panel.metric)
    place = axes.inset_axes((1 + 0.6 * em() / room.width, 0, 0.8 * em() / room.width, 1))
    bar = axes.figure.colorbar(colours, cax=place, ticks=MaxNLocator(5, steps=[1, 2, 5, 10]))
    label = spans(unit.difference_heading, ", difference") if values.report.plot.versus else unit.heading
    bar.set_label(ruler.wrap(label, room.height))


def _tick_label(value: Any) -> str:
    return "–" if value is None else number(value)


def _write_signs(values: HeatMapValues, axes: Axes, cell_inches: float) -> None:
    """Mark each clear difference with its sign, since the two halves of the scale look alike in grey."""
    size = 72 * min(0.55 * em(), 0.5 * cell_inches)
    for marker, has_sign in (("+", values.means > 0), ("_", values.means < 0)):
        rows, columns = np.nonzero(has_sign & (values.is_uncertain == 0))
        axes.plot(columns, rows, marker, color="black", markersize=size, markeredgewidth=0.7, gid=marker)


def _in_cells(values: list[float], ticks: list[float], scale: str | None) -> np.ndarray:
    """Return the coordinates of values that lie between the ticks. An uneven positive grid counts as logarithmic."""
    steps = np.diff(ticks)
    is_log = min(ticks) > 0 and (scale == "log" or not np.allclose(steps, steps[0]))
    transform = np.log if is_log else np.asarray
    return np.interp(transform(np.array(values, float)), transform(np.array(ticks, float)), np.arange(len(ticks)))


def _draw_contours(values: HeatMapValues, surface: Surface, axes: Axes, colours: ScalarMappable) -> None:
    report, panel, is_missing = values.report, values.panel, np.isnan(surface.values)
    x = _in_cells(surface.x, panel.ticks, report.plot.xscale)
    y = _in_cells(surface.y, panel.y_ticks, report.plot.yscale)
    if is_missing.any():  # otherwise a region with no lines would look flat
        dotted = axes.contourf(x, y, is_missing.astype(float), [0.5, 1.5], colors="none", hatches=[".."])
        dotted.set(edgecolor="0.45", linewidth=0, hatch_linewidth=0.1)
    is_difference = report.plot.versus and depends_on_method(report, surface.curve)
    levels = _levels(surface.values[~is_missing], colours.get_clim()[1] if is_difference else None)
    if not levels:
        return
    style = curve_style(report, surface.curve)
    line: dict[str, Any] = {"colors": "black", "linewidths": style["linewidth"], "linestyles": [style["linestyle"]]}
    contours = axes.contour(x, y, surface.values, levels, **line)
    contours.set_gid(surface.curve.name)
    text: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": "small", "bbox": _LABEL_BOX}
    for at, (level, pieces) in enumerate(zip(levels, contours.allsegs, strict=True)):
        for piece in (piece for piece in pieces if len(piece) > 3):
            # Neighbouring lines are labelled in different halves, and between two rows, clear of the cells' signs.
            start = (0.15, 0.55)[at % 2]
            part = piece[int(start * len(piece)) : int((start + 0.3) * len(piece)) + 1]
            place = part[np.argmax(np.abs(part[:, 1] - part[:, 1].round()))]
            axes.text(place[0], place[1], f"{level:.6g}".replace("-", "−"), in_layout=False, **text)


def _levels(values: np.ndarray, largest_difference: float | None) -> list[float]:
    """Return a few round numbers within the range of `values`, which has shape (m,)."""
    low, high = values.min(), values.max()
    if np.isclose(low, high, rtol=1e-9, atol=1e-12):
        return []
    levels = list(MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high))
    if largest_difference:
        # One level is near the end of the colour scale, and a tenth of it marks where a difference begins.
        power = 10.0 ** math.floor(math.log10(0.8 * largest_difference))
        large = power * max(digit for digit in (1, 2, 5) if digit == 1 or digit * power <= 0.8 * largest_difference)
        changes_sign = min(-low, high) > large / 20
        levels = [-large, -large / 10, *([0] if changes_sign else []), large / 10, large]
    return [level for level in levels if low < level < high]
