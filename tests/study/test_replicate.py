"""One replicate: its random streams, its metrics, and the reduced sampler's law."""

from contextlib import suppress
from functools import cache
from types import SimpleNamespace

import numpy as np
import oracles
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.metrics import balanced_accuracy_score

import pclda
from pclda.cohort.splits.random_split import RandomSplit
from pclda.cohort.splits.splitter import Cohort
from pclda.cohort.splits.trial import Resampling
from pclda.errors import FitError
from pclda.models import reduced
from pclda.study.contracts import Need, Rows, Variant
from pclda.study.methods.registry import METHODS
from pclda.study.metrics.registry import METRICS
from pclda.study.outcome import Outcome
from pclda.study.replicate import Experiment, run_replicate
from pclda.study.sampling.registry import MODELS
from pclda.study.sampling.simulation import Simulation
from pclda.study.seeds import random_stream

CELL = {"n": 30, "p": 80, "K": 3, "eta": 6, "sigma_A": 0.6, "pi1": 0.4}
FACTOR = MODELS["factor"]
STANDARD = {name: metric for name, metric in METRICS.items() if metric.when != "asked"}


@cache
def simulation(sampler="full", n_test=200, n_holdout=None, **cell):
    (point,) = FACTOR.points(FACTOR.complete(CELL | cell))
    sizes = point.n, n_test, n_holdout or point.n, point.n
    return Simulation(FACTOR.reference, point.values, FACTOR.seed_name(point), *sizes, sampler, FACTOR.trial)


def trial(replicate=1, seed=1, sampler="full", **cell):
    return next(simulation(sampler, **cell).trials(seed, replicate))


def outcome(one, name, **params):
    """Of a method on a trial that is drawn already."""
    variant = Variant(name, METHODS[name], METHODS[name].params | params)
    source = SimpleNamespace(new_outcome=Outcome, trials=lambda *_: [one])
    return run_replicate(Experiment(0, source, (variant,), STANDARD), 1)[0][0]


def evaluate(one, name, **params):
    result = outcome(one, name, **params)
    assert result.is_success, result
    return result.values


def test_the_seed_scheme_is_frozen():
    # Users' published numbers rest on these two. A change here breaks every stored study.
    assert simulation(noise="gaussian", sigma_A=0.3).seed_name == (
        '{"K": 3.0, "eta": 6.0, "n": 30.0, "p": 80.0, "pi1": 0.4}'
    )
    assert random_stream(1, "cell", 1, "training").integers(10**9) == 553812185


def test_data_depend_on_seed_cell_and_replicate_alone():
    X = trial().train.X
    assert_array_equal(trial(eta=6.0, covariance="identity", n_test=7, n_holdout=5).train.X, X)
    for other in (trial(replicate=2), trial(seed=2), trial(eta=6.5)):
        assert abs(np.corrcoef(other.train.X.ravel(), X.ravel())[0, 1]) < 0.3


@pytest.mark.parametrize("sampler", ["full", "reduced"])
def test_a_method_gets_the_same_numbers_whatever_else_runs(sampler):
    names = [name for name, m in METHODS.items() if sampler == "full" or Need.FEATURES not in m.needs_for(m.params)]
    shared = trial(sampler=sampler)
    together = {name: evaluate(shared, name) for name in reversed(names)}
    assert together == {name: evaluate(trial(sampler=sampler), name) for name in names}


@pytest.mark.parametrize("p", [12, 30, 80])
def test_metrics_match_the_slides_formulas_with_dense_matrices(p):
    replicate = trial(p=p, covariance="correlated")
    data = replicate.arrays()
    X, y, A, Sigma, (alpha0, alpha1) = (data[key] for key in ("X", "y", "A", "Sigma_ZY", "alpha"))
    assert not np.allclose(data["X_holdout"], data["X_unlabeled"])
    d, index = alpha1 - alpha0, np.arange(p)
    Sigma_Z, Sigma_X = (Sigma + 0.24 * np.outer(d, d), A @ Sigma @ A.T + (-0.5) ** np.abs(index[:, None] - index))
    beta = 0.24 * np.linalg.solve(Sigma_Z, d)
    beta0 = -(alpha0 + alpha1) @ beta / 2 + 0.24 * (1 - d @ beta) * np.log(0.4 / 0.6)
    theta = oracles.pinv(X) @ y
    held = data["X_holdout"] @ theta, data["y_holdout"]
    rules = {
        "PCLDA": oracles.pclda(X, y, 3),
        "PCLDA-Khat": oracles.pclda(X, y, oracles.k_hat(X)),
        "PCLDA-split": oracles.pclda(X, y, 3, X_unlabeled=data["X_unlabeled"]),
        "GLS-Naive": (theta, oracles.plug(X @ theta, y, y.mean())),
        "GLS-Oracle": (theta, beta0),
        "GLS-Plugin": (theta, oracles.plug(*held, y.mean())),
        "GLS-ERM": (theta, oracles.erm(*held)),
        "GLS-LOO": oracles.loo_rule(X, y, 0),
    }
    for name, (coef, b) in rules.items():
        metrics, gap = evaluate(replicate, name), beta - A.T @ coef
        s = np.sqrt(coef @ Sigma_X @ coef) + 1e-300
        risk = 0.4 * stats.norm.cdf(-(coef @ A @ alpha1 + b) / s) + 0.6 * stats.norm.cdf((coef @ A @ alpha0 + b) / s)
        expected = [risk, np.sqrt(gap @ Sigma_Z @ gap), abs(b - beta0), np.mean((X @ coef + b > 1e-8) != y)]
        assert_allclose([metrics[k] for k in ("risk", "beta_error", "beta0_error", "train_error")], expected, atol=1e-7)
    u = oracles.pinv(oracles.centred(data["Z"])) @ y
    oracle = evaluate(replicate, "Oracle-LS")
    assert oracle["beta_error"] == pytest.approx(np.sqrt((beta - u) @ Sigma_Z @ (beta - u)))
    assert oracle["beta0_error"] == pytest.approx(abs(oracles.plug(data["Z"] @ u, y, y.mean()) - beta0))
    assert evaluate(replicate, "Bayes")["excess_risk"] == 0
    assert evaluate(replicate, "Bayes-X")["risk"] == pytest.approx(replicate.facts()["bayes_risk_x"])


@pytest.mark.parametrize("name", ["PCLDA", "GLS-Plugin", "DSDA", "Oracle-LS", "Bayes", "Bayes-X"])
def test_test_errors_drawn_through_scores_estimate_the_risk(name):
    metrics = evaluate(trial(n_test=400_000, covariance="correlated"), name)
    assert metrics["test_error"] == pytest.approx(metrics["risk"], abs=4 * np.sqrt(metrics["risk"] / 400_000))


@pytest.mark.parametrize(
    ("name", "estimator"),
    [
        ("PCLDA-Khat", pclda.PCLDA()),
        ("GLS-LOO", pclda.GLS()),
        ("Ridge-LOO", pclda.RidgeLDA()),
        ("PAMR", pclda.NearestShrunkenCentroids(cv=3)),
        ("PenalizedLDA", pclda.PenalizedLDA(cv=3)),
        ("DSDA", pclda.DSDA(cv=3)),
    ],
)
def test_the_study_and_the_estimators_fit_the_same_rule(name, estimator):
    replicate, arguments = trial(), estimator.get_params()
    assert arguments.keys() == METHODS[name].params.keys()
    fit = estimator.fit(replicate.train.X, replicate.train.y)
    risk = evaluate(replicate, name, **arguments)["risk"]
    assert risk == pytest.approx(replicate.model.risk(fit.coef_, fit.intercept_))


def test_other_noise_has_no_exact_risk_on_X_but_keeps_it_on_Z():
    replicate = trial(noise="student_t", noise_df=3)
    assert "risk" not in evaluate(replicate, "PCLDA")
    assert "risk" in evaluate(replicate, "Oracle-LS")
    assert outcome(replicate, "Bayes-X").not_applicable
    assert "bayes_risk_x" not in replicate.facts()


def test_standardizing_uses_the_training_rows_alone():
    X, y = np.random.default_rng(0).normal(5, 3, (20, 4)), np.arange(20) % 2
    raw, scaled = (next(Resampling(RandomSplit(), s).trials(1, 1, Cohort(Rows(X, y)))) for s in ("none", "train"))
    assert_allclose(scaled.test.X, (raw.test.X - raw.train.X.mean(axis=0)) / raw.train.X.std(axis=0, ddof=1))
    assert np.bincount(scaled.train.y).tolist() == [7, 7]


# p − K above all 36 rows, between the samples, below the training rows, and zero.
SHAPES = {"wide": 45, "between the samples": 20, "below n": 10, "no noise left": 2}
COMPARED = {
    "PCLDA-Khat": ["rank", "risk"],
    "PCLDA-split": ["risk", "beta_error"],
    "GLS-Plugin": ["risk", "beta_error", "beta0_error"],
}


def draws(sampler, p, count=600):
    """A column for each compared metric, then the squared lengths of the last row of each sample."""
    rows = []
    for replicate in range(count):
        one = trial(replicate, 1 + (sampler == "full"), sampler, n=12, p=p, K=2, pi1=0.5, sigma_A=0.8, n_test=1)
        with suppress(FitError):  # A sample this small may lack a class.
            row = []
            for name, metrics in COMPARED.items():
                fitted = SimpleNamespace(trial=one, fit=METHODS[name].fit(one, name, **METHODS[name].params))
                row += [METRICS[metric].of_fit(fitted) for metric in metrics]
            rows.append(row + [np.sum(sample.X[-1] ** 2) for sample in (one.train, one._holdout, one._auxiliary)])
    return np.array(rows)


def least_p_value(a, b):
    return stats.ks_2samp(a, b).pvalue.min()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:PCLDA found no component")
@pytest.mark.parametrize("p", SHAPES.values(), ids=SHAPES)
def test_reduced_and_full_have_the_same_law_and_wrong_degrees_of_freedom_do_not(p, monkeypatch):
    # 40 comparisons in all, each at 1e-4.
    full = draws("full", p)
    assert least_p_value(draws("reduced", p), full) > 1e-4
    if p > 2:
        right = reduced.bartlett_rows

        def without_falling_degrees(first, count, df, rng):
            rows = right(first, count, df, rng)
            diagonal = np.arange(first, rows.shape[1])
            rows[diagonal - first, diagonal] = np.sqrt(rng.chisquare(df, len(diagonal)))
            return rows

        monkeypatch.setattr(reduced, "bartlett_rows", without_falling_degrees)
        wrong = draws("reduced", p)
        assert least_p_value(wrong, full) < 1e-4
        if p < 36:  # in the wide shape the fault is small: the rows' lengths show it, and the metrics do not
            assert least_p_value(wrong[:, :-3], full[:, :-3]) < 1e-4


@pytest.mark.parametrize("p", SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize("error", [0, -1, 1])
def test_inner_products_expose_one_degree_of_freedom_too_many_or_few(p, error):
    # With no loadings, the Gram matrix of the 36 rows is Wishart(p): its mean is pI.
    rng, total = np.random.default_rng(0), np.zeros((36, 36))
    for _ in range(1000):
        model = reduced.ReducedModel(p + max(error, 2 - p), 2, 6, rows=36, sigma_A=0, random_state=rng)
        X = np.vstack([model.sample_rows(first, 12, rng).X for first in (0, 12, 24)])
        total += X @ X.T / 1000
    z = (np.trace(total) / 36 - p) / np.sqrt(2 * p / 36_000)
    assert (abs(z) < 4) == (model.p == p)
    assert np.abs(np.triu(total, 1)).max() < 5 * np.sqrt(model.p / 1000)


def test_a_built_in_rules_test_matrix_has_the_models_law_and_its_own_test_error():
    replicate = trial(p=6, n_test=200_000, covariance="correlated")
    result = outcome(replicate, "GLS-LOO")
    fit = result.evaluations[0].fit
    X, y = replicate.test_matrix(fit), replicate.test.y
    assert np.mean(fit.predict(X) != y) == result.values["test_error"]
    noise = X - replicate._test_points[1] @ replicate.model.A.T
    assert_allclose(np.cov(noise.T), (-0.5) ** np.abs(np.subtract.outer(range(6), range(6))), atol=0.015)


def test_the_balanced_risk_is_the_mean_of_the_class_error_rates():
    replicate = trial(pi1=0.2, n_test=100_000)
    fit = outcome(replicate, "GLS-LOO").evaluations[0].fit
    expected = 1 - balanced_accuracy_score(replicate.test.y, fit.rule.predict(replicate.test.X))
    assert evaluate(replicate, "GLS-LOO")["balanced_risk"] == pytest.approx(expected, abs=0.007)
