"""The sentences on a simulation's models and their grids."""

import math
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from pclda.report.page.prose import alternatives, listing, sentence, value_in_words
from pclda.report.text import Text, from_label
from pclda.simulation.report import ModelGrid

_MODELS = {
    "factor": (
        r"Bing and Wegkamp's latent factor model $X = AZ + W$, in which the $K$ factors $Z$ are normal within each "
        r"class, their class means lie at a squared distance $\eta$, the loadings in $A$ are drawn anew in each "
        r"replicate from $N(0, \sigma_A^2)$, and the noise $W$ has unit variances"
    ),
    "gaussian": (
        r"a Gaussian model, in which the classes share a covariance matrix $\Sigma$ with unit variances, the first "
        r"class has mean zero, and a signal vector $v$ sets the others apart"
    ),
}
_CORRELATED = (
    r"Autoregressive covariances give the factors, and the entries of the noise, the correlations $({-0.5})^{|i-j|}$; "
    "the factors' variances are then drawn uniformly between 1 and 3."
)
_MANY_CLASSES = {
    "factor": r"With more than two classes, their means are the corners of a regular simplex in the first factors.",
    "gaussian": (
        "With more than two classes, each class after the second has $v$ moved along the features by its length once "
        "more, so that no two classes share a non-zero entry."
    ),
}
#: Each of these is told if all its <keys> are there, and no earlier one has told any of them.
_SIZES = (
    "$n$ = <n> training samples",
    "$p$ = <p> features",
    "$K$ = <K> factors",
    r"$\eta$ = <eta>",
    r"$\sigma_A$ = <sigma_A>",
    r"$\sigma_A\,p^{1/2}$ = <loading_norm>",
)
_STRUCTURE = (
    r"<classes> classes (equally likely, except that two have $\pi_1$ = <pi1>)",
    "<classes> equally likely classes",
    r"two classes with $\pi_1$ = <pi1>",
    "<class_sizes> class sizes",
    "training labels that are wrong with probability <label_noise>",
    "loadings on a share <loading_share> of the features",
    "<covariance>",
    "<noise> noise (<noise_df> degrees of freedom for $t$)",
    "<noise> noise",
    "<noise_df> degrees of freedom for $t$",
    r"<correlation> (with $\rho$ = <rho> and blocks of <block_size> features)",
    r"<correlation> with $\rho$ = <rho>",
    "<correlation>",
    r"$\rho$ = <rho>",
    "blocks of <block_size> features",
    "a mean difference <signal_on> where $v$ has <nonzero> non-zero entries of size <size>",
    "a mean difference <signal_on> where $v$ is <leading> followed by zeros",
    "a mean difference <signal_on>",
    "<nonzero> non-zero entries of size <size> in $v$",
    "<nonzero> non-zero entries in $v$",
    "entries of size <size> in $v$",
    "$v$ = <leading> followed by zeros",
)
_KEY = re.compile(r"<(\w+)>")
_WORDS = {
    "covariance": {"identity": "identity covariances", "correlated": "autoregressive covariances"},
    "classes": {"2": "two", "3": "three", "4": "four", "5": "five"},
    "noise": {"gaussian": "Gaussian", "rademacher": "Rademacher", "student_t": "Student's $t$"},
    "correlation": {
        "identity": "no correlation",
        "ar1": r"correlations $\rho^{|i-j|}$",
        "equal": "equal correlations",
        "block": "equal correlations within blocks",
    },
    "signal_on": {"mean": "$v$", "beta": r"$\Sigma v$"},
}
#: Values that go without saying, if no cell has another.
_UNSAID = {"loading_share": 1, "label_noise": 0, "class_sizes": "random"}

Values = dict[str, list[Any]]


def model_sentences(grids: list[ModelGrid]) -> Iterator[Text]:
    """For each kind of model: what it is, what its grids share, and then each grid."""
    kinds = {(grid.model.base, grid.model.code): grid.model for grid in grids}.values()
    for at, definition in enumerate(kinds):
        own = [grid for grid in grids if (grid.model.base, grid.model.code) == (definition.base, definition.code)]
        model: Text = f"the model {definition.base or definition.code}"
        if definition.base in _MODELS:
            model = from_label(_MODELS[definition.base])
        yield sentence("Further data" if at else "Data", " were drawn from ", model)
        yield from _grid_sentences(own)
        if definition.base and any(point.get("covariance") == "correlated" for grid in own for point in grid.points):
            yield from_label(_CORRELATED)
        if definition.base in _MANY_CLASSES and any(p.get("classes", 2) > 2 for grid in own for p in grid.points):
            yield from_label(_MANY_CLASSES[definition.base])


def _grid_sentences(grids: list[ModelGrid]) -> Iterator[Text]:
    values, is_built_in = list(map(_values, grids)), bool(grids[0].model.base)
    if len(grids) == 1:
        opening = f"For “{_own_name(grids[0])}” we took " if _own_name(grids[0]) else "We took "
        sizes, structure = _phrases(values[0], is_built_in)
        yield sentence(opening, listing(sizes))
        yield sentence("The model had ", listing(structure)) if structure else ""
        yield sentence("These lists were crossed", crossing) if (crossing := _crossing(grids[0], values[0])) else ""
        return
    shared = {key: own for key, own in values[0].items() if all(other.get(key) == own for other in values)}
    if is_built_in and any("pi1" in own for own in values) and not shared.keys() >= {"classes", "pi1"}:
        shared = {key: own for key, own in shared.items() if key not in ("classes", "pi1")}  # they are told together
    if shared:
        yield sentence(
            "Both" if len(grids) == 2 else f"All {len(grids)}",
            " designs had ",
            listing(chain(*_phrases(shared, is_built_in))),
        )
    for at, (grid, own) in enumerate(zip(grids, values, strict=True), start=1):
        name = f"“{_own_name(grid)}”" if _own_name(grid) else f"Design {at}"
        rest = listing(chain(*_phrases({key: own[key] for key in own if key not in shared}, is_built_in)))
        crossing = _crossing(grid, own)
        yield sentence(name, " had ", rest or "nothing further", f", crossed{crossing}" if crossing else "")


def _own_name(grid: ModelGrid) -> str:
    return "" if grid.model.name == grid.model.base else grid.model.name


def _values(grid: ModelGrid) -> Values:
    """By key, its distinct values in the cells to which it applies."""
    found: dict[str, dict[str, Any]] = {}
    for point in grid.points:
        for key, value in (_as_told(point) if grid.model.base else point).items():
            found.setdefault(key, {}).setdefault(value_in_words(value), value)
    values = {key: list(distinct.values()) for key, distinct in found.items()}
    return {key: own for key, own in values.items() if not (grid.model.base and own == [_UNSAID.get(key)])}


def _as_told(point: dict[str, Any]) -> dict[str, Any]:
    """A built-in model's values. A list under `size` is the signal itself, and `loading_norm` stands for `sigma_A`."""
    values = {"leading" if key == "size" and isinstance(v, list | tuple) else key: v for key, v in point.items()}
    if values.get("correlation") == "identity":
        values["signal_on"] = "mean"  # Σv is v
    return {key: value for key, value in values.items() if key != "sigma_A" or "loading_norm" not in values}


def _phrases(values: Values, is_built_in: bool) -> tuple[list[Text], list[Text]]:
    """Those on the sizes, with any keys that have no phrase of their own, and those on the structure."""
    left = dict(values)
    if is_built_in and left.get("pi1") == [0.5] and "classes" in left:
        del left["pi1"]
    elif is_built_in and left.get("classes") == [2] and "pi1" in left:
        del left["classes"]

    def words(match: re.Match[str]) -> str:
        return alternatives(_WORDS.get(match[1], {}).get(str(value), value) for value in left.pop(match[1]))

    def told(templates: tuple[str, ...]) -> list[Text]:
        return [from_label(_KEY.sub(words, one)) for one in templates if left.keys() >= set(_KEY.findall(one))]

    sizes, structure = (told(_SIZES), told(_STRUCTURE)) if is_built_in else (told(_SIZES[:1]), [])
    return [*sizes, *(f"{key} = {alternatives(own)}" for key, own in left.items())], structure


def _crossing(grid: ModelGrid, values: Values) -> str:
    """How many cells the lists give, if there are several lists."""
    lengths = [len(own) for own in values.values() if len(own) > 1]
    if len(lengths) < 2:
        return ""
    where = "" if math.prod(lengths) == len(grid.points) else " wherever they have an effect"
    return f"{where}, which gives {len(grid.points):,} settings"
