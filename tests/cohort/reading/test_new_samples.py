"""New samples for a fitted classifier, and genes matched by name."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from test_tables import GCT, GCT_13, GENES, GEO, NAMES, X

from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading.gene_names import match_genes
from pclda.cohort.reading.read import read_new_samples
from pclda.errors import InputError

# Each but the first would be left out of a training table by a guess.
WANTED = ["TP53", "NO", "Total", "ID"]
VALUES = np.column_stack([X[:, :3], np.arange(12)])
WIDE = pd.DataFrame(VALUES, NAMES, WANTED).iloc[:, ::-1].assign(odd="low", gap=np.nan, other=1.5)
TALL = WIDE.T
ANNOTATED = TALL.reset_index(names="symbol").set_axis([f"ENSG{j}.1" for j in range(7)]).assign(Length=900, Chr=1)
TABLES = {
    "samples in rows": WIDE.to_csv(index_label="sample"),
    "with labels and a total": WIDE.assign(group="a").to_csv() + "Total,1,1,1,1\n",
    "genes in rows": TALL.to_csv(sep="\t"),
    "just these genes, in another order": TALL.loc[WANTED[::-1]].to_csv(),
    "R's short header": TALL.to_csv(sep="\t", index_label=False),
    "names in the second column": "# Program:featureCounts\n" + ANNOTATED.to_csv(sep="\t", index_label="Geneid"),
    "many genes of text": pd.concat([pd.DataFrame("ND", list("abcdefghij"), NAMES), TALL]).to_csv(),
    "after many other genes": pd.concat([pd.DataFrame(7, range(1000, 3000), NAMES), TALL]).to_csv(),
}


def read(folder, text, genes=WANTED, **keys):
    (folder / "t.txt").write_text(text)
    return read_new_samples(DatasetEntry(table=str(folder / "t.txt"), **keys), genes)


@pytest.mark.parametrize("text", TABLES.values(), ids=TABLES)
def test_the_wanted_genes_in_their_order(tmp_path, text):
    data = read(tmp_path, text)
    assert_array_equal(data.X, VALUES)
    assert (data.samples, data.genes, data.labels) == (NAMES, WANTED, None)


@pytest.mark.parametrize("text", [GCT, GCT_13, GEO], ids=["GCT", "GCT 1.3", "GEO"])
def test_formats_with_a_repeated_gene(tmp_path, text):
    assert_array_equal(read(tmp_path, text, ["ID1", "TP53"]).X, X[:, [4, 0]])
    for genes in (GENES, ["TP53", "MYC"]):
        with pytest.raises(InputError, match="cannot be told from others of the same name: MYC"):
            read(tmp_path, text, genes)


def test_ignore_chooses_between_genes_of_one_name(tmp_path):
    table = pd.DataFrame(X, NAMES, GENES)
    assert_array_equal(read(tmp_path, table.to_csv(), ["TP53", "MYC"], ignore="column 3").X, X[:, [0, 2]])
    assert_array_equal(read(tmp_path, table.T.to_csv(), ["TP53", "MYC"], ignore="row 4").X, X[:, [0, 1]])


@pytest.mark.parametrize("table", [WIDE[:1], TALL[["s1"]]], ids=["a row", "a column"])
@pytest.mark.parametrize(("title", "corner"), [("", None), ("", False), ("New sample\n", "name")])
def test_a_single_sample(tmp_path, table, title, corner):
    data = read(tmp_path, title + table.to_csv(index_label=corner))
    assert_array_equal(data.X, VALUES[:1])
    assert data.samples == ["s1"]


def test_a_workbook(tmp_path):
    TALL.to_excel(tmp_path / "t.xlsx", startrow=2, startcol=1)
    assert_array_equal(read_new_samples(DatasetEntry(table=str(tmp_path / "t.xlsx")), WANTED).X, VALUES)


def test_genes_named_by_numbers_are_not_found_among_the_counts(tmp_path):
    table = pd.DataFrame([[2, 9], [1, 3], [3, 2]], ["1", "2", "3"], ["s1", "s2"])
    for text in (table.to_csv(), table.T.to_csv()):
        assert_array_equal(read(tmp_path, text, ["3", "1", "2"]).X, [[3, 2, 1], [2, 9, 3]])


def test_a_table_that_is_numbered_both_ways_needs_its_orientation(tmp_path):
    text = pd.DataFrame(X[:4, :5], range(1, 5), range(1, 6)).to_csv()
    with pytest.raises(InputError, match="--orientation samples_in_rows"):
        read(tmp_path, text, ["2", "3"])
    assert_array_equal(read(tmp_path, text, ["2", "3"], orientation="samples_in_rows").X, X[:4, 1:3])


@pytest.mark.parametrize("table", [WIDE, TALL], ids=["samples in rows", "genes in rows"])
def test_genes_that_the_table_lacks(tmp_path, table):
    with pytest.raises(InputError, match="2 of the classifier's 6 genes are missing: A, B"):
        read(tmp_path, table.to_csv(), [*WANTED, "A", "B"])


@pytest.mark.parametrize("table", [WIDE, TALL], ids=["samples in rows", "genes in rows"])
def test_gaps_are_left_for_the_classifier_to_judge(tmp_path, table):
    assert_array_equal(read(tmp_path, table.to_csv(), [*WANTED, "gap"]).X, np.column_stack([VALUES, [np.nan] * 12]))


def test_a_sample_with_no_values_is_no_footnote(tmp_path):
    data = read(tmp_path, WIDE.to_csv() + "s13,,,,,,,\nSource: our lab,,,,,,,\n")
    assert data.samples == [*NAMES, "s13"]
    assert np.isnan(data.X[-1]).all()


@pytest.mark.parametrize(
    ("wanted", "available", "found"),
    [
        (["HLA-A", "7A5"], ["X7A5", "HLA.A"], [1, 0]),
        (["HLA.A", "HLA-A"], ["HLA-A", "HLA.A"], [1, 0]),
        (["A-1", "A+1"], ["A.1"], [None, None]),
        (["CD4+"], ["CD4-"], [None]),
        (["ENSG01.12", "ENSG02.3"], ["ENSG02.4", "ENSG01"], [1, 0]),
        (["ENSG01"], ["ENSG01.1", "ENSG01.2"], [None]),
        (["AC01.1"], ["AC01.2"], [None]),
        (["ENSG01.5", "ENSG01.5_PAR_Y"], ["ENSG01.7_PAR_Y", "ENSG01.7"], [1, 0]),
        (["ENSG01.5", "ENSG01.5_PAR_Y"], ["ENSG01"], [0, None]),
        (["a", "M", "b", "M"], ["a", "M", "b", "M"], [0, None, 2, None]),
        (["A-1"], ["A-1", "A-1", "A.1"], [None]),
        (["M", "M"], ["M"], [None, None]),
    ],
)
def test_match_genes(wanted, available, found):
    assert match_genes(wanted, available) == found


@given(st.lists(st.tuples(st.sampled_from(["a", "A", "b", "c-1", "c.1", "c+1", "d", "e"]), st.booleans())))
def test_a_subset_of_a_tables_genes_is_never_matched_to_other_rows(genes):
    kept = [j for j, (_, is_kept) in enumerate(genes) if is_kept]
    found = match_genes([genes[j][0] for j in kept], [name for name, _ in genes])
    assert all(j in (None, true) for j, true in zip(found, kept, strict=True))
