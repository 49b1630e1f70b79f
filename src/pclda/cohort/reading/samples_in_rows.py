"""Choose the samples and genes of a table that has a row for each sample."""

import numpy as np

from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading import headings
from pclda.cohort.reading.columns import TableBody, is_numeric
from pclda.cohort.reading.gene_names import locate_genes
from pclda.cohort.reading.ignore_and_keep import find_ignored, find_kept
from pclda.cohort.reading.layout import Layout
from pclda.cohort.reading.names import find_all
from pclda.cohort.reading.questions import Questions
from pclda.cohort.reading.selection import Selection
from pclda.cohort.reading.spellings import is_blank
from pclda.cohort.reading.stray_columns import ask_if_features
from pclda.errors import abridge


def select(layout: Layout, entry: DatasetEntry, questions: Questions, training_genes: list[str]) -> Selection:
    """Choose the samples and genes. `training_genes` is empty unless the samples are a test cohort or new ones."""
    body, everything, is_new = layout.body, range(len(layout.body.header)), bool(training_genes)
    given_at = body.find(entry.sample_column) if entry.sample_column and not layout.sheet else layout.names_at
    label_at = body.find(entry.label) if entry.label and not entry.samples else None
    _leave_out_remarks_and_totals(layout, given_at, label_at, is_new)
    wanted = locate_genes(body, training_genes, body.header, body.ignored) if layout.known.are_genes else []
    kept = find_kept(entry, body, []).columns.union(wanted)
    names_at = given_at if layout.sheet else _name_column(body, entry, given_at, body.texts - kept - {label_at})
    names = body.row_titles() if names_at is None else body.column(names_at)
    # A row below the samples, such as the limits of detection, has its name in the first column.
    first = next((j for j in everything if any(body.column(j))), 0)
    footers = ["" if is_numeric(cell) or first == label_at else cell for cell in body.column(first)]
    ignored = find_ignored(entry, body, [names, footers], names_at)
    body.leave_out(ignored.rows, "are under `ignore`")

    named = ignored.columns.union(*map(body.columns_named, entry.columns()))
    taken = {given_at, names_at, label_at} | (named - kept)
    free = (j for j in everything if j not in taken)
    columns = wanted or [j for j in free if j in kept or _may_be_gene(body, j, is_new, entry.keeps_all)]
    if not is_new and not entry.keeps_all:  # an extra column of new samples does no harm, as no classifier uses it
        traits = [j for j in columns if headings.is_trait(body.header[j]) and j not in kept]
        titles = {body.key_for(j): body.title(j) for j in traits}
        ask_if_features(str(body.path), titles, "these are headed like a trait or an outcome", questions)
        columns = [j for j in columns if j not in traits]
    others = [] if wanted else sorted(set(everything).difference(columns, [label_at]))
    if others:
        body.notes.append(f"not read as genes: {abridge(map(body.title, others), 20)}")
    return Selection(
        body=body,
        genes_in_rows=False,
        samples=[name for i, name in enumerate(names) if i not in ignored.rows],
        sample_at=body.rows,
        genes=training_genes if wanted else [body.header[j] for j in columns],
        gene_at=np.array(columns, dtype=int),
        is_kept=np.isin(columns, list(kept)) | entry.keeps_all,
        all_samples=names,
        own_columns=body,
        annotation_at=[j for j in others if j != names_at],
        value_columns=columns,
    )


def _leave_out_remarks_and_totals(layout: Layout, names_at: int | None, label_at: int | None, is_new: bool) -> None:
    """Leave out footnotes and totals. A row is not a total if it has a label of its own, or the sheet names it."""
    body = layout.body
    j = names_at or (0 if any(body.column(0)) else 1)
    body.leave_out_remarks(body.column(j) if is_new else [])
    first = body.column(j)
    labels = first if label_at is None else body.column(label_at)
    totals = [i for i, name in enumerate(first) if headings.is_total(name) and first.count(name) == 1]
    totals = [i for i in totals if is_blank(labels[i]) or labels[i] == first[i]]
    body.leave_out([i for i in totals if not (layout.sheet and layout.known.count([first[i]]))], "are totals")


def _name_column(body: TableBody, entry: DatasetEntry, given_at: int | None, free: set[int]) -> int | None:
    """Return the first likely column that gives a name of its own to each row that is not ignored."""
    grouping = body.columns_named(entry.groups) if entry.groups else []
    headed = [j for j in sorted(free) if headings.may_hold_names(body.header[j])]
    candidates = [j for j in headed if _holds_identifiers(body, j) or j in body.ignored or body.is_text(j)]
    candidates += [j for j in sorted(free - body.ignored) if j < 2 and (body.is_text(j) or j in grouping)]
    candidates.sort(key=lambda j: headings.is_row_numbers("", body.column(j)))
    for j in candidates if given_at is None else [given_at, *candidates]:
        names = body.column(j)
        unwanted = {i for name, at in find_all(entry.ignore, names).items() for i in at or body.numbered_row(name)}
        left = [name for i, name in enumerate(names) if i not in unwanted]
        if len(set(left) - {""}) == len(left):
            return j
    return None


def _holds_identifiers(body: TableBody, j: int) -> bool:
    return headings.holds_identifiers(body.header[j], body.column(j))


def _may_be_gene(body: TableBody, j: int, is_new: bool, keeps_all: bool) -> bool:
    if j not in body.texts:
        return True
    if _holds_identifiers(body, j) or (headings.is_total_among_genes(body.header[j]) and not keeps_all):
        return False
    if not body.is_text(j):
        return True
    # A member of g1, g2, g3 that is empty, or "ND" throughout, is a gene whose measurement failed.
    entries = set(body.column(j))
    has_failed = len(entries) == 1 and body.series_length(j) > 1 and headings.is_code(body.header[j])
    return bool(has_failed) or (is_new and entries == {""})
