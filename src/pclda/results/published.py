"""Compare our results with published ones: those of the slides, or of any paper whose table the user has typed in."""

import json
import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from statistics import NormalDist
from typing import Any, NamedTuple

from pclda.config.bundle import SLIDES_TABLES
from pclda.errors import InputError, abridge, suggest
from pclda.results.published_file import PublishedRow, read_published
from pclda.results.results import Estimate, Results
from pclda.study.columns import free_name
from pclda.study.scenario import Scenario

#: Two numbers agree if |z| is at most this. Then 50 comparisons of equal means all pass, 98 times in 100.
AGREEMENT_LIMIT = 3.5
#: A true gap of the size `detectable_gap` is found with this probability.
POWER = 0.8

#: Each of these errors has the same expectation as an exact risk, which has no noise from test points.
_EXACT_METRIC = {"test_error": "risk", "balanced_error": "balanced_risk"}

#: These columns are not read, unless the cell has a key of that name. Most are there so that a summary.csv can be read.
_NO_KEYS = {"block", "source", "note", "notes", "comment", "cell", "variant", "mcse", "failed", "warned"}
_NO_KEYS |= {"q1", "q3", "low", "high", "minus_majority", "p_majority"}


@dataclass(frozen=True)
class Comparison:
    """One published number beside ours."""

    scenario: str
    cell: int
    #: The values that name the cell.
    columns: dict[str, Any]
    method: str
    metric: str
    #: This is "mean" or "median".
    statistic: str
    published: float
    #: This is NaN if the file gives only the standard error.
    published_sd: float
    published_mcse: float
    #: Our metric is the exact risk where that stands in for a test error. `ours` is its row of summary.csv.
    our_metric: str
    ours: Estimate
    our_value: float
    our_se: float

    @property
    def _error_of_gap(self) -> float:
        return math.hypot(self.published_mcse, self.our_se)

    @property
    def z(self) -> float:
        gap = self.our_value - self.published
        if self._error_of_gap == 0:
            return 0.0 if math.isclose(self.our_value, self.published) else math.copysign(math.inf, gap)
        return gap / self._error_of_gap

    @property
    def agrees(self) -> bool:
        return abs(self.z) <= AGREEMENT_LIMIT

    @property
    def detectable_gap(self) -> float:
        """The true difference at which the two numbers disagree with the probability `POWER`."""
        return (AGREEMENT_LIMIT + NormalDist().inv_cdf(POWER)) * self._error_of_gap


def compare(results: Results, name: str) -> list[Comparison]:
    """Return a comparison for each of the scenario's results whose cell, method and metric the table has."""
    matches = _matches(name, results.scenario)
    # A table may have a cell twice, from separate runs. It is taken from the block that the scenario follows.
    sizes = Counter(match.block for match in matches if match.targets)
    chosen: dict[tuple[int, str, str], PublishedRow] = {}
    for match in sorted(matches, key=lambda match: -sizes[match.block]):
        chosen |= {target: match.row for target in match.targets if target not in chosen}
    return [_comparison(results, *target, chosen[target]) for target in results.estimates if target in chosen]


def _comparison(results: Results, cell: int, method: str, metric: str, row: PublishedRow) -> Comparison:
    own = results.scenario.cells[cell].columns
    keys = [_spelling(heading, own) for heading in [*row.keys, *results.positions[cell]]]
    # The test error and the exact risk have the same mean, but their medians may differ.
    has_exact_risk = not math.isnan(results.mean(cell, method, _EXACT_METRIC.get(metric, "")))
    our_metric = _EXACT_METRIC[metric] if has_exact_risk and row.statistic == "mean" else metric
    ours = results.row(cell, method, our_metric)
    return Comparison(
        scenario=results.name,
        cell=cell,
        columns={key: own[key] for key in keys if key},
        method=method,
        metric=metric,
        statistic=row.statistic,
        published=row.value,
        published_sd=row.sd,
        published_mcse=row.se,
        our_metric=our_metric,
        ours=ours,
        our_value=getattr(ours, row.statistic),
        our_se=ours.mcse if row.statistic == "mean" else results.median_error(cell, method, metric),
    )


def verdict(comparisons: Sequence[Comparison]) -> str:
    """Say how many published numbers agree with ours, and how large a gap the comparisons could have found."""
    gaps: dict[str, list[float]] = {}
    for comparison in comparisons:
        if not math.isnan(comparison.detectable_gap):
            gaps.setdefault(comparison.metric, []).append(comparison.detectable_gap)
    sizes = [
        " to ".join(dict.fromkeys(f"{gap:.2g}" for gap in (min(own), max(own)))) + f" in {metric}"
        for metric, own in gaps.items()
    ]
    sentences = [f"{sum(c.agrees for c in comparisons)} of {len(comparisons)} published numbers agree with ours."]
    if sizes:
        sentences.append(f"With {POWER:.0%} power, the comparisons would find a gap of {abridge(sizes, 4)}.")
    untested = sum(math.isnan(comparison.z) for comparison in comparisons)
    if untested:
        sentences.append(f"For {untested} of them we have no value, or no standard error.")
    return " ".join(sentences)


def as_records(comparisons: list[Comparison]) -> list[dict[str, Any]]:
    """Return the rows of published.csv. The values that name the cell come first."""
    keys = dict.fromkeys(key for comparison in comparisons for key in comparison.columns)
    records = []
    for c in comparisons:
        own = (
            {"method": c.method, "metric": c.metric}
            | {"published": c.published, "published_sd": c.published_sd, "published_se": c.published_mcse}
            | {"ours": c.our_value, "ours_sd": c.ours.sd, "mcse": c.our_se, "replicates": c.ours.replicates}
            | {"z": c.z, "agrees": c.agrees, "detectable_gap": c.detectable_gap}
            | {"statistic": c.statistic, "our_metric": c.our_metric}
        )
        cell = {free_name(key, {"scenario", *own}, "model"): c.columns.get(key) for key in keys}
        records.append({"scenario": c.scenario, **cell, **own})
    return records


# ---- Which of our results each published row refers to ----


class _Match(NamedTuple):
    """The results of one scenario that a published row refers to. If there are none, `obstacle` says why."""

    row: PublishedRow
    #: Each target is a cell, a variant and a metric.
    targets: list[tuple[int, str, str]]
    obstacle: str = ""

    @property
    def block(self) -> str:
        return self.row.keys.get("block", "")


def table_path(name: str) -> Path:
    """Return the file of one of the slides' tables, or else the user's own file."""
    return Path(__file__).with_name("published_tables") / f"{name}.csv" if name in SLIDES_TABLES else Path(name)


def check_table(name: str, scenario: Scenario) -> None:
    """Raise an InputError if the file cannot be read, or if it is unclear which results its rows refer to."""
    path, matches = table_path(name), _matches(name, scenario)
    if name in SLIDES_TABLES:  # the user cannot change these
        return
    if not any(match.targets for match in matches):
        first = matches[0]
        raise InputError(f"{path}: no row matches the scenario {scenario.name}. Row {first.row.line}: {first.obstacle}")
    taken: dict[tuple[str, tuple[int, str, str]], int] = {}
    for match in (match for match in matches if match.targets):
        row, place = match.row, f"{path}, row {match.row.line}"
        if len(match.targets) > 1:
            raise InputError(f"{place}: {_why_ambiguous(scenario, match.targets)}")
        earlier = taken.setdefault((match.block, match.targets[0]), row.line)
        if earlier != row.line:
            raise InputError(f"{place}: row {earlier} has the same cell, method and metric")
        least, most = scenario.metrics[match.targets[0][2]].bounds
        if not least <= row.value <= most:
            fix = f"; write a percentage as {row.value:g}%, and its sd or se likewise" if most == 1 < row.value else ""
            cause = f"{row.metric} lies from {least:g} to {most:g}, and `{row.statistic}` is {row.value:g}"
            raise InputError(f"{place}: {cause}{fix}")


def notices(scenarios: Sequence[tuple[Results, str]]) -> list[str]:
    """Return warnings about the published rows that match nothing in any scenario."""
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
        rest = sorted(missed.keys() - matched)
        if rest and name not in SLIDES_TABLES:  # a scenario may well cover only a part of the slides' table
            why = missed[rest[0]].obstacle or "the method has no such metric"
            rows = f"row {rest[0]} matches" if len(rest) == 1 else f"rows {abridge(map(str, rest))} match"
            lines.append(
                f"warning: in the published table {Path(name).name}, {rows} nothing that was run. Row {rest[0]}: {why}"
            )
    return lines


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
            fix = f"list it under `metrics`, or {suggest(row.metric, scenario.metrics)}"
            return _Match(row, [], f"the scenario does not compute {row.metric!r}; {fix}")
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
    """Return the known word that equals this one. Letter case counts only between two that differ in nothing else."""
    return word if word in known else next((other for other in known if other.lower() == word.lower()), None)


def _equals(value: Any, text: str) -> bool:
    if value is None or isinstance(value, str | bool):
        return str("" if value is None else value).lower() == text.lower()
    try:
        return math.isclose(value, float(text)) if isinstance(value, int | float) else value == json.loads(text)
    except ValueError:
        return False
