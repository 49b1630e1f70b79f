"""Columns and rows of numbers that may be no genes. None is dropped or read on a guess: each becomes a doubt."""

from itertools import pairwise

import numpy as np

from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading import headings
from pclda.cohort.reading.cells import Body
from pclda.cohort.reading.doubts import Doubts
from pclda.errors import abridge

_TRAITS = "named like a clinical trait, an outcome or a detail of the laboratory"
_LEAST_RUN = 8  # fewer low counts could rise one by one by chance
_CODES = "with a few whole numbers as values, like a coded trait or outcome, among genes that have fractions"
_MOST_CODES = 5
_END = 30  # how many columns at either end of a table may be clinical ones


def doubt_columns(
    body: Body, columns: list[int], kept: set[int], lacks_names: bool, entry: DatasetEntry, doubts: Doubts
) -> set[int]:
    """With samples in rows. Returns those of the would-be genes that the likelier answer leaves out."""
    traits = {columns[k] for k in headings.find_traits([body.header[j] for j in columns], entry.label)}
    left_out = set[int]()
    if lacks_names and columns[:1] == [0] and 0 not in kept | traits and _is_like_names(body, columns):
        sentence = f"{body.path}: {body.title(0)} may name the samples, as no other column does. If it is a gene, use"
        doubts.add(sentence, {"sample_column": body.key_for(0)}, {"keep": [body.key_for(0)]})
        left_out.add(0)
    free = [j for j in columns if j not in kept and j not in left_out]
    unsure = {j for j in free if j in body.texts and j not in traits and headings.may_measure(body.header[j])}
    # These two are refused alike. Fractions only decide which answer is offered first.
    measured = {j for j in unsure if any("." in cell or "," in cell for cell in body.column(j))}
    numbering = unsure.difference(measured).union(j for j in free if j not in traits and _counts_rows(body, j))
    coded = _coded_columns(body, [j for j in free if j not in traits and j not in unsure and j not in numbering])
    for found, reason in (
        (traits.intersection(free), _TRAITS),
        (numbering, "like an identifier or a row number"),
        (coded, _CODES),
    ):
        _doubt(body, {body.key_for(j): body.title(j) for j in sorted(found)}, reason, doubts)
        left_out |= found
    if keys := [body.key_for(j) for j in sorted(measured)]:
        sentence = f"{body.path}: headed like an identifier: {abridge(keys, 20)}. If they are no measurements, use"
        doubts.add(sentence, {"keep": keys}, {"ignore": keys})
    return left_out


def doubt_rows(
    body: Body, names: list[str], unwanted: set[int], kept: set[int], entry: DatasetEntry, doubts: Doubts
) -> set[int]:
    """With genes in rows. Returns those of the would-be genes that the likelier answer leaves out."""
    rows = [i for i in range(len(names)) if i not in unwanted]
    at = sorted({rows[k] for k in headings.find_traits([names[i] for i in rows], entry.label)} - kept)
    keys = body.keys_for_rows([(body.rows[i], names[i]) for i in at])
    titles = (f"row {body.lines[body.rows[i]]} ({names[i]})" for i in at)
    _doubt(body, dict(zip(keys, titles, strict=True)), _TRAITS, doubts)
    return set(at)


def doubt_first_column(body: Body, doubts: Doubts) -> None:
    """With genes in rows, a first column of whole numbers, and no other names."""
    sentence = f"{body.path}: {body.title(0)} may name the genes, as no other column does. If it is a sample, use"
    doubts.add(sentence, {"ignore": [body.key_for(0)]}, {"keep": [body.key_for(0)]})


def _doubt(body: Body, titles: dict[str, str], reason: str, doubts: Doubts) -> None:
    if titles:
        risk = "As genes, they could give the labels away. If you mean to classify by them, use"
        sentence = f"{body.path}: {reason}: {abridge(titles.values(), 20)}. {risk}"
        doubts.add(sentence, {"ignore": list(titles)}, {"keep": list(titles)})


def _is_like_names(body: Body, columns: list[int]) -> bool:
    """Whether the first column has distinct whole numbers that set it apart: by their order or their neighbours."""
    entries = body.column(0)
    if not all(map(str.isdecimal, entries)) or len(set(entries)) < len(entries):
        return False
    if body.has_header and body.is_in_series(0):
        return False
    rises = len(entries) >= _LEAST_RUN and all(float(a) < float(b) for a, b in pairwise(entries))
    beside_fractions = any("." in cell or "," in cell for j in columns[1:4] for cell in body.column(j))
    return rises or beside_fractions


def _coded_columns(body: Body, columns: list[int]) -> set[int]:
    """Those of 0 and 1, or the like, at either end of a table of fractions. This holds under any heading."""

    def is_coded(j: int) -> bool:
        return 1 < len(values := _distinct(body, j)) <= _MOST_CODES and all(values == values.round())

    def has_fractions(j: int) -> bool:
        return bool(any((values := _distinct(body, j)) != values.round()))

    if len(body.rows) < 2 * _MOST_CODES:
        return set()
    reach = min(_END, len(columns) // 3)
    ends, inner = columns[:reach] + columns[len(columns) - reach :], columns[reach : len(columns) - reach]
    coded = {j for j in ends if is_coded(j) and not body.is_in_series(j)}
    # Logarithms of counts have such genes throughout, and so have genotypes.
    is_alone = coded and not any(map(is_coded, inner)) and sum(map(has_fractions, inner)) > 0.9 * len(inner)
    return coded if is_alone else set()


def _distinct(body: Body, j: int) -> np.ndarray:
    """A column's numbers; none if it was read as text."""
    values = body.cells[j][body.rows] if body.cells[j].dtype != object else np.empty(0)
    return np.unique(values[np.isfinite(values)])


def _counts_rows(body: Body, j: int) -> bool:
    """In a table that is sorted by class, such a column would predict the label without fail."""
    cells, n = body.cells[j], len(body.rows)
    if n < _LEAST_RUN or (cells.dtype != object and cells[body.rows[-1]] - cells[body.rows[0]] != n - 1):
        return False
    entries = body.column(j)
    return all(map(str.isdecimal, entries)) and all(float(b) - float(a) == 1 for a, b in pairwise(entries))
