"""Metrics that compare a fit with the true model."""

import math

import numpy as np

from pclda.study.contracts import Evaluation, NotApplicable
from pclda.study.metrics.fitted import selected_features
from pclda.study.sampling.factor_trial import of_factor_model
from pclda.study.sampling.simulation import NO_CLOSED_FORM, of_model


def risk(evaluation: Evaluation) -> float:
    return of_model(evaluation.trial).risk(evaluation.fit)


def excess_risk(evaluation: Evaluation) -> float:
    own = risk(evaluation)
    excess = own - of_model(evaluation.trial).bayes_risk
    return 0.0 if abs(excess) <= 1e-12 * own else excess


def balanced_risk(evaluation: Evaluation) -> float:
    return of_factor_model(evaluation.trial).balanced_risk(evaluation.fit)


def beta_error(evaluation: Evaluation) -> float:
    trial = of_factor_model(evaluation.trial)
    _intercept_on_beta_scale(evaluation)
    gap = trial.beta - trial.on_factors(evaluation.fit)
    return math.sqrt(gap @ trial.model.Sigma_Z @ gap)


def beta0_error(evaluation: Evaluation) -> float:
    trial = of_factor_model(evaluation.trial)
    return abs(_intercept_on_beta_scale(evaluation) - trial.beta0)


def _intercept_on_beta_scale(evaluation: Evaluation) -> float:
    rule = evaluation.fit.rule
    if evaluation.trial.n_classes > 2:
        raise NotApplicable("it is defined for two classes")
    if rule is None or not rule.on_beta_scale:
        raise NotApplicable(f"{NO_CLOSED_FORM}: the rule is not on the scale of β")
    return float(rule.intercept)


def finds_K(evaluation: Evaluation) -> float:
    trial = of_factor_model(evaluation.trial)
    if evaluation.fit.rank is None:
        raise NotApplicable("the method chooses no rank")
    return int(evaluation.fit.rank == trial.model.K)


def selected_true(evaluation: Evaluation) -> float:
    chosen, true = _chosen_and_true(evaluation)
    return int(np.count_nonzero(chosen & true))


def selected_false(evaluation: Evaluation) -> float:
    chosen, true = _chosen_and_true(evaluation)
    return int(np.count_nonzero(chosen & ~true))


def exact_recovery(evaluation: Evaluation) -> float:
    return int(np.array_equal(*_chosen_and_true(evaluation)))


def selection_tpr(evaluation: Evaluation) -> float:
    chosen, true = _chosen_and_true(evaluation)
    if not true.any():
        raise NotApplicable("the Bayes rule uses no feature")
    return float(np.mean(chosen[true]))


def selection_fpr(evaluation: Evaluation) -> float:
    chosen, true = _chosen_and_true(evaluation)
    if true.all():
        raise NotApplicable("the Bayes rule uses every feature")
    return float(np.mean(chosen[~true]))


def _chosen_and_true(evaluation: Evaluation) -> tuple[np.ndarray, np.ndarray]:
    """Two masks of the features: those that the fit uses, and those that the best rule on X uses."""
    return selected_features(evaluation.fit), of_model(evaluation.trial).true_features()
