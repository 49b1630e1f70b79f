"""What a scenario is made of. The plan, the summaries and the report know a scenario by this alone."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pclda.study.contracts import DataSource, Metric, Need, Quantity, Variant
from pclda.wording import number

#: The result files' own columns, which no key or metric may take.
RESERVED_COLUMNS = (
    *("cell", "model", "dataset", "method", "versus", "variant", "versus_variant", "metric", "replicate"),
    *("mean", "sd", "mcse", "replicates", "failed", "warned", "note", "low", "high", "p_value"),
    *("failure", "warning", "count", "first_replicate", "sample", "truth", "predicted", "score"),
    *("feature", "coefficient", "class"),
)
#: Further columns, which no key may take. A metric may, since it has a column in replicates.csv alone.
QUARTILE_COLUMNS = ("median", "q1", "q3")
COHORT_COLUMNS = ("fold", "probability", "minus_majority", "p_majority")

#: With a class's name after it, the metric of real data that is the error within that class.
CLASS_ERROR = "class_error_"


@dataclass(frozen=True)
class Cell:
    """One setting in which every method is run many times: a model with its values, or a data set with its split."""

    #: The result files' column `cell`. It follows from the values alone.
    id: str
    columns: Mapping[str, Any]
    #: The values that tell it from the scenario's other cells. In a union of grids, a cell may lack some key.
    position: Mapping[str, Any]
    source: DataSource
    offers: frozenset[Need]
    #: See `ModelFamily.hidden_dimension`.
    hidden_dimension: int = 0
    #: Its columns, and the values that go without saying: the model's defaults, or the one way of splitting.
    values: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Competitor:
    """A variant of a method, as the results name it."""

    variant: Variant
    #: Its method's name, and its swept values if it has any. No two in a scenario are the same.
    title: str
    #: Its swept values, by column.
    columns: Mapping[str, Any]
    #: What to write in place of the method's name, with mathematics between dollar signs.
    label: str | None = None
    #: Its place among the config's own methods, which gives it a look if it chose none.
    own_number: int | None = None
    #: A yardstick that may know the truth, and so is never the best.
    is_oracle: bool = False


@dataclass(frozen=True)
class Scenario:
    name: str
    cells: list[Cell]
    competitors: list[Competitor]
    #: All that are computed; and those that `metrics`, `plot.metrics` and `table.metrics` list.
    metrics: Mapping[str, Metric]
    asked: list[str]
    shown: list[str]
    tabled: list[str]
    replicates: int
    #: The values that all cells share.
    fixed: Mapping[str, Any]
    quantities: Mapping[str, Quantity]
    #: The columns of cells.csv.
    facts: tuple[str, ...]
    #: Whether the cells share their random streams. Whatever combines cells must then do so within each replicate.
    has_common_draws: bool = False

    @cached_property
    def offers(self) -> frozenset[Need]:
        """What at least one cell has."""
        return frozenset(need for cell in self.cells for need in cell.offers)

    @property
    def is_real(self) -> bool:
        return Need.COHORT in self.offers

    @property
    def swept(self) -> list[str]:
        return list(dict.fromkeys(key for cell in self.cells for key in cell.position))

    @property
    def swept_parameters(self) -> list[str]:
        return list(dict.fromkeys(column for competitor in self.competitors for column in competitor.columns))

    def quantity(self, key: str) -> Quantity:
        return self.quantities.get(key) or Quantity(f"{key} = {{}}", key)

    def setting(self, values: Mapping[str, Any]) -> str:
        """Such as "n = 100, η = 8, identity covariance"."""
        return ", ".join(self.quantity(key).phrase.replace("{}", number(value)) for key, value in values.items())
