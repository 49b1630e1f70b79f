"""Check whether a test cohort shares samples or patients with the training cohort."""

import re
from collections.abc import Iterator

import numpy as np

from pclda.cohort.datasets.copies import LEAST_GENES, Pair, find_copies
from pclda.cohort.datasets.definition import Definition
from pclda.cohort.datasets.patients import Grouping, names_patients, open_groupings, propose_groupings
from pclda.cohort.datasets.resemblance import Resemblance
from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading.dataset import Dataset
from pclda.cohort.reading.questions import Answers, Keys
from pclda.cohort.reading.spellings import is_blank
from pclda.errors import abridge
from pclda.linear.scaling import standardize

#: Two cohorts may well both have a sample s1, but not both a GSM123456.
_is_accession = re.compile(r"(GSM|[SED]R[RSX]|SAM[NED][A-Z]?)\d{4,}|(TCGA|GTEX)[-.]").match


def check_overlap(both: Dataset, n: int, raw: np.ndarray, training: Definition, testing: Definition) -> None:
    """Check `both`, whose first n samples are the training ones. `raw` has the values of all before any transform."""
    copies = [(i, k) for X in _versions(raw, both.X, n) for i, k in find_copies(X, raw) if i < n <= k]
    resemblance, cohorts = Resemblance([both.X[:n], both.X[n:]], both.labels), ["train"] * n + ["test"] * (len(raw) - n)
    share_a_file = bool(_files(training.chain[0]) & _files(testing.chain[0]))
    same_names = _shared(both.samples[:n], both.samples[n:])
    # If a table was only normalized anew, nearly every sample is most like the one of the same name.
    can_be_tested = len(same_names) >= 5 and raw.shape[1] >= LEAST_GENES
    if share_a_file or (can_be_tested and resemblance.share([name.casefold() for name in both.samples], cohorts) > 0.9):
        copies += same_names
    found, is_certain = {}, bool(copies)
    if copies:
        named = abridge(dict.fromkeys(both.samples[k] for _, k in copies))
        found[f"{len({k for _, k in copies}):,} of its samples are also in {training.name} ({named})"] = copies
    groups = both.groups or [""] * len(both.samples)
    shared_groups = _shared(groups[:n], groups[n:])
    # In one file the same name is the same group. In two it may be chance, if the test cohort's own entry says so.
    if shared_groups and (share_a_file or not any(entry.independent for entry in testing.apart_from(training))):
        named = abridge(dict.fromkeys(groups[k] for _, k in shared_groups))
        found[f"it shares the groups {named} with {training.name}"] = shared_groups
        is_certain |= share_a_file
    if not any(entry.independent for entry in testing.chain):
        pairs = [(i, k) for i, k in same_names if _is_accession(both.samples[k])] + _declared_patients(both, n)
        proposals = [Grouping(both.samples, "the sample names"), *propose_groupings(both)]
        for grouping in open_groupings(proposals, cohorts, resemblance):
            pairs += _shared(grouping.values[:n], grouping.values[n:])
        reported = {k for its_pairs in found.values() for _, k in its_pairs}
        pairs = [(i, k) for i, k in pairs if k not in reported]
        if pairs:
            example = f"its sample {both.samples[pairs[0][1]]} and {both.samples[pairs[0][0]]} of {training.name}"
            found[f"by their names or the sheet, {example} come from one patient"] = pairs
    if found:
        _refuse(found, is_certain, both.ignore_names or both.samples, n, testing)


def _refuse(found: dict[str, list[Pair]], is_certain: bool, samples: list[str], n: int, testing: Definition) -> None:
    shared = [samples[k] for k in sorted({k for pairs in found.values() for _, k in pairs})]
    can_ignore = testing.chain[0].table is not None and len(shared) < len(samples) - n
    text = f"{'; '.join(found)}. The error on what a classifier was trained on is too low."
    text += "" if can_ignore else " Test on other samples, or use `folds`."
    fix: Keys = {"ignore": shared} if can_ignore else {}
    if is_certain:
        testing.require(0, text, fix)
    else:
        answers: Answers = {"If they are the same patients": fix} if fix else {}
        answers[f"If the names agree only by chance, give {testing.name} the key"] = {"independent": True}
        testing.ask(0, text, answers)


def _files(entry: DatasetEntry) -> set[tuple[str | None, str | None]]:
    """Return the files, with their worksheets, that name the entry's samples."""
    table = (entry.table or entry.base, entry.worksheet)
    return {table, (entry.samples, entry.samples_worksheet)} if entry.samples and not entry.has_cls() else {table}


def _versions(raw: np.ndarray, X: np.ndarray, n: int) -> Iterator[np.ndarray]:
    """Yield the values in several forms, since a copy may have been transformed, or rescaled by sample or by gene."""
    yield raw
    if X is not raw:
        yield X
    complete = X[:, ~np.isnan(X.sum(axis=0))]
    if complete.shape[1] >= LEAST_GENES and len(X) - n > 1:
        yield standardize(complete.T)[0].T
        yield np.vstack([standardize(complete[:n])[0], standardize(complete[n:])[0]])


def _shared(training: list[str], testing: list[str]) -> list[Pair]:
    """Return a pair of positions among all samples for each test sample whose entry a training sample has too."""
    first = {entry.strip().casefold(): i for i, entry in enumerate(training) if not is_blank(entry.strip())}
    entries = (entry.strip().casefold() for entry in testing)
    return [(first[entry], len(training) + k) for k, entry in enumerate(entries) if entry in first]


def _declared_patients(both: Dataset, n: int) -> list[Pair]:
    """Compare each column of patients in one cohort with each in the other, since the headings may differ."""
    columns = [entries for heading, entries in both.annotations.items() if names_patients(heading)]
    columns = [entries for entries in [*columns, both.groups or []] if len(set(entries) - {""}) > 2]
    compared = ((ours, theirs) for ours in columns for theirs in columns if not (ours is theirs is both.groups))
    return [pair for ours, theirs in compared for pair in _shared(ours[:n], theirs[n:])]
