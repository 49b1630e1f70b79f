"""Random streams named by what they are for, so that nothing else in a study can move them."""

import hashlib
import json
from typing import Any

import numpy as np

#: A key at its default stays out of the seed, so a key added in a later release changes no old result.
MODEL_DEFAULTS = {"sigma_A": 0.3, "pi1": 0.5, "covariance": "identity", "noise": "gaussian", "noise_df": 5.0}


def cell_key(cell: dict[str, Any]) -> str:
    """The same text for the same values, however they were written."""
    chosen = {key: value for key, value in cell.items() if value not in (None, MODEL_DEFAULTS.get(key))}
    return json.dumps({k: v if isinstance(v, str) else float(v) for k, v in chosen.items()}, sort_keys=True)


def random_stream(*names: str | int) -> np.random.Generator:
    entropy = hashlib.sha256(json.dumps(names).encode()).digest()
    return np.random.Generator(np.random.SFC64(int.from_bytes(entropy[:16])))
