"""The command `pclda predict` applies a stored classifier to each sample of a table."""

import csv
import sys
from argparse import Namespace
from collections import Counter
from pathlib import Path

import numpy as np

from pclda.cohort.classifier.stored import StoredClassifier
from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading.read import read_new_samples
from pclda.errors import abridge
from pclda.files import refuse_to_replace, write_csv
from pclda.wording import counted

#: The keys of a `datasets` entry that are also flags of this command.
_TABLE_KEYS = ("worksheet", "orientation", "decimal", "sample_column", "ignore", "keep", "header")


def predict(args: Namespace) -> None:
    refuse_to_replace(args.output, [args.rule, args.table], _is_predictions_file, "a file of predictions")
    stored = StoredClassifier.load(args.rule)
    keys = {key: getattr(args, key) for key in _TABLE_KEYS if getattr(args, key) is not None}
    data = read_new_samples(DatasetEntry(table=str(args.table), **keys), stored.genes)
    X, flags = stored.prepare(data.X)
    header, numbers = _scores(stored, X)
    rows = []
    for sample, k, scores, flag in zip(data.samples, stored.rule.predict(X), numbers.tolist(), flags, strict=True):
        prediction = [stored.classes[k], *scores] if args.call_flagged or not flag else [""] * (1 + len(header))
        rows.append([sample, *prediction, flag])
    write_csv(args.output, ["sample", "predicted", *header, "flag"], rows)
    counts = Counter(row[1] for row in rows)
    totals = [f"{label} {counts[label]}" for label in stored.classes]
    totals += [f"no prediction {counts['']}"] if counts[""] else []
    print("\n  ".join([f"{args.table}: {counted(len(rows), 'sample')}", *data.notes]))
    print(f"Wrote {args.output}: {', '.join(totals)}", flush=True)
    flagged = [f"{sample} ({flag})" for sample, flag in zip(data.samples, flags, strict=True) if flag]
    if flagged:
        outcome = "classified all the same" if args.call_flagged else "not classified without --call-flagged"
        print(f"warning: {len(flagged):,} flagged, and {outcome}: {abridge(flagged, 3)}", file=sys.stderr)


def _scores(stored: StoredClassifier, X: np.ndarray) -> tuple[list[str], np.ndarray]:
    """Return the headings of the k numbers beside each prediction, and those numbers (n, k) for X (n, p)."""
    rule = stored.rule
    if rule.log_odds_unit is not None:
        return [f"probability_{label}" for label in stored.classes], rule.probabilities(X)
    if len(stored.classes) == 2:
        return ["score"], rule.scores(X)[:, None]
    return ["score"], np.diff(np.sort(rule.scores(X))[:, -2:])  # how far the best class leads the next


def _is_predictions_file(path: Path) -> bool:
    """Recognize our own file by its header. If the user has added a column, it is no longer ours to replace."""
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        header = next(csv.reader([file.readline(100_000)]))
    numbers = header[2:-1] if header[-1:] == ["flag"] else header[2:]
    has_numbers = numbers == ["score"] or (len(numbers) > 1 and all(n.startswith("probability_") for n in numbers))
    return header[:2] == ["sample", "predicted"] and has_numbers
