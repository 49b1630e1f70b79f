"""The result of a method that has one tuning value."""

from dataclasses import dataclass

import numpy as np

from pclda.linear.rule import LinearRule


@dataclass(frozen=True)
class Tuned:
    """A rule, its tuning value and, if that was cross-validated, the candidates and their errors."""

    rule: LinearRule
    value: float
    candidates: np.ndarray | None = None
    errors: np.ndarray | None = None


def minimizers(candidates: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """The candidates of least error. Means of equal counts may differ in their last digit."""
    return candidates[errors <= errors.min() + 1e-12]
