"""Compute the Monte Carlo error of a number that combines cells, such as a slope or a step along a curve."""

import math
from collections import defaultdict
from collections.abc import Sequence

from pclda.results.results import Results

#: A value in each replicate, by the replicate's number.
Series = dict[int, float]


def series_of(results: Results, metric: str) -> dict[tuple[int, str], Series]:
    """Return the values of a metric by cell and variant, for the replicates that have one."""
    series: dict[tuple[int, str], Series] = {}
    for row in results.records("replicates.csv"):
        if row[metric]:
            series.setdefault((row["cell"], row["variant"]), {})[int(row["replicate"])] = float(row[metric])
    return series


def combined_mcse(terms: Sequence[tuple[float, Series]], has_common_draws: bool) -> float:
    """Return the MCSE of Σ weight · mean(series), with a term for each cell, or NaN if a series has under two values.

    With common draws, the cells' deviations are added within each replicate before they are squared.
    """
    by_draw: dict[tuple[int, int], float] = defaultdict(float)
    for position, (weight, series) in enumerate(terms):
        if (count := len(series)) < 2:
            return math.nan
        mean, scale = sum(series.values()) / count, weight / math.sqrt(count * (count - 1))
        for replicate, value in series.items():
            by_draw[0 if has_common_draws else position, replicate] += scale * (value - mean)
    return math.hypot(*by_draw.values())
