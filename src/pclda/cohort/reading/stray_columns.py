"""Find the columns of numbers that may not be features, such as an outcome or a row number."""

import math

import numpy as np
import pandas as pd

from pclda.cohort.reading.dataset import Dataset
from pclda.cohort.reading.headings import STATISTICS
from pclda.cohort.reading.questions import Questions
from pclda.cohort.reading.selection import Selection
from pclda.cohort.splits.imputation import impute
from pclda.errors import abridge

#: A column stands out if its F statistic is this many times the reference value.
RATIO = 5
#: The reference value is the F statistic of this rank. So many numbered headings make a series, such as g1, g2, ...
RANK = 5
#: In a smaller table the level of noise is that of this many features, so that one good feature does not stand out.
_LEAST_FEATURES = 50


def ask_if_features(place: str, titles: dict[str, str], finding: str, questions: Questions) -> None:
    """Ask about some columns. `titles` maps the name that `ignore` takes to the name for the message."""
    if titles:
        questions.ask(
            f"{place}: {finding}: {abridge(titles.values(), 20)}. Such a column can give the labels away.",
            {"If they are not features": {"ignore": list(titles)}, "If they are features": {"keep": list(titles)}},
        )


def ask_about_values(data: Dataset, selection: Selection, questions: Questions) -> np.ndarray:
    """Ask about the genes whose values are unlike a feature's. Return a mask (p,) of them, and of mere summaries."""
    body, X, is_free = selection.body, data.X, ~selection.is_kept
    is_stray = _summaries(X, selection.genes) & is_free
    y = np.unique(data.labels or [""] * len(X), return_inverse=True)[1]
    has_classes = 0 < y.max() < len(y) - 1
    findings = {"these only repeat the labels": _copies_of_labels(X, y)} if has_classes else {}
    # Real genes can stand out too. So we test only where a trait can stand among them, and not within a series.
    is_tested = [not selection.genes_in_rows and body.series_length(j) < RANK for j in selection.gene_at.tolist()]
    if any(is_tested) and has_classes:
        findings["these predict the labels far better than any other feature"] = stands_out(X, y) & is_tested
    if any(is_tested) and len(X) >= 10:  # fewer counts could increase by chance
        # In a table that is sorted by class, a row number predicts the labels, but with few rows its F is not large.
        increases = np.all(X[1:] > X[:-1], axis=0)
        increases[increases] = np.all(X[:, increases] % 1 == 0, axis=0)
        findings["these increase from row to row, as row numbers do"] = increases & is_tested
    for finding, mask in findings.items():
        genes = np.flatnonzero(mask & is_free & ~is_stray).tolist()
        ask_if_features(str(body.path), dict(map(selection.gene_key_and_title, genes)), finding, questions)
        is_stray[genes] = True
    return is_stray


def stands_out(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return a mask (p,) of the columns of X (n, p) that predict the classes y (n,) far better than the others."""
    F, p, n_classes = f_statistics(impute(X)[0], y), X.shape[1], y.max() + 1
    is_far_ahead = RATIO * np.sort(F)[-min(RANK, p)] < F
    if not is_far_ahead.any():
        return is_far_ahead
    from scipy.special import fdtri  # slow to import

    largest_in_noise = fdtri(n_classes - 1, len(y) - n_classes, 1 - 1 / max(p, _LEAST_FEATURES))
    return np.asarray(is_far_ahead & (RATIO * largest_in_noise < F))


def f_statistics(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the one-way F statistics (p,) of the columns of X (n, p), for the classes y (n,) numbered from 0."""
    sizes, centred = np.bincount(y), X - X[0]  # a constant column becomes exactly zero
    centred -= centred.mean(axis=0)
    total = np.einsum("ij,ij->j", centred, centred)
    between = (1 / sizes) @ (np.eye(len(sizes))[y].T @ centred) ** 2
    within = np.maximum(total - between, 1e-12 * total + 1e-300)
    return np.asarray(between / within * (len(y) - len(sizes)) / (len(sizes) - 1))


def _summaries(X: np.ndarray, genes: list[str]) -> np.ndarray:
    """Return a mask (p,) of the columns that are named like a statistic, and are that statistic of the others."""
    mask = np.array([name.casefold() in STATISTICS for name in genes])
    statistics = [pd.DataFrame(X[:, ~mask]).agg(name, axis=1) for name in ("sum", "mean", "median") if mask.any()]
    mask[mask] = [any(np.allclose(column, each, rtol=0.01, atol=0.01) for each in statistics) for column in X.T[mask]]
    return mask


def _copies_of_labels(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return a mask (p,) of the columns that vary, but within no class, if chance would rarely give one such column."""
    columns, is_copy = np.arange(X.shape[1]), np.zeros(X.shape[1], dtype=bool)
    for n_rows in (3, len(y)):  # a few rows of each class rule out most columns quickly
        for k in range(y.max() + 1):
            values = X[np.ix_(np.flatnonzero(y == k)[:n_rows], columns)]
            columns = columns[~(np.fmin.reduce(values) < np.fmax.reduce(values))]
    values, n_steps = X[:, columns], np.sum(np.diff(np.sort(X[:20], axis=0), axis=0) > 0, axis=0)
    for j in columns[np.fmin.reduce(values) < np.fmax.reduce(values)]:
        counts = np.unique(X[~np.isnan(X[:, j]), j], return_counts=True)[1]
        log_orderings = math.lgamma(counts.sum() + 1) - sum(map(math.lgamma, counts + 1)) - math.lgamma(len(counts) + 1)
        # Only a column with as few distinct values as this one could follow the classes by chance.
        is_copy[j] = log_orderings > math.log(100 * np.sum(n_steps < len(counts)))
    return is_copy
