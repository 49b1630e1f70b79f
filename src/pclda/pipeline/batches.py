"""Which methods of a scenario run together in one job, and what such a job costs."""

from dataclasses import dataclass, replace
from typing import Any

from pclda.cohort.splits.trial import Resampling
from pclda.config.checks import why_not_reduced
from pclda.pipeline.cost import Cost, dimension, simulation_cost, split_cost
from pclda.pipeline.fingerprint import fingerprint
from pclda.pipeline.study import Study
from pclda.study.contracts import LineStyle, Method, Metric, Need, Variant
from pclda.study.sampling.simulation import Simulation
from pclda.study.scenario import Cell, Scenario


@dataclass(frozen=True)
class Batch:
    """Competitors that run in one job, by their places in the outline.

    Those that only need a decomposition share it. Any other method has jobs of its own, so that it cannot disturb
    the rest, and a change to it recomputes only itself.
    """

    competitors: tuple[int, ...]
    variants: tuple[Variant, ...]
    metrics: dict[str, Metric]
    key: str  # of the variants and the metrics
    is_spectral: bool
    #: Not empty if it runs code from outside pclda.
    environment: list[Any]

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(variant.name for variant in self.variants))


def batches_of(outline: Scenario) -> list[Batch]:
    members: dict[str | None, list[int]] = {}
    for at, competitor in sorted(enumerate(outline.competitors), key=lambda pair: pair[1].title):
        variant = competitor.variant
        is_spectral = Need.FEATURES not in variant.method.needs_for(variant.params)
        members.setdefault(None if is_spectral else variant.name, []).append(at)
    # How a part looks is left out, so that a new label recomputes nothing.
    metrics = {
        name: replace(m, label="", label_is_math=False, better=None, unit="plain")
        for name, m in outline.metrics.items()
    }
    batches = []
    for name, places in members.items():
        given = [outline.competitors[at].variant for at in places]
        variants = tuple(replace(variant, method=replace(variant.method, look=LineStyle())) for variant in given)
        parts: list[Method | Metric] = [*(variant.method for variant in variants), *metrics.values()]
        environment = [part.environment() for part in parts if part.environment]
        key = fingerprint([variants, metrics])
        batches.append(Batch(tuple(places), variants, metrics, key, name is None, environment))
    return batches


def job_cost(settings: Study, outline: Scenario, cell: Cell, batch: Batch) -> Cost:
    """Raises an InputError past the study's `max_memory_gb`."""
    source, fits = cell.source, 1 if batch.is_spectral else len(batch.variants)
    if isinstance(source, Simulation):
        draws_test_rows = bool(batch.environment) or Need.GAUSSIAN_FACTORS not in cell.offers
        cost = simulation_cost(source, cell.hidden_dimension, fits, batch.is_spectral, draws_test_rows)
        job, key = f"a job at n = {source.n:,}, p = {dimension(source):,}", "model"
    else:
        assert isinstance(source, Resampling)
        names = filter(None, [cell.columns["dataset"], source.splitter.external])
        cost = split_cost([settings.parts.datasets[name] for name in names], fits * source.splitter.fits)
        job, key = f"a job on {cell.columns['dataset']}", "datasets"
    limit = settings.config.max_memory_gb
    if cost.memory <= limit * 1e9:
        return cost
    cause = f"{job} needs about {cost.memory / 1e9:,.1f} GB, and max_memory_gb is {limit:g}"
    if isinstance(source, Simulation) and source.sampler == "full":
        cause += "; `sampler: reduced` has a cost that does not depend on p"
        if obstacle := why_not_reduced(outline, settings.drafts[outline.name]):
            cause += f", but {obstacle}"
    raise settings.document.error(("scenarios", outline.name, key), cause)
