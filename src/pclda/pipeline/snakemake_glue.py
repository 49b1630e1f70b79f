"""This module connects the Snakefile to the study. No other module reads Snakemake's `workflow` object."""

import atexit
import os
import re
import socket
import sys
from functools import cached_property
from pathlib import Path
from typing import Any

from pclda.config.portable import store_config
from pclda.errors import InputError, without_traceback
from pclda.files import digest, write_text
from pclda.pipeline.console import Console
from pclda.pipeline.job import Job
from pclda.pipeline.plan import Plan
from pclda.pipeline.run import Request, Run
from pclda.pipeline.startup import CONFIG_KEY, RUN_VARIABLE
from pclda.pipeline.study import Study, read_overrides
from pclda.pipeline.warm_start import WarmProcess

_DEFAULT_RATE_LIMIT = (100, 1)  # jobs, seconds


class StudyWorkflow:
    """This class answers the questions of the rules.

    Snakemake reads a Snakefile before it knows the targets. So the run begins only when a rule first asks for an input.
    """

    def __init__(self, workflow: Any, config: dict[str, Any], root: Path, warm: WarmProcess) -> None:
        self._workflow, self._warm = workflow, warm
        if workflow.storage_settings.default_storage_provider:
            raise InputError(
                "pclda cannot use a default storage provider, because its jobs read and write the output folder "
                "directly. Leave out --default-storage-provider, and set `output` to a folder that all jobs can reach"
            )
        uses_conda = any(method.name == "CONDA" for method in workflow.deployment_settings.deployment_method)
        conda_file = root / "workflow" / "envs" / "jobs.yaml" if uses_conda else None
        path, overrides = _config_and_overrides(workflow, config)
        path = path or _shortest(root / "config" / "config.yaml")
        self.plan = Plan(Study(path, read_overrides(overrides)), conda_file)
        self.store, self.scenarios = self.plan.store, list(self.plan.scenarios)
        files = [str(file) for job in self.plan.jobs.values() if job.scenario for file in job.outputs]
        self.console = Console(lambda: self._run, warm.stop, targets=[*self.scenarios, "all", *files])
        if workflow.modifier.is_main_snakefile() and not workflow.output_settings.verbose:
            self.console.attach(lists_jobs=workflow.output_settings.printshellcmds)
        script = _shortest(root / "workflow" / "scripts" / "job.py")
        self.program = ["python" if uses_conda else sys.executable, str(script)]
        self.config_arguments = [str(path), *(["--set", *overrides] if overrides else [])]
        self.config_arguments += ["--conda", str(conda_file)] if conda_file else []
        #: See `stale` in common.smk. A dry run writes this file too, so it stands outside the output folder.
        self.clock = f".snakemake/pclda/clock-{digest(str(self.store.output.resolve()))[:8]}"

    def name_targets(self, rules: Any) -> None:
        """Learn what the target rules are called. A module's `use rule` may have renamed them."""
        self._rules = rules

    def is_stale(self, job: str) -> bool:
        if not self._workflow.is_main_process:  # A cluster's node runs its one job in any case.
            return False
        with without_traceback():
            return self._run.is_stale(job)

    def arguments(self, job: str) -> list[str]:
        return self._job(job).arguments

    def upstream_files(self, job: str, ending: str = "") -> list[Path]:
        """Return the outputs of the jobs before this one, if their names have this ending."""
        files = (file for name in self._job(job).upstream for file in self.plan.jobs[name].outputs)
        return [file for file in files if file.name.endswith(ending)]

    def blocks(self, scenario: str) -> list[Path]:
        return list(map(self.store.block, self.plan.scenarios[scenario].blocks))

    def descriptions(self, scenario: str) -> list[Path]:
        return list(map(self.store.description, self.plan.scenarios[scenario].datasets))

    def tables(self, scenario: str) -> list[Path]:
        """Return the CSV files that summarize a scenario."""
        return list(self._job(f"{scenario}.summary").outputs)

    def summarized_by(self, rule: str) -> str:
        """Return a regular expression for the scenarios that this rule summarizes."""
        names = [name for name in self.scenarios if self.plan.jobs[f"{name}.summary"].rule == rule]
        return "|".join(map(re.escape, names)) or "(?!)"

    def _job(self, name: str) -> Job:
        self.is_stale(name)  # This begins the run, which plans the report's jobs. It also refuses an unknown name.
        return self.plan.jobs[name]

    @cached_property
    def _run(self) -> Run:
        if self._workflow.touch:
            raise InputError(
                "--touch cannot mark results as current, because pclda judges them by their content and not by their "
                "dates. Run without it: only what an edit has changed is computed again"
            )
        if Path(self._rules.write_report.output.page) != self.store.results / "report.html":
            raise InputError("pclda cannot follow a module's `prefix`; set `output` in its config")
        run = Run(self.plan, self._request())
        atexit.register(self._end, run)
        write_text(Path(self.clock), run.name)
        if run.request.runs_jobs:
            os.environ[RUN_VARIABLE] = f"{socket.gethostname()} {os.getpid()} {run.name}"
            self.console.expects_hooks = not self._workflow.execution_settings.no_hooks
            self._use_warm_process(run)
            self._lift_default_rate_limit()
        return run

    def _request(self) -> Request:
        workflow, asked = self._workflow, self._workflow.dag_settings
        # `getattr` would not do, since a scenario may be called `has`, which is a method of `rules`.
        scenario_of = {self._rules.__getattr__(name).rule.name: name for name in self.scenarios}
        forced = {*asked.forcerun, *(asked.targets if asked.forcetargets else ())}
        named = {scenario_of[target] for target in {*asked.targets, *forced} if target in scenario_of}
        owners = {file.absolute(): job.scenario for job in self.plan.jobs.values() for file in job.outputs}
        named.update(filter(None, (owners.get(Path(target).absolute()) for target in asked.targets)))
        cores = workflow.resource_settings.cores
        return Request(
            "run" if workflow.executor_plugin else _action_without_jobs(sys.argv[1:]),
            is_dry_run=workflow.output_settings.dryrun or bool(workflow.executor_plugin and workflow.dryrun),
            named=named,
            forced={scenario_of[target] for target in forced if target in scenario_of},
            # Without a target, Snakemake runs the default target beside those of --forcerun.
            is_whole_study=not asked.targets or self._rules.all.rule.name in asked.targets or not named,
            cores=cores if isinstance(cores, int) else 1,
        )

    def _use_warm_process(self, run: Run) -> None:
        asked = self._workflow.dag_settings
        due = {"run_block", "write_report"} if asked.forceall or asked.forcerun else run.due_rules()
        if not due or self.plan.conda_file:
            return self._warm.stop()
        computes_here = due & {"run_block", "check_theory"} and self._workflow.local_exec
        kinds = ["computing", "reporting"] if computes_here else ["reporting"]
        self._warm.serve(self.config_arguments, run.name, self.store.logs, kinds)

    def _lift_default_rate_limit(self) -> None:
        """Remove Snakemake's default limit on jobs per second from a local run. A cluster keeps its limit.

        Under a limit, each finished job adds a timer that looks at all waiting jobs once a second, until the end. That
        work grows with the square of the number of jobs, and no flag turns it off.
        """
        scheduling = self._workflow.scheduling_settings
        limit = scheduling.max_jobs_per_timespan
        if self._workflow.local_exec and limit and (limit.max_jobs, limit.timespan) == _DEFAULT_RATE_LIMIT:
            scheduling.max_jobs_per_timespan = None

    def _end(self, run: Run) -> None:
        self._warm.stop()
        self.console.close()
        run.close()


def _action_without_jobs(words: list[str]) -> Any:
    """Return the action of a command line that runs no job. Snakemake does not tell it to a Snakefile."""
    options = {word.partition("=")[0] for word in words if word.startswith("--") and word != "--"}
    # Snakemake accepts the beginning of an option, and has already refused one that could mean two options.
    if any("--delete-all-output".startswith(option) for option in options):
        return "delete"
    return "report" if options & {"--report", "--reporter"} else "inspect"


def _config_and_overrides(workflow: Any, config: dict[str, Any]) -> tuple[Path | None, list[str]]:
    """Return the study's file, or None for the default study, and the KEY=VALUE words that override its keys."""
    if not workflow.modifier.is_main_snakefile():  # A module's `config` either names a study or is one.
        if "scenarios" in config:
            return store_config(config), []
        values = {key: str(value) for key, value in config.items()}
    else:
        # We take the values as they were typed, since Snakemake reads 1.10 as a number.
        typed = dict(word.partition("=")[::2] for word in workflow.config_settings.config_args or [])
        given = workflow.config_settings.config
        values = {key: str(value) if typed.get(key, "'")[:1] in "'\"" else typed[key] for key, value in given.items()}
        # The Snakefile has no `configfile:`, with which Snakemake would merge the user's study into the default one.
        files = workflow.overwrite_configfiles
        if len(files) > 1:
            raise InputError("give one --configfile, and any target before it: configs are not merged")
        if files:
            values[CONFIG_KEY] = str(files[0])
    path = values.pop(CONFIG_KEY, None)
    return _shortest(Path(path)) if path else None, [f"{key}={value}" for key, value in values.items()]


def _shortest(path: Path) -> Path:
    """Return the path from the working folder, if it is inside that folder."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
