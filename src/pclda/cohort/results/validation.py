"""Compute intervals and tests on real data, where the replicates reuse the same samples."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pclda.cohort.results.predictions import CellPredictions, independent_units
from pclda.cohort.splits.trial import Resampling
from pclda.results import intervals
from pclda.results.intervals import Interval, Test
from pclda.results.replicates import Replicates
from pclda.study.contracts import Metric
from pclda.study.scenario import CLASS_ERROR, Scenario

#: Classifiers that were trained on each other's test samples vary as if there were this many times fewer samples.
#: The factors were found by simulation, and benchmarks/coverage.py measures the coverage that they give.
_OVERLAP, _OVERLAP_OF = 1.5, {"balanced_error": 2, "auc": 3}
#: A new fit is taken to have this share of the variance of a class's error between the fits. It was found likewise.
_SHARE_OF_FITS = 0.5
_NO_INTERVAL = math.nan, math.nan


@dataclass(frozen=True)
class ValidationDesign:
    """This holds what the uncertainty in one cell depends on, whatever the method."""

    classes: list[str]
    metrics: Mapping[str, Metric]
    #: Whether one fixed classifier was tested on a separate cohort.
    fits_once: bool
    #: The number of test samples of a fit, divided by its number of training samples.
    test_to_train: float

    def bounds(self, metric: str) -> Interval:
        is_share = metric not in self.metrics or (metric == "brier" and len(self.classes) == 2)
        return (0, 1) if is_share else self.metrics[metric].bounds

    def overlap(self, metric: str) -> float:
        return 1 if self.fits_once else _OVERLAP_OF.get(metric, _OVERLAP)

    def counted_classes(self, metric: str) -> list[int] | None:
        """Return the classes whose shares of wrong or right predictions a metric averages, if it is such a metric."""
        by_name = {CLASS_ERROR + name: [k] for k, name in enumerate(self.classes)}
        named = {"specificity": [0], "sensitivity": [1], "balanced_error": list(range(len(self.classes)))}
        return (by_name | named).get(metric)

    def standard_error(self, values: np.ndarray) -> tuple[float, int]:
        """Return a metric's standard error and its degrees of freedom. The error is NaN if the values do not vary.

        `values` has shape (n_parts,), and is a column of `Validation.resampled`.
        """
        known = values[~np.isnan(values)]
        if len(known) < 2 or intervals.has_no_spread(known.mean(), known.std()):
            return math.nan, 1
        if self.fits_once:
            return intervals.jackknife_error(values), len(values) - 1
        # A metric that only some folds have, such as a rare class's error, rests on fewer samples.
        return intervals.overlapping_error(known, self.test_to_train * len(values) / len(known)), len(known) - 1


@dataclass(frozen=True)
class Validation:
    """A validation holds the results of one method in one cell, over the replicates in which it succeeded."""

    design: ValidationDesign
    #: A row for each replicate, and a column for each metric.
    values: pd.DataFrame
    #: A row for each (replicate, part). A part is a fold, a random split, or a test cohort less one sample or group.
    resampled: pd.DataFrame
    #: This method's entry of `CellPredictions.rows`.
    predictions: pd.DataFrame
    #: Whether the method always predicts the largest class.
    is_majority: bool = False

    def interval(self, metric: str) -> Interval:
        """Return the 95% interval for the metric's value on new samples. Both ends are NaN if there is none."""
        if self._is_known_exactly(metric):
            return _NO_INTERVAL
        if metric not in self._intervals:
            self._intervals[metric] = self._interval(metric, self.values[metric].mean())
        return self._intervals[metric]

    def margins(self, metric: str) -> Interval:
        """Return how far the interval reaches below the mean, and how far above it."""
        if self._is_known_exactly(metric):
            return 0, 0
        (low, high), mean = self.interval(metric), self.values[metric].mean()
        return mean - low, high - mean

    def _is_known_exactly(self, metric: str) -> bool:
        """Majority gives all samples the same score, so its AUC is ½ by definition."""
        return self.is_majority and metric == "auc"

    @cached_property
    def _intervals(self) -> dict[str, Interval]:
        return {}

    @cached_property
    def _arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The true class, the unit and the fit of each prediction. Each has shape (n_predictions,)."""
        fits = self.predictions.groupby(["replicate", "fold"]).ngroup()
        return self.predictions["truth"].to_numpy(), self.predictions["unit"].to_numpy(), fits.to_numpy()

    def _sizes(self, metric: str) -> tuple[float, np.ndarray]:
        """Return the effective number of independent samples, and that of each class (NaN if it has no sample)."""
        (truth, units, _), overlap = self._arrays, self.design.overlap(metric)
        by_class = [independent_units(units[truth == k]) for k in range(len(self.design.classes))]
        return independent_units(units) / overlap, np.array(by_class) / overlap

    def _interval(self, metric: str, mean: float) -> Interval:
        (least, most), classes = self.design.bounds(metric), self.design.counted_classes(metric)
        size, class_sizes = self._sizes(metric)
        if metric == "test_error":
            low, high = intervals.wilson(mean, size)
        elif classes and len(classes) == 1:
            (low, high), margin = intervals.wilson(mean, class_sizes[classes[0]]), self._margin_of_fits(classes[0])
            low, high = intervals.interval_of_sum(mean, [(mean - low, high - mean), (margin, margin)])
        elif classes:
            errors = self.values[[CLASS_ERROR + name for name in self.design.classes]].mean().to_numpy()
            low, high = intervals.mean_of_shares(errors, class_sizes)
        elif metric == "auc":
            low, high = self._auc_interval(mean, size, class_sizes)
        else:
            low, high = self._interval_by_resampling(metric, mean)
        return (max(low, least), min(high, most)) if low < high else _NO_INTERVAL

    def _margin_of_fits(self, k: int) -> float:
        """Return a further margin for the error in class k, since the threshold moves from one fit to the next."""
        truth, units, fits = self._arrays
        own = pd.DataFrame({"wrong": self.predictions["wrong"], "unit": units, "fit": fits})[truth == k].groupby("fit")
        if own.ngroups < 2:
            return 0
        # A fit that is tested on one sample shows nothing of its threshold.
        shown = 1 - (1 / own["unit"].nunique()).mean()
        return intervals.Z * math.sqrt(_SHARE_OF_FITS * shown * own["wrong"].mean().var())

    def _auc_interval(self, mean: float, size: float, class_sizes: np.ndarray) -> Interval:
        """Return Newcombe's interval. With more than two classes, use that of the smallest class against the rest."""
        (truth, units, fits), smallest = self._arrays, int(np.nanargmin(class_sizes))
        is_own, worth = truth == smallest, size / self.predictions["sample"].nunique()
        pairs = np.bincount(fits, is_own) @ np.bincount(fits, ~is_own) * worth
        others = independent_units(units[~is_own]) / self.design.overlap("auc")
        return intervals.auc_interval(mean, class_sizes[smallest], others, pairs or math.inf)

    def _interval_by_resampling(self, metric: str, mean: float) -> Interval:
        """Return an interval from the variance between the parts, for a metric that has no formula of its own."""
        error, degrees = self.design.standard_error(self.resampled[metric].to_numpy())
        margin, (least, most) = intervals.t_quantile(degrees) * error, self.design.bounds(metric)
        if not (self.design.metrics[metric].of_predictions and math.isfinite(most - least)):
            return mean - margin, mean + margin
        # Near an end of its range a metric varies less than it could, so it is taken for a share with that margin.
        share = min(max((mean - least) / (most - least), 0), 1)
        implied = share * (1 - share) * (intervals.Z * (most - least) / margin) ** 2
        size, class_sizes = self._sizes(metric)
        low, high = intervals.wilson(share, min(implied, size) if implied > 0 else np.nanmin(class_sizes))
        return min(least + low * (most - least), mean), max(least + high * (most - least), mean)


def paired_test(first: Validation, second: Validation, metric: str) -> Test:
    """Test the first method's value minus the second's, over the replicates in which both succeeded."""
    design, mean = first.design, _mean_difference(first, second, metric)
    if design.fits_once and (metric == "test_error" or design.counted_classes(metric)):
        test = _exact_test(first, second, metric)
    else:
        differences = _differences(first.resampled[metric], second.resampled[metric])
        test = intervals.t_test(mean, *design.standard_error(differences))
    if math.isnan(test.p_value):
        # The differences give no variance, so the two methods are taken to vary independently.
        ends = intervals.interval_of_sum(mean, [first.margins(metric), second.margins(metric)[::-1]])
        test = intervals.normal_test(mean, *ends)
    least, most = design.bounds(metric)
    low, high = np.clip([test.low, test.high], least - most, most - least).tolist()
    return Test(low, high, float(test.p_value))


def _differences(first: pd.Series, second: pd.Series) -> np.ndarray:
    """Return the first values minus the second, in the rows that both have."""
    if not first.index.equals(second.index):  # Aligning is slow, and is needed only if some fit failed.
        first, second = first.align(second, join="inner")
    return np.asarray(first.to_numpy() - second.to_numpy())


def _mean_difference(first: Validation, second: Validation, metric: str) -> float:
    differences = _differences(first.values[metric], second.values[metric])
    known = differences[~np.isnan(differences)]
    return float(known.mean()) if len(known) else math.nan


def _exact_test(first: Validation, second: Validation, metric: str) -> Test:
    """Compare two fixed classifiers in a metric that counts errors, with each class weighted as the metric does."""
    predictions, classes = first.predictions, first.design.counted_classes(metric)
    truth, weights = predictions["truth"].to_numpy(), np.ones(len(predictions))
    if classes:
        counts = np.bincount(truth)
        weights = np.isin(truth, classes) * counts[classes].min() / counts[truth]
    differences = predictions["wrong"].to_numpy(int) - second.predictions["wrong"].to_numpy(int)
    sign = -1 if metric in ("sensitivity", "specificity") else 1
    by_unit = (np.bincount(predictions["unit"], amounts) for amounts in (sign * weights * differences, weights))
    return intervals.exact_paired_test(*by_unit)


def majority_on_same_samples(method: Validation, majority_class: int) -> Validation:
    """Return the results of always predicting the largest class, on this method's test samples."""
    predictions = method.predictions.assign(
        predicted=majority_class, wrong=method.predictions["truth"] != majority_class
    )
    constants = {"balanced_error": 1 - 1 / len(method.design.classes), "auc": 0.5}
    constants = {name: value for name, value in constants.items() if name in method.values}
    by_class = {CLASS_ERROR + name: float(k != majority_class) for k, name in enumerate(method.design.classes)}
    values = predictions.groupby("replicate")["wrong"].mean().to_frame("test_error").assign(**constants, **by_class)
    in_folds = predictions.groupby(["replicate", "fold"])["wrong"].mean().reindex(method.resampled.index)
    resampled = in_folds.to_frame("test_error").assign(**constants)
    return Validation(method.design, values, resampled, predictions, is_majority=True)


def validations(
    scenario: Scenario, replicates: Replicates, predictions: CellPredictions, classes: list[str]
) -> dict[int, Validation]:
    """Return the validations of one cell by competitor. A competitor that never succeeded has none."""
    values, source = replicates.values, scenario.cells[replicates.values.index[0][0]].source
    assert isinstance(source, Resampling)
    design = ValidationDesign(
        classes, scenario.metrics, source.splitter.fits_once, replicates.facts["test_to_train"].mean()
    )
    found = {}
    for competitor, own in predictions.rows.items():
        rows = values.xs(competitor, level="competitor").droplevel("cell").loc[own["replicate"].unique()]
        parts = predictions.parts.get(competitor)
        if parts is None:
            parts = rows.set_axis(pd.MultiIndex.from_product([rows.index, [1]], names=["replicate", "part"]))
        found[competitor] = Validation(design, rows, parts, own, scenario.competitors[competitor].base == "Majority")
    return found


def with_intervals(summary: pd.DataFrame, methods: Mapping[int, Validation], majority_class: int) -> pd.DataFrame:
    """Add the columns `low` and `high`, and each method's difference from Majority with its p-value."""
    majorities = {
        competitor: majority_on_same_samples(method, majority_class) for competitor, method in methods.items()
    }

    def columns(cell: int, competitor: int, metric: str) -> tuple[float, ...]:
        method, majority = methods[competitor], majorities[competitor]
        if metric not in majority.resampled:
            return *method.interval(metric), math.nan, math.nan
        difference = _mean_difference(method, majority, metric)
        return *method.interval(metric), difference, paired_test(method, majority, metric).p_value

    return _with_columns(summary, ["low", "high", "minus_majority", "p_majority"], columns)


def with_paired_tests(differences: pd.DataFrame, methods: Mapping[int, Validation]) -> pd.DataFrame:
    """Add the columns `low`, `high` and `p_value`."""

    def columns(cell: int, competitor: int, versus: int, metric: str) -> Test:
        return paired_test(methods[competitor], methods[versus], metric)

    return _with_columns(differences, list(Test._fields), columns)


def _with_columns(table: pd.DataFrame, names: list[str], columns: Callable[..., tuple[float, ...]]) -> pd.DataFrame:
    """Add columns to a table. `columns` is called with the index of each row that has a mean."""
    known = table.index[table["mean"].notna()]
    return table.join(pd.DataFrame([tuple(columns(*key)) for key in known], known, names, dtype=float))
