"""Write any text as HTML. Mathematics becomes MathML, which a browser sets without a script."""

import html
import re
import unicodedata
from functools import cache
from xml.etree.ElementTree import Element, tostring

from markupsafe import Markup, escape

from pclda.report.text import Bold, Math, Span, Text, spans

#: This matches a letter with a combining accent, such as K̂. The converter would set the two apart.
_ACCENTED = re.compile("\\w[\u0300-\u036f]+")
#: Matplotlib knows these commands and the converter does not, so each is replaced by one that means the same.
_SYNONYMS = {
    r"\arg": r"\operatorname{arg}",
    r"\widebar": r"\overline",
    r"\mathbfit": r"\boldsymbol",
    r"\mathregular": r"\mathrm",
    r"\mathdefault": r"\mathrm",
}
_COMMAND = re.compile(r"\\[A-Za-z]+")


def as_html(text: Text) -> Markup:
    return Markup("".join(map(_span, spans(text))))


def _span(span: Span) -> str:
    if isinstance(span, Math):
        try:
            return as_mathml(span.source)
        except ValueError:
            return f"<code>{escape(span.source)}</code>"
    if isinstance(span, Bold):
        return f"<strong>{escape(span.text)}</strong>"
    return str(escape(span if isinstance(span, str) else span.text))


@cache
def as_mathml(source: str) -> str:
    """Convert mathematics that is given without its dollar signs, or raise a ValueError if that is impossible."""
    from latex2mathml.converter import convert_to_element  # It is slow to import, and few studies need it.

    source = _COMMAND.sub(lambda command: _SYNONYMS.get(command[0], command[0]), source)
    try:
        math = convert_to_element(_ACCENTED.sub(r"\\text{\g<0>}", unicodedata.normalize("NFC", source)))
    except Exception:  # The converter's errors have no common base class.
        raise ValueError("the report cannot set this mathematics") from None
    # The converter's own `convert` would let \text{<b>} through as a tag. Its tree has characters as entities.
    for element in math.iter():
        element.text = element.text and html.unescape(element.text)
        element.attrib = {key: value for key, value in element.items() if key not in ("href", "style", "xmlns")}
        if element.tag != "mtext" and _COMMAND.fullmatch(element.text or ""):
            raise ValueError(f"the report cannot set {element.text}")
        _mend_for_chromium(element)
    return tostring(math, encoding="unicode", short_empty_elements=False)


def _mend_for_chromium(element: Element) -> None:
    """Use CSS for bold symbols and for overlines, since Chromium ignores `mathvariant` and does not stretch a bar."""
    if "bold" in element.get("mathvariant", ""):
        is_italic = "italic" in element.get("mathvariant", "")
        element.attrib |= {"mathvariant": "normal", "class": "bold italic" if is_italic else "bold"}
    if element.tag == "mover" and html.unescape(element[-1].text or "") == "\N{HORIZONTAL BAR}":
        element.tag, element.attrib = "mrow", {"class": "overline"}
        element.remove(element[-1])
