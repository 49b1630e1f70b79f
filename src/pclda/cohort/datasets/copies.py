"""Find the samples that occur more than once in a data set, and keep their copies in one group."""

import numpy as np

from pclda.cohort.reading.dataset import Dataset
from pclda.errors import abridge
from pclda.linear.scaling import standardize

#: The positions of two samples.
Pair = tuple[int, int]

# A distance is a root mean square over the standardized genes. A rounded copy is nearer to its original than two
# measurements of one sample are. Its fifth neighbour must be far, because in a dense cluster rows are near by chance.
_NEAR, _FAR = 0.05, 0.4
LEAST_GENES = 20
_DIRECTIONS = 16


def find_copies(X: np.ndarray, raw: np.ndarray) -> list[Pair]:
    """Return the pairs of rows of X (n, p) that are equal but for rounding, and not by chance. `raw` is X as read."""
    first: dict[int, list[int]] = {}
    equal = []
    for i, row in enumerate(X):
        candidates = first.setdefault(hash(np.nan_to_num(row + 0.0).tobytes()), [])  # adding 0 turns −0 into 0
        originals = [k for k in candidates if np.array_equal(X[k], row, equal_nan=True)]
        if originals:
            equal.append((originals[0], i))
        else:
            candidates.append(i)
    distinct = np.sort(np.concatenate(list(first.values())))
    near = [(int(distinct[i]), int(distinct[k])) for i, k in _nearly_equal(X[distinct] if equal else X)]
    some = distinct[:: len(distinct) // 200 + 1]
    others = {i: np.setdiff1d(some, [i, *(k for pair in near if i in pair for k in pair)]) for i in dict(equal + near)}
    real = {i for i, rows in others.items() if _is_distinctive(X, i, rows) and _is_distinctive(raw, i, rows)}
    return [(i, k) for i, k in equal + near if i in real]


def _is_distinctive(X: np.ndarray, i: int, others: np.ndarray) -> bool:
    """Tell whether row i is too distinctive for an unrelated sample to equal it, even if the genes are correlated.

    We walk along the genes until they have told the row from all m `others`, and then start again. An unrelated sample
    passes such a stretch with a chance of about 1/m. A stretch of only the commonest values, as in a sample with no
    mutation, is no evidence. We need so many stretches that none of the table's pairs is likely to pass them all.
    """
    if X.shape[1] > 300 and _is_distinctive(X[:, :300], i, others):  # this only saves time
        return True
    differs = np.nan_to_num(X[others], nan=np.inf) != np.nan_to_num(X[i], nan=np.inf)
    needed = np.vstack([differs, differs.sum(axis=0) >= len(others) / 2])
    for _ in range(int(np.log(2.5 * len(X) ** 2) / np.log(len(others) + 2)) + 1):
        if not needed.any(axis=1).all():
            return False
        needed = needed[:, needed.argmax(axis=1).max() + 1 :]
    return True


def _nearly_equal(X: np.ndarray) -> list[Pair]:
    from scipy.spatial import KDTree  # slow to import

    usable = np.flatnonzero(np.ptp(X, axis=0) > 0)  # false for a gene with a gap
    if len(X) < 3 or len(usable) < LEAST_GENES:
        return []
    Z = standardize(X[:, usable[:: len(usable) // 2000 + 1]])[0]
    # Random directions keep distances to within about a fifth, and spare a comparison of all pairs.
    directions = np.random.default_rng(0).normal(size=(Z.shape[1], _DIRECTIONS))
    points = Z @ directions / np.sqrt(directions.size)
    tree = KDTree(points)
    has_near = np.flatnonzero(tree.query(points, 2, distance_upper_bound=_NEAR)[0][:, 1] < _NEAR)
    distances, neighbours = tree.query(points[has_near], min(6, len(X)))
    is_copy = (distances < _NEAR) & (distances[:, -1:] > _FAR)
    pairs = ((int(has_near[row]), int(neighbours[row, rank])) for row, rank in np.argwhere(is_copy))
    return sorted({(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]})


def join_copies(data: Dataset, copies: list[Pair]) -> Dataset:
    """Return the data set with each copy in the group of its original."""
    if not copies:
        return data
    from scipy.cluster.hierarchy import DisjointSet  # slow to import

    groups = data.groups or data.samples
    joined = DisjointSet(groups)
    for i, k in copies:
        joined.merge(groups[i], groups[k])
    names = {root: min(joined.subset(root)) for root in {joined[group] for group in groups}}
    data = data.with_notes(f"equal samples, kept on one side of every split: {_name_pairs(copies, data.samples)}")
    data.groups = [names[joined[group]] for group in groups]
    at_odds = [(i, k) for i, k in copies if data.labels and data.labels[i] != data.labels[k]]
    if at_odds:
        data.warnings.append(f"equal samples have different labels: {_name_pairs(at_odds, data.samples)}")
    return data


def _name_pairs(pairs: list[Pair], samples: list[str]) -> str:
    return abridge(dict.fromkeys(f"{samples[i]} = {samples[k]}" for i, k in pairs))
