"""Repeated stratified cross-validation."""

import warnings
from dataclasses import dataclass

import numpy as np

from pclda.contracts import Cohort, Split, Splitter


@dataclass(frozen=True)
class Folds(Splitter):
    """The number of folds. A replicate is then one whole cross-validation, and its metrics pool the folds."""

    folds: int
    replicates_are = "cross-validations"

    def __post_init__(self) -> None:
        if self.folds < 2:
            raise ValueError(f"should be 2 or more; found {self.folds}")

    def split(self, cohort: Cohort, rng: np.random.Generator) -> list[Split]:
        from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold  # slow to import

        y, groups, seed = cohort.rows.y, cohort.rows.groups, int(rng.integers(2**31))
        most = np.bincount(y).max() if groups is None else min(np.bincount(y).max(), groups.max() + 1)
        if self.folds > most:
            raise ValueError(f"{self.folds} folds are too many: these samples fill at most {most}")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The least populated class")  # pooling the folds allows for that
            if groups is None:
                return list(StratifiedKFold(self.folds, shuffle=True, random_state=seed).split(y, y))
            # It takes groups of the same make-up in the order of their numbers, so those are shuffled.
            shuffled = rng.permutation(groups.max() + 1)[groups]
            splits = StratifiedGroupKFold(self.folds).split(y, y, shuffled)
            return [(train, test) for train, test in splits if len(test)]

    def describe(self) -> str:
        return f"{self.folds} stratified folds"

    @property
    def fits(self) -> int:
        return self.folds
