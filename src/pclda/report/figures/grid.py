"""Give each panel its row and its column, if the swept keys form a grid."""

from enum import Enum

from pclda.report.figures.panel import Panel
from pclda.report.scenario_report import ScenarioReport

#: A grid has no more columns than this, unless `plot.columns` asks for them.
_USUAL_COLUMNS, _MOST_COLUMNS = 4, 6


class _Other(Enum):
    """Panels may differ in these two things, as well as in their swept keys."""

    METRIC = "metric"
    METHOD = "method"


_Keys = list[str | _Other]


def grid_places(report: ScenarioReport, panels: list[Panel], room: int | None) -> list[tuple[int, int]] | None:
    """Return the (row, column) of each panel, or None if the panels should simply follow each other.

    `room` is the number of columns that fit into `plot.width`. It does not limit `plot.columns`.
    """
    rows, columns = report.plot.rows, report.plot.columns
    candidates: _Keys = [*report.scenario.swept, _Other.METHOD]
    keys = [key for key in candidates if key not in (rows, columns) and _count(panels, [key]) > 1]
    most = min(room or _MOST_COLUMNS, _MOST_COLUMNS)
    across: _Keys
    if columns:
        across = [columns]
    elif rows:
        choices: list[_Keys] = [[_Other.METRIC, *keys], keys, [_Other.METRIC], []]
        across = next(choice for choice in choices if _count(panels, choice) <= most)
    elif _Other.METHOD in keys and _count(panels, [_Other.METHOD]) <= min(most, _USUAL_COLUMNS - 1):
        across = [_Other.METHOD]
    else:
        across = _default_columns(report, panels, keys, most)
        if not across:
            return None
    down = [key for key in (_Other.METRIC, *keys, *([rows] if rows else [])) if key not in across]
    places = list(zip(_ranks(panels, down), _ranks(panels, across), strict=True))
    is_full = _count(panels, down) * _count(panels, across) == len(panels)
    return places if rows or columns or is_full else None


def _default_columns(report: ScenarioReport, panels: list[Panel], keys: _Keys, most: int) -> _Keys:
    """Return the last keys, so that a 2 × 2 × 2 design has two rows of four. The list is empty if no grid is needed."""
    settings = _count(panels, keys)
    has_few_settings_of_several_metrics = settings <= _USUAL_COLUMNS and settings < len(panels)
    if len(keys) < 2 or report.plot.kind == "nested_loop" or has_few_settings_of_several_metrics:
        return []
    choices = [keys[first:] for first in range(1, len(keys))]
    choices = [choice for choice in choices if _count(panels, choice) <= min(most, _USUAL_COLUMNS)]
    choices += [[key] for key in reversed(keys) if _count(panels, [key]) <= most]
    return choices[0] if choices else []


def _count(panels: list[Panel], keys: _Keys) -> int:
    """Return how many combinations of values the panels have for these keys."""
    return max(_ranks(panels, keys)) + 1


def _ranks(panels: list[Panel], keys: _Keys) -> list[int]:
    """Return the rank of each panel's combination of values. The last key changes fastest."""
    first_seen: dict[tuple[str | _Other, str], int] = {}

    def order(panel: Panel, key: str | _Other) -> int:
        value = getattr(panel, key.value) if isinstance(key, _Other) else panel.position.get(key)
        return first_seen.setdefault((key, repr(value)), len(first_seen))

    combinations = [tuple(order(panel, key) for key in keys) for panel in panels]
    rank = {combination: at for at, combination in enumerate(sorted(set(combinations)))}
    return [rank[combination] for combination in combinations]
