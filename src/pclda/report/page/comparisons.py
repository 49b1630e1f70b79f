"""The page's tables that compare: one method with another, and our numbers with published ones."""

import math
from collections.abc import Iterator
from itertools import combinations, islice
from pathlib import Path

from pclda.report.page.findings import is_majority
from pclda.report.page.prose import p_value_in_words
from pclda.report.scenario_report import ScenarioReport
from pclda.report.tables.table import Row, RowGroup, Table
from pclda.report.text import Bold, Text
from pclda.results import ranking
from pclda.results.published import AGREEMENT_LIMIT
from pclda.results.results import Difference

#: For each metric.
MOST_PAIRS = 400


def how_tests_are_made(report: ScenarioReport) -> str:
    if report.fits_once:
        return (
            "Each rule is fitted once and then held fixed, so the uncertainty is that of the test cohort's samples, or "
            "of its groups. Metrics that count errors are compared by McNemar's exact test, and others by the "
            "jackknife."
        )
    if report.is_real:
        return (
            "The splits share their samples, so the intervals and p-values come from a t-test with Nadeau and "
            "Bengio's correction for that overlap."
        )
    return "The replicates are independent, so the intervals and p-values come from an ordinary paired t-test."


def how_intervals_are_made(report: ScenarioReport) -> str:
    """On real data."""
    how = "The intervals are for new samples: Wilson's for a share, and Newcombe's for the AUC."
    if report.fits_once:
        return f"{how} The rule is fixed, so they rest on the size of the test cohort alone."
    return (
        f"{how} The fits were trained on each other's test samples, so the intervals are widened, by amounts that were "
        f"found by simulation. A standard deviation or standard error over the {report.replicates_are} shows only the "
        "effect of splitting."
    )


def difference_tables(report: ScenarioReport) -> list[tuple[Text, Table]]:
    """For each metric, a heading, and every pair of methods on the same data."""
    has_majority = report.is_real and any(is_majority(report, method) for method in report.methods)
    winners = ranking.beat_majority(report) if has_majority else None
    tables = []
    tabled = [metric for metric in report.table_metrics if report.scenario.metrics[metric].better]
    for metric in dict.fromkeys([*report.ranked_metrics, *tabled]):
        found = list(islice(_pairs(report, metric, winners), MOST_PAIRS + 1))
        by_cell: dict[int, list[Row]] = {}
        for cell, row in found[:MOST_PAIRS]:
            by_cell.setdefault(cell, []).append(row)
        groups = [RowGroup(_heading(report, cell, metric), rows) for cell, rows in by_cell.items()]
        # On real data the Monte Carlo error is far smaller than the one that the test uses.
        difference = "First − second" if report.is_real else "First − second (se)"
        header: Row = ["First method", "Second method", "Better", difference, "95% interval", "p-value"]
        note = f"A method is called better if p < {ranking.LEVEL}, "
        note += "with no allowance for the number of tests."
        if has_majority:
            note += " Only a method that was shown above to beat Majority is called better than it."
        if len(found) > MOST_PAIRS:
            note += f" These are the first {MOST_PAIRS} pairs; differences.csv has them all."
        if groups:
            tables.append((report.unit(metric).difference_heading, Table(header, groups, note, word_columns=3)))
    return tables


def _heading(report: ScenarioReport, cell: int, metric: str) -> str:
    return report.setting(report.positions[cell]) + report.cautions(cell, [report.unit(metric)])


def _pairs(report: ScenarioReport, metric: str, winners: dict[int, list[str]] | None) -> Iterator[tuple[int, Row]]:
    """`winners` has, by cell, the methods that beat Majority, if that is among the methods."""
    for cell in report.every_cell:
        for first, second in combinations(report.methods, 2):
            if test := report.difference(cell, first, second, metric):
                better, worse = (first, second) if ranking.loss(report, metric, test.mean) < 0 else (second, first)
                is_shown = test.p_value < ranking.LEVEL and not ranking.mostly_failed(report, cell, better)
                if winners is not None and is_majority(report, worse):
                    is_shown &= better in winners.get(cell, [])
                verdict = report.label(better) if is_shown else "–"
                yield cell, [report.label(first), report.label(second), verdict, *_numbers(report, metric, test)]


def _numbers(report: ScenarioReport, metric: str, test: Difference) -> Row:
    unit = report.unit(metric)
    decimals = 2 if unit.is_percent else 4
    mean, low, high = (f"{unit.factor * value:+.{decimals}f}" for value in (test.mean, test.low, test.high))
    if not (report.is_real or math.isnan(test.mcse)):
        mean += f" ({unit.factor * test.mcse:.{decimals}f})"
    if math.isnan(test.p_value):
        return [mean, "–", "–"]
    return [mean, "–" if math.isnan(test.low) else f"{low} to {high}", p_value_in_words(test.p_value)]


def published_table(report: ScenarioReport) -> Table:
    rows: list[Row] = []
    #: A paper that gives standard errors is met with ours.
    spread = "se" if any(math.isnan(found.published_sd) for found in report.published) else "sd"
    for found in report.published:
        unit = report.unit(found.metric)
        sizes = (found.published_mcse, found.our_se) if spread == "se" else (found.published_sd, found.ours.sd)
        numbers = [
            "–" if math.isnan(mean) else unit.write(mean) + ("" if math.isnan(size) else f" ({unit.write(size, mean)})")
            for mean, size in zip((found.published, found.our_value), sizes, strict=True)
        ]
        z, verdict = (
            ("–", "no test") if math.isnan(found.z) else (f"{found.z:+.1f}", "yes" if found.agrees else Bold("no"))
        )
        setting = report.cell_name(found.cell) + report.cautions(found.cell, [unit])
        rows.append([setting, report.label(found.method), unit.heading, *numbers, z, verdict])
    header: Row = ["Setting", "Method", "Metric", f"Published ({spread})", f"Ours ({spread})", "z", "Agrees"]
    note = (
        f"The published numbers are those of {Path(str(report.entry.published)).name}. z is ours less the published "
        f"mean, over the standard error of that difference. The two agree if |z| ≤ {AGREEMENT_LIMIT}."
    )
    return Table(header, [RowGroup("", rows)], note, word_columns=3)
