"""This module lists the built-in models, by the names that `use` and `base` take."""

from pclda.study.plugins.loading import Reference
from pclda.study.sampling.factor_family import FactorFamily
from pclda.study.sampling.family import ModelFamily
from pclda.study.sampling.gaussian_family import GaussianFamily

MODELS: dict[str, ModelFamily] = {
    "factor": FactorFamily(Reference("pclda.models.factor:FactorModel")),
    "gaussian": GaussianFamily(Reference("pclda.models.gaussian:GaussianModel")),
}
DEFAULT_MODEL = "factor"
