"""What a real cell's blocks hold besides its replicates: each call, each fold's values, and the coefficients."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pclda.cohort.datasets.description import Description
from pclda.results.replicates import CellBlocks, Replicates, load_blocks, metric_columns
from pclda.study.scenario import CLASS_ERROR, Scenario

_WHOLE = ["replicate", "fold", "sample", "predicted"]


@dataclass(frozen=True)
class CellCalls:
    """Each dictionary goes by competitor, in order, and leaves out those that have nothing."""

    #: A row for each test sample of each fit. `sample`, `truth` and `predicted` are places in the `Description`, and
    #: `unit` numbers the groups, or else the samples. The other columns are replicate, fold, wrong and score, and
    #: 0, 1, … for the classes' probabilities.
    calls: dict[int, pd.DataFrame]
    #: `Block.pieces`: a row for each (replicate, part), and a column for each metric.
    parts: dict[int, pd.DataFrame]
    #: `Block.coefficients`, summed.
    coefficients: dict[int, np.ndarray]


def read_calls(scenario: Scenario, blocks: CellBlocks, data: Description) -> CellCalls:
    predictions: dict[int, list[np.ndarray]] = {}
    parts: dict[int, list[pd.DataFrame]] = {}
    coefficients: dict[int, np.ndarray] = {}
    for competitors, block in load_blocks(blocks):
        count, pieces = len(block.values), block.pieces[..., metric_columns(scenario, block)]
        levels = [range(block.first, block.first + count), range(1, pieces.shape[1] + 1)]
        index = pd.MultiIndex.from_product(levels, names=["replicate", "part"])
        for variant, rows in block.predictions.items():
            predictions.setdefault(competitors[variant], []).append(rows)
            if len(index):
                own = pd.DataFrame(pieces[:, :, variant].reshape(len(index), -1), index, list(scenario.metrics))
                parts.setdefault(competitors[variant], []).append(own.dropna(how="all"))
        for variant, sums in block.coefficients.items():
            coefficients[competitors[variant]] = coefficients.get(competitors[variant], 0) + sums
    return CellCalls(
        {competitor: _as_calls(np.concatenate(predictions[competitor]), data) for competitor in sorted(predictions)},
        {competitor: pd.concat(parts[competitor]) for competitor in sorted(parts)},
        dict(sorted(coefficients.items())),
    )


def with_class_errors(replicates: Replicates, calls: CellCalls, classes: list[str]) -> Replicates:
    """A cell's replicates, with a further metric for the error in each class."""
    cell, names = replicates.values.index[0][0], [CLASS_ERROR + name for name in classes]
    errors = np.full((*replicates.values.index.levshape[1:], len(classes)), np.nan)
    for competitor, own in calls.calls.items():
        shares = own.groupby(["replicate", "truth"])["wrong"].mean()
        errors[shares.index.get_level_values(0) - 1, competitor, shares.index.get_level_values(1)] = shares
    values = replicates.values.assign(**dict(zip(names, errors.reshape(-1, len(classes)).T, strict=True)))
    reasons = {(cell, at, name): "the class has no test sample" for at in calls.calls for name in names}
    return replace(replicates, values=values, reasons={**reasons, **replicates.reasons})


def majority_class(data: Description) -> int:
    """The place of the largest class of the training cohort; of equal ones, the first."""
    return int(np.argmax(list(data.class_counts().values())))


def majority_error(calls: CellCalls, data: Description) -> float:
    """The error of always saying that class, on the test samples of every replicate in which some method succeeded."""
    wrong = [(own["truth"] != majority_class(data)).groupby(own["replicate"]).mean() for own in calls.calls.values()]
    return float(pd.concat(wrong).groupby("replicate").first().mean()) if wrong else math.nan


def independent_units(units: np.ndarray) -> float:
    """Kish's effective number of the units of some calls: their number, if all were called equally often."""
    counts = np.bincount(units).astype(float)
    return float(counts.sum() ** 2 / (counts @ counts)) if len(units) else math.nan


def _as_calls(rows: np.ndarray, data: Description) -> pd.DataFrame:
    columns = [*_WHOLE, "score", *range(rows.shape[1] - len(_WHOLE) - 1)]
    calls = pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(_WHOLE, int))
    truth = pd.Index(data.classes).get_indexer(data.labels)[calls["sample"]]
    # A sample with no group stands alone.
    groups = [group or at for at, group in enumerate(data.groups or [""] * len(data.samples))]
    units = pd.factorize(np.array(groups, dtype=object))[0]
    return calls.assign(truth=truth, wrong=truth != calls["predicted"], unit=units[calls["sample"]])
