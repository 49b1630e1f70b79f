"""This module holds the outputs of one fit on one split of a cohort, in the form in which they are stored."""

from dataclasses import dataclass

import numpy as np

from pclda.study.contracts import Evaluation, NotApplicable
from pclda.study.metrics.fitted import selected_features

#: A probability this close to 0 or 1 is treated as rounded.
_ROUNDED = 1e-9


@dataclass(kw_only=True)
class SplitEvaluation(Evaluation):
    """The scores of this evaluation are probabilities where possible, since those compare across splits."""

    #: The positions of the test rows in the cohort.
    samples: np.ndarray
    #: Multiplying the coefficients by this puts them on the scale of standardized features.
    feature_sd: np.ndarray | float

    def __post_init__(self) -> None:
        # The scores are pooled and stored after later fits, which may overwrite the state of a user's fit.
        self.compute_outputs()

    @property
    def scores(self) -> np.ndarray | None:
        try:
            probabilities = self.probabilities
        except NotApplicable:  # On few rows, Platt's scaling can reverse decision values that are sound.
            if self.decisions is None:
                raise
            probabilities = None
        if probabilities is None:
            return self.decisions
        positive = probabilities[:, 1]
        return positive if self.decisions is None else break_ties(positive, self.decisions)

    def fill_scores(self, columns: np.ndarray) -> None:
        """Write the score and the class probabilities of each test row into an array of shape (n, 1 + n_classes)."""
        if self.trial.n_classes == 2 and self.scores is not None:
            columns[:, 0] = self.scores
        if self.probabilities is not None:
            columns[:, 1:] = self.probabilities
            if self.trial.n_classes > 2:
                columns[:, 0] = self.probabilities[np.arange(len(columns)), self.predicted]

    def coefficient_rows(self) -> np.ndarray | None:
        """Return this fit's term of the sum in `Block.coefficients`, or None if the fit is not linear."""
        if self.fit.rule is None:
            return None
        coef = self.fit.rule.coef
        # Adding one vector to the coefficients of every class changes no prediction, so they are centred.
        coef = coef[None] if coef.ndim == 1 else coef - coef.mean(axis=0)
        return np.vstack([np.ones(coef.shape[1]), selected_features(self.fit), coef * self.feature_sd])


def break_ties(probabilities: np.ndarray, decisions: np.ndarray) -> np.ndarray:
    """Order the probabilities that round to 0 or 1 by their decision values, since ties would lower the AUC.

    Both arrays, and the result, have shape (n,).
    """
    gap = _ROUNDED / (1 + np.log1p(np.abs(decisions)))
    return np.select([probabilities < _ROUNDED, probabilities > 1 - _ROUNDED], [gap, 1 - gap], probabilities)
