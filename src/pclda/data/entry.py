"""The keys of a `datasets` entry."""

from typing import Any

from pclda.fields import Names, Section, word

Transform: Any = word("normal_scores", "log2", "log2p1")
Missing: Any = word("refuse", "drop_genes")
Decimal: Any = word(".", ",")


class DatasetEntry(Section):
    """A table of your own (`table`), or a transform of another data set (`base`)."""

    table: str | None = None
    """A CSV, TSV, xlsx, GCT or GEO series matrix file."""
    label: str | None = None
    """The column that holds the classes."""
    samples: str | None = None
    """A sample sheet, joined to the table by sample name."""
    sample_column: str | None = None
    """The column of sample names, where it cannot be told."""
    worksheet: str | None = None
    """The table's worksheet in a workbook."""
    samples_worksheet: str | None = None
    """The sample sheet's worksheet in a workbook."""
    ignore: Names = []
    """Columns of the table to leave out."""
    decimal: Decimal | None = None
    """The decimal mark, where it cannot be told."""
    missing: Missing = "refuse"
    """What to do about missing values."""
    base: str | None = None
    """Another data set."""
    transform: Transform | None = None
    """Applied before any standardization."""
