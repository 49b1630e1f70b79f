"""The job that runs a block of replicates.

The output has one line of JSON a replicate, written as it goes, so memory does not grow with their number.
"""

import json
import time
import warnings
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from pclda.engine.replicate import outcome
from pclda.engine.simulated import SimulatedTrial
from pclda.engine.split import SplitTrial, load_rows
from pclda.engine.trial import Trial
from pclda.files import atomic, check_unchanged


def trial_maker(seed: int, design: dict[str, Any], data: Path | None) -> Callable[[int], Trial]:
    """A function from a replicate's number to its data."""
    if data is None:
        return partial(SimulatedTrial, seed, design=design)
    return partial(SplitTrial, seed, design=design, rows=load_rows(data, design))


def run_block(spec: dict[str, Any], output: Path, data: Path | None = None) -> None:
    started = time.monotonic()
    make_trial = trial_maker(spec["seed"], spec["design"], data)
    warned: Counter[str] = Counter()
    with atomic(output) as file, warnings.catch_warnings():
        warnings.showwarning = lambda message, *_: warned.update([str(message).partition("\n")[0]])
        for replicate in range(spec["first"], spec["last"] + 1):
            trial = make_trial(replicate)
            methods = {name: outcome(trial, name, method) for name, method in spec["methods"].items()}
            file.write(json.dumps({"replicate": replicate, "facts": trial.facts(), "methods": methods}) + "\n")
        check_unchanged(spec["sources"])
    for message, count in warned.most_common(3):
        print(f"warning ({count}×) in {spec['label']}: {message}")
    print(f"{spec['label']}: replicates {spec['first']}–{spec['last']} in {time.monotonic() - started:.1f} s")


def main(spec: str, *paths: str) -> None:
    run_block(json.loads(spec), *map(Path, paths))
