"""This module says what the figure, the tables and the report show of a validation on real data."""

import math
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from pclda.cohort.report.cohort_results import CohortResults
from pclda.cohort.report.section import CohortSection
from pclda.cohort.report.tables import data_sets_table, errors_table
from pclda.cohort.splits.folds import Folds
from pclda.report.scenario_report import METRICS_OF_POSITIVE_CLASS
from pclda.report.tables.table import Table
from pclda.report.text import Text, merged
from pclda.report.units import Unit
from pclda.results.results import Estimate
from pclda.study.metrics.registry import METRICS
from pclda.study.scenario import Scenario
from pclda.wording import counted


class CohortReport(CohortResults):
    """This class overrides what differs from a simulation. `ScenarioReport` explains each member."""

    prefers_percent = True
    cells_are_comparable = False
    has_independent_replicates = False
    tables_average_cells = True
    keys_with_cautions = frozenset({"dataset", "test"})
    baseline_is = "the error of always predicting the largest class"

    def __init__(self, results: Path, scenario: Scenario) -> None:
        super().__init__(results, scenario)
        self.cells_are = "data sets" if len(scenario.swept) == 1 else "cells"
        self.replicates_are = self.splitter.replicates_are
        self.default_spread = "interval" if self.fits_once or isinstance(self.splitter, Folds) else "sd"
        self.error_bars_are = "95% intervals for new samples"

    def have_same_numbers(self, variant: str, versus: str) -> bool:
        if not super().have_same_numbers(variant, versus):
            return False
        return self.have_same_rows(self.read("predictions.csv"), ["predicted", "score"], variant, versus)

    def tables(self) -> list[Table]:
        return [data_sets_table(self), errors_table(self)]

    def section(self) -> CohortSection:
        return CohortSection(self)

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
            moves = "how the mean would move with other splits of the same samples"
            return f"The standard error shows {moves}, and not with new samples."
        return "The brackets show the spread between splits of the same samples, and are no interval for new ones."
