"""What the summary, figure and report steps are told. Whatever should rerun a step is in its plan."""

from dataclasses import asdict
from typing import Any

import yaml

from pclda.files import digest
from pclda.study.fingerprint import NUMERICAL_CODE, Fingerprint, version
from pclda.study.grid import fixed_values
from pclda.study.plan import Plan

_PACKAGES = ("pclda", "pandas", "matplotlib", "scikit-learn", "snakemake")


def theory_plan(plan: Plan) -> dict[str, Any]:
    code = Fingerprint.of([*NUMERICAL_CODE, "claims", "theory.py"])
    return {"seed": plan.config.seed, "sources": code.sources, "key": digest([plan.config.seed, code.key])}


def summary_plan(plan: Plan, name: str) -> dict[str, Any]:
    return asdict(Fingerprint.of(["report"])) | {
        "name": name,
        "replay": _replay_arguments(plan, name),
        "group_of": {method: at for at, group in enumerate(plan.groups[name]) for method in group.methods},
        "methods": plan.config.scenarios[name].methods,
        "cells": [
            {
                "values": cell.values,
                "position": cell.position,
                "blocks": cell.blocks,
                "data": cell.design.get("dataset"),
            }
            for cell in plan.cells[name]
        ],
    }


def presentation_plan(plan: Plan, name: str) -> dict[str, Any]:
    scenario = plan.config.scenarios[name]
    return asdict(Fingerprint.of(["report", "theory.py"], ["matplotlib", "pandas"])) | {
        "name": name,
        "summary": digest(summary_plan(plan, name)),
        "plot": scenario.plot.model_dump(),
        "positions": [cell.position for cell in plan.cells[name]],
        "fixed": fixed_values(scenario.model) if scenario.model else {},
        "replicates": plan.replicates(name),
        "bases": {method: plan.settings.methods[method].get("base") for method in scenario.methods},
        "own_methods": list(plan.config.methods),
    }


def report_plan(plan: Plan, names: list[str], with_theory: bool) -> dict[str, Any]:
    code = Fingerprint.of(["report", "claims"], [*_PACKAGES, "jinja2"])
    versions = {name: version(name) for name in ("python", "numpy", "scipy", *_PACKAGES)}
    for name in names:
        for group in plan.groups[name]:
            versions |= group.fingerprint.versions
    return {
        "sources": code.sources,
        "packages": code.versions,
        "versions": versions | {"numerical code": Fingerprint.of(NUMERICAL_CODE).key},
        "config": resolved_config(plan),
        "scenarios": {name: presentation_plan(plan, name) for name in names},
        "replay": {name: _replay_arguments(plan, name) for name in names},
        "theory": theory_plan(plan)["key"] if with_theory else None,
    }


def resolved_config(plan: Plan) -> str:
    """The config with its defaults filled in and its paths absolute, as YAML that runs again as it is."""
    settings = plan.settings
    config = plan.config.model_dump(exclude_none=True)
    config["output"] = str(settings.output)
    for name, entry in config["methods"].items():
        entry["params"] = plan.config.methods[name].params
        entry["depends_on"] = [str(settings.input_file(file, ("methods", name))) for file in entry["depends_on"]]
        if "estimator" in entry:
            entry["estimator"] = settings.methods[name]["estimator"]
    for name, entry in config["datasets"].items():
        entry |= settings.datasets[name]["table"] if "table" in entry else {}
    for name, entry in config["scenarios"].items():
        entry["replicates"] = plan.replicates(name)
        if "loading_norm" in entry.get("model", {}):
            del entry["model"]["sigma_A"]
    for section in ("methods", "datasets", "scenarios"):
        config[section] = {name: {k: v for k, v in e.items() if v != []} for name, e in config[section].items()}
    return yaml.safe_dump(config, sort_keys=False, allow_unicode=True, default_flow_style=None)


def _replay_arguments(plan: Plan, name: str) -> list[str]:
    seed = [f"--seed={plan.config.seed}"] if "seed" in plan.settings.overrides else []
    return [str(plan.settings.path), name, *seed]
