"""Tables as LaTeX with booktabs, set smaller or cut into parts where a page would not hold them.

`longtable` would not do for the cutting: it stops the compile in two columns or without its package, and cuts no width.
"""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import groupby, product
from typing import NamedTuple

from pclda.report.tables.latex_text import MARKS, as_latex, stand_ins
from pclda.report.tables.table import Row, RowGroup, Table
from pclda.report.text import Bold, Math, Remark, Text, spans
from pclda.wording import counted

_POINTS_PER_INCH = 72.27
#: The text height of LaTeX's article, less a caption, in points.
_PAGE_HEIGHT = 470


class _Size(NamedTuple):
    """A size of type. The numbers are in points, for a document in 10-point type."""

    command: str
    em: float
    padding: int
    line: float


_SIZES = (_Size("", 10, 6, 12), _Size(r"\small", 9.25, 4, 11), _Size(r"\footnotesize", 8.5, 3, 9.5))


class _Style(NamedTuple):
    """Ways to make a table narrower without cutting it."""

    breaks_header: bool
    #: Whether what is in brackets stands under its value.
    stacks: bool


_STYLES = (_Style(False, False), _Style(True, False), _Style(True, True))


def latex_file(tables: list[Table], inches: float, prints_notes: bool) -> str:
    definitions = stand_ins([text for table in tables for text in _texts(table)])
    body = "\n\\bigskip\n".join(_table(table, inches * _POINTS_PER_INCH, prints_notes) for table in tables)
    if definitions:
        body = "\n".join([r"\begingroup", *definitions, body + "\\endgroup\n"])
    better = " With amsmath and amssymb, its symbols get their true shapes." if definitions else ""
    return f"% Needs \\usepackage{{booktabs}}.{better}\n{body}"


def _table(table: Table, page_width: float, prints_note: bool) -> str:
    header = [table.families[at][1] if at in table.families else text for at, text in enumerate(table.header)]
    table = replace(table, header=header, note=spans(table.note, *_key_to_marks(table)))
    layouts = [_Layout(table, style, size, page_width) for style in _STYLES for size in _SIZES]
    # The plainest style and the largest type that need no more parts than any other does.
    fewest = min(layout.cuts for layout in layouts)
    layouts = [layout for layout in layouts if layout.cuts == fewest]
    layout = min((other for other in layouts if other.style == layouts[0].style), key=lambda other: len(other.rows))
    size, parts = layout.size, [layout.tabular(*part) for part in product(layout.columns, layout.rows)]
    body = "\n\n\\medskip\n".join(parts)
    if size.command:
        body = f"{{{size.command}\\setlength{{\\tabcolsep}}{{{size.padding}pt}}%\n{body}}}"
    if prints_note:
        return f"{body}\n\n\\smallskip\n{{\\footnotesize\\noindent {as_latex(table.note)}\\par}}\n"
    return f"% {as_latex(table.note)}\n{body}\n"


def _key_to_marks(table: Table) -> Iterator[Text]:
    remarks = [span for span in spans(*_texts(table)) if isinstance(span, Remark)]
    for what, mark in MARKS.items():
        if counts := sorted({remark.count for remark in remarks if remark.what == what}):
            fits = counted(counts[-1], "fit")
            yield spans(" ", Math(f"^{{{mark}}}"), f"{counts[0]:,} to " if len(counts) > 1 else "", f"{fits} {what}.")


class _Layout:
    """A table in one style and size. `columns` and `rows` are those of each of its parts."""

    def __init__(self, table: Table, style: _Style, size: _Size, page_width: float) -> None:
        self.table, self.style, self.size = table, style, size
        body = [self._lines(row) for group in table.groups for row in group.rows]
        natural = [
            max(_ems(line) for lines in column for line in lines) for column in zip(self._header, *body, strict=True)
        ]
        shared = [name for name, _ in table.families.values()]
        for at, (name, _) in table.families.items():
            natural[at] = max(natural[at], _ems(name) / shared.count(name))
        #: In ems. If the table is too wide even in the smallest type, a longer entry is broken into lines.
        is_narrow = sum(_widths(natural, _SIZES[-1])) <= page_width
        self._longest = math.inf if is_narrow else max(0.3 * page_width / _SIZES[-1].em, 12)
        widths = _widths([min(em, self._longest) for em in natural], size)
        self.columns = _cut_columns(widths, table.word_columns, page_width)
        overhang = max(max(sum(widths[at] for at in part) for part in self.columns) - page_width, 0)
        self.cuts = overhang, len(self.columns)
        lines_a_row = max(math.ceil(1.15 * max(natural) / self._longest), 2 if style.stacks else 1)
        self.rows = _cut_rows(table.groups, max(int(_PAGE_HEIGHT / size.line / lines_a_row), 1))

    def tabular(self, columns: list[int], groups: list[RowGroup]) -> str:
        sides = ["l" if column < self.table.word_columns else "r" for column in columns]

        def line(row: list[list[Text]], level: str = "t") -> str:
            entries = (self._entry(row[column], side, level) for column, side in zip(columns, sides, strict=True))
            return " & ".join(entries) + r" \\"

        lines = [rf"\noindent\begin{{tabular}}{{{''.join(sides)}}}", r"\toprule"]
        lines += [*_spanning_header(self.table, columns, self._wrapped), line(self._header, "b")]
        for group in groups:
            lines.append(r"\midrule")
            if group.heading:
                lines.append(rf"\multicolumn{{{len(columns)}}}{{l}}{{{as_latex(group.heading)}}} \\")
            lines += (line(self._lines(row)) for row in group.rows)
        return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])

    @property
    def _header(self) -> list[list[Text]]:
        return [_in_two_lines(text) if self.style.breaks_header else [text] for text in self.table.header]

    def _lines(self, row: Row) -> list[list[Text]]:
        first_number = self.table.word_columns if self.style.stacks else len(row)
        return [[text] if at < first_number else _stacked(text) for at, text in enumerate(row)]

    def _entry(self, lines: list[Text], side: str, level: str) -> str:
        if len(lines) == 1:
            return self._wrapped(lines[0])
        inside = r"\\".join(map(self._wrapped, lines))
        return rf"\begin{{tabular}}[{level}]{{@{{}}{side}@{{}}}}{inside}\end{{tabular}}"

    def _wrapped(self, text: Text) -> str:
        if _ems(text) <= self._longest:
            return as_latex(text)
        return rf"\parbox[t]{{{self._longest:.1f}em}}{{\raggedright\hangindent=1em {as_latex(text)}\strut}}"


def _in_two_lines(text: Text) -> list[Text]:
    """Plain words, broken at the space that leaves them narrowest."""
    if not all(isinstance(span, str) for span in spans(text)):
        return [text]
    plain = "".join(map(str, spans(text)))
    ways: list[list[Text]] = [[plain[: at.start()], plain[at.end() :]] for at in re.finditer(r"(?<!=) (?!=)", plain)]
    return min(ways, key=lambda lines: max(map(_ems, lines)), default=[text])


def _stacked(text: Text) -> list[Text]:
    brackets = [span for span in spans(text) if isinstance(span, str) and span.startswith((" (", " ["))]
    if not brackets:
        return [text]
    return [spans(*(span for span in spans(text) if span not in brackets)), *(span.strip() for span in brackets)]


def _widths(ems: list[float], size: _Size) -> list[float]:
    return [size.em * em + 2 * size.padding for em in ems]


def _spanning_header(table: Table, columns: list[int], entry: Callable[[Text], str]) -> list[str]:
    """A row with each family's name over its columns, and the rules under them."""
    entries, rules, first = [], "", 1
    for name, members in groupby(columns, lambda column: table.families.get(column, ("", ""))[0]):
        count = len(list(members))
        if name:
            entries.append(rf"\multicolumn{{{count}}}{{c}}{{{entry(name)}}}")
            rules += rf"\cmidrule(lr){{{first}-{first + count - 1}}}"
        else:
            entries += [""] * count
        first += count
    return [" & ".join(entries) + r" \\", rules] if rules else []


def _cut_columns(widths: list[float], repeated: int, page_width: float) -> list[list[int]]:
    """The fewest parts of about equal length that fit. Each has the first `repeated` columns."""
    others = range(repeated, len(widths))
    for count in range(1, len(others) + 1):
        length = math.ceil(len(others) / count)
        parts = [[*range(repeated), *others[start : start + length]] for start in range(0, len(others), length)]
        if all(sum(widths[column] for column in part) <= page_width for part in parts):
            break
    return parts


def _cut_rows(groups: list[RowGroup], most: int) -> list[list[RowGroup]]:
    """Parts of at most `most` lines. A group is cut only if it is too long by itself."""
    parts: list[list[RowGroup]] = [[]]
    for group in groups:
        for start in range(0, len(group.rows), most):
            piece = replace(group, rows=group.rows[start : start + most])
            if parts[-1] and sum(len(other.rows) + 1 for other in parts[-1]) + len(piece.rows) > most:
                parts.append([])
            parts[-1].append(piece)
    return parts


def _ems(text: Text) -> float:
    """About how wide it is in Computer Modern."""
    total = 0.0
    for span in spans(text):
        if isinstance(span, Math):
            total += 0.6 * len(re.sub(r"[{}_^ ]", "", re.sub(r"\\[A-Za-z]+", "x", span.source)))
        elif isinstance(span, Bold):
            total += 1.15 * _ems(span.text)
        elif isinstance(span, str):
            total += sum(map(_character_ems, span))
    return total


@cache
def _character_ems(character: str) -> float:
    if character in " .,:;-[]ijlfI":
        return 0.31
    if character in "()rst":
        return 0.39
    return 0.78 if character.isupper() or character in "mw=%" or not character.isascii() else 0.51


def _texts(table: Table) -> Iterator[Text]:
    yield from (*table.header, table.note)
    for group in table.groups:
        yield from (group.heading, *(entry for row in group.rows for entry in row))
