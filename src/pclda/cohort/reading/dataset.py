"""This class holds a data set, whatever it was read from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from pclda.errors import abridge


@dataclass
class Dataset:
    X: np.ndarray  # (n, p), float64; NaN only with `missing: impute`, in a test cohort or in new samples
    samples: list[str]  # distinct
    genes: list[str]  # distinct
    labels: list[str] | None = None
    #: The methods number the classes in this order.
    classes: list[str] = field(default_factory=list)
    groups: list[str] | None = None
    #: What else the sheet or the table says of each sample, by column.
    annotations: dict[str, list[str]] = field(default_factory=dict)
    #: How it was read, and what was done to it, for the log and the report.
    notes: list[str] = field(default_factory=list)
    #: What may make its results mislead.
    warnings: list[str] = field(default_factory=list)
    #: The name by which `ignore` finds each sample in the table. `samples` has the sheet's spelling.
    ignore_names: list[str] | None = None
    #: The table's own name of each gene whose name repeats there, as in {"MYC (row 7)": "MYC"}.
    repeated_genes: dict[str, str] = field(default_factory=dict)

    def take_genes(self, index: Sequence[int] | np.ndarray) -> "Dataset":
        at = np.arange(len(self.genes))[index]
        return replace(self.with_notes(), X=self.X.take(at, axis=1), genes=[self.genes[j] for j in at])

    def take_samples(self, index: Sequence[int] | np.ndarray) -> "Dataset":
        at = np.arange(len(self.samples))[index]
        return replace(
            self.with_notes(),
            X=self.X[at],
            samples=[self.samples[i] for i in at],
            labels=self.labels and [self.labels[i] for i in at],
            groups=self.groups and [self.groups[i] for i in at],
            ignore_names=self.ignore_names and [self.ignore_names[i] for i in at],
            annotations={name: [column[i] for i in at] for name, column in self.annotations.items()},
        )

    def leave_out(self, mask: np.ndarray, reason: str) -> None:
        """Drop these genes, and note the reason. X is overwritten, as a copy would double the memory."""
        self.notes.append(self.describe_left_out(mask, reason))
        kept = np.flatnonzero(~mask)
        packed = self.X.reshape(-1)[: len(self.X) * len(kept)].reshape(len(self.X), len(kept))
        for i, row in enumerate(self.X):
            packed[i] = row[kept]
        self.X, self.genes = packed, [self.genes[j] for j in kept]

    def describe_left_out(self, mask: np.ndarray, reason: str) -> str:
        return f"{mask.sum():,} genes {reason} left out: {abridge(self.genes[j] for j in np.flatnonzero(mask))}"

    def with_notes(self, *notes: str) -> "Dataset":
        """Return a copy that shares X and has these further notes."""
        return replace(self, notes=[*self.notes, *notes], warnings=list(self.warnings))
