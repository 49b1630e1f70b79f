"""PCLDA, GLS and ridge commute with rotations of the features, and share one decomposition of the training rows."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from pclda.linear.arguments import GLS_WORDS, TRUTH
from pclda.linear.gls import HOLDOUT_INTERCEPTS, fit_gls, is_centred
from pclda.linear.pcr import fit_pclda
from pclda.linear.priors import Priors
from pclda.linear.ridge import fit_ridge
from pclda.linear.tuning import HOLDOUT_SHARE
from pclda.study.contracts import Fit, Method, Need, Params, Trial
from pclda.study.methods.requirements import check_built_in, needs_factors
from pclda.study.sampling.factor_trial import of_factor_model


def pclda(n_components: Any, scores: str = "training", theorem: str | None = None) -> Method:
    params = {"n_components": n_components, "center": True, "scores": scores, "priors": None}
    return Method(partial(_fit_pclda, False), params, _pclda_needs, check_built_in, theorem=theorem)


def pclda_split() -> Method:
    params = {"n_components": TRUTH, "center": True, "priors": None}
    return Method(partial(_fit_pclda, True), params, _pclda_needs, check_built_in, theorem="PCLDA-split")


def gls(intercept: str | float, theorem: str | None = None) -> Method:
    params: dict[str, Any] = {"intercept": intercept, "center": "auto", "coding": "zero_one"}
    params |= {"holdout_size": HOLDOUT_SHARE, "priors": None, "random_state": None}
    return Method(_fit_gls, params, _gls_needs, _check_gls, theorem=theorem)


def ridge() -> Method:
    return Method(_fit_ridge, {"alpha": None, "alphas": None, "priors": None}, check=check_built_in)


def _fit_pclda(split: bool, trial: Trial, name: str, /, n_components: Any, center: bool, **options: Any) -> Fit:
    rank = of_factor_model(trial).model.K if n_components == TRUTH else n_components
    rows = basis = trial.training_rows(two_classes_only=not center)
    if split:
        rows, basis = trial.with_auxiliary()
    rule, rank = fit_pclda(rows.X, rows.y, basis.spectrum(center), rank, groups=rows.groups, **options)
    chosen = rank if n_components in (None, "edge") else None
    return Fit.linear(rule, len(rows.y), rank=chosen, tuning=chosen, unlabelled_rows=len(basis.y) if split else None)


def _pclda_needs(params: Params) -> Mapping[Need, str]:
    leaves_out = params.get("scores") == "leave_one_out"
    base, chooser = ("PCLDA-LOO", "PCLDA-edge") if leaves_out else ("PCLDA", "PCLDA-Khat")
    fix = f"use {chooser}, or define a method such as {{base: {base}, params: {{n_components: 5}}}}"
    return {Need.FACTORS: f"uses the true K of the factor model; {fix}"} if params["n_components"] == TRUTH else {}


def _fit_gls(
    trial: Trial,
    name: str,
    /,
    intercept: Any,
    center: Any,
    coding: str,
    holdout_size: float,
    priors: Priors,
    random_state: int | None,
) -> Fit:
    if intercept == TRUTH:
        intercept = of_factor_model(trial).beta0
    rows, holdout = trial.training_rows(two_classes_only=True), None
    if intercept in HOLDOUT_INTERCEPTS:
        rows, held = trial.with_holdout(holdout_size, random_state)
        holdout = held.X, held.y
    spectrum = rows.spectrum(is_centred(center, intercept))
    rule = fit_gls(spectrum, rows.y, intercept, coding, holdout, rows.groups, priors)
    return Fit.linear(rule, len(rows.y) + (len(holdout[1]) if holdout else 0))


def _check_gls(params: Params) -> None:
    # The true intercept is a given number like any other.
    check_built_in({**params, "intercept": 0} if params["intercept"] == TRUTH else params, GLS_WORDS)


def _gls_needs(params: Params) -> Mapping[Need, str]:
    if params["intercept"] == TRUTH:
        return needs_factors(params)
    if params["holdout_size"] != HOLDOUT_SHARE:
        return {Need.COHORT: "sets holdout_size, which splits real data; here set the scenario's n_holdout"}
    return {}


def _fit_ridge(trial: Trial, name: str, /, alpha: float | None, alphas: Sequence[float] | None, priors: Priors) -> Fit:
    rows = trial.training_rows()
    rule, chosen = fit_ridge(rows.spectrum(True), rows.y, alphas if alpha is None else [alpha], rows.groups, priors)
    return Fit.linear(rule, len(rows.y), tuning=chosen if alpha is None else None)
