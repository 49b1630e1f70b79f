"""What each rule's jobs do. A task imports what it needs as it runs, so that no job pays for another's imports."""

import json
import platform
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from pclda import __version__
from pclda.cohort.datasets.description import Description, load_cohort, save_cohort
from pclda.cohort.entry import DatasetEntry
from pclda.cohort.splits.splitter import Cohort
from pclda.cohort.splits.trial import Resampling
from pclda.errors import InputError
from pclda.files import CONTENTS, write_text
from pclda.pipeline.receipts import Receipt
from pclda.pipeline.startup import quick_imports
from pclda.pipeline.store import Store
from pclda.report.brief import Brief, StudyBrief
from pclda.study.block import Block, run_block
from pclda.study.plugins.watch import NOT_INSTALLED, WATCH, version
from pclda.study.replicate import Experiment
from pclda.study.scenario import Scenario

if TYPE_CHECKING:
    from pclda.report.page.overview import Overview
    from pclda.report.scenario_report import ScenarioReport

#: Called with each replicate's number as it begins, and with 0 before a block is stored.
Announce = Callable[[int], None]
ALWAYS_USED = ("python", "numpy", "scipy")


# ---- workflow/rules/replicates.smk ----


@dataclass(frozen=True)
class ReadDataset:
    rule: ClassVar[str] = "read_dataset"
    key: str
    name: str
    chain: list[DatasetEntry]
    test_name: str | None = None
    test_chain: list[DatasetEntry] | None = None

    def read(self) -> tuple[Cohort, Description]:
        with quick_imports():
            from pclda.cohort.datasets.for_study import read_for_study

        return read_for_study(self.name, self.chain, self.test_name, self.test_chain)

    def run(self, store: Store, receipt: Receipt, announce: Announce) -> None:
        cohort, description = self.read()
        save_cohort(cohort, store.dataset(self.key))
        description.save(store.description(self.key))


@dataclass(frozen=True)
class RunBlock:
    rule: ClassVar[str] = "run_block"
    key: str
    experiment: Experiment
    first: int
    last: int
    dataset: str | None

    def compute(self, store: Store, first: int, last: int, announce: Announce | None = None) -> Block:
        cohort, source = None, self.experiment.source
        if self.dataset and isinstance(source, Resampling):
            cohort = source.prepare(load_cohort(store.dataset(self.dataset)))
        WATCH.start()
        return run_block(self.experiment, first, last, cohort, announce)

    def run(self, store: Store, receipt: Receipt, announce: Announce) -> None:
        block = self.compute(store, self.first, self.last, announce)
        receipt.read, receipt.packages = WATCH.stop()
        receipt.versions |= {name: used for name, used in receipt.packages.items() if used != NOT_INSTALLED}
        receipt.versions |= WATCH.other_versions
        receipt.processors = [_processor()]
        announce(0)
        block.save(store.block(self.key))


def _processor() -> str:
    """Its model where Linux tells it, and else its architecture."""
    if (listing := Path("/proc/cpuinfo")).exists():
        with listing.open(encoding="utf-8", errors="replace") as lines:
            if found := next((line for line in lines if line.startswith("model name")), None):
                return " ".join(found.partition(":")[2].split())
    return platform.processor() or platform.machine()


@dataclass(frozen=True)
class CheckTheory:
    rule: ClassVar[str] = "check_theory"
    key: str
    seed: int

    def run(self, store: Store, receipt: Receipt, announce: Announce) -> None:
        from pclda.results.claims.statements import check_statements

        write_text(store.theory(self.key), json.dumps(check_statements(self.seed)))


# ---- workflow/rules/summaries.smk ----


@dataclass(frozen=True)
class SummarizeSimulation:
    rule: ClassVar[str] = "summarize_simulation"
    tables: ClassVar[tuple[str, ...]] = ("summary", "replicates", "differences", "failures", "warnings", "cells")
    scenario: Scenario
    #: By cell: for each batch of competitors their places and their blocks' keys; and the key of a real data set.
    blocks: dict[str, list[tuple[tuple[int, ...], list[str]]]]
    datasets: dict[str, str]
    #: By competitor: the jobs to run again if it never worked, since the cause may lie outside the study.
    retry: list[list[str]]
    replay: list[str]

    def run(self, store: Store, receipt: Receipt, announce: Announce) -> None:
        from pclda.results.scenario import write_results

        blocks: dict[str, Any] = {
            cell: [(places, tuple(map(store.block, keys))) for places, keys in batches]
            for cell, batches in self.blocks.items()
        }
        stored = {key: Description.load(store.description(key)) for key in set(self.datasets.values())}
        descriptions = {cell: stored[key] for cell, key in self.datasets.items()}
        folder = store.results / self.scenario.name
        messages, errors = write_results(self.scenario, blocks, descriptions, folder, self.replay)
        receipt.messages += messages
        for message, competitors in errors:
            receipt.errors.append(message)
            receipt.retry += [job for competitor in competitors for job in self.retry[competitor]]


class SummarizeCohort(SummarizeSimulation):
    rule = "summarize_cohort"
    tables = (*SummarizeSimulation.tables[:-1], "datasets", "samples", "predictions", "features")


@dataclass(frozen=True)
class _OfScenario:
    brief: Brief

    def report(self, store: Store) -> "ScenarioReport":
        with quick_imports():
            from pclda.report.scenario_report import ScenarioReport

        return ScenarioReport(store.results, self.brief)


class FitSlopes(_OfScenario):
    rule: ClassVar[str] = "fit_slopes"

    def run(self, store: Store, receipt: Receipt, announce: Announce) -> None:
        report = self.report(store)
        _write_records(report.folder / "slopes.csv", list(map(asdict, report.slopes)))


class ComparePublished(_OfScenario):
    rule: ClassVar[str] = "compare_published"

    def run(self, store: Store, receipt: Receipt, announce: Announce) -> None:
        from pclda.results.published import as_records

        report = self.report(store)
        _write_records(report.folder / "published.csv", as_records(report.published))


def _write_records(path: Path, records: list[dict[str, Any]]) -> None:
    from pclda.report.tables.output import write_records

    if not write_records(path, records):
        write_text(path, "scenario\n")  # a rule's output is there even if it has no row


# ---- workflow/rules/figures.smk ----


class DrawScenario(_OfScenario):
    rule: ClassVar[str] = "draw_scenario"

    def run(self, store: Store, receipt: Receipt, announce: Announce) -> None:
        with quick_imports():  # drawing, too, makes many objects and next to no garbage
            from pclda.report.scenario import write_scenario

            write_scenario(self.report(store), store.figures, _versions(receipt, ALWAYS_USED))


class DrawSvg(_OfScenario):
    rule: ClassVar[str] = "draw_svg"

    def run(self, store: Store, receipt: Receipt, announce: Announce) -> None:
        from pclda.report.figures.figure import save_figure

        save_figure(self.report(store), store.figures, ["svg"])


def _versions(receipt: Receipt, packages: tuple[str, ...]) -> dict[str, str]:
    """Of these packages, and of all that the jobs before this one used."""
    versions = {"pclda": __version__} | {name: version(name) for name in packages} | receipt.versions
    return versions | ({"processor": "; ".join(receipt.processors)} if receipt.processors else {})


# ---- workflow/rules/report.smk ----


@dataclass(frozen=True)
class _OfStudy:
    brief: StudyBrief
    #: The key of the theory's checks, if they count.
    theory: str | None = None

    def overview(self, store: Store, versions: dict[str, str] | None = None) -> "Overview":
        with quick_imports():
            from pclda.report.page.overview import Overview

        claims = json.loads(store.theory(self.theory).read_bytes()) if self.theory else []
        return Overview(self.brief, store.results, claims, versions or {})


class JoinTables(_OfStudy):
    rule: ClassVar[str] = "join_tables"

    def run(self, store: Store, receipt: Receipt, announce: Announce) -> None:
        from pclda.report.tables.output import write_tables

        for name, (parts, table) in self.overview(store).joint_tables.items():
            write_tables([table], store.results / name, parts[0].brief)


class CollectPublished(_OfStudy):
    rule: ClassVar[str] = "collect_published"

    def run(self, store: Store, receipt: Receipt, announce: Announce) -> None:
        from pclda.results.published import as_records

        _write_records(store.results / "published.csv", as_records(self.overview(store).published))


class JudgeClaims(_OfStudy):
    rule: ClassVar[str] = "judge_claims"

    def run(self, store: Store, receipt: Receipt, announce: Announce) -> None:
        _write_records(store.results / "claims.csv", self.overview(store).claims)


@dataclass(frozen=True)
class WriteReport(_OfStudy):
    rule: ClassVar[str] = "write_report"
    files: ClassVar[tuple[str, ...]] = ("report.html", "config.resolved.yaml", "versions.json", CONTENTS)
    packages: ClassVar[tuple[str, ...]] = (*ALWAYS_USED, "pandas", "matplotlib", "scikit-learn", "snakemake")
    #: The digest of pclda's numerical code.
    numerical_code: str = ""

    def run(self, store: Store, receipt: Receipt, announce: Announce) -> None:
        with quick_imports():
            from pclda.report.page.html import render

        versions = _versions(receipt, self.packages) | {"numerical code": self.numerical_code}
        overview = self.overview(store, versions)
        current = {store.output / name for job in receipt.upstream for name in Receipt.load(store, job).files}
        tables = sorted(file.relative_to(store.results) for file in current if file.suffix == ".csv")
        contents = "".join(f"{table.as_posix()}\n" for table in tables if len(table.parts) > 1)
        texts = render(overview, store.figures), self.brief.resolved_config, json.dumps(versions, indent=2) + "\n"
        for name, text in zip(self.files, [*texts, contents], strict=True):
            write_text(store.results / name, text)
        receipt.messages += overview.closing_lines(current)


@dataclass(frozen=True)
class CheckResults:
    rule: ClassVar[str] = "check_results"
    scenarios: list[str]

    def run(self, store: Store, receipt: Receipt, announce: Announce) -> None:
        if errors := [error for name in self.scenarios for error in Receipt.load(store, f"{name}.summary").errors]:
            raise InputError("\nerror: ".join(errors))


_TASKS: list[Any] = [ReadDataset, RunBlock, CheckTheory, SummarizeSimulation, SummarizeCohort, FitSlopes]
_TASKS += [
    ComparePublished,
    DrawScenario,
    DrawSvg,
    JoinTables,
    CollectPublished,
    JudgeClaims,
    WriteReport,
    CheckResults,
]
RULES: list[str] = [task.rule for task in _TASKS]
