"""Everything that reaches into Snakemake beyond what a Snakefile is offered. It is written against version 9.27."""

import logging
import os
from pathlib import Path
from typing import Any

from pclda.config.settings import Settings
from pclda.errors import InputError, without_traceback
from pclda.pipeline.console import Console
from pclda.pipeline.run import Run

#: How `pclda run` names its config. Snakemake would read a `--configfile` itself, and stumble over 2026-02-30.
CONFIG_VARIABLE = "PCLDA_CONFIG"


def attach(workflow: Any, default_config: Path, conda_file: Path) -> tuple[Run, Console]:
    with without_traceback():
        # Snakemake's `configfile:` would merge a user's study into the default one.
        *others, path = workflow.overwrite_configfiles or [os.environ.get(CONFIG_VARIABLE) or default_config]
        if others:
            raise InputError("give one --configfile, and any target before it: configs are not merged")
        uses_conda = any(method.name == "CONDA" for method in workflow.deployment_settings.deployment_method)
        run = Run(Settings(Path(path), _overrides(workflow.config_settings)), conda_file if uses_conda else None)
    console, build_dag = Console(run), workflow._build_dag

    def begin_and_build_dag() -> None:
        """A Snakefile cannot see its targets, nor say that a file which exists is out of date. Here we can."""
        writes = workflow.executor_plugin is not None and not workflow.dryrun
        with without_traceback():
            due = run.begin(set(workflow.dag_settings.targets), writes)
        workflow.dag.forcefiles.update(map(str, due))
        if writes and not workflow.output_settings.verbose:
            for handler in logging.getLogger("snakemake.logging").handlers:
                if handler.name == "DefaultStreamHandler":
                    handler.filters.insert(0, console)
        build_dag()

    if workflow.is_main_process:
        workflow._build_dag = begin_and_build_dag
    # Otherwise glibc returns each replicate's arrays to the system, and faults them in again for the next.
    os.environ.setdefault("MALLOC_TOP_PAD_", str(2**26))
    return run, console


def _overrides(config_settings: Any) -> dict[str, Any]:
    """The values of `--config`. Snakemake makes 1.10 a number, so the output folder is taken as it was typed."""
    values = dict(config_settings.config)
    for key, _, text in (argument.partition("=") for argument in config_settings.config_args or []):
        if key == "output" and text and text[0] not in "'\"":
            values[key] = text
    return values
