"""This splitter does repeated stratified cross-validation."""

import warnings
from dataclasses import dataclass

import numpy as np

from pclda.cohort.splits.splitter import Cohort, Split, Splitter
from pclda.linear.groups import count_by_group


@dataclass(frozen=True)
class Folds(Splitter):
    """The number of folds. A replicate is then one whole cross-validation, and its metrics pool the folds."""

    folds: int
    replicates_are = "cross-validations"

    def __post_init__(self) -> None:
        if self.folds < 2:
            raise ValueError(f"should be 2 or more; found {self.folds}")

    def split(self, cohort: Cohort, rng: np.random.Generator) -> list[Split]:
        from sklearn import model_selection  # It is slow to import.

        y, groups, seed = cohort.rows.y, cohort.rows.groups, int(rng.integers(2**31))
        n_units, unit_name = (len(y), "samples") if groups is None else (groups.max() + 1, "groups")
        if self.folds > n_units:
            raise ValueError(
                f"{self.folds} folds are too many for {n_units} {unit_name}; set `folds: {n_units}`, or fewer"
            )
        # With more folds than a class has samples, as in leaving one out, there is nothing left to stratify.
        can_stratify = self.folds <= np.bincount(y).max()
        if groups is None:
            kind = model_selection.StratifiedKFold if can_stratify else model_selection.KFold
            splitter = kind(self.folds, shuffle=True, random_state=seed)
        else:
            count_by_group(y, groups)  # This refuses a class that the training rows of some fold would lack.
            # scikit-learn takes groups with equal class counts in the order of their numbers, so those are shuffled.
            groups = rng.permutation(n_units)[groups]
            kind = model_selection.StratifiedGroupKFold if can_stratify else model_selection.GroupKFold
            splitter = kind(self.folds)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The least populated class")  # The pooled folds have every class.
            return [(train, test) for train, test in splitter.split(y, y, groups) if len(test)]

    def describe(self) -> str:
        return f"{self.folds} stratified folds"

    @property
    def fits(self) -> int:
        return self.folds
