"""A replicate on real data: one random split, within each class, into training and test rows."""

from pathlib import Path
from typing import Any

import numpy as np

from pclda.engine.trial import INTERPOLATION_TOLERANCE, Fit, Rows, Trial
from pclda.linear.resampling import stratified_split
from pclda.linear.scaling import standardize


def load_rows(path: Path, design: dict[str, Any]) -> Rows:
    with np.load(path) as arrays:
        X, y = arrays["X"], arrays["y"]
    return Rows(standardize(X)[0] if design["standardize"] == "all" else X, y)


class SplitTrial(Trial):
    """`design` has `train_share` and `standardize`."""

    def __init__(self, seed: int, replicate: int, design: dict[str, Any], rows: Rows) -> None:
        # No name enters the seed, so two versions of one data set get the same splits.
        super().__init__(seed, "split", replicate)
        self.n_classes = int(rows.y.max()) + 1
        train, test = stratified_split(rows.y, design["train_share"], self.stream("training"))
        self.train, self._test = rows.take(train), rows.take(test)
        if design["standardize"] == "train":
            self.train.X, self._test.X = standardize(self.train.X, self._test.X)

    @property
    def test(self) -> Rows:
        return self._test

    def with_holdout(self, share: float, random_state: int | None) -> tuple[Rows, Rows]:
        # One stream for all methods, so that they share their hold-out rows.
        return self._split(
            share, self.stream("holdout") if random_state is None else np.random.default_rng(random_state)
        )

    def _split(self, share: float, rng: np.random.Generator) -> tuple[Rows, Rows]:
        set_aside, kept = stratified_split(self.train.y, share, rng)
        return self.train.take(kept), self.train.take(set_aside)

    def with_auxiliary(self) -> tuple[Rows, Rows]:
        return self._split(0.5, self.stream("auxiliary"))

    def measure(self, fit: Fit) -> dict[str, float]:
        return {
            "test_error": fit.error_rate(self.test.X, self.test.y),
            "train_error": fit.error_rate(self.train.X, self.train.y, INTERPOLATION_TOLERANCE),
        }
