"""The columns and rows that `ignore` and `keep` name."""

from typing import NamedTuple

from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading.cells import Body
from pclda.cohort.reading.names import find_all, is_pattern, positions
from pclda.errors import InputError, suggest


class Lines(NamedTuple):
    columns: set[int]
    rows: set[int]  # among those in use


def find_ignored(entry: DatasetEntry, body: Body, row_names: list[list[str]], names_at: int | None) -> Lines:
    """A row may go by any of the `row_names`. No pattern is meant for the column that has them, `names_at`."""
    return _find("ignore", entry.ignore, body, row_names, names_at)


def find_kept(entry: DatasetEntry, body: Body, row_names: list[list[str]]) -> Lines:
    """`keep` goes before a pattern under `ignore`, but not before a name."""
    kept = _find("keep", entry.keep, body, row_names, None)
    names = [name for name in entry.ignore if not is_pattern(name)] if entry.keep else []
    for found, among in [(kept.columns, body.header), *((kept.rows, each) for each in row_names)]:
        found.difference_update(*find_all(names, among).values())
    return kept


def _find(key: str, names: list[str], body: Body, row_names: list[list[str]], names_at: int | None) -> Lines:
    """A name goes for a column before a row. Those that have none are "column 3" and "row 7", as in the messages."""
    found = Lines(set(), set())
    in_header, *in_rows = (find_all(names, each) for each in (body.header, *row_names))
    for name in names:
        across = in_header[name] or body.numbered(name)
        down = next((rows[name] for rows in in_rows if rows[name]), []) or body.numbered_row(name)
        if not across and not down:
            hint = suggest(name, [*body.header, *(row_names[0] if row_names else [])])
            raise InputError(f"{body.path}: `{key}` has {name!r}, not found; {hint}")
        if is_pattern(name) and down and not positions(name, body.header):
            across = [j for j in across if j != names_at]
            if across:
                both = f"the column {body.header[across[0]]!r} and row {body.lines[body.rows[down[0]]]}"
                raise InputError(f"{body.path}: the pattern {name!r} in `{key}` matches both {both}; narrow it")
        found.columns.update(across)
        found.rows.update([] if across else down)
    return found
