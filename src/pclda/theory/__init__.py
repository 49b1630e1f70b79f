"""This package computes the quantities and bounds of Bing and Wegkamp's theory, and our prediction of the risk.

>>> from pclda import FactorModel, theory
>>> model = FactorModel(p=1000, K=5, eta=8, random_state=0)
>>> round(theory.mahalanobis(model) ** 2, 6), round(theory.bayes_risk(theory.mahalanobis(model)), 4)
(8.0, 0.0786)
"""

from pclda.models.bayes import (
    bayes_risk,
    mahalanobis,
    observed_bayes_risk,
    observed_bayes_rule,
    regression_rule,
    signal_to_noise,
)
from pclda.theory.bounds import (
    boundary_mass,
    effective_rank,
    excess_risk_bound,
    minimax_lower_bound,
    omega_squared,
    rate,
    rate_terms,
)
from pclda.theory.prediction import predicted_risk
from pclda.theory.sample_size import samples_needed

__all__ = [
    "bayes_risk",
    "boundary_mass",
    "effective_rank",
    "excess_risk_bound",
    "mahalanobis",
    "minimax_lower_bound",
    "observed_bayes_risk",
    "observed_bayes_rule",
    "omega_squared",
    "predicted_risk",
    "rate",
    "rate_terms",
    "regression_rule",
    "samples_needed",
    "signal_to_noise",
]
