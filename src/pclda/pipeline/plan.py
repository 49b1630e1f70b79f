"""The jobs of a study. Each has a key, a digest of all that it is told, and shared work is planned once."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from pclda.cohort.entry import DatasetEntry
from pclda.cohort.splits.trial import Resampling
from pclda.files import file_digest
from pclda.pipeline import tasks
from pclda.pipeline.batches import Batch, batches_of, job_cost
from pclda.pipeline.cost import R_MB, SNAKEMAKE_MB, Cost
from pclda.pipeline.fingerprint import FileDigests, fingerprint
from pclda.pipeline.job import Job, Task
from pclda.pipeline.plugins import plugins_of
from pclda.pipeline.store import Store
from pclda.pipeline.study import Study
from pclda.report.brief import Brief, StudyBrief, brief_of
from pclda.study.plugins.watch import version
from pclda.study.replicate import Experiment
from pclda.study.sampling.simulation import Simulation
from pclda.study.scenario import Cell, Scenario

MAX_JOBS = 50_000

#: The parts of this package that each kind of job runs.
_COMMON = (
    "errors.py",
    "files.py",
    "pipeline/tasks.py",
    "cohort/datasets/description.py",
    "cohort/splits",
    "linear",
    "models",
    "study",
)
_READING = (*_COMMON, "cohort", "spreadsheet", "fields.py")
_LIBRARY = ("cohort", "estimators", "theory")  # which users' code may call
_SUMMARIES = (*_READING, "results", "theory")
_PRESENTATION = (*_SUMMARIES, "report", "__init__.py")


@dataclass
class ScenarioJobs:
    """The keys of a scenario's data sets and blocks, and the names of the jobs that follow them."""

    datasets: list[str] = field(default_factory=list)
    blocks: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)


class Plan:
    """`jobs` by name. Those that span scenarios wait for `add_report`.

    With `conda_file` the jobs run in the environment that it describes, and otherwise in this one.
    """

    def __init__(self, settings: Study, conda_file: Path | None = None) -> None:
        self.study, self.store, self.conda_file = settings, Store(settings.output), conda_file
        self._environment = file_digest(conda_file) if conda_file else None
        self._digests, self.brief = cache(FileDigests.of), cache(self._brief)
        self.plugins = plugins_of(settings)
        self.jobs: dict[str, Job] = {}
        self.costs: dict[str, Cost] = {}
        self.scenarios = {name: self._plan_scenario(outline) for name, outline in settings.outlines.items()}
        seed, code = settings.config.seed, self._digests(*_COMMON, "results/claims", "theory")
        self.theory = key = self._key(seed, code)
        self._add(Job(f"theory-{key}", tasks.CheckTheory(key, seed), key, code, [self.store.theory(key)], "the theory"))

    def block(self, key: str) -> tasks.RunBlock:
        task = self.jobs[f"block-{key}"].task
        assert isinstance(task, tasks.RunBlock)
        return task

    def block_seconds(self, key: str) -> int:
        return math.ceil(self.costs[key].seconds * self._block_length(key))

    def block_minutes(self, key: str) -> int:
        return self.costs[key].minutes(self._block_length(key))

    def block_memory_mb(self, key: str) -> int:
        """What to ask of a cluster."""
        uses_r = any(self.plugins[name].is_r for name in self.jobs[f"block-{key}"].plugins)
        # R has its own copy of the data.
        return self.costs[key].memory_mb * (1 + uses_r) + SNAKEMAKE_MB + R_MB * uses_r

    def dataset(self, name: str, test_name: str | None = None) -> tasks.ReadDataset:
        """The task that reads a data set. Its name is no part of its key, and neither is its files' folder."""
        known = self.study.parts.datasets
        chains = [known[name], *([known[test_name]] if test_name else [])]
        files = [file for chain in chains for file in (chain[0].table, chain[0].samples) if file]
        sources = self._digests(*_READING, *files)
        told = [[_without_folders(entry) for entry in chain] for chain in chains], test_name
        key = self._key(told, sources, ["pandas", "openpyxl" if files else "rdata"])
        task = tasks.ReadDataset(key, name, known[name], test_name, known[test_name] if test_name else None)
        outputs = [self.store.dataset(key), self.store.description(key)]
        arguments = ["--dataset", name, *(["--test", test_name] if test_name else [])]
        self._add(Job(f"dataset-{key}", task, key, sources, outputs, f"data set {name}", arguments))
        return task

    def study_brief(self, scenarios: list[str]) -> StudyBrief:
        config = self.study.config
        briefs = list(map(self.brief, config.scenarios))
        return StudyBrief(config.title, config.seed, briefs, scenarios, self.study.resolved())

    def add_report(self, scenarios: list[str], with_theory: bool, wanted: str = "verdict") -> list[str]:
        """Plan the jobs that span these scenarios, as far as the `wanted` one, and return their names."""
        results, theory = self.store.results, self.theory if with_theory else None
        briefs, added = {name: self.brief(name) for name in scenarios}, list[str]()

        def add(job: str, task: Any, covered: list[str], files: Iterable[str], upstream: Iterable[str] = ()) -> None:
            before = [*(f"{name}.summary" for name in covered), *upstream]
            published = [path for name in covered for path in self.study.published_files(name)]
            self._add_step(job, task, [results / file for file in files], covered, before, published)
            added.append(job)

        def only(names: list[str]) -> StudyBrief:
            return StudyBrief(None, self.study.config.seed, [briefs[name] for name in names], names, "")

        checks = [f"theory-{theory}"] if theory else []
        for table in dict.fromkeys(brief.joint_table for brief in briefs.values() if brief.joint_table):
            parts = [name for name in scenarios if briefs[name].joint_table == table]
            add(f"{table}.joint", tasks.JoinTables(only(parts)), parts, [f"{table}.md", f"{table}.tex"])
        if parts := [name for name in scenarios if briefs[name].published]:
            add("published", tasks.CollectPublished(only(parts)), parts, ["published.csv"])
        if (parts := [name for name in scenarios if briefs[name].claims]) or theory:
            add("claims", tasks.JudgeClaims(only(parts), theory), parts, ["claims.csv"], checks)
        if wanted in ("report", "verdict"):
            report = tasks.WriteReport(self.study_brief(scenarios), theory, self._digests(*_COMMON).key)
            steps = [step for name in scenarios for step in self.scenarios[name].steps[1:]]
            add("report", report, scenarios, report.files, [*steps, *checks, *added])
            self._add_step("verdict", tasks.CheckResults(scenarios), [], scenarios, ["report"])
        for job in {"claims", "report", "verdict"} & self.jobs.keys() if theory else ():
            self.jobs[job].arguments.append("--theory")
        return added

    def _brief(self, name: str) -> Brief:
        return brief_of(self.study, name)

    def _block_length(self, key: str) -> int:
        return self.block(key).last - self.block(key).first + 1

    def _key(self, told: Any, sources: FileDigests, packages: Iterable[str] = ()) -> str:
        versions = self._environment or [version(name) for name in (*tasks.ALWAYS_USED, *packages)]
        return fingerprint([told, sources.key, versions])

    def _add(self, job: Job) -> None:
        self.jobs.setdefault(job.name, job)

    def _add_step(
        self,
        name: str,
        task: Task,
        outputs: list[Path],
        scenarios: list[str],
        upstream: list[str],
        files: Iterable[str | Path] = (),
    ) -> None:
        """A job that makes files for a reader. `files` are the user's that it reads."""
        is_summary = isinstance(task, tasks.SummarizeSimulation)
        sources = self._digests(*(_SUMMARIES if is_summary else _PRESENTATION), *files)
        key = self._key(
            task,
            sources,
            ["pandas"] if is_summary else [*tasks.WriteReport.packages, "jinja2", "latex2mathml", "pylatexenc"],
        )
        owner, _, step = name.rpartition(".")
        title = f"{task.rule} for {owner}" if owner else task.rule
        arguments = ["--scenario", *scenarios] if scenarios else []
        scenario = owner if owner and step != "joint" else None
        self._add(Job(name, task, key, sources, outputs, title, arguments, upstream, scenario))

    def _plan_scenario(self, outline: Scenario) -> ScenarioJobs:
        name, batches, planned = outline.name, batches_of(outline), ScenarioJobs()
        if name in tasks.RULES:
            raise self.study.document.error(("scenarios", name), "a rule has this name; give the scenario another")
        blocks: dict[str, list[tuple[tuple[int, ...], list[str]]]] = {cell.id: [] for cell in outline.cells}
        datasets: dict[str, str] = {}
        retry: list[list[str]] = [[] for _ in outline.competitors]
        models = {fingerprint(draft.source): draft.model for draft in self.study.drafts[name] if self.plugins}
        for cell in outline.cells:
            if isinstance(cell.source, Resampling):
                datasets[cell.id] = self.dataset(cell.columns["dataset"], cell.source.splitter.external).key
            model = models[fingerprint(cell.source)] if models else None
            for batch in batches:
                keys = self._plan_blocks(outline, cell, batch, model, datasets.get(cell.id))
                blocks[cell.id].append((batch.competitors, keys))
                planned.blocks += keys
                for competitor in batch.competitors if batch.environment else ():
                    retry[competitor] += [f"block-{key}" for key in keys]
        planned.datasets = list(dict.fromkeys(datasets.values()))

        kind = tasks.SummarizeCohort if outline.is_real else tasks.SummarizeSimulation
        summarize = kind(outline, blocks, datasets, retry, self.study.replay_arguments(name))
        upstream = [*(f"dataset-{key}" for key in planned.datasets), *(f"block-{key}" for key in planned.blocks)]
        tables = [self.store.results / name / f"{table}.csv" for table in kind.tables]
        self._add_step(f"{name}.summary", summarize, tables, [name], upstream)
        planned.steps = [f"{name}.summary", *self._plan_presentation(name)]
        return planned

    def _plan_presentation(self, name: str) -> list[str]:
        """The names of the jobs that read a scenario's summaries."""
        brief, folder, figure = self.brief(name), self.store.results / name, self.store.figures / name
        texts = [folder / file for file in ("table.md", "table.tex", "design.tex")]
        steps: dict[str, tuple[Task, list[Path]]] = {
            "figure": (tasks.DrawScenario(brief), [figure.with_suffix(".png"), figure.with_suffix(".pdf"), *texts])
        }
        if "svg" in (brief.plot.formats or []):
            steps["svg"] = tasks.DrawSvg(brief), [figure.with_suffix(".svg")]
        if brief.plot.rates:
            steps["slopes"] = tasks.FitSlopes(brief), [folder / "slopes.csv"]
        if brief.published:
            steps["published"] = tasks.ComparePublished(brief), [folder / "published.csv"]
        files = [*map(Path, filter(None, [brief.plot.style])), *self.study.published_files(name)]
        for step, (task, outputs) in steps.items():
            self._add_step(f"{name}.{step}", task, outputs, [name], [f"{name}.summary"], files)
        return [f"{name}.{step}" for step in steps]

    def _plan_blocks(
        self, outline: Scenario, cell: Cell, batch: Batch, model: str | None, dataset: str | None
    ) -> list[str]:
        cost, total, source = job_cost(self.study, outline, cell, batch), outline.replicates, cell.source
        if len(self.jobs) + total / cost.block_size > MAX_JOBS:
            cause = f"{total:,} replicates, at {cost.block_size} a job, pass the limit of {MAX_JOBS:,} jobs"
            raise self.study.document.error(("scenarios", outline.name), cause)
        environment = batch.environment
        if isinstance(source, Simulation) and not source.model.is_built_in:
            environment = [*environment, source.model.environment()]
        parts = [f"model {model}", *(f"method {m}" for m in batch.methods), *(f"metric {m}" for m in batch.metrics)]
        plugins = {part: self.plugins[part].code for part in parts if part in self.plugins}
        sources = self._digests(*_COMMON, *(_LIBRARY if environment else ()))
        experiment = Experiment(self.study.config.seed, source, batch.variants, batch.metrics)
        stem = self._key([experiment.seed, source, batch.key, dataset, environment], sources)
        alone = [] if batch.is_spectral else batch.methods
        label = ", ".join([outline.name, *(f"{key} = {value}" for key, value in cell.position.items()), *alone])
        place = ["--cell", *(f"{key}={value}" for key, value in cell.position.items())] if cell.position else []
        which = ["--scenario", outline.name, *place, "--methods", *batch.methods, "--replicates"]
        keys, upstream = [], [f"dataset-{dataset}"] if dataset else []
        for first in range(1, total + 1, cost.block_size):
            last = min(first + cost.block_size - 1, total)
            key, title = f"{stem}-{first}-{last}", f"{label}: replicates {first}–{last}"
            task, outputs = tasks.RunBlock(key, experiment, first, last, dataset), [self.store.block(key)]
            arguments = [*which, str(first), str(last)]
            self._add(Job(f"block-{key}", task, key, sources, outputs, title, arguments, upstream, plugins=plugins))
            self.costs[key] = cost
            keys.append(key)
        return keys


def _without_folders(entry: DatasetEntry) -> dict[str, Any]:
    keys = entry.model_dump(exclude_defaults=True)
    return keys | {key: Path(keys[key]).name for key in ("table", "samples") if key in keys}
