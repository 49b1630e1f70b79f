"""The methods, models, metrics and data sets that a config's scenarios may name: the built-in ones, and its own."""

import math
import re
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from pclda.cohort.datasets.catalogue import PUBLIC
from pclda.cohort.entry import DatasetEntry
from pclda.config.file import ConfigFile, Place
from pclda.config.schema import Definitions, MethodEntry, MetricEntry, ModelEntry
from pclda.errors import suggest
from pclda.study.adapters.estimator import estimator_method
from pclda.study.adapters.r import r_method
from pclda.study.contracts import LineStyle, Method, Metric, Params, Variant
from pclda.study.methods.registry import METHODS
from pclda.study.metrics.registry import METRICS
from pclda.study.metrics.scorer import scorer_metric
from pclda.study.plugins.loading import Reference
from pclda.study.sampling.family import ModelFamily
from pclda.study.sampling.registry import MODELS
from pclda.study.scenario import RESERVED_COLUMNS
from pclda.study.seeds import distinct

MAX_VARIANTS = 100
#: Of the result files' own columns, those that never stand beside a metric's column in replicates.csv.
_FREE_FOR_METRICS = ("median", "q1", "q3", "fold", "probability")


@dataclass(frozen=True)
class NamedModel:
    kind: ModelFamily
    params: Params


class Parts:
    """Each kind of part by name. A method is a list of variants, and a data set is a chain of entries.

    A config's own name goes before a built-in one, so that a new built-in part breaks no config.
    """

    def __init__(self, config: Definitions, document: ConfigFile) -> None:
        self._config, self._document = config, document
        self.methods = {name: [Variant(name, method, method.params or {})] for name, method in METHODS.items()}
        self.methods |= {name: self._variants(name, entry) for name, entry in config.methods.items()}
        self.models = {name: NamedModel(kind, {}) for name, kind in MODELS.items()}
        self.models |= {name: self._model(name, entry) for name, entry in config.models.items()}
        self.metrics = METRICS | {name: self._metric(name, entry) for name, entry in config.metrics.items()}
        self.datasets = {name: [DatasetEntry(base=name)] for name in PUBLIC}
        self.datasets |= {name: self._dataset([name]) for name in config.datasets}

    def find(self, section: str, name: str, place: Place) -> Any:
        known = getattr(self, section)
        if name not in known:
            what = "data set" if section == "datasets" else section.removesuffix("s")
            raise self._document.error(place, f"unknown {what} {name!r}; {suggest(name, known)}")
        return known[name]

    def reference(self, text: str, depends_on: list[str], place: Place) -> Reference:
        files = tuple(self._document.file(name, *place[:-1], "depends_on") for name in depends_on)
        file, _, name = text.rpartition(":")
        if place[-1] == "r":
            return Reference("fit", self._document.file(text, *place), files)
        if file.endswith(".py"):
            return Reference(name, self._document.file(file, *place), files)
        return Reference(text, None, files)

    def _variants(self, name: str, entry: MethodEntry) -> list[Variant]:
        place, error = ("methods", name), self._document.error
        method = self._method(entry, place)
        method = replace(method, look=LineStyle(entry.color, entry.marker))
        for section, given in (("params", entry.params), ("sweep", entry.sweep)):
            if method.params is not None and (unknown := given.keys() - method.params.keys()):
                hint = suggest(min(unknown), method.params) if method.params else "it takes none"
                raise error((*place, section, min(unknown)), f"{entry.base} has no such parameter; {hint}")
        if both := entry.params.keys() & entry.sweep.keys():
            raise error((*place, "sweep", min(both)), "this is also under `params`; give it once")
        # To a user's class, 1 and 1.0 may be different things: one feature, and all of them.
        once = distinct if method.params is not None else _distinct_as_typed
        sweep = {key: once(values) for key, values in entry.sweep.items()}
        if (count := math.prod(map(len, sweep.values()))) > MAX_VARIANTS:
            raise error((*place, "sweep"), f"these lists cross to {count:,} variants; the limit is {MAX_VARIANTS}")
        variants = []
        for combination in product(*sweep.values()):
            swept = dict(zip(sweep, combination, strict=True))
            params = entry.params | swept
            if method.params is not None:
                params = {**method.params, **{key: _whole_if_possible(value) for key, value in params.items()}}
                self._check_now(method, params, (*place, "sweep" if swept else "params"))
            variants.append(Variant(name, method, params, swept))
        return variants

    def _method(self, entry: MethodEntry, place: Place) -> Method:
        if [entry.base, entry.estimator, entry.r].count(None) != 2:
            raise self._document.error(place, "give either `base` or `estimator` or `r`")
        if entry.estimator is not None:
            return estimator_method(
                self.reference(entry.estimator, entry.depends_on, (*place, "estimator")), entry.oracle
            )
        if entry.r is not None:
            return r_method(self.reference(entry.r, entry.depends_on, (*place, "r")), entry.oracle)
        if entry.base not in METHODS:
            cause = f"unknown method {entry.base!r}; {suggest(str(entry.base), METHODS)}"
            raise self._document.error((*place, "base"), cause)
        return METHODS[entry.base]

    def _check_now(self, method: Method, params: Params, place: Place) -> None:
        try:
            if method.check:
                method.check(params)
        except ValueError as error:
            raise self._document.error(place, str(error)) from None

    def _model(self, name: str, entry: ModelEntry) -> NamedModel:
        place, error = ("models", name), self._document.error
        if (entry.base is None) == (entry.generator is None):
            raise error(place, "give either `base` or `generator`")
        if entry.generator is not None:
            reference = self.reference(entry.generator, entry.depends_on, (*place, "generator"))
            return NamedModel(ModelFamily(reference), entry.params)
        if entry.base not in MODELS:
            raise error((*place, "base"), f"unknown model {entry.base!r}; {suggest(str(entry.base), MODELS)}")
        return NamedModel(MODELS[entry.base], entry.params)

    def _metric(self, name: str, entry: MetricEntry) -> Metric:
        place = ("metrics", name)
        # The summaries, the intervals and the report know the standard metrics and those of predictions by name.
        is_known = name in METRICS and (METRICS[name].when != "asked" or METRICS[name].of_predictions is not None)
        if is_known or (name in RESERVED_COLUMNS and name not in _FREE_FOR_METRICS):
            raise self._document.error(place, "the results have a column of this name already; give yours another")
        is_code = re.search("[.:]", entry.scorer)
        scorer = self.reference(entry.scorer, entry.depends_on, (*place, "scorer")) if is_code else entry.scorer
        with self._document.blaming(*place):
            metric = scorer_metric(scorer, entry.label or name, entry.better)
        return replace(metric, label_is_math=bool(entry.label), unit="share" if entry.share else metric.unit)

    def _dataset(self, names: list[str]) -> list[DatasetEntry]:
        """The entries from a table or a public data set to the last of a chain of `base` references."""
        entry, place, error = self._config.datasets[names[-1]], ("datasets", names[-1]), self._document.error
        if entry.base is None:
            if entry.label is None and not str(entry.samples).lower().endswith(".cls"):
                raise error(place, "give `table` and `label`, or else `base`")
            given = {key: getattr(entry, key) for key in ("table", "samples") if getattr(entry, key)}
            files = {key: str(self._document.file(name, *place, key)) for key, name in given.items()}
            return [entry.model_copy(update=files)]
        if entry.base in PUBLIC and (entry.base not in self._config.datasets or entry.base == names[-1]):
            return [entry]
        if entry.base in names:
            raise error((*place, "base"), "a data set cannot be based on itself")
        if entry.base not in self._config.datasets:
            known = [*PUBLIC, *self._config.datasets]
            raise error((*place, "base"), f"unknown data set {entry.base!r}; {suggest(entry.base, known)}")
        chain = self._dataset([*names, entry.base])
        if entry.min_count and any(earlier.transform not in (None, "none") for earlier in chain):
            raise error((*place, "min_count"), f"this needs counts, and {entry.base} is transformed; set it there")
        return [*chain, entry]


def _distinct_as_typed(values: list[Any]) -> list[Any]:
    return list({repr(value): value for value in values}.values())


def _whole_if_possible(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value
