"""A labelled data set, whatever it was read from."""

from dataclasses import dataclass, field

import numpy as np

from pclda.errors import abridge


@dataclass
class Dataset:
    X: np.ndarray  # (n, p)
    labels: list[str]
    genes: list[str]
    #: How it was read, and each rule that was applied to it, for the log and the report.
    notes: list[str] = field(default_factory=list)

    def leave_out(self, unwanted: np.ndarray, reason: str) -> None:
        """Drop the genes of this mask, and say so."""
        names = abridge(self.genes[j] for j in np.flatnonzero(unwanted))
        self.notes.append(f"{unwanted.sum():,} genes {reason} left out: {names}")
        self.X, self.genes = self.X[:, ~unwanted], [self.genes[j] for j in np.flatnonzero(~unwanted)]
