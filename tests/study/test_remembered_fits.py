"""What one fit leaves in a variable reaches no other replicate, and on real data no other fit."""

from dataclasses import replace

import pytest
from adapted import noise, run, simulated, succeed, variant
from workspace import needs_r

from pclda.cohort.splits.folds import Folds
from pclda.errors import InputError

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
def store(p):
    return {}
class Cached(Honest):
    def weights(self, X, y):
        return store(X.shape[1]).setdefault("weights", self.choose(X, y))

def remembering():
    kept = None
    def remembered(weights):
        nonlocal kept
        kept = weights if kept is None else kept
        return kept
    return remembered
remembered, TOTAL = remembering(), np.zeros(200)
class Closure(Honest):
    def weights(self, X, y):
        return remembered(self.choose(X, y))
class InPlace(Honest):
    def weights(self, X, y):
        TOTAL[:] += self.choose(X, y)
        return TOTAL
class LateImport(Honest):
    def weights(self, X, y):
        from package import late
        return vars(late).setdefault("weights", self.choose(X, y))
"""
R_CODE = """
choose <- function(X, y) {
  gap <- colMeans(X[y == 1, ]) - colMeans(X[y == 0, ])
  sign(gap) * (rank(-abs(gap)) <= 20)
}
first <- NULL
cache <- new.env()
nested <- list(place = new.env())
remembered <- local({ kept <- NULL; function(w) { if (is.null(kept)) kept <<- w; kept } })
fit <- function(X, y, way = "none") {
  w <- choose(X, y)
  if (way == "new") { if (!exists(".chosen")) .chosen <<- w; w <- .chosen }
  if (way == "null") { if (is.null(first)) first <<- w; w <- first }
  if (way == "environment") { if (is.null(cache$w)) cache$w <- w; w <- cache$w }
  if (way == "nested") { place <- nested$place; if (is.null(place$w)) place$w <- w; w <- place$w }
  if (way == "closure") w <- remembered(w)
  w
}
predict_scores <- function(model, X) X %*% model
predict_labels <- function(model, X) X %*% model > 0
"""
LEAKS = ["Global", "Dict", "List", "Attribute", "Default", "Namespace", "Selector", "Helper"]
LEAKS += ["Cached", "Closure", "InPlace", "LateImport"]
GAUSSIAN = {"use": "gaussian", "n": 40, "p": 200, "nonzero": 4}


@pytest.fixture(autouse=True)
def _files(work):
    work.write("remembering.py", CODE)
    work.write("remembering.R", R_CODE)
    for name in ("kept_elsewhere.py", "package/__init__.py", "package/late.py"):
        work.write(name, "")


def results(work, method, is_real):
    """Return the metrics of three replicates that run one after another, on pure noise or in a simulation."""
    data = (noise(p=200), Folds(5)) if is_real else (simulated(work, **GAUSSIAN), None)
    outcomes = [succeed(work, method, *data, ["auc", "seconds"], replicate=replicate) for replicate in (1, 2, 3)]
    return [(outcome.values["auc"], outcome.values["test_error"]) for outcome in outcomes]


@pytest.mark.parametrize("is_real", [True, False])
def test_python(work, is_real):
    honest = results(work, variant(work, "remembering.py:Honest"), is_real)
    found = {name: results(work, variant(work, f"remembering.py:{name}"), is_real) for name in LEAKS}
    assert found == dict.fromkeys(LEAKS, honest)
    assert not is_real or max(auc for auc, _ in honest) < 0.75


def test_a_package_on_the_import_path_is_imported_anew_too(work, monkeypatch):
    monkeypatch.syspath_prepend(work.folder)
    honest, cached = (variant(work, f"remembering.{name}") for name in ("Honest", "Cached"))
    assert results(work, cached, is_real=True) == results(work, honest, is_real=True)


@needs_r
def test_r(work):
    honest, ways = variant(work, "remembering.R"), ["new", "null", "environment", "nested", "closure"]
    for is_real in (True, False):
        found = {way: results(work, replace(honest, params={"way": way}), is_real) for way in ways}
        assert found == dict.fromkeys(ways, results(work, honest, is_real))


RANDOM = """
import numpy as np
OWN, AT_IMPORT = np.random.default_rng(1), np.random.normal(size=200)
class Subspace:
    def fit(self, X, y):
        self.weights = AT_IMPORT + OWN.normal(size=200)
    def predict(self, X):
        return X @ self.weights > 0
def jitter(estimator, X, y):
    return OWN.random()
"""
R_RANDOM = """
at_import <- rnorm(200)
fit <- function(X, y) {
  weights <- at_import + rnorm(200) + sample(200) / 200 + getOption("digits")
  RNGkind("L'Ecuyer-CMRG", "Box-Muller", "Rounding")
  options(digits = 3)
  weights * (seq_len(200) %in% sample(200, 30))
}
predict_labels <- function(model, X) X %*% model > 0
"""


@pytest.mark.parametrize("text", ["random.py:Subspace", "Majority", pytest.param("random.R", marks=needs_r)])
def test_a_replicate_does_not_depend_on_its_place_in_the_job(work, text):
    work.write("random.py", RANDOM)
    work.write("random.R", R_RANDOM)
    method, source = variant(work, text), simulated(work, **GAUSSIAN)
    metrics = ["random.py:jitter"] if text == "Majority" else []
    first, _, again = (succeed(work, method, source, metrics=metrics, replicate=r) for r in (2, 1, 2))
    assert first.evaluations[0].predicted.tolist() == again.evaluations[0].predicted.tolist()
    assert (first.values, first.warnings) == (again.values, again.warnings)


@needs_r
def test_an_r_file_keeps_the_generator_that_it_chooses_and_its_s4_classes(work):
    code = """
        RNGkind("L'Ecuyer-CMRG")
        setClass("Cut", representation(at = "numeric"))
        if (!isGeneric("above")) setGeneric("above", function(model, X) standardGeneric("above"))
        setMethod("above", "Cut", function(model, X) X[, 3] > model@at)
        fit <- function(X, y) { stopifnot(RNGkind()[1] == "L'Ecuyer-CMRG"); new("Cut", at = 0) }
        predict_labels <- function(model, X) above(model, X)
        """
    work.write("s4.R", code)
    cohort = noise()
    outcome = succeed(work, variant(work, "s4.R", check=True), cohort, Folds(3))
    assert outcome.values["test_error"] == ((cohort.rows.X[:, 2] > 0) != cohort.rows.y).mean()


def test_an_oracle_and_a_scorer_see_the_same_class_as_the_model(work):
    code = """
        class Model:
            def __init__(self, random_state): ...
            def sample(self, n, rng): return rng.normal(size=(n, 2)), rng.integers(2, size=n)
        class Oracle:
            def fit(self, X, y, model): assert isinstance(model, Model)
            def predict(self, X): return X[:, 0] > 0
        def knows(estimator, X, y, model): return isinstance(model, Model)
        """
    work.write("all.py", code)
    source = simulated(work, models={"M": {"generator": "all.py:Model"}}, use="M", n=20)
    oracle = variant(work, "all.py:Oracle", oracle=True)
    for replicate in (1, 2):
        assert run(work, [oracle], source, metrics=["all.py:knows"], replicate=replicate)[0].values["knows"] == 1


def test_a_file_that_cannot_be_imported_twice_is_refused_before_the_run(work):
    work.write("once.py", "import os\nos.mkdir(__file__ + '.output')\nclass Once: ...")
    with pytest.raises(InputError, match=r"second import fails with FileExistsError.*\(once.py, line 2\)"):
        variant(work, "once.py:Once")
