"""A cohort in numbers, and the contract of a way to split it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from pclda.study.contracts import Rows


@dataclass
class Cohort:
    """A real data set in numbers. Its last `n_external` rows are those of a test cohort."""

    rows: Rows
    n_external: int = 0


#: The positions of the training rows, and of the test rows.
Split = tuple[np.ndarray, np.ndarray]


class Splitter(ABC):
    """A frozen dataclass with one field, whose name is the scenario's key for it and whose docstring explains it."""

    #: Whether the rule is fitted once to the whole data set, exactly as a user of the library would fit it.
    fits_once: ClassVar[bool] = False
    #: What a caption calls its replicates.
    replicates_are: ClassVar[str] = "splits"

    @abstractmethod
    def split(self, cohort: Cohort, rng: np.random.Generator) -> list[Split]:
        """The splits of one replicate. Their predictions are pooled."""

    @abstractmethod
    def describe(self) -> str:
        """A few words for the report."""

    @property
    def fits(self) -> int:
        """About how many splits a replicate has, for the estimate of a job's cost."""
        return 1

    @property
    def external(self) -> str | None:
        """The name of a second data set that it tests on."""
        return None
