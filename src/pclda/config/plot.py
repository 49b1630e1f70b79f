"""These are the keys under a scenario's `plot`. They change how the figure looks, and no number in it."""

from typing import Annotated, Any

from pydantic import AfterValidator

from pclda.fields import Names, Positive, Scale, Section, real, some, word


def _as_limits(ends: list[float | None]) -> list[float | None]:
    if len(ends) != 2 or ends == [None, None]:
        raise ValueError("give the lower and the upper end, as in [0, 0.5]; one of them may be null")
    low, high = ends
    if low is not None and high is not None and low >= high:
        raise ValueError("the first end must be below the second")
    return ends


Kind: Any = word("mean", "box", "gap", "nested_loop", "heatmap")
End: Any = real(ge=-1e100, le=1e100)
Limits: Any = Annotated[list[End | None], AfterValidator(_as_limits)]
Inches: Any = real(ge=1, le=40)
FontSize: Any = real(ge=3, le=40)
Formats: Any = some(word("png", "pdf", "svg"))


class Rates(Section):
    """Draw the theory's rate beside the excess risk, and fit a slope to the points between two values of x."""

    low: Positive | None = None
    """The least x that enters the fit."""
    high: Positive | None = None
    """The greatest x that enters the fit."""


class Plot(Section):
    """How the scenario's figure looks."""

    title: str | None = None
    """The heading of the figure and of its section in the report."""
    x: str | None = None
    """The key or the parameter on the x axis, or xi for the mean signal-to-noise ratio."""
    y: str | None = None
    """For a heat map, the swept key or parameter on the y axis."""
    versus: str | None = None
    """For a heat map, a method whose values are subtracted from those of each other method."""
    lines: str | None = None
    """A swept key whose values each get a line in the same panel."""
    curves: Names = []
    """Theoretical curves to draw: `predicted`, or names from the top-level `curves`."""
    rows: str | None = None
    """A swept key whose values each get a row of panels."""
    columns: str | None = None
    """A swept key whose values each get a column of panels."""
    xlabel: str | None = None
    """The label of the x axis, with mathematics between dollar signs."""
    metrics: Names = None
    """Each of these metrics gets its own panels and, unless `table.metrics` is given, its own rows in the table."""
    xscale: Scale | None = None
    """The scale of the x axis. By default it is log for a geometric sequence, or if the values span a factor of 20."""
    yscale: Scale = "linear"
    """The scale of the metric's axis. A count always has a linear scale."""
    ylim: Limits | None = None
    """The two ends of the metric's axis, or of a heat map's colour scale. An end that is null is automatic."""
    rates: Rates | None = None
    """Compare the excess risk with the theory's rate."""
    kind: Kind = "mean"
    """`mean`: means with error bars. `box`: box plots of the replicates. `gap`: distances from the best method.
    `nested_loop`: all the cells of a factorial design in one panel. `heatmap`: colours over `x` and `y`."""
    width: Inches | None = None
    """The figure's width in inches."""
    height: Inches | None = None
    """The figure's height in inches."""
    font_size: FontSize | None = None
    """The size of the figure's text in points."""
    style: str | None = None
    """A Matplotlib style file, relative to the config."""
    captions: bool = True
    """With false, the figure has no title and no caption, and the LaTeX table's note is only a comment."""
    formats: Formats = None
    """The formats to write beside the PNG and the PDF."""
