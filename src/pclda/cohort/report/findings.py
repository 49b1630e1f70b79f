"""Decide which methods beat Majority, the classifier that always predicts the largest class."""

import math
from typing import ClassVar

from pclda.cohort.report.cohort_results import CohortResults
from pclda.results import ranking
from pclda.results.results import Difference

#: The classes count as unequal if the largest has at least this many times the samples of the smallest.
_UNEQUAL_RATIO = 1.5


class Findings:
    """Every method is tested against Majority, whether or not that is among the scenario's methods."""

    #: These are the metrics in which a method may be tested, with the words for them.
    names: ClassVar = {"auc": "AUC", "balanced_error": "balanced error", "test_error": "error"}

    def __init__(self, report: CohortResults) -> None:
        self.report = report
        #: The contenders whose predictions use the genes.
        self.methods = [m for m in ranking.contenders(report.scenario) if report.competitors[m].base != "Majority"]
        #: For each cell, the metrics in which the methods are tested. The most telling one comes first.
        self.metrics = [self._metrics(cell) for cell in report.every_cell]
        keys = [(cell, m, metric) for cell in report.every_cell for m in self.methods for metric in self.metrics[cell]]
        attempts = {key: self.test(*key) for key in keys}
        tests = {key: test for key, test in attempts.items() if test}
        # Holm's correction holds the probability of any false claim in the whole scenario to 5%.
        significant = ranking.rejected_by_holm({key: test.p_value for key, test in tests.items()})
        #: Each (cell, method, metric) in which the method is shown to be better than Majority.
        self.wins = {key for key in significant if self.is_better(tests[key], key[2])}

    def has_unequal_classes(self, cell: int) -> bool:
        """Return whether the classes are unequal in a cell's data set, or in its test cohort."""
        cohorts = (self.report.class_counts(cell, is_external).values() for is_external in (False, True))
        return any(max(sizes) >= _UNEQUAL_RATIO * min(sizes) for sizes in cohorts if sizes)

    def _metrics(self, cell: int) -> list[str]:
        """Return the metrics to test. With unequal classes the error alone misleads, as Majority's is already small."""
        leading = ["auc", "balanced_error"] if self.has_unequal_classes(cell) else []
        known = [m for m in leading if not all(math.isnan(self.report.mean(cell, one, m)) for one in self.methods)]
        return [*known, "test_error"]

    def test(self, cell: int, method: str, metric: str) -> Difference | None:
        """Return a method's value minus Majority's. There is no test for a method that mostly failed."""
        test = self.report.against_majority(cell, method, metric)
        is_valid = test and not math.isnan(test.p_value) and not ranking.mostly_failed(self.report, cell, method)
        return test if is_valid else None

    def is_better(self, test: Difference, metric: str) -> bool:
        return ranking.loss(self.report, metric, test.mean) < 0

    def metrics_won(self, cell: int) -> list[str]:
        """Return the metrics in which some method beat Majority in this cell."""
        return [metric for metric in self.metrics[cell] if any((cell, m, metric) in self.wins for m in self.methods)]

    def beat_majority_in(self, cells: list[int], method: str, metric: str) -> bool:
        """Return whether a method beat Majority in one of these cells: in this metric, or in any if it has no test."""
        return any(
            (cell, method, tested) in self.wins
            for cell in cells
            for tested in ([metric] if metric in self.metrics[cell] else self.metrics[cell])
        )

    def value_of_majority(self, cell: int, metric: str) -> float:
        balanced_error = 1 - 1 / len(self.report.class_counts(cell))
        return {"auc": 0.5, "balanced_error": balanced_error, "test_error": self.report.majority_error(cell)}[metric]
