"""A scenario is a list of cells, and the methods and metrics that are run in each of them.

There are two kinds of scenario: simulations, and validation on real data. `ScenarioKind` and `Cell` say what a kind
must supply. The plan, the summaries and the report know a kind through these two classes alone.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Protocol

from pclda.config.schema import ScenarioEntry
from pclda.study.batches import Batch, Cost
from pclda.study.contracts import DataSource, Metric, Need, Quantity, Variant
from pclda.study.curve import Curve
from pclda.study.parts import Parts
from pclda.study.plugins.loading import Reference
from pclda.wording import number

#: With a class's name after it, this is the metric of real data that is the error within that class.
CLASS_ERROR = "class_error_"

#: The blocks of one cell: for each batch, the positions of its competitors, and its files in the order of replicates.
CellBlocks = Sequence[tuple[Sequence[int], Sequence[Path]]]


class StoredData(Protocol):
    """Data that one job reads from the user's files and stores, for all the replicates of some cells."""

    @property
    def name(self) -> str: ...

    @property
    def arguments(self) -> list[str]:
        """The words of the job's command that name these data."""

    @property
    def files(self) -> list[str]:
        """The user's files that are read."""

    @property
    def settings(self) -> Any:
        """Everything that decides how the files are read. It has no folder, so a study can be moved."""

    def save(self, arrays: Path, description: Path) -> None:
        """Read the user's files, and store the numbers and the names."""

    def load(self, arrays: Path, source: Any) -> Any:
        """Return the stored numbers, as a cell's `source` takes them."""


@dataclass(frozen=True, kw_only=True)
class Cell(ABC):
    """One setting in which every method is run many times: a model with its values, or a data set with its split."""

    #: The values that name the cell in the result files, and the `cell` column of those files.
    columns: Mapping[str, Any]
    id: str = ""
    #: The values of the swept keys. In a union of grids, a cell may lack some of them.
    position: Mapping[str, Any]
    #: Every value that a formula may use: the columns, and also the defaults.
    values: Mapping[str, Any]
    source: DataSource
    offers: frozenset[Need]
    #: The scenario's competitors, in their order, with the formulas in their parameters computed for this cell.
    variants: tuple[Variant, ...] = ()
    stored_data: StoredData | None = None
    #: The config's name for the model, and its code, if the cell runs a model of the user's.
    own_model: tuple[str, Reference] | None = None

    @abstractmethod
    def cost(self, batch: Batch) -> Cost:
        """Estimate the time and the memory that one replicate of these methods takes."""

    def moved(self, changes: Mapping[str, float], scenario: Scenario) -> Cell | None:
        """Return a cell with other values of some swept keys, for a point of a curve. None means that there is none."""
        return replace(self, position={**self.position, **changes}, values={**self.values, **changes})

    def predicted_risks(self, method: str | None, params: Mapping[str, Any]) -> dict[str, float]:
        """Return the predicted `risk` and `excess_risk` of a built-in method, or raise a ValueError with the reason."""
        raise ValueError("the risk can be predicted only under the factor model")


@dataclass(frozen=True)
class Competitor:
    """A variant of a method, as the results name it. Its parameters may still be formulas."""

    variant: Variant
    #: The method's name, and its swept values if it has any. No two titles in a scenario are the same.
    title: str
    #: The swept values, by their columns in the result files.
    columns: Mapping[str, Any]
    #: What a reader sees in place of the method's name, with mathematics between dollar signs.
    label: str | None = None
    #: Its position among the config's own methods, which decides its line style if it chose none.
    own_number: int | None = None
    #: An oracle may know the true model, and so is never named the best.
    is_oracle: bool = False
    #: The built-in method that it is based on, or else its code, such as `m.py:Name`, without a folder.
    base: str | None = None
    code: str | None = None
    #: The `description` that the config gives it.
    description: str = ""


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """One entry under `scenarios`, expanded and checked."""

    name: str
    kind: ScenarioKind
    #: The scenario's keys, as the config gives them.
    entry: ScenarioEntry
    seed: int
    replicates: int
    cells: list[Cell]
    competitors: list[Competitor]
    #: All the metrics that are computed.
    metrics: Mapping[str, Metric]
    #: The metrics that `metrics`, `plot.metrics` and `table.metrics` list.
    asked: list[str]
    shown: list[str]
    tabled: list[str]
    curves: list[Curve]
    #: The values that all cells share.
    fixed: Mapping[str, Any]
    #: For each key that varies because a formula ties it to the swept keys, that formula without its `=`.
    formulas: Mapping[str, str] = field(default_factory=dict)
    #: How each key is written by default, and the config's `labels`, which override that for a reader.
    quantities: Mapping[str, Quantity]
    labels: Mapping[str, str]
    #: The columns of cells.csv.
    facts: tuple[str, ...] = ()
    #: If some cells share their random streams, whatever combines cells must do so within each replicate.
    has_common_draws: bool = False
    #: The arguments of `pclda replay` that lead to this scenario.
    replay: list[str] = field(default_factory=list)

    @cached_property
    def offers(self) -> frozenset[Need]:
        """What at least one cell offers to the methods and metrics."""
        return frozenset(need for cell in self.cells for need in cell.offers)

    @property
    def swept(self) -> list[str]:
        """The keys in which the cells differ. A key that follows from others by a formula is not among them."""
        return list(dict.fromkeys(key for cell in self.cells for key in cell.position))

    @property
    def swept_parameters(self) -> list[str]:
        """The columns of the parameters that the methods sweep."""
        return list(dict.fromkeys(column for competitor in self.competitors for column in competitor.columns))

    def quantity(self, key: str) -> Quantity:
        return self.quantities.get(key) or Quantity(f"{key} = {{}}", key)

    def setting(self, values: Mapping[str, Any]) -> str:
        """Write values as plain text, such as "n = 100, η = 8, identity covariance"."""
        return ", ".join(self.quantity(key).phrase.replace("{}", number(value)) for key, value in values.items())


@dataclass(frozen=True)
class Notices:
    """What the end of a run says about a scenario. Each error names the competitors that the next run tries again."""

    messages: list[str]
    errors: list[tuple[str, list[int]]]


@dataclass(frozen=True)
class ScenarioKind(ABC):
    """A kind of scenario says what its cells are, how they are summarized, and what the report shows of them."""

    #: A scenario is of this kind if it has this key. Only this kind takes the `own_keys`.
    key: ClassVar[str]
    own_keys: ClassVar[tuple[str, ...]]
    #: The rule that summarizes it, and the CSV files that it writes besides those of every scenario.
    summary_rule: ClassVar[str]
    own_tables: ClassVar[tuple[str, ...]]

    @abstractmethod
    def count_cells(self, entry: ScenarioEntry) -> int:
        """Count the cells without making them. The count may be too high where values repeat."""

    @abstractmethod
    def build(self, name: str, parts: Parts) -> Scenario:
        """Expand the scenario of this name, or raise an InputError that points into the config."""

    @abstractmethod
    def with_defaults(self, keys: dict[str, Any]) -> dict[str, Any]:
        """Return a scenario's keys with the defaults of this kind spelled out, for config.resolved.yaml."""

    @abstractmethod
    def summarize(
        self, scenario: Scenario, blocks: Mapping[str, CellBlocks], descriptions: Mapping[str, Path], folder: Path
    ) -> Notices:
        """Write the scenario's CSV files into `folder`. The keys of the two mappings are the ids of cells."""

    @abstractmethod
    def report(self, scenario: Scenario, results: Path) -> Any:
        """Return the `ScenarioReport` from which the figure, the tables and the section of the page are made."""

    def check_definitions(self, parts: Parts) -> None:  # noqa: B027 (a kind need not have any)
        """Check the top-level entries of the config that only this kind uses."""

    def is_default(self, key: str, value: Any) -> bool:
        """Return whether one of `own_keys` has its default value, which a scenario of any kind may spell out."""
        return bool(value == ScenarioEntry.model_fields[key].default)

    def trial_run(self, scenario: Scenario, parts: Parts) -> list[str]:
        """Try the user's code that makes the data, and return a message for each fault."""
        return []

    def how_to_save_memory(self, scenario: Scenario) -> str:
        """Return advice to add to the refusal of a job that needs too much memory."""
        return ""
