"""Columns of a sample sheet that, each alone, predict the label as well as the genes do.

A column is tried on the study's own splits, so that its error compares with a method's. It counts if it is tied to the
label beyond chance, errs less than Majority, and is not shown to err more than the method.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd

#: The chance that any of a sheet's columns passes for tied to the label, if none is.
_LEVEL = 0.01
#: Each column has its share of that, but no less than this, which bounds the number of shuffles.
_LEAST_LEVEL = 1e-4
#: The method is better than the column beyond this many standard errors: a two-sided test at 5%.
_Z = 1.96


@dataclass(frozen=True)
class Sheet:
    """Each array has an entry for each sample, a test cohort's last."""

    samples: list[str]
    y: np.ndarray
    is_external: np.ndarray
    #: Samples with the same number are not independent.
    groups: np.ndarray
    columns: dict[str, list[str]]


@dataclass(frozen=True)
class Rival:
    column: str
    error: float


def rival_columns(sheet: Sheet, calls: pd.DataFrame, majority_error: float) -> list[Rival]:
    """Best first. `calls` has one method's `replicate`, `fold`, `sample` and `wrong`."""
    readings = [(name, x) for name, texts in sheet.columns.items() for x in _readings(texts)]
    testable = np.flatnonzero(sheet.is_external == sheet.is_external.any())
    place = {sheet.samples[at]: at for at in testable}
    tested, found = np.array([place[name] for name in calls["sample"]]), dict[str, float]()
    folds = list(calls.groupby(["replicate", "fold"]).indices.values())
    for name, x in readings:
        is_tied = partial(_is_tied_to_label, x[testable], sheet.y[testable], sheet.groups[testable])
        if not is_tied(_LEVEL):  # a quick look, which spares most columns the rest
            continue
        wrong = np.zeros(len(tested))
        for fold in folds:
            test, train = tested[fold], ~sheet.is_external
            train[test] = False
            wrong[fold] = _predict(x[train], sheet.y[train], x[test]) != sheet.y[test]
        error = float(pd.Series(wrong).groupby(calls["replicate"].to_numpy()).mean().mean())
        behind = np.bincount(sheet.groups[tested], wrong - calls["wrong"].to_numpy())
        # McNemar's statistic, for groups and for samples that were tested many times.
        is_as_good = error < majority_error - 1e-12 and behind.sum() <= _Z * np.linalg.norm(behind)
        if is_as_good and is_tied(max(_LEVEL / len(readings), _LEAST_LEVEL)):
            found[name] = min(error, found.get(name, 1))
    return sorted((Rival(*item) for item in found.items()), key=lambda rival: rival.error)


def _readings(texts: list[str]) -> Iterator[np.ndarray]:
    """A column as categories (integers), as a measurement (floats), both, or neither."""
    levels, codes = np.unique(texts, return_inverse=True)
    if 1 < len(levels) <= len(texts) / 2:
        yield codes
    numbers = pd.to_numeric(pd.Series(texts).str.replace(",", "."), errors="coerce").to_numpy(dtype=float)
    known = numbers[np.isfinite(numbers)]
    is_numeric = len(set(known)) > 2 and len(levels) - len(set(known)) <= 2  # such as "" and "NA" beside them
    if is_numeric and not _is_serial_number(known):
        yield np.where(np.isfinite(numbers), numbers, np.nan)


def _is_serial_number(numbers: np.ndarray) -> bool:
    """Sheets are often sorted by class and then numbered, which says nothing about the genes."""
    if len(set(numbers)) < len(numbers) or (numbers % 1).any():
        return False
    return bool((np.diff(numbers) > 0).all() or np.median(np.diff(np.sort(numbers))) == 1)


def _predict(x: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    """A category gets its commonest class. A measurement is cut where that makes the fewest errors."""
    sizes = np.bincount(y)
    if x.dtype.kind == "i":
        # Ties, and categories that are new, go to the largest class.
        votes = np.tile(sizes / (len(y) + 1), (max(x.max(), new.max()) + 1, 1))
        np.add.at(votes, (x, y), 1)
        return np.asarray(votes.argmax(axis=1)[new])
    is_known = ~np.isnan(x)
    calls = _predict(is_known.astype(int), y, (~np.isnan(new)).astype(int))
    by_class = {k: np.sort(x[is_known & (y == k)]) for k in np.unique(y[is_known])}
    if order := sorted(by_class, key=lambda k: by_class[k][len(by_class[k]) // 2]):
        cuts = sorted(_best_cut(by_class[lower], by_class[upper]) for lower, upper in pairwise(order))
        calls = np.where(np.isnan(new), calls, np.array(order)[np.searchsorted(cuts, new)])
    return calls


def _best_cut(lower: np.ndarray, upper: np.ndarray) -> float:
    """Between two classes' sorted values. Those up to the cut are called `lower`."""
    values = np.unique(np.concatenate([lower, upper]))
    cuts = np.concatenate([[-np.inf], (values[:-1] + values[1:]) / 2, [np.inf]])
    return float(cuts[np.argmin(np.searchsorted(upper, cuts, "right") - np.searchsorted(lower, cuts, "right"))])


def _is_tied_to_label(x: np.ndarray, y: np.ndarray, groups: np.ndarray, level: float) -> bool:
    """A permutation test of how many labels the column can fit, on one sample of each group."""
    rng = np.random.default_rng(0)
    shuffled = rng.permutation(len(x))
    chosen = shuffled[np.unique(groups[shuffled], return_index=True)[1]]
    x, y = x[chosen], y[chosen]

    def fitted(labels: np.ndarray) -> int:
        return int(np.count_nonzero(_predict(x, labels, x) == labels))

    # With no shuffle as good as the labels, p = 1/(shuffles + 1). Noise meets one after a few.
    observed = fitted(y)
    return all(fitted(rng.permutation(y)) < observed for _ in range(math.ceil(1 / level)))
