"""Each random stream is named by what it is for, so that no other part of a study can change its numbers."""

import hashlib
import json
import random
from collections.abc import Mapping
from typing import Any

import numpy as np


def random_stream(*names: str | int) -> np.random.Generator:
    """Return a generator whose numbers depend on these names alone."""
    entropy = hashlib.sha256(json.dumps(names).encode()).digest()
    words = np.frombuffer(entropy[15::-1], "<u4")  # NumPy reads this as one number, the first 16 bytes.
    return np.random.Generator(np.random.SFC64(words))


def seed_text(values: Mapping[str, Any]) -> str:
    """Return the same text for the same values, whatever their order, and whether 5 was written as 5 or 5.0."""
    return json.dumps(_normalized(values), sort_keys=True, default=repr)


def distinct(values: list[Any]) -> list[Any]:
    """Return the values without repeats. They may be of any YAML type, and 5 and 5.0 count as one value."""
    first: dict[str, Any] = {}
    for value in values:
        first.setdefault(seed_text({"": value}), value)
    return list(first.values())


def _normalized(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _normalized(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_normalized(item) for item in value]
    return float(value) if type(value) is int else value


def seed_global_generators(seed: int) -> None:
    """Seed `random` and `numpy.random`, since a user's code may draw from them directly."""
    np.random.seed(seed)  # noqa: NPY002
    random.seed(seed)
