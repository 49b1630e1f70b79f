"""Compute the principal-component scores that each training row would get as a new row. PCLDA-LOO uses them.

Row i gets tᵢ = BᵀP₋ᵢ(xᵢ − x̄₋ᵢ), where P₋ᵢ projects on the first K components of the other rows. In the basis of
all the components, leaving it out turns the scatter diag(d) into diag(d) − c·zᵢzᵢᵀ, with c = n/(n − 1). The l-th
eigenvalue μ of that lies between d_{l+1} and d_l and solves c·Σⱼ zᵢⱼ²/(dⱼ − μ) = 1. With vⱼ = zᵢⱼ/(dⱼ − μ), its
component adds v/‖v‖² to tᵢ.
"""

import numpy as np

from pclda.errors import FitError
from pclda.linear.spectrum import Components, Spectrum

# A block of rows with this many values stays in the processor's cache.
_BLOCK_VALUES = 65_536
# An eigenvalue has converged once its distances to its two neighbours are this accurate, as a share of each.
_ACCURACY = 1e-10
_MOST_STEPS = 30


def loo_scores(
    components: Components, ranks: range, center: bool, groups: np.ndarray | None = None
) -> list[np.ndarray]:
    """Return, for each k of `ranks`, the left-out scores on the first k components, of shape (n, k).

    `components` must hold all the components. Rows with the same value of `groups` are left out together.
    """
    unit, n = components.s[0], len(components.U)
    s = components.s / unit
    Z = components.U * s
    codes = np.arange(n) if groups is None else np.unique(groups, return_inverse=True)[1]
    if codes.max() == 0:
        raise FitError("all the samples are in one group, so leaving it out leaves none")
    scores, is_done = np.empty((len(ranks), n, ranks[-1])), np.zeros(n, dtype=bool)
    alone, step = np.flatnonzero(np.bincount(codes)[codes] == 1), max(_BLOCK_VALUES // len(s), 1)
    for rows in np.split(alone, range(step, len(alone), step)):
        scores[:, rows], is_done[rows] = _by_downdating(Z[rows], s**2, ranks, n / (n - center))
    for group in np.unique(codes[~is_done]):
        scores[:, codes == group] = _by_decomposing(Z, codes == group, ranks, center)
    scores *= unit
    return [own[:, :rank] for own, rank in zip(scores, ranks, strict=True)]


def _by_decomposing(Z: np.ndarray, is_left_out: np.ndarray, ranks: range, center: bool) -> np.ndarray:
    """Return the scores of the rows left out, of shape (ranks, rows, last rank), by decomposing the other rows."""
    others = Spectrum(Z[~is_left_out], center)
    components = others.leading(ranks[-1])
    V = components.expand(np.eye(len(components.s)))
    on_others = (Z[is_left_out] - others.mean) @ V
    return np.array([on_others[:, :rank] @ V[: ranks[-1], :rank].T for rank in ranks])


def _by_downdating(Z: np.ndarray, d: np.ndarray, ranks: range, c: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the same scores with each row of Z left out alone, and whether each row's scores are accurate."""
    # A score of exactly 0 would put μ on a pole. This tiny score gives the limit, up to rounding error.
    Z = np.copysign(np.maximum(np.abs(Z), 1e-20 * np.sqrt(d)), Z)
    weights, is_accurate = c * Z**2, np.ones(len(Z), dtype=bool)
    scores, by_rank = np.zeros((len(Z), ranks[-1])), []
    for rank in range(1, ranks.stop):
        if rank == len(d):
            # The other rows span every component, unless this row alone has the direction z/d.
            v, is_alone = Z / d, weights @ (1 / d) > 1 - 1e-10
            scores = c * Z - is_alone[:, None] * v / np.vecdot(v, v)[:, None]
        elif d[rank - 1] > d[rank]:  # Between tied eigenvalues, the eigenvector is orthogonal to the row.
            distances, has_converged = _secular_root(weights, d, rank)
            v = Z / distances
            scores = scores + v[:, : ranks[-1]] / np.vecdot(v, v)[:, None]
            is_accurate &= has_converged
        if rank in ranks:
            by_rank.append(scores)
    return np.array(by_rank), is_accurate


def _secular_root(weights: np.ndarray, d: np.ndarray, above: int) -> tuple[np.ndarray, np.ndarray]:
    """Find each row's root μ of Σⱼ weightⱼ/(dⱼ − μ) = 1 that has `above` of the dⱼ above it.

    Return d − μ (rows, components), and whether each root converged. Each step replaces the terms above μ, and those
    below it, by one pole and a constant with the same value and slope, and solves that quadratic. It keeps μ's distance
    to each neighbour and never μ itself, which would lose digits.
    """
    gap = d[above - 1] - d[above]
    upper, lower = d[:above] - d[above - 1], d[above:] - d[above]
    to_upper = to_lower = np.full(len(weights), gap / 2)
    for _ in range(_MOST_STEPS):
        rise, rise_slope = _sum_and_slope(weights[:, :above], upper + to_upper[:, None])
        fall, fall_slope = _sum_and_slope(weights[:, above:], lower - to_lower[:, None])
        a, b = rise_slope * to_upper**2, fall_slope * to_lower**2
        constant = gap * (rise - a / to_upper + fall + b / to_lower - 1)
        # The equation's own rounding error matters where μ meets a dⱼ on which the row has no score.
        rounding = 1e-15 * (1 + rise - fall)
        allowed = _ACCURACY * (rise_slope + fall_slope) * np.minimum(to_upper, to_lower)
        to_upper, to_lower = gap * _share_of_gap(a, b, constant), gap * _share_of_gap(b, a, -constant)
        is_solved = np.abs(rise + fall - 1) <= allowed + rounding
        if is_solved.all():
            break
    return np.hstack([upper + to_upper[:, None], lower - to_lower[:, None]]), is_solved & (rounding <= allowed)


def _sum_and_slope(weights: np.ndarray, distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's Σⱼ weightⱼ/distanceⱼ and Σⱼ weightⱼ/distanceⱼ². The distances are overwritten."""
    inverse = np.reciprocal(distances, out=distances)
    terms = weights * inverse
    return terms.sum(axis=1), np.vecdot(terms, inverse)


def _share_of_gap(a: np.ndarray, b: np.ndarray, constant: np.ndarray) -> np.ndarray:
    """Return the x between 0 and 1 with a/x − b/(1 − x) + constant = 0, by the formula that keeps its digits."""
    linear = a + b - constant
    total = np.abs(linear) + np.sqrt((constant + a - b) ** 2 + 4 * a * b)
    return np.divide(total, 2 * constant, out=2 * a / total, where=linear < 0)
