"""Adaptive-LDA against brute force, and what it promises."""

import tracemalloc

import numpy as np
import oracles
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import StratifiedKFold

from pclda import PCLDA, AdaptiveLDA, FactorModel, GaussianModel, NearestShrunkenCentroids
from pclda.linear.adaptive_members import TrainingRows
from pclda.linear.class_statistics import ClassStatistics


def small_case(p, classes=2, n=36, seed=0):
    model = GaussianModel(p, correlation="ar1", nonzero=2, size=1.5, classes=classes, random_state=seed)
    (X, y), new = model.sample(n), model.sample(40)[0]
    scale = np.geomspace(0.01, 100, p)
    return X * scale + 3, y, new * scale + 3


@pytest.mark.parametrize("p", [7, 32, 90])
@pytest.mark.parametrize("classes", [2, 3])
def test_every_member_matches_its_own_refit(p, classes):
    X, y, _ = small_case(p, classes)
    train, test = np.arange(6, 36), np.arange(6)
    expected = oracles.adaptive_members(X[train], y[train])
    training = TrainingRows(oracles.centred(X).T.copy(), y, train, ClassStatistics.of(X[train], y[train], classes))
    assert_allclose(training.scores(test), (X[test] - X[train].mean(axis=0)) @ expected, rtol=1e-5, atol=1e-6)
    multipliers = np.random.default_rng(0).random(len(expected))
    assert_allclose(training.coef(multipliers).T, np.tensordot(multipliers, expected, axes=1), rtol=1e-5, atol=1e-8)


@pytest.mark.parametrize("p", [7, 90])
def test_the_rule_is_lda_on_the_weighted_members(p):
    X, y, new = small_case(p)
    folds, target = list(StratifiedKFold(3).split(X, y)), y - y.mean()
    members = oracles.adaptive_members(X, y)[:, :, 1]
    scores = np.empty((len(members), len(y)))
    for train, test in folds:
        scores[:, test] = oracles.adaptive_members(X[train], y[train])[:, :, 1] @ (X[test] - X[train].mean(axis=0)).T
    factors = np.maximum(scores @ target, 0) / np.sum(scores**2, axis=1)
    weights = np.mean((target - factors[:, None] * scores) ** 2, axis=1) ** (-len(y) / 6)
    weights[:19] *= 2
    weights /= weights.sum()
    average = (weights * factors) @ scores
    lda = LinearDiscriminantAnalysis(solver="lsqr").fit(average[:, None], y)
    new_average = (new - X.mean(axis=0)) @ ((weights * factors) @ members)

    fit = AdaptiveLDA(cv=folds).fit(X, y)
    assert_allclose(fit.decision_function(new), lda.decision_function(new_average[:, None]), rtol=1e-5, atol=1e-5)
    shares = {"ridges": weights[:7].sum(), "components": weights[7:19].sum(), "sparse": weights[19:].sum()}
    assert fit.weights_ == pytest.approx(shares, abs=1e-6)


@settings(max_examples=10)
@given(st.integers(0, 1000), st.sampled_from([8, 60]), st.integers(2, 4), st.booleans())
def test_names_order_and_units_change_no_prediction(seed, p, classes, grouped):
    X, y, new = small_case(p, classes, n=53, seed=seed)
    rng, groups = np.random.default_rng(seed), np.arange(53) // 2 if grouped else None
    order, names = rng.permutation(p), np.array(list("dcba"))[:classes]
    units, shift = rng.choice([-1, 1], p) * 10.0 ** rng.integers(-9, 9, p), rng.normal(size=p)
    fit = AdaptiveLDA().fit(X, y, groups=groups)
    other = AdaptiveLDA().fit((X[:, order] + shift) * units, names[y], groups=groups)
    changed = (new[:, order] + shift) * units
    assert_array_equal(other.predict(changed), names[fit.predict(new)])
    assert_allclose(other.predict_proba(changed)[:, ::-1], fit.predict_proba(new), atol=1e-5)


def test_renaming_the_classes_does_not_change_how_a_tie_falls():
    X, y = np.ones((8, 3)), np.arange(8) % 2
    assert_array_equal(AdaptiveLDA().fit(X, y).predict(X), 1 - AdaptiveLDA().fit(X, 1 - y).predict(X))


@pytest.mark.parametrize("counts", [[2, 2], [3, 3], [2, 20], [2, 3, 2], [3, 15, 15]])
def test_tiny_classes_with_a_clear_signal(counts):
    rng = np.random.default_rng(0)
    means = rng.normal(0, 1.5, (len(counts), 100))
    y, truth = np.repeat(np.arange(len(counts)), counts), np.arange(90) % len(counts)
    fit = AdaptiveLDA().fit(means[y] + rng.normal(size=(len(y), 100)), y)
    assert fit.score(means[truth] + rng.normal(size=(90, 100)), truth) > 0.9


@pytest.mark.filterwarnings("ignore:PCLDA found no component")
@pytest.mark.parametrize("signal", ["factors", "sparse"])
def test_it_keeps_up_with_the_specialist_and_says_which_signal_it_found(signal):
    gaps, overconfidence, sparse_shares = [], [], []
    for seed in range(12):
        if signal == "factors":
            model, specialist = FactorModel(300, 5, 5, covariance="correlated", random_state=seed), PCLDA()
        else:
            model, specialist = GaussianModel(500, size=0.9, random_state=seed), NearestShrunkenCentroids()
        X, y = model.sample(100)[:2]
        fit, rival = AdaptiveLDA().fit(X, y), specialist.fit(X, y)
        risk = model.risk(fit.coef_, fit.intercept_)
        gaps.append(risk - model.risk(rival.coef_, rival.intercept_))
        overconfidence.append(fit.predict_proba(model.sample(300)[0]).max(axis=1).mean() - (1 - risk))
        sparse_shares.append(fit.weights_["sparse"])
    assert np.mean(gaps) < 0.01
    assert abs(np.mean(overconfidence)) < 0.04
    assert (np.mean(sparse_shares) > 0.5) == (signal == "sparse")


def test_it_keeps_one_copy_of_wide_data():
    X, y = GaussianModel(10_000, random_state=0).sample(100)
    tracemalloc.start()
    AdaptiveLDA().fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * X.nbytes
