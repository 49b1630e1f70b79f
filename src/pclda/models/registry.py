"""The built-in models, by the name that `use` and `base` give them."""

from pclda.models.factor_kind import FactorKind
from pclda.models.kind import ModelKind
from pclda.plugins import Reference

MODELS: dict[str, ModelKind] = {
    "factor": FactorKind(Reference("pclda.models.factor:FactorModel")),
    "gaussian": ModelKind(Reference("pclda.models.gaussian:GaussianModel")),
}
DEFAULT_MODEL = "factor"
