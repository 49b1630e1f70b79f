"""A scenario's CSV files as data frames, for the figures, the tables and the page."""

from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from pclda.report.metrics import setting


def read_csv(path: Path) -> pd.DataFrame:
    """Names stay text, even "NA" or "007"."""
    text = dict.fromkeys(["dataset", "method", "versus", "failure", "note", "notes"], str)
    return pd.read_csv(path, dtype=text, keep_default_na=False, na_values=[""])


class Results:
    """Every frame has a column `cell`, which indexes `positions`, the swept values of each cell."""

    def __init__(self, results: Path, plan: dict[str, Any]) -> None:
        self.name, self.plot, self.replicates = plan["name"], plan["plot"], plan["replicates"]
        self.positions: list[dict[str, Any]] = plan["positions"]
        self.fixed: dict[str, Any] = plan["fixed"]
        self.bases: dict[str, str | None] = plan["bases"]
        self.methods, self.own_methods = list(self.bases), plan["own_methods"]
        self.swept, self.folder = list(self.positions[0]), results / self.name
        self.is_real = self.swept == ["dataset"]
        self.title: str = self.plot["title"] or self.name
        self.cells = read_csv(self.folder / ("datasets.csv" if self.is_real else "cells.csv"))
        self.cells["cell"] = range(len(self.cells))
        self.summary = self.read("summary.csv")
        self._rows = {(row.cell, row.method, row.metric): row for row in self.summary.itertuples()}

    def read(self, name: str) -> pd.DataFrame:
        frame = read_csv(self.folder / name)
        keys = list(frame.columns[: list(frame.columns).index("method")])
        return frame.merge(self.cells[[*keys, "cell"]], on=keys, how="left", validate="many_to_one")

    def row(self, cell: int, method: str, metric: str) -> Any:
        """A row of the summary, or None if the method has no such metric."""
        return self._rows.get((cell, method, metric))

    @cached_property
    def metrics(self) -> list[str]:
        """Those asked for; or the test error, and beside it the exact risk if every success has one."""
        if self.plot["metrics"]:
            return list(self.plot["metrics"])
        if self.plot["rates"]:
            return ["excess_risk"]
        risk = self.summary[(self.summary["metric"] == "risk") & (self.summary["replicates"] > 0)]
        return ["test_error", "risk"] if len(risk) and risk["mean"].notna().all() else ["test_error"]

    @property
    def failed(self) -> int:
        return int(self.summary.loc[self.summary["metric"] == "test_error", "failed"].sum())

    @property
    def caption(self) -> str:
        count = f"{self.replicates:,} {'splits' if self.is_real else 'replicates'}"
        return f"{setting(self.fixed)}; {count}" if self.fixed else count
