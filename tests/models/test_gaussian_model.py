"""`GaussianModel` against dense formulas and large samples."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import multivariate_normal, norm

from pclda import GaussianModel

P, V = 23, [0.9, 0.0, -0.6, 0.4]
DESIGNS = [("identity", 0.5), ("ar1", 0.7), ("ar1", -0.6), ("equal", 0.4), ("equal", -0.04), ("block", 0.6)]
each_design = pytest.mark.parametrize(("correlation", "rho"), [*DESIGNS, ("block", -0.2)])
each_signal = pytest.mark.parametrize("signal_on", ["mean", "beta"])


def build(correlation, rho, signal_on, classes=2):
    """The model, and its dense covariance, means and priors. The last block is a short one."""
    i, j = np.indices((P, P))
    off_diagonal = {"identity": 0, "ar1": rho ** abs(i - j), "equal": rho, "block": rho * (i // 5 == j // 5)}
    Sigma = np.where(i == j, 1.0, off_diagonal[correlation])
    v = np.pad(V, (0, P - len(V)))
    signals = np.array([0 * v, *(np.roll(v, k * len(V)) for k in range(classes - 1))])
    keys = {"correlation": correlation, "rho": rho, "signal_on": signal_on, "classes": classes}
    model = GaussianModel(P, block_size=5, size=V, pi1=0.3 if classes == 2 else 0.5, random_state=0, **keys)
    priors = np.array([0.7, 0.3]) if classes == 2 else np.full(classes, 1 / classes)
    return model, Sigma, signals @ Sigma if signal_on == "beta" else signals, priors


@each_design
@pytest.mark.parametrize(("signal_on", "classes"), [("mean", 2), ("beta", 4)])
def test_samples_have_the_stated_law(correlation, rho, signal_on, classes):
    model, Sigma, means, priors = build(correlation, rho, signal_on, classes)
    X, y = model.sample(n := 40_000)
    assert model.n_classes == classes
    # Five standard errors.
    assert_allclose(np.bincount(y) / n, priors, atol=5 * 0.5 / n**0.5)
    assert_allclose([X[y == k].mean(axis=0) for k in range(classes)], means, atol=5 / (n * priors.min()) ** 0.5)
    assert_allclose(np.cov((X - means[y]).T), Sigma, atol=5 * (2 / n) ** 0.5)


@each_design
@each_signal
@pytest.mark.parametrize("classes", [2, 4])
def test_bayes_follows_the_densities(correlation, rho, signal_on, classes):
    model, Sigma, means, priors = build(correlation, rho, signal_on, classes)
    bayes, X = model.bayes, model.sample(200)[0]
    joint = priors * np.column_stack([multivariate_normal(mean, Sigma).pdf(X) for mean in means])
    assert_allclose(bayes.predict_proba(X), joint / joint.sum(axis=1, keepdims=True), atol=1e-10)
    assert_array_equal(bayes.predict(X), bayes.classes_[joint.argmax(axis=1)])
    assert_allclose(bayes.decision_function(X), np.squeeze(X @ bayes.coef_.T + bayes.intercept_))
    dense = np.linalg.solve(Sigma, means.T).T[1 if classes == 2 else 0 :]
    assert_array_equal(bayes.coef_ != 0, np.abs(dense) > 1e-9)


@each_design
@each_signal
def test_risk_matches_the_dense_formula_and_a_test_sample(correlation, rho, signal_on):
    model, Sigma, means, _ = build(correlation, rho, signal_on)
    theta, b = model.bayes.coef_[0] + np.random.default_rng(1).normal(0, 0.3, P), -0.8
    sd = np.sqrt(theta @ Sigma @ theta)
    risk = model.risk(theta, b)
    assert risk == pytest.approx(0.7 * norm.cdf(b / sd) + 0.3 * norm.sf((means[1] @ theta + b) / sd), rel=1e-10)
    assert model.risk(theta * 1e-200, b * 1e-200) == pytest.approx(risk)
    X, y = model.sample(40_000)
    assert np.mean((X @ theta + b > 0) != y) == pytest.approx(risk, abs=5 * 0.5 / 200)


@pytest.mark.parametrize(
    ("correlation", "size", "percent"),
    [
        ("ar1", 0.556 * np.array([3, 1.5, 0, 0, 2]), 10.0),
        ("ar1", 0.582 * np.array([3, 2.5, -2.8]), 10.0),
        ("equal", 0.395 * np.array([3, 1.7, -2.2, -2.1, 2.55]), 20.0),
    ],
)
def test_bayes_risks_of_the_three_named_designs(correlation, size, percent):
    model = GaussianModel(400, correlation=correlation, signal_on="beta", size=size)
    assert round(100 * model.risk(model.bayes.coef_, model.bayes.intercept_), 1) == percent


def test_coefficients_that_cancel_are_exactly_zero():
    assert np.count_nonzero(GaussianModel(50, correlation="equal", size=[0.1, 0.2, -0.3]).bayes.coef_) == 3
    decaying = GaussianModel(4, correlation="ar1", rho=0.3, size=[1, 0.3, 0.09, 0.027])
    assert np.flatnonzero(decaying.bayes.coef_).tolist() == [0]


def test_a_constant_rule_errs_on_the_other_class():
    model = GaussianModel(5, nonzero=0, pi1=0.2)
    assert [model.risk(np.zeros(5), b) for b in (-1, 0, 1)] == [0.2, 0.2, 0.8]
    assert model.risk(model.bayes.coef_, model.bayes.intercept_) == 0.2


def test_a_seed_given_to_sample_leaves_the_models_stream_alone():
    first, second = GaussianModel(12, random_state=1), GaussianModel(12, random_state=1)
    assert_array_equal(first.sample(5, 7)[0], GaussianModel(12).sample(5, random_state=7)[0])
    assert_array_equal(first.sample(5)[0], second.sample(5)[0])


@pytest.mark.parametrize("correlation", ["identity", "ar1", "equal", "block"])
def test_memory_grows_with_p_alone(correlation):
    p = 100_000
    tracemalloc.start()
    model = GaussianModel(p, correlation=correlation, signal_on="beta")
    model.risk(model.sample(2)[0][0], 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50 * 8 * p


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"p": 2.5}, "p must be a whole number"),
        ({"p": 5}, "takes 10 features, but p is 5"),
        ({"classes": 4}, "takes 30 features"),
        ({"classes": 1}, "classes must be"),
        ({"classes": 3, "pi1": 0.2}, "equally likely"),
        ({"pi1": 1}, "pi1 must lie"),
        ({"correlation": "AR1"}, "correlation must be one of"),
        ({"rho": "0.5"}, "rho must lie"),
        ({"correlation": "equal", "rho": -0.1}, "must exceed -1/19"),
        ({"block_size": 0}, "block_size must be"),
        ({"signal_on": "means"}, "signal_on must be"),
        ({"nonzero": -1}, "nonzero must be"),
        ({"size": [1, np.nan]}, "size must be"),
        ({"size": []}, "size must be"),
    ],
)
def test_bad_arguments(keys, message):
    with pytest.raises(ValueError, match=message):
        GaussianModel(**{"p": 20} | keys)


def test_bad_rules_and_rows():
    with pytest.raises(ValueError, match="each of the 3 classes"):
        GaussianModel(20, classes=3).risk(np.ones(20), 0)
    with pytest.raises(ValueError, match="20 finite coefficients"):
        GaussianModel(20).risk(np.ones(19), 0)
    with pytest.raises(ValueError, match="finite numbers with 20 columns"):
        GaussianModel(20).bayes.predict(np.full((1, 20), np.nan))


def test_it_imports_numpy_alone():
    code = "import sys, pclda; pclda.GaussianModel(20).sample(2); print({'sklearn', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
