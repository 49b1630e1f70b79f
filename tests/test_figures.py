"""Any grid gets a figure that shows its numbers."""

import numpy as np
import pandas as pd
import pytest
from workspace import MODEL

from pclda.engine.methods import BUILT_IN
from pclda.files import read_json
from pclda.report.figures import draw_figure
from pclda.report.results import Results
from pclda.report.style import method_style


def test_grids_become_axes_and_panels(work):
    models = {
        "none": {},
        "one": {"eta": [8, 2, 4]},
        "two": {"n": [20, 30], "p": [10, 40, 400]},
        "chosen": {"n": [20, 30], "p": [10, 40, 400]},
        "rate": {"n": [20, 40, 80], "p": 1e9},
    }
    scenarios = {name: {"model": MODEL | model, "methods": ["PCLDA", "GLS-Plugin"]} for name, model in models.items()}
    scenarios["chosen"]["plot"] = {
        "x": "n",
        "metrics": "excess_risk",
        "xscale": "log",
        "yscale": "log",
        "title": "Mine",
    }
    scenarios["rate"] |= {"sampler": "reduced", "plot": {"x": "n", "rates": {"low": 30}}}
    work.run({"replicates": 5, "scenarios": scenarios})
    figures = {}
    for name in models:
        assert (work.folder / f"study/figures/{name}.png").read_bytes().startswith(b"\x89PNG")
        assert b"/Type3" not in (work.folder / f"study/figures/{name}.pdf").read_bytes()
        figures[name] = draw_figure(Results(work.results, read_json(work.results / f".cache/steps/{name}.figure.json")))

    assert [label.get_text() for label in figures["none"].axes[0].get_yticklabels()] == ["PCLDA", "GLS-Plugin"]

    axes = figures["one"].axes[1]
    line, _, (bars,) = axes.containers[0]
    rows = work.csv("summary", "one").query("method == 'PCLDA' and metric == 'risk'").sort_values("eta")
    assert line.get_xydata().tolist() == rows[["eta", "mean"]].to_numpy().tolist()
    assert [np.ptp(bar[:, 1]) for bar in bars.get_segments()] == pytest.approx((4 * rows["mcse"]).tolist())
    assert [label.get_text() for label in axes.child_axes[0].get_xticklabels()] == ["2.0", "4.0", "8.0"]

    assert [(a.get_title(), a.get_xlabel(), a.get_xscale()) for a in figures["two"].axes[::2]] == [
        ("n = 20", "Dimension p", "log"),
        ("n = 30", "Dimension p", "log"),
    ]
    assert [(a.get_title(), a.get_xscale(), a.get_yscale(), a.get_ylabel()) for a in figures["chosen"].axes] == [
        (f"p = {p}", "log", "log", "Excess risk") for p in (10, 40, 400)
    ]
    assert figures["chosen"].texts[0].get_text() == "Mine"

    slope = pd.read_csv(work.results / "rate" / "slopes.csv").iloc[0]
    means = work.csv("summary", "rate").query("method == 'PCLDA' and metric == 'excess_risk'")["mean"].tolist()
    assert (slope["slope"], slope["term"], slope["term_slope"]) == (
        pytest.approx(np.log2(means[2] / means[1])),
        "K/n",
        -1,
    )


def test_each_method_has_one_look_of_its_own():
    own = [f"mine {i}" for i in range(7)]
    everyone = [*BUILT_IN, *own]
    looks = {name: method_style(name, everyone, own) for name in everyone}
    assert (
        len({looks[name]["marker"] for name in BUILT_IN}) == len({looks[n]["color"] for n in BUILT_IN}) == len(BUILT_IN)
    )
    assert len({(look["marker"], look["markerfacecolor"] == "none") for look in looks.values()}) == len(everyone)
    for name, look in looks.items():
        assert method_style(name, [name], own) | {"markersize": 0} == look | {"markersize": 0}
