"""Try the user's code before any job starts. Importing it is slow, so this is done only where jobs are due."""

from collections.abc import Iterable

from pclda.config.formula import formulas_in
from pclda.errors import InputError
from pclda.pipeline.study import Study
from pclda.report.figures.plot_keys import check_looks
from pclda.results.published import check_table
from pclda.study.contracts import Variant


def try_scenarios(study: Study, names: Iterable[str]) -> None:
    """Raise an InputError if a method, a metric or a model of these scenarios cannot work."""
    scenarios = [study.scenarios[name] for name in names]
    variants = {repr(variant): variant for scenario in scenarios for variant in scenario.cells[0].variants}
    try_methods(study, variants.values())
    for name, metric in {name: m for scenario in scenarios for name, m in scenario.metrics.items()}.items():
        if metric.check:
            with study.parts.trying_code(("metrics", name, "scorer")):
                metric.check()
    faults = [fault for scenario in scenarios for fault in scenario.kind.trial_run(scenario, study.parts)]
    if faults:
        raise InputError("\n".join(dict.fromkeys(faults)))


def try_methods(study: Study, variants: Iterable[Variant]) -> None:
    """Build each of the user's own methods. One whose formulas have no cell to be computed in is left out."""
    for variant in variants:
        if variant.method.environment and variant.method.check and not formulas_in(dict(variant.params)):
            key = "r" if study.config.methods[variant.name].r else "estimator"
            with study.parts.trying_code(("methods", variant.name, key)):
                variant.method.check(variant.params)


def check_presentation(study: Study, name: str) -> None:
    """Raise an InputError for whatever would stop a scenario's figure or table after its replicates have been run."""
    scenario = study.scenarios[name]
    check_looks(scenario, study.file)
    if scenario.entry.published:
        check_table(scenario.entry.published, scenario)
