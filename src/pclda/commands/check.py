"""`pclda check` finds every fault of a study that can be found without running it, and prints the study's size."""

from pathlib import Path

from pclda.cohort.check import check_datasets
from pclda.pipeline.plan import Plan
from pclda.pipeline.study import Study
from pclda.pipeline.trial_run import check_presentation, try_methods, try_scenarios
from pclda.wording import counted


def check(path: Path) -> None:
    study = Study(path)
    plan = Plan(study)
    try_scenarios(study, study.scenarios)
    used = {name for scenario in study.scenarios.values() for name in scenario.entry.methods}
    try_methods(study, [v for name in study.config.methods if name not in used for v in study.parts.methods[name]])
    for name in study.scenarios:
        check_presentation(study, name)
    for description in check_datasets(study.scenarios.values(), study.parts):
        print(description)
    width = max(map(len, [*study.scenarios, "scenario"]))
    print(f"{'scenario':{width}}  {'cells':>6}  {'replicates':>10}  {'jobs':>6}  {'memory a job':>12}")
    for name, scenario in study.scenarios.items():
        keys = plan.scenarios[name].blocks
        memory = max(plan.resources[key].memory_mb for key in keys)
        size = f"{len(scenario.cells):6,}  {scenario.replicates:10,}  {len(keys):6,}  {memory:9,} MB"
        print(f"{name:{width}}  {size}{'  (on request)' if scenario.entry.on_request else ''}")
    cells = sum(len(scenario.cells) for scenario in study.scenarios.values())
    print(
        f"{path} is valid: {counted(cells, 'cells')} in {counted(len(plan.resources), 'jobs')} of replicates, "
        f"each needing up to about {max(job.memory_mb for job in plan.resources.values()):,} MB of memory. "
        f"Output goes to {study.output}/"
    )
