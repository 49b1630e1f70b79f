"""Show a scenario's stored table and figure in a notebook."""

import base64
import html
import re
from pathlib import Path

#: The marks that our own table.md uses: an escaped character, mathematics, bold type, and a column's end.
_MARK = re.compile(r"\\(?P<escaped>.)|(?P<math>\$(?:\\.|[^$\\])*\$)|(?P<bold>\*\*)|(?P<bar>\|)|(?P<plain>[^\\$*|]+|.)")


def scenario_html(table: Path, figure: Path) -> str | None:
    """Return table.md and the PNG file as HTML. Either may be missing, and the result is None if both are."""
    parts = []
    if table.is_file():
        blocks = re.split(r"\n{2,}", table.read_text(encoding="utf-8").strip())
        parts += [_table(block) if block.startswith("|") else f"<p>{''.join(_fields(block))}</p>" for block in blocks]
    if figure.is_file():
        source = f"data:image/png;base64,{base64.b64encode(figure.read_bytes()).decode()}"
        parts.append(f'<img src="{source}" alt="{html.escape(figure.stem)}" style="max-width: min(100%, 60em)">')
    return "\n".join(parts) or None


def _table(markdown: str) -> str:
    header, rules, *rows = (_fields(line)[1:-1] for line in markdown.split("\n"))
    sides = ["left" if rule.startswith(":") else "right" for rule in rules]

    def row(fields: list[str], tag: str) -> str:
        cells = (f'<{tag} style="text-align: {side}">{text}</{tag}>' for text, side in zip(fields, sides, strict=False))
        return f"<tr>{''.join(cells)}</tr>"

    return f"<table><thead>{row(header, 'th')}</thead><tbody>{''.join(row(r, 'td') for r in rows)}</tbody></table>"


def _fields(line: str) -> list[str]:
    """Return the HTML of each field of a line, which the vertical bars divide."""
    fields, is_bold = [""], False
    for mark in _MARK.finditer(line):
        if mark["bar"]:
            fields.append("")
        elif mark["bold"]:
            is_bold = not is_bold
            fields[-1] += "<b>" if is_bold else "</b>"
        elif mark["escaped"] in ("$", "\\"):  # in an element of its own, it opens no mathematics
            fields[-1] += f'<span class="tex2jax_ignore mathjax_ignore">{mark["escaped"]}</span>'
        else:
            fields[-1] += html.escape(mark["escaped"] or mark[0])
    return [field.strip() for field in fields]
