"""In every layout of a table, each number stands under its own cell and method."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from stored import Stored
from workspace import MODEL, study
from written_tables import compiled, needs_latex

from pclda.errors import InputError
from pclda.pipeline.trial_run import check_presentation
from pclda.report.tables.latex import latex_file
from pclda.report.tables.means import joint_table
from pclda.report.text import plain
from pclda.report.units import Unit
from pclda.results.loading import read_csv
from pclda.results.medians import median_standard_error
from pclda.study.metrics.registry import METRICS

DESIGN = {"n": [20, 30], "p": [10, 40], "eta": [2, 8]}
METHODS = ["PCLDA", "GLS-LOO", "Bayes"]
GAUSSIAN = {"use": "gaussian", "n": 20, "p": 10}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    one = {"methods": ["PCLDA"]}
    scenarios = {
        "design": {"model": MODEL | DESIGN, "methods": METHODS, "metrics": ["auc"]},
        "tied": one | {"model": MODEL | {"n": [20, 30], "gamma": [0.5, 2], "p": "=n / gamma"}},
        "two_formulas": one | {"model": [MODEL | {"n": [20, 30], "p": f"={k} * n"} for k in (2, 3)]},
        "swept": {"model": MODEL | {"n": [20, 30]}, "methods": ["Path", "PCLDA"]},
        "single": {"model": MODEL, "methods": ["Path", "PCLDA"], "table": {"metrics": ["Right", "auc"]}},
        "union": {"model": [MODEL | {"eta": [2, 8]}, GAUSSIAN], "methods": ["Bayes"]},
        "sparse": {
            "model": GAUSSIAN | {"n": [20, 30], "nonzero": [2, 5]},
            "methods": ["Bayes"],
            "metrics": ["selected_true"],
        },
        "eta": one | {"model": MODEL | {"eta": [2, 8]}, "draws": "common"},
        "p": one | {"model": MODEL | {"p": [10, 20]}},
    }
    config = {
        "replicates": 4,
        "labels": {"gamma": "$n/p$", "alpha": r"$\lambda$", "auc": "AUC"},
        "methods": {"Path": {"base": "Ridge-LOO", "sweep": {"alpha": [1, 10, 100]}, "label": "Ridge path"}},
        "metrics": {"right": {"scorer": "accuracy", "share": True}},
    }
    return Stored(tmp_path_factory.mktemp("layouts"), config | {"scenarios": scenarios})


def risks(stored, scenario, *keys):
    return read_csv(stored.results / scenario / "replicates.csv").groupby(list(keys), dropna=False)["risk"]


def read(stored, scenario, **keys):
    """Return the header, the rows of the first metric, and the note, as plain text."""
    (table,) = stored.view(scenario, keys).tables()
    return list(map(plain, table.header)), [list(map(plain, row)) for row in table.groups[0].rows], plain(table.note)


def test_by_default_each_key_has_a_column_and_medians_have_quartiles(stored):
    header, rows, note = read(stored, "design", center="median")
    assert header == ["n", "p", "η", *METHODS]
    assert len(rows) == 8
    for *keys, _, entry, _ in rows:
        values = risks(stored, "design", *DESIGN, "method").get_group((*map(int, keys), "GLS-LOO"))
        assert entry == "{:.3f} ({:.3f}, {:.3f})".format(*np.quantile(values, [0.5, 0.25, 0.75]))
    assert "median (quartiles)" in note


@pytest.mark.parametrize("key", DESIGN)
def test_columns_puts_a_key_across_the_top_and_the_methods_down_the_side(stored, key):
    header, rows, note = read(stored, "design", columns=key, center="median", spread="se", digits=5)
    others = [other for other in DESIGN if other != key]
    names = [name.replace("eta", "η") for name in (*others, key)]
    assert header == [*names[:2], "Method", *(f"{names[2]} = {value}" for value in DESIGN[key])]
    expected, groups = [], risks(stored, "design", *others, "method", key)
    for row in product(*(DESIGN[other] for other in others), METHODS):
        values = [groups.get_group((*row, value)).tolist() for value in DESIGN[key]]
        expected.append([*map(str, row), *(f"{np.median(v):.5f} ({median_standard_error(v):.5f})" for v in values)])
    assert rows == expected
    assert "median (standard error)" in note


def test_columns_takes_a_parameter_and_repeats_a_method_that_lacks_it(stored):
    header, rows, note = read(stored, "swept", columns="alpha", spread="none")
    assert header == ["n", "Method", *(rf"$\lambda$ = {alpha}" for alpha in (1, 10, 100))]
    means = risks(stored, "swept", "n", "method", "alpha").mean().map("{:.3f}".format)
    assert rows[2:] == [["30", "Ridge path", *means[30, "Path"]], ["30", "PCLDA", *[*means[30, "PCLDA"]] * 3]]
    assert "same entry in every column" in note


def test_a_cell_without_the_key_of_the_columns_keeps_its_number(stored):
    header, rows, _ = read(stored, "union", columns="eta", spread="none")
    assert header[-3:] == ["η = 2", "η = 8", "Without η"]
    first, second, third = risks(stored, "union", "eta").mean().map("{:.3f}".format)
    assert [row[-3:] for row in rows] == [[first, second, "–"], ["–", "–", third]]


def test_labels_rename_keys_parameters_and_metrics_and_the_note_has_the_formula(stored):
    header, _, note = read(stored, "tied")
    assert header == ["n", "$n/p$", "Exact risk"]
    assert "p = n / ($n/p$); 4 replicates" in note
    assert stored.view("tied").values_of("p") == [40, 10, 60, 15]
    header, rows, _ = read(stored, "single", percent=True)
    assert header == ["Method", "right (%)", "AUC"]
    assert [row[0] for row in rows] == [*(rf"Ridge path, $\lambda$ = {alpha}" for alpha in (1, 10, 100)), "PCLDA"]


def test_grids_that_differ_only_in_a_formula_are_told_apart(stored):
    means = risks(stored, "two_formulas", "n", "p").mean()
    expected = [[str(n), str(p), f"{mean:.3f}"] for (n, p), mean in means.items()]
    assert sorted(read(stored, "two_formulas", spread="none")[1]) == expected


def test_the_note_counts_the_true_features_only_beside_a_metric_of_selection(stored):
    assert "Their number is 2 (nonzero = 2), 5 (nonzero = 5)." in read(stored, "sparse")[2]
    assert "true features" not in read(stored, "union")[2]


@pytest.mark.parametrize(
    ("keys", "error"),
    [
        ({"columns": "eat"}, r"table.columns: 'eat' is not swept; did you mean 'eta'"),
        ({"columns": "p"}, r"table.columns: 'p' follows from a formula; choose from eta"),
        ({"center": "median", "spread": "sd"}, "table.spread: `sd` belongs to a mean"),
        ({"metrics": ["rsik"]}, r"table.metrics.*risk"),
    ],
)
def test_a_wrong_key_is_refused_with_its_line(work, keys, error):
    with pytest.raises(InputError, match=rf"study.yaml\D+\d+.*{error}"):
        check_presentation(work.settings(study(model={"eta": [2, 8], "p": "=5 * eta"}, table=keys)), "s")


def test_among_medians_a_metric_of_zeros_and_ones_keeps_its_share(stored):
    view = stored.view("design", {"center": "median"})
    view.scenario = replace(view.scenario, tabled=["finds_K"])
    view.estimates[0, "PCLDA", "finds_K"] = view.row(0, "PCLDA", "risk")._replace(mean=0.25, median=0, q1=0, q3=0.25)
    (group,) = view.tables()[0].groups
    assert (plain(group.heading), plain(group.rows[0][3])) == ("Share that finds K, mean over the replicates", "0.250")


def test_a_bold_mean_never_reads_as_a_plain_one(stored, monkeypatch):
    view = stored.view("single", {"percent": True, "digits": 1, "bold": "best", "spread": "none"})
    for method, mean in zip(view.methods, [0.54, 0.51, 2, 2], strict=True):
        view.estimates[0, method, "auc"] = view.row(0, method, "auc")._replace(mean=mean)
    monkeypatch.setattr("pclda.results.ranking.leaders", lambda *_: view.methods[:1])
    assert [plain(row[2]) for row in view.tables()[0].groups[0].rows[:2]] == ["0.54", "0.51"]


def test_a_joint_table_fills_in_the_keys_that_a_scenario_holds_fixed(stored):
    table = joint_table([stored.view("eta"), stored.view("p")])
    assert table.header[:2] == ["η", "p"]
    keys = [row[:2] for group in table.groups for row in group.rows]
    assert keys == [["2", "40"], ["8", "40"], ["8", "10"], ["8", "20"]]
    assert "share their random draws" in plain(table.note)
    assert "share their random draws" not in read(stored, "p")[2]


def test_latex_spans_a_swept_method_and_marks_warnings(stored):
    view = stored.view("swept")
    view.estimates[0, "PCLDA", "risk"] = view.row(0, "PCLDA", "risk")._replace(warned=3, failed=1)
    source = latex_file(view.tables(), 20, True)
    assert source.count("Ridge path") == source.count(r"\multicolumn{3}{c}{Ridge path}") == 1
    assert r"\rlap{$^{\ddagger\dagger}$}" in source
    assert r"$^{\dagger}$3 fits warned." in source


@needs_latex
def test_every_layout_fits_into_one_column_of_a_two_column_article(stored, tmp_path):
    views = [*map(stored.view, stored.plan.study.scenarios), stored.view("design", {"columns": "n", "bold": "best"})]
    tables = [table for view in views for table in view.tables()]
    assert "Overfull" not in compiled(tables, tmp_path, options="twocolumn", inches=3.17)


@pytest.mark.parametrize("odd", [4.2e-4, 4.2e-12, -4.2e-7, 4.2e15])
def test_one_odd_value_does_not_cut_the_table(stored, odd):
    view = stored.view("design")
    for method in view.methods:
        view.estimates[0, method, "risk"] = view.row(0, method, "risk")._replace(mean=odd, sd=abs(odd) / 2)
    assert latex_file(view.tables(), 3.8, False).count(r"\toprule") == 1
    assert float(view.tables()[0].groups[0].rows[0][3][0]) == odd


def test_values_that_are_all_small_keep_their_decimals():
    small, usual = (Unit(METRICS["excess_risk"], False, None, True, typical=size) for size in (3e-4, 0.1))
    assert [small.write(4.2e-4), small.write(1.3e-4, 4.2e-4), small.write(4.2e-5)] == ["0.00042", "0.00013", "4.2e-5"]
    assert [usual.write(0.0042), usual.write(4.2e-4), usual.write(0)] == ["0.0042", "4.2e-4", "0.000"]
    assert usual.write_range([3.9e-7, 4.4e-7], 4.2e-7) == "3.9e-7, 4.4e-7"
