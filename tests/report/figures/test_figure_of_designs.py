"""A factorial design keeps its shape in the figure, and every number stays with its cell."""

import re
from itertools import product

import numpy as np
import pytest
from drawing import COLUMN, caption, drawn, rows, words
from stored import Stored
from workspace import MODEL

from pclda.errors import InputError

DESIGN = {"n": [30, 20], "p": [10, 40], "K": [1, 2], "eta": [2, 8]}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("factorial")
    (folder / "theirs.csv").write_text("eta,method,metric,mean,se,replicates\n2,PCLDA,excess_risk,0.05,0.01,50\n")
    risk, methods = {"metrics": ["risk"]}, ["PCLDA", "GLS-LOO", "Bayes"]
    scenarios = {
        "design": {"model": MODEL | DESIGN, "methods": methods, "plot": risk},
        "union": {"model": [MODEL | {"eta": [2, 8]}, {"use": "gaussian", "n": 30, "p": 20}], "methods": methods[1:]},
        "eta": {"model": MODEL | {"eta": [2, 8]}, "methods": ["PCLDA"], "published": "theirs.csv", "draws": "common"},
        "alone": {"model": MODEL | DESIGN | {"K": 2}, "methods": ["PCLDA"]},
    }
    return Stored(folder, {"replicates": 3, "scenarios": scenarios})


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


def test_a_users_published_table_gets_its_marks_whatever_its_metric(stored):
    figure = drawn(stored.view("eta"))
    (axes,) = [axes for axes in figure.axes if axes.get_ylabel() == "Excess risk"]
    mark, _, (bar,) = axes.containers[1]
    assert mark.get_xydata().tolist() == [[2, 0.05]]
    assert bar.get_segments()[0][:, 1] == pytest.approx([0.03, 0.07])
    assert words(figure.legends[0].texts) == ["PCLDA", "Published"]


def test_no_marker_is_cut_by_the_axes(stored):
    for axes in drawn(stored.view("design", height=6, captions=False, **COLUMN)).axes:
        for line, _, (bars,) in axes.containers:
            inside = axes.bbox.padded(-line.get_markersize() / 2 * axes.figure.dpi / 72)
            assert all(inside.contains(*at) for at in line.get_transform().transform(line.get_xydata()))
            assert all(axes.bbox.contains(*at) for at in bars.get_transform().transform(np.vstack(bars.get_segments())))


def test_advice_on_size_leaves_out_what_is_done_already(stored):
    with pytest.raises(InputError, match="no room") as refusal:
        drawn(stored.view("design", height=1, captions=False, **COLUMN))
    assert not re.search("captions|metrics", str(refusal.value))


def test_a_figure_of_a_set_width_stays_on_the_page(stored):
    figure = drawn(stored.view("design", width=3.3))
    assert len(figure.axes) == 8
    assert figure.get_figheight() <= 8.5
    assert [bool(axes.get_ylabel()) for axes in figure.axes[:2]] == [True, False]


def test_lines_put_each_cell_on_its_own_line_which_can_be_told_in_grey(stored):
    figure = drawn(stored.view("design", x="p", lines="n"))
    assert words(figure.legends[0].texts) == ["PCLDA", "GLS-LOO", "Bayes", "n = 20", "n = 30"]
    assert words(axes.title for axes in figure.axes) == [f"K = {K}, η = {eta}" for K, eta in product([1, 2], [2, 8])]
    lines = [container[0] for container in figure.axes[1].containers]
    for line, (method, n) in zip(lines, product(["PCLDA", "GLS-LOO", "Bayes"], [20, 30]), strict=True):
        means = rows(
            stored, "design", f"metric == 'risk' and method == '{method}' and n == {n} and K == 1 and eta == 8"
        )
        assert line.get_xydata().tolist() == means[["p", "mean"]].to_numpy().tolist()
    assert len({(line.get_marker(), line.get_fillstyle()) for line in lines}) == 6
    assert len({(line.get_marker(), line.get_linestyle()) for line in lines}) == 6


def test_a_single_method_has_a_line_for_each_value_of_the_second_key(stored):
    figure = drawn(stored.view("alone"))
    assert words(figure.legends[0].texts) == ["p = 10", "p = 40"]
    assert words(axes.title for axes in figure.axes) == ["η = 2", "η = 8"]
    assert caption(figure).startswith("PCLDA; ")
