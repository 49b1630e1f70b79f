"""Match classes, groups and the values under `where`, whose spellings may differ from sample to sample."""

import re
from collections import Counter
from collections.abc import Iterable

from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading.dataset import Dataset
from pclda.cohort.reading.questions import Keys, Questions
from pclda.errors import InputError, abridge, suggest

# Unlike among numbers, "none" and "-" are not blank, as they may name a class. TCGA writes the forms in brackets.
is_blank = re.compile(
    r"|na|#?n/a|<na>|nan|null|\?|\.|'--|#(value|ref|div/0)!|\[(not [a-z ]+|unknown|discrepancy|pending)\]", re.I
).fullmatch


def spellings_of(name: str, entries: Iterable[str]) -> set[str]:
    """Return the entries that differ from a name at most in letter case or spaces, or as 1 and 1.0."""
    return {entry for entry in set(entries) if _folded(entry) == _folded(name)}


def may_differ(counts: Counter[str]) -> bool:
    """Tell whether spellings of one word may mean different things. A typing error occurs once; Bb and bb recur."""
    cased = Counter(_without_spaces(entry) for entry in counts.elements())
    return sum(count > 1 for count in cased.values()) > 1


def unify(entries: list[str], what: str, notes: list[str]) -> list[str]:
    """Replace spellings that differ only in letter case or spaces, or as 1 and 1.0, by the commonest of them."""
    commonest: dict[str, str] = {}
    for counts in _by_spelling(entries):
        commonest |= dict.fromkeys(counts, counts.most_common(1)[0][0])
        if len(counts) > 1:
            notes.append(f"read as one {what}: {abridge(map(repr, counts))}")
    return [commonest[entry] for entry in entries]


def ask_about_spellings(labels: list[str], source: str, questions: Questions) -> None:
    for counts in filter(may_differ, _by_spelling(labels)):
        first, *others = (label for label, _ in counts.most_common())
        as_several = {"classes": sorted(set(labels), key=lambda label: (label.casefold(), label))}
        _ask_if_one_class(counts, source, {"relabel": dict.fromkeys(others, first)}, as_several, questions)


def _ask_if_one_class(
    spellings: Iterable[str], source: str, as_one: Keys, as_several: Keys, questions: Questions
) -> None:
    questions.ask(
        f"{source}: the labels {abridge(map(repr, spellings))} differ only in letter case.",
        {"If they are one class": as_one, "If they are different classes": as_several},
    )


def class_of_labels(labels: list[str], classes: list[str], source: str, key: str = "classes") -> dict[str, str]:
    """Return each label's class, if it has one. A class that no label spells exactly takes those spelt like it."""
    class_of = {name: name for name in classes}
    for name in (name for name in classes if name not in labels):
        alike = spellings_of(name, labels) - set(class_of)
        if not alike:
            raise InputError(f"{source}: `{key}` has {name!r}, which no sample has; {suggest(name, labels)}")
        class_of |= dict.fromkeys(alike, name)
    return class_of


def other_spellings(labels: list[str], class_of: dict[str, str], source: str, questions: Questions) -> dict[str, str]:
    """Return the class of each remaining label that is spelt like exactly one class."""
    found: dict[str, str] = {}
    for counts in _by_spelling(labels):
        classes = [*{class_of[label] for label in counts if label in class_of}]
        others = [label for label in counts if label not in class_of]
        if len(classes) == 1 and others:
            found |= dict.fromkeys(others, classes[0])
            if may_differ(counts):
                as_one, as_two = ({"relabel": dict.fromkeys(others, new)} for new in (classes[0], f"not {classes[0]}"))
                _ask_if_one_class(counts, source, as_one, as_two, questions)
    return found


def choose_classes(data: Dataset, entries: list[DatasetEntry], is_test: bool = False) -> Dataset:
    """Return the samples that remain after the key `classes` of each derived entry."""
    for entry in entries:
        if entry.base and entry.classes:
            labels = data.labels or []
            class_of = class_of_labels(
                labels, classes_to_expect(labels, entry.classes, is_test), f"data set {entry.base!r}"
            )
            data = data.take_samples([i for i, label in enumerate(labels) if label in class_of])
            data.labels, data.classes = [class_of[label] for label in labels if label in class_of], list(entry.classes)
            data.notes += note_other_classes(labels, class_of)
    return data


def classes_to_expect(labels: list[str], classes: list[str], is_test: bool) -> list[str]:
    """Return the classes that must occur. A test cohort may lack one, unless it has a label that no class takes."""
    present = [name for name in classes if spellings_of(name, labels)]
    return present if is_test and {*map(_folded, labels)} <= {*map(_folded, present)} else classes


def note_other_classes(labels: list[str], class_of: dict[str, str]) -> list[str]:
    others = Counter(label for label in labels if label not in class_of)
    return [f"not in `classes`, so left out: {abridge(f'{n} of {c!r}' for c, n in others.items())}"] if others else []


def _by_spelling(entries: list[str]) -> list[Counter[str]]:
    spellings: dict[str, Counter[str]] = {}
    for entry in entries:
        spellings.setdefault(_folded(entry), Counter())[entry] += 1
    return list(spellings.values())


def _without_spaces(label: str) -> str:
    return re.sub(r"\s|(?<=\d)[.,]0+$", "", label)


def _folded(label: str) -> str:
    return _without_spaces(label).casefold()
