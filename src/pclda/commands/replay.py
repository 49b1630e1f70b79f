"""`pclda replay` repeats one replicate in this process, and shows the traceback of any error."""

import sys
import traceback
from argparse import Namespace
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

import numpy as np

from pclda.cohort.cells import CohortCell
from pclda.errors import InputError, abridge, suggest
from pclda.files import atomic, refuse_to_replace
from pclda.pipeline.study import Study
from pclda.study.metrics.scorer import SCORER_FAILED
from pclda.study.replicate import Experiment, Outcome, run_replicate
from pclda.study.scenario import Cell, Scenario

#: This comment in the archive tells it from a user's own file of X and y.
_MARK = b"saved by pclda replay"


def replay(args: Namespace) -> int:
    """Print each method's metrics. The exit code is 1 if one fails."""
    study = Study(args.config, {} if args.seed is None else {"seed": args.seed})
    scenario, seed = study.scenario(args.scenario), study.config.seed
    known = study.config.scenarios[args.scenario].methods
    if unknown := [name for name in args.method or [] if name not in known]:
        raise InputError(f"{args.scenario} has no method {unknown[0]!r}; {suggest(unknown[0], known)}")
    if args.save:
        refuse_to_replace(args.save, study.input_files(), _is_saved_replicate, "a replicate's data")
    if args.replicate < 1:
        raise InputError("--replicate counts from 1")
    cell, cohort = _find_cell(scenario.cells, args.cell), None
    if isinstance(cell, CohortCell):
        cohort, description = cell.stored_data.read()
        cohort = cell.source.prepare(cohort)
        print(description.announcement(cell.stored_data.name))
    if args.save:
        folds = [trial.arrays() for trial in cell.source.trials(seed, args.replicate, cohort)]
        arrays: dict[str, Any] = folds[0]
        if len(folds) > 1:
            arrays = {f"fold{k}_{name}": array for k, fold in enumerate(folds, start=1) for name, array in fold.items()}
        np.savez(saved := BytesIO(), **arrays)
        with ZipFile(saved, "a") as archive:
            archive.comment = _MARK
        with atomic(args.save, "wb") as file:
            file.write(saved.getbuffer())
        print(f"Saved {', '.join(arrays)} in {args.save}")
    chosen = [at for name in args.method or known for at, variant in enumerate(cell.variants) if variant.name == name]
    experiment = Experiment(seed, cell.source, tuple(cell.variants[at] for at in chosen), scenario.metrics)
    outcomes, _ = run_replicate(experiment, args.replicate, cohort)
    for at, outcome in zip(chosen, outcomes, strict=True):
        _show(scenario.competitors[at].title, outcome, scenario)
    return int(any(outcome.failure for outcome in outcomes))


def _is_saved_replicate(path: Path) -> bool:
    if not is_zipfile(path):
        return False
    with ZipFile(path) as archive:
        return archive.comment == _MARK


def _show(title: str, outcome: Outcome, scenario: Scenario) -> None:
    if outcome.error:
        print(f"{title} failed:\n{''.join(traceback.format_exception(outcome.error))}", file=sys.stderr)
    elif outcome.not_applicable:
        print(f"{title}: not applicable: {outcome.not_applicable}")
    else:
        print(f"{title}:", ", ".join(f"{m} = {outcome.values[m]}" for m in scenario.metrics if m in outcome.values))
    for metric, reason in outcome.reasons.items():
        if metric in scenario.asked or reason.startswith(SCORER_FAILED):
            print(f"  {metric} is empty: {reason}")
    for warning in outcome.warnings:
        print(f"  warning: {warning}")


def _find_cell(cells: list[Cell], terms: list[str]) -> Cell:
    def matches(cell: Cell, term: str) -> bool:
        key, _, text = term.partition("=")
        values = [source[key] for source in (cell.columns, cell.position) if source.get(key) is not None]
        try:
            return text in map(str, values) or term == cell.id or float(text) in values
        except ValueError:
            return False

    found = [cell for cell in cells if all(matches(cell, term) for term in terms)]
    # In a union of grids, one cell's values may be among another's.
    found = [cell for cell in found if len(cell.position) == len(terms)] or found
    if len(found) != 1:
        choices = (" ".join(f"{key}={value}" for key, value in cell.position.items()) for cell in found or cells)
        raise InputError(f"{len(found)} cells match; choose one with --cell: {abridge(choices, 12)}")
    return found[0]
