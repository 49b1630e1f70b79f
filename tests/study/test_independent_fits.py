"""No fit of a user's code is measured through another's state, or through scores that contradict it."""

import sys

import numpy as np
import pytest
from adapted import noise, originals, run, simulated, succeed, variant
from sklearn.metrics import average_precision_score, log_loss, roc_auc_score
from workspace import needs_r

from pclda.cohort.splits.folds import Folds
from pclda.cohort.splits.random_split import RandomSplit
from pclda.study.scores import contradict_labels

GAUSSIAN = {"use": "gaussian", "n": 40, "p": 10, "nonzero": 5}
CODE = """
import numpy as np
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

def fresh():
    return make_pipeline(StandardScaler(), SGDClassifier(loss="log_loss", alpha=1, warm_start=True, max_iter=2))
PIPE = fresh()
def shared():
    return PIPE
class Holder:
    def __init__(self):
        self.pipe = PIPE
    def fit(self, X, y):
        self.pipe.set_params(sgdclassifier__random_state=0).fit(X, y)
    def predict(self, X):
        return self.pipe.predict(X)

class Own:
    def __init__(self, kept=5, sign=1, cut=0):
        self.kept, self.sign, self.cut = kept, sign, cut
    def fit(self, X, y):
        self.coef_, self.intercept_ = self.storage(X.shape[1]), -self.cut
        gap = X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0)
        self.coef_[:] = gap * (np.argsort(np.argsort(-np.abs(gap))) < self.kept)
    def storage(self, p):
        return np.zeros(p)
    def predict(self, X):
        return X @ self.coef_ > self.cut
    def decision_function(self, X):
        return self.sign * X @ self.coef_

ARRAYS = {}
class Global(Own):
    def storage(self, p):
        return ARRAYS.setdefault(p, np.zeros(p))

class Swapped(LogisticRegression):
    def predict_proba(self, X):
        return np.roll(super().predict_proba(X), 1, axis=1)

class Guess(Own):
    def predict(self, X):
        return np.random.random(len(X)) < 0.3

def size(estimator, X, y):
    return np.abs(estimator.coef_).sum()
def by_hand(estimator, X, y):
    return roc_auc_score(y, estimator.decision_function(X))
def by_sign(estimator, X, y):
    return np.mean((estimator.decision_function(X) > 0) != y)
def draw(estimator, X, y, model):
    model.means[:] += 1
    return model.sample(1)[0].sum()

CLOCK = 0
class Timed(Own):
    def fit(self, X, y):
        global CLOCK
        CLOCK += 1 if CLOCK else 100
        super().fit(X, y)
"""
R_GLOBAL = """
fit <- function(X, y) {
  gap <- colMeans(X[y == 1, ]) - colMeans(X[y == 0, ])
  direction <<- gap * (rank(-abs(gap)) <= 5)
  NULL
}
predict_scores <- function(model, X) X %*% direction
predict_labels <- function(model, X) predict_scores(model, X) > 0
"""
MEASURED = ["auc", "roc_auc", "m.py:by_hand", "m.py:by_sign"]


@pytest.fixture(autouse=True)
def _code(work):
    work.write("m.py", CODE)


def test_a_function_that_returns_one_object_gets_the_numbers_of_a_new_one(work):
    for replicate in (1, 2):
        shared, fresh = (
            succeed(work, variant(work, f"m.py:{name}"), noise(), Folds(3), ["auc", "brier"], replicate=replicate)
            for name in ("shared", "fresh")
        )
        assert shared.values == fresh.values
    held = originals(succeed(work, variant(work, "m.py:Holder"), noise(), Folds(3)))
    assert len({id(fit.pipe) for fit in held}) == 3


@pytest.mark.parametrize("text", ["m.py:Global", pytest.param("g.R", marks=needs_r)])
def test_state_in_a_global_changes_no_number_under_folds(work, text):
    work.write("g.R", R_GLOBAL)
    metrics = MEASURED + ["m.py:size", "selected"] * (text != "g.R")
    ours, honest = (succeed(work, variant(work, name), noise(), Folds(4), metrics) for name in (text, "m.py:Own"))
    assert len(ours.values) == 2 + len(metrics)
    assert ours.values == pytest.approx(honest.values)
    for mine, theirs in zip(ours.evaluations, honest.evaluations, strict=True):
        assert mine.scores == pytest.approx(theirs.scores)
        assert text == "g.R" or mine.fit.rule.coef.tolist() == theirs.fit.rule.coef.tolist()


def test_the_variants_of_a_sweep_do_not_see_each_others_state(work):
    source, metrics = simulated(work, **GAUSSIAN), [*MEASURED, "m.py:size", "m.py:draw", "risk"]
    together = run(work, [variant(work, "m.py:Global", kept=kept) for kept in (1, 9)], source, metrics=metrics)
    for kept, outcome in zip((1, 9), together, strict=True):
        assert outcome.values == succeed(work, variant(work, "m.py:Own", kept=kept), source, metrics=metrics).values


@pytest.mark.parametrize("splitter", [None, Folds(3)])
def test_seconds_leave_out_what_only_the_first_fit_does(work, monkeypatch, splitter):
    monkeypatch.setattr("pclda.study.adapters.estimator.cpu_seconds", lambda: sys.modules["m"].CLOCK)
    timed, data = variant(work, "m.py:Timed"), noise() if splitter else simulated(work, **GAUSSIAN)
    for replicate in (1, 2):
        assert succeed(work, timed, data, splitter, ["seconds"], replicate=replicate).values["seconds"] == 1


@pytest.mark.parametrize("text", ["idle.py:Idle", pytest.param("idle.R", marks=needs_r)])
def test_waiting_is_no_cpu_time(work, text):
    work.write("idle.R", "fit <- function(X, y) Sys.sleep(0.1)\npredict_labels <- function(model, X) X[, 1] > 0")
    work.write(
        "idle.py",
        "import time\nclass Idle:\n  def fit(self, X, y): time.sleep(0.1)\n  def predict(self, X): return X[:, 0] > 0",
    )
    assert succeed(work, variant(work, text), simulated(work, **GAUSSIAN), metrics=["seconds"]).values["seconds"] < 0.05


@pytest.mark.parametrize("splitter", [None, RandomSplit(), Folds(4)])
def test_scores_that_run_against_the_labels_are_withheld(work, splitter):
    data = noise() if splitter else simulated(work, **GAUSSIAN)
    flipped, straight = run(work, [variant(work, "m.py:Own", sign=sign) for sign in (-1, 1)], data, splitter, MEASURED)
    assert set(flipped.reasons.values()) == {"its scores run against its own labels: they must be larger for class 1"}
    assert len(flipped.reasons) == len(MEASURED)
    assert flipped.values["test_error"] == straight.values["test_error"]
    assert not straight.reasons


@pytest.mark.parametrize("classes", [2, 3])
def test_probabilities_in_the_wrong_columns_are_withheld(work, classes):
    metrics = ["brier", "auc", "neg_log_loss"]
    outcome = succeed(work, variant(work, "m.py:Swapped"), noise(classes=classes, n=42), Folds(3), metrics)
    assert all("probabilities run against its own labels" in reason for reason in outcome.reasons.values())
    # With two classes, its sound decision values still give the AUC.
    assert outcome.reasons.keys() == set(metrics) - ({"auc"} if classes == 2 else set())


@needs_r
def test_withheld_scores_reach_no_result_file(work):
    work.write("g.R", R_GLOBAL.replace("predict_scores(model, X) > 0", "predict_scores(model, X) < 0"))
    rows = noise(p=6).rows
    lines = [",".join([*map(str, x[2:]), "ab"[y]]) for x, y in zip(rows.X, rows.y, strict=True)]
    work.write("d.csv", "\n".join(["g1,g2,g3,g4,kind", *lines]))
    scenario = {"datasets": "d", "methods": ["R"], "metrics": ["auc"], "folds": 4, "replicates": 1}
    datasets = {"d": {"table": "d.csv", "label": "kind"}}
    work.compute({"methods": {"R": {"r": "g.R"}}, "datasets": datasets, "scenarios": {"s": scenario}})
    assert "run against its own labels" in work.csv("summary").set_index("metric")["note"]["auc"]
    assert work.csv("predictions")["score"].isna().all()


def test_honest_scores_are_never_withheld(work):
    """Whatever the threshold, and even if the labels are drawn at random."""
    honest = [variant(work, "m.py:Own", cut=cut) for cut in (0, 1.5, 99)] + [variant(work, "m.py:Guess")]
    for seed in range(15):
        for outcome in run(work, honest, noise(n=24, seed=seed), Folds(6), ["auc"]):
            assert "auc" in outcome.values


def test_too_few_rows_do_not_tell_which_way_the_scores_run():
    assert contradict_labels(np.array([-3.0, 5]), np.array([1, 1]), 2) is None
    assert contradict_labels(np.array([-3.0, 5]), np.array([0, 1]), 2) is False
    assert contradict_labels(np.zeros(4), np.array([0, 1, 0, 1]), 2) is None


NOISY = """
import numpy as np
class Noisy:
    def fit(self, X, y): ...
    def decision_function(self, X):
        return X[:, 2] + np.random.normal(size=len(X))
    def predict_proba(self, X):
        positive = 1 / (1 + np.exp(-self.decision_function(X)))
        return np.column_stack([1 - positive, positive])
    def predict(self, X):
        return self.decision_function(X) > 0
"""
R_NOISY = """
fit <- function(X, y) NULL
predict_scores <- function(model, X) X[, 3] + rnorm(nrow(X))
predict_labels <- function(model, X) predict_scores(model, X) > 0
"""


@pytest.mark.parametrize("text", ["noisy.py:Noisy", pytest.param("noisy.R", marks=needs_r)])
def test_all_metrics_of_a_method_that_predicts_at_random_use_one_set_of_predictions(work, text):
    work.write("noisy.py", NOISY)
    work.write("noisy.R", R_NOISY)
    method = variant(work, text)
    metrics = ["f1", "accuracy", "roc_auc", "auc"] + ["brier", "neg_brier_score"] * text.endswith("Noisy")
    for data in [(simulated(work, **GAUSSIAN), None), (noise(), RandomSplit()), (noise(), Folds(3))]:
        together = succeed(work, method, *data, metrics).values
        assert together["accuracy"] == pytest.approx(1 - together["test_error"])
        assert together["roc_auc"] == pytest.approx(together["auc"]) or data[1]
        for name in metrics:
            assert succeed(work, method, *data, [name]).values[name] == together[name], name


# ---- The AUC under cross-validation ----


def test_ranking_metrics_compare_only_the_samples_of_one_fold(work):
    cohort = noise(n=30)
    cohort.rows.y[:] = np.arange(30) < 4  # so that two of six folds have no positive
    metrics = ["auc", "roc_auc", "m.py:by_hand", "average_precision", "neg_log_loss", "m.py:by_sign"]
    outcome = succeed(work, variant(work, "sklearn.linear_model.LogisticRegression"), cohort, Folds(6), metrics)
    folds = [
        (fold.rows.y, fit.predict_proba(fold.rows.X)[:, 1])
        for fold, fit in zip(outcome.evaluations, originals(outcome), strict=True)
    ]
    mixed = [fold for fold in folds if fold[0].any()]
    assert len(mixed) == 4 == sum("average_precision" in piece for piece in outcome.pieces)
    auc, precision = (np.mean([f(*fold) for fold in mixed]) for f in (roc_auc_score, average_precision_score))
    pooled = -log_loss(*map(np.concatenate, zip(*folds, strict=True)))
    expected = [auc, auc, auc, precision, pooled, outcome.values["test_error"]]
    assert [outcome.values[name.rpartition(":")[2]] for name in metrics] == pytest.approx(expected)


def test_with_one_sample_left_out_at_a_time_there_is_no_auc(work):
    methods = [variant(work, name) for name in ("Ridge-LOO", "Majority")]
    for outcome in run(work, methods, noise(n=12), Folds(12), ["auc", "roc_auc", "m.py:by_hand", "m.py:by_sign"]):
        assert {name: text[:24] for name, text in outcome.reasons.items()} == dict.fromkeys(
            ["auc", "roc_auc", "by_hand"], "no fold has both classes"
        )


def test_the_auc_of_three_classes_is_within_folds_too(work):
    metrics = ["auc", "roc_auc_ovr", "top_k_accuracy"]
    outcome = succeed(work, variant(work, "Ridge-LOO"), noise(n=33, classes=3), Folds(4), metrics)
    each = [roc_auc_score(fold.rows.y, fold.probabilities, multi_class="ovr") for fold in outcome.evaluations]
    assert [outcome.values["auc"], outcome.values["roc_auc_ovr"]] == pytest.approx([np.mean(each)] * 2)
    last = np.concatenate([fold.probabilities.argmin(axis=1) == fold.rows.y for fold in outcome.evaluations])
    assert outcome.values["top_k_accuracy"] == pytest.approx(1 - last.mean())


def test_on_noise_the_auc_averages_a_half(work):
    ridge = variant(work, "Ridge-LOO")
    aucs = [succeed(work, ridge, noise(n=26, seed=seed), Folds(5), ["auc"]).values["auc"] for seed in range(100)]
    assert abs(np.mean(aucs) - 0.5) < 3 * np.std(aucs) / 10
