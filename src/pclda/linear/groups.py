"""These functions assign whole groups of rows, such as patients or batches, to the parts of a split."""

import numpy as np

from pclda.errors import FitError

Random = np.random.Generator | np.random.RandomState


def count_by_group(y: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's group as 0, 1, … (n,), and each group's number of rows in each class (groups, G)."""
    codes = np.unique(groups, return_inverse=True)[1]
    counts = np.zeros((codes.max() + 1, y.max() + 1), dtype=int)
    np.add.at(counts, (codes, y), 1)
    if np.count_nonzero(counts, axis=0).min() < 2:
        raise FitError(
            "all the samples of one class are in the same group, so leaving that group out loses the class: "
            "each class needs samples in at least 2 groups"
        )
    return codes, counts


def assign_groups(y: np.ndarray, groups: np.ndarray, shares: np.ndarray, rng: Random) -> np.ndarray:
    """Return each row's part (n,). Part i gets about `shares[i]` of each class, and no part gets a whole class."""
    codes, counts = count_by_group(y, groups)
    fractions = counts / counts.sum(axis=0)
    filled, part = np.zeros((len(shares), counts.shape[1])), np.empty(len(counts), dtype=int)
    # Shuffling rows tends to assign the large groups first, and does not depend on the names of groups or classes.
    for group in dict.fromkeys(codes[rng.permutation(len(y))].tolist()):
        own = fractions[group]
        # A group goes to the part that has least of its classes and, among those, least of all classes.
        fullness = (filled + own / 2) @ own / (shares * own.sum())
        part[group] = np.lexsort((filled.sum(axis=1).round(12), fullness.round(12)))[0]
        filled[part[group]] += own
    if not _spread_classes(counts, part, len(shares), settled=frozenset()):
        raise FitError(f"the groups cannot be split into {len(shares)} parts without one part taking a whole class")
    return part[codes]


def _spread_classes(counts: np.ndarray, part: np.ndarray, n_parts: int, settled: frozenset[int]) -> bool:
    """Move groups within `part` until each class is in two parts or more. Return False if that is impossible."""
    confined = [holders for holders in map(np.flatnonzero, counts.T) if np.ptp(part[holders]) == 0]
    if not confined:
        return True
    holders = min(confined, key=lambda holders: (len(holders), holders.tolist()))
    home = part[holders[0]]
    for group in sorted(set(holders.tolist()) - settled, key=lambda group: counts[group].sum()):
        settled |= {group}
        for other in np.delete(np.arange(n_parts), home):
            part[group] = other
            if _spread_classes(counts, part, n_parts, settled):
                return True
        part[group] = home
    return False
