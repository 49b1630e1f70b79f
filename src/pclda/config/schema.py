"""This module lists every key of a config file, with its type and default. `pclda schema` prints it."""

import re
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, WithJsonSchema, create_model

from pclda.cohort.entry import DatasetEntry
from pclda.cohort.splits.registry import SPLITTERS
from pclda.config.formula import formulas_in, hint_for_missing_sign, is_formula
from pclda.config.plot import Plot
from pclda.config.table import TableStyle
from pclda.fields import (
    MISTYPED_KEY,
    Names,
    Positive,
    Section,
    as_list,
    is_mistyped_key,
    some,
    validate_key,
    whole,
    word,
)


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


def _well_typed_keys(keys: Any) -> Any:
    if isinstance(keys, dict) and any(map(is_mistyped_key, keys)):
        raise ValueError(MISTYPED_KEY)
    return keys


def _with_valid_formulas(value: Any) -> Any:
    formulas_in(value)
    return value


def _formula(value: Any) -> str:
    """Return the text of a curve's formula, which may also be a number, or lack its `=`."""
    return str(_with_valid_formulas(value if is_formula(value) else f"={value}"))


def _size_or_formula(value: Any, info: ValidationInfo) -> Any:
    if is_formula(value) or (value is None and info.field_name != "n_test"):
        return _with_valid_formulas(value)
    hint = hint_for_missing_sign({str(info.field_name): value}, ("n", "p", "K"))
    if hint and not str(value).isdecimal():
        raise ValueError(f"this should be a whole number{hint}")
    return validate_key(str(info.field_name), Size, value)


#: The keys of a scenario that give the sizes of its samples besides the training sample.
SAMPLE_SIZES = ("n_test", "n_holdout", "n_auxiliary")

Label = Annotated[str, AfterValidator(_label)]
FolderName = Annotated[str, AfterValidator(_folder_name)]
Replicates: Any = whole(1, 1e6)
Seed: Any = whole(0, 1e30)
Size: Any = whole(1, 1e7)
SizeOrFormula: Any = Annotated[Any, AfterValidator(_size_or_formula), WithJsonSchema({"type": ["integer", "string"]})]
Sampler: Any = word("full", "reduced")
Standardize: Any = word("train", "all", "none")
Draws: Any = word("independent", "common")
Origin: Any = word("slides", "ours")
Better: Any = word("lower", "higher")
Value = Annotated[Any, AfterValidator(_with_valid_formulas)]
Formula = Annotated[str, BeforeValidator(_formula), WithJsonSchema({"type": ["string", "number"]})]
Values = Annotated[list[Value], BeforeValidator(as_list), WithJsonSchema({})]
Keys = Annotated[dict[str, Values], BeforeValidator(_well_typed_keys)]
Grids = Annotated[list[Keys], BeforeValidator(as_list), WithJsonSchema({"type": ["object", "array"]})]


class _ScenarioKeys(Section):
    model: Grids | None = None
    """The grid to simulate: `use`, `n` and the model's keys, whose lists cross.
    A value may be a formula, such as =2 * n. A list of grids is their union."""
    datasets: Names = None
    """Public data sets, or names from the top-level `datasets`."""
    methods: Names
    """Built-in methods, or names from the top-level `methods`."""
    metrics: Names = []
    """Metrics to compute beside the standard ones: built-in ones, or names from the top-level `metrics`."""
    replicates: Replicates | None = None
    """Overrides the study's number."""
    sampler: Sampler = "full"
    """`reduced` has the same law at a cost that does not depend on p."""
    draws: Draws = "independent"
    """With `common`, all cells draw from the same random streams, which takes most of the noise out of a curve."""
    n_test: SizeOrFormula = 200
    """The number of test points, or a formula."""
    n_holdout: SizeOrFormula | None = None
    """The number of rows in the hold-out sample, or a formula. The default is n."""
    n_auxiliary: SizeOrFormula | None = None
    """The number of rows in the unlabelled sample, or a formula. The default is n."""
    standardize: Standardize = "train"
    """Which rows give each gene's mean and standard deviation."""
    plot: Plot = Plot()
    """How the figure looks."""
    table: TableStyle = TableStyle()
    """How the table looks."""
    description: str = ""
    """A paragraph for the report."""
    origin: Origin | None = None
    """Marks the scenario in the report as the slides' own or as going past them."""
    on_request: bool = False
    """Run only when named as a target."""
    published: str | None = None
    """Published numbers to compare with: a CSV file of yours, or the slides' gls_table or real_data."""
    target_mcse: Positive | None = None
    """The Monte Carlo standard error wanted of the leading metric. The run says how many replicates that takes."""
    joint_table: FolderName | None = None
    """Scenarios that give the same name become the blocks of one table."""
    claims: Names = []
    """Statements of the theory for which this scenario is the evidence."""


if TYPE_CHECKING:
    ScenarioEntry = _ScenarioKeys
else:
    # Each splitter brings its own key.
    ScenarioEntry = create_model(
        "Scenario",
        __base__=_ScenarioKeys,
        __doc__="A grid of simulated cells (`model`) or a list of data sets (`datasets`), and the methods to compare.",
        **{
            key: (some(splitter.__annotations__[key]), Field(None, description=splitter.__doc__))
            for key, splitter in SPLITTERS.items()
        },
    )


class MethodEntry(Section):
    """A built-in method with other parameters (`base`), any classifier (`estimator`), or an R file (`r`)."""

    base: str | None = None
    """A built-in method."""
    estimator: str | None = None
    """An import path, or file.py:Class."""
    r: str | None = None
    """An R file that defines fit and predict_labels."""
    params: dict[str, Value] = {}
    """Its arguments."""
    sweep: dict[str, Values] = {}
    """Arguments to try several values of. The lists cross."""
    depends_on: Names = []
    """Files that it reads where pclda cannot see that, such as in compiled code or in another process."""
    recheck: bool = True
    """Whether each run repeats one stored replicate of each of its cells, to see that its results still hold."""
    oracle: bool = False
    """An oracle is never named the best. If its `fit` has a parameter `model`, it gets the true one."""
    label: str | None = None
    """Its name in figures and tables, with mathematics between dollar signs."""
    description: str = ""
    """What the method is, in a few words, for the report and for design.tex."""
    color: str | None = None
    """A Matplotlib colour."""
    marker: str | None = None
    """A Matplotlib marker."""


class ModelEntry(Section):
    """A built-in model with fixed values (`base`), or a class of your own (`generator`)."""

    base: str | None = None
    """A built-in model."""
    generator: str | None = None
    """An import path, or file.py:Class."""
    params: dict[str, Value] = {}
    """Its arguments. A list here is one value, and is not swept."""
    description: str = ""
    """What the model is, in a few words, for the report and for design.tex."""
    depends_on: Names = []
    """Files that it reads where pclda cannot see that, such as in compiled code or in another process."""
    recheck: bool = True
    """Whether each run repeats one stored replicate of each of its cells, to see that its results still hold."""


class MetricEntry(Section):
    """A scikit-learn scorer."""

    scorer: str
    """The name of one of scikit-learn's, or file.py:function."""
    label: str | None = None
    """Its name in figures and tables, with mathematics between dollar signs."""
    better: Better = "higher"
    """Which way is good."""
    share: bool = False
    """Whether it is a share, such as an error rate, and so goes into percent with the others."""
    depends_on: Names = []
    """Files that it reads where pclda cannot see that, such as in compiled code or in another process."""
    recheck: bool = True
    """Whether each run repeats one stored replicate of each of its cells, to see that its results still hold."""


class CurveEntry(Section):
    """A theoretical curve, from a formula of a cell's keys or from a function of your own."""

    formula: Formula | None = None
    """A formula, such as =Phi(-sqrt(eta) / 2)."""
    function: str | None = None
    """An import path, or file.py:function. It gets the keys that it lists, by name, and returns a number."""
    metric: str = "risk"
    """The metric on whose panel the curve is drawn."""
    label: str | None = None
    """Its name in the figure, with mathematics between dollar signs."""


_MAY_BE_EMPTY: Any = Field({}, json_schema_extra={"type": ["object", "null"]})


class Definitions(Section):
    """All of a config but its scenarios, which `pclda fit` does not need."""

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
    methods: dict[Label, MethodEntry] = _MAY_BE_EMPTY
    """Variants of the built-in methods, and your own."""
    models: dict[Label, ModelEntry] = _MAY_BE_EMPTY
    """Built-in models with fixed values, and your own."""
    metrics: dict[Label, MetricEntry] = _MAY_BE_EMPTY
    """Your own metrics."""
    curves: dict[Label, CurveEntry] = _MAY_BE_EMPTY
    """Theoretical curves, which a scenario draws with `plot.curves`."""
    labels: dict[str, str] = _MAY_BE_EMPTY
    """How a key is written in figures, tables and the report, with mathematics between dollar signs."""
    datasets: dict[Label, DatasetEntry] = _MAY_BE_EMPTY
    """Your own tables."""


class Config(Definitions):
    """A pclda study."""

    scenarios: Annotated[dict[FolderName, ScenarioEntry], Field(min_length=1)]
    """What to run. Each name is a Snakemake target."""
