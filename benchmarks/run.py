"""Time and memory of the study and the library, each as a ratio to a baseline in the same run.

    ./run python benchmarks/run.py                 # every part: 25 to 60 minutes on two cores
    ./run python benchmarks/run.py slides scaling  # some parts

Commands are timed whole, in an empty folder. The exit code is 1 if a ratio misses its target.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from pclda.study.config import Settings
from pclda.study.plan import Plan

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
CORES = "2"
SLIDES = [
    *("sample_size", "signal_strength", "dimension", "auxiliary_sample"),
    *("gls_intercepts", "gls_dimension", "gls_factors", "gls_loadings"),
]


class Usage(NamedTuple):
    wall: float
    cpu: float
    megabytes: float  # the peak of the largest process
    output: str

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
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    output, figures = done.stdout.rstrip().rsplit("\n", 1)
    wall, cpu, megabytes = map(float, figures.split())
    return Usage(wall, cpu, megabytes, output)


def snakemake(*arguments: str, config: dict[str, Any] | None = None) -> Usage:
    own = ["--configfile", "study.yaml"] if config else []
    return measure("-m", "snakemake", *arguments, "-s", ROOT / "Snakefile", "-c", CORES, *own, config=config)


@cache
def baseline(replicates: int) -> Usage:
    return measure(HERE / "textbook.py", "--replicates", str(replicates), "--cores", CORES)


def one_cell(p: int, sampler: str, replicates: int) -> dict[str, Any]:
    scenario = {"model": {"n": 100, "p": p, "K": 5, "eta": 8}, "methods": ["PCLDA", "GLS-Plugin"], "sampler": sampler}
    return {"replicates": replicates, "scenarios": {"cell": scenario}}


def one_job(p: int, sampler: str, replicates: int) -> Usage:
    """All the replicates of one cell in a single job, without Snakemake's fixed costs to hide behind."""
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        yaml.safe_dump(one_cell(p, sampler, replicates), file)
        spec = next(iter(Plan(Settings(Path(file.name))).blocks.values())).spec | {"last": replicates}
    return fastest(lambda: measure("-m", "pclda.job", "engine.block", json.dumps(spec), "block.jsonl"))


def fastest(run: Callable[[], Usage]) -> Usage:
    """The best of three, for commands so short that one disturbance would decide the ratio."""
    return min(run() for _ in range(3))


def compare(name: str, what: str, a: Usage, b: Usage, target: str) -> Ratio:
    return Ratio(name, getattr(a, what) / getattr(b, what), target, f"{a} / {b}")


def slides(replicates: int = 100, target: str = "≥ 2.5") -> Iterator[Ratio]:
    ours = snakemake(*SLIDES, "--config", f"replicates={replicates}")
    yield compare(
        f"Baseline / the eight slide scenarios, {replicates:,} replicates", "wall", baseline(replicates), ours, target
    )


def thousand() -> Iterator[Ratio]:
    return slides(1000, "≥ 5")


def default() -> Iterator[Ratio]:
    yield compare("The whole default study / baseline", "wall", snakemake(), baseline(100), "≤ 2")


def real_data() -> Iterator[Ratio]:
    yield compare("`real_data` / baseline, CPU time", "cpu", snakemake("real_data"), baseline(100), "≤ 2")


def scaling() -> Iterator[Ratio]:
    for sampler, small, large, target in [("reduced", 1000, 10**9, "≤ 1.2"), ("full", 2000, 20_000, "≤ 12")]:
        name = f"`{sampler}`, p = {large:,} / p = {small:,}"
        whole = [fastest(lambda: snakemake(config=one_cell(p, sampler, 100))) for p in (large, small)]  # noqa: B023
        yield compare(f"{name}, whole command", "wall", *whole, target)
        jobs = [one_job(p, sampler, 1000 if sampler == "reduced" else 100) for p in (large, small)]
        yield compare(f"{name}, one job", "wall", *jobs, target)
        yield compare(f"{name}, one job's memory", "megabytes", *jobs, target)
    many, few = one_job(1000, "reduced", 2000), one_job(1000, "reduced", 100)
    yield compare("One job's memory, 2,000 / 100 replicates", "megabytes", many, few, "≤ 1.05")


def planning() -> Iterator[Ratio]:
    config = one_cell(1000, "reduced", 100)
    config["scenarios"]["cell"]["model"] |= {"p": list(range(1000, 51_000, 1000)), "eta": list(range(1, 41))}
    large, usual = fastest(lambda: snakemake("-n", config=config)), fastest(lambda: snakemake("-n"))
    yield compare("Dry run of 2,000 cells / of the default study", "wall", large, usual, "≤ 5")


def estimator() -> Iterator[Ratio]:
    ours, theirs = map(float, measure(HERE / "estimator.py", "lung").output.split()[-2:])
    detail = f"{1000 * theirs:.0f} ms / {1000 * ours:.0f} ms"
    yield Ratio("scikit-learn's exact PCA and LDA / `PCLDA.fit`, lung data", theirs / ours, "≥ 5", detail)
    wide = measure(HERE / "estimator.py", "wide")
    size = float(wide.output.split()[-1]) / 1e6
    name = "The process's peak memory / X, for `PCLDA.fit` at n = 200, p = 500,000"
    yield Ratio(name, wide.megabytes / size, "≤ 2.5", f"{wide.megabytes:.0f} MB / {size:.0f} MB")


PARTS: dict[str, Callable[[], Iterator[Ratio]]] = {
    part.__name__: part for part in (slides, default, real_data, estimator, scaling, planning, thousand)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    chosen = parser.parse_args().parts or list(PARTS)
    if unknown := set(chosen) - set(PARTS):
        parser.error(f"unknown part {unknown.pop()!r}; choose from {', '.join(PARTS)}")
    if "PCLDA_DATA_DIR" in os.environ:  # the commands run in other folders
        os.environ["PCLDA_DATA_DIR"] = str(Path(os.environ["PCLDA_DATA_DIR"]).resolve())
    print("| Ratio | Measured | Target | From |\n|:--|--:|--:|:--|")
    missed = False
    for ratio in (ratio for part in chosen for ratio in PARTS[part]()):
        missed |= not ratio.holds
        verdict = "" if ratio.holds else " (missed)"
        print(f"| {ratio.name} | {ratio.value:.2f} | {ratio.target}{verdict} | {ratio.detail} |", flush=True)
    sys.exit(missed)
