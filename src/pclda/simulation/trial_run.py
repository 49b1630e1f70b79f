"""Try a scenario's models before the run, so that a fault shows at once and with its line in the config."""

import warnings
from collections.abc import Iterator

from pclda.config.formula import hint_for_missing_sign
from pclda.errors import InputError
from pclda.simulation.cells import SimulatedCell, cells_of
from pclda.study.parts import Parts
from pclda.study.sampling import model_checks
from pclda.study.scenario import Scenario
from pclda.study.seeds import seed_text

#: At most this many cells of each model are tried. A fault in a later cell is reported by its job.
_MOST_CELLS = 50
#: For each key that gives the size of a further sample: the purpose of that sample, and which methods use it.
_FURTHER_SAMPLES = {
    "n_holdout": ("holdout", "the hold-out sample, such as GLS-Plugin, `cv: holdout`, or a `fit` with `X_holdout`"),
    "n_auxiliary": ("auxiliary", "the unlabelled sample, such as PCLDA-split, or a `fit` with `X_unlabeled`"),
}


def faults_of_models(scenario: Scenario, parts: Parts) -> Iterator[str]:
    """Yield the first fault of each of the scenario's models."""
    by_model: dict[str, list[SimulatedCell]] = {}
    for cell in cells_of(scenario):
        if not cell.model.family.checks_itself:
            by_model.setdefault(cell.model.name, []).append(cell)
    for cells in by_model.values():
        try:
            _try_model(cells, scenario.seed, parts)
        except InputError as fault:
            yield str(fault)


def unused_samples(scenario: Scenario, parts: Parts) -> Iterator[str]:
    """Yield a message for each sample size that the scenario sets, and that none of its methods uses."""
    for key, (purpose, use) in _FURTHER_SAMPLES.items():
        variants = scenario.cells[0].variants
        if getattr(scenario.entry, key) and not any(model_checks.may_draw(variant, purpose) for variant in variants):
            cause = f"this key needs a method that uses {use}. It changes nothing here, so remove it"
            yield str(parts.file.error(("scenarios", scenario.name, key), cause))


def _try_model(cells: list[SimulatedCell], seed: int, parts: Parts) -> None:
    model = cells[0].model
    with parts.trying_code(("models", model.name, "generator")):
        model.family.reference.load()
    for cell in (cells if model.family.reference.is_built_in else _with_new_values(cells))[:_MOST_CELLS]:
        with parts.trying_code(cell.grid.place), cell.grid.locating_errors(parts):
            model.family.check_keys(cell.source.values)
        ending = cell.grid.where + hint_for_missing_sign(cell.source.values, cell.values)
        with parts.trying_code(cell.grid.place, ending), warnings.catch_warnings(action="ignore"):
            model_checks.check_model(cell.source, seed)  # its warnings are left to the jobs, which record them


def _with_new_values(cells: list[SimulatedCell]) -> list[SimulatedCell]:
    """Return the cells in which some key takes a value for the first time.

    The key p does not count, because a larger p seldom runs other code, and costs more.
    """
    seen: set[str] = set()
    chosen: list[SimulatedCell] = []
    for cell in cells:
        values = {seed_text({key: value}) for key, value in cell.source.values.items() if key != "p"}
        if not chosen or values - seen:
            chosen.append(cell)
            seen |= values
    return chosen
