"""Add to a validation's results what only real data have: classes, test cohorts and the majority class."""

import math
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Any

from pclda.cohort.cells import cells_of
from pclda.report.scenario_report import ScenarioReport
from pclda.results.results import Difference, Estimate, rows_of
from pclda.study.scenario import CLASS_ERROR, Scenario


class CohortResults(ScenarioReport):
    """The modules of this package read a validation's results through this class."""

    cells_file = "datasets.csv"

    def __init__(self, results: Path, scenario: Scenario) -> None:
        super().__init__(results, scenario)
        self.splitters = [cell.source.splitter for cell in cells_of(scenario)]
        #: The first cell's splitter. Those of the other cells are of the same class.
        self.splitter = self.splitters[0]
        self.fits_once = self.splitter.fits_once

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
        return self.splitters[cell].external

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
