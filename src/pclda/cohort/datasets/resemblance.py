"""Test whether the samples that a grouping puts together resemble each other."""

from functools import cached_property

import numpy as np

from pclda.cohort.splits.imputation import impute
from pclda.linear.scaling import standardize

#: The share of samples whose nearest neighbour is a partner must exceed its mean under permutation by this much.
MARGIN = 0.2
LEVEL = 0.002
PERMUTATIONS = 999
#: A larger table is tested on about this many of its samples, and of its genes.
_MOST = 2000


class Resemblance:
    """This correlates the samples of one or two cohorts, each of shape (n_i, p) and standardized by itself.

    A grouping gives each sample a value, or "" for none. Samples with the same value are partners. Of the partners
    within one of the `groups`, only the first is used, because no split separates them.
    """

    def __init__(self, cohorts: list[np.ndarray], labels: list[str] | None) -> None:
        n = sum(map(len, cohorts))
        self._cohorts, self._y = cohorts, np.unique(labels or [""] * n, return_inverse=True)[1]
        self._rows = np.arange(n) if n <= _MOST else np.sort(np.random.default_rng(0).choice(n, _MOST, replace=False))

    def share(self, values: list[str], groups: list[str]) -> float:
        """Return the share of the samples with a partner whose most correlated neighbour is a partner."""
        codes, neighbours, _ = self._arrange(values, groups)
        return _mean_share(codes[None], neighbours)

    def confirms(self, values: list[str], groups: list[str], level: float = LEVEL) -> bool:
        """Tell whether partners are neighbours clearly more often than chance, or their classes, would explain."""
        codes, neighbours, y = self._arrange(values, groups)
        observed = _mean_share(codes[None], neighbours)
        if observed <= MARGIN:
            return False
        noise = np.random.default_rng(0).random((PERMUTATIONS, len(codes)))
        within_classes = np.empty(noise.shape, dtype=int)
        within_classes[:, np.argsort(y)] = codes[np.argsort(y + noise)]
        shuffled = codes[np.argsort(noise)]
        hits = (shuffled[:, neighbours] == shuffled).sum(axis=1)
        p_value = (1 + np.sum(hits >= (codes[neighbours] == codes).sum())) / (1 + PERMUTATIONS)
        return bool(p_value <= level and observed > _mean_share(within_classes, neighbours) + MARGIN)

    def _arrange(self, values: list[str], groups: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return, for the m samples in use, their values as codes, their neighbours and their classes, each (m,)."""
        first: dict[tuple[str | int, str], int] = {}
        for k, i in enumerate(self._rows):
            first.setdefault((values[i] or k, groups[i]), k)
        used, code_of = list(first.values()), {value: k for k, (value, _) in enumerate(first)}
        neighbours = self._correlations[np.ix_(used, used)].argmax(axis=1)
        return np.array([code_of[value] for value, _ in first]), neighbours, self._y[self._rows[used]]

    @cached_property
    def _correlations(self) -> np.ndarray:
        step = self._cohorts[0].shape[1] // _MOST + 1
        with np.errstate(invalid="ignore"):  # a cohort of one sample has no standard deviation
            Z = np.vstack([standardize(impute(X[:, ::step])[0])[0] for X in self._cohorts])[self._rows]
            Z = standardize(Z.T)[0].T
        correlations = Z @ Z.T
        np.fill_diagonal(correlations, -np.inf)
        return np.asarray(correlations)


def _mean_share(codes: np.ndarray, neighbours: np.ndarray) -> float:
    """Return the mean share over the rows of `codes` (permutations, m). It is 0 if no sample has a partner."""
    n_with_partner = np.sum(np.bincount(codes[0])[codes[0]] > 1)
    return float(np.sum(codes[:, neighbours] == codes) / len(codes) / n_with_partner) if n_with_partner else 0.0
