"""What a table means: the keys that describe it, the formats' own labels, and the limits."""

import gzip
import re
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from test_tables import (
    CLEAN,
    GCT,
    GENES,
    GEO,
    LABELS,
    NAMES,
    SHEET,
    TALL,
    WIDE,
    X,
    assert_clean,
    load_chain,
    read,
    read_file,
    written_genes,
)

from pclda import read_table
from pclda.cohort.entry import DatasetEntry
from pclda.errors import InputError

COUNTS = (100 * TALL).round().astype(int)


def test_names_and_the_sheets_other_columns_follow_the_tables_order(tmp_path):
    sheet = SHEET.assign(patient=[f"P{i // 2}" for i in SHEET.index])
    data = read(tmp_path, TALL.to_csv(), sheet=sheet, groups="patient")
    assert (data.samples, written_genes(data), data.classes) == (NAMES, GENES, ["normal", "tumour"])
    assert data.groups == data.annotations["patient"] == [f"P{i // 2}" for i in range(12)]
    assert data.annotations["age"] == [str(age) for age in range(40, 52)]


def test_names_keep_their_spelling(tmp_path):
    names = ["NA", "007", "1.10", "1.1", "1e3", "TRUE", "None", "=1+1", "a,b", "-", "7", "null"]
    assert read(tmp_path, WIDE.set_axis(names).to_csv(index_label="sample")).samples == names
    assert read(tmp_path, TALL.set_axis(names[:5]).to_csv(index_label="gene"), sheet=SHEET).genes == names[:5]


def test_the_row_numbers_of_a_sorted_table_do_not_name_its_genes(tmp_path):
    text = TALL.reset_index(names="symbol").set_axis([9, 2, 40, 7, 11]).to_csv()
    assert written_genes(read(tmp_path, text, sheet=SHEET)) == GENES


def test_read_table_gives_frames_and_needs_no_label(tmp_path):
    WIDE.assign(patient=np.arange(12) // 2).to_csv(tmp_path / "wide.csv")
    data = read_table(tmp_path / "wide.csv", label="group", groups="patient")
    distinct = ["TP53", "MYC (column 3)", "MYC (column 4)", "EGFR", "ID1"]
    pd.testing.assert_frame_equal(data.X, pd.DataFrame(X, NAMES, distinct).rename_axis("sample"))
    assert (data.y["s2"], data.groups["s3"], data.annotations["patient"]["s12"]) == ("normal", "1", "5")
    with pytest.warns(UserWarning, match="patient"):
        assert read_table(tmp_path / "wide.csv").y is None
    TALL.to_csv(tmp_path / "named.csv", index_label="gene_id")
    TALL.to_csv(tmp_path / "unnamed.csv")
    assert_array_equal(read_table(tmp_path / "named.csv").X, X)
    assert_array_equal(read_table(tmp_path / "unnamed.csv", orientation="genes_in_rows").X, X)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"labels": "group"}, "labels: unknown key; did you mean 'label'"),
        ({"transform": "log"}, "transform: unknown value"),
        ({"base": "colon"}, "either `table` or `base`"),
        ({"label": "group", "classes": ["a"]}, "two or more"),
        ({"keep": ["a"], "ignore": ["a"]}, "both `keep` and `ignore`"),
        ({}, "none.csv: the file cannot be opened"),
    ],
)
def test_bad_keys(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / "none.csv", **keys)


@pytest.mark.parametrize(("name", "values"), [("ID", [3, 1, 1] * 4), ("Total", X[:, 0])])
def test_keep_overrides_a_heading(tmp_path, name, values):
    text = WIDE.assign(**{name: values}).to_csv()
    guessed, kept = read(tmp_path, text), read(tmp_path, text, keep=[name])
    assert name in "".join(guessed.notes)
    assert_clean(guessed)
    assert_array_equal(kept.X, np.column_stack([X, values]))


def test_keep_and_ignore_name_rows_too(tmp_path):
    text = TALL.rename({"EGFR": "Sum"}).to_csv()
    assert read(tmp_path, text, sheet=SHEET, keep="Sum", ignore="MYC").genes == ["TP53", "Sum", "ID1"]
    assert_array_equal(read(tmp_path, CLEAN, ignore="s2").X, np.delete(X, 1, axis=0))
    for key in ("keep", "ignore"):
        with pytest.raises(InputError, match=f"`{key}` has 'TP35'.*did you mean 'TP53'"):
            read(tmp_path, text, sheet=SHEET, **{key: "TP35"})


def test_a_gene_may_have_the_name_of_the_sheets_label(tmp_path):
    sheet, keys = SHEET.rename(columns={"group": "TP53"}), {"label": "TP53", "keep": "TP53"}
    for table in (TALL, TALL.T):
        assert_clean(read(tmp_path, table.to_csv(), sheet=sheet, **keys))
    assert_clean(read(tmp_path, TALL.reset_index().to_csv(), sheet=sheet, label="TP53"))


NUMBERED = pd.DataFrame({"patient": range(1, 13), "group": LABELS})


def test_two_columns_of_the_table_that_could_name_the_samples(tmp_path):
    table = pd.DataFrame(X, SHEET.index + 1, GENES).assign(patient=range(1, 13))  # R's row names, after a sort
    data = read(tmp_path, table.to_csv(), sheet=NUMBERED)
    assert_clean(data)
    assert not data.warnings


def test_numeric_names_in_a_second_header_and_among_placeholders(tmp_path):
    text = ",chip" * 12 + "\n" + TALL.set_axis(range(101, 113), axis=1).to_csv(index_label="gene")
    sheet = pd.DataFrame({"tube": [*range(101, 113), *[0] * 60], "group": LABELS * 6})
    assert_clean(read(tmp_path, text, sheet=sheet))


def test_sheets_with_rs_short_header(tmp_path):
    sheet, path = SHEET.set_index("name"), tmp_path / "s.txt"
    sheet[["group"]].to_csv(path, sep="\t", index_label=False)
    assert_clean(read(tmp_path, TALL.to_csv(), samples=str(path)))


@pytest.mark.parametrize("name", ["t.xls.gz", "t.mat"])
def test_text_under_another_formats_suffix(tmp_path, name):
    assert_clean(read(tmp_path, CLEAN, name))


@pytest.mark.parametrize("heading", ["tube", "V0"])
@pytest.mark.parametrize("n", [6, 12])
def test_numeric_names_stand_in_any_of_the_first_columns(tmp_path, heading, n):
    table = pd.DataFrame(X[:n]).rename(columns="V{}1".format)
    table.insert(3, heading, range(101, 101 + n))
    sheet = pd.DataFrame({"sample": range(101, 113), "group": LABELS})[::-1]
    data = read(tmp_path, table.to_csv(index=False), sheet=sheet)
    assert_array_equal(data.X, X[:n])
    assert data.labels == LABELS[:n]


def test_the_sheets_column_that_is_spelt_as_the_table_wins(tmp_path):
    sheet = SHEET.assign(file=[f"{name}.bam" for name in NAMES])[["file", "name", "group"]]
    assert_clean(read(tmp_path, TALL.to_csv(), sheet=sheet))


def test_a_cbioportal_sheet_by_its_display_names(tmp_path):
    above = "#Sample Identifier,Group\n#Its name,Its class\n#STRING,STRING\n#1,1\nSAMPLE_ID,GROUP\n"
    (tmp_path / "s.csv").write_text(above + SHEET[["name", "group"]].to_csv(index=False, header=False))
    for column in ("#Sample Identifier", "SAMPLE_ID"):
        assert_clean(read(tmp_path, TALL.to_csv(), samples=str(tmp_path / "s.csv"), sample_column=column))


def test_a_class_named_total_is_no_total(tmp_path):
    labels = [{"tumour": "total"}.get(label, label) for label in LABELS]
    assert read(tmp_path, WIDE.assign(group=labels).set_index("group").to_csv()).labels == labels


def test_cbioportal_annotations_are_left_out_and_an_unlisted_sample_is_not(tmp_path):
    table = TALL.rename_axis("Hugo_Symbol").reset_index()
    table.insert(1, "Entrez_Gene_Id", ["7157", "4609", "", "1956", "3397"])
    data = read(tmp_path, table.to_csv(sep="\t", index=False), sheet=SHEET)
    assert_clean(data)
    assert written_genes(data) == GENES
    with pytest.raises(InputError, match=r"2 in all: 'A', 'B'"):
        read(tmp_path, table.assign(A=1, B=2).to_csv(index=False), sheet=SHEET)
    with pytest.raises(InputError, match="the sample 's1' is not in"):
        read(tmp_path, COUNTS.to_csv(index=False), sheet=SHEET.drop(0))


@pytest.mark.parametrize(
    ("in_table", "in_sheet"),
    [
        ("bam/{}Aligned.sortedByCoord.out.bam", "{}"),
        ("star/{}/Aligned.sortedByCoord.out.bam", "{}"),
        ("{}", "{}.CEL.gz"),
        ("{}.genes.results", "{}"),
        ("quant/{}/abundance.tsv", "{}"),
        ("runs/{}", "{}"),
        ("tube {}", "tube\xa0{}"),
        ("{}_S1_sorted.bam", "{}"),
        (r"D:\ms data\run 3\{}.raw.dia", "{}"),
        (r"D:\ms data\run 3\{}.wiff", "{}.wiff"),
        ("X1.{}", "1-{}"),
        ("TCGA.{}", "tcga-{}"),
    ],
)
def test_names_that_a_tool_changed_are_joined(tmp_path, in_table, in_sheet):
    sheet = SHEET.assign(name=SHEET["name"].map(in_sheet.format))
    for table in (TALL.rename(columns=in_table.format), TALL.rename(columns=in_table.format).T):
        data = read(tmp_path, table.to_csv(), sheet=sheet)
        assert_clean(data)
        assert data.ignore_names[0] == in_table.format("s1")
        assert f"{in_table.format('s1')} to {in_sheet.format('s1')}" in "".join(data.notes)


def test_files_with_different_endings_are_joined(tmp_path):
    endings = [".d", ".mzML", ".raw"] * 4
    assert_clean(read(tmp_path, TALL.set_axis(list(map(str.__add__, NAMES, endings)), axis=1).to_csv(), sheet=SHEET))


@pytest.mark.parametrize(
    ("ours", "its"),
    [
        (["a/t.bam", "b/t.bam"], ["t", "u"]),
        (["CD4+", "u"], ["CD4-", "u"]),
        (["t10.bam", "u20.bam"], ["t1", "u20"]),
        (["t1.2.bam", "u.bam"], ["t1", "u"]),
        (["t1b.bam", "u.bam"], ["t1", "u"]),
        (["t.pre", "u"], ["t.post", "u"]),
    ],
)
def test_names_that_do_not_match_one_to_one_are_shown_both_ways(tmp_path, ours, its):
    table = TALL.rename(columns=dict(zip(NAMES, ours, strict=False)))
    with pytest.raises(InputError) as refusal:
        read(tmp_path, table.to_csv(), sheet=SHEET.replace(dict(zip(NAMES, its, strict=False))))
    assert repr(ours[0]) in str(refusal.value)
    assert repr(its[0]) in str(refusal.value)


def test_values_are_never_taken_for_names(tmp_path):
    sheet = pd.DataFrame({"patient": range(1, 101), "group": ["a", "b"] * 50})
    table = pd.DataFrame(np.arange(1, 61).reshape(5, 12), GENES, NAMES)
    with pytest.raises(InputError, match=r"has the sample names. The table's header ends with s10"):
        read(tmp_path, table.to_csv(), sheet=sheet)


def test_row_numbers_are_not_taken_for_the_sheets_ages(tmp_path):
    names = [str(100 + i) for i in range(12)]
    sheet = pd.DataFrame({"tube": names, "age": [1, 2, 3, 4] * 3, "group": LABELS})
    assert_clean(read(tmp_path, pd.DataFrame(X.T, range(1, 6), names).to_csv(), sheet=sheet))


def test_orientation_settles_a_table_that_is_numbered_both_ways(tmp_path):
    sheet = pd.DataFrame({"patient": range(1, 25), "group": LABELS * 2})
    table = pd.DataFrame(X, range(1, 13), range(1, 6))
    for text, keys in [
        (table.to_csv(), {"sheet": sheet, "orientation": "samples_in_rows"}),
        (table.T.to_csv(), {"sheet": sheet, "orientation": "genes_in_rows"}),
        (table.to_csv(), {"sheet": sheet[:12]}),
        (table.T.add_prefix("X").to_csv(), {"sheet": sheet[:12]}),
    ]:
        data = read(tmp_path, text, **keys)
        assert_clean(data)
        assert data.warnings == []
    assert_array_equal(read(tmp_path, table.to_csv(), sheet=sheet, orientation="genes_in_rows").X, X.T)
    assert_clean(read(tmp_path, table.T.to_csv(index_label="gene"), sheet=sheet))


def test_classes_choose_order_and_tell_apart(tmp_path):
    text = WIDE.assign(group=["BB", "Bb", "bb", "wt"] * 3).to_csv()
    data = read(tmp_path, text, classes=["bb", "Bb"])
    assert (data.classes, data.labels) == (["bb", "Bb"], ["Bb", "bb"] * 3)
    assert_array_equal(data.X, X[[1, 2, 5, 6, 9, 10]])
    with pytest.raises(InputError, match="`classes` has 'WT2', which no sample has"):
        read(tmp_path, text, classes=["bb", "WT2"])


@pytest.mark.parametrize(("labels", "classes"), [(["TRUE", "FALSE"], [True, False]), (["1.0", "0.0"], [1, 0])])
def test_classes_as_yaml_reads_them(tmp_path, labels, classes):
    data = read(tmp_path, WIDE.assign(group=labels * 6).to_csv(), classes=classes)
    assert [data.classes.index(label) for label in data.labels] == [0, 1] * 6


def test_a_derived_entry_chooses_classes(tmp_path):
    WIDE.assign(group=list("abc") * 4).to_csv(tmp_path / "t.csv")
    chain = [DatasetEntry(table=str(tmp_path / "t.csv"), label="group"), DatasetEntry(base="t", classes=["c", "a"])]
    data = load_chain(*chain)
    assert (data.classes, data.samples[:3]) == (["c", "a"], ["s1", "s3", "s4"])


def test_a_dropped_sample_costs_no_gene_and_later_places_stay_right(tmp_path):
    table = WIDE.assign(group=["[Not Available]", *LABELS[1:]])
    table.iloc[0, 0] = np.nan
    assert_array_equal(read(tmp_path, table.to_csv(), unlabelled="drop").X, X[1:])
    table.iloc[5, 3] = np.nan
    with pytest.raises(InputError, match=r"row 7, column 5 \(EGFR\): the value is missing \(1 in all"):
        read(tmp_path, table.to_csv(), unlabelled="drop", ignore="s3")


def test_groups_are_never_a_gene_and_never_missing(tmp_path):
    table = WIDE.assign(plate=[1.5, 2.5, 3.5] * 4)
    sheet = SHEET.assign(plate=SHEET.index % 3 + 1.5)
    for keys in ({}, {"sheet": SHEET}, {"sheet": sheet}):
        data = read(tmp_path, table.to_csv(), groups="plate", **keys)
        assert_clean(data)
        assert data.groups == ["1.5", "2.5", "3.5"] * 4
    with pytest.raises(InputError, match=r"row 2, .*the group is missing \(4 in all: s1, s4"):
        read(tmp_path, table.replace({"plate": {1.5: np.nan}}).to_csv(), groups="plate")


@pytest.mark.parametrize(
    ("names", "codes"),
    [("tumour normal", "0 1 1"), ("normal tumour", "Tumour normal NORMAL")],
)
def test_cls_files(tmp_path, names, codes):
    cls = tmp_path / "t.cls"
    cls.write_text(f"12 2 1\n# {names}\n{' '.join([codes] * 4)}\n")
    for text in (GCT, TALL.to_csv(sep="\t")):
        assert_clean(read(tmp_path, text, samples=str(cls)))
    assert_clean(read(tmp_path, GCT, samples=str(cls), label=None))
    assert read(tmp_path, GCT, samples=str(cls), ignore="s1").labels == LABELS[1:]
    with pytest.raises(InputError, match="12 labels and has 12, for 11 samples"):
        read(tmp_path, TALL.drop(columns="s1").to_csv(), samples=str(cls))


def test_quotes_inside_gct_and_geo_text(tmp_path):
    assert_clean(read(tmp_path, GCT.replace("\tna\t", '\t"5 prime end\t', 2), sheet=SHEET))
    assert_clean(read(tmp_path, GEO.replace("More words", 'A 5" section', 1)))


def test_a_geo_key_in_two_letter_cases_or_in_either_channel_is_one(tmp_path):
    assert_clean(read(tmp_path, GEO.replace('"group: ', '"Group: ', 3)))
    assert_clean(read(tmp_path, GEO.replace("_ch1", "_ch2", 1)))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.dat", b"\x89HDF\r\n\x1a\n", "not UTF-8 text; save the table as xlsx, or as CSV"),
        ("t.xlsx", b"\xd0\xcf\x11\xe0\xa1\xb1", "is not a .xlsx file .*; save the table as xlsx"),
        ("t.xlsx", CLEAN, "damaged"),
        ("t.csv", CLEAN.replace(".", "\0", 1), "row 2: the file is damaged"),
    ],
)
def test_files_that_are_not_read(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, name)


def test_a_formula_needs_its_stored_value(tmp_path):
    WIDE.to_excel(tmp_path / "t.xlsx")
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    book.active["C4"] = "=B4*2"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="cell C4: the formula has no stored value"):
        read_file(tmp_path / "t.xlsx", missing="drop_genes")
    with ZipFile(tmp_path / "t.xlsx") as unsaved, ZipFile(tmp_path / "saved.xlsx", "w") as saved:
        for name in unsaved.namelist():
            saved.writestr(name, re.sub(rb"</f><v( ?/>|></v>)", b"</f><v>%.2f</v>" % X[2, 1], unsaved.read(name)))
    assert_clean(read_file(tmp_path / "saved.xlsx"))


@pytest.mark.parametrize(("thousands", "decimal"), [(",", "."), (".", ",")])
def test_decimal_settles_thousands_separators(tmp_path, thousands, decimal):
    text = COUNTS.map(lambda count: f"{count:,}".replace(",", thousands)).to_csv(sep="\t")
    with pytest.raises(InputError, match=f'thousands separator: `decimal: "{decimal}"`'):
        read(tmp_path, text, sheet=SHEET)
    assert_array_equal(read(tmp_path, text, sheet=SHEET, decimal=decimal).X, COUNTS.T)


LONG = pd.DataFrame(np.random.default_rng(1).integers(0, 900, (200, 12)), [f"g{j}" for j in range(200)], NAMES)


@pytest.mark.parametrize(
    ("cell", "outcome"),
    [
        ("0,5", 0.5),
        ("0.5", 0.5),
        ("−3", -3),
        ("1.5e−02", 0.015),
        ("1.234", "row 152, .*thousands separator"),
        ("TRUE", "row 152, .*'TRUE' is not a number"),
        ("1\t2", "row 152: 14 fields"),
        ('"1', "row 152: a quotation mark"),
    ],
)
def test_a_cell_far_below_the_first_rows(tmp_path, cell, outcome):
    table = LONG.astype(str)
    table.iloc[150, 5] = "@"
    text = table.to_csv(sep="\t").replace("@", cell)
    if isinstance(outcome, str):
        with pytest.raises(InputError, match=outcome):
            read(tmp_path, text, sheet=SHEET)
    else:
        assert read(tmp_path, text, sheet=SHEET).X[5, 150] == outcome


def test_many_titles_above_a_very_wide_table(tmp_path):
    values = np.tile(X, 2100)
    table = pd.DataFrame(values, NAMES).add_prefix("g").to_csv(index_label="sample")
    assert_array_equal(read(tmp_path, "A remark\n" * 8 + table, sheet=SHEET).X, values)


def test_two_stray_quotes_swallow_no_rows_and_a_line_break_in_a_cell_shifts_no_place(tmp_path):
    text = LONG.assign(about="a gene").to_csv()
    with pytest.raises(InputError, match="row 102: a quotation mark"):
        read(tmp_path, text.replace("g100,", '"g100,').replace("g110,", '"g110,'), sheet=SHEET)
    with pytest.raises(InputError, match=r"row 103, column 2 .*'x\d+' is not a number"):
        read(tmp_path, text.replace("a gene", '"a\ngene"', 1).replace("g100,", "g100,x"), sheet=SHEET)


@given(st.lists(st.floats(-1e100, 1e100), min_size=12, max_size=12), st.sampled_from([",.", "\t.", ";,"]))
def test_every_float_is_read_back_to_the_bit(tmp_path_factory, values, style):
    table = TALL.copy()
    table.iloc[-1] = values
    text = table.to_csv(sep=style[0], decimal=style[1])
    assert_array_equal(read(tmp_path_factory.mktemp("floats"), text, sheet=SHEET, keep="ID1").X, table.T)


def test_min_count_comes_before_log_cpm_and_neither_looks_at_the_labels(tmp_path):
    counts = COUNTS.T.assign(rare=[50] + [9] * 11, low=[10, 10] + [0] * 10).T
    kept = counts.drop("rare").T.to_numpy()
    for sheet in (SHEET, SHEET.assign(group=["a", "b"] * 6)):
        data = read(tmp_path, counts.to_csv(), sheet=sheet, min_count=10, transform="log_cpm")
        assert written_genes(data) == [*GENES, "low"]
        assert_allclose(data.X, np.log2(1 + 1e6 * kept / kept.sum(axis=1, keepdims=True)))


@pytest.mark.parametrize(("value", "message"), [(0, "sample s3: .*all its counts"), (-1, "sample s3, gene TP53")])
def test_log_cpm_takes_counts(tmp_path, value, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, COUNTS.assign(s3=value).to_csv(), sheet=SHEET, transform="log_cpm")


def test_the_released_examples():
    folder = Path(__file__).parents[2] / "compatibility" / "0.1.0"
    keys = {"ignore": ["age"], "missing": "drop_genes", "decimal": ",", "sample_column": "who"}
    plain = pd.read_csv(folder / "wide.csv", sep=";", decimal=",", index_col=0).drop(columns=["group", "age"])
    assert_array_equal(read_file(folder / "wide.csv", **keys).X, plain.dropna(axis=1))
    book = folder / "book.xlsx"
    data = read_table(book, worksheet="counts", samples=book, samples_worksheet="people", label="kind")
    assert_array_equal(data.X, pd.read_excel(book, "counts", index_col=0).T)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_a_line_of_3_gb_is_refused_under_a_cap_of_3_gb(tmp_path):
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(b"1," * 5_000_000) * 300)
    program = (
        "import resource, sys, pclda; resource.setrlimit(resource.RLIMIT_AS, (3 * 10**9,) * 2);"
        "pclda.read_table(sys.argv[1], label='group')"
    )
    run = subprocess.run([sys.executable, "-c", program, tmp_path / "t.csv.gz"], capture_output=True, text=True)
    assert "row 1: the file is past the limit of 50,000,000 characters in a line" in run.stderr
