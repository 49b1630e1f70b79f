"""PenalizedLDA's list of penalties, and tuning on a hold-out sample."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from workspace import study

from pclda import DSDA, AdaptiveLDA, GaussianModel, NearestShrunkenCentroids, PenalizedLDA
from pclda.errors import InputError

each_method = pytest.mark.parametrize("make", [NearestShrunkenCentroids, PenalizedLDA, DSDA])
THREE_GENES = {"correlation": "ar1", "signal_on": "beta", "size": [1.668, 0.834, 0, 0, 1.112]}


@pytest.mark.parametrize(("p", "classes"), [(5, 2), (400, 2), (5000, 2), (300, 4)])
def test_the_penalties_end_at_the_largest_that_keeps_a_feature(p, classes):
    X, y = GaussianModel(p, nonzero=3, classes=classes, random_state=0).sample(60)
    grid = PenalizedLDA().fit(X, y).cv_grid_
    assert_allclose(grid, np.linspace(0, grid[-1], 10))
    assert all(PenalizedLDA(alpha).fit(X, y).coef_.any() for alpha in grid)
    assert not PenalizedLDA(1.002 * grid[-1]).fit(X, y).coef_.any()


def test_the_default_selects_features_where_the_r_packages_list_cannot(work):
    own = {"Finer": {"base": "PenalizedLDA", "params": {"alphas": [0, 0.05, 0.1, 0.15, 0.2]}}}
    scenario = {"model": {"use": "M", "n": 100, "p": 400}, "methods": ["PenalizedLDA", "PenalizedLDA-R", "Finer"]}
    scenario |= {"metrics": ["selected", "tuning"]}
    models = {"M": {"base": "gaussian", "params": THREE_GENES}}
    work.compute({"replicates": 10, "models": models, "methods": own, "scenarios": {"s": scenario}})
    means = work.means()
    assert means.loc["PenalizedLDA-R", ["tuning", "selected"]].tolist() == [0, 400]
    assert means["selected"]["PenalizedLDA"] < 100
    assert means["risk"]["PenalizedLDA"] < means["risk"]["Finer"] + 0.01 < means["risk"]["PenalizedLDA-R"] - 0.05


def test_r_names_the_packages_list():
    X, y = GaussianModel(20, random_state=0).sample(40)
    assert_allclose(PenalizedLDA(alphas="R").fit(X, y).cv_grid_, np.arange(10) * 5 / 9)


@pytest.mark.parametrize(
    ("make", "choose"), [(NearestShrunkenCentroids, np.max), (PenalizedLDA, np.mean), (DSDA, np.min)]
)
def test_a_hold_out_sample_chooses_the_value_and_is_not_fitted(make, choose):
    model, names = GaussianModel(80, random_state=0), np.array(["control", "tumour"])
    (X, y), (held, truth) = model.sample(40), model.sample(33)
    fit = make(cv="holdout").fit(X, names[y], X_holdout=held, y_holdout=names[truth])
    errors = np.array([np.sum(make(value).fit(X, y).predict(held) != truth) for value in fit.cv_grid_])
    expected = make(choose(fit.cv_grid_[errors == errors.min()])).fit(X, y)
    assert np.ptp(errors) > 0
    assert_array_equal(fit.coef_, expected.coef_)
    assert_array_equal(fit.intercept_, expected.intercept_)


@each_method
def test_with_no_hold_out_sample_half_of_the_groups_are_held_out(make):
    rng, patient = np.random.default_rng(0), np.repeat(np.arange(40), 4)
    noise, y = rng.normal(size=(40, 300))[patient] + rng.normal(0, 0.1, (160, 300)), patient % 2
    per = 80 if make is PenalizedLDA else 1
    leaky, honest = (make(cv="holdout").fit(noise, y, groups=g).cv_errors_.min() / per for g in (None, patient))
    assert leaky < 0.2 < honest


def test_a_study_tunes_on_its_hold_out_sample_and_counts_it(work):
    bases = ["PAMR", "PenalizedLDA", "DSDA", "Elastic-Net"]
    own = {f"Held {base}": {"base": base, "params": {"cv": "holdout"}} for base in bases}
    own["Library"] = {"estimator": "pclda.DSDA", "params": {"cv": "holdout"}}
    work.compute(study(["DSDA", *own], own=own, n_holdout=77, metrics=["tuning"]))
    means = work.means()
    assert means["labelled_rows"].to_dict() == {"DSDA": 30} | dict.fromkeys(own, 107)
    assert_allclose(means.loc["Held DSDA", ["risk", "tuning"]], means.loc["Library", ["risk", "tuning"]])


def test_a_hold_out_sample_that_would_go_unused_is_refused(work):
    X, y = GaussianModel(20, random_state=0).sample(40)
    with pytest.raises(ValueError, match="choose cv='holdout'"):
        DSDA().fit(X, y, X_holdout=X, y_holdout=y)
    with pytest.raises(ValueError, match="cv must be"):
        AdaptiveLDA(cv="holdout").fit(X, y)
    with pytest.raises(InputError, match="chooses threshold, which is given"):
        work.compute(study(["M"], own={"M": {"base": "PAMR", "params": {"cv": "holdout", "threshold": 1}}}))
