"""A table or figure that could be misread says what its reader must know, and an ordinary one is left alone."""

import numpy as np
import pandas as pd
import pytest
from drawing import caption, drawn, rows, words
from stored import Stored
from written_tables import entries

from pclda.report.tables.latex import latex_file
from pclda.report.tables.means import joint_table

METHODS = """
class Flaky:
    def __init__(self, limit=0.3, aplha=0):
        self.limit = limit

    def fit(self, X, y):
        if X[0, 0] > self.limit:
            raise RuntimeError("no convergence")
        first, second = X[y == 0].mean(axis=0), X[y == 1].mean(axis=0)
        self.coef_, self.intercept_ = second - first, (first - second) @ (first + second) / 2
        return self

    def predict(self, X):
        return (X @ self.coef_ + self.intercept_ > 0).astype(int)
"""
ERROR = "Misclassification error (%)"


def write_cohort(path, sizes, seed, shift=0):
    labels = np.repeat(list(sizes), list(sizes.values()))
    X = np.random.default_rng(seed).normal(size=(len(labels), 50)) + shift
    X[labels == labels[0], :3] += 1
    pd.DataFrame(X).add_prefix("g").assign(status=labels).to_csv(path, index=False)
    return {"table": path.name, "label": "status"}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cautions")
    (folder / "m.py").write_text(METHODS)
    sizes = {"case": 10, "control": 40}
    datasets = {
        "rare": write_cohort(folder / "rare.csv", sizes, 0),
        "alike": write_cohort(folder / "alike.csv", sizes, 1),
        "shifted": write_cohort(folder / "shifted.csv", sizes, 2, shift=3),
        "other": write_cohort(folder / "other.csv", {"no": 15, "yes": 15}, 3),
    }
    real = {"datasets": ["rare"], "methods": ["Ridge-LOO"], "replicates": 2, "metrics": ["sensitivity", "f1"]}
    model = {"use": "gaussian", "n": 30, "p": 20}
    scenarios = {
        "cv": real | {"folds": 5},
        "other": real | {"datasets": ["other"]},
        "both": real | {"datasets": ["rare", "other"]},
        "curve": real | {"datasets": ["rare", "other"], "train_share": [0.7, 0.5], "plot": {"metrics": ["test_error"]}},
        "alike": real | {"test": "alike"},
        "shifted": real | {"test": "shifted"},
        "flaky": {"model": model, "methods": ["Ridge-LOO", "Flaky"]},
        "idle": {"model": model, "methods": ["Idle", "Path"], "replicates": 3},
    }
    methods = {
        "Flaky": {"estimator": "m.py:Flaky", "params": {"limit": 0}},
        "Idle": {"estimator": "m.py:Flaky", "params": {"limit": 99}, "sweep": {"aplha": [0, 1]}},
        "Path": {"base": "Ridge-LOO", "sweep": {"alpha": [1, 100]}},
    }
    config = {"replicates": 20, "methods": methods, "metrics": {"f1": {"scorer": "f1"}}}
    return Stored(folder, config | {"datasets": datasets, "scenarios": scenarios})


def latex(tables):
    """Return the LaTeX without the note, as for a paper."""
    return "\n".join(line for line in latex_file(tables, 20, False).splitlines() if not line.startswith("%"))


def test_the_default_table_has_each_classs_error_and_that_of_the_larger_class(stored):
    found, _ = entries(stored.view("cv"))
    calls = rows(stored, "cv", "replicate > 0", "predictions").eval("wrong = truth != predicted")
    for name, majority in ("case", "100.00"), ("control", "0.00"):
        ours, always = found["Error in each class (%)", f"rare: {name}"]
        assert ours.startswith(f"{100 * calls['wrong'][calls['truth'] == name].mean():.2f} (")
        assert always == majority
    assert found[ERROR, "rare"][1] == "20.00"
    assert stored.view("cv").tables()[1].header[-1] == "Always “control”"
    assert list(drawn(stored.view("cv")).axes[0].lines[-1].get_xdata()) == pytest.approx([20, 20])


def test_the_positive_class_is_named_even_without_notes_and_captions(stored):
    view = stored.view("cv", captions=False)
    names = ["Sensitivity for control (%)", "f1, positive class control"]
    assert words(axes.xaxis.label for axes in drawn(view).axes) == [ERROR, *names]
    assert all(name.removesuffix(" (%)") in latex(view.tables()) for name in names)


def test_data_sets_that_differ_in_their_positive_class_each_name_it(stored):
    view, named = stored.view("both", captions=False), ["rare [positive: control]", "other [positive: yes]"]
    assert [name for heading, name in entries(view)[0] if heading == "Sensitivity (%)"][1:] == named
    assert [axes.get_title() for axes in drawn(view).axes if axes.get_xlabel() == "Sensitivity (%)"] == named
    joint = joint_table([stored.view("cv"), stored.view("other")])
    assert "Sensitivity (\\%)" in latex([joint])
    assert [group.rows[0][0] for group in joint.groups] == named


def test_test_samples_unlike_the_training_ones_are_counted_beside_the_error(stored):
    flagged = rows(stored, "shifted", "is_external", "samples")["flag"].notna().sum()
    view, name = stored.view("shifted", captions=False), f"rare → shifted [{flagged} of 50 samples unlike training]"
    assert flagged > 40
    assert (ERROR, name) in entries(view)[0]
    assert words([drawn(view).axes[0].title]) == [name]
    assert "unlike" not in latex_file(stored.view("alike").tables(), 5, True)


def test_a_method_that_mostly_failed_stands_with_its_count_and_is_not_bold(stored):
    view, means = stored.view("flaky", {"bold": "best"}), rows(stored, "flaky", "metric == 'risk'").set_index("method")
    count = f"{means.loc['Flaky', 'replicates']} of 20"
    assert means.loc["Flaky", "mean"] < means.loc["Ridge-LOO", "mean"]
    (ridge,), (flaky,) = entries(view)[0].values()
    assert ridge.startswith("**")
    assert flaky == f"{means.loc['Flaky', 'mean']:.3f} ({means.loc['Flaky', 'sd']:.3f}) [{count}]"
    assert count in latex(view.tables())
    assert words(drawn(view).axes[0].texts) == [count]


def test_a_learning_curve_has_a_panel_for_each_data_set_with_intervals_for_new_samples(stored):
    figure = drawn(stored.view("curve"))
    assert [axes.get_title() for axes in figure.axes] == ["rare", "other"]
    means = rows(stored, "curve", "dataset == 'other' and metric == 'test_error'").sort_values("train_share")
    line, _, (bars,) = figure.axes[1].containers[0]
    assert line.get_xydata() == pytest.approx(means[["train_share", "mean"]].to_numpy() * [1, 100])
    assert np.array(bars.get_segments())[:, :, 1] == pytest.approx(100 * means[["low", "high"]].to_numpy())
    assert "95% intervals for new samples" in caption(figure)


def test_the_note_names_a_sweep_that_changed_no_number_and_no_other(stored):
    note = entries(stored.view("idle"))[1]
    assert "aplha of Idle changed no number" in note
    assert note.count("changed no number") == 1
