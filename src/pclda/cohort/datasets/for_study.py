"""Read a data set for a study, with all the checks that a study makes."""

from dataclasses import replace

import numpy as np

from pclda.cohort.datasets import second_cohort
from pclda.cohort.datasets.copies import find_copies, join_copies
from pclda.cohort.datasets.definition import Definition, refusing
from pclda.cohort.datasets.depth import check_depth
from pclda.cohort.datasets.description import Description, as_cohort
from pclda.cohort.datasets.load import genes_to_keep, load, read
from pclda.cohort.datasets.overlap import check_overlap
from pclda.cohort.datasets.patients import check_patients
from pclda.cohort.datasets.transforms import transform
from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading.dataset import Dataset
from pclda.cohort.splits.splitter import Cohort
from pclda.errors import abridge

Chain = list[DatasetEntry]


def read_for_study(
    name: str, chain: Chain, test_name: str | None = None, test_chain: Chain | None = None
) -> tuple[Cohort, Description]:
    """Return the numbers and the names of a data set, followed by those of its test cohort if it has one."""
    with refusing(name) as questions:
        training = Definition(name, chain, questions)
        testing = None if test_chain is None else Definition(str(test_name), test_chain, questions)
        raw, train, test = _read_training(training, testing)
        data, flags = _add_test_cohort(raw, train, test, training, testing) if testing and test else (train, [])
    return as_cohort(data, len(flags)), Description.of(data, len(flags), flags)


def read_for_fit(name: str, chain: Chain, test_name: str | None = None, test_chain: Chain | None = None) -> Dataset:
    """Return the training samples exactly as a study has them. Of a test cohort, only the genes' names are used."""
    with refusing(name) as questions:
        training = Definition(name, chain, questions)
        data = _read_training(training, Definition(str(test_name), test_chain, questions) if test_chain else None)[1]
        second_cohort.refuse_repeated_genes(filter(None, map(data.repeated_genes.get, data.genes)), training)
        return data


def describe_unused(name: str, chain: Chain) -> Description:
    """Describe a data set that no scenario uses. It may be only a base, so a study's checks are not made."""
    with refusing(name) as questions:
        return Description.of(load(chain, Definition(name, chain, questions).questions_at(0)))


def _read_training(training: Definition, testing: Definition | None) -> tuple[Dataset, Dataset, Dataset | None]:
    """Return the training samples before and after their transform, and the test samples before theirs."""
    raw, test = read(training.chain, training.questions_at(0)), None
    check_depth(raw, training)
    empty = [(raw.ignore_names or raw.samples)[i] for i in np.flatnonzero(np.isnan(raw.X).all(axis=1))]
    if empty:
        training.require(0, f"there is no value at all for {abridge(empty)}.", {"ignore": empty})
    if testing:
        test = read(testing.chain, testing.questions_at(0), raw.genes)
        raw, test = second_cohort.on_shared_genes(raw, test, training, testing)
    # Genes are chosen first, so that a transform within samples sees the same genes in both cohorts.
    kept, notes = genes_to_keep(raw, training.chain)
    if notes:
        raw, test = raw.take_genes(kept).with_notes(*notes), test and test.take_genes(kept)
    gaps = np.count_nonzero(np.isnan(raw.X))
    if gaps:
        raw = raw.with_notes(f"missing values ({gaps:,} in all) take their gene's mean in the training samples")
    return raw, _transform_and_group(raw, training), test


def _transform_and_group(raw: Dataset, definition: Definition) -> Dataset:
    """Transform the data set, put copies of a sample into one group, and ask about other signs of a shared patient."""
    data = transform(raw, definition.chain)
    data = join_copies(data, sorted({*find_copies(raw.X, raw.X), *([] if data is raw else find_copies(data.X, raw.X))}))
    is_independent = any(entry.independent for entry in definition.chain)
    question = None if is_independent else check_patients(data, definition.chain[0].groups)
    if question:
        definition.ask(0, *question)
    return data


def _add_test_cohort(
    raw: Dataset, train: Dataset, raw_test: Dataset, training: Definition, testing: Definition
) -> tuple[Dataset, list[str]]:
    """Return the training and the test samples together, and the flags of the test samples."""
    second_cohort.check_class_order(train, raw_test, training, testing)
    second_cohort.check_gaps(raw_test, testing)
    second_cohort.check_transform(raw_test, training, testing)
    check_depth(raw_test, testing)
    test = _transform_and_group(raw_test, testing)
    flags = second_cohort.flag_test_samples(train, test)
    both = second_cohort.stack(train, test, testing.name)
    is_transformed = train.X is not raw.X or test.X is not raw_test.X
    as_read = np.vstack([raw.X, raw_test.X]) if is_transformed else both.X
    with_stated_groups = replace(both, groups=second_cohort.stack_groups(raw, raw_test))
    check_overlap(with_stated_groups, len(train.X), as_read, training, testing)
    return both, flags
