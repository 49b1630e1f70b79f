"""This module defines the keys of the factor model. They are the arguments of its class, and `loading_norm`."""

import math
from typing import Any

from pclda.errors import WrongKey
from pclda.fields import SampleSizes, Section, real, some, whole, word
from pclda.models.labels import CLASS_SIZES
from pclda.models.noise import CORRELATIONS, NOISES
from pclda.study.contracts import Need, Quantity
from pclda.study.sampling.factor_trial import FactorTrial
from pclda.study.sampling.family import (
    CLASS_QUANTITIES,
    LABEL_NOISE,
    TWO_CLASSES,
    BuiltInFamily,
    Classes,
    Condition,
    Grid,
    Point,
)
from pclda.study.seeds import seed_text

#: These defaults are written into every grid, and into a stored config.
_FILLED_IN = {"sigma_A": 0.3, "pi1": 0.5, "covariance": "identity", "noise": "gaussian", "noise_df": 5.0}
#: These are columns only where they are used, so that other cells keep their ids.
_OPTIONAL = ("classes", "loading_share", "label_noise", "class_sizes")

Dimensions: Any = some(whole(1, 1e12))
Strengths: Any = some(real(ge=0, le=1e9))
Shares: Any = some(real(gt=0, lt=1))
LoadingShares: Any = some(real(gt=0, le=1))
LabelNoises: Any = some(real(ge=0, lt=1))
ClassSizes: Any = some(word(*CLASS_SIZES))
Degrees: Any = some(real(gt=2))
Covariances: Any = some(word(*CORRELATIONS))
Noises: Any = some(word(*NOISES))


class FactorGrid(Section):
    """The factor model. Any value may be a list, and lists cross."""

    n: SampleSizes
    """Training rows."""
    p: Dimensions
    """Features."""
    K: Dimensions
    """Latent factors, at most p."""
    eta: Strengths
    """Signal strength: the squared distance between the class means of Z."""
    sigma_A: Strengths = [_FILLED_IN["sigma_A"]]
    """Standard deviation of the loadings."""
    loading_norm: Strengths = None
    """sigma_A·√p, in place of sigma_A."""
    pi1: Shares = [_FILLED_IN["pi1"]]
    """Probability of class 1."""
    covariance: Covariances = [_FILLED_IN["covariance"]]
    """The design of the covariances of Z and W."""
    classes: Classes = None
    """The number of classes, at most K + 1; 2 by default."""
    loading_share: LoadingShares = None
    """The share of the features that have loadings; all by default."""
    label_noise: LabelNoises = None
    """The probability that a training or hold-out label is wrong; 0 by default."""
    class_sizes: ClassSizes = None
    """Of the training and hold-out samples; random by default."""
    noise: Noises = [_FILLED_IN["noise"]]
    """The law of the noise's innovations."""
    noise_df: Degrees = [_FILLED_IN["noise_df"]]
    """Degrees of freedom of student_t noise."""


class FactorFamily(BuiltInFamily):
    """This family checks the keys of the factor model, and names its cells."""

    description = (
        r"Bing and Wegkamp's latent factor model $X = AZ + W$, with $n$ training samples of $p$ features. The $K$ "
        r"factors $Z$ are normal within each class, and their class means lie at a squared distance $\eta$. The "
        r"loadings in $A$ are drawn anew in each replicate from $N(0, \sigma_A^2)$, the noise $W$ has unit variances, "
        r"and with two classes $\pi_1$ is the probability of class 1"
    )
    explanations = {
        "covariance": r"With a correlated covariance, the factors and the entries of the noise have the correlations "
        r"$({-0.5})^{|i-j|}$, and the factors' variances are drawn uniformly between 1 and 3.",
        "classes": "More than two classes are equally likely, and their means are the corners of a regular simplex in "
        "the first factors.",
        "loading_share": "The loading share is the share of the features whose loadings are not zero.",
        "label_noise": LABEL_NOISE,
    }
    trial = FactorTrial
    checks_itself = True
    keys_besides_arguments = ("n", "loading_norm")
    facts = ("delta_squared", "xi", "bayes_risk_z", "bayes_risk_x", "n_true_features")
    standing_columns = ("n", "p", "K", "eta", "sigma_A", "pi1", "covariance", "noise", "noise_df")
    conditions = {
        "noise_df": Condition("`noise: student_t`", lambda v: v["noise"] == "student_t", keeps_lone_value=False),
        "loading_share": Condition("loadings that are not 0", lambda v: v.get("loading_norm", v["sigma_A"]) != 0),
        "pi1": TWO_CLASSES,
    }
    quantities = CLASS_QUANTITIES | {
        "K": Quantity("K = {}", "Number of factors K"),
        "eta": Quantity("η = {}", "Signal strength η", companion="delta_squared"),
        "sigma_A": Quantity("σ_A = {}", "Loading scale σ_A"),
        "loading_norm": Quantity("σ_A√p = {}", "Loading norm σ_A√p"),
        "loading_share": Quantity("loading share {}", "Share of the features with loadings"),
        "covariance": Quantity("{} covariance", "Covariance design"),
        "noise": Quantity("{} noise", "Noise"),
        "noise_df": Quantity("df = {}", "Degrees of freedom of the noise"),
        "xi": Quantity("ξ = {}", "Mean signal-to-noise ratio ξ", follows=("sigma_A", "loading_norm")),
        "delta_squared": Quantity("Δ² = {}", "Mean Δ²"),
    }

    def complete(self, grid: Grid) -> Grid:
        checked = FactorGrid.model_validate(grid)
        if max(checked.K) > min(checked.p):
            raise WrongKey("K", f"K = {max(checked.K)} exceeds p = {min(checked.p)}")
        if checked.loading_norm and "sigma_A" in grid:
            raise WrongKey("loading_norm", "give sigma_A or loading_norm, not both")
        if checked.classes and max(checked.classes) > min(checked.K) + 1:
            most = max(checked.classes)
            raise WrongKey("classes", f"{most} classes need K of at least {most - 1}, and K = {min(checked.K)}")
        return checked.model_dump(exclude={"sigma_A"} if checked.loading_norm else None, exclude_none=True)

    def keys_without_effect(self, grid: Grid) -> list[str]:
        return [key for key in super().keys_without_effect(grid) if grid[key] != [_FILLED_IN.get(key)]]

    def _point(self, given: dict[str, Any], grid: Grid) -> Point:
        columns = {key: given.get(key) for key in grid}
        if "loading_norm" in columns:
            # It is rounded, so that 3/√100 is the same cell as sigma_A: 0.3 whatever the last bit.
            columns["sigma_A"] = float(f"{given['loading_norm'] / math.sqrt(given['p']):.15g}")
        # The values have a fixed order and leave out optional defaults, so that equal cells share their jobs.
        values = {key: columns[key] for key in self.standing_columns if key != "n" and columns[key] is not None}
        values |= {key: given[key] for key in _OPTIONAL if key in given and given[key] != self.defaults[key]}

        coordinates = dict(given)
        if len(grid["noise"]) > 1 and "noise_df" in given:
            coordinates["noise"] = f"{given['noise']}({coordinates.pop('noise_df'):g})"
        elif grid["noise"] == [_FILLED_IN["noise"]]:  # The default noise is not worth showing.
            del coordinates["noise"]
        if grid["pi1"] == [_FILLED_IN["pi1"]] and grid.get("classes", [2]) != [2]:  # It would look swept.
            coordinates.pop("pi1", None)
        return Point(given["n"], values, columns, coordinates)

    def is_standing_column(self, key: str, point: Point) -> bool:
        return key in self.standing_columns or key in point.values

    def seed_name(self, point: Point) -> str:
        """Return the text that seeds a cell. It must never change, since users' published numbers depend on it."""
        return seed_text({"n": point.n} | {k: v for k, v in point.values.items() if v != self.defaults.get(k)})

    def offers(self, point: Point) -> set[Need]:
        if point.values["noise"] == "gaussian" and "classes" not in point.values:
            return {Need.MODEL, Need.FACTORS, Need.GAUSSIAN_FACTORS}
        return {Need.MODEL, Need.FACTORS}

    def why_not_reduced(self, point: Point) -> str | None:
        if point.values["covariance"] != "identity":
            return "it needs `covariance: identity`, because correlated noise changes under rotation"
        if point.values["noise"] != "gaussian":
            return "it needs `noise: gaussian`, because other noises change under rotation"
        return None

    def hidden_dimension(self, point: Point) -> int:
        return int(point.values["K"])
