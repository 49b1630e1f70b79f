"""Redoing one stored replicate of each plug-in, to find what no digest shows: an environment variable, a database."""

import multiprocessing
import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pclda.pipeline.freshness import Freshness
from pclda.pipeline.plan import Plan
from pclda.pipeline.receipts import Receipt
from pclda.pipeline.steps import BlockOfReplicates
from pclda.pipeline.store import Store
from pclda.study.block import Block

_SAME = 42  # an exit code that no failure gives
#: Another processor changes the last digits.
_TOLERANCE: dict[str, Any] = {"rtol": 1e-7, "atol": 1e-10, "equal_nan": True}


def changed_plugins(plan: Plan, state: Freshness, cores: int) -> list[str]:
    """Those whose stored replicate comes out otherwise today."""
    chosen = _choose_blocks(plan, state)
    blocks, differing = list(dict.fromkeys(chosen.values())), set()
    # A process for each, as in a job. On Linux it is a fork, and so costs no more than the replicate.
    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    for first in range(0, len(blocks), cores):
        names = blocks[first : first + cores]
        redoing = [
            context.Process(target=_redo, args=(plan.block(plan.jobs[name].key), plan.jobs[name].key, plan.store))
            for name in names
        ]
        for process in redoing:
            process.start()
        for name, process in zip(names, redoing, strict=True):
            process.join()
            if process.exitcode != _SAME:
                differing.add(name)
    return [plugin for plugin, name in chosen.items() if name in differing]


def forget(store: Store, plugins: list[str]) -> None:
    """Void their blocks, and also those that today's config does not use, since a later one may."""
    for file in store.receipts.glob("block-*.json"):
        if Receipt.load(store, file.stem).plugins.keys() & set(plugins):
            file.unlink()


def _choose_blocks(plan: Plan, state: Freshness) -> dict[str, str]:
    """For each plug-in, a stored block with as few other plug-ins as can be; of those the oldest."""
    exempt = {name for name, plugin in plan.plugins.items() if not plugin.recheck}
    stored = [job for job in plan.jobs.values() if job.plugins and exempt.isdisjoint(job.plugins)]
    stored = [job for job in stored if state.is_done(job.name)]
    stored.sort(key=lambda job: (len(job.plugins), plan.store.receipt(job.name).stat().st_mtime))
    return {plugin: job.name for job in reversed(stored) for plugin in job.plugins}


def _redo(task: BlockOfReplicates, key: str, store: Store) -> None:
    _print_to(store.log("recheck"))
    stored = Block.load(store.block(key))
    # One that worked, since two failures would agree. The last also shows state that one fit hands on to the next.
    at = max(np.flatnonzero(np.isfinite(stored.values).any(axis=(1, 2))).tolist(), default=0)
    again = replace(task, first=stored.first + at, last=stored.first + at).compute(store)
    steady = [not task.experiment.metrics[metric].is_timing for metric in stored.metrics]
    pairs = [(stored.values[at][:, steady], again.values[0][:, steady])]
    for variant, calls in again.predictions.items():
        before = stored.predictions.get(variant, calls[:0])
        pairs.append((before[before[:, 0] == stored.first + at], calls))
    sys.exit(_SAME * all(a.shape == b.shape and np.allclose(a, b, **_TOLERANCE) for a, b in pairs))


def _print_to(log: Path) -> None:
    """What the plug-in prints belongs in a log."""
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("a") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)
