"""Escape text for Matplotlib, measure it, and break it into lines."""

import re
from collections.abc import Iterator
from typing import Any

from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.cbook import is_math_text
from matplotlib.font_manager import FontProperties

from pclda.report.text import LINE_BREAK, Math, Span, Text, spans

_DPI = 200


def as_label(text: Text) -> str:
    """Return a text in Matplotlib's notation, in which only mathematics stands between dollar signs."""
    return "".join(map(_span, spans(text)))


def _span(span: Span) -> str:
    if isinstance(span, Math):
        return f"${span.source}$"
    literal = span if isinstance(span, str) else span.text
    return re.sub(r"\s", " ", literal).replace("$", r"\$").replace("σ_A", r"$\mathregular{\sigma_A}$")


class Ruler:
    """This measures text in inches, in the current font. A size is in points, or is a name such as "medium"."""

    def __init__(self) -> None:
        self._renderer = RendererAgg(1, 1, _DPI)
        self._widths: dict[tuple[str, Any], float] = {}

    def width(self, label: str, size: Any = "medium") -> float:
        """Return the width of the label's longest line."""
        return max(self._line_width(line, size) for line in label.split("\n"))

    def height(self, label: str, size: Any = "medium") -> float:
        """Return the height of the label's lines. A line with mathematics is a little higher."""
        ems = sum(1.45 if is_math_text(line) else 1.25 for line in label.split("\n"))
        return ems * FontProperties(size=size).get_size_in_points() / 72

    def wrap(self, text: Text, inches: float, size: Any = "medium") -> str:
        """Return a text in Matplotlib's notation, broken into lines that are no wider than `inches`."""
        lines, used, space = [""], 0.0, self._line_width("n n", size) - self._line_width("nn", size)
        for word in self._words(text, inches, size):
            width = self._line_width(word, size)
            if lines[-1] and used + space + width > inches:
                lines.append("")
            used = used + space + width if lines[-1] else width
            lines[-1] = f"{lines[-1]} {word}".lstrip()
        return "\n".join(lines)

    def _words(self, text: Text, inches: float, size: Any) -> Iterator[str]:
        words = [""]
        for span in spans(text):
            first, *others = [_span(span)] if isinstance(span, Math) else LINE_BREAK.split(_span(span))
            words[-1] += first
            words += others
        for word in filter(None, words):
            width = self._line_width(word, size)
            if width <= inches or "$" in word:
                yield word
            else:  # the word is cut, after a _ or a - if it has one
                longest = max(int(0.95 * len(word) * inches / width), 1)
                yield from re.findall(rf".{{1,{longest}}}(?:$|(?<=[-_]))|.{{{longest}}}", word)

    def _line_width(self, line: str, size: Any) -> float:
        if (line, size) not in self._widths:
            is_math = is_math_text(line)
            shown = line if is_math else line.replace(r"\$", "$")
            pixels = self._renderer.get_text_width_height_descent(shown, FontProperties(size=size), is_math)[0]
            self._widths[line, size] = pixels / _DPI
        return self._widths[line, size]
