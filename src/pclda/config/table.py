"""The keys under a scenario's `table`. They change how the table looks, and no number in it."""

from typing import Any

from pclda.fields import Names, Section, real, whole, word

Inches: Any = real(ge=1, le=40)
Center: Any = word("mean", "median")
Spread: Any = word("sd", "se", "interval", "none")
Digits: Any = whole(0, 12)
Bold: Any = word("best", "none")


class TableStyle(Section):
    """How the scenario's table looks."""

    metrics: Names = None
    """The metrics to show. By default they are the figure's and the scenario's, and on real data each class's error."""
    columns: str | None = None
    """A swept key, of the model or of a method, whose values head the columns. The methods then go down the side."""
    center: Center = "mean"
    """`median` shows medians over the replicates, with the quartiles in brackets unless `spread` is given."""
    spread: Spread | None = None
    """What stands in brackets beside a mean: `sd` over the replicates, its standard error `se`, or a 95% `interval`.
    The default is `interval` with `folds` or `test`, and otherwise `sd`. A median takes only `se` or `none`."""
    digits: Digits | None = None
    """The number of digits after the decimal point."""
    percent: bool | None = None
    """Show shares in percent, in the table and the figure. This is the default on real data, and with `kind: gap`."""
    bold: Bold = "none"
    """`best` marks the best method, and those that a paired test at 5% cannot tell from it."""
    width: Inches = 4.8
    """The width of your text in inches. A LaTeX table with more columns than fit into it is cut into parts."""
