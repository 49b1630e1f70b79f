"""The standard error of a median."""

import math
from collections.abc import Sequence


def median_standard_error(values: Sequence[float]) -> float:
    """Return the Maritz–Jarrett standard error of the median of n independent values, or NaN if n < 2.

    For odd n it is the standard deviation of the median over all bootstrap samples, so it needs no random numbers.
    The median of a bootstrap sample is the i-th smallest value with the probability that a variable with the
    distribution Beta((n + 1)/2, (n + 1)/2) lies between (i − 1)/n and i/n. The same weights serve for even n.
    """
    import numpy as np  # reading a config imports this module, and needs neither NumPy nor SciPy
    from scipy.special import betainc

    n = len(values)
    if n < 2:
        return math.nan
    weights = np.diff(betainc((n + 1) / 2, (n + 1) / 2, np.arange(n + 1) / n))
    deviations = np.sort(values) - np.median(values)
    return math.sqrt(weights @ (deviations - weights @ deviations) ** 2)
