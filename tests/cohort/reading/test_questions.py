"""The reader refuses an ambiguous file with all its questions. We paste the lines that it offers, as a user would."""

import shlex

import numpy as np
import pandas as pd
import pytest
from answers import offered, pasted
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from test_tables import GCT, GENES, LABELS, NAMES, SHEET, TALL, WIDE, X, assert_clean, read, written_genes
from workspace import ROOT

from pclda import read_table
from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading.questions import Questions
from pclda.errors import InputError

RNG = np.random.default_rng(2)
COUNTS = (100 * X).round().astype(int)
SHUFFLED = (SHEET.index + 1).tolist()
NUMBERED = pd.DataFrame({"patient": range(1, 13), "group": LABELS})
PANEL = pd.DataFrame(RNG.normal(size=(12, 120)).round(2), NAMES).add_prefix("ENSG")
VALUES = WIDE.drop(columns="group")


def refusal(folder, text, **keys):
    with pytest.raises(InputError, match="To go on") as refused:
        read(folder, text, **keys)
    return str(refused.value)


def settled(folder, text, answer=0, **keys):
    """Read with the first answer to each question, after one refusal."""
    data = read(folder, text, **keys | pasted(folder, refusal(folder, text, **keys), answer))
    assert not [warning for warning in data.warnings if "keeps nothing together" not in warning]
    return data


def otherwise(folder, text, **keys):
    return settled(folder, text, answer=1, **keys)


def test_traits_raise_one_question_whose_answers_are_offered_alike(tmp_path):
    traits = {name: RNG.integers(1, 80, 12) for name in ("Age", "bmi", "stage", "grade", "OS_MONTHS")}
    text = WIDE.assign(**traits).to_csv(index_label="sample")
    assert refusal(tmp_path, text).splitlines()[1:] == [
        "  If they are not features: `ignore: [Age, bmi, stage, grade, OS_MONTHS]`",
        "  If they are features: `keep: [Age, bmi, stage, grade, OS_MONTHS]`",
        "To go on, set your answer in the data set's entry.",
    ]
    data = settled(tmp_path, text)
    assert_clean(data)
    assert data.annotations["OS_MONTHS"] == list(map(str, traits["OS_MONTHS"]))
    assert written_genes(otherwise(tmp_path, text)) == [*GENES, *traits]
    assert written_genes(read(tmp_path, VALUES.assign(**traits).T.to_csv(), sheet=SHEET)) == [*GENES, *traits]


def test_a_copy_of_the_labels_in_either_orientation(tmp_path):
    table = VALUES.assign(Rezidiv=[1, 0, 0] * 4)
    for text in (table.to_csv(), table.T.to_csv()):
        data = settled(tmp_path, text, sheet=SHEET)
        assert_clean(data)
        assert data.annotations["Rezidiv"] == ["1", "0", "0"] * 4
        assert otherwise(tmp_path, text, sheet=SHEET).genes[-1] == "Rezidiv"


IDENTIFIERS = {
    "R's row numbers": WIDE.reset_index(names="sample").set_axis(range(1, 13)).to_csv(index_label="X"),
    "a count of the rows": WIDE.assign(lfd=range(1001, 1013)).to_csv(),
    "rising numeric names": WIDE.set_axis(range(7, 91, 7)).to_csv(index_label="Proband"),
    "two of one name": WIDE.assign(age=1, again=[2, 3] * 6).to_csv().replace("again", "age"),
}


@pytest.mark.parametrize("text", IDENTIFIERS.values(), ids=IDENTIFIERS)
def test_identifiers(tmp_path, text):
    assert_clean(settled(tmp_path, text))
    assert len(otherwise(tmp_path, text).genes) > len(GENES)


@pytest.mark.parametrize(
    "table",
    [
        VALUES.assign(platelets=[218, 381, 249, *range(150, 330, 20)]),
        VALUES.assign(CD4=SHUFFLED, cell_number=SHUFFLED, mitotic_index=[1.5, 2.25] * 6, NO=[3, 1] * 6),
    ],
    ids=lambda table: table.columns[-1],
)
def test_measurements_in_whole_numbers_are_genes(tmp_path, table):
    for text in (table.to_csv(), table.T.to_csv()):
        assert_array_equal(read(tmp_path, text, sheet=SHEET).X, table)


def test_counts_with_no_sample_names_keep_their_first_gene(tmp_path):
    text = pd.DataFrame(COUNTS, columns=GENES).assign(group=LABELS).to_csv(index=False)
    assert_array_equal(read(tmp_path, text).X, COUNTS)


def test_one_of_a_series_with_no_values_is_a_gene_with_gaps(tmp_path):
    table = PANEL.assign(ENSG7=np.nan)
    for text in (table.to_csv(), table.T.to_csv()):
        assert len(otherwise(tmp_path, text, sheet=SHEET).genes) == 119
    with pytest.raises(InputError, match="'ND' is not a number"):
        read(tmp_path, PANEL.assign(ENSG7="ND").to_csv(), sheet=SHEET)


def test_all_questions_come_at_once_and_the_line_keeps_what_was_listed(tmp_path):
    table = VALUES.assign(age=50.5, CD8=[np.nan, *range(60, 5, -5)], odd=1.5, CD3=1.5)
    sheet = SHEET.assign(patient=lambda sheet: sheet["name"].replace({"s5": ""}))
    sheet = sheet.drop(0).replace({"group": {"normal": "Normal"}}).sort_index()
    sheet.loc[[1, 2], "group"], sheet.loc[5, "group"], sheet.loc[7, "group"] = "normal", "", "norm"
    table.loc["s9", "CD3"] = np.nan
    keys = {"sheet": sheet, "ignore": "odd", "groups": "patient", "sample_column": "name"}
    message = refusal(tmp_path, table.to_csv(), **keys)
    assert "If two of your lines have the same key, join their lists." in message
    assert offered(message) == [
        "ignore: [odd, age]",
        "ignore: [odd, s1]",
        "relabel: {normal: Normal}",
        "missing: impute",
        "unlabelled: drop",
        "ignore: [odd, s8, s5]",
    ]
    assert settled(tmp_path, table.to_csv(), **keys).samples == ["s2", "s3", "s4", "s7", "s9", "s10", "s11", "s12"]


def test_an_error_after_a_question_hides_neither(tmp_path):
    message = refusal(tmp_path, WIDE.assign(age=50, CD4="<0.1").to_csv())
    assert "ignore: [age]" in message
    assert "'<0.1' is not a number" in message


def test_orientation_with_nothing_to_go_by(tmp_path):
    tall = PANEL.T.to_csv()
    assert_array_equal(settled(tmp_path, tall, label=None).X, PANEL)
    assert_array_equal(settled(tmp_path, PANEL.to_csv(), label=None).X, PANEL)
    assert_array_equal(otherwise(tmp_path, tall, label=None).X, PANEL.T)
    for text in (PANEL.to_csv(index_label="sample"), PANEL.to_csv(index=False), "gene" + tall):
        assert_array_equal(read(tmp_path, text, label=None).X, PANEL)


def test_a_table_that_is_numbered_both_ways(tmp_path):
    sheet = pd.DataFrame({"patient": range(1, 25), "group": LABELS * 2})
    table = pd.DataFrame(X, range(1, 13), range(1, 6))
    for text in (table.to_csv(), table.T.to_csv(), table.add_prefix("X").to_csv(index_label="patient")):
        assert_clean(settled(tmp_path, text, sheet=sheet))
        assert_array_equal(otherwise(tmp_path, text, sheet=sheet).X, X.T)


def test_two_columns_of_the_table_that_could_name_the_samples(tmp_path):
    text = pd.DataFrame(X, SHUFFLED, GENES).assign(donor=range(1, 13)).to_csv(index_label="run")
    assert settled(tmp_path, text, sheet=NUMBERED).samples == list(map(str, SHUFFLED))
    assert_clean(otherwise(tmp_path, text, sheet=NUMBERED))
    with pytest.raises(InputError, match="take the one that does out of `ignore`"):
        read(tmp_path, text, sheet=NUMBERED, ignore=["run", "donor"])


def test_two_columns_of_the_sheet_that_could_name_the_samples(tmp_path):
    sheet = NUMBERED.rename(columns={"patient": "ID"}).assign(run=SHUFFLED)
    text = TALL.set_axis(range(1, 13), axis=1).to_csv(index_label="gene")
    assert_clean(settled(tmp_path, text, sheet=sheet))
    assert otherwise(tmp_path, text, sheet=sheet).labels == [LABELS[SHUFFLED.index(k)] for k in range(1, 13)]


def test_rows_that_are_one_field_longer_than_the_header(tmp_path):
    (tmp_path / "s.csv").write_text("tube,group\n" + "".join(f"{a},{b},\n" for a, b in zip(NAMES, LABELS, strict=True)))
    assert_clean(settled(tmp_path, TALL.to_csv(), samples=str(tmp_path / "s.csv")))


def test_labels_that_differ_only_in_case(tmp_path):
    text = WIDE.assign(group=["Bb", "bb", "wild"] * 4).to_csv()
    assert len(settled(tmp_path, text).classes) == 2
    assert len(otherwise(tmp_path, text).classes) == 3


def test_classes_takes_a_typing_error_and_asks_about_a_spelling_that_recurs(tmp_path):
    misspelt = WIDE.assign(group=["No ", *["yes", "no", "other"] * 3, "yes", "YES"]).to_csv()
    assert read(tmp_path, misspelt, classes=["no", "yes"]).labels == ["no", *["yes", "no"] * 3, "yes", "yes"]
    text = WIDE.assign(group=["Bb", "bb", "wild"] * 4).to_csv()
    assert len(settled(tmp_path, text, classes=["Bb", "wild"]).samples) == 12
    assert len(otherwise(tmp_path, text, classes=["Bb", "wild"]).samples) == 8
    assert read(tmp_path, text, classes=["Bb", "bb"]).labels == ["Bb", "bb"] * 4


def cls_keys(folder, names, codes):
    (folder / "t.cls").write_text(f"12 2 1\n# {names}\n{' '.join([codes] * 4)}\n")
    return {"samples": str(folder / "t.cls")}


def test_a_cls_file_with_two_readings(tmp_path):
    keys = cls_keys(tmp_path, "normal tumour", "1 0 0")
    message = refusal(tmp_path, GCT, **keys)
    assert "GenePattern (1 is tumour, 0 is normal" in message
    assert "GSEA (1 is normal, 0 is tumour" in message
    assert_clean(settled(tmp_path, GCT, **keys))
    assert otherwise(tmp_path, GCT, **keys).labels == ["normal", "tumour", "tumour"] * 4


def test_a_cls_file_with_other_codes_or_too_many_names(tmp_path):
    assert_clean(settled(tmp_path, GCT, **cls_keys(tmp_path, "tumour normal", "2 1 1")))
    keys = cls_keys(tmp_path, "Breast Cancer Normal", "0 1 1")
    with pytest.raises(InputError, match=r"announces 2 classes and has 3 names.*`relabel`"):
        read(tmp_path, GCT, **keys)
    assert_clean(read(tmp_path, GCT, relabel={0: "tumour", 1: "normal"}, **keys))
    assert read(tmp_path, GCT, **cls_keys(tmp_path, "0 1", "1 0 0")).labels == ["1", "0", "0"] * 4


HTSEQ = pd.DataFrame(COUNTS.T, GENES).to_csv(sep="\t", header=False) + "__no_feature" + "\t9" * 12


def test_a_table_with_no_header(tmp_path):
    for keys in ({"label": None, "orientation": "genes_in_rows"}, cls_keys(tmp_path, "a b", "a b b")):
        data = settled(tmp_path, HTSEQ, **keys)
        assert_array_equal(data.X, COUNTS)
        assert written_genes(data) == GENES
    assert_clean(settled(tmp_path, VALUES.to_csv(header=False), sheet=SHEET))
    assert_array_equal(settled(tmp_path, PANEL.T.to_csv(header=False), label=None).X, PANEL)
    with pytest.raises(InputError, match="set `header: false`"):
        read(tmp_path, WIDE.to_csv(header=False))
    assert_clean(read(tmp_path, WIDE.to_csv(header=False), header=False, label="column 7"))


def test_numeric_gene_names_and_no_header(tmp_path):
    text = pd.DataFrame(COUNTS.T, [7157, 4609, 1956, 3397, 672]).to_csv(header=False)
    data = settled(tmp_path, text, label=None, orientation="genes_in_rows")
    assert_array_equal(data.X, COUNTS)
    assert data.genes[0] == "7157"


def test_a_header_of_numbers(tmp_path):
    table, keys = TALL.set_axis(range(101, 137, 3), axis=1), {"label": None, "orientation": "genes_in_rows"}
    for corner in (None, False, "gene", "ID"):
        assert_array_equal(read(tmp_path, table.to_csv(index_label=corner), **keys).X, X)
    assert_array_equal(otherwise(tmp_path, table.to_csv(index_label="analyte"), **keys).X, X)
    assert_clean(read(tmp_path, table.to_csv(index_label="analyte"), sheet=NUMBERED.assign(patient=table.columns)))


def test_the_answer_for_read_table_is_python(tmp_path):
    WIDE.assign(age=50, **{"patient's code": SHUFFLED}, CD4=np.nan).to_csv(tmp_path / "t.csv", na_rep="NA")
    with pytest.raises(ValueError, match="pass your answer to read_table") as refused:
        read_table(tmp_path / "t.csv", label="group")
    keys = eval(f"dict({', '.join(offered(refused.value))})")
    assert_array_equal(read_table(tmp_path / "t.csv", label="group", **keys).X.dropna(axis=1), X)


def test_the_answer_for_predict_is_flags(work):
    released = ROOT / "tests" / "compatibility" / "0.2.0"
    table = pd.read_csv(released / "new_samples.tsv", sep="\t", index_col=0)
    work.write("new.tsv", (table * 10).map("{:,}".format).to_csv(sep="\t", header=False))
    command = ["predict", released / "expected" / "rule.json", "new.tsv"]
    flags = " ".join(offered(work.pclda(*command, fails=True)))
    assert flags == "--no-header --decimal ."
    work.pclda(*command, *shlex.split(flags))
    calls, expected = (pd.read_csv(folder / "calls.csv") for folder in (work.folder, released / "expected"))
    assert calls["predicted"].tolist() == expected["predicted"].tolist()


WORDS = st.sampled_from(["no", "null", "1e3", "007", "~", "a: b", "#1", "*", "a, b", "2024-01-01", "it's", "α-1", "y"])


@given(st.lists(WORDS | st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1), min_size=1, unique=True))
def test_any_name_survives_the_paste(tmp_path_factory, names):
    keys = {"ignore": names, "relabel": dict.fromkeys(names, names[0])}
    questions = Questions(DatasetEntry(table="t.csv"))
    questions.require("", keys)
    assert pasted(tmp_path_factory.mktemp("names"), questions.message()) == keys


def test_samples_that_are_named_like_traits_do_not_turn_the_table(tmp_path):
    table = PANEL.T.set_axis([f"{label}_{i}" for i, label in enumerate(LABELS)], axis=1)
    assert offered(refusal(tmp_path, table.to_csv(), label=None)) == ["orientation: genes_in_rows"]
    assert_array_equal(read(tmp_path, table.to_csv(), sheet=NUMBERED.assign(patient=table.columns)).X, PANEL)


def test_numbered_footnotes_are_no_genes(tmp_path):
    assert_clean(read(tmp_path, TALL.to_csv() + "Note 1\nNote 2\n", sheet=SHEET))
