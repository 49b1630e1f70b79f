"""Samples that are in a data set more than once, and the groups that keep them together."""

import numpy as np

from pclda.cohort.reading.dataset import Dataset
from pclda.errors import abridge
from pclda.linear.scaling import standardize

#: The positions of two samples.
Pair = tuple[int, int]

# Distances are root mean squares over the genes, in their standard deviations. A copy that was rounded is nearer to
# its original than two measurements of a sample are, while its fifth neighbour is far: in a crowd, nearness is chance.
_NEAR, _FAR = 0.05, 0.4
_LEAST_GENES = 20
_DIRECTIONS = 16


def find_copies(X: np.ndarray) -> list[Pair]:
    """Pairs of rows that are equal, or equal but for rounding. Each copy is in at least one pair."""
    first: dict[int, list[int]] = {}
    equal = []
    for i, row in enumerate(X):
        # Adding 0 turns −0 into 0.
        candidates = first.setdefault(hash(np.nan_to_num(row + 0.0).tobytes()), [])
        if originals := [k for k in candidates if np.array_equal(X[k], row, equal_nan=True)]:
            equal.append((originals[0], i))
        else:
            candidates.append(i)
    distinct = np.sort(np.concatenate(list(first.values())))
    near = _nearly_equal(X[distinct] if equal else X)
    return ([] if _are_chance(X, equal) else equal) + [(int(distinct[i]), int(distinct[k])) for i, k in near]


def _are_chance(X: np.ndarray, equal: list[Pair]) -> bool:
    """Whether unrelated samples would be equal about this often, as they are in a few scores or genotypes."""
    if not equal:
        return False
    pairs = len(X) * (len(X) - 1) / 2
    found, expected = _pairs_within(np.bincount([original for original, _ in equal]) + 1), pairs
    for gene in X.T:
        expected *= _pairs_within(np.unique(gene, return_counts=True)[1]) / pairs
        if expected < found / 20:
            return False
    return True


def _pairs_within(sizes: np.ndarray) -> float:
    return float(sizes @ (sizes - 1) / 2)


def _nearly_equal(X: np.ndarray) -> list[Pair]:
    from scipy.spatial import KDTree  # slow to import

    usable = np.flatnonzero(np.ptp(X, axis=0) > 0)  # false for a gene with a gap
    if len(X) < 3 or len(usable) < _LEAST_GENES:
        return []
    Z = standardize(X[:, usable[:: len(usable) // 2000 + 1]])[0]
    # Random directions keep distances to within about a fifth, and spare a comparison of all pairs.
    directions = np.random.default_rng(0).normal(size=(Z.shape[1], _DIRECTIONS))
    points = Z @ directions / np.sqrt(directions.size)
    tree = KDTree(points)
    suspects = np.flatnonzero(tree.query(points, 2, distance_upper_bound=_NEAR)[0][:, 1] < _NEAR)
    distances, neighbours = tree.query(points[suspects], min(6, len(X)))
    is_copy = (distances < _NEAR) & (distances[:, -1:] > _FAR)
    pairs = ((int(suspects[row]), int(neighbours[row, rank])) for row, rank in np.argwhere(is_copy))
    return sorted({(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]})


def join_copies(data: Dataset, copies: list[Pair]) -> Dataset:
    """The data set with each copy in the group of its original. Without copies it is as it was."""
    if not copies:
        return data
    from scipy.cluster.hierarchy import DisjointSet  # slow to import

    groups = data.groups or data.samples
    joined = DisjointSet(groups)
    for i, k in copies:
        joined.merge(groups[i], groups[k])
    names = {root: min(joined.subset(root)) for root in {joined[group] for group in groups}}
    data = data.noting(f"equal samples, kept on one side of every split: {name_pairs(copies, data.samples)}")
    data.groups = [names[joined[group]] for group in groups]
    if data.labels and (at_odds := [(i, k) for i, k in copies if data.labels[i] != data.labels[k]]):
        data.warnings.append(f"equal samples have different labels: {name_pairs(at_odds, data.samples)}")
    return data


def name_pairs(pairs: list[Pair], samples: list[str]) -> str:
    return abridge(dict.fromkeys(f"{samples[i]} = {samples[k]}" for i, k in pairs))
