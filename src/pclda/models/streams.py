"""Each ingredient of a draw, such as the labels or the noise, can have a random stream of its own."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np


class Streams:
    """This has a generator for each ingredient. If they differ, drawing more of one ingredient changes no other."""

    def __init__(self, make: Callable[[str], np.random.Generator]) -> None:
        self._make = make
        self._made: dict[str, np.random.Generator] = {}

    def of(self, ingredient: str) -> np.random.Generator:
        """Return the generator of this ingredient."""
        if ingredient not in self._made:
            self._made[ingredient] = self._make(ingredient)
        return self._made[ingredient]


def as_streams(random_state: Any) -> Streams:
    """Return `random_state` as streams. A single seed or generator serves every ingredient in turn."""
    if isinstance(random_state, Streams):
        return random_state
    return Streams(partial(_same, np.random.default_rng(random_state)))  # A lambda could not be pickled.


def _same(rng: np.random.Generator, ingredient: str) -> np.random.Generator:
    return rng
