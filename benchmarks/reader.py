"""Time and memory of `read_table` against `pandas.read_csv`, on made-up tables of 60,000 genes and 500 samples.

Each side runs in a process of its own. Time is the CPU time of the call; memory is the whole process's peak.
The two take turns, so that a busy spell slows both, and each figure is the least of the repeats.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

KINDS = ("counts", "decimals", "decimals with missing values", "17 digits")
MEASURE = """
import sys, time
{imports}
started = time.process_time()
{call}
print(time.process_time() - started)
"""
PANDAS = MEASURE.format(imports="import pandas", call="pandas.read_csv(sys.argv[1], sep='\\t', index_col=0)")
OURS = MEASURE.format(
    imports="from pclda import read_table",
    call="read_table(sys.argv[1], samples=sys.argv[2], label='group', missing='drop_genes')",
)


def write_table(path: Path, kind: str, genes: int, samples: list[str]) -> None:
    rng = np.random.default_rng(0)
    # Cells come from a pool, because formatting 30 million numbers would take longer than reading them.
    values = rng.lognormal(3, 2, 1_000_000).tolist()
    spelling = {"counts": "{:.0f}", "17 digits": "{!r}"}.get(kind, "{:.4f}")
    pool = np.array([spelling.format(value) for value in values], dtype=object)
    with path.open("w") as file:
        file.write("\t".join(["gene_id", *samples]) + "\n")
        for gene in range(genes):
            cells = pool[rng.integers(len(pool), size=len(samples))]
            if "missing" in kind and gene % 20 == 0:
                cells[rng.integers(len(samples), size=5)] = "NA"
            file.write("\t".join([f"ENSG{gene:011}.{gene % 19 + 1}", *cells]) + "\n")


def measure(program: str, *files: Path) -> tuple[float, float]:
    """CPU seconds and megabytes."""
    command = [sys.executable, Path(__file__).with_name("usage.py"), sys.executable, "-c", program, *files]
    printed = subprocess.check_output(command, text=True).split()
    return float(printed[0]), float(printed[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--genes", type=int, default=60_000)
    parser.add_argument("--samples", type=int, default=500)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    samples = [f"S{i:03}" for i in range(options.samples)]
    with tempfile.TemporaryDirectory() as folder:
        table, sheet = Path(folder, "table.tsv"), Path(folder, "sheet.csv")
        sheet.write_text("sample,group\n" + "".join(f"{name},{'ab'[i % 2]}\n" for i, name in enumerate(samples)))
        for kind in KINDS:
            write_table(table, kind, options.genes, samples)
            runs = [[measure(program, table, sheet) for program in (OURS, PANDAS)] for _ in range(options.repeats)]
            ours, theirs = np.min(runs, axis=0)
            name = f"`read_table` / `pandas.read_csv`, {kind}"
            print(f"| {name}, CPU time | {ours[0] / theirs[0]:.2f} | ≤ 2 | {ours[0]:.2f} s / {theirs[0]:.2f} s |")
            print(f"| {name}, memory | {ours[1] / theirs[1]:.2f} | ≤ 2.5 | {ours[1]:.0f} MB / {theirs[1]:.0f} MB |")


if __name__ == "__main__":
    main()
