"""A workspace is a folder in which a test uses pclda's commands.

docs/development/README.md says which of its calls to use for what.
"""

import atexit
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
from functools import cache, partial
from pathlib import Path

import pytest
import yaml

from pclda.pipeline.plan import Plan
from pclda.pipeline.startup import ONE_THREAD
from pclda.pipeline.study import Study
from pclda.pipeline.trial_run import try_scenarios
from pclda.results.loading import read_csv

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(sys.executable).parent
needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="needs Rscript; .ci/run installs it")
MODEL = {"n": 30, "p": 40, "K": 2, "eta": 8, "sigma_A": 1}


def skip_without_glmnet():
    if subprocess.run(["Rscript", "-e", "find.package('glmnet')"], capture_output=True, check=False).returncode:
        pytest.skip("needs the R package glmnet; .ci/run installs it")


def study(methods=("PCLDA",), model=None, own=None, replicates=3, **scenario):
    """Return a config with one small scenario, `s`."""
    scenario = {"model": MODEL | (model or {}), "methods": list(methods), **scenario}
    return {"replicates": replicates, "methods": own or {}, "scenarios": {"s": scenario}}


def copy_checkout(folder):
    for name in ("src", "workflow", "profiles", "config"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("Snakefile", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)


@cache
def warm_parent():
    """Start the process whose forks run the commands. It ends with its standard input."""
    command = [sys.executable, Path(__file__).with_name("warm_parent.py")]
    environment = os.environ | ONE_THREAD | {"PYTHONIOENCODING": "utf-8"}
    # It starts in an empty folder, so that code which remembers that folder cannot write into the checkout.
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    process = subprocess.Popen(command, cwd=folder, env=environment, **pipes)
    atexit.register(process.communicate)
    return process


def checked(status, output, fails=False, traceback=False):
    assert bool(status) == fails, output
    assert ("Traceback" in output) == traceback, output
    return output


class Workspace:
    """The workspace's config is study.yaml, so its results are in study/results."""

    def __init__(self, folder):
        self.folder, self.results, self.environment = folder, folder / "study" / "results", dict(os.environ)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = textwrap.dedent(content) if isinstance(content, str) else yaml.safe_dump(content, sort_keys=False)
        path.write_text(text, encoding="utf-8")
        return path

    def start(self, program, *arguments, **options):
        """Start a program of the environment, with both of its output streams on `stdout`."""
        command = [BIN / program, *map(str, arguments)]
        options |= {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        return subprocess.Popen(command, cwd=self.folder, env=self.environment, **options)

    def command(self, program, *arguments, **expected):
        process = self.start(program, *arguments)
        output = process.communicate()[0]
        return checked(process.returncode, output, **expected)

    def pclda(self, *arguments, **expected):
        """Run the command in a fork of a warm process, with a stand-in for Snakemake, and return what it prints."""
        return self.in_a_fork("stand-in", "pclda", *arguments, **expected)

    def snakemake(self, *arguments, **expected):
        return self.in_a_fork("snakemake", "snakemake", *arguments, **expected)

    def in_a_fork(self, kind, *arguments, **expected):
        """Run a command line as warm_parent.py describes, and return what it prints."""
        parent = warm_parent()
        with tempfile.NamedTemporaryFile("r", encoding="utf-8") as log:
            request = {"arguments": list(map(str, arguments)), "folder": str(self.folder), "log": log.name}
            print(json.dumps(request | {"environment": self.environment, "kind": kind}), file=parent.stdin, flush=True)
            return checked(int(parent.stdout.readline()), log.read(), **expected)

    def run(self, config=None, *arguments, **expected):
        """Run study.yaml. Afterwards, `computed` has the blocks that this run computed, as their logs name them."""
        return self._run(self.pclda, config, arguments, expected)

    def launch(self, config=None, *arguments, **expected):
        """Do the same as `run`, with Snakemake itself. That takes a second longer if there are jobs to run."""
        return self._run(partial(self.in_a_fork, "snakemake", "pclda"), config, arguments, expected)

    def _run(self, pclda, config, arguments, expected):
        if config is not None:
            self.write("study.yaml", config)
        before = self._logs()
        output = pclda("run", "study.yaml", *arguments, **expected)
        logs = "".join(log.read_text(encoding="utf-8") for log, _ in self._logs() - before)
        self.computed = sorted(re.findall(r"^(.*: replicates \d+–\d+) in", logs, re.MULTILINE))
        return output

    def _logs(self):
        return {(log, log.stat().st_mtime_ns) for log in self.results.glob(".cache/logs/*")}

    def recomputed(self, config=None, *arguments):
        self.summarize(config, *arguments)
        return self.computed

    def settings(self, config):
        return Study(self.write("study.yaml", config), {"output": str(self.folder / "study")})

    def compute(self, config):
        """Run the jobs up to the summaries in this process, and return the plan."""
        settings = self.settings(config)
        plan = Plan(settings)
        try_scenarios(settings, settings.scenarios)
        for name, job in plan.jobs.items():
            if name.startswith(("dataset-", "block-")) or name.endswith(".summary"):
                job.run(plan.store)
        return plan

    def means(self, scenario="s"):
        """Return the means of a scenario with one cell, with a row for each method and a column for each metric."""
        return self.csv("summary", scenario).pivot(index="method", columns="metric", values="mean")

    def snapshot(self):
        files = (path for path in self.folder.rglob("*") if ".snakemake" not in path.parts)
        return {path: path.stat().st_ctime_ns for path in files}

    def summarize(self, config=None, *arguments, **expected):
        """Run as far as the summary of `s`: figures take longer than these small studies."""
        return self.run(config, "study/results/s/summary.csv", *arguments, **expected)

    def pending(self, *arguments):
        """Return how many jobs of each rule a dry run lists."""
        return job_counts(self.run(None, "-n", *arguments))

    def commands(self, rule, *arguments):
        """Return the commands that a dry run prints for a rule's jobs."""
        return re.findall(
            rf"^(?:Shell command: )?(.*job\.py {rule} .*)", self.launch(None, "-n", "-p", *arguments), re.MULTILINE
        )

    def csv(self, name, scenario="s"):
        return read_csv(self.results / scenario / f"{name}.csv")

    def all_csv(self, output="study"):
        folder = self.folder / output / "results"
        return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*.csv")}


def job_counts(output):
    return {rule: int(count) for rule, count in re.findall(r"^(\w+) +(\d+)$", output, re.MULTILINE)}
