"""What the figure, the tables and the report show of a validation on real data."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from pclda.cohort.cells import cells_of
from pclda.cohort.splits.folds import Folds
from pclda.report.scenario_report import METRICS_OF_POSITIVE_CLASS, ScenarioReport
from pclda.report.text import Text, merged
from pclda.report.units import Unit
from pclda.results.results import Difference, Estimate, rows_of
from pclda.study.metrics.registry import METRICS
from pclda.study.scenario import CLASS_ERROR, Scenario
from pclda.wording import counted

ONLY_THESE_SAMPLES = "how the mean would move with other splits of the same samples, and not with new samples"


class CohortReport(ScenarioReport):
    """The results of a validation, with what only real data have: classes, test cohorts and the majority class."""

    is_real = True
    cells_file = "datasets.csv"
    prefers_percent = True
    cells_are_comparable = False
    has_independent_replicates = False
    keys_with_cautions = frozenset({"dataset", "test"})
    baseline_is = "the error of always predicting the largest class"

    def __init__(self, results: Path, scenario: Scenario) -> None:
        super().__init__(results, scenario)
        self._splitters = [cell.source.splitter for cell in cells_of(scenario)]
        #: The first cell's splitter. Those of the other cells are of the same class.
        self.splitter = self._splitters[0]
        self.fits_once = self.splitter.fits_once

    # ---- What only real data have ----

    @cached_property
    def datasets(self) -> dict[str, list[dict[str, Any]]]:
        """For each data set and test cohort, the keys that its chain of entries gives, apart from its files."""
        stored = [cell.stored_data for cell in cells_of(self.scenario)]
        chains = {data.name: data.chain for data in stored}
        chains |= {data.test_name: data.test_chain for data in stored if data.test_name and data.test_chain}
        return {
            name: [entry.model_dump(exclude={"table", "samples"}, exclude_defaults=True) for entry in chain]
            for name, chain in chains.items()
        }

    def test_cohort(self, cell: int) -> str | None:
        return self._splitters[cell].external

    def class_counts(self, cell: int, is_external: bool = False) -> Counter[str]:
        """Count the samples of each class in a cell's own data set, or in its test cohort."""
        return Counter(row["truth"] for row in self._samples.get((cell, is_external), []))

    def unlike_training(self, cell: int) -> str:
        """Return a text such as "58 of 60" if some samples of the test cohort are unlike the training samples."""
        samples = self._samples.get((cell, True), []) if self.fits_once else []
        flagged = sum(bool(row["flag"]) for row in samples)
        return f"{flagged:,} of {len(samples):,}" if flagged else ""

    @cached_property
    def _samples(self) -> dict[tuple[int, bool], list[dict[str, Any]]]:
        """The rows of samples.csv, by the cell and by whether they belong to its test cohort."""
        samples: dict[tuple[int, bool], list[dict[str, Any]]] = {}
        for row in self.records("samples.csv"):
            samples.setdefault((row["cell"], row["is_external"] == "True"), []).append(row)
        return samples

    def class_errors(self, cell: int, variant: str) -> dict[str, Estimate]:
        """Return a method's error in each class, in the order of the classes. It has none if it never succeeded."""
        rows = self.other_estimates.get((cell, variant), {})
        return {metric.removeprefix(CLASS_ERROR): row for metric, row in rows.items() if row.replicates}

    def majority_class(self, cell: int) -> str:
        """Return the largest class of the training cohort."""
        return str(self.cell_records[cell]["majority_class"])

    def majority_error(self, cell: int) -> float:
        """Return the error of always predicting the largest class."""
        return float(self.cell_records[cell]["majority_error"] or math.nan)

    def against_majority(self, cell: int, variant: str, metric: str = "test_error") -> Difference | None:
        """Return a method's value minus that of always predicting the largest class, with a p-value and no interval."""
        return self._against_majority.get((cell, variant, metric))

    @cached_property
    def _against_majority(self) -> dict[tuple[int, str, str], Difference]:
        known = self.summary.dropna(subset="minus_majority")
        rows = rows_of(known, "cell", "variant", "metric", "minus_majority", "p_majority", "replicates")
        return {row[:3]: Difference(row[3], math.nan, math.nan, math.nan, *row[4:]) for row in rows}

    # ---- What differs from a simulation. The base class explains each of these. ----

    def have_same_numbers(self, variant: str, versus: str) -> bool:
        if not super().have_same_numbers(variant, versus):
            return False
        return self.have_same_rows(self.read("predictions.csv"), ["predicted", "score"], variant, versus)

    def value_name(self, key: str, value: Any, digits: int = 6) -> str:
        # If there are several test cohorts, then `test` is a swept key, and is named anyway.
        if key == "dataset" and self.test_cohort(0) and "test" not in self.scenario.swept:
            return f"{value} → {self.test_cohort(0)}"
        return super().value_name(key, value, digits)

    @property
    def caption(self) -> Text:
        if len(self.scenario.swept) > 1:
            return super().caption
        return f"{counted(self.scenario.replicates, self.replicates_are)}, {self.splitter.describe()}"

    @property
    def cells_are(self) -> str:
        return "data sets" if len(self.scenario.swept) == 1 else "cells"

    @property
    def replicates_are(self) -> str:
        return self.splitter.replicates_are

    @property
    def default_spread(self) -> str:
        return "interval" if self.fits_once or isinstance(self.splitter, Folds) else "sd"

    @property
    def error_bars_are(self) -> str:
        return "95% intervals for new samples"

    def error_bar(self, row: Estimate, metric: str) -> tuple[float, float]:
        # The Monte Carlo error would only say how well other splits of the same samples agree.
        return row.low, row.high

    def baselines(self, cells: Collection[int], metric: str) -> set[float]:
        is_one_cohort = len({(self.positions[cell]["dataset"], self.test_cohort(cell)) for cell in cells}) == 1
        if not is_one_cohort or metric != "test_error" or "Majority" in self.methods:
            return set()
        return {error for error in map(self.majority_error, cells) if not math.isnan(error)}

    def positive_class(self, cell: int) -> str:
        return str(self.cell_records[cell]["positive_class"])

    def depends_on_positive_class(self, metric: str) -> bool:
        # A metric of the user's may depend on it, as precision does.
        return super().depends_on_positive_class(metric) or self.scenario.metrics[metric] != METRICS.get(metric)

    def cautions(self, cell: int, units: Iterable[Unit]) -> str:
        cautions = []
        if any(unit.has_several_positives for unit in units) and self.positive_class(cell):
            cautions.append(f"positive: {self.positive_class(cell)}")
        if self.unlike_training(cell):
            cautions.append(f"{self.unlike_training(cell)} samples unlike training")
        return f" [{'; '.join(cautions)}]" if cautions else ""

    def notes_on_data(self, metrics: Collection[str]) -> Iterator[Text]:
        if any(name in metrics for name in METRICS_OF_POSITIVE_CLASS):
            names = set(map(self.positive_class, self.every_cell)) - {""}
            positive = f"the positive class, {min(names)}," if len(names) == 1 else "the positive class"
            yield f"Sensitivity is the accuracy in {positive} and specificity is that in the other class."
        for cell in filter(self.unlike_training, self.every_cell):
            yield merged(
                self.cell_name(cell),
                f": {self.unlike_training(cell)} test samples are unlike the training samples. ",
                "They count in these numbers; the column flag of samples.csv says why.",
            )

    def note_on_spread(self, spread: str) -> str:
        if spread == "interval":
            return "On real data the interval is for new samples."
        if spread == "none" or self.scenario.replicates == 1:
            return ""
        if spread == "se":
            return f"The standard error shows {ONLY_THESE_SAMPLES}."
        return "The brackets show the spread between splits of the same samples, and are no interval for new ones."
