"""Adaptive-LDA averages component, ridge and sparse classifiers, by how well each predicts held-out rows."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from pclda.errors import FitError
from pclda.linear.adaptive_members import FAMILIES, TrainingRows
from pclda.linear.calibration import centred_indicators, discriminant, with_probabilities
from pclda.linear.class_statistics import ClassStatistics
from pclda.linear.priors import Priors, class_priors
from pclda.linear.resampling import Folds, Random, make_folds, number_by_first_row
from pclda.linear.rule import LinearRule

# The sparse members far outnumber the others, so each of the others starts with this many times their weight.
_PRIOR_WEIGHT_OF_DENSE = 2
# Held-out scores whose mean square is below this are rounding error, and no factor may enlarge them.
_NEGLIGIBLE = 1e-20


@dataclass(frozen=True)
class AdaptiveFit:
    """This is a fit, with the shares of its weight that went to "components", "ridges" and "sparse" members."""

    rule: LinearRule
    weights: dict[str, float]


def fit_adaptive(
    X: np.ndarray, y: np.ndarray, cv: Any, rng: Random, groups: np.ndarray | None = None, priors: Priors = None
) -> AdaptiveFit:
    """Fit Adaptive-LDA to X (n, p) and y (n,).

    `cv` is a number of shuffled, stratified folds (None is 5), a scikit-learn splitter or a list of splits.
    """
    if np.bincount(y).min() < 2:
        raise FitError("a class has only 1 sample, and Adaptive-LDA needs 2: one to learn from and one to test on")
    n_classes = int(y.max()) + 1
    priors = class_priors(priors, n_classes)
    count, splitter = (int(cv), None) if isinstance(cv, Integral) else (5, cv)
    # The classes are numbered by their first row, so that the folds do not depend on their names.
    appearance = number_by_first_row(y)
    folds = make_folds(X, appearance, splitter, rng, count, groups=groups)
    tested = np.concatenate([y[test] for _, test in folds])
    if len(np.unique(tested)) < n_classes:
        raise FitError("the splits of cv hold out no sample of one class")
    statistics = ClassStatistics.of(X, y, n_classes)
    features = np.subtract(X.T, statistics.mean[:, None], order="C")

    # 1. Weigh the members by their held-out scores.
    scores = _held_out_scores(X, features, y, folds, statistics)
    targets = centred_indicators(tested, n_classes)
    factors, losses = _rescale(scores, targets)
    weights = np.where(FAMILIES == "sparse", 1, _PRIOR_WEIGHT_OF_DENSE) * (losses / losses.min()) ** (-len(y) / 6)
    weights /= weights.sum()
    multipliers = weights * factors

    # 2. Averaging shrinks the scores, so rescale them once more. Then turn them into LDA.
    average = np.tensordot(multipliers, scores, axes=1)
    factor = _rescale((average - average.mean(axis=0))[None], targets)[0]
    # A tie goes to the class that appears first, again so that names do not matter.
    class_shares = np.bincount(y, weights=1 - 1e-8 * appearance) / len(y)
    on_scores = discriminant(factor * average, tested, class_shares, priors)

    # 3. Fit the members to all the rows, and take the same sum of them.
    coef = on_scores.coef @ TrainingRows(features, y, np.arange(len(y)), statistics).coef(factor * multipliers)
    rule = LinearRule(coef, on_scores.intercept - coef @ statistics.mean)
    shares = {family: float(weights[family == FAMILIES].sum()) for family in ("components", "ridges", "sparse")}
    return AdaptiveFit(with_probabilities(rule, on_scores.scores(factor * average), tested, priors), shares)


def _held_out_scores(
    X: np.ndarray, features: np.ndarray, y: np.ndarray, folds: Folds, statistics: ClassStatistics
) -> np.ndarray:
    """Return each member's scores for the held-out rows, fold after fold, of shape (members, rows, G)."""
    rows = np.arange(len(y))
    by_fold = [
        TrainingRows(features, y, rows[train], fold).scores(rows[test])
        for (train, test), fold in zip(folds, statistics.of_folds(X, y, folds), strict=True)
    ]
    return np.concatenate(by_fold, axis=1)


def _rescale(scores: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Regress `targets` (rows, G) on each member's `scores` (members, rows, G), with a factor that is not negative.

    Return the factors, and the shares of the sum of squares that remain. Both have the shape (members,).
    """
    flat, total = scores.reshape(len(scores), -1), np.sum(targets**2)
    squares, products = np.vecdot(flat, flat), np.maximum(flat @ targets.ravel(), 0)
    factors = np.divide(products, squares, out=np.zeros(len(flat)), where=squares > _NEGLIGIBLE * total)
    # Members that predict exactly must tie, and not be ranked by their rounding errors.
    return factors, np.maximum(1 - factors * products / total, 1e-9)
