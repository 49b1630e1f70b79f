"""Choose the samples and genes of a table that has a row for each gene."""

import numpy as np

from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading import headings
from pclda.cohort.reading.columns import MISSING, Columns, TableBody, as_text, is_numeric
from pclda.cohort.reading.gene_names import locate_genes
from pclda.cohort.reading.ignore_and_keep import find_ignored, find_kept
from pclda.cohort.reading.layout import Layout
from pclda.cohort.reading.names import KnownNames, positions
from pclda.cohort.reading.questions import Questions
from pclda.cohort.reading.selection import Selection
from pclda.errors import abridge


def select(layout: Layout, entry: DatasetEntry, questions: Questions, training_genes: list[str]) -> Selection:
    """Choose the samples and genes. `training_genes` is empty unless the samples are a test cohort or new ones."""
    body, everything = layout.body, range(len(layout.body.header))
    not_samples = list(range(layout.n_gene_columns)) or _gene_columns(layout, entry, questions)
    name_columns = _name_columns(body, not_samples) if layout.names_at is None else [layout.names_at]
    if not training_genes:
        body.leave_out_remarks(body.column(name_columns[0]) if name_columns else [])
    rows, all_names = body.rows, [body.column(j) for j in name_columns] or [body.row_titles()]
    names = all_names[0]
    if not training_genes and len(set(names) - {""}) == len(names):
        all_names = [names]
    ignored = find_ignored(entry, body, all_names, next(iter(name_columns), None))
    kept = find_kept(entry, body, all_names).rows
    columns = sorted(set(everything).difference(not_samples, ignored.columns))
    if len(columns) < len(everything):
        unread = sorted(set(everything).difference(columns))
        body.notes.append(f"not read as samples: {abridge(map(body.title, unread), 20)}")

    traits = {}  # the rows that say something about the samples, with their names
    if layout.known.are_genes:
        genes = training_genes
        wanted = locate_genes(body, genes, [name or "unnamed" for name in names], ignored.rows)
        body.leave_out(ignored.rows.difference(wanted), "are under `ignore`")
    else:
        titles = body.column(0)
        totals = {i for i, name in enumerate(names) if headings.is_total_among_genes(name or titles[i])}
        named = {i: name for name in entry.columns() for i in positions(name, titles if name == entry.label else names)}
        unwanted = ignored.rows.union(named, [] if entry.keeps_all else totals) - kept
        traits = {i: names[i] for i in sorted(unwanted - totals) if not headings.is_code(names[i])} | named
        wanted = [i for i in range(len(names)) if i not in unwanted]
        genes = _best_names([[each[i] for i in wanted] for each in all_names], training_genes)
        body.leave_out(unwanted, "are totals or labels, or under `ignore`")
    own = [(name, [as_text(body.cells[j][rows[i]]) for j in columns]) for i, name in traits.items() if name]
    return Selection(
        body=body,
        genes_in_rows=True,
        samples=[body.header[j] for j in columns],
        sample_at=np.array(columns, dtype=int),
        genes=genes,
        gene_at=rows[np.array(wanted, dtype=int)],
        is_kept=np.isin(wanted, list(kept)) | entry.keeps_all,
        all_samples=[body.header[j] for j in everything if j not in not_samples],
        own_columns=Columns.of(body.path, own, len(columns)),
        annotation_at=[k for k, (name, _) in enumerate(own) if name != entry.label],
        value_columns=columns,
    )


def _gene_columns(layout: Layout, entry: DatasetEntry, questions: Questions) -> list[int]:
    """Return the columns that name or describe the genes. None of them is under `keep`, or a sample of the sheet."""
    body = layout.body
    listed = layout.known.look_up(body.header)[0] if layout.sheet else {}
    kept = {j for name in entry.keep for j in body.columns_named(name)}
    free = [j for j, heading in enumerate(body.header) if heading not in listed and j not in kept]
    found = [j for j in free if j == layout.names_at or _describes_genes(body, j, layout.sheet is not None)]
    # Whole numbers in the first column are identifiers or a sample's counts. A sheet, or other names, tell which.
    if free[:1] == [0] and 0 not in found and not (body.has_header and body.series_length(0) > 1):
        numbers = [cell for cell in body.column(0) if is_numeric(cell)]
        if all(map(str.isdecimal, numbers)) and len(set(numbers)) > len(numbers) / 2:
            if not (layout.sheet or 0 in body.ignored or any(any(body.column(j)) for j in found)):
                questions.ask(
                    f"{body.path}: {body.title(0)} may name the genes, as no other column does.",
                    {"If it does": {"ignore": [body.key_for(0)]}, "If it is a sample": {"keep": [body.key_for(0)]}},
                )
            found.insert(0, 0)
    return found


def _describes_genes(body: TableBody, j: int, has_sheet: bool) -> bool:
    heading = body.header[j]
    if headings.names_genes(heading) or headings.describes_genes(heading) or headings.is_total(heading):
        return True
    if heading.casefold() in ("", "id", "name", "index") or body.is_text(j):
        return True
    if body.cells[j].dtype != object or not (j == 0 or (has_sheet and body.series_length(j) < 2)):
        return False
    entries = [entry for entry in body.column(j) if entry.casefold() not in MISSING]
    return sum(not is_numeric(entry) for entry in entries) > len(entries) / 4  # Excel turns some symbols into dates


def _name_columns(body: TableBody, gene_columns: list[int]) -> list[int]:
    """Return the columns that may name the genes. Ignored columns and row numbers serve only if there is no other."""
    entries = {j: body.column(j) for j in gene_columns if not headings.describes_genes(body.header[j])}
    candidates = [j for j in entries if any(entries[j])]
    # R and pandas write the row numbers without a heading, also after rows were sorted or removed.
    is_index = {j: not body.header[j] and all(map(str.isdecimal, entries[j])) for j in candidates}
    drawbacks = {j: (j in body.ignored, headings.is_row_numbers("", entries[j]), is_index[j]) for j in candidates}
    return [j for j in candidates if drawbacks[j] == min(drawbacks.values()) and not headings.is_total(body.header[j])]


def _best_names(candidates: list[list[str]], training_genes: list[str]) -> list[str]:
    """Return the list with the most of the training genes, or else the first with the most distinct names."""
    known = KnownNames([training_genes] if training_genes and len(candidates) > 1 else [], are_genes=True)
    best = max(candidates, key=lambda names: (known.count(names), len(set(names) - {""})))
    return [name or "unnamed" for name in best]
