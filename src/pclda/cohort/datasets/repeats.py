"""Signs that several samples come from one patient, which random splits would put on both sides."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from pclda.cohort.reading.dataset import Dataset
from pclda.cohort.reading.labels import is_blank

_UNIT = r"patient|subject|donor|participant|individual|person|mouse|animal|case|family|litter|twin|pair|pt|subj"
names_patients = re.compile(
    rf"(.*[\W_])?(({_UNIT})[\W_]*(id|identifier|no\.?|nr|num|number|code|name|barcode|#)?|usubjid|mrn|pat_?id|pid)",
    re.I,
).fullmatch
_names_traits = re.compile(
    r"(^|[\W_])(age|stage|grade|type|subtype|tissue|site|dose|time|day|week|month|year|date|score|size|weight|bmi"
    r"|status|well|lane|position|batch|plate|run|chip|slide|flowcell|center|centre|hospital|visit|rep"
    r"|replicate|timepoint)s?($|[\W_])",
    re.I,
)
_is_code = re.compile(r"[A-Za-z][A-Za-z ]*[-_. ]?\d[\w.-]*|0\d+|\d+-\d{2,}|TCGA-\w\w-\w{4}").fullmatch
_is_long_number = re.compile(r"(?!(19|20)\d\d$)\d{4,}").fullmatch  # and no year
# A patient, then what tells the patient's samples apart: TCGA-A1-A0SB-01A, P01_a, P01-pre, P01T.
_SAMPLE_NAMES = [
    r"(TCGA[-.]\w\w[-.]\w{4})[-.].+",
    r"(GTEX[-.]\w+)[-.].+",
    r"(.*\d.*)[-_. ][^-_. ]+",
    r"(.*\d)[A-Za-z]+",
]


@dataclass(frozen=True)
class Sign:
    """Something that tells which samples share a patient: a column, or else their names."""

    column: str | None
    #: For each sample; blank where it tells nothing.
    patients: list[str]

    @property
    def is_headed_as_patients(self) -> bool:
        return bool(self.column and names_patients(self.column))

    def parted_by(self, groups: Sequence[Hashable]) -> tuple[int, int] | None:
        """Two samples of one patient that are in different groups, if there are any."""
        first: dict[str, int] = {}
        for i, patient in enumerate(self.patients):
            if not is_blank(patient) and groups[first.setdefault(patient, i)] != groups[i]:
                return first[patient], i
        return None

    def describe(self, pair: tuple[int, int], samples: list[str]) -> str:
        both = " and ".join(samples[i] for i in pair)
        if self.column is None:
            return f"sample names such as {both} look like repeated patients"
        return f"the column {self.column!r} looks like repeated patients: {both} both have {self.patients[pair[0]]!r}"


def find_signs(data: Dataset) -> list[Sign]:
    """All of them, the likeliest first."""
    columns = {name: [entry.strip() for entry in entries] for name, entries in data.annotations.items()}
    signs = [Sign(name, entries) for name, entries in columns.items() if _holds_patients(name, entries)]
    signs.sort(key=lambda sign: not sign.is_headed_as_patients)
    for pattern in _SAMPLE_NAMES:
        patients = [found[1] if (found := re.fullmatch(pattern, name)) else "" for name in data.samples]
        counts = _counts(patients)
        if _repeats(counts) and (pattern in _SAMPLE_NAMES[:2] or _are_small_groups(counts, len(patients))):
            return [*signs, Sign(None, patients)]
    return signs


def open_signs(data: Dataset, groups_column: str | None) -> list[tuple[Sign, tuple[int, int]]]:
    """The signs that the data set's groups do not account for, each with two samples that they part."""
    groups = data.groups or data.samples
    # Once the patients are named, a column that cuts across them and is not headed as patients is some trait.
    knows_patients = bool(groups_column and names_patients(groups_column)) and len(set(groups)) < len(groups)
    signs = [s for s in find_signs(data) if not knows_patients or s.is_headed_as_patients or s.column is None]
    return [(sign, pair) for sign in signs if (pair := sign.parted_by(groups))]


def _holds_patients(heading: str, entries: list[str]) -> bool:
    counts = _counts(entries)
    if not _repeats(counts):
        return False
    if names_patients(heading):
        return len(counts) > 2  # a column `case` of yes and no is a label
    words = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", heading)  # BatchID, visit2
    if _names_traits.search(words) or not _are_small_groups(counts, len(entries)):
        return False
    # Measurements and traits repeat by chance, and so unevenly. Patients have codes, or a planned number of samples.
    planned = len(set(counts.values())) == 1
    numbered = all(map(_is_long_number, counts)) and len(counts) <= 0.75 * counts.total()
    return len(counts) >= 5 and (planned or numbered or all(map(_is_code, counts)))


def _counts(entries: list[str]) -> Counter[str]:
    return Counter(entry for entry in entries if not is_blank(entry))


def _repeats(counts: Counter[str]) -> bool:
    return counts.total() > len(counts)


def _are_small_groups(counts: Counter[str], n: int) -> bool:
    """Many values with few samples each, unlike sex or stage."""
    return counts.total() > n / 2 and len(counts) >= max(4, n / 12, min(n / 3, 8))
