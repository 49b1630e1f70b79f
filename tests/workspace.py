"""A folder in which tests use the real commands."""

import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pandas as pd
import yaml

ROOT = Path(__file__).resolve().parents[1]
BIN = Path(sys.executable).parent
MODEL = {"n": 30, "p": 40, "K": 2, "eta": 8, "sigma_A": 1}


def study(methods=("PCLDA",), model=None, own=None, replicates=3, **scenario):
    """A config with one small scenario, `s`."""
    scenario = {"model": MODEL | (model or {}), "methods": list(methods), **scenario}
    return {"replicates": replicates, "methods": own or {}, "scenarios": {"s": scenario}}


def copy_checkout(folder):
    for name in ("src", "workflow", "profiles", "config"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("Snakefile", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)


class Workspace:
    """Its config is study.yaml, so its results are in study/results."""

    def __init__(self, folder):
        self.folder, self.results, self.environment = folder, folder / "study" / "results", dict(os.environ)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = textwrap.dedent(content) if isinstance(content, str) else yaml.safe_dump(content, sort_keys=False)
        path.write_text(text, encoding="utf-8")
        return path

    def start(self, program, *arguments, **options):
        """Both streams go to `stdout`."""
        command = [BIN / program, *map(str, arguments)]
        options |= {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        return subprocess.Popen(command, cwd=self.folder, env=self.environment, **options)

    def command(self, program, *arguments, fails=False, traceback=False):
        process = self.start(program, *arguments)
        output = process.communicate()[0]
        assert bool(process.returncode) == fails, output
        assert ("Traceback" in output) == traceback, output
        return output

    def pclda(self, *arguments, **expected):
        return self.command("pclda", *arguments, **expected)

    def run(self, config=None, *arguments, **expected):
        if config is not None:
            self.write("study.yaml", config)
        return self.pclda("run", "study.yaml", *arguments, **expected)

    def summarize(self, config=None, *arguments, **expected):
        """Run as far as the summary of `s`: figures take longer than these small studies."""
        return self.run(config, "study/results/s/summary.csv", *arguments, **expected)

    def pending(self, *arguments):
        """How many jobs of each rule a dry run lists."""
        return job_counts(self.run(None, "-n", *arguments))

    def csv(self, name, scenario="s"):
        return pd.read_csv(self.results / scenario / f"{name}.csv")

    def all_csv(self, output="study"):
        folder = self.folder / output / "results"
        return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*.csv")}


def job_counts(output):
    return {rule: int(count) for rule, count in re.findall(r"^(\w+) +(\d+)$", output, re.MULTILINE)}


def computed(output):
    """The blocks that a run computed, as it names them."""
    return sorted(re.findall(r"^(.*: replicates \d+–\d+) in", output, re.MULTILINE))
