"""Each rule in workflow/rules runs the function of the same name in this module.

A function imports what it needs as it runs, so that no job pays for the imports of another.
"""

from __future__ import annotations

import json
import platform
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pclda import __version__
from pclda.errors import InputError
from pclda.files import CONTENTS, write_text
from pclda.pipeline.fingerprint import movable_path
from pclda.pipeline.job import Running
from pclda.pipeline.receipts import Receipt
from pclda.pipeline.startup import quick_imports
from pclda.pipeline.store import Store
from pclda.study import block as blocks
from pclda.study.plugins.watch import NOT_INSTALLED, WATCH, version
from pclda.study.replicate import Experiment
from pclda.study.scenario import Scenario, StoredData

if TYPE_CHECKING:
    from pclda.report.page.overview import Overview
    from pclda.report.scenario_report import ScenarioReport
    from pclda.results.curves import CurvePoint

ALWAYS_USED = ("python", "numpy", "scipy")
REPORTED_PACKAGES = (*ALWAYS_USED, "pandas", "matplotlib", "scikit-learn", "snakemake")


# ---- workflow/rules/replicates.smk ----


def read_dataset(job: Running, data: StoredData) -> None:
    with quick_imports():
        data.save(*job.outputs)


@dataclass(frozen=True)
class BlockOfReplicates:
    """The replicates `first` to `last` of an experiment. With real data, `data_key` names the stored numbers."""

    experiment: Experiment
    first: int
    last: int
    data: StoredData | None = None
    data_key: str = ""

    def compute(self, store: Store, announce: Callable[[int], None] | None = None) -> blocks.Block:
        data = self.data.load(store.dataset(self.data_key), self.experiment.source) if self.data else None
        WATCH.start()
        return blocks.run_block(self.experiment, self.first, self.last, data, announce)


def run_block(job: Running, replicates: BlockOfReplicates) -> None:
    block = replicates.compute(job.store, job.announce)
    _record_what_was_read(job.receipt)
    job.receipt.processors = [_processor()]
    job.announce(0)
    block.save(job.outputs[0])


def _record_what_was_read(receipt: Receipt) -> None:
    files, receipt.packages = WATCH.stop()
    receipt.read = {movable_path(path): digest for path, digest in files.items()}
    receipt.versions |= {name: used for name, used in receipt.packages.items() if used != NOT_INSTALLED}
    receipt.versions |= WATCH.other_versions


def _processor() -> str:
    """Return the processor's model where Linux tells it, and otherwise its architecture."""
    listing = Path("/proc/cpuinfo")
    if listing.exists():
        with listing.open(encoding="utf-8", errors="replace") as lines:
            for line in lines:
                if line.startswith("model name"):
                    return " ".join(line.partition(":")[2].split())
    return platform.processor() or platform.machine()


def check_theory(job: Running, seed: int) -> None:
    from pclda.results.claims.statements import check_statements

    write_text(job.outputs[0], json.dumps(check_statements(seed)))


# ---- workflow/rules/summaries.smk ----


def summarize(
    job: Running,
    scenario: Scenario,
    block_keys: Mapping[str, list[tuple[tuple[int, ...], list[str]]]],
    data_keys: Mapping[str, str],
) -> None:
    """Write a scenario's CSV files. Each kind of scenario has a rule of its own for this, since their files differ.

    For each cell, `block_keys` lists its batches: the positions of their competitors, and the keys of their blocks.
    """
    files = {
        cell: [(competitors, tuple(map(job.store.block, keys))) for competitors, keys in batches]
        for cell, batches in block_keys.items()
    }
    descriptions = {cell: job.store.description(key) for cell, key in data_keys.items()}
    notices = scenario.kind.summarize(scenario, files, descriptions, job.store.results / scenario.name)
    job.receipt.messages += notices.messages
    for message, failed in notices.errors:
        job.receipt.errors.append(message)
        # The cause of a failure in the user's code may lie outside the study, so the next run tries those jobs again.
        own = {at for at in failed if _runs_own_code(scenario, at)}
        for competitors, keys in (batch for batches in block_keys.values() for batch in batches):
            job.receipt.retry += [f"block-{key}" for key in keys if own.intersection(competitors)]


def _runs_own_code(scenario: Scenario, competitor: int) -> bool:
    method = scenario.competitors[competitor].variant.method
    return bool(method.environment) or any(metric.environment for metric in scenario.metrics.values())


# ---- The steps that make files for a reader: workflow/rules/{summaries,figures,report}.smk ----


@dataclass(frozen=True)
class Step:
    """A step that reads the summaries. The plan makes its jobs from these fields alone."""

    function: Callable[..., None]
    #: The name of the job that takes in a scenario, or nothing if the step does not concern that scenario.
    job_for: Callable[[Scenario], Any]
    #: Paths in the study's output folder. `{}` stands for the job's name, up to its dot.
    outputs: tuple[str, ...]


#: A job of the first list belongs to one scenario. A job of the second covers several, and gets a `Coverage`.
SCENARIO_STEPS: list[Step] = []
STUDY_STEPS: list[Step] = []


def _step(steps: list[Step], job_for: Callable[[Scenario], Any], *outputs: str) -> Callable[[Any], Any]:
    def register(function: Any) -> Any:
        steps.append(Step(function, job_for, outputs))
        return function

    return register


@_step(SCENARIO_STEPS, lambda s: s.curves and f"{s.name}.curves", "results/{}/curves.csv")
def trace_curves(job: Running, scenario: Scenario) -> None:
    from pclda.results.curves import why_empty
    from pclda.results.writing import write_curves

    points = _curves_at_cells(job, scenario)
    write_curves(job.outputs[0], scenario, points)
    job.receipt.messages += why_empty(scenario, points)


def _curves_at_cells(job: Running, scenario: Scenario) -> list[CurvePoint]:
    """Evaluate the curves, and record the files that the user's functions read, so that an edit is noticed."""
    from pclda.results import curves

    WATCH.start()
    points = curves.trace_curves(scenario)
    _record_what_was_read(job.receipt)
    return points


@_step(SCENARIO_STEPS, lambda s: s.entry.plot.rates and f"{s.name}.slopes", "results/{}/slopes.csv")
def fit_slopes(job: Running, scenario: Scenario) -> None:
    _write_records(job.outputs[0], list(map(asdict, _report(job, scenario).slopes)))


@_step(SCENARIO_STEPS, lambda s: s.entry.published and f"{s.name}.published", "results/{}/published.csv")
def compare_published(job: Running, scenario: Scenario) -> None:
    from pclda.results.published import as_records

    _write_records(job.outputs[0], as_records(_report(job, scenario).published))


@_step(
    SCENARIO_STEPS,
    lambda s: f"{s.name}.figure",
    *("figures/{}.png", "figures/{}.pdf", "results/{}/table.md", "results/{}/table.tex", "results/{}/design.tex"),
)
def draw_scenario(job: Running, scenario: Scenario) -> None:
    with quick_imports():  # drawing, like importing, makes many objects and almost no garbage
        from pclda.report.figures.figure import save_figure
        from pclda.report.page.design import design_latex
        from pclda.report.tables.output import write_tables

        report = _report(job, scenario)
        save_figure(report, job.store.figures, ["png", "pdf"])
        write_tables(report.tables(), report.folder / "table", report.entry)
        write_text(report.folder / "design.tex", design_latex(report.section(), _versions(job.receipt, ALWAYS_USED)))


@_step(SCENARIO_STEPS, lambda s: "svg" in (s.entry.plot.formats or []) and f"{s.name}.svg", "figures/{}.svg")
def draw_svg(job: Running, scenario: Scenario) -> None:
    from pclda.report.figures.figure import save_figure

    save_figure(_report(job, scenario), job.store.figures, ["svg"])


@dataclass(frozen=True)
class Coverage:
    """What a job of `STUDY_STEPS` covers. Only the report is given the fields after `theory`."""

    scenarios: list[Scenario]
    seed: int
    #: The key of the job that checked the theory, if its verdicts count.
    theory: str | None = None
    title: str | None = None
    #: The study's other scenarios, which have no current results.
    waiting: tuple[Scenario, ...] = ()
    resolved_config: str = ""
    #: The digest of pclda's numerical code.
    numerical_code: str = ""


@_step(STUDY_STEPS, lambda s: s.entry.joint_table and f"{s.entry.joint_table}.joint", "results/{}.md", "results/{}.tex")
def join_tables(job: Running, coverage: Coverage) -> None:
    from pclda.report.tables.output import write_tables

    for name, (reports, table) in _overview(job, coverage).joint_tables.items():
        write_tables([table], job.store.results / name, reports[0].entry)


@_step(STUDY_STEPS, lambda s: s.entry.published and "published", "results/published.csv")
def collect_published(job: Running, coverage: Coverage) -> None:
    from pclda.results.published import as_records

    _write_records(job.outputs[0], as_records(_overview(job, coverage).published))


@_step(STUDY_STEPS, lambda s: s.entry.claims and "claims", "results/claims.csv")
def judge_claims(job: Running, coverage: Coverage) -> None:
    _write_records(job.outputs[0], _overview(job, coverage).claims)


def write_report(job: Running, coverage: Coverage) -> None:
    with quick_imports():
        from pclda.report.page.html import render

    store, receipt = job.store, job.receipt
    versions = _versions(receipt, REPORTED_PACKAGES) | {"numerical code": coverage.numerical_code}
    overview = _overview(job, coverage, versions)
    current = {store.output / file for name in receipt.upstream for file in Receipt.load(store, name).files}
    tables = sorted(file.relative_to(store.results) for file in current if file.suffix == ".csv")
    contents = "".join(f"{table.as_posix()}\n" for table in tables if len(table.parts) > 1)
    page = render(overview, store.figures, current)
    texts = page, coverage.resolved_config, json.dumps(versions, indent=2) + "\n", contents
    for path, text in zip(job.outputs, texts, strict=True):
        write_text(path, text)
    receipt.messages += overview.closing_lines(current)


def check_results(job: Running, coverage: Coverage) -> None:
    receipts = [Receipt.load(job.store, f"{scenario.name}.summary") for scenario in coverage.scenarios]
    errors = [error for receipt in receipts for error in receipt.errors]
    if errors:
        raise InputError("\nerror: ".join(errors))


_REPORT_FILES = ("report.html", "config.resolved.yaml", "versions.json", CONTENTS)
#: These two come last, and cover every scenario that has results.
REPORT = Step(write_report, lambda s: "report", tuple(f"results/{name}" for name in _REPORT_FILES))
VERDICT = Step(check_results, lambda s: "verdict", ())
RULES = [
    *("read_dataset", "run_block", "check_theory", "summarize_simulation", "summarize_cohort"),
    *(step.function.__name__ for step in [*SCENARIO_STEPS, *STUDY_STEPS, REPORT, VERDICT]),
]


def _report(job: Running, scenario: Scenario) -> ScenarioReport:
    if any(curve.function for curve in scenario.curves) and not job.receipt.read:
        _curves_at_cells(job, scenario)
    with quick_imports():
        return scenario.kind.report(scenario, job.store.results)


def _overview(job: Running, coverage: Coverage, versions: dict[str, str] | None = None) -> Overview:
    with quick_imports():
        from pclda.report.page.overview import Overview

    claims = json.loads(job.store.theory(coverage.theory).read_bytes()) if coverage.theory else []
    about = coverage.seed, coverage.title, coverage.waiting
    return Overview(job.store.results, coverage.scenarios, claims, versions or {}, *about)


def _versions(receipt: Receipt, packages: tuple[str, ...]) -> dict[str, str]:
    """Return the versions of these packages, and of all that the jobs before this one used."""
    versions = {"pclda": __version__} | {name: version(name) for name in packages} | receipt.versions
    return versions | ({"processor": "; ".join(receipt.processors)} if receipt.processors else {})


def _write_records(path: Path, records: list[dict[str, Any]]) -> None:
    from pclda.report.tables.output import write_records

    write_records(path, records)
