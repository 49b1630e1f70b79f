"""From a rule's command to its job. The command names the config, from which the job is planned anew."""

import argparse
import faulthandler
import gc
import json
import os
from functools import cache
from pathlib import Path
from typing import Any

from pclda.errors import InputError, without_traceback
from pclda.pipeline.freshness import Freshness
from pclda.pipeline.job import Job
from pclda.pipeline.ledger import Ledger
from pclda.pipeline.plan import Plan
from pclda.pipeline.startup import RUN_VARIABLE, quick_imports
from pclda.pipeline.steps import RULES
from pclda.pipeline.store import Store, lock
from pclda.pipeline.study import Study, read_overrides

#: The options that choose among a rule's jobs, in the order in which the plan writes them.
_WHICH_JOB = ("dataset", "test", "scenario", "cell", "methods", "replicates")


def parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("job.py", description="Run one job of a study, as `snakemake -p` prints it.")
    parser.add_argument("task", choices=RULES)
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
    """`progress` is a file descriptor, on which each replicate is announced so that a crash can be placed."""
    faulthandler.enable()
    args = parse(words)
    with without_traceback():
        with quick_imports():
            plan = plan_of(args.config, tuple(args.set), args.conda)
        job, store = _find_job(plan, args), plan.store
        run = _run_under_way(store)
        if RUN_VARIABLE in os.environ or "SLURM_JOB_ID" in os.environ:
            _restore_links(job, run.get("links", {}))
        else:
            held = _prepare_by_hand(plan, job)  # noqa: F841 (the lock lasts as long as this name)

        def announce(replicate: int) -> None:
            if progress is not None and job.plugins:
                os.write(progress, f"replicate {replicate}\n".encode())
            # On a cluster nothing else tells a job that its run was killed, and that another has begun.
            if not replicate and _run_under_way(store) != run:
                raise InputError("the run that started this job has ended, so its results were not stored")

        job.run(store, announce)
        gc.freeze()  # nothing is worth collecting on the way out
    return job


def _find_job(plan: Plan, args: argparse.Namespace) -> Job:
    """The job with this receipt, provided that the rest of the command is just what the config gives for it."""
    name, store = args.output[-1].stem, plan.store
    if name not in plan.jobs and set(args.scenario) <= plan.scenarios.keys():
        plan.add_report(args.scenario, args.theory, name)
    which = [word for key in _WHICH_JOB if getattr(args, key) for word in (f"--{key}", *getattr(args, key))]
    which += ["--theory"] if args.theory else []
    if job := plan.jobs.get(name):
        readable = {file for before in job.upstream for file in plan.jobs[before].outputs}
        planned = job.rule, job.arguments, {*job.outputs, store.receipt(name)}
        if planned == (args.task, which, set(args.output)) and readable.issuperset(args.input):
            return job
    raise InputError(
        f"this command is no job of {args.config} as it is now. If that, a table or pclda has changed while the study "
        "was running, run it again; `snakemake -n -p` prints the current commands"
    )


def _run_under_way(store: Store) -> dict[str, Any]:
    return json.loads(store.run_file.read_bytes()) if store.run_file.exists() else {}


def _restore_links(job: Job, links: dict[str, str]) -> None:
    """Snakemake deletes a job's outputs before it starts, and an output that is a link is to be written through."""
    for path in job.outputs:
        if str(path) in links and not os.path.lexists(path):
            path.symlink_to(links[str(path)])


def _prepare_by_hand(plan: Plan, job: Job) -> object:
    """What a run does for its jobs: see that the inputs are current, and that no file is lost. Returns the lock."""
    store, state = plan.store, Freshness(plan)
    if stale := [name for name in job.upstream if not state.is_done(name)]:
        before = plan.jobs[stale[0]]
        raise InputError(f"{before.outputs[0]} is missing or out of date: run the rule {before.rule} first")
    held, ledger = lock(store), Ledger(store, plan.study)
    if outputs := [path for path in job.outputs if store.cache not in path.parents]:
        ledger.check(outputs)
        print(*ledger.claim(outputs), sep="\n")
    return held
