"""One look for each method, told apart by marker and dashes as well as by a colour-blind-safe colour."""

from typing import Any

from pclda.report.view import View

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

_DASHES = {"dashdot": (0, (5, 1.5, 1, 1.5)), "solid": "-", "dashed": (0, (4, 2)), "dotted": (0, (1, 1.5))}
_OWN_COLOURS = ("#EE6677", "#228833", "#004488", "#997700", "#AA3377", "#33BBEE", "#663333")
_OWN_MARKERS = "os^Dv*<>ph"


def method_style(title: str, view: View) -> dict[str, Any]:
    """Markers are hollow and shrink along the figure's methods, so that coinciding ones nest.

    A study's own methods are shaded, and take their look from their place in the config.
    """
    methods, look, at = view.methods, view.competitors[title].variant.method.look, view.competitors[title].own_number
    size = {"markersize": 8.5 - 4.5 * (methods.index(title) + 1) / len(methods) + (len(methods) == 1)}
    colour = look.color or _OWN_COLOURS[(at or 0) % len(_OWN_COLOURS)]
    marker = look.marker or _OWN_MARKERS[(at or 0) % len(_OWN_MARKERS)]
    dashes = _DASHES[look.dashes or list(_DASHES)[(at or 0) % 4]]
    face = "none" if at is None else (colour, 0.45)
    return size | {"color": colour, "marker": marker, "linestyle": dashes, "markerfacecolor": face}


def as_label(text: str) -> str:
    """Text for Matplotlib, which would read what stands between two dollar signs as mathematics."""
    return text.replace("$", r"\$").replace("σ_A", r"$\sigma_A$")
