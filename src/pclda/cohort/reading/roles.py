"""Which of a table's rows and columns are its samples and its genes."""

from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading import genes_in_rows, samples_in_rows
from pclda.cohort.reading.doubts import Doubts
from pclda.cohort.reading.layout import Layout
from pclda.cohort.reading.table import Table
from pclda.errors import InputError


def assign_roles(
    layout: Layout, entry: DatasetEntry, doubts: Doubts, is_new: bool, genes: list[str] | None = None
) -> Table:
    """With `genes`, exactly those are the genes.

    Samples that are `is_new` will be matched to another table's genes. So a column too many does no harm there and
    raises no doubt, while one too few would change the rule.
    """
    orientation = genes_in_rows if layout.genes_in_rows else samples_in_rows
    table: Table = orientation.assign_roles(layout, entry, doubts, is_new, genes)
    if not table.samples:
        raise InputError(f"{entry.table}: no sample is left ({'; '.join(table.notes)})")
    return table
