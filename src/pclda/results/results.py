"""A scenario's CSV files, for the claims, the figures, the tables and the page."""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pclda.study.scenario import CLASS_ERROR, Scenario

if TYPE_CHECKING:
    import pandas as pd


class Estimate(NamedTuple):
    """A row of summary.csv. A number that it lacks is NaN."""

    mean: float
    sd: float
    mcse: float
    replicates: int
    failed: int
    warned: int
    note: str
    median: float = math.nan
    q1: float = math.nan
    q3: float = math.nan
    low: float = math.nan
    high: float = math.nan
    minus_majority: float = math.nan
    p_majority: float = math.nan


class Difference(NamedTuple):
    """A row of differences.csv: one method's value less another's, on the same data."""

    mean: float
    mcse: float
    low: float
    high: float
    p_value: float
    replicates: int = 0


class Results:
    """Everywhere, a `cell` is a place in `scenario.cells`, and a `variant` is a competitor's title."""

    def __init__(self, results: Path, scenario: Scenario) -> None:
        self.scenario, self.name, self.folder = scenario, scenario.name, results / scenario.name
        self.is_real = scenario.is_real
        self.positions: list[Mapping[str, Any]] = [cell.position for cell in scenario.cells]
        self.competitors = {competitor.title: competitor for competitor in scenario.competitors}
        self.place_of = {cell.id: at for at, cell in enumerate(scenario.cells)}
        self._cells_file = "datasets.csv" if self.is_real else "cells.csv"
        self.summary = self.read("summary.csv")
        #: By (cell, variant, metric), for the scenario's metrics.
        self.estimates: dict[tuple[int, str, str], Estimate] = {}
        self._class_errors: dict[tuple[int, str], dict[str, Estimate]] = {}
        # A simulation's file lacks the fields about the majority rule, and may have keys of those names.
        fields = Estimate._fields if self.is_real else Estimate._fields[:-2]
        for cell, variant, metric, *row in _rows(
            self.summary.fillna({"note": ""}), "cell", "variant", "metric", *fields
        ):
            if metric in scenario.metrics:
                self.estimates[cell, variant, metric] = Estimate(*row)
            else:
                self._class_errors.setdefault((cell, variant), {})[metric.removeprefix(CLASS_ERROR)] = Estimate(*row)

    def read(self, name: str, as_text: bool = False) -> "pd.DataFrame":
        """A file, with each `cell` as a place, and with `variant` even where nothing is swept."""
        from pclda.results.loading import read_csv  # reading a config imports this module, and needs no pandas

        frame = read_csv(self.folder / name, as_text)
        frame["cell"] = frame["cell"].map(self.place_of)
        for column, source in (("variant", "method"), ("versus_variant", "versus")):
            if source in frame and column not in frame:
                frame[column] = frame[source]
        return frame

    def records(self, name: str) -> Iterator[dict[str, Any]]:
        """A file's rows. All but `cell` is text."""
        frame = self.read(name, as_text=True)
        columns = list(frame)
        return (dict(zip(columns, row, strict=True)) for row in _rows(frame, *columns))

    @cached_property
    def cells(self) -> "pd.DataFrame":
        return self.read(self._cells_file)

    @cached_property
    def cell_records(self) -> list[dict[str, Any]]:
        """The rows of cells.csv, or of datasets.csv."""
        return list(self.records(self._cells_file))

    @cached_property
    def replicates(self) -> "pd.DataFrame":
        return self.read("replicates.csv")

    def row(self, cell: int, variant: str, metric: str) -> Any:
        """An `Estimate`, or None if the method has no such metric."""
        return self.estimates.get((cell, variant, metric))

    def mean(self, cell: int, variant: str, metric: str) -> float:
        """NaN if there is none."""
        row = self.row(cell, variant, metric)
        return row.mean if row else math.nan

    def means(self, metric: str) -> list[float]:
        """All that this metric has, in any cell and for any method."""
        return [row.mean for key, row in self.estimates.items() if key[2] == metric and not math.isnan(row.mean)]

    def class_errors(self, cell: int, variant: str) -> dict[str, Estimate]:
        """On real data, the error in each class, in the order of the classes. Empty if the method never succeeded."""
        return {name: row for name, row in self._class_errors.get((cell, variant), {}).items() if row.replicates}

    def majority_class(self, cell: int) -> str:
        """The largest class of a real cell's training cohort."""
        return str(self.cell_records[cell]["majority_class"])

    def majority_error(self, cell: int) -> float:
        """The error of always saying that class."""
        return float(self.cell_records[cell]["majority_error"] or math.nan)

    def difference(self, cell: int, variant: str, versus: str, metric: str) -> Difference | None:
        """The first less the second, in whichever order the file has them."""
        if swapped := self._differences.get((cell, versus, variant, metric)):
            return swapped._replace(mean=-swapped.mean, low=-swapped.high, high=-swapped.low)
        return self._differences.get((cell, variant, versus, metric))

    @cached_property
    def _differences(self) -> dict[tuple[int, str, str, str], Difference]:
        known = self.read("differences.csv").dropna(subset="mean")
        rows = _rows(known, "cell", "variant", "versus_variant", "metric", *Difference._fields)
        return {row[:4]: Difference(*row[4:]) for row in rows}

    def replicate_values(self, metrics: list[str]) -> dict[tuple[int, str, str], list[float]]:
        """By cell, variant and metric, its value in each replicate that has one."""
        values: dict[tuple[int, str, str], list[float]] = {}
        for metric in metrics:
            for cell, variant, value in _rows(self.replicates.dropna(subset=metric), "cell", "variant", metric):
                values.setdefault((cell, variant, metric), []).append(float(value))
        return values

    def values_of(self, key: str) -> list[Any]:
        """Each cell's value of a swept key, or of a mean in cells.csv; None where it has none."""
        if key in self.scenario.facts:
            return [float(row[key]) if row[key] else None for row in self.cell_records]
        return [position.get(key) for position in self.positions]

    @cached_property
    def standard_metrics(self) -> list[str]:
        """Those that are shown without being asked for, if every success has them."""
        standard = [name for name, metric in self.scenario.metrics.items() if metric.when == "shown"]
        lacking = {key[2] for key, row in self.estimates.items() if row.replicates and math.isnan(row.mean)}
        return [name for name in standard if name not in lacking and self.means(name)] or standard[:1]

    def count(self, column: str) -> int:
        """How many fits `failed`, or `warned`."""
        # Each of a method's metrics repeats the count.
        return sum({key[:2]: getattr(row, column) for key, row in self.estimates.items()}.values())

    @cached_property
    def idle_parameters(self) -> list[tuple[str, str]]:
        """Each (method, swept parameter) that changed no number in any replicate."""
        is_idle: dict[tuple[str, str], bool] = {}
        for first, second in combinations(self.scenario.competitors, 2):
            name, values, others = first.variant.name, first.variant.swept, second.variant.swept
            if name == second.variant.name:
                keys = [key for key in values if repr(values[key]) != repr(others[key])]
                if len(keys) == 1 and is_idle.get((name, keys[0]), True):
                    is_idle[name, keys[0]] = self._have_same_numbers(first.title, second.title)
        return [pair for pair, idle in is_idle.items() if idle]

    def _have_same_numbers(self, variant: str, versus: str) -> bool:
        def are_equal(frame: "pd.DataFrame", columns: list[str]) -> bool:
            first, second = (
                frame.loc[frame["variant"] == v, columns].reset_index(drop=True) for v in (variant, versus)
            )
            return bool(first.equals(second) and first[columns[0]].notna().any())

        metrics = [name for name in self.scenario.metrics if name != "seconds"]
        if not are_equal(self.replicates, metrics):
            return False
        return not self.is_real or are_equal(self.read("predictions.csv"), ["predicted", "score"])


def _rows(frame: "pd.DataFrame", *columns: str) -> Iterator[tuple[Any, ...]]:
    """These columns, row by row, as plain Python values."""
    return zip(*(frame[column].tolist() for column in columns), strict=True)
