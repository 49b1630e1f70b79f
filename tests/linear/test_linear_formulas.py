"""The classifiers against dense formulas, refitting, brute force and scikit-learn."""

import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge
from sklearn.linear_model import lasso_path as sklearn_lasso_path
from sklearn.pipeline import make_pipeline

from pclda import GLS, PCLDA, AdaptiveLDA, FactorModel, RidgeLDA
from pclda.linear.class_statistics import ClassStatistics
from pclda.linear.eigen import Eigen
from pclda.linear.lasso import lasso_path
from pclda.linear.resampling import make_folds, stratified_split
from pclda.linear.ridge_residuals import loo_residuals
from pclda.linear.rule import least_error_intercept
from pclda.linear.spectrum import Spectrum

N = 40
each_p = pytest.mark.parametrize("p", [8, N - 2, N - 1, N, N + 1, 200])
each_centring = pytest.mark.parametrize("center", [True, False])


def samples(p, pi1=0.35):
    model = FactorModel(p, 3, 6, sigma_A=0.8, pi1=pi1, covariance="correlated", random_state=p)
    return *model.sample(N)[:2], *model.sample(N)[:2]


def assert_rule(fit, theta, intercept):
    np.testing.assert_allclose(np.r_[fit.coef_[0], fit.intercept_], np.r_[theta, intercept], rtol=1e-7, atol=1e-9)


@each_p
@each_centring
def test_pclda(p, center):
    X, y, X_more, _ = samples(p)
    assert_rule(PCLDA(3, center=center).fit(X, y), *oracles.pclda(X, y, 3, center))
    assert_rule(PCLDA(3, center=center).fit(X, y, X_unlabeled=X_more), *oracles.pclda(X, y, 3, center, X_more))


@pytest.mark.filterwarnings("ignore:PCLDA found no component")
@given(st.integers(5, 90), st.integers(4, 120), st.floats(0, 2))
def test_k_hat(n, p, sigma_A):
    X = FactorModel(p, 4, 5, sigma_A=sigma_A, random_state=n).sample(n).X
    assert PCLDA().fit(X, np.arange(n) % 2).n_components_ == oracles.k_hat(X)


def test_k_hat_finds_the_rank_of_noiseless_data():
    rng = np.random.default_rng(0)
    assert PCLDA().fit(rng.normal(size=(60, 3)) @ rng.normal(size=(3, 90)), np.arange(60) % 2).n_components_ == 3


@each_p
@each_centring
def test_gls(p, center):
    X, y, X_more, y_more = samples(p)
    theta = oracles.pinv(oracles.centred(X, center)) @ y
    holdout = {"X_holdout": X_more, "y_holdout": y_more}
    assert_rule(GLS("naive", center=center).fit(X, y), theta, oracles.plug(X @ theta, y, y.mean()))
    assert_rule(GLS(0.25, center=center).fit(X, y), theta, 0.25)
    plug_in = oracles.plug(X_more @ theta, y_more, y.mean())
    assert_rule(GLS("holdout", center=center).fit(X, y, **holdout), theta, plug_in)
    assert_rule(GLS("erm", center=center).fit(X, y, **holdout), theta, oracles.erm(X_more @ theta, y_more))


@pytest.mark.parametrize("pi1", [0.2, 0.5, 0.8])
def test_naive_intercept_is_minus_a_half(pi1):
    X, y, *_ = samples(300, pi1)
    assert GLS("naive").fit(X, y).intercept_[0] == pytest.approx(-0.5, abs=1e-10)
    assert_rule(GLS("naive", coding="plus_minus").fit(X, y), oracles.pinv(X) @ (2 * y - 1) / 2, 0)


@given(st.lists(st.tuples(st.integers(-5, 5), st.integers(0, 1)), min_size=1, max_size=30))
def test_erm_matches_brute_force_with_ties(pairs):
    scores, y = np.array(pairs).T
    assert least_error_intercept(scores / 4, y) == oracles.erm(scores / 4, y)


@each_p
@each_centring
@pytest.mark.parametrize("duplicates", [False, True])
def test_leave_one_out_matches_refitting(p, center, duplicates):
    X, y, *_ = samples(p)
    if duplicates:
        X[1], X[3], y[:4] = X[0], X[2], [0, 0, 0, 1]
    alphas = np.array([0, 0.5, 300])
    residuals = loo_residuals(Spectrum(X, center).leading(), y - center * y.mean(), alphas, center)
    for alpha, column in zip(alphas, residuals.T, strict=True):
        np.testing.assert_allclose(column, oracles.refitted_residuals(X, y, alpha, center), rtol=1e-6, atol=1e-8)
    assert_rule(GLS(center=center).fit(X, y), *oracles.loo_rule(X, y, 0, center))


@each_p
def test_ridge_takes_the_best_refitted_penalty(p):
    X, y, *_ = samples(p)
    alphas = [0, 3, 30, 300, 3000]
    best = min(alphas, key=lambda alpha: np.mean(oracles.refitted_residuals(X, y, alpha) ** 2))
    fit = RidgeLDA(alphas=alphas).fit(X, y)
    assert fit.alpha_ == best
    assert_rule(fit, *oracles.loo_rule(X, y, best))


@pytest.mark.parametrize("p", [8, 200])
def test_ridge_with_more_classes_takes_the_best_refitted_penalty(p):
    X, y, *_ = samples(p)
    y, alphas = y + 2 * (X[:, 0] > 0), [0.3, 3, 30, 300, 3000]
    errors = [sum(np.sum(oracles.refitted_residuals(X, 1.0 * (y == k), a) ** 2) for k in range(4)) for a in alphas]
    fit = RidgeLDA(alphas=alphas).fit(X, y)
    assert fit.alpha_ == alphas[np.argmin(errors)]
    directions = Ridge(fit.alpha_).fit(X, np.eye(4)[y]).coef_
    np.testing.assert_allclose(fit.coef_ @ oracles.pinv(directions) @ directions, fit.coef_, atol=1e-8)


@pytest.mark.parametrize("estimator", [RidgeLDA(), AdaptiveLDA()], ids=repr)
@pytest.mark.parametrize("priors", [[0.8, 0.2], [0.5, 0.2, 0.3]])
def test_many_rows_give_the_true_probabilities_even_for_a_class_between_two_others(estimator, priors):
    rng = np.random.default_rng(0)
    y = rng.choice(len(priors), 4000, p=priors)
    X = rng.normal(size=(4000, 5)) + np.outer(y, [2.5, 0, 0, 0, 0])
    joint = priors * np.exp(-((X[:, :1] - 2.5 * np.arange(len(priors))) ** 2) / 2)
    assert np.abs(estimator.fit(X, y).predict_proba(X) - joint / joint.sum(axis=1, keepdims=True)).mean() < 0.02


@given(st.integers(0, 10_000), st.floats(0.2, 0.8))
def test_swapping_the_labels_only_swaps_the_predictions_of_gls_loo(seed, pi1):
    model = FactorModel(120, 5, 8, pi1=pi1, random_state=seed)
    (X, y, _), new = model.sample(60), model.sample(50).X
    fit, swapped = GLS().fit(X, y), GLS().fit(X, 1 - y)
    np.testing.assert_allclose(fit.decision_function(new), -swapped.decision_function(new), atol=1e-10)
    np.testing.assert_array_equal(fit.predict(new), 1 - swapped.predict(new))


@each_p
@pytest.mark.parametrize("n_classes", [2, 4])
def test_probabilities_match_pca_then_lda(p, n_classes):
    X, y, new, _ = samples(p)
    y = y + 2 * (X[:, 0] > 0) * (n_classes == 4)
    reference = make_pipeline(PCA(5, svd_solver="full"), LinearDiscriminantAnalysis(solver="lsqr")).fit(X, y)
    fit = PCLDA(5).fit(X, y)
    np.testing.assert_allclose(fit.predict_proba(new), reference.predict_proba(new), atol=1e-8, rtol=0)
    if n_classes > 2:
        np.testing.assert_allclose(fit.decision_function(new), reference.decision_function(new), atol=1e-8)


@given(st.integers(3, 25), st.integers(1, 60) | st.integers(300, 3000), st.booleans(), st.integers(0, 1000))
def test_lasso_is_optimal_even_with_ties_and_copies(n, p, discrete, seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 2, (n, p)).astype(float) if discrete else rng.normal(size=(n, p))
    X, y = oracles.centred(np.c_[X, X[:, :2], -X[:, :1]]), oracles.centred(np.arange(n) % 2)
    among_others = np.r_[rng.normal(size=(2, X.shape[1])), X + 0.5]  # as a fold's rows are
    penalties = max(np.abs(y @ X).max() / n, 0.01) * np.geomspace(1, 1e-4, 25)
    for penalty, solution in zip(penalties, lasso_path(among_others, np.arange(n) + 2, y, penalties), strict=True):
        gradient = (y - X[:, solution.used] @ solution.coef) @ X / n
        assert np.abs(gradient).max() <= penalty * (1 + 1e-6)
        assert gradient[solution.used] @ solution.coef == pytest.approx(penalty * np.abs(solution.coef).sum())


@pytest.mark.parametrize("p", [200, 700])
def test_lasso_matches_scikit_learn(p):
    X, y, *_ = samples(p)
    X, y = oracles.centred(X), oracles.centred(y)
    penalties, expected, _ = sklearn_lasso_path(X, y, eps=0.01, tol=1e-13, max_iter=1_000_000)
    for column, solution in zip(expected.T, lasso_path(X, np.arange(N), y, penalties), strict=True):
        np.testing.assert_allclose(np.bincount(solution.used, solution.coef, p), column, atol=1e-8)


@given(st.integers(2, 4), st.integers(0, 1000))
def test_fold_statistics_match_those_of_the_folds_rows(n_classes, seed):
    rng = np.random.default_rng(seed)
    y = np.arange(24) % n_classes
    X = np.c_[rng.poisson(0.1, (24, 30)) * 0.1 + 0.7, rng.normal(1e6, 1, (24, 5)), y, np.r_[1e9, rng.random(23)]]
    folds = make_folds(X, y, None, rng, 4)
    for (train, _), fold in zip(folds, ClassStatistics.of(X, y, n_classes).of_folds(X, y, folds), strict=True):
        rows, labels = X[train] - X[train[0]], y[train]
        means = np.array([rows[labels == k].mean(axis=0) for k in range(n_classes)])
        np.testing.assert_allclose(fold.within, np.sum((rows - means[labels]) ** 2, axis=0), rtol=1e-9, atol=1e-25)
        np.testing.assert_allclose(fold.contrasts, means - rows.mean(axis=0), rtol=1e-9, atol=1e-7)
        constant = ~rows.any(axis=0)
        assert not fold.within[constant].any() and not fold.contrasts[:, constant].any()


@given(st.lists(st.integers(2, 50), min_size=2, max_size=4), st.integers(2, 10))
def test_splits_and_folds_are_stratified(counts, n_folds):
    y, rng = np.repeat(np.arange(len(counts)), counts), np.random.default_rng(0)
    train, test = stratified_split(y, 0.7, rng)
    assert np.bincount(y[train]).tolist() == [round(0.7 * count) for count in counts]
    assert sorted([*train, *test]) == list(range(len(y)))
    folds = make_folds(y, y, None, rng, n_folds)
    assert sorted(np.concatenate([held for _, held in folds])) == list(range(len(y)))
    assert np.ptp([np.bincount(y[held], minlength=len(counts)) for _, held in folds], axis=0).max() <= 1


@pytest.mark.parametrize("k", [0, 1, 7, 52, 53, 210])
@pytest.mark.parametrize("kind", ["generic", "repeated", "singular", "diagonal", "zero", "tiny", "huge"])
def test_leading_eigenvectors_of_a_large_matrix(kind, k):
    rng = np.random.default_rng(k)
    values = {"repeated": np.repeat([9.0, 1.0], [10, 200]), "singular": np.repeat([2.0, 0.0], [3, 207])}.get(
        kind, np.sort(rng.exponential(size=210))[::-1]
    )
    scale = {"zero": 0, "tiny": 1e-200, "huge": 1e200}.get(kind, 1)
    Q = np.eye(210)[rng.permutation(210)] if kind == "diagonal" else np.linalg.qr(rng.normal(size=(210, 210)))[0]
    matrix = scale * (Q * values) @ Q.T
    eigen, tolerance = Eigen(matrix), {"rtol": 0, "atol": 1e-12 * scale}
    leading, vectors = eigen.leading(k)
    np.testing.assert_allclose(eigen.values, scale * values, **tolerance)
    np.testing.assert_allclose(leading, scale * values[:k], **tolerance)
    np.testing.assert_allclose(matrix @ vectors, vectors * leading, **tolerance)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(k), atol=1e-12)


@pytest.mark.parametrize("size", [80, 120, 300])
@pytest.mark.parametrize("hidden", [None, 0.5, 1.0, 100], ids="hidden={}".format)
@pytest.mark.parametrize("strength", [0.0, 0.3, 3, 300])
def test_leading_pairs_are_found_even_where_the_first_rows_do_not_see_them(size, hidden, strength):
    rng = np.random.default_rng(size)
    X = rng.normal(size=(size, 400)) + strength * rng.normal(size=(size, 3)) @ rng.normal(size=(3, 400))
    matrix = X @ X.T
    if hidden:
        # The last coordinate is cut off from the rest, with a multiple of their third eigenvalue.
        matrix[-1], matrix[:, -1] = 0, 0
        matrix[-1, -1] = hidden * np.linalg.eigvalsh(matrix)[-3]
    expected = np.linalg.eigvalsh(matrix)[::-1]
    for k in (1, 3, 4, 10):
        values, vectors = Eigen(matrix).leading(k)
        np.testing.assert_allclose(values, expected[:k], rtol=0, atol=1e-13 * expected[0])
        np.testing.assert_allclose(matrix @ vectors, vectors * values, rtol=0, atol=1e-13 * expected[0])
        np.testing.assert_allclose(vectors.T @ vectors, np.eye(k), rtol=0, atol=1e-12)
