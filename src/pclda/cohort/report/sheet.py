"""Find the columns of a sample sheet that, each alone, predict the label as well as the genes do.

A column is tried on the study's own splits, so that its error can be compared with a method's. It counts if it is
associated with the label, has a smaller error than Majority, and is not shown to have a larger error than the method.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd

from pclda.cohort.report.cohort_results import CohortResults
from pclda.cohort.results.diagnostics import Diagnostics
from pclda.cohort.results.samples import SAMPLE_COLUMNS
from pclda.results import ranking

#: This is the probability that some column of a sheet is found to be associated with the label, if none is.
_LEVEL = 0.01
#: Each column has its share of that, but no less than this, which bounds the number of shuffles.
_LEAST_LEVEL = 1e-4
#: The method is better than the column if it leads by this many standard errors. That is a two-sided test at 5%.
_Z = 1.96


@dataclass(frozen=True)
class Sheet:
    """A sheet describes n samples, of which those of a test cohort come last. Each array has shape (n,)."""

    samples: list[str]
    y: np.ndarray
    is_external: np.ndarray
    #: Samples with the same number are not independent.
    groups: np.ndarray
    columns: dict[str, list[str]]


@dataclass(frozen=True)
class Rivalry:
    """In this cell, a column predicts the label as well as the method with the least error does."""

    cell: int
    column: str
    column_error: float
    method: str
    method_error: float

    @property
    def is_at_least_as_good(self) -> bool:
        return self.column_error <= self.method_error + 1e-12


def rivalries(report: CohortResults, methods: list[str], diagnostics: Mapping[int, Diagnostics]) -> Iterator[Rivalry]:
    """Yield the columns that rival the best of these methods. A data set with several cells gives each column once."""
    reported: set[tuple[str, str]] = set()
    for cell, sheet in _sheets(report).items():
        gaps, dataset = ranking.gaps(report, cell, "test_error", methods), report.cell_records[cell]["dataset"]
        if not gaps:
            continue
        best = min(gaps, key=gaps.__getitem__)
        errors = rival_columns(sheet, diagnostics[cell].predictions[best], report.majority_error(cell))
        for column, error in errors.items():
            if (dataset, column) not in reported:
                reported.add((dataset, column))
                yield Rivalry(cell, column, error, best, report.mean(cell, best, "test_error"))


def _sheets(report: CohortResults) -> dict[int, Sheet]:
    """Return the sheet of each cell whose samples have further columns in samples.csv."""
    by_cell: dict[int, list[dict[str, str]]] = {}
    for row in report.records("samples.csv"):
        by_cell.setdefault(row["cell"], []).append(row)
    sheets = {}
    for cell, rows in by_cell.items():
        chain = report.datasets[report.cell_records[cell]["dataset"]]
        roles = {str(entry.get(key, "")).casefold() for entry in chain for key in ("label", "groups")}
        ours, columns = {*SAMPLE_COLUMNS, *report.scenario.cells[cell].columns, "cell"}, {}
        for heading in sorted(rows[0].keys() - ours):
            # The file has "sheet_" before a name that it uses itself.
            name = heading.removeprefix("sheet_") if heading.removeprefix("sheet_") in ours else heading
            if name.casefold() not in roles and any(row[heading] for row in rows):
                columns[name] = [row[heading] for row in rows]
        if columns:
            groups = [f"group {row['split_group']}" if row["split_group"] else str(at) for at, row in enumerate(rows)]
            y, numbers = (np.unique(texts, return_inverse=True)[1] for texts in ([r["truth"] for r in rows], groups))
            is_external = np.array([row["is_external"] == "True" for row in rows])
            sheets[cell] = Sheet([row["sample"] for row in rows], y, is_external, numbers, columns)
    return sheets


def rival_columns(sheet: Sheet, predictions: pd.DataFrame, majority_error: float) -> dict[str, float]:
    """Return the error of each column that rivals a method, with the least error first.

    `predictions` has that method's `replicate`, `fold`, `sample` and `wrong`.
    """
    readings = [(name, x) for name, texts in sheet.columns.items() for x in _readings(texts)]
    testable = np.flatnonzero(sheet.is_external == sheet.is_external.any())
    place = {sheet.samples[at]: at for at in testable}
    tested, found = np.array([place[name] for name in predictions["sample"]]), dict[str, float]()
    folds = list(predictions.groupby(["replicate", "fold"]).indices.values())
    for name, x in readings:
        is_associated = partial(_is_associated, x[testable], sheet.y[testable], sheet.groups[testable])
        if not is_associated(_LEVEL):  # This quick test rules out most columns.
            continue
        wrong = np.zeros(len(tested))
        for fold in folds:
            test, train = tested[fold], ~sheet.is_external
            train[test] = False
            wrong[fold] = _predict(x[train], sheet.y[train], x[test]) != sheet.y[test]
        error = float(pd.Series(wrong).groupby(predictions["replicate"].to_numpy()).mean().mean())
        behind = np.bincount(sheet.groups[tested], wrong - predictions["wrong"].to_numpy())
        # This is McNemar's statistic, for groups and for samples that were tested many times.
        is_as_good = error < majority_error - 1e-12 and behind.sum() <= _Z * np.linalg.norm(behind)
        if is_as_good and is_associated(max(_LEVEL / len(readings), _LEAST_LEVEL)):
            found[name] = min(error, found.get(name, 1))
    return dict(sorted(found.items(), key=lambda item: item[1]))


def _readings(texts: list[str]) -> Iterator[np.ndarray]:
    """Yield a column as categories (integers) and as a measurement (floats), as far as it can be read so."""
    levels, codes = np.unique(texts, return_inverse=True)
    if 1 < len(levels) <= len(texts) / 2:
        yield codes
    numbers = pd.to_numeric(pd.Series(texts).str.replace(",", "."), errors="coerce").to_numpy(dtype=float)
    known = numbers[np.isfinite(numbers)]
    is_numeric = len(set(known)) > 2 and len(levels) - len(set(known)) <= 2  # such as "" and "NA" beside them
    if is_numeric and not _is_serial_number(known):
        yield np.where(np.isfinite(numbers), numbers, np.nan)


def _is_serial_number(numbers: np.ndarray) -> bool:
    """Return whether a column only numbers the samples. A sheet is often sorted by class and then numbered."""
    if len(set(numbers)) < len(numbers) or (numbers % 1).any():
        return False
    return bool((np.diff(numbers) > 0).all() or np.median(np.diff(np.sort(numbers))) == 1)


def _predict(x: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Fit to x and y, of shape (n,), and return the classes predicted for `new`, of shape (m,).

    A category gets its commonest class. A measurement gets the thresholds that make the fewest errors.
    """
    sizes = np.bincount(y)
    if x.dtype.kind == "i":
        # Ties, and categories that are new, go to the largest class.
        votes = np.tile(sizes / (len(y) + 1), (max(x.max(), new.max()) + 1, 1))
        np.add.at(votes, (x, y), 1)
        return np.asarray(votes.argmax(axis=1)[new])
    is_known = ~np.isnan(x)
    predictions = _predict(is_known.astype(int), y, (~np.isnan(new)).astype(int))
    by_class = {k: np.sort(x[is_known & (y == k)]) for k in np.unique(y[is_known])}
    order = sorted(by_class, key=lambda k: by_class[k][len(by_class[k]) // 2])  # by the medians
    if order:
        thresholds = sorted(_best_threshold(by_class[lower], by_class[upper]) for lower, upper in pairwise(order))
        predictions = np.where(np.isnan(new), predictions, np.array(order)[np.searchsorted(thresholds, new)])
    return predictions


def _best_threshold(lower: np.ndarray, upper: np.ndarray) -> float:
    """Return the best threshold between two classes' sorted values. A value up to it is predicted as `lower`."""
    values = np.unique(np.concatenate([lower, upper]))
    thresholds = np.concatenate([[-np.inf], (values[:-1] + values[1:]) / 2, [np.inf]])
    errors = np.searchsorted(upper, thresholds, "right") + len(lower) - np.searchsorted(lower, thresholds, "right")
    return float(thresholds[np.argmin(errors)])


def _is_associated(x: np.ndarray, y: np.ndarray, groups: np.ndarray, level: float) -> bool:
    """Test by permutation how many labels the column can fit, on one sample of each group. Arrays have shape (n,)."""
    rng = np.random.default_rng(0)
    shuffled = rng.permutation(len(x))
    chosen = shuffled[np.unique(groups[shuffled], return_index=True)[1]]
    x, y = x[chosen], y[chosen]

    def fitted(labels: np.ndarray) -> int:
        return int(np.count_nonzero(_predict(x, labels, x) == labels))

    # If no shuffle fits as well as the labels do, p = 1/(shuffles + 1). For noise, one of the first few does.
    observed = fitted(y)
    return all(fitted(rng.permutation(y)) < observed for _ in range(math.ceil(1 / level)))
