"""These metrics compare a fit with the true model, so they exist only in a simulation."""

import math

import numpy as np

from pclda.study.contracts import Evaluation, NotApplicable
from pclda.study.metrics.fitted import rank, selected_features
from pclda.study.sampling.factor_trial import of_factor_model
from pclda.study.sampling.simulation import NO_CLOSED_FORM, of_model

#: After one fit with this reason, `simulation.exact_risk` empties the excess risk of every fit to that model.
BAYES_IS_BEATEN = "a fitted classifier has a lower risk than the model's `bayes`, so that is not the Bayes classifier"
#: A risk may be this share below the Bayes risk through the error of a numerical integration.
_INTEGRATION_ERROR = 1e-4
_ROUNDING_ERROR = 1e-12


def risk(evaluation: Evaluation) -> float:
    """Return the exact error probability of the fitted classifier."""
    return of_model(evaluation.trial).risk(evaluation.fit)


def excess_risk(evaluation: Evaluation) -> float:
    """Return the risk minus the Bayes risk, which is never negative."""
    trial = of_model(evaluation.trial)
    own_risk = trial.risk(evaluation.fit)
    excess = own_risk - trial.bayes_risk
    if excess < -_INTEGRATION_ERROR * trial.bayes_risk and not trial.simulation.model.is_built_in:
        raise NotApplicable(BAYES_IS_BEATEN)
    return excess if excess > _ROUNDING_ERROR * own_risk else 0.0


def balanced_risk(evaluation: Evaluation) -> float:
    """Return the mean of the exact error probabilities of the classes."""
    return of_factor_model(evaluation.trial).balanced_risk(evaluation.fit)


def beta_error(evaluation: Evaluation) -> float:
    """Return ‖Σ_Z^½ (Aᵀθ̂ − β)‖, where θ̂ holds the fitted coefficients."""
    trial = of_factor_model(evaluation.trial)
    _intercept_on_beta_scale(evaluation)
    gap = trial.beta - trial.on_factors(evaluation.fit)
    return math.sqrt(gap @ trial.model.Sigma_Z @ gap)


def beta0_error(evaluation: Evaluation) -> float:
    """Return the distance of the fitted intercept from β₀."""
    trial = of_factor_model(evaluation.trial)
    return abs(_intercept_on_beta_scale(evaluation) - trial.beta0)


def _intercept_on_beta_scale(evaluation: Evaluation) -> float:
    """Return the fitted intercept, or raise NotApplicable unless the fit estimates β and β₀."""
    rule = evaluation.fit.rule
    if evaluation.trial.n_classes > 2:
        raise NotApplicable("it is defined for two classes")
    if rule is None or not rule.on_beta_scale:
        raise NotApplicable(f"{NO_CLOSED_FORM}: the classifier is not on the scale of β")
    return float(rule.intercept)


def finds_K(evaluation: Evaluation) -> float:
    """Return 1 if the method chose the true number of factors, and 0 otherwise."""
    trial = of_factor_model(evaluation.trial)
    return int(rank(evaluation) == trial.model.K)


def selected_true(evaluation: Evaluation) -> float:
    """Return the number of true features that are selected."""
    is_selected, is_true = _selected_and_true(evaluation)
    return int(np.count_nonzero(is_selected & is_true))


def selected_false(evaluation: Evaluation) -> float:
    """Return the number of false features that are selected."""
    return int(np.count_nonzero(_selected_among_false(evaluation)))


def exact_recovery(evaluation: Evaluation) -> float:
    """Return 1 if the selected features are exactly the true ones, and 0 otherwise."""
    return int(np.array_equal(*_selected_and_true(evaluation)))


def selection_tpr(evaluation: Evaluation) -> float:
    """Return the share of the true features that are selected."""
    is_selected, is_true = _selected_and_true(evaluation)
    if not is_true.any():
        raise NotApplicable("the Bayes classifier uses no feature, so none is true")
    return float(np.mean(is_selected[is_true]))


def selection_fpr(evaluation: Evaluation) -> float:
    """Return the share of the false features that are selected."""
    return float(np.mean(_selected_among_false(evaluation)))


def _selected_among_false(evaluation: Evaluation) -> np.ndarray:
    """Return for each false feature whether it is selected. Without any, a count of 0 would look like a success."""
    is_selected, is_true = _selected_and_true(evaluation)
    if is_true.all():
        raise NotApplicable("the Bayes classifier uses every feature, so none is false")
    return np.asarray(is_selected[~is_true])


def _selected_and_true(evaluation: Evaluation) -> tuple[np.ndarray, np.ndarray]:
    """Return two masks of shape (p,): the features that the fit uses, and those that the Bayes classifier uses."""
    return selected_features(evaluation.fit), of_model(evaluation.trial).true_features()
