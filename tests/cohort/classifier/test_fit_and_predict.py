"""`pclda fit` and `pclda predict`."""

import json
import os
import re
import sys

import numpy as np
import pandas as pd
import pytest
from cohorts import cohort, count_table, entry, genes, with_values
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from workspace import ROOT

import pclda
from pclda import cli
from pclda.results.loading import read_csv


@pytest.fixture
def command(work, monkeypatch, capsys):
    """The real command, in this process. It returns all that was said."""
    monkeypatch.chdir(work.folder)

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["pclda", *map(str, words)])
        try:
            cli.main()
        except SystemExit as stop:
            return stop.code
        return "".join(capsys.readouterr())

    return run


def log_cpm(X):
    return np.log2(X / np.sum(np.asarray(X), axis=1, keepdims=True) * 1e6 + 1)


@pytest.mark.parametrize(
    ("method", "estimator", "classes"),
    [
        ("Adaptive-LDA", pclda.AdaptiveLDA(), "ab"),
        ("Adaptive-LDA", pclda.AdaptiveLDA(), "abc"),
        ("PAMR", pclda.NearestShrunkenCentroids(), "abc"),
        ("DSDA", pclda.DSDA(), "ab"),
        ("PenalizedLDA", pclda.PenalizedLDA(), "abc"),
    ],
)
def test_predictions_are_those_of_the_estimator_fitted_by_hand(work, command, method, estimator, classes):
    old, new = count_table(each=2, classes=classes), count_table(seed=1, classes=classes)
    keys = {"transform": "log_cpm", "min_count": 40, "groups": "patient"}
    work.write("study.yaml", {"datasets": entry(work, "old", old, **keys)})
    assert "Wrote rule.json" in command("fit", "study.yaml", "old", "--method", method)
    kept = json.loads((work.folder / "rule.json").read_text())["genes"]
    assert 20 < len(kept) < 40
    pipeline = make_pipeline(FunctionTransformer(log_cpm), StandardScaler(), estimator)
    pipeline.fit(old[kept], old["kind"], **{f"{pipeline.steps[-1][0]}__groups": old["patient"]})

    reordered = genes(new).iloc[:, ::-1].assign(huge=10**9).set_index(new["sample"])
    reordered.to_csv(work.folder / "rows.csv")
    reordered.T.to_csv(work.folder / "columns.tsv", sep="\t")
    reordered[:1].T.to_csv(work.folder / "one.csv")
    for table, n in {"rows.csv": 30, "columns.tsv": 30, "one.csv": 1}.items():
        assert "warning" not in command("predict", "rule.json", table)
        predictions = read_csv(work.folder / "calls.csv")
        assert predictions["sample"].tolist() == new["sample"].tolist()[:n]
        assert predictions["predicted"].tolist() == pipeline.predict(new[kept][:n]).tolist()
        if hasattr(pipeline, "predict_proba"):
            probabilities = predictions[[f"probability_{label}" for label in classes]].to_numpy()
            assert probabilities == pytest.approx(pipeline.predict_proba(new[kept][:n]))
        elif len(classes) == 2:
            assert predictions["score"].tolist() == pytest.approx(pipeline.decision_function(new[kept][:n]).tolist())


@pytest.fixture
def fitted(work, command):
    old = count_table(classes=("=1+1", "well"))
    work.write("study.yaml", {"datasets": entry(work, "old", old, transform="log_cpm")})
    command("fit", "study.yaml", "old", "--method", "Ridge-LOO")
    return old


def test_missing_genes_and_another_scale(work, command, fitted):
    fitted.drop(columns=["g1", "g7"]).to_csv(work.folder / "new.csv", index=False)
    message = command("predict", "rule.json", "new.csv")
    assert all(text in message for text in ("error: new.csv", "2 of", "g1, g7"))
    assert not (work.folder / "calls.csv").exists()
    datasets = {name: {"table": f"{name}.csv", "label": "kind", "transform": "log_cpm"} for name in ("old", "new")}
    work.write("study.yaml", {"datasets": datasets})
    assert "of 38 genes" in command("fit", "study.yaml", "old", "--test", "new", "--output", "shared.json")
    assert "Wrote calls.csv" in command("predict", "shared.json", "new.csv")
    np.log2(genes(fitted) + 1).to_csv(work.folder / "new.csv", index=False)
    assert "no prediction 30" in command("predict", "rule.json", "new.csv")
    assert "probability_=1+1" in (work.folder / "calls.csv").read_text()
    assert "is one of the inputs" in command("predict", "rule.json", "new.csv", "--output", "new.csv")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:500], "the file is damaged, or is not JSON"),
        (lambda text: "[]", "not a classifier that `pclda fit` wrote"),
        (lambda text: text.replace('"version": 2', '"version": 3'), "format version 3.*install a later pclda"),
        (lambda text: text.replace('"g3", ', ""), "numbers of genes, classes and coefficients disagree"),
        (lambda text: text.replace('"intercepts": [', '"intercepts": [NaN, '), "intercepts.0: should be a finite"),
        (lambda text: text.replace('"classes"', '"clases"'), "classes: this key is required"),
        (lambda text: text.replace('"g3", "g4"', '"g4", "g3"'), "checksum is wrong"),
    ],
)
def test_a_damaged_file_or_a_later_one_is_explained(work, command, fitted, damage, message):
    work.write("rule.json", damage((work.folder / "rule.json").read_text()))
    assert re.match(f"error: rule.json: .*{message}", command("predict", "rule.json", "old.csv"))


@pytest.mark.parametrize(
    ("method", "message"),
    [("Bayes", "is an oracle"), ("Mine", "not a built-in method"), ("Swept", "sweeps alpha"), ("pamr", "mean 'PAMR'")],
)
def test_what_cannot_be_stored_is_refused(work, command, method, message):
    methods = {"Mine": {"estimator": "pclda.GLS"}, "Swept": {"base": "DSDA", "sweep": {"alpha": [1, 2]}}}
    work.write("study.yaml", {"methods": methods, "datasets": entry(work, "old", cohort())})
    assert message in command("fit", "study.yaml", "old", "--method", method)


def test_a_classifier_of_format_1_keeps_its_predictions(work, command):
    stored = ROOT / "tests" / "compatibility" / "0.2.0" / "stored_rule"
    command("predict", stored / "rule.json", ROOT / "config" / "example.csv")
    predictions, expected = read_csv(work.folder / "calls.csv"), read_csv(stored / "calls.csv")
    assert predictions["predicted"].tolist() == expected["predicted"].tolist()
    assert predictions["probability_case"].tolist() == pytest.approx(expected["probability_case"].tolist())
    np.exp2(pd.read_csv(ROOT / "config" / "example.csv").filter(like="gene")).to_csv("powers.csv", index=False)
    assert "no prediction 30" in command("predict", stored / "rule.json", "powers.csv")


def predictions_on(work, command, frame, *flags):
    frame.drop(columns=["kind", "patient"]).to_csv(work.folder / "new.csv", index=False)
    assert "Wrote calls.csv" in command("predict", "rule.json", "new.csv", *flags)
    return pd.read_csv(work.folder / "calls.csv", dtype={"predicted": str, "flag": str}).fillna(
        {"predicted": "", "flag": ""}
    )


@pytest.mark.parametrize("transform", ["log_cpm", "normal_scores", "log2p1", "none"])
def test_each_sample_is_judged_alone(work, command, transform):
    work.write("study.yaml", {"datasets": entry(work, "old", count_table(patients=60), transform=transform)})
    command("fit", "study.yaml", "old", "--method", "Ridge-LOO")
    good = count_table(patients=8, seed=1)
    X = genes(good).to_numpy(dtype=float, copy=True)
    X[0], X[1], X[2, 5] = 0, X[1, ::-1].copy(), np.nan
    expected, predictions = predictions_on(work, command, good), predictions_on(work, command, with_values(good, X))
    assert (expected["flag"] == "").all()
    pd.testing.assert_frame_equal(predictions[3:], expected[3:])
    assert predictions["predicted"][:3].tolist() == [""] * 3
    assert predictions.filter(like="probability")[:3].isna().all(axis=None)
    for flag, reason in zip(
        predictions["flag"], ["all its values are", "unlike the training", "no value for g5"], strict=False
    ):
        assert reason in flag
    assert predictions_on(work, command, with_values(good, X)[:1])["flag"][0] == predictions["flag"][0]
    forced = predictions_on(work, command, with_values(good, X), "--call-flagged")
    assert forced["flag"].tolist() == predictions["flag"].tolist()
    assert set(forced["predicted"]) == {"ill", "well"}


@pytest.mark.parametrize(("n", "p"), [(8, 5), (12, 1500), (30, 1), (200, 12)])
def test_samples_like_the_training_ones_are_classified(work, command, n, p):
    work.write("study.yaml", {"datasets": entry(work, "old", cohort(n, genes=p))})
    command("fit", "study.yaml", "old", "--method", "Ridge-LOO")
    assert (predictions_on(work, command, cohort(100, genes=p, seed=1))["flag"] != "").sum() <= 2


@pytest.mark.parametrize("classes", ["ab", "abc"])
@pytest.mark.parametrize(("transform", "is_harmless"), [("none", True), ("log2", True), ("normal_scores", False)])
def test_a_gap_in_an_unused_gene(work, command, transform, is_harmless, classes):
    datasets = entry(work, "old", cohort(signal=4, classes=classes), transform=transform)
    work.write("study.yaml", {"datasets": datasets, "methods": {"Few": {"base": "PAMR", "params": {"threshold": 2}}}})
    command("fit", "study.yaml", "old", "--method", "Few")
    assert not np.ptp([0, *np.array(json.loads((work.folder / "rule.json").read_text())["coefficients"])[:, 39]])
    new = cohort(6, signal=4, seed=1, classes=classes)
    expected, predictions = predictions_on(work, command, new), predictions_on(work, command, new.assign(g39=np.nan))
    assert predictions["predicted"].tolist() == (new["kind"].tolist() if is_harmless else [""] * 6)
    if is_harmless:
        pd.testing.assert_frame_equal(predictions, expected)


def with_gaps(frame, seed):
    return with_values(frame, genes(frame).mask(np.random.default_rng(seed).random(genes(frame).shape) < 0.1))


@pytest.mark.parametrize("standardize", ["train", "none"])
@pytest.mark.parametrize("transform", ["none", "log_cpm", "normal_scores"])
def test_the_stored_classifier_is_the_one_that_the_study_validated(work, command, standardize, transform):
    old, new = with_gaps(count_table(), 0), with_gaps(count_table(seed=1), 1).drop(columns="g3")
    keys = {"missing": "impute", "transform": transform}
    scenario = {"datasets": "old", "test": "b", "standardize": standardize, "methods": "Ridge-LOO"}
    work.compute(
        {"datasets": entry(work, "old", old, **keys) | entry(work, "b", new, **keys), "scenarios": {"s": scenario}}
    )
    assert "as the scenario s validates it" in command("fit", "study.yaml", "old", "--method", "Ridge-LOO")
    predictions, validated = predictions_on(work, command, new), work.csv("predictions")
    assert predictions["predicted"].tolist() == validated["predicted"].tolist()
    assert predictions["probability_well"].tolist() == pytest.approx(validated["score"].tolist(), abs=1e-8)
    if transform == standardize == "none":
        by_hand = make_pipeline(SimpleImputer(), pclda.RidgeLDA()).fit(genes(old).drop(columns="g3"), old["kind"])
        assert predictions["probability_well"].tolist() == pytest.approx(
            by_hand.predict_proba(genes(new))[:, 1].tolist()
        )
    new.iloc[0, 8:] = np.nan
    assert "it lacks" in predictions_on(work, command, new)["flag"][0]


def test_scenarios_that_disagree_need_a_choice(work, command):
    datasets = entry(work, "old", cohort()) | entry(work, "whole", cohort(seed=1))
    datasets |= entry(work, "part", cohort(seed=2).drop(columns="g0"))

    def fit(scenarios, *flags):
        scenarios = {name: {"datasets": "old", "methods": "Ridge-LOO"} | keys for name, keys in scenarios.items()}
        work.write("study.yaml", {"datasets": datasets, "scenarios": scenarios})
        said = command("fit", "study.yaml", "old", "--method", "Ridge-LOO", *flags)
        if said.startswith("error"):
            return said
        rule = json.loads((work.folder / "rule.json").read_text())
        return rule["origin"]["scenario"], rule["scaling"]["standardize"], len(rule["genes"])

    raw, part = {"standardize": "none"}, {"test": "part"}
    assert fit({"x": {"standardize": "all"}, "y": {"test": "whole"}}) == ("x", True, 40)
    assert fit({"x": {"methods": "PAMR"}, "y": raw}) == ("y", False, 40)
    assert fit({"x": raw | {"methods": "PAMR"}}) == (None, False, 40)
    assert "--scenario x" in fit({"x": {}, "y": raw})
    assert "--scenario x" in fit({"x": {}, "y": part})
    assert "--test whole" in fit({"x": {"test": ["whole", "part"]}})
    assert fit({"x": {}, "y": raw | part}, "--scenario", "y") == ("y", False, 39)
    assert fit({"x": {}, "y": raw | part}, "--test", "part") == ("y", False, 39)
    assert fit({"x": raw}, "--standardize", "train") == (None, True, 40)
    assert "no scenario 'y' on the data set old" in fit({"x": {}, "y": {"datasets": "whole"}}, "--scenario", "y")


def test_fit_makes_a_studys_refusals(work, command):
    work.write("study.yaml", {"datasets": entry(work, "old", cohort(each=2))})
    assert "groups: patient" in command("fit", "study.yaml", "old")


def test_only_a_classifier_and_a_file_of_predictions_are_replaced(work, command, fitted):
    work.write("study.yaml", {"datasets": entry(work, "old", cohort()) | entry(work, "other", cohort(seed=1))})
    work.write("notes.json", '{"my": "notes"}')
    work.write("mine.csv", "sample,predicted,score,flag,comment\n")
    os.link("other.csv", "alias.csv")
    fit, predict = ["fit", "study.yaml", "old", "--method", "PAMR"], ["predict", "rule.json", "old.csv"]
    for words in (fit, predict, predict):
        assert "Wrote" in command(*words)
    before = {file: file.read_bytes() for file in work.folder.iterdir()}
    for words, ours in ((fit, "rule.json"), (predict, "calls.csv")):
        for file in before.keys() - {work.folder / ours}:
            assert re.match("error: .*left as it is", command(*words, "--output", file))
    assert {file: file.read_bytes() for file in work.folder.iterdir()} == before
    (work.folder / "link.csv").symlink_to("calls.csv")
    work.write("calls.csv", "sample,predicted,score\n")  # as release 0.2.0 wrote it
    command(*predict, "--output", "link.csv")
    assert (work.folder / "calls.csv").read_bytes() == before[work.folder / "calls.csv"]
