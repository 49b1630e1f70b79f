"""This is the report's section for a validation on real data. Its sentences are in the templates in this folder."""

import math
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from statistics import NormalDist, fmean
from typing import NamedTuple

import numpy as np

from pclda.cohort.datasets.catalogue import PUBLIC
from pclda.cohort.report.cohort_results import CohortResults
from pclda.cohort.report.findings import Findings
from pclda.cohort.report.sheet import Rivalry, rivalries
from pclda.cohort.results.diagnostics import FALSE_POSITIVE_RATES, Diagnostics, diagnose
from pclda.cohort.splits.random_split import RandomSplit
from pclda.report.appearance import appearances, distinct_dashes
from pclda.report.page.precision import Precision
from pclda.report.page.section import PageVerdict, ReportSection
from pclda.report.text import Text
from pclda.results.ranking import LEVEL
from pclda.results.results import Difference, Results


class SvgCurve(NamedTuple):
    """A curve is described in the terms of SVG, on a square of side 100."""

    label: Text
    points: str
    colour: str
    opacity: float
    dashes: str


class CohortSection(ReportSection):
    templates = "cohort/report"
    default_title = "Study of real data"
    report: CohortResults

    # ---- The findings, and the warnings that go with them ----

    @cached_property
    def findings(self) -> Findings:
        return Findings(self.report)

    @cached_property
    def diagnostics(self) -> dict[int, Diagnostics]:
        return diagnose(self.report)

    @cached_property
    def rivalries(self) -> list[Rivalry]:
        return list(rivalries(self.report, self.contenders, self.diagnostics))

    @property
    def cells_unlike_training(self) -> list[int]:
        return list(filter(self.report.unlike_training, self.report.every_cell))

    @property
    def data_warnings(self) -> list[tuple[str, str]]:
        return self._by_data_set("warnings")

    @property
    def reading_notes(self) -> list[tuple[str, str]]:
        return self._by_data_set("notes")

    def _by_data_set(self, column: str) -> list[tuple[str, str]]:
        """Return each distinct text in a column of datasets.csv, after the name of its data set."""
        return list(dict.fromkeys((row["dataset"], row[column]) for row in self.report.cell_records if row[column]))

    def verdicts(self) -> Iterator[PageVerdict]:
        alerts = len(self.data_warnings) + len(self.cells_unlike_training) + len(self.rivalries)
        if alerts:
            yield PageVerdict("{count} warning{s} about the data", alerts, 0, True, self.anchor)
        for metric, name in self.findings.names.items():
            cells = [cell for cell in self.report.every_cell if metric in self.findings.metrics[cell]]
            won = sum(metric in self.findings.metrics_won(cell) for cell in cells)
            if cells and self.contenders:
                wording = f"Majority beaten in {name}: {{count}} of {{total}}"
                yield PageVerdict(wording, won, len(cells), won < len(cells), self.anchor)
        yield from super().verdicts()

    # ---- The comparisons ----

    @property
    def contenders(self) -> list[str]:
        """Majority is left out, because the findings compare every method with it."""
        return self.findings.methods

    @property
    def compared_metrics(self) -> list[str]:
        """If the classes are unequal, the AUC and the balanced error come first."""
        leading = [metric for metrics in self.findings.metrics for metric in metrics if metric != "test_error"]
        return [*leading, *super().compared_metrics]

    @staticmethod
    def error_of_mean(
        results: Results, pair: tuple[str, str], metric: str, differences: Mapping[int, Difference]
    ) -> tuple[float, float]:
        """Return the mean of the cells' standard errors. That is an upper bound, however many samples they share."""
        return fmean(map(_implied_standard_error, differences.values())), math.inf

    @cached_property
    def precision(self) -> Precision | None:
        target = self.report.entry.target_mcse
        return (_PrecisionOfOneFit if self.report.fits_once else Precision)(self.report, target) if target else None

    # ---- The curves ----

    def roc_curves(self, cell: int, methods: list[str]) -> list[SvgCurve]:
        lines = {}
        for method, rates in self.diagnostics[cell].roc_curves.items():
            # A point within a level stretch adds nothing.
            kept = np.concatenate([[True], rates[:-2] != rates[2:], [True]])
            lines[method] = np.append(0, FALSE_POSITIVE_RATES[kept]), np.append(0, rates[kept])
        return self._curves(lines, methods)

    def calibration_curves(self, cell: int, methods: list[str]) -> list[SvgCurve]:
        calibrations = self.diagnostics[cell].calibrations
        return self._curves({method: (own.predicted, own.observed) for method, own in calibrations.items()}, methods)

    def _curves(self, lines: dict[str, tuple[np.ndarray, np.ndarray]], methods: list[str]) -> list[SvgCurve]:
        """Return the curves of the scenario's first `methods`, from their x and y between 0 and 1."""
        curves, styles = [], appearances(self.report.scenario.competitors)[: len(methods)]
        all_dashes = distinct_dashes([style.dashes for style in styles])
        for method, style, lengths in zip(methods, styles, all_dashes, strict=True):
            if method in lines:
                points = " ".join(f"{100 * x:.1f},{100 * (1 - y):.1f}" for x, y in zip(*lines[method], strict=True))
                dashes = " ".join(f"{length:g}" for length in lengths) or "none"
                label, colour = self.report.label(method), _css_colour(style.color)
                curves.append(SvgCurve(label, points, colour, 1 - style.paleness, dashes))
        return curves

    # ---- The design ----

    def credit(self, dataset: str) -> str:
        """Return the source of a public data set, or of one that is based on it."""
        public = PUBLIC.get(self.report.datasets[dataset][0].get("base", ""))
        return public.credit if public else ""

    @property
    def has_stratified_folds(self) -> bool:
        """Whether the folds are stratified. They cannot be if the largest class has fewer samples than folds."""
        largest = (max(self.report.class_counts(cell).values()) for cell in self.report.every_cell)
        return all(splitter.fits <= size for splitter, size in zip(self.report.splitters, largest, strict=True))

    @property
    def training_shares(self) -> list[str]:
        return [f"{100 * one.train_share:g}%" for one in self.report.splitters if isinstance(one, RandomSplit)]


class _PrecisionOfOneFit(Precision):
    """With a test cohort, there are no replicates to add."""

    def _of_cell(self, cell: int) -> None:
        return None

    @property
    def verdict(self) -> str:
        return "`target_mcse` does not apply, as each method is fitted once. Only a larger test cohort adds precision."


def _implied_standard_error(difference: Difference) -> float:
    """Return the larger of the standard errors implied by the interval and by the p-value."""
    normal = NormalDist()
    z = -normal.inv_cdf(min(max(difference.p_value / 2, 1e-300), LEVEL))
    return max((difference.high - difference.low) / 2 / -normal.inv_cdf(LEVEL / 2), abs(difference.mean) / z)


def _css_colour(colour: str) -> str:
    if re.fullmatch(r"#[0-9A-Fa-f]{6}", colour):
        return colour
    from matplotlib.colors import to_hex  # It is slow to import, and only a user's own colour needs it.

    return to_hex(colour)
