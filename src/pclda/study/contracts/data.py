"""These classes describe a model, its keys, and a sample of labelled rows."""

from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from pclda.linear.spectrum import Spectrum

#: If only one of two cohorts has groups, every row of the other has this group.
NO_GROUP = -1


class Model(Protocol):
    """A model is a class that draws labelled rows. Each replicate builds it as `Model(**values, random_state=rng)`.

    It may also have these members:

    - `risk(coef, intercept)` returns the exact error probability of a linear classifier. `coef` has shape (p,) for two
      classes, and (n_classes, p) for more.
    - `bayes` is the Bayes classifier. It has `predict` and, if it is linear, `coef_` and `intercept_`.
    - A keyword-only parameter `test` of `sample` is True for the test rows and the unlabelled rows.
    """

    def sample(self, n: int, random_state: np.random.Generator, /) -> Any:
        """Return X of shape (n, p) and labels 0, 1, … of shape (n,). Anything after those two is ignored."""


@dataclass(frozen=True)
class Quantity:
    """This says how a key of a model, or a mean in cells.csv, is written in a table and on an axis."""

    #: The value replaces {} in this text.
    phrase: str
    axis_label: str
    #: If one of these keys is swept, this mean can take its place on the x axis.
    follows: tuple[str, ...] = ()
    #: If this key is on the x axis, the top of the panel shows this mean of cells.csv.
    companion: str | None = None


@dataclass
class Rows:
    """A sample has X of shape (n, p) and labels y of shape (n,). It keeps the decompositions that methods share."""

    X: np.ndarray
    y: np.ndarray
    #: Shape (n,). Rows with the same number, such as those of one patient, must stay on one side of any split.
    groups: np.ndarray | None = None
    #: The true number of features, since the reduced sampler gives X fewer columns.
    p: int | None = None
    #: This is passed on to `Spectrum`, which explains it.
    is_well_scaled: bool = False
    spectra: dict[bool, Spectrum] = field(default_factory=dict)

    def spectrum(self, center: bool) -> Spectrum:
        """Return the decomposition of X, or of the centred X. Each is computed only once."""
        if center not in self.spectra:
            self.spectra[center] = Spectrum(self.X, center, self.p, is_well_scaled=self.is_well_scaled)
        return self.spectra[center]

    def take(self, index: np.ndarray) -> "Rows":
        """Return the rows at these positions."""
        groups = None if self.groups is None else self.groups[index]
        has_groups = groups is not None and (groups != NO_GROUP).any()
        return Rows(self.X[index], self.y[index], groups if has_groups else None)
