"""The uncertainty of results on real data, where the replicates reuse the same samples."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from pclda.cohort.results.predictions import CellCalls, independent_units
from pclda.cohort.splits.trial import Resampling
from pclda.results import intervals
from pclda.results.intervals import Interval, Test
from pclda.results.replicates import Replicates
from pclda.study.contracts import Metric
from pclda.study.scenario import CLASS_ERROR, Scenario

#: Rules that were trained on each other's test samples vary as if those were this many times fewer. These factors
#: were found by simulation, and benchmarks/coverage.py measures the coverage that they give.
_OVERLAP, _OVERLAP_OF = 1.5, {"balanced_error": 2, "auc": 3}
#: Of the variance of a class's error between the fits, the share that a further fit is taken to have. Found likewise.
_SHARE_OF_FITS = 0.5
_NO_INTERVAL = math.nan, math.nan


@dataclass(frozen=True)
class Design:
    """What the uncertainty of one cell depends on, whatever the method."""

    classes: list[str]
    metrics: Mapping[str, Metric]
    #: Whether one fixed rule was tested on a cohort of its own.
    fits_once: bool
    test_to_train: float

    def bounds(self, metric: str) -> Interval:
        is_share = metric not in self.metrics or (metric == "brier" and len(self.classes) == 2)
        return (0, 1) if is_share else self.metrics[metric].bounds

    def overlap(self, metric: str) -> float:
        return 1 if self.fits_once else _OVERLAP_OF.get(metric, _OVERLAP)

    def counted_classes(self, metric: str) -> list[int] | None:
        """The classes whose shares of wrong, or right, calls this metric averages; None if it is no such metric."""
        by_name = {CLASS_ERROR + name: [k] for k, name in enumerate(self.classes)}
        named = {"specificity": [0], "sensitivity": [1], "balanced_error": list(range(len(self.classes)))}
        return (by_name | named).get(metric)

    def standard_error(self, values: np.ndarray) -> tuple[float, int]:
        """Of a metric, and its degrees of freedom, from `Validation.resampled`. NaN if those show no variance."""
        known = values[~np.isnan(values)]
        if len(known) < 2 or intervals.has_no_spread(known.mean(), known.std()):
            return math.nan, 1
        if self.fits_once:
            return intervals.jackknife_error(values), len(values) - 1
        # A metric that only some folds have, such as a rare class's error, rests on fewer samples.
        return intervals.overlapping_error(known, self.test_to_train * len(values) / len(known)), len(known) - 1


@dataclass(frozen=True)
class Validation:
    """One method in one cell, over the replicates in which it succeeded."""

    design: Design
    #: A row for each replicate, and a column for each metric.
    values: pd.DataFrame
    #: The same in each (replicate, part): a fold, a random split, or a test cohort with one sample or group left out.
    resampled: pd.DataFrame
    #: See `CellCalls.calls`.
    calls: pd.DataFrame

    def interval(self, metric: str) -> Interval:
        """For the metric's value on new samples."""
        if metric not in self._intervals:
            self._intervals[metric] = self._interval(metric, self.values[metric].mean())
        return self._intervals[metric]

    def margins(self, metric: str) -> Interval:
        """How far the interval reaches below the mean, and above it."""
        (low, high), mean = self.interval(metric), self.values[metric].mean()
        return mean - low, high - mean

    @cached_property
    def _intervals(self) -> dict[str, Interval]:
        return {}

    @cached_property
    def _arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each call's true class, its unit, and the number of the fit that made it."""
        fits = self.calls.groupby(["replicate", "fold"]).ngroup()
        return self.calls["truth"].to_numpy(), self.calls["unit"].to_numpy(), fits.to_numpy()

    def _sizes(self, metric: str) -> tuple[float, np.ndarray]:
        """How many independent samples the calls are worth: all of them, and each class's (NaN if it has none)."""
        (truth, units, _), overlap = self._arrays, self.design.overlap(metric)
        by_class = [independent_units(units[truth == k]) for k in range(len(self.design.classes))]
        return independent_units(units) / overlap, np.array(by_class) / overlap

    def _interval(self, metric: str, mean: float) -> Interval:
        (least, most), classes = self.design.bounds(metric), self.design.counted_classes(metric)
        size, class_sizes = self._sizes(metric)
        if metric == "test_error":
            low, high = intervals.wilson(mean, size)
        elif classes and len(classes) == 1:
            (low, high), tilt = intervals.wilson(mean, class_sizes[classes[0]]), self._margin_of_fits(classes[0])
            low, high = intervals.interval_of_sum(mean, [(mean - low, high - mean), (tilt, tilt)])
        elif classes:
            errors = self.values[[CLASS_ERROR + name for name in self.design.classes]].mean().to_numpy()
            low, high = intervals.mean_of_shares(errors, class_sizes)
        elif metric == "auc":
            low, high = self._auc_interval(mean, size, class_sizes)
        else:
            low, high = self._interval_by_resampling(metric, mean)
        return (max(low, least), min(high, most)) if low < high else _NO_INTERVAL

    def _margin_of_fits(self, k: int) -> float:
        """A rule's cut between the classes moves from fit to fit, and trades one class's error for another's."""
        truth, units, fits = self._arrays
        own = pd.DataFrame({"wrong": self.calls["wrong"], "unit": units, "fit": fits})[truth == k].groupby("fit")
        if own.ngroups < 2:
            return 0
        # A fit that is tested on one sample shows nothing of its cut.
        shown = 1 - (1 / own["unit"].nunique()).mean()
        return intervals.Z * math.sqrt(_SHARE_OF_FITS * shown * own["wrong"].mean().var())

    def _auc_interval(self, mean: float, size: float, class_sizes: np.ndarray) -> Interval:
        """With more than two classes, as wide as that of the smallest class against the rest."""
        (truth, units, fits), smallest = self._arrays, int(np.nanargmin(class_sizes))
        is_own, worth = truth == smallest, size / self.calls["sample"].nunique()
        pairs = np.bincount(fits, is_own) @ np.bincount(fits, ~is_own) * worth
        others = independent_units(units[~is_own]) / self.design.overlap("auc")
        return intervals.auc_interval(mean, class_sizes[smallest], others, pairs or math.inf)

    def _interval_by_resampling(self, metric: str, mean: float) -> Interval:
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
    """Of the first less the second, over the replicates in which both succeeded."""
    design, mean = first.design, (first.values[metric] - second.values[metric]).mean()
    if design.fits_once and (metric == "test_error" or design.counted_classes(metric)):
        test = _exact_test(first, second, metric)
    else:
        own, other = first.resampled[metric].align(second.resampled[metric], join="inner")
        test = intervals.t_test(mean, *design.standard_error(own.to_numpy() - other.to_numpy()))
    if math.isnan(test.p_value):
        # The differences give no variance, so the two methods are taken to vary independently.
        ends = intervals.interval_of_sum(mean, [first.margins(metric), second.margins(metric)[::-1]])
        test = intervals.normal_test(mean, *ends)
    least, most = design.bounds(metric)
    low, high = np.clip([test.low, test.high], least - most, most - least).tolist()
    return Test(low, high, float(test.p_value))


def _exact_test(first: Validation, second: Validation, metric: str) -> Test:
    calls, classes = first.calls, first.design.counted_classes(metric)
    truth, weights = calls["truth"].to_numpy(), np.ones(len(calls))
    if classes:
        counts = np.bincount(truth)
        weights = np.isin(truth, classes) * counts[classes].min() / counts[truth]
    differences = calls["wrong"].to_numpy(int) - second.calls["wrong"].to_numpy(int)
    sign = -1 if metric in ("sensitivity", "specificity") else 1
    by_unit = (np.bincount(calls["unit"], amounts) for amounts in (sign * weights * differences, weights))
    return intervals.exact_paired_test(*by_unit)


def majority_like(method: Validation, majority_class: int) -> Validation:
    """The rule that always says one class, on this method's test samples. It has the metrics that such a rule has."""
    calls = method.calls.assign(predicted=majority_class, wrong=method.calls["truth"] != majority_class)
    constants = {"balanced_error": 1 - 1 / len(method.design.classes), "auc": 0.5}
    constants = {name: value for name, value in constants.items() if name in method.values}
    by_class = {CLASS_ERROR + name: float(k != majority_class) for k, name in enumerate(method.design.classes)}
    values = calls.groupby("replicate")["wrong"].mean().to_frame("test_error").assign(**constants, **by_class)
    in_folds = calls.groupby(["replicate", "fold"])["wrong"].mean().reindex(method.resampled.index)
    return replace(method, values=values, resampled=in_folds.to_frame("test_error").assign(**constants), calls=calls)


def validations(
    scenario: Scenario, replicates: Replicates, calls: CellCalls, classes: list[str]
) -> dict[int, Validation]:
    """Of one cell: by competitor, for those that ever succeeded."""
    values, source = replicates.values, scenario.cells[replicates.values.index[0][0]].source
    assert isinstance(source, Resampling)
    design = Design(classes, scenario.metrics, source.splitter.fits_once, replicates.facts["test_to_train"].mean())
    found = {}
    for competitor, own in calls.calls.items():
        rows = values.xs(competitor, level="competitor").droplevel("cell").loc[own["replicate"].unique()]
        parts = calls.parts.get(competitor)
        if parts is None:
            parts = rows.set_axis(pd.MultiIndex.from_product([rows.index, [1]], names=["replicate", "part"]))
        found[competitor] = Validation(design, rows, parts, own)
    return found


def with_intervals(summary: pd.DataFrame, methods: Mapping[int, Validation], majority_class: int) -> pd.DataFrame:
    """With `low` and `high`, and with each method's difference from the majority rule and the p-value of that."""
    majorities = {competitor: majority_like(method, majority_class) for competitor, method in methods.items()}

    def columns(cell: int, competitor: int, metric: str) -> tuple[float, ...]:
        method, majority = methods[competitor], majorities[competitor]
        if metric not in majority.resampled:
            return *method.interval(metric), math.nan, math.nan
        difference = (method.values[metric] - majority.values[metric]).mean()
        return *method.interval(metric), difference, paired_test(method, majority, metric).p_value

    return _with_columns(summary, ["low", "high", "minus_majority", "p_majority"], columns)


def with_paired_tests(differences: pd.DataFrame, methods: Mapping[int, Validation]) -> pd.DataFrame:
    """With `low`, `high` and `p_value`."""

    def columns(cell: int, competitor: int, versus: int, metric: str) -> Test:
        return paired_test(methods[competitor], methods[versus], metric)

    return _with_columns(differences, list(Test._fields), columns)


def _with_columns(table: pd.DataFrame, names: list[str], columns: Callable[..., tuple[float, ...]]) -> pd.DataFrame:
    """`columns` is called with the index of each row that has a mean."""
    known = table.index[table["mean"].notna()]
    return table.join(pd.DataFrame([tuple(columns(*key)) for key in known], known, names, dtype=float))
