"""A proposed grouping raises a question if its samples resemble each other, or if it is declared to hold patients."""

import numpy as np
import pandas as pd
import pytest

from pclda.cohort.datasets import resemblance
from pclda.cohort.datasets.patients import check_patients
from pclda.cohort.datasets.resemblance import Resemblance
from pclda.cohort.reading.dataset import Dataset

PAIRS = np.arange(40) // 2


def values(patient, shared=0.5, seed=0):
    """Draw 200 genes, of whose variance a patient's samples have this share in common."""
    rng = np.random.default_rng(seed)
    common = rng.normal(size=(patient.max() + 1, 200))[patient]
    return np.sqrt(shared) * common + np.sqrt(1 - shared) * rng.normal(size=common.shape)


def dataset(X, samples=None, labels=None, groups=None, **columns):
    columns = {name: list(map(str, entries)) for name, entries in columns.items()}
    samples, genes = samples or [f"s{i}" for i in range(len(X))], [f"g{j}" for j in range(X.shape[1])]
    return Dataset(X, samples, genes, labels, groups=columns.get(groups), annotations=columns)


def offer(X, groups=None, **keys):
    """Return the keys of the first answer, or None if there is no question."""
    question = check_patients(dataset(X, groups=groups, **keys), groups)
    return question and next(iter(question[1].values()))


def test_the_share_is_that_of_a_plain_calculation():
    X, patient = values(PAIRS, 0.1), [f"p{k}" if k < 15 else "" for k in PAIRS]
    correlations = pd.DataFrame((X - X.mean(axis=0)) / X.std(axis=0)).T.corr() - 2 * np.eye(40)
    expected = np.mean(PAIRS[correlations.idxmax()][:30] == PAIRS[:30])
    assert 0 < expected < 1
    assert Resemblance([X], None).share(patient, list(map(str, range(40)))) == pytest.approx(expected)


@pytest.mark.parametrize("column", [PAIRS, [f"T{k}" for k in PAIRS], [chr(97 + k) for k in PAIRS]])
def test_a_column_counts_by_its_values_under_any_heading(column):
    for heading in ("source", "pT", "batch"):
        assert offer(values(PAIRS), sex=["F", "M"] * 20, **{heading: column}) == {"groups": heading}
        assert offer(values(PAIRS, 0), **{heading: column}) is None


@pytest.mark.parametrize("heading", ["patient", "Donor ID", "bcr_patient_barcode", "pt_id"])
def test_a_column_that_is_headed_as_patients_counts_in_any_case(heading):
    assert offer(values(PAIRS, 0), **{heading: [1, 1, *range(2, 40)]}) == {"groups": heading}


@pytest.mark.parametrize(
    "forms",
    [
        ("P{}_a", "P{}_b"),
        ("P{}T", "P{}N"),
        ("TS{}", "TS{}.2"),
        ("P{}", "P{}_2"),
        ("P{}", "P{}_rep"),
        ("P{}", "P{}r"),
        ("2021_P{}a", "2021_P{}b"),
    ],
)
def test_names_and_titles_that_share_a_patient(forms):
    names = [form.format(k) for k in range(20) for form in forms]
    assert offer(values(PAIRS), samples=names) == offer(values(PAIRS), title=names) == {}
    assert offer(values(PAIRS, 0), samples=names) is None


def test_a_few_repeated_patients_among_many_are_found():
    patient = np.r_[0, 1, 2, np.arange(50)]
    assert offer(values(patient), samples=[f"P{k}{'_2' * (i < 3)}" for i, k in enumerate(patient)]) == {}


def test_a_repeated_tcga_donor_counts_in_any_case():
    names = [f"TCGA-A1-A{i:03}-01A-11R" for i in range(39)]
    assert offer(values(PAIRS, 0), samples=[*names, "TCGA-A1-A000-11A-11R"]) == {}
    assert offer(values(PAIRS, 0), samples=[*names, "TCGA-A1-A999-11A-11R"]) is None


def test_the_patient_is_offered_and_not_a_trait_of_the_patient():
    age = np.random.default_rng(0).integers(40, 60, 20)[PAIRS]
    assert offer(values(PAIRS), age=age, who=PAIRS) == {"groups": "who"}
    assert offer(values(PAIRS), groups="who", age=age, who=PAIRS) is None
    assert offer(values(PAIRS), samples=[f"P{k}_{i}" for i, k in enumerate(PAIRS)], age=age) == {}


def test_the_given_groups_are_tested_and_hide_no_other_grouping():
    stage = np.random.default_rng(0).integers(4, size=40)
    assert offer(values(PAIRS), groups="stage", stage=stage, who=PAIRS) == {"groups": "who"}
    for shared, column, is_warned in [(0, stage, True), (0.5, PAIRS, False)]:
        data = dataset(values(PAIRS, shared), groups="x", x=column)
        assert check_patients(data, "x") is None
        assert bool(data.warnings) == is_warned


def test_samples_that_are_alike_only_by_their_class_raise_no_question():
    y = np.arange(40) // 20
    size = np.where(y, np.arange(40), 0)  # every control has a tumour of size 0
    assert offer(values(y), labels=list(map(str, y)), size=size, rack=np.arange(40) // 5) is None


def test_a_large_table_is_tested_on_some_of_its_samples(monkeypatch):
    monkeypatch.setattr(resemblance, "_MOST", 100)
    patient = np.arange(300) // 2
    assert offer(values(patient), who=patient) == {"groups": "who"}
    assert offer(values(patient, 0), who=patient) is None


@pytest.mark.parametrize("n", [8, 30, 100])
def test_traits_and_plain_names_raise_no_question(n):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        traits = {
            "sex": rng.choice(["F", "M"], n),
            "case": rng.choice(["yes", "no"], n),
            "patient age": rng.integers(30, 80, n),
            "ajcc": rng.choice(["I", "IIA", "IIB", "IIIA", "IIIB", "IV"], n),
            "rin": rng.uniform(6, 10, n).round(1),
            "diagnosed": rng.integers(2000, 2020, n),
            "patient": range(n),
            "SeqBatchID": [f"B{i // 4}" for i in range(n)],
        }
        assert offer(values(np.arange(n), seed=seed), **traits) is None
    for pattern in ("GSM{i}", "sample_{i}", "day{k}_rep{i}", "S{i}_L001", "row {i}", "TCGA-A1-{i:04}-01", "{i}.bam"):
        assert offer(values(np.arange(n)), samples=[pattern.format(i=i, k=i % 3) for i in range(n)]) is None
