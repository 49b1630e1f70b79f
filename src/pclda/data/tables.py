"""A user's table as a data set: samples in rows, or genes in rows with a sample sheet."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from pclda.data.dataset import Dataset
from pclda.data.formats import unpack
from pclda.data.grid import Grid
from pclda.data.identifiers import is_identifier, is_row_numbers, is_summary, numbers_the_samples, repeats_the_labels
from pclda.data.labels import count_matches, join, name_column, read_labels
from pclda.data.rows import TOP, Row, read_rows, usual_width
from pclda.errors import InputError, abridge

#: How many of a table's first columns are searched for the sample names.
_LEFT = 10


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
        # A join by row numbers would be a join by position.
        others = (j for j in range(len(sheet.header)) if j != sheet.find(self.label))
        return [j for j in others if not is_row_numbers(sheet.header[j], sheet.column(j))]

    def _orient(self, path: Path, rows: list[Row], separator: str, sheet: Grid) -> Dataset:
        """The sheet's sample names stand either in a header or down one of the first columns."""
        candidates = self._name_candidates(sheet)
        lines = [row.cells for row in rows[:TOP]] + [[row.cell(j) for row in rows] for j in range(_LEFT)]
        matches = [max(count_matches(sheet, candidates, names).values(), default=0) for names in lines]
        best, width = int(np.argmax(matches)), usual_width([row.width for row in rows[:TOP]])
        header_at = next(at for at, row in enumerate(rows) if row.width >= width - 1)
        if matches[best] < 2:
            header = f"row {rows[header_at].number} ({abridge(filter(None, rows[header_at].cells))})"
            hint = "row numbers count as names only if `sample_column` names their column"
            if re.fullmatch(r"X\d.*", rows[header_at].cells[-1]):
                hint = "R adds an X to a name that starts with a digit, unless check.names = FALSE"
            raise InputError(f"{path}: no column of {sheet.path} has the sample names of {header}; {hint}")
        if best >= len(lines) - _LEFT:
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
        return self._usable(data, lambda sample, gene: grid.place(gene, columns[sample]))

    def _samples_in_rows(self, grid: Grid, sheet: Grid | None) -> Dataset:
        grid.skip_remarks()
        notes = ["samples in rows", *grid.notes]
        if sheet is None:
            key = grid.find(self.label)
            labels = read_labels(grid, key, list(range(len(grid.rows))), notes)
        else:
            key = self._column_of_names(grid, sheet)
            names = grid.column(key)
            names_at = name_column(sheet, self._name_candidates(sheet), names)
            order = join(sheet, names_at, [(name, grid.place(i, key)) for i, name in enumerate(names)], notes)
            labels = read_labels(sheet, sheet.find(self.label), order, notes)
        named = [self.sample_column] if self.sample_column and sheet is None else []
        left_out = grid.text_columns() | set(map(grid.find, self.ignore + named))
        left_out |= {j for j, name in enumerate(grid.header) if is_identifier(name) or self._is_no_gene(name)}
        columns = [j for j in range(len(grid.header)) if j not in left_out and j != key]
        X = grid.numbers(columns, self.decimal)
        numbering = numbers_the_samples(X, suspect_first=sheet is None and not named)
        left_out |= {columns[k] for k in np.flatnonzero(numbering)}
        X, columns = X[:, ~numbering], [j for j in columns if j not in left_out]
        notes += self._describe(grid, left_out - {key}, "genes")
        data = Dataset(X, labels, [grid.header[j] for j in columns], notes)
        return self._usable(data, lambda sample, gene: grid.place(sample, columns[gene]))

    def _column_of_names(self, grid: Grid, sheet: Grid) -> int:
        """The table's column that matches the sheet best; row numbers lose a tie."""
        candidates = self._name_candidates(sheet)

        def merit(j: int) -> tuple[int, bool]:
            matches = max(count_matches(sheet, candidates, grid.column(j)).values())
            return matches, not is_row_numbers(grid.header[j], grid.column(j))

        return max(range(min(_LEFT, len(grid.header))), key=merit)

    def _is_no_gene(self, name: str) -> bool:
        return name.casefold() == self.label.casefold() or is_summary(name)

    @staticmethod
    def _describe(grid: Grid, left_out: set[int], role: str) -> list[str]:
        return [f"not read as {role}: {abridge(map(grid.title, sorted(left_out)), 20)}"] if left_out else []

    def _usable(self, data: Dataset, place: Callable[[int, int], str]) -> Dataset:
        gaps = np.isnan(data.X)
        if gaps.any():
            if self.missing == "refuse":
                raise InputError(
                    f"{place(*np.argwhere(gaps)[0])}: the value is missing ({gaps.sum():,} in all); "
                    "fill them in, or set `missing: drop_genes`"
                )
            data.leave_out(gaps.any(axis=0), "with missing values")
        if (copies := repeats_the_labels(data.X, data.labels)).any():
            data.leave_out(copies, "that repeat the labels")
        if not data.genes:
            raise InputError(f"{self.table}: no gene is left ({'; '.join(data.notes)})")
        # Clinical columns stand at either end, and this is where a user sees that they were taken for genes.
        ends = data.genes if len(data.genes) <= 8 else [*data.genes[:4], "…", *data.genes[-4:]]
        data.notes.append(f"read as genes: {', '.join(ends)}")
        return data
