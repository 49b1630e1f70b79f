"""Theoretical curves have the values of their formulas, and editing one recomputes no replicate."""

import math

import pytest
from scipy.stats import norm
from workspace import study

from pclda import theory
from pclda.results.curves import trace_curves

MODEL = {"n": [30, 60], "gamma": [2, 4], "p": "=gamma * n"}
RIDGE = {
    "R": {"base": "Ridge-LOO", "sweep": {"alpha": [10, 100]}},
    "Tied": {"base": "Ridge-LOO", "params": {"alpha": "=p"}},
}


def with_curves(curves, methods=("PCLDA",), model=MODEL, **own):
    return study(methods, model, RIDGE, plot={"curves": curves}) | {"curves": own}


def test_curves_csv_has_each_curve_at_each_cell_and_the_reason_for_a_gap(work):
    work.write(
        "limits.py", "import numpy\ndef limit(gamma, eta, a=1):\n    return numpy.array(a / (gamma - 2) / eta)\n"
    )
    own = {
        "Floor": {"formula": "=Phi(-sqrt(eta) / 2)"},
        "Limit": {"function": "limits.py:limit", "metric": "Test_Error"},
    }
    config = with_curves(["predicted", "Floor", "Limit"], ["PCLDA", "Tied", "PCLDA-Khat"], **own)
    said = work.run(config, "study/results/s/curves.csv")
    assert "the curve Limit lacks 2 of its 4 values: ZeroDivisionError" in said
    curves = work.csv("curves")
    assert curves.query("curve == 'Floor'")["value"].tolist() == pytest.approx([norm.cdf(-math.sqrt(2))] * 4)
    limit = curves.query("curve == 'Limit' and metric == 'test_error'")
    assert limit["value"].tolist() == pytest.approx([math.nan, 1 / 16] * 2, nan_ok=True)
    predicted = curves.query("curve == 'predicted' and n == 60 and gamma == 4 and metric == 'risk'").set_index("method")
    cell = {"n": 60, "p": 240, "K": 2, "eta": 8, "sigma_A": 1}
    assert predicted["value"]["PCLDA"] == pytest.approx(theory.predicted_risk("PCLDA", **cell))
    assert predicted["value"]["Tied"] == pytest.approx(theory.predicted_risk("Ridge-LOO", **cell, alpha=240))
    assert math.isnan(predicted["value"]["PCLDA-Khat"])
    assert predicted["note"]["PCLDA-Khat"]


def test_between_the_cells_the_formulas_still_tie_the_keys(work):
    config = with_curves(["predicted", "P"], ["Tied"], P={"formula": "=p"})
    points = trace_curves(work.settings(config).scenarios["s"], ["n"])
    between = [point for point in points if point.cell is None and point.metric == "risk"]
    assert {point.position["n"] for point in between} == set(range(31, 60))
    for point in between[::7]:
        n, p = point.position["n"], point.position["n"] * point.position["gamma"]
        predicted = theory.predicted_risk("Ridge-LOO", n=n, p=p, K=2, eta=8, sigma_A=1, alpha=p)
        assert point.value == pytest.approx(p if point.curve.name == "P" else predicted)


def test_a_swept_key_keeps_its_value_between_the_cells_even_if_formulas_gave_it(work):
    config = with_curves(["P"], model={"n": [30, 60], "p": ["=n", "=2 * n"]}, P={"formula": "=p"})
    points = trace_curves(work.settings(config).scenarios["s"], ["n"])
    assert {point.value for point in points if point.cell is None} == {60}


def test_a_function_with_kwargs_gets_every_key_and_a_key_may_be_named_like_a_column(work):
    work.write("limits.py", "def limit(value, **keys):\n    return value / keys.get('eta', 1)\n")
    config = with_curves(["L"], model={"value": [1, 2]}, L={"function": "limits.py:limit"})
    work.run(config, "study/results/s/curves.csv")
    assert work.csv("curves")[["model_value", "value"]].to_numpy().tolist() == [[1, 1 / 8], [2, 2 / 8]]


def test_a_curve_can_run_along_a_swept_parameter(work):
    config = with_curves(["A"], ["R", "PCLDA"], {}, A={"formula": "=alpha / p"})
    points = trace_curves(work.settings(config).scenarios["s"], ["alpha"])
    assert len(points) > 20
    assert [point.value for point in points] == pytest.approx([point.values["alpha"] / 40 for point in points])


def test_editing_what_is_shown_recomputes_no_replicate_and_leaves_nothing_stale(work):
    work.write("limits.py", "from constants import C\ndef limit(n):\n    return C / n\n")
    work.write("constants.py", "C = 3\n")
    config = with_curves(["L"], model={"n": [30, 60]}, L={"function": "limits.py:limit"})
    work.run(config)
    figure = (work.folder / "study/figures/s.png").read_bytes()
    work.write("constants.py", "C = 6\n")
    work.run(config)
    assert work.computed == []
    assert work.csv("curves")["value"].tolist() == [0.2, 0.1]
    assert (work.folder / "study/figures/s.png").read_bytes() != figure
    config["scenarios"]["s"] |= {"plot": {"curves": ["predicted"], "title": "New"}, "table": {"digits": 1}}
    work.write("study.yaml", config | {"labels": {"n": "$m$"}})
    assert {"run_block", "summarize_simulation"}.isdisjoint(work.pending())
