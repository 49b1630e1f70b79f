"""No file is lost, and ordinary handling of an output folder never blocks a run."""

import os
import shutil
import threading

import numpy as np
import pytest
from workspace import ROOT, study

from pclda.errors import InputError
from pclda.files import write_text
from pclda.pipeline.owner import check_outputs
from pclda.pipeline.store import Store
from pclda.pipeline.study import Study

pytestmark = pytest.mark.workflow


def copies(work):
    """Return the text of each copy that pclda has kept, by the name of its file."""
    kept = (path for path in work.results.glob(".replaced/**/*") if path.is_file())
    return {path.stem: path.read_text(errors="replace") for path in kept}


def test_a_run_never_replaces_its_input_or_a_folder(work):
    sheet = work.write("study/results/s/samples.csv", (ROOT / "config/example.csv").read_text())
    config = {"datasets": {"d": {"table": str(sheet), "label": "group"}}, "replicates": 2}
    config["scenarios"] = {"s": {"datasets": "d", "methods": "Ridge-LOO"}}
    assert "would replace its own input study/results/s/samples.csv" in work.run(config, fails=True)
    work.write("study/figures/s.png/mine.txt", "mine")
    assert "study/figures/s.png, but that is not a file" in work.run(study(), fails=True)
    assert not (work.results / ".cache").exists()


def test_a_users_file_is_copied_if_it_is_in_the_way_and_otherwise_left_alone(work):
    for name in ("figures/s.pdf", "results/s/table.tex"):
        work.write(f"study/{name}", "mine")
    bystanders = [work.write(f"study/{name}", "mine") for name in ("figures/.draft.partial", "results/claims.csv")]
    output = work.run(study())
    assert "kept a copy of study/figures/s.pdf, study/results/s/table.tex in study/results/.replaced" in output
    assert copies(work) == {"s.pdf": "mine", "table.tex": "mine"}
    assert "also has claims.csv" in output
    assert [file.read_text() for file in bystanders] == ["mine"] * 2


def test_an_edited_output_is_kept_and_a_link_is_written_through(work):
    (work.folder / "study/figures").mkdir(parents=True)
    link, figure = work.folder / "study/figures/s.pdf", work.write("paper/figure1.pdf", "a sketch")
    link.symlink_to("../../paper/figure1.pdf")
    work.run(study(joint_table="both"))
    first = figure.read_bytes()
    for name in ("both.md", "s/table.tex"):
        (work.results / name).write_text("edited")
    shutil.copy(work.results / "s/table.md", work.results / "s/first.md")
    assert "kept a copy of study/results/s/table.tex in" in work.run(study(replicates=4))
    assert copies(work) == {"s.pdf": "a sketch", "table.tex": "edited"}
    # Of the files that the study no longer makes, only the unedited one is deleted.
    assert (work.results / "both.md").read_text() == "edited"
    assert not (work.results / "both.tex").exists()
    assert (work.results / "s/first.md").exists()
    assert link.is_symlink()
    assert figure.read_bytes() != first


EDITOR = """
import pathlib
class Editor:
    def fit(self, X, y):
        if pathlib.Path("study/results/s/table.tex").exists():
            pathlib.Path("study/results/s/table.tex").write_text("my caption")
            pathlib.Path("plot_for_talk.py").write_text("print(1)")
    def predict(self, X):
        return X[:, 0] > 0
"""


def test_an_edit_during_the_run_is_kept(work):
    work.write("editor.py", EDITOR)
    own = {"Editor": {"estimator": "editor.py:Editor"}}
    work.run(study(own=own))
    output = work.launch(study(["Editor"], own=own))
    assert copies(work) == {"table.tex": "my caption"}
    assert "kept a copy of study/results/s/table.tex in" in output
    assert output.splitlines()[-1].startswith("Results are in")


SAVING_CURVE = """
import os, pathlib
def limit(p):
    for name in ("study/results/s/table.tex", "last.txt"):
        pathlib.Path(name).write_text(f"saved by {os.getpid()}")
    return 0.1
"""


def test_a_file_that_is_saved_while_its_job_runs_is_kept(work):
    # The last caller of this curve is the job that writes the table, after the old table has been deleted.
    work.write("theory.py", SAVING_CURVE)
    (work.results / "s").mkdir(parents=True)
    config = study(model={"p": [40, 50]}, plot={"curves": ["Limit"]})
    work.run(config | {"curves": {"Limit": {"function": "theory.py:limit"}}}, "study/figures/s.png")
    kept = [file.read_text() for file in work.results.glob(".replaced/results/s/table.tex.*")]
    assert (work.folder / "last.txt").read_text() in kept


def test_deleting_a_scenarios_output_touches_it_alone_and_keeps_an_edit(work):
    config = study()
    config["scenarios"]["t"] = study(model={"p": 41})["scenarios"]["s"]
    work.run(config)
    (work.results / "t/table.tex").write_text("my caption")
    before = work.snapshot()
    listed = work.launch(None, "t", "--delete-all-output", "-np")
    assert "Would delete study/results/t/table.tex" in listed
    assert "results/s/" not in listed
    assert work.snapshot() == before
    assert "kept a copy of study/results/t/table.tex in" in work.launch(None, "t", "--delete-all")
    assert copies(work) == {"table.tex": "my caption"}
    assert [file.parent.name for file in work.results.glob("*/summary.csv")] == ["s"]
    assert work.pending()["run_block"] == 1


@pytest.mark.parametrize("lost", [["results"], ["results/.cache", "results/.written"], ["results/.cache"]])
def test_a_run_continues_after_rm_or_a_zip_or_a_clone_and_keeps_no_needless_copy(work, lost):
    work.run(study())
    for path in (work.folder / "study" / name for name in lost):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    assert "note" not in work.run()
    assert not (work.results / ".replaced").exists()


def test_a_scenario_may_change_its_letter_case(work):
    work.run(study(joint_table="both"))
    # These links stand in for a file system that ignores letter case.
    for old, new in {"figures/s.png": "S.png", "results/s": "S", "results/both.md": "Both.md"}.items():
        (work.folder / "study" / old).with_name(new).symlink_to(old.partition("/")[2])
    work.run({"replicates": 3, "scenarios": {"S": study(joint_table="Both")["scenarios"]["s"]}})
    assert work.computed == []
    assert (work.results / "Both.md").exists()


def test_another_study_is_refused_but_not_a_copy_with_a_renamed_config(work):
    config = study() | {"output": "study"}
    original = work.folder / "v1"
    work.folder, work.results = original, original / "study/results"
    work.run(config)
    work.write("other.yaml", config | {"seed": 2})
    assert "has the results of another study, study.yaml" in work.pclda("run", "other.yaml", fails=True)

    work.folder = shutil.copytree(original, original.with_name("v2"))
    work.results = work.folder / "study/results"
    (work.folder / "study.yaml").rename(work.folder / "renamed.yaml")
    assert "summary.csv" not in work.pclda("run", "renamed.yaml")

    # A different study may take over the folder of a config that is gone, but the old results are kept.
    old_summary = (work.results / "s/summary.csv").read_text()
    (work.folder / "renamed.yaml").unlink()
    assert "kept a copy of" in work.pclda("run", "other.yaml")
    assert copies(work)["summary.csv"] == old_summary


def test_a_clones_committed_results_belong_to_the_slides_study(work):
    store = Store(ROOT)
    check_outputs(Study(ROOT / "config/config.yaml"), store, [])
    with pytest.raises(InputError, match="results of another study"):
        check_outputs(work.settings(study()), store, [])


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
