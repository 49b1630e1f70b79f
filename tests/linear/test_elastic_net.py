"""The elastic net against scikit-learn, glmnet and its own optimality conditions."""

import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler, scale
from sklearn.utils.class_weight import compute_sample_weight
from workspace import needs_r

from pclda import GaussianModel
from pclda.linear.elastic_net import fit_elastic_net
from pclda.linear.tuning import ValidationRows

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def draw(n, p, classes, seed=0):
    X, y = GaussianModel(p, nonzero=3, size=1.2, correlation="ar1", classes=classes, random_state=seed).sample(n)
    return X * np.linspace(0.1, 10, p) + 5, y


def fit(X, y, alpha=None, cv=None, **more):
    return fit_elastic_net(X, y, alpha, ValidationRows(cv, np.random.default_rng(0)), **more)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("priors", [None, "equal"])
@pytest.mark.parametrize(("n", "p", "classes"), [(30, 60, 2), (60, 12, 2), (36, 40, 3)])
def test_it_is_scikit_learns_logistic_regression(n, p, classes, priors):
    X, y = draw(n, p, classes)
    weights = "balanced" if priors else None
    theirs = LogisticRegression(C=1 / (0.1 * n), l1_ratio=0.5, solver="saga", class_weight=weights, random_state=0)
    scaler = StandardScaler().fit(X, sample_weight=compute_sample_weight(weights, y))
    theirs.set_params(tol=1e-10, max_iter=100_000).fit(scaler.transform(X), y)
    ours = fit(X, y, 0.1, priors=priors).rule
    assert_allclose(np.atleast_2d(ours.coef) * scaler.scale_, theirs.coef_, atol=1e-5)
    assert_allclose(ours.probabilities(X), theirs.predict_proba(scaler.transform(X)), atol=1e-5)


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


GLMNET = """
if (!requireNamespace("glmnet", quietly = TRUE)) quit()
for (file in commandArgs(TRUE)) {
  d <- as.matrix(read.table(file))
  arguments <- list(x = d[, -(1:3)], y = d[, 1], weights = d[, 3], alpha = 0.5, thresh = 1e-12,
                    family = if (max(d[, 1]) == 1) "binomial" else "multinomial")
  path <- do.call(glmnet::glmnet, c(arguments, nlambda = 20))$lambda
  fit <- do.call(glmnet::cv.glmnet, c(arguments, list(lambda = path, foldid = d[, 2])))
  slopes <- unlist(lapply(c(coef(fit, s = "lambda.min")), function(column) column[-1]))
  cat(fit$lambda.min, fit$lambda, fit$cvm, slopes, "\\n")
}
"""


@needs_r
@pytest.mark.slow
def test_its_cross_validation_and_coefficients_are_glmnets(tmp_path):
    fits = {}
    for name, (sizes, priors) in enumerate([([30, 20], None), ([40, 10], "equal"), ([25, 15, 10], [0.2, 0.3, 0.5])]):
        # Each fold has the same class shares, so that glmnet's fixed weights equal those that we compute in a fold.
        y, fold = np.repeat(np.arange(len(sizes)), sizes), np.arange(50) % 5
        X = draw(50, 70, 2)[0] + np.linspace(0.1, 10, 70) * 1.5 * (np.arange(70) % 20 == y[:, None])
        splits = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(5)]
        fits[str(name)] = fit(X, y, cv=splits, priors=priors)
        shares = sizes if priors is None else 1 if priors == "equal" else priors
        np.savetxt(tmp_path / str(name), np.c_[y, fold + 1, np.divide(shares, sizes)[y], X])
    (tmp_path / "script.R").write_text(GLMNET)
    lines = subprocess.check_output(["Rscript", "script.R", *fits], cwd=tmp_path, text=True).splitlines()
    if not lines:
        pytest.skip("needs the R package glmnet")
    for ours, line in zip(fits.values(), lines, strict=True):
        best, candidates, deviances, slopes = np.split(np.array(line.split(), dtype=float), [1, 21, 41])
        assert_allclose(ours.candidates, candidates, rtol=1e-5)
        assert_allclose(ours.errors, deviances, rtol=1e-2)  # The folds are solved to 1% of the penalty.
        assert ours.value == pytest.approx(best[0], rel=1e-5)
        assert_allclose(ours.rule.coef.ravel(), slopes, atol=1e-4)
        assert np.count_nonzero(ours.rule.coef) == np.count_nonzero(slopes) > 0
