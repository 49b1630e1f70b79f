"""Check for counts whose samples differ in sequencing depth."""

import numpy as np

from pclda.cohort.datasets.definition import Definition
from pclda.cohort.reading.dataset import Dataset
from pclda.cohort.reading.stray_columns import f_statistics
from pclda.cohort.splits.imputation import impute

_MOST_SUMS = 50


def check_depth(data: Dataset, definition: Definition) -> None:
    """Ask for a transform if none is stated, and the values look like counts of unequal depth."""
    depth = None if any(entry.transform for entry in definition.chain) else _log_depths(data.X)
    # Estimated counts have fractions, as an array's intensities do. So we ask only if their depth predicts the labels.
    if depth is not None and (_are_whole(data.X) or _differs_by_class(depth, data.labels or [])):
        text = (
            f"the values look like raw counts of unequal depth: the deepest sample has {np.exp(np.ptp(depth)):.1f} "
            "times those of the shallowest, and a method may learn that in place of the classes."
        )
        choices = {"To divide by each sample's total": "log_cpm", "To use the values as they are": "none"}
        definition.ask(-1, text, {purpose: {"transform": name} for purpose, name in choices.items()})


def _log_depths(X: np.ndarray) -> np.ndarray | None:
    """Return each sample's log depth (n,), if the rows of X (n, p) rise and fall as a whole by more than a fifth."""
    if min(X.shape) < 4 or (X < 0).any() or not (X > 10).any():  # genotypes and scores are small
        return None
    # A sum over many genes is large even in a sparse table. The median of the sums ignores a few responding genes.
    starts = np.unique(np.linspace(0, X.shape[1], _MOST_SUMS, endpoint=False).astype(int))
    logs = np.log1p(np.add.reduceat(impute(X)[0], starts, axis=1))
    logs = logs[:, np.ptp(logs, axis=0) > 0]
    if logs.shape[1] < 4:
        return None
    logs -= logs.mean(axis=0)
    depth = np.median(logs, axis=1)
    by_chance = np.pi / 2 * np.var(logs - depth[:, None]) / logs.shape[1]  # the variance of a median
    varies = np.exp(np.ptp(depth)) > 1.2 and depth.var(ddof=1) > by_chance * (2 + 5 / np.sqrt(len(X)))
    return depth if varies else None


def _are_whole(X: np.ndarray) -> bool:
    """Tell whether a quarter of the positive values are whole numbers, as they often are for RSEM and Salmon too."""
    rows = X[:: X.size // 1_000_000 + 1]
    return bool(np.count_nonzero(rows[rows > 0] % 1) <= 0.75 * np.count_nonzero(rows > 0))


def _differs_by_class(depth: np.ndarray, labels: list[str]) -> bool:
    from scipy.special import fdtrc  # slow to import

    classes, y = np.unique(labels, return_inverse=True)
    if not 1 < len(classes) < len(y):
        return False
    return bool(fdtrc(len(classes) - 1, len(y) - len(classes), f_statistics(depth[:, None], y)[0]) < 0.01)
