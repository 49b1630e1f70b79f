"""The tables say what the result files say."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel
from stored import Stored
from workspace import MODEL

from pclda.report.figures.figure import draw_figure
from pclda.report.figures.style import styled
from pclda.report.tables.markdown import markdown_file
from pclda.report.tables.means import scenario_tables
from pclda.results.loading import read_csv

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
    return {"table": path.name, "label": "label", "sample_column": "id"}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    datasets = {
        "two": write_cohort(folder / "two.csv", 60, 2, 0),
        "other": write_cohort(folder / "other.csv", 36, 2, 1),
        "three": write_cohort(folder / "three.csv", 45, 3, 2),
    }
    scenarios = {
        "waiting": {"model": MODEL, "methods": ["PCLDA"], "replicates": 1},
        "s": {"model": MODEL | {"eta": [2, 8]}, "methods": SIMULATED, "metrics": ["auc"], "n_holdout": 17},
        "silent": {"model": MODEL | {"sigma_A": 0}, "methods": ["PCLDA-Khat"], "metrics": ["selection_tpr", "rank"]},
        "real": {"datasets": ["two", "three"], "methods": REAL},
        "curve": {"datasets": ["two", "other"], "methods": REAL, "train_share": [0.7, 0.3]},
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


def entries(view):
    """The table of means, by group and row name, and its note."""
    *lines, _, note = markdown_file(scenario_tables(view)[-1:]).replace("\\", "").splitlines()
    found, heading = {}, ""
    for name, *rest in (line[2:-2].split(" | ") for line in lines[2:]):
        heading = name.strip("*") if name.startswith("**") else heading
        found[heading, name] = rest
    return found, note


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
    assert found["", "silent"][0].endswith("[12 warned]")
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


def test_a_learning_curve_has_a_panel_for_each_data_set_in_percent(stored):
    view = stored.view("curve")
    with styled(view.plot):
        figure = draw_figure(view)
    assert [axes.get_title() for axes in figure.axes] == ["two", "other"]
    rows = csv(stored, "curve", "summary").query(
        "dataset == 'other' and method == 'GLS-LOO' and metric == 'test_error'"
    )
    expected = rows.sort_values("train_share")[["train_share", "mean"]].to_numpy() * [1, 100]
    assert figure.axes[1].containers[2][0].get_xydata() == pytest.approx(expected)
    bars = np.array(figure.axes[1].containers[2][2][0].get_segments())[:, :, 1]
    assert bars == pytest.approx(100 * rows.sort_values("train_share")[["low", "high"]].to_numpy())
    assert "95% intervals for new samples" in figure.texts[1].get_text().replace("\n", " ")
