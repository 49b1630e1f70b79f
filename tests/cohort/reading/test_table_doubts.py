"""What the reader cannot tell, it refuses, all at once. The lines that it offers are pasted here as a user would."""

import shlex

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from test_tables import GCT, GENES, LABELS, NAMES, SHEET, TALL, WIDE, X, assert_clean, read
from workspace import ROOT

from pclda import read_table
from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading.doubts import Doubt, Unsettled
from pclda.config.file import ConfigFile
from pclda.errors import InputError

RNG = np.random.default_rng(2)
COUNTS = (100 * X).round().astype(int)
SHUFFLED = (SHEET.index + 1).tolist()
NUMBERED = pd.DataFrame({"patient": range(1, 13), "group": LABELS})
PANEL = pd.DataFrame(RNG.normal(size=(12, 120)).round(2), NAMES).add_prefix("ENSG")
VALUES = WIDE.drop(columns="group")


def offered(message):
    return [line.strip() for line in str(message).splitlines() if line.startswith("    ")]


def as_config(folder, lines):
    (folder / "pasted.yaml").write_text("datasets:\n  d:\n" + "".join(f"    {line}\n" for line in lines))
    return ConfigFile(folder / "pasted.yaml").data["datasets"]["d"]


def refusal(folder, text, **keys):
    with pytest.raises(Unsettled) as refused:
        read(folder, text, **keys)
    return refused.value


def settled(folder, text, **keys):
    """Refused once, and read with the lines that the refusal offers."""
    data = read(folder, text, **keys | as_config(folder, offered(refusal(folder, text, **keys))))
    assert not [warning for warning in data.warnings if "patient" not in warning]
    return data


def otherwise(folder, text, **keys):
    """Read with the other answer to the only doubt, as its sentence spells it."""
    sentence = str(refusal(folder, text, **keys)).splitlines()[0]
    return read(folder, text, **keys | as_config(folder, [sentence.split("`")[-2]]))


def test_clinical_columns_are_refused_in_one_line(tmp_path):
    traits = {name: RNG.integers(1, 80, 12) for name in ("age", "bmi", "stage", "grade", "os_months")}
    text = WIDE.assign(**traits).to_csv(index_label="sample")
    assert offered(refusal(tmp_path, text)) == ["ignore: [age, bmi, stage, grade, os_months]"]
    data = settled(tmp_path, text)
    assert_clean(data)
    assert data.annotations["os_months"] == list(map(str, traits["os_months"]))
    assert otherwise(tmp_path, text).genes == [*GENES, *traits]


TRAITS = ["Age at diagnosis", "OS_MONTHS", "PFS", "daysToDeath", "time", "tumor size (cm)", "vital.status", "relapse"]
TRAITS += [
    "Sex",
    "ECOG",
    "follow-up",
    "risk_score",
    "batch",
    "plate_index",
    "RIN",
    "y",
    "group_code2",
    "tube",
    "survtime",
]


@pytest.mark.parametrize("name", TRAITS)
def test_a_trait_in_either_orientation(tmp_path, name):
    table = VALUES.assign(**{name: [1, 0, 0] * 4})
    for text in (table.to_csv(), table.T.to_csv()):
        data = settled(tmp_path, text, sheet=SHEET)
        assert_clean(data)
        assert data.annotations[name] == ["1", "0", "0"] * 4
        assert otherwise(tmp_path, text, sheet=SHEET).genes == [*GENES, name]


def test_genes_and_measurements_that_only_resemble_traits(tmp_path):
    names = [
        "BMI1",
        "OS9",
        "AGER",
        "EFS",
        "TTR",
        "SET",
        "T",
        "HLA-DRB1",
        "H2A.Y",
        "Os.27.1.S1_at",
        "Tumor necrosis factor",
    ]
    names += ["Death receptor 5", "glucose", "CRP", "MHC class I", *(f"time_{k}" for k in range(12))]
    table = pd.DataFrame(RNG.normal(size=(12, len(names))).round(2), NAMES, names)
    for text in (table.to_csv(), table.T.to_csv()):
        assert read(tmp_path, text, sheet=SHEET).genes == names


def test_any_word_beside_a_panel_of_codes(tmp_path):
    table = pd.concat([VALUES[[]].assign(Überleben=X[:, 0]), PANEL, VALUES[[]].assign(lactate=X[:, 1])], axis=1)
    for text in (table.to_csv(), table.T.to_csv()):
        assert_array_equal(settled(tmp_path, text, sheet=SHEET).X, PANEL)
    mouse = PANEL.rename(columns={f"ENSG{j}": "Actb" + "b" * j for j in range(0, 120, 4)})
    assert_array_equal(read(tmp_path, mouse.to_csv(), sheet=SHEET).X, PANEL)


IDENTIFIERS = {
    "R's row numbers": WIDE.reset_index(names="sample").to_csv(index_label="X"),
    "an order": WIDE.assign(order=SHUFFLED).to_csv(),
    "a count of the rows": WIDE.assign(lfd=range(1001, 1013)).to_csv(),
    "numeric names": WIDE.set_axis(1000 + 7 * SHEET.index).to_csv(index_label="Proband"),
    "rising numeric names": WIDE.set_axis(range(7, 91, 7)).to_csv(index_label="Proband"),
    "a number": WIDE.assign(cell_number=SHUFFLED).to_csv(),
    "NO": WIDE.assign(NO=[3, 1, 1] * 4).to_csv(),
    "two of one name": WIDE.assign(age=1, again=[2, 3] * 6).to_csv().replace("again", "age"),
}


@pytest.mark.parametrize("text", IDENTIFIERS.values(), ids=IDENTIFIERS)
def test_identifiers(tmp_path, text):
    assert_clean(settled(tmp_path, text))
    assert len(otherwise(tmp_path, text).genes) > len(GENES)


def test_a_measurement_that_is_headed_like_an_identifier(tmp_path):
    text = WIDE.assign(mitotic_index=[1.5, 2.25] * 6).to_csv()
    assert settled(tmp_path, text).genes == [*GENES, "mitotic_index"]
    assert_clean(otherwise(tmp_path, text))


@pytest.mark.parametrize(
    "table",
    [
        VALUES.assign(platelets=[218, 381, 249, *range(150, 330, 20)]),
        pd.DataFrame(COUNTS, VALUES.index, GENES).assign(Rare1=[1, 0, 0] * 4),  # 0 and 1 are usual among counts
        VALUES.assign(CD4=SHUFFLED),
    ],
    ids=lambda table: table.columns[-1],
)
def test_no_gene_is_left_out_for_its_values_or_for_matching_the_labels(tmp_path, table):
    for text in (table.to_csv(), table.T.to_csv()):
        assert_array_equal(read(tmp_path, text, sheet=SHEET).X, table)


def test_counts_with_no_sample_names_keep_their_first_gene(tmp_path):
    text = pd.DataFrame(COUNTS, columns=GENES).assign(group=LABELS).to_csv(index=False)
    assert_array_equal(read(tmp_path, text).X, COUNTS)


def test_one_of_a_series_with_no_values_is_a_gene_with_gaps(tmp_path):
    table = PANEL.assign(ENSG7=np.nan)
    for text in (table.to_csv(), table.T.to_csv()):
        assert refusal(tmp_path, text, sheet=SHEET).cure == {"missing": "drop_genes"}
    with pytest.raises(InputError, match="'ND' is not a number"):
        read(tmp_path, PANEL.assign(ENSG7="ND").to_csv(), sheet=SHEET)


def test_all_doubts_come_at_once_and_the_line_keeps_what_was_listed(tmp_path):
    table = VALUES.assign(age=50.5, Ki67_index=0.5, CD8=[np.nan, *range(5, 60, 5)], odd=1.5, CD3=1.5)
    sheet = SHEET.assign(patient=lambda sheet: sheet["name"].replace({"s5": ""}))
    sheet = sheet.drop(0).replace({"group": {"normal": "Normal"}}).sort_index()
    sheet.loc[[1, 2], "group"], sheet.loc[5, "group"], sheet.loc[7, "group"] = "normal", "", "norm"
    table.loc["s9", "CD3"] = np.nan
    keys = {"sheet": sheet, "ignore": "odd", "groups": "patient", "sample_column": "name"}
    assert offered(refusal(tmp_path, table.to_csv(), **keys)) == [
        "ignore: [odd, age, s1, s8, s5]",
        "keep: [Ki67_index]",
        "unlabelled: drop",
        "relabel: {normal: Normal}",
        "missing: impute",
    ]
    assert settled(tmp_path, table.to_csv(), **keys).samples == ["s2", "s3", "s4", "s7", "s9", "s10", "s11", "s12"]


def test_an_error_after_a_doubt_hides_neither(tmp_path):
    message = str(refusal(tmp_path, WIDE.assign(age=50, CD4="<0.1").to_csv()))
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
    assert_clean(read(tmp_path, text, sheet=NUMBERED, ignore="run"))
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


@pytest.mark.parametrize(("spellings", "classes"), [(["Bb", "bb"], 3), (["Tumour", "tumour"], 2)])
def test_labels_that_differ_only_in_case(tmp_path, spellings, classes):
    text = WIDE.assign(group=[*spellings, "wild"] * 4).to_csv()
    assert len(settled(tmp_path, text).classes) == classes
    assert len(otherwise(tmp_path, text).classes) == 5 - classes


def test_classes_takes_a_slip_and_doubts_a_spelling_that_recurs(tmp_path):
    slip = WIDE.assign(group=["No ", *["yes", "no", "other"] * 3, "yes", "YES"]).to_csv()
    assert read(tmp_path, slip, classes=["no", "yes"]).labels == ["no", *["yes", "no"] * 3, "yes", "yes"]
    text = WIDE.assign(group=["Bb", "bb", "wild"] * 4).to_csv()
    assert len(settled(tmp_path, text, classes=["Bb", "wild"]).samples) == 12
    assert len(otherwise(tmp_path, text, classes=["Bb", "wild"]).samples) == 8
    assert read(tmp_path, text, classes=["Bb", "bb"]).labels == ["Bb", "bb"] * 4


def cls_keys(folder, names, codes):
    (folder / "t.cls").write_text(f"12 2 1\n# {names}\n{' '.join([codes] * 4)}\n")
    return {"samples": str(folder / "t.cls")}


def test_a_cls_file_with_two_readings(tmp_path):
    keys = cls_keys(tmp_path, "normal tumour", "1 0 0")
    message = str(refusal(tmp_path, GCT, **keys))
    assert "GenePattern, 1 is tumour, 0 is normal" in message
    assert "GSEA, 1 is normal, 0 is tumour" in message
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
        assert data.genes == GENES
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


def test_the_cure_for_read_table_is_python(tmp_path):
    WIDE.assign(**{"patient's age": 50}, CD4=np.nan).to_csv(tmp_path / "t.csv", na_rep="NA")
    with pytest.raises(ValueError, match="pass this to read_table") as refused:
        read_table(tmp_path / "t.csv", label="group")
    keys = eval(f"dict({' '.join(offered(refused.value))})")
    assert_array_equal(read_table(tmp_path / "t.csv", label="group", **keys).X.dropna(axis=1), X)


@pytest.mark.slow
def test_the_cure_for_predict_is_flags(work):
    released = ROOT / "tests" / "compatibility" / "0.2.0"
    table = pd.read_csv(released / "new_samples.tsv", sep="\t", index_col=0)
    work.write("new.tsv", (table * 10).map("{:,}".format).to_csv(sep="\t", header=False))
    command = ["predict", released / "expected" / "rule.json", "new.tsv"]
    [flags] = offered(work.pclda(*command, fails=True))
    assert flags == "--no-header --decimal ."
    work.pclda(*command, *shlex.split(flags))
    calls, expected = (pd.read_csv(folder / "calls.csv") for folder in (work.folder, released / "expected"))
    assert calls["predicted"].tolist() == expected["predicted"].tolist()


WORDS = st.sampled_from(["no", "null", "1e3", "007", "~", "a: b", "#1", "*", "a, b", "2024-01-01", "it's", "α-1", "y"])


@given(st.lists(WORDS | st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1), min_size=1, unique=True))
def test_any_name_survives_the_paste(tmp_path_factory, names):
    cure = {"ignore": names, "relabel": dict.fromkeys(names, names[0])}
    lines = offered(Unsettled.of(DatasetEntry(table="t.csv"), [Doubt("", cure, {})]))
    assert as_config(tmp_path_factory.mktemp("names"), lines) == cure


def test_samples_that_are_named_like_traits_do_not_turn_the_table(tmp_path):
    table = PANEL.T.set_axis([f"{label}_{i}" for i, label in enumerate(LABELS)], axis=1)
    assert refusal(tmp_path, table.to_csv(), label=None).cure == {"orientation": "genes_in_rows"}
    assert_array_equal(read(tmp_path, table.to_csv(), sheet=NUMBERED.assign(patient=table.columns)).X, PANEL)


def test_numbered_footnotes_are_no_genes(tmp_path):
    assert_clean(read(tmp_path, TALL.to_csv() + "Note 1\nNote 2\n", sheet=SHEET))
