"""The signs that samples seem to share patients."""

import numpy as np
import pytest

from pclda.cohort.datasets.repeats import open_signs
from pclda.cohort.reading.dataset import Dataset


def signs(samples=None, **columns):
    columns = {name: list(map(str, values)) for name, values in columns.items()}
    samples = samples or [f"s{i}" for i in range(len(next(iter(columns.values()))))]
    data = Dataset(np.zeros((len(samples), 1)), samples, ["g"], annotations=columns)
    return [sign.column for sign, _ in open_signs(data, None)]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("patient", [1, 1, *range(2, 30)]),
        ("Donor ID", list("AABBCC")),
        ("source", [f"P{i:02}" for i in np.random.default_rng(0).integers(0, 20, 40)]),
        ("who", np.arange(30) // 3),
        ("origin", [name for name in "abcdefgh" for _ in range(2)]),
    ],
)
def test_a_column_of_patients(name, values):
    assert signs(sex=(["F", "M"] * 20)[: len(values)], **{name: values}) == [name]


@pytest.mark.parametrize(
    "names",
    [
        [f"P{i:02}_{part}" for i in range(6) for part in "ab"],
        [f"P{i}{part}" for i in range(6) for part in "TN"],
        [f"TCGA-A1-A{i:03}-01A-11R" for i in range(50)] + ["TCGA-A1-A000-11A-11R"],
    ],
)
def test_sample_names_that_share_a_patient(names):
    assert signs(names) == [None]


@pytest.mark.parametrize("n", [8, 12, 30, 100, 500])
def test_traits_and_plain_names_raise_no_alarm(n):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        traits = {
            "sex": rng.choice(["F", "M"], n),
            "case": rng.choice(["yes", "no"], n),
            "patient age": rng.integers(30, 80, n),
            "Alter": rng.integers(30, 80, n),
            "T": rng.choice(["T1", "T2", "T3", "T4"], n),
            "ajcc": rng.choice(["I", "IIA", "IIB", "IIIA", "IIIB", "IV"], n),
            "rin": rng.uniform(6, 10, n).round(1),
            "diagnosed": rng.integers(2000, 2020, n),
            "patient": range(n),
            "SeqBatchID": [f"B{i // 4}" for i in range(n)],
        }
        assert signs(**traits) == []
    for pattern in ("GSM{i}", "sample_{i}", "day{k}_rep{i}", "S{i}_L001", "row {i}", "TCGA-A1-{i:04}-01", "{i}.bam"):
        assert signs([pattern.format(i=i, k=i % 3) for i in range(n)]) == []
