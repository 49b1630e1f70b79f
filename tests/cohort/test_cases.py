"""Small cohorts, each of which once got a wrong number or a needless refusal, and tables shaped like real ones."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from answers import offered
from numpy.testing import assert_allclose, assert_array_equal

from pclda import RidgeLDA, read_table
from pclda.cohort.datasets.for_study import read_for_fit, read_for_study
from pclda.cohort.entry import DatasetEntry
from pclda.errors import InputError

CASES = Path(__file__).with_name("cases")


def chain(folder, table="t.csv", **keys):
    folder, keys = CASES / folder, {"table": table, "label": "cls"} | keys
    if (folder / "sheet.csv").exists():
        keys.setdefault("samples", "sheet.csv")
    return [DatasetEntry(**keys | {key: str(folder / keys[key]) for key in ("table", "samples") if key in keys})]


def study(folder, table="t.csv", **keys):
    return read_for_study("d", chain(folder, table, **keys))


def refusal(folder, table="t.csv", **keys):
    with pytest.raises(InputError) as refused:
        study(folder, table, **keys)
    return str(refused.value)


def write(folder, X, labels, samples=None, genes=None, table="t.csv"):
    """Write X (n, p) with genes in rows, and its sheet."""
    samples = samples or [f"S{i}" for i in range(len(X))]
    pd.DataFrame(X.T, genes or [f"G{j}" for j in range(X.shape[1])], samples).to_csv(folder / table)
    pd.DataFrame({"sample": samples, "cls": labels}).to_csv(folder / "sheet.csv", index=False)


@pytest.mark.parametrize(("case", "p"), [("feature-words", 9), ("glcm-id", 4), ("pt-stage", 30)])
def test_ordinary_names_raise_no_question(case, p):
    description = study(case)[1]
    assert (len(description.genes), description.warnings, description.groups) == (p, [], None)


def test_a_tumour_stage_that_is_given_as_groups_gets_a_warning():
    assert "'pT' are no more alike" in study("pt-stage", groups="pT")[1].warnings[0]


def test_flat_profiles_are_not_copies(tmp_path):
    data, description = study("flat-profiles-cv", independent=True, transform="none")
    X = data.rows.X
    assert ((X == 0).all(axis=1).sum(), description.groups, description.warnings) == (34, None, [])

    names = description.samples
    write(tmp_path, X[:70], description.labels[:70], names[:70], table="train.csv")
    write(tmp_path, X[70:], description.labels[70:], names[70:], table="test.csv")
    cohorts = [
        chain(tmp_path, f"{name}.csv", samples=CASES / "flat-profiles-cv/sheet.csv") for name in ("train", "test")
    ]
    assert read_for_study("a", cohorts[0], "b", cohorts[1])[0].n_external == 50

    busy = int(X.sum(axis=1).argmax())
    write(tmp_path, np.vstack([X, X[busy]]), [*description.labels, description.labels[busy]])
    groups = study(tmp_path)[1].groups
    assert (groups[busy], len(set(groups))) == (groups[-1], 120)


def test_fractional_counts_whose_depth_differs_by_class_are_refused_like_whole_ones(tmp_path):
    rng, y = np.random.default_rng(0), np.arange(40) // 20
    X = np.exp(rng.normal(5, 1.5, 200) + rng.normal(0, 0.3, (40, 200))) * (1 + y[:, None])
    for values in (X.round(3), X.round()):
        write(tmp_path, values, y)
        assert offered(refusal(tmp_path)) == ["transform: log_cpm"]


@pytest.mark.parametrize("suffix", [".2", "_2", "_rep", ".1", "r"])
def test_a_repeated_sample_with_a_suffix(tmp_path, suffix):
    rng, patient = np.random.default_rng(0), np.arange(60) // 2
    X = 8 + rng.normal(size=(30, 200))[patient] + 0.3 * rng.normal(size=(60, 200))
    write(tmp_path, X, patient % 2, [f"TS{k}{end}" for k in range(1, 31) for end in ("", suffix)])
    assert f"TS1 and TS1{suffix} look like repeated patients" in refusal(tmp_path)


def test_genes_take_their_names_from_the_column_in_which_they_are_distinct(work):
    folder = CASES / "gene-names-from-class-column"
    keys = {"table": str(folder / "train.csv"), "samples": str(folder / "sheet.csv"), "label": "group"}
    work.write("study.yaml", {"datasets": {"panel": keys | {"transform": "log2p1"}}})
    work.pclda("fit", "study.yaml", "panel", "--method", "Ridge-LOO")
    for table in ("new.csv", "new_reordered.csv"):
        work.pclda("predict", "rule.json", folder / table)
        assert pd.read_csv(work.folder / "calls.csv")["predicted"].tolist() == ["benign", "case"] * 6
    assert read_table(**keys, ignore=["GENE1*"]).X.columns[9:11].tolist() == ["GENE09", "GENE20"]
    assert len(read_table(**keys, ignore=["Housekeeping"]).X.columns) == 26


def test_a_test_cohort_takes_its_names_from_the_column_that_has_the_training_genes(tmp_path):
    X = np.random.default_rng(0).normal(size=(12, 5))
    write(tmp_path, X, list("ab" * 6))
    table = pd.read_csv(tmp_path / "t.csv", index_col=0)
    table.iloc[:, :6].to_csv(tmp_path / "train.csv")
    table.iloc[::-1, 6:].reset_index(names="symbol").rename("probe{}".format).to_csv(tmp_path / "test.csv")
    assert_allclose(read_for_study("a", chain(tmp_path, "train.csv"), "b", chain(tmp_path, "test.csv"))[0].rows.X, X)


def test_repeated_gene_names_can_be_fitted_but_are_never_matched_by_position(tmp_path):
    folder = CASES / "repeated-gene-names"
    data = read_table(folder / "t.csv", samples=folder / "sheet.csv", label="cls")
    assert RidgeLDA().fit(data.X, data.y).feature_names_in_[:2].tolist() == ["TP53 (row 2)", "TP53 (row 3)"]
    assert_array_equal(study(folder)[0].rows.X, data.X)
    with pytest.raises(InputError, match=r"ignore: \[TP53\]"):
        read_for_fit("d", chain(folder))
    assert len(read_for_fit("d", chain(folder, ignore="row 2")).genes) == 3

    table = pd.read_csv(folder / "t.csv", index_col=0)
    table.iloc[:, ::2].to_csv(tmp_path / "twice.csv")
    table.iloc[1:, 1::2].to_csv(tmp_path / "once.csv")
    for names in (["twice.csv", "once.csv"], ["once.csv", "twice.csv"]):
        train, test = (chain(folder, tmp_path / name) for name in names)
        with pytest.raises(InputError, match=r"(?s)^data set a: .*ignore: \[TP53\]$"):
            read_for_study("a", train, "b", test)
        assert len(read_for_study("a", chain(folder, tmp_path / names[0], ignore="TP53"), "b", test)[1].genes) == 2
    halves = [[*chain(folder), DatasetEntry(base="d", where={"sample": list(table.columns[k::2])})] for k in (0, 1)]
    assert len(read_for_study("a", halves[0], "b", halves[1])[1].genes) == 4  # both come from one table


@pytest.mark.parametrize("label", ["disease state", "characteristics_ch1_2"])
def test_the_labels_own_line_in_a_geo_file_is_not_another_column(label):
    annotations = study("geo-label-alarm", "g_series_matrix.txt", label=label)[1].annotations
    assert set(annotations) == {"age", "title", "characteristics_ch1"}


def test_a_copy_of_the_labels_and_a_row_number_raise_a_question():
    assert offered(refusal("label-copy-is-a-gene", "grp25.csv", label="group")) == ["ignore: [grp]"]
    assert offered(refusal("row-number-with-gap", label="Class")) == ["ignore: [Idx]"]


@pytest.mark.parametrize("table", ["new.csv", "new_nocall.csv"])
def test_new_samples_may_be_named_by_numbers(work, table):
    folder = CASES / "predict-numeric-names"
    work.pclda("predict", folder / "rule.json", folder / table)
    assert pd.read_csv(work.folder / "calls.csv")["sample"].tolist() == [39, 40, 41]


@pytest.mark.parametrize(
    ("table", "sheet"),
    [("rsem.tsv", "sheet.csv"), *(("pg_matrix.tsv", f"sheet{kind}.csv") for kind in ("", "_raw", "_full"))],
)
def test_a_sample_that_is_named_by_its_file_joins_its_row(table, sheet):
    folder = CASES / "run-file-names-not-joined"
    keys = {} if table == "rsem.tsv" else {"ignore": ["N.Sequences", "N.Proteotypic.Sequences"]}
    data = read_table(folder / table, samples=folder / sheet, label="group", missing="impute", **keys)
    plain = pd.read_csv(folder / table, sep="\t").iloc[:, -12:]
    names = plain.columns.str.extract(r"(\d\d[FM]_\d)")[0]
    assert_array_equal(data.X, plain.T)
    assert data.y.tolist() == pd.read_csv(folder / "sheet.csv", index_col=0)["group"][names].tolist()


def test_a_transform_of_small_concentrations_is_applied():
    plain = pd.read_csv(CASES / "small-concentrations" / "t.csv").iloc[:, 2:]
    assert_allclose(study("small-concentrations", transform="log2p1")[0].rows.X, np.log2(plain + 1))


def combine(*parts):
    return [" ".join(words).strip() for words in pd.MultiIndex.from_product([part.split("|") for part in parts])]


PLAIN_NAMES = {
    "metabolomics": combine(
        "Total|Free|Plasma|Urinary|Oxidised|Bound",
        "cholesterol|lactate|nitric oxide|uric acid|bile acid class|glycaemic index|amino group|2-hydroxybutyrate",
    ),
    "lipidomics": combine(
        "Small|Large|Very large",
        "HDL|LDL|VLDL",
        "size|particle number|mass|triglycerides (%)|PC(16:0/18:1)|lipid class",
    ),
    "proteomics": combine(
        "|Soluble|Cleaved|Phosphorylated",
        "Sex hormone-binding globulin|Programmed cell death 1|Tumor necrosis factor|Survival motor neuron protein|"
        "Early growth response|Tissue factor|High mobility group|Cancer antigen 125|Glycation product, AGE",
    ),
    "radiomics": [
        name.replace(" ", "_")
        for name in combine(
            "original|wavelet-LLH|log-sigma-3-0-mm-3D|square",
            "glcm Id|glcm Idm|firstorder Mean|firstorder Median|shape MajorAxisLength|glszm ZoneSize|glrlm LongRun|"
            "tumor volume|time to peak|glcm MCC",
        )
    ],
}


@pytest.mark.parametrize("field", PLAIN_NAMES)
@pytest.mark.parametrize("genes_in_rows", [False, True])
def test_tables_whose_features_have_long_names_in_plain_words(tmp_path, field, genes_in_rows):
    rng, names, y = np.random.default_rng(0), PLAIN_NAMES[field], np.arange(60) // 30
    factors = rng.normal(size=(60, 3)) + np.outer(y, [1.5, 0, 0])
    logs = rng.normal(1, 2, len(names)) + 0.3 * factors @ rng.normal(size=(3, len(names)))
    X = np.exp(logs + rng.normal(0, 0.4, logs.shape)).round(4)
    if genes_in_rows:
        write(tmp_path, X, y, genes=names)
    else:
        pd.DataFrame(X, [f"S{i}" for i in range(60)], names).assign(cls=y).to_csv(tmp_path / "t.csv")
    for transform in (None, "log2p1"):
        data, description = study(tmp_path, transform=transform)
        assert (description.genes, description.warnings) == (names, [])
        assert_allclose(data.rows.X, np.log2(X + 1) if transform else X)
