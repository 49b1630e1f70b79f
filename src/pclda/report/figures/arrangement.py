"""Decide which panels a figure has, what lies along the axis of each, and which means it shows there."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from pclda.report.appearance import MAX_LINES, appearances, line_appearances, with_distinct_markers
from pclda.report.figures.gap_panel import gap_panels
from pclda.report.figures.panel import (
    HeatMap,
    LineValue,
    Loop,
    MeanPoint,
    Panel,
    Series,
    are_numbers,
    in_order,
    without,
)
from pclda.report.scenario_report import ScenarioReport
from pclda.report.text import Text, joined, spans
from pclda.results.rates import BOUNDED_METRIC
from pclda.wording import number


def arrange(report: ScenarioReport) -> list[Panel]:
    """Return the panels in reading order. `grid` later gives each its row and its column."""
    if report.plot.kind == "gap":
        return gap_panels(report)
    if report.plot.kind == "heatmap":
        return list(_heat_maps(report))
    return list(_Arrangement(report).panels())


def _groups(report: ScenarioReport, cells: Sequence[int], varying: Collection[str]) -> list[list[int]]:
    """Split the cells into groups whose members differ only in the keys `varying`."""
    groups: dict[str, list[int]] = {}
    for cell in cells:
        groups.setdefault(repr(without(report.positions[cell], varying)), []).append(cell)
    return list(groups.values())


def _methods_along(report: ScenarioReport, parameters: Collection[str]) -> list[tuple[Text, list[str]]]:
    """Group the variants that differ only in these parameters. Return each group's label and its variants."""
    groups: dict[tuple[str, Text], list[str]] = {}
    for variant, competitor in report.competitors.items():
        groups.setdefault((competitor.variant.name, report.label(variant, without=parameters)), []).append(variant)
    return [(label, variants) for (_, label), variants in groups.items()]


def _parameter_values(report: ScenarioReport, parameter: str) -> list[Any]:
    return in_order([c.columns[parameter] for c in report.scenario.competitors if parameter in c.columns])


def _heat_maps(report: ScenarioReport) -> Iterator[HeatMap]:
    x, y = along = str(report.plot.x), str(report.plot.y)

    def ticks(key: str, cells: list[int]) -> list[Any]:
        if key in report.scenario.swept:
            return in_order([report.positions[cell].get(key) for cell in cells])
        return _parameter_values(report, key)

    methods = _methods_along(report, along)
    versus = [label for label, (first, *_) in methods if report.competitors[first].variant.name == report.plot.versus]
    for metric in report.metrics:
        for cells in _groups(report, report.every_cell, along):
            position = without(report.positions[cells[0]], along)
            for label, variants in methods:
                if report.competitors[variants[0]].variant.name == report.plot.versus:
                    continue
                yield HeatMap(
                    title=joined(", ", [joined(" minus ", [label, *versus]), report.setting(position)]),
                    metric=metric,
                    ticks=ticks(x, cells),
                    y_ticks=ticks(y, cells),
                    along=along,
                    position=position,
                    method=label,
                    own_cells=cells,
                    variants=variants,
                )


class _Arrangement:
    """This arranges the figures that have one axis for the cells: means, boxes, rates and nested loops."""

    def __init__(self, report: ScenarioReport) -> None:
        self.report, self.plot, scenario = report, report.plot, report.scenario
        #: The swept keys that have not been given to the rows, the columns or the lines.
        self.free = [key for key in scenario.swept if key not in (self.plot.rows, self.plot.columns, self.plot.lines)]
        self.x = self.plot.x or self._default_x()
        # The variants of a method have a line each anyway, so `lines` matters only if it names a key of the cells.
        lines = self.plot.lines or self._default_lines()
        self.lines = [key for key in scenario.swept if key == lines]
        self.free = [key for key in self.free if key not in self.lines]
        self.methods = _methods_along(report, [str(self.x)] if self._has_parameter_on_axis else [])

    @property
    def _has_parameter_on_axis(self) -> bool:
        return self.x in self.report.scenario.swept_parameters and self.x not in self.report.scenario.swept

    def panels(self) -> Iterator[Panel]:
        report = self.report
        if self.plot.rates:
            (whole, *_) = self._along_key(report.every_cell, str(self.x))
            for series in whole.series:
                yield replace(whole, title=series.label, metric=BOUNDED_METRIC, series=[series])
            return
        for cells in _groups(report, report.every_cell, [*self.free, *self.lines]):
            if self.plot.kind == "nested_loop":
                yield from self._nested_loop(cells)
            elif self._has_parameter_on_axis:
                yield from self._along_parameter(cells, str(self.x))
            elif self.x:
                yield from self._along_key(cells, self.x)
            elif self.free and report.cells_are_comparable:
                yield from self._list_of_names(cells, self.free)
            else:
                yield from self._list_of_methods(cells)

    def _default_x(self) -> str | None:
        """Return the key that gives the fewest panels, and prefer one whose values are numbers."""
        report, parameters = self.report, self.report.scenario.swept_parameters
        if not self.free:
            return next((key for key in parameters if are_numbers(_parameter_values(report, key))), None)
        common = [key for key in self.free if all(key in position for position in report.positions)]
        panels = {key: len(_groups(report, report.every_cell, [key])) for key in common}
        useful = [key for key in common if panels[key] < len(report.positions)]
        numeric = [key for key in useful if are_numbers(report.values_of(key))]
        return min(numeric or (useful if report.cells_are_comparable else []), key=panels.__getitem__, default=None)

    def _default_lines(self) -> str | None:
        """Return a key whose values get a line each. Only a figure of one method has such a key by default."""
        report = self.report
        is_plain = self.plot.kind == "mean" and not (self.plot.rates or report.published)
        has_numeric_axis = self.x in self.free and are_numbers(report.values_of(str(self.x)))
        if len(report.methods) > 1 or not (is_plain and has_numeric_axis and report.cells_are_comparable):
            return None
        for key in self.free:
            values = report.values_of(key)
            is_crossed = len(_groups(report, report.every_cell, [key])) < len(report.positions)
            if key != self.x and is_crossed and None not in values and len(in_order(values)) <= MAX_LINES:
                return key
        return None

    def _along_key(self, part: Sequence[int], key: str) -> Iterator[Panel]:
        report, values = self.report, self.report.values_of(key)
        along, label = self._keys_behind(key), report.axis_label(key)
        groups = _groups(report, part, [*along, *self.lines])
        # In a union of grids the other keys may move with this one, as when p grows with n. They then share the axis.
        has_one_tick_each = all(len(in_order([values[cell] for cell in cells])) == 1 for cells in groups)
        if has_one_tick_each and not are_numbers([values[cell] for cell in part]):
            yield from self._list_of_names(part, self.free)
            return
        places = {(values[cell], self._line_of(cell)) for cell in part} if has_one_tick_each else ()
        if len(groups) > 1 and len(places) == len(part):
            others = joined(" and ", [report.key_name(other) for other in self.free if other not in along])
            groups, along, label = [list(part)], self.free, spans(label, ", with ", others, " as in the table")
        for cells in groups:
            if are_numbers([values[cell] for cell in cells]):
                yield from self._panels(cells, [values[c] for c in cells], along, key=key, axis_label=label)
            else:
                yield from self._list_of_names(cells, along)

    def _keys_behind(self, key: str) -> list[str]:
        """Return the swept keys that move along the axis if it shows `key`, which may follow from other keys."""
        sources = [source for source in self.report.scenario.quantity(key).follows if source in self.free]
        if key in self.free or not sources:
            return [key]
        # If the key follows from several that are crossed, the others make panels, or the line would run to and fro.
        values = {source: self.report.values_of(source) for source in sources}
        common = [source for source in sources if None not in values[source]]
        return [max(common, key=lambda source: len(in_order(values[source])))] if common else sources

    def _list_of_names(self, cells: Sequence[int], keys: list[str]) -> Iterator[Panel]:
        return self._panels(cells, [self._name(cell, keys) for cell in cells], keys)

    def _list_of_methods(self, part: Sequence[int]) -> Iterator[Panel]:
        for cell in part:
            series = self._series([cell], lambda _, variant: self.report.methods.index(variant))
            ticks = [label for label, _ in self.methods]
            yield from self._for_each_metric([cell], [], ticks=ticks, series=series, lists_methods=True)

    def _along_parameter(self, part: Sequence[int], key: str) -> Iterator[Panel]:
        report, values = self.report, _parameter_values(self.report, key)
        ticks = values if are_numbers(values) else [spans(report.key_name(key), f" = {number(v)}") for v in values]

        def tick_of(_: int, variant: str) -> int | None:
            columns = report.competitors[variant].columns
            return values.index(columns[key]) if key in columns else None

        for cells in _groups(report, part, self.lines):
            series, label = self._series(cells, tick_of), report.axis_label(key)
            yield from self._for_each_metric(cells, [key], ticks=ticks, series=series, key=key, axis_label=label)

    def _nested_loop(self, cells: Sequence[int]) -> Iterator[Panel]:
        """Nest the keys in the order of the table's columns, but with `x` as the innermost."""
        positions, values = self.report.positions, {}
        for key in sorted(self.free, key=lambda key: key == self.plot.x):
            values[key] = in_order([positions[cell][key] for cell in cells if key in positions[cell]])

        def level(cell: int, key: str) -> int | None:
            return values[key].index(positions[cell][key]) if key in positions[cell] else None

        cells, loops = sorted(cells, key=lambda cell: [level(cell, key) or 0 for key in values]), []
        for key in filter(values.get, values):
            levels = [level(cell, key) for cell in cells]
            names: list[Text] = [number(value, 15) for value in values[key]]
            if key in self.report.keys_with_cautions:
                names = [self._name(cells[levels.index(at)], [key]) for at in range(len(names))]
            loops.append(Loop(spans(self.report.key_name(key), ": ", joined(", ", names)), levels))
        return self._panels(cells, range(len(cells)), self.free, loops=loops)

    def _panels(self, cells: Sequence[int], places: Sequence[Any], along: list[str], **fields: Any) -> Iterator[Panel]:
        """Yield a panel for each metric, in which cells[i] stands at the number or the name places[i]."""
        ticks = in_order(places)
        tick_of = {cell: ticks.index(place) for cell, place in zip(cells, places, strict=True)}
        series = self._series(cells, lambda cell, _: tick_of[cell])
        return self._for_each_metric(cells, along, ticks=ticks, series=series, **fields)

    def _for_each_metric(self, cells: Sequence[int], along: list[str], **fields: Any) -> Iterator[Panel]:
        report, varying = self.report, [*along, *self.lines]
        position = without(report.positions[cells[0]], varying)
        for metric in report.metrics:
            is_one_data_set = report.keys_with_cautions.isdisjoint(varying)
            cautions = report.cautions(cells[0], [report.unit(metric)]) if is_one_data_set else ""
            title = spans(report.setting(position), cautions)
            yield Panel(title=title, metric=metric, along=along, position=position, **fields)

    def _series(self, cells: Sequence[int], tick_of: Callable[[int, str], int | None]) -> list[Series]:
        """Return a series for each method and each value of `lines`. `tick_of(cell, variant)` places a point."""
        report, found = self.report, []
        is_only_method, lines = len(self.methods) == 1, self._line_values()
        styles = appearances([report.competitors[variants[0]] for _, variants in self.methods])
        if self.lines:  # the dashes then show the value of that key, so the markers alone must tell the methods apart
            styles = with_distinct_markers(styles)
        for (label, variants), appearance in zip(self.methods, styles, strict=True):
            for value, line in lines.items():
                own = [cell for cell in cells if self._line_of(cell) == value]
                points = [MeanPoint(tick_of(cell, variant), cell, variant) for cell in own for variant in variants]
                if points:
                    found.append(Series(label, appearance, sorted(points), line, is_only_method))
        return found

    def _line_of(self, cell: int) -> str:
        return number(self.report.positions[cell].get(self.lines[0]), 15) if self.lines else ""

    def _line_values(self) -> dict[str, LineValue | None]:
        """Return the entry in the legend for each result of `_line_of`."""
        if not self.lines:
            return {"": None}
        values = self.report.values_of(self.lines[0])
        cells = [values.index(value) for value in in_order(values)]
        styles = line_appearances(len(cells), is_coloured=len(self.methods) == 1)
        return {
            self._line_of(cell): LineValue(self._name(cell, self.lines), appearance)
            for cell, appearance in zip(cells, styles, strict=True)
        }

    def _name(self, cell: int, keys: list[str]) -> Text:
        """Return the values that a cell has for these keys, as in "n = 100, p = 300"."""
        report = self.report
        name = spans(report.setting({key: value for key, value in report.positions[cell].items() if key in keys}))
        names_data_set = not report.keys_with_cautions.isdisjoint(keys)
        cautions = report.cautions(cell, map(report.unit, report.metrics)) if names_data_set else ""
        return spans(name or spans("without ", joined(" and ", [report.key_name(key) for key in keys])), cautions)
