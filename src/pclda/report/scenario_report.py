"""Add to a scenario's results the names, units and choices that its figure, its tables and the report share."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import Any, ClassVar

from pclda.report.text import Math, Text, from_label, joined, merged, spans
from pclda.report.units import Unit
from pclda.results import ranking, rates
from pclda.results.published import Comparison, compare
from pclda.results.results import Estimate, Results
from pclda.study.contracts import Need
from pclda.study.metrics.registry import METRICS
from pclda.study.scenario import Scenario
from pclda.wording import counted, number

#: These built-in metrics change places when the other class is the positive one.
METRICS_OF_POSITIVE_CLASS = ("sensitivity", "specificity")

#: One word or one symbol, perhaps with an index. Any other name of a key needs brackets inside a formula.
_ONE_WORD, _ONE_SYMBOL = re.compile(r"\w+"), re.compile(r"(\\[A-Za-z]+|\w)(_(\\[A-Za-z]+|\w|\{[^{}]*\}))?")


class ScenarioReport(Results):
    """Each kind of scenario has a subclass of this, which overrides the members at the end."""

    def __init__(self, results: Path, scenario: Scenario) -> None:
        super().__init__(results, scenario)
        self.entry, self.plot = scenario.entry, scenario.entry.plot
        self.title, self.methods = self.plot.title or self.name, list(self.competitors)
        self.every_cell = range(len(self.positions))
        by_default = self.prefers_percent or self.plot.kind == "gap"
        self.percent = by_default if self.entry.table.percent is None else self.entry.table.percent
        self._units: dict[str, Unit] = {}
        #: A caption's words for what `error_bar` returns. They are empty if there are no bars.
        self.error_bars_are = "mean ± 2 Monte Carlo standard errors" if scenario.replicates > 1 else ""
        self.cells_share_draws = scenario.entry.draws == "common" and len(scenario.cells) > 1

    # ---- Which metrics are shown, and in which units ----

    @cached_property
    def metrics(self) -> list[str]:
        """The metrics that the figure shows."""
        if self.scenario.shown:
            return self.scenario.shown
        if self.plot.rates:
            return [rates.BOUNDED_METRIC]
        compared = [comparison.metric for comparison in self.published if comparison.metric in self.scenario.metrics]
        of_curves = [curve.metrics[0] for curve in self.scenario.curves]
        standard = [name for name in self.standard_metrics if name in compared] or [self._standard_metric]
        return list(dict.fromkeys([*standard, *self.scenario.asked, *compared, *of_curves]))

    @property
    def table_metrics(self) -> list[str]:
        return self.scenario.tabled or list(dict.fromkeys([*self.metrics, *self.scenario.asked]))

    @property
    def spread(self) -> str:
        """What the table has in brackets: a value of `table.spread`, or "quartiles"."""
        style = self.entry.table
        return style.spread or ("quartiles" if style.center == "median" else self.default_spread)

    @cached_property
    def ranked_metrics(self) -> list[str]:
        """The figure's metrics in which lower or higher is better. The first says most about the methods."""
        ranked = [name for name in self.metrics if self.scenario.metrics[name].better]
        if self.scenario.shown:
            return ranked
        return sorted(ranked, key=lambda name: name != self._standard_metric)

    @cached_property
    def _standard_metric(self) -> str:
        """A metric that comes from the true model is preferred, since it has no noise from test points."""
        return max(self.standard_metrics, key=lambda name: Need.MODEL in self.scenario.metrics[name].needs)

    @cached_property
    def slopes(self) -> list[rates.Slope]:
        window = self.plot.rates
        return rates.slopes(self, str(self.plot.x), window.low, window.high) if window else []

    @cached_property
    def published(self) -> list[Comparison]:
        return compare(self, self.entry.published) if self.entry.published else []

    def unit(self, metric: str) -> Unit:
        """Return how a metric is named and written. Its name follows the config's `labels`."""
        if metric not in self._units:
            described = self.scenario.metrics[metric]
            if metric in self.scenario.labels:
                described = replace(described, label=self.scenario.labels[metric], label_is_math=True)
            sizes = [abs(mean) for mean in self.means(metric) if mean] or [1]
            unit = Unit(described, self.percent, self.entry.table.digits, max(sizes) <= 1, typical=median(sizes))
            self._units[metric] = with_positive_class(unit, metric, [self])
        return self._units[metric]

    def fits_left(self, cell: int, variant: str) -> str:
        """Return a text such as "5 of 20" if the method mostly failed in this cell, but has some values."""
        row = self.row(cell, variant, "test_error")
        has_few_fits = ranking.mostly_failed(self, cell, variant) and row.replicates
        return f"{row.replicates:,} of {row.replicates + row.failed:,}" if has_few_fits else ""

    @property
    def has_mostly_failed_fits(self) -> bool:
        return any(self.fits_left(cell, method) for cell in self.every_cell for method in self.methods)

    # ---- Names for a reader. All of them follow the config's `labels`. ----

    def key_name(self, key: str) -> Text:
        """Return the short name of a key or of a swept parameter, such as "η" or "Covariance"."""
        if key in self.scenario.labels:
            return merged(from_label(self.scenario.labels[key]))
        quantity = self.scenario.quantity(key)
        if quantity.phrase.endswith(" = {}"):
            return quantity.phrase.removesuffix(" = {}")
        words = quantity.phrase.replace("{}", "").strip() or quantity.axis_label
        return words[0].upper() + words[1:]

    def axis_label(self, key: str) -> Text:
        """Return the long name of a key or of a swept parameter, such as "Signal strength η"."""
        return self.key_name(key) if key in self.scenario.labels else self.scenario.quantity(key).axis_label

    def value_name(self, key: str, value: Any, digits: int = 6) -> str:
        """Return a key's value as a reader sees it, such as "10⁹"."""
        return number(value, digits)

    def setting(self, values: Mapping[str, Any], digits: int = 6) -> Text:
        """Return keys with their values, such as "n = 100, η = 8, identity covariance"."""

        def one(key: str, value: str) -> Text:
            phrase = self.scenario.quantity(key).phrase
            is_renamed = key in self.scenario.labels and phrase != "{}"  # the name of a model stands alone
            return spans(self.key_name(key), f" = {value}") if is_renamed else phrase.replace("{}", value)

        return merged(joined(", ", (one(key, self.value_name(key, value, digits)) for key, value in values.items())))

    def cell_name(self, cell: int) -> Text:
        return self.setting(self.positions[cell]) or self.name

    def label(self, variant: str, without: Collection[str] = ()) -> Text:
        """Return a method's name with its swept values, apart from those in the columns `without`."""
        competitor = self.competitors[variant]
        name = from_label(competitor.label) if competitor.label else competitor.variant.name
        return spans(name, *(spans(", ", value) for value in self.swept_values(variant, without)))

    def swept_values(self, variant: str, without: Collection[str] = ()) -> list[Text]:
        """Return a text such as "alpha = 10" for each swept parameter of a method."""
        competitor, labels = self.competitors[variant], self.scenario.labels
        swept = zip(competitor.columns.items(), competitor.variant.swept, strict=True)
        return [
            merged(self.key_name(column) if column in labels else parameter, f" = {number(value, 15)}")
            for (column, value), parameter in swept
            if column not in without
        ]

    def formula(self, key: str, typed: str | None = None) -> Text:
        """Return the formula that ties a key to the swept keys, such as "p = γ × n"."""
        return merged(self.key_name(key), " = ", self.right_side(typed or self.scenario.formulas[key]))

    def right_side(self, typed: str) -> Text:
        """Return a formula that is typed as "gamma * n" as a reader sees it, such as "γ × n"."""
        keys = {name for cell in self.scenario.cells for name in cell.values}
        parts = re.split(r"\b([A-Za-z_]\w*)", typed.replace("**", "^").replace("*", "×"))
        return merged(*(_as_factor(self.key_name(part)) if part in keys else part for part in parts))

    @property
    def shared_setting(self) -> Text:
        """The values that all the cells share, and the formulas that tie keys."""
        return merged(joined(", ", [self.setting(self.scenario.fixed), *map(self.formula, self.scenario.formulas)]))

    @property
    def caption(self) -> Text:
        """What all the cells share, with the number of replicates."""
        return merged(joined("; ", [self.shared_setting, counted(self.scenario.replicates, self.replicates_are)]))

    # ---- What a kind of scenario may override. The defaults are right for independent replicates. ----

    #: Whether shares are shown in percent, unless `table.percent` says otherwise.
    prefers_percent: ClassVar[bool] = False
    #: Whether all cells are on one scale. If they are not, each cell gets its own panel and its own axis.
    cells_are_comparable: ClassVar[bool] = True
    #: Whether the replicates are independent. Only then does their standard error measure the uncertainty of a mean.
    has_independent_replicates: ClassVar[bool] = True
    #: Wherever a figure names one of these keys, `cautions` must follow the name.
    keys_with_cautions: ClassVar[frozenset[str]] = frozenset()
    #: A caption uses these words for what `baselines` returns.
    baseline_is: ClassVar[str] = ""
    #: Whether a table of `kind: gap` has each method's mean over the cells.
    tables_average_cells: ClassVar[bool] = False
    #: The words for the cells and for the replicates in a sentence.
    cells_are, replicates_are = "cells", "replicates"
    #: What stands in brackets beside a mean, unless `table.spread` says otherwise.
    default_spread = "sd"

    def tables(self) -> list[Any]:
        """Return the scenario's own tables. Each is a `Table` of the package `report.tables`."""
        raise NotImplementedError

    def section(self) -> Any:
        """Return the scenario's part of the page and of design.tex, as a `ReportSection` of `report.page`."""
        raise NotImplementedError

    def error_bar(self, row: Estimate, metric: str) -> tuple[float, float]:
        """Return the two ends of a mean's error bar. They are NaN if its uncertainty is unknown."""
        least, most = self.scenario.metrics[metric].bounds
        return max(row.mean - 2 * row.mcse, least), min(row.mean + 2 * row.mcse, most)

    def baselines(self, cells: Collection[int], metric: str) -> set[float]:
        """Return the values that a panel of these cells marks for comparison."""
        return set()

    def positive_class(self, cell: int) -> str:
        """Return the class whose share of right predictions is the sensitivity. It is empty if there is none."""
        return "class 1"

    def depends_on_positive_class(self, metric: str) -> bool:
        return metric in METRICS_OF_POSITIVE_CLASS and self.scenario.metrics[metric] == METRICS[metric]

    def cautions(self, cell: int, units: Iterable[Unit]) -> str:
        """Return what must follow a cell's name wherever its values are shown in these units."""
        return ""

    def notes_on_data(self, metrics: Collection[str]) -> Iterator[Text]:
        """Yield the sentences that a reader of these metrics must have under a table or a figure."""
        yield from ()

    def note_on_spread(self, spread: str) -> str:
        """Return a sentence that says how to read this value of `spread`, if it needs one."""
        is_interval = spread == "interval"
        return "In a simulation the interval is for the mean, and shows its Monte Carlo error." if is_interval else ""


def with_positive_class(unit: Unit, metric: str, reports: Sequence[ScenarioReport]) -> Unit:
    """Return the unit for these scenarios together. Its name has the positive class if the metric depends on it."""
    concerned = [
        report for report in reports if metric in report.scenario.metrics and report.depends_on_positive_class(metric)
    ]
    names = {report.positive_class(cell) for report in concerned for cell in report.every_cell} - {""}
    if len(names) != 1:
        return replace(unit, qualifier="", has_several_positives=bool(names))
    words = " for " if metric == "sensitivity" else ", positive class "
    return replace(unit, qualifier=words + names.pop(), has_several_positives=False)


def _as_factor(name: Text) -> Text:
    """Put the name of a key in brackets unless it is one word or one symbol. Then 1 / γ never reads as 1 / p/n."""
    first, *others = spans(name) or [""]
    is_single = _ONE_SYMBOL.fullmatch(first.source) if isinstance(first, Math) else _ONE_WORD.fullmatch(str(first))
    return name if is_single and not others else spans("(", name, ")")
