"""A factorial design keeps its shape in the figure and the table, and every number stays with its cell."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from stored import Stored
from test_figures import COLUMN, drawn, rows, words
from test_latex import compiled, needs_latex
from workspace import MODEL, study

from pclda.errors import InputError
from pclda.report.figures.plot_keys import check_looks
from pclda.report.tables.latex import latex_file
from pclda.report.tables.means import joint_table, scenario_tables
from pclda.report.text import Bold, spans
from pclda.report.units import Unit
from pclda.study.metrics.registry import METRICS

DESIGN = {"n": [30, 20], "p": [10, 40], "K": [1, 2], "eta": [2, 8]}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("factorial")
    (folder / "theirs.csv").write_text("eta,method,metric,mean,se,replicates\n2,PCLDA,excess_risk,0.05,0.01,50\n")
    risk, methods = {"metrics": ["risk"]}, ["PCLDA", "GLS-LOO", "Bayes"]
    scenarios = {
        "design": {"model": MODEL | DESIGN, "methods": methods, "plot": risk, "metrics": ["auc"]},
        "union": {"model": [MODEL | {"eta": [2, 8]}, {"use": "gaussian", "n": 30, "p": 20}], "methods": methods[1:]},
        "eta": {"model": MODEL | {"eta": [2, 8]}, "methods": ["PCLDA"], "published": "theirs.csv", "draws": "common"},
        "p": {"model": MODEL | {"p": [10, 20]}, "methods": ["PCLDA"]},
    }
    return Stored(folder, {"replicates": 4, "scenarios": scenarios})


def grid(figure):
    """Each panel by its row and column."""
    return {(axes.get_subplotspec().rowspan[0], axes.get_subplotspec().colspan[0]): axes for axes in figure.axes}


def test_two_by_two_by_two_panels_stand_in_two_rows_of_four(stored):
    titles = {place: axes.get_title() for place, axes in grid(drawn(stored.view("design"))).items()}
    settings = [f"p = {p}, K = {K}, η = {eta}" for p, K, eta in product([10, 40], [1, 2], [2, 8])]
    assert titles == dict(zip(product(range(2), range(4)), settings, strict=True))


@pytest.mark.parametrize(
    ("keys", "down", "across"),
    [
        ({"x": "p", "rows": "eta", "columns": "n"}, ["K", "eta"], ["n"]),
        ({"columns": "n"}, ["K", "eta"], ["n"]),
        ({"x": "p", "rows": "eta"}, ["eta"], ["n", "K"]),
    ],
)
def test_rows_and_columns_put_each_cell_in_its_place(stored, keys, down, across):
    panels, means = grid(drawn(stored.view("design", **keys))), rows(stored, "design", "metric == 'risk'")
    assert len(panels) == 8
    for (row, column), axes in panels.items():
        values = [*list(product(*map(DESIGN.get, down)))[row], *list(product(*map(DESIGN.get, across)))[column]]
        cells = " and ".join(f"{key} == {value}" for key, value in zip(down + across, values, strict=True))
        expected = means.query(f"method == 'PCLDA' and {cells}")[["p", "mean"]]
        assert axes.containers[0][0].get_xydata().tolist() == expected.to_numpy().tolist()


def test_a_nested_loop_has_every_cell_above_its_values(stored):
    figure = drawn(stored.view("design", kind="nested_loop", x="p", **COLUMN))
    (axes,), keys = figure.axes, ["n", "K", "eta", "p"]
    expected = rows(stored, "design", "metric == 'risk' and method == 'GLS-LOO'").sort_values(keys)
    assert list(axes.containers[1][0].get_ydata()) == list(expected["mean"])
    assert words(axes.texts) == ["n: 20, 30", "K: 1, 2", "η: 2, 8", "p: 10, 40"]
    ladder = [line for line in axes.lines if not line.get_clip_on()]
    for key, line in zip(keys, ladder, strict=True):
        heights = line.get_ydata()[::2]
        assert list(heights > heights.min()) == list(expected[key] == max(DESIGN[key]))
    assert ladder[-1].get_window_extent().y0 > figure.legends[0].get_window_extent().y1


def test_a_union_of_grids_loses_no_cell_in_a_loop_or_a_grid(stored):
    expected = sorted(rows(stored, "union", "metric == 'risk' and method == 'GLS-LOO'")["mean"])
    (axes,) = [a for a in drawn(stored.view("union", kind="nested_loop")).axes if a.get_ylabel() == "Exact risk"]
    assert sorted(axes.containers[0][0].get_ydata()) == expected
    panels = [a for a in drawn(stored.view("union", columns="eta")).axes if a.get_xlabel() == "Exact risk"]
    assert sorted(np.concatenate([a.containers[0][0].get_xdata() for a in panels])) == expected


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"plot": {"rows": "etta"}}, "plot.rows: 'etta' is not swept.*eta"),
        ({"plot": {"columns": "K"}}, "plot.columns: 'K' is not swept"),
        ({"plot": {"columns": "alpha"}}, "plot.columns: 'alpha' is a method's parameter"),
        ({"plot": {"x": "p", "columns": "p"}}, "plot.columns: 'p' is on the x axis"),
        ({"plot": {"rows": "p", "columns": "p"}}, "plot.rows: 'p' is both"),
        ({"plot": {"columns": "eta"}}, "plot.columns: 'eta' has 13 values"),
        ({"plot": {"kind": "gap", "rows": "p"}}, "plot.rows: `kind: gap` lays out"),
        ({"plot": {"kind": "nested_loop", "rows": "eta", "columns": "p"}}, "plot.kind: `nested_loop` needs a swept"),
        ({"plot": {"kind": "nested_loop", "x": "alpha"}}, "plot.kind: .* innermost"),
        ({"plot": {"kind": "nested_loop", "xscale": "log"}}, "plot.kind: .* no axis for `xscale`"),
        ({"table": {"center": "median", "spread": "se"}}, "table.spread: `se` belongs to a mean"),
        ({"plot": {"kind": "nested_loop", "columns": "p"}, "table": {"center": "median", "spread": "none"}}, None),
    ],
)
def test_a_wrong_key_is_refused_before_the_run(work, keys, message):
    path = {"Path": {"base": "Ridge-LOO", "sweep": {"alpha": [1, 10]}}}
    settings = work.settings(study(["Path"], {"p": [10, 20], "eta": list(range(1, 14))}, path, **keys))
    if message is None:
        check_looks(settings.scenarios["s"], settings.file)
        return
    with pytest.raises(InputError, match=rf"line \d+: scenarios.s.{message}"):
        check_looks(settings.scenarios["s"], settings.file)


def test_a_table_has_a_column_for_each_key_and_medians_with_quartiles(stored):
    (table,) = scenario_tables(stored.view("design", {"center": "median", "bold": "best"}))
    assert table.header[: table.word_columns] == ["n", "p", "K", "η"]
    assert [group.heading for group in table.groups] == ["Exact risk", "Area under the ROC curve"]
    replicates = rows(stored, "design", "method == 'GLS-LOO'", "replicates").groupby(list(DESIGN))["risk"]
    for *keys, _, entry, bayes in table.groups[0].rows:
        quartiles = np.quantile(replicates.get_group(tuple(map(int, keys))), [0.5, 0.25, 0.75])
        assert "".join(getattr(span, "text", span) for span in entry) == "{:.3f} ({:.3f}, {:.3f})".format(*quartiles)
        assert not isinstance(bayes[0], Bold)
    assert "median (quartiles)" in "".join(table.note)


def test_among_medians_a_metric_of_zeros_and_ones_keeps_its_share(stored):
    view = stored.view("design", {"center": "median"})
    view.scenario = replace(view.scenario, tabled=["finds_K"])
    view.estimates[0, "PCLDA", "finds_K"] = view.row(0, "PCLDA", "risk")._replace(mean=0.25, median=0, q1=0, q3=0.25)
    (group,) = scenario_tables(view)[0].groups
    assert ("".join(group.heading), group.rows[0][4]) == ("Share that finds K, mean over the replicates", ("0.250",))


def test_a_joint_table_fills_in_the_keys_that_a_scenario_holds_fixed(stored):
    table = joint_table([stored.view("eta"), stored.view("p")])
    assert table.header[:2] == ["η", "p"]
    keys = [row[:2] for group in table.groups for row in group.rows]
    assert keys == [["2", "40"], ["8", "40"], ["8", "10"], ["8", "20"]]
    assert "share their random draws" in "".join(spans(table.note))
    assert "share their random draws" not in "".join(spans(scenario_tables(stored.view("p"))[0].note))


def test_a_users_published_table_gets_its_marks_whatever_its_metric(stored):
    figure = drawn(stored.view("eta"))
    (axes,) = [axes for axes in figure.axes if axes.get_ylabel() == "Excess risk"]
    mark, _, (bar,) = axes.containers[1]
    assert mark.get_xydata().tolist() == [[2, 0.05]]
    assert bar.get_segments()[0][:, 1] == pytest.approx([0.03, 0.07])
    assert words(figure.legends[0].texts) == ["PCLDA", "Published"]


@needs_latex
@pytest.mark.parametrize("odd", [4.2e-4, 4.2e-12, -4.2e-7, 4.2e15])
def test_one_odd_value_leaves_the_table_as_wide_as_it_was(stored, tmp_path, odd):
    def shape(view):
        source = latex_file(scenario_tables(view), 3.6, False)
        return source.count(r"\toprule"), source.count(r"\begin{tabular}")

    view = stored.view("design")
    for method in view.methods:
        view.estimates[0, method, "risk"] = view.row(0, method, "risk")._replace(mean=odd, sd=abs(odd) / 2)
    assert shape(view) == shape(stored.view("design")) == (1, 1)
    assert float(scenario_tables(view)[0].groups[0].rows[0][4][0]) == odd
    assert "Overfull" not in compiled(scenario_tables(view), tmp_path)


def test_values_that_are_all_small_keep_their_decimals():
    small, usual = (Unit(METRICS["excess_risk"], False, None, True, typical=size) for size in (3e-4, 0.1))
    assert [small.write(4.2e-4), small.write(1.3e-4, 4.2e-4), small.write(4.2e-5)] == ["0.00042", "0.00013", "4.2e-5"]
    assert [usual.write(0.0042), usual.write(4.2e-4), usual.write(0)] == ["0.0042", "4.2e-4", "0.000"]
    assert usual.write_range([3.9e-7, 4.4e-7], 4.2e-7) == "3.9e-7, 4.4e-7"
