"""The command `pclda fit` fits a built-in method to a whole data set as the study does, and stores it."""

import sys
import warnings
from argparse import Namespace
from typing import NamedTuple

import numpy as np

from pclda import __version__
from pclda.cohort.chains import chain_of
from pclda.cohort.classifier.stored import Scaling, StoredClassifier, is_classifier_file
from pclda.cohort.datasets.description import Description, as_cohort
from pclda.cohort.datasets.for_study import read_for_fit
from pclda.cohort.datasets.transforms import transforms_of
from pclda.cohort.datasets.usual_range import UsualRange
from pclda.cohort.reading.dataset import Dataset
from pclda.cohort.splits.imputation import impute
from pclda.cohort.splits.trial import SplitTrial
from pclda.config.file import ConfigFile
from pclda.config.portable import input_files
from pclda.config.schema import Config, Definitions, ScenarioEntry
from pclda.errors import InputError, suggest
from pclda.files import refuse_to_replace
from pclda.linear.rule import LinearRule
from pclda.linear.scaling import means_and_sds
from pclda.study.coefficients import used_features
from pclda.study.contracts import Need, NotApplicable, Variant
from pclda.study.parts import Parts
from pclda.study.replicate import fit_variant


class Setup(NamedTuple):
    """These keys of a scenario affect the fitted classifier."""

    scenario: str | None
    standardize: str
    #: The classifier uses only the genes that this data set has too.
    test: str | None

    def __str__(self) -> str:
        return f"standardize: {self.standardize}" + (f", test: {self.test}" if self.test else "")


def fit(args: Namespace) -> None:
    file = ConfigFile(args.config)
    with file.locating_errors():
        keys = {key: value for key, value in file.data.items() if key != "scenarios" or value}
        config = (Config if "scenarios" in keys else Definitions).model_validate(keys)
    parts = Parts(config, file)
    chain = chain_of(args.dataset, parts)
    variant = _the_variant(parts.find("methods", args.method, ()), args.method)
    variant = parts.computed_variant(variant, {})  # with no cell, a formula can use no key
    refuse_to_replace(args.output, input_files(args.config, config), is_classifier_file, "a stored classifier")
    scenarios = config.scenarios if isinstance(config, Config) else {}
    setup, data = _read_if_setups_agree(_setups(scenarios, args), parts, args)
    if setup.scenario and args.method not in scenarios[setup.scenario].methods:
        setup = setup._replace(scenario=None)
    print(Description.of(data).announcement(args.dataset), flush=True)
    rule = _fit_to_all(data, variant, setup.standardize, args.dataset)
    mean, sd = means_and_sds(impute(data.X)[0])
    origin = {"pclda": __version__, "method": args.method, "params": dict(variant.params), "dataset": args.dataset}
    stored = StoredClassifier(
        origin=origin | {"samples": len(data.X), "scenario": setup.scenario},
        genes=data.genes,
        classes=data.classes,
        transform=transforms_of(chain),
        scaling=Scaling(standardize=setup.standardize == "train", mean=mean.tolist(), sd=sd.tolist()),
        coefficients=np.atleast_2d(rule.coef).tolist(),
        intercepts=np.atleast_1d(rule.intercept).tolist(),
        tolerance=float(rule.tolerance),
        log_odds_unit=rule.log_odds_unit,
        impute=chain[0].missing == "impute",
        usual_range=UsualRange.of(data.X, mean, sd),
    )
    stored.save(args.output)
    if setup.scenario:
        print(f"Fitted as the scenario {setup.scenario} validates it ({setup})")
    else:
        print(f"No scenario validates {args.method} on {args.dataset} with these settings ({setup})")
    used = f"{used_features(rule).sum():,} of {len(data.genes):,} genes"
    print(f"Wrote {args.output}: {args.method}, which uses {used}. Next: pclda predict {args.output} TABLE")


def _the_variant(variants: list[Variant], name: str) -> Variant:
    variant = variants[0]
    if len(variants) > 1:
        raise InputError(f"{name} sweeps {', '.join(variant.swept)}; define a method with one value under `params`")
    if variant.method.environment:
        raise InputError(
            f"{name} is not a built-in method, and only those can be stored; fit it in Python with read_table"
        )
    for need, reason in variant.method.needs_for(variant.params).items():
        if need not in (Need.COHORT, Need.FEATURES):
            raise InputError(f"{name} {reason}")
    return variant


def _setups(scenarios: dict[str, ScenarioEntry], args: Namespace) -> list[Setup]:
    """Return the setups of the scenarios on this data set. Prefer those that have the method and fit the flags."""
    ours = {name: scenario for name, scenario in scenarios.items() if args.dataset in (scenario.datasets or [])}
    if args.scenario is not None:
        if args.scenario not in ours:
            hint = suggest(args.scenario, ours) if ours else "leave out --scenario"
            raise InputError(f"{args.config} has no scenario {args.scenario!r} on the data set {args.dataset}; {hint}")
        ours = {args.scenario: ours[args.scenario]}
    # In a fit to all the samples, `standardize: all` is the same as `standardize: train`.
    setups = [
        Setup(name, "none" if scenario.standardize == "none" else "train", test)
        for name, scenario in ours.items()
        for test in getattr(scenario, "test") or [None]  # noqa: B009 (the splitter declares this key)
    ]
    setups = [setup for setup in setups if args.method in ours[str(setup.scenario)].methods] or setups
    return [setup for setup in setups if _with_flags(setup, args) == setup] or setups or [Setup(None, "train", None)]


def _with_flags(setup: Setup, args: Namespace) -> Setup:
    return Setup(setup.scenario, args.standardize or setup.standardize, args.test or setup.test)


def _read_if_setups_agree(setups: list[Setup], parts: Parts, args: Namespace) -> tuple[Setup, Dataset]:
    """Return the first setup and its training samples, if all the other setups would give the same classifier."""
    flagged = [_with_flags(setup, args) for setup in setups]
    first, chain = flagged[0], chain_of(args.dataset, parts)

    def read(test: str | None) -> Dataset:
        return read_for_fit(args.dataset, chain, test, chain_of(test, parts) if test else None)

    if all(setup.standardize == first.standardize for setup in flagged):
        data = read(first.test)
        # A test cohort that has all the genes changes nothing.
        if all(read(test).genes == data.genes for test in {setup.test for setup in flagged} - {first.test}):
            return first if first == setups[0] else first._replace(scenario=None), data
    is_one_scenario = len({setup.scenario for setup in setups}) == 1
    choice = f"--test {first.test}" if is_one_scenario else f"--scenario {first.scenario}"
    raise InputError(
        f"the scenarios on {args.dataset} differ in their scaling or in the genes of their test cohort: "
        f"{'; '.join(f'{setup.scenario} has {setup}' for setup in setups)}. Choose one, as with {choice}"
    )


def _fit_to_all(data: Dataset, variant: Variant, standardize: str, dataset: str) -> LinearRule:
    rows = as_cohort(data).rows
    trial = SplitTrial((), rows, (np.arange(len(rows.y)), np.arange(0)), standardize, fits_once=True)
    with warnings.catch_warnings(record=True) as caught:
        try:
            fitted = fit_variant(trial, variant)
        except (ValueError, NotApplicable) as error:
            raise InputError(f"{variant.name} cannot be fitted to {dataset}: {error}") from None
    for warning in caught:
        print(f"warning: {warning.message}", file=sys.stderr)
    assert fitted.rule is not None
    return fitted.rule
