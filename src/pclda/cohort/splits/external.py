"""This splitter validates the methods on a second cohort."""

from dataclasses import dataclass

import numpy as np

from pclda.cohort.splits.splitter import Cohort, Split, Splitter


@dataclass(frozen=True)
class ExternalCohort(Splitter):
    """A second data set to test on, with genes matched by name. Each method is fitted once, to all of the first."""

    test: str
    fits_once = True
    replicates_are = "fit"

    def split(self, cohort: Cohort, rng: np.random.Generator) -> list[Split]:
        train, test = np.split(np.arange(len(cohort.rows.y)), [-cohort.n_external])
        return [(train, test)]

    def describe(self) -> str:
        return f"training on all samples, and testing on {self.test}"

    @property
    def external(self) -> str:
        return self.test
