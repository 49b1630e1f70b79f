"""Reruns are never stale, and seldom wasted."""

import py_compile
import shutil
import sqlite3
import time

import pandas as pd
import pytest
from workspace import ROOT, copy_checkout, job_counts, needs_r, study

from pclda import load_results
from pclda.errors import InputError
from pclda.pipeline.freshness import Freshness
from pclda.pipeline.recheck import changed_plugins
from pclda.study.plugins.watch import Watch

pytestmark = pytest.mark.workflow


def test_growing_and_shrinking_a_study(work):
    work.summarize(study(model={"p": [40, 50]}))
    first = work.csv("replicates")

    def assert_first_numbers_stand():
        now = work.csv("replicates").query("method == 'PCLDA' and replicate <= 3 and p < 60")
        pd.testing.assert_frame_equal(
            now.sort_values(["p", "replicate"], ignore_index=True), first, check_exact=True, check_dtype=False
        )

    assert work.recomputed(study(model={"p": [60, 50.0, 50, 40]})) == ["s, p = 60: replicates 1–3"]
    assert_first_numbers_stand()
    work.summarize(study(["GLS-Plugin", "PCLDA"], {"p": [40, 50]}, replicates=5))
    assert_first_numbers_stand()
    # Back to blocks that are older than the summary.
    assert work.recomputed(study(model={"p": 50})) == []
    assert set(work.csv("summary")["p"]) == {50}


def test_more_replicates_redo_one_block_at_most(work):
    assert work.recomputed(study(["Bayes"], replicates=1100)) == [
        "s: replicates 1001–1100",
        "s: replicates 1–1000",
    ]
    before = work.csv("replicates")
    assert work.recomputed(study(["Bayes"], replicates=1200)) == ["s: replicates 1001–1200"]
    pd.testing.assert_frame_equal(work.csv("replicates")[:1100], before, check_exact=True)


def test_only_what_a_change_touches_is_redone(work):
    config = study()
    work.run(config)
    path = work.folder / "study.yaml"
    path.write_text("# a comment\n" + path.read_text())
    assert work.pending() == {}

    # As after `git checkout`: newer files, with other numbers in them.
    summary = work.results / "s" / "summary.csv"
    right = summary.read_bytes()
    summary.write_text("stale")
    work.run()
    assert work.computed == []
    assert summary.read_bytes() == right

    config["scenarios"]["s"]["plot"] = {"title": "New"}
    work.write("study.yaml", config)
    assert work.pending() == {"draw_scenario": 1, "write_report": 1, "check_results": 1, "all": 1, "total": 4}
    config["scenarios"]["same_cell_and_another"] = study(model={"p": [40, 41]})["scenarios"]["s"]
    work.write("study.yaml", config)
    assert work.pending()["run_block"] == 1
    assert work.pending("--config", "seed=2")["run_block"] == 2

    # A fresh clone has the summaries and no cache.
    shutil.rmtree(work.results / ".cache")
    assert work.pending()["summarize_simulation"] == 2


def test_a_change_to_the_numerical_code_recomputes(work):
    copy_checkout(work.folder)
    work.write("study.yaml", study())
    snakemake = ["snakemake", "study/results/s/summary.csv", "-c1", "--configfile", "study.yaml"]
    work.command(*snakemake)
    before = work.csv("summary").set_index("metric")["mean"]
    with (work.folder / "src/pclda/report/figures/style.py").open("a") as file:
        file.write("# no replicate depends on this\n")
    assert "run_block" not in job_counts(work.command(*snakemake, "-n"))
    formula = work.folder / "src/pclda/linear/pcr.py"
    formula.write_text(formula.read_text().replace("LinearRule(theta,", "LinearRule(-theta,"))
    work.command(*snakemake)
    assert work.csv("summary").set_index("metric")["mean"]["risk"] > 0.5 > before["risk"]


def test_a_new_package_version_recomputes_what_uses_it(work):
    work.summarize(study(["PCLDA", "NB"], own={"NB": {"estimator": "sklearn.naive_bayes.GaussianNB"}}))
    for name, jobs in {"numpy": 2, "scipy": 2, "scikit_learn": 1}.items():
        work.write(
            f"{name}-site/{name}-99.0.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 99.0\n"
        )
        work.environment["PYTHONPATH"] = str(work.folder / f"{name}-site")
        assert work.pending()["run_block"] == jobs, name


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
    work.write("unrelated.py", "")
    assert "run_block" not in work.pending()
    work.write("lib/helpers/value.py", "LABEL = 1")
    assert work.recomputed() == ["s, Mine: replicates 1–3"]
    assert work.csv("summary")["mean"][0] == pytest.approx(1 - before)


ROUNDABOUT = """
import importlib.util, os, pathlib, subprocess, sys
here = pathlib.Path(__file__).parent
os.chdir("/")
sys.path.insert(0, str(here / "lib"))
import by_path
spec = importlib.util.spec_from_file_location("by_spec", here / "lib" / "by_spec.py")
by_spec = importlib.util.module_from_spec(spec)
spec.loader.exec_module(by_spec)

class Mine:
    def fit(self, X, y):
        with open(here / "diary.log", "a") as diary:
            diary.write("fitted")
        hidden = subprocess.check_output(["cat", here / "hidden.txt"])
        try:
            optional = int((here / "optional.txt").read_text())
        except FileNotFoundError:
            optional = 0
        self.label = (by_path.VOTE + by_spec.VOTE + int((here / "data.txt").read_text()) + int(hidden) + optional) % 2
    def predict(self, X):
        return [self.label] * len(X)
"""


def test_whatever_a_plugin_opens_recomputes_it(work):
    votes = {"lib/by_path.py": "VOTE = {}", "lib/by_spec.py": "VOTE = {}", "data.txt": "{}", "hidden.txt": "{}"}
    for name, text in {"mine.py": ROUNDABOUT, **votes}.items():
        work.write(name, text.format(0))
    # Bytecode that an edit of the same size, in the same second, would not replace.
    compiled = work.folder / "lib" / "by_path.py"
    py_compile.compile(compiled, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
    work.summarize(study(["Mine", "PCLDA"], own={"Mine": {"estimator": "mine.py:Mine", "depends_on": "hidden.txt"}}))
    assert "run_block" not in work.pending()
    for name, text in {**votes, "optional.txt": "{}"}.items():
        before = work.csv("summary")["mean"][0]
        work.write(name, text.format(1))
        assert work.recomputed() == ["s, Mine: replicates 1–3"], name
        assert work.csv("summary")["mean"][0] == pytest.approx(1 - before)


LISTING = """
import glob, os, pathlib
here = os.path.dirname(__file__)

class Mine:
    def fit(self, X, y):
        self.label = sum(int(open(file).read()) for file in {files}) % 2
    def predict(self, X):
        return [self.label] * len(X)
"""


@pytest.mark.parametrize(
    ("files", "old", "new"),
    [
        ("[name for name in os.listdir() if name.endswith('.vote')]", "a.vote", "b.vote"),
        ("pathlib.Path(here, 'v').rglob('*.vote')", "v/a/x.vote", "v/x.vote"),
        ("glob.glob(here + '/v/*/x.vote')", "v/a/x.vote", "v/b/x.vote"),
    ],
)
def test_a_new_file_in_a_folder_that_a_plugin_lists_recomputes_it(work, files, old, new):
    work.write("mine.py", LISTING.format(files=files))
    work.write(old, "0")
    work.summarize(study(["Mine", "PCLDA"], own={"Mine": {"estimator": "mine.py:Mine"}}))
    before = work.csv("summary")["mean"][0]
    assert work.recomputed() == []
    work.write(new, "1")
    assert work.recomputed() == ["s, Mine: replicates 1–3"]
    assert work.csv("summary")["mean"][0] == pytest.approx(1 - before)


def test_jobs_may_add_to_a_folder_that_they_list(work):
    files = "(pathlib.Path(here, f'{X.shape[1]}.vote').write_text('0') and []) or glob.glob(here + '/a*.vote')"
    work.write("mine.py", LISTING.format(files=files))
    work.write("a.vote", "0")
    config = study(["Mine"], own={"Mine": {"estimator": "mine.py:Mine"}})
    config["scenarios"]["s"]["model"]["p"] = [30, 31, 32, 33]
    work.summarize(config)
    assert work.recomputed() == []


def test_a_file_that_is_taken_away_during_a_job_is_no_scratch(tmp_path):
    watch, file = Watch(), tmp_path / "x.csv"
    file.write_text("1")
    time.sleep(0.05)  # so that it is older than the job
    watch.start()
    watch.depend_on(file)
    file.unlink()
    with pytest.raises(InputError, match=r"x\.csv changed while the study was running"):
        watch.stop()


def test_a_change_to_a_model_or_a_scorer_recomputes_and_a_new_label_does_not(work):
    model = "class Model:\n  def __init__(self, random_state): ...\n  def sample(self, n, rng):\n"
    model += "    y = rng.integers(2, size=n)\n    return rng.normal(size=(n, 3)) + 0 * y[:, None], y\n"
    work.write("model.py", model)
    work.write("score.py", "def score(estimator, X, y): return 1")
    config = study(["Ridge"], own={"Ridge": {"base": "Ridge-LOO"}}, metrics="mine")
    config |= {"models": {"M": {"generator": "model.py:Model"}}, "metrics": {"mine": {"scorer": "score.py:score"}}}
    config["scenarios"]["s"]["model"] = {"use": "M", "n": 30}
    work.summarize(config)
    work.write("model.py", model.replace("0 * y", "9 * y"))
    work.summarize()
    assert work.means().loc["Ridge", ["test_error", "mine"]].tolist() == [0, 1]
    work.write("score.py", "def score(estimator, X, y): return 2")
    work.summarize()
    assert work.means().loc["Ridge", "mine"] == 2
    config["metrics"]["mine"]["label"] = config["methods"]["Ridge"]["label"] = "New"
    config["methods"]["Ridge"]["color"] = "red"
    work.write("study.yaml", config)
    assert "run_block" not in work.pending()


def test_a_dry_run_changes_nothing(work):
    work.write("mine.py", "import helper\nclass Mine:\n  fit = predict = lambda self, X, y=None: X[:, 0] > 0\n")
    work.write("helper.py", "")
    work.write("study.yaml", study(["Mine"], own={"Mine": {"estimator": "mine.py:Mine"}}))
    for _ in ("before any run", "with stale results"):
        before = work.snapshot()
        assert work.pending("--config", "seed=2")["run_block"] == 1
        assert work.snapshot() == before
        work.summarize()


HIDDEN = """
import os, subprocess
class Mine:
    def fit(self, X, y):
        with open("fits.log", "a") as log:
            log.write("x")
        self.label = int(os.environ.get("LABEL", 0)) ^ int(subprocess.check_output(["cat", "label.txt"]))
    def predict(self, X):
        return [self.label] * len(X)
"""


def hidden_study(work, **entry):
    work.write("mine.py", HIDDEN)
    work.write("label.txt", "0")
    return study(["Mine", "PCLDA"], {"p": [40, 50]}, own={"Mine": {"estimator": "mine.py:Mine", **entry}})


def test_a_stored_replicate_is_redone_and_finds_what_no_digest_shows(work):
    config = hidden_study(work)
    work.summarize(config)
    before, log = work.csv("summary")["mean"][0], work.folder / "fits.log"
    log.unlink()
    assert work.recomputed() == []
    assert log.read_text() == "xx"  # one replicate of each cell
    work.environment["LABEL"] = "1"
    # The cell p = 50 is no part of this run, and must not come back later as it was.
    config["scenarios"]["s"]["model"]["p"] = 40
    assert "method Mine has other numbers today" in work.summarize(config)
    assert work.computed == ["s, Mine: replicates 1–3"]
    assert work.csv("summary")["mean"][0] == pytest.approx(1 - before)
    assert work.recomputed(hidden_study(work)) == ["s, p = 50, Mine: replicates 1–3"]
    work.write("label.txt", "1")
    assert len(work.recomputed()) == 2
    assert work.csv("summary")["mean"][0] == pytest.approx(before)


TUNED = """
import pathlib, sqlite3
HERE = pathlib.Path(__file__).parent
class Optional:
    def fit(self, X, y):
        self.label = int((HERE / f"tuned_{X.shape[1]}.txt").exists())
    def predict(self, X):
        return [self.label] * len(X)
class Sql(Optional):
    def fit(self, X, y):
        database = sqlite3.connect(HERE / "w.db")
        self.label = database.execute("select count(*) from t where p=?", X.shape[1:]).fetchone()[0]
"""


def test_the_recheck_finds_a_change_that_concerns_only_one_cell(work):
    work.write("m.py", TUNED)
    database = sqlite3.connect(work.folder / "w.db", isolation_level=None)
    database.execute("create table t (p)")
    own = {name: {"estimator": f"m.py:{name}"} for name in ("Optional", "Sql")}
    work.summarize(study(own, {"p": [20, 40, 60], "pi1": 0.3}, own))
    work.write("tuned_40.txt", "")
    database.execute("insert into t values (40)")
    database.close()
    work.summarize()
    errors = work.csv("summary").query("metric == 'test_error'")
    assert errors["mean"].tolist() == pytest.approx([0.3, 0.3, 0.7, 0.7, 0.3, 0.3], abs=0.1)


AWAY = """
import os
def use(part):
    if os.environ.get("AWAY") == part:
        raise RuntimeError("the licence is not available")
use("import")
class Mine:
    def fit(self, X, y):
        use("fit")
        if os.environ.get("AWAY") == "crash":
            os._exit(3)
    def predict(self, X):
        return X[:, 0] > 0
def score(estimator, X, y):
    use("scorer")
    return 1
"""


def test_code_that_cannot_run_today_stops_the_run_and_its_results_stay(work):
    work.write("mine.py", AWAY)
    config = study(["Mine"], own={"Mine": {"estimator": "mine.py:Mine"}}, metrics="mine")
    config["scenarios"]["t"] = study()["scenarios"]["s"]
    work.summarize(config | {"metrics": {"mine": {"scorer": "mine.py:score"}}})
    stored = work.all_csv()
    for part in ("fit", "import", "scorer", "crash"):
        work.environment["AWAY"] = part
        output = work.run(fails=True)
        assert "the method Mine or the metric mine cannot run today" in output
        assert ("exit code 3" if part == "crash" else "the licence is not available") in output
        assert work.all_csv() == stored
    work.run(None, "study/results/t/summary.csv")  # This scenario does not need that code.
    del work.environment["AWAY"]
    assert work.recomputed() == []


def test_a_copied_or_moved_study_recomputes_nothing_and_follows_its_own_files(work):
    original = work.folder = work.folder / "v1"
    work.write("lib/mine.py", LISTING.format(files="['label.vote']"))
    work.write("label.vote", "0")
    work.write("style.mplstyle", "lines.linewidth: 3")
    shutil.copy(ROOT / "config" / "example.csv", original)
    config = study(["Mine"], own={"Mine": {"estimator": "lib/mine.py:Mine"}}, plot={"style": "style.mplstyle"})
    config["scenarios"]["real"] = {"datasets": "d", "methods": "Mine"}
    work.run(config | {"datasets": {"d": {"table": "example.csv", "label": "group"}}})
    work.folder = shutil.copytree(original, original.parent / "deeper" / "v2")
    assert work.pending() == {}
    shutil.rmtree(original)
    assert "Nothing to be done" in work.run()
    work.write("label.vote", "1")
    assert work.pending()["run_block"] == 2


def test_recheck_can_be_turned_off(work):
    work.summarize(hidden_study(work, recheck=False))
    (work.folder / "fits.log").unlink()
    assert work.recomputed() == []
    assert not (work.folder / "fits.log").exists()


def test_honest_plugins_pass_the_recheck_at_any_seed(work):
    forest = {"estimator": "sklearn.ensemble.ExtraTreesClassifier", "params": {"n_estimators": 3}}
    work.write("score.py", "import random\ndef score(estimator, X, y): return random.random()")
    config = study(["Forest"], own={"Forest": forest}, metrics=["seconds", "auc", "mine"])
    config["metrics"] = {"mine": {"scorer": "score.py:score"}}
    config["datasets"] = {"d": {"table": str(ROOT / "config" / "example.csv"), "label": "group"}}
    real = {"s": {"datasets": "d", "folds": 3, "methods": "Forest"}}
    for seed in range(12):
        plan = work.compute(config | {"seed": seed} | ({"scenarios": real} if seed % 2 else {}))
        state = Freshness(plan)
        assert state.is_done("s.summary")
        assert changed_plugins(plan, state, ["s"], cores=1) == []


@needs_r
def test_a_new_file_of_code_beside_an_r_method_recomputes_it(work):
    work.write("R/a.R", "LABEL <- 0")
    code = 'for (file in list.files("R", full.names = TRUE)) source(file)\nfit <- function(X, y) LABEL\n'
    work.write("m.R", code + "predict_labels <- function(model, X) rep(model, nrow(X))\n")
    work.summarize(study(["M"], own={"M": {"r": "m.R", "recheck": False}}))
    before = work.csv("summary")["mean"][0]
    work.write("R/b.R", "LABEL <- 1")
    work.summarize()
    assert work.csv("summary")["mean"][0] == pytest.approx(1 - before)


def test_a_change_to_a_data_file_recomputes_it_alone(work):
    table = pd.read_csv(ROOT / "config" / "example.csv")
    table.to_csv(work.folder / "a.csv", index=False)
    table.to_csv(work.folder / "b.csv", index=False)
    datasets = {name: {"table": f"{name}.csv", "label": "group"} for name in "ab"}
    work.summarize(
        {"replicates": 3, "datasets": datasets, "scenarios": {"s": {"datasets": ["a", "b"], "methods": ["GLS-LOO"]}}}
    )
    table[:20].to_csv(work.folder / "b.csv", index=False)
    assert work.recomputed() == ["s, dataset = b: replicates 1–3"]
    assert work.csv("datasets")["n"].tolist() == [30, 20]


ELSEWHERE = """
import pathlib, subprocess, sys
try:
    from optional import VOTE
except ImportError:
    VOTE = 0

def in_a_worker():
    import helper
    print(helper.VOTE)

class Mine:
    def fit(self, X, y):
        with open("said.txt", "w") as said:
            command = [sys.executable, "-B", "-c", "import mine; mine.in_a_worker()"]
            subprocess.run(command, cwd=pathlib.Path(__file__).parent, stdout=said)
        subprocess.run(["cp", "said.txt", "copied.txt"])
        self.label = (VOTE + int(open("copied.txt").read())) % 2
    def predict(self, X):
        return [self.label] * len(X)
"""


def test_an_import_that_the_job_itself_never_makes_counts_and_a_childs_output_does_not(work):
    work.write("lib/mine.py", ELSEWHERE)
    work.write("lib/helper.py", "VOTE = 0")
    work.summarize(study(["Mine"], own={"Mine": {"estimator": "lib/mine.py:Mine", "recheck": False}}))
    assert "run_block" not in work.pending()
    for name in ("helper", "optional"):
        before = work.csv("summary")["mean"][0]
        work.write(f"lib/{name}.py", "VOTE = 1")
        work.summarize()
        assert work.csv("summary")["mean"][0] == pytest.approx(1 - before)


def test_load_results_tells_what_the_last_report_did_not_cover(work):
    config = study()
    config["scenarios"]["t"] = config["scenarios"]["s"]
    config["scenarios"]["s"] = study(["Bayes"])["scenarios"]["s"]
    work.write("study/results/t/summary.csv", "mean\n0.5\n")
    work.write("study/results/s/slopes.csv", "slope\n1\n")
    work.run(config, "s")
    with pytest.warns(UserWarning, match="perhaps out of date: t$"):
        assert load_results(work.folder / "study")["s"].slopes.empty
