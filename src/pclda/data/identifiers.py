"""Rows and columns that look like genes and are none: sample names, row numbers, totals and recoded labels."""

import re

import numpy as np

_SAMPLE = r"samples?|patient|subject|specimen|case|donor|participant|individual|mouse|animal|array|barcode"
_TAG = r"id|names?|no\.?|nr\.?|num|number|index|code|#"
_NAMES_SAMPLES = re.compile(rf"({_SAMPLE})[ _.-]?({_TAG})?", re.IGNORECASE)
_NAMES_ROWS = re.compile(
    rf"(row|obs|observation|record)?[ _.-]?({_TAG})?|.+[ _.-]({_TAG})|unnamed: \d+|\.\.\.\d+", re.IGNORECASE
)
# A spreadsheet's totals, and the tallies that HTSeq and STAR list among the genes.
_SUMMARY = re.compile(
    r"(grand )?totals?:?|sum|mean|average|__[a-z_]+|N_(unmapped|multimapping|noFeature|ambiguous)", re.IGNORECASE
)


def is_identifier(heading: str) -> bool:
    return bool(_NAMES_SAMPLES.fullmatch(heading) or _NAMES_ROWS.fullmatch(heading))


def is_summary(name: str) -> bool:
    return bool(_SUMMARY.fullmatch(name))


def is_row_numbers(heading: str, entries: list[str]) -> bool:
    """Whether a column only counts the rows, from 0 or 1, under a heading that does not say they are samples."""
    counts = any(entries == list(map(str, range(first, first + len(entries)))) for first in (0, 1))
    return counts and not _NAMES_SAMPLES.fullmatch(heading)


def numbers_the_samples(X: np.ndarray, suspect_first: bool) -> np.ndarray:
    """Which columns are row numbers or numeric sample names, going by their values."""
    n, is_whole = len(X), (np.round(X) == X).all(axis=0)
    numbering, is_distinct = np.zeros((2, X.shape[1]), dtype=bool)
    for k in np.flatnonzero(is_whole):
        gaps = np.diff(np.sort(X[:, k]))
        is_distinct[k] = gaps.all()
        # In a few rows of counts, a shuffled run of whole numbers could be chance.
        numbering[k] = (np.diff(X[:, k]) == 1).all() or (n >= 10 and (gaps == 1).all())
        if k == 0 and suspect_first and is_distinct[k]:
            numbering[k] |= is_whole.mean() <= 0.5 or (n >= 8 and (np.diff(X[:, k]) > 0).all())
    # Among measurements with decimals, a rare column of distinct whole numbers is no measurement.
    if is_distinct.any() and n >= 8 and is_whole.mean() <= 0.5 and is_distinct.sum() <= 3:
        numbering |= is_distinct
    return numbering


def repeats_the_labels(X: np.ndarray, labels: list[str]) -> np.ndarray:
    """Which columns hold one whole number for each class, such as 0 and 1. No measured gene is that clean."""
    _, first, classes = np.unique(labels, return_index=True, return_inverse=True)
    codes = X[first]
    copies = (np.round(codes) == codes).all(axis=0) & (np.ptp(codes, axis=0) > 0) & (len(X) >= 10)
    for row, k in zip(X, classes, strict=True):
        copies &= row == codes[k]
    return np.asarray(copies)
