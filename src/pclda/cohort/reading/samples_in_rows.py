"""The roles in a table that has a row for each sample. Headings and keys decide them, and labels never do."""

import numpy as np

from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading import headings
from pclda.cohort.reading.cells import Body, is_numeric
from pclda.cohort.reading.doubts import Doubts
from pclda.cohort.reading.gene_names import locate_genes
from pclda.cohort.reading.labels import is_blank
from pclda.cohort.reading.layout import Layout
from pclda.cohort.reading.named import find_ignored, find_kept
from pclda.cohort.reading.names import find_all, matches
from pclda.cohort.reading.suspects import doubt_columns
from pclda.cohort.reading.table import Table
from pclda.errors import abridge


def assign_roles(layout: Layout, entry: DatasetEntry, doubts: Doubts, is_new: bool, genes: list[str] | None) -> Table:
    body, everything = layout.body, range(len(layout.body.header))
    key = body.find(entry.sample_column) if entry.sample_column and not layout.sheet else layout.key
    label = body.find(entry.label) if entry.label and not entry.samples else None
    _leave_out_remarks_and_totals(layout, key, label, is_new)
    wanted = locate_genes(body, genes, body.header, "columns") if genes else []
    kept = find_kept(entry, body, []).columns.union(wanted)
    names_at = key if layout.sheet else _name_column(body, entry, key, body.texts - kept - {label})
    names = body.row_titles() if names_at is None else body.column(names_at)
    # A footer, such as the limits of detection, has its name in the first column.
    first = next((j for j in everything if any(body.column(j))), 0)
    footers = ["" if is_numeric(cell) or first == label else cell for cell in body.column(first)]
    ignored = find_ignored(entry, body, [names, footers], names_at)
    body.leave_out(ignored.rows, "are under `ignore`")

    named = ignored.columns.union(*map(body.columns_named, entry.columns()))
    taken = {key, names_at, label} | (named - kept)
    columns = wanted or [j for j in everything if j not in taken and (j in kept or _may_be_gene(body, j, is_new))]
    if not is_new:
        left_out = doubt_columns(body, columns, kept, names_at is None, entry, doubts)
        columns = [j for j in columns if j not in left_out]
    others = [] if genes else sorted(set(everything).difference(columns, [label]))
    if others:
        body.notes.append(f"not read as genes: {abridge(map(body.title, others), 20)}")
    return Table(
        body=body,
        genes_in_rows=False,
        samples=[name for i, name in enumerate(names) if i not in ignored.rows],
        sample_at=body.rows,
        genes=genes or [body.header[j] for j in columns],
        gene_at=np.array(columns, dtype=int),
        all_samples=names,
        own=body,
        annotating=[j for j in others if j != names_at],
        value_columns=columns,
    )


def _leave_out_remarks_and_totals(layout: Layout, key: int | None, label: int | None, is_new: bool) -> None:
    """A row with a label of its own, or that the sheet names, is no total."""
    body = layout.body
    j = key or (0 if any(body.column(0)) else 1)
    body.leave_out_remarks(body.column(j) if is_new else [])
    first = body.column(j)
    labels = first if label is None else body.column(label)
    totals = [i for i, name in enumerate(first) if headings.is_summary(name) and first.count(name) == 1]
    totals = [i for i in totals if is_blank(labels[i]) or labels[i] == first[i]]
    body.leave_out([i for i in totals if not (layout.sheet and matches([first[i]], layout.known))], "are totals")


def _name_column(body: Body, entry: DatasetEntry, key: int | None, free: set[int]) -> int | None:
    """The first likely one that gives a name of its own to each row that is not ignored."""
    grouping = body.columns_named(entry.groups) if entry.groups else []
    headed = [j for j in sorted(free) if headings.is_like_identifier(body.header[j])]
    candidates = [j for j in headed if headings.is_identifier(body.header[j]) or j in body.ignored or body.is_text(j)]
    candidates += [j for j in sorted(free - body.ignored) if j < 2 and (body.is_text(j) or j in grouping)]
    candidates.sort(key=lambda j: headings.is_row_numbers("", body.column(j)))
    for j in candidates if key is None else [key, *candidates]:
        names = body.column(j)
        unwanted = {i for name, at in find_all(entry.ignore, names).items() for i in at or body.numbered_row(name)}
        left = [name for i, name in enumerate(names) if i not in unwanted]
        if len(set(left) - {""}) == len(left):
            return j
    return None


def _may_be_gene(body: Body, j: int, is_new: bool) -> bool:
    heading = body.header[j]
    if j not in body.texts:
        return True
    if headings.is_identifier(heading) or headings.is_summary(heading):
        return False
    if not body.is_text(j):
        return True
    # One of g1, g2, g3 that is empty, or "ND" throughout, is a gene that failed.
    entries = set(body.column(j))
    has_failed = len(entries) == 1 and body.is_in_series(j) and headings.is_plain_gene(heading)
    return bool(has_failed) or (is_new and entries == {""})
