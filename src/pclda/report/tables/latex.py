"""Write tables as LaTeX with booktabs. A table that is too wide or too long for a page is cut into parts.

`longtable` cannot do the cutting, because it does not work in two columns and cuts no width.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import jinja2

from pclda.report.tables.latex_text import MARKS, as_latex, stand_ins
from pclda.report.tables.table import Row, RowGroup, Table
from pclda.report.text import LINE_BREAK, FitCount, Math, Text, joined, plain, spans
from pclda.wording import counted

#: In the smallest type, an inch holds about this many characters. The space between two columns takes two.
_CHARACTERS_PER_INCH, _COLUMN_GAP = 18, 2
_LINES_PER_PAGE = 40
#: In a table that is too wide, a heading or a row's name of more characters than this is broken into lines.
_LONGEST_HEADING, _LONGEST_NAME = 14, 28


@dataclass(frozen=True)
class _Part:
    """This is one `tabular`, as the template takes it. All its texts are LaTeX."""

    sides: str
    #: The headings that span several columns, and the rules under them.
    shared_header: list[str]
    rules: str
    header: list[str]
    #: Each group has a heading and blocks of rows. A small space divides the blocks.
    groups: list[tuple[str, list[list[list[str]]]]]


def latex_file(tables: list[Table], inches: float, prints_notes: bool) -> str:
    """Return a file for `\\input`. No part of a table has more columns than fit into this width."""
    environment = jinja2.Environment("<%", "%>", "<<", ">>", "<#", "#>", trim_blocks=True, keep_trailing_newline=True)
    template = environment.from_string(Path(__file__).with_name("table.tex.jinja").read_text(encoding="utf-8"))
    return template.render(
        definitions=stand_ins([text for table in tables for text in _texts(table)]),
        tables=[(list(_parts(table, inches)), as_latex(spans(table.note, *_key_to_marks(table)))) for table in tables],
        prints_notes=prints_notes,
    )


def _parts(table: Table, inches: float) -> Iterator[_Part]:
    if len(table.groups) == 1 and table.groups[0].heading and not table.families:
        # The only heading stands over the columns of numbers.
        (group,), numbers = table.groups, range(table.word_columns, len(table.header))
        families = {at: (group.heading, table.header[at]) for at in numbers}
        table = replace(table, groups=[replace(group, heading="")], families=families)
    header = [table.families[at][1] if at in table.families else text for at, text in enumerate(table.header)]
    table, room = replace(table, header=header), inches * _CHARACTERS_PER_INCH
    wraps = sum(_widths(table, wraps=False)) > room
    most_rows = max(int(_LINES_PER_PAGE / _lines_per_row(table, wraps)), 1)
    for columns in _cut_columns(_widths(table, wraps), table.word_columns, room):
        for groups in _cut_rows(table.groups, most_rows):
            yield _part(table, columns, groups, wraps)


def _part(table: Table, columns: list[int], groups: list[RowGroup], wraps: bool) -> _Part:
    sides = {at: _side(table, at) for at in columns}

    def written(row: list[list[Text]], level: str) -> list[str]:
        return [_stacked(row[at], side, level) for at, side in sides.items()]

    def block(rows: list[Row]) -> list[list[str]]:
        return [written(_row_lines(table, row, wraps), "t") for row in _without_repeats(rows, table.word_columns)]

    body = [(as_latex(group.heading), list(map(block, _blocks(group.rows, table.word_columns)))) for group in groups]
    header = written(_header_lines(table, wraps), "b")
    return _Part("".join(sides.values()), *_shared_header(table, columns), header, body)


def _side(table: Table, column: int) -> str:
    """Return how a column is aligned. Words are flush left, and numbers are flush right unless all are as long."""
    entries = [row[column] for group in table.groups for row in group.rows]
    if column >= table.word_columns:
        return "c" if len(set(map(_length, entries))) == 1 else "r"
    return "l" if any(re.search(r"[^\W\d_e]", plain(entry)) for entry in entries) else "r"


def _blocks(rows: list[Row], word_columns: int) -> list[list[Row]]:
    """Divide the rows where the first of several keys changes."""
    blocks = [list(block) for _, block in groupby(rows, lambda row: row[0])]
    return blocks if word_columns > 1 and len(blocks) < len(rows) else [rows]


def _without_repeats(rows: list[Row], word_columns: int) -> Iterator[Row]:
    """Leave out the leading keys that a row shares with the row above. The last key is always written."""
    for above, row in zip([[], *rows], rows, strict=False):
        shared = max(count for count in range(max(word_columns, 1)) if row[:count] == above[:count])
        yield [*[""] * shared, *row[shared:]]


def _shared_header(table: Table, columns: list[int]) -> tuple[list[str], str]:
    """Return a row with the name of each family over its columns, and the rules under those names."""
    entries, rules, first = [], "", 1
    for name, members in groupby(columns, lambda column: table.families.get(column, ("", ""))[0]):
        count = len(list(members))
        if name:
            entries.append(rf"\multicolumn{{{count}}}{{c}}{{{as_latex(name)}}}")
            rules += rf"\cmidrule(lr){{{first}-{first + count - 1}}}"
        else:
            entries += [""] * count
        first += count
    return entries, rules


def _key_to_marks(table: Table) -> Iterator[Text]:
    remarks = [span for span in spans(*_texts(table)) if isinstance(span, FitCount)]
    for what, mark in MARKS.items():
        counts = sorted({remark.count for remark in remarks if remark.what == what})
        if counts:
            least = f"{counts[0]:,} to " if len(counts) > 1 else ""
            yield spans(" ", Math(f"^{{{mark}}}"), f"{least}{counted(counts[-1], 'fit')} {what}.")


def _texts(table: Table) -> Iterator[Text]:
    yield from (*table.header, table.note)
    for group in table.groups:
        yield from (group.heading, *(entry for row in group.rows for entry in row))


# ---- Breaking long names into lines, and cutting a table into parts ----


def _length(text: Text) -> int:
    """Count the characters that are printed. In mathematics, a command counts as one."""
    printed = (
        re.sub(r"[{}_^ ]", "", re.sub(r"\\[A-Za-z]+", "x", span.source))
        if isinstance(span, Math)
        else getattr(span, "text", span)
        for span in spans(text)
        if not isinstance(span, FitCount)
    )
    return sum(len(str(part)) for part in printed)


def _wrapped(text: Text, longest: float) -> list[Text]:
    """Break a text into lines at its spaces, but not around an equals sign."""
    if _length(text) <= longest:
        return [text]
    words: list[Text] = [""]
    for span in spans(text):
        first, *others = LINE_BREAK.split(span) if isinstance(span, str) else [span]
        words[-1:] = [spans(words[-1], first), *others]
    lines = words[:1]
    for word in words[1:]:
        longer = joined(" ", [lines[-1], word])
        lines[-1:] = [longer] if _length(longer) <= longest else [lines[-1], word]
    return lines


def _header_lines(table: Table, wraps: bool) -> list[list[Text]]:
    return [_wrapped(text, _LONGEST_HEADING if wraps else math.inf) for text in table.header]


def _row_lines(table: Table, row: Row, wraps: bool) -> list[list[Text]]:
    return [
        _wrapped(text, _LONGEST_NAME) if wraps and at < table.word_columns else [text] for at, text in enumerate(row)
    ]


def _stacked(lines: list[Text], side: str, level: str) -> str:
    inside = (r"\\\quad " if side == "l" else r"\\").join(map(as_latex, lines))
    return inside if len(lines) == 1 else rf"\begin{{tabular}}[{level}]{{@{{}}{side}@{{}}}}{inside}\end{{tabular}}"


def _widths(table: Table, wraps: bool) -> list[int]:
    """Return the number of characters that each column takes."""
    rows = [_header_lines(table, wraps), *(_row_lines(table, row, wraps) for g in table.groups for row in g.rows)]
    return [
        _COLUMN_GAP + max(_length(line) for lines in column for line in lines) for column in zip(*rows, strict=True)
    ]


def _lines_per_row(table: Table, wraps: bool) -> float:
    """Return the mean height of a row, in lines. The space between two blocks counts as half a line."""
    blocks = [block for group in table.groups for block in _blocks(group.rows, table.word_columns)]
    heights = [max(map(len, _row_lines(table, row, wraps))) for block in blocks for row in block]
    return (sum(heights) + (len(blocks) - len(table.groups)) / 2) / len(heights) if heights else 1


def _cut_columns(widths: list[int], repeated: int, room: float) -> list[list[int]]:
    """Return the columns of each part. The parts are about equally wide, and each has the first `repeated` columns."""
    others = range(repeated, len(widths))
    for count in range(1, len(others) + 1):
        length = math.ceil(len(others) / count)
        parts = [[*range(repeated), *others[start : start + length]] for start in range(0, len(others), length)]
        if all(sum(widths[column] for column in part) <= room for part in parts):
            break
    return parts


def _cut_rows(groups: list[RowGroup], most: int) -> list[list[RowGroup]]:
    """Return parts of at most `most` rows. A group is cut only if it is too long by itself."""
    parts: list[list[RowGroup]] = [[]]
    for group in groups:
        for start in range(0, len(group.rows), most):
            piece = replace(group, rows=group.rows[start : start + most])
            if parts[-1] and sum(len(other.rows) + 1 for other in parts[-1]) + len(piece.rows) > most:
                parts.append([])
            parts[-1].append(piece)
    return parts
