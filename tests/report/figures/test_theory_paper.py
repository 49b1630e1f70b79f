"""The example of a theory paper runs from its config to a PDF, and its limit is right."""

import re
import runpy
import shutil
import subprocess

import numpy as np
import pytest
import yaml
from scipy.stats import norm
from workspace import ROOT

EXAMPLE = ROOT / "examples" / "theory_paper"


@pytest.mark.parametrize(("gamma", "penalty"), [(0.5, 0.1), (2, 1)])
def test_the_limit_is_the_risk_of_a_large_regularized_discriminant(gamma, penalty):
    n, signal, rng = 400, 1.5, np.random.default_rng(0)
    p, risks = round(gamma * n), []
    for _ in range(12):
        delta = rng.normal(size=p)
        delta *= signal / np.linalg.norm(delta)
        classes = [rng.normal(size=(n // 2, p)) + sign * delta for sign in (1, -1)]
        plus, minus = (rows.mean(axis=0) for rows in classes)
        residuals = np.vstack([classes[0] - plus, classes[1] - minus])
        w = np.linalg.solve(residuals.T @ residuals / (n - 2) + penalty * np.eye(p), plus - minus)
        margins = np.array([w @ delta - w @ (plus + minus) / 2, w @ delta + w @ (plus + minus) / 2])
        risks.append(norm.cdf(-margins / np.linalg.norm(w)).mean())
    limit = runpy.run_path(str(EXAMPLE / "theory.py"))["limiting_risk"](gamma, signal, penalty)
    assert abs(np.mean(risks) - limit) < 3 * np.std(risks, ddof=1) / np.sqrt(len(risks))


@pytest.mark.workflow
def test_the_example_compiles_and_an_edited_curve_is_redrawn_without_new_replicates(work):
    shutil.copytree(EXAMPLE, work.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("theory_paper"))
    config = yaml.safe_load((EXAMPLE / "study.yaml").read_text(encoding="utf-8"))
    smaller = {
        "proportional": {"n": [8, 12], "gamma": [0.5, 2]},
        "double_descent": {"n": 30, "p": [20, 60]},
        "phases": {"n": 30, "p": [1e3, 1e4], "loading_norm": [10, 40]},
    }
    for name, scenario in config["scenarios"].items():
        scenario |= {"model": scenario["model"] | smaller[name], "replicates": 3}
    work.results, figures = work.folder / "theory_paper" / "results", work.folder / "theory_paper" / "figures"
    assert "warning" not in work.run(config)
    for name in smaller:
        width = re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", (figures / f"{name}.pdf").read_bytes())[1]
        assert float(width) == pytest.approx(3.17 * 72)
        assert work.csv("curves", name)["value"].notna().all()

    before = (figures / "proportional.png").read_bytes()
    work.write("theory.py", (EXAMPLE / "theory.py").read_text(encoding="utf-8").replace("-margin", "-margin / 2"))
    work.run()
    assert work.computed == []
    assert (figures / "proportional.png").read_bytes() != before

    if not shutil.which("pdflatex"):
        pytest.skip("the PDF needs pdflatex; .ci/run installs it")
    log = subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=work.folder, check=True, capture_output=True)
    assert not re.search(rb"Overfull \\hbox \(\d\d", log.stdout)  # by 10 points or more
