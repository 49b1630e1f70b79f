"""The job that turns a scenario's blocks into its CSV files, one cell at a time."""

import csv
import json
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations, islice
from pathlib import Path
from typing import Any

import numpy as np

from pclda.errors import InputError
from pclda.files import atomic, read_json
from pclda.report.metrics import FACTS, METRICS
from pclda.report.moments import Moments
from pclda.study.steps import run_step
from pclda.study.store import Store

_STATISTICS = ["metric", "mean", "sd", "mcse", "replicates"]


class CellSummary:
    """The moments of one cell's metrics, of their paired differences, and of the cell's own facts."""

    def __init__(self, cell: dict[str, Any], methods: list[str]) -> None:
        self.cell, self.methods, self.key = cell, methods, list(cell["values"].values())
        self.pairs = list(combinations(range(len(methods)), 2))
        self.metrics, self.facts = Moments(len(methods), len(METRICS)), Moments(len(FACTS))
        self.differences = Moments(len(self.pairs), len(METRICS))
        self.total = 0
        #: (method, reason) → [count, first replicate]
        self.failures: dict[tuple[str, str], list[int]] = {}
        self.not_applicable: dict[str, str] = {}

    def add(self, records: list[dict[str, Any]]) -> Iterator[list[Any]]:
        """Take in some replicates, and yield their rows of replicates.csv."""
        values = [[[r["methods"][m].get(metric) for metric in METRICS] for m in self.methods] for r in records]
        array = np.array(values, dtype=float)
        self.total += len(records)
        self.metrics.add(array)
        self.differences.add(array[:, [a for a, _ in self.pairs]] - array[:, [b for _, b in self.pairs]])
        self.facts.add(np.array([[r["facts"].get(fact) for fact in FACTS] for r in records], dtype=float))
        for record, rows in zip(records, values, strict=True):
            for method, row in zip(self.methods, rows, strict=True):
                outcome = record["methods"][method]
                if "not_applicable" in outcome:
                    self.not_applicable[method] = outcome["not_applicable"]
                    continue
                if "failure" in outcome:
                    self.failures.setdefault((method, outcome["failure"]), [0, record["replicate"]])[0] += 1
                yield [*self.key, method, record["replicate"], *row, outcome.get("failure")]

    def succeeded(self, m: int) -> int:
        return int(self.metrics.count[m, 0])  # every success has a test error

    def summary_rows(self, listed: np.ndarray) -> Iterator[list[Any]]:
        for m, method in enumerate(self.methods):
            successes, reason = self.succeeded(m), self.not_applicable.get(method)
            for k, metric in enumerate(METRICS):
                if listed[m, k]:
                    statistics = self.metrics.summary((m, k), successes)
                    note = "no closed form" if successes and statistics[0] is None else None
                    failed, note = (0, f"not applicable: {reason}") if reason else (self.total - successes, note)
                    yield [*self.key, method, metric, *statistics, successes, failed, note]

    def difference_rows(self, listed: np.ndarray) -> Iterator[list[Any]]:
        for i, (a, b) in enumerate(self.pairs):
            both = int(self.differences.count[i, 0])
            for k, metric in enumerate(METRICS):
                if listed[a, k] and listed[b, k]:
                    statistics = self.differences.summary((i, k), both)
                    yield [*self.key, self.methods[a], self.methods[b], metric, *statistics, both]


def summarize(store: Store, plan: dict[str, Any]) -> list[Path]:
    folder, methods, columns = store.results / plan["name"], plan["methods"], list(plan["cells"][0]["values"])
    cells, written = [CellSummary(cell, methods) for cell in plan["cells"]], []
    is_real = "dataset" in columns

    def write(name: str, header: list[str], rows: Iterable[list[Any]]) -> None:
        with atomic(folder / name) as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(columns + header)
            writer.writerows(rows)
        written.append(folder / name)

    replicate_rows = (row for c in cells for chunk in _chunks(store, c.cell) for row in c.add(chunk))
    write("replicates.csv", ["method", "replicate", *METRICS, "failure"], replicate_rows)
    _stop_if_a_method_never_worked(store, plan, cells)
    # A method lists each metric that it has anywhere in the scenario, and these even if they stay empty.
    always = ["test_error", "train_error"] + ([] if is_real else ["risk", "excess_risk"])
    listed = sum(c.metrics.count for c in cells) + np.isin(list(METRICS), always)
    write("summary.csv", ["method", *_STATISTICS, "failed", "note"], (r for c in cells for r in c.summary_rows(listed)))
    write("differences.csv", ["method", "versus", *_STATISTICS], (r for c in cells for r in c.difference_rows(listed)))
    for optional in ("cells.csv", "datasets.csv", "failures.csv"):
        (folder / optional).unlink(missing_ok=True)
    if is_real:
        write("datasets.csv", ["p", "n", "classes", "notes"], (_dataset_row(store, c) for c in cells))
    else:
        write("cells.csv", list(FACTS), (c.key + [c.facts.summary((k,), c.total)[0] for k in range(4)] for c in cells))
    if failures := [[*c.key, *what, *counts] for c in cells for what, counts in c.failures.items()]:
        write("failures.csv", ["method", "failure", "count", "first_replicate"], failures)
    return written


def _chunks(store: Store, cell: dict[str, Any]) -> Iterator[list[dict[str, Any]]]:
    """A cell's replicates with all their methods, a fixed number at a time: sums then ignore how jobs were cut."""
    groups = [(record for key in keys for record in _read_block(store.block(key))) for keys in cell["blocks"]]
    merged = (
        parts[0] | {"methods": {name: outcome for part in parts for name, outcome in part["methods"].items()}}
        for parts in zip(*groups, strict=True)
    )
    while chunk := list(islice(merged, 200)):
        yield chunk


def _read_block(path: Path) -> list[dict[str, Any]]:
    first, last = map(int, path.stem.split("-")[1:])
    try:
        records = [json.loads(line) for line in path.read_bytes().splitlines()]
    except ValueError:
        records = []
    if [record["replicate"] for record in records] != list(range(first, last + 1)):
        path.unlink()
        raise InputError(f"{path} was damaged and has been removed: run the command again")
    return records


def _dataset_row(store: Store, cell: CellSummary) -> list[Any]:
    about = read_json(store.dataset_description(cell.cell["data"]))
    classes = ", ".join(f"{count} ({label})" for label, count in about["classes"].items())
    return [*cell.key, about["p"], about["n"], classes, "; ".join(about["notes"])]


def replay_command(replay: list[str], position: dict[str, Any], method: str, replicate: int) -> str:
    cell = ["--cell", *(f"{key}={value}" for key, value in position.items())] if position else []
    return shlex.join(["pclda", "replay", *replay, *cell, "--method", method, "--replicate", str(replicate)])


def _stop_if_a_method_never_worked(store: Store, plan: dict[str, Any], cells: list[CellSummary]) -> None:
    for m, method in enumerate(plan["methods"]):
        failed = [
            (c, reason, count, first)
            for c in cells
            for (name, reason), (count, first) in c.failures.items()
            if name == method
        ]
        if failed and not any(c.succeeded(m) for c in cells):
            reasons = Counter({reason: count for _, reason, count, _ in failed})
            cell, reason, _, replicate = next(f for f in failed if f[1] == reasons.most_common(1)[0][0])
            # The cause may lie outside the study, so the next run tries again.
            for key in (key for c in cells for key in c.cell["blocks"][plan["group_of"][method]]):
                store.block(key).unlink(missing_ok=True)
            command = replay_command(plan["replay"], cell.cell["position"], method, replicate)
            raise InputError(
                f"{method} failed in every replicate of {plan['name']}: {reason}\nFor the traceback: {command}"
            )


def main(plan: str) -> None:
    run_step(summarize, Path(plan))
