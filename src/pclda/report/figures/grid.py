"""The row and column of each panel, where the swept keys lay them out."""

from pclda.report.figures.arrangement import Panel
from pclda.report.scenario_report import ScenarioReport

#: Stands among the keys for the panel's metric.
_METRIC = None
#: Unless `columns` asks for more.
_USUAL_COLUMNS, _MOST_COLUMNS = 4, 6

_Keys = list[str | None]


def grid_places(report: ScenarioReport, panels: list[Panel], room: int | None) -> list[tuple[int, int]] | None:
    """Each panel's (row, column), or None if the panels should simply follow each other.

    `room` is how many columns a set width allows. It does not limit those that the config asks for.
    """
    rows, columns = report.plot.rows, report.plot.columns
    keys = [key for key in report.scenario.swept if key not in (rows, columns) and _count(panels, [key]) > 1]
    most = min(room or _MOST_COLUMNS, _MOST_COLUMNS)
    if columns:
        across: _Keys = [columns]
    elif rows:
        choices: list[_Keys] = [[_METRIC, *keys], [*keys], [_METRIC], []]
        across = next(choice for choice in choices if _count(panels, choice) <= most)
    elif not (across := _default_columns(report, panels, keys, most)):
        return None
    down = [key for key in (_METRIC, *keys, *([rows] if rows else [])) if key not in across]
    places = list(zip(_ranks(panels, down), _ranks(panels, across), strict=True))
    is_full = _count(panels, down) * _count(panels, across) == len(panels)
    return places if rows or columns or is_full else None


def _default_columns(report: ScenarioReport, panels: list[Panel], keys: list[str], most: int) -> _Keys:
    """The last keys, so that a 2 × 2 × 2 design has two rows of four. Empty where no grid is called for."""
    facets = _count(panels, [*keys])
    if len(keys) < 2 or report.plot.kind == "nested_loop" or (facets <= _USUAL_COLUMNS and facets < len(panels)):
        return []
    choices: list[_Keys] = [[*keys[first:]] for first in range(1, len(keys))]
    choices = [choice for choice in choices if _count(panels, choice) <= min(most, _USUAL_COLUMNS)]
    choices += [[key] for key in reversed(keys) if _count(panels, [key]) <= most]
    return choices[0] if choices else []


def _count(panels: list[Panel], keys: _Keys) -> int:
    """How many combinations of their values there are."""
    return max(_ranks(panels, keys)) + 1


def _ranks(panels: list[Panel], keys: _Keys) -> list[int]:
    """For each panel, the place of its values among all the panels'. The last key changes fastest."""
    first_seen: dict[tuple[str | None, str], int] = {}

    def order(panel: Panel, key: str | None) -> int:
        value = panel.metric if key is None else repr(panel.position.get(key))
        return first_seen.setdefault((key, value), len(first_seen))

    combinations = [tuple(order(panel, key) for key in keys) for panel in panels]
    rank = {combination: at for at, combination in enumerate(sorted(set(combinations)))}
    return [rank[combination] for combination in combinations]
