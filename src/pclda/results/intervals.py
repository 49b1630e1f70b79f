"""These are the formulas of the 95% intervals and the two-sided tests. The manual says which is used where."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy.special import gammaln, ndtr, ndtri, stdtr, stdtrit

LEVEL = 0.05
Z = float(ndtri(1 - LEVEL / 2))

Interval = tuple[float, float]


class Test(NamedTuple):
    """A test of a difference gives its interval, and the p-value for the hypothesis that it is zero."""

    low: Any = math.nan
    high: Any = math.nan
    p_value: Any = math.nan


def t_quantile(degrees: Any) -> Any:
    return stdtrit(degrees, 1 - LEVEL / 2)


def has_no_spread(mean: Any, standard_error: Any) -> Any:
    """Return whether a standard error is only rounding noise, since equal values can differ in their last digits."""
    return standard_error <= 1e-13 * np.abs(mean)


def t_test(mean: Any, standard_error: Any, degrees: Any) -> Test:
    """Do Student's test, on numbers or on arrays of one shape. With no spread, the interval is a point."""
    is_exact = has_no_spread(mean, standard_error)
    margin = np.where(is_exact, 0, t_quantile(degrees) * standard_error)
    p_value = 2 * stdtr(degrees, -np.abs(mean) / np.where(is_exact, 1, standard_error))
    return Test(mean - margin, mean + margin, np.where(is_exact, mean == 0, p_value)[()])


def overlapping_error(values: np.ndarray, test_to_train: float) -> float:
    """Return the standard error of a mean over splits that share their samples (Nadeau and Bengio, 2003).

    `values` has shape (n_splits,).
    """
    return math.sqrt((1 / len(values) + test_to_train) * values.var(ddof=1))


def jackknife_error(values: np.ndarray) -> float:
    """Return the jackknife's standard error. `values` has shape (n_units,), and each leaves one unit out."""
    return math.sqrt((len(values) - 1) * values.var())


def wilson(share: Any, n: Any) -> tuple[Any, Any]:
    """Return Wilson's score interval for a share of n independent trials. n need not be a whole number."""
    pull = Z**2 / n
    center, margin = share + pull / 2, np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return np.clip((center - margin) / (1 + pull), 0, share), np.clip((center + margin) / (1 + pull), share, 1)


def auc_interval(auc: float, positives: float, negatives: float, pairs: float) -> Interval:
    """Return Newcombe's (2006) score interval, from Hanley and McNeil's variance. It has a width at 0 and 1 too.

    `pairs` is how many pairs of a positive and a negative were compared, if that is fewer than all.
    """
    others = max((positives + negatives) / 2 - 1, 0) / (positives * negatives)

    def is_inside(value: float) -> bool:
        shared = others * ((1 - value) / (2 - value) + value / (1 + value))
        return (auc - value) ** 2 <= Z**2 * value * (1 - value) * (1 / min(pairs, positives * negatives) + shared)

    def end(outside: float) -> float:
        inside = auc
        for _ in range(50):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if is_inside(middle) else (inside, middle)
        return inside

    return end(0), end(1)


def interval_of_sum(total: float, margins: Iterable[tuple[float, float]]) -> Interval:
    """Return the interval of a sum of independent terms (Newcombe, 1998).

    `margins` says, for each term, how far its own interval reaches below it and above it.
    """
    below, above = zip(*margins, strict=True)
    return total - math.hypot(*below), total + math.hypot(*above)


def mean_of_shares(shares: np.ndarray, sizes: np.ndarray) -> Interval:
    """Return the interval of the unweighted mean of independent shares. Both arrays have shape (n_shares,)."""
    low, high = interval_of_sum(shares.mean(), np.abs(wilson(shares, sizes) - shares).T / len(shares))
    # Where errors are rare those margins are too short, and one interval for them all is the wider.
    pooled_low, pooled_high = wilson(shares.mean(), len(sizes) ** 2 / np.sum(1 / sizes))
    return min(low, pooled_low), max(high, pooled_high)


def normal_test(mean: float, low: float, high: float) -> Test:
    """Return the normal test that agrees with an interval."""
    toward_zero = mean - low if mean > 0 else high - mean
    return Test(low, high, 2 * float(ndtr(-Z * abs(mean) / toward_zero)) if mean else 1.0)


def exact_paired_test(differences: np.ndarray, sizes: np.ndarray) -> Test:
    """Test whether two fixed classifiers, A and B, have equal error.

    Both arrays have shape (n_groups,). `differences[g]` is A's errors minus B's in group g, of size `sizes[g]`.
    With groups of one this is McNemar's exact test, and Bonett and Price's (2012) interval, which adds a
    disagreement of each sign. The interval is stretched to zero where the test does not reject.
    """
    mean, p_value, usual = differences.sum() / sizes.sum(), sign_flip_p_value(differences), sizes @ sizes / sizes.sum()
    differences, sizes = np.append(differences, [usual, -usual]), np.append(sizes, [usual, usual])
    center = differences.sum() / sizes.sum()
    margin = Z * np.linalg.norm(differences - center * sizes) / sizes.sum()
    reach = [center - margin, center + margin, mean, *([0.0] if p_value >= LEVEL else [])]
    return Test(float(min(reach)), float(max(reach)), p_value)


def sign_flip_p_value(differences: np.ndarray) -> float:
    """Return the probability of a sum this far from zero, if each difference had a random sign.

    `differences` has shape (n_groups,).
    """
    steps = np.rint(differences)
    if not np.allclose(steps, differences, rtol=0, atol=1e-9):
        # Rounded weights are those of a slightly different statistic, whose test is just as exact.
        steps = np.rint(differences * 10_000 / np.abs(differences).sum())
    steps = steps[steps != 0].astype(int)
    probabilities = np.ones(1)  # the probability of each sum of the positive steps
    for size, count in zip(*np.unique(np.abs(steps), return_counts=True), strict=True):
        k, spaced = np.arange(count + 1), np.zeros(size * count + 1)
        spaced[::size] = np.exp(gammaln(count + 1) - gammaln(k + 1) - gammaln(count - k + 1) - count * math.log(2))
        probabilities = np.convolve(probabilities, spaced)
    lesser = min(steps[steps > 0].sum(), -steps[steps < 0].sum())
    return min(2 * float(probabilities[: lesser + 1].sum()), 1.0)
