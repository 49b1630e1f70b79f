"""Compute the Bayes classifiers of a factor model, on Z and on X, and the quantities that govern their risk."""

import math

import numpy as np

from pclda.linear.rule import plug_in_formula
from pclda.models.factor import FactorModel
from pclda.models.risk import normal_cdf


def mahalanobis(model: FactorModel) -> float:
    """Return Δ, the Mahalanobis distance between the two class means of the factors Z.

    Parameters
    ----------
    model : FactorModel

    Returns
    -------
    float

    Examples
    --------
    >>> from pclda import FactorModel, theory
    >>> round(theory.mahalanobis(FactorModel(p=1000, K=5, eta=8, random_state=0)) ** 2, 6)
    8.0
    """
    d = _mean_difference(model, "Δ")
    return math.sqrt(d @ np.linalg.solve(model.Sigma_ZY, d))


def signal_to_noise(model: FactorModel) -> float:
    """Return ξ = λ_K(AΣ_{Z|Y}Aᵀ) / λ₁(Σ_W), which says how far the weakest factor stands out from the noise.

    Parameters
    ----------
    model : FactorModel

    Returns
    -------
    float

    Examples
    --------
    >>> from pclda import FactorModel, theory
    >>> round(theory.signal_to_noise(FactorModel(p=1000, K=5, eta=8, random_state=0)))
    80
    """
    if model._loaded < model.K:
        return 0.0
    root = model.A @ model._Sigma_ZY_root
    return max(float(np.linalg.eigvalsh(root.T @ root)[0]), 0.0) / model._noise.top_eigenvalue(model.p)


def bayes_risk(delta: float, pi1: float = 0.5) -> float:
    """Return R_z*, the least error probability for two Gaussian classes with one covariance.

    Parameters
    ----------
    delta : float
        Δ, the Mahalanobis distance between the class means of Z.
    pi1 : float, default=0.5
        The probability of class 1.

    Returns
    -------
    float

    Examples
    --------
    >>> from pclda import theory
    >>> round(theory.bayes_risk(2), 4)
    0.1587
    """
    if delta == 0:
        return min(pi1, 1 - pi1)
    shift = math.log(pi1 / (1 - pi1)) / delta
    return pi1 * normal_cdf(-delta / 2 - shift) + (1 - pi1) * normal_cdf(-delta / 2 + shift)


def regression_rule(model: FactorModel) -> tuple[np.ndarray, float]:
    """Return the Bayes classifier of the factors Z, on the scale of the regression of Y on Z. It needs two classes.

    Parameters
    ----------
    model : FactorModel

    Returns
    -------
    beta : ndarray of shape (K,)
    beta0 : float
        The classifier predicts 1 where z·beta + beta0 > 0.

    Examples
    --------
    >>> from pclda import FactorModel, theory
    >>> theory.regression_rule(FactorModel(p=1000, K=5, eta=8, random_state=0))[0].round(3)
    array([0.105, 0.105, 0.105, 0.105, 0.105])
    """
    pi1 = model.pi1
    beta = pi1 * (1 - pi1) * np.linalg.solve(model.Sigma_Z, _mean_difference(model, "the regression rule"))
    mean0, mean1 = model.alpha @ beta
    return beta, float(plug_in_formula(mean0, mean1, pi1))


def observed_bayes_rule(model: FactorModel) -> tuple[np.ndarray, float | np.ndarray]:
    """Return the Bayes classifier of the features X. It needs Gaussian noise.

    Parameters
    ----------
    model : FactorModel

    Returns
    -------
    coef : ndarray of shape (p,), or (n_classes, p) with more than two classes
    intercept : float, or ndarray of shape (n_classes,)
        x·coef + intercept is the log-odds of class 1. With more classes, the largest of these scores wins.

    Examples
    --------
    >>> from pclda import FactorModel, theory
    >>> theory.observed_bayes_rule(FactorModel(p=1000, K=5, eta=8, random_state=0))[0].shape
    (1000,)
    """
    rule = model._best_rule()
    return rule.coef, rule.intercept


def observed_bayes_risk(model: FactorModel) -> float:
    """Return R_x*, the least error probability of any classifier of the features X. It needs Gaussian noise.

    Parameters
    ----------
    model : FactorModel

    Returns
    -------
    float

    Examples
    --------
    >>> from pclda import FactorModel, theory
    >>> round(theory.observed_bayes_risk(FactorModel(p=1000, K=5, eta=8, random_state=0)), 3)
    0.08
    """
    theta, intercept = observed_bayes_rule(model)
    if model.n_classes > 2:
        return model.risk(theta, intercept)
    delta_squared = (model.alpha[1] - model.alpha[0]) @ (model.A.T @ theta)
    return bayes_risk(math.sqrt(max(delta_squared, 0)), model.pi1)


def _mean_difference(model: FactorModel, wanted_for: str) -> np.ndarray:
    """Return α₁ − α₀, of shape (K,). `wanted_for` names the quantity in the error for more than two classes."""
    if model.n_classes > 2:
        raise ValueError(f"{wanted_for} is defined for two classes, and the model has {model.n_classes}")
    return model.alpha[1] - model.alpha[0]
