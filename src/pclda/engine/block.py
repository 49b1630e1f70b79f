"""The job that runs a block of replicates.

The output has one line of JSON a replicate, written as it goes, so memory does not grow with their number.
"""

import json
import os
import re
import sys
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
from pclda.errors import InputError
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
    loaded_before = set(sys.modules)
    with atomic(output) as file, warnings.catch_warnings():
        warnings.showwarning = lambda message, *_: warned.update([str(message).partition("\n")[0]])
        for replicate in range(spec["first"], spec["last"] + 1):
            trial = make_trial(replicate)
            methods = {name: outcome(trial, name, method) for name, method in spec["methods"].items()}
            file.write(json.dumps({"replicate": replicate, "facts": trial.facts(), "methods": methods}) + "\n")
        check_unchanged(spec["sources"])
        _check_tracked(set(sys.modules) - loaded_before, spec)
    for message, count in warned.most_common(3):
        print(f"warning ({count}×) in {spec['label']}: {message}")
    print(f"{spec['label']}: replicates {spec['first']}–{spec['last']} in {time.monotonic() - started:.1f} s")


def _check_tracked(modules: set[str], spec: dict[str, Any]) -> None:
    """Code that a plug-in loads in a way that the plan cannot see would change without recomputing anything."""
    known = {Path(__file__).parents[1], Path(os.__file__).parent, *map(Path, spec["sources"])}
    known = {path.resolve() for path in known}
    files = (getattr(sys.modules.get(name), "__dict__", {}).get("__file__") for name in modules)
    own = (Path(file).resolve() for file in files if file and not re.search("(site|dist)-packages", file))
    if unseen := sorted(str(file) for file in own if file.is_file() and known.isdisjoint([file, *file.parents])):
        raise InputError(
            f"{', '.join(spec['methods'])} imports code whose changes pclda cannot follow; "
            f"add to its entry: depends_on: {json.dumps(unseen, ensure_ascii=False)}"
        )


def main(spec: str, *paths: str) -> None:
    run_block(json.loads(spec), *map(Path, paths))
