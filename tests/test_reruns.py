"""Reruns are never stale, and seldom wasted."""

import shutil

import pandas as pd
import pytest
from workspace import ROOT, computed, copy_checkout, job_counts, study


def test_growing_and_shrinking_a_study(work):
    work.summarize(study(model={"p": [40, 50]}))
    first = work.csv("replicates")

    def assert_first_numbers_stand():
        now = work.csv("replicates").query("method == 'PCLDA' and replicate <= 3 and p < 60")
        pd.testing.assert_frame_equal(
            now.sort_values(["p", "replicate"], ignore_index=True), first, check_exact=True, check_dtype=False
        )

    assert computed(work.summarize(study(model={"p": [60, 50.0, 50, 40]}))) == ["s, p = 60: replicates 1–3"]
    assert_first_numbers_stand()
    work.summarize(study(["GLS-Plugin", "PCLDA"], {"p": [40, 50]}, replicates=5))
    assert_first_numbers_stand()
    # Back to blocks that are older than the summary.
    shutil.rmtree(work.folder / ".snakemake")
    assert computed(work.summarize(study(model={"p": 50}))) == []
    assert set(work.csv("summary")["p"]) == {50}


def test_more_replicates_redo_one_block_at_most(work):
    assert computed(work.summarize(study(["Bayes"], replicates=1100))) == [
        "s: replicates 1001–1100",
        "s: replicates 1–1000",
    ]
    before = work.csv("replicates")
    assert computed(work.summarize(study(["Bayes"], replicates=1200))) == ["s: replicates 1001–1200"]
    pd.testing.assert_frame_equal(work.csv("replicates")[:1100], before, check_exact=True)


def test_only_what_a_change_touches_is_redone(work):
    config = study()
    work.run(config)
    path = work.folder / "study.yaml"
    path.write_text("# a comment\n" + path.read_text())
    shutil.rmtree(work.folder / ".snakemake")
    assert work.pending() == {}

    # As after `git checkout`: newer files, with other numbers in them.
    summary = work.results / "s" / "summary.csv"
    right = summary.read_bytes()
    summary.write_text("stale")
    assert computed(work.run()) == []
    assert summary.read_bytes() == right

    config["scenarios"]["s"]["plot"] = {"title": "New"}
    work.write("study.yaml", config)
    assert work.pending() == {"present": 1, "write_report": 1, "all": 1, "total": 3}
    config["scenarios"]["same_cell_and_another"] = study(model={"p": [40, 41]})["scenarios"]["s"]
    work.write("study.yaml", config)
    assert work.pending()["run_block"] == 1
    assert work.pending("--config", "seed=2")["run_block"] == 2

    # A fresh clone has the summaries and no cache.
    shutil.rmtree(work.results / ".cache")
    assert work.pending()["summarize"] == 2


def test_a_change_to_the_numerical_code_recomputes(work):
    copy_checkout(work.folder)
    work.write("study.yaml", study())
    snakemake = ["snakemake", "study/results/s/summary.csv", "-c1", "--configfile", "study.yaml"]
    work.command(*snakemake)
    before = work.csv("summary").set_index("metric")["mean"]
    with (work.folder / "src/pclda/report/style.py").open("a") as file:
        file.write("# no replicate depends on this\n")
    assert "run_block" not in job_counts(work.command(*snakemake, "-n"))
    formula = work.folder / "src/pclda/linear/pcr.py"
    formula.write_text(formula.read_text().replace("LinearRule(B @ beta,", "LinearRule(-B @ beta,"))
    work.command(*snakemake)
    assert work.csv("summary").set_index("metric")["mean"]["risk"] > 0.5 > before["risk"]


@pytest.mark.parametrize(("package", "jobs"), [("numpy", 2), ("scipy", 2), ("scikit_learn", 1)])
def test_a_new_package_version_recomputes_what_uses_it(work, package, jobs):
    work.summarize(study(["PCLDA", "NB"], own={"NB": {"estimator": "sklearn.naive_bayes.GaussianNB"}}))
    work.write(f"site/{package}-99.0.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {package}\nVersion: 99.0\n")
    work.environment["PYTHONPATH"] = str(work.folder / "site")
    assert work.pending()["run_block"] == jobs


@pytest.mark.parametrize("reference", ["lib/mine.py:Constant", "mine.Constant"])
def test_a_change_to_a_plugin_or_what_it_imports_recomputes_it_alone(work, reference):
    if ":" not in reference:
        work.environment["PYTHONPATH"] = str(work.folder / "lib")
    work.write(
        "lib/mine.py",
        """
        class Constant:
            def fit(self, X, y):
                from helpers import vote
                self.label = vote.LABEL
            def predict(self, X):
                return [self.label] * len(X)
        """,
    )
    work.write("lib/helpers/__init__.py", "")
    work.write("lib/helpers/vote.py", "from .value import LABEL")
    work.write("lib/helpers/value.py", "LABEL = 0")
    work.summarize(study(["Mine", "PCLDA"], own={"Mine": {"estimator": reference}}))
    before = work.csv("summary")["mean"][0]
    work.write("lib/unrelated.py", "")
    assert "run_block" not in work.pending()
    work.write("lib/helpers/value.py", "LABEL = 1")
    assert computed(work.summarize()) == ["s, Mine: replicates 1–3"]
    assert work.csv("summary")["mean"][0] == pytest.approx(1 - before)


def test_an_import_that_cannot_be_followed_must_be_declared(work):
    work.write("mine.py", "import sys\nsys.path.insert(0, 'lib')\nfrom helper import Mine\n")
    helper = work.write(
        "lib/helper.py", "class Mine:\n  def fit(self, X, y): ...\n  def predict(self, X): return X[:, 0] > 0\n"
    )
    config = study(["Mine"], own={"Mine": {"estimator": "mine.py:Mine"}})
    assert f'depends_on: ["{helper.resolve()}"]' in work.summarize(config, fails=True)
    config["methods"]["Mine"]["depends_on"] = "lib/helper.py"
    work.summarize(config)
    helper.write_text(helper.read_text().replace(">", "<"))
    assert work.pending()["run_block"] == 1


def test_a_change_to_a_data_file_recomputes_it_alone(work):
    table = pd.read_csv(ROOT / "config" / "example.csv")
    table.to_csv(work.folder / "a.csv", index=False)
    table.to_csv(work.folder / "b.csv", index=False)
    datasets = {name: {"table": f"{name}.csv", "label": "group"} for name in "ab"}
    work.summarize(
        {"replicates": 3, "datasets": datasets, "scenarios": {"s": {"datasets": ["a", "b"], "methods": ["GLS-LOO"]}}}
    )
    table[:20].to_csv(work.folder / "b.csv", index=False)
    assert computed(work.summarize()) == ["s, dataset = b: replicates 1–3"]
    assert work.csv("datasets")["n"].tolist() == [30, 20]
