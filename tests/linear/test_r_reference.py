"""The three rivals against their R packages."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pclda import DSDA, NearestShrunkenCentroids, PenalizedLDA
from pclda.linear.centroids import Centroids
from pclda.linear.class_statistics import ClassStatistics, soft_threshold
from pclda.linear.dsda import Features, SparsePath
from pclda.linear.penalized import Fisher

FOLDER = Path(__file__).parent / "r_reference"
each_set = pytest.mark.parametrize("name", ["balanced", "unbalanced", "threeclass"])


def load(name, method):
    train, test = (np.loadtxt(FOLDER / f"{name}_{part}.csv", delimiter=",", skiprows=1) for part in ("train", "test"))
    reference = json.loads((FOLDER / f"{name}_{method}.json").read_text())
    cases = reference["cases"] + [case for key, case in reference.items() if key.endswith("_case") and case]
    folds = [(np.setdiff1d(np.arange(len(train)), held), np.array(held)) for held in reference["cv"]["folds"]]
    return train[:, 1:], train[:, 0].astype(int), test[:, 1:], reference, cases, folds


def dense(vector, p):
    return np.bincount(np.array(vector["index"], dtype=int), vector["value"], p)


def assert_scores(fit, new, case, tolerance):
    scores = fit.decision_function(new)
    if scores.ndim == 1:
        assert_allclose(scores, case["test_score"], atol=tolerance, rtol=0)
    else:
        assert_allclose(scores - scores[:, :1], case["test_score_minus_class0"], atol=tolerance, rtol=0)
    assert_array_equal(fit.predict(new), case["test_pred"])
    # λ is stored to 12 digits, so it lies a hair off DSDA's grid and takes in a trace of the next solution.
    assert np.sum(np.abs(fit.coef_).max(axis=0) > 1e-10) == case["n_nonzero"]


@each_set
def test_pamr(name):
    X, y, new, reference, cases, folds = load(name, "pamr")
    for case in cases:
        assert_scores(NearestShrunkenCentroids(case["threshold"]).fit(X, y), new, case, 1e-8)
        shrunken = soft_threshold(Centroids(ClassStatistics.of(X, y, y.max() + 1), np.bincount(y)).d, case["threshold"])
        assert_allclose(shrunken, [dense(row, X.shape[1]) for row in case["shrunken_d"]], atol=1e-8, rtol=0)
    fit, grid, errors = (NearestShrunkenCentroids(cv=folds).fit(X, y), *map(reference["cv"].get, ["grid", "n_errors"]))
    assert_allclose(fit.cv_grid_, grid, atol=1e-8, rtol=0)
    assert_allclose(fit.cv_errors_ * len(y), errors)
    assert fit.threshold_ == pytest.approx(max(t for t, e in zip(grid, errors, strict=True) if e == min(errors)))


@each_set
def test_penalized_lda(name):
    X, y, new, reference, cases, folds = load(name, "penalizedlda")
    for case in cases:
        assert_scores(PenalizedLDA(case["lambda"]).fit(X, y), new, case, 1e-8)
        directions = Fisher(ClassStatistics.of(X, y, y.max() + 1)).directions(case["lambda"])
        for ours, theirs in zip(directions, case["directions"], strict=True):
            expected = dense(theirs, X.shape[1])
            assert_allclose(ours * np.sign(ours @ expected), expected, atol=1e-8, rtol=0)
    fit = PenalizedLDA(alphas=reference["cv"]["grid"], cv=folds).fit(X, y)
    assert_allclose(fit.cv_errors_, reference["cv"]["mean_errors_per_fold"], atol=1e-8, rtol=0)
    assert fit.alpha_ == pytest.approx(reference["cv"]["best"], abs=1e-8)


@pytest.mark.parametrize("name", ["balanced", "unbalanced"])
def test_dsda(name):
    X, y, new, reference, cases, folds = load(name, "dsda")
    for case in cases:
        fit = DSDA(case["lambda"]).fit(X, y)
        assert_scores(fit, new, case, 2e-5)
        assert_allclose(fit.coef_[0], dense(case["coef"], X.shape[1]), atol=2e-5, rtol=0)
        assert fit.intercept_[0] == pytest.approx(case["intercept"], abs=2e-5)
    fit = DSDA(cv=folds).fit(X, y)
    assert_allclose(fit.cv_grid_, reference["cv"]["grid"], atol=1e-8, rtol=0)
    assert_allclose(fit.cv_errors_, reference["cv"]["mean_error_rate"], atol=1e-8, rtol=0)
    assert fit.alpha_ == pytest.approx(reference["cv"]["best"], abs=1e-8)
    assert len(SparsePath(Features(X), y, np.arange(10)).candidates) == reference["grid_length_first_10_rows"]
