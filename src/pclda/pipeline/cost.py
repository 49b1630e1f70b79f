"""Rough time and memory of a job, from its cell: for block sizes, limits and cluster requests."""

import math
from dataclasses import dataclass
from pathlib import Path

from pclda.cohort.entry import DatasetEntry
from pclda.spreadsheet import MAX_VALUES
from pclda.study.sampling.simulation import Simulation

_BLOCK_SIZES = (1000, 500, 250, 100, 50, 25, 10, 5, 2, 1)
# Long enough to outweigh a job's start-up, and short enough that no core waits long for the last one.
_BLOCK_SECONDS = 20
_INTERPRETER_BYTES = 300e6
#: On a cluster's node the job also has two Snakemake processes; and an R method has R, with packages such as glmnet.
SNAKEMAKE_MB, R_MB = 350, 400
#: For a user's model that has no key `p`.
_ASSUMED_P = 1000


@dataclass(frozen=True)
class Cost:
    seconds: float  # a replicate
    memory: float  # bytes
    block_size: int

    @property
    def memory_mb(self) -> int:
        return math.ceil(self.memory / 1e6)

    def minutes(self, replicates: int) -> int:
        """A time limit with room for a node ten times slower."""
        return 5 + math.ceil(10 * self.seconds * replicates / 60)


def dimension(simulation: Simulation) -> int:
    p = simulation.values.get("p")
    return int(p) if isinstance(p, int | float) and 0 < p < math.inf else _ASSUMED_P


def simulation_cost(simulation: Simulation, K: int, fits: int, is_spectral: bool, draws_test_rows: bool) -> Cost:
    """`fits` counts the variants that do not share their work, and K the latent variables of a row."""
    n, p, n_test = simulation.n, dimension(simulation), simulation.n_test
    n_holdout, n_auxiliary = simulation.n_holdout, simulation.n_auxiliary
    width = min(p, K + n + n_holdout + n_auxiliary) if simulation.sampler == "reduced" else p
    test_rows = n_test if draws_test_rows else 0
    if is_spectral:
        side = min(max(n, n_auxiliary), width)
        rows = 3 * n + n_holdout + 3 * n_auxiliary + test_rows
        seconds = 1e-3 + 5e-9 * rows * width + side * (1e-10 * n * width + 2e-7 * side + 4e-10 * side**2)
        values = (rows + 5 * K) * width + 8 * side**2
    else:
        rows = 8 * n + 2 * (n_holdout + n_auxiliary) + 6 * test_rows
        seconds = fits * (0.1 + 3e-8 * rows * width)
        values = (rows + 5 * K) * width
    values += 4 * K * (n_test + K) + 4 * n_test
    seconds += 2e-8 * K * n_test + 1e-9 * K**3
    if isinstance(classes := simulation.values.get("classes"), int) and classes > 2:  # each exact risk is an integral
        seconds += (4 if is_spectral else 2 + fits) * classes * (1e-3 if classes <= 5 else 5e-3 + 2e-4 * classes)
    size = next(size for size in _BLOCK_SIZES if size * seconds <= _BLOCK_SECONDS or size == 1)
    return Cost(seconds, _INTERPRETER_BYTES + 8 * values, size)


def split_cost(chains: list[list[DatasetEntry]], fits: int) -> Cost:
    """For this many fits a replicate. Block sizes ignore the data sets' sizes, since those are only guessed."""
    values = sum(_guess_values(chain[0]) for chain in chains)
    return Cost(fits * (0.1 + 3e-7 * values), _INTERPRETER_BYTES + 8 * 8 * values, block_size=max(25 // fits, 1))


def _guess_values(entry: DatasetEntry) -> float:
    """The size of a data set, on the high side, without reading it."""
    if entry.table is None:
        return 2.5e6
    path = Path(entry.table)
    return min(path.stat().st_size / (1 if path.suffix.lower() == ".gz" else 3), MAX_VALUES)
