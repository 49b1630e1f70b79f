"""The best rules of a factor model, on Z and on X, and the quantities that govern their risk."""

import math

import numpy as np

from pclda.linear.rule import plug_in_formula
from pclda.models.factor import FactorModel, normal_cdf


def mahalanobis(model: FactorModel) -> float:
    """Δ, the Mahalanobis distance between the class means of Z."""
    d = model.alpha[1] - model.alpha[0]
    return math.sqrt(d @ np.linalg.solve(model.Sigma_ZY, d))


def signal_to_noise(model: FactorModel) -> float:
    """ξ = λ_K(AΣ_{Z|Y}Aᵀ) / λ₁(Σ_W)."""
    root = model.A @ model._Sigma_ZY_root
    return max(float(np.linalg.eigvalsh(root.T @ root)[0]), 0.0) / model._noise.top_eigenvalue(model.p)


def bayes_risk(delta: float, pi1: float = 0.5) -> float:
    """R_z*: the least risk for two Gaussian classes at Mahalanobis distance `delta`."""
    if delta == 0:
        return min(pi1, 1 - pi1)
    shift = math.log(pi1 / (1 - pi1)) / delta
    return pi1 * normal_cdf(-delta / 2 - shift) + (1 - pi1) * normal_cdf(-delta / 2 + shift)


def regression_rule(model: FactorModel) -> tuple[np.ndarray, float]:
    """β and β₀: the Bayes rule on Z, on the scale of the regression of Y on Z."""
    pi1 = model.pi1
    beta = pi1 * (1 - pi1) * np.linalg.solve(model.Sigma_Z, model.alpha[1] - model.alpha[0])
    mean0, mean1 = model.alpha @ beta
    return beta, plug_in_formula(mean0, mean1, pi1)


def observed_bayes_rule(model: FactorModel) -> tuple[np.ndarray, float]:
    """Coefficients and intercept of the log-odds of Y given X, under Gaussian noise."""
    return model._log_odds_rule()


def observed_bayes_risk(model: FactorModel) -> float:
    """R_x*: the least risk of any rule on X, under Gaussian noise."""
    theta, _ = observed_bayes_rule(model)
    delta_squared = (model.alpha[1] - model.alpha[0]) @ (model.A.T @ theta)
    return bayes_risk(math.sqrt(max(delta_squared, 0)), model.pi1)
