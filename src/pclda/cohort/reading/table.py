"""A table whose samples and genes are known, and whose values are not yet read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pclda.cohort.reading.cells import Body, Sheet
from pclda.errors import InputError, suggest


@dataclass
class Table:
    """`sample_at` and `gene_at` index the body's cells: one of them its columns, and the other its rows."""

    body: Body
    genes_in_rows: bool
    samples: list[str]
    sample_at: np.ndarray
    genes: list[str]
    gene_at: np.ndarray
    #: With those under `ignore`, since a .cls file has a label for each.
    all_samples: list[str]
    #: What the table itself says of its samples, a row for each, and which of those columns are no genes or names.
    own: Sheet
    annotating: list[int]
    #: The body's columns of values, before any sample is left out. They settle the decimal mark.
    value_columns: list[int]
    #: The sample sheet, once it is joined: a row for each sample.
    sheet: Sheet | None = None

    @property
    def notes(self) -> list[str]:
        return self.body.notes

    def take(self, index: Sequence[int]) -> "Table":
        """A table of the samples at these positions."""
        return replace(
            self,
            samples=[self.samples[i] for i in index],
            sample_at=self.sample_at[np.asarray(index, dtype=int)],
            own=self.own.take(index),
            sheet=self.sheet and self.sheet.take(index),
        )

    def find(self, name: str) -> tuple[Sheet, int]:
        """A column of the sheet, or else of the table."""
        sheets = [sheet for sheet in (self.sheet, self.own) if sheet]
        if source := next(
            (sheet for sheet in sheets if sheet.columns_named(name) or name.casefold() in sheet.hints), None
        ):
            return source, source.find(name)
        known = [*(self.sheet.header if self.sheet else []), *(self.own.header[j] for j in self.annotating)]
        hint = suggest(name, known) if any(known) else "it has nothing but names and values"
        raise InputError(f"{sheets[0].path}: no column {name!r}; {hint}")

    def refuse_repeated_names(self) -> None:
        if twice := [name for name, count in Counter(self.samples).items() if count > 1]:
            raise InputError(f"{self.body.path}: the sample {twice[0]!r} appears twice; give each its own name")

    def sample_keys(self, index: Sequence[int]) -> list[str]:
        """The names by which `ignore` finds the samples at these positions."""
        if self.genes_in_rows:
            return [self.body.key_for(self.sample_at[i]) for i in index]
        return self.body.keys_for_rows([(self.sample_at[i], self.samples[i]) for i in index])

    def sample_place(self, i: int) -> str:
        at = self.sample_at[i]
        return f"{self.body.path}, {self.body.title(at) if self.genes_in_rows else f'row {self.body.lines[at]}'}"

    def cell_of(self, sample: int, gene: int) -> tuple[int, int]:
        """Its row and column among the body's cells."""
        at = int(self.sample_at[sample]), int(self.gene_at[gene])
        return (at[1], at[0]) if self.genes_in_rows else at

    def place(self, sample: int, gene: int) -> str:
        row, j = self.cell_of(sample, gene)
        return f"{self.body.path}, row {self.body.lines[row]}, {self.body.title(j)}"
