"""Summarize a validation on real data. Its splits share samples, so it has intervals and tests of its own."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from pclda.cohort.datasets.description import Description
from pclda.cohort.results import validation
from pclda.cohort.results.predictions import CellPredictions, majority_class, read_predictions, with_class_errors
from pclda.cohort.results.samples import write_cohort_files
from pclda.results.notices import closing_notices
from pclda.results.replicates import Replicates, read_replicates
from pclda.results.scenario import Summaries, write_replicates, write_summaries
from pclda.study.scenario import CLASS_ERROR, CellBlocks, Notices, Scenario


def summarize_cohort(
    scenario: Scenario, blocks: Mapping[str, CellBlocks], descriptions: Mapping[str, Path], folder: Path
) -> Notices:
    """Write the CSV files of a validation into its folder."""
    cells, load = range(len(scenario.cells)), lru_cache(maxsize=None)(Description.load)
    datasets = [load(descriptions[cell.id]) for cell in scenario.cells]

    # Each pass reads the cells again, so that only the predictions of one cell are in memory.
    @lru_cache(maxsize=1)
    def predictions_of(at: int) -> CellPredictions:
        return read_predictions(scenario, blocks[scenario.cells[at].id], datasets[at])

    @lru_cache(maxsize=1)
    def replicates_of(at: int) -> Replicates:
        stored = read_replicates(scenario, blocks, cells[at : at + 1])
        return with_class_errors(stored, predictions_of(at), datasets[at].classes)

    def summaries_of(at: int) -> Summaries:
        tables = Summaries.of(scenario, replicates_of(at))
        methods = validation.validations(scenario, replicates_of(at), predictions_of(at), datasets[at].classes)
        return tables._replace(
            summary=validation.with_intervals(tables.summary, methods, majority_class(datasets[at])),
            differences=validation.with_paired_tests(tables.differences, methods),
        )

    tables = Summaries.joined(map(summaries_of, cells))
    write_summaries(folder, scenario, tables, ["minus_majority", "p_majority"])
    class_errors = dict.fromkeys(CLASS_ERROR + name for data in datasets for name in data.classes)
    write_replicates(folder, scenario, map(replicates_of, cells), class_errors)
    write_cohort_files(folder, scenario, datasets, predictions_of)
    named = {cell.columns["dataset"]: data for cell, data in zip(scenario.cells, datasets, strict=True)}
    return closing_notices(scenario, tables, folder, _describe(named))


def _describe(datasets: Mapping[str, Description]) -> list[str]:
    """Say how each data set was read. If there are many, give only their warnings, since datasets.csv has the rest."""
    if len(datasets) <= 3:
        return [data.announcement(name) for name, data in datasets.items()]
    return [warning for name, data in datasets.items() for warning in data.named_warnings(name)]
