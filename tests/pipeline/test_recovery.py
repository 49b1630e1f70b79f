"""After a kill, an interrupt or a full disk, the same command finishes the study."""

import os
import re
import resource
import signal
import time
from functools import partial
from pathlib import Path

import psutil
import pytest
from workspace import ROOT, study

pytestmark = pytest.mark.workflow

# It waits, in the cell p = 50 alone, for as long as the file `hold` exists.
WAITING = """
import os, pathlib, time
class Waiting:
    def fit(self, X, y):
        while X.shape[1] == 50 and pathlib.Path("hold").exists():
            pathlib.Path("waiting").write_text(str(os.getpid()))
            time.sleep(0.05)
    def predict(self, X):
        return X[:, 0] > 0
"""
CONFIG = study(["PCLDA", "Waiting"], {"p": [40, 50]}, {"Waiting": {"estimator": "waiting.py:Waiting"}}, replicates=40)


@pytest.fixture
def stalled(work):
    """A run with three blocks done and the fourth under way."""
    for name, content in {"waiting.py": WAITING, "study.yaml": CONFIG, "hold": ""}.items():
        work.write(name, content)
    (work.folder / "tmp").mkdir()
    work.environment["TMPDIR"] = str(work.folder / "tmp")
    # A shell's background job inherits an ignored Ctrl-C.
    interruptible = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    process = work.start("pclda", "run", "study.yaml", "-c2", start_new_session=True, preexec_fn=interruptible)
    for _ in range(2400):
        if (work.folder / "waiting").exists() and "\n3 of " in next(work.folder.glob(".snakemake/log/*")).read_text():
            break
        time.sleep(0.05)
    yield process
    (work.folder / "hold").unlink(missing_ok=True)
    process.communicate()


def assert_same_as_undisturbed(work):
    work.run(None, "calm/results/s/summary.csv", "--config", "output=calm")
    assert work.all_csv() == work.all_csv("calm") != {}
    assert not list(work.results.rglob("*partial"))


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_the_same_command_finishes_after_a_kill(work, stalled, stop):
    os.killpg(stalled.pid, stop)
    said = stalled.stdout.read().splitlines()  # to its end, by when every process that shares it has gone
    assert stalled.wait(120) != 0
    if stop == signal.SIGINT:
        assert re.match(r"Running|\d+ of \d+ jobs done", said[-2])
        assert said[-1].startswith("Interrupted")
    assert not list((work.folder / "tmp").glob("pclda*"))
    (work.folder / "hold").unlink()
    work.run()
    assert work.computed == ["s, p = 50, Waiting: replicates 1–40"]
    assert_same_as_undisturbed(work)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_no_job_outlives_its_run(work, stalled, stop):
    while not (job := (work.folder / "waiting").read_text()):
        time.sleep(0.01)
    stalled.send_signal(stop)  # to the main process alone
    stalled.stdout.read()
    assert not psutil.pid_exists(int(job))
    assert len(list(work.results.glob(".cache/blocks/*"))) == 3


CRASHING = """
import os, signal
class Mine:
    def fit(self, X, y):
        os.environ["FITS"] = os.environ.get("FITS", "") + "x"
        if os.environ["FITS"] == "xxx":
            os.kill(os.getpid(), signal.Signals[os.environ["END"]])
    def predict(self, X):
        return X[:, 0] > 0
"""


def test_a_crash_is_called_a_crash_and_names_its_replicate(work):
    work.write("mine.py", CRASHING)
    config = study(["Mine"], own={"Mine": {"estimator": "mine.py:Mine"}}, replicates=5)
    work.environment["END"] = "SIGSEGV"
    assert "the job crashed in replicate 3: Segmentation fault" in work.launch(config, fails=True).splitlines()[-1]
    # A job that is run by hand has no warm process.
    (command,) = work.commands("run_block")
    work.environment["END"] = "SIGKILL"
    assert "was killed in replicate 3" in work.command("/bin/bash", "-c", command, fails=True)
    assert not list(work.results.glob(".cache/blocks/*"))


def test_a_second_run_is_refused_and_the_first_goes_on(work, stalled):
    work.write("other.yaml", study(["Bayes"]) | {"output": "study"})
    assert "another run is already writing" in work.pclda("run", "other.yaml", fails=True)
    (work.folder / "hold").unlink()
    assert "Results are in" in stalled.stdout.read()
    assert stalled.wait() == 0
    assert_same_as_undisturbed(work)


# Another program makes the edit, as an editor would.
EDITED = """
import os
class Mine:
    def fit(self, X, y):
        os.system({edit!r})
    def predict(self, X):
        return X[:, 0] > 0
"""


@pytest.mark.parametrize("undo", ["", "; cat before > mine.py"], ids=["edited", "restored"])
def test_a_plugin_edited_during_the_run_is_not_stored_under_its_old_name(work, undo):
    work.write("mine.py", EDITED.format(edit=f"cat mine.py > before; echo >> mine.py{undo}"))
    config = study(["Mine"], own={"Mine": {"estimator": "mine.py:Mine"}})
    assert "mine.py changed while the study was running" in work.launch(config, fails=True)
    assert not list(work.results.glob(".cache/blocks/*"))


def test_the_same_command_finishes_after_a_write_failed(work):
    work.write("study.yaml", study(["PCLDA", "Bayes"], replicates=400))
    # A limit on the size of files stands in for a full disk, which only root could set up.
    full = work.start(
        "pclda", "run", "study.yaml", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000,) * 2)
    )
    output = full.communicate()[0]
    assert full.returncode != 0
    assert "File too large" in output
    assert not list((work.results / ".cache").glob("blocks/*"))
    work.run()
    assert_same_as_undisturbed(work)


def test_any_damaged_file_of_the_cache_is_made_again(work):
    datasets = {"d": {"table": str(ROOT / "config" / "example.csv"), "label": "group"}}
    work.run({"replicates": 3, "datasets": datasets, "scenarios": {"s": {"datasets": "d", "methods": "GLS-LOO"}}})
    right, cache = work.all_csv(), work.results / ".cache"

    def flip_a_bit(content):
        return content[:-300] + bytes([content[-300] ^ 1]) + content[-299:]

    for pattern, damage in {"blocks/*": flip_a_bit, "datasets/*": lambda old: old[:100], "**/*": lambda _: b""}.items():
        for file in filter(Path.is_file, cache.glob(pattern)):
            file.write_bytes(damage(file.read_bytes()))
        work.run()
        assert (work.all_csv(), bool(work.computed)) == (right, True)
    assert work.pending() == {}
