"""A table with its labels and groups. The samples are chosen first, and only their values are read."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading import labels as spelling
from pclda.cohort.reading.dataset import Dataset
from pclda.cohort.reading.doubts import Doubts
from pclda.cohort.reading.formats import read_cls
from pclda.cohort.reading.labels import is_blank
from pclda.cohort.reading.layout import find_layout
from pclda.cohort.reading.roles import assign_roles
from pclda.cohort.reading.sheet import join, read_sheet
from pclda.cohort.reading.table import Table
from pclda.cohort.reading.values import read_values
from pclda.errors import InputError, abridge, suggest


def read_cohort(
    entry: DatasetEntry,
    is_for_testing: bool = False,
    derived: Sequence[DatasetEntry] = (),
    doubts: Doubts | None = None,
) -> Dataset:
    """The data set of a `table` entry, before `min_count` and any transform.

    The `where` of the `derived` entries applies here too, so that samples which they leave out cost no gene. A cohort
    for testing may have classes of any size, and keeps every gene and every gap. With `doubts`, it is for the caller to
    raise them.
    """
    if doubts is None:
        with Doubts(entry) as doubts:
            return read_cohort(entry, is_for_testing, derived, doubts)
    selections = [item for each in (entry, *derived) for item in each.where.items()]
    label = entry.label or ("class" if entry.has_cls() else None)
    entry = entry.model_copy(update={"label": label, "where": dict(selections)})
    table, names_at = _read_with_sheet(entry, is_for_testing, doubts)
    everyone = _labels(table, entry)
    for k, (column, values) in enumerate(selections):
        table = _select(table, column, values, is_narrowed=k > 0)
    labels, classes = None, list[str]()
    if entry.label:
        table, labels, classes = _label(table, entry, everyone, is_for_testing, doubts)
    groups = _groups(table, entry.groups, doubts) if entry.groups else None
    if not table.samples or not table.genes:
        raise InputError(
            f"{entry.table}: no {'gene' if table.samples else 'sample'} is left ({'; '.join(table.notes)})"
        )
    X, names = read_values(table, entry.decimal, doubts), table.sheet.column(names_at) if table.sheet else table.samples
    data = Dataset(X, names, table.genes, labels, classes, groups, _annotations(table, entry, names_at), table.notes)
    data.ignore_names = table.sample_keys(range(len(names)))
    if not is_for_testing:
        _settle_gaps(data, table, entry, doubts)
    # Clinical columns stand at either end, and this is where a user sees any that no heading gave away.
    ends = data.genes if len(data.genes) <= 8 else [*data.genes[:4], "…", *data.genes[-4:]]
    data.notes.append(f"read as genes: {', '.join(ends)}")
    return data


def _read_with_sheet(entry: DatasetEntry, is_for_testing: bool, doubts: Doubts) -> tuple[Table, int]:
    """The table, joined to its sheet if it has one, and the sheet's column of names."""
    has_cls = entry.has_cls()
    layout = find_layout(entry, read_sheet(entry, doubts) if entry.samples and not has_cls else None, doubts)
    table = assign_roles(layout, entry, doubts, is_new=is_for_testing)
    sheet = read_cls(entry, table.all_samples, doubts) if has_cls else layout.sheet
    if not sheet:
        table.refuse_repeated_names()
        return table, 0
    if entry.label and sheet.header == [""]:
        raise InputError(f"{entry.table}: this file has no labels; give a sample sheet or .cls file as `samples`")
    return join(table, sheet, entry, doubts)


def _select(table: Table, column: str, values: list[str], is_narrowed: bool) -> Table:
    """The samples that have one of these values in this column."""
    source, j = table.find(column)
    entries, chosen = source.column(j), set[str]()
    counts, place = Counter(entries), f"{source.path}, {source.title(j)}"
    for value in values:
        if not (alike := spelling.spellings_of(value, counts)):
            among = f" among the {len(entries):,} that are already chosen" if is_narrowed else ""
            hint = suggest(value, counts) if any(counts) else "the column is empty"
            raise InputError(f"{place}: `where` has {value!r}, which no sample{among} has; {hint}")
        if alike - set(values) and spelling.may_differ(Counter({entry: counts[entry] for entry in alike})):
            spelt = abridge(map(repr, sorted(alike)))
            raise InputError(f"{place}: {spelt} may differ; list them all under `where`, or rename them in the file")
        chosen |= alike
    table = table.take([i for i, entry in enumerate(entries) if entry in chosen])
    table.notes.append(
        f"chosen by `where`: {len(table.samples):,} of {len(entries):,}, with {column} {abridge(values)}"
    )
    return table


def _labels(table: Table, entry: DatasetEntry) -> list[str]:
    """As the file spells them."""
    source = table.sheet or table.own
    return source.column(source.find(entry.label)) if entry.label else []


def _label(
    table: Table, entry: DatasetEntry, everyone: list[str], is_for_testing: bool, doubts: Doubts
) -> tuple[Table, list[str], list[str]]:
    """The samples to use, their labels, and the classes. The keys are checked against the labels of `everyone`."""
    source, label = table.sheet or table.own, str(entry.label)
    j, path = source.find(label), str(source.path)
    if label.casefold() in source.hints:
        table.notes.append(f"labels from the {label!r} that varies; {source.hints[label.casefold()]}")
    renamed = spelling.class_of_labels(everyone, list(entry.relabel), path, "relabel")
    everyone, labels = (
        [entry.relabel[renamed[n]] if n in renamed else n for n in ns] for ns in (everyone, source.column(j))
    )
    blank = {name for name in set(labels) if is_blank(name) and name not in (entry.classes or [])}
    if unlabelled := [i for i, name in enumerate(labels) if name in blank]:
        count = _count([table.samples[i] for i in unlabelled])
        table.notes.append(f"unlabelled, so left out {count}")
        if entry.unlabelled == "refuse":
            sentence = f"{source.place(unlabelled[0], j)}: the label is missing {count}. Give each one, or drop them."
            doubts.add(sentence, {"unlabelled": "drop"})
    used = [i for i, name in enumerate(labels) if name not in blank]
    labels, everyone = [labels[i] for i in used], [name for name in everyone if name not in blank]
    if entry.classes:
        expected = spelling.classes_to_expect(everyone, entry.classes, is_for_testing)
        class_of = spelling.class_of_labels(everyone, expected, path)
        class_of |= spelling.other_spellings(labels, class_of, path, doubts)
        table.notes.extend(spelling.note_other_classes(labels, class_of))
        used = [i for i, name in zip(used, labels, strict=True) if name in class_of]
        labels = [class_of[name] for name in labels if name in class_of]
    else:
        spelling.doubt_spellings(labels, path, doubts)
        labels = spelling.unify(labels, "class", table.notes)
    table = table.take(used)
    if not is_for_testing:
        _check_class_sizes(table, labels, entry, doubts)
    return table, labels, list(entry.classes or sorted(set(labels), key=str.casefold))


def _check_class_sizes(table: Table, labels: list[str], entry: DatasetEntry, doubts: Doubts) -> None:
    source, sizes = table.sheet or table.own, Counter(labels)
    j = source.find(str(entry.label))
    if alone := [i for i, label in enumerate(labels) if sizes[label] == 1]:
        sentence = (
            f"{source.place(alone[0], j)}: no other sample has the label {labels[alone[0]]!r} of "
            f"{table.samples[alone[0]]}, and a class needs two ({len(alone):,} in all). "
            "Mend it with `relabel` or in the file, or choose with `classes`."
        )
        if len(sizes) - len(alone) < 2 or entry.classes:  # leaving them out would be no cure
            raise InputError(sentence)
        doubts.add(sentence, {"ignore": table.sample_keys(alone)})
    chosen = " that `where` chooses" if entry.where else ""
    if len(sizes) < 2:
        raise InputError(f"{source.path}, {source.header[j]}: the samples{chosen} have fewer than two classes")
    if absent := [name for name in entry.classes or [] if name not in sizes]:
        raise InputError(f"{source.path}: `classes` has {absent[0]!r}, which no sample{chosen} has")


def _groups(table: Table, column: str, doubts: Doubts) -> list[str]:
    source, j = table.find(column)
    groups = source.column(j)
    if lacking := [i for i, group in enumerate(groups) if is_blank(group)]:
        count = _count([table.samples[i] for i in lacking])
        sentence = f"{source.place(lacking[0], j)}: the group is missing {count}. Give each one, or leave them out."
        doubts.add(sentence, {"ignore": table.sample_keys(lacking)})
    return spelling.unify(groups, "group", table.notes)


def _annotations(table: Table, entry: DatasetEntry, names_at: int) -> dict[str, list[str]]:
    """Each under a name that `groups` and `where` accept."""
    own, sheet = table.own, table.sheet
    annotations = {own.header[j] or own.key_for(j): own.column(j) for j in table.annotating}
    if sheet:
        taken = [names_at, *(sheet.columns_named(entry.label) if entry.label else [])]
        others = (j for j in range(len(sheet.header)) if j not in taken)
        annotations |= {sheet.header[j] or sheet.key_for(j): sheet.column(j) for j in others}
    return annotations


def _settle_gaps(data: Dataset, table: Table, entry: DatasetEntry, doubts: Doubts) -> None:
    has_gap = np.isnan(data.X.sum(axis=0))  # quicker than a mask of every value; none is infinite
    missing = entry.missing
    if has_gap.any() and missing == "refuse":
        gaps = np.isnan(data.X)
        missing, other = ("drop_genes", "impute") if has_gap.mean() <= 0.1 else ("impute", "drop_genes")
        place = table.place(*divmod(int(gaps.argmax()), len(data.genes)))
        count = f"{gaps.sum():,} in all, in {has_gap.sum():,} of {len(data.genes):,} genes"
        way = "To fill the gaps from the training samples" if other == "impute" else "To leave out those genes"
        doubts.add(f"{place}: the value is missing ({count}). {way}, use", {"missing": missing}, {"missing": other})
    if has_gap.any() and missing == "drop_genes":
        data.leave_out(has_gap, "with missing values")
        if not data.genes:
            raise InputError(f"{entry.table}: no gene is left ({'; '.join(data.notes)})")


def _count(samples: list[str]) -> str:
    return f"({len(samples):,} in all: {abridge(samples, 10)})"
