"""A section is the part of the report that belongs to one scenario."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from pclda.report.page.comparisons import MethodComparison
from pclda.report.page.precision import Precision
from pclda.report.scenario_report import ScenarioReport
from pclda.results import ranking
from pclda.results.claims.evidence import SCENARIO_CLAIMS


class PageVerdict(NamedTuple):
    """A verdict is a count in the line at the top of the page. The counts with the same wording are added up."""

    #: It may have {count}, {total}, and {s} for the ending of a plural.
    wording: str
    number: int
    total: int
    is_bad: bool
    #: The id of the place in the page that explains it.
    anchor: str

    @property
    def text(self) -> str:
        return self.wording.format(count=f"{self.number:,}", total=f"{self.total:,}", s="" if self.number == 1 else "s")


def verdict_on_claims(claims: list[dict[str, Any]]) -> PageVerdict:
    holding = sum(claim["holds"] for claim in claims)
    return PageVerdict("{count} of {total} claims hold", holding, len(claims), holding < len(claims), "claims")


class ReportSection:
    """Each kind of scenario has a subclass, which `ScenarioReport.section` returns, and templates of its own."""

    #: This folder of the package has the kind's terms.html, and its section.html and design.jinja, which extend
    #: those in report/page.
    templates: ClassVar[str]
    #: The page has this title if the config gives none.
    default_title: ClassVar[str]
    error_of_mean = staticmethod(ranking.monte_carlo_error_of_mean)

    def __init__(self, report: ScenarioReport) -> None:
        self.report, self.anchor = report, f"scenario-{report.name}"

    @property
    def contenders(self) -> list[str]:
        """The methods that the comparisons rank."""
        return ranking.contenders(self.report.scenario)

    def advantages(self, method: str) -> list[str]:
        """Return what a method is given beyond the training sample, in a few words for each thing."""
        return []

    @property
    def is_unfair(self) -> bool:
        """Whether the contenders differ in what they are given."""
        return len({tuple(self.advantages(method)) for method in self.contenders}) > 1

    @property
    def compared_metrics(self) -> list[str]:
        """The metrics of the figure and of the table in which lower or higher is better."""
        tabled = [metric for metric in self.report.table_metrics if self.report.scenario.metrics[metric].better]
        return [*self.report.ranked_metrics, *tabled]

    @cached_property
    def comparisons(self) -> list[MethodComparison]:
        if len(self.contenders) < 2:
            return []
        metrics = filter(self.report.means, dict.fromkeys(self.compared_metrics))
        return [MethodComparison(self.report, metric, self.contenders, self.error_of_mean) for metric in metrics]

    @cached_property
    def precision(self) -> Precision | None:
        target = self.report.entry.target_mcse
        return Precision(self.report, target) if target else None

    @cached_property
    def claims(self) -> list[dict[str, Any]]:
        """This scenario's rows of claims.csv."""
        return [SCENARIO_CLAIMS[name].judge(name, self.report) for name in self.report.entry.claims]

    def verdicts(self) -> Iterator[PageVerdict]:
        """Yield what this scenario adds to the line of verdicts."""
        report = self.report
        if report.published:
            agreeing, total = sum(comparison.agrees for comparison in report.published), len(report.published)
            anchor = f"published-{report.name}" if agreeing < total else "published"
            yield PageVerdict("{count} of {total} published numbers agree", agreeing, total, agreeing < total, anchor)
        if self.claims:
            yield verdict_on_claims(self.claims)
        failed, warned = report.count("failed"), report.count("warned")
        yield PageVerdict("{count} fit{s} failed", failed, 0, failed > 0, "failures")
        if warned:
            yield PageVerdict("{count} fit{s} gave a warning", warned, 0, False, "warnings")
