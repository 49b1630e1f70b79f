"""An entry's table as cells: where its header is, which way round it is, and where its names stand."""

from dataclasses import dataclass
from pathlib import Path

from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading import headings
from pclda.cohort.reading.cells import Body, Sheet
from pclda.cohort.reading.doubts import Doubts
from pclda.cohort.reading.formats import unpack_gct, unpack_geo
from pclda.cohort.reading.header import find_header, header_or_none, header_with
from pclda.cohort.reading.names import Known, by_stem, matches, positions
from pclda.cohort.reading.orientation import ORIENTATIONS, find_names, has_genes_in_rows
from pclda.cohort.reading.sheet import name_columns
from pclda.errors import InputError, abridge
from pclda.spreadsheet.text import TextFile


@dataclass
class Layout:
    body: Body
    genes_in_rows: bool
    #: The sample sheet, or else what the format says of its samples.
    sheet: Sheet | None
    #: The sheet's sample names, or a rule's genes.
    known: Known
    #: The column in which those names stand, unless the header has them.
    key: int | None = None
    #: How many of the first columns the format says are no samples.
    described: int = 0


def find_layout(entry: DatasetEntry, sheet: Sheet | None, doubts: Doubts, genes: list[str] | None = None) -> Layout:
    """The sheet's sample names, or else these genes' names, show which way round the table is."""
    text = TextFile(Path(str(entry.table)), entry.worksheet)
    candidates = name_columns(sheet, entry) if sheet else []
    listed = [sheet.column(j) for j in candidates if sheet]
    known = [by_stem(names) for names in ([genes] if genes else listed)]
    if text.is_gct or text.is_geo:
        body, described, own_sheet = unpack_gct(text) if text.is_gct else unpack_geo(text)
        key = find_names(body, known, are_genes=True, in_header=False, doubts=doubts) if genes else None
        layout = Layout(body, True, sheet or own_sheet, known, key, described)
    elif known:
        body = _read_body(text, entry, sheet, known, doubts)
        sheet_headings = [sheet.header[j] for j in candidates if sheet and sheet.header[j]]
        in_header = entry.orientation == ORIENTATIONS[not genes] if entry.orientation else None
        key = find_names(body, known, bool(genes), in_header, doubts, sheet_headings)
        layout = Layout(body, (key is not None) == bool(genes), sheet, known, key)
    else:
        body = _read_body(text, entry, sheet, known, doubts)
        layout = Layout(body, _rows_are_genes(body, entry, doubts), sheet, known)
    if sheet and matches(body.header if layout.key is None else body.column(layout.key), known) < 2:
        ours = abridge(filter(None, [*body.header[1:][-3:], *body.column(0)[:2]]))
        its = abridge(names[0] for names in listed) or "no such column"
        raise InputError(
            f"{body.path}: no column of {sheet.path} has the sample names; the table has {ours}, and "
            f"the sheet has {its}; row numbers count as names only if `sample_column` says so"
        )
    body.notes.insert(0, "genes in rows" if layout.genes_in_rows else "samples in rows")
    return layout


def _read_body(text: TextFile, entry: DatasetEntry, sheet: Sheet | None, known: Known, doubts: Doubts) -> Body:
    if entry.label and not entry.samples:
        hint = "a table with genes in rows needs a sample sheet: give `samples`"
        if entry.orientation == "genes_in_rows":
            raise InputError(f"{text.path}: {hint}")
        head = header_with(text, entry.label, entry, doubts, f" ({hint})")
    else:
        head = find_header(text, known)
    if entry.header is False or not (entry.label and positions(entry.label, head.cells)):
        head = header_or_none(text, head, known, entry, doubts)
    named = [*entry.columns(), entry.sample_column or "", *(sheet.header if sheet else [])]
    folded = {name.strip().casefold() for name in named}
    signs = (headings.is_like_identifier, headings.names_genes, headings.is_summary)

    def keeps_spelling(heading: str) -> bool:
        return heading.casefold() in folded or (
            not headings.is_plain_gene(heading) and any(sign(heading) for sign in signs)
        )

    return Body(text, head, keeps_spelling, known if sheet else [], entry.ignore)


def _rows_are_genes(body: Body, entry: DatasetEntry, doubts: Doubts) -> bool:
    if entry.orientation:
        return bool(entry.orientation == "genes_in_rows")
    if entry.samples:  # a .cls file
        return True
    names_columns = entry.sample_column or any(map(body.columns_named, entry.columns()))
    return not names_columns and has_genes_in_rows(body, doubts)
