"""Published means beside ours: those of the slides, or of any paper whose table the user has typed in."""

import json
import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from pclda.config.bundle import SLIDES_TABLES
from pclda.errors import InputError, abridge, suggest
from pclda.results.published_file import PublishedRow, read_published
from pclda.results.results import Estimate, Results
from pclda.study.scenario import Scenario

#: Wide enough that some 50 comparisons of equal means all pass, 98 times in 100.
AGREEMENT_LIMIT = 3.5

#: Columns that say nothing of the cell, unless it has a key of that name. With most, a summary.csv serves as a table.
_NO_KEYS = {"block", "source", "note", "notes", "comment", "cell", "variant", "mcse", "failed", "warned"}
_NO_KEYS |= {"median", "q1", "q3", "low", "high", "minus_majority", "p_majority"}


@dataclass(frozen=True)
class Comparison:
    scenario: str
    cell: int
    #: The values that name the cell.
    columns: dict[str, Any]
    method: str
    metric: str
    published: float
    #: NaN if the file gives only the standard error.
    published_sd: float
    published_mcse: float
    ours: Estimate

    @property
    def z(self) -> float:
        gap, error = self.ours.mean - self.published, math.hypot(self.published_mcse, self.ours.mcse)
        if error == 0:
            return 0.0 if math.isclose(self.ours.mean, self.published) else math.copysign(math.inf, gap)
        return gap / error

    @property
    def agrees(self) -> bool:
        return abs(self.z) <= AGREEMENT_LIMIT


class _Match(NamedTuple):
    """What a row speaks of in one scenario. If that is nothing, `obstacle` says why."""

    row: PublishedRow
    #: Each (cell, variant, metric).
    targets: list[tuple[int, str, str]]
    obstacle: str = ""

    @property
    def block(self) -> str:
        return self.row.keys.get("block", "")


def table_path(name: str) -> Path:
    """The file of one of the slides' tables, or else the user's own."""
    return Path(__file__).with_name("published_tables") / f"{name}.csv" if name in SLIDES_TABLES else Path(name)


def check_table(name: str, scenario: Scenario) -> None:
    """Raises an InputError if the file cannot be read, or if it is unclear what its rows speak of."""
    path, matches = table_path(name), _matches(name, scenario)
    if name in SLIDES_TABLES:  # which the user cannot mend
        return
    if not any(match.targets for match in matches):
        first = matches[0]
        raise InputError(f"{path}: no row matches the scenario {scenario.name}. Row {first.row.line}: {first.obstacle}")
    taken: dict[tuple[str, tuple[int, str, str]], int] = {}
    for match in (match for match in matches if match.targets):
        row, place = match.row, f"{path}, row {match.row.line}"
        if len(match.targets) > 1:
            raise InputError(f"{place}: {_why_ambiguous(scenario, match.targets)}")
        if (earlier := taken.setdefault((match.block, match.targets[0]), row.line)) != row.line:
            raise InputError(f"{place}: row {earlier} has the same cell, method and metric")
        least, most = scenario.metrics[match.targets[0][2]].bounds
        if not least <= row.mean <= most:
            cure = f"; write a percentage as {row.mean:g}%, and its sd or se likewise" if most == 1 < row.mean else ""
            raise InputError(f"{place}: {row.metric} lies from {least:g} to {most:g}, and `mean` is {row.mean:g}{cure}")


def compare(results: Results, name: str) -> list[Comparison]:
    """The scenario's means whose cell, method and metric the published table has."""
    matches, scenario = _matches(name, results.scenario), results.scenario
    # A table may have a cell twice, from separate runs. It is taken from the block that the scenario follows.
    sizes = Counter(match.block for match in matches if match.targets)
    chosen: dict[tuple[int, str, str], PublishedRow] = {}
    for match in sorted(matches, key=lambda match: -sizes[match.block]):
        chosen |= {target: match.row for target in match.targets if target not in chosen}
    comparisons = []
    for (at, method, metric), ours in results.estimates.items():
        if row := chosen.get((at, method, metric)):
            own = scenario.cells[at].columns
            keys = [key for heading in row.keys if (key := _spelling(heading, own))]
            columns = {key: own[key] for key in (own if results.is_real else keys)}
            comparisons.append(Comparison(results.name, at, columns, method, metric, row.mean, row.sd, row.se, ours))
    return comparisons


def notices(scenarios: Sequence[tuple[Results, str]]) -> list[str]:
    """Of scenarios with their tables: the rows that were compared with nothing in any of them."""
    lines = []
    for name in dict.fromkeys(name for _, name in scenarios):
        matched: set[int] = set()
        missed: dict[int, _Match] = {}
        for results in (results for results, its_table in scenarios if its_table == name):
            matches = _matches(name, results.scenario)
            hits = [match for match in matches if any(target in results.estimates for target in match.targets)]
            if not hits:
                lines.append(f"warning: no row of {results.name} matches its published table")
            blocks = {match.block for match in hits}
            matched |= {match.row.line for match in hits}
            missed = {match.row.line: match for match in matches if match.block in blocks} | missed
        # A scenario may well cover a part of one of the slides' tables.
        if name not in SLIDES_TABLES and (rest := sorted(missed.keys() - matched)):
            why = missed[rest[0]].obstacle or "the method has no such metric"
            rows = f"row {rest[0]} matches" if len(rest) == 1 else f"rows {abridge(map(str, rest))} match"
            lines.append(
                f"warning: in the published table {Path(name).name}, {rows} nothing that was run. Row {rest[0]}: {why}"
            )
    return lines


def as_records(comparisons: list[Comparison]) -> list[dict[str, Any]]:
    """The rows of published.csv, for simulated and real cells alike: what names the cell first, then the numbers."""
    blank = dict.fromkeys(column for comparison in comparisons for column in comparison.columns)
    return [
        {"scenario": c.scenario, **blank, **c.columns, "method": c.method, "metric": c.metric}
        | {"published": c.published, "published_sd": c.published_sd, "published_se": c.published_mcse}
        | {"ours": c.ours.mean, "ours_sd": c.ours.sd}
        | {"mcse": c.ours.mcse, "replicates": c.ours.replicates, "z": c.z, "agrees": c.agrees}
        for c in comparisons
    ]


def _matches(name: str, scenario: Scenario) -> list[_Match]:
    keys = list(dict.fromkeys(key for cell in scenario.cells for key in cell.values))
    names = [name for c in scenario.competitors for name in (c.variant.name, c.title)]
    parameters = scenario.swept_parameters

    @cache
    def cells_with(key: str, text: str) -> set[int]:
        # An empty field is a key that the cell was not given, as in our own files.
        cells = enumerate(scenario.cells)
        return {at for at, cell in cells if _equals((cell.values if text else cell.columns).get(key), text)}

    def match(row: PublishedRow) -> _Match:
        method, metric = _spelling(row.method, names), _spelling(row.metric, scenario.metrics)
        if method is None:
            return _Match(row, [], f"the scenario has no method {row.method!r}; {suggest(row.method, names)}")
        if metric is None:
            cure = f"list it under `metrics`, or {suggest(row.metric, scenario.metrics)}"
            return _Match(row, [], f"the scenario does not compute {row.metric!r}; {cure}")
        cells = set(range(len(scenario.cells)))
        competitors = [c for c in scenario.competitors if method in (c.variant.name, c.title)]
        for heading, text in row.keys.items():
            key = _spelling(heading, [*keys, *parameters])
            if key is None and text and heading.lower() not in _NO_KEYS:
                return _Match(row, [], f"the column `{heading}` is no key; {suggest(heading, [*keys, *parameters])}")
            if key in parameters:
                competitors = [c for c in competitors if _equals(c.columns.get(key), text)]
            elif key is not None:
                cells &= cells_with(key, text)
            if not (cells and competitors):
                others = " with the row's other values" if key in keys and cells_with(key, text) else ""
                return _Match(row, [], f"the scenario has no {key} = {text or '(empty)'}{others}")
        return _Match(row, list(product(sorted(cells), [c.title for c in competitors], [metric])))

    return list(map(match, read_published(table_path(name))))


def _why_ambiguous(scenario: Scenario, targets: list[tuple[int, str, str]]) -> str:
    competitors = {c.title: c for c in scenario.competitors}
    values: list[Mapping[str, Any]] = [{**scenario.cells[at].columns, **competitors[v].columns} for at, v, _ in targets]
    keys = [key for key in values[0] if any(other[key] != values[0][key] for other in values)]
    return (
        f"it fits {len(targets)} of the means of {scenario.name}; add a column for {abridge(keys or ['the variant'])}"
    )


def _spelling(word: str, known: Collection[str]) -> str | None:
    """The known word that this is. Letter case counts only between two that differ in nothing else."""
    return word if word in known else next((other for other in known if other.lower() == word.lower()), None)


def _equals(value: Any, text: str) -> bool:
    if value is None or isinstance(value, str | bool):
        return str("" if value is None else value).lower() == text.lower()
    try:
        return math.isclose(value, float(text)) if isinstance(value, int | float) else value == json.loads(text)
    except ValueError:
        return False
