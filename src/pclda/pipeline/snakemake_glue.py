"""The study as the Snakefile sees it. All that pclda reads of Snakemake's `workflow` is here."""

import atexit
import os
import re
import socket
import subprocess
import sys
from functools import cached_property
from pathlib import Path
from typing import Any

from pclda.config.portable import store_config
from pclda.errors import InputError, without_traceback
from pclda.files import digest, write_text
from pclda.pipeline import warm
from pclda.pipeline.console import Console
from pclda.pipeline.plan import Plan
from pclda.pipeline.run import Request, Run
from pclda.pipeline.startup import CONFIG_KEY, RUN_VARIABLE
from pclda.pipeline.study import Study, read_overrides

_DEFAULT_RATE_LIMIT = (100, 1)  # jobs, seconds


class StudyWorkflow:
    """A Snakefile is read before its targets are known, so the run begins when a rule's input is first asked for."""

    def __init__(self, workflow: Any, config: dict[str, Any], root: Path) -> None:
        self._workflow, self._warm = workflow, list[subprocess.Popen]()
        uses_conda = any(method.name == "CONDA" for method in workflow.deployment_settings.deployment_method)
        conda_file = root / "workflow" / "envs" / "jobs.yaml" if uses_conda else None
        path, overrides = _config_and_overrides(workflow, config)
        path = path or _shortest(root / "config" / "config.yaml")
        self.plan = Plan(Study(path, read_overrides(overrides)), conda_file)
        self.store, self.scenarios = self.plan.store, list(self.plan.scenarios)
        self.console = Console(lambda: self._run, self._stop_jobs)
        if workflow.modifier.is_main_snakefile() and not workflow.output_settings.verbose:
            self.console.attach(lists_jobs=workflow.output_settings.printshellcmds)
        script = _shortest(root / "workflow" / "scripts" / "job.py")
        self.program = ["python" if uses_conda else sys.executable, str(script)]
        self.config_arguments = [str(path), *(["--set", *overrides] if overrides else [])]
        self.config_arguments += ["--conda", str(conda_file)] if conda_file else []
        #: See `stale` in common.smk. A dry run writes it too, so it stands outside the output folder.
        self.clock = f".snakemake/pclda/clock-{digest(str(self.store.output.resolve()))[:8]}"
        # Otherwise glibc returns each replicate's arrays to the system, and faults them in again for the next.
        os.environ.setdefault("MALLOC_TOP_PAD_", str(2**26))

    def name_targets(self, rules: Any) -> None:
        """Learn what the target rules are called, which a module's `use rule` may have changed."""
        self._rules = rules

    def is_stale(self, job: str) -> bool:
        if not self._workflow.is_main_process:  # on a cluster's node, where the one job is run in any case
            return False
        with without_traceback():
            return self._run.is_stale(job)

    def arguments(self, job: str) -> list[str]:
        return self._job(job).arguments

    def upstream_files(self, job: str, ending: str = "") -> list[Path]:
        """The outputs of the jobs before this one whose names end so."""
        files = (file for name in self._job(job).upstream for file in self.plan.jobs[name].outputs)
        return [file for file in files if file.name.endswith(ending)]

    def blocks(self, scenario: str) -> list[Path]:
        return list(map(self.store.block, self.plan.scenarios[scenario].blocks))

    def descriptions(self, scenario: str) -> list[Path]:
        return list(map(self.store.description, self.plan.scenarios[scenario].datasets))

    def tables(self, scenario: str) -> list[Path]:
        """The CSV files that summarize it."""
        return list(self._job(f"{scenario}.summary").outputs)

    def summarized_by(self, rule: str) -> str:
        """Return a regular expression for the scenarios that this rule summarizes."""
        names = [name for name in self.scenarios if self.plan.jobs[f"{name}.summary"].rule == rule]
        return "|".join(map(re.escape, names)) or "(?!)"

    def _job(self, name: str) -> Any:
        self.is_stale(name)  # which plans the report's jobs, and refuses a name that is no job's
        return self.plan.jobs[name]

    @cached_property
    def _run(self) -> Run:
        request = self._request()
        if Path(self._rules.write_report.output.page) != self.store.results / "report.html":
            raise InputError("pclda cannot follow a module's `prefix`; set `output` in its config")
        run = Run(self.plan, request)
        atexit.register(self._end, run)
        write_text(Path(self.clock), run.name)
        if request.mode == "run":
            os.environ[RUN_VARIABLE] = f"{socket.gethostname()} {os.getpid()} {run.name}"
            self.console.expects_hooks = not self._workflow.execution_settings.no_hooks
            self._warm_up(run)
            self._lift_default_rate_limit()
        return run

    def _request(self) -> Request:
        workflow, asked = self._workflow, self._workflow.dag_settings
        mode: Any = "run" if workflow.executor_plugin and not workflow.dryrun else "look"
        # Snakemake tells a Snakefile neither of these.
        options = {word.partition("=")[0] for word in sys.argv[1:]}
        if "--delete-all-output" in options and not options & {"-n", "--dry-run", "--dryrun"}:
            mode = "delete"
        elif "--report" in options and mode != "run":
            mode = "report"

        # Not by `getattr`, since a scenario may be called `has`.
        scenario_of = {self._rules.__getattr__(name).rule.name: name for name in self.scenarios}
        forced = {*asked.forcerun, *(asked.targets if asked.forcetargets else ())}
        named = {scenario_of[target] for target in {*asked.targets, *forced} if target in scenario_of}
        owners = {file.absolute(): job.scenario for job in self.plan.jobs.values() for file in job.outputs}
        files = {owners.get(Path(target).absolute()) for target in asked.targets}
        named |= {scenario for scenario in files if scenario}
        # Without a target, Snakemake runs the default one beside those of --forcerun.
        is_whole_study = not asked.targets or self._rules.all.rule.name in asked.targets or not named
        redone = {scenario_of[target] for target in forced if target in scenario_of}
        cores = workflow.resource_settings.cores
        return Request(mode, named, redone, is_whole_study, cores if isinstance(cores, int) else 1)

    def _warm_up(self, run: Run) -> None:
        """Now, so that their imports overlap with Snakemake's own start."""
        asked = self._workflow.dag_settings
        due = {"run_block", "write_report"} if asked.forceall or asked.forcerun else run.due_rules()
        kinds = ["computing"] if due & {"run_block", "check_theory"} and self._workflow.local_exec else []
        # macOS's own libraries do not survive a fork.
        if due and sys.platform == "linux" and not self.plan.conda_file:
            kinds.append("reporting")
            self._warm.append(warm.start(self.program, self.config_arguments, run.name, self.store.logs, kinds))

    def _lift_default_rate_limit(self) -> None:
        """Under a limit, each finished job adds a timer that looks at all waiting jobs once a second, to the end.

        That work grows with the square of the jobs, and no flag turns it off. A cluster keeps its limit.
        """
        scheduling = self._workflow.scheduling_settings
        limit = scheduling.max_jobs_per_timespan
        if self._workflow.local_exec and limit and (limit.max_jobs, limit.timespan) == _DEFAULT_RATE_LIMIT:
            scheduling.max_jobs_per_timespan = None

    def _stop_jobs(self) -> None:
        while self._warm:
            self._warm.pop().communicate()

    def _end(self, run: Run) -> None:
        self._stop_jobs()
        self.console.close()
        run.close()


def _config_and_overrides(workflow: Any, config: dict[str, Any]) -> tuple[Path | None, list[str]]:
    """The study's file, unless it is the default one, and the KEY=VALUE words that override its keys."""
    if not workflow.modifier.is_main_snakefile():  # a module, whose `config` names a study or is one
        if "scenarios" in config:
            return store_config(config), []
        values = {key: str(value) for key, value in config.items()}
    else:
        # As they were typed, since Snakemake makes 1.10 a number. Its `configfile:` would merge two studies.
        typed = dict(word.partition("=")[::2] for word in workflow.config_settings.config_args or [])
        given = workflow.config_settings.config
        values = {key: str(value) if typed.get(key, "'")[:1] in "'\"" else typed[key] for key, value in given.items()}
        if len(files := workflow.overwrite_configfiles) > 1:
            raise InputError("give one --configfile, and any target before it: configs are not merged")
        if files:
            values[CONFIG_KEY] = str(files[0])
    path = values.pop(CONFIG_KEY, None)
    return _shortest(Path(path)) if path else None, [f"{key}={value}" for key, value in values.items()]


def _shortest(path: Path) -> Path:
    """From the working folder, if it is inside that."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
