"""Every key of a config file, with its type and default. `pclda schema` prints this as a JSON Schema."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from pclda.data.entry import DatasetEntry
from pclda.engine.seeds import MODEL_DEFAULTS
from pclda.fields import Names, Section, real, some, whole, word
from pclda.model.noise import CORRELATIONS, NOISES
from pclda.report.metrics import METRICS


def _label(name: str) -> str:
    if not (0 < len(name) <= 80 and name.isprintable() and name == name.strip() and name[0] not in "=+-@"):
        raise ValueError("a name has 1 to 80 printable characters, and does not start with =, +, - or @")
    return name


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name):
        raise ValueError(
            f"{name!r} is no safe file or folder name: use up to 64 letters, digits, _ and -, "
            "starting with a letter or digit"
        )
    return name


Label = Annotated[str, AfterValidator(_label)]
FolderName = Annotated[str, AfterValidator(_folder_name)]
Replicates: Any = whole(1, 1e6)
Seed: Any = whole(0, 1e30)
Size: Any = whole(1, 1e7)
Share: Any = real(gt=0, lt=1)
Positive: Any = real(gt=0)
SampleSizes: Any = some(whole(2, 1e7))
Dimensions: Any = some(whole(1, 1e12))
Strengths: Any = some(real(ge=0, le=1e9))
Shares: Any = some(Share)
Degrees: Any = some(real(gt=2))
Covariances: Any = some(word(*CORRELATIONS))
Noises: Any = some(word(*NOISES))
Metrics: Any = some(word(*METRICS))
Scale: Any = word("linear", "log")
Sampler: Any = word("full", "reduced")
Standardize: Any = word("train", "all", "none")
PublishedTable: Any = word("gls_table", "real_data")
Origin: Any = word("slides", "ours")


class Model(Section):
    """The factor model. Any value may be a list, and lists cross."""

    n: SampleSizes
    """Training rows."""
    p: Dimensions
    """Features."""
    K: Dimensions
    """Latent factors, at most p."""
    eta: Strengths
    """Signal strength: the squared distance between the class means of Z."""
    sigma_A: Strengths = [MODEL_DEFAULTS["sigma_A"]]
    """Standard deviation of the loadings."""
    loading_norm: Strengths = None
    """sigma_A·√p, in place of sigma_A."""
    pi1: Shares = [MODEL_DEFAULTS["pi1"]]
    """Probability of class 1."""
    covariance: Covariances = [MODEL_DEFAULTS["covariance"]]
    """The design of the covariances of Z and W."""
    noise: Noises = [MODEL_DEFAULTS["noise"]]
    """The law of the noise's innovations."""
    noise_df: Degrees = [MODEL_DEFAULTS["noise_df"]]
    """Degrees of freedom of student_t noise."""


class Rates(Section):
    """Draw the theory's rate beside the excess risk, and fit a slope to the points between two values of x."""

    low: Positive | None = None
    """The least x that enters the fit."""
    high: Positive | None = None
    """The greatest x that enters the fit."""


class Plot(Section):
    """How the scenario's figure and table look."""

    title: str | None = None
    """Heading of the figure and of its section in the report."""
    x: str | None = None
    """The swept value on the x axis, or xi for the mean signal-to-noise ratio."""
    metrics: Metrics = None
    """One panel and one table block each."""
    xscale: Scale | None = None
    """By default log for values that span a factor of 20 or more."""
    yscale: Scale = "linear"
    """Applies to error rates and estimation errors, not to counts."""
    rates: Rates | None = None
    """Compare the excess risk with the theory's rate."""


class Scenario(Section):
    """A grid of simulated cells (`model`) or a list of data sets (`datasets`), and the methods to compare."""

    model: Model | None = None
    """The grid to simulate."""
    datasets: Names = None
    """Public data sets, or names from the top-level `datasets`."""
    methods: Names
    """Built-in methods, or names from the top-level `methods`."""
    replicates: Replicates | None = None
    """Overrides the study's number."""
    sampler: Sampler = "full"
    """`reduced` has the same law at a cost that does not depend on p."""
    n_test: Size = 200
    """Test points."""
    n_holdout: Size | None = None
    """Rows of the hold-out sample; n by default."""
    n_auxiliary: Size | None = None
    """Rows of the unlabelled sample; n by default."""
    train_share: Share = 0.7
    """Share of each class to train on."""
    standardize: Standardize = "train"
    """Which rows give each gene's mean and standard deviation."""
    plot: Plot = Plot()
    """How the figure and table look."""
    description: str = ""
    """A paragraph for the report."""
    origin: Origin | None = None
    """Marks the scenario in the report as the slides' own or as going past them."""
    on_request: bool = False
    """Run only when named as a target."""
    published: PublishedTable | None = None
    """A published table to compare with."""
    joint_table: FolderName | None = None
    """Scenarios that give the same name become the blocks of one table."""
    claims: Names = []
    """Statements of the theory for which this scenario is the evidence."""


class Method(Section):
    """A built-in method with other parameters (`base`), or any classifier (`estimator`)."""

    base: str | None = None
    """A built-in method."""
    estimator: str | None = None
    """An import path, or file.py:Class."""
    params: dict[str, Any] = {}
    """The estimator's arguments."""
    depends_on: Names = []
    """Files that the estimator reads, or imports from another folder."""


_MAY_BE_EMPTY: Any = Field({}, json_schema_extra={"type": ["object", "null"]})


class Config(Section):
    """A pclda study."""

    seed: Seed = 1
    """Every random stream derives from it."""
    replicates: Replicates = 100
    """Replicates of each cell, or splits of each data set."""
    output: str | None = None
    """The folder for results/ and figures/; by default the config file's name."""
    title: str | None = None
    """Heading of the report."""
    check_theory: bool = False
    """Check the statements of the theory that need no scenario."""
    max_memory_gb: Positive = 16
    """A job estimated to need more is refused."""
    methods: dict[Label, Method] = _MAY_BE_EMPTY
    """Variants of the built-in methods, and your own."""
    datasets: dict[Label, DatasetEntry] = _MAY_BE_EMPTY
    """Your own tables."""
    scenarios: Annotated[dict[FolderName, Scenario], Field(min_length=1)]
    """What to run. Each name is a Snakemake target."""
