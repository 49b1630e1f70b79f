"""From a scenario's blocks to its CSV files, and to what the run says about them."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from pclda.cohort.datasets.description import Description
from pclda.cohort.results import validation
from pclda.cohort.results.predictions import CellCalls, majority_class, read_calls, with_class_errors
from pclda.cohort.results.samples import write_cohort_files
from pclda.results import exact_risk, notices, summaries
from pclda.results.replicates import CellBlocks, Replicates, batches, read_replicates
from pclda.results.results import Results
from pclda.results.writing import whole_where_possible, write_table
from pclda.study.scenario import CLASS_ERROR, Scenario

_MOMENTS = ["metric", "mean", "sd", "mcse", "replicates"]
_SUMMARY = [*_MOMENTS, "failed", "note", "warned", "median", "q1", "q3", "low", "high"]


class _Tables(NamedTuple):
    """What the functions of `summaries` return for some cells."""

    summary: pd.DataFrame
    differences: pd.DataFrame
    facts: pd.DataFrame
    remarks: pd.DataFrame


def write_results(
    scenario: Scenario,
    blocks: Mapping[str, CellBlocks],
    descriptions: Mapping[str, Description],
    folder: Path,
    replay: list[str],
) -> tuple[list[str], list[tuple[str, list[int]]]]:
    """Write the scenario's CSV files into its folder. The two mappings go by the cells' ids.

    Returns the messages for the end of the run, and the errors, each with the competitors to try again.
    """
    datasets = [descriptions[cell.id] for cell in scenario.cells] if scenario.is_real else []
    # Each pass over the cells reads them again, so that memory holds one batch. Most scenarios have no more.
    stored = lru_cache(maxsize=1)(lambda cells: read_replicates(scenario, blocks, cells))
    calls_of = lru_cache(maxsize=1)(lambda cell: read_calls(scenario, blocks[scenario.cells[cell].id], datasets[cell]))
    disputed = {} if scenario.is_real else _disputed_cells(scenario, stored)

    def replicates_of(cells: range) -> Replicates:
        if scenario.is_real:
            return with_class_errors(stored(cells), calls_of(cells[0]), datasets[cells[0]].classes)
        return exact_risk.withhold(stored(cells), disputed)

    def tables_of(cells: range) -> _Tables:
        if scenario.is_real:
            return _real_tables(scenario, replicates_of(cells), calls_of(cells[0]), datasets[cells[0]])
        return _simulated_tables(scenario, replicates_of(cells))

    tables = _Tables(*map(pd.concat, zip(*map(tables_of, batches(scenario)), strict=True)))
    _write_tables(folder, scenario, tables)
    class_errors = dict.fromkeys(CLASS_ERROR + name for data in datasets for name in data.classes)
    columns = ["replicate", *scenario.metrics, *class_errors, "failure", "warning"]
    write_table(folder / "replicates.csv", scenario, 1, columns, _replicate_rows(scenario, replicates_of))
    if scenario.is_real:
        write_cohort_files(folder, scenario, datasets, calls_of)

    messages = [*notices.describe_datasets(scenario, descriptions), *notices.withheld_risks(scenario, disputed)]
    messages += notices.troubled_fits(scenario, tables.summary, tables.remarks, folder, replay)
    if scenario.swept_parameters:
        idle = Results(folder.parent, scenario).idle_parameters
        messages += [f"warning: in {scenario.name}, {notices.idle_parameter(*pair)}" for pair in idle]
    return messages, list(notices.never_worked(scenario, tables.summary, tables.remarks, replay))


def _disputed_cells(scenario: Scenario, replicates_of: Callable[[range], Replicates]) -> dict[int, str]:
    errors = [exact_risk.count_errors(scenario, replicates_of(cells)) for cells in batches(scenario)]
    return exact_risk.disputed_cells(scenario, pd.concat(errors))


def _plain_tables(scenario: Scenario, replicates: Replicates) -> _Tables:
    """Without intervals."""
    return _Tables(
        summaries.summarize(replicates),
        summaries.paired_differences(replicates, list(scenario.metrics)),
        summaries.mean_facts(replicates),
        summaries.count_remarks(replicates),
    )


def _simulated_tables(scenario: Scenario, replicates: Replicates) -> _Tables:
    tables = _plain_tables(scenario, replicates)
    return tables._replace(
        summary=summaries.with_mean_intervals(tables.summary, scenario.metrics),
        differences=summaries.with_paired_tests(tables.differences, scenario.metrics),
    )


def _real_tables(scenario: Scenario, replicates: Replicates, calls: CellCalls, data: Description) -> _Tables:
    tables = _plain_tables(scenario, replicates)
    methods = validation.validations(scenario, replicates, calls, data.classes)
    return tables._replace(
        summary=validation.with_intervals(tables.summary, methods, majority_class(data)),
        differences=validation.with_paired_tests(tables.differences, methods),
    )


def _write_tables(folder: Path, scenario: Scenario, tables: _Tables) -> None:
    # A method lists each metric that it has anywhere in the scenario, and some even if they stay empty.
    counts = tables.summary["count"].groupby(["competitor", "metric"]).sum()
    hidden = [
        name
        for name, metric in scenario.metrics.items()
        if name not in scenario.asked and (metric.when == "always" or not metric.needs <= scenario.offers)
    ]
    unlisted = counts.index[(counts == 0) & counts.index.isin(hidden, "metric")]

    def listed(table: pd.DataFrame, *methods: str) -> list[pd.DataFrame]:
        for method in methods:
            others = [level for level in table.index.names if level not in (method, "metric")]
            table = table[~table.index.droplevel(others).isin(unlisted)]
        return [table.reset_index("metric")]

    columns = [*_SUMMARY, "minus_majority", "p_majority"] if scenario.is_real else _SUMMARY
    write_table(folder / "summary.csv", scenario, 1, columns, listed(tables.summary, "competitor"))
    columns, pairs = [*_MOMENTS, "low", "high", "p_value"], listed(tables.differences, "competitor", "versus")
    write_table(folder / "differences.csv", scenario, 2, columns, pairs)
    remarks = tables.remarks.set_index(["cell", "competitor"])
    for kind in ("failure", "warning"):
        rows = remarks[remarks["kind"] == kind].rename(columns={"text": kind})
        write_table(folder / f"{kind}s.csv", scenario, 1, [kind, "count", "first_replicate"], [rows])
    if not scenario.is_real:
        write_table(folder / "cells.csv", scenario, 0, scenario.facts, [tables.facts])


def _replicate_rows(scenario: Scenario, replicates_of: Callable[[range], Replicates]) -> Iterator[pd.DataFrame]:
    for replicates in map(replicates_of, batches(scenario)):
        values, remarks = replicates.values, replicates.first_remarks
        whole = {name: whole_where_possible(values[name]) for name, m in scenario.metrics.items() if m.is_whole}
        rows = values.assign(**whole, failure=remarks["failure"], warning=remarks["warning"])
        yield rows[remarks["not_applicable"].isna()].reset_index("replicate")
