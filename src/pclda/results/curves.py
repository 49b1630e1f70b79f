"""Evaluate a scenario's theoretical curves: at its cells for curves.csv, and between them for its figure."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product
from numbers import Real
from typing import Any

import numpy as np

from pclda.config.formula import is_number, parse
from pclda.errors import reason_for
from pclda.study.curve import Curve
from pclda.study.parts import computed_params
from pclda.study.scenario import Cell, Competitor, Scenario
from pclda.study.signature import arguments_of

#: About this many points lie on a line, and along each side of a heat map.
_POINTS_ON_A_LINE, _POINTS_ON_A_SIDE = 80, 24


@dataclass(frozen=True)
class CurvePoint:
    """One value of a curve. Where the curve has none, `value` is NaN and `note` says why."""

    curve: Curve
    #: The competitor's title, if the curve depends on the method. Along a swept parameter, it is the nearest below.
    variant: str | None
    metric: str
    #: The position of the cell among the scenario's, or None for a point between the cells.
    cell: int | None
    #: The swept keys, and every value at this point: also the keys tied by formulas, and the swept parameters.
    position: Mapping[str, Any]
    values: Mapping[str, Any]
    value: float
    note: str = ""


def trace_curves(scenario: Scenario, along: Sequence[str] = ()) -> list[CurvePoint]:
    """Return the points of all curves at the cells, and on a fine grid along these swept keys or parameters."""
    keys = [key for key in along if key in scenario.swept]
    count = _POINTS_ON_A_LINE if len(along) == 1 else _POINTS_ON_A_SIDE
    places: list[tuple[int | None, Cell]] = [*enumerate(scenario.cells)]
    places += [(None, cell) for cell in _cells_between(scenario, keys, count)]
    points = []
    for curve in scenario.curves:
        for competitor, is_simulated in _competitors_of(curve, scenario, along, count):
            for at, cell in places:
                points += _points(curve, competitor, at if is_simulated else None, cell)
    return points


def why_empty(scenario: Scenario, points: list[CurvePoint]) -> Iterator[str]:
    """Yield a message for each curve that lacks a value in some cell, with the first reason."""
    for curve in scenario.curves:
        own = [point for point in points if point.curve == curve]
        empty = [point for point in own if point.note]
        # The prediction does not cover every method, which is worth a message only if it covers none.
        if empty and (len(empty) == len(own) or not curve.is_predicted_risk):
            extent = "has no value" if len(empty) == len(own) else f"lacks {len(empty):,} of its {len(own):,} values"
            yield f"warning: in {scenario.name}, the curve {curve.name} {extent}: {empty[0].note}"


def _competitors_of(
    curve: Curve, scenario: Scenario, along: Sequence[str], count: int
) -> Iterator[tuple[Competitor | None, bool]]:
    """Yield each competitor for which the curve has a line, and whether the scenario simulates that competitor."""
    needed = set(curve.needs()) & set(scenario.swept_parameters)
    if not curve.is_predicted_risk and not needed:
        yield None, True
        return
    competitors = [c for c in scenario.competitors if needed <= c.columns.keys()]
    yield from ((competitor, True) for competitor in competitors)
    for column in along:
        series: dict[str, list[Competitor]] = {}
        for competitor in competitors:
            if is_number(competitor.columns.get(column)):
                others = [competitor.variant.name, *(v for key, v in competitor.columns.items() if key != column)]
                series.setdefault(repr(others), []).append(competitor)
        between = [new for members in series.values() for new in _competitors_between(members, column, count)]
        yield from ((competitor, False) for competitor in between)
        competitors += between


def _competitors_between(members: list[Competitor], column: str, count: int) -> Iterator[Competitor]:
    ordered = sorted(members, key=lambda competitor: competitor.columns[column])
    for below, above in pairwise(ordered):
        parameter = dict(zip(below.columns, below.variant.swept, strict=True))[column]
        for value in _values_between(below.columns[column], above.columns[column], count // len(members)):
            variant = replace(below.variant, params={**below.variant.params, parameter: value})
            yield replace(below, variant=variant, columns={**below.columns, column: value})


def _cells_between(scenario: Scenario, keys: list[str], count: int) -> Iterator[Cell]:
    """Yield cells on a fine grid along these keys, for each combination of the other swept keys."""
    groups: dict[str, list[Cell]] = {}
    for cell in scenario.cells:
        if keys and all(is_number(cell.position.get(key)) for key in keys):
            groups.setdefault(repr([item for item in cell.position.items() if item[0] not in keys]), []).append(cell)
    for cells in groups.values():
        simulated = {tuple(cell.position[key] for key in keys) for cell in cells}
        axes = []
        for values in map(sorted, map(set, zip(*simulated, strict=True))):
            steps = count // len(values)
            axes.append(sorted({*values, *(x for pair in pairwise(values) for x in _values_between(*pair, steps))}))
        seen = set(simulated)
        for wanted in (wanted for wanted in product(*axes) if wanted not in simulated):
            # The nearest cell lends its formulas, which may differ between the grids of a union.
            nearest = min(cells, key=lambda c: sum(abs(c.position[k] - x) for k, x in zip(keys, wanted, strict=True)))
            moved = nearest.moved(dict(zip(keys, wanted, strict=True)), scenario)
            reached = tuple(moved.position[key] for key in keys) if moved else ()
            if moved and reached not in seen:  # a key that takes whole numbers has been rounded
                seen.add(reached)
                yield moved


def _values_between(low: float, high: float, count: int) -> list[float]:
    """Return `count` numbers strictly between two, evenly spaced on a logarithmic scale if both are positive."""
    return (np.geomspace if low > 0 else np.linspace)(float(low), float(high), count + 2)[1:-1].tolist()


def _points(curve: Curve, competitor: Competitor | None, at: int | None, cell: Cell) -> list[CurvePoint]:
    values, results, note = dict(cell.values), dict.fromkeys(curve.metrics, math.nan), ""
    try:
        params = computed_params(competitor.variant, values) if competitor else {}
        if competitor:
            values |= {
                column: params[key] for column, key in zip(competitor.columns, competitor.variant.swept, strict=True)
            }
        if curve.is_predicted_risk:
            assert competitor is not None
            results = cell.predicted_risks(competitor.base, params)
        else:
            results = {curve.metrics[0]: _value(curve, values)}
    except (Exception, SystemExit) as error:
        is_our_reason = isinstance(error, ValueError) and curve.function is None
        note = str(error) if is_our_reason else reason_for(error)
    variant = competitor.title if competitor else None
    return [CurvePoint(curve, variant, metric, at, cell.position, values, results[metric], note) for metric in results]


def _value(curve: Curve, values: Mapping[str, Any]) -> float:
    if curve.function is None:
        return float(parse(str(curve.formula)).value(values))
    function, arguments = curve.function.load(), arguments_of(curve.function)
    with curve.function.scope():
        result = function(**{key: values[key] for key in values if arguments.takes_any or key in arguments.names})
    if isinstance(result, np.ndarray) and result.size == 1:  # as `np.where` returns it
        result = result.item()
    if isinstance(result, bool) or not isinstance(result, Real) or not math.isfinite(result):
        raise ValueError(f"the function returned {result!r:.60}, and not a finite number")
    return float(result)
