"""Write the CSV files that every scenario has, whatever its kind."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import pandas as pd

from pclda.results import summaries
from pclda.results.replicates import Replicates
from pclda.results.writing import whole_where_possible, write_table
from pclda.study.scenario import Scenario

_MOMENTS = ["metric", "mean", "sd", "mcse", "replicates"]
_SUMMARY = [*_MOMENTS, "failed", "note", "warned", "median", "q1", "q3", "low", "high"]


class Summaries(NamedTuple):
    """The tables that the functions of `summaries` return for some cells."""

    summary: pd.DataFrame
    differences: pd.DataFrame
    facts: pd.DataFrame
    remarks: pd.DataFrame

    @classmethod
    def of(cls, scenario: Scenario, replicates: Replicates) -> Self:
        """Summarize some replicates. The intervals and tests depend on the kind of scenario, and are left out."""
        return cls(
            summaries.summarize(replicates),
            summaries.paired_differences(replicates, list(scenario.metrics)),
            summaries.mean_facts(replicates),
            summaries.count_remarks(replicates),
        )

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        return cls(*map(pd.concat, zip(*parts, strict=True)))


def write_summaries(folder: Path, scenario: Scenario, tables: Summaries, more_columns: Sequence[str] = ()) -> None:
    """Write summary.csv, with `more_columns` at its end, and differences.csv, failures.csv and warnings.csv."""
    # A method lists each metric that it has anywhere in the scenario. It lists the standard ones even if it has none.
    counts = tables.summary["count"].groupby(["competitor", "metric"]).sum()
    optional = [
        name
        for name, metric in scenario.metrics.items()
        if name not in scenario.asked and (metric.when == "always" or not metric.needs <= scenario.offers)
    ]
    unlisted = counts.index[(counts == 0) & counts.index.isin(optional, "metric")]

    def listed(table: pd.DataFrame, *methods: str) -> list[pd.DataFrame]:
        for method in methods:
            others = [level for level in table.index.names if level not in (method, "metric")]
            table = table[~table.index.droplevel(others).isin(unlisted)]
        return [table.reset_index("metric")]

    write_table(folder / "summary.csv", scenario, 1, [*_SUMMARY, *more_columns], listed(tables.summary, "competitor"))
    columns, pairs = [*_MOMENTS, "low", "high", "p_value"], listed(tables.differences, "competitor", "versus")
    write_table(folder / "differences.csv", scenario, 2, columns, pairs)
    remarks = tables.remarks.set_index(["cell", "competitor"])
    for kind in ("failure", "warning"):
        rows = remarks[remarks["kind"] == kind].rename(columns={"text": kind})
        write_table(folder / f"{kind}s.csv", scenario, 1, [kind, "count", "first_replicate"], [rows])


def write_replicates(
    folder: Path, scenario: Scenario, groups: Iterable[Replicates], more_metrics: Iterable[str] = ()
) -> None:
    """Write replicates.csv, holding only one group of cells in memory at a time."""

    def rows() -> Iterator[pd.DataFrame]:
        for replicates in groups:
            values, remarks = replicates.values, replicates.first_remarks
            whole = {name: whole_where_possible(values[name]) for name, m in scenario.metrics.items() if m.is_whole}
            frame = values.assign(**whole, failure=remarks["failure"], warning=remarks["warning"])
            yield frame[remarks["not_applicable"].isna()].reset_index("replicate")

    columns = ["replicate", *scenario.metrics, *more_metrics, "failure", "warning"]
    write_table(folder / "replicates.csv", scenario, 1, columns, rows())
