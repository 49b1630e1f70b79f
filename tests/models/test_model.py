"""The generator and the closed forms, against dense matrices and large samples."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.linalg import toeplitz

from pclda import FactorModel, theory
from pclda.models.noise import Noise


def dense_noise(p, covariance="correlated"):
    return toeplitz((-0.5) ** np.arange(p)) if covariance == "correlated" else np.eye(p)


@pytest.mark.parametrize("p", [1, 2, 15, 16, 17, 256, 257, 600])
def test_noise_matches_the_dense_covariance(p):
    noise, Sigma = Noise(-0.5), dense_noise(p)
    A = np.random.default_rng(p).normal(size=(p, 3))
    np.testing.assert_allclose(noise.correlate(np.eye(p)).T, np.linalg.cholesky(Sigma), atol=1e-14)
    np.testing.assert_allclose(noise.solve(A), np.linalg.solve(Sigma, A), atol=1e-12)
    assert noise.variance(A[:, 0]) == pytest.approx(A[:, 0] @ Sigma @ A[:, 0], rel=1e-12)
    assert noise.top_eigenvalue(p) == pytest.approx(np.linalg.eigvalsh(Sigma)[-1], rel=1e-12)


@pytest.mark.parametrize(
    ("covariance", "noise"),
    [("identity", "gaussian"), ("correlated", "gaussian"), ("correlated", "rademacher"), ("correlated", "student_t")],
)
def test_sample_moments(covariance, noise):
    model = FactorModel(8, 3, 6, pi1=0.2, covariance=covariance, noise=noise, noise_df=9, random_state=1)
    X, y, Z = model.sample(200_000)
    W, d = X - Z @ model.A.T, np.sqrt(2)
    assert y.mean() == pytest.approx(0.2, abs=0.004)
    np.testing.assert_allclose(Z.mean(axis=0), 0, atol=0.02)
    np.testing.assert_allclose(Z[y == 1].mean(axis=0), 0.8 * d, atol=0.04)
    np.testing.assert_allclose(np.cov(Z.T), model.Sigma_Z, atol=0.05)
    np.testing.assert_allclose(np.cov(Z[y == 0].T), model.Sigma_ZY, atol=0.05)
    np.testing.assert_allclose(np.corrcoef(Z[y == 0].T), dense_noise(3, covariance), atol=0.012)
    np.testing.assert_allclose(np.cov(W.T), dense_noise(8, covariance), atol=0.02)
    np.testing.assert_allclose(W.T @ Z / len(y), 0, atol=0.02)
    excess_kurtosis = {"gaussian": 0, "rademacher": -2, "student_t": 6 / (9 - 4)}[noise]
    assert stats.kurtosis(W[:, 0]) == pytest.approx(excess_kurtosis, abs=0.3)


def test_parameters_follow_their_laws():
    model = FactorModel(2000, 200, 5, sigma_A=0.7, covariance="correlated", random_state=2)
    assert stats.kstest(model.A.ravel(), "norm", (0, 0.7)).pvalue > 1e-3
    assert stats.kstest(np.diag(model.Sigma_ZY), "uniform", (1, 2)).pvalue > 1e-3


@pytest.mark.parametrize("pi1", [0.5, 0.15])
@pytest.mark.parametrize("covariance", ["identity", "correlated"])
def test_exact_risk_matches_a_large_test_sample(covariance, pi1):
    model = FactorModel(8, 3, 5, pi1=pi1, covariance=covariance, random_state=3)
    X, y, Z = model.sample(300_000)
    theta = np.linalg.pinv(X[:60]) @ y[:60]
    beta, beta0 = theory.regression_rule(model)
    best, best0 = theory.observed_bayes_rule(model)
    for exact, scores in [
        (model.risk(theta, -0.2), X @ theta - 0.2),
        (theory.bayes_risk(theory.mahalanobis(model), pi1), Z @ beta + beta0),
        (theory.observed_bayes_risk(model), X @ best + best0),
    ]:
        assert np.mean((scores > 0) != y) == pytest.approx(exact, abs=4 * np.sqrt(exact / len(y)))
    np.testing.assert_allclose(np.linalg.lstsq(Z, y)[0], beta, atol=0.003)


@given(st.integers(3, 40), st.floats(0.05, 0.95), st.floats(0.1, 20), st.sampled_from(["identity", "correlated"]))
def test_theory_matches_dense_formulas(p, pi1, eta, covariance):
    model = FactorModel(p, 3, eta, pi1=pi1, covariance=covariance, random_state=p)
    Sigma_W, signal = dense_noise(p, covariance), model.A @ model.Sigma_ZY @ model.A.T
    mu0, mu1 = model.alpha @ model.A.T
    theta = np.linalg.solve(signal + Sigma_W, mu1 - mu0)
    intercept = np.log(pi1 / (1 - pi1)) - (mu0 + mu1) @ theta / 2
    np.testing.assert_allclose(np.r_[theory.observed_bayes_rule(model)], np.r_[theta, intercept], atol=1e-10)
    assert theory.observed_bayes_risk(model) == pytest.approx(model.risk(theta, intercept))
    top = np.linalg.eigvalsh(Sigma_W)[-1]
    assert theory.signal_to_noise(model) == pytest.approx(np.linalg.eigvalsh(signal)[-3] / top)
    assert theory.effective_rank(model) == pytest.approx(p / top)
    delta, shift = theory.mahalanobis(model), np.log(pi1 / (1 - pi1))
    on_slide = (
        1 - pi1 * stats.norm.cdf(delta / 2 + shift / delta) - (1 - pi1) * stats.norm.cdf(delta / 2 - shift / delta)
    )
    assert theory.bayes_risk(delta, pi1) == pytest.approx(on_slide)


def test_a_constant_rule_errs_on_one_class():
    model = FactorModel(5, 2, 4, pi1=0.3)
    assert [model.risk(np.zeros(5), b) for b in (1, 0, -1)] == [0.7, 0.3, 0.3]


@pytest.mark.parametrize(
    "wrong", [{"K": 11}, {"eta": -1}, {"sigma_A": np.nan}, {"pi1": 1}, {"covariance": "ar"}, {"noise_df": 2}]
)
def test_bad_parameters_are_named(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        FactorModel(**{"p": 10, "K": 2, "eta": 1, **wrong})


def test_no_exact_risk_without_gaussian_noise():
    with pytest.raises(ValueError, match="no closed form"):
        FactorModel(5, 2, 4, noise="student_t").risk(np.ones(5), 0)
