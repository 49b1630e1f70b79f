"""Time a whole command in an empty folder, and compare two such runs."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import yaml

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
CORES = "2"


class Usage(NamedTuple):
    wall: float
    cpu: float
    megabytes: float  # the peak of the largest process
    output: str
    #: The content of each replicates.csv, by scenario.
    replicates: dict[str, bytes]

    def __str__(self) -> str:
        return f"{self.wall:.1f} s, {self.cpu:.0f} CPU s, {self.megabytes:.0f} MB"


class Ratio(NamedTuple):
    name: str
    value: float
    target: str  # such as "≥ 2.5"
    detail: str

    @property
    def holds(self) -> bool:
        limit = float(self.target[2:])
        return self.value >= limit if self.target[0] == "≥" else self.value <= limit


def measure(*arguments: str | Path, config: dict[str, Any] | None = None) -> Usage:
    """Run Python with these arguments in a new folder, which has `config` as study.yaml."""
    command = [sys.executable, HERE / "usage.py", sys.executable, *arguments]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "study.yaml").write_text(yaml.safe_dump(config))
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
        replicates = {file.parent.name: file.read_bytes() for file in Path(folder).rglob("replicates.csv")}
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    output, figures = done.stdout.rstrip().rsplit("\n", 1)
    wall, cpu, megabytes = map(float, figures.split())
    return Usage(wall, cpu, megabytes, output, replicates)


def snakemake(*arguments: str, config: dict[str, Any] | None = None, checkout: Path = ROOT) -> Usage:
    own = ["--configfile", "study.yaml"] if config else []
    return measure("-m", "snakemake", *arguments, "-s", checkout / "Snakefile", "-c", CORES, *own, config=config)


def fastest(*runs: Callable[[], Usage]) -> list[Usage]:
    """Return the best of three of each run, taken in turns, so that one disturbance does not decide the ratio."""
    rounds = [[run() for run in runs] for _ in range(3)]
    return [min(usages, key=lambda usage: usage.wall) for usages in zip(*rounds, strict=True)]


def compare(name: str, what: str, a: Usage, b: Usage, target: str) -> Ratio:
    return Ratio(name, getattr(a, what) / getattr(b, what), target, f"{a} / {b}")
