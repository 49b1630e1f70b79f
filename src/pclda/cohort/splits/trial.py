"""On real data, a replicate has one or more splits of a cohort into training and test rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from pclda.cohort.splits.evaluation import SplitEvaluation
from pclda.cohort.splits.imputation import impute
from pclda.cohort.splits.outcome import SplitOutcome
from pclda.cohort.splits.splitter import Cohort, Split, Splitter
from pclda.errors import InputError
from pclda.linear.resampling import Random, stratified_split
from pclda.linear.scaling import means_and_sds, standardize
from pclda.study.contracts import Fit, Rows, Trial
from pclda.study.seeds import random_stream


@dataclass(frozen=True)
class Resampling:
    """This data source says how a data set is split and standardized."""

    splitter: Splitter
    standardize: str

    def prepare(self, cohort: Cohort) -> Cohort:
        """Return the cohort after what is done once for all replicates, which is `standardize: all`."""
        if self.standardize != "all":
            return cohort
        X = cohort.rows.X
        filled = impute(X)[0]
        # Missing values stay, so that each split fills them in from its own training rows.
        scaled = standardize(X)[0] if filled is X else standardize(filled, X)[1]
        return replace(cohort, rows=replace(cohort.rows, X=scaled))

    def splits(self, seed: int, replicate: int, cohort: Cohort) -> list[Split]:
        """Return the splits of one replicate."""
        # The name of the data set does not enter the seed, so two versions of one data set get the same splits.
        try:
            return self.splitter.split(cohort, random_stream(seed, "split", replicate, "training"))
        except ValueError as error:
            raise InputError(f"the data set cannot be split for {self.splitter.describe()}: {error}") from None

    def trials(self, seed: int, replicate: int, cohort: Cohort | None) -> Iterator[Trial]:
        assert cohort is not None
        splits = self.splits(seed, replicate, cohort)
        for fold, split in enumerate(splits):
            names = ("split", replicate) if len(splits) == 1 else ("fold", replicate, fold)
            yield SplitTrial((seed, *names), cohort.rows, split, self.standardize, self.splitter.fits_once)

    def new_outcome(self) -> SplitOutcome:
        return SplitOutcome(uses_jackknife=self.splitter.fits_once)


class SplitTrial(Trial):
    """This trial is one split of a cohort. Imputation and standardization use its training rows alone."""

    reuses_samples = True

    def __init__(self, names: tuple[str | int, ...], rows: Rows, split: Split, scaling: str, fits_once: bool) -> None:
        super().__init__(*names)
        self.n_classes, self.fits_once = int(rows.y.max()) + 1, fits_once
        # A vote within each split would be biased: one that holds out more of a class trains on less of it.
        self.majority_class = int(np.bincount(rows.y[split[0]] if fits_once else rows.y).argmax())
        #: The positions of the test rows in the cohort.
        self.tested = split[1]
        self.train, self._test = rows.take(split[0]), rows.take(split[1])
        self.train.X, self._test.X = impute(self.train.X, self._test.X)
        if scaling == "train":
            self.train.X, self._test.X = standardize(self.train.X, self._test.X)
        #: A coefficient times this is on the scale of standardized features.
        self.gene_sd = means_and_sds(self.train.X)[1] if scaling == "none" else 1.0
        self.n_train = len(split[0])

    @property
    def test(self) -> Rows:
        return self._test

    def generator(self, random_state: int | None, *purpose: str) -> Random:
        if self.fits_once:  # The fit must equal that of the library's estimator.
            return np.random.RandomState(random_state or 0)
        return super().generator(random_state, *purpose)

    def seed_for(self, method: str) -> int:
        return 0 if self.fits_once else super().seed_for(method)

    def with_holdout(self, share: float, random_state: int | None) -> tuple[Rows, Rows]:
        # All methods use one stream, so that they share their hold-out rows.
        return self._set_aside(share, self.generator(random_state, "holdout"))

    def with_auxiliary(self) -> tuple[Rows, Rows]:
        return self._set_aside(0.5, self.generator(None, "auxiliary"))

    def _set_aside(self, share: float, rng: Random) -> tuple[Rows, Rows]:
        set_aside, kept = stratified_split(self.train.y, share, rng, groups=self.train.groups)
        return self.train.take(kept), self.train.take(set_aside)

    def evaluate(self, fit: Fit) -> SplitEvaluation:
        predicted = fit.predict(self.test.X)
        train_error = fit.error_on(self.train.X, self.train.y)
        return SplitEvaluation(
            self, fit, train_error, fit, self.test, predicted, samples=self.tested, feature_sd=self.gene_sd
        )

    def facts(self) -> dict[str, float]:
        return {"test_to_train": len(self.tested) / self.n_train}

    def release(self) -> None:
        del self.train  # Otherwise k folds would hold k copies of the data.
