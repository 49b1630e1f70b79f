"""The predicted risk, against its known limits and against simulation."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.linalg import toeplitz

from pclda import FactorModel, GaussianModel, theory
from pclda.models.reduced import ReducedModel
from pclda.study.methods.registry import METHODS as BUILT_IN
from pclda.theory.component_limits import detection_threshold, sample_components
from pclda.theory.population import Population, eigenvalues
from pclda.theory.prediction import METHODS, bayes_risk_for, predict_for

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

CELL = {"p": 400, "K": 3, "eta": 6, "sigma_A": 0.2, "pi1": 0.3, "covariance": "correlated"}


def penalty_of(method):
    return {"alpha": 300} if method == "Ridge-LOO" else {}


def in_a_study(base, params=None, n=100, **model):
    return predict_for(base, {**BUILT_IN[base].params, **(params or {})}, n, FactorModel(**CELL | model), n, n)


@pytest.mark.parametrize("pi1", [0.5, 0.2])
@pytest.mark.parametrize("method", ["PCLDA", "PCLDA-split", "PCLDA-LOO", "GLS-Plugin", "GLS-LOO", "Ridge-LOO"])
def test_the_risk_tends_to_the_bayes_risk_as_n_grows(method, pi1):
    cell = {"n": 10**10, "p": 2000, "K": 4, "eta": 8, "pi1": pi1, **penalty_of(method)}
    on_factors = theory.bayes_risk(math.sqrt(8), pi1)
    assert theory.predicted_risk(method, sigma_A=100, **cell) == pytest.approx(on_factors, abs=1e-6)
    # With σ_A²·p = 3, the features keep three quarters of Δ².
    on_features = theory.bayes_risk(math.sqrt(6), pi1)
    assert theory.predicted_risk(method, sigma_A=math.sqrt(3 / 2000), **cell) == pytest.approx(on_features, abs=1e-4)


@pytest.mark.parametrize("method", ["PCLDA", "PCLDA-split", "Oracle-LS"])
@pytest.mark.parametrize(("K", "eta"), [(1, 4), (5, 8), (20, 2)])
def test_under_strong_factors_the_excess_risk_has_efrons_constant(method, K, eta):
    n, delta = 100_000, math.sqrt(eta)
    excess = theory.predicted_risk(method, n=n, p=10**6, K=K, eta=eta, sigma_A=100) - theory.bayes_risk(delta)
    assert excess == pytest.approx(stats.norm.pdf(delta / 2) * (1 + eta / 4) * K / (delta * n), rel=0.002)


@pytest.mark.parametrize(("n", "p", "sigma_A"), [(100, 4000, 0.1), (500, 100, 0.3), (50, 10**9, 0.01)])
def test_white_noise_has_the_shrinkage_and_threshold_of_the_spiked_model(n, p, sigma_A):
    population, gamma = Population(p, 2, 4, sigma_A, 0.5, "identity", p), (p - 2) / (n - 1)
    assert detection_threshold(population, n).item() == pytest.approx(1 + math.sqrt(gamma))
    spikes = eigenvalues(population, within_class=False).values[0, :2]
    assert spikes == pytest.approx(1 + sigma_A**2 * p * np.array([2, 1]), rel=2 / p)
    components = sample_components(population, n)
    assert components.rho[0] == pytest.approx((spikes - 1) / (spikes - 1 + gamma))
    # Paul's squared cosine, times the share of a score's variance that it keeps, times the factor's R² of ½.
    ell = spikes[0] - 1
    cosine = (1 - gamma / ell**2) / (1 + gamma / ell)
    assert components.r[0] == pytest.approx([0.5 * ell * cosine / (1 + ell * cosine), 0])


def test_the_nodes_stand_for_the_eigenvalues_of_a_dense_covariance():
    model = FactorModel(600, 1, 4, sigma_A=0.1, covariance="correlated", random_state=0)
    values, weights, _ = eigenvalues(Population.of(model), within_class=True)
    dense = np.linalg.eigvalsh(toeplitz((-0.5) ** np.arange(600)))
    assert weights.sum() == pytest.approx(600)
    for power in (-1, 1, 2):
        assert values[0, 1:] ** power @ weights[1:] == pytest.approx(np.sum(dense**power), rel=0.01)


def test_the_bayes_risks_are_means_over_the_models_random_parameters():
    models = [FactorModel(**CELL | {"p": 60}, random_state=seed) for seed in range(1000)]
    for predicted, risks in [
        (bayes_risk_for(models[0]), [theory.bayes_risk(theory.mahalanobis(model), 0.3) for model in models]),
        (in_a_study("Bayes-X", p=60), [theory.observed_bayes_risk(model) for model in models]),
    ]:
        assert predicted == pytest.approx(np.mean(risks), abs=4 * stats.sem(risks))
    assert bayes_risk_for(models[0]) == bayes_risk_for(models[1]) == in_a_study("Bayes")


@given(
    st.sampled_from(list(METHODS)),
    st.integers(1, 3000),
    st.sampled_from([1, 20, 98, 100, 3000, 10**12]),
    st.sampled_from([0, 1e-6, 0.5, 8, 1e9]),
    st.sampled_from([0, 1e-6, 0.05, 1, 1e9]),
    st.floats(0.02, 0.98),
    st.sampled_from(["identity", "correlated"]),
)
def test_a_prediction_is_a_risk_above_the_bayes_risk_or_is_refused(method, n, p, eta, sigma_A, pi1, covariance):
    cell = {"n": n, "p": p, "K": min(p, 4), "eta": eta, "sigma_A": sigma_A, "pi1": pi1, "covariance": covariance}
    try:
        risk = theory.predicted_risk(method, **cell, **penalty_of(method))
    except ValueError as error:
        assert "formula" in str(error) or "no prediction" in str(error)
    else:
        assert theory.predicted_risk("Bayes", **cell) - 1e-9 <= risk <= 1


@pytest.mark.parametrize("method", ["PCLDA", "PCLDA-split", "PCLDA-LOO", "GLS-LOO", "Ridge-LOO", "Oracle-LS"])
def test_a_centred_method_does_not_mind_which_class_is_called_1(method):
    first, second = (
        theory.predicted_risk(method, n=80, **CELL | {"pi1": pi1}, **penalty_of(method)) for pi1 in (0.3, 0.7)
    )
    assert first == pytest.approx(second, abs=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_a_study_gets_the_same_prediction_as_the_library(method):
    assert in_a_study(method, penalty_of(method)) == theory.predicted_risk(method, n=100, **CELL, **penalty_of(method))


def test_the_reduced_sampler_and_a_relative_with_the_same_parameters_get_that_prediction_too():
    model = ReducedModel(10**9, 3, 6, rows=100, sigma_A=0.01)
    expected = theory.predicted_risk("PCLDA", n=100, p=10**9, K=3, eta=6, sigma_A=0.01)
    assert predict_for("PCLDA-Khat", {**BUILT_IN["PCLDA-Khat"].params, "n_components": 3}, 100, model, 1, 1) == expected


@pytest.mark.parametrize(
    ("base", "params", "model", "reason"),
    [
        ("PAMR", {}, {}, "no formula for the risk of PAMR"),
        ("PCLDA-Khat", {}, {}, "number of components"),
        ("PCLDA-edge", {}, {}, "number of components"),
        ("PCLDA", {"n_components": 4}, {}, "number of components"),
        ("PCLDA", {"center": False}, {}, "not centred"),
        ("GLS-ERM", {}, {}, "fewest errors"),
        ("Ridge-LOO", {}, {}, "chosen from the data"),
        ("Ridge-LOO", {"alphas": [1, 2]}, {}, "chosen from the data"),
        ("PCLDA", {}, {"sigma_A": 0.02}, "threshold"),
        ("PCLDA", {}, {"eta": 0}, "do not differ"),
        ("PCLDA", {}, {"noise": "student_t"}, "student_t noise"),
        ("PCLDA", {}, {"label_noise": 0.1}, "label noise"),
        ("PCLDA", {}, {"classes": 3, "pi1": 0.5}, "more than two classes"),
        ("GLS-LOO", {}, {"p": 5}, "features with loadings"),
        ("GLS-LOO", {}, {"pi1": 0.01}, "rows of each class"),
    ],
)
def test_where_no_formula_holds_the_reason_is_given(base, params, model, reason):
    with pytest.raises(ValueError, match=reason):
        in_a_study(base, params, **model)


def test_other_models_have_no_prediction():
    class Changed(FactorModel):
        pass

    for model in (GaussianModel(20), Changed(**CELL)):
        with pytest.raises(ValueError, match="built-in factor model"):
            predict_for("GLS-LOO", BUILT_IN["GLS-LOO"].params, 100, model, 100, 100)
        with pytest.raises(ValueError, match="built-in factor model"):
            bayes_risk_for(model)


@pytest.mark.parametrize(
    ("method", "wrong", "message"),
    [
        ("PCLDA-loo", {}, "did you mean 'PCLDA-LOO'"),
        ("PCLDA", {"alpha": 1}, "PCLDA has none"),
        ("Ridge-LOO", {"alpha": -1}, "alpha must be"),
        ("PCLDA", {"n": 99.5}, "n must be a whole number"),
        ("PCLDA", {"K": 500}, "K ≤ p"),
        ("PCLDA", {"pi1": 1}, "pi1 must"),
        ("PCLDA", {"covariance": "ar"}, "covariance must"),
    ],
)
def test_a_wrong_argument_is_named(method, wrong, message):
    with pytest.raises(ValueError, match=message):
        theory.predicted_risk(method, **{"n": 100} | CELL | wrong)
