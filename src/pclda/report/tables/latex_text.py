"""Write text for a reader as LaTeX. Mathematics stays as it was typed, and all other text is escaped."""

import re

from pclda.report.tables.latex_characters import characters_as_latex, characters_in_math, clusters
from pclda.report.text import Bold, FitCount, Math, Span, Text, math_in, spans

#: This finds pclda's own symbols, a minus sign, and two hyphens that must not become a dash.
_NOTATION = re.compile(r"(σ_A√p|σ_A|\b[npK](?= = )|^[npK]$|(?<![^\s(])-(?=\d)|-(?=-))")
_NOTATION_AS = {"σ_A√p": r"$\sigma_A\sqrt{p}$", "σ_A": r"$\sigma_A$"}

#: Matplotlib reads what stands in \text{…} as plain text.
_TEXT_IN_MATH = re.compile(r"\\text\s*\{((?:\\.|[^{}\\])*)\}")

#: The mark for each kind of `FitCount`.
MARKS = {"failed": r"\ddagger", "warned": r"\dagger"}

#: Common commands that Matplotlib knows, and that LaTeX lacks or takes from a package. A document's own override them.
_STAND_INS = {
    **dict.fromkeys(["mathbb", "mathbfit"], r"\mathbf"),
    **dict.fromkeys(["mathregular", "mathdefault", "mathfrak"], r"\mathrm"),
    **{"text": r"\mbox{#1}", "mathscr": r"\mathcal", "boldsymbol": r"\mbox{\boldmath$#1$}", "widebar": r"\overline"},
    **{"dfrac": r"{\displaystyle\frac{#1}{#2}}", "binom": r"{#1\choose#2}", "operatorname": r"\mathop{\mathrm{#1}}"},
}


def as_latex(text: Text) -> str:
    # The replacement sets two marks side by side.
    return "".join(map(_span, spans(text))).replace(r"}$}\rlap{$^{", "")


def stand_ins(texts: list[Text]) -> list[str]:
    """Return a definition of each command in `_STAND_INS` that the mathematics in these texts uses."""
    sources = " ".join(math_in(*texts))
    definitions = []
    for command in sorted(_STAND_INS.keys() & set(re.findall(r"\\([A-Za-z]+)", sources))):
        count = len(set(re.findall(r"#\d", _STAND_INS[command])))
        definitions.append(rf"\providecommand{{\{command}}}{f'[{count}]' if count else ''}{{{_STAND_INS[command]}}}%")
    return definitions


def _span(span: Span) -> str:
    if isinstance(span, Math):
        parts = _TEXT_IN_MATH.split(span.source or " ")
        return "$" + "".join(_text_in_math(p) if at % 2 else _mathematics(p) for at, p in enumerate(parts)) + "$"
    if isinstance(span, Bold):
        return rf"\textbf{{{_span(span.text)}}}"
    if isinstance(span, FitCount):  # the mark takes no width, so the digits stay in line
        return rf"\rlap{{$^{{{MARKS[span.what]}}}$}}"
    parts = _NOTATION.split(re.sub(r"\s+", " ", span))
    written = [characters_as_latex(part) for part in parts]
    for at in range(1, len(parts), 2):
        is_hyphen = parts[at] == "-" and not parts[at + 1][:1].isdigit()
        written[at] = "-{}" if is_hyphen else _NOTATION_AS.get(parts[at], f"${parts[at]}$")
    return "".join(written)


def _text_in_math(source: str) -> str:
    return "\\text{" + characters_as_latex(re.sub(r"\\(.)", r"\1", source)) + "}"


def _mathematics(source: str) -> str:
    """Return the source as it is, but for the characters that would end a row or that pdflatex cannot read."""
    escaped = re.sub(r"(?<!\\)[%#&]", r"\\\g<0>", source).replace("−", "-")
    return "".join(one if one.isascii() else characters_in_math(one) for one in clusters(escaped))
