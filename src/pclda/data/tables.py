"""A user's table as a data set: samples in rows, or genes in rows with a sample sheet."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from pclda.data.dataset import Dataset
from pclda.data.formats import unpack
from pclda.data.grid import Grid
from pclda.data.labels import count_matches, join, name_column, read_labels
from pclda.data.rows import TOP, Row, read_rows, usual_width
from pclda.errors import InputError, abridge

_IDENTIFIER = re.compile(
    r"(samples?|patient|subject|specimen|case|array|animal|row|obs|observation|record|barcode)?"
    r"[ _.-]?(id|names?|no\.?|nr\.?|num|number|index|#)?|unnamed: \d+|\.\.\.\d+",
    re.IGNORECASE,
)
# A spreadsheet's totals, and the tallies that HTSeq and STAR list among the genes.
_SUMMARY = re.compile(
    r"(grand )?totals?:?|sum|mean|average|__[a-z_]+|N_(unmapped|multimapping|noFeature|ambiguous)", re.IGNORECASE
)


@dataclass
class Table:
    """The keys of a `datasets` entry, which config/README.md explains."""

    table: str
    label: str
    samples: str | None = None
    sample_column: str | None = None
    worksheet: str | None = None
    samples_worksheet: str | None = None
    ignore: list[str] = field(default_factory=list)
    decimal: str | None = None
    missing: str = "refuse"

    def read(self) -> Dataset:
        path = Path(self.table)
        rows, separator = read_rows(path, self.worksheet)
        unpacked, sheet = unpack(path, rows, separator), self._read_sheet()
        if unpacked:
            grid, gene_columns, own_sheet = unpacked
            if not (sheet := sheet or own_sheet):
                raise InputError(f"{path}: this file has no labels; give a sample sheet with `samples`")
            return self._genes_in_rows(grid, gene_columns, sheet)
        if sheet is None:
            hint = " (a table with genes in rows needs a sample sheet: give `samples`)"
            return self._samples_in_rows(Grid.with_column(path, rows, self.label, separator, hint), None)
        return self._orient(path, rows, separator, sheet)

    def _read_sheet(self) -> Grid | None:
        if self.samples is None:
            return None
        rows, separator = read_rows(Path(self.samples), self.samples_worksheet)
        return Grid.with_column(Path(self.samples), rows, self.label, separator)

    def _name_candidates(self, sheet: Grid) -> list[int]:
        if self.sample_column:
            return [sheet.find(self.sample_column)]
        return sorted(set(range(len(sheet.header))) - {sheet.find(self.label)})

    def _orient(self, path: Path, rows: list[Row], separator: str, sheet: Grid) -> Dataset:
        """The sheet's sample names stand either in a header or down the first column."""
        candidates = self._name_candidates(sheet)
        lines = [row.cells for row in rows[:TOP]] + [[row.cell(0) for row in rows]]
        matches = [max(count_matches(sheet, candidates, names).values(), default=0) for names in lines]
        best, width = int(np.argmax(matches)), usual_width([row.width for row in rows[:TOP]])
        header_at = next(at for at, row in enumerate(rows) if row.width >= width - 1)
        if matches[best] < 2:
            header = f"row {rows[header_at].number} ({abridge(rows[header_at].cells)})"
            raise InputError(f"{path}: no column of {sheet.path} has the sample names of {header}")
        if best == len(lines) - 1:
            return self._samples_in_rows(Grid.below(path, rows, header_at, separator), sheet)
        return self._genes_in_rows(Grid.below(path, rows, best, separator), set(), sheet)

    def _genes_in_rows(self, grid: Grid, gene_columns: set[int], sheet: Grid) -> Dataset:
        grid.skip_remarks()
        grid.skip(lambda row: self._is_no_gene(row.cell(0)), "are totals or labels")
        names_at = name_column(sheet, self._name_candidates(sheet), grid.header)
        listed = {name.casefold() for name in sheet.column(names_at)} - {""}
        unlisted = {j for j, name in enumerate(grid.header) if name.casefold() not in listed}
        gene_columns |= unlisted & (grid.text_columns() | {j for j in unlisted if not grid.header[j]})
        if 0 in unlisted and all(name.isdecimal() for name in grid.column(0)):
            gene_columns.add(0)  # Entrez identifiers, or row numbers
        left_out = gene_columns | set(map(grid.find, self.ignore))
        columns = [j for j in range(len(grid.header)) if j not in left_out]
        notes = ["genes in rows", *grid.notes, *self._describe(grid, left_out, "samples")]
        order = join(sheet, names_at, [(grid.header[j], f"{grid.path}, {grid.title(j)}") for j in columns], notes)
        labels = read_labels(sheet, sheet.find(self.label), order, notes)
        genes = grid.column(min(gene_columns)) if gene_columns else [f"row {row.number}" for row in grid.rows]
        data = Dataset(grid.numbers(columns, self.decimal).T, labels, genes, notes)
        return self._without_missing(data, lambda sample, gene: grid.place(gene, columns[sample]))

    def _samples_in_rows(self, grid: Grid, sheet: Grid | None) -> Dataset:
        grid.skip_remarks()
        notes = ["samples in rows", *grid.notes]
        if sheet is None:
            key = grid.find(self.label)
            labels = read_labels(grid, key, list(range(len(grid.rows))), notes)
        else:
            key, names = 0, grid.column(0)
            names_at = name_column(sheet, self._name_candidates(sheet), names)
            order = join(sheet, names_at, [(name, grid.place(i, 0)) for i, name in enumerate(names)], notes)
            labels = read_labels(sheet, sheet.find(self.label), order, notes)
        named = [self.sample_column] if self.sample_column and sheet is None else []
        left_out = grid.text_columns() | set(map(grid.find, self.ignore + named))
        left_out |= {j for j, name in enumerate(grid.header) if _IDENTIFIER.fullmatch(name)}
        left_out |= {j for j, name in enumerate(grid.header) if self._is_no_gene(name)}
        columns = [j for j in range(len(grid.header)) if j not in left_out and j != key]
        X = grid.numbers(columns, self.decimal)
        numbering = _numbers_the_samples(X, suspect_first=sheet is None and not named)
        left_out |= {columns[k] for k in np.flatnonzero(numbering)}
        X, columns = X[:, ~numbering], [j for j in columns if j not in left_out]
        notes += self._describe(grid, left_out - {key}, "genes")
        data = Dataset(X, labels, [grid.header[j] for j in columns], notes)
        return self._without_missing(data, lambda sample, gene: grid.place(sample, columns[gene]))

    def _is_no_gene(self, name: str) -> bool:
        return name.casefold() == self.label.casefold() or bool(_SUMMARY.fullmatch(name))

    @staticmethod
    def _describe(grid: Grid, left_out: set[int], role: str) -> list[str]:
        return [f"not read as {role}: {abridge(map(grid.title, sorted(left_out)), 20)}"] if left_out else []

    def _without_missing(self, data: Dataset, place: Callable[[int, int], str]) -> Dataset:
        gaps = np.isnan(data.X)
        if gaps.any():
            if self.missing == "refuse":
                raise InputError(
                    f"{place(*np.argwhere(gaps)[0])}: the value is missing ({gaps.sum():,} in all); "
                    "fill them in, or set `missing: drop_genes`"
                )
            incomplete = gaps.any(axis=0)
            dropped = abridge(data.genes[j] for j in np.flatnonzero(incomplete))
            data.notes.append(f"{incomplete.sum():,} genes with missing values left out: {dropped}")
            data.X, data.genes = data.X[:, ~incomplete], [data.genes[j] for j in np.flatnonzero(~incomplete)]
        if not data.genes:
            raise InputError(f"{self.table}: no gene is left ({'; '.join(data.notes)})")
        return data


def _numbers_the_samples(X: np.ndarray, suspect_first: bool) -> np.ndarray:
    """Which columns are row numbers or numeric sample names."""
    n, is_whole = len(X), (np.round(X) == X).all(axis=0)
    numbering = np.zeros(X.shape[1], dtype=bool)
    for k in np.flatnonzero(is_whole):
        gaps = np.diff(np.sort(X[:, k]))
        # In a few rows of counts, a shuffled run of whole numbers could be chance.
        numbering[k] = (np.diff(X[:, k]) == 1).all() or (n >= 10 and (gaps == 1).all())
        if k == 0 and suspect_first and gaps.all():
            numbering[k] |= is_whole.mean() <= 0.5 or (n >= 8 and (np.diff(X[:, k]) > 0).all())
    return numbering
