"""Rough time and memory of a job, from its cell: for block sizes, limits and cluster requests."""

import math
from dataclasses import dataclass
from typing import Any

_BLOCK_SIZES = (1000, 500, 250, 100, 50, 25, 10, 5, 2, 1)
# Long enough to outweigh a job's start-up, and short enough that no core waits long for the last one.
_BLOCK_SECONDS = 20
_INTERPRETER_BYTES = 300e6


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


def simulation_cost(design: dict[str, Any], kind: str) -> Cost:
    """`kind` is "spectral", "sparse" or "plug-in"."""
    n, p, K, noise = (design["cell"][key] for key in ("n", "p", "K", "noise"))
    n_holdout, n_auxiliary, n_test = design["n_holdout"], design["n_auxiliary"], design["n_test"]
    width = min(p, K + n + n_holdout + n_auxiliary) if design["sampler"] == "reduced" else p
    test_rows = n_test if kind == "plug-in" or noise != "gaussian" else 0
    if kind == "spectral":
        side = min(max(n, n_auxiliary), width)
        rows = 3 * n + n_holdout + 3 * n_auxiliary + test_rows
        seconds = 1e-3 + 5e-9 * rows * width + side * (1e-10 * n * width + 2e-7 * side + 4e-10 * side**2)
        values = (rows + 5 * K) * width + 8 * side**2
    else:
        rows = 8 * n + 6 * test_rows
        seconds = 0.1 + 3e-8 * rows * width
        values = (rows + 5 * K) * width
    values += 4 * K * (n_test + K) + 4 * n_test
    seconds += 2e-8 * K * n_test + 1e-9 * K**3
    size = next(size for size in _BLOCK_SIZES if size * seconds <= _BLOCK_SECONDS or size == 1)
    return Cost(seconds, _INTERPRETER_BYTES + 8 * values, size)


def split_cost(values: float) -> Cost:
    """For a data set with about this many values. Blocks are fixed, since that number is only a guess."""
    return Cost(0.1 + 3e-7 * values, _INTERPRETER_BYTES + 8 * 8 * values, block_size=25)
