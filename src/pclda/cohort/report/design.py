"""The sentences on real data sets, and on how they were split."""

from collections.abc import Iterator
from typing import Any

from pclda.cohort.datasets.catalogue import PUBLIC
from pclda.cohort.splits.folds import Folds
from pclda.cohort.splits.random_split import RandomSplit
from pclda.cohort.splits.trial import Resampling
from pclda.report.page.prose import alternatives, listing, sentence, times
from pclda.report.scenario_report import ScenarioReport
from pclda.report.text import Text, spans

_TRANSFORMS = {
    "normal_scores": "each sample's values were replaced by their normal scores",
    "log2": "the values were replaced by their logarithms to base 2",
    "log2p1": "each value x was replaced by log₂(x + 1)",
    "log_cpm": "the counts were replaced by log₂(counts per million + 1)",
}
_MISSING = {
    "impute": "any missing values were filled in from the training samples alone",
    "drop_genes": "any feature with a missing value was left out",
}
_STANDARDIZED = {
    "train": "Each feature was standardized by its mean and standard deviation in the training samples",
    "all": "Each feature was standardized over all the samples, before they were split",
    "none": "The features were not standardized",
}
_MOST_CLASSES = 6


def dataset_sentences(report: ScenarioReport) -> Iterator[Text]:
    rows = {row["dataset"]: row for row in report.cell_records}
    described = [_dataset(report, name, row) for name, row in rows.items()]
    yield sentence("We used the data set" + "s" * (len(rows) > 1) + " ", listing(described))
    steps: dict[str, list[str]] = {}
    for name, chain in report.datasets.items():
        if done := ", and ".join(dict.fromkeys(step for entry in chain for step in _preparation(entry))):
            steps.setdefault(done, []).append(name)
    yield from (
        sentence("In the data set" + "s" * (len(names) > 1) + " ", listing(names), f", {done}")
        for done, names in steps.items()
    )
    sources = [cell.source for cell in report.scenario.cells if isinstance(cell.source, Resampling)]
    yield sentence(_splitting(report, sources))
    yield sentence(_STANDARDIZED[sources[0].standardize])
    for cell in filter(report.unlike_training, report.every_cell):
        test, training = report.test_cohort(cell), report.cell_records[cell]["dataset"]
        yield f"In {test}, {report.unlike_training(cell)} samples were unlike those of {training}, and were tested too."


def _dataset(report: ScenarioReport, name: str, row: dict[str, Any]) -> str:
    public = PUBLIC.get(report.datasets[name][0].get("base", ""))
    # The genes that a cell keeps depend on its test cohort.
    features = alternatives(f"{int(other['p']):,}" for other in report.cell_records if other["dataset"] == name)
    facts = [public.credit if public else "", f"{features} features", _samples(report, row["cell"], is_external=False)]
    if row["positive_class"]:
        facts.append(f"positive class “{row['positive_class']}”")
    return f"{name} ({', '.join(filter(None, facts))})"


def _samples(report: ScenarioReport, cell: int, is_external: bool) -> str:
    counts = report.class_counts(cell, is_external)
    if len(counts) > _MOST_CLASSES:
        return f"{counts.total():,} samples of {len(counts)} classes"
    *others, last = (f"{count:,} “{name}”" for name, count in sorted(counts.items()))
    return f"{', '.join(others)} and {last} samples" if others else f"{last} samples"


def _preparation(entry: dict[str, Any]) -> Iterator[str]:
    for column, values in entry.get("where", {}).items():
        yield f"only the samples whose {column} is {alternatives(values)} were used"
    if "groups" in entry:
        yield f"samples with the same {entry['groups']} were kept on one side of every split"
    if entry.get("missing") in _MISSING:
        yield _MISSING[entry["missing"]]
    if "min_count" in entry:
        yield f"features that reach {entry['min_count']:g} in fewer than a tenth of the samples were left out"
    if entry.get("transform") in _TRANSFORMS:
        yield _TRANSFORMS[entry["transform"]]


def _splitting(report: ScenarioReport, sources: list[Resampling]) -> Text:
    splitters, often = [source.splitter for source in sources], times(report.scenario.replicates)
    if folds := [splitter.folds for splitter in splitters if isinstance(splitter, Folds)]:
        # With more folds than the largest class has samples, there is nothing to stratify.
        is_stratified = all(count <= max(report.class_counts(cell).values()) for cell, count in enumerate(folds))
        kind = "stratified folds" if is_stratified else "folds"
        return (
            f"A cross-validation with {alternatives(folds)} {kind} was run {often}, with the same folds for all methods"
        )
    if shares := [f"{100 * one.train_share:g}%" for one in splitters if isinstance(one, RandomSplit)]:
        return (
            f"The samples were split at random {often}, with {alternatives(shares)} of each class for training and "
            "the rest for testing, and all methods had the same splits"
        )
    if not splitters[0].external:
        return f"The samples were split {often}: {alternatives(one.describe() for one in splitters)}"
    cohorts = [f"{report.test_cohort(cell)} ({_samples(report, cell, is_external=True)})" for cell in report.every_cell]
    return spans("Each method was fitted once, to the whole data set, and tested on ", listing(dict.fromkeys(cohorts)))
