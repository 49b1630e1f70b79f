"""Gather the current results of a study, and what follows from all of them together."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from pclda.errors import abridge
from pclda.report.page.section import PageVerdict, ReportSection, verdict_on_claims
from pclda.report.scenario_report import ScenarioReport
from pclda.report.tables.means import joint_table
from pclda.report.tables.table import Table
from pclda.results import published
from pclda.results.notices import replay_command
from pclda.study.scenario import Scenario

#: Only some runs write these files. If one is left from an earlier run, a reader may take it for current.
_OCCASIONAL = ("claims.csv", "published.csv", "*/slopes.csv", "*/published.csv", "*/curves.csv")


class Overview:
    """The page and the closing lines of a run are both made from an overview."""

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
    def sections(self) -> list[ReportSection]:
        return [report.section() for report in self.reports.values()]

    @cached_property
    def published(self) -> list[published.Comparison]:
        return [comparison for report in self.reports.values() for comparison in report.published]

    @cached_property
    def unmatched(self) -> list[str]:
        """Warnings about the published rows that no scenario matches."""
        reports = self.reports.values()
        return published.notices([(report, report.entry.published) for report in reports if report.entry.published])

    @cached_property
    def claims(self) -> list[dict[str, Any]]:
        return [*self._own_claims, *(claim for section in self.sections for claim in section.claims)]

    @cached_property
    def joint_tables(self) -> dict[str, tuple[list[ScenarioReport], Table]]:
        """For the name of each joint table, its scenarios and the table itself."""
        members: dict[str, list[ScenarioReport]] = {}
        for report in self.reports.values():
            if report.entry.joint_table:
                members.setdefault(report.entry.joint_table, []).append(report)
        return {name: (parts, joint_table(parts)) for name, parts in members.items()}

    def verdicts(self) -> list[PageVerdict]:
        """Return the line at the top of the page, with the bad news first. Each links to its first bad case."""
        found = [verdict for section in self.sections for verdict in section.verdicts()]
        if self._own_claims:
            found.append(verdict_on_claims(self._own_claims))
        if self.unmatched:
            found.append(PageVerdict("some published rows match nothing", 0, 0, True, "published"))
        if self.waiting:
            found.append(PageVerdict("{count} scenario{s} not run", len(self.waiting), 0, False, "waiting"))
        by_wording: dict[str, list[PageVerdict]] = {}
        for verdict in sorted(found, key=lambda verdict: (not verdict.is_bad, not verdict.total)):
            by_wording.setdefault(verdict.wording, []).append(verdict)
        return [
            alike[0]._replace(number=sum(one.number for one in alike), total=sum(one.total for one in alike))
            for alike in by_wording.values()
        ]

    def remarks(self, kind: str) -> list[dict[str, Any]]:
        """Return the rows of every failures.csv if `kind` is "failure", or of every warnings.csv if "warning"."""
        remarks = []
        for name, report in self.reports.items():
            for row in report.records(f"{kind}s.csv"):
                position = report.positions[row["cell"]]
                replay = replay_command(report.scenario.replay, position, row["method"], int(row["first_replicate"]))
                where = {"scenario": name, "setting": report.setting(position)}
                what = {"method": report.label(row["variant"]), "fits": int(row["count"]), "text": row[kind]}
                remarks.append(where | what | {"replay": replay})
        return remarks

    def closing_lines(self, current: set[Path]) -> list[str]:
        """Return what the end of the run says. `current` has every file that belongs to these results."""
        lines = list(self.unmatched)
        folders = {summary.parent for summary in self.folder.glob("*/summary.csv") if summary not in current}
        files = {file for pattern in _OCCASIONAL for file in self.folder.glob(pattern) if file.parent not in folders}
        leftovers = sorted(str(path.relative_to(self.folder)) for path in (folders | files) - current)
        if leftovers:
            lines.append(
                f"note: {self.folder} also has {abridge(leftovers)}. They are unchanged, but they are not from this "
                "run, so the report leaves them out. A scenario joins the report when you run it"
            )
        if self.published:
            lines.append(published.verdict(self.published))
        if self.claims:
            lines.append(f"{sum(claim['holds'] for claim in self.claims)} of {len(self.claims)} claims hold.")
        for section in self.sections:
            if section.precision:
                verdict, line = f"{section.report.name}: {section.precision.verdict}", section.precision.line
                lines.append(f"{verdict}\n    {line}" if line else verdict)
        return lines
