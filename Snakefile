# The pclda study: config → replicates → summaries → figures, tables and report.
#
# config/config.yaml             what is run
# workflow/rules/                one file a stage
# src/pclda/engine/methods.py    each method, and the file of src/pclda/linear/ with its formula
# src/pclda/engine/simulated.py  each metric, and the model of src/pclda/model/ that it is taken from

import sys
from pathlib import Path

ROOT = Path(workflow.basedir)
sys.path.insert(0, str(ROOT / "src"))

from pclda.study.workflow import Study

study = Study(workflow, default_config=ROOT / "config" / "config.yaml")
store = study.store


wildcard_constraints:
    scenario=r"[\w-]+",
    key=r"[\w-]+",


rule all:
    input:
        study.finished,


include: "workflow/rules/replicates.smk"
include: "workflow/rules/summaries.smk"
include: "workflow/rules/report.smk"


onsuccess:
    study.announce_results()


onerror:
    study.announce_failure()
