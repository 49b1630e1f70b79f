"""Bing and Wegkamp's discriminant analysis in high-dimensional latent factor models.

The public interface is the names in `__all__` and the module `pclda.theory`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pclda.data.frames import load_dataset, read_table
    from pclda.estimators import DSDA, GLS, PCLDA, NearestShrunkenCentroids, PenalizedLDA, RidgeLDA
    from pclda.model.factor import FactorModel

__all__ = [
    "DSDA",
    "GLS",
    "PCLDA",
    "FactorModel",
    "NearestShrunkenCentroids",
    "PenalizedLDA",
    "RidgeLDA",
    "load_dataset",
    "read_table",
]

_MODULES = {"FactorModel": "pclda.model.factor", "load_dataset": "pclda.data.frames", "read_table": "pclda.data.frames"}


def __getattr__(name: str) -> Any:
    # Lazy, because importing scikit-learn would cost a simulation job more than its work.
    if name not in __all__:
        raise AttributeError(f"module 'pclda' has no attribute {name!r}")
    return getattr(import_module(_MODULES.get(name, "pclda.estimators")), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
