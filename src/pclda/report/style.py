"""One look for each method, told apart by marker and dashes as well as by a colour-blind-safe colour."""

from typing import Any

RC: Any = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "0.92",
    "legend.frameon": False,
    "legend.handlelength": 3,
    "lines.linewidth": 1.1,
    "lines.markeredgewidth": 1,
    "mathtext.default": "regular",
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
}

_DASH, _DOT, _DASH_DOT = (0, (4, 2)), (0, (1, 1.5)), (0, (5, 1.5, 1, 1.5))
# Colours from Okabe and Ito's and Paul Tol's palettes. The benchmarks are black and grey.
_BUILT_IN = {
    "PCLDA": ("#0072B2", "o", "-"),
    "PCLDA-Khat": ("#E69F00", "s", _DASH),
    "PCLDA-split": ("#009E73", "^", _DASH_DOT),
    "GLS-Naive": ("#CC79A7", "v", _DOT),
    "GLS-Oracle": ("#56B4E9", "D", _DASH),
    "GLS-Plugin": ("#D55E00", "P", "-"),
    "GLS-ERM": ("#332288", "X", _DASH_DOT),
    "GLS-Zero": ("#997700", "*", _DASH),
    "GLS-LOO": ("#882255", "<", _DASH),
    "Ridge-LOO": ("#44AA99", ">", _DOT),
    "PAMR": ("#999933", "p", "-"),
    "PenalizedLDA": ("#AA4499", "h", _DASH_DOT),
    "DSDA": ("#117733", "d", _DOT),
    "Oracle-LS": ("#777777", "x", _DASH),
    "Bayes": ("#000000", "+", _DOT),
    "Bayes-X": ("#444444", "1", _DASH_DOT),
}
_OWN_COLOURS = ("#EE6677", "#228833", "#004488", "#997700", "#AA3377", "#33BBEE", "#663333")
_OWN_MARKERS = "os^Dv*<>ph"


def method_style(name: str, methods: list[str], own_methods: list[str]) -> dict[str, Any]:
    """Markers are hollow and shrink along the figure's `methods`, so that coinciding ones nest.

    A study's own methods are shaded, and take their look from their place in the config.
    """
    size = {"markersize": 8.5 - 4.5 * (methods.index(name) + 1) / len(methods) + (len(methods) == 1)}
    if name in _BUILT_IN:
        colour, marker, dashes = _BUILT_IN[name]
        return size | {"color": colour, "marker": marker, "linestyle": dashes, "markerfacecolor": "none"}
    at = own_methods.index(name)
    colour = _OWN_COLOURS[at % len(_OWN_COLOURS)]
    marker, dashes = _OWN_MARKERS[at % len(_OWN_MARKERS)], (_DASH_DOT, "-", _DASH, _DOT)[at % 4]
    return size | {"color": colour, "marker": marker, "linestyle": dashes, "markerfacecolor": (colour, 0.45)}


def as_label(text: str) -> str:
    """Text for Matplotlib, which would read what stands between two dollar signs as mathematics."""
    return text.replace("$", r"\$").replace("σ_A", r"$\sigma_A$")
