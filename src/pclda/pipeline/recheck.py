"""The recheck computes one stored replicate of each cell again, wherever the user's own code took part.

It finds the changes that no digest shows, such as that of an environment variable or of a database.
"""

import multiprocessing
import os
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

from pclda.errors import InputError, one_line
from pclda.pipeline.freshness import Freshness
from pclda.pipeline.job import Job
from pclda.pipeline.plan import Plan
from pclda.pipeline.receipts import Receipt
from pclda.pipeline.steps import BlockOfReplicates
from pclda.pipeline.store import Store
from pclda.study.block import Block
from pclda.study.metrics.scorer import SCORER_FAILED

#: Another processor changes the last digits.
_TOLERANCE: dict[str, Any] = {"rtol": 1e-7, "atol": 1e-10, "equal_nan": True}


@dataclass(frozen=True)
class _Result:
    """This says whether a replicate has other numbers today, or why it could not be computed."""

    differs: bool = False
    error: str = ""


def changed_plugins(plan: Plan, state: Freshness, wanted: Collection[str], cores: int) -> list[tuple[str, ...]]:
    """Return the plug-ins of each stored replicate that has other numbers today, such as ("method Mine",).

    Raise an InputError if a replicate of the `wanted` scenarios cannot be computed today. That says nothing against
    the stored numbers, and computing them again would replace them by failures.
    """
    needed = {key for name in wanted for key in plan.scenarios[name].blocks}
    changed = []
    for job, result in _recompute_each(plan, state, _one_block_of_each_cell(plan, state), cores):
        if result.error and job.key in needed:
            raise InputError(
                f"the {' or the '.join(job.plugins)} cannot run today: {result.error}\n"
                f"It did run for the stored results ({job.title}), and those were left as they are. Fix the cause, "
                "or give it `recheck: false` to use the stored results, or recompute them with --forcerun SCENARIO"
            )
        if result.differs:
            changed.append(tuple(job.plugins))
    return list(dict.fromkeys(changed))


def discard_blocks(store: Store, changed: list[tuple[str, ...]]) -> None:
    """Mark every block of these plug-ins as out of date, also one that only an earlier config used.

    In another cell, one replicate may have come out the same by chance.
    """
    for file in store.receipts.glob("block-*.json"):
        in_block = Receipt.load(store, file.stem).plugins.keys()
        if any(in_block >= set(plugins) for plugins in changed):
            file.unlink()


def _one_block_of_each_cell(plan: Plan, state: Freshness) -> list[Job]:
    """Return a stored block for each cell and each batch of methods that runs the user's code."""
    exempt = {name for name, plugin in plan.plugins.items() if not plugin.recheck}
    chosen: dict[str, Job] = {}
    for job in plan.jobs.values():
        if job.plugins and exempt.isdisjoint(job.plugins) and state.is_done(job.name):
            key_without_replicates = job.key.partition("-")[0]
            chosen.setdefault(key_without_replicates, job)
    return list(chosen.values())


def _recompute_each(plan: Plan, state: Freshness, jobs: list[Job], cores: int) -> Iterator[tuple[Job, _Result]]:
    """Check each block in a process of its own, as a job would compute it. On Linux, that process is a quick fork."""
    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    if any("scikit-learn" in state.receipt(job.name).packages for job in jobs):
        import_module("sklearn.base")  # This takes a second, which each fork would otherwise spend again.
    for first in range(0, len(jobs), cores):
        started = []
        for job in jobs[first : first + cores]:
            receiver, sender = context.Pipe(duplex=False)
            process = context.Process(target=_send_result, args=(plan.block(job.key), job.key, plan.store, sender))
            process.start()
            sender.close()
            started.append((job, process, receiver))
        for _, process, _ in started:
            process.join()
        for job, process, receiver in started:
            try:
                yield job, receiver.recv()
            except EOFError:
                yield job, _Result(error=f"its process ended with the exit code {process.exitcode}")


def _send_result(replicates: BlockOfReplicates, key: str, store: Store, sender: Connection) -> None:
    _print_to(store.log("recheck"))
    try:
        sender.send(_recompute(replicates, Block.load(store.block(key)), store))
    except (Exception, SystemExit) as error:
        sender.send(_Result(error=one_line(error)))


def _recompute(replicates: BlockOfReplicates, stored: Block, store: Store) -> _Result:
    """Compute the block's last replicate that worked, and compare. Two failures would always agree."""
    row = max(np.flatnonzero(np.isfinite(stored.values).any(axis=(1, 2))).tolist(), default=0)
    replicate = stored.first + row
    again = replace(replicates, first=replicate, last=replicate).compute(store)
    for variant, error in _errors(again, replicate).items():
        if variant not in _errors(stored, replicate):
            return _Result(error=error[:500])
    is_repeatable = [not replicates.experiment.metrics[metric].is_timing for metric in stored.metrics]
    pairs = [(stored.values[row][:, is_repeatable], again.values[0][:, is_repeatable])]
    for variant, predictions in again.predictions.items():
        before = stored.predictions.get(variant, predictions[:0])
        pairs.append((before[before[:, 0] == replicate], predictions))
    return _Result(differs=not all(a.shape == b.shape and np.allclose(a, b, **_TOLERANCE) for a, b in pairs))


def _errors(block: Block, replicate: int) -> dict[int, str]:
    """Return the error of each variant whose fit or scorer failed in this replicate."""
    remarks = [remark for remark in block.remarks if remark.replicate == replicate]
    return {one.variant: one.text for one in remarks if one.kind == "failure" or SCORER_FAILED in one.text}


def _print_to(log: Path) -> None:
    """Send whatever the user's code prints to a log."""
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("a") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)
