"""Check the keys that only a simulation has, against its cells and methods, before any job starts."""

from pclda.config.file import ConfigFile
from pclda.errors import suggest
from pclda.models.factor import loaded_features
from pclda.results.claims.evidence import SCENARIO_CLAIMS
from pclda.simulation.cells import cells_of
from pclda.study.contracts import Need
from pclda.study.scenario import Scenario

_THEORY = "the factor model with `noise: gaussian`, two classes and no `label_noise`"


def check_simulation(scenario: Scenario, file: ConfigFile) -> None:
    place = ("scenarios", scenario.name)
    obstacle = why_not_reduced(scenario) if scenario.entry.sampler == "reduced" else None
    if obstacle:
        raise file.error((*place, "sampler"), f"`reduced` is not exact here: {obstacle}")
    obstacle = _why_no_rates(scenario) if scenario.entry.plot.rates else None
    if obstacle:
        raise file.error((*place, "plot", "rates"), obstacle)
    for name in scenario.entry.claims:
        obstacle = _why_no_evidence(scenario, name)
        if obstacle:
            raise file.error((*place, "claims"), obstacle)


def why_not_reduced(scenario: Scenario) -> str | None:
    """Return the reason why the reduced sampler would change the law of the results, if there is one."""
    for cell in cells_of(scenario):
        obstacle = cell.model.family.why_not_reduced(cell.point)
        if obstacle:
            return obstacle
    for variant in scenario.cells[0].variants:
        needs = variant.method.needs_for(variant.params)
        if Need.FEATURES in needs:
            return f"{variant.name} {needs[Need.FEATURES]}"
    for name, metric in scenario.metrics.items():
        if Need.FEATURES in metric.needs:
            return f"the metric {name} needs {Need.FEATURES.value}"
    return None


def _is_in_theory(scenario: Scenario) -> bool:
    return all(Need.GAUSSIAN_FACTORS in cell.offers and not cell.values["label_noise"] for cell in scenario.cells)


def _why_no_rates(scenario: Scenario) -> str | None:
    if scenario.entry.plot.x not in ("n", "p", "K", "xi") or len(scenario.swept) != 1 or not _is_in_theory(scenario):
        return f"this needs {_THEORY}; one swept value; and `x` set to n, p, K or xi"
    for values in (cell.values for cell in scenario.cells):
        if values["sigma_A"] == 0 or loaded_features(values["p"], values["loading_share"]) < values["K"]:
            return "the rates are infinite where the loadings are zero, or on fewer than K features"
    return None


def _why_no_evidence(scenario: Scenario, name: str) -> str | None:
    if name not in SCENARIO_CLAIMS:
        return f"unknown claim {name!r}; {suggest(name, SCENARIO_CLAIMS)}"
    if not _is_in_theory(scenario):
        return f"{name} needs the exact risk under the theory's conditions: {_THEORY}"
    claim = SCENARIO_CLAIMS[name]
    built_in = {competitor.title for competitor in scenario.competitors if competitor.own_number is None}
    if not set(claim.methods) <= built_in or claim.sweep not in [*scenario.swept, None]:
        return f"{name} needs the methods {', '.join(claim.methods)}, as built in, and a sweep over {claim.sweep}"
    return None
