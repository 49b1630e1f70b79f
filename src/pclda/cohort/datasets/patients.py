"""Check for samples that come from one patient, which random splits would put on both sides."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from pclda.cohort.datasets.resemblance import Resemblance
from pclda.cohort.reading.dataset import Dataset
from pclda.cohort.reading.questions import Answers
from pclda.cohort.reading.spellings import is_blank

names_patients = re.compile(
    r"(.*[\W_])?((patient|subject|donor|participant|individual|mouse|animal|case|family)"
    r"[\W_]*(id|identifier|no\.?|nr|num|number|code|name|barcode|#)?|usubjid|mrn|p(at|t)?_?id)",
    re.I,
).fullmatch
_DONOR = r"TCGA[-.]\w\w[-.]\w{4}|GTEX[-.]\w+"
# A name is cut after its first, second or third number, or at its last separator.
_CUTS = [r"\D*\d+", r"\D*\d+\D+\d+", r"\D*\d+\D+\d+\D+\d+", r".+(?=[-_. ])"]


class Grouping(NamedTuple):
    """This proposes that the samples with equal `values` share a patient. A value is "" where it is unknown."""

    values: list[str]
    #: Where the values come from, for a message.
    source: str
    #: The column that `groups` could name, unless the values are cut from names.
    column: str | None = None
    #: Its heading or its form says that it holds patients, so it needs no test.
    is_declared: bool = False

    def separated_pair(self, groups: list[str]) -> tuple[int, int] | None:
        """Return two samples of one patient that are in different groups, if there are any."""
        first: dict[str, int] = {}
        for i, value in enumerate(self.values):
            if value and groups[first.setdefault(value, i)] != groups[i]:
                return first[value], i
        return None


def propose_groupings(data: Dataset) -> list[Grouping]:
    """Return every grouping that is worth a test: declared ones first, and then those with the most groups."""
    donors = [match[0] if match else "" for match in map(re.compile(_DONOR).match, data.samples)]
    found = [Grouping(donors, "the sample names", is_declared=True), *_cut(data.samples, "the sample names")]
    for heading, entries in data.annotations.items():
        values = ["" if is_blank(entry.strip()) else " ".join(entry.split()) for entry in entries]
        is_declared = bool(names_patients(heading)) and len(set(values) - {""}) > 2  # `case` may hold yes and no
        found.append(Grouping(values, f"the column {heading!r}", heading, is_declared))
        if len(set(values)) == len(values) and any(map(str.isalpha, values[0])):
            found += _cut(values, f"the names in the column {heading!r}")
    found = [grouping for grouping in found if grouping.is_declared or _are_many_small_groups(grouping.values)]
    return sorted(found, key=lambda each: (not each.is_declared, -len(set(each.values)), each.column is None))


def open_groupings(proposals: list[Grouping], groups: list[str], resemblance: Resemblance) -> list[Grouping]:
    """Return the proposals that `groups` does not keep together, and that are declared or confirmed by the values."""
    separated = (each for each in proposals if each.separated_pair(groups))
    return [each for each in separated if each.is_declared or resemblance.confirms(each.values, groups)]


def check_patients(data: Dataset, column: str | None) -> tuple[str, Answers] | None:
    """Return a question and its answers, if samples in different groups seem to share a patient.

    `column` is the entry's `groups`. It is tested like any other proposal, and `data` gets a warning if it fails.
    """
    resemblance, groups = Resemblance([data.X], data.labels), data.groups or data.samples
    needs_test = column and not names_patients(column) and len(set(groups)) < len(groups)
    if needs_test and not resemblance.confirms(groups, data.samples, level=1):
        data.warnings.append(f"samples with the same {column!r} are no more alike than others. Is it the patient?")
    found = open_groupings(propose_groupings(data), groups, resemblance)
    if not found:
        return None
    i, k = found[0].separated_pair(groups) or (0, 0)
    text = f"by {found[0].source}, {data.samples[i]} and {data.samples[k]} look like repeated patients"
    text += "" if found[0].is_declared else ", and such samples resemble each other"
    text += f", which `groups: {column}` does not keep together" if column else ""
    answers: Answers = {"If they share a patient, set `groups` to a column that has every sample's patient": {}}
    # We offer the first grouping, or a wider one such as the family, if it leaves no other grouping open.
    for offer in [found[0], *open_groupings(found, found[0].values, resemblance)]:
        if offer.column and all(offer.values) and not open_groupings(found, offer.values, resemblance):
            answers = {"If they share a patient": {"groups": offer.column}}
            break
    answers[f"If no two {'groups' if column else 'samples'} share a patient"] = {"independent": True}
    return f"{text}. Splits that separate one patient's samples make the error look too small.", answers


def _cut(names: list[str], source: str) -> Iterator[Grouping]:
    for cut in _CUTS:
        matches = map(re.compile(cut).match, names)
        yield Grouping([match[0] if match else name for match, name in zip(matches, names, strict=True)], source)


def _are_many_small_groups(values: list[str]) -> bool:
    """Tell whether some values repeat, and there are many with few samples each, unlike those of sex or stage."""
    counts = Counter(filter(None, values))
    n = counts.total()
    return n > len(counts) >= max(4, n / 12, min(n / 3, 8))
