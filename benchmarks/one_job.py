"""The replicates of study.yaml's first block in one process, without Snakemake's fixed costs to hide behind."""

from pathlib import Path

from pclda.pipeline.plan import Plan
from pclda.pipeline.study import Study
from pclda.study.block import run_block

plan = Plan(Study(Path("study.yaml")))
run_block(plan.block(next(iter(plan.resources))).experiment, 1, plan.study.config.replicates).save(Path("block.npz"))
