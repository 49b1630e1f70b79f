"""Bing and Wegkamp's discriminant analysis in high-dimensional latent factor models.

The public interface is the names in `__all__` and the module `pclda.theory`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pclda.cohort.datasets.frames import load_dataset, read_table
    from pclda.commands.from_python import run
    from pclda.estimators import (
        DSDA,
        GLS,
        PCLDA,
        AdaptiveLDA,
        NearestShrunkenCentroids,
        NormalScores,
        PenalizedLDA,
        RidgeLDA,
    )
    from pclda.models.factor import FactorModel
    from pclda.models.gaussian import GaussianModel
    from pclda.results.loading import load_results

__version__ = "0.4.0"

__all__ = [
    "DSDA",
    "GLS",
    "PCLDA",
    "AdaptiveLDA",
    "FactorModel",
    "GaussianModel",
    "NearestShrunkenCentroids",
    "NormalScores",
    "PenalizedLDA",
    "RidgeLDA",
    "load_dataset",
    "load_results",
    "read_table",
    "run",
]

#: Where each name is, unless it is an estimator.
_MODULES = {
    "FactorModel": "pclda.models.factor",
    "GaussianModel": "pclda.models.gaussian",
    "load_dataset": "pclda.cohort.datasets.frames",
    "load_results": "pclda.results.loading",
    "read_table": "pclda.cohort.datasets.frames",
    "run": "pclda.commands.from_python",
}


def __getattr__(name: str) -> Any:
    # Lazy, because importing scikit-learn would cost a simulation job more than its work.
    if name == "theory":
        return import_module("pclda.theory")
    if name not in __all__:
        raise AttributeError(f"module 'pclda' has no attribute {name!r}")
    return getattr(import_module(_MODULES.get(name, "pclda.estimators")), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__, "theory"})
