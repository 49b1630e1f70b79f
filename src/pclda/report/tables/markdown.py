"""Write tables as Markdown."""

import re

from pclda.report.tables.table import Table
from pclda.report.text import Bold, Math, Span, Text, spans

# An underscore inside a word is no emphasis, and reads better bare.
_SPECIAL = re.compile(r"[\\`*\[\]<>|&$~]|(?<![^\W_])_|_(?![^\W_])")
#: These would end a column or open a tag, even between dollar signs.
_IN_MATH = {r"\|": r"\Vert ", "|": r"\vert ", "<": r"\lt ", ">": r"\gt "}


def markdown_file(tables: list[Table]) -> str:
    return "\n".join(map(_table, tables))


def _table(table: Table) -> str:
    width = len(table.header)
    rows = [list(map(_text, table.header)), [":--" if at < table.word_columns else "--:" for at in range(width)]]
    for group in table.groups:
        if group.heading:
            rows.append([f"**{_text(group.heading)}**", *[""] * (width - 1)])
        rows += [list(map(_text, row)) for row in group.rows]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows) + f"\n{_text(table.note)}\n"


def _text(text: Text) -> str:
    return " ".join("".join(map(_span, spans(text))).split())


def _span(span: Span) -> str:
    if isinstance(span, Math):
        return "$" + re.sub(r"\\?\||[<>]", lambda match: _IN_MATH[match[0]], span.source).strip() + "$"
    if isinstance(span, Bold):
        return f"**{_span(span.text)}**"
    return _SPECIAL.sub(r"\\\g<0>", span if isinstance(span, str) else span.text)
