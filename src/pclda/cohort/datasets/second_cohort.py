"""Join a test cohort to a data set. The classifier learns nothing from that cohort, except which genes it has."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from pclda.cohort.datasets.definition import Definition
from pclda.cohort.datasets.transforms import is_undefined, transforms_of
from pclda.cohort.datasets.usual_range import UNLIKE, UsualRange
from pclda.cohort.reading.dataset import Dataset
from pclda.cohort.reading.gene_names import match_genes
from pclda.cohort.splits.imputation import impute
from pclda.errors import InputError, abridge
from pclda.linear.scaling import means_and_sds


def on_shared_genes(
    train: Dataset, test: Dataset, training: Definition, testing: Definition
) -> tuple[Dataset, Dataset]:
    """Return both cohorts with only the genes that they share, in the order of the training cohort."""
    first, second, name = training.chain[0], testing.chain[0], testing.name
    if (first.table, first.worksheet) != (second.table, second.worksheet):  # within one table, a gene is its row
        ours, theirs = ([*dict.fromkeys(data.repeated_genes.get(g, g) for g in data.genes)] for data in (train, test))
        repeated = {*train.repeated_genes.values()}, {*test.repeated_genes.values()}
        pairs = ((gene, theirs[j]) for gene, j in zip(ours, match_genes(ours, theirs), strict=True) if j is not None)
        ambiguous = [pair for pair in pairs if pair[0] in repeated[0] or pair[1] in repeated[1]]
        refuse_repeated_genes((pair[not first.table] for pair in ambiguous), training if first.table else testing)
    found = match_genes(train.genes, test.genes)
    shared = np.array([j is not None for j in found])
    if not shared.any():
        both = f"it has {abridge(train.genes, 3)}, and {name} has {abridge(test.genes, 3)}"
        hint = "To take the names from another column, list the present one under `ignore`"
        raise InputError(f"no gene has the same name in the test cohort {name}: {both}. {hint}")
    if not shared.all():
        note = train.describe_left_out(~shared, f"that {name} lacks")
        train = train.take_genes(shared).with_notes(note)
        train.warnings += [note] if shared.mean() < 0.9 else []
    return train, test.take_genes([j for j in found if j is not None])


def refuse_repeated_genes(names: Iterable[str], definition: Definition) -> None:
    names = list(dict.fromkeys(names))
    if names:
        problem = f"genes are matched to another table by name, but several genes have the name {abridge(names)}."
        definition.require(0, f"{problem} Give each its own name, or leave them out.", {"ignore": names})


def check_transform(test: Dataset, training: Definition, testing: Definition) -> None:
    """Ask about the test cohort's scale, if only the training cohort's own entries state a transform."""
    stated = transforms_of(training.apart_from(testing))
    if stated and not any(entry.transform for entry in testing.apart_from(training)):
        answers = {"If its values are not yet on that scale": {"transform": stated[-1]}}
        answers = {} if is_undefined(test.X, stated[-1]).any() else answers
        text = f"it states no `transform`, while {training.name} has {' and then '.join(stated)}."
        testing.ask(-1, text, answers | {"If its values are already on that scale": {"transform": "none"}})


def check_class_order(train: Dataset, test: Dataset, training: Definition, testing: Definition) -> None:
    """Refuse cohorts that list their classes in different orders, since the last class is the positive one."""
    stating = [position for position, entry in enumerate(testing.chain) if entry.classes]
    if not stating or testing.names[stating[-1]] in training.names:
        return
    theirs = [label for label in _in_training_spelling(test.classes, train.classes) if label]
    ours = [label for label in train.classes if label in theirs]
    if ours == theirs:
        return
    problem = f"{training.name} has its classes in the order {', '.join(ours)}, and {testing.name} in the order "
    problem += f"{', '.join(theirs)}. The last is the positive one, so they must agree."
    if any(entry.classes for entry in training.chain):
        order = sorted(test.classes, key=lambda label: [c.casefold() for c in [*ours, label]].index(label.casefold()))
        testing.require(stating[-1], problem, {"classes": order})
    else:
        training.require(-1, problem, {"classes": [label for label in train.classes if label not in theirs] + theirs})


def check_gaps(test: Dataset, testing: Definition) -> None:
    """Report the test cohort's gaps. They are always filled, since dropping a gene would change the classifier."""
    gaps = np.isnan(test.X)
    if not gaps.any():
        return
    i, j = np.unravel_index(gaps.argmax(), gaps.shape)
    count = f"the value of {test.genes[j]} in {test.samples[i]} is missing ({gaps.sum():,} in all)"
    if testing.chain[0].missing == "refuse":
        problem = f"{count}. Fill each in, or let its gene's training mean stand for it."
        testing.require(0, problem, {"missing": "impute"})
    test.warnings.append(f"{count}. The classifier keeps such a gene, and takes its training mean there")


def stack(train: Dataset, test: Dataset, name: str) -> Dataset:
    """Return one data set with the training samples followed by the test samples."""
    labels = _in_training_spelling(test.labels or [], train.classes)
    unknown = sorted({label for label, known in zip(test.labels or [], labels, strict=True) if known is None})
    if unknown:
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
    """Return each sample's group, with "" in a cohort that has none."""
    if not (train.groups or test.groups):
        return None
    return [group for data in (train, test) for group in data.groups or [""] * len(data.X)]


def flag_test_samples(train: Dataset, test: Dataset) -> list[str]:
    """Return why each test sample is unlike the training samples, or "". `test` gets a warning that counts them."""
    mean, sd = means_and_sds(impute(train.X)[0])
    usual = UsualRange.of(train.X, mean, sd)
    flags = [usual.flag_gaps(row) or usual.flag(row, mean, sd) for row in test.X]
    flagged = [sample for sample, flag in zip(test.samples, flags, strict=True) if flag]
    if flagged:
        test.warnings.append(
            f"{len(flagged):,} of its {len(flags):,} samples are {UNLIKE}, as on another scale or from another "
            f"batch ({abridge(flagged)}). The error counts them, but `pclda predict` would not classify them"
        )
    return flags


def _in_training_spelling(labels: list[str], classes: list[str]) -> list[str | None]:
    spelling = {label.casefold(): label for label in classes} | {label: label for label in classes}
    return [spelling.get(label) or spelling.get(label.casefold()) for label in labels]
