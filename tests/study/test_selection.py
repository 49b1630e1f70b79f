"""The metrics of selection and of exact risk, with any number of classes, against computations by hand."""

import subprocess

import numpy as np
import pytest
from adapted import simulated, succeed, variant
from workspace import needs_r, skip_without_glmnet

COUNTS = ["selected", "selected_true", "selected_false", "exact_recovery"]
FIXED = """
import numpy as np
class Fixed:
    "The last class has a coefficient of its own on the given features. All share one on the last."
    def __init__(self, features):
        self.features = features
    def fit(self, X, y):
        self.coef_, self.intercept_ = np.zeros((y.max() + 1, X.shape[1])), np.arange(y.max() + 1) / 10
        self.coef_[-1, self.features], self.coef_[:, -1] = 1, 5
        if y.max() == 1:
            self.coef_, self.intercept_ = np.diff(self.coef_, axis=0), 0.1
    def predict(self, X):
        scores = X @ self.coef_.T + self.intercept_
        return scores[:, 0] > 0 if len(self.coef_) == 1 else scores.argmax(axis=1)

class Solved(Fixed):
    "The best rule of an AR(1) model, by the textbook formula."
    def __init__(self): ...
    def fit(self, X, y, model):
        i = np.arange(X.shape[1])
        self.coef_ = np.linalg.solve(0.7 ** abs(i[:, None] - i), model.means[1])[None]
        self.intercept_ = -self.coef_ @ model.means[1] / 2

class Nudged(Fixed):
    def predict(self, X):
        return (X @ self.coef_.T + self.intercept_ + [0, 0, 0.005]).argmax(axis=1)
"""
GLMNET = """
suppressMessages(library(glmnet))
fit <- function(X, y) glmnet(X, y, family = "multinomial", lambda = 0.1)
predict_labels <- function(model, X) as.numeric(predict(model, X, type = "class"))
predict_scores <- function(model, X) predict(model, X, type = "response")
linear_rule <- function(model) t(sapply(coef(model), as.numeric))
"""
CENTROIDS = """
fit <- function(X, y) {
  means <- rowsum(X, y) / c(table(y))
  means[, -(1:4)] <- 0
  cbind(-rowSums(means^2) / 2, means)
}
scores <- function(model, X) cbind(1, X) %*% t(model)
predict_labels <- function(model, X) max.col(scores(model, X), "first") - 1
"""
THREE = {"use": "gaussian", "classes": 3, "n": 90, "p": 20, "nonzero": 3}


@pytest.mark.parametrize(
    ("model", "true"),
    [
        ({"use": "gaussian", "nonzero": 3}, 3),
        ({"use": "gaussian", "nonzero": 3, "classes": 3}, 6),
        ({"K": 3, "eta": 8, "loading_share": 0.25}, 5),
        ({"K": 3, "eta": 8, "loading_share": 0.25, "classes": 4}, 5),
        ({"K": 3, "eta": 8, "loading_share": 0.25, "covariance": "correlated"}, 6),
    ],
)
def test_true_and_false_features_are_counted(work, model, true):
    work.write("m.py", FIXED)
    source = simulated(work, n=60, p=20, **model)
    for features, found, false in [
        ([0, 2, 10], 2, 1),
        ([*range(true)], true, 0),
        ([*range(true + 1)], true, 1),
        ([], 0, 0),
    ]:
        metrics = [*COUNTS, "selection_tpr", "selection_fpr"]
        values = succeed(work, variant(work, "m.py:Fixed", features=features), source, metrics=metrics).values
        expected = [found + false, found, false, (found, false) == (true, 0), found / true, false / (20 - true)]
        assert [values[name] for name in metrics] == pytest.approx([float(value) for value in expected])


@pytest.mark.parametrize(
    ("model", "n_true"),
    [
        ({"use": "gaussian", "nonzero": 3, "correlation": "equal", "rho": 0}, 3),
        ({"use": "gaussian", "nonzero": 3, "correlation": "equal", "rho": 0.1}, 20),
        ({"K": 2, "eta": 8, "loading_share": 0.25}, 5),
        ({"K": 2, "eta": 8, "covariance": "correlated"}, 20),
    ],
)
def test_false_features_are_counted_only_where_there_are_some(work, model, n_true):
    scenario = {"model": {"n": 40, "p": 20, **model}, "methods": ["Ridge-LOO"], "metrics": ["selected_false"]}
    work.compute({"replicates": 2, "scenarios": {"s": scenario}})
    assert work.csv("cells")["n_true_features"].item() == n_true
    row = work.csv("summary").set_index("metric").loc["selected_false"]
    if n_true < 20:
        assert row["mean"] == 20 - n_true
    else:
        assert np.isnan(row["mean"])
        assert row["note"] == "the Bayes classifier uses every feature, so none is false"


def test_rounding_error_selects_no_feature(work):
    work.write("m.py", FIXED)
    source = simulated(work, use="gaussian", n=60, p=20, nonzero=3, correlation="ar1", rho=0.7, signal_on="beta")
    outcome = succeed(work, variant(work, "m.py:Solved", oracle=True), source, metrics=COUNTS)
    assert np.count_nonzero(outcome.evaluations[0].fit.original.coef_) > 3
    assert [outcome.values[name] for name in COUNTS] == [3, 3, 0, 1]


@pytest.mark.parametrize("name", ["PCLDA", "Majority", "Bayes"])
def test_the_exact_metrics_of_three_classes(work, name):
    metrics = ["risk", "excess_risk", "balanced_risk", "balanced_error", "beta_error", "beta0_error"]
    source = simulated(work, n=60, p=10, K=3, eta=6, classes=3, sigma_A=1, n_test=50_000)
    outcome = succeed(work, variant(work, name), source, metrics=metrics)
    values, bayes = outcome.values, outcome.evaluations[0].trial.bayes_risk
    assert values["risk"] == pytest.approx(values["test_error"], abs=0.009)
    assert values["balanced_risk"] == pytest.approx(values["balanced_error"], abs=0.009)
    assert values["excess_risk"] == pytest.approx(values["risk"] - bayes, abs=1e-12)
    assert outcome.reasons == dict.fromkeys(["beta_error", "beta0_error"], "it is defined for two classes")


def test_a_rule_of_three_classes_must_hold_beside_its_boundaries(work):
    work.write("m.py", FIXED)
    source = simulated(work, **THREE, n_test=10)
    outcome = succeed(work, variant(work, "m.py:Nudged", features=[0, 1]), source, metrics=["selected"])
    assert outcome.reasons == {"selected": "its coef_ and intercept_ do not give its own labels"}


@needs_r
@pytest.mark.slow
def test_glmnet_with_three_classes_gets_the_counts_that_r_gives(work):
    skip_without_glmnet()
    work.write("g.R", GLMNET)
    outcome = succeed(work, variant(work, "g.R"), simulated(work, **THREE), metrics=[*COUNTS, "auc", "risk"])
    train = outcome.evaluations[0].trial.train
    np.savetxt(work.folder / "d.txt", np.column_stack([train.y, train.X]))
    script = "source('g.R'); d <- as.matrix(read.table('d.txt'))\n"
    script += "cat(unlist(predict(fit(d[, -1], d[, 1]), type = 'nonzero')))"
    chosen = set(map(int, subprocess.check_output(["Rscript", "-e", script], cwd=work.folder).split()))
    true = len(chosen & set(range(1, 7)))
    assert [outcome.values[name] for name in COUNTS[:3]] == [len(chosen), true, len(chosen) - true]
    assert outcome.values["auc"] > 0.6
    assert outcome.values["risk"] == pytest.approx(outcome.values["test_error"], abs=0.1)


@needs_r
@pytest.mark.parametrize(
    ("code", "metric", "expected"),
    [
        ("linear_rule <- function(model) t(model)", "selected", 4),
        ("linear_rule <- function(model) asplit(model, 1)", "selected", 4),
        ("", "selected", "its file defines no linear_rule"),
        ("linear_rule <- function(model) model[1, ]", "selected", "linear_rule does not give a row of 21 numbers"),
        ("linear_rule <- function(model) model[3:1, ]", "selected", "linear_rule does not give the labels"),
        ("predict_scores <- function(model, X) X[, 1]", "auc", "predict_scores does not give a column for each"),
        ("predict_scores <- scores", "auc", "the rows of predict_scores are not probabilities"),
        ("predict_scores <- function(model, X) proportions(exp(-scores(model, X)), 1)", "auc", "its probabilities run"),
    ],
)
def test_an_r_rule_of_three_classes_counts_or_has_a_true_reason(work, code, metric, expected):
    work.write("c.R", CENTROIDS + code)
    outcome = succeed(work, variant(work, "c.R"), simulated(work, **THREE), metrics=[metric])
    assert outcome.values.get(metric) == expected or outcome.reasons[metric].startswith(expected)
