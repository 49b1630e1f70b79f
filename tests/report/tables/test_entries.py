"""The entries of a table say what the result files say."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel
from stored import Stored
from workspace import MODEL
from written_tables import entries

from pclda.report.tables.latex import latex_file
from pclda.results.loading import read_csv
from pclda.results.medians import median_standard_error

GENES = ["<b>$g$", "=1+1", "007", "NA", *(f"g{j}" for j in range(8))]
CLASSES = ["<i>no", "=yes", "third"]
SIMULATED = ["GLS-Naive", "PCLDA", "Twin", "Ridge-LOO", "None kept", "Oracle-LS", "Bayes"]
REAL = ["Majority", "Ridge-LOO", "GLS-LOO"]


def write_cohort(path, n, classes, seed):
    """Its sample 000 is far on the wrong side."""
    y = np.arange(n) // 3 % classes
    X = np.random.default_rng(seed).normal(size=(n, len(GENES)))
    X[:, :4] += 1.5 * y[:, None]
    X[0, :4] += 4
    frame = pd.DataFrame(X, columns=GENES).assign(label=np.array(CLASSES)[y], id=[f"{i:03}" for i in range(n)])
    frame.to_csv(path, index=False)
    return {"table": path.name, "label": "label", "sample_column": "id", "keep": ["*"]}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    datasets = {
        "two": write_cohort(folder / "two.csv", 60, 2, 0),
        "other": write_cohort(folder / "other.csv", 36, 2, 1),
        "three": write_cohort(folder / "three.csv", 45, 3, 2),
    }
    scenarios = {
        "s": {"model": MODEL | {"eta": [2, 8]}, "methods": SIMULATED, "metrics": ["auc"], "n_holdout": 17},
        "silent": {"model": MODEL | {"sigma_A": 0}, "methods": ["PCLDA-Khat"], "metrics": ["selection_tpr", "rank"]},
        "real": {"datasets": ["two", "three"], "methods": REAL},
        "curve": {"datasets": ["two", "other"], "methods": REAL, "train_share": [0.7, 0.3], "replicates": 2},
        "folds": {"datasets": ["two"], "methods": REAL, "folds": 3, "replicates": 2},
        "outside": {"datasets": ["two"], "methods": REAL, "test": "other"},
    }
    methods = {
        "Twin": {"base": "PCLDA", "label": r"$\hat K$ <b>"},
        "None kept": {"base": "Majority"},
    }
    return Stored(folder, {"replicates": 12, "methods": methods, "datasets": datasets, "scenarios": scenarios})


def csv(stored, scenario, name):
    return read_csv(stored.results / scenario / f"{name}.csv")


def test_spread_digits_and_percent(stored):
    summary = csv(stored, "s", "summary").query("eta == 8 and method == 'GLS-Naive'").set_index("metric")
    risk, auc = summary.loc["risk"], summary.loc["auc"]
    assert entries(stored.view("s"))[0]["Exact risk", "8"][0] == f"{risk['mean']:.3f} ({risk['sd']:.3f})"
    found, note = entries(stored.view("s", {"spread": "se", "digits": 1, "percent": True}))
    assert found["Exact risk (%)", "8"][0] == f"{100 * risk['mean']:.1f} ({100 * risk['mcse']:.1f})"
    assert found["Area under the ROC curve", "8"][0] == f"{auc['mean']:.3f} ({auc['mcse']:.3f})"
    assert "mean (standard error)" in note
    assert entries(stored.view("s", {"spread": "none", "digits": 5}))[0]["Exact risk", "8"][0] == f"{risk['mean']:.5f}"


def test_bold_marks_the_best_and_those_that_a_paired_test_cannot_tell_from_it(stored):
    (found, note), replicates, marks = entries(stored.view("s", {"bold": "best"})), csv(stored, "s", "replicates"), []
    for eta in (2, 8):
        for metric, heading, sign in ("risk", "Exact risk", 1), ("auc", "Area under the ROC curve", -1):
            wide = replicates.query("eta == @eta").pivot(index="replicate", columns="method", values=metric)
            best = wide[(sign * wide[SIMULATED[:5]].mean()).idxmin()]
            expected = [wide[m].equals(best) or ttest_rel(wide[m], best).pvalue >= 0.05 for m in SIMULATED[:5]]
            assert [entry.startswith("**") for entry in found[heading, str(eta)]] == [*expected, False, False]
            marks += expected
    assert 4 < sum(marks) < len(marks)
    assert "paired test at 5%" in note
    assert "Oracles do not compete: Oracle-LS, Bayes." in note


def test_warnings_and_empty_entries_are_explained(stored):
    found, note = entries(stored.view("silent"))
    assert found["", "PCLDA-Khat"][0].endswith("[12 warned]")
    assert "warnings.csv" in note
    found, note = entries(stored.view("real"))
    assert found["Misclassification error (%)", "three"][2] == "n/a"
    assert "Not applicable: GLS-LOO (a two-class method, on 3 classes)." in note


def test_the_gap_table_has_means_distances_and_the_worst(stored):
    found, _ = entries(stored.view("real", kind="gap"))
    means = 100 * csv(stored, "real", "summary").query("metric == 'test_error'")["mean"].to_numpy().reshape(2, 3)
    gaps = means - np.nanmin(means, axis=1, keepdims=True)
    for heading, name, values in (
        ("Misclassification error (%)", "Mean", np.nanmean(means, axis=0)),
        ("Distance from the best (points)", "Worst", np.nanmax(gaps, axis=0)),
        ("Distance from the best (points)", "Mean", np.nanmean(gaps, axis=0)),
    ):
        assert found[heading, name] == [f"{values[0]:.2f}", f"{values[1]:.2f}", f"{values[2]:.2f} [1 of 2]"]
    assert found["Distance from the best (points)", "three"] == [f"{gaps[1, 0]:.2f}", "0.00", "–"]


def test_real_data_say_what_their_uncertainty_is(stored):
    assert "not with new samples" in entries(stored.view("folds", {"spread": "se"}))[1]
    assert "2 cross-validations, 3 stratified folds" in entries(stored.view("folds"))[1]
    found, note = entries(stored.view("outside"))
    rows = csv(stored, "outside", "summary").query("metric == 'test_error'")
    expected = ["{:.2f} ({:.2f}, {:.2f})".format(*row) for row in 100 * rows[["mean", "low", "high"]].to_numpy()]
    assert found["Misclassification error (%)", "two → other"] == expected
    assert "value (95% interval)" in note
    assert "mean (95% interval)" in entries(stored.view("folds"))[1]
    assert "no interval for new ones" in entries(stored.view("real"))[1]


def test_columns_on_real_data_and_the_standard_error_of_a_median_in_each_class(stored):
    found, _ = entries(stored.view("curve", {"columns": "train_share", "spread": "none"}))
    rows = csv(stored, "curve", "summary").query(
        "dataset == 'other' and method == 'GLS-LOO' and metric == 'test_error'"
    )
    assert found["Misclassification error (%)", "other"] == ["GLS-LOO", *(f"{100 * m:.2f}" for m in rows["mean"])]
    found, _ = entries(stored.view("real", {"center": "median", "spread": "se"}))
    errors = (
        100 * csv(stored, "real", "replicates").query("dataset == 'two' and method == 'GLS-LOO'")["class_error_=yes"]
    )
    assert (
        found["Error in each class (%)", "two: =yes"][2]
        == f"{errors.median():.2f} ({median_standard_error(errors):.2f})"
    )


def test_a_test_cohort_is_named_and_counted(stored):
    tables = stored.view("outside").tables()
    assert tables[0].groups[0].rows == [
        ["two (training)", "12", "60", "30 (<i>no), 30 (=yes)"],
        ["other (test)", "12", "36", "18 (<i>no), 18 (=yes)"],
    ]
    assert "U+" not in latex_file(tables, 4.8, True)
