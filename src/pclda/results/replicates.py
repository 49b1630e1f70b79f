"""Read stored blocks into data frames of replicates, which show no trace of how the work was cut into jobs.

In every frame, `cell` and `competitor` are positions in the scenario's lists.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pclda.study.block import Block
from pclda.study.scenario import CellBlocks, Scenario

#: A difference that is this small, beside the numbers that it is made of, is only rounding error.
ROUNDING_ERROR = 1e-13
#: These metrics are distances from the truth, on a scale of 1. A risk, in contrast, may truly be below 1e-13.
DISTANCES = ("excess_risk", "beta_error", "beta0_error")
REMARK_KINDS = ["failure", "warning", "not_applicable"]


@dataclass(frozen=True)
class Replicates:
    """The results of all the replicates of one or more cells."""

    #: A row for every (cell, replicate, competitor), in that order, and a column for each metric. NaN is no value.
    values: pd.DataFrame
    #: A row for every (cell, replicate), and a column for each fact of its data.
    facts: pd.DataFrame
    #: The columns cell, replicate, competitor, kind and text, in the order of those.
    remarks: pd.DataFrame
    #: For each (cell, competitor, metric), the first reason why it had no value.
    reasons: Mapping[tuple[int, int, str], str]

    @cached_property
    def first_remarks(self) -> pd.DataFrame:
        """A row for each row of `values`, with the first text of each kind of remark."""
        first = self.remarks.drop_duplicates([*self.values.index.names, "kind"])
        wide = first.pivot(index=self.values.index.names, columns="kind", values="text")
        return wide.reindex(index=self.values.index, columns=REMARK_KINDS).astype(object)

    @cached_property
    def succeeded(self) -> pd.Series:
        return self.first_remarks[["failure", "not_applicable"]].isna().all(axis=1)


def load_blocks(blocks: CellBlocks) -> Iterator[tuple[list[int], Block]]:
    """Yield each block of a cell, with the positions of its variants among the competitors."""
    return ((list(competitors), Block.load(file)) for competitors, files in blocks for file in files)


def read_replicates(scenario: Scenario, blocks: Mapping[str, CellBlocks], cells: range) -> Replicates:
    """Read the replicates of these cells. The keys of `blocks` are the ids of cells."""
    numbers, metrics = range(1, scenario.replicates + 1), list(scenario.metrics)
    values = np.full((len(cells), len(numbers), len(scenario.competitors), len(metrics)), np.nan)
    facts: dict[str, np.ndarray] = {}
    remarks: list[tuple[int, int, int, str, str]] = []
    reasons: dict[tuple[int, int, str], str] = {}
    for at, cell in enumerate(cells):
        for competitors, block in load_blocks(blocks[scenario.cells[cell].id]):
            rows = replicate_rows(block)
            values[at, rows][:, competitors] = block.values[..., metric_columns(scenario, block)]
            for name, column in block.facts.items():
                if name not in facts:
                    facts[name] = np.full(values.shape[:2], np.nan)
                facts[name][at, rows] = np.where(np.isnan(facts[name][at, rows]), column, facts[name][at, rows])
            remarks += [(cell, r.replicate, competitors[r.variant], r.kind, r.text) for r in block.remarks]
            for competitor, by_metric in zip(competitors, block.reasons, strict=True):
                for metric, reason in by_metric.items():
                    reasons.setdefault((cell, competitor, metric), reason)
    values[np.isin(metrics, DISTANCES) & (np.abs(values) < ROUNDING_ERROR)] = 0
    levels = {"cell": cells, "replicate": numbers, "competitor": range(len(scenario.competitors))}
    index = pd.MultiIndex.from_product(levels.values(), names=list(levels))
    return Replicates(
        pd.DataFrame(values.reshape(len(index), -1), index, pd.Index(metrics, name="metric")),
        pd.DataFrame(
            {name: column.ravel() for name, column in facts.items()},
            pd.MultiIndex.from_product([cells, numbers], names=["cell", "replicate"]),
        ),
        pd.DataFrame(sorted(remarks), columns=[*levels, "kind", "text"]).astype(dict.fromkeys(levels, int)),
        reasons,
    )


def replicate_rows(block: Block) -> slice:
    """Return where a block lies among all the replicates of its cell."""
    return slice(block.first - 1, block.first - 1 + len(block.values))


def metric_columns(scenario: Scenario, block: Block) -> list[int]:
    """Return where a block has each of the scenario's metrics."""
    return [block.metrics.index(metric) for metric in scenario.metrics]
