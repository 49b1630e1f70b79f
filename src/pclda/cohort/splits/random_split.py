"""This splitter makes one random split within each class, as Bing and Wegkamp's slides do."""

from dataclasses import dataclass

import numpy as np

from pclda.cohort.splits.splitter import Cohort, Split, Splitter
from pclda.linear.resampling import stratified_split


@dataclass(frozen=True)
class RandomSplit(Splitter):
    """The share of each class to train on. A list gives a learning curve."""

    train_share: float = 0.7

    def __post_init__(self) -> None:
        if not 0 < self.train_share < 1:
            raise ValueError(f"should lie strictly between 0 and 1; found {self.train_share:g}")

    def split(self, cohort: Cohort, rng: np.random.Generator) -> list[Split]:
        return [stratified_split(cohort.rows.y, self.train_share, rng, groups=cohort.rows.groups)]

    def describe(self) -> str:
        return f"training on {100 * self.train_share:g}% of each class"
