"""The report on real data leads with Majority, each class's error, the sheet and unlike samples; then the curves."""

import numpy as np
import pandas as pd
import pytest
from pages import is_in_order, overview, page_of, plain
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier
from stored import Stored

from pclda.cohort.report.details import cohort_details
from pclda.cohort.report.findings import CohortFindings
from pclda.cohort.report.sheet import Sheet, rival_columns
from pclda.cohort.results.diagnostics import FALSE_POSITIVE_RATES, calibration, diagnose, roc_curve
from pclda.report.page.comparisons import difference_tables
from pclda.results.loading import read_csv

GENES = ["<b>$g$", "=1+1", "007", *(f"g{j}" for j in range(27))]
ODD = ["<i>no", "=yes"]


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
    cv, ridge = {"folds": 5, "replicates": 2}, {"methods": ["Ridge-LOO", "Majority"]}
    scenarios = {
        "batch": cv | ridge | {"datasets": ["batched"]},
        "good": cv | {"datasets": ["good"], "methods": ["Ridge-LOO", "PAMR"], "metrics": ["auc"], "target_mcse": 1e-3},
        "noise": {"datasets": ["noise"], "test": "other", "methods": ["Ridge-LOO", "PAMR", "GLS-Zero", "Majority"]},
        "ten": ridge | {"datasets": ["noise"], "folds": 10, "replicates": 2},
        "one_out": ridge | {"datasets": ["noise"], "folds": 30, "replicates": 1},
        "rare": cv | ridge | {"datasets": ["rare"], "metrics": ["sensitivity", "specificity"]},
        "shifted": ridge | {"datasets": ["good"], "test": "shifted"},
        "later": ridge | {"datasets": ["good"], "test": "later", "target_mcse": 0.01},
        "several": ridge | {"datasets": ["good", "noise", "three"], "replicates": 6},
    }
    return Stored(folder, {"datasets": datasets, "scenarios": scenarios})


def diagnostics(view):
    return dict(diagnose(view, view.every_cell))


def findings(stored, scenario):
    view = stored.view(scenario)
    return [plain(found.text) for found in CohortFindings(view, diagnostics(view)).all()]


def calls(stored, scenario, method="Ridge-LOO"):
    return read_csv(stored.results / scenario / "predictions.csv").query("method == @method")


def mean(stored, scenario, metric, method="Ridge-LOO"):
    summary = read_csv(stored.results / scenario / "summary.csv")
    return summary.query("method == @method and metric == @metric")["mean"].item()


@pytest.mark.parametrize("scenario", ["noise", "ten", "one_out"])
def test_on_noise_the_report_leads_with_majority_and_confirms_nothing(stored, scenario):
    said = findings(stored, scenario)
    assert said[0] == "No method was shown to beat Majority. Majority always says “no”, and errs on 50.00%."
    assert not any("confirms" in text or "did best" in text for text in said)
    rows = difference_tables(stored.view(scenario))[0][1].groups[0].rows
    assert {plain(row[2]) for row in rows if plain(row[1]) == "Majority"} <= {"–", "Majority"}


def test_majority_is_the_yardstick_even_where_it_is_not_listed(stored):
    ridge, pamr = (mean(stored, "good", "test_error", method) for method in ("Ridge-LOO", "PAMR"))
    assert findings(stored, "good")[0].startswith(f"Ridge-LOO ({ridge:.2%}) and PAMR ({pamr:.2%}) beat Majority")


def test_several_data_sets_say_where_majority_stands(stored):
    assert findings(stored, "several")[0].startswith(
        "Some method beat Majority in 2 of the 3 data sets: Ridge-LOO in 2. No method was shown to beat it in noise."
    )


def test_each_class_has_its_error_and_the_positive_one_is_named(stored):
    wrong = calls(stored, "rare").eval("wrong = truth != predicted").groupby("truth")["wrong"].mean()
    assert wrong["control"] == pytest.approx(1 - mean(stored, "rare", "sensitivity"))
    assert findings(stored, "rare")[-1] == (
        f"Ridge-LOO errs on {wrong['case']:.2%} of “case” and {wrong['control']:.2%} of “control”. "
        "The positive class is “control”."
    )
    text = page_of(stored, "rare").text
    assert "Sensitivity for control" in text
    assert "True positives for “control”" in text


def test_a_batch_that_explains_the_label_is_named_and_harmless_columns_are_not(stored):
    (alert,) = [text for text in findings(stored, "batch") if "column" in text]
    assert alert.startswith("The column “batch” alone predicts the label at least as well as the genes do.")
    assert f"errs on {4 / 60:.2%}, against {mean(stored, 'batch', 'test_error'):.2%} for Ridge-LOO" in alert
    assert not any("confirms" in text for text in findings(stored, "batch"))
    assert not any("column" in text for text in findings(stored, "good"))


def rivals(y, wrong, groups=None, **columns):
    """With five folds that keep the groups together."""
    groups = np.arange(len(y)) if groups is None else groups
    samples, texts = list(map(str, range(len(y)))), {name: list(map(str, x)) for name, x in columns.items()}
    tested = pd.DataFrame({"replicate": 1, "fold": groups % 5, "sample": samples, "wrong": wrong})
    sheet = Sheet(samples, y, np.zeros(len(y), bool), groups, texts)
    return {rival.column: rival.error for rival in rival_columns(sheet, tested, 1 - np.bincount(y).max() / len(y))}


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


def test_test_samples_unlike_the_training_ones_are_counted_beside_the_error(stored):
    flagged = read_csv(stored.results / "shifted" / "samples.csv")["flag"].count()
    assert flagged > 50
    assert findings(stored, "shifted")[1].startswith(f"{flagged} of 60 test samples are unlike the training samples.")
    assert not any("unlike" in text for text in findings(stored, "later"))


@pytest.mark.parametrize("decimals", [0, 8])
def test_roc_curves_are_scikit_learns_with_ties_or_without(decimals):
    rng = np.random.default_rng(0)
    y = rng.permutation(103) < 40
    scores = (rng.normal(size=103) + y).round(decimals)
    false, true, _ = metrics.roc_curve(y, scores)
    assert roc_curve(y, scores) == pytest.approx(np.interp(FALSE_POSITIVE_RATES, false, true))


def test_a_roc_curve_compares_only_samples_of_one_fold(stored):
    folds = calls(stored, "good").groupby(["replicate", "fold"])
    area = np.mean([metrics.roc_auc_score(own["truth"] == "=yes", own["score"]) for _, own in folds])
    curve = diagnostics(stored.view("good"))[0].curves["Ridge-LOO"]
    assert np.trapezoid(curve, FALSE_POSITIVE_RATES) == pytest.approx(area, abs=0.006)
    assert mean(stored, "good", "auc") == pytest.approx(area)
    assert "No fold has samples of both classes" in page_of(stored, "one_out").text
    # The page's curve has its origin at the bottom, where SVG counts 100.
    view = stored.view("rare")
    points = cohort_details(view, diagnostics(view))[0][0].charts[0].curves[1].points.split()
    assert (points[0], points[51], points[-1]) == ("0.0,100.0", "50.0,50.0", "100.0,0.0")


@pytest.mark.parametrize(("slope", "intercept", "scale"), [(1, 0, 2), (0.2, -1, 6), (-1, 2, 1), (30, 0, 0.05)])
def test_calibration_is_scikit_learns(slope, intercept, scale):
    rng = np.random.default_rng(3)
    log_odds = scale * rng.normal(size=300)
    y, probabilities = rng.logistic(size=300) < intercept + slope * log_odds, 1 / (1 + np.exp(-log_odds))
    found = calibration(y, probabilities, 7)
    fit = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-12).fit(log_odds[:, None], y)
    assert (found.slope, found.intercept) == pytest.approx((fit.coef_.item(), fit.intercept_.item()), rel=1e-5)
    expected = calibration_curve(y, probabilities, n_bins=7, strategy="quantile")
    assert np.array([found.observed, found.predicted]) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("probabilities", [[0, 0.2, 0.7, 1], [0.5] * 4, [0.1, 0.5, 0.5, 0.9], [1, 0.8, 0.3, 0]])
def test_separated_classes_have_no_slope(probabilities):
    assert np.isnan(calibration(np.array([False, False, True, True]), np.array(probabilities), 3).slope)


def test_only_probabilities_are_calibrated(stored):
    found, own = diagnostics(stored.view("noise"))[0].calibrations, calls(stored, "noise", "PAMR")
    assert "GLS-Zero" not in found
    assert found["PAMR"].mean_probability == pytest.approx(own["score"].mean())


def test_confusions_hard_samples_and_genes_follow_from_the_calls(stored):
    view, own = stored.view("several"), calls(stored, "several").query("dataset == 'good'")
    found = diagnostics(view)
    counts = [[found[0].confusions["Ridge-LOO"].get((a, b), 0) for b in ODD] for a in ODD]
    assert counts == metrics.confusion_matrix(own["truth"], own["predicted"], labels=ODD).tolist()
    shares = own.eval("wrong = truth != predicted").groupby("sample")["wrong"].mean()
    assert [shares[sample.name] for sample in found[0].hard_samples] == sorted(shares[shares > 0], reverse=True)[:10]
    details = cohort_details(view, found)[0]
    samples, genes = details[0].tables["Samples most often wrong"], details[0].tables["Leading genes"].groups[0].rows
    assert list(map(plain, samples.header[2:])) == ["Ridge-LOO"]
    assert "ignore the sample: Majority" in plain(samples.note)
    features = read_csv(stored.results / "several" / "features.csv").query("dataset == 'good'")
    assert [row[0] for row in genes] == features.sort_values("coefficient", key=abs)["feature"].tolist()[:-11:-1]
    assert {(row[1], row[2][0]) for row in genes} == {(ODD[0], "-"), (ODD[1], "+")}
    assert not details[2].charts


def test_the_paired_table_has_the_files_numbers(stored):
    row = read_csv(stored.results / "batch" / "differences.csv").query("metric == 'test_error'").iloc[0]
    assert list(map(plain, difference_tables(stored.view("batch"))[0][1].groups[0].rows[0][:5])) == [
        *("Ridge-LOO", "Majority", "Ridge-LOO"),
        *(f"{100 * row['mean']:+.2f}", f"{100 * row['low']:+.2f} to {100 * row['high']:+.2f}"),
    ]


def test_a_target_on_real_data_says_what_replicates_can_do(stored):
    splits, cohort = overview(stored, "good", "later").closing_lines(set(stored.results.glob("*/*")))
    assert "only the noise of splitting" in splits
    assert "does not apply" in cohort
    assert "replicates:" not in cohort


def test_the_order_of_the_page_and_its_names_as_text(stored):
    page = page_of(stored, "good")
    order = "What was found", "beat Majority", "Each class's error", "ROC curves", "Calibration curves", "Slope"
    assert is_in_order(page.text, *order, "Design", "Paired differences", "Nadeau and Bengio")
    assert all(name in page.text for name in [*GENES[:3], *ODD])
    assert "'=" not in page.text
    assert not {"b", "i", "script"} & set(page.tags)
    assert "McNemar" in page_of(stored, "later").text
