"""The current results of a study, and what follows from them together."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from pclda.errors import abridge
from pclda.report.page.precision import precision_of
from pclda.report.scenario_report import ScenarioReport
from pclda.report.tables.means import joint_table
from pclda.report.tables.table import Table
from pclda.results.claims.evidence import SCENARIO_CLAIMS
from pclda.results.notices import replay_command
from pclda.results.published import Comparison, notices, verdict
from pclda.study.scenario import Scenario

#: Files that only some runs write. One that is there, and not from this run, may be taken for current.
_OCCASIONAL = ("claims.csv", "published.csv", "*/slopes.csv", "*/published.csv")


class Overview:
    def __init__(
        self,
        folder: Path,
        scenarios: list[Scenario],
        claims: list[dict[str, Any]],
        versions: dict[str, str],
        seed: int,
        title: str | None = None,
        waiting: Sequence[Scenario] = (),
    ) -> None:
        """`claims` are those that need no scenario, and `waiting` are the scenarios that have no current results."""
        self.folder, self.versions, self._own_claims = folder, versions, claims
        self.seed, self.title, self.waiting = seed, title, waiting
        self.reports: dict[str, ScenarioReport] = {s.name: s.kind.report(s, folder) for s in scenarios}

    @cached_property
    def published(self) -> list[Comparison]:
        return [comparison for report in self.reports.values() for comparison in report.published]

    @cached_property
    def unmatched(self) -> list[str]:
        """Sentences on the published rows that no scenario matches."""
        return notices([(report, report.entry.published) for report in self.reports.values() if report.entry.published])

    @cached_property
    def claims(self) -> list[dict[str, Any]]:
        judged = (
            SCENARIO_CLAIMS[name].judge(name, report)
            for report in self.reports.values()
            for name in report.entry.claims
        )
        return [*self._own_claims, *judged]

    @cached_property
    def failures(self) -> list[dict[str, Any]]:
        return self._remarks("failure")

    @cached_property
    def warnings(self) -> list[dict[str, Any]]:
        return self._remarks("warning")

    @cached_property
    def joint_tables(self) -> dict[str, tuple[list[ScenarioReport], Table]]:
        """By name: the scenarios in it, and the table."""
        members: dict[str, list[ScenarioReport]] = {}
        for report in self.reports.values():
            if report.entry.joint_table:
                members.setdefault(report.entry.joint_table, []).append(report)
        return {name: (parts, joint_table(parts)) for name, parts in members.items()}

    def count(self, column: str) -> int:
        """How many fits `failed`, or `warned`."""
        return sum(report.count(column) for report in self.reports.values())

    def closing_lines(self, current: set[Path]) -> list[str]:
        """What the end of the run says. `current` has every file that belongs to these results."""
        lines = list(self.unmatched)
        folders = {summary.parent for summary in self.folder.glob("*/summary.csv") if summary not in current}
        files = {file for pattern in _OCCASIONAL for file in self.folder.glob(pattern) if file.parent not in folders}
        if leftovers := sorted(str(path.relative_to(self.folder)) for path in (folders | files) - current):
            lines.append(f"note: not from this run, and left out of the report: {abridge(leftovers)} in {self.folder}")
        if self.published:
            lines.append(verdict(self.published))
        if self.claims:
            lines.append(f"{sum(claim['holds'] for claim in self.claims)} of {len(self.claims)} claims hold.")
        for name, report in self.reports.items():
            if precision := precision_of(report):
                lines.append("\n    ".join(filter(None, [f"{name}: {precision.verdict}", precision.line])))
        return lines

    def _remarks(self, kind: str) -> list[dict[str, Any]]:
        """The rows of every failures.csv, or of every warnings.csv."""
        remarks = []
        for name, report in self.reports.items():
            for row in report.records(f"{kind}s.csv"):
                position = report.positions[row["cell"]]
                replay = replay_command(report.scenario.replay, position, row["method"], int(row["first_replicate"]))
                where = {"scenario": name, "setting": report.setting(position)}
                what = {"method": report.label(row["variant"]), "fits": int(row["count"]), "text": row[kind]}
                remarks.append(where | what | {"replay": replay})
        return remarks
