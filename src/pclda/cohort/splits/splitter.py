"""These classes describe a cohort as arrays, and what a splitter must provide."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from pclda.study.contracts import Rows


@dataclass
class Cohort:
    """A cohort is a real data set as arrays. Its last `n_external` rows are those of a test cohort."""

    rows: Rows
    n_external: int = 0


#: The positions of the training rows, and of the test rows.
Split = tuple[np.ndarray, np.ndarray]


class Splitter(ABC):
    """A splitter is a frozen dataclass whose only field is a scenario's key. Its docstring explains that key."""

    #: Whether each method is fitted once to the whole data set, exactly as a user of the library would fit it.
    fits_once: ClassVar[bool] = False
    #: A caption uses this word for the replicates.
    replicates_are: ClassVar[str] = "splits"

    @abstractmethod
    def split(self, cohort: Cohort, rng: np.random.Generator) -> list[Split]:
        """Return the splits of one replicate. Their predictions are pooled."""

    @abstractmethod
    def describe(self) -> str:
        """Return a few words for the report."""

    @property
    def fits(self) -> int:
        """Return about how many splits a replicate has, for the estimate of a job's cost."""
        return 1

    @property
    def external(self) -> str | None:
        """Return the name of the second data set that it tests on, if there is one."""
        return None
