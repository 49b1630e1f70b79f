"""Errors on a user's own cohort: groups, folds, a test cohort, and the files that they give."""

import numpy as np
import pandas as pd
import pytest
from cohorts import cohort, entry, genes
from scipy import stats
from sklearn import metrics
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pclda
from pclda.cohort.splits import trial
from pclda.errors import InputError
from pclda.study.contracts import Need
from pclda.study.methods.registry import METHODS

ALONE = {"independent": True}
OWN = {name: {"base": name, "params": {"n_components": 3}} for name in ("PCLDA", "PCLDA-split")}
OWN = {f"{name}-3": definition for name, definition in OWN.items()}
ON_REAL_DATA = [*OWN, *(name for name, m in METHODS.items() if m.needs_for(m.params).keys() <= {Need.FEATURES})]
ESTIMATORS = {
    "Adaptive-LDA": pclda.AdaptiveLDA,
    "PAMR": pclda.NearestShrunkenCentroids,
    "DSDA": pclda.DSDA,
    "PenalizedLDA": pclda.PenalizedLDA,
    "Ridge-LOO": pclda.RidgeLDA,
    "GLS-LOO": pclda.GLS,
    "GLS-Plugin": lambda: pclda.GLS("holdout"),
}


def on(datasets, methods, replicates=3, **scenario):
    scenario = {"datasets": [name for name in datasets if name != "new"], "methods": list(methods), **scenario}
    return {"replicates": replicates, "methods": OWN, "datasets": datasets, "scenarios": {"s": scenario}}


def mean_errors(work):
    return work.csv("replicates").groupby("method")["test_error"].mean()


def without_signal(work, count, patients=24, **keys):
    """The error on one cohort strays from chance however often it is split, so there are several."""
    frames = {f"c{seed}": cohort(patients, each=3, signal=0, seed=seed) for seed in range(count)}
    return {name: entry(work, name, frame, **keys)[name] for name, frame in frames.items()}


@pytest.mark.slow
@pytest.mark.parametrize("splitter", [{}, {"folds": 3}], ids=["splits", "folds"])
def test_with_groups_and_no_signal_every_method_is_at_chance(work, splitter):
    work.compute(
        on(without_signal(work, 4, patients=48, groups="patient"), ON_REAL_DATA, 1 if splitter else 3, **splitter)
    )
    # 192 patients give a standard error of about 0.04.
    assert mean_errors(work).to_dict() == pytest.approx(dict.fromkeys(ON_REAL_DATA, 0.5), abs=0.14)
    assert work.csv("datasets")["warnings"].isna().all()


def test_without_groups_the_error_would_be_far_too_low(work):
    work.compute(on(without_signal(work, 2, independent=True), ["Ridge-LOO"]))
    assert mean_errors(work).item() < 0.15


SPY = """
import numpy as np
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

class Wary(RidgeClassifier):
    "The first gene tells the patient."
    def fit(self, X, y):
        self.seen_ = set(X[:, 0])
        return super().fit(X, y)
    def score(self, X, y):
        assert not self.seen_ & set(X[:, 0])
        return super().score(X, y)

def search():
    return make_pipeline(GridSearchCV(Wary(), {"alpha": [1, 2]}, cv=3, error_score="raise"))
"""


@pytest.mark.parametrize("has_groups", [True, False])
def test_a_users_own_search_gets_folds_that_keep_patients_together(work, has_groups):
    work.write("spy.py", SPY)
    frame = cohort(20, each=3)
    frame["g0"] = np.repeat(np.random.default_rng(0).normal(size=20), 3)
    datasets = entry(
        work, "d", frame.sample(frac=1, random_state=0), **({"groups": "patient"} if has_groups else ALONE)
    )
    work.compute(on(datasets, ["Spy"], 2) | {"methods": {"Spy": {"estimator": "spy.py:search"}}})
    assert work.csv("replicates")["failure"].isna().tolist() == [has_groups] * 2


@pytest.mark.slow
@pytest.mark.parametrize("path", [{}, {"folds": 4}, {"train_share": [0.4, 0.8]}, {"test": "new"}], ids=str)
def test_permuted_labels_are_at_chance_and_a_leak_is_not(work, path, monkeypatch):
    rng, datasets = np.random.default_rng(0), {}
    for seed, name in enumerate(["a", "b", "c", "new"]):
        frame = cohort(150 if name == "new" else 60, genes=600, signal=2, seed=seed)
        datasets |= entry(work, name, frame.assign(kind=rng.permutation(frame["kind"])), transform="log2", min_count=2)
    work.compute(on(datasets, ["Adaptive-LDA", "Ridge-LOO", "PAMR"], 2, **path))
    assert mean_errors(work).tolist() == pytest.approx([0.5] * 3, abs=0.13)

    class Leaky(trial.SplitTrial):
        """It keeps the genes that differ most between the classes, in all the samples."""

        def __init__(self, names, rows, *rest, **named):
            best = np.argsort(-np.abs(stats.ttest_ind(rows.X[rows.y == 0], rows.X[rows.y == 1]).statistic))[:60]
            super().__init__(names, type(rows)(rows.X * np.isin(np.arange(600), best), rows.y), *rest, **named)

    monkeypatch.setattr(trial, "SplitTrial", Leaky)
    work.compute(on(datasets, ["Ridge-LOO"], 2, **path))
    assert mean_errors(work).item() != pytest.approx(0.5, abs=0.13)


@pytest.mark.parametrize("splitter", [{}, {"folds": 4}], ids=["splits", "folds"])
def test_each_metric_follows_from_the_predictions(work, splitter):
    datasets = entry(work, "two", cohort(), classes=["well", "ill"]) | entry(work, "three", cohort(36, classes="abc"))
    asked = ["auc", "sensitivity", "specificity", "balanced_error", "brier"]
    work.compute(on(datasets, ["Adaptive-LDA", "GLS-LOO", "Majority"], 2, metrics=asked, **splitter))
    fits = work.csv("replicates").set_index(["dataset", "method", "replicate"])
    by_fit = work.csv("predictions").groupby(["dataset", "method", "replicate"])
    assert len(by_fit) == len(fits) == 10
    for key, predictions in by_fit:
        truth, predicted = predictions["truth"], predictions["predicted"]
        folds = [fold for _, fold in predictions.groupby("fold")]
        expected = {"test_error": np.mean(truth != predicted)}
        expected["balanced_error"] = 1 - metrics.balanced_accuracy_score(truth, predicted)
        if key[0] == "two":
            expected["auc"] = np.mean([metrics.roc_auc_score(f["truth"] == "ill", f["score"]) for f in folds])
            expected["sensitivity"] = metrics.recall_score(truth, predicted, pos_label="ill")
            expected["specificity"] = metrics.recall_score(truth, predicted, pos_label="well")
            if key[1] == "Adaptive-LDA":
                expected["brier"] = metrics.brier_score_loss(truth == "ill", predictions["score"])
        elif key[1] == "Adaptive-LDA":
            probabilities = predictions.filter(like="probability_").to_numpy()
            expected["auc"] = np.mean(
                [metrics.roc_auc_score(f["truth"], f.filter(like="probability_"), multi_class="ovr") for f in folds]
            )
            expected["brier"] = metrics.brier_score_loss(truth, probabilities)
        assert fits.loc[key, ["test_error", *asked]].dropna().to_dict() == pytest.approx(expected)
        assert predictions["sample"].is_unique
        assert not splitter or len(predictions) == {"two": 30, "three": 36}[key[0]]


@pytest.mark.parametrize("keys", [ALONE, {"groups": "patient"}], ids=["single", "grouped"])
def test_a_test_cohort_gets_the_predictions_of_the_estimator_fitted_by_hand(work, keys):
    old, new = cohort(24, each=2), cohort(30, each=2, seed=1)
    shuffled = new.drop(columns="g3").assign(extra=99.5).iloc[:, ::-1].assign(kind=new["kind"].str.upper())
    keys = keys | {"transform": "normal_scores"}
    work.compute(on(entry(work, "old", old, **keys) | entry(work, "new", shuffled, **keys), ESTIMATORS, test="new"))
    predictions, features = work.csv("predictions"), work.csv("features")
    assert set(predictions["replicate"]) == {1}
    sheet = work.csv("samples").query("is_external")
    assert sheet[["sample", "patient"]].to_numpy().tolist() == new[["sample", "patient"]].to_numpy().tolist()
    wrong = {}
    for name, make in ESTIMATORS.items():
        pipeline = make_pipeline(pclda.NormalScores(), StandardScaler(), make())
        groups = {f"{pipeline.steps[-1][0]}__groups": old["patient"]} if "groups" in keys else {}
        pipeline.fit(genes(old).drop(columns="g3"), old["kind"], **groups)
        predicted = pipeline.predict(genes(new).drop(columns="g3"))
        assert predictions.query("method == @name")["predicted"].tolist() == predicted.tolist(), name
        wrong[name] = pd.Series(predicted != new["kind"]).groupby(new["patient" if groups else "sample"]).mean()
        assert work.means()["test_error"][name] == pytest.approx(wrong[name].mean())
        if name == "Ridge-LOO":
            coef = features.query("method == @name").set_index("feature")["coefficient"]
            expected = pipeline[-1].coef_[0] * np.sqrt(48 / 47)  # StandardScaler divides by n
            assert coef[genes(old).columns.drop("g3")].tolist() == pytest.approx(expected.tolist())
            assert coef.abs().is_monotonic_decreasing
    pair = work.csv("differences").query("method == 'PAMR' and versus == 'GLS-Plugin' and metric == 'test_error'")
    gaps = wrong["PAMR"] - wrong["GLS-Plugin"]
    assert pair["low"].item() < gaps.mean() < pair["high"].item()
    if "groups" not in keys:  # McNemar's exact test
        assert pair["p_value"].item() == pytest.approx(stats.binomtest(sum(gaps > 0), sum(gaps != 0)).pvalue)


def test_a_test_cohort_that_cannot_be_compared_is_refused_or_warned_of(work):
    old = entry(work, "old", cohort())
    for frame, message in [
        (cohort(seed=1, classes=("ill", "other")), "has the classes 'other'"),
        (cohort(seed=1).rename(columns=lambda name: name.replace("g", "probe")), "no gene has the same name"),
    ]:
        with pytest.raises(InputError, match=message):
            work.compute(on(old | entry(work, "new", frame), ["PAMR"], test="new"))
    counts = cohort(seed=1)
    counts[genes(counts).columns] = 2 ** genes(counts)
    work.compute(on(old | entry(work, "new", counts), ["PAMR"], test="new"))
    assert "30 of its 30 samples are unlike" in work.csv("datasets")["warnings"].item()


@pytest.mark.parametrize(("splitter", "ratio"), [({}, 12 / 28), ({"folds": 4}, 1 / 3)], ids=["splits", "folds"])
def test_intervals_allow_for_overlapping_splits(work, splitter, ratio):
    plan = work.compute(on(entry(work, "d", cohort(40)), ["Ridge-LOO", "Majority"], 5, **splitter))
    predictions = (
        work.csv("predictions")
        .eval("wrong = truth != predicted")
        .pivot(index=["replicate", "sample"], columns="method")
    )
    gaps = predictions["wrong", "Ridge-LOO"].astype(int) - predictions["wrong", "Majority"]
    source, data = plan.study.scenarios["s"].cells[0].source, plan.study.scenarios["s"].cells[0].stored_data.read()[0]
    splits = [(r, test) for r in range(1, 6) for _, test in source.splits(1, r, data)]
    parts = np.array([gaps[r][[f"s0x{i}" for i in test]].mean() for r, test in splits])
    error = np.sqrt((1 / len(parts) + ratio) * parts.var(ddof=1))
    row = work.csv("differences").iloc[0]
    assert [row["low"], row["high"]] == pytest.approx(stats.t.interval(0.95, len(parts) - 1, parts.mean(), error))


def test_a_list_of_shares_is_a_learning_curve_whose_points_are_the_single_runs(work):
    config = on(entry(work, "d", cohort(40)), ["Ridge-LOO"], train_share=[0.3, 0.7])
    config["scenarios"]["usual"] = {"datasets": "d", "methods": "Ridge-LOO"}
    work.compute(config)
    fits = work.csv("replicates")
    assert fits.groupby("train_share")["labelled_rows"].first().to_dict() == {0.3: 12, 0.7: 28}
    assert (
        fits.query("train_share == 0.7")["test_error"].tolist()
        == work.csv("replicates", "usual")["test_error"].tolist()
    )


def test_features_are_on_the_standardized_scale_and_names_stay_text(work):
    frame = cohort(signal=3, classes=("=1+1", "-")).rename(columns={"g0": "@SUM(A1)", "g1": "007"})
    frame["sample"] = ["+x", "NA ", "'=2", *frame["sample"][3:]]
    frame["@SUM(A1)"] *= 1000
    config = on(entry(work, "d", frame, classes=["=1+1", "-"]), ["DSDA", "PenalizedLDA"], folds=3)
    config["scenarios"]["raw"] = config["scenarios"]["s"] | {"standardize": "none", "methods": "PenalizedLDA"}
    work.compute(config)
    features = work.csv("features").set_index(["method", "feature"])
    assert features["coefficient"]["PenalizedLDA", "@SUM(A1)"] < 0 < features["coefficient"]["PenalizedLDA", "007"]
    assert 0 == features["selected"]["DSDA"].min() < features["selected"]["DSDA"].max()
    raw = work.csv("features", "raw").set_index("feature")["coefficient"]
    assert raw.to_dict() == pytest.approx(features["coefficient"]["PenalizedLDA"].to_dict())
    assert work.csv("predictions")["sample"][:3].tolist() == ["+x", "NA", "'=2"]
    for file in (work.results / "s").glob("*.csv"):
        cells = pd.read_csv(file, dtype=str).stack().dropna()
        assert not cells.str.match(r"[=@]|[-+][^\d]").any(), file


def test_a_test_cohorts_labels_decide_nothing_and_may_all_be_one_class(work):
    old, new = cohort().assign(mut=np.tile([0, 1, 0], 10)), cohort(12, seed=1).assign(mut=np.tile([0, 1], 6))
    for frame in (new, new.assign(kind="ill")):
        work.compute(on(entry(work, "old", old, keep=["mut"]) | entry(work, "new", frame), ["Ridge-LOO"], test="new"))
        assert "mut" in work.csv("features")["feature"].tolist()


@pytest.mark.parametrize(("keys", "folds"), [(ALONE, 22), ({"groups": "patient"}, 11), (ALONE, 4)])
def test_one_may_be_left_out_at_a_time_and_majority_stays_one_class(work, keys, folds):
    work.compute(on(entry(work, "d", cohort(11, each=2), **keys), ["Majority"], 1, folds=folds, metrics="auc"))
    assert work.csv("predictions")["sample"].nunique() == 22
    assert work.means()["test_error"].item() == pytest.approx(10 / 22)
    assert work.means()["auc"].item() == pytest.approx(0.5 if folds == 4 else np.nan, nan_ok=True)
    assert ("11 groups by 'patient'" in work.csv("datasets")["notes"].item()) == ("groups" in keys)


def test_folds_refuse_a_class_that_is_all_in_one_group(work):
    frame = cohort(20, each=1)
    frame["site"] = frame["patient"].where(frame["kind"] == frame["kind"][0], "north")
    with pytest.raises(InputError, match="each class needs samples in at least 2 groups"):
        work.compute(on(entry(work, "d", frame, groups="site"), ["Majority"], 1, folds=3))


def test_groups_that_keep_nothing_together_and_a_rule_with_no_gene_get_warnings(work):
    datasets = entry(work, "d", cohort(20, each=3).eval("tube = sample"), groups="tube", **ALONE)
    work.compute(on(datasets, ["Empty"]) | {"methods": {"Empty": {"base": "PAMR", "params": {"threshold": 99}}}})
    assert "keeps nothing together" in work.csv("datasets")["warnings"].item()
    assert "no feature was kept" in work.csv("warnings")["warning"].item()
