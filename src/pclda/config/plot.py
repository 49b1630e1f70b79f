"""The keys under a scenario's `plot`. They change how the figure looks, and no number in it."""

from typing import Any

from pclda.fields import Names, Positive, Scale, Section, real, some, word

Kind: Any = word("mean", "box", "gap", "nested_loop")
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
    """Heading of the figure and of its section in the report."""
    x: str | None = None
    """The swept key or parameter on the x axis, or xi for the mean signal-to-noise ratio."""
    y: str | None = None
    """For a heat map, the swept key on the y axis."""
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
    """Each gets its own panels in the figure and, unless `table.metrics` is given, its own rows in the table."""
    xscale: Scale | None = None
    """By default log for values that span a factor of 20 or more."""
    yscale: Scale = "linear"
    """Applies to error rates and estimation errors, not to counts."""
    rates: Rates | None = None
    """Compare the excess risk with the theory's rate."""
    kind: Kind = "mean"
    """`mean`: means with error bars. `box`: box plots of the replicates. `gap`: distances from the best method.
    `nested_loop`: all the cells of a factorial design in one panel."""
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
    """Kinds of file to write beside the PNG and the PDF."""
