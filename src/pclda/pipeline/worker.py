"""This module runs the job that a rule's command names. It plans that job anew from the config."""

import argparse
import faulthandler
import gc
import json
import os
from functools import cache
from pathlib import Path
from typing import IO, Any

from pclda.errors import InputError, without_traceback
from pclda.pipeline import owner
from pclda.pipeline.backups import Backups
from pclda.pipeline.freshness import Freshness
from pclda.pipeline.job import Job
from pclda.pipeline.plan import Plan
from pclda.pipeline.startup import RUN_VARIABLE, quick_imports
from pclda.pipeline.steps import RULES
from pclda.pipeline.store import Store, lock
from pclda.pipeline.study import Study, read_overrides

#: These options choose among a rule's jobs. The plan writes them in this order.
_WHICH_JOB = ("dataset", "test", "scenario", "cell", "methods", "replicates")


def parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("job.py", description="Run one job of a study, as `snakemake -p` prints it.")
    parser.add_argument("rule", choices=RULES)
    parser.add_argument("config", type=Path)
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE", help="as Snakemake's --config")
    parser.add_argument("--conda", type=Path, help="the environment file, under --sdm conda")
    for option in _WHICH_JOB:
        parser.add_argument(f"--{option}", nargs="*", default=[])
    parser.add_argument("--theory", action="store_true", help="the report has the checks of the theory")
    parser.add_argument("--input", nargs="*", type=Path, default=[])
    parser.add_argument("--output", nargs="+", type=Path, required=True, help="the job's files, and then its receipt")
    parser.add_argument("--log", type=Path, required=True)
    return parser.parse_args(words)


@cache
def plan_of(config: Path, overrides: tuple[str, ...], conda: Path | None) -> Plan:
    return Plan(Study(config, read_overrides(overrides)), conda)


def main(words: list[str], progress: int | None = None) -> Job:
    """Run a job. Each replicate is announced on the file descriptor `progress`, so that a crash can name it."""
    faulthandler.enable()
    args = parse(words)
    with without_traceback():
        with quick_imports():
            plan = plan_of(args.config, tuple(args.set), args.conda)
        job, store = _find_job(plan, args), plan.store
        run, backups = _run_under_way(store), Backups(store)
        is_part_of_a_run = RUN_VARIABLE in os.environ or "SLURM_JOB_ID" in os.environ
        held_lock = None if is_part_of_a_run else _prepare_by_hand(plan, job, backups)
        _restore_links(job, run.get("links", {}))
        backups.protect(job.outputs)

        def announce(replicate: int) -> None:
            if progress is not None and job.plugins:
                os.write(progress, f"replicate {replicate}\n".encode())
            # On a cluster nothing else tells a job that its run was killed, and that another has begun.
            if not replicate and _run_under_way(store) != run:
                raise InputError("the run that started this job has ended, so its results were not stored")

        job.run(store, announce)
        if held_lock:
            print(*backups.new_notes(), sep="\n")
        gc.freeze()  # The process is about to end, so nothing is worth collecting.
    return job


def _find_job(plan: Plan, args: argparse.Namespace) -> Job:
    """Return the job whose receipt the command names. The rest of the command must agree with the config."""
    name, store = args.output[-1].stem, plan.store
    if name not in plan.jobs and set(args.scenario) <= plan.scenarios.keys():
        plan.add_report(args.scenario, args.theory, name)
    which = [word for key in _WHICH_JOB if getattr(args, key) for word in (f"--{key}", *getattr(args, key))]
    which += ["--theory"] if args.theory else []
    if name in plan.jobs:
        job = plan.jobs[name]
        readable = {file for before in job.upstream for file in plan.jobs[before].outputs}
        planned = job.rule, job.arguments, {*job.outputs, store.receipt(name)}
        if planned == (args.rule, which, set(args.output)) and readable.issuperset(args.input):
            return job
    raise InputError(
        f"this command is no job of {args.config} as it is now. If that, a table or pclda has changed while the study "
        "was running, run it again; `snakemake -n -p` prints the current commands"
    )


def _run_under_way(store: Store) -> dict[str, Any]:
    return json.loads(store.run_file.read_bytes()) if store.run_file.exists() else {}


def _restore_links(job: Job, links: dict[str, str]) -> None:
    """Put back the outputs that were symbolic links. Snakemake has deleted them, but jobs write through them."""
    for path in job.outputs:
        if str(path) in links and not os.path.lexists(path):
            path.symlink_to(links[str(path)])


def _prepare_by_hand(plan: Plan, job: Job, backups: Backups) -> IO[str]:
    """Do for a job what a run would have done: check its inputs and its outputs, and return the lock."""
    store, state = plan.store, Freshness(plan)
    for name in job.upstream:
        if not state.is_done(name):
            before = plan.jobs[name]
            raise InputError(f"{before.outputs[0]} is missing or out of date: run the rule {before.rule} first")
    held_lock = lock(store)
    owner.check_outputs(plan.study, store, job.outputs)
    if owner.take_over(plan.study, store):
        backups.forget_what_was_written()
    return held_lock
