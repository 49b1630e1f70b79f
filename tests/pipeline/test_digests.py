"""A job's key covers all the code that the job runs, so that no edit or upgrade of pclda leaves a stale result."""

import pkgutil
import sys
import time
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path

import pytest
from cohorts import cohort, entry
from workspace import study

from pclda.errors import InputError
from pclda.pipeline.fingerprint import Fingerprints
from pclda.pipeline.plan import Plan
from pclda.study.methods.registry import METHODS
from pclda.study.plugins.watch import PACKAGE

#: These files start a job and keep its records. They decide nothing that it writes.
BOOKKEEPING = [PACKAGE / "pipeline" / f"{name}.py" for name in ("job", "receipts", "store", "fingerprint", "startup")]


def files_that_run(job, store):
    """Run a job, and return the files of pclda whose functions it calls."""
    names, before = set(), sys.gettrace()
    sys.settrace(lambda frame, event, argument: names.add(frame.f_code.co_filename))
    try:
        job.run(store)
    finally:
        sys.settrace(before)
    return {Path(name) for name in names if name.startswith(str(PACKAGE))}


def test_every_file_that_a_job_runs_is_in_its_key(work):
    for module in pkgutil.walk_packages([str(PACKAGE)], "pclda."):  # An import alone does not count.
        import_module(module.name)
    config = study(METHODS, replicates=2, metrics=["auc"], plot={"curves": ["predicted"]})
    config["datasets"] = entry(work, "d", cohort())
    config["scenarios"]["real"] = {"datasets": ["d"], "methods": ["PCLDA-Khat", "DSDA"], "folds": 2}
    plan, uncovered = Plan(work.settings(config)), set()
    # Drawing is slow, and its key has every part of pclda but the commands and the pipeline.
    for job in (job for job in plan.jobs.values() if job.rule != "draw_scenario"):
        covered = [*job.sources.stamps, *BOOKKEEPING]
        for file in files_that_run(job, plan.store):
            if not any(map(file.is_relative_to, covered)):
                uncovered.add((job.rule, str(file.relative_to(PACKAGE))))
    assert uncovered == set()


def test_a_table_that_is_saved_after_the_plan_is_not_stored_under_its_old_key(work):
    datasets = entry(work, "d", cohort())
    plan = Plan(work.settings({"datasets": datasets, "scenarios": {"s": {"datasets": "d", "methods": "Majority"}}}))
    (job,) = (job for job in plan.jobs.values() if job.rule == "read_dataset")
    time.sleep(0.05)  # The clock of the files is coarse.
    entry(work, "d", cohort(seed=1))
    with pytest.raises(InputError, match=r"d\.csv changed while the study was running"):
        job.run(plan.store)
    assert not plan.store.receipt(job.name).exists()


@pytest.mark.parametrize(
    ("name", "counts"), [("a.py", True), ("deep/er/b.R", True), ("deep/.a.py", False), ("__pycache__/a.pyc", False)]
)
def test_a_folder_counts_by_its_code_at_any_depth(work, name, counts):
    work.write("a.py", "before")
    before = Fingerprints().of_files(work.folder)
    time.sleep(0.05)
    work.write(name, "after")
    assert (Fingerprints().of_files(work.folder).key != before.key) == counts
    with pytest.raises(InputError, match="changed while") if counts else nullcontext():
        before.check_unchanged()
