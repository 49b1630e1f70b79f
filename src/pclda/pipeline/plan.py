"""The plan lists the jobs of a study. Work that several scenarios share is planned once.

Each job has a key, which is a digest of its settings, its input files, its code and the versions of its packages.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from pclda.config.bundle import SLIDES_TABLES
from pclda.files import file_digest
from pclda.pipeline import steps
from pclda.pipeline.fingerprint import FileDigests, Fingerprints
from pclda.pipeline.job import Job
from pclda.pipeline.plugins import plugins_of
from pclda.pipeline.store import Store
from pclda.pipeline.study import Study
from pclda.study.batches import Batch, Cost, batches_of
from pclda.study.plugins.watch import version
from pclda.study.replicate import Experiment
from pclda.study.scenario import Cell, Scenario, StoredData

MAX_JOBS = 50_000
#: On a cluster's node a job also has two Snakemake processes. An R method has R, with packages such as glmnet.
_SNAKEMAKE_MB, _R_MB = 350, 400

# The parts of this package that each kind of job runs. An edit of any other part does not make that job run again.
_FITTING = (
    *("errors.py", "files.py", "pipeline/steps.py", "linear", "models", "study"),
    *("cohort/cells.py", "cohort/datasets/description.py", "cohort/splits"),
)
_LIBRARY = ("cohort", "estimators", "theory")  # which the user's code may call
_READING = (*_FITTING, "cohort", "spreadsheet", "fields.py")
_SUMMARIES = (*_READING, "simulation", "results", "theory", "wording.py")
_PRESENTATION = (*_SUMMARIES, "config", "report", "__init__.py")
_PRESENTATION_PACKAGES = (*steps.REPORTED_PACKAGES, "jinja2", "latex2mathml", "pylatexenc")
_TABLES_OF_EVERY_SCENARIO = ("summary", "replicates", "differences", "failures", "warnings")


@dataclass
class ScenarioJobs:
    """The keys of a scenario's data sets and blocks, and the names of the jobs that follow them."""

    datasets: list[str] = field(default_factory=list)
    blocks: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Resources:
    """The estimated time of a block, and the limits to ask of a cluster for it."""

    seconds: float
    minutes_limit: int
    memory_mb: int


class Plan:
    """`jobs` has every job by its name. The jobs that cover several scenarios are added by `add_report`.

    With a `conda_file`, the jobs run in the environment that it describes. Otherwise they run in this one.
    """

    def __init__(self, study: Study, conda_file: Path | None = None) -> None:
        self.study, self.store, self.conda_file = study, Store(study.output), conda_file
        self._environment = file_digest(conda_file) if conda_file else None
        self._fingerprints = Fingerprints()
        self._digests = cache(self._fingerprints.of_files)
        self.plugins = plugins_of(study)
        self.jobs: dict[str, Job] = {}
        #: For each block, by its key.
        self.resources: dict[str, Resources] = {}
        self.scenarios = {name: self._plan_scenario(scenario) for name, scenario in study.scenarios.items()}
        sources = self._digests(*_FITTING, "results/claims", "theory")
        self.theory = key = self._key(study.config.seed, sources)
        task = partial(steps.check_theory, seed=study.config.seed)
        self._add(Job(f"theory-{key}", "check_theory", task, key, sources, [self.store.theory(key)], "the theory"))

    def block(self, key: str) -> steps.BlockOfReplicates:
        return self.jobs[f"block-{key}"].task.keywords["replicates"]

    def add_report(self, names: list[str], with_theory: bool, last: str = "verdict") -> list[str]:
        """Plan the jobs that cover these scenarios, up to the job `last`. Return those that write files."""
        config, scenarios = self.study.config, [self.study.scenarios[name] for name in names]
        theory, added = self.theory if with_theory else None, []
        for step in steps.STUDY_STEPS:
            judges_theory = with_theory and step.function is steps.judge_claims
            members: dict[str, list[Scenario]] = {"claims": []} if judges_theory else {}
            for scenario in filter(step.job_for, scenarios):
                members.setdefault(step.job_for(scenario), []).append(scenario)
            for name, covered in members.items():
                coverage = steps.Coverage(covered, config.seed, theory if judges_theory else None)
                self._add_study_step(step, name, coverage, [f"{one.name}.summary" for one in covered])
                added.append(name)
        if last not in ("report", "verdict"):
            return added
        waiting = tuple(scenario for name, scenario in self.study.scenarios.items() if name not in names)
        about_study = config.title, waiting, self.study.resolved(), self._digests(*_FITTING).key
        coverage = steps.Coverage(scenarios, config.seed, theory, *about_study)
        everything = [*(job for name in names for job in self.scenarios[name].steps), *added]
        self._add_study_step(steps.REPORT, "report", coverage, everything)
        self._add_study_step(steps.VERDICT, "verdict", steps.Coverage(scenarios, config.seed, theory), ["report"])
        return [*added, "report"]

    def _add_study_step(self, step: steps.Step, name: str, coverage: steps.Coverage, upstream: list[str]) -> None:
        checks = [f"theory-{coverage.theory}"] if coverage.theory else []
        self._add_step(step, name, coverage.scenarios, [*upstream, *checks], coverage=coverage)
        self.jobs[name].arguments.extend(["--theory"] if checks else [])

    def _key(self, settings: Any, sources: FileDigests, packages: Iterable[str] = ()) -> str:
        versions = self._environment or [version(name) for name in (*steps.ALWAYS_USED, *packages)]
        return self._fingerprints.of([settings, sources.key, versions])

    def _add(self, job: Job) -> None:
        self.jobs.setdefault(job.name, job)

    def _plan_scenario(self, scenario: Scenario) -> ScenarioJobs:
        planned, block_keys, data_keys = ScenarioJobs(), {}, {}
        titles = [competitor.title for competitor in scenario.competitors]
        batches: list[Batch] = []
        for cell, before in zip(scenario.cells, [None, *scenario.cells], strict=False):
            # Only formulas make the parameters differ. They are compared as text, since 1 is not 1.0 to a user's class.
            if before is None or _parameters(cell) != _parameters(before):
                batches = batches_of(cell.variants, titles, scenario.metrics)
            if cell.stored_data:
                data_keys[cell.id] = self._plan_data(cell.stored_data)
            block_keys[cell.id] = [
                (batch.competitors, self._plan_blocks(scenario, cell, batch, data_keys.get(cell.id, "")))
                for batch in batches
            ]
        planned.blocks = [key for in_cell in block_keys.values() for _, keys in in_cell for key in keys]
        planned.datasets = list(dict.fromkeys(data_keys.values()))
        planned.steps = [self._plan_summary(scenario, planned, block_keys, data_keys)]
        for step in steps.SCENARIO_STEPS:
            name = step.job_for(scenario)
            if name:
                self._add_step(step, name, [scenario], [f"{scenario.name}.summary"], scenario=scenario)
                planned.steps.append(name)
        return planned

    def _plan_data(self, data: StoredData) -> str:
        sources = self._digests(*_READING, *data.files)
        key = self._key(data.settings, sources, ["pandas", "openpyxl" if data.files else "rdata"])
        task, outputs = partial(steps.read_dataset, data=data), [self.store.dataset(key), self.store.description(key)]
        self._add(
            Job(f"dataset-{key}", "read_dataset", task, key, sources, outputs, f"data set {data.name}", data.arguments)
        )
        return key

    def _plan_blocks(self, scenario: Scenario, cell: Cell, batch: Batch, data_key: str) -> list[str]:
        cost, total = cell.cost(batch), scenario.replicates
        self._check_limits(scenario, cost)
        environment, parts = batch.environment, [f"method {name}" for name in batch.methods]
        if cell.own_model:
            environment, parts = [*environment, cell.own_model[1].environment()], [f"model {cell.own_model[0]}", *parts]
        parts += [f"metric {name}" for name in batch.metrics]
        plugins = {part: self.plugins[part].code for part in parts if part in self.plugins}
        sources = self._digests(*_FITTING, *(_LIBRARY if environment else ()))
        stem = self._key([scenario.seed, cell.source, batch.variants, batch.metrics, data_key, environment], sources)

        position = [f"{key}={value}" for key, value in cell.position.items()]
        label = [scenario.name, *(word.replace("=", " = ", 1) for word in position)]
        label += [] if batch.is_spectral else batch.methods
        words = ["--scenario", scenario.name, *(["--cell", *position] if position else []), "--methods", *batch.methods]
        experiment = Experiment(scenario.seed, cell.source, batch.variants, batch.metrics)
        uses_r, keys = any(self.plugins[part].is_r for part in plugins), []
        for first in range(1, total + 1, cost.block_size):
            last = min(first + cost.block_size - 1, total)
            key = f"{stem}-{first}-{last}"
            replicates = steps.BlockOfReplicates(experiment, first, last, cell.stored_data, data_key)
            job = Job(
                f"block-{key}",
                "run_block",
                partial(steps.run_block, replicates=replicates),
                key,
                sources,
                outputs=[self.store.block(key)],
                title=f"{', '.join(label)}: replicates {first}–{last}",
                arguments=[*words, "--replicates", str(first), str(last)],
                upstream=[f"dataset-{data_key}"] if data_key else [],
                plugins=plugins,
            )
            self._add(job)
            self.resources[key] = _resources(cost, last - first + 1, uses_r)
            keys.append(key)
        return keys

    def _check_limits(self, scenario: Scenario, cost: Cost) -> None:
        limit, place = self.study.config.max_memory_gb, ("scenarios", scenario.name)
        if cost.memory_bytes > limit * 1e9:
            cause = f"{cost.job} needs about {cost.memory_bytes / 1e9:,.1f} GB, and max_memory_gb is {limit:g}"
            raise self.study.file.error((*place, scenario.kind.key), cause + scenario.kind.how_to_save_memory(scenario))
        if len(self.jobs) + scenario.replicates / cost.block_size > MAX_JOBS:
            size = f"{scenario.replicates:,} replicates, at {cost.block_size} a job"
            raise self.study.file.error(place, f"{size}, pass the limit of {MAX_JOBS:,} jobs")

    def _plan_summary(self, scenario: Scenario, planned: ScenarioJobs, block_keys: Any, data_keys: Any) -> str:
        name, rule, sources = f"{scenario.name}.summary", scenario.kind.summary_rule, self._digests(*_SUMMARIES)
        task = partial(steps.summarize, scenario=scenario, block_keys=block_keys, data_keys=data_keys)
        # How the results are shown is no part of the key, so that editing a figure does not summarize them again.
        numbers = replace(scenario, entry=None, labels={}, curves=[])  # type: ignore[arg-type]
        key = self._key([numbers, block_keys, data_keys], sources, ["pandas"])
        tables = (*_TABLES_OF_EVERY_SCENARIO, *scenario.kind.own_tables)
        outputs = [self.store.results / scenario.name / f"{table}.csv" for table in tables]
        upstream = [*(f"dataset-{key}" for key in planned.datasets), *(f"block-{key}" for key in planned.blocks)]
        title, arguments = f"{rule} for {scenario.name}", ["--scenario", scenario.name]
        self._add(Job(name, rule, task, key, sources, outputs, title, arguments, upstream, scenario.name))
        return name

    def _add_step(
        self, step: steps.Step, name: str, covered: list[Scenario], upstream: list[str], **given: Any
    ) -> None:
        owner, rule, task = name.rpartition(".")[0], step.function.__name__, partial(step.function, **given)
        named_files = [file for scenario in covered for file in (scenario.entry.plot.style, scenario.entry.published)]
        sources = self._digests(*_PRESENTATION, *(file for file in named_files if file and file not in SLIDES_TABLES))
        key = self._key(task, sources, _PRESENTATION_PACKAGES)
        outputs = [self.store.output / output.format(owner) for output in step.outputs]
        arguments = ["--scenario", *(scenario.name for scenario in covered)] if covered else []
        title, scenario = f"{rule} for {owner}" if owner else rule, owner if "scenario" in given else None
        self._add(Job(name, rule, task, key, sources, outputs, title, arguments, upstream, scenario))


def _parameters(cell: Cell) -> str:
    return repr([variant.params for variant in cell.variants])


def _resources(cost: Cost, replicates: int, uses_r: bool) -> Resources:
    seconds = cost.seconds * replicates
    # The time limit has room for a node that is ten times slower. R keeps its own copy of the data.
    memory_mb = cost.memory_mb * (1 + uses_r) + _SNAKEMAKE_MB + _R_MB * uses_r
    return Resources(seconds, 5 + math.ceil(10 * seconds / 60), memory_mb)
