"""The report on real data leads with Majority, each class's error, the sheet and unlike samples; then the curves."""

import re
import subprocess
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest
from pages import is_in_order, overview, page_of, words
from scipy.optimize import minimize_scalar
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier
from stored import Stored
from workspace import needs_r

from pclda.cohort.report.sheet import Sheet, rival_columns
from pclda.cohort.results.diagnostics import FALSE_POSITIVE_RATES, calibration, roc_curve
from pclda.results.loading import read_csv

GENES = ["<b>$g$", "=1+1", "007", *(f"g{j}" for j in range(27))]
ODD = ["<i>no", "=yes"]
FINDINGS = "Did any method beat Majority?"
OWN_METHODS = """
class Timid:
    "It ranks by the first five genes, and nearly always predicts the second class."
    def fit(self, X, y):
        return self
    def decision_function(self, X):
        return X[:, :5].sum(axis=1) + 50
    def predict(self, X):
        return (self.decision_function(X) > 0).astype(int)

class Flaky(Timid):
    def fit(self, X, y):
        if X[0, 7] * 1e4 % 1 < 0.6:
            raise RuntimeError("no convergence")
        return self
"""


def write(folder, name, y, signal=0.0, classes=("no", "yes"), shift=0.0, **columns):
    """A table and its sheet. `signal` is added to the first five genes: a number for each sample, or one times y."""
    X = np.random.default_rng(list(name.encode())).normal(size=(len(y), len(GENES))) + shift
    X[:, :5] += (signal if np.ndim(signal) else signal * y)[:, None]
    samples = {"sample": [f"{name}{i}" for i in range(len(y))]}
    pd.DataFrame(samples).join(pd.DataFrame(X, columns=GENES)).to_csv(folder / f"{name}.csv", index=False)
    pd.DataFrame(samples | {"status": np.array(classes)[y]} | columns).to_csv(folder / f"{name}_s.csv", index=False)
    return {name: {"table": f"{name}.csv", "samples": f"{name}_s.csv", "label": "status"}}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder, y, rng = tmp_path_factory.mktemp("cohorts"), np.arange(60) % 2, np.random.default_rng(0)
    batch = np.where(np.arange(60) < 4, 1 - y, y)
    harmless = {"site": rng.choice(list("abc"), 60), "age": rng.normal(60, 9, 60).round(1)}
    datasets = write(folder, "batched", y, 3.0 * batch, batch=np.array(["run2", "run1"])[batch], **harmless)
    datasets |= write(folder, "good", y, 1.2, ODD, **harmless) | write(folder, "later", y, 1.2, ODD)
    datasets |= write(folder, "shifted", y, 1.2, ODD, shift=3) | write(folder, "three", np.arange(45) % 3, 2, [*"abc"])
    datasets |= write(folder, "noise", y[:30]) | write(folder, "other", y)
    datasets |= write(folder, "rare", (np.arange(60) >= 10).astype(int), 0.6, ["case", "control"])
    datasets |= write(folder, "ranked", (np.arange(80) >= 16).astype(int), 1.0, ["case", "control"])
    (folder / "m.py").write_text(OWN_METHODS)
    methods = {name: {"estimator": f"m.py:{name}"} for name in ("Timid", "Flaky")}
    methods["Path"] = {"base": "Ridge-LOO", "sweep": {"alpha": list(range(1, 14))}}
    cv, ridge = {"folds": 5, "replicates": 2}, {"methods": ["Ridge-LOO", "Majority"]}
    scenarios = {
        "batch": cv | ridge | {"datasets": ["batched"]},
        "good": cv | {"datasets": ["good"], "methods": ["Ridge-LOO", "PAMR"], "metrics": ["auc"], "target_mcse": 1e-3},
        "noise": {"datasets": ["noise"], "test": "other", "methods": ["Ridge-LOO", "PAMR", "GLS-Zero", "Majority"]},
        "ten": ridge | {"datasets": ["noise"], "folds": 10, "replicates": 2},
        "one_out": ridge | {"datasets": ["noise"], "folds": 30, "replicates": 1},
        "rare": cv | ridge | {"datasets": ["rare"], "metrics": ["sensitivity", "specificity"]},
        "ranked": cv | {"datasets": ["ranked"], "methods": ["Timid"]},
        "failing": {"datasets": ["good"], "methods": ["Timid", "Flaky"], "replicates": 6},
        "idle": {"datasets": ["three"], "methods": ["GLS-LOO", "GLS-Zero"], "replicates": 1},
        "alone": {"datasets": ["rare"], "methods": ["Majority"], "replicates": 1},
        "wide": {"datasets": ["noise"], "methods": ["Path"], "replicates": 1},
        "shifted": ridge | {"datasets": ["good"], "test": "shifted"},
        "later": ridge | {"datasets": ["good"], "test": "later", "target_mcse": 0.01},
        "several": ridge | {"datasets": ["good", "noise", "three"], "replicates": 6},
    }
    return Stored(folder, {"datasets": datasets, "methods": methods, "scenarios": scenarios})


def section(stored, scenario):
    return stored.view(scenario).section()


@pytest.fixture(scope="module")
def page(stored):
    return cache(partial(page_of, stored))


def predictions(stored, scenario, method="Ridge-LOO"):
    return read_csv(stored.results / scenario / "predictions.csv").query("method == @method")


def mean(stored, scenario, metric):
    return summary_row(stored, scenario, metric)["mean"]


def summary_row(stored, scenario, metric, method="Ridge-LOO"):
    summary = read_csv(stored.results / scenario / "summary.csv")
    return summary[(summary["method"] == method) & (summary["metric"] == metric)].iloc[0]


@pytest.mark.parametrize("scenario", ["noise", "ten", "one_out"])
def test_on_noise_the_report_leads_with_majority_and_confirms_nothing(page, scenario):
    assert page(scenario).verdicts["Majority beaten in error: 0 of 1"]
    assert f"{FINDINGS} No method was shown to beat Majority in the error." in page(scenario).text
    _, *rows, majority = page(scenario).table(FINDINGS)
    assert majority == ["Majority", "50.0", "0.0", "100.0"]
    assert not any("beats" in row[1] for row in rows)


def test_the_best_method_on_noise_is_said_not_to_beat_majority(page):
    assert page("noise").table("Which method is best?")[1][1].endswith("not shown to beat Majority")
    assert "not shown to beat Majority" not in page("good").text


def test_majority_is_the_baseline_even_where_it_is_not_listed(stored, page):
    row, (header, ridge, pamr, _) = summary_row(stored, "good", "test_error"), page("good").table(FINDINGS)
    assert header == ["Method", "Error (%)", *(f"Error in “{name}” (%)" for name in ODD)]
    assert ridge[1].startswith(
        "{:.1f} ({:.1f} to {:.1f}) beats Majority, p".format(*100 * row[["mean", "low", "high"]])
    )
    assert "beats Majority" in pamr[1]
    assert not any(page("good").verdicts.values())
    assert "priors" not in page("good").text


def test_several_data_sets_each_say_whether_majority_was_beaten(page):
    assert page("several").verdicts["Majority beaten in error: 2 of 3"]
    assert is_in_order(page("several").text, "good: Yes, in the error.", "noise: No method was", "three: Yes")


def test_with_unequal_classes_the_auc_and_the_balanced_error_lead_without_being_asked(stored, page):
    header, ridge, majority = page("rare").table(FINDINGS)
    assert header[1:4] == ["AUC", "Balanced error (%)", "Error (%)"]
    assert majority[1:4] == ["0.50", "50.0", "16.7"]
    own = predictions(stored, "rare")
    folds = own.groupby(["replicate", "fold"])
    auc = np.mean([metrics.roc_auc_score(fold["truth"] == "control", fold["score"]) for _, fold in folds])
    assert ridge[1].startswith(f"{auc:.2f} (")
    assert ridge[2].startswith(f"{100 * (1 - metrics.balanced_accuracy_score(own['truth'], own['predicted'])):.1f} (")
    assert "priors: equal" in page("rare").text


def test_a_classifier_that_ranks_well_but_misses_the_rare_class_is_not_called_useless(stored, page):
    assert summary_row(stored, "ranked", "auc", "Timid")["p_majority"] < 0.001
    assert summary_row(stored, "ranked", "test_error", "Timid")["p_majority"] > 0.05
    assert "Yes, in the AUC; it was not shown for the balanced error or error." in page("ranked").text
    assert not page("ranked").verdicts["Majority beaten in AUC: 1 of 1"]
    assert page("ranked").verdicts["Majority beaten in balanced error: 0 of 1"]


def test_each_class_has_its_error_and_the_positive_one_is_named(stored, page):
    wrong = predictions(stored, "rare").eval("wrong = truth != predicted").groupby("truth")["wrong"].mean()
    assert wrong["control"] == pytest.approx(1 - mean(stored, "rare", "sensitivity"))
    header, ridge, _ = page("rare").table(FINDINGS)
    for name, share in wrong.items():
        assert re.fullmatch(rf"{100 * share:.1f} \(.* to .*\)", ridge[header.index(f"Error in “{name}” (%)")])
    names = "The positive class is “control”", "Sensitivity for control", "True positives for “control”"
    assert is_in_order(page("rare").text, *names)


def test_a_batch_that_explains_the_label_is_named_and_harmless_columns_are_not(stored, page):
    text = page("batch").text
    assert text.count("alone predicts") == 1
    assert "The column “batch” alone predicts the label at least as well as the genes do." in text
    assert f"error is {4 / 60:.1%}, against {mean(stored, 'batch', 'test_error'):.1%} for Ridge-LOO" in text
    assert any(is_bad and "about the data" in verdict for verdict, is_bad in page("batch").verdicts.items())
    assert "alone predicts" not in page("good").text


def test_a_method_that_mostly_failed_is_not_tested_and_shows_its_count(stored, page):
    failed = read_csv(stored.results / "failing" / "failures.csv")["count"].sum()
    assert 3 <= failed < 6
    row = page("failing").table(FINDINGS)[2]
    assert row[0] == f"Flaky {failed} of 6 failed"
    assert row[1].endswith("no test")
    assert page("failing").verdicts[f"{failed} fits failed"]


@pytest.mark.parametrize(
    ("scenario", "warning"),
    [
        ("good", "the intervals are widened"),
        ("good", "shows only the effect of splitting"),
        ("good", "with no correction for the number of tests"),
        ("good", "Nadeau and Bengio"),
        ("good", "If every method is wrong, check the sample's label"),
        ("good", "are no test of a gene"),
        ("good", "A slope below 1 means that the method is too sure"),
        ("good", "only the noise of splitting"),
        ("later", "rest on the size of the test cohort alone"),
        ("later", "McNemar"),
        ("later", "does not apply, as each method is fitted once"),
        ("later", "their predictions ignore the sample: Majority"),
        ("one_out", "No fit was tested on samples of both classes"),
        ("failing", "There are none, as no method gives probabilities"),
        ("idle", "GLS-LOO – no test"),
        ("idle", "GLS-Zero did not apply in 1 setting"),
        ("alone", "Its positive class is “control”"),
        ("wide", "At most the first 40 data sets and 12 methods"),
    ],
)
def test_each_caution_is_on_the_page(page, scenario, warning):
    assert warning in page(scenario).text


def test_the_notes_on_reading_are_shown_and_the_assumptions_are_stated_once(stored, page):
    both = page("good", "batch").text
    assert all(note in both for note in read_csv(stored.results / "good" / "datasets.csv")["notes"].item().split("; "))
    assert both.count("Samples are taken to be independent unless groups says otherwise") == 1
    assert both.count("Every column that was kept is taken to be a feature") == 1


def rivals(y, wrong, groups=None, **columns):
    """With five folds that keep the groups together."""
    groups = np.arange(len(y)) if groups is None else groups
    samples, texts = list(map(str, range(len(y)))), {name: list(map(str, x)) for name, x in columns.items()}
    tested = pd.DataFrame({"replicate": 1, "fold": groups % 5, "sample": samples, "wrong": wrong})
    sheet = Sheet(samples, y, np.zeros(len(y), bool), groups, texts)
    return rival_columns(sheet, tested, 1 - np.bincount(y).max() / len(y))


def test_a_measurement_has_the_error_of_a_cross_validated_stump():
    y, fold = np.arange(60) // 30, np.arange(60) % 5
    x = np.random.default_rng(1).normal(size=60) + 3 * y
    stumps = [DecisionTreeClassifier(max_depth=1).fit(x[fold != k, None], y[fold != k]) for k in range(5)]
    error = np.mean([stumps[k].predict(x[i].reshape(1, 1)).item() != y[i] for i, k in enumerate(fold)])
    assert rivals(y, np.arange(60) < 6, rin=x) == {"rin": pytest.approx(error, abs=1.01 / 60)}


def test_columns_of_other_forms_are_found():
    y = np.arange(60) // 20
    columns = {"plate": np.arange(60) // 5 * 7 % 12, "dose": y + np.linspace(0, 0.5, 60)}
    assert rivals(y, np.arange(60) < 3, **columns).keys() == columns.keys()
    y = np.arange(20) % 2
    assert rivals(y, False, size=[f"{i}.5" if ill else "NA" for i, ill in enumerate(y)]) == {"size": 0}


def test_identifiers_and_a_weaker_column_are_left_alone():
    y, patient = np.arange(60) // 30, np.arange(60) // 3
    names = {"name": [f"s{i}" for i in range(60)], "number": range(1001, 1061), "accession": np.arange(60) ** 2}
    assert not rivals(y, np.arange(60) % 2, **names)
    assert not rivals(y, np.arange(60) % 2, patient, donor=[f"d{number}" for number in patient])
    weak = np.where(np.arange(60) % 6 == 0, 1 - y, y)
    assert not rivals(y, False, weak=weak)
    assert rivals(y, np.arange(60) % 7 == 0, weak=weak)


def test_noise_columns_seldom_pass_even_against_genes_that_are_noise():
    rng, y = np.random.default_rng(2), np.arange(40) % 2

    def noise():
        return {"a": rng.integers(2, size=40), "b": rng.integers(9, size=40), "c": rng.normal(size=40)}

    assert sum(bool(rivals(y, rng.random(40) < 0.5, **noise())) for _ in range(100)) <= 3


def test_test_samples_unlike_the_training_ones_are_counted_and_cannot_be_missed(stored, page):
    flagged, shifted = read_csv(stored.results / "shifted" / "samples.csv")["flag"].count(), page("shifted")
    assert flagged > 50
    warning = "Warning about good: " + read_csv(stored.results / "shifted" / "datasets.csv")["warnings"].item()
    unlike = f"{flagged} of 60 test samples are unlike the training samples."
    assert is_in_order(shifted.text, warning, unlike, FINDINGS, "and were tested too")
    assert shifted.verdicts["2 warnings about the data"]
    assert len(words(page("shifted", "batch", "failing", "ranked").source.partition("<svg")[0]).split()) < 80
    assert "unlike" not in page("later").text


@pytest.mark.parametrize("decimals", [0, 8])
def test_roc_curves_are_scikit_learns_with_ties_or_without(decimals):
    rng = np.random.default_rng(0)
    y = rng.permutation(103) < 40
    scores = (rng.normal(size=103) + y).round(decimals)
    false, true, _ = metrics.roc_curve(y, scores)
    assert roc_curve(y, scores) == pytest.approx(np.interp(FALSE_POSITIVE_RATES, false, true))


def test_a_roc_curve_compares_only_samples_of_one_fold(stored):
    folds = predictions(stored, "good").groupby(["replicate", "fold"])
    area = np.mean([metrics.roc_auc_score(own["truth"] == "=yes", own["score"]) for _, own in folds])
    curve = section(stored, "good").diagnostics[0].roc_curves["Ridge-LOO"]
    assert np.trapezoid(curve, FALSE_POSITIVE_RATES) == pytest.approx(area, abs=0.006)
    assert mean(stored, "good", "auc") == pytest.approx(area)
    # The page's curve has its origin at the bottom, where SVG counts 100.
    points = section(stored, "rare").roc_curves(0, ["Ridge-LOO", "Majority"])[1].points.split()
    assert (points[0], points[51], points[-1]) == ("0.0,100.0", "50.0,50.0", "100.0,0.0")


@pytest.mark.parametrize(("slope", "intercept", "scale"), [(1, 0, 2), (0.2, -1, 6), (-1, 2, 1), (30, 0, 0.05)])
def test_calibration_is_scikit_learns(slope, intercept, scale):
    rng = np.random.default_rng(3)
    log_odds = scale * rng.normal(size=300)
    y, probabilities = rng.logistic(size=300) < intercept + slope * log_odds, 1 / (1 + np.exp(-log_odds))
    found = calibration(y, probabilities, 7)
    fit = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-12).fit(log_odds[:, None], y)
    assert found.slope == pytest.approx(fit.coef_.item(), rel=1e-5)
    best = minimize_scalar(lambda shift: np.logaddexp(0, np.where(y, -1, 1) * (log_odds + shift)).sum())
    assert found.intercept == pytest.approx(best.x, abs=1e-5)
    expected = calibration_curve(y, probabilities, n_bins=7, strategy="quantile")
    assert np.array([found.observed, found.predicted]) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("probabilities", [[0, 0.2, 0.7, 1], [0.5] * 4, [0.1, 0.5, 0.5, 0.9], [1, 0.8, 0.3, 0]])
def test_separated_classes_have_no_slope(probabilities):
    assert np.isnan(calibration(np.array([False, False, True, True]), np.array(probabilities), 3).slope)


@needs_r
def test_the_calibration_intercept_is_that_of_glm_with_an_offset(tmp_path):
    # The probabilities are too sure and centred far from ½, so the intercept of the joint fit has the other sign.
    rng = np.random.default_rng(0)
    log_odds = 3 * rng.normal(size=400) - 4
    y = rng.logistic(size=400) < -0.5 + 0.3 * log_odds
    np.savetxt(tmp_path / "d.txt", np.column_stack([y, log_odds]))
    fits = "coef(glm(V1 ~ offset(V2), binomial, d)), coef(glm(V1 ~ V2, binomial, d))"
    code = f'd <- read.table("d.txt"); cat({fits})'
    printed = subprocess.run(["Rscript", "-e", code], cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    intercept, joint_intercept, slope = map(float, printed.split())
    found = calibration(y, 1 / (1 + np.exp(-log_odds)), 5)
    assert (found.intercept, found.slope) == pytest.approx((intercept, slope), rel=1e-5)
    assert joint_intercept < 0 < intercept


def test_constant_probabilities_have_an_intercept_and_one_class_has_none():
    assert calibration(np.arange(4) < 3, np.full(4, 0.5), 3).intercept == pytest.approx(np.log(3))
    assert np.isnan(calibration(np.ones(4, bool), np.linspace(0.1, 0.9, 4), 3).intercept)


def test_only_probabilities_are_calibrated(stored):
    found, own = section(stored, "noise").diagnostics[0].calibrations, predictions(stored, "noise", "PAMR")
    assert "GLS-Zero" not in found
    assert found["PAMR"].mean_probability == pytest.approx(own["score"].mean())


def test_confusions_hard_samples_and_genes_follow_from_the_predictions(stored, page):
    own, several = predictions(stored, "several").query("dataset == 'good'"), page("several")
    counts = [[int(entry.split()[0]) for entry in row[1:]] for row in several.table("Confusion table")[2:4]]
    assert counts == metrics.confusion_matrix(own["truth"], own["predicted"], labels=ODD).tolist()
    shares = own.eval("wrong = truth != predicted").groupby("sample")["wrong"].mean()
    header, *samples = several.table("Samples most often")
    assert header[2:] == ["Ridge-LOO"]
    assert [shares[row[0]] for row in samples] == sorted(shares[shares > 0], reverse=True)[:10]
    genes = several.table("Leading genes")[2:12]
    features = read_csv(stored.results / "several" / "features.csv").query("dataset == 'good'")
    assert [row[0] for row in genes] == features.sort_values("coefficient", key=abs)["feature"].tolist()[:-11:-1]
    assert {(row[1], row[2][0]) for row in genes} == {(ODD[0], "-"), (ODD[1], "+")}
    assert several.text.count("ROC curves") == 2  # The data set with three classes has none.


def test_the_comparison_has_the_numbers_of_the_file(stored, page):
    row = read_csv(stored.results / "good" / "differences.csv").query("metric == 'test_error'").iloc[0]
    _, best, *others = page("good").table("Which method is best?")[1]
    sign = 1 if best.startswith(row["versus"]) else -1
    shown = [float(number.replace("−", "-")) for number in re.findall(r"−?\d+\.\d+", " ".join(others))]
    assert shown == pytest.approx(100 * np.array([sign * row["mean"], *sorted(sign * row[["low", "high"]])]), abs=0.051)


def test_a_target_on_real_data_says_what_replicates_can_do(stored):
    splits, cohort = overview(stored, "good", "later").closing_lines(set(stored.results.glob("*/*")))
    assert "only the noise of splitting" in splits
    assert "does not apply" in cohort
    assert "replicates:" not in cohort


def test_the_order_of_a_section_and_its_names_as_text(page):
    good = page("good")
    assert is_in_order(good.text, FINDINGS, "The figure", "Which method", "ROC curves", "Slope", "The design")
    assert all(name in good.text for name in [*GENES[:3], *ODD])
    assert "'=" not in good.text
    assert not {"b", "i", "script"} & set(good.tags)
