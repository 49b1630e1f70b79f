"""A study from config to report, through the real commands."""

import json
import os
import pty
import re
import shutil
import subprocess
import termios
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
import yaml
from workspace import BIN, MODEL, ROOT, study

pytestmark = pytest.mark.workflow


def test_results_do_not_depend_on_cores_and_a_second_run_does_nothing(work):
    config = study(["PCLDA", "GLS-Plugin", "PAMR", "Bayes"], {"p": [40, 60]}, replicates=110)
    config["scenarios"]["s"]["model"]["n"] = 20
    work.write("study.yaml", config)
    options = ["-s", ROOT / "Snakefile", "--configfile", "study.yaml"]
    output = work.command("snakemake", *options, "--cores", 8)
    assert "Results are in study/results" in output
    assert len(output.splitlines()) <= 11
    assert "Nothing to be done" in work.snakemake(*options, "--cores", 8)
    work.snakemake("serial/results/s/summary.csv", *options, "--cores", 1, "--config", "output=serial")
    assert work.all_csv("serial") == work.all_csv()
    assert sorted(work.all_csv()) == [
        f"s/{name}.csv" for name in ["cells", "differences", "failures", "replicates", "summary", "warnings"]
    ]

    # pandas gets the same summaries from the replicates. The files have ten significant digits.
    replicates, summary = work.csv("replicates"), work.csv("summary")
    assert ",".join(summary.columns).startswith(
        "n,p,K,eta,sigma_A,pi1,covariance,noise,noise_df,method,metric,mean,sd,mcse,replicates,failed"
    )
    for row in summary.itertuples():
        values = replicates.query("p == @row.p and method == @row.method")[row.metric].dropna()
        assert [row.mean, row.sd, row.mcse] == pytest.approx([values.mean(), values.std(), values.sem()], abs=1e-9)
        assert (row.replicates, row.failed) == (len(values), 110 - len(values))
    for row in work.csv("differences").itertuples():
        wide = replicates.query("p == @row.p").pivot(index="replicate", columns="method", values=row.metric)
        paired = (wide[row.method] - wide[row.versus]).dropna()
        assert [row.mean, row.mcse, row.replicates] == pytest.approx([paired.mean(), paired.sem(), len(paired)])
    links = [link for link in Page(work.results / "report.html").links if not link.startswith(("data:", "#"))]
    assert {"../figures/s.pdf", "s/table.tex", "s/design.tex", "s/summary.csv"} <= set(links)
    assert all((work.results / link).is_file() for link in links)
    assert work.csv("cells")["delta_squared"].tolist() == pytest.approx([8, 8])
    assert json.loads((work.results / "versions.json").read_text())["numpy"] == np.__version__

    # The stored config is the same study.
    shutil.copy(work.results / "config.resolved.yaml", work.folder / "study.yaml")
    assert "run_block" not in work.pending()


def test_failures_are_recorded_counted_announced_and_replayable(work):
    output = work.run(study(["PCLDA", "Bayes"], {"n": 6, "pi1": [1e-9, 0.2]}, replicates=30))
    fits = work.csv("replicates").query("method == 'PCLDA' and pi1 == 0.2")
    failed = fits.dropna(subset="failure")
    assert fits["replicate"].tolist() == list(range(1, 31))
    assert 0 < len(failed) < 30
    assert set(failed["failure"]) == {"FitError: the training sample has only one class"}
    summary = work.csv("summary").query("metric == 'risk'").set_index(["method", "pi1"])
    assert summary.loc[("PCLDA", 0.2), ["replicates", "failed"]].tolist() == [30 - len(failed), len(failed)]
    assert np.isnan(summary.loc[("PCLDA", 1e-9), "mean"])
    assert summary.loc["Bayes", "failed"].tolist() == [0, 0]
    assert f"{30 + len(failed)} fits failed in s" in output
    assert f"[{len(failed)} failed]" in (work.results / "s" / "table.md").read_text().replace("\\", "")
    assert "only one class" in (work.results / "report.html").read_text()
    command = re.search(r"To redo it: pclda (.*)", output)[1].split()
    assert "only one class" in work.pclda(*command, fails=True, traceback=True)

    good = fits[fits["failure"].isna()].iloc[0]
    replay = ["replay", "study.yaml", "s", "--replicate", good["replicate"]]
    printed = work.pclda(*replay, "--cell", "pi1=0.2", "--save", "one.npz")
    assert float(re.search(r" risk = (.*?),", printed)[1]) == pytest.approx(good["risk"], rel=1e-9)
    assert np.load(work.folder / "one.npz")["X"].shape == (6, 40)
    assert "pi1=1e-09, pi1=0.2" in work.pclda(*replay, fails=True)


def test_a_scenario_on_request_joins_the_report_while_it_is_current(work):
    config = study()
    slide = {"n": 100, "p": 1000, "K": [3, 5], "eta": 8}
    config["scenarios"]["later"] = {"model": slide, "methods": ["GLS-Plugin"], "sampler": "reduced"}
    config["scenarios"]["later"] |= {"on_request": True, "published": "gls_table", "joint_table": "both"}
    work.run(config, "later")
    assert work.computed == ["later, K = 3: replicates 1–3", "later, K = 5: replicates 1–3"]
    work.run()
    assert work.computed == ["s: replicates 1–3"]
    published = pd.read_csv(work.results / "published.csv")
    # The cell p = 1000, K = 5 is in the table twice; this sweep follows the block over K.
    assert published["published"].tolist() == [0.152, 0.091, 0.028, 0.161, 0.117, 0.032]
    z = (published["ours"] - published["published"]) / np.hypot(published["published_sd"] / 10, published["mcse"])
    assert published["z"].tolist() == pytest.approx(z.tolist())
    assert (work.results / "both.tex").exists()

    config["scenarios"]["later"]["replicates"] = 4
    assert "also has later" in work.run(config)
    assert not (work.results / "published.csv").exists()
    assert not (work.results / "both.tex").exists()


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_users_text_stays_text_everywhere(work):
    names = ["_a|b & 50% $x^{2}$ #1 \\q", "<script>`touch hacked`'\"; {input}", "NA"]
    config = study(names, {"p": [40, 50]}, {name: {"base": "PCLDA"} for name in names}, description="<b>bold</b>")
    config["scenarios"]["s"]["plot"] = {"title": r"$\oops{$ </title>"}
    config["output"] = "my $(touch hacked) 'study'"
    work.launch(config)
    results = work.folder / config["output"] / "results"
    assert not list(work.folder.rglob("hacked"))
    assert list(pd.read_csv(results / "s" / "summary.csv", keep_default_na=False)["method"].unique()) == names
    page = Page(results / "report.html")
    assert all(text in page.text for text in [*names, "<b>bold</b>", r"$\oops{$ </title>"])
    assert not {"script", "b"} & set(page.tags)
    assert all(link.startswith(("data:", "#")) or (results / link).is_file() for link in page.links)
    rows = [line for line in (results / "s" / "table.md").read_text().splitlines() if line.startswith("|")]
    assert {len(re.findall(r"(?<!\\)\|", row)) for row in rows} == {5}
    assert (
        r"\_a$|$b \& 50\% \$x{\textasciicircum}\{2\}\$ \#1 {\textbackslash}q" in (results / "s/table.tex").read_text()
    )
    if not shutil.which("pdflatex"):
        pytest.skip("compiling the table needs pdflatex; .ci/run installs it")
    document = r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{table}\input{design}\end{document}"
    subprocess.run(["pdflatex", "-halt-on-error", document], cwd=results / "s", check=True, capture_output=True)


def test_a_slide_scenario_agrees_with_the_slides_and_gls_loo_beats_the_plugin(work):
    default = yaml.safe_load((ROOT / "config" / "config.yaml").read_text())
    scenarios = {name: default["scenarios"][name] for name in ("gls_dimension", "gls_factors", "gls_loadings")}
    model = MODEL | {"n": 100, "p": 1000, "K": 5, "sigma_A": 0.3}
    scenarios["s"] = {"model": model, "methods": ["GLS-Plugin", "GLS-LOO"]}
    assert "39 of 39 published numbers agree" in work.run({"seed": default["seed"], "scenarios": scenarios})
    assert (work.results / "closing_table.tex").read_text().count(r"\midrule") == 3
    means = work.csv("summary").set_index(["metric", "method"])["mean"]
    assert means["excess_risk", "GLS-LOO"] <= 0.4 * means["excess_risk", "GLS-Plugin"]
    assert means["labelled_rows"].tolist() == [200, 100]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--config", "sede=2"], "only seed, replicates, output"),
        (["--config", "replicates=0"], "replicates"),
        (["--config", "n=10"], "only seed"),
        (["--replicates", "9"], "--config replicates="),
    ],
)
def test_a_wrong_argument_is_explained(work, arguments, message):
    assert message in work.run(study(), *arguments, fails=True)


def test_a_run_names_the_figures_and_tables_that_it_made(work):
    config = study(joint_table="both")
    config["scenarios"]["t"] = study(["Bayes"])["scenarios"]["s"]

    def made(config):
        return re.findall(r"^Made (.*)", work.run(config).replace("study/", ""), re.MULTILINE)

    of_s, of_t = (f"figures/{x}.png, figures/{x}.pdf, results/{x}/table.md, results/{x}/table.tex" for x in "st")
    assert made(config) == [of_s, of_t, "results/both.md, results/both.tex"]
    config["scenarios"]["t"]["plot"] = {"title": "New"}
    assert made(config) == [of_t]


def test_a_scenario_that_overrides_the_replicates_of_the_command_line_is_named(work):
    config = study()
    config["scenarios"]["t"] = config["scenarios"]["s"] | {"replicates": 7}
    note = "note: a scenario's own `replicates` overrides --config replicates=5: t (7)\n"
    assert note in work.run(config, "-n", "--config", "replicates=5")
    assert "note" not in work.run(config, "s", "-n", "--config", "replicates=5") + work.run(config, "-n")


def test_values_that_snakemake_would_mangle_stay_as_typed(work):
    work.write("study.yaml", "title: 2026-02-30\n" + yaml.safe_dump(study()))
    work.launch(None, "--config", "output=1.10")
    assert "<h1>2026-02-30</h1>" in (work.folder / "1.10" / "results" / "report.html").read_text()


def test_a_terminal_gets_one_progress_bar(work):
    work.write("study.yaml", study(model={"p": [40, 50]}))
    ours, its = pty.openpty()
    environment = work.environment | {"COLUMNS": "100", "LINES": "30"}
    termios.tcsetwinsize(its, (30, 100))
    command = [BIN / "pclda", "run", "study.yaml", "study/results/s/summary.csv"]
    subprocess.run(command, cwd=work.folder, env=environment, stdout=its, stderr=its, check=True)
    lines = os.read(ours, 100_000).decode().split("\r\n")
    (bar,) = [line for line in lines if "%|" in line]
    assert " 3/3 " in bar.rpartition("\r")[2]
    assert len(lines) <= 6


def test_the_cause_of_a_failure_is_the_last_thing_said(work):
    work.write("bad.csv", "group,g1\na,1\na,2\nb,3\nb,oops\n")
    datasets = {"d": {"table": "bad.csv", "label": "group"}}
    output = work.launch({"datasets": datasets, "scenarios": {"s": {"datasets": "d", "methods": "PAMR"}}}, fails=True)
    assert re.match(r"error: data set d: .*bad.csv, row 5.*'oops'", output.splitlines()[-1])
    assert len(output.splitlines()) <= 8
    assert "RuleException" not in output


def test_warnings_reach_the_results_the_table_and_the_report(work):
    output = work.run(study(["PCLDA-Khat", "PCLDA"], {"sigma_A": 0}))
    errors = work.csv("summary").query("metric == 'risk'")
    assert errors[["mean", "warned"]].to_numpy().tolist()[0] == [0.5, 3]
    assert errors["warned"].tolist() == [3, 0]
    assert "3 fits in s gave a warning" in output
    assert "[3 warned]" in (work.results / "s" / "table.md").read_text().replace("\\", "")
    assert "no component" in work.csv("warnings")["warning"].item()
    assert "no component" in (work.results / "report.html").read_text()


def test_a_job_gives_every_blas_one_thread(work):
    names = ["OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"]
    work.environment |= dict.fromkeys(names, "4")
    work.write("threads.py", f"import os\ndef most(estimator, X, y): return max(int(os.environ[n]) for n in {names})")
    work.summarize(study(metrics="threads") | {"metrics": {"threads": {"scorer": "threads.py:most"}}})
    assert work.means().loc["PCLDA", "threads"] == 1
