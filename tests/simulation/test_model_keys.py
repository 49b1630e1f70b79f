"""The keys that both built-in models have, those of the factor model alone, and keys without an effect."""

from contextlib import nullcontext

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import pdist
from workspace import MODEL, study

from pclda import FactorModel, GaussianModel, theory
from pclda.errors import InputError
from pclda.models.reduced import ReducedModel
from pclda.pipeline.plan import Plan
from pclda.pipeline.trial_run import try_scenarios

GAUSSIAN = {"use": "gaussian", "n": 30, "p": 40}
each_model = pytest.mark.parametrize(
    "make",
    [
        lambda **keys: FactorModel(6, 3, 1e4, sigma_A=1, random_state=0, **keys),
        lambda **keys: GaussianModel(6, size=[100], **keys),
    ],
    ids=["factor", "gaussian"],
)


def config_of(model, methods=("Ridge-LOO",), models=None, **scenario):
    config = study(methods, **scenario) | {"models": models or {}}
    config["scenarios"]["s"]["model"] = model
    return config


def cells_of(work, *arguments, **keys):
    return work.settings(config_of(*arguments, **keys)).scenarios["s"].cells


@pytest.mark.parametrize("classes", [2, 3, 5])
def test_the_class_means_are_a_regular_simplex(classes):
    model = FactorModel(8, 6, 7, classes=classes, covariance="correlated", random_state=0)
    assert pdist(model.alpha, "sqeuclidean") == pytest.approx(7)
    assert model.alpha.mean(axis=0) == pytest.approx(0)
    assert np.count_nonzero(model.alpha.any(axis=0)) == (6 if classes == 2 else classes - 1)
    _, y, Z = model.sample(50_000)
    np.testing.assert_allclose(np.bincount(y) / len(y), 1 / classes, atol=0.01)
    np.testing.assert_allclose(np.cov(Z.T), model.Sigma_Z, atol=0.1)


@pytest.mark.parametrize(("p", "share", "loaded"), [(100, 0.07, 7), (100, 0.071, 8), (6, 5 / 6, 5), (50, 1e-9, 1)])
def test_only_the_first_features_have_loadings(p, share, loaded):
    model = FactorModel(p, 2, 4, loading_share=share, random_state=0)
    assert model.A.any(axis=1).tolist() == [True] * loaded + [False] * (p - loaded)
    assert (theory.signal_to_noise(model) > 0) == (loaded >= 2)


@pytest.mark.parametrize(("p", "share", "loaded"), [(1e9, 1e-8, 10), (20, 0.1, 2)])
def test_reduced_loadings_are_wishart_in_the_loaded_features(p, share, loaded):
    rng = np.random.default_rng(0)
    models = [ReducedModel(p, 3, 4, rows=5, sigma_A=1, loading_share=share, random_state=rng) for _ in range(600)]
    assert stats.kstest([np.sum(m.A.sum(axis=1) ** 2) / 3 for m in models], stats.chi2(loaded).cdf).pvalue > 1e-3
    assert np.linalg.matrix_rank(models[0].A) == min(loaded, 3)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_true_features_are_those_of_the_best_rule_on_X(work, classes):
    grid = MODEL | {"classes": classes, "loading_share": [0.1, 1], "covariance": ["identity", "correlated"]}
    trials = [next(cell.source.trials(1, 1)) for cell in cells_of(work, grid)]
    assert [trial.true_features().sum() for trial in trials] == [4, 40, 5, 40]
    for trial in trials:
        assert trial.true_features().tolist() == trial.model.bayes.coef_.any(axis=0).tolist()


@each_model
@pytest.mark.parametrize("classes", [2, 4])
def test_label_noise_spreads_over_the_other_classes_and_spares_test_rows(make, classes):
    model = make(classes=classes, label_noise=0.3)
    X, y = model.sample(20_000, 0)[:2]
    shares = np.bincount((y - model.bayes.predict(X)) % classes) / len(y)
    np.testing.assert_allclose(shares, [0.7] + [0.3 / (classes - 1)] * (classes - 1), atol=0.015)
    X, y = model.sample(500, 0, test=True)[:2]
    assert (model.bayes.predict(X) == y).all()


@each_model
@pytest.mark.parametrize(
    ("keys", "n", "sizes"),
    [({"pi1": 0.3}, 10, [7, 3]), ({"pi1": 0.13}, 20, [17, 3]), ({}, 25, [13, 12]), ({"classes": 3}, 100, [34, 33, 33])],
)
def test_fixed_class_sizes_in_a_random_order(make, keys, n, sizes):
    model = make(class_sizes="fixed", **keys)
    labels = np.array([model.sample(n, seed)[1] for seed in range(200)])
    assert {tuple(np.bincount(y)) for y in labels} == {tuple(sizes)}
    np.testing.assert_allclose(np.mean(labels == 0, axis=0), sizes[0] / n, atol=0.16)
    assert len({np.sum(model.sample(n, seed, test=True)[1] == 0) for seed in range(20)}) > 1


@pytest.mark.parametrize("model", [MODEL | {"eta": 1e4}, GAUSSIAN | {"size": 100}], ids=["factor", "gaussian"])
def test_a_study_applies_both_to_the_training_and_hold_out_rows_alone(work, model):
    clean, noisy = (
        next(c.source.trials(1, 1)) for c in cells_of(work, model | {"class_sizes": "fixed", "label_noise": [0, 0.4]})
    )
    assert [rows.y.sum() for rows in clean.with_holdout(0.5, None)] == [15, 15]
    samples = *noisy.with_holdout(0.5, None), noisy.test
    assert [(noisy.model.bayes.predict(rows.X) != rows.y).any() for rows in samples] == [True, True, False]


@pytest.mark.parametrize("sampler", ["full", "reduced"])
def test_exact_risks_match_test_errors_with_all_the_keys(work, sampler):
    keys = {"K": 3, "classes": 4, "loading_share": 0.5, "label_noise": 0.1, "class_sizes": "fixed"}
    methods = ["PCLDA", "One", "Ridge-LOO", "Oracle-LS", "Bayes", "Bayes-X", "GLS-Oracle"]
    own = {"One": {"base": "PCLDA", "params": {"n_components": 1}}}
    work.compute(study(methods, keys, own, n_test=20_000, sampler=sampler))
    means, cell = work.means().drop("GLS-Oracle"), work.csv("cells").iloc[0]
    assert means["risk"].tolist() == pytest.approx(means["test_error"].tolist(), abs=0.008)
    assert means["risk"][["Bayes", "Bayes-X"]].tolist() == pytest.approx([cell["bayes_risk_z"], cell["bayes_risk_x"]])
    assert means["excess_risk"].drop("Bayes").min() > means["excess_risk"]["Bayes"] == 0
    assert work.csv("failures").empty


def test_new_keys_at_their_defaults_change_no_cell(work):
    defaults = {"classes": 2, "loading_share": 1, "label_noise": 0, "class_sizes": "random"}
    (plain,), (spelt,) = cells_of(work, MODEL), cells_of(work, MODEL | defaults)
    assert plain.source == spelt.source
    assert not defaults.keys() & plain.columns.keys()


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (GAUSSIAN | {"rho": [0, 0.9]}, "rho: this key needs `correlation"),
        (GAUSSIAN | {"rho": 0.5}, "rho: this key needs `correlation"),
        (GAUSSIAN | {"signal_on": ["mean", "beta"]}, "signal_on: this key needs `correlation"),
        (GAUSSIAN | {"correlation": ["ar1", "equal"], "block_size": 5}, "block_size: this key needs"),
        (GAUSSIAN | {"nonzero": 0, "size": [1, 2]}, "size: this key needs"),
        (GAUSSIAN | {"use": "Listed", "nonzero": [2, 3]}, "model.nonzero: this key needs"),
        (GAUSSIAN | {"use": "Idle"}, "models.Idle.params.rho: this key needs"),
        (MODEL | {"classes": 3, "pi1": 0.2}, "pi1: this key needs `classes: 2`"),
        (MODEL | {"sigma_A": 0, "loading_share": 0.5}, "loading_share: this key needs"),
        (MODEL | {"classes": 4}, "4 classes need K of at least 3, and K = 2"),
        (MODEL | {"pi1": 0.01, "class_sizes": "fixed"}, "leave no row of class 1"),
        (GAUSSIAN | {"classes": 5000, "n": 20, "p": 50_000}, "classes: .*1000; found 5000"),
        (GAUSSIAN | {"classes": 500, "p": 50_000}, "n = 30 training rows cannot hold all of 500 classes"),
        (GAUSSIAN | {"classes": 1000, "n": 1000, "p": 300_000}, "GB"),
    ],
)
def test_refusals(work, model, message):
    models = {
        "Listed": {"base": "gaussian", "params": {"size": [1, 2]}},
        "Idle": {"base": "gaussian", "params": {"rho": 0.3}},
    }
    with pytest.raises(InputError, match=message):
        Plan(work.settings(config_of(model, models=models)))


def test_a_list_crosses_only_with_the_cells_that_it_changes(work):
    grid = GAUSSIAN | {"correlation": ["identity", "ar1", "block"], "rho": [0.2, 0.8], "block_size": [2, 5]}
    cells = cells_of(work, grid)
    assert [tuple(cell.position.values()) for cell in cells] == [
        *[("identity",), ("ar1", 0.2), ("ar1", 0.8)],
        *[("block", rho, size) for rho in (0.2, 0.8) for size in (2, 5)],
    ]
    (alone,) = cells_of(work, GAUSSIAN | {"correlation": "identity"})
    assert (alone.id, alone.source) == (cells[0].id, cells[0].source)
    assert len(cells_of(work, [GAUSSIAN | {"correlation": ["identity", "ar1"], "rho": rho} for rho in (0.2, 0.8)])) == 3
    models = {"AR": {"base": "gaussian", "params": {"correlation": "ar1", "rho": 0.3}}}
    assert len(cells_of(work, GAUSSIAN | {"use": ["gaussian", "AR"], "rho": [0.2, 0.8]}, models=models)) == 3
    assert len(cells_of(work, GAUSSIAN | {"use": "AR", "correlation": "identity"}, models=models)) == 1
    shares = cells_of(work, MODEL | {"classes": [2, 3], "pi1": [0.2, 0.5]})
    assert [(cell.columns["classes"], cell.columns["pi1"]) for cell in shares] == [(2, 0.2), (3, None), (2, 0.5)]
    assert [dict(cell.position) for cell in cells_of(work, MODEL | {"classes": [2, 3]})] == [
        {"classes": 2},
        {"classes": 3},
    ]


def test_a_lone_value_still_names_the_streams_of_a_cell_that_it_does_not_change(work):
    cell = cells_of(work, GAUSSIAN | {"correlation": ["identity", "ar1"], "rho": 0.3})[0]
    assert cell.source.seed_name == '{"model": "GaussianModel", "n": 30.0, "values": {"p": 40.0, "rho": 0.3}}'


@pytest.mark.parametrize(("key", "user"), [("n_holdout", "GLS-ERM"), ("n_auxiliary", "PCLDA-split")])
def test_the_size_of_a_sample_that_no_method_uses_is_refused(work, key, user):
    try_scenarios(work.settings(study(["PCLDA", user], **{key: 17})), ["s"])
    with pytest.raises(InputError, match=f"s.{key}: this key needs a method that uses"):
        try_scenarios(work.settings(study(["PCLDA", "GLS-LOO", "PAMR", "Bayes"], **{key: 17})), ["s"])


@pytest.mark.parametrize("keys", [{"classes": 3}, {"label_noise": 0.1}])
def test_the_theorys_claims_and_rates_are_refused_outside_its_model(work, keys):
    for asked in ({"claims": ["holdout_is_consistent"]}, {"plot": {"x": "n", "rates": {}}}):
        with pytest.raises(InputError, match="two classes and no `label_noise`"):
            work.settings(study(["GLS-Plugin"], keys | {"n": [20, 40]}, **asked))


@pytest.mark.parametrize("parameters", ["X_holdout, y_holdout", "X_val=None"])
def test_a_users_method_uses_the_hold_out_sample_only_if_its_fit_asks(work, parameters):
    work.write("own.py", f"class Own:\n  def fit(self, X, y, {parameters}): ...\n  def predict(self, X): ...\n")
    settings = work.settings(study(["Own"], own={"Own": {"estimator": "own.py:Own"}}, n_holdout=17))
    refusal = pytest.raises(InputError, match="n_holdout: this key needs a method that uses")
    with nullcontext() if "X_holdout" in parameters else refusal:
        try_scenarios(settings, ["s"])
