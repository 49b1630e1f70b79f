"""Write any characters as ASCII that pdflatex compiles with no package and no particular font encoding.

pylatexenc knows the spellings, but nearly half of them need a package, so only those of LaTeX's own commands are used.
"""

import re
import unicodedata
from itertools import groupby

#: The symbols that LaTeX has in mathematics without any package.
_MATH_SYMBOLS = frozenset(
    """
    alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi varpi rho varrho
    sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega
    aleph angle backslash bot clubsuit colon dag ddag diamondsuit ell emptyset exists flat forall hbar heartsuit Im
    imath infty jmath nabla natural neg not P partial prime Re S sharp spadesuit surd top triangle wp
    amalg ast bigcirc bigtriangledown bigtriangleup bullet cap cdot cdotp circ cup dagger ddagger diamond div mp odot
    ominus oplus oslash otimes pm setminus sqcap sqcup star times triangleleft triangleright uplus vee wedge wr
    approx asymp bowtie cong dashv doteq equiv frown geq gg in leq ll mid models ne neq ni notin parallel perp prec
    preceq propto sim simeq smile sqsubseteq sqsupseteq subset subseteq succ succeq supset supseteq vdash
    downarrow Downarrow hookleftarrow hookrightarrow leftarrow Leftarrow leftharpoondown leftharpoonup leftrightarrow
    Leftrightarrow longleftarrow Longleftarrow longleftrightarrow Longleftrightarrow longmapsto longrightarrow
    Longrightarrow mapsto nearrow nwarrow rightarrow Rightarrow rightharpoondown rightharpoonup rightleftharpoons
    searrow swarrow to uparrow Uparrow updownarrow Updownarrow cdots ddots dots ldots vdots
    bigcap bigcup bigodot bigoplus bigotimes bigsqcup biguplus bigvee bigwedge coprod int oint prod sum
    langle lbrace lbrack lceil lfloor lgroup rangle rbrace rbrack rceil rfloor rgroup vert Vert
    """.split()  # noqa: SIM905
)
#: The commands that LaTeX has for text, in the fonts that every TeX has as outlines.
_TEXT_COMMANDS = frozenset(
    """
    c H r u v AA AE aa ae i j L l O o OE oe ss textasciicircum textasciitilde textbackslash textcopyright textdagger
    textdaggerdbl textellipsis textemdash textendash texteuro textexclamdown textparagraph textquestiondown
    textquotedblleft textquotedblright textquoteleft textquoteright textregistered textsection textsterling
    """.split()  # noqa: SIM905
)
_OWN_SPELLINGS = {
    **{character: f"{{{character}}}" for character in "[]*"},  # would be read as options of the \\ before them
    **{"|": "$|$", '"': r"\texttt{\char34}", "`": "{}`{}", "°": r"${}^\circ$", "√": r"$\surd$", "‖": r"$\|$"},
    **{"×": r"$\times$", "÷": r"$\div$", "·": r"$\cdot$", "•": r"$\bullet$", "¬": r"$\neg$", "∅": r"$\emptyset$"},
    **{"→": r"$\to$", "←": r"$\leftarrow$", "↑": r"$\uparrow$", "↓": r"$\downarrow$", "′": r"${}^\prime$"},
    **{"⁄": "/", "đ": "d", "Đ": "D", "ð": "d", "þ": "th", "Þ": "Th"},
}
#: The accent in mathematics for each combining character.
_MATH_ACCENTS = {
    **{"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0305": "overline", "\u0306": "breve", "\u0307": "dot"},
    **{"\u0308": "ddot", "\u030c": "check", "\u20d7": "vec", "\u0301": "acute", "\u0300": "grave"},
}


def characters_as_latex(text: str) -> str:
    """Write a text for LaTeX. A character that LaTeX lacks is written as its code, such as [U+764C]."""
    written = []
    for script, run in groupby(clusters(text), key=lambda cluster: _script(cluster[0])):
        if script:
            plain = unicodedata.normalize("NFKC", "".join(run)).replace("−", "-")
            written.append(f"${script}{{{plain if plain.isascii() else characters_in_math(plain)}}}$")
        else:
            written += map(_cluster, run)
    return "".join(written)


def characters_in_math(text: str) -> str:
    """Write a text for use between dollar signs."""
    pieces = re.split(r"(?<!\\)\$", characters_as_latex(text))
    return "".join(f"{{{p}}}" if at % 2 else rf"{{\mbox{{{p}}}}}" for at, p in enumerate(pieces) if p)


def clusters(text: str) -> list[str]:
    """Return each character of a text together with its accents."""
    found: list[str] = []
    for character in unicodedata.normalize("NFC", text):
        if found and unicodedata.combining(character):
            found[-1] += character
        else:
            found.append(character)
    return found


def _script(character: str) -> str | None:
    return {"<super>": "^", "<sub>": "_"}.get(unicodedata.decomposition(character).partition(" ")[0])


def _cluster(cluster: str) -> str:
    spelling = _spelling(cluster) if len(cluster) == 1 else None
    if spelling:
        return spelling
    base, *marks = list(unicodedata.normalize("NFD", cluster))
    letter = _spelling(base) or ""
    if marks and (letter.startswith("$") or (letter.isalnum() and len(cluster) > 1)):
        return f"${_accented(letter.strip('$'), marks)}$"
    if marks:  # an accent that LaTeX's default fonts lack is left off
        return _cluster(base)
    simpler = unicodedata.normalize("NFKC", cluster)
    if simpler != cluster:  # such as the micro sign
        return characters_as_latex(simpler)
    return f"{{[}}U+{ord(cluster):04X}{{]}}"


def _spelling(character: str) -> str | None:
    """Return how LaTeX writes a character, or None if that would need a package."""
    if character in _OWN_SPELLINGS:
        return _OWN_SPELLINGS[character]
    if re.fullmatch(r"[A-Za-z0-9 ().,:;=+-]", character):  # most tables need no more, and are spared the import
        return character
    from pylatexenc.latexencode import unicode_to_latex

    spelling: str = unicode_to_latex(character, unknown_char_warning=False)
    in_math = re.fullmatch(r"\\ensuremath\{(.+)\}", spelling)
    commands = set(re.findall(r"\\([A-Za-z]+)", in_math[1] if in_math else spelling))
    is_known = spelling.isascii() and spelling.isprintable() and not unicodedata.combining(character)
    if not (is_known and commands <= (_MATH_SYMBOLS if in_math else _TEXT_COMMANDS)):
        return None
    return f"${in_math[1]}$" if in_math else spelling


def _accented(symbol: str, marks: list[str]) -> str:
    """Write a symbol such as K̂, for which Unicode has no single character."""
    for mark in marks:
        if mark in _MATH_ACCENTS:
            symbol = f"\\{_MATH_ACCENTS[mark]}{{{symbol}}}"
        elif mark == "\u0338":
            symbol = rf"\not {symbol}"
    return symbol
