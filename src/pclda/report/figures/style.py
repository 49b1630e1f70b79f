"""Set Matplotlib's style for a figure, and translate a line's appearance into Matplotlib's keywords."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from logging.handlers import BufferingHandler
from typing import Any

import matplotlib
from matplotlib.colors import to_rgb

from pclda.config.plot import Plot
from pclda.report.appearance import Appearance

#: Sizes in this package are given for a font of this many points. They grow and shrink with the font.
USUAL_FONT_SIZE = 9

_DEFAULTS = {
    "font.size": USUAL_FONT_SIZE,
    "axes.titlesize": "medium",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "0.92",
    "legend.frameon": False,
    "legend.handlelength": 2.6,
    "lines.linewidth": 1.1,
    "lines.markeredgewidth": 1,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
}
#: No style file may change the figure's size, or make its bytes differ from run to run.
_FIXED = {
    "savefig.bbox": "standard",
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "text.parse_math": True,
    "svg.hashsalt": "pclda",
}
_FONT_SIZES = ("axes.titlesize", "axes.labelsize", "xtick.labelsize", "ytick.labelsize", "legend.fontsize")


@contextmanager
def styled(plot: Plot) -> Iterator[None]:
    """Apply the study's style within a `with` block. The user's own matplotlibrc has no effect."""
    settings: Any = _DEFAULTS | (read_style(plot.style) if plot.style else {}) | _FIXED
    if plot.font_size:
        settings |= {"font.size": plot.font_size} | dict.fromkeys(_FONT_SIZES, "medium")
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(settings)
        yield


def read_style(path: str) -> dict[str, Any]:
    """Return the settings of a style file. Raise a ValueError for a line that Matplotlib would only log and skip."""
    logger, complaints = logging.getLogger("matplotlib"), BufferingHandler(capacity=10_000)
    complaints.setLevel(logging.WARNING)
    logger.addHandler(complaints)
    try:
        settings: Any = matplotlib.rc_params_from_file(path, use_default_template=False)
    finally:
        logger.removeHandler(complaints)
    if complaints.buffer:
        raise ValueError(complaints.buffer[0].getMessage().strip().splitlines()[0])
    if settings.get("text.usetex"):
        raise ValueError(
            "text.usetex is not supported; for TeX's look, set font.family: serif and mathtext.fontset: cm"
        )
    return {key: value for key, value in settings.items() if key != "backend"}


def font_scale() -> float:
    return float(matplotlib.rcParams["font.size"]) / USUAL_FONT_SIZE


def em() -> float:
    """Return the size of the font in inches."""
    return float(matplotlib.rcParams["font.size"]) / 72


def colour(appearance: Appearance) -> tuple[float, ...]:
    return tuple(part + (1 - part) * appearance.paleness for part in to_rgb(appearance.color))


def dash_pattern(dashes: tuple[float, ...]) -> Any:
    return (0, dashes) if dashes else "-"


def line_style(appearance: Appearance, marker_size: float) -> dict[str, Any]:
    """Return Matplotlib's keywords for a line with markers."""
    style = {
        "color": colour(appearance),
        "marker": appearance.marker,
        "markersize": marker_size * font_scale(),
        "markerfacecolor": (*colour(appearance), 0.45) if appearance.is_shaded else "none",
        "linestyle": dash_pattern(appearance.dashes),
    }
    return style | {"markerfacecolor": colour(appearance), "fillstyle": appearance.fill} if appearance.fill else style
