# This file reads the config, and defines what all the rules share.

import sys
from pathlib import Path

ROOT = Path(str(workflow.current_basedir)).parents[1]
sys.path.insert(0, str(ROOT / "src"))

from pclda.errors import without_traceback
from pclda.pipeline.startup import quick_imports
from pclda.pipeline.warm_start import WarmProcess

# It starts first, so that its imports and ours run side by side.
warm = WarmProcess(ROOT / "workflow/scripts/job.py", workflow.is_main_process and not workflow.output_settings.dryrun)

with quick_imports(), without_traceback():
    from pclda.pipeline.snakemake_glue import StudyWorkflow

    study = StudyWorkflow(workflow, config, ROOT, warm)

# These folders are in the study's `output`.
RESULTS, FIGURES = study.store.results, study.store.figures
CACHE, RECEIPTS, LOGS = study.store.cache, study.store.receipts, study.store.logs

# PROGRAM is `python workflow/scripts/job.py`, and CONFIG is the config file with any values of --config.
# They are functions, since Snakemake would take braces in a plain value for wildcards. They take `input`, because
# Snakemake then keeps no record of them. Recording would import pandas, and the receipts already have what matters.
PROGRAM = lambda wildcards, input: study.program
CONFIG = lambda wildcards, input: study.config_arguments


def arguments(job_name):
    """Return a parameter with the words that tell job.py which job to run. It takes `input` for the same reason."""
    return lambda wildcards, input: study.arguments(job_name.format(**wildcards))


def stale(job_name):
    """Return an input that makes Snakemake run a job again if its result is out of date.

    Snakemake compares dates, but pclda compares content: a job's receipt has digests of its settings, code and files.
    The input is a file that was just written, so it is newer than any output. For a job whose receipt is still true,
    the file is marked as ancient, and Snakemake ignores its date.
    """

    def clock(wildcards):
        return study.clock if study.is_stale(job_name.format(**wildcards)) else ancient(study.clock)

    return clock


wildcard_constraints:
    scenario=r"[\w-]+",
    name=r"[\w-]+",
    key=r"[\w-]+",
