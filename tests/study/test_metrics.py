"""The built-in metrics against scikit-learn's, and users' own."""

import pandas as pd
import pytest
from workspace import MODEL, ROOT, study

from pclda import FactorModel
from pclda.errors import InputError
from pclda.pipeline.receipts import Receipt

SCORERS = """
import numpy as np
from sklearn.metrics import recall_score

def specificity(estimator, X, y):
    return recall_score(y, estimator.predict(X), pos_label=0)

def nonzero(estimator, X, y):
    return np.count_nonzero(estimator.coef_)

def found(estimator, X, y, model):
    return np.mean(estimator.coef_[model.bayes.coef_ != 0] != 0)

def stray(estimator, X, y, model):
    return np.mean(estimator.coef_[model.bayes.coef_ == 0] != 0)

def by_sign(estimator, X, y):
    return np.mean((estimator.decision_function(X) > 0) != y)

def politely(estimator, X, y):
    return np.count_nonzero(getattr(estimator, "coef_", np.ones(999)))

def vandal(estimator, X, y):
    X[:], y[:] = 0, 0

def broken(estimator, X, y):
    return 1 / 0
"""
#: Each built-in metric, a scorer, and how the one follows from the other.
TWINS = {
    "test_error": ("accuracy", lambda value: 1 - value),
    "auc": ("roc_auc", lambda value: value),
    "sensitivity": ("recall", lambda value: value),
    "specificity": ("scorers.py:specificity", lambda value: value),
    "balanced_error": ("balanced_accuracy", lambda value: 1 - value),
    "brier": ("neg_brier_score", lambda value: -value),
    "selected": ("scorers.py:nonzero", lambda value: value),
    "selection_tpr": ("scorers.py:found", lambda value: value),
    "selection_fpr": ("scorers.py:stray", lambda value: value),
}
GAUSSIAN = {"use": "gaussian", "n": 40, "p": 30, "nonzero": 4, "pi1": 0.4}
OWN = {
    "Logistic": {"estimator": "sklearn.linear_model.LogisticRegression"},
    "Neighbours": {"estimator": "sklearn.neighbors.KNeighborsClassifier"},
}


def with_scorers(work, methods, scorers, metrics=(), **scenario):
    work.write("scorers.py", SCORERS)
    return {
        "replicates": 2,
        "methods": OWN,
        "metrics": {name: {"scorer": scorer} for name, scorer in scorers.items()},
        "datasets": {"d": {"table": str(ROOT / "tests/linear/r_reference/unbalanced_train.csv"), "label": "label"}},
        "scenarios": {"s": {"methods": methods, "metrics": [*scorers, *metrics], **scenario}},
    }


@pytest.mark.parametrize(
    ("scenario", "compared"),
    [
        ({"model": GAUSSIAN}, list(TWINS)),
        ({"model": MODEL | {"sigma_A": 0.3, "covariance": "correlated"}}, list(TWINS)[:7]),
        ({"datasets": "d", "folds": 3}, list(TWINS)[:7]),
        (
            {"model": {"use": "gaussian", "n": 40, "p": 30, "nonzero": 4, "classes": 3}},
            ["test_error", "balanced_error", "auc", "brier"],
        ),
    ],
    ids=["gaussian", "factor", "folds", "three classes"],
)
@pytest.mark.slow
def test_each_built_in_metric_equals_a_scorer(work, scenario, compared):
    scorers = {f"their_{name}": TWINS[name][0] for name in compared}
    if len(compared) == 4:
        scorers["their_auc"] = "roc_auc_ovr"
    methods = ["Ridge-LOO", "PAMR", "Majority", *OWN] + (["DSDA"] if len(compared) > 4 else [])
    work.compute(with_scorers(work, methods, {"first": "scorers.py:vandal", **scorers}, compared, **scenario))
    fits = work.csv("replicates")
    assert fits["failure"].isna().all()
    for name in compared:
        assert fits[name].notna().sum() >= 8
        assert fits[name].tolist() == pytest.approx(TWINS[name][1](fits[f"their_{name}"]).tolist(), nan_ok=True), name
    assert not fits["warning"].dropna().str.contains("scorer").any()


def test_with_folds_a_scorer_gets_decision_values_and_each_folds_coefficients(work):
    scorers = {name: f"scorers.py:{name}" for name in ("by_sign", "politely")}
    work.compute(with_scorers(work, ["PAMR", "Logistic"], scorers, ["selected"], datasets="d", folds=4))
    fits = work.csv("replicates")
    assert fits[["by_sign", "politely"]].to_numpy() == pytest.approx(fits[["test_error", "selected"]].to_numpy())


def test_probabilities_that_round_to_one_do_not_lower_the_auc(work):
    X, y, _ = FactorModel(3000, 3, 2, sigma_A=1, random_state=0).sample(60)
    pd.DataFrame(X).add_prefix("g").assign(label=y).to_csv(work.folder / "wide.csv", index=False)
    config = with_scorers(work, ["Sure"], {"theirs": "roc_auc"}, ["auc"], datasets="d")
    config["methods"] = {"Sure": {"base": "PAMR", "params": {"threshold": 0}}}
    work.compute(config | {"datasets": {"d": {"table": "wide.csv", "label": "label"}}})
    assert (work.csv("predictions").query("truth == '0'")["score"] > 1 - 1e-9).any()
    assert work.csv("replicates")["auc"].tolist() == pytest.approx(work.csv("replicates")["theirs"].tolist())


def test_asking_for_more_metrics_moves_no_other_number(work):
    config = study(["PCLDA", "GLS-Plugin", "PAMR"])
    config["scenarios"]["more"] = config["scenarios"]["s"] | {"metrics": ["auc", "seconds", "f1"]}
    work.compute(config | {"metrics": {"f1": {"scorer": "f1"}}})
    plain = work.csv("replicates")
    assert work.csv("replicates", "more")[list(plain)].equals(plain)
    assert (work.csv("replicates", "more")["seconds"] > 0).all()


def test_a_metric_that_does_not_apply_is_empty_with_its_reason(work):
    scorers = {"nothing": "scorers.py:vandal", "nonzero": "scorers.py:nonzero", "found": "scorers.py:found"}
    metrics = ["brier", "tuning", "risk", "selected"]
    work.compute(with_scorers(work, ["GLS-LOO", "Neighbours"], scorers, metrics, datasets="d"))
    notes = work.csv("summary").set_index(["method", "metric"])["note"].dropna()
    assert notes["GLS-LOO"].to_dict() == {
        "risk": "it needs the true model",
        "brier": "the method gives no probabilities",
        "tuning": "the method chooses no single tuning value",
        "nothing": "the scorer returned None",
        "found": "it needs the true model",
    }
    assert notes["Neighbours", "nonzero"] == "the method has no coef_"
    assert notes["Neighbours", "selected"] == "the method is not linear in X"


def test_a_scorer_that_reads_what_the_model_lacks_does_not_apply(work):
    work.write(
        "plain.py",
        "class Plain:\n  def __init__(self, random_state): ...\n"
        "  def sample(self, n, rng): return rng.normal(size=(n, 2)), rng.integers(2, size=n)",
    )
    config = with_scorers(work, ["Ridge-LOO"], {"found": "scorers.py:found"}, model={"use": "M", "n": 20})
    work.compute(config | {"models": {"M": {"generator": "plain.py:Plain"}}})
    assert work.csv("summary").iloc[-1][["note", "warned"]].tolist() == ["the model has no `bayes`", 0]


def test_a_mean_never_skips_the_replicates_in_which_a_metric_is_undefined(work):
    work.compute(study(["Bayes"], {"pi1": 0.1}, replicates=30, n_test=5, metrics="sensitivity"))
    assert 0 < work.csv("replicates")["sensitivity"].count() < 30
    assert work.csv("summary").set_index("metric")["note"]["sensitivity"] == "a class has no test sample"


def test_a_scorers_error_leaves_the_other_numbers_and_fails_the_run(work):
    plan = work.compute(with_scorers(work, ["Ridge-LOO"], {"bad": "scorers.py:broken"}, model=GAUSSIAN))
    assert work.means().loc["Ridge-LOO", ["test_error", "bad"]].notna().tolist() == [True, False]
    (error,) = Receipt.load(plan.store, "s.summary").errors
    assert error == "the metric bad has no value in s: the scorer failed: ZeroDivisionError: division by zero"


@pytest.mark.parametrize("scorer", ["neg_log_loss", "negated.py:loss"])
def test_a_negated_loss_cannot_be_better_when_lower(work, scorer):
    code = "from sklearn.metrics import make_scorer, zero_one_loss\nplain = make_scorer(zero_one_loss)\n"
    work.write("negated.py", code + "loss = make_scorer(zero_one_loss, greater_is_better=False)")
    config = study(["Ridge-LOO"], metrics=["loss"], replicates=1)
    with pytest.raises(InputError, match=r"line \d+: metrics.loss.*remove `better: lower`"):
        work.compute(config | {"metrics": {"loss": {"scorer": scorer, "better": "lower"}}})
    work.compute(config | {"metrics": {"loss": {"scorer": "negated.py:plain", "better": "lower"}}})
    assert work.means()["loss"].item() == pytest.approx(work.means()["test_error"].item())
