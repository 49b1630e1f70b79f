"""Trying users' code before a run. It has to be imported, which is slow, so this is done only where jobs are due."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from pclda.config.cells import Draft
from pclda.config.file import Place
from pclda.errors import InputError, WrongKey, exhaustion, one_line
from pclda.pipeline.study import Study
from pclda.study.plugins.loading import place_in_own_code
from pclda.study.sampling import probes
from pclda.study.sampling.simulation import Simulation
from pclda.study.seeds import seed_text

#: Of each model in a scenario. A fault in a later cell is reported by its job.
_CELLS = 50
#: The keys that give the size of a further sample: its purpose, and who would use it.
_SAMPLE_SIZES = {
    "n_holdout": ("holdout", "the hold-out sample, such as GLS-Plugin, `cv: holdout`, or a `fit` with `X_holdout`"),
    "n_auxiliary": ("auxiliary", "the unlabelled sample, such as PCLDA-split, or a `fit` with `X_unlabeled`"),
}

_Cells = list[tuple[Draft, Simulation]]


def rehearse(settings: Study, scenarios: Iterable[str]) -> None:
    outlines = [settings.outlines[name] for name in scenarios]
    rehearse_methods(settings, dict.fromkeys(c.variant.name for outline in outlines for c in outline.competitors))
    for name, metric in {name: metric for outline in outlines for name, metric in outline.metrics.items()}.items():
        if metric.check:
            with _blaming(settings, ("metrics", name, "scorer")):
                metric.check()
    faults = [fault for outline in outlines for fault in _faults_of_models(settings, outline.name)]
    faults += [fault for outline in outlines for fault in _unused_samples(settings, outline.name)]
    if faults:
        raise InputError("\n".join(dict.fromkeys(map(str, faults))))


def rehearse_methods(settings: Study, names: Iterable[str]) -> None:
    for variant in (variant for name in names for variant in settings.parts.methods[name]):
        if variant.method.environment and variant.method.check:
            key = "r" if settings.config.methods[variant.name].r else "estimator"
            with _blaming(settings, ("methods", variant.name, key)):
                variant.method.check(variant.params)


def _faults_of_models(settings: Study, scenario: str) -> Iterator[InputError]:
    """The first fault of each of the scenario's models."""
    by_model: dict[str, _Cells] = {}
    for draft in settings.drafts[scenario]:
        if draft.model and draft.kind and isinstance(draft.source, Simulation) and not draft.kind.checks_itself:
            by_model.setdefault(draft.model, []).append((draft, draft.source))
    for name, cells in by_model.items():
        try:
            _rehearse_model(settings, name, cells)
        except InputError as fault:
            yield fault


def _rehearse_model(settings: Study, name: str, cells: _Cells) -> None:
    model = settings.parts.models[name]
    with _blaming(settings, ("models", name, "generator")):
        model.kind.reference.load()
    for draft, simulation in (cells if model.kind.reference.is_built_in else _covering(cells))[:_CELLS]:
        elsewhere = dict.fromkeys(model.params.keys() - draft.columns.keys(), ("models", name, "params"))
        with _blaming(settings, draft.place), settings.document.blaming(*draft.place, elsewhere=elsewhere):
            model.kind.check_keys(simulation.values)
        with _blaming(settings, draft.place), warnings.catch_warnings(action="ignore"):  # the jobs record them
            probes.check_model(simulation, settings.config.seed)


def _covering(cells: _Cells) -> _Cells:
    """Those in which some key takes a value for the first time. A larger p seldom runs other code, and costs more."""
    seen: set[str] = set()
    chosen: _Cells = []
    for draft, simulation in cells:
        values = {seed_text({key: value}) for key, value in simulation.values.items() if key != "p"}
        if not chosen or values - seen:
            chosen.append((draft, simulation))
            seen |= values
    return chosen


def _unused_samples(settings: Study, scenario: str) -> Iterator[InputError]:
    variants = [competitor.variant for competitor in settings.outlines[scenario].competitors]
    for key, (purpose, use) in _SAMPLE_SIZES.items():
        if getattr(settings.config.scenarios[scenario], key) and not any(probes.may_draw(v, purpose) for v in variants):
            cause = f"this key needs a method that uses {use}. It changes nothing here, so remove it"
            yield settings.document.error(("scenarios", scenario, key), cause)


@contextmanager
def _blaming(settings: Study, place: Place) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        if isinstance(error, InputError) and str(error).startswith(settings.document.name):
            raise
        hint = " (code in your own file is written file.py:Name)" if isinstance(error, ImportError) else ""
        cause = (
            str(error)
            if isinstance(error, InputError | WrongKey)
            else f"it cannot be built: {one_line(error)}{place_in_own_code(error)}"
        )
        raise exhaustion(error) or settings.document.error(place, cause + hint) from None
