"""The scikit-learn contract, and awkward data."""

import pickle
import subprocess
import sys
from statistics import NormalDist

import numpy as np
import oracles
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from pclda import (
    DSDA,
    GLS,
    PCLDA,
    AdaptiveLDA,
    FactorModel,
    GaussianModel,
    NearestShrunkenCentroids,
    NormalScores,
    PenalizedLDA,
    RidgeLDA,
)

pytestmark = pytest.mark.filterwarnings("ignore:PCLDA found no component", "error::RuntimeWarning")
CLASSIFIERS = [
    AdaptiveLDA(),
    PCLDA(),
    PCLDA("edge", scores="leave_one_out"),
    GLS(),
    RidgeLDA(),
    NearestShrunkenCentroids(),
    PenalizedLDA(),
    DSDA(),
]
each_estimator = pytest.mark.parametrize("estimator", CLASSIFIERS, ids=repr)


@pytest.fixture
def data():
    model = FactorModel(120, 3, 12, sigma_A=0.8, pi1=0.4, random_state=0)
    return *model.sample(40)[:2], model.sample(30).X


@pytest.mark.parametrize(
    "estimator",
    [
        *CLASSIFIERS,
        NormalScores(),
        PCLDA(1),
        PCLDA(1, center=False),
        PCLDA(1, scores="leave_one_out"),
        GLS("holdout"),
        DSDA(cv="holdout"),
    ],
    ids=repr,
)
def test_check_estimator(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert len(results) > 40
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


@each_estimator
def test_frames_labels_and_pickles(estimator, data):
    X, y, new = data
    labels, columns = np.array(["normal", "tumour"]), [f"gene{j}" for j in range(X.shape[1])]
    fit = pickle.loads(pickle.dumps(clone(estimator).fit(pd.DataFrame(X, columns=columns), labels[y])))
    assert_array_equal(fit.predict(pd.DataFrame(new, columns=columns)), labels[estimator.fit(X, y).predict(new)])
    assert (fit.coef_.shape, fit.intercept_.shape) == ((1, 120), (1,))


def test_grid_search_in_a_pipeline(data):
    search = GridSearchCV(make_pipeline(StandardScaler(), PCLDA()), {"pclda__n_components": [0, 3]}, cv=4)
    assert search.fit(*data[:2]).best_params_ == {"pclda__n_components": 3}


def test_a_pipeline_can_transform_the_unlabelled_rows(data):
    X, y, new = data
    with sklearn.config_context(enable_metadata_routing=True):
        step = PCLDA(3).set_fit_request(X_unlabeled=True)
        pipeline = make_pipeline(StandardScaler(), step, transform_input=["X_unlabeled"]).fit(X, y, X_unlabeled=new)
    scale = pipeline[0].transform
    assert_allclose(pipeline[-1].coef_, PCLDA(3).fit(scale(X), y, X_unlabeled=scale(new)).coef_)


@each_estimator
def test_a_large_offset_changes_nothing(estimator, data):
    X, y, new = data
    expected = clone(estimator).fit(X, y).decision_function(new)
    assert_allclose(estimator.fit(X + 1e8, y).decision_function(new + 1e8), expected, atol=1e-4)


@pytest.mark.parametrize("estimator", [GLS(), RidgeLDA(0), PCLDA(11)], ids=repr)
def test_rounding_under_an_offset_is_no_extra_component(estimator):
    X, y, _ = FactorModel(10, 3, 8, random_state=0).sample(60)
    collinear = np.c_[X, X.sum(axis=1)]
    expected = clone(estimator).fit(collinear, y).coef_
    assert_allclose(estimator.fit(collinear + 1e4, y).coef_, expected, atol=1e-8)


def test_uncentred_gls_still_interpolates_under_a_large_offset(data):
    X, y, _ = data
    assert_allclose(GLS(0).fit(X + 1e7, y).decision_function(X + 1e7), y, atol=1e-6)


@each_estimator
def test_float32_is_computed_in_double_precision(estimator, data):
    X, y = data[0].astype(np.float32), data[1]
    assert_array_equal(clone(estimator).fit(X, y).coef_, estimator.fit(X.astype(float), y).coef_)


@each_estimator
def test_a_constant_gene_gets_no_weight(estimator, data):
    X, y, _ = data
    fit = clone(estimator).fit(np.c_[X, np.full(len(X), 0.1)], y)
    assert fit.coef_[0, -1] == 0
    if not isinstance(fit, NearestShrunkenCentroids):  # whose s₀ is a median over all genes
        assert_allclose(fit.coef_[:, :-1], estimator.fit(X, y).coef_, atol=1e-10)


@each_estimator
def test_all_genes_constant_predicts_the_larger_class(estimator):
    assert estimator.fit(np.full((12, 30), 0.1), [0] * 4 + [1] * 8).predict(np.ones((2, 30))).tolist() == [1, 1]


@pytest.mark.parametrize("estimator", [PCLDA(3), GLS(), RidgeLDA(), DSDA()], ids=repr)
def test_duplicating_every_gene_keeps_the_scores(estimator, data):
    X, y, new = data
    expected = clone(estimator).fit(X, y).decision_function(new)
    assert_allclose(estimator.fit(np.c_[X, X], y).decision_function(np.c_[new, new]), expected, atol=1e-8)


@each_estimator
@pytest.mark.parametrize("awkward", ["duplicate samples", "duplicate genes", "class of two"])
def test_awkward_data_give_finite_scores_that_fit(estimator, awkward, data):
    X, y, _ = data
    if awkward == "duplicate genes":
        X = np.c_[X, X[:, :60]]
    else:
        rows = np.r_[np.arange(40), 0:10] if awkward == "duplicate samples" else np.argsort(y)[: np.sum(y == 0) + 2]
        X, y = X[rows], y[rows]
    fit = estimator.fit(X, y)
    assert np.isfinite(fit.decision_function(X)).all()
    assert fit.score(X, y) >= max(y.mean(), 1 - y.mean())


@pytest.mark.parametrize("estimator", [AdaptiveLDA(), NearestShrunkenCentroids(), PenalizedLDA()], ids=repr)
@pytest.mark.parametrize("other_genes", [0, 3, 50])
def test_a_gene_that_is_constant_within_each_class_is_used(estimator, other_genes):
    y = np.repeat([0, 1], 6)
    X = np.c_[y, np.random.default_rng(0).poisson(0.03, (12, other_genes))]
    fit = estimator.fit(X, y)
    assert fit.coef_[0].argmax() == 0
    assert_array_equal(fit.predict(X), y)


def with_timestamp(n, p, spread):
    X, y = GaussianModel(p, nonzero=4, size=1.3, random_state=0).sample(n)
    return np.c_[X, 1.7e18 + spread * np.random.default_rng(1).random(n)], y


@pytest.mark.filterwarnings("ignore:feature")
@pytest.mark.parametrize("spread", [0, 1e5, 1e9, 3e16])
@pytest.mark.parametrize(("n", "p", "alpha"), [(60, 6, 0), (60, 6, 5), (10, 14, 1e-12), (10, 14, 5)])
def test_ridge_is_exact_beside_a_timestamp(n, p, alpha, spread):
    X, y = with_timestamp(n, p, spread)
    scale = np.r_[np.ones(p), spread]
    assert_allclose(
        RidgeLDA(alpha).fit(X, y).coef_[0] * scale, oracles.exact_ridge(X, y, alpha or 1e-30) * scale, atol=1e-8
    )


@pytest.mark.parametrize("estimator", [GLS(), GLS("naive"), RidgeLDA(), PCLDA(), DSDA()], ids=repr)
def test_a_timestamp_is_named_in_a_warning(estimator):
    X, y = with_timestamp(600, 20, 3e16)
    with pytest.warns(UserWarning, match=r"feature 20 \(counting from 0\) is on a scale"):
        estimator.fit(X, y)
    if isinstance(estimator, GLS | RidgeLDA):
        assert estimator.score(X, y) > 0.85  # the Bayes rule has 0.90
    with pytest.warns(UserWarning, match="feature 'time' is on a scale"):
        estimator.fit(pd.DataFrame(X, columns=[*map(str, range(20)), "time"]), y)


@each_estimator
@pytest.mark.parametrize("fitted_before", [False, True])
def test_a_failed_fit_leaves_no_rule(estimator, fitted_before, data):
    X, y, new = data
    estimator = clone(estimator).fit(X, y) if fitted_before else clone(estimator)
    with pytest.raises(ValueError, match="one class"):
        estimator.fit(X, 0 * y)
    with pytest.raises(NotFittedError):
        estimator.predict(new)


@each_estimator
def test_assigning_to_the_coefficients_changes_the_rule(estimator, data):
    X, y, new = data
    fit = clone(estimator).fit(X, y)
    fit.coef_, fit.intercept_ = np.eye(1, 120), np.array([0.25])
    assert_allclose(fit.decision_function(new), new[:, 0] + 0.25)


def test_an_interpolating_rule_with_intercept_zero_has_no_training_error(data):
    X, y, _ = data
    assert_array_equal(GLS(0).fit(X, y).predict(X), y)


def test_normal_scores_are_the_quantiles_of_each_samples_ranks():
    frame = pd.DataFrame([[7, 1, 7, 30], [4, 3, 2, 1]], columns=list("abcd"))
    scores = NormalScores().set_output(transform="pandas").fit_transform(frame)
    ranks = np.array([[2.5, 1, 2.5, 4], [4, 3, 2, 1]])
    assert_allclose(scores[list("abcd")], np.vectorize(NormalDist().inv_cdf)((ranks - 0.5) / 4), atol=1e-12)


def test_probabilities_of_an_exact_fit_are_zero_and_one(data):
    X, y, _ = data
    assert_allclose(PCLDA(39).fit(X, y).predict_proba(X)[:, 1], y)


@pytest.mark.filterwarnings("default")
def test_no_component_warns_and_predicts_the_larger_class(data):
    X, y, _ = data
    with pytest.warns(UserWarning, match="larger class.*n_components"):
        assert not PCLDA().fit(X[:, :8], y).predict(X[:, :8]).any()


@pytest.mark.parametrize(
    ("estimator", "change", "message"),
    [
        (PCLDA(41), None, "n_components=41 exceeds"),
        (PCLDA(2.5), None, "n_components must be"),
        (PCLDA(center="auto"), None, "center must be"),
        (GLS("plugin"), None, "intercept must be"),
        (RidgeLDA(1, alphas=[1]), None, "not both"),
        (DSDA(-1), None, "alpha must be"),
        (GLS(), lambda X, y: (X * 1e200, y), "rescale"),
        (GLS(), lambda X, y: (X, y * 0), "one class"),
        (PCLDA(39), lambda X, y: (X, np.arange(40) % 3), "smaller n_components"),
        (AdaptiveLDA(), lambda X, y: (X, np.r_[2, y[1:]]), "a class has only 1 sample"),
        (AdaptiveLDA(cv=1), None, "cv must be"),
    ],
)
def test_clear_errors(estimator, change, message, data):
    with pytest.raises(ValueError, match=message):
        estimator.fit(*(change(*data[:2]) if change else data[:2]))


def test_the_built_in_methods_import_numpy_alone():
    slow = "{'sklearn', 'scipy', 'pandas', 'pydantic'}"
    code = f"import sys, pclda.study.methods.registry; print({slow} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
