"""Class labels, and the join of a sample sheet to a table by sample name."""

import re
from collections import Counter

from pclda.data.grid import Grid
from pclda.errors import InputError, abridge, suggest

# Fewer than for numbers: "none" and "-" are likely names of a class.
_NO_LABEL = {"", "na", "n/a", "#n/a", "nan", "null", "?"}


def read_labels(grid: Grid, j: int, rows: list[int], notes: list[str]) -> list[str]:
    """Column j in these rows. Spellings that differ only in case or spaces, or as 1 and 1.0, are one class."""
    column = grid.column(j)
    keys = [re.sub(r"\s|(?<=\d)[.,]0+$", "", column[i].casefold()) for i in rows]
    spellings: dict[str, Counter[str]] = {}
    for i, key in zip(rows, keys, strict=True):
        if key in _NO_LABEL:
            raise InputError(f"{grid.place(i, j)}: the label is missing; give one, or remove the sample")
        spellings.setdefault(key, Counter())[column[i]] += 1
    for key, counts in spellings.items():
        if counts.total() == 1:
            i = rows[keys.index(key)]
            raise InputError(
                f"{grid.place(i, j)}: no other sample has the label {column[i]!r}, "
                "and a class needs two to be split; is it misspelt, or is this not the column of labels?"
            )
        if len(counts) > 1:
            notes.append(f"labels read as one class: {abridge(map(repr, counts))}")
    if len(spellings) < 2:
        raise InputError(f"{grid.path}, {grid.title(j)}: the samples have fewer than two classes")
    return [spellings[key].most_common(1)[0][0] for key in keys]


def count_matches(sheet: Grid, candidates: list[int], names: list[str]) -> dict[int, int]:
    """For each candidate column of the sheet, how many of its entries are among the names."""
    wanted = {name.casefold() for name in names} - {""}
    return {j: len(wanted & {entry.casefold() for entry in sheet.column(j)}) for j in candidates}


def name_column(sheet: Grid, candidates: list[int], names: list[str]) -> int:
    """The column of the sheet that has the most of these names."""
    matches = count_matches(sheet, candidates, names)
    best, *tied = [j for j in candidates if matches[j] == max(matches.values())]
    if rival := [j for j in tied if sheet.column(j) != sheet.column(best)]:
        both = f"{sheet.title(best)} and {sheet.title(rival[0])}"
        raise InputError(f"{sheet.path}: {both} could both name the samples; choose with `sample_column`")
    return best


def join(sheet: Grid, j: int, samples: list[tuple[str, str]], notes: list[str]) -> list[int]:
    """The sheet's row for each of the table's samples, which are given as (name, place in the table)."""
    entries, wanted = sheet.column(j), {name.casefold() for name, _ in samples}
    row_of: dict[str, int] = {}
    for i, entry in enumerate(entries):
        if row_of.setdefault(entry.casefold(), i) != i and entry.casefold() in wanted:
            raise InputError(f"{sheet.place(i, j)}: the sample {entry!r} is listed twice")
    unused = [entry for entry in entries if entry and entry.casefold() not in wanted]
    seen = set()
    for name, place in samples:
        if not name or name.casefold() not in row_of:
            guess = f"{suggest(name, unused)} Or " if unused else ""
            raise InputError(
                f"{place}: the sample {name!r} is not in {sheet.path}; {guess}add it there, "
                "or list a column that is no sample under `ignore`"
            )
        if name.casefold() in seen:
            raise InputError(f"{place}: the sample {name!r} appears twice")
        seen.add(name.casefold())
    notes.append(f"labels joined by the sample names in {sheet.title(j)} of {sheet.path.name}")
    if unused:
        notes.append(f"in {sheet.path.name} but not in the table, so left out: {abridge(unused)}")
    return [row_of[name.casefold()] for name, _ in samples]
