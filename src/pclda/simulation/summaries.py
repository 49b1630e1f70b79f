"""Summarize a simulation. Its replicates are independent, so the intervals and tests are the textbook's."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import pandas as pd

from pclda.results import summaries
from pclda.results.notices import closing_notices
from pclda.results.replicates import Replicates, read_replicates
from pclda.results.scenario import Summaries, write_replicates, write_summaries
from pclda.results.writing import write_table
from pclda.simulation import exact_risk
from pclda.study.scenario import CellBlocks, Notices, Scenario

#: Small cells are read together up to this many values, because pandas costs more by the call than by the row.
_VALUES_AT_ONCE = 1_000_000


def summarize_simulation(scenario: Scenario, blocks: Mapping[str, CellBlocks], folder: Path) -> Notices:
    """Write the CSV files of a simulation into its folder."""
    groups = groups_of_cells(scenario)
    # Each pass reads the cells again, so that only one group is in memory. Most scenarios have only one.
    stored = lru_cache(maxsize=1)(lambda cells: read_replicates(scenario, blocks, cells))
    errors = pd.concat([exact_risk.count_errors(scenario, stored(cells)) for cells in groups])
    disputed = exact_risk.disputed_cells(scenario, errors)

    def replicates_of(cells: range) -> Replicates:
        return exact_risk.withhold(stored(cells), disputed)

    tables = Summaries.joined(_summaries(scenario, replicates_of(cells)) for cells in groups)
    write_summaries(folder, scenario, tables)
    write_table(folder / "cells.csv", scenario, 0, scenario.facts, [tables.facts])
    write_replicates(folder, scenario, map(replicates_of, groups))
    warnings = list(exact_risk.warn_of_withheld(scenario, disputed, tables.summary))
    return closing_notices(scenario, tables, folder, warnings)


def groups_of_cells(scenario: Scenario) -> list[range]:
    """Divide the cells into groups that are read at one time."""
    in_cell = scenario.replicates * len(scenario.competitors) * len(scenario.metrics)
    size, cells = max(_VALUES_AT_ONCE // in_cell, 1), range(len(scenario.cells))
    return [cells[start : start + size] for start in cells[::size]]


def _summaries(scenario: Scenario, replicates: Replicates) -> Summaries:
    tables = Summaries.of(scenario, replicates)
    return tables._replace(
        summary=summaries.with_mean_intervals(tables.summary, scenario.metrics),
        differences=summaries.with_paired_tests(tables.differences, scenario.metrics),
    )
