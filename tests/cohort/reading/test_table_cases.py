"""Each folder of cases/ gets the result in its expected.txt."""

from pathlib import Path

import numpy as np
import pytest
import yaml
from numpy.testing import assert_array_equal

import pclda
from pclda import read_table
from pclda.errors import InputError

CASES = Path(__file__).with_name("cases")
AB = list("aaabbb")
FIRST = [765, 67, 453, 503, 354]
FEATURES = np.loadtxt(CASES / "features-named-like-ids" / "x.csv", delimiter=",", skiprows=1, usecols=range(1, 6))[0]
QUARTERS = [value + 0.25 for value in FIRST]

# The shape, the labels, the first sample's first values, and what the notes must say.
READ = {
    "cbio-hash-rows": ((6, 5), AB, FIRST, "the header is row 5"),
    "empty-notes-column": ((6, 5), AB, QUARTERS, "not read as genes: column 1 (sample), column 3 (notes)"),
    "featurecounts": ((6, 5), AB, FIRST, "(Chr), column 3 (Start), column 4 (End), column 5 (Strand), column 6 (Len"),
    "featurecounts-bam-paths": ((6, 5), AB, FIRST, "out/s1.bam to s1"),
    "features-named-like-ids": ((12, 5), list("ab" * 6), FEATURES, "NO, Ki67_index, copy_number"),
    "gct-cls": ((6, 5), AB, FIRST, "0 is a, 1 is b"),
    "gene-name-as-date-serial": ((6, 5), AB, FIRST, "read as genes: TP53, 44256, 44257, EGFR, MYC"),
    "geo-key-status": ((6, 5), ["case"] * 3 + ["control"] * 3, FIRST, "genes in rows"),
    "geo-two-channels": ((6, 5), AB, FIRST, "tissue_ch2"),
    "leading-zeros": ((6, 5), AB, FIRST, "007 to 7"),
    "numeric-names-longer-sheet": ((6, 40), AB, [11, 1, 0, 3, 10], "left out: 7, 8, 9, 10, 11 and 1 more"),
    "thousands-and-decimals": ((6, 5), AB, [7652.5, 672.5, 4532.5, 5032.5, 3542.5], "thousands separator"),
    "total-row": ((6, 5), AB, QUARTERS, "totals: rows 8"),
}
# The message, and the keys that it offers as a fix with the labels that they give.
REFUSED = {
    "arff": (r"x.arff: an ARFF file has no header row; save", None, None),
    "mat": (r"not UTF-8 text; save the table as xlsx, or as CSV", None, None),
    "gct-666-label": (r"(?s)label is missing \(2 in all: s3, s6\).*unlabelled='drop'", {"unlabelled": "drop"}, "aabb"),
    "unlabelled-samples": (r"(?s)missing \(2 in all: s3, s6\).*unlabelled='drop'", {"unlabelled": "drop"}, "aabb"),
    "geo-key-twice": (r"2 values .* treatment_ch1, treatment_ch1_2", {"label": "treatment_ch1_2"}, "aaabbb"),
    "geo-stray-class": (r"(?s)x.txt, tissue: .* of GSM6.*ignore=\['GSM6'\]", {"ignore": ["GSM6"]}, "aaabb"),
}


def read_case(name, **fix):
    keys = yaml.safe_load((CASES / name / "study.yaml").read_text())["datasets"]["d"]
    return read_table(**keys | {key: CASES / name / keys[key] for key in ("table", "samples") if key in keys} | fix)


def test_no_case_is_forgotten():
    assert {folder.name for folder in CASES.iterdir()} == {*READ, *REFUSED}


@pytest.mark.parametrize("name", READ)
def test_read(name):
    shape, labels, first, note = READ[name]
    data = read_case(name)
    assert (data.X.shape, data.y.tolist()) == (shape, labels)
    assert not data.warnings
    assert_array_equal(data.X.iloc[0, :5], first)
    assert note in "\n".join(data.notes)
    assert "#" not in "".join(data.notes)


@pytest.mark.parametrize("name", REFUSED)
def test_refused_with_a_fix_that_works(name):
    message, fix, labels = REFUSED[name]
    with pytest.raises(InputError, match=message):
        read_case(name)
    if fix:
        assert read_case(name, **fix).y.tolist() == list(labels)


def test_the_classes_of_a_cls_file_can_be_ordered_without_a_label(tmp_path):
    (tmp_path / "x.csv").write_text("gene,s1,s2,s3,s4\nA,1.5,2.5,0.5,3.1\nB,2.2,0.1,1.3,0.7\n")
    (tmp_path / "x.cls").write_text("4 2 1\n# ill well\nill well well ill\n")
    data = pclda.read_table(tmp_path / "x.csv", samples=tmp_path / "x.cls", classes=["well", "ill"])
    assert list(data.y) == ["ill", "well", "well", "ill"]
