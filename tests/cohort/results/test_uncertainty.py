"""Intervals and tests on real data, against SciPy, brute force and simulation."""

from itertools import product

import numpy as np
import pytest
from cohorts import cohort, entry
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pclda.cohort.report.findings import Findings
from pclda.cohort.report.scenario_report import CohortReport
from pclda.cohort.report.section import CohortSection
from pclda.results import intervals, ranking

OF_PREDICTIONS = ["test_error", "auc", "sensitivity", "specificity", "balanced_error", "brier", "f1"]
#: It predicts class 1 if its first gene is high, and never learns.
BY_FIRST_GENE = """
    class First:
        def fit(self, X, y):
            return self

        def predict(self, X):
            return (X[:, 0] > 0).astype(int)
"""


def computed(work, datasets, methods, own=None, **scenario):
    config = {"datasets": datasets, "methods": own or {}, "metrics": {"f1": {"scorer": "f1"}}, "replicates": 2}
    config["scenarios"] = {"s": {"datasets": [next(iter(datasets))], "methods": methods, **scenario}}
    return CohortReport(work.results, work.compute(config).study.scenarios["s"])


@given(st.integers(1, 500), st.floats(0, 1))
def test_wilsons_interval_is_scipys(n, share):
    k = round(share * n)
    assert intervals.wilson(k / n, n) == pytest.approx(stats.binomtest(k, n).proportion_ci(method="wilson"))


@given(st.lists(st.integers(-4, 4), max_size=9))
def test_the_sign_flip_test_is_that_of_all_signs(differences):
    sums = [abs(np.dot(signs, differences)) for signs in product([-1, 1], repeat=len(differences))]
    expected = np.mean(np.array(sums) >= abs(sum(differences)))
    assert intervals.sign_flip_p_value(np.array(differences, dtype=float)) == pytest.approx(expected)


@given(st.integers(0, 300), st.integers(0, 300), st.integers(1, 50))
def test_on_single_samples_it_is_mcnemars_and_its_interval_agrees(one_way, other_way, ties):
    differences = np.repeat([1, -1, 0], [one_way, other_way, ties])
    low, high, p_value = intervals.exact_paired_test(differences, np.ones(len(differences)))
    assert p_value == pytest.approx(stats.binomtest(one_way, one_way + other_way).pvalue if differences.any() else 1)
    assert low <= differences.mean() <= high
    assert low < high
    assert p_value < 0.05 or low <= 0 <= high


@pytest.mark.parametrize(("positives", "negatives", "distance"), [(5, 5, 3), (8, 40, 1), (30, 30, 0)])
def test_the_interval_of_an_auc_covers(positives, negatives, distance):
    rng, truth = np.random.default_rng(0), stats.norm.cdf(distance / np.sqrt(2))
    aucs = (rng.normal(distance, size=(400, positives, 1)) > rng.normal(size=(400, 1, negatives))).mean(axis=(1, 2))
    ends = np.array([intervals.auc_interval(auc, positives, negatives, np.inf) for auc in aucs])
    assert np.mean((ends[:, 0] <= truth) & (truth <= ends[:, 1])) > 0.92
    assert np.median(np.diff(ends)) < 0.5


@pytest.mark.parametrize(
    ("keys", "p_value", "worth"), [({"independent": True}, 0.125, 12), ({"groups": "patient"}, 0.5, 6)]
)
def test_four_discordant_samples_prove_nothing(work, keys, p_value, worth):
    old, new = cohort(10, each=2), cohort(6, each=2, seed=1)
    # Of the six well samples, those of two patients are predicted rightly. Majority predicts ill.
    old["g0"], new["g0"] = np.where(old["kind"] == "well", 9, 7), np.where(new.index.isin([2, 3, 6, 7]), 9, 7)
    work.write("first.py", BY_FIRST_GENE)
    keys = keys | {"keep": ["g0"]}
    datasets, own = entry(work, "old", old, **keys) | entry(work, "new", new, **keys), {"estimator": "first.py:First"}
    results = computed(work, datasets, ["First", "Majority"], {"First": own}, test="new", metrics=OF_PREDICTIONS[2:5])
    for metric in ("test_error", "sensitivity", "balanced_error"):
        difference = results.difference(0, "First", "Majority", metric)
        assert difference.p_value == pytest.approx(p_value)
        assert difference.low <= min(difference.mean, 0) <= max(difference.mean, 0) <= difference.high
    row = results.row(0, "First", "test_error")
    assert (row.low, row.high) == pytest.approx(stats.binomtest(worth // 6, worth).proportion_ci(method="wilson"))
    assert results.against_majority(0, "First").p_value == pytest.approx(p_value)
    assert not Findings(results).wins


@pytest.mark.parametrize(
    "split",
    [{"folds": 4}, {"folds": 24, "replicates": 1}, {"replicates": 10}, {"replicates": 1}, {"test": "new"}],
    ids=str,
)
def test_no_interval_is_a_point_or_leaves_its_range_even_without_errors(work, split):
    frames = {name: cohort(24, signal=6, seed=seed).drop(columns="patient") for seed, name in enumerate(["old", "new"])}
    datasets = {name: entry(work, name, frame)[name] for name, frame in frames.items()}
    results = computed(work, datasets, ["Ridge-LOO", "GLS-LOO", "Majority"], metrics=OF_PREDICTIONS, **split)
    assert results.mean(0, "Ridge-LOO", "test_error") == 0
    summary = results.summary.query("metric in @OF_PREDICTIONS or metric.str.startswith('class_')").dropna(
        subset="mean"
    )
    summary = summary.query("not (method == 'Majority' and metric == 'auc')")
    differences = results.read("differences.csv").query("metric in @OF_PREDICTIONS").dropna(subset="mean")
    for rows, least in ((summary, 0), (differences, -1)):
        assert len(rows) >= 15
        assert rows.query(f"not ({least} <= low <= mean <= high <= 1 and high - low > 1e-4)").empty
    assert differences["p_value"].between(0, 1, inclusive="right").all()
    assert {key[1] for key in Findings(results).wins} == {"Ridge-LOO", "GLS-LOO"} or split == {"replicates": 1}


def test_each_classs_error_and_the_majoritys_follow_from_the_predictions(work):
    frame = cohort(40, classes=("rare", "common", "common", "=odd")).drop(columns="patient")
    results = computed(work, entry(work, "own", frame), ["Ridge-LOO", "Majority"], folds=5)
    predictions = work.csv("predictions").query("method == 'Ridge-LOO'")
    assert predictions.groupby(["replicate", "fold"]).size().tolist() == [8] * 10
    wrong = predictions["truth"] != predictions["predicted"]
    errors = results.class_errors(0, "Ridge-LOO")
    assert {name: row.mean for name, row in errors.items()} == pytest.approx(
        wrong.groupby(predictions["truth"]).mean().to_dict()
    )
    low, high = intervals.wilson(errors["rare"].mean, 10 / 1.5)
    assert errors["rare"].low <= low < high <= errors["rare"].high
    assert (results.majority_class(0), results.majority_error(0)) == ("common", 0.5)
    # The test against the majority rule is the same whether or not that is among the methods.
    listed = results.difference(0, "Ridge-LOO", "Majority", "test_error")
    implied = results.against_majority(0, "Ridge-LOO")
    assert (implied.mean, implied.p_value) == pytest.approx((listed.mean, listed.p_value))


def test_a_test_cohort_of_one_class_and_its_flagged_sample(work):
    old, new = (cohort(20, seed=seed).drop(columns="patient") for seed in (0, 1))
    new = new.query("kind == 'ill'").reset_index(drop=True)
    new.iloc[3, 2:] += 30
    datasets = entry(work, "old", old) | entry(work, "new", new)
    results = computed(work, datasets, ["Ridge-LOO", "GLS-LOO"], test="new", metrics=OF_PREDICTIONS)
    errors = results.class_errors(0, "Ridge-LOO")
    assert errors["ill"].low < errors["ill"].high
    assert errors["well"].note == "the class has no test sample"
    assert work.csv("samples").dropna(subset="flag")["sample"].tolist() == [new["sample"][3]]
    assert work.csv("datasets")["flagged"].tolist() == [1]


def test_the_auc_of_majority_is_one_half_with_no_interval_under_any_name(work):
    frame, own = cohort(24, signal=6).drop(columns="patient"), {"Constant": {"base": "Majority"}}
    results = computed(work, entry(work, "own", frame), ["Ridge-LOO", "Majority", "Constant"], own, folds=4)
    for name in ("Majority", "Constant"):
        row = results.row(0, name, "auc")
        assert row.mean == 0.5
        assert np.isnan([row.low, row.high]).all()
    # The AUC is 1 in every fold, so the difference from ½ is as uncertain as the method's own AUC, and no more.
    ridge, difference = results.row(0, "Ridge-LOO", "auc"), results.difference(0, "Ridge-LOO", "Majority", "auc")
    assert (difference.low, difference.high) == pytest.approx((ridge.low - 0.5, ridge.high - 0.5))


def test_holms_method_steps_down_and_stops():
    assert ranking.rejected_by_holm({"a": 0.02, "b": 0.01, "c": 0.049, "d": np.nan}) == ["b", "a", "c"]
    assert ranking.rejected_by_holm({"a": 0.03, "b": 0.01, "c": 0.04}) == ["b"]


@pytest.mark.parametrize("methods", [["GLS-LOO"], ["GLS-LOO", "Ridge-LOO"]])
def test_a_method_that_never_applies_has_no_interval_and_disturbs_none(work, methods):
    frame = cohort(18, classes="abc").drop(columns="patient")
    results = computed(work, entry(work, "own", frame), methods, folds=[2, 3], metrics=["auc", "balanced_error"])
    assert results.class_errors(0, "GLS-LOO") == {}
    assert results.row(0, "GLS-LOO", "auc").note.startswith("not applicable")
    rows = results.summary.query("metric in ['auc', 'balanced_error']")
    assert (rows["low"] < rows["high"]).tolist() == (rows["method"] == "Ridge-LOO").tolist()


def test_cells_that_share_their_samples_add_no_evidence(work):
    frame = cohort(24).drop(columns="patient")
    datasets = entry(work, "one", frame) | entry(work, "same", frame)
    scenario = {"datasets": list(datasets), "methods": ["Ridge-LOO", "Majority"], "folds": 4, "replicates": 2}
    plan = work.compute({"datasets": datasets, "scenarios": {"s": scenario}})
    results = CohortReport(work.results, plan.study.scenarios["s"])
    pair = results, "Ridge-LOO", "Majority", "test_error"
    one, both = (ranking.overall_difference(*pair, cells, CohortSection.error_of_mean) for cells in ([0], [0, 1]))
    assert both.mean == one.mean
    assert one.p_value * (1 - 1e-9) <= both.p_value < 1
