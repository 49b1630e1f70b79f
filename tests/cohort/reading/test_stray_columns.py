"""A column that gives the labels away raises a question under any heading, and features with plain names raise none."""

import numpy as np
import pandas as pd
import pytest
from answers import offered
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from test_tables import load_chain

from pclda import read_table
from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading.stray_columns import f_statistics, stands_out
from pclda.errors import InputError

N = 40
Y = np.arange(N) % 2
SAMPLES = pd.Index([f"s{i}" for i in range(N)], name="sample")
SYMBOLS = "TP53 BRCA1 EGFR MYC KRAS PTEN ESR1 GATA3 FOXA1 CDH1 AKT1 VIM".split()  # noqa: SIM905
NAMED_LIKE_TRAITS = """
    OS9 Os9 EFS Efs DSS1 REP1 RIN1 CLOCK SET MAX REST IMPACT T AGER AGE1 STAG2 arm up Rep w per tim age-1 pfs-2 BMI1
    1007_s_at hsa-miR-21-5p glucose HALLMARK_INFLAMMATORY_RESPONSE HDL_size
""".split()  # noqa: SIM905
NAMED_LIKE_TRAITS += ["Tumor necrosis factor", "Death receptor 5", "MHC class I", "Sex hormone-binding globulin"]


def panel(genes=SYMBOLS, values=None):
    values = np.random.default_rng(0).normal(8, 1, (N, len(genes))).round(3) if values is None else values
    return pd.DataFrame(values, SAMPLES, genes)


def read(folder, frame, genes_in_rows=False, **keys):
    labels = pd.Series(np.where(Y, "ill", "well"), SAMPLES, name="kind")
    if genes_in_rows:
        labels.to_csv(folder / "sheet.csv")
        keys["samples"] = folder / "sheet.csv"
    (frame.T if genes_in_rows else frame.join(labels)).to_csv(folder / "t.csv")
    return read_table(folder / "t.csv", label="kind", **keys)


def question(folder, frame, **keys):
    with pytest.raises(InputError) as refused:
        read(folder, frame, **keys)
    return offered(refused.value, 0) + offered(refused.value, 1)


@pytest.mark.parametrize("classes", [2, 4])
def test_the_statistic_is_scipys(classes):
    X, y = np.random.default_rng(1).normal(1e6, 1, (31, 9)), np.arange(31) % classes
    assert_allclose(f_statistics(X, y), stats.f_oneway(*(X[y == k] for k in range(classes))).statistic, rtol=1e-6)
    assert_array_equal(f_statistics(np.full((31, 2), 0.1), y), 0)


def test_a_column_stands_out_only_from_noise_and_from_the_other_features():
    rng = np.random.default_rng(2)
    assert not any(stands_out(rng.normal(size=(N, p)), Y).any() for p in (1, 3, 10, 50, 500) for _ in range(20))
    X = rng.normal(size=(N, 200))
    X[:, 0] += 4 * Y
    assert np.flatnonzero(stands_out(X, Y)).tolist() == [0]
    X[:, 1:8] += 3 * Y[:, None]
    assert not stands_out(X, Y).any()


@pytest.mark.parametrize(("heading", "at"), [("pCR", 0), ("weight change", 6), ("Rezidiv", 12)])
@pytest.mark.parametrize("kind", ["copy with a gap", "copy with two errors", "score"])
def test_an_outcome_under_any_heading_and_in_any_place(tmp_path, heading, at, kind):
    values = {
        "copy with a gap": np.where(np.arange(N) == 3, np.nan, Y),
        "copy with two errors": np.where(np.arange(N) < 2, 1 - Y, Y),
        "score": 3 * Y + np.random.default_rng(3).normal(size=N),
    }[kind]
    frame = panel()
    frame.insert(at, heading, values)
    assert question(tmp_path, frame) == [f"ignore={[heading]}", f"keep={[heading]}"]
    assert read(tmp_path, frame, ignore=heading).X.columns.tolist() == SYMBOLS
    for keep in (heading, "*"):
        assert heading in read(tmp_path, frame, keep=[keep], missing="impute").X.columns.tolist()


@pytest.mark.parametrize("genes_in_rows", [False, True])
def test_in_a_series_or_in_rows_only_an_exact_copy_of_the_labels_raises_a_question(tmp_path, genes_in_rows):
    frame = panel(SYMBOLS if genes_in_rows else [f"g{j}" for j in range(12)])
    frame.iloc[:, 4] += 5 * Y
    assert_array_equal(read(tmp_path, frame, genes_in_rows).X, frame)
    frame.iloc[:, :6] = 1.0 + Y[:, None] * np.ones(6)  # so many copies would hide each other from the F ratio
    names = list(frame.columns[:6])
    assert question(tmp_path, frame, genes_in_rows=genes_in_rows) == [f"ignore={names}", f"keep={names}"]


def test_a_sparse_gene_may_follow_the_labels_of_a_few_samples_by_chance(tmp_path):
    counts = pd.DataFrame(np.random.default_rng(4).poisson(0.5, (500, 6)), columns=list("uvwxyz")).rename("G{}".format)
    counts.iloc[0] = [1, 1, 1, 0, 0, 0]
    counts.to_csv(tmp_path / "t.csv")
    pd.DataFrame({"sample": list("uvwxyz"), "kind": list("aaabbb")}).to_csv(tmp_path / "s.csv", index=False)
    assert_array_equal(read_table(tmp_path / "t.csv", samples=tmp_path / "s.csv", label="kind").X, counts.T)


def test_the_classes_of_a_derived_entry_are_the_ones_tested(tmp_path):
    rng, kind = np.random.default_rng(5), np.array(list("abcc") * 10)
    score = np.where(kind == "c", rng.normal(0, 9, N), (kind == "a") + rng.normal(0, 0.1, N))
    panel().assign(kind=kind, score=score).to_csv(tmp_path / "t.csv")
    table = DatasetEntry(table=str(tmp_path / "t.csv"), label="kind")
    assert "score" in load_chain(table).genes
    with pytest.raises(InputError, match=r"ignore: \[score\]"):
        load_chain(table, DatasetEntry(base="t", classes=["a", "b"]))


def test_keep_all_takes_every_column_of_numbers_but_names_and_what_is_ignored(tmp_path):
    frame = panel().assign(age=50 + Y, Mean=1.5, site="x", patient_id=range(N), clinical_a=2.5)
    data = read(tmp_path, frame, keep=["*"], ignore=["clinical_*"])
    assert data.X.columns.tolist() == [*SYMBOLS, "age", "Mean"]
    assert data.X.index.equals(SAMPLES)


@pytest.mark.parametrize("genes_in_rows", [False, True])
def test_a_mean_or_median_is_left_out_only_if_it_is_that_of_the_other_genes(tmp_path, genes_in_rows):
    frame = panel()
    frame.iloc[3, 2] = np.nan
    summaries = frame.agg(["sum", "mean", "median"], axis=1).round(2).rename(columns=str.title)
    data = read(tmp_path, summaries.join(frame), genes_in_rows, missing="drop_genes")
    assert data.X.columns.tolist() == [gene for gene in SYMBOLS if gene != "EGFR"]
    assert "3 genes that only summarize the others left out: Sum, Mean, Median" in data.notes
    assert "Mean" in read(tmp_path, summaries.join(frame), genes_in_rows, missing="impute", keep="Mean").X
    for features in (["Mean", "Median", "Skewness", "Entropy"], ["Mean", "Median"]):
        assert read(tmp_path, panel(features), genes_in_rows).X.columns.tolist() == features


@pytest.mark.parametrize("kind", ["genotypes", "counts", "logarithms"])
def test_genes_with_few_values(tmp_path, kind):
    rng = np.random.default_rng(6)
    counts = rng.poisson(np.tile([0.2, 50, 9], 4), (N, 12))
    values = {"genotypes": rng.integers(3, size=(N, 12)), "counts": counts, "logarithms": np.log2(counts + 1)}[kind]
    assert read(tmp_path, panel(values=values)).X.columns.tolist() == SYMBOLS


@pytest.mark.parametrize("genes_in_rows", [False, True])
def test_features_that_are_named_like_traits(tmp_path, genes_in_rows):
    assert read(tmp_path, panel(NAMED_LIKE_TRAITS), genes_in_rows).X.columns.tolist() == NAMED_LIKE_TRAITS
