"""Compute the probability that one of several normal scores is the largest. Their covariance may be singular.

It is an orthant probability. SciPy's `multivariate_normal.cdf` would not do, because it is a randomized estimate,
and takes a seed only from release 1.16 on.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations

import numpy as np
from scipy.special import ndtr, ndtri

#: Quadrature is used for up to this many scores. Its cost grows a hundredfold with every two more.
_MOST_BY_QUADRATURE = 6
_NODES = 40
#: The scores share 2¹⁶ quasi-random points, and each gets at least 2⁸.
_POINTS, _LEAST_POINTS = 16, 8
#: A unit vector this near a subspace lies in it.
_DEPENDENT = 1e-7
#: No normal variable of double precision gets this far.
_FAR = 40.0


def chances_to_be_largest(means: np.ndarray, root: np.ndarray) -> np.ndarray:
    """Return, for each k, the probability that entry k of means[k] + root @ g is the largest. A tie goes to the first.

    `means` is (G, G), `root` is (G, d), and g is standard normal. The mean of the probabilities is accurate to about
    1e-7 with up to six scores, and to about 1e-4 with more.
    """
    count = len(means)
    orthants = (_orthant(k, means[k], root) for k in range(count))
    if count > _MOST_BY_QUADRATURE:
        return np.array([_by_sampling(*next(orthants), points) for points in _sobol_points(count - 1, runs=count)])
    directions, limits = map(np.array, zip(*orthants, strict=True))
    return np.clip(_by_quadrature(limits, np.clip(directions @ directions.swapaxes(1, 2), -1, 1)), 0, 1)


def _orthant(k: int, means: np.ndarray, root: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return unit `directions` (G − 1, d) and `limits` (G − 1,), so that score k wins where directions @ g < limits."""
    others = np.delete(np.arange(len(means)), k)
    directions, leads = root[others] - root[k], means[k] - means[others]
    sd = np.linalg.norm(directions, axis=1)
    is_certain, is_ahead = sd == 0, (leads > 0) | ((leads == 0) & (others > k))
    sd[is_certain] = 1
    limits = np.where(is_certain, np.where(is_ahead, _FAR, -_FAR), leads / sd)
    return directions / sd[:, None], np.clip(limits, -_FAR, _FAR)


def _by_quadrature(limits: np.ndarray, correlation: np.ndarray) -> np.ndarray:
    """Return P(Z < limits) for standard normals Z with this correlation. Leading axes run over separate problems.

    It integrates Plackett's identity (1954) along t·correlation + (1 − t)·I, which is regular for every t < 1.
    """
    d = limits.shape[-1]
    probability = ndtr(limits).prod(axis=-1)
    t, weights = _nodes()
    for i, j in combinations(range(d), 2):
        # From here on, the last of the leading axes is that of t.
        x, y, rho = limits[..., i, None], limits[..., j, None], t * correlation[..., i, j, None]
        variance = 1 - rho**2
        integrand = np.exp(-(x**2 + (y - rho * x) ** 2 / variance) / 2) / (2 * np.pi * np.sqrt(variance))
        rest = [k for k in range(d) if k not in (i, j)]
        if rest:
            rows = t[:, None, None] * correlation[..., None, rest, :]
            # Regress the rest on variable i, and on the part of j that is independent of it.
            on_i = rows[..., i]
            on_j = (rows[..., j] - rho[..., None] * on_i) / np.sqrt(variance)[..., None]
            mean = on_i * x[..., None] + on_j * ((y - rho * x) / np.sqrt(variance))[..., None]
            sd = np.sqrt(np.maximum(1 - on_i**2 - on_j**2, 1 - t[:, None]))
            partial = (rows[..., rest] - _outer(on_i) - _outer(on_j)) / _outer(sd)
            integrand *= _by_quadrature((limits[..., None, rest] - mean) / sd, np.clip(partial, -1, 1))
        probability = probability + correlation[..., i, j] * (integrand @ weights)
    return probability


def _outer(vectors: np.ndarray) -> np.ndarray:
    return vectors[..., :, None] * vectors[..., None, :]


@cache
def _nodes() -> tuple[np.ndarray, np.ndarray]:
    """Return Gauss's nodes and weights after the change 1 − t = u⁸. That puts many near t = 1, where it is steep."""
    nodes, weights = np.polynomial.legendre.leggauss(_NODES)
    least = 1e-15 ** (1 / 8)  # With a smaller u, t would round to 1.
    u = least + (1 - least) * (nodes + 1) / 2
    return 1 - u**8, 4 * (1 - least) * u**7 * weights


def _by_sampling(directions: np.ndarray, limits: np.ndarray, points: np.ndarray) -> float:
    """Return P(directions @ g < limits), by Genz's separation of variables (1992) at uniform `points` (d, count).

    Each step takes the tightest constraint as a new axis, and draws along it within the limits of all the constraints
    that need no later axis.
    """
    left, open_rows = directions.copy(), limits < _FAR
    if limits.min() == -_FAR or not open_rows.any():
        return float(limits.min() > 0)
    loadings, drawn = np.zeros((len(limits), len(limits))), np.zeros(points.shape)
    lengths, expected, probability = np.ones(len(limits)), np.zeros(len(limits)), np.ones(points.shape[1])
    for step, uniform in enumerate(points):
        candidates = np.flatnonzero(open_rows)
        pivot = candidates[np.argmin((limits - expected)[candidates] / lengths[candidates])]
        axis = left[pivot] / lengths[pivot]
        loadings[:, step] = left @ axis
        left -= np.outer(loadings[:, step], axis)
        lengths = np.linalg.norm(left, axis=1)
        closed = open_rows & (lengths < _DEPENDENT)
        slopes = loadings[closed, step, None]
        bounds = (limits[closed, None] - loadings[closed, :step] @ drawn[:step]) / slopes
        low = ndtr(bounds.max(axis=0, where=slopes < 0, initial=-np.inf))
        mass = np.maximum(ndtr(bounds.min(axis=0, where=slopes > 0, initial=np.inf)) - low, 0)
        probability *= mass
        open_rows &= ~closed
        if not open_rows.any():
            break
        drawn[step] = np.clip(ndtri(low + uniform * mass), -_FAR, _FAR)
        expected += loadings[:, step] * drawn[step].mean()
    return float(probability.mean())


def _sobol_points(d: int, runs: int) -> Iterator[np.ndarray]:
    """Yield consecutive runs (d, count) of one fixed sequence, so that their errors tend to cancel."""
    from scipy.stats import qmc  # It is slow to import, and few models have so many classes.

    sequence, count = qmc.Sobol(d, seed=0), 2 ** max(_POINTS - (runs - 1).bit_length(), _LEAST_POINTS)
    for _ in range(runs):
        yield np.ascontiguousarray(sequence.random(count).T)
