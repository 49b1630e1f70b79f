"""A block: consecutive replicates of one experiment, as arrays. It is the unit that a job computes and stores."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from pclda.cohort.splits.trial import SplitTrial
from pclda.errors import reason_for
from pclda.files import atomic
from pclda.study.contracts import Evaluation, NotApplicable
from pclda.study.metrics.fitted import selected_features
from pclda.study.metrics.scorer import SCORER_FAILED
from pclda.study.replicate import Experiment, Outcome, run_replicate


class Remark(NamedTuple):
    replicate: int
    variant: int
    kind: Literal["failure", "warning", "not_applicable"]
    text: str


@dataclass
class Block:
    first: int
    metrics: list[str]
    #: (replicates, variants, metrics), with NaN where there is no value.
    values: np.ndarray
    #: (replicates, pieces, variants, metrics); see `Outcome.pieces`.
    pieces: np.ndarray
    #: Each fact's value in each replicate.
    facts: dict[str, np.ndarray] = field(default_factory=dict)
    remarks: list[Remark] = field(default_factory=list)
    #: For each variant, why a metric first had no value.
    reasons: list[dict[str, str]] = field(default_factory=list)
    #: On real data, by variant. A row for each test sample: replicate, fold (from 1), sample, predicted, score, and
    #: the probability of each class. A score or a probability that the method does not give is NaN.
    predictions: dict[int, np.ndarray] = field(default_factory=dict)
    #: On real data, by linear variant. Sums over its fits: 1, whether each gene is used, and each class's coefficients.
    coefficients: dict[int, np.ndarray] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        text = json.dumps([self.first, self.metrics, self.remarks, self.reasons])
        arrays: dict[str, Any] = {"text": np.frombuffer(text.encode(), np.uint8)}
        arrays |= {"values": self.values, "pieces": self.pieces}
        for name in ("facts", "predictions", "coefficients"):
            arrays |= {f"{name}.{key}": array for key, array in getattr(self, name).items()}
        with atomic(path, "wb") as file:
            np.savez(file, **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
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
    """Replicates `first` to `last`. `announce` is told each one's number before it starts."""
    count, metrics, variants = last - first + 1, list(experiment.metrics), len(experiment.variants)
    values, pieces = np.full((count, variants, len(metrics)), np.nan), np.empty((count, 0, variants, len(metrics)))
    block = Block(first, metrics, values, pieces, reasons=[{} for _ in range(variants)])
    predictions: dict[int, list[np.ndarray]] = {}

    def add(replicate: int) -> None:
        """A function, so that one replicate's fits and test rows are freed before the next is made."""
        outcomes, facts = run_replicate(experiment, replicate, cohort)
        for name, value in facts.items():
            if name not in block.facts:
                block.facts[name] = np.full(count, np.nan)
            block.facts[name][replicate - first] = value
        for variant, outcome in enumerate(outcomes):
            if outcome.is_success:
                _add_values(block, replicate - first, variant, outcome)
            if outcome.is_success and cohort:
                predictions.setdefault(variant, []).append(_predictions(replicate, outcome))
                _add_coefficients(block, variant, outcome.evaluation)
            block.remarks += [Remark(replicate, variant, kind, text) for kind, text in _remarks(outcome)]

    for replicate in range(first, last + 1):
        if announce:
            announce(replicate)
        add(replicate)
    block.predictions = {variant: np.concatenate(arrays) for variant, arrays in predictions.items()}
    return block


def _add_values(block: Block, row: int, variant: int, outcome: Outcome) -> None:
    block.values[row, variant] = [outcome.values.get(metric, np.nan) for metric in block.metrics]
    block.reasons[variant] = outcome.reasons | block.reasons[variant]
    if len(outcome.pieces) > block.pieces.shape[1]:
        block.pieces = with_pieces(block.pieces, len(outcome.pieces))
    for at, piece in enumerate(outcome.pieces):
        block.pieces[row, at, variant] = [piece.get(metric, np.nan) for metric in block.metrics]


def with_pieces(pieces: np.ndarray, count: int) -> np.ndarray:
    """Widened with NaN to this many pieces a replicate."""
    return np.pad(pieces, [(0, 0), (0, count - pieces.shape[1]), (0, 0), (0, 0)], constant_values=np.nan)


def _remarks(outcome: Outcome) -> list[tuple[Any, str]]:
    if outcome.not_applicable is not None:
        return [("not_applicable", outcome.not_applicable)]
    if outcome.failure is not None:
        return [("failure", outcome.failure)]
    errors = [f"{metric}: {reason}" for metric, reason in outcome.reasons.items() if reason.startswith(SCORER_FAILED)]
    return [("warning", text) for text in outcome.warnings + errors]


def _predictions(replicate: int, outcome: Outcome) -> np.ndarray:
    folds = []
    for fold, evaluation in enumerate(outcome.evaluation, start=1):
        assert isinstance(evaluation.trial, SplitTrial)
        n, n_classes = len(evaluation.predicted), evaluation.trial.n_classes
        scores = np.full((n, 1 + n_classes), np.nan)
        try:
            _fill_scores(scores, evaluation)
        except (Exception, SystemExit) as error:  # the labels stand without them
            cause = error if isinstance(error, NotApplicable) else reason_for(error)
            outcome.warnings = list(dict.fromkeys([*outcome.warnings, f"scores left out: {cause}"]))
        place = np.tile([replicate, fold], (n, 1))
        folds.append(np.column_stack([place, evaluation.trial.tested, evaluation.predicted, scores]))
    rows = np.concatenate(folds)
    return rows[np.argsort(rows[:, 2], kind="stable")]


def _fill_scores(scores: np.ndarray, evaluation: Evaluation) -> None:
    if evaluation.trial.n_classes == 2 and evaluation.scores is not None:
        scores[:, 0] = evaluation.scores
    if evaluation.probabilities is not None:
        scores[:, 1:] = evaluation.probabilities
        if evaluation.trial.n_classes > 2:
            scores[:, 0] = evaluation.probabilities[np.arange(len(scores)), evaluation.predicted]


def _add_coefficients(block: Block, variant: int, folds: list[Evaluation]) -> None:
    for evaluation in folds:
        assert isinstance(evaluation.trial, SplitTrial)
        if (rule := evaluation.fit.rule) is not None:
            # Adding one vector to every class's coefficients changes no prediction.
            coef = rule.coef[None] if rule.coef.ndim == 1 else rule.coef - rule.coef.mean(axis=0)
            sums = np.vstack(
                [np.ones(coef.shape[1]), selected_features(evaluation.fit), coef * evaluation.trial.gene_sd]
            )
            block.coefficients[variant] = block.coefficients.get(variant, 0) + sums
