"""This process does the slow imports once, and then runs each command of the tests in a fork of itself.

A fork starts as clean as a new process: it has no user's module, and nothing that an earlier command left. Each line of
the standard input is a request in JSON, and each answer is an exit status. A request's `kind` says whether `pclda run`
gets "snakemake" itself or its "stand-in".
"""

import atexit
import json
import os
import pkgutil
import signal
import sys
import tempfile
from contextlib import redirect_stdout
from functools import partial
from importlib import import_module, metadata
from pathlib import Path
from types import SimpleNamespace

import snakemake_stand_in
from fontTools import subset

import pclda
from pclda import cli
from pclda.pipeline import warm, warm_start, worker
from pclda.pipeline.plan import Plan
from pclda.pipeline.startup import quick_imports
from pclda.pipeline.study import Study
from pclda.study.plugins.watch import version


def import_what_commands_need():
    for module in pkgutil.walk_packages(pclda.__path__, "pclda."):
        import_module(module.name)
    for name in ("snakemake.cli", "snakemake.workflow"):
        import_module(name)
    # Each job that imports a package would search the installed ones again, which takes a second.
    metadata.packages_distributions = metadata.packages_distributions().copy
    # Embedding these two tables of a font takes a third of a figure's time, and a PDF reader does not use them.
    subset.Options._drop_tables_default += ["GPOS", "GSUB"]


def rehearse():
    """Run a small study, since the first one in a process also loads the fonts and compiles the templates."""
    scenario = {"model": {"n": 20, "p": [20, 30], "K": 1, "eta": 5}, "methods": ["PCLDA", "Bayes"]}
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(None):
        config = Path(folder, "study.yaml")
        config.write_text(json.dumps({"output": folder, "replicates": 2, "scenarios": {"s": scenario}}))
        plan = Plan(Study(config))
        plan.add_report(["s"], with_theory=False)
        for job in plan.jobs.values():
            if job.rule != "check_theory":
                job.run(plan.store)
    version.cache_clear()  # A test may install another version of a package.


class ForkedWarmProcess:
    """This takes the place of the `Popen` of a run's warm process, which would repeat all the imports."""

    def __init__(self, command, stdin, process_group):
        self.pid, self.has_ended = os.fork(), False
        if not self.pid:
            atexit._clear()  # Those functions are Snakemake's.
            os.setpgid(0, process_group)
            os.dup2(stdin, 0)
            os.closerange(3, 1024)
            snakemake_stand_in.call_and_exit(warm.serve)

    def poll(self):
        return None

    def kill(self):
        if not self.has_ended:
            os.kill(self.pid, signal.SIGKILL)

    def wait(self):
        if not self.has_ended:
            self.has_ended = bool(os.waitpid(self.pid, 0))


def run_command(kind, arguments, folder, environment):
    """Run a command line that begins with "pclda", "snakemake" or "job.py"."""
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.path[:0] = filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
    sys.argv = arguments
    if kind == "stand-in":
        sys.modules["snakemake.cli"] = snakemake_stand_in
    programs = {"pclda": cli.main, "snakemake": sys.modules["snakemake.cli"].main}
    programs.get(arguments[0], partial(worker.main, arguments[1:]))()


if __name__ == "__main__":
    del sys.path[0]  # A user's code cannot import from this folder.
    with quick_imports():
        import_what_commands_need()
        rehearse()
    warm_start.subprocess = SimpleNamespace(Popen=ForkedWarmProcess)
    for line in sys.stdin:
        request = json.loads(line)
        log = request.pop("log")
        print(snakemake_stand_in.in_a_fork(partial(run_command, **request), log), flush=True)
