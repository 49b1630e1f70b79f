"""`missing: impute` learns from a split's training rows alone."""

import numpy as np
import pytest
from cohorts import cohort, count_table, entry, genes, read_entries, with_values
from scipy.stats import norm
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import scale

import pclda
from pclda.cohort.splits.folds import Folds
from pclda.cohort.splits.random_split import RandomSplit
from pclda.cohort.splits.splitter import Cohort
from pclda.cohort.splits.trial import Resampling, SplitTrial
from pclda.errors import InputError
from pclda.study.contracts import Rows

GAPS = np.random.default_rng(0).random((30, 40)) < 0.15


@pytest.mark.parametrize("splitter", [RandomSplit(), Folds(3)])
@pytest.mark.parametrize("standardize", ["none", "train", "all"])
def test_each_split_is_filled_as_scikit_learn_fills_it(splitter, standardize):
    X = genes(cohort()).mask(GAPS).to_numpy()
    source = Resampling(splitter, standardize)
    for trial in source.trials(1, 1, source.prepare(Cohort(Rows(X, np.arange(30) % 2)))):
        trained = np.delete(np.arange(30), trial.tested)
        filled = SimpleImputer().fit(X[trained]).transform(X)
        if standardize != "none":
            basis = filled[trained] if standardize == "train" else SimpleImputer().fit_transform(X)
            filled = (filled - basis.mean(axis=0)) / basis.std(axis=0, ddof=1)
        np.testing.assert_allclose(trial.train.X, filled[trained], atol=1e-12)
        np.testing.assert_allclose(trial.test.X, filled[trial.tested], atol=1e-12)


@pytest.mark.parametrize("standardize", ["none", "train"])
def test_a_gene_that_training_lacks_or_has_constant_carries_nothing(standardize):
    X = scale(genes(cohort()).to_numpy())
    X[:20, 0], X[:20, 1], X[:7, 1] = np.nan, 0.1, np.nan
    trial = SplitTrial((), Rows(X, np.arange(30) % 2), (np.arange(20), np.arange(20, 30)), standardize, False)
    assert not trial.train.X[:, 0].any()
    assert not trial.test.X[:, 0].any()
    assert np.ptp(trial.train.X[:, 1]) == 0


@pytest.mark.parametrize("transform", ["none", "log2p1", "log_cpm", "normal_scores"])
def test_a_transform_uses_the_values_that_a_sample_has(work, transform):
    X = genes(count_table()).mask(GAPS)
    expected = {
        "none": X,
        "log2p1": np.log2(X + 1),
        "log_cpm": np.log2(X.div(X.sum(axis=1), axis=0) * 1e6 + 1),
        "normal_scores": norm.ppf((X.rank(axis=1) - 0.5).div(X.count(axis=1), axis=0)),
    }[transform]
    datasets = entry(work, "a", with_values(cohort(), X).assign(g40=np.nan), missing="impute", transform=transform)
    np.testing.assert_allclose(read_entries(work, datasets)[0].rows.X, expected)
    as_read = pclda.read_table(work.folder / "a.csv", label="kind", missing="impute", transform=transform)
    np.testing.assert_allclose(as_read.X, expected)


def test_a_sample_with_no_values_is_refused(work):
    X = genes(cohort()).mask(GAPS | (np.arange(30) == 4)[:, None])
    with pytest.raises(InputError, match=r"ignore: \[s0x4\]"):
        read_entries(work, entry(work, "a", with_values(cohort(), X), missing="impute"))
