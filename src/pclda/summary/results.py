"""A scenario's CSV files as data frames, for the claims, the figures, the tables and the page."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from pclda.summary.loading import read_csv
from pclda.summary.outline import Outline


class Results:
    """In every frame, `cell` is a place in `outline.cells`, and `variant` is a competitor's title."""

    def __init__(self, results: Path, outline: Outline) -> None:
        self.outline, self.name, self.folder = outline, outline.name, results / outline.name
        self.is_real = outline.is_real
        self.positions: list[Mapping[str, Any]] = [cell.position for cell in outline.cells]
        self.competitors = {competitor.title: competitor for competitor in outline.competitors}
        self.cells = self.read("datasets.csv" if self.is_real else "cells.csv")
        self.summary = self.read("summary.csv")
        self._rows = {(row.cell, row.variant, row.metric): row for row in self.summary.itertuples()}

    def read(self, name: str) -> pd.DataFrame:
        frame = read_csv(self.folder / name)
        frame["cell"] = frame["cell"].map({cell.id: at for at, cell in enumerate(self.outline.cells)})
        for column, source in (("variant", "method"), ("versus_variant", "versus")):
            if source in frame and column not in frame:
                frame[column] = frame[source]
        return frame

    def row(self, cell: int, variant: str, metric: str) -> Any:
        """A row of the summary, or None if the method has no such metric."""
        return self._rows.get((cell, variant, metric))

    def values_of(self, key: str) -> list[Any]:
        """Each cell's value of a swept key, or of a mean in cells.csv."""
        if key in self.outline.facts:
            return list(self.cells[key])
        return [position.get(key) for position in self.positions]

    @cached_property
    def default_metrics(self) -> list[str]:
        """The standard ones that every success has, and then those that the scenario asks for."""
        measured = self.summary[self.summary["replicates"] > 0]
        standard = [name for name, metric in self.outline.metrics.items() if metric.when == "shown"]
        means = {name: measured.loc[measured["metric"] == name, "mean"] for name in standard}
        complete = [name for name in standard if len(means[name]) and means[name].notna().all()]
        return list(dict.fromkeys([*(complete or standard[:1]), *self.outline.asked]))

    def count(self, column: str) -> int:
        """How many fits `failed`, or `warned`."""
        return int(self.summary.drop_duplicates(["cell", "variant"])[column].sum())
