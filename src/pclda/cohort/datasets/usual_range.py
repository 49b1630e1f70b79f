"""Check that a new sample resembles the training samples. This finds both wrong scales and failed samples."""

from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, Field

UNLIKE = "unlike the training samples"
#: With thousands of unrelated genes all samples agree closely, and a harmless difference would stand out.
_LEAST_MARGIN = 0.25
#: The range of fewer values than this says little about a sample.
_MANY_GENES = 10

Number = Annotated[float, Field(allow_inf_nan=False, strict=True)]


class UsualRange(BaseModel):
    """These limit four summaries of a sample. Its z-scores use the genes' training means and standard deviations."""

    #: The median of its z-scores.
    level: tuple[Number, Number]
    #: log(0.1 + the upper quartile of |z − level|). The median would not notice if a third of the genes were wrong.
    scatter: tuple[Number, Number]
    #: The logarithm of the standard deviation of its own values, divided by that of all training values.
    contrast: tuple[Number, Number]
    #: The largest share of its values that may be filled in.
    most_missing: Number

    @classmethod
    def of(cls, X: np.ndarray, mean: np.ndarray, sd: np.ndarray) -> Self:
        """Compute the limits from the training rows X (n, p), which may have gaps, and their `mean` and `sd` (p,)."""
        n, summaries = len(X), []
        for row in X:
            z = _z_scores(row, mean, sd)
            # Standardize the row by the other rows alone, as a new sample will be.
            variance = ((n - 1) - n / (n - 1) * z**2) / max(n - 2, 1)
            z = z * n / (n - 1) / np.sqrt(np.maximum(variance, 1e-6))
            summaries.append([*_level_and_scatter(z), _contrast(row, mean, sd), np.isnan(row).mean()])
        level, scatter, contrast, missing = np.transpose(summaries)
        return cls(
            level=_limits(level, _LEAST_MARGIN),
            scatter=_limits(scatter, _LEAST_MARGIN),
            contrast=_limits(contrast, 1),
            most_missing=max(0.5, _limits(missing, 0)[1]),
        )

    def flag_gaps(self, row: np.ndarray) -> str:
        """Return why a sample (p,) has too few values for the others to be filled in, or ""."""
        share = np.isnan(row).mean()
        return f"{UNLIKE}: it lacks {share:.0%} of its values" if share > self.most_missing or share == 1 else ""

    def flag(self, row: np.ndarray, mean: np.ndarray, sd: np.ndarray) -> str:
        """Return why a transformed sample (p,) is unlike the training samples, or "". It may have gaps."""
        values, z = row[~np.isnan(row)], _z_scores(row, mean, sd)
        if len(values) >= _MANY_GENES and np.ptp(values) == 0:
            return f"{UNLIKE}: all its values are equal"
        if not z.size:
            return ""
        level, scatter = _level_and_scatter(z)
        slack = 4 * np.sqrt(1 / z.size - 1 / np.count_nonzero(sd))  # a summary of fewer genes is less precise
        for value, (low, high), if_low, if_high in (
            (level, self.level, "its values are lower", "its values are higher"),
            (scatter, self.scatter, "it lies nearer to the genes' means", "it lies farther from the genes' means"),
            (_contrast(row, mean, sd), self.contrast, "its values have a narrower range", "its values range wider"),
        ):
            if not low - slack <= value <= high + slack:
                return f"{UNLIKE}: {if_low if value < low else if_high}"
        return ""


#: These limits serve a stored classifier of format 1, which has none. Only another scale lies outside them.
WIDE_RANGE = UsualRange(level=(-3.0, 3.0), scatter=(-3.0, 1.5), contrast=(-1.5, 1.5), most_missing=0.5)


def _z_scores(row: np.ndarray, mean: np.ndarray, sd: np.ndarray) -> np.ndarray:
    """Return the z-scores of the genes that vary and that this sample has."""
    usable = (sd > 0) & ~np.isnan(row)
    return np.asarray((row[usable] - mean[usable]) / sd[usable])


def _level_and_scatter(z: np.ndarray) -> tuple[float, float]:
    if not z.size:
        return 0.0, 0.0
    level = float(np.median(z))
    return level, float(np.log(0.1 + np.quantile(np.abs(z - level), 0.75)))


def _contrast(row: np.ndarray, mean: np.ndarray, sd: np.ndarray) -> float:
    """Return a sample's contrast. It detects logarithms given for skewed values, whose z-scores look ordinary."""
    has = ~np.isnan(row)
    if has.sum() < _MANY_GENES or np.ptp(row[has]) == 0 or not sd[has].any():
        return 0.0
    return float(np.log(row[has].var() / (mean[has].var() + np.mean(sd[has] ** 2))) / 2)


def _limits(values: np.ndarray, least_margin: float) -> tuple[float, float]:
    """Return the range, widened by half its length on each side, or by more if there are few samples."""
    from scipy.special import stdtrit  # slow to import

    n, margin = len(values), max(np.ptp(values) / 2, least_margin)
    reach = stdtrit(n - 1, 0.999) * values.std(ddof=1) * np.sqrt(1 + 1 / n)  # a 99.8% prediction interval
    low, high = min(values.min() - margin, values.mean() - reach), max(values.max() + margin, values.mean() + reach)
    return float(low), float(high)
