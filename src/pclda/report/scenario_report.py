"""A scenario's results, with the choices of its `plot` and `table`."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import Any

from pclda.cohort.splits.folds import Folds
from pclda.cohort.splits.splitter import Splitter
from pclda.cohort.splits.trial import Resampling
from pclda.report.text import Math, Text, from_label, spans
from pclda.report.units import Unit
from pclda.results import published, ranking, rates
from pclda.results.results import Estimate, Results
from pclda.study.contracts import Need
from pclda.study.metrics.registry import METRICS
from pclda.study.scenario import Scenario
from pclda.wording import counted, number

#: The built-in metrics that change places when the other class is called positive.
_OF_POSITIVE_CLASS = ("sensitivity", "specificity")


class ScenarioReport(Results):
    #: The keys whose values are data sets. Data sets differ too much for their panels to share an axis or a scale.
    data_set_keys: tuple[str, ...] = ()
    #: Whether the error bars of a figure show the Monte Carlo error, as those of published means do.
    has_monte_carlo_bars = True

    def __init__(self, results: Path, scenario: Scenario) -> None:
        super().__init__(results, scenario)
        self.entry, self.plot = scenario.entry, scenario.entry.plot
        self.title, self.methods = self.plot.title or self.name, list(self.competitors)
        self.every_cell = range(len(self.positions))
        source = self.scenario.cells[0].source
        #: The first cell's. The others have the same kind.
        self.splitter: Splitter | None = source.splitter if isinstance(source, Resampling) else None
        self.fits_once = bool(self.splitter and self.splitter.fits_once)
        by_default = self.is_real or self.plot.kind == "gap"
        self.percent = by_default if self.entry.table.percent is None else self.entry.table.percent
        self._units: dict[str, Unit] = {}

    @cached_property
    def metrics(self) -> list[str]:
        """Those that the figure shows."""
        if self.scenario.shown:
            return self.scenario.shown
        if self.plot.rates:
            return [rates.BOUNDED_METRIC]
        standard = [self._standard_metric] if self.plot.kind == "gap" else self.standard_metrics
        compared = [comparison.metric for comparison in self.published if comparison.metric in self.scenario.metrics]
        return list(dict.fromkeys([*standard, *self.scenario.asked, *compared]))

    @property
    def table_metrics(self) -> list[str]:
        return self.scenario.tabled or list(dict.fromkeys([*self.metrics, *self.scenario.asked]))

    @property
    def spread(self) -> str:
        """What the table has in brackets: `table.spread` or its default, or "quartiles"."""
        style = self.entry.table
        if style.center == "median":
            return style.spread or "quartiles"
        return style.spread or ("interval" if self.fits_once or isinstance(self.splitter, Folds) else "sd")

    @cached_property
    def ranked_metrics(self) -> list[str]:
        """Those of `metrics` that have a better end, led by the one that says most about the methods."""
        ranked = [name for name in self.metrics if self.scenario.metrics[name].better]
        if self.scenario.shown:
            return ranked
        return sorted(ranked, key=lambda name: name != self._standard_metric)

    @cached_property
    def _standard_metric(self) -> str:
        """One that comes from the true model has no noise from test points."""
        return max(self.standard_metrics, key=lambda name: Need.MODEL in self.scenario.metrics[name].needs)

    @cached_property
    def slopes(self) -> list[rates.Slope]:
        window = self.plot.rates
        return rates.slopes(self, str(self.plot.x), window.low, window.high) if window else []

    @cached_property
    def published(self) -> list[published.Comparison]:
        return published.compare(self, self.entry.published) if self.entry.published else []

    def unit(self, metric: str) -> Unit:
        if metric not in self._units:
            sizes = [abs(mean) for mean in self.means(metric) if mean] or [1]
            unit = Unit(self.scenario.metrics[metric], self.percent, self.entry.table.digits, max(sizes) <= 1)
            self._units[metric] = with_positive_class(replace(unit, typical=median(sizes)), metric, [self])
        return self._units[metric]

    def positive_class(self, cell: int) -> str:
        """Empty for a data set with more than two classes."""
        return str(self.cell_records[cell]["positive_class"]) if self.is_real else "class 1"

    def depends_on_positive_class(self, metric: str) -> bool:
        """A user's own metric may, as precision does."""
        is_built_in = self.scenario.metrics[metric] == METRICS.get(metric)
        return metric in _OF_POSITIVE_CLASS if is_built_in else self.is_real

    def unlike_training(self, cell: int) -> str:
        """Such as "58 of 60", if any samples of the cell's test cohort are unlike the training samples."""
        flagged = self._flagged[cell] if self.fits_once else 0
        return f"{flagged:,} of {self.class_counts(cell, is_external=True).total():,}" if flagged else ""

    @cached_property
    def _flagged(self) -> Counter[int]:
        return Counter(row["cell"] for row in self._samples if row["is_external"] == "True" and row["flag"])

    def cautions(self, cell: int, units: Iterable[Unit]) -> str:
        """What must follow a cell's name where its values in these units are shown."""
        said = []
        if any(unit.has_several_positives for unit in units) and self.positive_class(cell):
            said.append(f"positive: {self.positive_class(cell)}")
        if unlike := self.unlike_training(cell):
            said.append(f"{unlike} samples unlike training")
        return f" [{'; '.join(said)}]" if said else ""

    def error_bar(self, row: Estimate, metric: str) -> tuple[float, float]:
        """Return the two ends of the error bar that a figure draws at a mean."""
        least, most = self.scenario.metrics[metric].bounds
        return max(row.mean - 2 * row.mcse, least), min(row.mean + 2 * row.mcse, most)

    @property
    def error_bars_are(self) -> str:
        """What a caption calls the error bars. It is empty if there are none."""
        return "mean ± 2 Monte Carlo standard errors" if self.scenario.replicates > 1 else ""

    def baseline_error(self, cells: Collection[int]) -> float | None:
        """Return the error of always predicting the largest class, if a panel of these cells should mark it."""
        return None

    def fits_left(self, cell: int, variant: str) -> str:
        """Such as "5 of 20", if the method mostly failed in this cell but has some values."""
        row = self.row(cell, variant, "test_error")
        is_rest = ranking.mostly_failed(self, cell, variant) and row.replicates
        return f"{row.replicates:,} of {row.replicates + row.failed:,}" if is_rest else ""

    def label(self, variant: str, without: Collection[str] = ()) -> Text:
        """A method's name for a reader, with its swept values but for those in the columns `without`."""
        competitor = self.competitors[variant]
        name = from_label(competitor.label) if competitor.label else competitor.variant.name
        return spans(name, *(f", {value}" for value in self.swept_values(variant, without)))

    def swept_values(self, variant: str, without: Collection[str] = ()) -> list[str]:
        competitor = self.competitors[variant]
        swept = zip(competitor.columns, competitor.variant.swept.items(), strict=True)
        return [f"{key} = {number(value, 15)}" for column, (key, value) in swept if column not in without]

    @property
    def has_math(self) -> bool:
        """Whether a user's label or marker has any."""
        texts = [*map(self.label, self.methods), *(self.unit(metric).name for metric in self.metrics)]
        texts.append(from_label(self.plot.xlabel or ""))
        markers = [competitor.variant.method.style.marker or "" for competitor in self.scenario.competitors]
        return any(isinstance(span, Math) for span in spans(*texts)) or any("$" in marker for marker in markers)

    def class_counts(self, cell: int, is_external: bool = False) -> Counter[str]:
        """Of a cell's own data set, or of its test cohort."""
        return self._class_counts.get((cell, is_external), Counter())

    @cached_property
    def _class_counts(self) -> dict[tuple[int, bool], Counter[str]]:
        counts: dict[tuple[int, bool], Counter[str]] = {}
        for row in self._samples:
            counts.setdefault((row["cell"], row["is_external"] == "True"), Counter())[row["truth"]] += 1
        return counts

    @cached_property
    def _samples(self) -> list[dict[str, Any]]:
        return list(self.records("samples.csv"))

    def cell_name(self, cell: int) -> str:
        return self.setting(self.positions[cell]) or self.name

    def test_cohort(self, cell: int) -> str | None:
        source = self.scenario.cells[cell].source
        return source.splitter.external if isinstance(source, Resampling) else None

    def setting(self, position: Mapping[str, Any]) -> str:
        """As the scenario says it, but with the test cohort. If there are several, the position names it already."""
        if "dataset" in position and self._only_test_cohort:
            position = {**position, "dataset": f"{position['dataset']} → {self._only_test_cohort}"}
        return self.scenario.setting(position)

    @cached_property
    def _only_test_cohort(self) -> str | None:
        names = set(map(self.test_cohort, self.every_cell))
        return names.pop() if len(names) == 1 else None

    @property
    def cells_are(self) -> str:
        """What a sentence calls the cells."""
        return "data sets" if self.is_real and len(self.scenario.swept) == 1 else "cells"

    @property
    def replicates_are(self) -> str:
        return self.splitter.replicates_are if self.splitter else "replicates"

    @property
    def caption(self) -> str:
        """What all the cells share."""
        count = counted(self.scenario.replicates, self.replicates_are)
        if self.splitter and len(self.scenario.swept) == 1:
            return f"{count}, {self.splitter.describe()}"
        return f"{self.scenario.setting(self.scenario.fixed)}; {count}" if self.scenario.fixed else count


def with_positive_class(unit: Unit, metric: str, reports: list[ScenarioReport]) -> Unit:
    """The unit for these scenarios together, with the positive class in its name if the metric depends on it."""
    concerned = [
        report for report in reports if metric in report.scenario.metrics and report.depends_on_positive_class(metric)
    ]
    names = {report.positive_class(cell) for report in concerned for cell in report.every_cell} - {""}
    if len(names) != 1:
        return replace(unit, qualifier="", has_several_positives=bool(names))
    words = " for " if metric == "sensitivity" else ", positive class "
    return replace(unit, qualifier=words + names.pop(), has_several_positives=False)
