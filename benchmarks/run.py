"""Time and memory of the study and the library, each as a ratio to a baseline in the same run.

    ./run python benchmarks/run.py                 # every part: about an hour on two cores
    ./run python benchmarks/run.py slides scaling  # some parts

Commands are timed whole, in an empty folder. The exit code is 1 if a ratio misses its target.
"""

import argparse
import io
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml
from measuring import CORES, HERE, ROOT, Ratio, Usage, compare, fastest, measure, snakemake

RELEASE = "05b4ece"  # 0.3.0
SLIDES = [
    *("sample_size", "signal_strength", "dimension", "auxiliary_sample"),
    *("gls_intercepts", "gls_dimension", "gls_factors", "gls_loadings"),
]
SCRATCH = tempfile.TemporaryDirectory()


@cache
def textbook(replicates: int) -> Usage:
    return measure(HERE / "textbook.py", "--replicates", str(replicates), "--cores", CORES)


@cache
def released() -> Path:
    """Return the last release, taken from git's history, compiled as an installed copy would be."""
    archive = subprocess.check_output(["git", "archive", "--prefix=release/", RELEASE], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=SCRATCH.name, check=True)
    subprocess.run([sys.executable, "-m", "compileall", "-q", f"{SCRATCH.name}/release/src", ROOT / "src"], check=True)
    return Path(SCRATCH.name, "release")


def as_released(*arguments: str, checkout: Path = ROOT) -> Usage:
    """Run the slides' scenarios as the release's config has them."""
    return snakemake(*SLIDES, "--configfile", str(released() / "config/config.yaml"), *arguments, checkout=checkout)


def against_release(name: str, target: str, old: Usage, new: Usage) -> Ratio:
    """Compare the times of two runs, after checking that they had the same errors in every replicate."""
    for scenario, content in old.replicates.items():
        before, now = (pd.read_csv(io.BytesIO(text)) for text in (content, new.replicates[scenario]))
        if not np.allclose(*(rows[["test_error", "train_error"]] for rows in (before, now)), rtol=1e-9, atol=0):
            sys.exit(f"{scenario}: the errors differ from those of release 0.3.0")
    return compare(f"Now / release 0.3.0: {name}", "wall", new, old, target)


def slides() -> Iterator[Ratio]:
    old, new = fastest(partial(as_released, checkout=released()), partial(snakemake, *SLIDES))
    yield against_release("the eight slide scenarios", "≤ 1.05", old, new)
    yield compare("Textbook / the eight slide scenarios", "wall", textbook(100), new, "≥ 2.5")


def small() -> Iterator[Ratio]:
    """Time a study of five cells, three methods and 100 replicates, in which the fixed costs count most."""
    model = {"n": 100, "p": [100, 300, 500, 1000, 2000], "K": 5, "eta": 8}
    config = {"scenarios": {"small": {"model": model, "methods": ["PCLDA", "GLS-Plugin", "Ridge-LOO"]}}}
    old, new = fastest(*(partial(snakemake, config=config, checkout=checkout) for checkout in (released(), ROOT)))
    yield against_release("a small study", "≤ 1.05", old, new)


@cache
def _thousand(checkout: Path) -> Usage:
    return as_released("--config", "replicates=1000", checkout=checkout)


def thousand() -> Iterator[Ratio]:
    yield against_release("the slide scenarios, 1,000 replicates", "≤ 1.1", _thousand(released()), _thousand(ROOT))


def thousand_textbook() -> Iterator[Ratio]:
    yield compare("Textbook / the slide scenarios, 1,000 replicates", "wall", textbook(1000), _thousand(ROOT), "≥ 5")


def plugin_checks() -> Iterator[Ratio]:
    """Time the release's worked example, which has five plug-ins. It needs R with glmnet."""
    folder = released() / "examples" / "new_method"
    config = yaml.safe_load((folder / "study.yaml").read_text(encoding="utf-8"))

    def example(checkout: Path, output: str, replicates: int = 100) -> Usage:
        (folder / "study.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
        overrides = ["--config", f"output={SCRATCH.name}/{output}", f"replicates={replicates}"]
        arguments = ["--configfile", str(folder / "study.yaml"), "--directory", SCRATCH.name, *overrides]
        return snakemake(*arguments, checkout=checkout)

    old, new = example(released(), "old"), example(ROOT, "new")
    yield compare("Now / release 0.3.0: the worked example's first run", "wall", new, old, "≤ 1.1")
    (again,) = fastest(partial(example, ROOT, "new"))
    yield compare("Its rerun, which rechecks a replicate of each cell / its first run", "wall", again, new, "≤ 0.2")


def default() -> Iterator[Ratio]:
    old, new = snakemake(checkout=released()), snakemake()
    yield compare("Now / release 0.3.0: each one's default study", "wall", new, old, "≤ 1.2")
    yield compare("The default study / textbook", "wall", new, textbook(100), "≤ 2")


def real_data() -> Iterator[Ratio]:
    yield compare("`real_data` / textbook, CPU time", "cpu", snakemake("real_data"), textbook(100), "≤ 2")


def one_cell(p: int, sampler: str, replicates: int) -> dict[str, Any]:
    scenario = {"model": {"n": 100, "p": p, "K": 5, "eta": 8}, "methods": ["PCLDA", "GLS-Plugin"], "sampler": sampler}
    return {"replicates": replicates, "scenarios": {"cell": scenario}}


def one_job(config: dict[str, Any]) -> Callable[[], Usage]:
    return partial(measure, HERE / "one_job.py", config=config)


def scaling() -> Iterator[Ratio]:
    for sampler, small, large, target in [("reduced", 1000, 10**9, "≤ 1.2"), ("full", 2000, 20_000, "≤ 12")]:
        name, replicates = f"`{sampler}`, p = {large:,} / p = {small:,}", 1000 if sampler == "reduced" else 100
        jobs = fastest(*(one_job(one_cell(p, sampler, replicates)) for p in (large, small)))
        yield compare(f"{name}, one job", "wall", *jobs, target)
        yield compare(f"{name}, one job's memory", "megabytes", *jobs, target)
    many, few = (one_job(one_cell(1000, "reduced", replicates))() for replicates in (2000, 100))
    yield compare("One job's memory, 2,000 / 100 replicates", "megabytes", many, few, "≤ 1.05")


def planning() -> Iterator[Ratio]:
    config = one_cell(1000, "reduced", 100)
    config["scenarios"]["cell"]["model"] |= {"p": list(range(1000, 51_000, 1000)), "eta": list(range(1, 41))}
    large, usual = fastest(partial(snakemake, "-n", config=config), partial(snakemake, "-n"))
    yield compare("Dry run of 2,000 cells / of the default study", "wall", large, usual, "≤ 5")


def r_bridge() -> Iterator[Ratio]:
    """Time one trivial classifier in R and in Python, so that the difference is the bridge, R's start included."""
    twins = {
        "r": "fit <- function(X, y) ncol(X)\npredict_labels <- function(p, X) X[, 1] > 0\n"
        "linear_rule <- function(p) c(0, 1, numeric(p - 1))\n",
        "py": "import numpy as np\nclass First:\n  intercept_ = 0\n  def predict(self, X): return X[:, 0] > 0\n"
        "  def fit(self, X, y): self.coef_ = np.eye(1, X.shape[1])\n",
    }
    for kind, code in twins.items():
        Path(SCRATCH.name, f"first.{kind}").write_text(code)
    config = one_cell(1000, "full", 200)
    config["scenarios"]["cell"]["methods"] = ["First"]
    entries = [{"r": f"{SCRATCH.name}/first.r"}, {"estimator": f"{SCRATCH.name}/first.py:First"}]
    in_r, in_python = fastest(*(one_job(config | {"methods": {"First": entry}}) for entry in entries))
    name = "Milliseconds that the R bridge adds to a replicate, n = 100, p = 1,000"
    yield Ratio(name, 1000 * (in_r.wall - in_python.wall) / 200, "≤ 20", f"{in_r} / {in_python}")


def cohort() -> Iterator[Ratio]:
    """Compare a whole validation, report included, with the same fits in a plain loop, as the table grows tenfold."""

    def both(n: int, p: int) -> tuple[Usage, Usage]:
        rng, table = np.random.default_rng(0), Path(SCRATCH.name, "cohort.csv")
        frame = pd.DataFrame(rng.normal(size=(n, p)).round(3)).add_prefix("g")
        frame.assign(kind=np.tile(["a", "b"], n // 2), patient=np.arange(n) % (n // 2)).to_csv(table, index=False)
        scenario = {"datasets": "d", "folds": 5, "methods": ["Adaptive-LDA", "PAMR", "Majority"], "metrics": "auc"}
        datasets = {"d": {"table": str(table), "label": "kind", "groups": "patient"}}
        config = {"replicates": 2, "datasets": datasets, "scenarios": {"s": scenario}}
        return snakemake(config=config), measure(HERE / "plain_validation.py", table)

    small = both(100, 3000)
    for what, large in {"samples": both(1000, 3000), "genes": both(100, 30_000)}.items():
        for unit, word in {"cpu": "CPU time", "megabytes": "memory"}.items():
            ours, plain = (
                getattr(after, unit) / getattr(before, unit) for after, before in zip(large, small, strict=True)
            )
            name = f"Growth in {word} for ten times the {what}: a study / the methods alone"
            yield Ratio(name, ours / plain, "≤ 1.1", f"× {ours:.2f} / × {plain:.2f}")


def _rows_of(script: str) -> Iterator[Ratio]:
    """Yield the rows of a script that prints its own."""
    printed = subprocess.run([sys.executable, HERE / script], stdout=subprocess.PIPE, text=True, check=False).stdout
    if not printed:
        sys.exit(f"{script} measured nothing")
    for line in printed.splitlines():
        name, value, target, detail = (cell.strip() for cell in line.strip("|").split("|"))
        yield Ratio(name, float(value), target.removesuffix(" (missed)"), detail)


def estimator() -> Iterator[Ratio]:
    return _rows_of("estimator.py")


def reader() -> Iterator[Ratio]:
    return _rows_of("reader.py")


PARTS: dict[str, Callable[[], Iterator[Ratio]]] = {
    part.__name__: part
    for part in (
        *(slides, small, thousand, plugin_checks, default, real_data, thousand_textbook),
        *(estimator, reader, r_bridge, cohort, scaling, planning),
    )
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
