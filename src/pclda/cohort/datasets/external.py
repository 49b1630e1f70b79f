"""A data set with a second cohort to test on. Nothing is learnt from that cohort but which genes it has."""

from dataclasses import replace

import numpy as np

from pclda.cohort.datasets.checks import check_scale
from pclda.cohort.datasets.definition import Definition
from pclda.cohort.datasets.likeness import UNLIKE, UsualRange
from pclda.cohort.datasets.scale import look_like_logarithms
from pclda.cohort.datasets.transforms import FOR_COUNTS, is_undefined, transforms_of
from pclda.cohort.reading.dataset import Dataset
from pclda.cohort.reading.gene_names import match_genes
from pclda.cohort.splits.imputation import impute
from pclda.errors import InputError, abridge
from pclda.linear.scaling import means_and_sds


def on_shared_genes(train: Dataset, test: Dataset, name: str) -> tuple[Dataset, Dataset]:
    """Both with the genes that they share, in the training cohort's order."""
    found = match_genes(train.genes, test.genes)
    shared = np.array([j is not None for j in found])
    if not shared.any():
        both = f"it has {abridge(train.genes, 3)}, and {name} has {abridge(test.genes, 3)}"
        raise InputError(f"no gene has the same name in the test cohort {name}: {both}")
    if not shared.all():
        note = train.describe_left_out(~shared, f"that {name} lacks")
        train = train.take_genes(shared).noting(note)
        train.warnings += [note] if shared.mean() < 0.9 else []
    return train, test.take_genes([j for j in found if j is not None])


def check_test_scale(test: Dataset, training: Definition, testing: Definition) -> None:
    """What a base of both cohorts states does not answer a transform that only the training one has."""
    stated = transforms_of(training.apart_from(testing))
    if stated and not any(entry.transform for entry in testing.apart_from(training)):
        same = stated[-1]
        is_done = bool(is_undefined(test.X, same).any()) or (same in FOR_COUNTS and look_like_logarithms(test.X))
        cure, other = (
            ("none", same) if is_done or (transforms_of(testing.chain) and same in FOR_COUNTS) else (same, "none")
        )
        sentence = (
            f"it states no `transform`, while {training.name} has {' and then '.join(stated)}. "
            f"If its values are {'not yet' if cure == 'none' else 'already'} on that scale, use"
        )
        testing.doubt(-1, sentence, {"transform": cure}, {"transform": other})
    check_scale(test, testing)


def check_class_order(train: Dataset, test: Dataset, training: Definition, testing: Definition) -> None:
    """The order says which class is the positive one, and the results can have only one."""
    stating = [position for position, entry in enumerate(testing.chain) if entry.classes]
    if not stating or testing.names[stating[-1]] in training.names:
        return
    theirs = [label for label in _in_training_spelling(test.classes, train.classes) if label]
    ours = [label for label in train.classes if label in theirs]
    if ours == theirs:
        return
    sentence = f"{training.name} has its classes in the order {', '.join(ours)}, and {testing.name} in the order "
    sentence += f"{', '.join(theirs)}. The last is the positive one, so they must agree."
    if any(entry.classes for entry in training.chain):
        order = sorted(test.classes, key=lambda label: [c.casefold() for c in [*ours, label]].index(label.casefold()))
        testing.doubt(stating[-1], sentence, {"classes": order})
    else:
        training.doubt(-1, sentence, {"classes": [label for label in train.classes if label not in theirs] + theirs})


def check_gaps(test: Dataset, testing: Definition) -> None:
    """To drop a gene for a gap in the test cohort would change the rule, so its gaps are filled in either way."""
    gaps = np.isnan(test.X)
    if not gaps.any():
        return
    i, j = np.unravel_index(gaps.argmax(), gaps.shape)
    count = f"the value of {test.genes[j]} in {test.samples[i]} is missing ({gaps.sum():,} in all)"
    if testing.chain[0].missing == "refuse":
        sentence = f"{count}. Fill each in, or let its gene's training mean stand for it."
        testing.doubt(0, sentence, {"missing": "impute"})
    test.warnings.append(f"{count}. The rule keeps such a gene, and takes its training mean there")


def stack(train: Dataset, test: Dataset, name: str) -> Dataset:
    """The samples of both, the test cohort's last."""
    labels = _in_training_spelling(test.labels or [], train.classes)
    if unknown := sorted({label for label, known in zip(test.labels or [], labels, strict=True) if known is None}):
        raise InputError(
            f"the test cohort {name} has the classes {abridge(map(repr, unknown))}, and the training samples have "
            f"{abridge(map(repr, train.classes))}; spell them alike, or choose among them with `classes`"
        )
    return replace(
        train,
        X=np.vstack([train.X, test.X]),
        samples=[*train.samples, *test.samples],
        labels=[*(train.labels or []), *map(str, labels)],
        ignore_names=[name for data in (train, test) for name in data.ignore_names or data.samples],
        groups=stack_groups(train, test),
        annotations={
            column: [value for data in (train, test) for value in data.annotations.get(column, [""] * len(data.X))]
            for column in train.annotations | test.annotations
        },
        notes=[*train.notes, f"tested on the {len(test.X):,} samples of {name}", *(f"{name}: {n}" for n in test.notes)],
        warnings=[*train.warnings, *(f"{name}: {warning}" for warning in test.warnings)],
    )


def stack_groups(train: Dataset, test: Dataset) -> list[str] | None:
    """Each sample's group, with "" in a cohort that has none."""
    if not (train.groups or test.groups):
        return None
    return [group for data in (train, test) for group in data.groups or [""] * len(data.X)]


def flag_test_samples(train: Dataset, test: Dataset) -> list[str]:
    """Why each test sample is unlike the training samples, or "". The test cohort gets a warning of their number."""
    mean, sd = means_and_sds(impute(train.X)[0])
    usual = UsualRange.of(train.X, mean, sd)
    flags = [usual.flag_gaps(row) or usual.flag(row, mean, sd) for row in test.X]
    if flagged := [sample for sample, flag in zip(test.samples, flags, strict=True) if flag]:
        test.warnings.append(
            f"{len(flagged):,} of its {len(flags):,} samples are {UNLIKE}, as on another scale or from another "
            f"batch ({abridge(flagged)}). The error counts them, but `pclda predict` would not call them"
        )
    return flags


def _in_training_spelling(labels: list[str], classes: list[str]) -> list[str | None]:
    spelling = {label.casefold(): label for label in classes} | {label: label for label in classes}
    return [spelling.get(label) or spelling.get(label.casefold()) for label in labels]
