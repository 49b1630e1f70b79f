"""The elastic net against scikit-learn, glmnet and its own optimality conditions."""

import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale
from workspace import needs_r

from pclda import GaussianModel
from pclda.linear.elastic_net import fit_elastic_net
from pclda.linear.tuning import Validation

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def draw(n, p, classes, seed=0):
    X, y = GaussianModel(p, nonzero=3, size=1.2, correlation="ar1", classes=classes, random_state=seed).sample(n)
    return X * np.linspace(0.1, 10, p) + 5, y


def fit(X, y, alpha=None, cv=None, **more):
    return fit_elastic_net(X, y, alpha, Validation(cv, np.random.default_rng(0)), **more)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("priors", [None, "equal"])
@pytest.mark.parametrize(("n", "p", "classes"), [(30, 60, 2), (60, 12, 2), (36, 40, 3)])
def test_it_is_scikit_learns_logistic_regression(n, p, classes, priors):
    X, y = draw(n, p, classes)
    weights = "balanced" if priors else None
    theirs = LogisticRegression(C=1 / (0.1 * n), l1_ratio=0.5, solver="saga", class_weight=weights, random_state=0)
    theirs.set_params(tol=1e-10, max_iter=100_000).fit(scale(X), y)
    ours = fit(X, y, 0.1, priors=priors).rule
    assert_allclose(np.atleast_2d(ours.coef) * X.std(axis=0), theirs.coef_, atol=1e-5)
    assert_allclose(ours.probabilities(X), theirs.predict_proba(scale(X)), atol=1e-5)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("alpha", [0.2, 0.01, 1e-4])
def test_solutions_are_optimal_beside_copies_and_a_constant(classes, alpha):
    X, y = draw(40, 600, classes)
    X = np.c_[X, X[:, :20], np.full(40, 0.1)]
    rule = fit(X, y, alpha).rule
    coef = np.atleast_2d(rule.coef) * X.std(axis=0)
    residuals = (np.eye(classes)[y] - rule.probabilities(X))[:, -len(coef) :]
    pulls = residuals.T @ scale(X) / 40 / (alpha / 2)
    assert_allclose(pulls[coef != 0], (np.sign(coef) + coef)[coef != 0], atol=1e-5)
    assert np.abs(pulls[coef == 0]).max() <= 1 + 1e-5
    assert_allclose(residuals.mean(axis=0), 0, atol=1e-7)


def test_with_no_feature_left_the_probabilities_are_the_class_shares():
    X, y = draw(30, 20, 3)
    for rule in (fit(X, y, 10).rule, fit(0 * X, y).rule):
        assert_allclose(rule.probabilities(X[:1])[0], np.bincount(y) / 30)


def test_a_feature_with_equal_class_means_is_left_out():
    X, y = np.array([[0.1], [0.3], [0.7], [0.1], [0.3], [0.7]]), np.arange(6) % 2
    assert not fit(X, y).rule.coef.any()


def test_no_penalty_is_refused():
    with pytest.raises(ValueError, match="needs a penalty"):
        fit(*draw(30, 20, 2), 0)


@needs_r
@pytest.mark.slow
@pytest.mark.parametrize(("classes", "family"), [(2, "binomial"), (3, "multinomial")])
def test_its_cross_validation_is_glmnets(classes, family, tmp_path):
    X, y = draw(60, 100, classes)
    fold = np.arange(60) % 5
    ours = fit(X, y, cv=[(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(5)])
    np.savetxt(tmp_path / "data", np.c_[y, fold + 1, X])
    script = f"""
        if (!requireNamespace("glmnet", quietly = TRUE)) quit()
        d <- as.matrix(read.table("data"))
        path <- glmnet::glmnet(d[, -(1:2)], d[, 1], "{family}", alpha = 0.5, nlambda = 20)$lambda
        fit <- glmnet::cv.glmnet(d[, -(1:2)], d[, 1], family = "{family}", alpha = 0.5, lambda = path,
                                 foldid = d[, 2], thresh = 1e-10)
        cat(fit$lambda.min, fit$lambda, fit$cvm)
    """
    (tmp_path / "script.R").write_text(script)
    if not (printed := subprocess.check_output(["Rscript", "script.R"], cwd=tmp_path, text=True).split()):
        pytest.skip("needs the R package glmnet")
    best, candidates, deviances = np.split(np.array(printed, dtype=float), [1, 21])
    assert_allclose(ours.candidates, candidates, rtol=1e-5)
    assert_allclose(ours.errors, deviances, rtol=1e-2)  # the folds are solved to 1% of the penalty
    assert ours.value == pytest.approx(best[0], rel=1e-5)
