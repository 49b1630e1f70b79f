"""Classes, groups and the values under `where`, whose spellings may differ from sample to sample."""

import re
from collections import Counter
from collections.abc import Iterable

from pclda.cohort.reading.dataset import Dataset
from pclda.cohort.reading.doubts import Doubts
from pclda.errors import InputError, abridge, suggest

# Fewer than for numbers: "none" and "-" are likely names of a class. Those in brackets are TCGA's and cBioPortal's.
is_blank = re.compile(
    r"|na|#?n/a|<na>|nan|null|\?|\.|'--|#(value|ref|div/0)!|\[(not [a-z ]+|unknown|discrepancy|pending)\]", re.I
).fullmatch


def spellings_of(name: str, entries: Iterable[str]) -> set[str]:
    """The entries that differ from a name at most in case or spaces, or as 1 and 1.0."""
    return {entry for entry in set(entries) if _folded(entry) == _folded(name)}


def may_differ(counts: Counter[str]) -> bool:
    """Whether these spellings of one word may mean different things. A slip happens once, but Bb and bb both recur."""
    cased = Counter(_without_spaces(entry) for entry in counts.elements())
    return sum(count > 1 for count in cased.values()) > 1


def unify(entries: list[str], what: str, notes: list[str]) -> list[str]:
    """Spellings that differ only in case or spaces, or as 1 and 1.0, become the commonest of them."""
    commonest: dict[str, str] = {}
    for counts in _by_spelling(entries):
        commonest |= dict.fromkeys(counts, counts.most_common(1)[0][0])
        if len(counts) > 1:
            notes.append(f"read as one {what}: {abridge(map(repr, counts))}")
    return [commonest[entry] for entry in entries]


def doubt_spellings(labels: list[str], source: str, doubts: Doubts) -> None:
    for counts in filter(may_differ, _by_spelling(labels)):
        first, *others = (label for label, _ in counts.most_common())
        spelt = f"{source}: the labels {abridge(map(repr, counts))} differ only in letter case."
        as_one = {"relabel": dict.fromkeys(others, first)}
        as_several = {"classes": sorted(set(labels), key=lambda label: (label.casefold(), label))}
        if len(set(first.casefold())) == 1:  # a genotype
            doubts.add(f"{spelt} If they are one class, use", as_several, as_one)
        else:
            doubts.add(f"{spelt} If they are different classes, use", as_one, as_several)


def class_of_labels(labels: list[str], classes: list[str], source: str, key: str = "classes") -> dict[str, str]:
    """The class of each label that has one. A name that no label spells exactly takes the labels spelt like it."""
    class_of = {name: name for name in classes}
    for name in (name for name in classes if name not in labels):
        if not (alike := spellings_of(name, labels) - set(class_of)):
            raise InputError(f"{source}: `{key}` has {name!r}, which no sample has; {suggest(name, labels)}")
        class_of |= dict.fromkeys(alike, name)
    return class_of


def other_spellings(labels: list[str], class_of: dict[str, str], source: str, doubts: Doubts) -> dict[str, str]:
    """The class of each label that is left, where it is spelt like one class alone."""
    found: dict[str, str] = {}
    for counts in _by_spelling(labels):
        classes = {class_of[label] for label in counts if label in class_of}
        if len(classes) == 1 and (others := [label for label in counts if label not in class_of]):
            found |= dict.fromkeys(others, name := classes.pop())
            if may_differ(counts):
                spelt = f"{source}: the labels {abridge(map(repr, counts))} differ only in letter case."
                as_one, as_two = ({"relabel": dict.fromkeys(others, new)} for new in (name, f"not {name}"))
                doubts.add(f"{spelt} If they are different classes, use", as_one, as_two)
    return found


def choose_classes(data: Dataset, classes: list[str], source: str, is_for_testing: bool = False) -> Dataset:
    """The samples of these classes."""
    labels = data.labels or []
    class_of = class_of_labels(labels, classes_to_expect(labels, classes, is_for_testing), source)
    chosen = data.take_samples([i for i, label in enumerate(labels) if label in class_of])
    chosen.labels, chosen.classes = [class_of[label] for label in labels if label in class_of], list(classes)
    return chosen.noting(*note_other_classes(labels, class_of))


def classes_to_expect(labels: list[str], classes: list[str], is_for_testing: bool) -> list[str]:
    """A test cohort may lack a class, unless it has labels that no class takes: then the name may be misspelt."""
    present = [name for name in classes if spellings_of(name, labels)]
    return present if is_for_testing and {*map(_folded, labels)} <= {*map(_folded, present)} else classes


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
