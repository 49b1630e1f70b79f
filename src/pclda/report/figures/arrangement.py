"""Which panels a figure has, what lies along the axis of each, and which means it shows there."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pclda.report.looks import Appearance, appearances
from pclda.report.scenario_report import ScenarioReport
from pclda.report.tables.keys import key_symbol
from pclda.report.text import Text
from pclda.results.rates import BOUNDED_METRIC
from pclda.wording import number


class Point(NamedTuple):
    #: Its place among the panel's `stops`; None for a method that is level along the axis.
    stop: int | None
    cell: int
    variant: str


@dataclass(frozen=True)
class Series:
    label: Text
    appearance: Appearance
    points: list[Point]

    @property
    def is_level(self) -> bool:
        return self.points[0].stop is None


class Loop(NamedTuple):
    """A key of a nested-loop plot."""

    #: Such as "n: 60, 120".
    label: str
    #: At each stop, the place of its value among the key's values; None where the cell lacks the key.
    levels: list[int | None]


@dataclass(frozen=True)
class Panel:
    title: Text
    metric: str
    #: Along the axis: increasing numbers, which run across, or names, which run down the side.
    stops: list[Any]
    series: list[Series]
    #: The key whose values the stops are, if they are one key's, and the axis's label.
    key: str | None = None
    axis_label: str = ""
    #: Whether each stop is a method, so that the panel needs no legend.
    lists_methods: bool = False
    #: The values that its cells share, and that tell it from other panels.
    position: Mapping[str, Any] = field(default_factory=dict)
    #: In a nested-loop plot, from the outermost in. The stops are then 0, 1, 2, …
    loops: Sequence[Loop] = ()

    @property
    def is_numeric(self) -> bool:
        return all(map(_is_number, self.stops))


def arrange(report: ScenarioReport) -> list[Panel]:
    """In reading order, before `rows` and `columns` give them their places."""
    pinned = [key for key in (report.plot.rows, report.plot.columns) if key]
    free = [key for key in report.scenario.swept if key not in pinned]
    key = report.plot.x or _default_key(report, free)
    if report.plot.rates:
        (whole,) = _along_grid_key(report, report.every_cell, free, str(key), [BOUNDED_METRIC])
        return [Panel(s.label, whole.metric, whole.stops, [s], whole.key, whole.axis_label) for s in whole.series]
    parts = _facets(report, report.every_cell, free)
    if report.plot.kind == "nested_loop":
        return [panel for cells in parts for panel in _nested_loops(report, cells, free)]
    if key in report.scenario.swept_parameters and key not in report.scenario.swept:
        return list(_along_parameter(report, key))
    if key:
        return [panel for cells in parts for panel in _along_grid_key(report, cells, free, key, report.metrics)]
    if report.is_real or not free:
        return list(_by_method(report))
    return [panel for cells in parts for panel in _by_cell(report, cells, free)]


def _default_key(report: ScenarioReport, free: list[str]) -> str | None:
    """The key that gives the fewest panels, a numeric one if there is any. Every cell must have it."""
    if not free:
        return next(
            (key for key in report.scenario.swept_parameters if all(map(_is_number, _tried(report, key)))), None
        )
    common = [key for key in free if all(key in position for position in report.positions)]
    panels = {key: len(_facets(report, report.every_cell, [key])) for key in common}
    useful = [key for key in common if panels[key] < len(report.positions)]
    numeric = [key for key in useful if all(map(_is_number, report.values_of(key)))]
    if report.is_real and not numeric:
        return None
    return min(numeric or useful, key=panels.__getitem__, default=None)


def _facets(report: ScenarioReport, cells: Sequence[int], within: Collection[str]) -> list[list[int]]:
    """The cells, in groups whose members differ only in the keys `within`."""
    facets: dict[str, list[int]] = {}
    for cell in cells:
        facets.setdefault(repr(_without(report.positions[cell], within)), []).append(cell)
    return list(facets.values())


def _without(position: Mapping[str, Any], keys: Collection[str]) -> dict[str, Any]:
    return {key: value for key, value in position.items() if key not in keys}


def _panels(
    report: ScenarioReport, cells: Sequence[int], within: Collection[str], metrics: list[str], **fields: Any
) -> Iterator[Panel]:
    """One for each metric, of cells that differ only in the keys `within`."""
    position = _without(report.positions[cells[0]], within)
    for metric in metrics:
        cautions = report.cautions(cells[0], [report.unit(metric)]) if {"dataset", "test"}.isdisjoint(within) else ""
        yield Panel(report.setting(position) + cautions, metric, position=position, **fields)


def _by_cell(report: ScenarioReport, cells: Sequence[int], free: list[str]) -> Iterator[Panel]:
    names = [_name(report, cell, free) for cell in cells]
    return _panels(report, cells, free, report.metrics, stops=names, series=_series(report, cells))


def _along_grid_key(
    report: ScenarioReport, part: Sequence[int], free: list[str], key: str, metrics: list[str]
) -> Iterator[Panel]:
    quantity, values = report.scenario.quantity(key), report.values_of(key)
    within, label = list(quantity.follows or [key]), quantity.axis_label
    facets, is_numeric = _facets(report, part, within), all(_is_number(values[cell]) for cell in part)
    if not is_numeric and len(facets) == len(part):  # or each cell would have a panel to itself
        yield from _by_cell(report, part, free)
        return
    if is_numeric and 1 < len(facets) == len({values[cell] for cell in part}) == len(part):
        # The other keys move with this one, as when p grows with n.
        others = [other for other in free if other not in within]
        facets, within, label = [list(part)], free, f"{label}, with {' and '.join(others)} as in the table"
    for cells in facets:
        if all(_is_number(values[cell]) for cell in cells):
            cells = sorted(cells, key=values.__getitem__)
            stops = [values[cell] for cell in cells]
        else:
            stops = [_name(report, cell, [key]) for cell in cells]
        series = _series(report, cells)
        yield from _panels(report, cells, within, metrics, stops=stops, series=series, key=key, axis_label=label)


def _name(report: ScenarioReport, cell: int, keys: list[str]) -> str:
    name = report.setting({key: value for key, value in report.positions[cell].items() if key in keys})
    is_cohort = not {"dataset", "test"}.isdisjoint(keys)
    cautions = report.cautions(cell, map(report.unit, report.metrics)) if is_cohort else ""
    return (name or f"without {' and '.join(keys)}") + cautions


def _nested_loops(report: ScenarioReport, cells: Sequence[int], free: list[str]) -> Iterator[Panel]:
    """The keys nest in the order of the table's columns, but `x` is the innermost."""
    keys = sorted(free, key=lambda key: key == report.plot.x)
    texts: dict[str, list[str]] = {}
    for key in keys:
        values = [report.positions[cell][key] for cell in cells if key in report.positions[cell]]
        if values:
            ordered = sorted(values) if all(map(_is_number, values)) else values
            texts[key] = list(dict.fromkeys(number(value, 15) for value in ordered))

    def level(cell: int, key: str) -> int | None:
        return texts[key].index(number(report.positions[cell][key], 15)) if key in report.positions[cell] else None

    cells = sorted(cells, key=lambda cell: [level(cell, key) or 0 for key in texts])
    loops = []
    for key in texts:
        levels = [level(cell, key) for cell in cells]
        names = texts[key]
        if key in ("dataset", "test"):
            names = [_name(report, cells[levels.index(at)], [key]) for at in range(len(names))]
        loops.append(Loop(f"{key_symbol(report.scenario, key)}: {', '.join(names)}", levels))
    stops = list(range(len(cells)))
    return _panels(report, cells, free, report.metrics, stops=stops, series=_series(report, cells), loops=loops)


def _series(report: ScenarioReport, cells: Sequence[int]) -> list[Series]:
    return [
        Series(report.label(method), look, [Point(stop, cell, method) for stop, cell in enumerate(cells)])
        for method, look in zip(report.methods, appearances(report.scenario.competitors), strict=True)
    ]


def _by_method(report: ScenarioReport) -> Iterator[Panel]:
    labels, looks = list(map(report.label, report.methods)), appearances(report.scenario.competitors)
    for cell in report.every_cell:
        series = [Series(labels[at], looks[at], [Point(at, cell, method)]) for at, method in enumerate(report.methods)]
        yield from _panels(report, [cell], (), report.metrics, stops=labels, series=series, lists_methods=True)


def _along_parameter(report: ScenarioReport, key: str) -> Iterator[Panel]:
    """A line for each method and each value of its other swept parameters."""
    tried = _tried(report, key)
    is_numeric = all(map(_is_number, tried))
    stop_of: Callable[[Any], Any] = (lambda value: value) if is_numeric else (lambda value: f"{key} = {number(value)}")
    stops = sorted(set(tried)) if is_numeric else list(dict.fromkeys(map(stop_of, tried)))
    lines: dict[tuple[str, Text], list[tuple[int | None, str]]] = {}
    for method, competitor in report.competitors.items():
        stop = stops.index(stop_of(competitor.columns[key])) if key in competitor.columns else None
        lines.setdefault((competitor.variant.name, report.label(method, without=[key])), []).append((stop, method))
    looks = appearances([report.competitors[members[0][1]] for members in lines.values()])
    for cell in report.every_cell:
        series = [
            Series(label, look, [Point(stop, cell, method) for stop, method in sorted(members)])
            for ((_, label), members), look in zip(lines.items(), looks, strict=True)
        ]
        yield from _panels(report, [cell], (), report.metrics, stops=stops, series=series, key=key, axis_label=key)


def _tried(report: ScenarioReport, parameter: str) -> list[Any]:
    return [c.columns[parameter] for c in report.scenario.competitors if parameter in c.columns]


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)
