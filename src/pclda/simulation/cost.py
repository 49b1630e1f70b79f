"""Estimate the time and the memory of a simulated replicate. The constants were measured, and are rough."""

import math

from pclda.study.batches import INTERPRETER_BYTES, Batch, Cost
from pclda.study.sampling.simulation import Simulation

_BLOCK_SIZES = (1000, 500, 250, 100, 50, 25, 10, 5, 2, 1)
#: A block is long enough to outweigh the start of a job, and short enough that no core waits long for the last one.
_BLOCK_SECONDS = 20
#: This dimension is assumed for a user's model that has no key `p`.
_ASSUMED_P = 1000


def simulation_cost(simulation: Simulation, K: int, batch: Batch, draws_test_rows: bool) -> Cost:
    """Return the cost of one replicate, where each row has K latent variables."""
    n, p, n_test = simulation.n, _dimension(simulation), simulation.n_test
    n_holdout, n_auxiliary = simulation.n_holdout, simulation.n_auxiliary
    width = min(p, K + n + n_holdout + n_auxiliary) if simulation.sampler == "reduced" else p
    test_rows = n_test if draws_test_rows else 0
    if batch.is_spectral:
        side = min(max(n, n_auxiliary), width)
        rows = 3 * n + n_holdout + 3 * n_auxiliary + test_rows
        seconds = 1e-3 + 5e-9 * rows * width + side * (1e-10 * n * width + 2e-7 * side + 4e-10 * side**2)
        values = (rows + 5 * K) * width + 8 * side**2
    else:
        rows = 8 * n + 2 * (n_holdout + n_auxiliary) + 6 * test_rows
        seconds = batch.fits * (0.1 + 3e-8 * rows * width)
        values = (rows + 5 * K) * width
    values += 4 * K * (n_test + K) + 4 * n_test
    seconds += 2e-8 * K * n_test + 1e-9 * K**3
    classes = simulation.values.get("classes")
    if isinstance(classes, int) and classes > 2:  # each exact risk is then an integral
        integrals = (4 if batch.is_spectral else 2 + batch.fits) * classes
        seconds += integrals * (1e-3 if classes <= 5 else 5e-3 + 2e-4 * classes)
    block_size = next(size for size in _BLOCK_SIZES if size * seconds <= _BLOCK_SECONDS or size == 1)
    return Cost(f"a job at n = {n:,}, p = {p:,}", seconds, INTERPRETER_BYTES + 8 * values, block_size)


def _dimension(simulation: Simulation) -> int:
    p = simulation.values.get("p")
    return int(p) if isinstance(p, int | float) and 0 < p < math.inf else _ASSUMED_P
