"""Tables as people save them give the same data set as a clean one, or an error that names the place."""

import gzip

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm

from pclda.cohort.datasets.load import load
from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading import columns
from pclda.cohort.reading.questions import Questions
from pclda.errors import InputError

X = np.random.default_rng(0).normal(8, 2, (12, 5)).round(2)
NAMES, GENES = [f"s{i}" for i in range(1, 13)], ["TP53", "MYC", "MYC", "EGFR", "ID1"]
LABELS = ["tumour", "normal", "normal"] * 4
WIDE = pd.DataFrame(X, index=NAMES, columns=GENES).assign(group=LABELS)
TALL = pd.DataFrame(X.T, index=GENES, columns=NAMES)
SHEET = pd.DataFrame({"name": NAMES, "age": range(40, 52), "group": LABELS}).iloc[
    [5, 0, 11, 3, 8, 1, 10, 2, 7, 4, 9, 6]
]
CLEAN = WIDE.to_csv(index_label="sample")

TALL_LINES = [f"{gene}\t" + "\t".join(map(str, values)) for gene, values in zip(GENES, X.T, strict=True)]
TABBED_NAMES, TABBED_LABELS = "\t".join(NAMES), "\t".join(LABELS)
GCT = "\n".join(
    ["#1.2", "5\t12", f"Name\tDescription\t{TABBED_NAMES}", *(s.replace("\t", "\tna\t", 1) for s in TALL_LINES)]
)
GCT_13 = "\n".join(["#1.3", "5\t12\t0\t1", f"id\t{TABBED_NAMES}", f"group\t{TABBED_LABELS}", *TALL_LINES])
GEO = "\n".join(
    [
        '!Series_title\t"A study, of things; really"',
        *['!Series_summary\t"More words"'] * 300,
        "",
        f"!Sample_geo_accession\t{TABBED_NAMES}",
        "!Sample_characteristics_ch1\t"
        + "\t".join(f'"group: {y}"' if i % 2 else '"age: 50"' for i, y in enumerate(LABELS)),
        "!Sample_characteristics_ch1\t"
        + "\t".join('"age: 50"' if i % 2 else f'"group: {y}"' for i, y in enumerate(LABELS)),
        "!series_matrix_table_begin",
        f'"ID_REF"\t{TABBED_NAMES}',
        *TALL_LINES,
        "!series_matrix_table_end",
    ]
)

SAMPLES_IN_ROWS = {
    "clean": CLEAN,
    "tabs": WIDE.to_csv(sep="\t"),
    "no names": WIDE.to_csv(index=False),
    "R's short header": WIDE.to_csv(index_label=False),
    "R's write.table": WIDE.to_csv(index_label=False, sep=" ", quoting=2),
    "blank first cell": WIDE.to_csv(),
    "decimal commas": WIDE.to_csv(sep=";", decimal=","),
    "quoted decimal commas": WIDE.to_csv(decimal=","),
    "byte-order mark": "\ufeff" + WIDE[["group", *dict.fromkeys(GENES)]].to_csv(index=False),
    "blank rows": "\n,,\n" + CLEAN.replace("\ns5", "\n\n,,,,,,\ns5").replace("\n", "\r\n"),
    "title and footnote": "Expression by group, 2024\n" + CLEAN + "DataSource: our lab\n",
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "spaces": CLEAN.replace(",", " , "),
    "header's case": CLEAN.replace("group", "Group"),
    "labels' case": CLEAN.replace("tumour", " Tumour ", 1),
    "row numbers": WIDE.reset_index(drop=True).to_csv(),
    "names like numbers": WIDE.set_axis([f"1_{i}" for i in range(12)]).to_csv(index_label="well"),
    "repeated donors": WIDE.assign(donor_id=[1001, 2001, 2002] * 4).to_csv(),
    "visits": WIDE.assign(visit_id=[1.1, 1.2] * 6).to_csv(),
    "decimal names after row numbers": WIDE.set_axis([f"1.{i}" for i in range(12)]).reset_index().to_csv(),
    "decimal names": WIDE.set_axis([f"1.{i}" for i in range(12)]).to_csv(index_label="No."),
    "R's write.table, with commas": WIDE.assign(site="Paris, left").to_csv(index_label=False, sep=" ", quoting=2),
    "spaces before quotes": WIDE.assign(site="a,b").to_csv(quoting=2).replace(',"', ', "'),
    "unnamed last column": WIDE.assign(**{"": 0.5}).to_csv(),
    "column of totals": WIDE.assign(Total=X.sum(axis=1)).to_csv(),
    "space after a quote": WIDE.to_csv(quoting=2).replace("\n", "  \n"),
    "numbers under No": WIDE.set_axis(range(101, 113)).to_csv(index_label="No"),
    "text column": WIDE.assign(sex=["F", "M"] * 6).to_csv(),
}
WITH_SHEET = {
    "row of totals": TALL.T.assign(Total=X.sum(axis=1), __no_feature=9).T.to_csv(),
    "row of coded labels": TALL.T.assign(Group=[1, 0, 0] * 4).T.to_csv(),
    "clean": TALL.to_csv(sep="\t", index_label="gene"),
    "R's short header": TALL.to_csv(sep="\t", index_label=False),
    "blank first cell": TALL.to_csv(),
    "title, decimal commas": "DataFrames A;;\n\n" + TALL.to_csv(sep=";", decimal=","),
    "Entrez and description": TALL.set_axis([7157, 4609, 4609, 1956, 3397])
    .assign(about="a gene")
    .to_csv(index_label="entrez"),
    "Entrez and HTSeq's tallies": TALL.set_axis(range(71, 76)).to_csv(index_label="x") + "__no_feature" + ",9" * 12,
    "Entrez after row numbers": TALL.set_axis([7157, 4609, 4609, 1956, 3397]).reset_index(names="ID").to_csv(),
    "older HTSeq's tallies": TALL.T.assign(no_feature=9, ambiguous=8, X__not_aligned=7).T.to_csv(),
    "BioMart's columns": TALL.assign(chromosome_name=17, start_position=7661779).to_csv(),
    "two headers": ",chip" * 12 + "\n" + TALL.to_csv(),
    "GCT 1.3, with blank rows": GCT_13.replace("\n", "\r\r\n"),
    "GCT": GCT,
    "GCT, with many commas": GCT.replace("\tna\t", "\ta, b, c\t").replace("Description", "a, b, c"),
    "unnamed last column": TALL.assign(**{"": X.mean(axis=0)}).to_csv(),
    "names after row numbers": WIDE.drop(columns="group").reset_index(names="sample").to_csv(),
    "samples in rows": WIDE.drop(columns="group").to_csv(),
}


def read(folder, text, name="t.txt", sheet=None, **keys):
    content = text.encode() if isinstance(text, str) else text
    (folder / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    if sheet is not None:
        sheet.to_csv(folder / "sheet.csv", index=False)
        keys["samples"] = str(folder / "sheet.csv")
    return read_file(folder / name, **keys)


def read_file(path, **keys):
    return load_chain(DatasetEntry(**{"table": str(path), "label": "group"} | keys))


def load_chain(*chain):
    with Questions(chain[0]) as questions:
        return load(list(chain), questions)


def written_genes(data):
    """The genes as the table names them, without the place that tells a repeated name apart."""
    return [data.repeated_genes.get(gene, gene) for gene in data.genes]


def assert_clean(data):
    assert_array_equal(data.X, X)
    assert data.labels == LABELS


@pytest.mark.parametrize("text", SAMPLES_IN_ROWS.values(), ids=SAMPLES_IN_ROWS)
def test_samples_in_rows(tmp_path, text):
    assert_clean(read(tmp_path, text))


@pytest.mark.parametrize("text", WITH_SHEET.values(), ids=WITH_SHEET)
@pytest.mark.parametrize("numbers", [None, "", "order"])
def test_a_sheet_in_another_order_is_joined_by_name(tmp_path, text, numbers):
    sheet = SHEET if numbers is None else SHEET.reset_index(drop=True).reset_index(names=numbers)
    assert_clean(read(tmp_path, text, sheet=sheet))


def test_samples_may_be_called_by_numbers(tmp_path):
    text, sheet = TALL.set_axis(range(1, 13), axis=1).to_csv(), pd.DataFrame({"sample": range(1, 13), "group": LABELS})
    assert_clean(read(tmp_path, text, sheet=sheet))
    assert_clean(read(tmp_path, text, sheet=sheet.rename(columns={"sample": "tube"}), sample_column="tube"))
    with pytest.raises(InputError, match="row numbers count as names only if"):
        read(tmp_path, text, sheet=SHEET.assign(order=range(1, 13)))


def test_one_class_written_as_two_numbers(tmp_path):
    assert set(read(tmp_path, WIDE.assign(group=["10", "1", "1.0"] * 4).to_csv()).labels) == {"10", "1"}


def test_three_decimals_throughout_are_decimals(tmp_path):
    for style in ({}, {"sep": ";", "decimal": ","}):
        text = WIDE.assign(age=[40, 50] * 6).to_csv(float_format="%.3f", **style)
        assert_array_equal(read(tmp_path, text, keep="age").X[:, :5], X)


@pytest.mark.parametrize("text", [CLEAN, GEO, GCT_13], ids=["CSV", "GEO", "GCT 1.3"])
def test_gzipped_files_with_their_own_labels(tmp_path, text):
    assert_clean(read(tmp_path, text, "t.txt.gz"))


def test_workbooks(tmp_path):
    book = str(tmp_path / "book.xlsx")
    with pd.ExcelWriter(book) as writer:
        pd.DataFrame({"Notes": ["made by us"]}).to_excel(writer, sheet_name="about", index=False)
        WIDE.to_excel(writer, sheet_name="data", startrow=2, startcol=1)
    assert_clean(read_file(book))
    with pd.ExcelWriter(book) as writer:
        TALL.to_excel(writer, sheet_name="genes")
        SHEET.to_excel(writer, sheet_name="samples")
    assert_clean(read_file(book, samples=book, worksheet="genes", samples_worksheet="samples"))
    with pytest.raises(InputError, match="genes, samples all hold tables"):
        read_file(book)


def with_cell(value):
    return CLEAN.replace(f"s3,{X[2, 0]},{X[2, 1]}", f"s3,{X[2, 0]},{value}")


THOUSANDS = (
    (1000 + (100 * WIDE.drop(columns="group")).astype(int)).map("{:,}".format).assign(group=LABELS).to_csv(sep="\t")
)
REFUSED = {
    "missing": (with_cell("NA"), None, r"row 4, column 3 \(MYC\): the value is missing"),
    "C's missing": (with_cell("-nan"), None, r"row 4, column 3 \(MYC\): the value is missing"),
    "missing gene": (TALL.to_csv() + "ACTB" + ",NA" * 12, SHEET, r"row 7, column 2 \(s1\): the value is missing"),
    "text": (with_cell("low"), None, r"row 4, column 3 \(MYC\): 'low' is not a number"),
    "infinite": (with_cell("-Inf"), None, r"row 4, column 3 \(MYC\): '-Inf' is too large"),
    "underscore": (with_cell("1_000"), None, r"row 4, column 3 .* not a number"),
    "both marks": (with_cell('"1,5"'), None, r"row 4, column 3 .* not a number"),
    "thousands": (THOUSANDS, None, r"row 2, column 2 .* decimal mark or a thousands separator"),
    "thousands points": (THOUSANDS.replace(",", ".").replace("s12\t1.", "s12\t"), None, r"or a thousands separator"),
    "shifted or unnamed": (
        TALL.assign(**{"": 1}).to_csv(index_label="gene"),
        SHEET,
        r"column 14 has values and no name",
    ),
    "censored column": (WIDE.assign(low="<0.1").to_csv(), None, r"row 2, column 8 \(low\)"),
    "long row": (with_cell("1,5"), None, r"row 4: 8 fields, but the header has 7"),
    "open quote": (CLEAN.replace(",tumour", ',"tumour', 1), None, r"row 2: a quotation mark"),
    "no label": (CLEAN.replace("tumour", "", 1), None, r"row 2, column 7 \(group\): the label is missing"),
    "misspelt label": (CLEAN.replace("tumour", "tumor", 1), None, r"row 2, .*no other sample has the label 'tumor'"),
    "one class": (CLEAN.replace("tumour", "normal"), None, r"fewer than two classes"),
    "no such column": (CLEAN.replace("group", "groups"), None, r"did you mean 'groups'"),
    "no sheet": (TALL.to_csv(), None, r"needs a sample sheet"),
    "not UTF-8": (CLEAN.encode("utf-16"), None, r"not UTF-8"),
    "empty": ("\n\n", None, r"the file is empty"),
    "unmatched": (TALL.to_csv(), SHEET[1:], r"column 7 \(s6\): the sample 's6' is not in"),
    "first unmatched": (TALL.to_csv(index=False), SHEET.drop(0), r"the sample 's1' is not in"),
    "twice in the sheet": (TALL.to_csv(), pd.concat([SHEET, SHEET[:1]]), r"row 14, .*'s6' is listed twice"),
    "twice in the table": (TALL.to_csv().replace("s12", "s11"), SHEET, r"'s11' appears twice"),
    "no name matches": (TALL.add_prefix("X").to_csv(), SHEET, r"no column of .* has the sample names"),
    "two name columns": (TALL.to_csv(), SHEET.assign(other=NAMES), r"could both name the samples"),
    "cut GCT": (GCT.rpartition("\n")[0], SHEET, r"announces 5 genes"),
    "huge GCT": (GCT_13.replace("0\t1", "0\t" + "9" * 30, 1), None, r"nothing follows the header"),
    "GCT with commas": (GCT.replace("\t", ","), SHEET, r"row 2: a GCT file .* with tabs"),
    "cut GEO": (GEO.rpartition("\n")[0], None, r"incomplete"),
}


@pytest.mark.parametrize(("text", "sheet", "message"), REFUSED.values(), ids=REFUSED)
def test_refusals_name_the_file_and_place(tmp_path, text, sheet, message):
    with pytest.raises(InputError, match=rf"(t\.txt|sheet\.csv).*{message}"):
        read(tmp_path, text, sheet=sheet)


def test_whatever_is_left_out_is_noted(tmp_path):
    data = read(tmp_path, with_cell(""), missing="drop_genes", ignore=["egfr"])
    assert_array_equal(data.X, X[:, [0, 2, 4]])
    assert "not read as genes: column 1 (sample), column 5 (EGFR)" in data.notes
    assert "1 genes with missing values left out: MYC (column 3)" in data.notes
    assert "left out: s12" in read(tmp_path, TALL.drop(columns="s12").to_csv(), sheet=SHEET).notes[-2]
    assert data.notes[-1] == "read as genes: TP53, MYC (column 4), ID1"


def test_the_limit_on_values(tmp_path, monkeypatch):
    monkeypatch.setattr(columns, "MAX_VALUES", 50)
    with pytest.raises(InputError, match="row 8: the table is past the limit of 50 values"):
        read(tmp_path, CLEAN)


def test_transforms(tmp_path):
    assert_allclose(read(tmp_path, CLEAN, transform="log2").X, np.log2(X))
    ranks = X.argsort(axis=1).argsort(axis=1) + 1
    assert_allclose(read(tmp_path, CLEAN, transform="normal_scores").X, norm.ppf((ranks - 0.5) / 5))
    scores = DatasetEntry(table=str(tmp_path / "t.txt"), label="group", transform="normal_scores")
    with pytest.raises(InputError, match=r"sample s1, gene .* log2 of .* is undefined"):
        load_chain(scores, DatasetEntry(base="scores", transform="log2"))


def test_a_gct_file_with_a_workbook_as_its_sheet(tmp_path):
    SHEET.to_excel(tmp_path / "sheet.xlsx", index=False)
    data = read(tmp_path, GCT, "tall.gct", samples=str(tmp_path / "sheet.xlsx"))
    assert_clean(data)
    assert (data.classes, data.notes[0]) == (["normal", "tumour"], "genes in rows")


def test_accents_are_one_spelling_however_they_are_stored(tmp_path):
    data = read(tmp_path, CLEAN.replace("tumour", "le\u0301sion", 1).replace("tumour", "lésion"))
    assert (data.classes, data.labels.count("lésion")) == (["lésion", "normal"], 4)
