"""Adaptive-LDA averages these members. Each regresses the class indicators on weighted, standardized features."""

from collections.abc import Iterator

import numpy as np

from pclda.linear.calibration import centred_indicators
from pclda.linear.class_statistics import ClassStatistics

#: These are the ridge penalties, in units of the mean eigenvalue.
PENALTIES = np.array([0.001, 0.03, 0.3, 1, 3, 10, 100])
#: These are the numbers of principal components.
RANKS = np.array([1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25])
#: These powers of the F statistic weight the features.
POWERS = (1, 2, 4)
#: Each round weights the features by the squared coefficients of the round before, at this one of the penalties.
ROUND_PENALTIES = (1, 1, 3, 3, 3)
#: This is the family of each member, in order. The first two families are those of Ridge-LOO and PCLDA.
FAMILIES = np.repeat(
    ["ridges", "components", "sparse"],
    [len(PENALTIES), len(RANKS), len(POWERS) * len(RANKS) + len(POWERS + ROUND_PENALTIES) * len(PENALTIES)],
)

# A feature with less than this share of the mean weight is left out, which saves most of the work.
_LEAST_WEIGHT = 1e-3
# A block of features with this many values stays in the processor's cache, and no second copy of X is needed.
_BLOCK_VALUES = 65_536


class TrainingRows:
    """These rows train one fit. `features` (p, n) is X transposed and roughly centred, and `rows` indexes X."""

    def __init__(self, features: np.ndarray, y: np.ndarray, rows: np.ndarray, statistics: ClassStatistics) -> None:
        self.features, self.rows = features, rows
        self.targets = centred_indicators(y[rows], len(statistics.counts))
        between = statistics.counts @ statistics.contrasts**2
        total = between + statistics.within
        self.varies = total > np.finfo(float).tiny
        inverse_total = np.divide(1, total, out=np.zeros_like(total), where=self.varies)
        self.inverse_scale = np.sqrt(inverse_total)
        within = statistics.within * inverse_total
        # Each variance is shrunk towards the median, so that a tiny variance cannot make F huge.
        typical = max(np.median(within[self.varies]), 1e-6) if self.varies.any() else 1
        self._F = between * inverse_total / (0.9 * within + 0.1 * typical)

    def scores(self, rows: np.ndarray) -> np.ndarray:
        """Return each member's predictions of the centred class indicators, of shape (members, rows, G)."""
        return np.concatenate([weighting.scores(rows) for weighting in self._weightings()])

    def coef(self, multipliers: np.ndarray) -> np.ndarray:
        """Return the coefficients (G, p), on the scale of X, of the members' sum weighted by `multipliers`."""
        total = np.zeros((self.targets.shape[1], len(self.features)))
        for weighting in self._weightings():
            own, multipliers = np.split(multipliers, [len(weighting)])
            total += weighting.standardized_coef(own)
        return total * self.inverse_scale

    def _weightings(self) -> Iterator["Weighting"]:
        """Yield the members with equal feature weights first, and then those that favour some features."""
        latest = Weighting(self, self.varies.astype(float), RANKS)
        yield latest
        for power in POWERS:
            yield Weighting(self, self._F**power, RANKS)
        # These rounds find features that matter only jointly, which F cannot see.
        for penalty in ROUND_PENALTIES:
            coef = latest.standardized_coef(np.equal(PENALTIES, penalty))
            latest = Weighting(self, np.einsum("kj,kj->j", coef, coef), RANKS[:0])
            yield latest


class Weighting:
    """These members share the feature weights w: a ridge for each penalty, then one for each of `ranks`.

    With Z the standardized training rows and Z diag(w) Zᵀ = UDUᵀ, a member is diag(w) ZᵀU f(D) UᵀY for its filter f.
    """

    def __init__(self, training: TrainingRows, weights: np.ndarray, ranks: np.ndarray) -> None:
        self._training = training
        n_varying = max(int(np.count_nonzero(training.varies)), 1)
        self._kept = np.flatnonzero(weights > _LEAST_WEIGHT * weights.sum() / n_varying)
        self._roots = np.sqrt(weights[self._kept] / weights.max())
        is_wide = len(self._kept) >= len(training.rows)
        d, self._U, self._expand = self._decompose_rows() if is_wide else self._decompose_features()
        self._projections = self._U.T @ training.targets
        mean_eigenvalue = d.sum() / min(len(training.rows) - 1, n_varying)
        # Components with equal eigenvalues have no order, so they enter together.
        last = np.append(d, 0)[np.minimum(ranks - 1, len(d)), None] * (1 - 1e-9)
        self._filters = np.concatenate([1 / (d + PENALTIES[:, None] * mean_eigenvalue), (d >= last) / d])

    def __len__(self) -> int:
        return len(self._filters)

    def scores(self, rows: np.ndarray) -> np.ndarray:
        """Return these members' scores for the given rows, of shape (members, rows, G)."""
        return self._expand[rows] @ (self._filters[:, :, None] * self._projections)

    def standardized_coef(self, multipliers: np.ndarray) -> np.ndarray:
        """Return the coefficients (G, p) of the sum of the first members, weighted by `multipliers`."""
        training = self._training
        combined = multipliers @ self._filters[: len(multipliers)]
        by_training_row = self._U @ (combined[:, None] * self._projections)
        by_row = np.zeros((training.features.shape[1], by_training_row.shape[1]))
        # Centring these weights has the same effect as centring the features.
        np.add.at(by_row, training.rows, by_training_row - by_training_row.mean(axis=0))
        coef = np.zeros((by_row.shape[1], len(training.features)))
        for block in self._blocks():
            kept = self._kept[block]
            coef[:, kept] = (training.features[kept] @ by_row).T
        coef[:, self._kept] *= self._roots**2 * training.inverse_scale[self._kept]
        return coef

    def _decompose_rows(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return D, U, and each row's inner products with the training rows times U, from the n × n Gram matrix."""
        rows, n = self._training.rows, self._training.features.shape[1]
        gram = np.zeros((n, n))
        for block in self._blocks():
            weighted = self._weighted(block)
            gram += weighted.T @ weighted
        gram = gram[rows]
        gram -= gram.mean(axis=0)
        gram -= gram[:, rows].mean(axis=1, keepdims=True)
        d, U = _positive_eigen(gram[:, rows])
        return d, U, gram.T @ U

    def _decompose_features(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the same as `_decompose_rows`, from the p × p Gram matrix."""
        rows, weighted = self._training.rows, self._weighted(slice(None))
        weighted -= weighted[:, rows].mean(axis=1, keepdims=True)
        seen = weighted[:, rows]
        d, V = _positive_eigen(seen @ seen.T)
        expand = weighted.T @ (V * np.sqrt(d))
        return d, expand[rows] / d, expand

    def _weighted(self, block: slice) -> np.ndarray:
        kept = self._kept[block]
        weighted = self._training.features[kept]
        weighted *= (self._roots[block] * self._training.inverse_scale[kept])[:, None]
        return weighted

    def _blocks(self) -> list[slice]:
        step = max(_BLOCK_VALUES // self._training.features.shape[1], 256)
        return [slice(start, start + step) for start in range(0, len(self._kept), step)]


def _positive_eigen(gram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the eigenvalues that exceed rounding error, largest first, and their eigenvectors as columns."""
    values, vectors = np.linalg.eigh(gram)
    positive = np.flatnonzero(values > 1e-10 * values.max(initial=0))[::-1]
    return values[positive], vectors[:, positive]
