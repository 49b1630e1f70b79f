"""A user's `fit` gets the hold-out sample, the unlabelled one and the true model, if it asks."""

import numpy as np
import pytest
from adapted import noise, originals, run, simulated, succeed, variant
from numpy.testing import assert_allclose, assert_array_equal
from workspace import needs_r, study

from pclda.cohort.splits.folds import Folds
from pclda.cohort.splits.random_split import RandomSplit
from pclda.errors import InputError

GAUSSIAN = {"use": "gaussian", "n": 30, "p": 8, "nonzero": 3, "n_holdout": 77, "n_auxiliary": 55}
CODE = """
import numpy as np
from sklearn.base import BaseEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

class Both(BaseEstimator):
    def fit(self, X, y, X_holdout=None, y_holdout=None, X_unlabeled=None, groups=None, model=None):
        self.got_ = {name: value for name, value in locals().items() if value is not None and value is not self}
        return self
    def predict(self, X):
        return np.zeros(len(X))

class Tuned(Both):
    def fit(self, X, y, *, X_holdout, y_holdout):
        return super().fit(X, y, X_holdout, y_holdout)

class Vandal(Both):
    def fit(self, X, y, X_holdout, y_holdout, X_unlabeled, model):
        X_holdout[:], y_holdout[:], X_unlabeled[:], model.means[:] = 0, 0, 0, 0

class Half(Both):
    def fit(self, X, y, X_holdout=None): ...

class Truth:
    def fit(self, X, y, model):
        self.coef_, self.intercept_, self.predict = model.bayes.coef_, model.bayes.intercept_, model.bayes.predict
    def predict(self, X): ...

def scaled():
    return make_pipeline(StandardScaler(), Tuned())
def searched():
    return GridSearchCV(Both(), {})
"""
R_BOTH = """
fit <- function(X, y, X_holdout, y_holdout, X_unlabeled = NULL, model = NULL) {
  stopifnot(is.null(model))
  c(0, colMeans(X) + 2 * colMeans(X_holdout[y_holdout == 1, ]) + 4 * colMeans(X_unlabeled))
}
predict_labels <- function(model, X) cbind(1, X) %*% model > 0
linear_rule <- function(model) model
"""
R_TRUTH = """
fit <- function(X, y, model) {
  stopifnot(model$p == ncol(X), dim(model$means) == c(model$n_classes, ncol(X)))
  cbind(model$bayes$intercept, rbind(model$bayes$coef))
}
predict_labels <- function(model, X) {
  scores <- cbind(1, X) %*% t(model)
  if (ncol(scores) == 1) scores > 0 else max.col(scores, "first") - 1
}
linear_rule <- function(model) model
"""


@pytest.fixture(autouse=True)
def _code(work):
    work.write("m.py", CODE)
    work.write("both.R", R_BOTH)
    work.write("truth.R", R_TRUTH)


def test_a_simulation_draws_them_and_no_method_can_spoil_them(work):
    source, metrics = simulated(work, **GAUSSIAN), ["unlabelled_rows"]
    methods = [variant(work, "m.py:Vandal", oracle=True), variant(work, "m.py:Both"), variant(work, "Bayes")]
    _, outcome, bayes = run(work, methods, source, metrics=[*metrics, "risk"])
    drawn, got = next(source.trials(1, 1)).arrays(), originals(outcome)[0].got_
    assert got.keys() == {"X", "y", "X_holdout", "y_holdout", "X_unlabeled"}
    for name, rows in got.items():
        assert_array_equal(rows, drawn[name])
    assert [outcome.values["labelled_rows"], outcome.values["unlabelled_rows"]] == [30 + 77, 55]
    assert len(np.unique(np.concatenate([drawn[name][:, 0] for name in drawn if name[0] == "X"]))) == 30 + 77 + 55 + 200
    assert bayes.values["risk"] == succeed(work, methods[-1], source, metrics=["risk"]).values["risk"]


@pytest.mark.parametrize("each", [None, 2], ids=["single", "grouped"])
@pytest.mark.parametrize("name", ["Both", "Tuned"])
def test_on_real_data_they_are_set_aside_from_the_training_rows(work, name, each):
    cohort = noise(n=64, each=each)
    outcome = succeed(work, variant(work, f"m.py:{name}"), cohort, Folds(4))
    for fold, fit in zip(outcome.evaluations, originals(outcome), strict=True):
        samples = [fold.rows.X, *(rows for key, rows in fit.got_.items() if key[0] == "X")]
        numbers = [np.rint(1000 * rows[:, :2]).astype(int).T for rows in samples]
        assert sorted(np.concatenate([rows for rows, _ in numbers])) == list(range(64))
        assert sum(len(set(groups)) for _, groups in numbers) == 64 // (each or 1)
        assert_array_equal(fit.got_["y_holdout"], cohort.rows.y[numbers[2][0]])
        assert "groups" not in fit.got_ or fit.got_["groups"].tolist() == numbers[1][1].tolist()
    assert outcome.values["labelled_rows"] == {"Both": 36, "Tuned": 48}[name]


@needs_r
@pytest.mark.parametrize("splitter", [None, RandomSplit()])
def test_r_gets_the_same_samples(work, splitter):
    data = noise(p=8) if splitter else simulated(work, **GAUSSIAN)
    python, r = run(work, [variant(work, "m.py:Both"), variant(work, "both.R")], data, splitter, ["unlabelled_rows"])
    got = originals(python)[0].got_
    means = [rows.mean(axis=0) for rows in (got["X"], got["X_holdout"][got["y_holdout"] == 1], got["X_unlabeled"])]
    assert_allclose(r.evaluations[0].fit.rule.coef, np.dot([1, 2, 4], means))
    assert all(r.values[name] == python.values[name] for name in ("labelled_rows", "unlabelled_rows"))


def test_a_pipeline_transforms_them_and_a_search_is_refused(work):
    source = simulated(work, **GAUSSIAN)
    outcome, drawn = succeed(work, variant(work, "m.py:scaled"), source), next(source.trials(1, 1)).arrays()
    expected = (drawn["X_holdout"] - drawn["X"].mean(axis=0)) / drawn["X"].std(axis=0)
    assert_allclose(originals(outcome)[0][-1].got_["X_holdout"], expected)
    with pytest.raises(InputError, match="`estimator` asks for X_holdout, which GridSearchCV cannot pass on"):
        variant(work, "m.py:searched")
    with pytest.raises(InputError, match="both of the parameters X_holdout and y_holdout"):
        variant(work, "m.py:Half")


@pytest.mark.parametrize(
    ("path", "params", "twin", "rows"),
    [
        ("PCLDA", {}, "PCLDA-Khat", 30),
        ("GLS", {}, "GLS-LOO", 30),
        ("GLS", {"intercept": "holdout"}, None, 30),
        ("DSDA", {"cv": 3}, "DSDA", 30),
        ("DSDA", {"cv": "holdout"}, "DSDA", 107),
    ],
)
def test_our_own_estimators_take_a_sample_only_to_be_tuned_on_it(work, path, params, twin, rows):
    source = simulated(work, n=30, p=40, K=2, eta=8, sigma_A=1, n_holdout=77)
    plugged = succeed(work, variant(work, f"pclda.{path}", **params), source, metrics=["risk"])
    assert plugged.values["labelled_rows"] == rows
    if twin:
        built_in = succeed(work, variant(work, twin, **params), source, metrics=["risk"])
        assert plugged.values["risk"] == pytest.approx(built_in.values["risk"])


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("text", ["m.py:Truth", pytest.param("truth.R", marks=needs_r)])
def test_an_oracle_gets_the_true_model(work, text, classes):
    oracle, source = variant(work, text, oracle=True), simulated(work, **GAUSSIAN, classes=classes)
    own, bayes = run(work, [oracle, variant(work, "Bayes")], source, metrics=["risk", "exact_recovery"])
    assert own.values == pytest.approx(bayes.values | {"labelled_rows": 30})
    assert own.values["exact_recovery"] == 1
    assert (
        run(work, [oracle], noise(), RandomSplit())[0].not_applicable == "an oracle method, on data with no true model"
    )


@pytest.mark.parametrize("entry", [{"estimator": "m.py:Truth"}, pytest.param({"r": "truth.R"}, marks=needs_r)])
def test_no_other_method_does(work, entry):
    with pytest.raises(InputError, match=r"line \d+: methods\.T\.\w+: .*add `oracle: true`"):
        work.compute(study("T", own={"T": entry}))
