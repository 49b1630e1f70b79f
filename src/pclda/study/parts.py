"""The methods, models, metrics and curves that a config's scenarios may name: the built-in ones, and its own."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

from pclda.config.file import ConfigFile, Place
from pclda.config.formula import as_typed, computed, formulas_in, hint_for_missing_sign
from pclda.config.schema import Config, CurveEntry, Definitions, MethodEntry, MetricEntry, ModelEntry, ScenarioEntry
from pclda.errors import InputError, WrongKey, exhaustion, one_line, suggest
from pclda.study.adapters.estimator import estimator_method
from pclda.study.adapters.r import r_method
from pclda.study.columns import RESERVED_COLUMNS
from pclda.study.contracts import LineStyle, Method, Metric, Params, Variant
from pclda.study.curve import PREDICTED, Curve
from pclda.study.methods.registry import METHODS
from pclda.study.metrics.registry import METRICS
from pclda.study.metrics.scorer import scorer_metric
from pclda.study.plugins.loading import Reference, place_in_own_code
from pclda.study.sampling.family import ModelFamily
from pclda.study.sampling.registry import MODELS
from pclda.study.seeds import distinct

MAX_VARIANTS = 100
#: The parameters of the built-in methods that take whole numbers, so that the result of a formula is rounded.
_WHOLE_PARAMETERS = ("n_components", "cv", "random_state")


@dataclass(frozen=True)
class NamedModel:
    """A model as a scenario's `use` names it."""

    name: str
    family: ModelFamily
    params: Params = field(hash=False)
    #: The built-in model that it is based on, or else its code, such as `m.py:Name`, without a folder.
    base: str | None = None
    code: str | None = None
    #: The `description` that the config gives it.
    description: str = ""


class Parts:
    """Each part by its name. A method is a list of variants, with one variant for each value that it sweeps.

    A config's own name overrides a built-in one, so that a new built-in part breaks no config.
    """

    def __init__(self, config: Definitions, file: ConfigFile) -> None:
        self.config, self.file = config, file
        self.methods = {name: [Variant(name, method, method.params or {})] for name, method in METHODS.items()}
        self.methods |= {name: self._variants(name, entry) for name, entry in config.methods.items()}
        self.models = {name: NamedModel(name, family, {}, base=name) for name, family in MODELS.items()}
        self.models |= {name: self._model(name, entry) for name, entry in config.models.items()}
        self.metrics = METRICS | {name: self._metric(name, entry) for name, entry in config.metrics.items()}
        self.curves = {PREDICTED.name: PREDICTED}
        self.curves |= {name: self._curve(name, entry) for name, entry in config.curves.items()}

    def find(self, section: str, name: str, place: Place) -> Any:
        """Return the part of this name, or raise an error at `place` that suggests the nearest name."""
        known = getattr(self, section)
        if name not in known:
            raise self.file.error(place, f"unknown {section.removesuffix('s')} {name!r}; {suggest(name, known)}")
        return known[name]

    def scenario_entry(self, name: str) -> ScenarioEntry:
        assert isinstance(self.config, Config)
        return self.config.scenarios[name]

    def metric_name(self, name: str, place: Place) -> str:
        """Return a metric's name as the results spell it. The user may type it in any letter case."""
        if name not in self.metrics:
            name = {known.lower(): known for known in self.metrics}.get(name.lower(), name)
        self.find("metrics", name, place)
        return name

    def reference(self, text: str, depends_on: list[str], place: Place) -> Reference:
        """Return the code that the key at `place` names: an R file, `file.py:Name`, or an import path."""
        files = tuple(self.file.named_file(name, *place[:-1], "depends_on") for name in depends_on)
        path, _, name = text.rpartition(":")
        if place[-1] == "r":
            return Reference("fit", self.file.named_file(text, *place), files)
        if path.endswith(".py"):
            return Reference(name, self.file.named_file(path, *place), files)
        return Reference(text, None, files)

    def computed_variant(self, variant: Variant, values: Mapping[str, Any], where: str = "") -> Variant:
        """Return a variant with its formulas computed from a cell's values. `where` names that cell in an error."""
        if not formulas_in(dict(variant.params)):
            return variant
        place = ("methods", variant.name, "params")
        in_sweep = dict.fromkeys(variant.swept, ("methods", variant.name, "sweep"))
        with self.file.locating_errors(*place, elsewhere=in_sweep, ending=where):
            params = computed_params(variant, values)
        if variant.method.params is not None:
            self._check_parameters(variant.method, params, place, where)
        return replace(variant, params=params)

    @contextmanager
    def trying_code(self, place: Place, hint: str = "") -> Iterator[None]:
        """Turn any error of the user's code into an InputError that points to `place` in the config."""
        try:
            yield
        except (Exception, SystemExit) as error:
            if isinstance(error, InputError) and str(error).startswith(self.file.name):
                raise
            if isinstance(error, InputError | WrongKey):
                cause = str(error)
            else:
                cause = f"it cannot be built: {one_line(error)}{place_in_own_code(error)}"
            if isinstance(error, ImportError):
                cause += " (code in your own file is written file.py:Name)"
            raise exhaustion(error) or self.file.error(place, cause + hint) from None

    def _variants(self, name: str, entry: MethodEntry) -> list[Variant]:
        place = ("methods", name)
        method = replace(self._method(entry, place), style=LineStyle(entry.color, entry.marker))
        self._check_parameter_names(method, entry, place)
        # To a user's class, 1 and 1.0 may be different values: one feature, and all of them.
        without_repeats = distinct if method.params is not None else _distinct_as_typed
        sweep = {key: without_repeats(values) for key, values in entry.sweep.items()}
        count = math.prod(map(len, sweep.values()))
        if count > MAX_VARIANTS:
            cause = f"these lists cross to {count:,} variants; the limit is {MAX_VARIANTS}"
            raise self.file.error((*place, "sweep"), cause)
        variants = []
        for combination in product(*sweep.values()):
            swept = dict(zip(sweep, combination, strict=True))
            params = entry.params | swept
            if method.params is not None:
                params = {**method.params, **{key: as_typed(value) for key, value in params.items()}}
                if not formulas_in(params):  # otherwise they are checked in each cell
                    self._check_parameters(method, params, (*place, "sweep" if swept else "params"))
            variants.append(Variant(name, method, params, swept))
        return variants

    def _method(self, entry: MethodEntry, place: Place) -> Method:
        if [entry.base, entry.estimator, entry.r].count(None) != 2:
            raise self.file.error(place, "give either `base` or `estimator` or `r`")
        if entry.estimator is not None:
            code = self.reference(entry.estimator, entry.depends_on, (*place, "estimator"))
            return estimator_method(code, entry.oracle)
        if entry.r is not None:
            return r_method(self.reference(entry.r, entry.depends_on, (*place, "r")), entry.oracle)
        if entry.base not in METHODS:
            cause = f"unknown method {entry.base!r}; {suggest(str(entry.base), METHODS)}"
            raise self.file.error((*place, "base"), cause)
        return METHODS[entry.base]

    def _check_parameter_names(self, method: Method, entry: MethodEntry, place: Place) -> None:
        for section, given in (("params", entry.params), ("sweep", entry.sweep)):
            unknown = [key for key in given if method.params is not None and key not in method.params]
            if unknown:
                hint = suggest(unknown[0], method.params) if method.params else "it takes none"
                raise self.file.error((*place, section, unknown[0]), f"{entry.base} has no such parameter; {hint}")
        in_both = entry.params.keys() & entry.sweep.keys()
        if in_both:
            raise self.file.error((*place, "sweep", min(in_both)), "this is also under `params`; give it once")

    def _check_parameters(self, method: Method, params: Params, place: Place, where: str = "") -> None:
        try:
            if method.check:
                method.check(params)
        except ValueError as error:
            hint = hint_for_missing_sign(params, MODELS["factor"].standing_columns)
            raise self.file.error(place, f"{error}{where}{hint}") from None

    def _model(self, name: str, entry: ModelEntry) -> NamedModel:
        place = ("models", name)
        if (entry.base is None) == (entry.generator is None):
            raise self.file.error(place, "give either `base` or `generator`")
        if entry.generator is not None:
            family = ModelFamily(self.reference(entry.generator, entry.depends_on, (*place, "generator")))
            return NamedModel(name, family, entry.params, None, Path(entry.generator).name, entry.description)
        if entry.base not in MODELS:
            cause = f"unknown model {entry.base!r}; {suggest(str(entry.base), MODELS)}"
            raise self.file.error((*place, "base"), cause)
        return NamedModel(name, MODELS[entry.base], entry.params, entry.base, None, entry.description)

    def _metric(self, name: str, entry: MetricEntry) -> Metric:
        place = ("metrics", name)
        # The summaries, the intervals and the report know the standard metrics, and those of predictions, by name.
        is_known = name in METRICS and (METRICS[name].when != "asked" or METRICS[name].of_predictions is not None)
        if is_known or name in RESERVED_COLUMNS:
            raise self.file.error(place, "the results have a column of this name already; give yours another")
        is_code = re.search("[.:]", entry.scorer)
        scorer = self.reference(entry.scorer, entry.depends_on, (*place, "scorer")) if is_code else entry.scorer
        with self.file.locating_errors(*place):
            metric = scorer_metric(scorer, entry.label or name, entry.better)
        return replace(metric, label_is_math=bool(entry.label), unit="share" if entry.share else metric.unit)

    def _curve(self, name: str, entry: CurveEntry) -> Curve:
        place = ("curves", name)
        if (entry.formula is None) == (entry.function is None):
            raise self.file.error(place, "give either `formula` or `function`")
        function = self.reference(entry.function, [], (*place, "function")) if entry.function else None
        return Curve(name, entry.label, (self.metric_name(entry.metric, (*place, "metric")),), entry.formula, function)


def computed_params(variant: Variant, values: Mapping[str, Any]) -> dict[str, Any]:
    """Return a variant's parameters with their formulas computed from a cell's values, or raise WrongKey."""
    is_built_in, params = variant.method.params is not None, {}
    for key, value in variant.params.items():
        try:
            params[key] = computed(value, values, is_whole=is_built_in and key in _WHOLE_PARAMETERS)
        except ValueError as error:
            raise WrongKey(key, str(error)) from None
    return {key: as_typed(value) for key, value in params.items()} if is_built_in else params


def _distinct_as_typed(values: list[Any]) -> list[Any]:
    return list({repr(value): value for value in values}.values())
