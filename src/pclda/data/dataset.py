"""A data set, whatever it was read from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from pclda.errors import abridge

#: Positions, or a mask.
Index = Sequence[int] | np.ndarray


@dataclass
class Dataset:
    X: np.ndarray  # (n, p), float64
    samples: list[str]  # unique
    genes: list[str]  # may repeat
    labels: list[str] | None = None
    #: In the order in which the methods number them.
    classes: list[str] = field(default_factory=list)
    groups: list[str] | None = None
    #: What else the sheet or the table says of each sample, by column.
    annotations: dict[str, list[str]] = field(default_factory=dict)
    #: How it was read, and each rule that was applied to it, for the log and the report.
    notes: list[str] = field(default_factory=list)
    #: What may make its results mislead.
    warnings: list[str] = field(default_factory=list)

    def take_genes(self, index: Index) -> "Dataset":
        at = np.arange(len(self.genes))[index]
        return replace(self.noting(), X=self.X.take(at, axis=1), genes=[self.genes[j] for j in at])

    def take_samples(self, index: Index) -> "Dataset":
        at = np.arange(len(self.samples))[index]
        return replace(
            self.noting(),
            X=self.X[at],
            samples=[self.samples[i] for i in at],
            labels=self.labels and [self.labels[i] for i in at],
            groups=self.groups and [self.groups[i] for i in at],
            annotations={name: [column[i] for i in at] for name, column in self.annotations.items()},
        )

    def without_genes(self, unwanted: np.ndarray, reason: str) -> "Dataset":
        """Without the genes of this mask, and with a note that says so."""
        if not unwanted.any():
            return self
        names = abridge(self.genes[j] for j in np.flatnonzero(unwanted))
        return self.take_genes(~unwanted).noting(f"{unwanted.sum():,} genes {reason} left out: {names}")

    def noting(self, *notes: str) -> "Dataset":
        """A copy that shares X, with these further notes."""
        return replace(self, notes=[*self.notes, *notes], warnings=list(self.warnings))
