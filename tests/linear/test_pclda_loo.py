"""PCLDA on leave-one-out scores, against a refit without each row."""

import tracemalloc

import numpy as np
import oracles
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import block_diag, hadamard
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from pclda import PCLDA, FactorModel
from pclda.linear.loo_scores import loo_scores
from pclda.linear.spectrum import Spectrum

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def normal(n, p, seed=0):
    return np.random.default_rng(seed).normal(size=(n, p))


def with_singular_values(values, n, p):
    U, V = np.linalg.qr(oracles.centred(normal(n, len(values))))[0], np.linalg.qr(normal(p, len(values), 1))[0]
    return U * values @ V.T


def assert_scores_are_refitted(X, k, center=True, groups=None):
    components = Spectrum(X, center).leading()
    B = components.expand(np.eye(len(components.s), k))
    expected = oracles.refitted_scores(X, k, center, groups)[0]
    assert_allclose(
        loo_scores(components, range(k, k + 1), center, groups)[0] @ B.T, expected, atol=1e-9 * np.abs(X).max(), rtol=0
    )


TABLES = {
    "wide": (normal(20, 300), [1, 5, 18, 19]),
    "tall": (normal(40, 7), [1, 3, 7]),
    "square": (normal(15, 15), [2, 13]),
    "duplicate rows": (normal(12, 50)[[*range(12), 0, 0, 5]], [1, 4, 11]),
    "duplicate rows, tall": (normal(20, 5)[[*range(20), 0, 0, 5]], [2, 5]),
    "ties among the first": (with_singular_values([5, 5, 5, 3, 3, 1, 0.5], 16, 40), [3, 5, 6]),
    "ties among the rest": (with_singular_values([5, 3, 1, 1, 1, 1], 30, 6), [1, 2, 6]),
    "near ties": (with_singular_values([5, 5 - 1e-9, 5 - 1e-13, 2, 1], 12, 30), [3, 4]),
    "exact ties": (hadamard(16)[:, 1:8] * [4.0, 4, 4, 2, 2, 1, 1], [3, 5]),
    "scores of zero": (block_diag(*(np.r_[rows, -rows] for rows in (normal(4, 3), normal(5, 4, 1)))), [1, 3, 6]),
    "a row at the mean": (np.r_[oracles.centred(normal(12, 30)), np.zeros((1, 30))], [3, 11]),
    "a feature of one row": (np.c_[normal(20, 3), 9 * np.eye(20, 1)], [1, 3, 4]),
    "graded": (normal(25, 8) * np.logspace(0, -7, 8), [2, 6]),
    "tiny": (normal(20, 30) * 1e-90, [4]),
}


@pytest.mark.parametrize("center", [True, False])
@pytest.mark.parametrize("name", TABLES)
def test_scores_equal_a_refit_without_each_row(name, center):
    X, ranks = TABLES[name]
    for k in ranks:
        assert_scores_are_refitted(X, k, center)


@pytest.mark.parametrize("seed", range(5))
def test_an_eigenvalue_may_fall_exactly_on_one_that_the_row_leaves_alone(seed):
    rows = np.r_[(half := normal(5, 3, seed) * [3, 1, 0.5]), -half]
    first = np.linalg.eigvalsh(rows.T @ rows - 12 / 11 * np.outer(rows[0], rows[0]))[-1]
    assert_scores_are_refitted(block_diag(rows, np.sqrt(first / 2) * np.array([[1], [-1]])), 2)


@pytest.mark.parametrize("name", ["wide", "tall", "duplicate rows", "ties among the first"])
@pytest.mark.parametrize("sizes", ["threes", "mixed"])
def test_scores_equal_a_refit_without_each_group(name, sizes):
    X, ranks = TABLES[name]
    groups = np.arange(len(X)) // 3 if sizes == "threes" else np.maximum(np.arange(len(X)), 4) % (len(X) - 1)
    for k in ranks:
        assert_scores_are_refitted(X, k, groups=groups)


@pytest.mark.parametrize("groups", [None, np.arange(45) // 3])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("p", [10, 400])
@pytest.mark.parametrize("has_priors", [False, True])
def test_it_is_lda_on_the_left_out_values_of_pcldas_discriminant_scores(p, classes, groups, has_priors):
    y = np.minimum(np.arange(45) % 5, classes - 1)
    X, new = normal(45, p) + 0.3 * y[:, None] + 7, normal(10, p, 1) + 7.3
    scores, B = oracles.refitted_scores(X, 4, groups=groups)
    plain = LinearDiscriminantAnalysis(solver="eigen").fit(X @ B, y)
    directions = B @ plain.scalings_[:, : classes - 1]
    lda = LinearDiscriminantAnalysis(solver="lsqr").fit(scores @ directions, y)
    priors = np.arange(1, classes + 1) if has_priors else np.bincount(y)
    odds = lda.predict_proba((new - X.mean(axis=0)) @ directions) * priors / np.bincount(y)
    fit = PCLDA(4, scores="leave_one_out", priors=priors if has_priors else None).fit(X, y, groups=groups)
    assert_allclose(fit.predict_proba(new), odds / odds.sum(axis=1, keepdims=True), atol=1e-9)


@pytest.mark.parametrize("center", [True, False])
def test_with_two_classes_it_rescales_pcldas_direction(center):
    X, y, _ = FactorModel(300, 3, 8, sigma_A=0.1, pi1=0.3, random_state=0).sample(40)
    theta = oracles.pclda(X, y, 6, center)[0]
    left_out = oracles.refitted_scores(X, 6, center)[0] @ theta
    slope = (oracles.pinv(oracles.centred(left_out[:, None], center)) @ y).item()
    fit = PCLDA(6, center=center, scores="leave_one_out").fit(X, y)
    assert_allclose(fit.coef_[0], slope * theta, atol=1e-10)
    assert_allclose(
        fit.intercept_, oracles.plug(slope * left_out, y, y.mean()) - center * X.mean(axis=0) @ fit.coef_[0]
    )


def test_it_predicts_the_larger_class_and_never_reverses_the_direction():
    y, reversed_slopes = (np.arange(12) < 7).astype(int), 0
    for seed in range(30):
        X = normal(12, 200, seed)
        theta = oracles.pclda(X, y, 1)[0]
        if np.cov(oracles.refitted_scores(X, 1)[0] @ theta, y)[0, 1] < 0:
            fit = PCLDA(1, scores="leave_one_out").fit(X, y)
            assert not fit.coef_.any()
            assert_allclose(fit.predict_proba(X)[:, 1], 7 / 12)
            reversed_slopes += 1
    assert reversed_slopes


@pytest.mark.parametrize("classes", [2, 3])
def test_classes_with_equal_means_get_their_shares_as_probabilities(classes):
    half = normal(2 * classes, 5)
    X, y = np.r_[half, -half], np.arange(4 * classes) % classes
    assert_allclose(PCLDA(2, scores="leave_one_out").fit(X, y).predict_proba(X), 1 / classes, atol=1e-9)


@pytest.mark.parametrize(("classes", "pi1"), [(2, 0.5), (2, 0.3), (3, 0.5)])
def test_it_does_no_harm_with_half_as_many_components_as_rows(classes, pi1):
    behind = []
    for seed in range(10):
        model = FactorModel(400, 5, 8, classes=classes, pi1=pi1, random_state=seed)
        X, y, _ = model.sample(50)
        fits = [PCLDA(25, scores=scores).fit(X, y) for scores in ("training", "leave_one_out")]
        behind.append(np.diff([model.risk(fit.coef_, fit.intercept_) for fit in fits]))
    assert np.mean(behind) < 0.007


@pytest.mark.parametrize("groups", [None, np.arange(30) // 2])
def test_several_ranks_at_once_are_each_rank_alone(groups):
    components = Spectrum(normal(30, 8), True).leading()
    for k, scores in enumerate(loo_scores(components, range(3, 9), True, groups), 3):
        assert_allclose(scores, loo_scores(components, range(k, k + 1), True, groups)[0], atol=1e-10)


@pytest.mark.parametrize("seed", range(3))
def test_the_edge_rank_follows_its_formula(seed):
    X, y, _ = FactorModel(50, 4, 10, sigma_A=0.2, covariance="correlated", random_state=seed).sample(n := 36)
    s = np.linalg.svd(oracles.centred(X), compute_uv=False)[:-1]
    clear = np.sum(s > np.median(s) + 1.7 * (np.percentile(s, 75) - np.percentile(s, 25)))

    def criterion(k):
        scores = oracles.centred(oracles.refitted_scores(X, k)[0])
        return np.log(np.var(y - scores @ oracles.pinv(scores) @ y)) + 4 * k / (n - k - 2)

    expected = min(range(max(clear, 1), n // 3 + 1), key=criterion)
    fit = PCLDA("edge", scores="leave_one_out").fit(X, y)
    assert fit.n_components_ == expected
    assert_allclose(fit.coef_, PCLDA(expected, scores="leave_one_out").fit(X, y).coef_, atol=1e-9)


def test_near_copies_in_groups_do_not_raise_the_edge_rank():
    X, y, _ = FactorModel(300, 3, 8, sigma_A=0.5, random_state=0).sample(24)
    patient = np.repeat(np.arange(24), 5)
    copies, method = X[patient] + 0.05 * normal(120, 300), PCLDA("edge", scores="leave_one_out")
    assert method.fit(copies, y[patient], groups=patient).n_components_ <= 8
    assert method.fit(copies, y[patient]).n_components_ > 20


def test_leaving_one_out_gains_what_a_second_sample_gains(work):
    model = {"n": 100, "p": 1e7, "K": 5, "eta": 8, "pi1": 0.3, "loading_norm": 50}
    scenario = {"model": model, "sampler": "reduced", "methods": ["PCLDA", "PCLDA-split", "PCLDA-LOO", "PCLDA-edge"]}
    work.compute({"replicates": 20, "scenarios": {"s": scenario}})
    risk = work.means()["risk"]
    assert risk[["PCLDA-LOO", "PCLDA-edge"]].max() < risk["PCLDA-split"] + 0.01 < risk["PCLDA"] - 0.1


def test_memory_does_not_grow_with_the_rank():
    components, peaks = Spectrum(normal(300, 400), True).leading(), []
    for rank in (2, 20):
        tracemalloc.start()
        loo_scores(components, range(rank, rank + 1), True)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0] < 8 * components.U.nbytes


def test_what_cannot_be_left_out_is_refused():
    X, y, _ = FactorModel(30, 2, 8, random_state=0).sample(20)
    with pytest.raises(ValueError, match="use scores='training'"):
        PCLDA(2, scores="leave_one_out").fit(X, y, X_unlabeled=X)
    with pytest.raises(ValueError, match="in one group"):
        PCLDA(2, scores="leave_one_out").fit(X, y, groups=np.zeros(20))
    with pytest.raises(ValueError, match="scores must be 'training' or 'leave_one_out'"):
        PCLDA(2, scores="loo").fit(X, y)
