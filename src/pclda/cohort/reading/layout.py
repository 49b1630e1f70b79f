"""Find the layout of a table: its header, its orientation, and the column of its names."""

from dataclasses import dataclass
from pathlib import Path

from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading import headings
from pclda.cohort.reading.columns import Columns, TableBody
from pclda.cohort.reading.formats import unpack_gct, unpack_geo
from pclda.cohort.reading.header import find_header, header_or_none, header_with
from pclda.cohort.reading.names import KnownNames, positions
from pclda.cohort.reading.orientation import find_names, has_genes_in_rows
from pclda.cohort.reading.questions import Questions
from pclda.cohort.reading.sample_sheet import name_columns
from pclda.errors import InputError, abridge
from pclda.spreadsheet.text_file import TextFile


@dataclass
class Layout:
    body: TableBody
    genes_in_rows: bool
    #: The sample sheet, or else what a GCT or GEO file says about its samples.
    sheet: Columns | None
    #: The sheet's sample names, or a classifier's genes.
    known: KnownNames
    #: The column in which the known names stand, or None if the header has them.
    names_at: int | None = None
    #: How many of the first columns of a GCT or GEO file describe the genes.
    n_gene_columns: int = 0


def find_layout(entry: DatasetEntry, sheet: Columns | None, questions: Questions, genes: list[str]) -> Layout:
    """Parse the entry's table. The place of the sheet's sample names, or else of `genes`, gives its orientation."""
    text = TextFile(Path(str(entry.table)), entry.worksheet)
    candidates = name_columns(sheet, entry) if sheet else []
    known = KnownNames([genes] if genes else [sheet.column(j) for j in candidates if sheet], are_genes=bool(genes))
    if text.is_gct or text.is_geo:
        body, n_gene_columns, own_sheet = unpack_gct(text) if text.is_gct else unpack_geo(text)
        names_at = find_names(body, known, False, questions) if genes else None
        layout = Layout(body, True, sheet or own_sheet, known, names_at, n_gene_columns)
    elif known.lists:
        body = _read_body(text, entry, sheet, known, questions)
        sheet_headings = [sheet.header[j] for j in candidates if sheet and sheet.header[j]]
        in_header = (entry.orientation == "genes_in_rows") != bool(genes) if entry.orientation else None
        names_at = find_names(body, known, in_header, questions, sheet_headings)
        layout = Layout(body, (names_at is not None) == bool(genes), sheet, known, names_at)
    else:
        body = _read_body(text, entry, sheet, known, questions)
        layout = Layout(body, _rows_are_genes(body, entry, questions), sheet, known)
    if sheet and known.count(body.header if layout.names_at is None else body.column(layout.names_at)) < 2:
        has_row_numbers = any(headings.is_row_numbers(name, sheet.column(j)) for j, name in enumerate(sheet.header))
        raise InputError(
            f"{body.path}: no column of {sheet.path} has the sample names. The table's header ends with "
            f"{abridge(body.header[-3:])}, and its first column starts with {abridge(body.column(0)[:2])}. "
            f"The sheet has {abridge(names[0] for names in known.lists) or 'no column of names'}. Spell the names alike"
            + ("; row numbers count as names only if `sample_column` says so" if has_row_numbers else "")
        )
    body.notes.insert(0, "genes in rows" if layout.genes_in_rows else "samples in rows")
    return layout


def _read_body(
    text: TextFile, entry: DatasetEntry, sheet: Columns | None, known: KnownNames, questions: Questions
) -> TableBody:
    if entry.label and not entry.samples:
        hint = "a table with genes in rows needs a sample sheet: give `samples`"
        if entry.orientation == "genes_in_rows":
            raise InputError(f"{text.path}: {hint}")
        head = header_with(text, entry.label, entry, questions, f" ({hint})")
    else:
        head = find_header(text, known)
    if entry.header is False or not (entry.label and positions(entry.label, head.cells)):
        head = header_or_none(text, head, known, entry, questions)
    named = [*entry.columns(), entry.sample_column or "", *(sheet.header if sheet else [])]
    folded = {name.strip().casefold() for name in named}
    signs = (headings.may_hold_names, headings.names_genes, headings.is_total)

    def is_text(heading: str) -> bool:
        return heading.casefold() in folded or (not headings.is_code(heading) and any(sign(heading) for sign in signs))

    return TableBody(text, head, is_text, known, entry.ignore)


def _rows_are_genes(body: TableBody, entry: DatasetEntry, questions: Questions) -> bool:
    if entry.orientation or entry.has_cls():
        return bool(entry.orientation != "samples_in_rows")
    names_columns = entry.sample_column or any(map(body.columns_named, entry.columns()))
    return not names_columns and has_genes_in_rows(body, questions)
