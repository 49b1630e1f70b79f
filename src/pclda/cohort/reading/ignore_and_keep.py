"""Find the columns and rows that the keys `ignore` and `keep` name."""

from typing import NamedTuple

from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading.columns import TableBody
from pclda.cohort.reading.names import find_all, is_pattern, positions
from pclda.errors import InputError, suggest


class Found(NamedTuple):
    columns: set[int]
    rows: set[int]  # positions among the rows in use


def find_ignored(entry: DatasetEntry, body: TableBody, row_names: list[list[str]], names_at: int | None) -> Found:
    """Find what `ignore` names. A row answers to any of its `row_names`, whose column `names_at` no pattern takes."""
    return _find("ignore", entry.ignore, body, row_names, names_at)


def find_kept(entry: DatasetEntry, body: TableBody, row_names: list[list[str]]) -> Found:
    """Find what `keep` names, apart from "*". It overrides a pattern under `ignore`, but not a name there."""
    kept = _find("keep", [name for name in entry.keep if name != "*"], body, row_names, None)
    names = [name for name in entry.ignore if not is_pattern(name)] if entry.keep else []
    for found, among in [(kept.columns, body.header), *((kept.rows, each) for each in row_names)]:
        found.difference_update(*find_all(names, among).values())
    return kept


def _find(key: str, names: list[str], body: TableBody, row_names: list[list[str]], names_at: int | None) -> Found:
    """Search for each name among the columns, and then among the rows. "column 3" and "row 7" are names too."""
    found = Found(set(), set())
    in_header, *in_rows = (find_all(names, each) for each in (body.header, *row_names))
    for name in names:
        columns = in_header[name] or body.numbered_column(name)
        rows = next((each[name] for each in in_rows if each[name]), []) or body.numbered_row(name)
        if not columns and not rows:
            hint = suggest(name, [*body.header, *(row_names[0] if row_names else [])])
            raise InputError(f"{body.path}: `{key}` has {name!r}, not found; {hint}")
        if is_pattern(name) and rows and not positions(name, body.header):
            columns = [j for j in columns if j != names_at]
            if columns:
                both = f"the column {body.header[columns[0]]!r} and row {body.lines[body.rows[rows[0]]]}"
                raise InputError(f"{body.path}: the pattern {name!r} in `{key}` matches both {both}; narrow it")
        found.columns.update(columns)
        found.rows.update([] if columns else rows)
    return found
