"""This is the report's section for a simulation. Its sentences are in the templates in this folder."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pclda.config.formula import is_formula, names_in
from pclda.linear.arguments import TRUTH
from pclda.report.page.design import alternatives, as_phrase
from pclda.report.page.section import ReportSection
from pclda.report.text import Text, spans
from pclda.simulation.cells import SimulatedCell, cells_of
from pclda.study.metrics.registry import METRICS
from pclda.study.parts import NamedModel


@dataclass(frozen=True)
class ModelGrid:
    """This holds the cells that one model has in one grid of a scenario."""

    model: NamedModel
    #: For each cell, the values that have an effect in it. A value that was computed is given as its formula.
    points: list[dict[str, Any]]

    @property
    def description(self) -> Text:
        return as_phrase(self.model.description)


class SimulationSection(ReportSection):
    templates = "simulation"
    default_title = "Simulation study"

    # ---- What makes a comparison unfair ----

    def advantages(self, method: str) -> list[str]:
        has_extra_sample = method in self.with_holdout or method in self.with_unlabelled
        found = {"told K": method in self._told_K, "extra sample": has_extra_sample}
        return [words for words, applies in found.items() if applies]

    @cached_property
    def _told_K(self) -> set[str]:
        """The methods that take K from the model, use it in a formula, or have it as their number of components."""
        cells, told = cells_of(self.report.scenario), set()
        for at, competitor in enumerate(self.report.scenario.competitors):
            ranks = [(cell.variants[at].params.get("n_components"), cell.values.get("K", TRUTH)) for cell in cells]
            if "K" in names_in(dict(competitor.variant.params)) or all(rank in (TRUTH, K) for rank, K in ranks):
                told.add(competitor.title)
        return told

    @cached_property
    def with_holdout(self) -> set[str]:
        """The methods whose fits used more labelled rows than the training sample has."""
        return self._methods_above("labelled_rows", [cell.source.n for cell in cells_of(self.report.scenario)])

    @cached_property
    def with_unlabelled(self) -> set[str]:
        return self._methods_above("unlabelled_rows", [0 for _ in self.report.every_cell])

    def _methods_above(self, metric: str, bounds: list[int]) -> set[str]:
        report = self.report
        return {m for m in report.methods for cell, bound in enumerate(bounds) if report.mean(cell, m, metric) > bound}

    # ---- The design ----

    @property
    def grids_by_family(self) -> list[list[ModelGrid]]:
        """The scenario's grids, with those together that have the same built-in model or the same code."""
        families: dict[Any, dict[Any, ModelGrid]] = {}
        for cell in cells_of(self.report.scenario):
            grids = families.setdefault((cell.model.base, cell.model.code), {})
            grid = grids.setdefault((cell.grid.place, cell.model.name), ModelGrid(cell.model, []))
            grid.points.append(_values_with_effect(cell))
        return [list(grids.values()) for grids in families.values()]

    def explanations(self, grids: list[ModelGrid]) -> list[str]:
        """Return the family's sentence on each key that differs from its default in some of these grids."""
        family, points = grids[0].model.family, [point for grid in grids for point in grid.points]
        changed = {key for point in points for key, value in point.items() if value != family.defaults.get(key)}
        return [sentence for key, sentence in family.explanations.items() if key in changed]

    def values_of(self, grid: ModelGrid) -> list[Text]:
        """Return a text such as "n = 50 or 100" for each key of a grid. The sizes come first."""
        report, texts = self.report, list[Text]()
        keys = dict.fromkeys(key for point in grid.points for key in point)
        leading = [key for key in ("n", "p", *grid.model.family.standing_columns) if key in keys]
        for key in dict.fromkeys([*leading, *keys]):
            values = [point[key] for point in grid.points if key in point]
            if any(map(is_formula, values)):
                texts.append(spans(report.key_name(key), " = ", alternatives(report, values)))
            else:
                texts.append(report.setting({key: alternatives(report, values)}))
        return texts

    def sample_size(self, key: str) -> Text:
        """Return `n_test`, `n_holdout` or `n_auxiliary` as the config gives it. The last two are n by default."""
        return alternatives(self.report, [getattr(self.report.entry, key) or "=n"])

    @property
    def metrics_of_test_rows(self) -> list[str]:
        metrics = self.report.scenario.metrics
        return [name for name, metric in metrics.items() if metric.of_predictions or name not in METRICS]


def _values_with_effect(cell: SimulatedCell) -> dict[str, Any]:
    family = cell.model.family
    given = {key: value for key, value in cell.point.columns.items() if value is not None}
    values = {**family.defaults, **given, **cell.point.values}
    idle = ["random_state", *(key for key, when in family.conditions.items() if not when.holds(values))]
    if cell.model.base and "loading_norm" in values:
        idle.append("sigma_A")  # It only follows from `loading_norm`.
    typed = {**values, **cell.grid.own_keys, **cell.grid.formulas}
    return {key: value for key, value in typed.items() if key not in idle}
