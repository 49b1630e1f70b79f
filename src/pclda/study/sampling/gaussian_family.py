"""This module describes the keys of the Gaussian model. The constructor of the model checks their values."""

from pclda.study.contracts import Quantity
from pclda.study.sampling.family import CLASS_QUANTITIES, TWO_CLASSES, BuiltInFamily, Condition, Point

_CORRELATED = Condition(
    "`correlation: ar1`, `equal`, or `block` with a block_size above 1",
    lambda v: v["correlation"] != "identity" and (v["correlation"], v["block_size"]) != ("block", 1),
)


class GaussianFamily(BuiltInFamily):
    """This family says how the keys of the Gaussian model are written, and when each has an effect."""

    quantities = CLASS_QUANTITIES | {
        "correlation": Quantity("correlation = {}", "Correlation design"),
        "rho": Quantity("ρ = {}", "Correlation ρ"),
    }
    conditions = {
        "rho": _CORRELATED,
        "signal_on": _CORRELATED,
        "block_size": Condition("`correlation: block`", lambda v: v["correlation"] == "block"),
        "nonzero": Condition("a `size` that is one number", lambda v: not isinstance(v["size"], list)),
        "size": Condition("a `nonzero` above 0", lambda v: v["nonzero"] != 0 or isinstance(v["size"], list)),
        "pi1": TWO_CLASSES,
    }

    def hidden_dimension(self, point: Point) -> int:
        """Count the classes beyond two, since the mean and coefficients of each cost as much as a factor does."""
        return int(point.values.get("classes", 2)) - 2
