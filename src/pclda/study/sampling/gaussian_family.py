"""This module describes the keys of the Gaussian model. The constructor of the model checks their values."""

from pclda.study.contracts import Quantity
from pclda.study.sampling.family import CLASS_QUANTITIES, LABEL_NOISE, TWO_CLASSES, BuiltInFamily, Condition, Point

_CORRELATED = Condition(
    "`correlation: ar1`, `equal`, or `block` with a block_size above 1",
    lambda v: v["correlation"] != "identity" and (v["correlation"], v["block_size"]) != ("block", 1),
)


class GaussianFamily(BuiltInFamily):
    """This family says how the keys of the Gaussian model are written, and when each has an effect."""

    description = (
        r"a Gaussian model, with $n$ training samples of $p$ features. The classes share a covariance matrix $\Sigma$ "
        r"with unit variances. Class 0 has mean zero, and class 1 has the mean $v$, whose leading entries are given by "
        r"their number (nonzero) and their size, and whose other entries are zero. With two classes, $\pi_1$ is the "
        "probability of class 1"
    )
    explanations = {
        "correlation": r"Features $i$ and $j$ have the correlation $\rho^{|i-j|}$ (ar1), or $\rho$ (equal), or $\rho$ "
        "within a block and none between blocks (block).",
        "signal_on": r"With the signal on beta, the mean is $\Sigma v$ in place of $v$.",
        "classes": "More than two classes are equally likely, and each further class has $v$ moved along the features "
        "by its length, so that no two classes share a non-zero entry.",
        "label_noise": LABEL_NOISE,
    }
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
