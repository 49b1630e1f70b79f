"""A scenario's CSV files, as the claims, the figures, the tables and the report read them."""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from pclda.results.medians import median_standard_error
from pclda.study.scenario import Scenario

if TYPE_CHECKING:
    import pandas as pd


class Estimate(NamedTuple):
    """A row of summary.csv. A number that the row lacks is NaN."""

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


class Difference(NamedTuple):
    """A row of differences.csv, which is one method's value minus another's on the same data."""

    mean: float
    mcse: float
    low: float
    high: float
    p_value: float
    replicates: int = 0


class Results:
    """One scenario's results. A `cell` is a position in `scenario.cells`, and a `variant` is a competitor's title."""

    #: The file that has a row for each cell.
    cells_file: ClassVar[str] = "cells.csv"

    def __init__(self, results: Path, scenario: Scenario) -> None:
        self.scenario, self.name, self.folder = scenario, scenario.name, results / scenario.name
        self.positions: list[Mapping[str, Any]] = [cell.position for cell in scenario.cells]
        self.competitors = {competitor.title: competitor for competitor in scenario.competitors}
        self.place_of = {cell.id: at for at, cell in enumerate(scenario.cells)}
        self.summary = self.read("summary.csv")
        #: The rows of the scenario's metrics, by cell, variant and metric.
        self.estimates: dict[tuple[int, str, str], Estimate] = {}
        #: The rows that a kind of scenario adds, by cell and variant, and then by their `metric`.
        self.other_estimates: dict[tuple[int, str], dict[str, Estimate]] = {}
        self._values: dict[str, dict[tuple[int, str, str], list[float]]] = {}
        rows = rows_of(self.summary.fillna({"note": ""}), "cell", "variant", "metric", *Estimate._fields)
        for cell, variant, metric, *row in rows:
            if metric in scenario.metrics:
                self.estimates[cell, variant, metric] = Estimate(*row)
            else:
                self.other_estimates.setdefault((cell, variant), {})[metric] = Estimate(*row)

    def read(self, name: str, as_text: bool = False) -> "pd.DataFrame":
        """Read a file. Its `cell` becomes a position, and it gets a `variant` even if no parameter is swept."""
        from pclda.results.loading import read_csv  # reading a config imports this module, and needs no pandas

        frame = read_csv(self.folder / name, as_text)
        frame["cell"] = frame["cell"].map(self.place_of)
        for column, source in (("variant", "method"), ("versus_variant", "versus")):
            if source in frame and column not in frame:
                frame[column] = frame[source]
        return frame

    def records(self, name: str) -> Iterator[dict[str, Any]]:
        """Yield the rows of a file. Every value except `cell` is text."""
        frame = self.read(name, as_text=True)
        columns = list(frame)
        return (dict(zip(columns, row, strict=True)) for row in rows_of(frame, *columns))

    @cached_property
    def cells(self) -> "pd.DataFrame":
        return self.read(self.cells_file)

    @cached_property
    def cell_records(self) -> list[dict[str, Any]]:
        """The rows of `cells_file`, as text."""
        return list(self.records(self.cells_file))

    @cached_property
    def replicates(self) -> "pd.DataFrame":
        return self.read("replicates.csv")

    def row(self, cell: int, variant: str, metric: str) -> Any:
        """Return an `Estimate`, or None if the method has no such metric."""
        return self.estimates.get((cell, variant, metric)) or self.other_estimates.get((cell, variant), {}).get(metric)

    def mean(self, cell: int, variant: str, metric: str) -> float:
        """Return a mean over the replicates, or NaN if there is none."""
        row = self.row(cell, variant, metric)
        return row.mean if row else math.nan

    def means(self, metric: str) -> list[float]:
        """Return all the means of a metric, in any cell and for any method."""
        return [row.mean for key, row in self.estimates.items() if key[2] == metric and not math.isnan(row.mean)]

    def difference(self, cell: int, variant: str, versus: str, metric: str) -> Difference | None:
        """Return the first method's value minus the second's, in whichever order the file has them."""
        swapped = self._differences.get((cell, versus, variant, metric))
        if swapped:
            return swapped._replace(mean=-swapped.mean, low=-swapped.high, high=-swapped.low)
        return self._differences.get((cell, variant, versus, metric))

    @cached_property
    def _differences(self) -> dict[tuple[int, str, str, str], Difference]:
        known = self.read("differences.csv").dropna(subset="mean")
        rows = rows_of(known, "cell", "variant", "versus_variant", "metric", *Difference._fields)
        return {row[:4]: Difference(*row[4:]) for row in rows}

    def replicate_values(self, metrics: list[str]) -> dict[tuple[int, str, str], list[float]]:
        """Return, by cell, variant and metric, the value in each replicate that has one."""
        values: dict[tuple[int, str, str], list[float]] = {}
        for metric in metrics:
            for cell, variant, value in rows_of(self.replicates.dropna(subset=metric), "cell", "variant", metric):
                values.setdefault((cell, variant, metric), []).append(float(value))
        return values

    def median_error(self, cell: int, variant: str, metric: str) -> float:
        """Return the standard error of a median over the replicates, or NaN if there is none."""
        if math.isnan(self.mean(cell, variant, metric)):
            return math.nan
        if metric not in self._values:
            self._values[metric] = self.replicate_values([metric])
        return median_standard_error(self._values[metric][cell, variant, metric])

    def values_of(self, key: str) -> list[Any]:
        """Return each cell's value of a swept key, a tied key or a mean in cells.csv. None means no value."""
        if key in self.scenario.facts:
            return [float(row[key]) if row[key] else None for row in self.cell_records]
        if key in self.scenario.formulas:
            return [cell.values.get(key) for cell in self.scenario.cells]
        return [position.get(key) for position in self.positions]

    @cached_property
    def standard_metrics(self) -> list[str]:
        """The metrics that are shown without being asked for. Each has a value in every fit that succeeded."""
        standard = [name for name, metric in self.scenario.metrics.items() if metric.when == "shown"]
        lacking = {key[2] for key, row in self.estimates.items() if row.replicates and math.isnan(row.mean)}
        return [name for name in standard if name not in lacking and self.means(name)] or standard[:1]

    def count(self, column: str) -> int:
        """Count the fits that `failed`, or `warned`."""
        # Each of a method's metrics repeats the count.
        return sum({key[:2]: getattr(row, column) for key, row in self.estimates.items()}.values())

    @cached_property
    def idle_parameters(self) -> list[tuple[str, str]]:
        """Each pair of a method and a swept parameter that changed no number in any replicate."""
        is_idle: dict[tuple[str, str], bool] = {}
        for first, second in combinations(self.scenario.competitors, 2):
            name, values, others = first.variant.name, first.variant.swept, second.variant.swept
            if name == second.variant.name:
                keys = [key for key in values if repr(values[key]) != repr(others[key])]
                if len(keys) == 1 and is_idle.get((name, keys[0]), True):
                    is_idle[name, keys[0]] = self.have_same_numbers(first.title, second.title)
        return [pair for pair, idle in is_idle.items() if idle]

    def have_same_numbers(self, variant: str, versus: str) -> bool:
        """Return whether two methods have the same value of every metric in every replicate."""
        metrics = [name for name, metric in self.scenario.metrics.items() if not metric.is_timing]
        return self.have_same_rows(self.replicates, metrics, variant, versus)

    @staticmethod
    def have_same_rows(frame: "pd.DataFrame", columns: list[str], variant: str, versus: str) -> bool:
        """Return whether two methods have the same rows in these columns of a file, and not only empty ones."""
        first, second = (frame.loc[frame["variant"] == v, columns].reset_index(drop=True) for v in (variant, versus))
        return bool(first.equals(second) and first[columns[0]].notna().any())


def rows_of(frame: "pd.DataFrame", *columns: str) -> Iterator[tuple[Any, ...]]:
    """Yield these columns row by row, as plain Python values."""
    return zip(*(frame[column].tolist() for column in columns), strict=True)
