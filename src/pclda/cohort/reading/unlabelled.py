"""New samples, for a rule that names its genes."""

from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading.dataset import Dataset
from pclda.cohort.reading.doubts import Doubts
from pclda.cohort.reading.layout import find_layout
from pclda.cohort.reading.roles import assign_roles
from pclda.cohort.reading.values import read_values


def read_unlabelled(entry: DatasetEntry, genes: list[str]) -> Dataset:
    """Exactly these genes, in this order, with NaN where a value is missing. Cures are flags of `pclda predict`."""
    entry = entry.model_copy(update={"label": None, "samples": None, "groups": None, "where": {}})
    with Doubts(entry, "flags") as doubts:
        table = assign_roles(find_layout(entry, None, doubts, genes), entry, doubts, is_new=True, genes=genes)
        table.refuse_repeated_names()
        return Dataset(read_values(table, entry.decimal, doubts), table.samples, list(genes), notes=table.notes)
