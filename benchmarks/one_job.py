"""Run the first cell of study.yaml in one process, so that Snakemake's fixed costs hide nothing."""

from pathlib import Path

from pclda.pipeline.plan import Plan
from pclda.pipeline.study import Study
from pclda.study.block import run_block

plan = Plan(Study(Path("study.yaml")))
run_block(plan.block(next(iter(plan.resources))).experiment, 1, plan.study.config.replicates).save(Path("block.npz"))
