"""A data set as a study takes it: read, checked, and with its copies kept together."""

from dataclasses import replace

import numpy as np

from pclda.cohort.datasets import external
from pclda.cohort.datasets.checks import check_empty_samples, check_scale, with_checked_groups
from pclda.cohort.datasets.definition import Definition, refusing
from pclda.cohort.datasets.description import Description, as_cohort
from pclda.cohort.datasets.load import filter_genes, genes_to_keep, read, transform
from pclda.cohort.datasets.overlap import check_overlap
from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading.dataset import Dataset
from pclda.cohort.splits.splitter import Cohort

Chain = list[DatasetEntry]


def read_for_study(
    name: str, chain: Chain, test_name: str | None = None, test_chain: Chain | None = None
) -> tuple[Cohort, Description]:
    """The numbers and the names of a data set, with those of any cohort to test it on. It raises a `Refusal`."""
    with refusing(name) as doubts:
        training = Definition(name, chain, doubts)
        testing = None if test_chain is None else Definition(str(test_name), test_chain, doubts)
        raw, train, test = _read_training(training, testing)
        data, flags = (train, []) if testing is None or test is None else _add(raw, train, test, training, testing)
    return as_cohort(data, len(flags)), Description.of(data, len(flags), flags)


def read_for_fit(name: str, chain: Chain, test_name: str | None = None, test_chain: Chain | None = None) -> Dataset:
    """The training samples exactly as `read_for_study` has them. A test cohort serves only for its genes' names."""
    with refusing(name) as doubts:
        testing = None if test_chain is None else Definition(str(test_name), test_chain, doubts)
        return _read_training(Definition(name, chain, doubts), testing)[1]


def describe_unused(name: str, chain: Chain) -> Description:
    """Of a data set that no scenario uses. It may be a mere base, so it meets none of a study's refusals."""
    with refusing(name):
        return Description.of(transform(filter_genes(read(chain), chain), chain))


def _read_training(training: Definition, testing: Definition | None) -> tuple[Dataset, Dataset, Dataset | None]:
    """The training samples before and after their transform, and the test samples before theirs, on the same genes."""
    raw, test = read(training.chain, doubts=training.doubts_at(0)), None
    check_scale(raw, training)
    check_empty_samples(raw, training)
    if testing:
        raw, test = external.on_shared_genes(raw, read(testing.chain, True, testing.doubts_at(0)), testing.name)
    # Genes are chosen first, so that a transform within samples sees the same ones in both cohorts.
    kept, notes = genes_to_keep(raw, training.chain)
    if notes:
        raw, test = raw.take_genes(kept).noting(*notes), test and test.take_genes(kept)
    if gaps := np.count_nonzero(np.isnan(raw.X)):
        raw = raw.noting(f"missing values ({gaps:,} in all) take their gene's mean in the rows that are trained on")
    return raw, with_checked_groups(transform(raw, training.chain), raw.X, training), test


def _add(
    raw: Dataset, train: Dataset, raw_test: Dataset, training: Definition, testing: Definition
) -> tuple[Dataset, list[str]]:
    """The training and the test samples together, and the flags of the latter."""
    external.check_class_order(train, raw_test, training, testing)
    external.check_gaps(raw_test, testing)
    external.check_test_scale(raw_test, training, testing)
    test = with_checked_groups(transform(raw_test, testing.chain), raw_test.X, testing)
    flags = external.flag_test_samples(train, test)
    both = external.stack(train, test, testing.name)
    is_transformed = train.X is not raw.X or test.X is not raw_test.X
    as_read = np.vstack([raw.X, raw_test.X]) if is_transformed else both.X
    check_overlap(replace(both, groups=external.stack_groups(raw, raw_test)), len(train.X), as_read, training, testing)
    return both, flags
