"""What predictions.csv and features.csv say of a data set: curves, confusions, hard samples and leading genes."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from pclda.files import unguarded
from pclda.results.results import Results

#: The false-positive rates at which the replicates' ROC curves are averaged.
FALSE_POSITIVE_RATES = np.arange(101) / 100
MOST_LISTED = 10
#: A probability is kept this far from 0 and 1, so that its log-odds are finite.
_LEAST_PROBABILITY = 1e-9


@dataclass(frozen=True)
class Calibration:
    """How a method's probabilities of the positive class compare with what the samples were."""

    #: For each bin of the probabilities: their mean, and the share of positive samples.
    predicted: np.ndarray
    observed: np.ndarray
    #: Of the logistic regression of the class on the log-odds. NaN where that has no finite fit.
    intercept: float
    slope: float
    #: Over all the calls.
    mean_probability: float
    positive_share: float


@dataclass(frozen=True)
class HardSample:
    name: str
    truth: str
    #: By variant: how often it called the sample wrongly, and how often it was tested on it.
    calls: dict[str, tuple[int, int]]


@dataclass(frozen=True)
class Gene:
    name: str
    coefficient: float
    selected: float
    #: The class that a positive coefficient speaks for.
    speaks_for: str


@dataclass(frozen=True)
class Diagnostics:
    """Of one cell. The dictionaries go by variant."""

    positive_class: str
    #: The mean true-positive rate at each of `FALSE_POSITIVE_RATES`.
    curves: dict[str, np.ndarray]
    calibrations: dict[str, Calibration]
    #: How many calls there were of each (true class, called class), over all replicates.
    confusions: dict[str, dict[tuple[str, str], int]]
    #: Those that ignore the sample, and so have no say in `hard_samples`.
    blind: list[str]
    hard_samples: list[HardSample]
    genes: dict[str, list[Gene]]
    #: The rows of predictions.csv, with a column `wrong`.
    calls: dict[str, pd.DataFrame]


def diagnose(results: Results, cells: range) -> Iterator[tuple[int, Diagnostics]]:
    """For those of these cells in which some method made calls."""
    title = "variant" if results.scenario.swept_parameters else "method"
    numbers = ["replicate", "fold", "score", "probability"]
    calls = _read(results.folder / "predictions.csv", title, ["sample", "truth", "predicted"], numbers)
    calls["wrong"] = calls["predicted"].cat.set_categories(calls["truth"].cat.categories) != calls["truth"]
    genes = _read(results.folder / "features.csv", title, ["feature", "class"], ["coefficient", "selected"])
    for cell in cells:
        identity, positive = results.scenario.cells[cell].id, results.cell_records[cell]["positive_class"]
        own = calls[calls["cell"] == identity]
        if own.empty:
            continue
        by_variant = dict(iter(own.groupby("variant", observed=True, sort=False)))
        curves = {variant: _mean_curve(rows, positive) for variant, rows in by_variant.items()}
        calibrations = {
            variant: calibration((rows["truth"] == positive).to_numpy(), rows["probability"].to_numpy(), _bins(rows))
            for variant, rows in by_variant.items()
            if rows["probability"].notna().all()
        }
        blind = [variant for variant, rows in by_variant.items() if _ignores_the_sample(rows)]
        yield (
            cell,
            Diagnostics(
                positive,
                {variant: curve for variant, curve in curves.items() if curve is not None},
                calibrations,
                {variant: _confusion(rows) for variant, rows in by_variant.items()},
                blind,
                _hard_samples(own[~own["variant"].isin(blind)]),
                _leading_genes(genes[genes["cell"] == identity]),
                by_variant,
            ),
        )


def roc_curve(is_positive: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The true-positive rate at each of `FALSE_POSITIVE_RATES`. Tied scores give a sloping stretch."""
    order = np.argsort(-scores, kind="stable")
    is_last_of_tie = np.append(scores[order][1:] != scores[order][:-1], True)
    true = np.append(0, np.cumsum(is_positive[order])[is_last_of_tie])
    false = np.append(0, np.cumsum(~is_positive[order])[is_last_of_tie])
    return np.asarray(np.interp(FALSE_POSITIVE_RATES, false / false[-1], true / true[-1]))


def calibration(is_positive: np.ndarray, probabilities: np.ndarray, bins: int) -> Calibration:
    """The bins hold equally many calls, as far as ties allow."""
    edges = np.quantile(probabilities, np.linspace(0, 1, bins + 1)[1:-1])
    _, place, counts = np.unique(np.searchsorted(edges, probabilities), return_inverse=True, return_counts=True)
    predicted, observed = (np.bincount(place, values) / counts for values in (probabilities, is_positive))
    kept = np.clip(probabilities, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    intercept, slope = _logistic_regression(np.log(kept) - np.log1p(-kept), is_positive)
    return Calibration(predicted, observed, intercept, slope, float(probabilities.mean()), float(is_positive.mean()))


def _bins(rows: pd.DataFrame) -> int:
    """About ten samples to a bin, however often each was tested."""
    return min(max(int(rows["sample"].nunique()) // 10, 3), 10)


def _logistic_regression(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """The intercept and the slope of greatest likelihood; NaN if one cut of x separates the classes.

    Newton's method. Importing scikit-learn for it would take longer than the whole page.
    """
    if y.all() or not y.any() or x[y].min() >= x[~y].max() or x[y].max() <= x[~y].min():
        return np.nan, np.nan
    design, beta = np.column_stack([np.ones(len(x)), (x - x.mean()) / x.std()]), np.zeros(2)

    def loss(beta: np.ndarray) -> float:
        return float(np.logaddexp(0, np.where(y, -1, 1) * (design @ beta)).sum())

    for _ in range(200):
        fitted = np.exp(-np.logaddexp(0, -design @ beta))
        step = np.linalg.lstsq((design.T * fitted * (1 - fitted)) @ design, design.T @ (y - fitted))[0]
        while loss(beta + step) > loss(beta):
            step /= 2
        beta += step
        if np.abs(step).max() <= 1e-8 * (1 + np.abs(beta).max()):
            return float(beta[0] - beta[1] * x.mean() / x.std()), float(beta[1] / x.std())
    return np.nan, np.nan


def _read(path: Path, title: str, names: list[str], numbers: list[str]) -> pd.DataFrame:
    """Names stay text, even "007". As categories, millions of them are quick to compare and to group."""
    names = ["cell", title, *names]
    kinds = dict.fromkeys(names, object) | dict.fromkeys(numbers, float)
    empty = {column: [""] for column in numbers}
    frame = pd.read_csv(path, usecols=kinds.__contains__, dtype=kinds, keep_default_na=False, na_values=empty)
    frame = frame.reindex(columns=list(kinds))  # with more than two classes, there is no column `probability`
    for column in names:
        frame[column] = frame[column].astype("category").cat.rename_categories(unguarded)
    return frame.rename(columns={title: "variant"})


def _mean_curve(rows: pd.DataFrame, positive: str) -> np.ndarray | None:
    """Its area is the mean AUC. Only samples of one fold are compared, since each fit's scores have their own scale."""
    is_positive, scores = (rows["truth"] == positive).to_numpy(), rows["score"].to_numpy()
    by_replicate: dict[float, list[np.ndarray]] = {}
    for (replicate, _), own in rows.groupby(["replicate", "fold"]).indices.items():
        if 0 < is_positive[own].sum() < len(own) and not np.isnan(scores[own]).any():
            by_replicate.setdefault(replicate, []).append(roc_curve(is_positive[own], scores[own]))
    curves = [np.mean(folds, axis=0) for folds in by_replicate.values()]
    return np.mean(curves, axis=0) if curves else None


def _confusion(rows: pd.DataFrame) -> dict[tuple[str, str], int]:
    return dict(rows.groupby(["truth", "predicted"], observed=True).size().to_dict())


def _ignores_the_sample(rows: pd.DataFrame) -> bool:
    """It has one call in each replicate, or a score of 0 throughout."""
    return bool(rows["score"].eq(0).all() or rows.groupby("replicate")["predicted"].nunique().max() == 1)


def _hard_samples(rows: pd.DataFrame) -> list[HardSample]:
    """Those with the largest share of wrong calls, over these rows' methods."""
    overall = rows.groupby(["sample", "truth"], observed=True, sort=False)["wrong"].agg(["mean", "sum"])
    worst = overall[overall["sum"] > 0].sort_values(["mean", "sum"], ascending=False).head(MOST_LISTED)
    found = []
    for name, truth in worst.index:
        own = rows[(rows["sample"] == name) & (rows["truth"] == truth)].groupby("variant", observed=True)["wrong"]
        found.append(HardSample(name, truth, {variant: (int(wrong.sum()), len(wrong)) for variant, wrong in own}))
    return found


def _leading_genes(rows: pd.DataFrame) -> dict[str, list[Gene]]:
    """The file has each method's genes in order, largest first."""
    used = rows[rows["selected"] > 0].groupby("variant", observed=True, sort=False)
    columns = ["feature", "coefficient", "selected", "class"]
    return {variant: [Gene(*row) for row in own[columns].head(MOST_LISTED).to_numpy()] for variant, own in used}
