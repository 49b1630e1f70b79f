"""The built-in methods. Each is one function here and one line of BUILT_IN; its formula is in `pclda.linear`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from pclda.engine.simulated import SimulatedTrial
from pclda.engine.trial import Fit, NotApplicable, Trial
from pclda.linear.centroids import fit_centroids
from pclda.linear.dsda import fit_dsda
from pclda.linear.gls import HOLDOUT_INTERCEPTS, fit_gls, is_centred
from pclda.linear.pcr import fit_pclda
from pclda.linear.penalized import fit_penalized
from pclda.linear.ridge import fit_ridge
from pclda.linear.rule import LinearRule, plug_in_intercept
from pclda.linear.spectrum import Spectrum
from pclda.linear.tuning import Tuned
from pclda.model.bayes import observed_bayes_rule

#: As an argument, the model's own value: K for `n_components`, β₀ for `intercept`.
TRUTH = "<from the model>"


def pclda(trial: Any, name: str, n_components: Any, center: bool, split: bool = False) -> Fit:
    rows = basis = trial.training_rows(two_classes_only=not center)
    if split:
        rows, basis = trial.with_auxiliary()
    rank = trial.model.K if n_components == TRUTH else n_components
    rule, rank = fit_pclda(rows.X, rows.y, basis.spectrum(center), rank)
    return Fit(rule, len(rows.y), on_beta_scale=True, rank=rank if n_components is None else None)


def gls(
    trial: Any, name: str, intercept: Any, center: Any, coding: str, holdout_size: float, random_state: int | None
) -> Fit:
    rows, holdout = trial.training_rows(two_classes_only=True), None
    if intercept in HOLDOUT_INTERCEPTS:
        rows, held = trial.with_holdout(holdout_size, random_state)
        holdout = held.X, held.y
    spectrum = rows.spectrum(is_centred(center, intercept))
    rule = fit_gls(spectrum, rows.y, trial.beta0 if intercept == TRUTH else intercept, coding, holdout)
    return Fit(rule, len(rows.y) + (len(holdout[1]) if holdout else 0), on_beta_scale=True)


def ridge(trial: Trial, name: str, alpha: float | None, alphas: Sequence[float] | None) -> Fit:
    rows = trial.training_rows(two_classes_only=True)
    rule, _ = fit_ridge(rows.spectrum(True), rows.y, alphas if alpha is None else [alpha])
    return Fit(rule, len(rows.y), on_beta_scale=True)


def rival(fit: Callable[..., Tuned], trial: Trial, name: str, random_state: int | None, **tuning: Any) -> Fit:
    rows = trial.training_rows(two_classes_only=fit is fit_dsda)
    rng = trial.stream("method", name) if random_state is None else np.random.default_rng(random_state)
    return Fit(fit(rows.X, rows.y, rng=rng, **tuning).rule, len(rows.y))


def oracle_ls(trial: SimulatedTrial, name: str) -> Fit:
    y = trial.training_rows().y
    beta = Spectrum(trial.Z, center=True).least_squares(y)
    rule = LinearRule(beta, plug_in_intercept(trial.Z @ beta, y, y.mean()))
    return Fit(rule, len(y), on_beta_scale=True, on_Z=True)


def bayes(trial: SimulatedTrial, name: str) -> Fit:
    return Fit(LinearRule(trial.beta, trial.beta0), 0, on_beta_scale=True, on_Z=True)


def bayes_x(trial: SimulatedTrial, name: str) -> Fit:
    if not trial.is_gaussian:
        raise NotApplicable("the best rule on X has a closed form under Gaussian noise only")
    return Fit(LinearRule(*observed_bayes_rule(trial.model)), 0)


@dataclass(frozen=True)
class BuiltIn:
    """`fit(trial, name, **params)`, and the default `params`, which are its estimator's arguments."""

    fit: Callable[..., Fit]
    params: dict[str, Any]
    is_oracle: bool = False
    #: A sparse method singles out features, so it does not commute with rotations and shares no decomposition.
    is_sparse: bool = False


def _gls(intercept: str | float) -> BuiltIn:
    params = {"center": "auto", "coding": "zero_one", "holdout_size": 0.5, "random_state": None}
    return BuiltIn(gls, {"intercept": intercept, **params})


def _rival(fit: Callable[..., Tuned], *tuning: str) -> BuiltIn:
    return BuiltIn(partial(rival, fit), dict.fromkeys([*tuning, "cv", "random_state"]), is_sparse=True)


BUILT_IN = {
    "PCLDA": BuiltIn(pclda, {"n_components": TRUTH, "center": True}),
    "PCLDA-Khat": BuiltIn(pclda, {"n_components": None, "center": True}),
    "PCLDA-split": BuiltIn(partial(pclda, split=True), {"n_components": TRUTH, "center": True}),
    "GLS-Naive": _gls("naive"),
    "GLS-Oracle": _gls(TRUTH),
    "GLS-Plugin": _gls("holdout"),
    "GLS-ERM": _gls("erm"),
    "GLS-Zero": _gls(0),
    "GLS-LOO": _gls("loo"),
    "Ridge-LOO": BuiltIn(ridge, {"alpha": None, "alphas": None}),
    "PAMR": _rival(fit_centroids, "threshold"),
    "PenalizedLDA": _rival(fit_penalized, "alpha", "alphas"),
    "DSDA": _rival(fit_dsda, "alpha"),
    "Oracle-LS": BuiltIn(oracle_ls, {}, is_oracle=True),
    "Bayes": BuiltIn(bayes, {}, is_oracle=True),
    "Bayes-X": BuiltIn(bayes_x, {}, is_oracle=True),
}
