"""What the values seem to be: counts from samples of unequal depth, or logarithms."""

import numpy as np

from pclda.cohort.splits.imputation import impute

_MOST_SUMS = 50


def _some_rows(X: np.ndarray) -> np.ndarray:
    """The values, without gaps, of enough rows to tell their kind."""
    values = X[:: X.size // 1_000_000 + 1]
    return np.asarray(values[~np.isnan(values)])


def _share_whole(values: np.ndarray) -> float:
    positive = values[values > 0]
    return float(np.mean(positive == positive.round())) if positive.size else 1.0


def look_like_logarithms(X: np.ndarray) -> bool:
    """Fractions, no larger than log₂ of any count, and without the long tail that abundances have."""
    values = _some_rows(X)
    if _share_whole(values) > 0.9 or not 1 < np.nanmax(X) < 32:
        return False
    positive = values[values > 0]
    return bool(values.min() < 0 or np.quantile(positive, 0.99) < 5 * positive.mean())


def unequal_depth(X: np.ndarray) -> float | None:
    """For counts that rise and fall together by sample, the greatest depth over the least. For any others, None."""
    values = _some_rows(X)
    # A good part of the estimated counts of RSEM or Salmon are whole too. Genotypes and scores are small.
    if min(X.shape) < 4 or values.min(initial=0) < 0 or values.max(initial=0) <= 10 or _share_whole(values) < 0.25:
        return None
    # Sums over runs of genes are large even in a sparse table, and their median passes over a few that respond.
    starts = np.unique(np.linspace(0, X.shape[1], _MOST_SUMS, endpoint=False).astype(int))
    logs = np.log1p(np.add.reduceat(impute(X)[0], starts, axis=1))
    logs = logs[:, np.ptp(logs, axis=0) > 0]
    if logs.shape[1] < 4:
        return None
    logs -= logs.mean(axis=0)
    depth = np.median(logs, axis=1)
    by_chance = np.pi / 2 * np.var(logs - depth[:, None]) / logs.shape[1]  # the variance of a median
    ratio = float(np.exp(np.ptp(depth)))
    return ratio if ratio > 1.2 and depth.var(ddof=1) > by_chance * (2 + 5 / np.sqrt(len(X))) else None
