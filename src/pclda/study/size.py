"""`pclda check`: everything that can be known of a study without running it."""

from pathlib import Path

from pclda.data.prepare import announcement, describe, load
from pclda.study.checks import check_estimator
from pclda.study.config import Settings
from pclda.study.plan import Plan


def check_and_size(path: Path) -> None:
    plan = Plan(Settings(path))
    for name, method in plan.settings.methods.items():
        if "estimator" in method:
            check_estimator(plan.settings, name)
    for name, dataset in plan.settings.datasets.items():
        if "table" in dataset:
            print(announcement(name, describe(load(dataset | {"name": name}))))
    width = max(map(len, [*plan.cells, "scenario"]))
    print(f"{'scenario':{width}}  {'cells':>6}  {'replicates':>10}  {'jobs':>6}  {'memory a job':>12}")
    for name, cells in plan.cells.items():
        keys = plan.block_keys(name)
        memory = max(plan.blocks[key].cost.memory_mb for key in keys)
        note = "  (on request)" if plan.config.scenarios[name].on_request else ""
        print(f"{name:{width}}  {len(cells):6,}  {plan.replicates(name):10,}  {len(keys):6,}  {memory:9,} MB{note}")
    cells_in_all, memory = (sum(map(len, plan.cells.values())), max(b.cost.memory_mb for b in plan.blocks.values()))
    print(
        f"{path} is valid: {cells_in_all:,} cells in {len(plan.blocks):,} jobs, "
        f"each needing up to about {memory:,} MB of memory. Output goes to {plan.settings.output}/"
    )
