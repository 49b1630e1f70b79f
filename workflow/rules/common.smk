# Reads the config, and names what all the rules share.

import sys
from pathlib import Path

ROOT = Path(str(workflow.current_basedir)).parents[1]
sys.path.insert(0, str(ROOT / "src"))

from pclda.errors import without_traceback
from pclda.pipeline.startup import quick_imports

with quick_imports(), without_traceback():
    from pclda.pipeline.snakemake_glue import StudyWorkflow

    study = StudyWorkflow(workflow, config, ROOT)

# Under the study's `output`.
RESULTS, FIGURES = study.store.results, study.store.figures
CACHE, RECEIPTS, LOGS = study.store.cache, study.store.receipts, study.store.logs

# `python workflow/scripts/job.py`, and the config file with any values of --config.
# They are functions, since Snakemake would take braces in a plain value for wildcards. They take `input`, so that
# Snakemake keeps no record of them: a receipt has all that matters, and recording would import pandas.
PROGRAM = lambda wildcards, input: study.program
CONFIG = lambda wildcards, input: study.config_arguments


def arguments(job_name):
    """The words that tell job.py which job it is. It takes `input` for the same reason."""
    return lambda wildcards, input: study.arguments(job_name.format(**wildcards))


def stale(job_name):
    """An input that has a job redone when its receipt no longer holds.

    Snakemake goes by dates, and pclda by content: a receipt has digests of the job's settings, code and files.
    The input is a file that was just written, and is marked as ancient for a job whose receipt holds.
    """

    def clock(wildcards):
        return study.clock if study.is_stale(job_name.format(**wildcards)) else ancient(study.clock)

    return clock


wildcard_constraints:
    scenario=r"[\w-]+",
    name=r"[\w-]+",
    key=r"[\w-]+",
