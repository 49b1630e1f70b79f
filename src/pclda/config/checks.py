"""What a scenario's keys must satisfy together. All of it is checked before any job starts."""

from pclda.cohort.splits.registry import DEFAULT_SPLITTER, SPLITTERS
from pclda.config.cells import Draft, count_cells
from pclda.config.file import ConfigFile, Place
from pclda.config.schema import Config, ScenarioEntry
from pclda.errors import suggest
from pclda.models.factor import loaded_features
from pclda.results.claims.evidence import SCENARIO_CLAIMS
from pclda.study.contracts import Need
from pclda.study.sampling.simulation import Simulation
from pclda.study.scenario import Scenario

MAX_CELLS = 10_000

_SIMULATED_ONLY = ("sampler", "draws", "n_test", "n_holdout", "n_auxiliary", "claims")
_REAL_ONLY = (*SPLITTERS, "standardize")
_THEORY = "the factor model with `noise: gaussian`, two classes and no `label_noise`"


def check_keys(config: Config, document: ConfigFile) -> None:
    """What can be told before the cells are made."""
    sizes = {name: count_cells(scenario) for name, scenario in config.scenarios.items()}
    if sum(sizes.values()) > MAX_CELLS:
        largest = max(sizes, key=sizes.__getitem__)
        cause = f"the study has {sum(sizes.values()):,} cells, {sizes[largest]:,} of them here"
        raise document.error(("scenarios", largest), f"{cause}; the limit is {MAX_CELLS:,}")
    taken = {"all"}  # the workflow's default target
    # A stored config.resolved.yaml spells out the default split in every scenario.
    defaults = {key: [value] for key, value in vars(DEFAULT_SPLITTER).items()}
    for name, scenario in config.scenarios.items():
        place = ("scenarios", name)
        if name.lower() in taken:
            raise document.error(place, "a rule has this name, or a scenario that differs only in letter case")
        taken.add(name.lower())
        if (scenario.model is None) == (scenario.datasets is None):
            raise document.error(place, "give either `model` or `datasets`")
        for key in _REAL_ONLY if scenario.model else _SIMULATED_ONLY:
            if getattr(scenario, key) not in (ScenarioEntry.model_fields[key].default, defaults.get(key)):
                raise document.error((*place, key), f"this key needs `{'datasets' if scenario.model else 'model'}`")


def check_outline(outline: Scenario, drafts: list[Draft], scenario: ScenarioEntry, document: ConfigFile) -> None:
    place = ("scenarios", outline.name)
    if scenario.sampler == "reduced" and (obstacle := why_not_reduced(outline, drafts)):
        raise document.error((*place, "sampler"), f"`reduced` is not exact here: {obstacle}")
    # A part is refused if no cell has what it needs. If some have, it is listed as not applicable in the others.
    for competitor in outline.competitors:
        variant = competitor.variant
        for need, sentence in variant.method.needs_for(variant.params).items():
            if need not in outline.offers:
                here = (*place, "methods", scenario.methods.index(variant.name))
                raise document.error(here, f"{variant.name} {sentence}")
    for name, section in (dict.fromkeys(outline.tabled, "table") | dict.fromkeys(outline.shown, "plot")).items():
        if name not in outline.asked and (unmet := outline.metrics[name].needs - outline.offers):
            cause = f"{name} needs {min(need.value for need in unmet)}, which this scenario does not have"
            raise document.error((*place, section, "metrics"), cause)
    in_theory = all(_is_in_theory(draft) for draft in drafts)
    _check_axis(outline, scenario, document, (*place, "plot", "x"))
    _check_rates(outline, scenario, in_theory, document, (*place, "plot", "rates"))
    _check_claims(outline, scenario, in_theory, document, (*place, "claims"))


def why_not_reduced(outline: Scenario, drafts: list[Draft]) -> str | None:
    for draft in drafts:
        if draft.kind and draft.point and (obstacle := draft.kind.why_not_reduced(draft.point)):
            return obstacle
    for variant in (competitor.variant for competitor in outline.competitors):
        if sentence := variant.method.needs_for(variant.params).get(Need.FEATURES):
            return f"{variant.name} {sentence}"
    for name, metric in outline.metrics.items():
        if Need.FEATURES in metric.needs:
            return f"the metric {name} needs {Need.FEATURES.value}"
    return None


def _is_in_theory(draft: Draft) -> bool:
    return Need.GAUSSIAN_FACTORS in draft.offers and not (draft.point and draft.point.values.get("label_noise"))


def _check_axis(outline: Scenario, scenario: ScenarioEntry, document: ConfigFile, place: Place) -> None:
    derived = [key for key, quantity in outline.quantities.items() if set(quantity.follows) & set(outline.swept)]
    choices = [*outline.swept, *outline.swept_parameters, *derived]
    if scenario.plot.x is not None and scenario.plot.x not in choices:
        hint = suggest(scenario.plot.x, choices) if choices else "give a list for some value of the model"
        raise document.error(place, f"{scenario.plot.x!r} is not swept; {hint}")


def _check_rates(
    outline: Scenario, scenario: ScenarioEntry, in_theory: bool, document: ConfigFile, place: Place
) -> None:
    if not scenario.plot.rates:
        return
    if scenario.plot.x not in ("n", "p", "K", "xi") or len(outline.swept) != 1 or not in_theory:
        raise document.error(place, f"this needs {_THEORY}; one swept value; and `x` set to n, p, K or xi")
    for values in (cell.source.values for cell in outline.cells if isinstance(cell.source, Simulation)):
        if values["sigma_A"] == 0 or loaded_features(values["p"], values.get("loading_share", 1)) < values["K"]:
            raise document.error(
                place, "the rates are infinite where the loadings are zero, or on fewer than K features"
            )


def _check_claims(
    outline: Scenario, scenario: ScenarioEntry, in_theory: bool, document: ConfigFile, place: Place
) -> None:
    built_in = {competitor.title for competitor in outline.competitors if competitor.own_number is None}
    for name in scenario.claims:
        if name not in SCENARIO_CLAIMS:
            raise document.error(place, f"unknown claim {name!r}; {suggest(name, SCENARIO_CLAIMS)}")
        if not in_theory:
            raise document.error(place, f"{name} needs the exact risk under the theory's conditions: {_THEORY}")
        claim = SCENARIO_CLAIMS[name]
        if not set(claim.methods) <= built_in or claim.sweep not in outline.swept:
            cause = f"{name} needs the methods {', '.join(claim.methods)}, as built in, and a sweep over {claim.sweep}"
            raise document.error(place, cause)
