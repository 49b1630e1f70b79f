"""The cells of a validation are its data sets, each with each way to split it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from pclda.cohort.chains import chain_of
from pclda.cohort.datasets.description import Description, load_cohort, save_cohort
from pclda.cohort.entry import DatasetEntry
from pclda.cohort.splits.registry import DEFAULT_SPLITTER, SPLITTERS
from pclda.cohort.splits.splitter import Cohort, Splitter
from pclda.cohort.splits.trial import Resampling
from pclda.spreadsheet import MAX_VALUES
from pclda.study.batches import INTERPRETER_BYTES, Batch, Cost
from pclda.study.contracts import Need
from pclda.study.parts import Parts
from pclda.study.scenario import Cell, Scenario

_FILE_KEYS = ("table", "samples")


@dataclass(frozen=True)
class CohortData:
    """This is a data set, with the cohort that it is tested on if there is one. It keeps the contract `StoredData`."""

    name: str
    chain: list[DatasetEntry]
    test_name: str | None = None
    test_chain: list[DatasetEntry] | None = None

    @property
    def chains(self) -> list[list[DatasetEntry]]:
        return [self.chain, self.test_chain] if self.test_chain else [self.chain]

    @property
    def arguments(self) -> list[str]:
        return ["--dataset", self.name, *(["--test", self.test_name] if self.test_name else [])]

    @property
    def files(self) -> list[str]:
        return [file for chain in self.chains for file in (chain[0].table, chain[0].samples) if file]

    @property
    def settings(self) -> Any:
        return [list(map(_without_folders, chain)) for chain in self.chains], self.test_name

    def read(self) -> tuple[Cohort, Description]:
        from pclda.cohort.datasets.for_study import read_for_study  # it imports pandas, which most jobs do not need

        return read_for_study(self.name, self.chain, self.test_name, self.test_chain)

    def save(self, arrays: Path, description: Path) -> None:
        cohort, described = self.read()
        save_cohort(cohort, arrays)
        described.save(description)

    def load(self, arrays: Path, source: Resampling) -> Cohort:
        return source.prepare(load_cohort(arrays))


@dataclass(frozen=True, kw_only=True)
class CohortCell(Cell):
    """This cell is a data set with one way to split it."""

    source: Resampling
    stored_data: CohortData

    def cost(self, batch: Batch) -> Cost:
        fits = batch.fits * self.source.splitter.fits
        values = sum(_guess_size(chain[0]) for chain in self.stored_data.chains)
        seconds, memory = fits * (0.1 + 3e-7 * values), INTERPRETER_BYTES + 8 * 8 * values
        # The size of a block ignores the size of the data, which is only a guess.
        return Cost(f"a job on {self.stored_data.name}", seconds, memory, block_size=max(25 // fits, 1))


def cells_of(scenario: Scenario) -> list[CohortCell]:
    return [cell for cell in scenario.cells if isinstance(cell, CohortCell)]


def make_cells(scenario: str, parts: Parts) -> Iterator[CohortCell]:
    """Yield the cells of the scenario with this name."""
    entry, place = parts.scenario_entry(scenario), ("scenarios", scenario)
    splitters = _splitters(scenario, parts)
    for (at, name), splitter in product(enumerate(entry.datasets), splitters):
        test_name, here = splitter.external, (*place, *vars(splitter))
        if test_name == name:
            raise parts.file.error(here, f"{name} cannot be tested on itself")
        chain = chain_of(name, parts, (*place, "datasets", at))
        columns = {"dataset": name} | (vars(splitter) if len(splitters) > 1 else {})
        yield CohortCell(
            columns=columns,
            position=columns,
            values=vars(splitter),
            source=Resampling(splitter, entry.standardize),
            offers=frozenset({Need.COHORT, Need.FEATURES}),
            stored_data=CohortData(name, chain, test_name, chain_of(test_name, parts, here) if test_name else None),
        )


def _splitters(scenario: str, parts: Parts) -> list[Splitter]:
    entry, place = parts.scenario_entry(scenario), ("scenarios", scenario)
    keys = [key for key in SPLITTERS if getattr(entry, key)]
    if not keys:
        return [DEFAULT_SPLITTER]
    if len(keys) > 1:
        raise parts.file.error((*place, keys[1]), f"give `{keys[0]}` or `{keys[1]}`, not both")
    try:
        splitters: list[Splitter] = [SPLITTERS[keys[0]](value) for value in getattr(entry, keys[0])]
    except ValueError as error:
        raise parts.file.error((*place, keys[0]), str(error)) from None
    if splitters[0].external and entry.standardize == "all":
        raise parts.file.error((*place, "standardize"), "`all` would learn from the test cohort; use `train`")
    return splitters


def _guess_size(entry: DatasetEntry) -> float:
    """Guess the number of values in a data set without reading it. The guess is on the high side."""
    if entry.table is None:
        return 2.5e6
    path = Path(entry.table)
    return min(path.stat().st_size / (1 if path.suffix.lower() == ".gz" else 3), MAX_VALUES)


def _without_folders(entry: DatasetEntry) -> dict[str, Any]:
    keys = entry.model_dump(exclude_defaults=True)
    return keys | {key: Path(keys[key]).name for key in _FILE_KEYS if key in keys}
