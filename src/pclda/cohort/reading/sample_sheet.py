"""Read a sample sheet, and join it to a table by sample name."""

from collections import Counter
from pathlib import Path

from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading.columns import Columns, TableBody
from pclda.cohort.reading.header import find_header, header_with
from pclda.cohort.reading.headings import is_row_numbers, may_hold_names
from pclda.cohort.reading.names import KnownNames, pair_names
from pclda.cohort.reading.questions import Questions
from pclda.cohort.reading.selection import Selection
from pclda.cohort.reading.spellings import is_blank
from pclda.errors import InputError, abridge
from pclda.spreadsheet.text_file import TextFile


def read_sheet(entry: DatasetEntry, questions: Questions) -> Columns:
    text, column = TextFile(Path(str(entry.samples)), entry.samples_worksheet), entry.label or entry.groups
    head = header_with(text, column, entry, questions) if column else find_header(text, KnownNames())
    return TableBody(text, head, lambda _: True, KnownNames())


def name_columns(sheet: Columns, entry: DatasetEntry) -> list[int]:
    """Return the columns that could name the samples."""
    if not sheet.is_in_file:  # the sheet of a GCT, GEO or .cls file starts with the names
        return [sheet.find(entry.sample_column) if entry.sample_column in sheet.header[1:] else 0]
    columns = [j for j, name in enumerate(sheet.header) if _could_be_names(name, sheet.column(j))]
    columns = [sheet.find(entry.sample_column)] if entry.sample_column else columns
    return [j for j in columns if not entry.label or j != sheet.find(entry.label)]


def join(chosen: Selection, sheet: Columns, entry: DatasetEntry, questions: Questions) -> tuple[Selection, int]:
    """Give the selection the sheet's rows, in the order of its samples. Also return the sheet's column of names."""
    j, names = _best_column(sheet, entry, chosen.samples, questions), chosen.samples
    entries = sheet.column(j)
    found = pair_names(names, entries)
    unused = [entries[i] for i in sorted(set(range(len(entries))) - set(found)) if entries[i]]
    lost = [k for k, i in enumerate(found) if i is None]
    if lost:
        _refuse_repeated_names(chosen, sheet, j, lost)
        spellings = f" The sheet's unused names are {abridge(map(repr, unused))}." if unused else ""
        questions.ask(
            f"{chosen.sample_place(lost[0])}: the sample {names[lost[0]]!r} is not in {sheet.path} ({len(lost):,} in "
            f"all: {abridge(repr(names[k]) for k in lost)}).{spellings}",
            {
                "If they are not samples of the study": {"ignore": chosen.sample_keys(lost)},
                "If they are, add them to the sheet, or spell them alike": {},
            },
        )
    chosen = chosen.take([k for k, i in enumerate(found) if i is not None])
    chosen.sheet = sheet = sheet.take([i for i in found if i is not None])
    chosen.notes.extend(sheet.notes)
    if sheet.is_in_file:
        chosen.notes.append(f"joined by the sample names in {sheet.title(j)} of {sheet.path.name}")
    changed = [f"{ours} to {its}" for ours, its in zip(chosen.samples, sheet.column(j), strict=True) if ours != its]
    if changed:
        chosen.notes.append(f"names that differ were joined: {abridge(changed)}")
    if unused:
        chosen.notes.append(f"in {sheet.path.name} but not read from the table, so left out: {abridge(unused)}")
    return chosen, j


def _could_be_names(heading: str, entries: list[str]) -> bool:
    """Rule out row numbers, which would join by position, and a column whose values repeat, such as sex or age."""
    counts = Counter(entry for entry in entries if not is_blank(entry))
    others = sorted(counts.values())[:-1]  # the commonest entry may stand for "no sample"
    least = (0.9 if all(map(str.isdecimal, counts)) else 0.25) * sum(others)
    is_trait = len(others) < least and not may_hold_names(heading)
    return not is_trait and not is_row_numbers(heading, entries)


def _best_column(sheet: Columns, entry: DatasetEntry, names: list[str], questions: Questions) -> int:
    """Return the sheet's column that has the most of these names."""
    columns = {j: sheet.column(j) for j in name_columns(sheet, entry)}
    counts = {j: (KnownNames([entries]).count(names), len(set(names) & set(entries))) for j, entries in columns.items()}
    best, *tied = [j for j in columns if counts[j] == max(counts.values())]
    rivals = [j for j in tied if pair_names(names, columns[j]) != pair_names(names, columns[best])]
    if not (entry.sample_column or (sheet.header[best] and may_hold_names(sheet.header[best]))):
        # Row numbers with a heading may be the names after all, and the best column only the order of the runs.
        counting = [j for j, name in enumerate(sheet.header) if name and is_row_numbers(name, sheet.column(j))]
        joins = {j: pair_names(names, sheet.column(j)) for j in (best, *counting) if counting}
        rivals += [j for j in counting if None not in joins[j] and joins[j] != joins[best]]
    if rivals:
        best, rival = sorted([best, rivals[0]], key=lambda j: not may_hold_names(sheet.header[j] or "none"))
        questions.ask(
            f"{sheet.path}: {sheet.title(best)} and {sheet.title(rival)} could both name the samples, and give "
            "them different labels.",
            {f"If {sheet.title(j)} does": {"sample_column": sheet.key_for(j)} for j in (best, rival)},
        )
    return best


def _refuse_repeated_names(chosen: Selection, sheet: Columns, j: int, lost: list[int]) -> None:
    """Refuse a name that both files have, and that stayed unpaired because one of them has it twice."""
    rows: dict[str, list[int]] = {}
    for i, name in enumerate(sheet.column(j)):
        rows.setdefault(name.casefold(), []).append(i)
    for k in (k for k in lost if chosen.samples[k]):
        name, listed_at = chosen.samples[k], rows.get(chosen.samples[k].casefold(), [])
        if len(listed_at) > 1:
            raise InputError(f"{sheet.place(listed_at[1], j)}: the sample {name!r} is listed twice")
        if listed_at:
            raise InputError(f"{chosen.sample_place(k)}: the sample {name!r} appears twice")
