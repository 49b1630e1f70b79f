"""A run or a command replaces only what pclda wrote."""

import os
import shutil
import threading

import numpy as np
import pytest
from workspace import ROOT, study

from pclda.errors import InputError
from pclda.files import write_text
from pclda.pipeline.ledger import Ledger
from pclda.pipeline.plan import Plan
from pclda.pipeline.study import Study

workflow = pytest.mark.workflow


@workflow
def test_a_run_never_replaces_its_input_or_a_users_file(work):
    sheet = work.folder / "study/results/s/samples.csv"
    sheet.parent.mkdir(parents=True)
    shutil.copy(ROOT / "config/example.csv", sheet)
    config = {"datasets": {"d": {"table": str(sheet), "label": "group"}}, "replicates": 2}
    config["scenarios"] = {"s": {"datasets": "d", "methods": "Ridge-LOO"}}
    assert "would replace its own input study/results/s/samples.csv" in work.run(config, fails=True)

    own = [work.write(f"study/{name}", "mine") for name in ("figures/s.pdf", "results/s/table.tex")]
    bystanders = [work.write(f"study/{name}", "mine") for name in ("figures/.draft.partial", "results/claims.csv")]
    for arguments in ([], ["-n"], ["--delete-all-output"]):
        output = work.launch(study(), *arguments, fails=True)
        assert "figures/s.pdf, study/results/s/table.tex, which pclda did not write" in output
    assert not (work.results / ".cache").exists()
    assert [file.read_text() for file in own] == ["mine"] * 2
    for file in own:
        file.unlink()
    assert "not from this run, and left out of the report: claims.csv" in work.run()
    assert [file.read_text() for file in bystanders] == ["mine"] * 2
    assert sheet.read_bytes() == (ROOT / "config/example.csv").read_bytes()


@workflow
def test_an_edited_output_is_kept_and_a_link_is_written_through(work):
    (work.folder / "study/figures").mkdir(parents=True)
    (link := work.folder / "study/figures/s.pdf").symlink_to("../../paper/figure1.pdf")
    work.run(study(joint_table="both"))
    first = (work.folder / "paper/figure1.pdf").read_bytes()
    for name in ("both.md", "s/table.tex"):
        (work.results / name).write_text("edited")
    assert "table.tex was changed after pclda wrote it" in work.run(study(replicates=4))
    assert [file.read_text() for file in work.results.glob(".replaced/results/s/*")] == ["edited"]
    assert (work.results / "both.md").read_text() == "edited"
    assert not (work.results / "both.tex").exists()
    assert link.is_symlink()
    assert (work.folder / "paper/figure1.pdf").read_bytes() != first


@workflow
def test_another_study_is_refused_but_not_one_that_was_moved_renamed_or_cloned(work):
    config = study() | {"output": "study"}
    work.run(config)
    work.write("other.yaml", config)
    assert "has the results of another study, study.yaml" in work.pclda("run", "other.yaml", fails=True)
    (work.folder / "study.yaml").rename(work.folder / "renamed.yaml")
    assert "note" not in work.pclda("run", "renamed.yaml")
    # A clone, beside which the original lives on.
    shutil.copytree(work.folder, clone := work.folder / "clone", ignore=shutil.ignore_patterns(".cache", ".snakemake"))
    work.folder = clone
    assert "note" not in work.pclda("run", "renamed.yaml")


def test_a_clones_committed_results_belong_to_the_slides_study(work):
    for folder in ("results", "figures"):
        shutil.copytree(
            ROOT / folder, work.folder / "study" / folder, ignore=shutil.ignore_patterns(".cache", ".replaced")
        )
    ours = Plan(Study(ROOT / "config/config.yaml", {"output": str(work.folder / "study")}))
    Ledger(ours.store, ours.study).check(file for job in ours.jobs.values() for file in job.outputs)
    with pytest.raises(InputError, match="results of another study"):
        Ledger(ours.store, work.settings(study())).check([])


def test_the_results_of_a_release_without_a_ledger_are_ours(work):
    release = ROOT / "tests/compatibility/0.2.0"
    shutil.copytree(release / "expected/cohort", work.folder / "study")
    for name in ("counts.tsv", "sheet.csv"):
        shutil.copy(release / name, work.folder)
    plan = Plan(work.settings((release / "cohort.yaml").read_text()))
    assert all(file.exists() for file in plan.jobs["inside.summary"].outputs[:3])
    Ledger(plan.store, plan.study).check(plan.jobs["inside.summary"].outputs)
    with pytest.raises(InputError, match="did not write"):
        Ledger(plan.store, plan.study).check([work.write("study/results/inside/design.tex", "mine")])


@workflow
def test_replay_and_init_replace_only_their_own_files(work):
    work.write("study.yaml", study())
    np.savez(work.folder / "mine.npz", X=[1], y=[1])
    before = (work.folder / "mine.npz").read_bytes()
    assert "is not a replicate's data" in work.pclda("replay", "study.yaml", "s", "--save", "mine.npz", fails=True)
    assert "one of the inputs" in work.pclda("replay", "study.yaml", "s", "--save", "study.yaml", fails=True)
    assert (work.folder / "mine.npz").read_bytes() == before
    for _ in range(2):
        work.pclda("replay", "study.yaml", "s", "--save", "data.npz")
    for name in ("a.yaml", "b.yaml"):
        work.pclda("init", name)
    work.write("pclda.schema.json", "mine")
    assert "is not a schema" in work.pclda("init", "c.yaml", fails=True)
    assert not (work.folder / "c.yaml").exists()


def test_a_named_pipe_is_written_through(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Thread(target=write_text, args=(pipe, "through"))
    writer.start()
    assert pipe.read_text() == "through"
    writer.join()
    assert pipe.is_fifo()
