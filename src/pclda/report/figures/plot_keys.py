"""Check whatever could stop a scenario's figure, before any replicate is run.

Matplotlib is slow to import, so it is imported only for a key that needs it.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

from pclda.config.file import ConfigFile, Place
from pclda.errors import WrongKey, suggest
from pclda.report.figures.panel import are_numbers, in_order
from pclda.report.text import from_label, has_open_math, math_in
from pclda.results.ranking import contenders
from pclda.results.rates import BOUNDED_METRIC
from pclda.study.scenario import Scenario

_MOST_COLUMNS, _MOST_LINES = 12, 10
#: These kinds of figure have no use for these keys.
_UNUSED_KEYS = {
    "mean": ("y", "versus"),
    "box": ("y", "versus", "rates"),
    "gap": ("y", "versus", "rates", "xlabel", "rows", "columns", "lines", "curves", "ylim"),
    "nested_loop": ("y", "versus", "rates", "xlabel", "xscale", "lines"),
    "heatmap": ("rates", "lines"),
}
_BOLD_SYMBOL = re.compile(r"\\boldsymbol\s*(\{[^{}]*\})?")


def check_plot(scenario: Scenario, file: ConfigFile) -> None:
    """Raise an InputError that names the wrong key and its line in the config."""
    with file.locating_errors("scenarios", scenario.name, "plot"):
        _check_kind(scenario)
        _check_places_of_keys(scenario)
        _check_curves(scenario)
        _check_limits(scenario)
    for place, check, value in _values_for_matplotlib(scenario):
        try:
            if value:
                check(value)
        except ValueError as error:
            raise file.error(place, str(error)) from None


def _check_kind(scenario: Scenario) -> None:
    plot = scenario.entry.plot
    for key in _UNUSED_KEYS[plot.kind]:
        if getattr(plot, key):
            fix = "add `kind: heatmap`" if key in ("y", "versus") else "choose another `kind`"
            raise WrongKey(key, f"`kind: {plot.kind}` has no use for this key; remove it, or {fix}")
    for key in ("rows", "columns", "lines"):
        if plot.rates and getattr(plot, key):
            raise WrongKey(key, f"`rates` gives each method a panel; remove either it or `{key}`")
    if plot.kind == "gap" and len(contenders(scenario)) < 2:
        raise WrongKey("kind", "`gap` compares methods, and needs two or more that are not oracles")
    if plot.kind == "gap" and scenario.shown and not any(scenario.metrics[name].better for name in scenario.shown):
        raise WrongKey("kind", "`gap` needs a metric in which lower or higher is better; add one to `plot.metrics`")
    looped = [key for key in scenario.swept if key not in (plot.rows, plot.columns)]
    if plot.kind == "nested_loop" and (len(scenario.cells) < 2 or not looped):
        raise WrongKey("kind", "`nested_loop` needs a swept key that is not `rows` or `columns`; give some key a list")
    if plot.kind == "nested_loop" and plot.x and plot.x not in looped:
        raise WrongKey("x", f"with `nested_loop`, this is the innermost loop; {suggest(plot.x, looped)}")
    if plot.kind == "heatmap":
        _check_heat_map(scenario)


def _check_heat_map(scenario: Scenario) -> None:
    plot, choices = scenario.entry.plot, [*scenario.swept, *scenario.swept_parameters]
    if len(choices) < 2:
        raise WrongKey("kind", "a heat map needs two swept keys; give a list of values to each")
    if not (plot.x and plot.y):
        raise WrongKey("kind", f"a heat map needs both `x` and `y`, such as `x: {choices[0]}, y: {choices[1]}`")
    for axis, key in (("x", plot.x), ("y", plot.y)):
        _require_swept(scenario, axis, key, choices)
        values = [cell.position[key] for cell in scenario.cells if key in cell.position]
        values += [competitor.columns[key] for competitor in scenario.competitors if key in competitor.columns]
        if plot.curves and not are_numbers(values):
            raise WrongKey("curves", f"contour lines need numbers on both axes, and {key!r} has other values")
    if plot.versus is None:
        return
    if plot.versus not in scenario.entry.methods:
        raise WrongKey("versus", f"the scenario has no such method; {suggest(plot.versus, scenario.entry.methods)}")
    if len(scenario.entry.methods) < 2:
        raise WrongKey("versus", "the scenario has no other method to compare with this one")
    swept = [column for c in scenario.competitors if c.variant.name == plot.versus for column in c.columns]
    for column in swept:
        is_varied = len({repr(c.columns[column]) for c in scenario.competitors if c.variant.name == plot.versus}) > 1
        if is_varied and column not in (plot.x, plot.y):
            raise WrongKey("versus", f"{plot.versus} has several values of {column!r}; give it one, or make it an axis")


def _require_swept(scenario: Scenario, place: str, key: str, choices: list[str]) -> None:
    if key in choices:
        return
    sources = [source for source in scenario.quantity(key).follows if source in scenario.swept]
    if sources:
        raise WrongKey(place, f"{key!r} follows from {' and '.join(sources)}; name a key that has a list of values")
    hint = suggest(key, choices) if choices else "give a list for some value of the model"
    raise WrongKey(place, f"{key!r} is not swept; {hint}")


def _check_places_of_keys(scenario: Scenario) -> None:
    """Check that `y`, `rows`, `columns` and `lines` name swept keys, and that no key has two places."""
    plot = scenario.entry.plot
    taken = {plot.x: "x"}
    for place in ("y", "rows", "columns", "lines"):
        key = getattr(plot, place)
        if key is None:
            continue
        if key in taken:
            raise WrongKey(place, f"{key!r} is `{taken[key]}` already; name another key in one of them")
        taken[key] = place
        is_parameter = key in scenario.swept_parameters and key not in scenario.swept
        if is_parameter and place in ("rows", "columns"):
            raise WrongKey(place, f"{key!r} is a method's parameter, and all methods share each panel; make it `x`")
        if not is_parameter:
            _require_swept(scenario, place, key, scenario.swept)
        count = len(in_order([cell.position.get(key) for cell in scenario.cells]))
        most = {"columns": _MOST_COLUMNS, "lines": _MOST_LINES}.get(place, count)
        if count > most:
            raise WrongKey(place, f"{key!r} has {count:,} values, and a figure has at most {most} {place}; make it `x`")
        sources = {*scenario.quantity(plot.x or "").follows} & {*scenario.swept}
        if sources and plot.x not in scenario.swept and sources <= taken.keys():
            raise WrongKey(place, f"{key!r} is on the x axis already, since {plot.x} follows from it; name another key")
    left_for_axis = [key for key in (*scenario.swept, *scenario.swept_parameters) if key not in taken]
    if plot.lines and not (plot.x or left_for_axis):
        raise WrongKey("lines", f"no swept key is left for the x axis; write `x: {plot.lines}` instead")


def _check_curves(scenario: Scenario) -> None:
    shown = [BOUNDED_METRIC] if scenario.entry.plot.rates else scenario.shown or scenario.metrics
    for curve in scenario.curves:
        if not any(metric in shown for metric in curve.metrics):
            cause = f"{curve.name} is a curve of {' or '.join(curve.metrics)}, which the figure does not show"
            fix = "add that to `plot.metrics`" + ("" if curve.is_predicted_risk else ", or set the curve's `metric`")
            raise WrongKey("curves", f"{cause}; {fix}")


def _check_limits(scenario: Scenario) -> None:
    plot = scenario.entry.plot
    is_log = plot.kind != "heatmap" and (plot.yscale == "log" or plot.rates)
    if plot.ylim and is_log and any(end is not None and end <= 0 for end in plot.ylim):
        raise WrongKey("ylim", "the ends of a logarithmic axis must be above 0; write null for an automatic end")
    if plot.ylim and plot.versus and (None in plot.ylim or plot.ylim[0] != -plot.ylim[1]):
        raise WrongKey("ylim", "a scale of differences is centred at 0; give ends such as [-0.05, 0.05]")


def _values_for_matplotlib(scenario: Scenario) -> Iterator[tuple[Place, Callable[[Any], None], Any]]:
    """Yield each value that Matplotlib must be able to read, with its place in the config and its check."""
    plot, place = scenario.entry.plot, ("scenarios", scenario.name, "plot")
    yield (*place, "xlabel"), check_drawn_label, plot.xlabel
    yield (*place, "style"), _check_style, plot.style
    for name, own in {c.variant.name: c for c in scenario.competitors if c.own_number is not None}.items():
        yield ("methods", name, "label"), check_drawn_label, own.label
        yield ("methods", name, "color"), _check_colour, own.variant.method.style.color
        yield ("methods", name, "marker"), _check_marker, own.variant.method.style.marker
    for name, metric in scenario.metrics.items():
        yield ("metrics", name, "label"), check_drawn_label, metric.label_is_math and metric.label
    for curve in scenario.curves:
        yield ("curves", curve.name, "label"), check_drawn_label, curve.label
    for key, label in scenario.labels.items():
        yield ("labels", key), check_drawn_label, label


def check_drawn_label(label: str) -> None:
    """Raise a ValueError if Matplotlib cannot draw this label as it is meant."""
    if has_open_math(label):
        raise ValueError(r"a $ opens mathematics that is never closed; for a dollar sign, write \$")
    if not label.isprintable():
        raise ValueError(r"this has a control character; put it in single quotes, since in double ones \b or \t is one")
    for source in math_in(from_label(label)):
        _glyphs(source)
        # Matplotlib silently leaves a symbol in normal weight if it has an index or an accent inside the braces.
        for found in _BOLD_SYMBOL.finditer(source):
            if not found[1] or not all("Bold" in font.style_name for font, *_ in _glyphs(found[0])):
                fix = r"put only letters inside it, as in \hat{\boldsymbol{\beta}}_0"
                raise ValueError(rf"Matplotlib cannot set all of the \boldsymbol in ${source}$ in bold; {fix}")


def _glyphs(source: str) -> list[Any]:
    """Return the glyphs that Matplotlib draws for this mathematics, or raise a ValueError."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.mathtext import MathTextParser

    try:
        return list(
            MathTextParser("path").parse(f"${source}$", prop=FontProperties(math_fontfamily="dejavusans")).glyphs
        )
    except Exception as error:  # on some formulas the parser crashes, and does not raise a ValueError
        reason = str(error).strip().rpartition("\n")[2].partition(": ")[2].partition("(at char")[0].strip()
        cause = reason if isinstance(error, ValueError) else "write it another way"
        raise ValueError(f"Matplotlib cannot read the mathematics ${source}$: {cause}") from None


def _check_style(path: str) -> None:
    from pclda.report.figures.style import read_style

    read_style(path)


def _check_colour(colour: str) -> None:
    from matplotlib.colors import is_color_like

    if not is_color_like(colour):
        raise ValueError(f"{colour!r} is not a colour; give a name such as black or tab:blue, or '#0072B2' in quotes")


def _check_marker(marker: str) -> None:
    from matplotlib.markers import MarkerStyle

    try:
        MarkerStyle(marker)
    except ValueError:
        raise ValueError(f"{marker!r} is not a marker; choose from o s ^ v < > D d p h P X * + x") from None
