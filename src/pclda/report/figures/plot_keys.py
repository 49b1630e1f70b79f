"""Checking a scenario's looks before any replicate is run. Matplotlib is imported only for a key that needs it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from pclda.config.file import ConfigFile, Place
from pclda.errors import suggest
from pclda.report.tables.latex_math import math_as_latex
from pclda.report.text import Math, from_label, has_open_math, spans
from pclda.results.ranking import contenders
from pclda.study.scenario import Scenario

#: Of panels, side by side.
_MOST_COLUMNS = 12


def check_looks(scenario: Scenario, file: ConfigFile) -> None:
    """Raises an InputError with the key and its line in the config."""
    for place, check, value in _checks(scenario):
        try:
            check(value)
        except ValueError as error:
            raise file.error(place, str(error)) from None


def _checks(scenario: Scenario) -> Iterator[tuple[Place, Callable[[Any], None], Any]]:
    plot = ("scenarios", scenario.name, "plot")
    yield (*plot, "kind"), _check_kind, scenario
    for side in ("rows", "columns"):
        if getattr(scenario.entry.plot, side) is not None:
            yield (*plot, side), partial(_check_panels, side), scenario
    yield ("scenarios", scenario.name, "table", "spread"), _check_spread, scenario
    if scenario.entry.plot.xlabel:
        yield (*plot, "xlabel"), _check_drawn_label, scenario.entry.plot.xlabel
    if scenario.entry.plot.style:
        yield (*plot, "style"), _check_style, scenario.entry.plot.style
    for name, own in {c.variant.name: c for c in scenario.competitors if c.own_number is not None}.items():
        look = own.variant.method.style
        given = (
            ("label", check_label, own.label),
            ("color", _check_colour, look.color),
            ("marker", _check_marker, look.marker),
        )
        yield from ((("methods", name, key), check, value) for key, check, value in given if value)
    for name, metric in scenario.metrics.items():
        if metric.label_is_math:
            yield ("metrics", name, "label"), check_label, metric.label


def _check_kind(scenario: Scenario) -> None:
    kind = scenario.entry.plot.kind
    if scenario.entry.plot.rates and kind != "mean":
        raise ValueError(f"`rates` are drawn beside means; remove either it or `kind: {kind}`")
    if kind == "gap" and scenario.entry.plot.xlabel:
        raise ValueError("`gap` has no axis for `xlabel`; remove one of them")
    if kind == "gap" and len(contenders(scenario)) < 2:
        raise ValueError("`gap` compares methods, and needs two or more that are no oracles")
    if kind == "gap" and scenario.shown and not any(scenario.metrics[name].better for name in scenario.shown):
        raise ValueError("`gap` needs a metric in which lower or higher is better; add one to `plot.metrics`")
    if kind == "nested_loop":
        _check_nested_loop(scenario)


def _check_nested_loop(scenario: Scenario) -> None:
    plot = scenario.entry.plot
    looped = [key for key in scenario.swept if key not in (plot.rows, plot.columns)]
    if len(scenario.cells) < 2 or not looped:
        raise ValueError("`nested_loop` needs a swept key that is not `rows` or `columns`; give some key a list")
    if plot.x and plot.x not in looped:
        raise ValueError(f"with `nested_loop`, `x` is the innermost loop; {suggest(plot.x, looped)}")
    if plot.xlabel or plot.xscale:
        raise ValueError(f"`nested_loop` has no axis for `{'xlabel' if plot.xlabel else 'xscale'}`; remove one of them")


def _check_panels(side: str, scenario: Scenario) -> None:
    plot = scenario.entry.plot
    key = getattr(plot, side)
    if plot.kind == "gap" or plot.rates:
        other = "`rates`" if plot.rates else "`kind: gap`"
        raise ValueError(f"{other} lays out its own panels; remove either it or `{side}`")
    if key in scenario.swept_parameters and key not in scenario.swept:
        raise ValueError(f"{key!r} is a method's parameter, and all methods share each panel; make it `x`")
    if key not in scenario.swept:
        hint = suggest(key, scenario.swept) if scenario.swept else "give a list for some value of the model"
        raise ValueError(f"{key!r} is not swept; {hint}")
    if plot.x and key in (plot.x, *scenario.quantity(plot.x).follows):
        raise ValueError(f"{key!r} is on the x axis already; name another key here or in `x`")
    if plot.rows == plot.columns:
        raise ValueError(f"{key!r} is both `rows` and `columns`; remove one of them")
    count = len({repr(cell.position.get(key)) for cell in scenario.cells})
    if side == "columns" and count > _MOST_COLUMNS:
        raise ValueError(f"{key!r} has {count:,} values, and a figure at most {_MOST_COLUMNS} columns; make it `x`")


def _check_spread(scenario: Scenario) -> None:
    style = scenario.entry.table
    if style.center == "median" and style.spread not in (None, "none"):
        raise ValueError(
            f"`{style.spread}` belongs to a mean, and a median has its quartiles; remove either it or `center: median`"
        )


def _check_style(path: str) -> None:
    from pclda.report.figures.style import read_style

    read_style(path)


def check_label(label: str) -> None:
    """One that stands in the LaTeX table as well as in the figure."""
    _check_drawn_label(label)
    for span in spans(from_label(label)):
        if isinstance(span, Math):
            try:
                math_as_latex(span.source)
            except ValueError as error:
                raise ValueError(
                    f"the LaTeX table cannot have ${span.source}$: {error}; write it another way"
                ) from None


def _check_drawn_label(label: str) -> None:
    if has_open_math(label):
        raise ValueError(r"a $ opens mathematics that is never closed; for a dollar sign, write \$")
    if not label.isprintable():
        raise ValueError(r"this has a control character; put it in single quotes, since in double ones \b or \t is one")
    for span in spans(from_label(label)):
        if isinstance(span, Math):
            from matplotlib.mathtext import MathTextParser

            try:
                MathTextParser("path").parse(f"${span.source}$")
            except Exception as error:  # on some formulas its parser crashes, and raises no ValueError
                said = str(error).strip().rpartition("\n")[2].partition(": ")[2].partition("(at char")[0].strip()
                cause = said if isinstance(error, ValueError) else "write it another way"
                raise ValueError(f"Matplotlib cannot read the mathematics ${span.source}$: {cause}") from None


def _check_colour(colour: str) -> None:
    from matplotlib.colors import is_color_like

    if not is_color_like(colour):
        raise ValueError(f"{colour!r} is no colour; give a name such as black or tab:blue, or '#0072B2' in quotes")


def _check_marker(marker: str) -> None:
    from matplotlib.markers import MarkerStyle

    try:
        MarkerStyle(marker)
    except ValueError:
        raise ValueError(f"{marker!r} is no marker; choose from o s ^ v < > D d p h P X * + x") from None
