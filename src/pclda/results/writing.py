"""Write data frames as a scenario's CSV files, with the values of the cell and the method in each row."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pclda.files import rounded, write_csv
from pclda.results.curves import CurvePoint
from pclda.study.columns import free_name
from pclda.study.scenario import Scenario

#: This many rows are turned into Python objects at a time, which bounds the memory.
_ROWS = 20_000


def write_table(
    path: Path, scenario: Scenario, methods: int, columns: Sequence[str], frames: Iterable[pd.DataFrame]
) -> None:
    """Write the frames as one file. Each row starts with its cell's values and its methods, and ends with their ids.

    A row names 0, 1 or 2 `methods`. The frames' index has the level `cell`, and then `competitor` and `versus`.
    A column that a frame lacks is left empty.
    """
    cells, swept = scenario.cells, scenario.swept_parameters
    # A column that names a row has a heading, a level of the index, and a value for each position in that level.
    before = [(key, "cell", [cell.columns[key] for cell in cells]) for key in cells[0].columns]
    after = [("cell", "cell", [cell.id for cell in cells])]
    for level, name, prefix in [("competitor", "method", ""), ("versus", "versus", "versus_")][:methods]:
        before.append((name, level, [c.variant.name for c in scenario.competitors]))
        before += [(prefix + key, level, [c.columns.get(key) for c in scenario.competitors]) for key in swept]
        if swept:
            after.append((f"{prefix}variant", level, [c.title for c in scenario.competitors]))
    names = [(level, np.array(list(map(_plain, values)), dtype=object)) for _, level, values in before + after]

    def rows(frame: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
        named = [values[frame.index.get_level_values(level)] for level, values in names]
        own = [_as_written(frame[column]) if column in frame else [None] * len(frame) for column in columns]
        return zip(*named[: len(before)], *own, *named[len(before) :], strict=True)

    header = [*(heading for heading, _, _ in before), *columns, *(heading for heading, _, _ in after)]
    parts = (frame.iloc[start : start + _ROWS] for frame in frames for start in range(0, len(frame), _ROWS))
    write_csv(path, header, (row for part in parts for row in rows(part)))


def write_curves(path: Path, scenario: Scenario, points: list[CurvePoint]) -> None:
    """Write curves.csv, whose columns follow those of summary.csv."""
    competitors, swept = {c.title: c for c in scenario.competitors}, scenario.swept_parameters
    keys = [free_name(key, {"curve", "value"}, "model") for key in scenario.cells[0].columns]
    parameters = [free_name(key, {"curve", "value"}, "method") for key in swept]
    header = [*keys, "curve", "method", *parameters, "metric", "value", "note", "cell"]
    rows = []
    for point in points:
        assert point.cell is not None
        cell, competitor = scenario.cells[point.cell], competitors.get(point.variant or "")
        method: list[Any] = [None] * (1 + len(swept))
        if competitor:
            method = [competitor.variant.name, *map(competitor.columns.get, swept)]
        value = None if np.isnan(point.value) else rounded(point.value)
        row = [*cell.columns.values(), point.curve.name, *method, point.metric, value, point.note, cell.id]
        rows.append(list(map(_plain, [*row, point.variant] if swept else row)))
    write_csv(path, [*header, "variant"] if swept else header, rows)


def _as_written(column: pd.Series) -> list[Any]:
    """Return a column's values with their numbers rounded, and with None for a missing value."""
    return [rounded(value) if isinstance(value, float) else value for value in column.to_numpy(object, na_value=None)]


def whole_where_possible(column: pd.Series) -> pd.Series:
    """Return a column in which 5.0 is the integer 5, so that it is written without a decimal point."""
    return column.astype(object).mask(column % 1 == 0, column.fillna(0).astype(int).astype(object))


def _plain(value: Any) -> Any:
    """Return a value of the config as its column has it. A list or a mapping is written as JSON."""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value
