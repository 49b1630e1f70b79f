"""Metrics that compare a fit with the true model."""

import math

import numpy as np

from pclda.contracts import Examined, NotApplicable
from pclda.metrics.fitted import selected_features
from pclda.models.factor_trial import of_factor_model
from pclda.models.simulation import NO_CLOSED_FORM, of_model


def risk(examined: Examined) -> float:
    return of_model(examined.trial).risk(examined.fit)


def excess_risk(examined: Examined) -> float:
    own = risk(examined)
    excess = own - of_model(examined.trial).bayes_risk
    return 0.0 if abs(excess) <= 1e-12 * own else excess


def balanced_risk(examined: Examined) -> float:
    return of_factor_model(examined.trial).score_law(examined.fit).balanced_risk


def beta_error(examined: Examined) -> float:
    trial = of_factor_model(examined.trial)
    _intercept_on_beta_scale(examined)
    gap = trial.beta - trial.on_factors(examined.fit)
    return math.sqrt(gap @ trial.model.Sigma_Z @ gap)


def beta0_error(examined: Examined) -> float:
    return abs(of_factor_model(examined.trial).beta0 - _intercept_on_beta_scale(examined))


def _intercept_on_beta_scale(examined: Examined) -> float:
    rule = examined.fit.rule
    if rule is None or not rule.on_beta_scale:
        raise NotApplicable(f"{NO_CLOSED_FORM}: the rule is not on the scale of β")
    return float(rule.intercept)


def finds_K(examined: Examined) -> float:
    trial = of_factor_model(examined.trial)
    if examined.fit.rank is None:
        raise NotApplicable("the method chooses no rank")
    return int(examined.fit.rank == trial.model.K)


def selection_tpr(examined: Examined) -> float:
    return _share_selected(examined, among_those_that_matter=True)


def selection_fpr(examined: Examined) -> float:
    return _share_selected(examined, among_those_that_matter=False)


def _share_selected(examined: Examined, among_those_that_matter: bool) -> float:
    chosen, best = selected_features(examined.fit), of_model(examined.trial).bayes
    if best.on_Z:
        raise NotApplicable("the factor model's Bayes rule selects no features")
    if best.rule is None:
        raise NotApplicable("the Bayes rule is not linear")
    among = selected_features(best) == among_those_that_matter
    if not among.any():
        raise NotApplicable(f"the Bayes rule uses {'no' if among_those_that_matter else 'every'} feature")
    return float(np.mean(chosen[among]))
