"""This module defines the keys of a `datasets` entry."""

from typing import Annotated, Any

from pydantic import BeforeValidator, model_validator

from pclda.fields import Names, Section, real, some, word

Transform: Any = word("normal_scores", "log2", "log2p1", "log_cpm", "none")
Missing: Any = word("refuse", "drop_genes", "impute")
Unlabelled: Any = word("refuse", "drop")
Orientation: Any = word("samples_in_rows", "genes_in_rows")
Decimal: Any = word(".", ",")
Count: Any = real(gt=0)


def _class_name(value: Any) -> Any:
    return str(value).lower() if isinstance(value, bool) else value


ClassName: Any = Annotated[str, BeforeValidator(_class_name)]
Classes: Any = some(ClassName)


class DatasetEntry(Section):
    """A table of your own (`table`), or a data set derived from another (`base`)."""

    table: str | None = None
    """A CSV, TSV, xlsx, GCT or GEO series matrix file."""
    label: str | None = None
    """The column that holds the classes."""
    samples: str | None = None
    """A sample sheet, joined to the table by sample name, or a .cls file."""
    sample_column: str | None = None
    """The column of sample names, if the file leaves it ambiguous."""
    groups: str | None = None
    """The column, such as the patient, whose samples stay on one side of every split."""
    independent: bool = False
    """No two samples share a patient, whatever their names and values suggest."""
    where: dict[str, Classes] = {}
    """The samples to use: for a column of the sheet or the table, the values to keep."""
    classes: Classes | None = None
    """The classes to use, in order; the last is the positive one."""
    relabel: dict[ClassName, ClassName] = {}
    """For labels as the file spells them, or a .cls file's codes, the class that each stands for."""
    unlabelled: Unlabelled = "refuse"
    """What to do about samples with no label."""
    worksheet: str | None = None
    """The table's worksheet in a workbook."""
    samples_worksheet: str | None = None
    """The sample sheet's worksheet in a workbook."""
    header: bool | None = None
    """Whether the table's first row names its columns, if the file leaves it ambiguous."""
    orientation: Orientation | None = None
    """What the table's rows are, if the file leaves it ambiguous."""
    ignore: Names = []
    """Columns or rows of the table to leave out, by name or by a pattern such as `clinical_*`."""
    keep: Names = []
    """Columns or rows that are features, by name or by a pattern. `"*"` says that every column of numbers is one."""
    decimal: Decimal | None = None
    """The decimal mark, if the file leaves it ambiguous."""
    missing: Missing = "refuse"
    """What to do about missing values."""
    base: str | None = None
    """Another data set."""
    min_count: Count | None = None
    """Leave out the genes that reach this value in fewer than a tenth of the samples."""
    transform: Transform | None = None
    """Applied after `min_count`, and before any standardization."""

    @property
    def keeps_all(self) -> bool:
        return "*" in self.keep

    def has_cls(self) -> bool:
        return (self.samples or "").lower().endswith(".cls")

    def columns(self) -> list[str]:
        """Return the columns that `label`, `groups` and `where` name."""
        return [name for name in (self.label, self.groups, *self.where) if name]

    @model_validator(mode="after")
    def _keys_go_together(self) -> "DatasetEntry":
        if (self.table is None) == (self.base is None):
            raise ValueError("give either `table` or `base`")
        given = set(self.model_dump(exclude_defaults=True))
        extra = given - {"base", "classes", "min_count", "transform", "where", "independent"}
        if self.base and extra:
            allowed = "`classes`, `where`, `independent`, `min_count` and `transform`"
            raise ValueError(f"`{min(extra)}` goes with `table`; `base` takes {allowed}")
        if self.classes and len(self.classes) < 2:
            raise ValueError("`classes` needs two or more names, as in [normal, tumour]")
        if self.classes and self.table and not self.label and not self.has_cls():
            raise ValueError("`classes` needs `label`, the column that holds them")
        if self.label and self.label.casefold() == (self.sample_column or "").casefold():
            raise ValueError("`label` and `sample_column` name the same column")
        both = set(self.keep) & set(self.ignore)
        if both:
            raise ValueError(f"{min(both)!r} is under both `keep` and `ignore`")
        return self
