"""A selection has the samples and genes of a table, after they are chosen and before their values are read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pclda.cohort.reading.columns import Columns, TableBody
from pclda.errors import InputError, suggest


@dataclass
class Selection:
    """`sample_at` and `gene_at` are positions in the body: one of them holds its columns, and the other its rows."""

    body: TableBody
    genes_in_rows: bool
    samples: list[str]
    sample_at: np.ndarray
    genes: list[str]
    gene_at: np.ndarray
    #: A mask of the genes that `keep` declares to be features.
    is_kept: np.ndarray
    #: These include the samples under `ignore`, since a .cls file has a label for each.
    all_samples: list[str]
    #: What the table itself says about its samples, with a row for each sample.
    own_columns: Columns
    #: The positions among `own_columns` of those that hold neither genes, names nor labels.
    annotation_at: list[int]
    #: The body's columns of values, before any sample is left out. They decide the decimal mark.
    value_columns: list[int]
    #: The sample sheet after the join, with a row for each sample.
    sheet: Columns | None = None

    @property
    def notes(self) -> list[str]:
        return self.body.notes

    def take(self, index: Sequence[int]) -> "Selection":
        """Return the selection of the samples at these positions."""
        return replace(
            self,
            samples=[self.samples[i] for i in index],
            sample_at=self.sample_at[np.asarray(index, dtype=int)],
            own_columns=self.own_columns.take(index),
            sheet=self.sheet and self.sheet.take(index),
        )

    def find(self, name: str) -> tuple[Columns, int]:
        """Find a column in the sheet, or else in the table."""
        sources = [source for source in (self.sheet, self.own_columns) if source]
        for source in sources:
            if source.columns_named(name) or name.casefold() in source.hints:
                return source, source.find(name)
        known = [*(self.sheet.header if self.sheet else []), *(self.own_columns.header[j] for j in self.annotation_at)]
        hint = suggest(name, known) if any(known) else "it has nothing but names and values"
        raise InputError(f"{sources[0].path}: no column {name!r}; {hint}")

    def refuse_repeated_samples(self) -> None:
        for name, count in Counter(self.samples).items():
            if count > 1:
                raise InputError(f"{self.body.path}: the sample {name!r} appears twice; give each its own name")

    def sample_keys(self, index: Sequence[int]) -> list[str]:
        """Return the names by which `ignore` finds the samples at these positions."""
        if self.genes_in_rows:
            return [self.body.key_for(self.sample_at[i]) for i in index]
        return self.body.keys_for_rows([(self.sample_at[i], self.samples[i]) for i in index])

    def sample_place(self, i: int) -> str:
        at = self.sample_at[i]
        return f"{self.body.path}, {self.body.title(at) if self.genes_in_rows else f'row {self.body.lines[at]}'}"

    def gene_place(self, j: int) -> str:
        return f"row {self.body.lines[self.gene_at[j]]}" if self.genes_in_rows else f"column {self.gene_at[j] + 1}"

    def gene_key_and_title(self, j: int) -> tuple[str, str]:
        """Return the name by which `ignore` finds this gene alone, and its name for a message."""
        name, place = self.genes[j], self.gene_place(j)
        is_ambiguous = self.genes.count(name) > 1 or (self.genes_in_rows and self.body.columns_named(name))
        return place if is_ambiguous else name, f"{place} ({name})"

    def cell_of(self, sample: int, gene: int) -> tuple[int, int]:
        """Return the row and the column of a value in the body."""
        at = int(self.sample_at[sample]), int(self.gene_at[gene])
        return (at[1], at[0]) if self.genes_in_rows else at

    def place(self, sample: int, gene: int) -> str:
        row, j = self.cell_of(sample, gene)
        return f"{self.body.path}, row {self.body.lines[row]}, {self.body.title(j)}"
