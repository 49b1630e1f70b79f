"""Draw the classes of a model, given their probabilities, their sizes in a sample, and mistakes in their labels."""

from typing import Any

import numpy as np

from pclda.linear.arguments import is_finite_number
from pclda.models.streams import Streams

CLASS_SIZES = ("random", "fixed")


class Labels:
    """There are two classes with the probabilities 1 − pi1 and pi1, or more that are equally likely."""

    def __init__(self, classes: int, pi1: float, label_noise: float, class_sizes: str) -> None:
        classes = whole_number("classes", classes, least=2)
        if not (is_finite_number(pi1) and 0 < pi1 < 1):
            raise ValueError(f"pi1 must lie strictly between 0 and 1, not {pi1!r}")
        if classes > 2 and pi1 != 0.5:
            raise ValueError(f"pi1 is for two classes, and {classes} classes are equally likely: leave it out")
        if not (is_finite_number(label_noise) and 0 <= label_noise < 1):
            raise ValueError(f"label_noise must be at least 0 and below 1, not {label_noise!r}")
        if class_sizes not in CLASS_SIZES:
            raise ValueError(f"class_sizes must be 'random' or 'fixed', not {class_sizes!r}")
        self.priors = np.array([1 - pi1, pi1]) if classes == 2 else np.full(classes, 1 / classes)
        self.noise, self.has_fixed_sizes = label_noise, class_sizes == "fixed"

    def draw(self, n: int, streams: Streams, test: bool, descending: bool = False) -> np.ndarray:
        """Draw the true classes of n rows, of shape (n,). Those of a test sample are always independent.

        Each row draws a uniform number. The lowest numbers go to the first class, or to the last if `descending`.
        """
        order, uniform = np.arange(len(self.priors))[:: -1 if descending else 1], streams.of("labels").random(n)
        if test or not self.has_fixed_sizes:
            return order[np.cumsum(self.priors[order[:-1]]).searchsorted(uniform, side="right")]
        y = np.empty(n, dtype=int)
        y[np.argsort(uniform)] = np.repeat(order, fixed_sizes(n, self.priors)[order])
        return y

    def as_recorded(self, y: np.ndarray, streams: Streams, test: bool) -> np.ndarray:
        """Return the labels (n,) that a method gets. Each is replaced by another with the probability `noise`."""
        if test or not self.noise:
            return y
        whether, which = streams.of("label noise").random((len(y), 2)).T
        others = (y + 1 + (which * (len(self.priors) - 1)).astype(int)) % len(self.priors)
        return np.where(whether < self.noise, others, y)


def fixed_sizes(n: int, priors: np.ndarray) -> np.ndarray:
    """Round each n·πₖ so that the sizes (G,) add up to n. The largest remainders go up, and of equal ones the first."""
    sizes, remainders = np.divmod(np.round(n * priors, 6), 1)
    sizes[np.argsort(-remainders.round(6), kind="stable")[: n - int(sizes.sum())]] += 1
    return sizes.astype(int)


def whole_number(name: str, value: Any, least: int) -> int:
    """Return the value as an int, or raise a ValueError that names it."""
    if not (is_finite_number(value) and value >= least and value % 1 == 0):
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)
