"""This module takes the place of Snakemake in the tests, since starting Snakemake costs more than a small study.

The rest is pclda's own: the plan, the run with its checks, the jobs and the messages. It runs one job at a time.
A job that runs the user's code gets a fork of a process that has not imported that code.
"""

import argparse
import atexit
import logging
import multiprocessing
import os
import socket
import sys
import traceback
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import partial
from pathlib import Path

from pclda.errors import without_traceback
from pclda.pipeline import worker
from pclda.pipeline.console import Console
from pclda.pipeline.run import Request, Run
from pclda.pipeline.startup import CONFIG_KEY, RUN_VARIABLE


def in_a_fork(function, log):
    """Call `function` in a child process that prints to the file `log`, and return the child's exit status."""
    sys.stdout.flush()
    if pid := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])

    def print_to_log_and_call():
        Path(log).parent.mkdir(parents=True, exist_ok=True)
        output = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND)
        for stream, file in enumerate([os.open(os.devnull, os.O_RDONLY), output, output]):
            os.dup2(file, stream)
        function()

    call_and_exit(print_to_log_and_call)


def call_and_exit(function):
    """Call `function` as Python runs a program, but skip the slow unloading of the modules."""
    status = exit_status(function)
    atexit._run_exitfuncs()
    sys.stdout.flush()
    os._exit(status)


def exit_status(function):
    try:
        function()
        return 0
    except SystemExit as end:
        if not isinstance(end.code, str):
            return end.code or 0
        print(end.code, file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    return 1


def parse():
    parser = argparse.ArgumentParser()
    parser.add_argument("targets", nargs="*")
    parser.add_argument("--dry-run", "-n", action="store_true")
    parser.add_argument("--forcerun", nargs="+", default=[])
    parser.add_argument("--config", nargs="+")
    for ignored in ("--snakefile", "--workflow-profile", "--cores"):
        parser.add_argument(ignored)
    args, unknown = parser.parse_known_args()
    assert not unknown, f"only Snakemake itself knows {unknown}: use work.launch"
    return args


def start_job_server():
    """Return a function that runs a job in a fork of this process as it is now, and returns the job's exit status."""
    ours, its = multiprocessing.Pipe()

    def ask(words, log):
        ours.send((words, log, dict(os.environ)))
        return ours.recv()

    def run_job(words, environment):
        os.environ.update(environment)
        worker.main(words)

    if pid := os.fork():
        atexit.register(os.waitpid, pid, 0)
        atexit.register(ours.close)  # This is called first, and ends the server.
        return ask
    ours.close()
    with suppress(EOFError):
        while True:
            words, log, environment = its.recv()
            its.send(in_a_fork(partial(run_job, words, environment), log))
    os._exit(0)


def run_job_here(words, log):
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("w", encoding="utf-8") as file, redirect_stdout(file), redirect_stderr(file):
        return exit_status(partial(worker.main, words))


def jobs_with_users_code(plan):
    has_function = {name for name, one in plan.study.scenarios.items() if any(curve.function for curve in one.curves)}
    return {name for name, job in plan.jobs.items() if job.plugins or job.scenario in has_function}


def due_jobs(run, targets):
    """Return the names of the stale jobs that these jobs need, each after those whose files it reads."""
    due = {}

    def visit(name):
        if name not in due and run.is_stale(name):
            for before in run.plan.jobs[name].upstream:
                visit(before)
            due[name] = None

    for name in targets:
        visit(name)
    return list(due)


def main():
    args = parse()
    *overrides, config = args.config
    config = Path(config.removeprefix(f"{CONFIG_KEY}="))
    config = config.relative_to(Path.cwd()) if config.is_relative_to(Path.cwd()) else config
    with without_traceback():
        plan = worker.plan_of(config, tuple(overrides), None)
        isolated = jobs_with_users_code(plan)
        runners = dict.fromkeys(isolated, start_job_server()) if isolated and not args.dry_run else {}
        writers = {str(file): job for job in plan.jobs.values() for file in job.outputs}
        files = [writers[target] for target in args.targets if "/" in target]
        named = ({*args.targets, *args.forcerun} & plan.scenarios.keys()) | {job.scenario for job in files}
        is_whole_study = not args.targets or "all" in args.targets
        run = Run(plan, Request("run", args.dry_run, named, set(args.forcerun), is_whole_study))
        atexit.register(run.close)
        target_rules = [target for target in args.targets if "/" not in target] if args.targets else ["all"]
        due = due_jobs(run, [job.name for job in files] + ["verdict"] * bool(target_rules))

    counts = Counter([*(plan.jobs[name].rule for name in due), *target_rules])
    if not due:
        print("Nothing to be done (all requested files are present and up to date).")
    elif args.dry_run:
        print(*(f"{rule} {count}" for rule, count in [*counts.items(), ("total", counts.total())]), sep="\n")
    else:
        run_jobs(run, due, counts.total(), runners, [str(config), *(["--set", *overrides] if overrides else [])])


def run_jobs(run, names, total, runners, config_words):
    os.environ[RUN_VARIABLE] = f"{socket.gethostname()} {os.getpid()} {run.name}"
    console = Console(lambda: run, lambda: None)
    console.attach(lists_jobs=False)

    def tell(event, **details):
        console.filter(logging.makeLogRecord({"event": event, "levelno": logging.INFO, **details}))

    tell("run_info", stats={"total": total})
    console.start()
    for done, name in enumerate(names, start=1):
        job, log = run.plan.jobs[name], run.store.log(name)
        outputs = [*job.outputs, run.store.receipt(name)]
        for path in outputs:  # Snakemake does the same before a job starts.
            path.unlink(missing_ok=True)
            path.parent.mkdir(parents=True, exist_ok=True)
        words = [job.rule, *config_words, *job.arguments, "--output", *map(str, outputs), "--log", str(log)]
        if runners.get(name, run_job_here)(words, log):
            tell("job_error", log=[log])
            console.fail()
        tell("progress", done=done, total=total)
    console.finish()
