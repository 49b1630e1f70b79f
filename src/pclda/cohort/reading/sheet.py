"""A sample sheet, and its join to a table by sample name."""

from collections import Counter
from pathlib import Path

from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading.cells import Body, Sheet
from pclda.cohort.reading.doubts import Doubts
from pclda.cohort.reading.header import find_header, header_with
from pclda.cohort.reading.headings import is_like_identifier, is_row_numbers
from pclda.cohort.reading.labels import is_blank
from pclda.cohort.reading.names import pair_names, stems
from pclda.cohort.reading.table import Table
from pclda.errors import InputError, abridge
from pclda.spreadsheet.text import TextFile


def read_sheet(entry: DatasetEntry, doubts: Doubts) -> Sheet:
    text, column = TextFile(Path(str(entry.samples)), entry.samples_worksheet), entry.label or entry.groups
    head = header_with(text, column, entry, doubts) if column else find_header(text, [])
    return Body(text, head, lambda _: True)


def name_columns(sheet: Sheet, entry: DatasetEntry) -> list[int]:
    """The columns that could name the samples."""
    if not sheet.lines.size:  # a format's own sheet starts with them
        return [sheet.find(entry.sample_column) if entry.sample_column in sheet.header[1:] else 0]
    columns = [j for j, name in enumerate(sheet.header) if _could_be_names(name, sheet.column(j))]
    columns = [sheet.find(entry.sample_column)] if entry.sample_column else columns
    return [j for j in columns if not entry.label or j != sheet.find(entry.label)]


def join(table: Table, sheet: Sheet, entry: DatasetEntry, doubts: Doubts) -> tuple[Table, int]:
    """The table with the sheet's rows in the order of its samples, and the sheet's column of their names."""
    j, names = _best_column(sheet, entry, table.samples, doubts), table.samples
    entries = sheet.column(j)
    found = pair_names(names, entries)
    unused = [entries[i] for i in sorted(set(range(len(entries))) - set(found)) if entries[i]]
    if lost := [k for k, i in enumerate(found) if i is None]:
        _refuse_twins(table, sheet, j, lost)
        spellings = f" The sheet's unused names are {abridge(map(repr, unused))}." if unused else ""
        doubts.add(
            f"{table.sample_place(lost[0])}: the sample {names[lost[0]]!r} is not in {sheet.path} ({len(lost):,} in "
            f"all: {abridge(repr(names[k]) for k in lost)}).{spellings} If they belong to the study, add them to the "
            "sheet or spell them alike, and do not ignore them.",
            {"ignore": table.sample_keys(lost)},
        )
    table = table.take([k for k, i in enumerate(found) if i is not None])
    table.sheet = sheet = sheet.take([i for i in found if i is not None])
    table.notes.extend(sheet.notes)
    if sheet.lines.size:
        table.notes.append(f"joined by the sample names in {sheet.title(j)} of {sheet.path.name}")
    if changed := [f"{ours} to {its}" for ours, its in zip(table.samples, sheet.column(j), strict=True) if ours != its]:
        table.notes.append(f"names that differ were joined: {abridge(changed)}")
    if unused:
        table.notes.append(f"in {sheet.path.name} but not read from the table, so left out: {abridge(unused)}")
    return table, j


def _could_be_names(heading: str, entries: list[str]) -> bool:
    """A join by row numbers would be a join by position, and what repeats, such as sex or age, names no sample."""
    counts = Counter(entry for entry in entries if not is_blank(entry))
    others = sorted(counts.values())[:-1]  # the commonest entry may stand for "no sample"
    least = (0.9 if all(map(str.isdecimal, counts)) else 0.25) * sum(others)
    is_trait = len(others) < least and not is_like_identifier(heading)
    return not is_trait and not is_row_numbers(heading, entries)


def _best_column(sheet: Sheet, entry: DatasetEntry, names: list[str], doubts: Doubts) -> int:
    """The one with the most of these names."""
    found, columns = set(stems(names)) - {""}, {j: stems(sheet.column(j)) for j in name_columns(sheet, entry)}
    counts = {j: (len(found & set(columns[j])), len(set(names) & set(sheet.column(j)))) for j in columns}
    best, *tied = [j for j in columns if counts[j] == max(counts.values())]
    rivals = [j for j in tied if columns[j] != columns[best]]
    if not (entry.sample_column or (sheet.header[best] and is_like_identifier(sheet.header[best]))):
        # Row numbers are no candidate, but under a heading they may be the names, and this column an order of runs.
        counting = [j for j, name in enumerate(sheet.header) if name and is_row_numbers(name, sheet.column(j))]
        rivals += [j for j in counting if found <= set(sheet.column(j)) and sheet.column(j) != columns[best]]
    if rivals:
        best, rival = sorted([best, rivals[0]], key=lambda j: not is_like_identifier(sheet.header[j] or "none"))
        doubts.add(
            f"{sheet.path}: {sheet.title(best)} and {sheet.title(rival)} could both name the samples, and give "
            "them different labels. If the second does, use",
            {"sample_column": sheet.key_for(best)},
            {"sample_column": sheet.key_for(rival)},
        )
    return best


def _refuse_twins(table: Table, sheet: Sheet, j: int, lost: list[int]) -> None:
    """A name that both files have is left unpaired only if one of them has it twice."""
    rows: dict[str, list[int]] = {}
    for i, name in enumerate(sheet.column(j)):
        rows.setdefault(name.casefold(), []).append(i)
    for k in (k for k in lost if table.samples[k]):
        name = table.samples[k]
        if len(twins := rows.get(name.casefold(), [])) > 1:
            raise InputError(f"{sheet.place(twins[1], j)}: the sample {name!r} is listed twice")
        if twins:
            raise InputError(f"{table.sample_place(k)}: the sample {name!r} appears twice")
