"""Read what the blocks of a validation hold besides its replicates: predictions, folds' values and coefficients."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pclda.cohort.datasets.description import Description
from pclda.results.replicates import CellBlocks, Replicates, load_blocks, metric_columns
from pclda.study.scenario import CLASS_ERROR, Scenario

_INTEGER_COLUMNS = ["replicate", "fold", "sample", "predicted"]


@dataclass(frozen=True)
class CellPredictions:
    """These are the outputs of one cell's fits, by the positions of competitors. One with no output is left out."""

    #: A row for each test sample of each fit. `sample`, `truth` and `predicted` are positions in the
    #: `Description`. `unit` numbers the independent units, which are the groups, or else the samples. The other columns
    #: are replicate, fold, wrong and score, and 0, 1, … for the probabilities of the classes.
    rows: dict[int, pd.DataFrame]
    #: The metrics in each part of a replicate, such as a fold. It has a row for each (replicate, part).
    parts: dict[int, pd.DataFrame]
    #: The sums of `Block.coefficients` over the blocks.
    coefficients: dict[int, np.ndarray]


def read_predictions(scenario: Scenario, blocks: CellBlocks, data: Description) -> CellPredictions:
    """Join the outputs of all the blocks of one cell."""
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
    classes = pd.Index(data.classes).get_indexer(data.labels)
    # A sample that has no group is a unit of its own.
    groups = [group or at for at, group in enumerate(data.groups or [""] * len(data.samples))]
    units = pd.factorize(np.array(groups, dtype=object))[0]
    return CellPredictions(
        {at: _as_frame(np.concatenate(predictions[at]), classes, units) for at in sorted(predictions)},
        {competitor: pd.concat(parts[competitor]) for competitor in sorted(parts)},
        dict(sorted(coefficients.items())),
    )


def with_class_errors(replicates: Replicates, predictions: CellPredictions, classes: list[str]) -> Replicates:
    """Return a cell's replicates with a further metric for the error in each class."""
    cell, names = replicates.values.index[0][0], [CLASS_ERROR + name for name in classes]
    errors = np.full((*replicates.values.index.levshape[1:], len(classes)), np.nan)
    for competitor, own in predictions.rows.items():
        shares = own.groupby(["replicate", "truth"])["wrong"].mean()
        errors[shares.index.get_level_values(0) - 1, competitor, shares.index.get_level_values(1)] = shares
    values = replicates.values.assign(**dict(zip(names, errors.reshape(-1, len(classes)).T, strict=True)))
    reasons = {(cell, at, name): "the class has no test sample" for at in predictions.rows for name in names}
    return replace(replicates, values=values, reasons={**reasons, **replicates.reasons})


def majority_class(data: Description) -> int:
    """Return the position of the training cohort's largest class. If several are equally large, take the first."""
    return int(np.argmax(list(data.class_counts().values())))


def majority_error(predictions: CellPredictions, data: Description) -> float:
    """Return the error of always predicting the largest class, over the replicates in which some method succeeded."""
    wrong = [
        (own["truth"] != majority_class(data)).groupby(own["replicate"]).mean() for own in predictions.rows.values()
    ]
    return float(pd.concat(wrong).groupby("replicate").first().mean()) if wrong else math.nan


def independent_units(units: np.ndarray) -> float:
    """Return Kish's effective number of units, which is their number if all were tested equally often.

    `units` has shape (n_predictions,), and gives the unit that each prediction is for.
    """
    counts = np.bincount(units).astype(float)
    return float(counts.sum() ** 2 / (counts @ counts)) if len(units) else math.nan


def _as_frame(rows: np.ndarray, classes: np.ndarray, units: np.ndarray) -> pd.DataFrame:
    """Name the columns of a block's predictions. `classes` and `units` have shape (n_samples,)."""
    names = [*_INTEGER_COLUMNS, "score", *range(rows.shape[1] - len(_INTEGER_COLUMNS) - 1)]
    columns = dict(zip(names, rows.T, strict=True))
    columns |= {name: columns[name].astype(int) for name in _INTEGER_COLUMNS}
    truth, unit = classes[columns["sample"]], units[columns["sample"]]
    return pd.DataFrame(columns | {"truth": truth, "wrong": truth != columns["predicted"], "unit": unit})
