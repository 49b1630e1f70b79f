"""The exact risk of a linear rule with any number of classes, against integrals and large test samples."""

import numpy as np
import pytest
from scipy import integrate, stats

from pclda import FactorModel, GaussianModel, theory
from pclda.models.orthant import chances_to_be_largest

MODELS = {
    "factor": lambda L: FactorModel(9, L, 6, sigma_A=0.6, covariance="correlated", classes=L, random_state=L),
    "ar1": lambda L: GaussianModel(9, correlation="ar1", rho=0.7, nonzero=1, size=1.5, classes=L),
    "block": lambda L: GaussianModel(9, correlation="block", block_size=4, nonzero=1, signal_on="beta", classes=L),
}


def awkward_rules(model, rng):
    best, b = model.bayes.coef_, model.bayes.intercept_
    coef = best + 0.3 * rng.normal(size=best.shape)
    U, s, Vt = np.linalg.svd(coef - coef.mean(axis=0), full_matrices=False)
    twins = np.r_[0, 1, 1, 3 : len(b)]
    return {
        "best": (best, b),
        "noisy": (coef, b),
        "one component": (U[:, :1] * s[:1] @ Vt[:1], b),
        "two components": (U[:, :2] * s[:2] @ Vt[:2], b),
        "through one point": (np.outer(np.arange(len(b)), np.eye(9)[0]), 0 * b),
        "tied": (coef[twins], b[twins]),
        "the later twin wins": (coef[twins], b[twins] + 0.1 * (np.arange(len(b)) == 2)),
        "one class apart": (coef * (np.arange(len(b)) == 1)[:, None], 0 * b),
        "constant": (0 * coef, 0 * b),
    }


@pytest.mark.parametrize(
    ("name", "classes"), [*(("factor", L) for L in (3, 4, 5, 8)), ("ar1", 3), ("ar1", 6), ("block", 5)]
)
def test_the_risk_agrees_with_a_large_test_sample(name, classes):
    model = MODELS[name](classes)
    X, y = model.sample(60_000, 0)[:2]
    risks = {}
    for kind, (coef, b) in awkward_rules(model, np.random.default_rng(1)).items():
        risks[kind] = model.risk(coef, b)
        predicted = np.argmax([X @ row + shift for row, shift in zip(coef, b, strict=True)], axis=0)
        assert risks[kind] == pytest.approx(np.mean(predicted != y), abs=4 * 0.5 / len(y) ** 0.5), kind
    assert min(risks, key=risks.get) == "best"
    assert risks["constant"] == pytest.approx(1 - 1 / classes, abs=1e-12)


@pytest.mark.parametrize(("classes", "accuracy"), [(3, 1e-8), (4, 1e-8), (5, 1e-8), (6, 1e-8), (7, 1e-4), (20, 1e-4)])
def test_independent_scores_against_their_integral(classes, accuracy):
    rng = np.random.default_rng(classes)
    means, sd = 2 * np.eye(classes) + rng.normal(size=(classes, classes)) / 2, rng.uniform(0.5, 2, classes)
    z = np.linspace(-9, 9, 2001)
    exact = []
    for k in range(classes):
        below = stats.norm.cdf(means[k, k] + sd[k] * z[:, None], np.delete(means[k], k), np.delete(sd, k))
        exact.append(integrate.trapezoid(stats.norm.pdf(z) * below.prod(axis=1), z))
    found = chances_to_be_largest(means, np.diag(sd))
    assert found.mean() == pytest.approx(np.mean(exact), abs=accuracy)
    assert found.tolist() == chances_to_be_largest(means, np.diag(sd)).tolist()


@pytest.mark.parametrize("classes", [3, 4, 5, 9])
def test_scores_on_one_line_against_their_intervals(classes):
    # Score k is k·g less the sum of the first k cuts, so it is the largest between cut k and the next.
    rng = np.random.default_rng(classes)
    for _ in range(10):
        cuts = np.sort(rng.normal(size=classes - 1)) * 10 ** rng.uniform(-4, 0)
        means = np.tile(-np.r_[0, np.cumsum(cuts)], (classes, 1))
        exact = np.diff(stats.norm.cdf(np.r_[-np.inf, cuts, np.inf]))
        assert chances_to_be_largest(means, np.arange(classes, dtype=float)[:, None]) == pytest.approx(exact, abs=1e-6)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("name", MODELS)
def test_a_rule_has_one_risk_at_any_scale(name, classes):
    model = MODELS[name](classes)
    coef, b = model.bayes.coef_, model.bayes.intercept_
    assert [model.risk(coef * s, b * s) for s in (1e-170, 1e160)] == pytest.approx([model.risk(coef, b)] * 2, rel=1e-9)
    assert model.risk(coef * 1e-200, (b + 1) * 1e200) == pytest.approx(1 - 1 / classes)
    if classes > 2:
        assert model.risk(coef + 1e6, b - 1e6) == pytest.approx(model.risk(coef, b), abs=1e-7)


def test_the_factor_models_bayes_rule_follows_the_densities():
    model = MODELS["factor"](4)
    Sigma = model.A @ model.Sigma_ZY @ model.A.T + (-0.5) ** np.abs(np.subtract(*np.indices((9, 9))))
    X = model.sample(50).X
    joint = np.column_stack([stats.multivariate_normal(model.A @ mean, Sigma).pdf(X) for mean in model.alpha])
    np.testing.assert_allclose(model.bayes.predict_proba(X), joint / joint.sum(axis=1, keepdims=True), atol=1e-10)
    assert theory.observed_bayes_risk(model) == model.risk(*theory.observed_bayes_rule(model))


@pytest.mark.parametrize(
    "function", [theory.mahalanobis, theory.regression_rule, lambda m: theory.excess_risk_bound(m, np.ones(9), 0, 0.1)]
)
def test_the_theory_of_two_classes_refuses_more(function):
    with pytest.raises(ValueError, match="defined for two classes"):
        function(MODELS["factor"](3))
