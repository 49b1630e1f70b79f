"""New samples, for a rule that names its genes."""

from collections import Counter

import numpy as np

from pclda.data.dataset import Dataset
from pclda.data.entry import DatasetEntry
from pclda.data.guesses import is_no_gene
from pclda.data.layout import find_names
from pclda.data.names import match_genes
from pclda.data.numbers import read_numbers
from pclda.data.tables import Table
from pclda.errors import InputError, abridge


def read_unlabelled(entry: DatasetEntry, genes: list[str]) -> Dataset:
    """Exactly these genes, in this order."""
    table = Table(entry.model_copy(update={"label": None, "samples": None, "groups": None}), None, genes)
    data = _genes_in_rows(table, genes) if table.genes_in_rows else _samples_in_rows(table, genes)
    if not data.samples:
        raise InputError(f"{entry.table}: no sample is left ({'; '.join(data.notes)})")
    if twice := [name for name, count in Counter(data.samples).items() if count > 1]:
        raise InputError(f"{entry.table}: the sample {twice[0]!r} appears twice; give each its own name")
    if (gaps := np.isnan(data.X)).any():
        i, k = divmod(int(gaps.argmax()), len(genes))
        raise InputError(
            f"{table.place(i, k)}: the value of {genes[k]} in {data.samples[i]} is missing ({gaps.sum():,} in all); "
            "the rule needs it, so fill it in or remove the sample"
        )
    data.genes = list(genes)
    return data


def _genes_in_rows(table: Table, genes: list[str]) -> Dataset:
    grid = table.grid
    if table.key is None:
        table.key = find_names(grid, table.known, in_header=False, are_genes=True) or 0
    table.choose_sample_columns()
    names = [name or "unnamed" for name in grid.column(table.key)]
    table.ignored(names)  # refuses a name that the table lacks
    grid.rows = grid.rows[_locate(table, genes, names)]
    X = read_numbers(grid, table.columns, table.entry.decimal)
    return Dataset(X, [grid.header[j] for j in table.columns], genes, notes=grid.notes)


def _samples_in_rows(table: Table, genes: list[str]) -> Dataset:
    grid, name_column = table.grid, table.entry.sample_column
    table.columns = _locate(table, genes, grid.header)
    table.key = grid.find(name_column) if name_column else None
    others = [j for j in sorted(grid.texts - set(table.columns)) if j == table.key or is_no_gene(grid, j)]
    table.leave_out_totals()
    return table.with_row_names(np.ascontiguousarray(read_numbers(grid, table.columns, table.entry.decimal).T), others)


def _locate(table: Table, genes: list[str], names: list[str]) -> list[int]:
    grid, found, present = table.grid, match_genes(genes, names), set(names)
    if lost := [gene for gene, j in zip(genes, found, strict=True) if j is None]:
        if absent := [gene for gene in lost if gene not in present]:
            raise InputError(
                f"{grid.path}: {len(absent):,} of the rule's {len(genes):,} genes are missing: {abridge(absent)}. "
                f"The table has {abridge(names)} ({'; '.join(grid.notes)}). Give a table that has them all"
            )
        raise InputError(
            f"{grid.path}: {len(lost):,} genes cannot be told from others of the same name: {abridge(lost)}. "
            "List the genes as the training table does, or fit the rule on a table whose gene names are unique"
        )
    at = [j for j in found if j is not None]
    if changed := [f"{names[j]} as {gene}" for gene, j in zip(genes, at, strict=True) if names[j] != gene]:
        grid.notes.append(f"{len(changed):,} genes read under another spelling: {abridge(changed)}")
    counts = Counter(names)
    if repeated := list(dict.fromkeys(gene for gene in genes if counts[gene] > 1)):
        grid.notes.append(f"repeated gene names were matched by their order: {abridge(repeated)}")
    if extra := len(names) - len(at):
        grid.notes.append(f"{extra:,} other {'rows' if table.genes_in_rows else 'columns'} are not used")
    return at
