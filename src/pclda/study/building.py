"""Build a `Scenario` from its cells. Every kind of scenario uses this, once it has made its cells."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pclda.config.file import Place
from pclda.config.formula import is_formula, without_sign
from pclda.config.schema import ScenarioEntry
from pclda.errors import suggest
from pclda.files import digest
from pclda.study.columns import QUARTILE_COLUMNS, RESERVED_COLUMNS, free_name
from pclda.study.contracts import Need, Quantity, Variant
from pclda.study.parts import MAX_VARIANTS, Parts
from pclda.study.scenario import Cell, Competitor, Scenario, ScenarioKind
from pclda.study.seeds import seed_text
from pclda.wording import number

#: These two columns name a cell's model or data set, and so keep their names.
_NAMING_COLUMNS = ("model", "dataset")


def build_scenario(
    kind: ScenarioKind,
    name: str,
    cells: Sequence[Cell],
    parts: Parts,
    quantities: Mapping[str, Quantity],
    reserved: Collection[str] = (),
    always_computed: Collection[str] = (),
) -> Scenario:
    """Return the scenario with these cells, each of which has all its values in `position` so far.

    `reserved` are the columns that the result files of this kind have besides the usual ones. The metrics in
    `always_computed` are computed even if the scenario does not list them.
    """
    entry, place = parts.scenario_entry(name), ("scenarios", name)
    asked = _metric_names(entry.metrics, parts, (*place, "metrics"))
    shown = _metric_names(entry.plot.metrics or [], parts, (*place, "plot", "metrics"))
    tabled = _metric_names(entry.table.metrics or [], parts, (*place, "table", "metrics"))
    wanted = {*asked, *shown, *tabled, *always_computed}
    metrics = {key: metric for key, metric in parts.metrics.items() if metric.when != "asked" or key in wanted}
    taken = {*RESERVED_COLUMNS, *QUARTILE_COLUMNS, *reserved, *metrics}
    cells, fixed = _compare_cells(cells, taken)
    competitors = _competitors(entry, taken | set(cells[0].columns), parts, place)
    scenario = Scenario(
        name=name,
        kind=kind,
        entry=entry,
        seed=parts.config.seed,
        replicates=entry.replicates or parts.config.replicates,
        cells=[replace(cell, variants=variants_in(cell, competitors, parts)) for cell in cells],
        competitors=competitors,
        metrics=metrics,
        asked=asked,
        shown=shown,
        tabled=tabled,
        curves=[parts.find("curves", curve, (*place, "plot", "curves")) for curve in entry.plot.curves],
        fixed=fixed,
        quantities=quantities,
        labels=parts.config.labels,
    )
    _check_needs(scenario, parts)
    return scenario


def cell_id(columns: Mapping[str, Any]) -> str:
    """Return a short name for a cell, which follows from its values alone."""
    return "c" + digest(seed_text({key: value for key, value in columns.items() if value is not None}))[:11]


def variants_in(cell: Cell, competitors: list[Competitor], parts: Parts) -> tuple[Variant, ...]:
    """Return the competitors' variants, with the formulas in their parameters computed for this cell."""
    where = in_the_cell(cell.position)
    return tuple(parts.computed_variant(competitor.variant, cell.values, where) for competitor in competitors)


def in_the_cell(values: Mapping[str, Any]) -> str:
    """Return the words that name a cell at the end of an error."""
    setting = ", ".join(f"{key} = {number(value)}" for key, value in values.items())
    return f" (in the cell {setting})" if setting else ""


def check_x_axis(scenario: Scenario, parts: Parts) -> None:
    """Refuse a `plot.x` that does not vary."""
    swept, x = scenario.swept, scenario.entry.plot.x
    derived = [key for key, quantity in scenario.quantities.items() if set(quantity.follows) & set(swept)]
    choices = [*swept, *scenario.swept_parameters, *derived]
    if x is not None and x not in choices:
        hint = suggest(x, choices) if choices else "give a list for some value of the model"
        raise parts.file.error(("scenarios", scenario.name, "plot", "x"), f"{x!r} is not swept; {hint}")


def _metric_names(names: list[str], parts: Parts, place: Place) -> list[str]:
    return list(dict.fromkeys(parts.metric_name(name, (*place, at)) for at, name in enumerate(names)))


def _compare_cells(cells: Sequence[Cell], taken: set[str]) -> tuple[list[Cell], dict[str, Any]]:
    """Return the distinct cells, with only the keys that vary in `position`, and the values that they all share."""
    keys = dict.fromkeys(key for cell in cells for key in cell.position)
    # A data set names its rows and its panels even if it is the only one.
    swept = [key for key in keys if key == "dataset" or len({repr(cell.position.get(key)) for cell in cells}) > 1]
    column_of = {key: key if key in _NAMING_COLUMNS else free_name(key, taken, "model") for key in cells[0].columns}
    distinct: dict[str, Cell] = {}
    for cell in cells:
        distinct.setdefault(cell_id(cell.columns), cell)
    # A kind may propose a shorter id, which is used unless two cells propose the same one.
    proposed = Counter(cell.id for cell in distinct.values())
    compared = []
    for full_id, cell in distinct.items():
        columns = {column_of[key]: value for key, value in cell.columns.items()}
        compared.append(
            replace(
                cell,
                id=cell.id if cell.id and proposed[cell.id] == 1 else full_id,
                columns=columns,
                position={key: cell.position[key] for key in swept if key in cell.position},
                values={**columns, **cell.values} | {key: value for key, value in columns.items() if value is not None},
            )
        )
    return compared, {key: cells[0].position[key] for key in keys if key not in swept}


def _competitors(entry: ScenarioEntry, taken: set[str], parts: Parts, place: Place) -> list[Competitor]:
    variants: list[Variant] = []
    for at, name in enumerate(entry.methods):
        variants += parts.find("methods", name, (*place, "methods", at))
    if len(variants) > MAX_VARIANTS:
        cause = f"with their sweeps these are {len(variants):,} methods; the limit is {MAX_VARIANTS}"
        raise parts.file.error((*place, "methods"), cause)
    competitors: list[Competitor] = []
    for variant in variants:
        title = _title(variant, partial(number, digits=15))
        if any(title == earlier.title for earlier in competitors):  # as with the values 1 and 1.0
            title = _title(variant, lambda value: f"{value!r} ({type(value).__name__})")
        columns = {free_name(key, taken, "method"): without_sign(value) for key, value in variant.swept.items()}
        needs_model = Need.MODEL in variant.method.needs_for(variant.params)
        competitor = Competitor(variant, title, columns, is_oracle=needs_model, base=variant.name)
        own = parts.config.methods.get(variant.name)
        if own:
            code = own.estimator or own.r
            competitor = replace(
                competitor,
                label=own.label,
                own_number=list(parts.config.methods).index(variant.name),
                is_oracle=needs_model or own.oracle,
                base=own.base,
                code=code and Path(code).name,
                description=own.description,
            )
        competitors.append(competitor)
    return competitors


def _title(variant: Variant, write: Callable[[Any], str]) -> str:
    values = {key: without_sign(value) if is_formula(value) else write(value) for key, value in variant.swept.items()}
    return ", ".join([variant.name, *(f"{key} = {value}" for key, value in values.items())])


def _check_needs(scenario: Scenario, parts: Parts) -> None:
    """Refuse a method or a metric if no cell has what it needs. If some cells do, it is left out of the others."""
    place = ("scenarios", scenario.name)
    offered = scenario.offers | {Need.FEATURES}  # only the reduced sampler lacks those, and it has its own check
    for variant in scenario.cells[0].variants:
        for need, sentence in variant.method.needs_for(variant.params).items():
            if need not in offered:
                here = (*place, "methods", scenario.entry.methods.index(variant.name))
                raise parts.file.error(here, f"{variant.name} {sentence}")
    for name, section in (dict.fromkeys(scenario.tabled, "table") | dict.fromkeys(scenario.shown, "plot")).items():
        unmet = scenario.metrics[name].needs - offered
        if unmet and name not in scenario.asked:
            cause = f"{name} needs {min(need.value for need in unmet)}, which this scenario does not have"
            raise parts.file.error((*place, section, "metrics"), cause)
