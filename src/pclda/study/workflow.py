"""The study as the Snakefile sees it: the inputs, arguments and resources of each rule."""

import json
import math
import os
import re
import shlex
import sys
from pathlib import Path
from typing import Any

from snakemake.logging import logger

from pclda.errors import InputError, without_traceback
from pclda.files import read_json
from pclda.study import step_plans, steps
from pclda.study.checks import check_estimator
from pclda.study.config import Settings
from pclda.study.fingerprint import PACKAGE
from pclda.study.plan import Plan
from pclda.study.store import Store

# Four lines a job that would bury the progress, and that no setting of `quiet` removes.
_SCHEDULER_CHATTER = re.compile(r"(Select jobs to execute|Execute \d+ jobs)\.\.\.|Finished jobid: .*")


class Study:
    def __init__(self, workflow: Any, default_config: Path) -> None:
        self._workflow = workflow
        with without_traceback():
            # Snakemake's `configfile:` would merge a user's study into the default one.
            *others, path = workflow.overwrite_configfiles or [default_config]
            if others:
                raise InputError("give one --configfile, and any target before it: configs are not merged")
            self.plan = Plan(Settings(Path(path), dict(workflow.config_settings.config)))
        self.store = Store(self.plan.settings.output)
        self.scenarios = list(self.plan.cells)
        #: Jobs run in the environment that runs Snakemake; -P keeps the working folder off their import path.
        self.environment, self.job = sys.prefix, shlex.join([sys.executable, "-P", "-m", "pclda.job"])
        if PACKAGE.parent.name == "src":  # and they run this checkout's code, whichever copy is installed
            paths = [str(PACKAGE.parent), os.environ.get("PYTHONPATH")]
            os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        # Otherwise glibc returns each replicate's arrays to the system, and faults them in again for the next.
        os.environ.setdefault("MALLOC_TOP_PAD_", str(2**26))
        self._theory = step_plans.theory_plan(self.plan)
        self._reported: list[Path] | None = None
        logger.addFilter(lambda record: not _SCHEDULER_CHATTER.fullmatch(str(record.msg)))

    def block_spec(self, wildcards: Any) -> str:
        return json.dumps(self.plan.blocks[wildcards.key].spec)

    def block_data(self, wildcards: Any) -> list[Path]:
        key = self.plan.blocks[wildcards.key].spec["design"].get("dataset")
        return [self.store.dataset(key)] if key else []

    def block_seconds(self, wildcards: Any) -> int:
        block = self.plan.blocks[wildcards.key]
        return math.ceil(block.cost.seconds * block.replicates)

    def block_memory_mb(self, wildcards: Any, attempt: int) -> int:
        return self.plan.blocks[wildcards.key].cost.memory_mb * 2 ** (attempt - 1)

    def block_minutes(self, wildcards: Any, attempt: int) -> int:
        block = self.plan.blocks[wildcards.key]
        return block.cost.minutes(block.replicates) * 4 ** (attempt - 1)

    def dataset_spec(self, wildcards: Any) -> str:
        return json.dumps(self.plan.datasets[wildcards.key])

    def theory_spec(self, wildcards: Any) -> str:
        return json.dumps(self._theory)

    def blocks(self, wildcards: Any) -> list[Path]:
        """All that a scenario's summary reads."""
        self._prepare()
        return self._stored_work(wildcards.scenario)

    def reported(self, wildcards: Any) -> list[Path]:
        """All that the report reads."""
        return self._prepare()

    def finished(self, wildcards: Any) -> list[Path]:
        """What every target asks for. Naming each receipt makes Snakemake notice one that was withdrawn."""
        return [*self._prepare(), self.store.receipt("report")]

    def announce_results(self) -> None:
        if steps.is_current(self.store, "report"):
            print(*read_json(self.store.closing)["lines"], sep="\n", file=sys.stderr)
            page = self.store.results / "report.html"
            print(f"Results are in {self.store.results}, figures in {self.store.figures}; open {page}", file=sys.stderr)

    def announce_failure(self) -> None:
        print(
            f"The study did not finish, so files in {self.store.results} may be out of date. See the error above. "
            "Finished jobs are kept: once the cause is mended, the same command goes on from them.",
            file=sys.stderr,
        )

    def _stored_work(self, name: str) -> list[Path]:
        descriptions = map(self.store.dataset_description, self.plan.dataset_keys(name))
        return [*descriptions, *map(self.store.block, self.plan.block_keys(name))]

    def _prepare(self) -> list[Path]:
        """Lock the output and schedule the steps, once, when Snakemake first asks: it knows the targets by then."""
        if self._reported is None:
            self._reported = []
            if self._workflow.is_main_process:
                with without_traceback():
                    self._reported = self._schedule(set(self._workflow.dag_settings.targets))
        return self._reported

    def _schedule(self, targets: set[str]) -> list[Path]:
        config, store = self.plan.config, self.store
        is_default = "all" in targets or not targets & set(self.scenarios)
        wanted = targets | {name for name, s in config.scenarios.items() if is_default and not s.on_request}
        stored = {name for name in self.scenarios if all(map(Path.exists, self._stored_work(name)))}
        # The report takes in what is asked for, and whatever else has all its replicates already.
        names = [name for name in self.scenarios if name in wanted | stored]
        for method in dict.fromkeys(m for name in names if name not in stored for m in config.scenarios[name].methods):
            if "estimator" in self.plan.settings.methods[method]:
                check_estimator(self.plan.settings, method)
        store.lock()
        store.remove_partial_files()
        for name in self.scenarios:
            steps.schedule(store, f"{name}.summary", step_plans.summary_plan(self.plan, name))
            steps.schedule(store, f"{name}.figure", step_plans.presentation_plan(self.plan, name))
        theory = store.theory(self._theory["key"])
        with_theory = config.check_theory and (is_default or theory.exists())
        steps.schedule(store, "report", step_plans.report_plan(self.plan, names, with_theory))
        receipts = [store.receipt(f"{name}.{step}") for name in names for step in ("summary", "figure")]
        return receipts + ([theory] if with_theory else [])
