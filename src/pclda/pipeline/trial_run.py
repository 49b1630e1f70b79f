"""Try the user's code before any job starts. Importing it is slow, so this is done only where jobs are due."""

import inspect
from collections.abc import Iterable

from pclda.config.formula import formulas_in, parse
from pclda.errors import InputError, suggest
from pclda.pipeline.study import Study
from pclda.report.figures.plot_keys import check_plot
from pclda.report.label_checks import check_labels
from pclda.report.tables.table_keys import check_table_keys
from pclda.results.published import check_table
from pclda.study.contracts import Variant
from pclda.study.curve import Curve
from pclda.study.scenario import Scenario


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
    check_plot(scenario, study.file)
    check_table_keys(scenario, study.file)
    check_labels(scenario, study.config.models, study.file)
    for curve in scenario.curves:
        _try_curve(curve, scenario, study)
    if scenario.entry.published:
        check_table(scenario.entry.published, scenario)


def _try_curve(curve: Curve, scenario: Scenario, study: Study) -> None:
    """Refuse a curve that cannot be imported, or that needs a key which no cell has."""
    place = ("curves", curve.name, "function" if curve.function else "formula")
    needed = parse(curve.formula).names if curve.formula else ()
    if curve.function:
        with study.parts.trying_code(place):
            arguments = inspect.signature(curve.function.load()).parameters.values()
        is_optional = [
            one.default is not one.empty or one.kind in (one.VAR_KEYWORD, one.VAR_POSITIONAL) for one in arguments
        ]
        needed = tuple(one.name for one, optional in zip(arguments, is_optional, strict=True) if not optional)
    known = [*dict.fromkeys(key for cell in scenario.cells for key in cell.values), *scenario.swept_parameters]
    for key in needed:
        if key not in known:
            raise study.file.error(
                place, f"it needs {key!r}, which is no key of {scenario.name}; {suggest(key, known)}"
            )
