"""The worked example, on a small grid, from its config to a PDF."""

import re
import shutil
import subprocess

import pytest
from workspace import ROOT, needs_r, skip_without_glmnet


@needs_r
@pytest.mark.workflow
def test_new_method(work):
    skip_without_glmnet()
    shutil.copytree(ROOT / "examples" / "new_method", work.folder, dirs_exist_ok=True)
    config = (
        (work.folder / "study.yaml").read_text(encoding="utf-8").replace("p: 400", "p: 30").replace("[200, 400]", "50")
    )
    output = work.run(config.replace("n: [100, 200]", "n: 60").replace("x: n, ", ""), "--config", "replicates=4")
    assert "fits failed" not in output
    work.results = work.folder / "new_method" / "results"
    risks = work.csv("summary", "comparison").query("metric == 'risk'")
    assert risks["mean"].notna().tolist() == [True] * 6 + [False] * 3
    assert r"\textbf" in (work.results / "comparison" / "table.tex").read_text(encoding="utf-8")
    figure = (work.folder / "new_method" / "figures" / "comparison.pdf").read_bytes()
    assert float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", figure)[1]) == pytest.approx(3.17 * 72)
    assert work.csv("published", "waveform")["z"].notna().tolist() == [True] * 4
    selection = work.csv("summary", "selection").query("method == 'Oracle'").set_index("metric")["median"]
    assert (set(selection["selected_true"]), set(selection["selected_false"])) == ({3}, {0})
    assert set(work.csv("replicates", "comparison")["labelled_rows"]) == {120}
    if not shutil.which("pdflatex"):
        pytest.skip("the PDF needs pdflatex; .ci/run installs it")
    subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=work.folder, check=True, capture_output=True)
