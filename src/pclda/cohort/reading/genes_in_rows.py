"""The roles in a table that has a row for each gene. Headings and keys decide them, and labels never do."""

import numpy as np

from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading import headings
from pclda.cohort.reading.cells import MISSING, Body, Sheet, as_text, is_numeric
from pclda.cohort.reading.doubts import Doubts
from pclda.cohort.reading.gene_names import locate_genes
from pclda.cohort.reading.layout import Layout
from pclda.cohort.reading.named import find_ignored, find_kept
from pclda.cohort.reading.names import positions, stems
from pclda.cohort.reading.suspects import doubt_first_column, doubt_rows
from pclda.cohort.reading.table import Table
from pclda.errors import abridge


def assign_roles(layout: Layout, entry: DatasetEntry, doubts: Doubts, is_new: bool, genes: list[str] | None) -> Table:
    body, everything = layout.body, range(len(layout.body.header))
    others = list(range(layout.described)) or _gene_columns(layout, entry, doubts)
    names_at = layout.key if genes else _name_column(body, others)
    if not is_new:
        body.leave_out_remarks([] if names_at is None else body.column(names_at))
    names, rows = body.row_titles() if names_at is None else body.column(names_at), body.rows
    ignored, kept = find_ignored(entry, body, [names], names_at), find_kept(entry, body, [names]).rows
    columns = sorted(set(everything).difference(others, ignored.columns))
    if unread := sorted(set(everything).difference(columns)):
        body.notes.append(f"not read as samples: {abridge(map(body.title, unread), 20)}")

    described = {}  # the rows that say something of the samples, with their names
    if genes:
        wanted = locate_genes(body, genes, [name or "unnamed" for name in names], "rows")
        body.leave_out(ignored.rows.difference(wanted), "are under `ignore`")
    else:
        titles = body.column(0)
        totals = {i for i, name in enumerate(names) if headings.is_summary(name or titles[i])}
        named = {i: name for name in entry.columns() for i in positions(name, titles if name == entry.label else names)}
        unwanted = totals.union(named, ignored.rows) - kept
        unwanted |= set() if is_new else doubt_rows(body, names, unwanted, kept, entry, doubts)
        described = {i: names[i] for i in sorted(unwanted - totals) if not headings.is_plain_gene(names[i])} | named
        wanted = [i for i in range(len(names)) if i not in unwanted]
        body.leave_out(unwanted, "are totals or labels, or under `ignore`")
    own = [(name, [as_text(body.cells[j][rows[i]]) for j in columns]) for i, name in described.items() if name]
    return Table(
        body=body,
        genes_in_rows=True,
        samples=[body.header[j] for j in columns],
        sample_at=np.array(columns, dtype=int),
        genes=genes or [names[i] or "unnamed" for i in wanted],
        gene_at=rows[np.array(wanted, dtype=int)],
        all_samples=[body.header[j] for j in everything if j not in others],
        own=Sheet.of(body.path, own, len(columns)),
        annotating=[k for k, (name, _) in enumerate(own) if name != entry.label],
        value_columns=columns,
    )


def _gene_columns(layout: Layout, entry: DatasetEntry, doubts: Doubts) -> list[int]:
    """The columns that name or describe the genes. None is under `keep`, or one of the sheet's samples."""
    body, stemmed = layout.body, stems(layout.body.header)
    listed = max(layout.known if layout.sheet else [], key=lambda names: len(names.keys() & stemmed), default={})
    kept = {j for name in entry.keep for j in body.columns_named(name)}
    free = [j for j, stem in enumerate(stemmed) if stem not in listed and j not in kept]
    others = [j for j in free if j == layout.key or _describes_genes(body, j, layout.sheet is not None)]
    # Entrez identifiers or row numbers, or else a sample's counts. A sheet, or names further on, tell which.
    if free[:1] == [0] and 0 not in others and not (body.has_header and body.is_in_series(0)):
        numbers = [cell for cell in body.column(0) if is_numeric(cell)]
        if all(map(str.isdecimal, numbers)) and len(set(numbers)) > len(numbers) / 2:
            if not (layout.sheet or 0 in body.ignored or any(any(body.column(j)) for j in others)):
                doubt_first_column(body, doubts)
            others.insert(0, 0)
    return others


def _describes_genes(body: Body, j: int, has_sheet: bool) -> bool:
    heading = body.header[j]
    if headings.names_genes(heading) or headings.describes_genes(heading) or headings.is_summary(heading):
        return True
    if heading.casefold() in ("", "id", "name", "index") or body.is_text(j):
        return True
    if body.cells[j].dtype != object or not (j == 0 or (has_sheet and not body.is_in_series(j))):
        return False
    entries = [entry for entry in body.column(j) if entry.casefold() not in MISSING]
    return sum(not is_numeric(entry) for entry in entries) > len(entries) / 4  # Excel turns some symbols into dates


def _name_column(body: Body, others: list[int]) -> int | None:
    candidates = [j for j in others if any(body.column(j)) and not headings.describes_genes(body.header[j])]
    candidates.sort(key=lambda j: (j in body.ignored, headings.is_row_numbers("", body.column(j))))
    return next(iter(candidates), None)
