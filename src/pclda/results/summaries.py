"""Compute the means, the quartiles and the paired differences of replicates.

The intervals and tests in this module assume independent replicates. Real data have others, in `pclda.cohort`.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pclda.results import intervals
from pclda.results.replicates import DISTANCES, ROUNDING_ERROR, Replicates
from pclda.study.contracts import Metric

_METHOD = ["cell", "competitor"]


def summarize(replicates: Replicates) -> pd.DataFrame:
    """Return the statistics of summary.csv by (cell, competitor, metric). `count` counts the values."""
    successes = replicates.succeeded.groupby(_METHOD).sum()
    summary = _moments(replicates.values, successes)
    quartiles = replicates.values.groupby(level=_METHOD).quantile([0.5, 0.25, 0.75])
    for at, name in enumerate(["median", "q1", "q3"]):
        summary[name] = np.where(summary["mean"].notna(), quartiles.iloc[at::3].to_numpy().ravel(), np.nan)
    remarks, methods = replicates.first_remarks.groupby(_METHOD), summary.index.droplevel("metric")
    counts, inapplicable = remarks.count().reindex(methods), remarks["not_applicable"].first().reindex(methods)
    summary["failed"], summary["warned"] = counts["failure"].to_numpy(), counts["warning"].to_numpy()
    lacks_mean = summary["mean"].isna() & (summary["replicates"] > 0)
    summary["note"] = [
        f"not applicable: {why}" if isinstance(why, str) else replicates.reasons.get(key) if lacks else None
        for key, why, lacks in zip(summary.index, inapplicable, lacks_mean, strict=True)
    ]
    return summary


def paired_differences(replicates: Replicates, metrics: list[str]) -> pd.DataFrame:
    """Summarize `competitor` minus `versus`, by cell and metric, over the replicates in which both succeeded."""
    index = replicates.values.index
    competitor, count = index.get_level_values("competitor").to_numpy(), index.levshape[2]
    values, succeeded, parts = replicates.values[metrics], replicates.succeeded.to_numpy(), []
    for first in range(count):
        later = np.flatnonzero(competitor > first)
        own = later - competitor[later] + first  # the row of `first` in the same replicate
        differences = (values.to_numpy()[own] - values.iloc[later]).rename_axis(index={"competitor": "versus"})
        scale = np.where(np.isin(metrics, DISTANCES), 1, np.abs(values.to_numpy()[own]))
        differences = differences.mask(differences.abs() < ROUNDING_ERROR * scale, 0)
        both = pd.Series(succeeded[own] & succeeded[later], differences.index).groupby(["cell", "versus"]).sum()
        parts.append(_moments(differences, both))
    every = pd.concat(parts, keys=range(count), names=["competitor"]).swaplevel("competitor", "cell")
    return every.iloc[np.argsort(every.index.get_level_values("cell"), kind="stable")]


def mean_facts(replicates: Replicates) -> pd.DataFrame:
    """Return each cell's mean of each fact. It is empty unless all the cell's replicates have that fact."""
    facts = replicates.facts.groupby("cell")
    is_complete = facts.count().eq(facts.size(), axis=0)
    return facts.mean().where(is_complete).clip(facts.min(), facts.max())


def count_remarks(replicates: Replicates) -> pd.DataFrame:
    """Return a row for each cell, competitor, kind and text, with its `count` and its `first_replicate`."""
    texts = replicates.remarks.groupby([*_METHOD, "kind", "text"], sort=False)["replicate"]
    return texts.agg(count="size", first_replicate="min").reset_index()


def with_mean_intervals(summary: pd.DataFrame, metrics: Mapping[str, Metric]) -> pd.DataFrame:
    """Add Student's interval as `low` and `high`. A metric that is either 0 or 1 gets Wilson's."""
    mean, mcse, count = (summary[column].to_numpy() for column in ("mean", "mcse", "replicates"))
    traits = _traits(summary, metrics)
    low, high, _ = intervals.t_test(mean, mcse, count - 1)
    # Test errors that were all alike say nothing of how much they vary.
    is_unknown = intervals.has_no_spread(mean, mcse) & traits["is_sampled"].to_numpy()
    ends = np.where(is_unknown, np.nan, np.clip([low, high], traits["least"].to_numpy(), traits["most"].to_numpy()))
    is_binary = traits["is_binary"].to_numpy() & ~np.isnan(mean)
    ends[:, is_binary] = intervals.wilson(mean[is_binary], count[is_binary])
    return summary.assign(low=ends[0], high=ends[1])


def with_paired_tests(differences: pd.DataFrame, metrics: Mapping[str, Metric]) -> pd.DataFrame:
    """Add `low`, `high` and `p_value` of the paired t-test, or of McNemar's exact test if a metric is 0 or 1."""
    mean, mcse, count = (differences[column].to_numpy() for column in ("mean", "mcse", "replicates"))
    traits = _traits(differences, metrics)
    low, high, p_value = intervals.t_test(mean, mcse, count - 1)
    # A few replicates can have the same difference by chance, and then only its sign is evidence.
    is_lucky = intervals.has_no_spread(mean, mcse) & (mean != 0) & traits["is_sampled"]
    span = (traits["most"] - traits["least"]).to_numpy()
    low, high = np.where(is_lucky, np.nan, np.clip([low, high], -span, span))
    p_value = np.where(is_lucky, 2.0 ** (1 - count), p_value)
    for at in np.flatnonzero(traits["is_binary"].to_numpy() & ~np.isnan(mcse)):
        # Each difference is -1, 0 or 1, so their sum and their sum of squares say how many there were of each.
        n, net = count[at], round(count[at] * mean[at])
        unequal = round(n * (n - 1) * mcse[at] ** 2 + n * mean[at] ** 2)
        each = np.repeat([1.0, -1.0, 0.0], [(unequal + net) // 2, (unequal - net) // 2, n - unequal])
        exact = intervals.exact_paired_test(each, np.ones(n))
        low[at], high[at], p_value[at] = max(exact.low, -1), min(exact.high, 1), exact.p_value
    return differences.assign(low=low, high=high, p_value=p_value)


def _moments(values: pd.DataFrame, expected: pd.Series) -> pd.DataFrame:
    """Return the moments by the levels of `expected` and by metric. They are empty if a value is missing."""
    groups = values.groupby(level=expected.index.names)
    count, replicates = groups.count().stack(), np.repeat(expected.to_numpy(), values.shape[1])
    mean, least, most, sd = (getattr(groups, name)().to_numpy().ravel() for name in ("mean", "min", "max", "std"))
    # Clipping makes the mean of a constant that very constant.
    mean, sd = np.where(count == replicates, [np.clip(mean, least, most), sd], np.nan)
    mean[np.abs(mean) < ROUNDING_ERROR * sd] = 0
    sd[sd < ROUNDING_ERROR * np.abs(mean)] = 0
    mcse = sd / np.sqrt(np.maximum(replicates, 1))
    return pd.DataFrame({"mean": mean, "sd": sd, "mcse": mcse, "replicates": replicates, "count": count})


def _traits(table: pd.DataFrame, metrics: Mapping[str, Metric]) -> pd.DataFrame:
    """Return for each row its metric's range, whether that comes from test samples, and whether it is 0 or 1."""
    rows = {n: (*m.bounds, bool(m.of_predictions), m.is_whole and m.bounds == (0, 1)) for n, m in metrics.items()}
    traits = pd.DataFrame.from_dict(rows, orient="index", columns=["least", "most", "is_sampled", "is_binary"])
    return traits.reindex(table.index.get_level_values("metric"))
