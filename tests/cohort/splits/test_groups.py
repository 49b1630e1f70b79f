"""Samples of one patient or batch stay together in every split, fold and leave-out step."""

from itertools import product

import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import GroupKFold, KFold

from pclda import DSDA, GLS, AdaptiveLDA, FactorModel, NearestShrunkenCentroids, PenalizedLDA, RidgeLDA
from pclda.errors import FitError
from pclda.linear.resampling import make_folds, stratified_split
from pclda.linear.ridge_residuals import group_residuals
from pclda.linear.spectrum import Spectrum

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
WITH_FOLDS = [AdaptiveLDA(), NearestShrunkenCentroids(), PenalizedLDA(alphas=[0, 0.02]), DSDA()]
RESAMPLING = [*WITH_FOLDS, RidgeLDA(), GLS(), GLS("holdout")]


def repeated_patients(seed=0, patients=30):
    """Three near-copies of each patient, and no signal."""
    rng, groups = np.random.default_rng(seed), np.repeat(np.arange(patients), 3)
    return rng.normal(size=(patients, 200))[groups] + rng.normal(0, 0.1, (len(groups), 200)), groups % 2, groups


def can_be_dealt(y, groups, n_parts):
    return any(
        all(len(set(np.array(parts)[groups[y == k]])) > 1 for k in set(y))
        for parts in product(range(n_parts), repeat=groups.max() + 1)
    )


@given(st.lists(st.sets(st.integers(0, 4), min_size=2, max_size=3), min_size=2, max_size=6), st.integers(0, 99))
def test_a_split_is_refused_only_if_none_keeps_every_class(groups_of_classes, seed):
    y, groups = np.array([(k, group) for k, own in enumerate(groups_of_classes) for group in own]).T
    rng = np.random.default_rng(seed)
    for n_parts, split in [
        (2, lambda: [stratified_split(y, 0.7, rng, groups=groups)]),
        (3, lambda: make_folds(y, y, 3, rng, 5, groups=groups)),
    ]:
        if not can_be_dealt(y, groups, n_parts):
            with pytest.raises(FitError, match="cannot be split"):
                split()
            continue
        for train, test in split():
            assert sorted([*train, *test]) == list(range(len(y))) and len(test) > 0
            assert set(y[train]) == set(y) and not set(groups[train]) & set(groups[test])
            assert n_parts == 3 or set(y[test]) == set(y)


@given(st.integers(0, 1000), st.floats(0.2, 0.8), st.sampled_from(["patients", "pairs"]))
def test_grouped_parts_have_about_their_share_of_each_class(seed, share, design):
    rng = np.random.default_rng(seed)
    groups = np.repeat(np.arange(40), rng.integers(1, 5, 40) if design == "patients" else 2)
    y = (groups % 4 == 0).astype(int) if design == "patients" else np.arange(80) % 2
    largest_group = 4 if design == "patients" else 1
    train, _ = stratified_split(y, share, np.random.default_rng(seed), groups=groups)
    assert_allclose(np.bincount(y[train]), share * np.bincount(y), atol=largest_group)
    assert_array_equal(train, stratified_split(1 - y, share, np.random.default_rng(seed), groups=99 - groups)[0])
    folds = make_folds(y, y, None, rng, 5, groups=groups)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(y)))
    assert np.ptp([np.bincount(y[test], minlength=2) for _, test in folds], axis=0).max() <= largest_group


def test_every_group_gets_tested_whatever_its_size():
    groups = np.repeat(np.arange(6), [4, 6, 8, 10, 12, 14])
    y, rng = np.arange(len(groups)) % 2, np.random.default_rng(0)
    assert {group for _ in range(100) for group in groups[stratified_split(y, 0.7, rng, groups)[1]]} == set(range(6))


@pytest.mark.parametrize("p", [3, 20, 27, 29, 30, 100])
@pytest.mark.parametrize("center", [True, False])
@pytest.mark.parametrize("copies", ["none", "within a group", "across groups", "near"])
def test_leaving_a_group_out_matches_refitting(p, center, copies):
    X, y, _ = FactorModel(p, 3, 6, random_state=p).sample(30)
    groups = np.repeat(np.arange(9), [3, 1, 2, 8, 3, 3, 4, 1, 5])
    if copies == "within a group":
        X[1], X[5] = X[0], X[4]
    elif copies == "across groups":
        X[3], X[20] = X[0], X[4]
    elif copies == "near":
        # With p just below n, the closed form loses digits as the square of this distance.
        distance = 1e-3 if p in (27, 29) else 1e-7
        X[1], y[1] = X[0] + distance * np.random.default_rng(0).normal(size=p), y[0]
    alphas, target = np.array([0, 0.5, 300]), y - center * y.mean()
    residuals = group_residuals(Spectrum(X, center).leading(), target[:, None], alphas, center, groups)
    for alpha, column in zip(alphas, residuals[:, 0].T, strict=True):
        assert_allclose(column, oracles.refitted_residuals(X, y, alpha, center, groups), rtol=1e-5, atol=1e-6)


def test_ridge_and_gls_take_their_penalty_and_intercept_from_whole_groups():
    X, y, groups = repeated_patients(patients=12)
    alphas = [0, 30, 3000]
    best = min(alphas, key=lambda alpha: np.mean(oracles.refitted_residuals(X, y, alpha, True, groups) ** 2))
    assert RidgeLDA(alphas=alphas).fit(X, y).alpha_ != best
    for estimator, alpha in [(RidgeLDA(alphas=alphas), best), (GLS(), 0)]:
        fit = estimator.fit(X, y, groups=groups)
        assert_allclose(
            np.r_[fit.coef_[0], fit.intercept_], np.r_[oracles.loo_rule(X, y, alpha, True, groups)], atol=1e-9
        )


def test_a_grouped_hold_out_sample_has_whole_patients():
    X, y, groups = repeated_patients()
    interpolated = np.isclose(GLS("holdout").fit(X, y, groups=groups).coef_[0] @ X.T, y, atol=1e-9)
    assert set(np.bincount(groups, interpolated)) == {0, 3}


@pytest.mark.parametrize("estimator", WITH_FOLDS[1:], ids=repr)
@pytest.mark.parametrize("cv", [None, 5, GroupKFold()], ids=str)
def test_cross_validation_of_noise_is_near_chance_only_with_groups(estimator, cv):
    X, y, groups = repeated_patients()
    fold_size = len(y) / (6 if cv is None else 5) if isinstance(estimator, PenalizedLDA) else 1
    assert clone(estimator).set_params(cv=cv).fit(X, y, groups=groups).cv_errors_.min() / fold_size > 0.25
    assert clone(estimator).fit(X, y).cv_errors_.min() / fold_size < 0.1


@pytest.mark.parametrize("estimator", [AdaptiveLDA(), RidgeLDA()], ids=repr)
def test_probabilities_of_noise_are_modest_only_with_groups(estimator):
    def confidence(seed, grouped):
        X, y, groups = repeated_patients(seed)
        fit = clone(estimator).fit(X, y, groups=groups if grouped else None)
        return fit.predict_proba(repeated_patients(seed + 100)[0]).max(axis=1).mean()

    grouped, leaky = (np.mean([confidence(seed, grouped) for seed in range(6)]) for grouped in (True, False))
    assert grouped < 0.7 < leaky


@pytest.mark.parametrize("estimator", WITH_FOLDS, ids=repr)
def test_a_splitter_gets_the_groups_and_must_respect_them(estimator):
    X, y, groups = repeated_patients()
    names = [f"patient {group}" for group in groups]
    by_hand = clone(estimator).set_params(cv=list(GroupKFold().split(X, y, names))).fit(X, y)
    assert_array_equal(clone(estimator).set_params(cv=GroupKFold()).fit(X, y, groups=names).coef_, by_hand.coef_)
    with pytest.raises(FitError, match="both sides"):
        clone(estimator).set_params(cv=list(KFold(4).split(X))).fit(X, y, groups=names)


@pytest.mark.parametrize("estimator", RESAMPLING, ids=repr)
def test_two_batches_are_enough_and_bad_groups_are_refused(estimator):
    X, y, _ = FactorModel(60, 2, 30, sigma_A=1, random_state=0).sample(40)
    assert clone(estimator).fit(X, y, groups=np.arange(40) // 20).score(X, y) > 0.75  # chance is 0.5
    for groups, message in [
        (y, "at least 2 groups"),
        (np.arange(39), "one name for each of the 40 samples"),
        (["a", "b"] * 19 + [None, "a"], "no value for sample 38"),
    ]:
        with pytest.raises(ValueError, match=message):
            clone(estimator).fit(X, y, groups=groups)
