"""The edge rank is a rule of thumb for the number of components. It keeps the weak factors that K̂ drops.

It keeps the components whose singular values are clearly above those of the noise. Near the upper edge of the noise,
the singular values cannot tell a factor from noise, so there the labels decide.
"""

import numpy as np

from pclda.linear.calibration import centred_indicators
from pclda.linear.spectrum import Components

# The three constants were chosen on simulated factor models; docs/study/methods.md has their risks on others.
#: A singular value is clearly above the noise if it is this many interquartile ranges above the median.
_CLEAR = 1.7
#: A further component must add this much to twice the log-likelihood, for each class but one.
_PENALTY = 4
_MOST_FURTHER = 30


def effective_size(components: Components, y: np.ndarray, groups: np.ndarray | None) -> float:
    """Return n divided by the groups' design effect on the features' covariances with the labels."""
    if groups is None:
        return len(y)
    codes = np.unique(groups, return_inverse=True)[1]
    by_row = by_group = 0.0
    for indicator in centred_indicators(y, int(y.max()) + 1).T:
        products = components.U * (components.s / components.s[0]) * indicator[:, None]
        products -= products.mean(axis=0)
        sums = np.zeros((codes.max() + 1, products.shape[1]))
        np.add.at(sums, codes, products)
        by_row, by_group = by_row + np.sum(products**2), by_group + np.sum(sums**2)
    return len(y) * by_row / by_group if by_group > by_row else len(y)


def candidate_ranks(s: np.ndarray, size: float) -> range:
    """Return the ranks from the number of singular values `s` clearly above the noise, to at most `size`/3."""
    q1, median, q3 = np.quantile(s, [0.25, 0.5, 0.75])
    most = min(max(int(size / 3), 1), len(s))
    least = min(max(int(np.count_nonzero(s > median + _CLEAR * (q3 - q1))), 1), most)
    return range(least, min(least + _MOST_FURTHER, most) + 1)


def best_scores(candidates: list[np.ndarray], y: np.ndarray, size: float) -> np.ndarray:
    """Return the candidate with the least penalized log of Wilks's Λ. Each has the scores (n, k) at one rank k."""
    Y = centred_indicators(y, int(y.max()) + 1)[:, 1:]

    def criterion(scores: np.ndarray) -> float:
        k, centred = scores.shape[1], scores - scores.mean(axis=0)
        residuals = Y - centred @ np.linalg.lstsq(centred, Y)[0]
        # Ranks that fit exactly must tie, and not be ordered by their rounding errors.
        log_wilks = np.linalg.slogdet(residuals.T @ residuals + 1e-9 * Y.T @ Y)[1]
        return float(log_wilks / Y.shape[1] + _PENALTY * k / max(size - k - 2, 1))

    return min(candidates, key=criterion)
