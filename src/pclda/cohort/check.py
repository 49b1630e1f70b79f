"""Read and split each data set for `pclda check`, as a run would."""

from collections.abc import Iterable, Iterator

from pclda.cohort.cells import CohortCell, cells_of
from pclda.cohort.chains import chain_of
from pclda.cohort.datasets.for_study import describe_unused
from pclda.cohort.entry import DatasetEntry
from pclda.errors import InputError
from pclda.study.parts import Parts
from pclda.study.scenario import Scenario


def check_datasets(scenarios: Iterable[Scenario], parts: Parts) -> Iterator[str]:
    """Yield a description of each data set, or raise an InputError."""
    uses: dict[tuple[str, str | None], list[tuple[Scenario, CohortCell]]] = {}
    for scenario in scenarios:
        for cell in cells_of(scenario):
            uses.setdefault((cell.stored_data.name, cell.stored_data.test_name), []).append((scenario, cell))
    for (name, test_name), cells in uses.items():
        data = cells[0][1].stored_data
        if test_name is None and _is_sure_to_work(data.chain):
            continue
        cohort, description = data.read()
        yield description.announcement(name)
        for scenario, cell in cells:
            try:
                cell.source.splits(scenario.seed, 1, cohort)
            except InputError as error:
                raise parts.file.error(("scenarios", scenario.name), f"{name}: {error}") from None
    used = {name for pair in uses for name in pair}
    for name in parts.config.datasets:
        chain = chain_of(name, parts)
        if name not in used and not _is_sure_to_work(chain):
            yield describe_unused(name, chain).announcement(name)


def _is_sure_to_work(chain: list[DatasetEntry]) -> bool:
    """Return whether this is a public data set, as it is or as normal scores. That is not worth a download."""
    harmless = [{}, {"transform": "normal_scores"}]
    return all(entry.model_dump(exclude_defaults=True, exclude={"base"}) in harmless for entry in chain)
