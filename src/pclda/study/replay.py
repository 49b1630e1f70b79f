"""`pclda replay`: one replicate again, in this process, with its tracebacks."""

import sys
import tempfile
import traceback
from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np

from pclda.data.prepare import prepare
from pclda.engine.block import trial_maker
from pclda.engine.replicate import evaluate
from pclda.engine.trial import NotApplicable, Trial
from pclda.errors import InputError, abridge, suggest
from pclda.files import atomic
from pclda.study.config import Settings
from pclda.study.plan import Cell, Plan


def replay(args: Namespace) -> int:
    """Print each method's metrics. The exit code is 1 if one fails."""
    plan = Plan(Settings(args.config, {} if args.seed is None else {"seed": args.seed}))
    if args.scenario not in plan.cells:
        raise InputError(f"{args.config} has no scenario {args.scenario!r}; {suggest(args.scenario, plan.cells)}")
    known = plan.config.scenarios[args.scenario].methods
    for name in set(args.method or []) - set(known):
        raise InputError(f"{args.scenario} has no method {name!r}; {suggest(name, known)}")
    if args.replicate < 1:
        raise InputError("--replicate counts from 1")
    trial = _make_trial(plan, _find_cell(plan.cells[args.scenario], args.cell), args.replicate)
    if args.save:
        arrays: dict[str, Any] = trial.arrays()
        with atomic(args.save, "wb") as file:
            np.savez(file, **arrays)
        print(f"Saved {', '.join(arrays)} in {args.save}")
    status = 0
    for name in args.method or known:
        try:
            metrics = evaluate(trial, name, plan.settings.methods[name])
            print(f"{name}:", ", ".join(f"{metric} = {value}" for metric, value in metrics.items()))
        except NotApplicable as reason:
            print(f"{name}: not applicable: {reason}")
        except (Exception, SystemExit):
            print(f"{name} failed:\n{traceback.format_exc()}", file=sys.stderr)
            status = 1
    return status


def _find_cell(cells: list[Cell], terms: list[str]) -> Cell:
    def matches(cell: Cell, term: str) -> bool:
        key, _, text = term.partition("=")
        values = [source[key] for source in (cell.values, cell.position) if source.get(key) is not None]
        try:
            return text in values or float(text) in values
        except ValueError:
            return False

    found = [cell for cell in cells if all(matches(cell, term) for term in terms)]
    if len(found) != 1:
        choices = (" ".join(f"{key}={value}" for key, value in cell.position.items()) for cell in found or cells)
        raise InputError(f"{len(found)} cells match; choose one with --cell: {abridge(choices, 12)}")
    return found[0]


def _make_trial(plan: Plan, cell: Cell, replicate: int) -> Trial:
    if "dataset" not in cell.design:
        return trial_maker(plan.config.seed, cell.design, None)(replicate)
    with tempfile.TemporaryDirectory() as folder:
        arrays = Path(folder, "data.npz")
        prepare(plan.datasets[cell.design["dataset"]], arrays, Path(folder, "data.json"))
        return trial_maker(plan.config.seed, cell.design, arrays)(replicate)
