"""`pclda check`: everything that can be known of a study without running it."""

from pathlib import Path

from pclda.cohort.datasets.for_study import describe_unused
from pclda.cohort.entry import DatasetEntry
from pclda.cohort.splits.trial import Resampling
from pclda.config.rehearsal import rehearse, rehearse_methods
from pclda.errors import InputError
from pclda.pipeline.plan import Plan
from pclda.pipeline.run import check_presentation
from pclda.pipeline.study import Study
from pclda.wording import counted


def check(path: Path) -> None:
    settings = Study(path)
    plan = Plan(settings)
    rehearse_methods(settings, settings.config.methods)
    rehearse(settings, settings.outlines)
    for name in settings.outlines:
        check_presentation(plan, name)
    _read_datasets(plan)
    width = max(map(len, [*plan.scenarios, "scenario"]))
    print(f"{'scenario':{width}}  {'cells':>6}  {'replicates':>10}  {'jobs':>6}  {'memory a job':>12}")
    for name, outline in settings.outlines.items():
        keys = plan.scenarios[name].blocks
        memory = max(map(plan.block_memory_mb, keys))
        note = "  (on request)" if settings.config.scenarios[name].on_request else ""
        print(
            f"{name:{width}}  {len(outline.cells):6,}  {outline.replicates:10,}  {len(keys):6,}  {memory:9,} MB{note}"
        )
    cells = sum(len(outline.cells) for outline in settings.outlines.values())
    print(
        f"{path} is valid: {counted(cells, 'cells')} in {counted(len(plan.costs), 'jobs')} of replicates, "
        f"each needing up to about {max(map(plan.block_memory_mb, plan.costs)):,} MB of memory. "
        f"Output goes to {settings.output}/"
    )


def _read_datasets(plan: Plan) -> None:
    """As a run would: read each one, alone or with its test cohort, and split it."""
    settings = plan.study
    uses: dict[tuple[str, str | None], list[tuple[str, Resampling]]] = {}
    for outline in settings.outlines.values():
        for cell in outline.cells:
            if isinstance(cell.source, Resampling):
                pair = cell.columns["dataset"], cell.source.splitter.external
                uses.setdefault(pair, []).append((outline.name, cell.source))
    used = {name for pair in uses for name in pair}
    uses |= {(name, None): [] for name in settings.config.datasets if name not in used}
    for (name, test_name), sources in uses.items():
        if test_name is None and _is_sure_to_work(settings.parts.datasets[name]):
            continue
        if not sources:
            print(describe_unused(name, settings.parts.datasets[name]).announcement(name))
            continue
        cohort, description = plan.dataset(name, test_name).read()
        print(description.announcement(name))
        for scenario, source in sources:
            try:
                source.splits(settings.config.seed, 1, cohort)
            except InputError as error:
                raise settings.document.error(("scenarios", scenario), f"{name}: {error}") from None


def _is_sure_to_work(chain: list[DatasetEntry]) -> bool:
    """A public data set, as it is or as normal scores, is not worth a download."""
    harmless = [{}, {"transform": "normal_scores"}]
    return all(entry.model_dump(exclude_defaults=True, exclude={"base"}) in harmless for entry in chain)
