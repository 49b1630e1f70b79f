"""A labelled data set, whatever it was read from."""

from dataclasses import dataclass, field

import numpy as np


@dataclass
class Dataset:
    X: np.ndarray  # (n, p)
    labels: list[str]
    genes: list[str]
    #: How it was read, and each rule that was applied to it, for the log and the report.
    notes: list[str] = field(default_factory=list)
