"""Tidy frames as a scenario's CSV files."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pclda.files import write_csv
from pclda.study.scenario import Scenario

#: Rows become Python objects this many at a time.
_ROWS = 20_000


def write_table(
    path: Path, scenario: Scenario, methods: int, columns: Sequence[str], frames: Iterable[pd.DataFrame]
) -> None:
    """Every row starts with its cell's values and its methods, and ends with the ids of those.

    The frames' index has the level `cell`, and for as many `methods` as a row names, `competitor` and `versus`.
    A column that a frame lacks is left empty.
    """
    cells, swept = scenario.cells, scenario.swept_parameters
    #: Each column that names a row: its heading, the level that it follows from, and its value at each place.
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
        own = [frame[c].to_numpy(object, na_value=None) if c in frame else [None] * len(frame) for c in columns]
        return zip(*named[: len(before)], *own, *named[len(before) :], strict=True)

    header = [*(heading for heading, _, _ in before), *columns, *(heading for heading, _, _ in after)]
    parts = (frame.iloc[start : start + _ROWS] for frame in frames for start in range(0, len(frame), _ROWS))
    write_csv(path, header, (row for part in parts for row in rows(part)))


def whole_where_possible(column: pd.Series) -> pd.Series:
    """So that 5.0 is written as 5."""
    return column.astype(object).mask(column % 1 == 0, column.fillna(0).astype(int).astype(object))


def _plain(value: Any) -> Any:
    """A list or a mapping of the config goes into its column as JSON."""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value
