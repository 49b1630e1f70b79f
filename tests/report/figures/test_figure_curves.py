"""Theoretical curves are drawn where the theory puts them, on lines and on heat maps."""

from itertools import product

import numpy as np
import pytest
from drawing import caption, drawn, rows, words
from scipy.stats import norm
from stored import Stored
from workspace import MODEL

from pclda.theory import predicted_risk

FACTORS = {"K": 2, "eta": 8}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    tied = FACTORS | {"n": [20, 40], "gamma": [1, 4], "p": "=gamma * n", "sigma_A": 1}
    grid = MODEL | {"p": [10, 100, 1000], "eta": [2, 8]}
    heat = {"kind": "heatmap", "x": "p", "y": "eta"}
    scenarios = {
        "tied": (tied, ["PCLDA", "PCLDA-Khat"], {"x": "gamma", "lines": "n", "curves": ["predicted", "Gap", "Of n"]}),
        "xi": (MODEL | {"sigma_A": [0.5, 1, 2]}, ["PCLDA", "Scaled"], {"x": "xi", "curves": ["predicted", "Loading"]}),
        "tuned": (MODEL, ["Path", "PCLDA"], {"curves": ["predicted", "Floor"]}),
        "partly": (MODEL | {"n": [20, 40], "label_noise": [0, 0.2]}, ["PCLDA"], {"curves": ["predicted"]}),
        "alone": (MODEL | {"eta": [2, 8]}, ["PCLDA"], {"curves": ["Point", "Floor"]}),
        "one_cell": (MODEL, ["PCLDA", "PCLDA-Khat"], {"curves": ["predicted", "Floor"]}),
        "map": (grid, ["PCLDA", "Many"], heat | {"curves": ["Plane"]}),
        "versus": (grid, ["GLS-Plugin", "PCLDA"], heat | {"versus": "PCLDA", "curves": ["predicted"]}),
        "penalties": (grid | {"eta": 8}, ["Path", "PCLDA"], heat | {"y": "alpha", "versus": "PCLDA"}),
    }
    formulas = {
        "Gap": "=sqrt((gamma - 2) * (gamma - 3)) / 10",
        "Point": "=0.2 + sqrt(2 - eta)",
        "Of n": "=gamma / n",
        "Floor": "=Phi(-sqrt(eta) / 2)",
        "Loading": "=sigma_A / 10",
        "Plane": "=log(p) / log(10)",
    }
    config = {
        "replicates": 4,
        "labels": {"gamma": r"$\gamma$", "alpha": r"$\lambda$", "risk": "Error"},
        "methods": {
            "Path": {"base": "Ridge-LOO", "sweep": {"alpha": [100, 1]}},
            "Scaled": {"base": "Ridge-LOO", "params": {"alpha": "=2 * p"}},
            "Many": {"base": "PCLDA", "params": {"n_components": 15}},
        },
        "curves": {name: {"formula": formula} for name, formula in formulas.items()},
        "scenarios": {
            name: {"model": model, "methods": methods, "plot": plot}
            for name, (model, methods, plot) in scenarios.items()
        },
    }
    return Stored(tmp_path_factory.mktemp("curves"), config)


def curves(axes, name):
    return [artist for artist in axes.get_children() if artist.get_gid() == name]


def test_predictions_are_smooth_lines_and_their_means_are_points(stored):
    figure = drawn(stored.view("tied"))
    (axes,) = figure.axes
    means = [container[0] for container in axes.containers]
    assert [line.get_linestyle() == "None" for line in means] == [True, True, False, False]
    for line, points, n in zip(curves(axes, "predicted"), means[:2], [20, 40], strict=True):
        x, y = line.get_data()
        assert (len(x) > 30, line.get_marker(), line.get_color()) == (True, "None", points.get_color())
        expected = [predicted_risk("PCLDA", n=n, p=round(gamma * n), sigma_A=1, **FACTORS) for gamma in x[::8]]
        assert y[::8] == pytest.approx(expected)
    legend = ["PCLDA", "PCLDA-Khat (not predicted)", "n = 20", "n = 40", "Predicted", "Gap", "Of n"]
    assert words(figure.legends[0].texts) == legend
    assert (axes.get_xlabel(), axes.get_ylabel()) == (r"$\gamma$", "Error")
    assert r"p = $\gamma$ × n" in caption(figure)


def test_a_curve_has_gaps_and_is_repeated_only_if_it_depends_on_the_lines(stored):
    (axes,) = drawn(stored.view("tied")).axes
    ((x, y),) = [line.get_data() for line in curves(axes, "Gap")]
    assert list(np.isnan(y)) == list((x > 2) & (x < 3))
    for line, n in zip(curves(axes, "Of n"), [20, 40], strict=True):
        assert line.get_ydata() == pytest.approx(line.get_xdata() / n)


def test_a_value_between_gaps_gets_a_mark(stored):
    (axes,) = drawn(stored.view("alone")).axes
    (point,), (floor,) = curves(axes, "Point"), curves(axes, "Floor")
    assert point.get_xydata()[point.get_markevery()].tolist() == [[2, 0.2]]
    assert (point.get_marker(), floor.get_marker()) == ("_", "None")


def test_where_a_predicted_method_lacks_its_prediction_no_line_joins_its_means(stored):
    (axes,) = drawn(stored.view("partly")).axes
    assert len(curves(axes, "predicted")) == 1
    assert [container[0].get_linestyle() for container in axes.containers] == ["None", "None"]


def test_a_tied_key_can_be_the_axis(stored):
    (axes,) = drawn(stored.view("tied", {"percent": True}, x="p")).axes
    assert [list(container[0].get_xdata()) for container in axes.containers[:2]] == [[20, 80], [40, 160]]
    x, y = curves(axes, "predicted")[1].get_data()
    assert y[::8] == pytest.approx([100 * predicted_risk("PCLDA", n=40, p=p, sigma_A=1, **FACTORS) for p in x[::8]])
    # Without `lines`, p follows two crossed keys, and one of them makes panels.
    assert len(drawn(stored.view("tied", x="p", lines=None)).axes) == 2


def test_along_xi_a_curve_passes_through_the_values_of_its_cells(stored):
    figure = drawn(stored.view("xi"))
    x, y = curves(figure.axes[0], "Loading")[0].get_data()
    cells = rows(stored, "xi", "xi > 0", "cells")
    assert len(x) > 30
    assert np.log(10 * y) == pytest.approx(np.interp(np.log(x), np.log(cells["xi"]), np.log(cells["sigma_A"])))
    assert r"$\lambda$ = 2 × p in Scaled" in caption(figure)


def test_along_a_parameter_other_methods_and_curves_are_level(stored):
    (axes,) = drawn(stored.view("tuned")).axes
    path, level = curves(axes, "predicted")
    x, y = path.get_data()
    assert y[::8] == pytest.approx([predicted_risk("Ridge-LOO", alpha=alpha, **MODEL) for alpha in x[::8]])
    assert level.get_xydata() == pytest.approx(np.array([[x, predicted_risk("PCLDA", **MODEL)] for x in (1, 100)]))
    assert curves(axes, "Floor")[0].get_ydata() == pytest.approx(norm.cdf(-np.sqrt(2)))


def test_beside_a_list_of_methods_a_prediction_is_a_short_line(stored):
    (axes,) = drawn(stored.view("one_cell")).axes
    (line,) = curves(axes, "predicted")
    assert line.get_xdata() == pytest.approx(predicted_risk("PCLDA", **MODEL))
    assert np.nanmean(line.get_ydata()) == 0


def test_a_heat_map_has_equal_cells_and_hatches_those_that_failed(stored):
    figure = drawn(stored.view("map"))
    for axes, method in zip(figure.axes, ["PCLDA", "Many"], strict=True):
        means = rows(stored, "map", f"metric == 'risk' and method == '{method}'")
        expected = means.pivot(index="eta", columns="p", values="mean").to_numpy()
        mesh = axes.collections[0]
        np.testing.assert_array_equal(mesh.get_array().filled(np.nan), expected)
        assert np.diff(mesh.get_coordinates()[0, :, 0]).tolist() == [1, 1, 1]
        assert (axes.get_title(), words(axes.get_xticklabels())) == (method, ["10", "100", "1000"])
        assert mesh.get_clim() == figure.axes[0].collections[0].get_clim()
    assert [[patch.get_xy() for patch in axes.patches] for axes in figure.axes] == [[], [(-0.5, -0.5), (-0.5, 0.5)]]
    assert "Hatched cells" in caption(figure)
    # The curve is log₁₀ p, which is 1 at the centre of the first column, and grows by 1 a column.
    (contours,) = curves(figure.axes[0], "Plane")
    assert len(contours.levels) >= 3
    for level, (piece,) in zip(contours.levels, contours.allsegs, strict=True):
        assert piece[:, 0] == pytest.approx(level - 1)


def test_the_colours_of_a_heat_map_get_steadily_darker(stored):
    colours = drawn(stored.view("map")).axes[0].collections[0].cmap(np.linspace(0, 1, 20))
    assert (np.diff(colours[:, :3] @ [0.299, 0.587, 0.114]) < 0).all()


def test_versus_shows_paired_differences_their_signs_and_their_predicted_contours(stored):
    (axes,) = drawn(stored.view("versus")).axes
    risks = rows(stored, "versus", "replicate >= 0", "replicates")
    by_replicate = risks.pivot(index=["eta", "p", "replicate"], columns="method", values="risk")
    expected = (by_replicate["GLS-Plugin"] - by_replicate["PCLDA"]).groupby(["eta", "p"]).mean().unstack()
    mesh = axes.collections[0]
    assert mesh.get_array().filled(np.nan) == pytest.approx(expected.to_numpy(), abs=1e-8)
    assert (axes.get_title(), sum(mesh.get_clim())) == ("GLS-Plugin minus PCLDA", 0)
    clear = rows(stored, "versus", "metric == 'risk' and (low > 0 or high < 0)", "differences")
    signs = np.vstack([line.get_xydata() for sign in "+_" for line in curves(axes, sign)])
    assert sorted((10 ** (x + 1), [2, 8][int(y)]) for x, y in signs) == sorted(
        zip(clear["p"], clear["eta"], strict=True)
    )
    assert len(clear) > 0
    (contours,) = curves(axes, "predicted")
    for x, y in contours.allsegs[0][-1][::5]:
        cell = MODEL | {"p": round(10 ** (x + 1)), "eta": 2 + 6 * y}
        difference = predicted_risk("GLS-Plugin", **cell) - predicted_risk("PCLDA", **cell)
        assert difference == pytest.approx(contours.levels[0], rel=0.1)


def test_a_parameter_can_be_an_axis_of_a_heat_map(stored):
    (axes,) = drawn(stored.view("penalties")).axes
    means = rows(stored, "penalties", "metric == 'risk'")

    def difference(alpha, p):
        own, other = means.query(f"p == {p} and alpha == {alpha}"), means.query(f"p == {p} and method == 'PCLDA'")
        return own["mean"].item() - other["mean"].item()

    expected = [difference(alpha, p) for alpha, p in product([1, 100], [10, 100, 1000])]
    assert list(axes.collections[0].get_array().flat) == pytest.approx(expected, abs=1e-8)
    assert axes.get_ylabel() == r"$\lambda$"
