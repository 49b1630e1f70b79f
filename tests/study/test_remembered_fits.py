"""On real data, what one fit leaves in a variable never reaches the next, whose test rows it has seen."""

import pytest
from cohorts import cohort, entry
from workspace import needs_r

CODE = """
from functools import cache
from types import SimpleNamespace
import numpy as np
from sklearn.feature_selection import SelectKBest
import kept_elsewhere

class Honest:
    def choose(self, X, y):
        gap = X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0)
        return np.sign(gap) * (np.argsort(np.argsort(-np.abs(gap))) < 20)
    def weights(self, X, y):
        return self.choose(X, y)
    def fit(self, X, y):
        self.coef_, self.intercept_ = self.weights(X, y), 0
    def predict(self, X):
        return X @ self.coef_ > 0

CHOSEN, CACHE, HISTORY, STATE, SELECTOR = None, {"by_p": {}}, [], SimpleNamespace(), SelectKBest()
class Global(Honest):
    def weights(self, X, y):
        global CHOSEN
        CHOSEN = self.choose(X, y) if CHOSEN is None else CHOSEN
        return CHOSEN
class Dict(Honest):
    def weights(self, X, y):
        return CACHE["by_p"].setdefault(X.shape[1], self.choose(X, y))
class List(Honest):
    def weights(self, X, y):
        HISTORY.append(self.choose(X, y))
        return np.mean(HISTORY, axis=0)
class Attribute(Honest):
    def weights(self, X, y):
        if not hasattr(self, "chosen"):
            type(self).chosen = self.choose(X, y)
        return self.chosen
class Default(Honest):
    def weights(self, X, y, seen={}):
        return seen.setdefault("weights", self.choose(X, y))
class Namespace(Honest):
    def weights(self, X, y):
        return vars(STATE).setdefault("weights", self.choose(X, y))
class Selector(Honest):
    def weights(self, X, y):
        return vars(SELECTOR).setdefault("scores_", self.choose(X, y))
class Helper(Honest):
    def weights(self, X, y):
        return vars(kept_elsewhere).setdefault("weights", self.choose(X, y))

@cache
def table():
    with open("loads.txt", "a") as file:
        file.write("x")
class Loading(Honest):
    def weights(self, X, y):
        table()
        return self.choose(X, y)
"""
R_CODE = """
choose <- function(X, y) {
  gap <- colMeans(X[y == 1, ]) - colMeans(X[y == 0, ])
  sign(gap) * (rank(-abs(gap)) <= 20)
}
first <- NULL
cache <- new.env()
remembered <- local({ kept <- NULL; function(w) { if (is.null(kept)) kept <<- w; kept } })
fit <- function(X, y, way = "none") {
  w <- choose(X, y)
  if (way == "new") { if (!exists(".chosen")) .chosen <<- w; w <- .chosen }
  if (way == "null") { if (is.null(first)) first <<- w; w <- first }
  if (way == "environment") { if (is.null(cache$w)) cache$w <- w; w <- cache$w }
  if (way == "closure") w <- remembered(w)
  w
}
predict_scores <- function(model, X) X %*% model
predict_labels <- function(model, X) X %*% model > 0
"""


def areas(work, methods):
    """Each method's AUC on noise."""
    scenario = {"datasets": ["a"], "folds": 5, "replicates": 2, "methods": list(methods), "metrics": ["auc", "seconds"]}
    datasets = entry(work, "a", cohort(patients=40, genes=200, signal=0))
    work.compute({"datasets": datasets, "methods": methods, "scenarios": {"s": scenario}})
    assert work.csv("failures").empty
    return work.csv("summary").query("metric == 'auc'")["mean"].to_numpy()


def test_python(work):
    work.write("remembering.py", CODE.replace("loads.txt", str(work.folder / "loads.txt")))
    work.write("kept_elsewhere.py", "")
    names = ["Honest", "Global", "Dict", "List", "Attribute", "Default", "Namespace", "Selector", "Helper", "Loading"]
    found = areas(work, {name: {"estimator": f"remembering.py:{name}"} for name in names})
    assert dict(zip(names, found, strict=True)) == dict.fromkeys(names, found[0])
    assert found[0] < 0.75
    assert (work.folder / "loads.txt").read_text() == "x"


@needs_r
@pytest.mark.slow
def test_r(work):
    work.write("remembering.R", R_CODE)
    ways = ["none", "new", "null", "environment", "closure"]
    found = areas(work, {"R": {"r": "remembering.R", "sweep": {"way": ways}}})
    assert found.tolist() == [found[0]] * len(ways)
    assert found[0] < 0.75
