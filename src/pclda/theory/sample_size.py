"""Find the least sample size at which the predicted risk reaches a target."""

import math
from bisect import bisect_left
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from pclda.linear.arguments import is_finite_number
from pclda.theory.prediction import predicted_risk

_LARGEST_N = 10**12
#: Each sample size of the first search is about 12% larger than the one before.
_GRID = sorted({round(n) for n in np.geomspace(1, _LARGEST_N, 241).tolist()})


def samples_needed(method: str, *, risk: float, **settings: Any) -> int:
    """Return the least number n of training rows at which a method's predicted risk is at most `risk`.

    The risk need not fall steadily with n. That of GLS peaks near n = p, so a larger sample can miss the target again.

    Parameters
    ----------
    method : str
        A method that `predicted_risk` knows.
    risk : float
        The target for the mean probability of misclassifying a new sample.
    **settings
        The other arguments of `predicted_risk`, without `n`: p, K and eta, and any of sigma_A, pi1, covariance, alpha,
        n_holdout and n_auxiliary. A second sample has n further rows unless its size is given.

    Returns
    -------
    int

    Raises
    ------
    ValueError
        If no n reaches the target, or if there is no prediction near the least n. The message gives the reason.

    Examples
    --------
    >>> from pclda import theory
    >>> theory.samples_needed("PCLDA-LOO", risk=0.12, p=4000, K=5, eta=8, sigma_A=0.05)
    57
    """
    if not (is_finite_number(risk) and 0 < risk < 1):
        raise ValueError(f"risk must be a probability strictly between 0 and 1, not {risk!r}")
    refusals: dict[int, str] = {}

    @cache
    def risk_at(n: int) -> float:
        try:
            return predicted_risk(method, n=n, **settings)
        except ValueError as error:
            refusals[n] = str(error)
            return math.inf

    best = _LARGEST_N
    for before, n, after in zip(_GRID, _GRID[1:], [*_GRID[2:], _LARGEST_N], strict=False):
        # The risk may dip below the target between two points of the grid, so each local minimum is located exactly.
        is_local_minimum = risk_at(before) > risk_at(n) <= risk_at(after)
        lowest = _minimizer(risk_at, before, after) if is_local_minimum else n
        if risk_at(lowest) <= risk:
            least = bisect_left(range(lowest), True, lo=before, key=lambda size: risk_at(size) <= risk)
            if risk_at(least - 1) == math.inf:
                raise ValueError(
                    f"n = {least} reaches the risk {risk}, but a smaller n may do so too. "
                    f"At n = {least - 1}, {refusals[least - 1]}"
                )
            return least
        best = min(best, lowest, key=risk_at)
    if risk_at(best) == math.inf:
        raise ValueError(refusals[best])
    raise ValueError(f"no n up to 10¹² reaches the risk {risk}: the least predicted risk is {risk_at(best):.4g}")


def _minimizer(function: Callable[[int], float], low: int, high: int) -> int:
    """Return the whole number from `low` to `high` at which a function that first falls and then rises is least."""
    return bisect_left(range(high), True, lo=low, key=lambda n: function(n) < function(n + 1))
