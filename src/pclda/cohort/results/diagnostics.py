"""Compute curves, confusions, hard samples and leading genes from predictions.csv and features.csv."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from pclda.files import unguarded
from pclda.results.results import Results

#: The ROC curves of the fits are averaged at these rates of false positives.
FALSE_POSITIVE_RATES = np.arange(101) / 100
_MOST_LISTED = 10
#: A probability is kept this far from 0 and 1, so that its log-odds are finite.
_LEAST_PROBABILITY = 1e-9


@dataclass(frozen=True)
class Calibration:
    """A calibration compares a method's probabilities of the positive class with the true classes."""

    #: For each bin of the probabilities: their mean, and the share of positive samples.
    predicted: np.ndarray
    observed: np.ndarray
    #: The intercept of the logistic regression of the class on the log-odds, fitted with the slope held at 1.
    intercept: float
    #: The slope of that regression, fitted together with a free intercept. Each is NaN if it has no finite fit.
    slope: float
    #: These two are over all the predictions.
    mean_probability: float
    positive_share: float


@dataclass(frozen=True)
class HardSample:
    """A hard sample is one that is often misclassified."""

    name: str
    truth: str
    #: For each method, how often it misclassified the sample, and how often it was tested on it.
    counts: dict[str, tuple[int, int]]


@dataclass(frozen=True)
class Gene:
    """This is a row of features.csv."""

    name: str
    coefficient: float
    selected: float
    #: With a positive coefficient, a high value of the gene suggests this class.
    class_name: str


@dataclass(frozen=True)
class Diagnostics:
    """These are the diagnostics of one cell. The keys of the dictionaries are the titles of methods."""

    #: The mean true-positive rate at each of `FALSE_POSITIVE_RATES`.
    roc_curves: dict[str, np.ndarray]
    calibrations: dict[str, Calibration]
    #: For each true class, how often each class was predicted, over all replicates.
    confusions: dict[str, dict[str, Counter[str]]]
    #: These methods ignore the sample, and so do not count for `hard_samples`.
    constant_methods: list[str]
    hard_samples: list[HardSample]
    genes: dict[str, list[Gene]]
    #: The rows of predictions.csv, with a column `wrong`.
    predictions: dict[str, pd.DataFrame]


def diagnose(results: Results) -> dict[int, Diagnostics]:
    """Return the diagnostics of each cell in which some method made predictions."""
    title = "variant" if results.scenario.swept_parameters else "method"
    numbers = ["replicate", "fold", "score", "probability"]
    frame = _read(results.folder / "predictions.csv", title, ["sample", "truth", "predicted"], numbers)
    frame["wrong"] = frame["predicted"].cat.set_categories(frame["truth"].cat.categories) != frame["truth"]
    genes = _read(results.folder / "features.csv", title, ["feature", "class"], ["coefficient", "selected"])
    found = {}
    for at, cell in enumerate(results.scenario.cells):
        own, own_genes = frame[frame["cell"] == cell.id], genes[genes["cell"] == cell.id]
        if not own.empty:
            found[at] = _diagnose_cell(own, own_genes, results.cell_records[at]["positive_class"])
    return found


def _diagnose_cell(predictions: pd.DataFrame, genes: pd.DataFrame, positive: str) -> Diagnostics:
    by_variant = dict(iter(predictions.groupby("variant", observed=True, sort=False)))
    curves = {variant: _mean_curve(rows, positive) for variant, rows in by_variant.items()}
    constant_methods = [variant for variant, rows in by_variant.items() if _ignores_the_sample(rows)]
    return Diagnostics(
        roc_curves={variant: curve for variant, curve in curves.items() if curve is not None},
        calibrations={
            variant: calibration((rows["truth"] == positive).to_numpy(), rows["probability"].to_numpy(), _bins(rows))
            for variant, rows in by_variant.items()
            if rows["probability"].notna().all()
        },
        confusions={variant: _confusion(rows) for variant, rows in by_variant.items()},
        constant_methods=constant_methods,
        hard_samples=_hard_samples(predictions[~predictions["variant"].isin(constant_methods)]),
        genes=_leading_genes(genes),
        predictions=by_variant,
    )


def roc_curve(is_positive: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Return the true-positive rate at each of `FALSE_POSITIVE_RATES`. Both arguments have shape (n,).

    Tied scores give a sloping stretch.
    """
    order = np.argsort(-scores, kind="stable")
    is_last_of_tie = np.append(scores[order][1:] != scores[order][:-1], True)
    true = np.append(0, np.cumsum(is_positive[order])[is_last_of_tie])
    false = np.append(0, np.cumsum(~is_positive[order])[is_last_of_tie])
    return np.asarray(np.interp(FALSE_POSITIVE_RATES, false / false[-1], true / true[-1]))


def calibration(is_positive: np.ndarray, probabilities: np.ndarray, bins: int) -> Calibration:
    """Return the calibration of n predictions, in bins of equal size as far as ties allow. Arrays have shape (n,)."""
    edges = np.quantile(probabilities, np.linspace(0, 1, bins + 1)[1:-1])
    _, place, counts = np.unique(np.searchsorted(edges, probabilities), return_inverse=True, return_counts=True)
    predicted, observed = (np.bincount(place, values) / counts for values in (probabilities, is_positive))
    kept = np.clip(probabilities, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    log_odds = np.log(kept) - np.log1p(-kept)
    intercept, slope = _calibration_intercept(log_odds, is_positive), _calibration_slope(log_odds, is_positive)
    return Calibration(predicted, observed, intercept, slope, float(probabilities.mean()), float(is_positive.mean()))


def _bins(rows: pd.DataFrame) -> int:
    """Return a number of bins that gives each about ten samples, however often each sample was tested."""
    return min(max(int(rows["sample"].nunique()) // 10, 3), 10)


def _calibration_intercept(log_odds: np.ndarray, y: np.ndarray) -> float:
    """Return the intercept of greatest likelihood with the slope held at 1. Both arrays have shape (n,).

    It is the shift of the log-odds that makes the mean probability equal to the share of positive samples.
    """
    if y.all() or not y.any():
        return np.nan
    target = np.log(y.mean()) - np.log1p(-y.mean())
    low, high = target - log_odds.max(), target - log_odds.min()
    while high - low > 1e-9:
        middle = (low + high) / 2
        low, high = (middle, high) if expit(log_odds + middle).mean() < y.mean() else (low, middle)
    return float(low + high) / 2


def _calibration_slope(x: np.ndarray, y: np.ndarray) -> float:
    """Return the slope of the logistic regression of y on x, or NaN if one threshold of x separates the classes.

    Both arrays have shape (n,). This is Newton's method, since importing scikit-learn would take longer than the page.
    """
    if y.all() or not y.any() or x[y].min() >= x[~y].max() or x[y].max() <= x[~y].min():
        return np.nan
    design, beta = np.column_stack([np.ones(len(x)), (x - x.mean()) / x.std()]), np.zeros(2)

    def loss(beta: np.ndarray) -> float:
        return float(np.logaddexp(0, np.where(y, -1, 1) * (design @ beta)).sum())

    for _ in range(200):
        fitted = expit(design @ beta)
        step = np.linalg.lstsq((design.T * fitted * (1 - fitted)) @ design, design.T @ (y - fitted))[0]
        while loss(beta + step) > loss(beta):
            step /= 2
        beta += step
        if np.abs(step).max() <= 1e-8 * (1 + np.abs(beta).max()):
            return float(beta[1] / x.std())
    return np.nan


def _read(path: Path, title: str, names: list[str], numbers: list[str]) -> pd.DataFrame:
    """Read some columns of a file. The names stay text, even "007", and become categories, which are quick to group."""
    names = ["cell", title, *names]
    kinds = dict.fromkeys(names, object) | dict.fromkeys(numbers, float)
    empty = {column: [""] for column in numbers}
    frame = pd.read_csv(path, usecols=kinds.__contains__, dtype=kinds, keep_default_na=False, na_values=empty)
    frame = frame.reindex(columns=list(kinds))  # with more than two classes, there is no column `probability`
    for column in names:
        frame[column] = frame[column].astype("category").cat.rename_categories(unguarded)
    return frame.rename(columns={title: "variant"})


def _mean_curve(rows: pd.DataFrame, positive: str) -> np.ndarray | None:
    """Return the mean of the fits' ROC curves, whose area is the mean AUC. Each fit's scores have their own scale."""
    is_positive, scores = (rows["truth"] == positive).to_numpy(), rows["score"].to_numpy()
    by_replicate: dict[float, list[np.ndarray]] = {}
    for (replicate, _), own in rows.groupby(["replicate", "fold"]).indices.items():
        if 0 < is_positive[own].sum() < len(own) and not np.isnan(scores[own]).any():
            by_replicate.setdefault(replicate, []).append(roc_curve(is_positive[own], scores[own]))
    curves = [np.mean(folds, axis=0) for folds in by_replicate.values()]
    return np.mean(curves, axis=0) if curves else None


def _confusion(rows: pd.DataFrame) -> dict[str, Counter[str]]:
    by_truth = rows.groupby("truth", observed=True)["predicted"]
    return {truth: Counter(predicted.value_counts().to_dict()) for truth, predicted in by_truth}


def _ignores_the_sample(rows: pd.DataFrame) -> bool:
    """Return whether a method predicts only one class in each replicate, or has a score of 0 throughout."""
    return bool(rows["score"].eq(0).all() or rows.groupby("replicate")["predicted"].nunique().max() == 1)


def _hard_samples(rows: pd.DataFrame) -> list[HardSample]:
    """Return the samples with the largest share of wrong predictions, over the methods in these rows."""
    overall = rows.groupby(["sample", "truth"], observed=True, sort=False)["wrong"].agg(["mean", "sum"])
    worst = overall[overall["sum"] > 0].sort_values(["mean", "sum"], ascending=False).head(_MOST_LISTED)
    found = []
    for name, truth in worst.index:
        own = rows[(rows["sample"] == name) & (rows["truth"] == truth)].groupby("variant", observed=True)["wrong"]
        found.append(HardSample(name, truth, {variant: (int(wrong.sum()), len(wrong)) for variant, wrong in own}))
    return found


def _leading_genes(rows: pd.DataFrame) -> dict[str, list[Gene]]:
    """Return each method's first genes. The file has them in order, with the largest coefficient first."""
    used = rows[rows["selected"] > 0].groupby("variant", observed=True, sort=False)
    columns = ["feature", "coefficient", "selected", "class"]
    return {variant: [Gene(*row) for row in own[columns].head(_MOST_LISTED).to_numpy()] for variant, own in used}
