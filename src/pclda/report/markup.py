"""A table of plain text, written as Markdown and as LaTeX with every character escaped."""

import re
from dataclasses import dataclass
from pathlib import Path

from pclda.files import write_text
from pclda.summary.wording import SUPERSCRIPTS

_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # would be read as options of the \\ before them
    **{character: f"${character}$" for character in "<>|"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "–": "--",
    "×": r"$\times$",
    "±": r"$\pm$",
    "σ_A√p": r"$\sigma_A\sqrt{p}$",
    "σ_A": r"$\sigma_A$",
    "π₁": r"$\pi_1$",
    "β₀": r"$\beta_0$",
    "²": "$^2$",
    **{
        letter: f"$\\{name}$"
        for letter, name in zip(
            "αβγδεηθκλμξπρστωΔ",
            "alpha beta gamma delta epsilon eta theta kappa lambda mu xi pi rho sigma tau omega Delta".split(),  # noqa: SIM905
            strict=True,
        )
    },
}
_LATEX_TOKEN = re.compile(
    "|".join([rf"10[{SUPERSCRIPTS}]+", r"\b[npK](?= = )", *map(re.escape, sorted(_LATEX, key=len, reverse=True))])
)


@dataclass(frozen=True)
class Block:
    heading: str
    rows: list[list[str]]


@dataclass(frozen=True)
class Table:
    header: list[str]
    blocks: list[Block]
    note: str


def write_tables(tables: list[Table], stem: Path) -> list[Path]:
    markdown, latex = stem.with_suffix(".md"), stem.with_suffix(".tex")
    write_text(markdown, "\n".join(map(_as_markdown, tables)))
    write_text(latex, "% Needs \\usepackage{booktabs}.\n" + "\n\\bigskip\n".join(map(_as_latex, tables)))
    return [markdown, latex]


def _as_markdown(table: Table) -> str:
    def escape(text: str) -> str:
        # An underscore inside a word is no emphasis, and reads better bare.
        return re.sub(r"[\\`*\[\]<>|&$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))

    rows = [list(map(escape, table.header)), [":--"] + ["--:"] * (len(table.header) - 1)]
    for block in table.blocks:
        rows += [[f"**{escape(block.heading)}**"] + [""] * (len(table.header) - 1)] * bool(block.heading)
        rows += [list(map(escape, row)) for row in block.rows]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows) + f"\n{escape(table.note)}\n"


def _as_latex(table: Table) -> str:
    def line(row: list[str]) -> str:
        return " & ".join(map(_escape_latex, row)) + r" \\"

    width = len(table.header)
    lines = [
        f"% {' '.join(table.note.split())}",
        rf"\begin{{tabular}}{{l{'r' * (width - 1)}}}",
        r"\toprule",
        line(table.header),
    ]
    for block in table.blocks:
        lines.append(r"\midrule")
        lines += [rf"\multicolumn{{{width}}}{{l}}{{{_escape_latex(block.heading)}}} \\"] * bool(block.heading)
        lines += map(line, block.rows)
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def _escape_latex(text: str) -> str:
    def replace(match: re.Match[str]) -> str:
        if match[0].startswith("10"):
            return f"$10^{{{match[0][2:].translate(str.maketrans(SUPERSCRIPTS, '0123456789'))}}}$"
        return _LATEX.get(match[0], f"${match[0]}$")

    return _LATEX_TOKEN.sub(replace, " ".join(text.split()))
