"""Class priors in the rules and their tuning, and the fixed Majority."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.metrics import balanced_accuracy_score, recall_score
from sklearn.model_selection import StratifiedKFold

from pclda import DSDA, GLS, PCLDA, AdaptiveLDA, GaussianModel, NearestShrunkenCentroids, PenalizedLDA, RidgeLDA
from pclda.linear.rule import least_error_intercept

MANY_CLASSES = [
    PCLDA(4),
    PCLDA(4, scores="leave_one_out"),
    RidgeLDA(),
    AdaptiveLDA(),
    NearestShrunkenCentroids(),
    PenalizedLDA(),
]
ALL = [*MANY_CLASSES, DSDA(), GLS(), GLS("holdout"), GLS("erm")]


def draw(sizes, p=30, gap=0.8, seed=0):
    y = np.repeat(np.arange(len(sizes)), sizes)
    return np.random.default_rng(seed).normal(size=(len(y), p)) + gap * (np.arange(p) // 4 == y[:, None] - 1), y


def with_priors(estimator, priors):
    return clone(estimator).set_params(priors=priors)


@pytest.mark.parametrize(
    ("estimator", "sizes"), [*((e, [48, 12]) for e in ALL), *((e, [36, 18, 6]) for e in MANY_CLASSES)], ids=repr
)
def test_the_training_shares_as_priors_change_nothing(estimator, sizes):
    if isinstance(estimator, DSDA):  # whose folds have shares of their own
        estimator = DSDA(0.05)
    if isinstance(estimator, PenalizedLDA):
        estimator = PenalizedLDA(0.1)
    X, y = draw(sizes, gap=1.5)
    default, given = clone(estimator).fit(X, y), with_priors(estimator, sizes).fit(X, y)
    assert_allclose(given.decision_function(X), default.decision_function(X), atol=1e-6)
    if hasattr(default, "predict_proba"):
        assert_allclose(given.predict_proba(X), default.predict_proba(X), atol=1e-6)


@pytest.mark.parametrize("sizes", [[45, 15], [30, 20, 10]])
@pytest.mark.parametrize("estimator", [PCLDA(4), PCLDA(0), NearestShrunkenCentroids(0.5)], ids=repr)
def test_probabilities_follow_bayes_theorem(estimator, sizes):
    (X, y), priors = draw(sizes), np.arange(1, len(sizes) + 1)
    odds = clone(estimator).fit(X, y).predict_proba(X) * priors / sizes
    assert_allclose(with_priors(estimator, priors).fit(X, y).predict_proba(X), odds / odds.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("estimator", ALL, ids=repr)
def test_named_priors_are_matched_by_class_and_not_by_position(estimator):
    X, y = draw([18, 12], p=12, gap=1.5)
    y = pd.Series(np.array(["control", "case"])[y])
    expected = with_priors(estimator, [0.1, 0.9]).fit(X, y).decision_function(X)
    for named in ({"control": 0.9, "case": 0.1}, pd.Series({"control": 9, "case": 1}), pd.Series([1, 9])):
        assert_allclose(with_priors(estimator, named).fit(X, y).decision_function(X), expected)


@pytest.mark.parametrize("estimator", ALL, ids=repr)
def test_equal_priors_find_a_rare_class(estimator):
    (X, y), (new, truth) = draw([180, 20], p=20, gap=0.7), draw([500, 500], p=20, gap=0.7, seed=1)
    default, equal = (fit.fit(X, y).predict(new) for fit in (clone(estimator), with_priors(estimator, "equal")))
    assert recall_score(truth, equal) > recall_score(truth, default) + 0.1
    assert balanced_accuracy_score(truth, equal) > balanced_accuracy_score(truth, default)


@pytest.mark.parametrize(("make", "per"), [(NearestShrunkenCentroids, 1), (PenalizedLDA, 20), (DSDA, 1)])
def test_tuning_with_equal_priors_counts_the_balanced_error(make, per):
    (X, y), (held, truth) = draw([45, 15]), draw([16, 4], seed=1)
    fit = make(cv="holdout", priors="equal").fit(X, y, X_holdout=held, y_holdout=truth)
    calls = [make(value, priors="equal").fit(X, y).predict(held) for value in fit.cv_grid_[:-1]]
    assert_allclose(fit.cv_errors_[:-1] / per, [1 - balanced_accuracy_score(truth, call) for call in calls])


def test_folds_weigh_their_errors_by_the_priors():
    (X, y), alphas = draw([45, 15]), [0, 0.1, 0.3]
    errors = np.zeros(3)
    for train, test in StratifiedKFold(3).split(X, y):
        for k, alpha in enumerate(alphas):
            wrong = PenalizedLDA(alpha, priors=[0.4, 0.6]).fit(X[train], y[train]).predict(X[test]) != y[test]
            errors[k] += wrong @ np.where(y[test], 0.6 / 0.25, 0.4 / 0.75) / 3
    assert_allclose(PenalizedLDA(alphas=alphas, cv=3, priors=[0.4, 0.6]).fit(X, y).cv_errors_, errors)


def test_the_cut_of_least_error_weighs_the_classes():
    scores, y = np.arange(8.0), np.array([0, 0, 0, 0, 1, 0, 0, 0])
    assert least_error_intercept(scores, y) == -8
    assert least_error_intercept(scores, y, np.array([0.5, 0.5])) == -3.5


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (RidgeLDA(priors=[0.2, 0.3, 0.5]), "priors has 3 numbers, but there are 2 classes"),
        (PCLDA(priors=[0, 1]), "priors must be"),
        (DSDA(priors="balanced"), "priors must be None, 'equal' or"),
        (AdaptiveLDA(priors={"a": 0.5, "b": 0.5}), r"priors names the classes \['a', 'b'\], but y has \[0, 1\]"),
        (RidgeLDA(priors=pd.Series([1, 2, 3], index=[0, 1, 1])), "name each class once"),
        (RidgeLDA(priors={0: 1, 1: -1}), "priors must be"),
        (PCLDA(priors=[[1], [1, 2]]), "priors must be"),
        (GLS(0, priors="equal"), "priors move the intercept, which is given"),
    ],
)
def test_clear_errors(estimator, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(*GaussianModel(20, random_state=0).sample(30))


def study_of(work, X, y, methods, own=None, **scenario):
    table = pd.DataFrame(X, columns=[f"g{j}" for j in range(X.shape[1])]).assign(status=np.array(["no", "yes"])[y])
    table.rename(index="s{}".format).to_csv(work.folder / "t.csv", index_label="sample")
    datasets = {"d": {"table": "t.csv", "label": "status"}}
    scenario |= {"datasets": ["d"], "methods": methods, "replicates": 1}
    work.compute({"datasets": datasets, "methods": own or {}, "scenarios": {"s": scenario}})
    return work.means()


@pytest.mark.slow
def test_a_study_finds_the_rare_class_with_equal_priors(work):
    bases = ["Adaptive-LDA", "PAMR", "Ridge-LOO", "Elastic-Net", "PCLDA-edge", "GLS-LOO"]
    own = {f"Equal {base}": {"base": base, "params": {"priors": "equal"}} for base in bases}
    means = study_of(work, *draw([300, 40], p=8, gap=0.7), [*bases, *own], own, folds=2, metrics=["sensitivity"])
    assert (means["sensitivity"][list(own)].to_numpy() > means["sensitivity"][bases].to_numpy() + 0.2).all()


@pytest.mark.parametrize(("sizes", "folds"), [([15, 15], 10), ([15, 15], 30), ([14, 15], 29), ([20, 10], 5)])
def test_majority_is_one_class_in_every_fold(work, sizes, folds):
    means = study_of(work, *draw(sizes, gap=0), ["Majority"], folds=folds)
    assert means["test_error"]["Majority"] == pytest.approx(min(sizes) / sum(sizes))
