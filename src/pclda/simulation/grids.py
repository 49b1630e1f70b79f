"""Turn a grid with formulas into plain grids, which are exactly those that a user could have typed by hand."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from pclda.config.file import Place
from pclda.config.formula import as_typed, formulas_in, hint_for_missing_sign, names_in, resolve
from pclda.config.schema import SAMPLE_SIZES, ScenarioEntry
from pclda.study.building import in_the_cell
from pclda.study.parts import NamedModel, Parts
from pclda.study.sampling.family import Grid
from pclda.study.seeds import distinct
from pclda.study.signature import arguments_of


@dataclass(frozen=True)
class PlainGrid:
    """Cells of one model, with no formula left in their values."""

    model: NamedModel
    #: Where the config has the grid.
    place: Place
    #: The values of the model's keys. `given` names those that come from the scenario, and not from `params`.
    values: Grid
    given: Collection[str]
    #: The keys that the model does not take, such as `gamma`. Each has one value here.
    own_keys: Mapping[str, Any] = field(default_factory=dict)
    #: The keys whose values were computed, each with its formula.
    formulas: Mapping[str, Any] = field(default_factory=dict)
    #: The keys for which the config's grid lists several values.
    with_list: Collection[str] = ()
    #: The words that name these cells at the end of an error.
    where: str = ""

    def locating_errors(self, parts: Parts) -> AbstractContextManager[None]:
        """Give an error about a key the line of that key, which may stand under the model's `params`."""
        in_params = {key: ("models", self.model.name, "params") for key in self.values if key not in self.given}
        hint = hint_for_missing_sign(self.values, [*self.values, *self.own_keys])
        return parts.file.locating_errors(*self.place, elsewhere=in_params, ending=self.where + hint)


def plain_grids(grid: Grid, model: NamedModel, entry: ScenarioEntry, parts: Parts, place: Place) -> Iterator[PlainGrid]:
    """Yield a grid for each combination of the formulas, the keys that they use, and the scenario's own keys."""
    given = {key: distinct(values) for key, values in grid.items() if key != "use"}
    typed = given | {key: [value] for key, value in model.params.items() if key not in given}
    with_formula = [key for key, values in typed.items() if formulas_in(values)]
    own = _own_keys(typed, model, entry, parts)
    for key in own:
        if key in model.family.facts:
            raise parts.file.error((*place, key), "the results have a column of this name; give your key another")
        if key in SAMPLE_SIZES:
            cause = f"this is a key of the scenario. To sweep it, call it `m` here, and give the scenario `{key}: =m`"
            raise parts.file.error((*place, key), cause)
    crossed = [key for key in typed if key in {*with_formula, *own, *names_in(typed)}]
    whole_keys = whole_keys_of(model) if with_formula else []
    with_list = [key for key, values in typed.items() if len(values) > 1]
    for combination in product(*(typed[key] for key in crossed)):
        chosen = dict(zip(crossed, combination, strict=True))
        free = {key: value for key, value in chosen.items() if not formulas_in(value)}
        with PlainGrid(model, place, typed, given, where=in_the_cell(free)).locating_errors(parts):
            # The keys that are not crossed are there only so that an unknown name gets a suggestion.
            results = resolve(dict.fromkeys(typed) | chosen, whole_keys)
        results = {key: free[key] if key in free else as_typed(results[key]) for key in crossed}
        yield PlainGrid(
            model,
            place,
            values={key: [results[key]] if key in results else typed[key] for key in typed if key not in own},
            given=list(given),
            own_keys={key: results[key] for key in own},
            formulas={key: value for key, value in chosen.items() if key not in free},
            with_list=with_list,
            where=in_the_cell(results),
        )


def whole_keys_of(model: NamedModel) -> list[str]:
    """Return the keys that take whole numbers. A user's class marks them with the annotation `int`."""
    return ["n", "p", *arguments_of(model.family.reference).whole]


def _own_keys(grid: Grid, model: NamedModel, entry: ScenarioEntry, parts: Parts) -> list[str]:
    """Return the keys that the model does not take, and that a formula, a curve or the figure uses.

    Any other key stays with the model, which refuses it if it is unknown. So a mistyped key never passes silently.
    """
    params = [dict(variant.params) for name in entry.methods for variant in parts.methods.get(name, [])]
    used = set(names_in([grid, params, [getattr(entry, size) for size in SAMPLE_SIZES]]))
    if len(entry.model or []) > 1:
        # A key that only labels the grids of a union. With a list of values, it would make equal cells.
        plot = entry.plot
        shown = [plot.x, plot.y, plot.lines, plot.rows, plot.columns, entry.table.columns]
        used |= {key for key, values in grid.items() if key in shown and len(values) == 1}
    curves = [parts.curves[name] for name in entry.plot.curves if name in parts.curves]
    if not used and all(curve.is_predicted_risk for curve in curves):
        return []  # so most scenarios never import the model's class
    arguments = arguments_of(model.family.reference)
    known = {*arguments.names, *model.family.keys_besides_arguments}
    # With `sigma_a` for `sigma_A`, the model would silently keep its default.
    left_out = {key.lower() for key in known if key not in grid}
    unknown = [] if arguments.takes_any else [key for key in grid if key not in known and key.lower() not in left_out]
    return [key for key in unknown if key in used or any(key in curve.needs() for curve in curves)]
