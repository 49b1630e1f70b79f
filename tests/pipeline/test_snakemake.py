"""The habits of a Snakemake user work."""

import re
import shlex
import shutil
import zipfile
from types import SimpleNamespace

import pytest
from snakemake.settings.types import StorageSettings
from workspace import ROOT, job_counts, study

from pclda.errors import InputError
from pclda.pipeline.snakemake_glue import StudyWorkflow
from pclda.pipeline.steps import RULES

pytestmark = pytest.mark.workflow

BROKEN = study(["PCLDA", "Many"], own={"Many": {"base": "PCLDA", "params": {"n_components": 99}}})


def every_rule():
    """A study with a job of each rule."""
    rated = {"model": {"n": [30, 60], "p": 1e9, "K": 2, "eta": 8, "sigma_A": 1}, "sampler": "reduced"}
    rated |= {"methods": ["GLS-Plugin"], "plot": {"x": "n", "rates": {}, "formats": "svg"}, "joint_table": "both"}
    rated["plot"]["curves"] = ["Floor"]
    slide = {"model": {"n": 100, "p": 300, "K": 5, "eta": 8}, "methods": ["GLS-Plugin"], "published": "gls_table"}
    datasets = {"d": {"table": str(ROOT / "config" / "example.csv"), "label": "group"}}
    scenarios = {"s": rated, "slide": slide, "real": {"datasets": "d", "methods": "Ridge-LOO"}}
    curves = {"Floor": {"formula": "=1 / n", "metric": "excess_risk"}}
    return {"replicates": 3, "check_theory": True, "curves": curves, "datasets": datasets, "scenarios": scenarios}


def files_in(folder):
    """Return the files, without the logs, the lock and pclda's records, which are not outputs."""
    files = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    return {name for name in files if not re.search(r"\.cache/(logs/|written/|lock$)|\.written$", name)}


def by_hand(work, command, **expected):
    """Run a printed command without the cost of starting Python."""
    return work.in_a_fork("stand-in", "job.py", *shlex.split(command)[2:], **expected)


def test_the_printed_commands_make_the_study_by_hand_and_the_rules_declare_every_file(work):
    work.write("study.yaml", every_rule())
    commands = work.commands(r"\w+")
    assert {re.search(r"job\.py (\w+)", command)[1] for command in commands} == set(RULES)
    # A step that comes too early says what it lacks.
    (drawing,) = (command for command in commands if "figures/s.png" in command and " draw_scenario " in command)
    assert "run the rule summarize_simulation first" in by_hand(work, drawing, fails=True)
    work.write("study/figures/s.png", "mine")
    for command in commands:
        if command == drawing:
            assert "kept a copy of study/figures/s.png" in work.command("/bin/bash", "-c", command)
            shutil.rmtree(work.results / ".replaced")
        elif command.startswith("printf"):
            work.command("/bin/bash", "-c", command)
        else:
            by_hand(work, command)
    assert work.pending() == {}
    made_by_hand = work.all_csv(), files_in(work.folder / "study")
    assert "no job of study.yaml" in by_hand(work, drawing.replace("s.png", "x.png"), fails=True)

    work.launch(None, "--delete-all-output")
    assert files_in(work.folder / "study") == set()
    work.launch()
    assert (work.all_csv(), files_in(work.folder / "study")) == made_by_hand

    output = work.launch(None, "--report", "report.zip")
    assert "Missing metadata" not in output
    names = {name.rpartition("/")[2] for name in zipfile.ZipFile(work.folder / "report.zip").namelist()}
    assert names >= {"s.png", "table.md", "claims.csv", "report.html"}
    assert "out of date" in work.launch(None, "--report", "old.zip", "--config", "seed=2", fails=True)


def test_a_failed_study_fails_without_hooks(work):
    assert "Many failed in every replicate" in work.launch(BROKEN, "--no-hooks", fails=True)
    assert (work.results / "report.html").exists()
    assert "Many failed in every replicate" in work.launch(fails=True).splitlines()[-2]


def test_a_local_run_has_no_rate_limit_but_the_users_own(work):
    work.summarize(study())
    arguments = ["study/results/s/summary.csv", "--verbose", "--force"]
    assert "Submitting maximum" not in work.launch(None, *arguments)
    assert "Submitting maximum 50 job" in work.launch(None, *arguments, "--max-jobs-per-timespan", "50/1s")


def test_forcing_a_scenario_touches_it_alone(work):
    config = study()
    config["scenarios"]["t"] = study(model={"p": 41})["scenarios"]["s"]
    work.run(config)
    assert "Results are in" in work.launch(None, "--forcerun", "t", "--no-hooks")
    assert work.computed == ["t: replicates 1–3"]
    assert work.pending() == {}
    work.launch(None, "--forceall")
    assert len(work.computed) == 2


def test_touch_is_refused_before_it_changes_anything(work):
    work.run(study())
    work.write("study.yaml", study(replicates=4))
    before = work.snapshot()
    assert "--touch cannot mark results as current" in work.launch(None, "--touch", fails=True)
    assert work.snapshot() == before


def test_a_default_storage_provider_is_refused():
    workflow = SimpleNamespace(storage_settings=StorageSettings(default_storage_provider="fs"))
    with pytest.raises(InputError, match="cannot use a default storage provider"):
        StudyWorkflow(workflow, {}, ROOT, None)


@pytest.mark.parametrize(
    ("target", "nearest"),
    [
        ("dimenson", "dimension"),
        ("study/figures/dimenson.png", "dimension"),
        ("study/results/dimenson/summary.csv", "study/results/dimension/summary.csv"),
    ],
)
def test_a_mistyped_target_suggests_the_nearest_name(work, target, nearest):
    output = work.launch({"scenarios": {"dimension": study()["scenarios"]["s"]}}, target, fails=True)
    assert output.endswith(f"; did you mean {nearest!r}?\n")


def test_a_stale_file_is_made_again_whatever_its_date(work):
    work.run(study())  # This leaves none of Snakemake's own records, which Snakemake would go by.
    work.command("/usr/bin/find", "study", "-type", "f", "-exec", "touch", "-d", "tomorrow", "{}", "+")
    work.launch(study(["Bayes"]))
    assert set(work.csv("summary")["method"]) == {"Bayes"}


MODULE = """
module study:
    snakefile: {snakefile!r}
    config: {config}

use rule * from study as pclda_*

rule paper:
    default_target: True
    input: "out/figures/s.png", "out/figures/later.png"
    output: "paper.txt"
    shell: "ls {{input}} > {{output}}"
"""


@pytest.mark.parametrize("is_a_dict", [False, True])
def test_it_is_a_module(work, is_a_dict):
    config = study() | {"output": "out"}
    config["scenarios"]["later"] = config["scenarios"]["s"] | {"on_request": True}
    work.write("mine.yaml", config)
    given = config if is_a_dict else {"config_file": "mine.yaml"}
    work.write("Snakefile", MODULE.format(snakefile=str(ROOT / "Snakefile"), config=given))
    work.snakemake("-c2")
    assert "later.png" in (work.folder / "paper.txt").read_text()
    assert "Nothing to be done" in work.snakemake("-c2")
    if is_a_dict:  # The rest does not depend on how the config was given.
        return
    work.snakemake("-c2", "pclda_later")
    assert (work.folder / "out/results/report.html").exists()
    assert job_counts(work.snakemake("-n", "--forcerun", "pclda_s"))["pclda_run_block"] == 1
    shutil.copy(work.folder / "out/results/s/cells.csv", work.folder / "out/results/s/summary.csv")
    assert job_counts(work.snakemake("-n"))["paper"] == 1
