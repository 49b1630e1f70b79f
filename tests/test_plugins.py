"""Users' own methods."""

import pytest
from workspace import ROOT, computed, study

CLASSIFIERS = """
import errno, os, random, sys
import numpy as np

class Vandal:
    def fit(self, X, y):
        X[:], y[:] = 0, 0
        np.random.seed(0)
    def predict(self, X):
        X[:] = 0
        return np.zeros(len(X))

class Coin:
    def fit(self, X, y):
        self.share = random.random()
    def predict(self, X):
        return np.random.random(len(X)) < self.share

class Flaky(Coin):
    def fit(self, X, y):
        if y[0]:
            sys.exit("gave up")
        return super().fit(X, y)

class Broken(Coin):
    def fit(self, X, y):
        cause = os.environ.get("CAUSE")
        if cause == "disk":
            raise RuntimeError("wrapped") from OSError(errno.ENOSPC, "No space left on device")
        if cause == "memory":
            np.empty(2**60, dtype=np.int8)
        if cause == "bug":
            raise KeyError("oops")
        return super().fit(X, y)

class Scores(Coin):
    def predict(self, X):
        return X[:, 0]
"""
# Apart from the others, which start faster without scikit-learn.
SHIFTED = """
from pclda import GLS

class Shifted(GLS):
    "Its coef_ and intercept_ are almost, but not quite, what it predicts by."
    def predict(self, X):
        return self.decision_function(X) > 0.005
"""


def own(*names):
    return {name: {"estimator": f"mine.py:{name}"} for name in names}


@pytest.fixture(autouse=True)
def _classifiers(work):
    work.write("mine.py", CLASSIFIERS)


def test_linear_methods_get_the_exact_risk_and_others_do_not(work):
    work.write("mine.py", SHIFTED)
    methods = own("Shifted") | {
        "ByPath": {"estimator": "pclda.GLS"},
        "Variant": {"base": "GLS-Naive", "params": {"intercept": "loo"}},
        "Weighted": {"estimator": "sklearn.svm.LinearSVC", "params": {"class_weight": {0: 1, 1: 9}, "max_iter": 2e3}},
        "Tree": {"estimator": "sklearn.tree.DecisionTreeClassifier", "params": {"max_depth": 2.0}},
        "Neighbours": {"estimator": "sklearn.neighbors.KNeighborsClassifier"},
    }
    work.summarize(study(["GLS-LOO", *methods], own=methods, n_test=3000))
    means = work.csv("summary").pivot(index="method", columns="metric", values="mean")
    assert means["risk"][["ByPath", "Variant"]].tolist() == pytest.approx([means["risk"]["GLS-LOO"]] * 2)
    assert means["risk"]["Weighted"] == pytest.approx(means["test_error"]["Weighted"], abs=0.02)
    assert means["risk"][["Shifted", "Neighbours"]].isna().all()
    assert means["test_error"].notna().all()


def test_each_method_has_its_own_stream_and_disturbs_no_other(work):
    methods = own("Vandal", "Coin") | {"Coin2": {"estimator": "mine.py:Coin"}}
    methods["Guess"] = {"estimator": "sklearn.dummy.DummyClassifier", "params": {"strategy": "uniform"}}
    work.summarize(study(["Vandal", "Coin", "Coin2", "Guess", "PCLDA"], own=methods))
    errors = work.csv("replicates").pivot(index="replicate", columns="method", values="test_error")
    assert errors["Coin"].tolist() != errors["Coin2"].tolist()
    # A replay runs them all in one process, in this order, and from nothing.
    replayed = work.pclda("replay", "study.yaml", "s", "--replicate", 2).splitlines()
    for line in replayed:
        assert f"test_error = {errors[line.partition(':')[0]][2]}," in line
    assert len(replayed) == 5


def test_one_that_sometimes_fails_is_recorded_and_the_study_goes_on(work):
    work.summarize(study(["Flaky"], own=own("Flaky"), replicates=12))
    failures = work.csv("replicates")["failure"].dropna()
    assert set(failures) == {"SystemExit: gave up"}
    assert 0 < len(failures) == work.csv("summary")["failed"][0] < 12


def test_one_that_always_fails_ends_the_run_and_is_tried_again(work):
    work.environment["CAUSE"] = "bug"
    output = work.summarize(study(["PCLDA", "Broken"], own=own("Broken")), fails=True)
    assert "Broken failed in every replicate of s: KeyError: 'oops'" in output
    assert not (work.results / "s" / "summary.csv").exists()
    assert 'raise KeyError("oops")' in work.pclda("replay", "study.yaml", "s", fails=True, traceback=True)
    del work.environment["CAUSE"]
    assert computed(work.summarize()) == ["s, Broken: replicates 1–3"]


@pytest.mark.parametrize(("cause", "message"), [("disk", "No space left"), ("memory", "out of memory")])
def test_running_out_of_memory_or_disk_is_never_a_result(work, cause, message):
    work.environment["CAUSE"] = cause
    output = work.summarize(study(["Broken"], own=own("Broken")), fails=True)
    assert message in output
    assert "every replicate" not in output
    assert not list((work.results / ".cache").glob("blocks/*"))


def test_predictions_must_be_labels(work):
    work.write("study.yaml", study(["Scores"], own=own("Scores")))
    assert "predict must return one of the labels" in work.pclda(
        "replay", "study.yaml", "s", fails=True, traceback=True
    )


def test_a_two_class_method_on_three_classes_is_listed_as_not_applicable(work):
    methods = {"ByPath": {"estimator": "pclda.GLS"}, "Split": {"base": "PCLDA-split", "params": {"n_components": 2}}}
    work.run(
        {
            "replicates": 3,
            "methods": methods,
            "datasets": {"three": {"table": str(ROOT / "tests/r_reference/threeclass_train.csv"), "label": "label"}},
            "scenarios": {"s": {"datasets": ["three"], "methods": ["Split", "PAMR", "DSDA", "GLS-ERM", "ByPath"]}},
        }
    )
    errors = work.csv("summary").query("metric == 'test_error'")
    assert errors["replicates"].tolist() == [3, 3, 0, 0, 0]
    assert errors["failed"].sum() == 0
    assert (work.results / "s" / "table.md").read_text().count("n/a") == 3
