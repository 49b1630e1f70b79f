"""A model family tells the config which keys a model has, which cells a grid of them makes, and their seeds."""

import inspect
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any, ClassVar

from pclda.errors import WrongKey, suggest
from pclda.fields import SampleSizes, some, validate_key, whole
from pclda.models.labels import Labels, fixed_sizes
from pclda.study.contracts import Need, Params, Quantity
from pclda.study.plugins.loading import Reference
from pclda.study.sampling.simulation import MAX_CLASSES, SimulatedTrial
from pclda.study.seeds import seed_text

#: A grid lists the values of each key. Every combination of them is a cell.
Grid = dict[str, list[Any]]
Classes: Any = some(whole(2, MAX_CLASSES))

QUANTITIES = {
    "model": Quantity("{}", "Model"),
    "n": Quantity("n = {}", "Sample size n"),
    "p": Quantity("p = {}", "Dimension p"),
    "pi1": Quantity("π₁ = {}", "Share of class 1, π₁"),
}
CLASS_QUANTITIES = {
    "classes": Quantity("{} classes", "Number of classes"),
    "label_noise": Quantity("label noise {}", "Share of wrong training labels"),
    "class_sizes": Quantity("{} class sizes", "Class sizes"),
}

LABEL_NOISE = "The label noise is the probability that a training label is wrong."


@dataclass(frozen=True)
class Condition:
    """A condition says when a key has an effect. The values of the key are combined with those cells alone."""

    #: This text completes "this key needs …".
    needs: str
    #: It is called with the values of a cell, in which the defaults are filled in.
    holds: Callable[[Params], bool]
    #: Whether a key with one value stays in the other cells too, since their ids and random streams are named by it.
    keeps_lone_value: bool = True


TWO_CLASSES = Condition("`classes: 2`; more classes are equally likely", lambda v: v["classes"] == 2, False)


@dataclass(frozen=True)
class Point:
    """A point is one combination of a grid's values."""

    n: int
    #: The model's arguments.
    values: dict[str, Any]
    #: The point's columns in the result files, and its values as figures and tables show them.
    columns: dict[str, Any]
    coordinates: dict[str, Any]


@dataclass(frozen=True)
class ModelFamily:
    """This family suits any class that keeps the `Model` contract. Its keys are the arguments of the constructor."""

    reference: Reference
    quantities: ClassVar[Mapping[str, Quantity]] = {}
    #: The columns of cells.csv, and those that the result files have even if no grid names them.
    facts: ClassVar[tuple[str, ...]] = ("bayes_risk_x", "n_true_features")
    standing_columns: ClassVar[tuple[str, ...]] = ("n",)
    #: The keys that a grid may have besides the arguments of the constructor.
    keys_besides_arguments: ClassVar[tuple[str, ...]] = ("n",)
    trial: ClassVar[type[SimulatedTrial]] = SimulatedTrial
    #: Whether `complete` finds every mistake, so that the model need not be tried before a run.
    checks_itself: ClassVar[bool] = False
    #: These keys have an effect only in some cells.
    conditions: ClassVar[Mapping[str, Condition]] = {}
    #: In the report and in design.tex, this completes "Data were drawn from …". It may have mathematics.
    description: ClassVar[str] = ""
    #: Each of these sentences follows the description if its key differs from its default in some cell.
    explanations: ClassVar[Mapping[str, str]] = {}

    @property
    def defaults(self) -> Params:
        """Return the defaults of the keys, as far as they are known without importing a user's code."""
        return {}

    def complete(self, grid: Grid) -> Grid:
        """Return the grid with its defaults filled in, after those checks of its values that are quick."""
        if "n" not in grid:
            raise WrongKey("n", "this key is required")
        return grid | {"n": validate_key("n", SampleSizes, grid["n"])}

    def keys_without_effect(self, grid: Grid) -> list[str]:
        """Return the keys of a complete grid that change nothing in any of its cells."""
        cells = [{**self.defaults, **given} for given in _combinations(grid)]
        return [key for key, when in self.conditions.items() if key in grid and not any(map(when.holds, cells))]

    def points(self, grid: Grid, swept: Collection[str] = ()) -> Iterator[Point]:
        """Yield the cells of a complete grid. `swept` has the keys that take several values in the whole scenario."""
        dropped = {key: when for key, when in self.conditions.items() if key in swept or not when.keeps_lone_value}
        cells: dict[str, Params] = {}
        for given in _combinations(grid):
            values = {**self.defaults, **given}
            kept = {key: value for key, value in given.items() if key not in dropped or dropped[key].holds(values)}
            cells.setdefault(seed_text(kept), kept)
        return (self._point(dict(kept), grid) for kept in cells.values())

    def _point(self, given: dict[str, Any], grid: Grid) -> Point:
        return Point(given["n"], {key: value for key, value in given.items() if key != "n"}, given, given)

    def is_standing_column(self, key: str, point: Point) -> bool:
        """Return whether a key is a column of the result files even if it comes from a named model's `params`."""
        return key in self.standing_columns

    def seed_name(self, point: Point) -> str:
        """Return the text that seeds a cell. It leaves out built-in defaults, so that a new key changes no result."""
        defaults = _defaults(self.reference) if self.reference.is_built_in else {}
        chosen = {key: value for key, value in point.values.items() if key not in defaults or value != defaults[key]}
        return seed_text({"model": self._class_name, "n": point.n, "values": chosen})

    def common_seed_name(self) -> str:
        """Return the text that seeds every cell under `draws: common`."""
        return seed_text({"model": self._class_name, "draws": "common"})

    @property
    def _class_name(self) -> str:
        return self.reference.name.rpartition(":")[2]

    def offers(self, point: Point) -> set[Need]:
        """Return what a cell offers to the methods and the metrics."""
        return {Need.MODEL}

    def why_not_reduced(self, point: Point) -> str | None:
        """Return the reason why a cell cannot use `sampler: reduced`, or None if it can."""
        return "this model has no reduced sampler"

    def hidden_dimension(self, point: Point) -> int:
        """Return the number of latent variables in a row, for the estimate of a job's cost."""
        return 0

    def check_keys(self, values: Params) -> None:
        """Refuse unknown and missing keys. This imports the class, so it is called only if there are jobs to run."""
        declared = inspect.signature(self.reference.load()).parameters
        takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in declared.values())
        keys = {key: p for key, p in declared.items() if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
        if keys.pop("random_state", None) is None and not takes_any:
            raise TypeError("a model's constructor must take `random_state`, a NumPy generator")
        if "random_state" in values:
            raise WrongKey("random_state", "the study sets this in each replicate; set the study's `seed`")
        unknown = [key for key in values if key not in keys]
        if unknown and not takes_any:
            raise WrongKey(unknown[0], f"unknown key; {suggest(unknown[0], ['n', *keys])}")
        missing = [key for key, p in keys.items() if p.default is p.empty and key not in values]
        if missing:
            raise WrongKey(missing[0], "this key is required")


class BuiltInFamily(ModelFamily):
    """The factor model and the Gaussian model both have known defaults, and draw their labels in the same way."""

    @property
    def defaults(self) -> Params:
        return _defaults(self.reference)

    def complete(self, grid: Grid) -> Grid:
        grid = super().complete(grid)
        if "classes" in grid:
            grid["classes"] = validate_key("classes", Classes, grid["classes"])
        return grid

    def points(self, grid: Grid, swept: Collection[str] = ()) -> Iterator[Point]:
        for point in super().points(grid, swept):
            _check_class_sizes(point.n, {**self.defaults, **point.values})
            yield point


def _check_class_sizes(n: int, values: Params) -> None:
    """Refuse a cell whose training sample is sure to lack a class, since no method could be fitted to it."""
    if n < values["classes"]:
        raise WrongKey("n", f"n = {n} training rows cannot hold all of {values['classes']} classes")
    if values["class_sizes"] == "fixed" and isinstance(values["pi1"], float) and 0 < values["pi1"] < 1:
        sizes = fixed_sizes(n, Labels(values["classes"], values["pi1"], 0, "fixed").priors)
        if not sizes.all():
            raise WrongKey("class_sizes", f"n = {n} and pi1 = {values['pi1']} leave no row of class {sizes.argmin()}")


def _combinations(grid: Grid) -> Iterator[dict[str, Any]]:
    return (dict(zip(grid, combination, strict=True)) for combination in product(*grid.values()))


@cache
def _defaults(model: Reference) -> Params:
    parameters = inspect.signature(model.load()).parameters
    return {key: parameter.default for key, parameter in parameters.items() if parameter.default is not parameter.empty}
