"""Which samples and genes are read: `ignore`, `where` and `missing`."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from test_questions import settled
from test_tables import GENES, LABELS, NAMES, SHEET, TALL, WIDE, X, assert_clean, read, written_genes

from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading.questions import Questions
from pclda.cohort.reading.read import read_dataset
from pclda.errors import InputError

VALUES = WIDE.drop(columns="group")
SITES = ["North"] * 3 + ["South"] * 3 + ["East"] * 6


def entry(folder, table, **keys):
    table.to_csv(folder / "t.csv")
    return DatasetEntry(table=str(folder / "t.csv"), label="group", **keys)


def read_cohort(entry, derived=(), is_test=False):
    with Questions(entry) as questions:
        return read_dataset([entry, *derived], questions, training_genes=["TP53"] * is_test)


def test_patterns_in_either_orientation(tmp_path):
    table = VALUES.assign(clinical_a=1.5, clinical_age=[60, 70] * 6, clinical_b="x")
    for text in (table.to_csv(), table.T.to_csv()):
        assert_clean(read(tmp_path, text, sheet=SHEET, ignore="Clinical_*"))
        data = read(tmp_path, text, sheet=SHEET, ignore=["clinical_*", "s1?"], keep="clinical_a")
        assert (data.samples, written_genes(data)) == (NAMES[:9], [*GENES, "clinical_a"])
        assert data.annotations["clinical_age"][:2] == ["60", "70"]
        with pytest.raises(InputError, match=r"`ignore` has 'clinic_\*', not found"):
            read(tmp_path, text, sheet=SHEET, ignore="clinic_*")


def test_a_name_overrides_a_pattern_and_no_pattern_takes_both_samples_and_genes(tmp_path):
    text = WIDE.assign(**{"A*02": 1.5, "A102": 2.5, "s100a8": 3.5}).to_csv(index_label="sample")
    assert written_genes(read(tmp_path, text, ignore="A*02")) == [*GENES, "A102", "s100a8"]
    with pytest.raises(InputError, match="matches both the column 's100a8' and row 2"):
        read(tmp_path, text, ignore="s1*")


def olink(rows_above):
    table = VALUES.assign(**{"Plate ID": "plate1", "QC Warning": "Pass"}).to_csv(sep=";", index_label="Assay")
    header, rows = table.split("\n", 1)
    above = "Study;NPX Manager;;;;;;\nPanel" + ";Demo" * 7 + f"\n{header}\nUniprot ID" + ";P0" * 5 + ";;\n;;;;;;;\n"
    return (above if rows_above else header + "\n") + rows + ";;;;;;;\nLOD" + ";1,25" * 5 + ";;\nMissing" + ";0%" * 5


@pytest.mark.parametrize("rows_above", [False, True])
def test_an_ignored_row_is_not_parsed(tmp_path, rows_above):
    data = settled(tmp_path, olink(rows_above), sheet=SHEET)
    assert_clean(data)
    assert written_genes(data) == GENES


def test_an_ignored_row_decides_neither_the_decimal_mark_nor_the_width(tmp_path):
    header, rows = WIDE.to_csv(sep=";", decimal=",", index_label="sample").split("\n", 1)
    assert_clean(read(tmp_path, f"{header}\nLOD;0.5;0.5;low;0.5;0.5;;a remark\n{rows}", ignore="LOD"))
    assert_clean(read(tmp_path, f"{header}\n;ng;ng;ng;ng;ng;\n{rows}", ignore="row 2"))
    assert_clean(read(tmp_path, TALL.to_csv() + "QC" + ",Pass" * 12, sheet=SHEET, ignore="QC"))


def test_repeated_controls_are_ignored_by_their_one_name(tmp_path):
    text = WIDE.to_csv(index_label="sample") + "blank,,x,1,1,1,\n" * 2
    assert read(tmp_path, text, ignore="blank").samples == NAMES


def test_a_column_with_no_heading_goes_by_its_number(tmp_path):
    patients = [f"P{i // 2}" for i in range(12)]
    text = WIDE.set_axis(patients).to_csv()
    assert read(tmp_path, text).annotations["column 1"] == patients
    assert read(tmp_path, text, groups="column 1").groups == patients


def test_where_by_a_column_of_the_sheet_or_the_table(tmp_path):
    where, table = {"site": ["north", "South"]}, VALUES.assign(site=SITES)
    in_sheet = SHEET.assign(site=pd.Series(SITES))
    for text, sheet in [(TALL.to_csv(), in_sheet), (table.to_csv(), SHEET), (table.T.to_csv(), SHEET)]:
        data = read(tmp_path, text, sheet=sheet, where=where)
        assert_array_equal(data.X, X[:6])
        assert (data.labels, data.annotations["site"]) == (LABELS[:6], SITES[:6])
    data = read(
        tmp_path, WIDE.assign(site=SITES, wave=[1.0] * 10 + [2.0] * 2).to_csv(), where={"site": "East", "wave": 1}
    )
    assert_array_equal(data.X, X[6:10])
    assert read(tmp_path, WIDE.to_csv(index_label="sample"), where={"sample": NAMES[:4]}).samples == NAMES[:4]


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ({"sites": "East"}, "no column 'sites'; did you mean 'site'"),
        (
            {"site": ["East", "Nort"]},
            r"column 8 \(site\): `where` has 'Nort', which no sample has; did you mean 'North'",
        ),
        ({"site": "North", "arm": "b"}, "`where` has 'b', which no sample among the 3 that are already chosen has"),
        ({"group": "normal"}, "the samples that `where` chooses have fewer than two classes"),
        ({"allele": "Bb"}, "'Bb', 'bb' may differ"),
    ],
)
def test_where_is_refused(tmp_path, where, message):
    with pytest.raises(InputError, match=message):
        read(
            tmp_path, WIDE.assign(site=SITES, arm=list("aaa" + "b" * 9), allele=["Bb", "bb"] * 6).to_csv(), where=where
        )


def test_samples_that_a_derived_entry_leaves_out_decide_nothing(tmp_path):
    table = WIDE.assign(site=SITES).astype(object)
    table.iloc[7, 0], table.iloc[8, 3], table.iloc[9, 5] = np.nan, "failed", ""
    derived = [DatasetEntry(base="t", where={"site": ["North", "South"]})]
    assert_array_equal(read_cohort(entry(tmp_path, table, missing="drop_genes"), derived=derived).X, X[:6])


def test_a_test_cohort_may_lack_a_class_but_not_misspell_one(tmp_path):
    keys = {"where": {"group": "normal"}, "classes": ["normal", "tumour"]}
    assert read_cohort(entry(tmp_path, WIDE, **keys), is_test=True).labels == ["normal"] * 8
    with pytest.raises(InputError, match="`classes` has 'tumor'"):
        read_cohort(entry(tmp_path, WIDE, classes=["normal", "tumor"]), is_test=True)


@pytest.mark.parametrize("missing", ["refuse", "drop_genes", "impute"])
def test_a_test_cohort_keeps_every_gene_and_gap(tmp_path, missing):
    table = WIDE.assign(ACTB=np.nan, age=50)
    table.iloc[2, 0] = np.nan
    data = read_cohort(entry(tmp_path, table, missing=missing), is_test=True)
    assert_array_equal(data.X, table.drop(columns="group"))
    SHEET.to_csv(tmp_path / "s.csv", index=False)
    tall = entry(tmp_path, table.drop(columns="group").T, missing=missing, samples=str(tmp_path / "s.csv"))
    assert_array_equal(read_cohort(tall, is_test=True).X, data.X)


def test_impute_leaves_the_gaps_for_each_split_to_fill(tmp_path):
    table = WIDE.copy()
    table.iloc[2, 0] = np.nan
    assert_array_equal(read_cohort(entry(tmp_path, table, missing="impute")).X, table.drop(columns="group"))


def test_a_pattern_under_keep_yields_to_a_name_under_ignore(tmp_path):
    table = VALUES.assign(hypoxia_score=1.5, stromal_score=2.5, risk_score=3.5)
    for text in (table.to_csv(), table.T.to_csv()):
        data = read(tmp_path, text, sheet=SHEET, keep="*_score", ignore="risk_score")
        assert written_genes(data) == [*GENES, "hypoxia_score", "stromal_score"]
