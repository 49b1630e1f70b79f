"""A scenario's keys as an outline: its cells, its competitors and its metrics."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import Any

from pclda.cohort.splits.trial import Resampling
from pclda.config.cells import Draft
from pclda.config.file import ConfigFile, Place
from pclda.config.parts import MAX_VARIANTS, Parts
from pclda.config.schema import Config
from pclda.files import digest
from pclda.study.contracts import Need, Variant
from pclda.study.sampling.family import QUANTITIES
from pclda.study.scenario import COHORT_COLUMNS, QUARTILE_COLUMNS, RESERVED_COLUMNS, Cell, Competitor, Scenario
from pclda.study.seeds import seed_text
from pclda.wording import number


def outline_of(name: str, drafts: list[Draft], config: Config, parts: Parts, document: ConfigFile) -> Scenario:
    scenario, place = config.scenarios[name], ("scenarios", name)
    asked = _metric_names(scenario.metrics, parts, (*place, "metrics"))
    shown = _metric_names(scenario.plot.metrics or [], parts, (*place, "plot", "metrics"))
    tabled = _metric_names(scenario.table.metrics or [], parts, (*place, "table", "metrics"))
    metrics = {key: m for key, m in parts.metrics.items() if m.when != "asked" or key in asked + shown + tabled}
    taken = {*RESERVED_COLUMNS, *QUARTILE_COLUMNS, *(() if scenario.model else COHORT_COLUMNS), *metrics}
    cells, fixed = _cells(drafts, taken)
    competitors = _competitors(scenario.methods, taken | set(cells[0].columns), config, parts, document, place)
    kinds = list(dict.fromkeys(draft.kind for draft in drafts if draft.kind))
    source = drafts[0].source
    fits_once = isinstance(source, Resampling) and source.splitter.fits_once
    return Scenario(
        name=name,
        cells=cells,
        competitors=competitors,
        metrics=metrics,
        asked=asked,
        shown=shown,
        tabled=tabled,
        replicates=1 if fits_once else scenario.replicates or config.replicates,
        fixed=fixed,
        quantities=QUANTITIES | {key: value for kind in kinds for key, value in kind.quantities.items()},
        facts=tuple(dict.fromkeys(fact for kind in sorted(kinds, key=lambda k: -len(k.facts)) for fact in kind.facts)),
        has_common_draws=scenario.draws == "common",
    )


def _metric_names(names: list[str], parts: Parts, place: Place) -> list[str]:
    """As the results spell them. Letter case does not count."""
    spelling = {known.lower(): known for known in parts.metrics}
    spelt = [name if name in parts.metrics else spelling.get(name.lower(), name) for name in names]
    for position, name in enumerate(spelt):
        parts.find("metrics", name, (*place, position))
    return list(dict.fromkeys(spelt))


def _cells(drafts: list[Draft], taken: set[str]) -> tuple[list[Cell], dict[str, Any]]:
    """The cells, and the coordinates that they all share."""
    leading = ["model", *(key for draft in drafts if draft.kind for key in draft.kind.standing_columns)]
    present = dict.fromkeys(key for draft in drafts for key in draft.columns)
    keys = list(dict.fromkeys([*(key for key in leading if key in present), *present]))
    renamed = {key: key if key in ("model", "dataset") else _free_name(key, taken, "model") for key in keys}
    coordinates = dict.fromkeys(key for draft in drafts for key in draft.coordinates)
    varying = [key for key in coordinates if len({repr(draft.coordinates.get(key)) for draft in drafts}) > 1]
    if "dataset" in coordinates:  # even one data set names its rows and panels
        varying = list(dict.fromkeys(["dataset", *varying]))
    cells: dict[str, Cell] = {}
    for draft in drafts:
        columns = {renamed[key]: draft.columns.get(key) for key in keys}
        position = {key: draft.coordinates[key] for key in varying if key in draft.coordinates}
        identity = "c" + digest(seed_text({k: v for k, v in draft.columns.items() if v is not None}))[:11]
        hidden = draft.kind.hidden_dimension(draft.point) if draft.kind and draft.point else 0
        values = columns | _unstated_values(draft) | {key: value for key, value in columns.items() if value is not None}
        cell = Cell(identity, columns, position, draft.source, frozenset(draft.offers), hidden, values)
        cells.setdefault(identity, cell)
    return list(cells.values()), {key: drafts[0].coordinates[key] for key in coordinates if key not in varying}


def _unstated_values(draft: Draft) -> dict[str, Any]:
    if isinstance(draft.source, Resampling):
        return vars(draft.source.splitter)
    assert draft.kind and draft.point
    values = {**draft.kind.defaults, **draft.point.values}
    return {key: value for key, value in values.items() if key != "random_state"} | {"model": draft.model}


def _competitors(
    names: list[str], taken: set[str], config: Config, parts: Parts, document: ConfigFile, place: Place
) -> list[Competitor]:
    variants: list[Variant] = [
        variant for at, name in enumerate(names) for variant in parts.find("methods", name, (*place, "methods", at))
    ]
    if len(variants) > MAX_VARIANTS:
        cause = f"with their sweeps these are {len(variants):,} methods; the limit is {MAX_VARIANTS}"
        raise document.error((*place, "methods"), cause)
    competitors: list[Competitor] = []
    for variant in variants:
        entry = config.methods.get(variant.name)
        title = _title(variant, partial(number, digits=15))
        if any(title == earlier.title for earlier in competitors):  # as 1 and 1.0 would be
            title = _title(variant, lambda value: f"{value!r} ({type(value).__name__})")
        columns = {_free_name(key, taken, "method"): value for key, value in variant.swept.items()}
        is_oracle = bool(entry and entry.oracle) or Need.MODEL in variant.method.needs_for(variant.params)
        competitor = Competitor(variant, title, columns, is_oracle=is_oracle)
        if entry:
            competitor = replace(competitor, label=entry.label, own_number=list(config.methods).index(variant.name))
        competitors.append(competitor)
    return competitors


def _title(variant: Variant, write: Callable[[Any], str]) -> str:
    return ", ".join([variant.name, *(f"{key} = {write(value)}" for key, value in variant.swept.items())])


def _free_name(key: str, taken: Collection[str], owner: str) -> str:
    """A key such as `sd` gets the column `model_sd`, since the results have an `sd` of their own."""
    return f"{owner}_{key}" if key in taken else key
