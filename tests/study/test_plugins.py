"""Users' own methods."""

import re
import shutil

import pytest
import yaml
from numpy.random import _bounded_integers
from workspace import ROOT, study

from pclda.pipeline.receipts import Receipt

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
    work.compute(study(["GLS-LOO", *methods], own=methods, n_test=3000))
    means = work.csv("summary").pivot(index="method", columns="metric", values="mean")
    assert means["risk"][["ByPath", "Variant"]].tolist() == pytest.approx([means["risk"]["GLS-LOO"]] * 2)
    assert means["risk"]["Weighted"] == pytest.approx(means["test_error"]["Weighted"], abs=0.02)
    assert means["risk"][["Shifted", "Neighbours"]].isna().all()
    assert means["test_error"].notna().all()


@pytest.mark.slow
def test_each_method_has_its_own_stream_and_disturbs_no_other(work):
    methods = own("Vandal", "Coin") | {"Coin2": {"estimator": "mine.py:Coin"}}
    methods["Guess"] = {"estimator": "sklearn.dummy.DummyClassifier", "params": {"strategy": "uniform"}}
    work.compute(study(["Vandal", "Coin", "Coin2", "Guess", "PCLDA"], own=methods))
    errors = work.csv("replicates").pivot(index="replicate", columns="method", values="test_error")
    assert errors["Coin"].tolist() != errors["Coin2"].tolist()
    # A replay runs them all in one process, in this order, and from nothing.
    replayed = work.pclda("replay", "study.yaml", "s", "--replicate", 2).splitlines()
    for line in replayed:
        assert f"test_error = {errors[line.partition(':')[0]][2]}," in line
    assert len(replayed) == 5


def test_one_that_sometimes_fails_is_recorded_and_the_study_goes_on(work):
    work.compute(study(["Flaky"], own=own("Flaky"), replicates=12))
    failures = work.csv("replicates")["failure"].dropna()
    assert set(failures) == {"SystemExit: gave up"}
    assert 0 < len(failures) == work.csv("summary")["failed"][0] < 12


@pytest.mark.workflow
def test_one_that_always_fails_ends_the_run_after_all_else_is_written_and_is_tried_again(work):
    work.environment["CAUSE"] = "bug"
    config = study(["PCLDA", "Broken"], own=own("Broken"))
    for computed in (["s, Broken: replicates 1–3", "s: replicates 1–3"], ["s, Broken: replicates 1–3"]):
        output = work.run(config, fails=True)
        assert "Broken failed in every replicate of s: KeyError: 'oops'" in output.splitlines()[-2]
        assert work.computed == computed
    assert work.means()["test_error"].notna().to_dict() == {"PCLDA": True, "Broken": False}
    assert "oops" in (work.results / "report.html").read_text()
    assert 'raise KeyError("oops")' in work.pclda("replay", "study.yaml", "s", fails=True, traceback=True)
    del work.environment["CAUSE"]
    assert work.recomputed() == ["s, Broken: replicates 1–3"]
    assert work.csv("failures").empty


@pytest.mark.workflow
def test_a_built_in_method_that_always_fails_costs_the_others_nothing(work):
    config = study(["PCLDA", "Many"], own={"Many": {"base": "PCLDA", "params": {"n_components": 99}}})
    for computed in (["s: replicates 1–3"], []):
        assert "Many failed in every replicate" in work.summarize(config, fails=True)
        assert work.computed == computed


@pytest.mark.workflow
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
    work.compute(
        {
            "replicates": 3,
            "methods": methods,
            "datasets": {
                "three": {"table": str(ROOT / "tests/linear/r_reference/threeclass_train.csv"), "label": "label"}
            },
            "scenarios": {"s": {"datasets": ["three"], "methods": ["Split", "PAMR", "DSDA", "GLS-ERM", "ByPath"]}},
        }
    )
    errors = work.csv("summary").query("metric == 'test_error'")
    assert errors["replicates"].tolist() == [3, 3, 0, 0, 0]
    assert errors["failed"].sum() == 0
    assert errors["note"].tolist()[2:] == ["not applicable: a two-class method, on 3 classes"] * 3


def test_two_folders_may_each_have_a_utils(work):
    constant = """
        import utils
        class Mine:
            def fit(self, X, y):
                import utils as again
                assert again is utils
            def predict(self, X):
                return [utils.LABEL] * len(X)
        """
    for label, folder in enumerate("ab"):
        work.write(f"{folder}/mine.py", constant)
        work.write(f"{folder}/utils.py", f"LABEL = {label}")
    work.write("study.yaml", study("ab", own={folder: {"estimator": f"{folder}/mine.py:Mine"} for folder in "ab"}))
    errors = re.findall(r"test_error = ([\d.]+)", work.pclda("replay", "study.yaml", "s"))
    assert float(errors[0]) == pytest.approx(1 - float(errors[1])) != 0.5


def test_a_users_own_parameter_arrives_as_typed(work):
    work.write(
        "typed.py",
        "class Typed:\n  def __init__(self, a, b=1, **rest): assert repr([a, b, rest]) == {!r}\n".format(
            "[2.0, 3, {'name': 100.0}]"
        )
        + "  fit = predict = lambda self, X, y=None: X[:, 0] > 0\n",
    )
    work.compute(study("T", own={"T": {"estimator": "typed.py:Typed", "params": {"a": 2.0, "b": 3, "name": 100.0}}}))
    assert work.csv("summary")["failed"].sum() == 0


@pytest.mark.parametrize(
    ("estimator", "name", "params"),
    [
        ("GLS", "GLS-Zero", {"intercept": 0}),
        ("GLS", "GLS-LOO", {}),
        ("PCLDA", "PCLDA-Khat", {}),
        ("RidgeLDA", "Ridge-LOO", {}),
        ("NearestShrunkenCentroids", "PAMR", {"cv": 3}),
        ("DSDA", "DSDA", {"cv": 3}),
    ],
)
def test_one_rule_gets_one_answer_built_in_or_plugged_in(work, estimator, name, params):
    methods = {"In": {"base": name, "params": params}, "Out": {"estimator": f"pclda.{estimator}", "params": params}}
    config = study(methods, own=methods, metrics=["tuning", "selected"])
    config["datasets"] = {"d": {"table": str(ROOT / "tests/linear/r_reference/balanced_train.csv"), "label": "label"}}
    config["scenarios"]["real"] = {"datasets": "d", "methods": list(methods), "metrics": ["auc", "brier"]}
    work.compute(config)
    # The simulated test errors have the same law and other draws: a built-in rule needs no test matrix.
    for means in (work.means().drop(columns="test_error"), work.means("real")):
        assert means.loc["Out"].tolist() == pytest.approx(means.loc["In"].tolist(), nan_ok=True)
    if name == "GLS-Zero":
        assert work.means()["train_error"].tolist() == [0, 0]


PIPELINES = """
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer, StandardScaler

STEPS = {
    "scaled": [StandardScaler(), SelectKBest(k=5)],
    "whitened": [StandardScaler(), PCA(3, whiten=True)],
    "summed": [FunctionTransformer(lambda X: X[:, ::2] + X[:, 1::2] + 1)],
    "normalized": [Normalizer()],
}

def make(steps):
    return GridSearchCV(make_pipeline(*STEPS[steps], RidgeClassifier()), {"ridgeclassifier__alpha": [7, 8]}, cv=2)
"""


def test_a_linear_rule_at_the_end_of_a_search_and_a_pipeline_gets_its_exact_risk(work):
    work.write("pipelines.py", PIPELINES)
    steps = ["scaled", "whitened", "summed", "normalized"]
    methods = {"P": {"estimator": "pipelines.py:make", "sweep": {"steps": steps}}}
    work.compute(study("P", own=methods, replicates=1, n_test=40_000, metrics=["selected", "tuning"]))
    means = work.csv("replicates").set_index("steps")
    assert means["risk"][:3].tolist() == pytest.approx(means["test_error"][:3].tolist(), abs=0.008)
    assert means["selected"][:3].tolist() == [5, 40, 40]
    assert means["risk"].isna().tolist() == [False, False, False, True]
    assert means["tuning"].isin([7, 8]).all()


@pytest.mark.filterwarnings("ignore")
def test_a_fit_that_does_not_converge_is_counted_in_every_replicate(work):
    methods = {"Hasty": {"estimator": "sklearn.linear_model.LogisticRegression", "params": {"max_iter": 1}}}
    work.compute(study(["Hasty", "PCLDA"], own=methods, replicates=4))
    assert work.csv("summary").groupby("method")["warned"].max().to_dict() == {"Hasty": 4, "PCLDA": 0}
    assert work.csv("warnings")["warning"].item().startswith("ConvergenceWarning")


AWKWARD = """
import ctypes, os, pathlib, tempfile

class Awkward:
    def __init__(self, steps=100):
        self.steps = steps
    def fit(self, X, y):
        ctypes.CDLL(pathlib.Path(__file__).with_name("own.so"))
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
    def predict(self, X):
        return [self.steps is None or isinstance(self.steps, float)] * len(X)
"""


def test_a_classifier_may_have_steps_and_compiled_code_and_leave_the_working_folder(work):
    work.write("awkward.py", AWKWARD)
    compiled = shutil.copy(_bounded_integers.__file__, work.folder / "own.so")
    config = "methods:\n  A: {estimator: 'awkward.py:Awkward', sweep: {steps: [1, 1.0, None]}}\n"
    plan = work.compute(config + yaml.safe_dump({"scenarios": study("A")["scenarios"], "replicates": 1}))
    first, *others = work.csv("replicates")["test_error"]
    assert others == pytest.approx([1 - first] * 2)
    assert str(compiled) in Receipt.load(plan.store, f"block-{next(iter(plan.resources))}").read


def test_a_users_name_overrides_a_built_in_one(work):
    work.write("scorers.py", "def seven(estimator, X, y): return 7")
    config = study(["PCLDA-LOO", "PAMR"], metrics=["exact_recovery", "median"], replicates=1)
    config["methods"] = {"PCLDA-LOO": {"base": "Majority"}, "PAMR": {"base": "PAMR", "params": {"threshold": 1}}}
    config["metrics"] = {name: {"scorer": "scorers.py:seven"} for name in ("exact_recovery", "median")}
    config["models"] = {"gaussian": {"base": "gaussian", "params": {"p": 6, "nonzero": 2}}}
    config["datasets"] = {
        "colon": {"table": str(ROOT / "tests/linear/r_reference/balanced_train.csv"), "label": "label"}
    }
    config["scenarios"]["real"] = config["scenarios"]["s"] | {"model": None, "datasets": "colon"}
    config["scenarios"]["s"] |= {"model": {"use": "gaussian", "n": 20}, "metrics": ["selected", "tuning"]}
    work.compute(config)
    assert work.means()["selected"]["PCLDA-LOO"] == 0
    assert work.means()["tuning"].isna().all()
    assert work.csv("datasets", "real")["n"].item() == 40
    assert (work.means("real")[["exact_recovery", "median"]] == 7).all(axis=None)
