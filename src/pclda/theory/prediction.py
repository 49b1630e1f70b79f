"""Predict the mean risk of a method in the factor model, with no simulation and no fitted constant.

This is our derivation from known results. It is no proof, and it is not Bing and Wegkamp's. This file decides which
formula applies to a method, and refuses where none does. docs/study/predicted-risk.md has them, with their accuracy.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pclda.errors import suggest
from pclda.linear.arguments import TRUTH, check_arguments
from pclda.linear.gls import is_centred
from pclda.linear.priors import class_priors
from pclda.linear.rule import plug_in_formula
from pclda.models.bayes import bayes_risk
from pclda.models.factor import check_parameters
from pclda.models.labels import Labels, whole_number
from pclda.theory.component_limits import lda_scores, sample_components, true_factors
from pclda.theory.population import Population, eigenvalues, squared_distances
from pclda.theory.ridge_limits import ridge_limits, with_held_out_intercept, with_intercept
from pclda.theory.score_law import ClassSizes, Scores, class_sizes, mean_risk

#: The methods that have a prediction, each with the parameters that set it apart from its relatives.
METHODS: dict[str, dict[str, Any]] = {
    "PCLDA": {"n_components": TRUTH},
    "PCLDA-split": {"n_components": TRUTH},
    "PCLDA-LOO": {"n_components": TRUTH, "scores": "leave_one_out"},
    "GLS-Naive": {"intercept": "naive"},
    "GLS-Oracle": {"intercept": TRUTH},
    "GLS-Plugin": {"intercept": "holdout"},
    "GLS-Zero": {"intercept": 0},
    "GLS-LOO": {"intercept": "loo"},
    "Ridge-LOO": {"alpha": None},
    "Oracle-LS": {},
    "Bayes": {},
    "Bayes-X": {},
}
#: These methods have a prediction only where a study's parameters turn them into one of the methods above.
_RELATIVES = ("PCLDA-Khat", "PCLDA-edge", "GLS-ERM")

# The formulas are limits of large samples. Below these sizes they are not accurate.
_LEAST_ROWS_OF_A_CLASS = 5
_LEAST_ROWS_BEYOND_K = 10
_LEAST_FEATURES_BEYOND_K = 10


def predicted_risk(
    method: str,
    *,
    n: int,
    p: int,
    K: int,
    eta: float,
    sigma_A: float = 0.3,
    pi1: float = 0.5,
    covariance: str = "identity",
    alpha: float | None = None,
    n_holdout: int | None = None,
    n_auxiliary: int | None = None,
) -> float:
    """Predict a method's mean risk in the factor model with two classes and Gaussian noise, without simulating.

    The mean is over the training samples and the random parameters of the model, as in a study.

    Parameters
    ----------
    method : str
        "PCLDA", "PCLDA-split", "PCLDA-LOO", "GLS-Naive", "GLS-Oracle", "GLS-Plugin", "GLS-Zero", "GLS-LOO",
        "Ridge-LOO", "Oracle-LS", "Bayes" or "Bayes-X". The PCLDA methods use K components.
    n : int
        The number of training rows.
    p, K, eta, sigma_A, pi1, covariance
        The parameters of `FactorModel`, with the same defaults.
    alpha : float or None, default=None
        The penalty of "Ridge-LOO", which needs one.
    n_holdout, n_auxiliary : int or None, default=None
        The sizes of the hold-out sample of "GLS-Plugin" and of the unlabelled sample of "PCLDA-split". None is n.

    Returns
    -------
    float
        The probability of misclassifying a new sample.

    Raises
    ------
    ValueError
        Where no formula holds. The message gives the reason.

    Examples
    --------
    >>> from pclda import theory
    >>> round(theory.predicted_risk("PCLDA", n=100, p=4000, K=5, eta=5, sigma_A=0.05), 2)
    0.19
    """
    if method not in METHODS:
        raise ValueError(f"there is no prediction for {method!r}: {suggest(str(method), METHODS)}")
    params = METHODS[method]
    if alpha is not None:
        if "alpha" not in params:
            raise ValueError(f"alpha is the penalty of Ridge-LOO, and {method} has none")
        params = {"alpha": alpha}
        check_arguments(params, {})
    check_parameters(p, K, eta, sigma_A, covariance)
    Labels(2, pi1, 0, "random")  # It checks pi1.
    n = whole_number("n", n, least=1)
    n_holdout = n if n_holdout is None else whole_number("n_holdout", n_holdout, least=1)
    n_auxiliary = n if n_auxiliary is None else whole_number("n_auxiliary", n_auxiliary, least=1)
    population = Population(int(p), int(K), eta, sigma_A, pi1, covariance, loaded=int(p))
    return _predict(method, params, n, population, n_holdout, n_auxiliary)


def predict_for(base: str, params: Mapping[str, Any], n: int, model: Any, n_holdout: int, n_auxiliary: int) -> float:
    """Return the predicted risk of the built-in method `base` with these checked parameters, in a study's cell.

    Only the parameters of the built `model` matter, and none of its random draws. Raise a ValueError with the reason
    if no formula covers the method, one of its parameters or the model.
    """
    return _predict(base, params, int(n), Population.of(model), int(n_holdout), int(n_auxiliary))


def bayes_risk_for(model: Any) -> float:
    """Return the mean of R_z* over the factors' variances. A predicted risk less this is the predicted excess risk."""
    population = Population.of(model)
    return _mean_bayes_risk(squared_distances(population), population.pi1)


def _predict(
    base: str, params: Mapping[str, Any], n: int, population: Population, n_holdout: int, n_auxiliary: int
) -> float:
    if base not in METHODS and base not in _RELATIVES:
        raise ValueError(f"there is no formula for the risk of {base}")
    if base == "Bayes":
        return _mean_bayes_risk(squared_distances(population), population.pi1)
    if base != "Oracle-LS":
        _require_many_gaussian_features(population)
    if base == "Bayes-X":
        values, _, signal = eigenvalues(population, within_class=True)
        return _mean_bayes_risk(np.sum(signal / values, axis=1), population.pi1)
    if population.label_noise:
        raise ValueError("there is no prediction with label noise")
    if population.eta == 0:
        raise ValueError("there is no prediction at eta = 0, where the classes do not differ")
    _require_both_classes("training", n, population.pi1)
    sizes = class_sizes(n, population.pi1, population.has_fixed_sizes)
    if base.startswith(("GLS", "Ridge")):
        scores = _ridge_scores(params, population, sizes, n_holdout)
    else:
        scores = _component_scores(base, params, population, sizes, n_auxiliary)
    return mean_risk(scores, sizes, population.pi1)


def _mean_bayes_risk(delta_squared: np.ndarray, pi1: float) -> float:
    return float(np.mean([bayes_risk(delta, pi1) for delta in np.sqrt(delta_squared)]))


def _require_many_gaussian_features(population: Population) -> None:
    if population.noise != "gaussian":
        raise ValueError(f"there is no prediction under {population.noise} noise")
    least = population.K + max(population.K, _LEAST_FEATURES_BEYOND_K)
    if population.loaded < least:
        raise ValueError(f"the formula needs at least {least} features with loadings when K = {population.K}")


def _require_both_classes(sample: str, n: int, pi1: float) -> None:
    if n * min(pi1, 1 - pi1) < _LEAST_ROWS_OF_A_CLASS - 1e-9:
        raise ValueError(f"the formula needs a {sample} sample with {_LEAST_ROWS_OF_A_CLASS} rows of each class")


def _component_scores(
    base: str, params: Mapping[str, Any], population: Population, sizes: ClassSizes, n_auxiliary: int
) -> Scores:
    """Return the law of the score of a PCLDA method, or of Oracle-LS."""
    if params.get("n_components", TRUTH) not in (TRUTH, population.K):
        raise ValueError("there is no prediction unless the number of components is the model's K")
    if not params.get("center", True):
        raise ValueError("there is no prediction for components that are not centred")
    rows_for_components = n_auxiliary if base == "PCLDA-split" else sizes.n
    if min(sizes.n, rows_for_components) < population.K + _LEAST_ROWS_BEYOND_K:
        raise ValueError(f"the formula needs at least K + {_LEAST_ROWS_BEYOND_K} rows")
    components = true_factors(population) if base == "Oracle-LS" else sample_components(population, rows_for_components)
    if base == "PCLDA-split":
        components = components._replace(rho=np.ones_like(components.rho))
    priors, leaves_one_out = class_priors(params.get("priors"), 2), params.get("scores") == "leave_one_out"
    return lda_scores(components, population.label_variance, sizes, priors, leaves_one_out)


def _ridge_scores(params: Mapping[str, Any], population: Population, sizes: ClassSizes, n_holdout: int) -> Scores:
    """Return the law of the score of a GLS method, or of Ridge-LOO, which is GLS-LOO with a penalty."""
    intercept, priors = params.get("intercept", "loo"), class_priors(params.get("priors"), 2)
    if intercept == "erm":
        raise ValueError("there is no prediction for the intercept with the fewest errors")
    center = is_centred(params.get("center", "auto"), intercept)
    new, training_means = ridge_limits(population, sizes, _penalty(params), center, params.get("coding", "zero_one"))
    if intercept == "loo":
        return with_held_out_intercept(new, sizes, (sizes.n0, sizes.n1), priors)
    if intercept == "holdout":
        _require_both_classes("hold-out", n_holdout, population.pi1)
        held_out = n_holdout * np.array([1 - population.pi1, population.pi1])
        return with_held_out_intercept(new, sizes, (held_out[0], held_out[1]), priors)
    if intercept == "naive":
        return with_intercept(new, plug_in_formula(training_means[0], training_means[1], sizes.n1 / sizes.n, priors))
    return with_intercept(new, _true_intercepts(population) if intercept == TRUTH else intercept)


def _penalty(params: Mapping[str, Any]) -> float:
    """Return the fixed penalty of Ridge-LOO. GLS has no parameter `alpha`, and its penalty is 0."""
    alpha = params.get("alpha", 0)
    candidates = {alpha} if alpha is not None else set(params.get("alphas") or ())
    if len(candidates) != 1:
        raise ValueError("there is no prediction for a penalty that is chosen from the data: give alpha")
    return float(candidates.pop())


def _true_intercepts(population: Population) -> np.ndarray:
    """Return β₀ for each point of the design of variances, of shape (B, 1)."""
    gap = true_factors(population).r[:, :1]  # dᵀβ equals the share of the label's variance that Z explains.
    return plug_in_formula(-population.pi1 * gap, (1 - population.pi1) * gap, population.pi1)
