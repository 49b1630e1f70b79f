"""A block holds consecutive replicates of one experiment as arrays. Each job computes and stores one block."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from pclda.files import atomic
from pclda.study.metrics.scorer import SCORER_FAILED
from pclda.study.outcome import Outcome
from pclda.study.replicate import Experiment, run_replicate


class Remark(NamedTuple):
    """A remark is a message about one variant in one replicate."""

    replicate: int
    variant: int
    kind: Literal["failure", "warning", "not_applicable"]
    text: str


@dataclass
class Block:
    """A block has the results of some replicates. Only real data fill `pieces`, `predictions` and `coefficients`."""

    first: int
    metrics: list[str]
    #: Shape (replicates, variants, metrics), with NaN where there is no value.
    values: np.ndarray
    #: Shape (replicates, pieces, variants, metrics). A piece is a fold, or a step of the jackknife.
    pieces: np.ndarray
    #: The value of each fact in each replicate.
    facts: dict[str, np.ndarray] = field(default_factory=dict)
    remarks: list[Remark] = field(default_factory=list)
    #: For each variant, the first reason why a metric had no value.
    reasons: list[dict[str, str]] = field(default_factory=list)
    #: For each variant, a row for each test sample. The columns are the replicate, the fold (from 1), the sample, the
    #: predicted class, the score, and the probability of each class. What the method does not give is NaN.
    predictions: dict[int, np.ndarray] = field(default_factory=dict)
    #: For each linear variant, sums over its fits, with a column for each feature. The rows count the fits, count the
    #: fits that use the feature, and add up the coefficients of each class.
    coefficients: dict[int, np.ndarray] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        """Write the block to an .npz file."""
        text = json.dumps([self.first, self.metrics, self.remarks, self.reasons])
        arrays: dict[str, Any] = {"text": np.frombuffer(text.encode(), np.uint8)}
        arrays |= {"values": self.values, "pieces": self.pieces}
        for name in ("facts", "predictions", "coefficients"):
            arrays |= {f"{name}.{key}": array for key, array in getattr(self, name).items()}
        with atomic(path, "wb") as file:
            np.savez(file, **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a block that `save` has written."""
        with np.load(path) as stored:
            first, metrics, remarks, reasons = json.loads(stored["text"].tobytes())
            block = cls(first, metrics, stored["values"], stored["pieces"], {}, [Remark(*r) for r in remarks], reasons)
            for name, _, key in (member.partition(".") for member in stored.files if "." in member):
                getattr(block, name)[key if name == "facts" else int(key)] = stored[f"{name}.{key}"]
        return block


def run_block(
    experiment: Experiment,
    first: int,
    last: int,
    cohort: Any = None,
    announce: Callable[[int], None] | None = None,
) -> Block:
    """Run the replicates `first` to `last`, and call `announce` with the number of each before it starts."""
    n_replicates, n_variants, metrics = last - first + 1, len(experiment.variants), list(experiment.metrics)
    values = np.full((n_replicates, n_variants, len(metrics)), np.nan)
    pieces = np.empty((n_replicates, 0, n_variants, len(metrics)))
    block = Block(first, metrics, values, pieces, reasons=[{} for _ in range(n_variants)])
    for replicate in range(first, last + 1):
        if announce:
            announce(replicate)
        # No variable holds the outcomes, so their fits and test rows are freed before the next replicate is drawn.
        _store_replicate(block, replicate, *run_replicate(experiment, replicate, cohort))
    return block


def _store_replicate(block: Block, replicate: int, outcomes: list[Outcome], facts: dict[str, float]) -> None:
    row = replicate - block.first
    for name, value in facts.items():
        if name not in block.facts:
            block.facts[name] = np.full(len(block.values), np.nan)
        block.facts[name][row] = value
    for variant, outcome in enumerate(outcomes):
        if outcome.is_success:
            block.values[row, variant] = [outcome.values.get(metric, np.nan) for metric in block.metrics]
            block.reasons[variant] = outcome.reasons | block.reasons[variant]
            outcome.store_details(block, replicate, variant)
        block.remarks += [Remark(replicate, variant, kind, text) for kind, text in _remarks(outcome)]


def _remarks(outcome: Outcome) -> list[tuple[Any, str]]:
    """Return the kind and the text of each remark on an outcome."""
    if outcome.not_applicable is not None:
        return [("not_applicable", outcome.not_applicable)]
    if outcome.failure is not None:
        return [("failure", outcome.failure)]
    errors = [f"{metric}: {reason}" for metric, reason in outcome.reasons.items() if reason.startswith(SCORER_FAILED)]
    return [("warning", text) for text in outcome.warnings + errors]
