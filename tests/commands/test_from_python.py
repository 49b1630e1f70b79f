"""`pclda.run` is the command, from Python."""

import os
import sys

import numpy as np
import pytest
from workspace import study

import pclda

pytestmark = pytest.mark.workflow

MINE = "class Mine:\n  def fit(self, X, y): ...\n  def predict(self, X): return X[:, 0] > 0\n"


def test_it_gives_the_commands_bytes_and_leaves_the_caller_alone(work, monkeypatch, capsys):
    work.write("mine.py", MINE)
    config = study(["PCLDA", "1e3"], {"p": [40, 50]}, {"1e3": {"estimator": "mine.py:Mine"}})
    config["scenarios"]["unwanted"] = study(["Bayes"])["scenarios"]["s"]
    work.run(config, "s")
    monkeypatch.chdir(work.folder)
    config["scenarios"]["s"]["model"]["p"] = np.array([40, 50])
    before = dict(os.environ), list(sys.path), np.random.get_state()[1].tolist()  # noqa: NPY002
    results = pclda.run(config, scenarios=["s"], cores=2, output="1.10")
    assert (dict(os.environ), list(sys.path), np.random.get_state()[1].tolist()) == before  # noqa: NPY002
    assert "mine" not in sys.modules
    assert "jobs done" in capsys.readouterr().out
    assert list(results) == ["s"]
    assert results["s"].summary.equals(work.csv("summary"))
    assert work.all_csv("1.10") == work.all_csv()
    for name in ("figures/s.png", "results/s/table.tex", "results/config.resolved.yaml"):
        assert (work.folder / "1.10" / name).read_bytes() == (work.folder / "study" / name).read_bytes()
    assert str(work.folder) not in (work.results / "config.resolved.yaml").read_text()
    # The stored config is the same study.
    work.pclda("run", "study/results/config.resolved.yaml", "again/results/s/summary.csv", "--config", "output=again")
    assert work.all_csv("again") == work.all_csv()


def test_results_stay_those_of_their_run_and_none_is_out_of_date(work, monkeypatch):
    monkeypatch.chdir(work.folder)
    config = study()
    config["scenarios"]["t"] = config["scenarios"]["s"]
    work.run(config)
    first = pclda.run("study.yaml")
    shown = first["s"]._repr_html_()
    second = pclda.run(work.write("study.yaml", config | {"replicates": 4}), "s")
    assert (len(first["s"].replicates), len(second["s"].replicates)) == (3, 4)
    assert first["s"]._repr_html_() == shown != second["s"]._repr_html_()
    assert list(second) == ["s"]


def test_it_raises_the_cause(work, monkeypatch):
    monkeypatch.chdir(work.folder)
    with pytest.raises(ValueError, match=r"^the config: scenarios\.s\.methods: unknown method 'PCLAD'; did you mean"):
        pclda.run(study(["PCLAD"]))
    with pytest.raises(ValueError, match=r"methods\.M\.estimator: .* put code in a file"):
        pclda.run(study(["M"], own={"M": {"estimator": pclda.PCLDA}}))
    with pytest.raises(RuntimeError, match=r"^Many failed in every replicate"):
        pclda.run(study(["Many"], own={"Many": {"base": "PCLDA", "params": {"n_components": 99}}}))
