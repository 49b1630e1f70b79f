"""Read a table with its labels and groups. The samples are chosen first, and only their values are read."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading import genes_in_rows, samples_in_rows, spellings
from pclda.cohort.reading.dataset import Dataset
from pclda.cohort.reading.formats import read_cls, restating_columns
from pclda.cohort.reading.layout import Layout, find_layout
from pclda.cohort.reading.questions import Questions
from pclda.cohort.reading.sample_sheet import join, read_sheet
from pclda.cohort.reading.selection import Selection
from pclda.cohort.reading.spellings import is_blank
from pclda.cohort.reading.stray_columns import ask_about_values
from pclda.cohort.reading.values import read_values
from pclda.errors import InputError, abridge, suggest


def read_dataset(chain: list[DatasetEntry], questions: Questions, training_genes: Sequence[str] = ()) -> Dataset:
    """Read the table of the first entry, before `min_count` and any transform. The caller raises the `questions`.

    The `where` of the derived entries applies here too, so that the samples which they leave out cost no gene.
    With `training_genes` it is a test cohort, which may have classes of any size, and keeps every gene and every gap.
    """
    is_test, conditions = bool(training_genes), [item for each in chain for item in each.where.items()]
    label = chain[0].label or ("class" if chain[0].has_cls() else None)
    entry = chain[0].model_copy(update={"label": label, "where": dict(conditions)})
    chosen, names_at = _select_with_sheet(entry, questions, list(training_genes))
    source = chosen.sheet or chosen.own_columns
    all_labels = source.column(source.find(label)) if label else []
    for k, (column, values) in enumerate(conditions):
        chosen = _apply_where(chosen, column, values, is_narrowed=k > 0)
    labels, classes = None, list[str]()
    if entry.label:
        chosen, labels, classes = _read_labels(chosen, entry, all_labels, is_test, questions)
    groups = _read_groups(chosen, entry.groups, questions) if entry.groups else None
    _require_some(chosen.samples, "sample", chosen)
    _require_some(chosen.genes, "gene", chosen)
    X = read_values(chosen, entry.decimal, questions)
    samples = chosen.sheet.column(names_at) if chosen.sheet else chosen.samples
    annotations = _annotations(chosen, entry, names_at)
    data = Dataset(X, samples, chosen.genes, labels, classes, groups, annotations, chosen.notes)
    data.ignore_names = chosen.sample_keys(range(len(samples)))
    _name_genes_apart(data, chosen)
    if not is_test:
        is_stray = ask_about_values(spellings.choose_classes(data, chain[1:]), chosen, questions)
        _handle_gaps(data, chosen, entry.missing, is_stray, questions)
    # Clinical columns usually stand at either end, so this note lets the user see one that raised no question.
    ends = data.genes if len(data.genes) <= 8 else [*data.genes[:4], "…", *data.genes[-4:]]
    data.notes.append(f"read as genes: {', '.join(ends)}")
    return data


def read_new_samples(entry: DatasetEntry, genes: list[str]) -> Dataset:
    """Read exactly these genes in this order, with NaN for a missing value. Answers are flags of `pclda predict`."""
    with Questions(entry, "flags") as questions:
        chosen = _select(find_layout(entry, None, questions, genes), entry, questions, genes)
        chosen.refuse_repeated_samples()
        return Dataset(read_values(chosen, entry.decimal, questions), chosen.samples, list(genes), notes=chosen.notes)


def _select(layout: Layout, entry: DatasetEntry, questions: Questions, training_genes: list[str]) -> Selection:
    select = genes_in_rows.select if layout.genes_in_rows else samples_in_rows.select
    chosen = select(layout, entry, questions, training_genes)
    _require_some(chosen.samples, "sample", chosen)
    return chosen


def _require_some(names: list[str], kind: str, chosen: Selection) -> None:
    if not names:
        raise InputError(f"{chosen.body.path}: no {kind} is left ({'; '.join(chosen.notes)})")


def _select_with_sheet(entry: DatasetEntry, questions: Questions, training_genes: list[str]) -> tuple[Selection, int]:
    """Return the table's samples and genes, joined to its sheet if it has one, and the sheet's column of names."""
    has_sheet = entry.samples and not entry.has_cls()
    layout = find_layout(entry, read_sheet(entry, questions) if has_sheet else None, questions, genes=[])
    chosen = _select(layout, entry, questions, training_genes)
    sheet = read_cls(entry, chosen.all_samples, questions) if entry.has_cls() else layout.sheet
    if not sheet:
        chosen.refuse_repeated_samples()
        return chosen, 0
    if entry.label and sheet.header == [""]:
        raise InputError(f"{entry.table}: this file has no labels; give a sample sheet or .cls file as `samples`")
    return join(chosen, sheet, entry, questions)


def _apply_where(chosen: Selection, column: str, values: list[str], is_narrowed: bool) -> Selection:
    """Keep the samples that have one of these values in this column."""
    source, j = chosen.find(column)
    entries, accepted = source.column(j), set[str]()
    counts, place = Counter(entries), f"{source.path}, {source.title(j)}"
    for value in values:
        alike = spellings.spellings_of(value, counts)
        if not alike:
            among = f" among the {len(entries):,} that are already chosen" if is_narrowed else ""
            hint = suggest(value, counts) if any(counts) else "the column is empty"
            raise InputError(f"{place}: `where` has {value!r}, which no sample{among} has; {hint}")
        if alike - set(values) and spellings.may_differ(Counter({entry: counts[entry] for entry in alike})):
            spelt = abridge(map(repr, sorted(alike)))
            raise InputError(f"{place}: {spelt} may differ; list them all under `where`, or rename them in the file")
        accepted |= alike
    kept = [i for i, entry in enumerate(entries) if entry in accepted]
    chosen.notes.append(f"chosen by `where`: {len(kept):,} of {len(entries):,}, with {column} {abridge(values)}")
    return chosen.take(kept)


def _read_labels(
    chosen: Selection, entry: DatasetEntry, all_labels: list[str], is_test: bool, questions: Questions
) -> tuple[Selection, list[str], list[str]]:
    """Return the samples to use, their labels, and the classes. `all_labels` are those before `where` is applied."""
    source, label = chosen.sheet or chosen.own_columns, str(entry.label)
    j, path = source.find(label), str(source.path)
    if label.casefold() in source.hints:
        chosen.notes.append(f"labels from the {label!r} that varies; {source.hints[label.casefold()]}")
    relabelled = spellings.class_of_labels(all_labels, list(entry.relabel), path, "relabel")
    new_name = {written: entry.relabel[key] for written, key in relabelled.items()}
    all_labels, labels = ([new_name.get(name, name) for name in names] for names in (all_labels, source.column(j)))
    blank = {name for name in set(labels) if is_blank(name) and name not in (entry.classes or [])}
    unlabelled = [i for i, name in enumerate(labels) if name in blank]
    if unlabelled:
        count = _count(chosen, unlabelled)
        chosen.notes.append(f"unlabelled, so left out {count}")
        if entry.unlabelled == "refuse":
            problem = f"{source.place(unlabelled[0], j)}: the label is missing {count}. Give each one, or drop them."
            questions.require(problem, {"unlabelled": "drop"})
    used = [i for i, name in enumerate(labels) if name not in blank]
    labels, all_labels = [labels[i] for i in used], [name for name in all_labels if name not in blank]
    if entry.classes:
        class_of = spellings.class_of_labels(
            all_labels, spellings.classes_to_expect(all_labels, entry.classes, is_test), path
        )
        class_of |= spellings.other_spellings(labels, class_of, path, questions)
        chosen.notes.extend(spellings.note_other_classes(labels, class_of))
        used = [i for i, name in zip(used, labels, strict=True) if name in class_of]
        labels = [class_of[name] for name in labels if name in class_of]
    else:
        spellings.ask_about_spellings(labels, path, questions)
        labels = spellings.unify(labels, "class", chosen.notes)
    chosen = chosen.take(used)
    if not is_test:
        _check_class_sizes(chosen, labels, entry, questions)
    return chosen, labels, list(entry.classes or sorted(set(labels), key=str.casefold))


def _check_class_sizes(chosen: Selection, labels: list[str], entry: DatasetEntry, questions: Questions) -> None:
    source, sizes = chosen.sheet or chosen.own_columns, Counter(labels)
    j, alone = source.find(str(entry.label)), [i for i, label in enumerate(labels) if sizes[label] == 1]
    if alone:
        problem = (
            f"{source.place(alone[0], j)}: no other sample has the label {labels[alone[0]]!r} of "
            f"{chosen.samples[alone[0]]}, and a class needs two ({len(alone):,} in all). "
            "Correct it with `relabel` or in the file, or choose with `classes`."
        )
        if len(sizes) - len(alone) < 2 or entry.classes:  # it would not help to leave these samples out
            raise InputError(problem)
        questions.require(problem, {"ignore": chosen.sample_keys(alone)})
    which = " that `where` chooses" if entry.where else ""
    if len(sizes) < 2:
        raise InputError(f"{source.path}, {source.header[j]}: the samples{which} have fewer than two classes")
    for name in entry.classes or []:
        if name not in sizes:
            raise InputError(f"{source.path}: `classes` has {name!r}, which no sample{which} has")


def _read_groups(chosen: Selection, column: str, questions: Questions) -> list[str]:
    source, j = chosen.find(column)
    groups = source.column(j)
    lacking = [i for i, group in enumerate(groups) if is_blank(group)]
    if lacking:
        problem = f"{source.place(lacking[0], j)}: the group is missing {_count(chosen, lacking)}."
        questions.require(f"{problem} Give each one, or leave them out.", {"ignore": chosen.sample_keys(lacking)})
    return spellings.unify(groups, "group", chosen.notes)


def _annotations(chosen: Selection, entry: DatasetEntry, names_at: int) -> dict[str, list[str]]:
    """Return the other columns of the table and the sheet, each under a name that `groups` and `where` accept."""
    own, sheet = chosen.own_columns, chosen.sheet
    annotations = {own.header[j] or own.key_for(j): own.column(j) for j in chosen.annotation_at}
    if sheet:
        taken = [names_at, *(sheet.columns_named(entry.label) if entry.label else [])]
        if entry.label and not sheet.is_in_file:
            taken += restating_columns(sheet, entry.label)
        others = (j for j in range(len(sheet.header)) if j not in taken)
        annotations |= {sheet.header[j] or sheet.key_for(j): sheet.column(j) for j in others}
    return annotations


def _name_genes_apart(data: Dataset, chosen: Selection) -> None:
    """Add its place to the name of each gene whose name repeats, as in "MYC (row 7)"."""
    counts, data.genes = Counter(data.genes), list(data.genes)
    for j, name in enumerate(chosen.genes):
        if counts[name] > 1:
            data.genes[j] = f"{name} ({chosen.gene_place(j)})"
            data.repeated_genes[data.genes[j]] = name


def _handle_gaps(data: Dataset, chosen: Selection, missing: str, is_stray: np.ndarray, questions: Questions) -> None:
    """Do as the key `missing` says. The genes in the mask `is_stray` are not features, and are left out too."""
    has_gap = np.isnan(data.X.sum(axis=0)) & ~is_stray  # a sum is quicker than a mask, and no value is infinite
    if has_gap.any() and missing == "refuse":
        gaps = np.isnan(data.X) & has_gap
        place = chosen.place(*divmod(int(gaps.argmax()), len(data.genes)))
        text = f"{place}: the value is missing ({gaps.sum():,} in all, in {has_gap.sum():,} of {len(has_gap):,} genes)."
        choices = {"To fill the gaps from the training samples": "impute", "To leave out those genes": "drop_genes"}
        questions.ask(text, {purpose: {"missing": choice} for purpose, choice in choices.items()})
    is_dropped = has_gap & (missing == "drop_genes")
    for mask, reason in ((is_stray, "that only summarize the others"), (is_dropped[~is_stray], "with missing values")):
        if mask.any():
            data.leave_out(mask, reason)
    _require_some(data.genes, "gene", chosen)


def _count(chosen: Selection, samples: list[int]) -> str:
    return f"({len(samples):,} in all: {abridge((chosen.samples[i] for i in samples), 10)})"
