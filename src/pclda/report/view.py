"""A scenario's results, with the choices of its brief."""

from functools import cached_property
from pathlib import Path

import pandas as pd

from pclda.report.brief import Brief
from pclda.summary import published, rates
from pclda.summary.results import Results


class View(Results):
    def __init__(self, results: Path, brief: Brief) -> None:
        super().__init__(results, brief.outline)
        self.brief, self.plot = brief, brief.plot
        self.title, self.methods = brief.plot.title or self.name, list(self.competitors)

    @cached_property
    def metrics(self) -> list[str]:
        """Those that the figure and the table show."""
        return self.outline.shown or (["excess_risk"] if self.plot.rates else self.default_metrics)

    @cached_property
    def slopes(self) -> pd.DataFrame | None:
        window = self.plot.rates
        return rates.slopes(self, str(self.plot.x), window.low, window.high) if window else None

    @cached_property
    def published(self) -> pd.DataFrame | None:
        return published.compare(self, self.brief.published) if self.brief.published else None

    @property
    def caption(self) -> str:
        count = f"{self.outline.replicates:,} {'splits' if self.is_real else 'replicates'}"
        return f"{self.outline.setting(self.outline.fixed)}; {count}" if self.outline.fixed else count
