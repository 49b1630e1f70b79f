"""Whether a test cohort shares samples or patients with the training one."""

import re
from collections.abc import Iterator

import numpy as np

from pclda.cohort.datasets.copies import Pair, find_copies
from pclda.cohort.datasets.definition import Definition
from pclda.cohort.datasets.repeats import find_signs, names_patients
from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading.dataset import Dataset
from pclda.cohort.reading.labels import is_blank
from pclda.cohort.splits.imputation import impute
from pclda.errors import abridge
from pclda.linear.scaling import standardize

_LEAST_GENES = 20
#: Two cohorts may well both have a sample s1, but not both a GSM123456.
_is_accession = re.compile(r"(GSM|[SED]R[RSX]|SAM[NED][A-Z]?)\d{4,}|(TCGA|GTEX)[-.]").match


def check_overlap(both: Dataset, n: int, raw: np.ndarray, training: Definition, testing: Definition) -> None:
    """The first n samples of `both` are the training ones. `raw` has all their values before any transform."""
    copies = [(i, k) for X in _versions(raw, both.X, n) for i, k in find_copies(X) if i < n <= k]
    has_same_names = bool(_files(training.chain[0]) & _files(testing.chain[0]))
    namesakes = _shared(both.samples[:n], both.samples[n:])
    if has_same_names or _are_measured_twice(both.X, n, namesakes):
        copies += namesakes
    found = {}
    if copies:
        named = abridge(dict.fromkeys(both.samples[k] for _, k in copies))
        found[f"{len({k for _, k in copies}):,} of its samples are also in {training.name} ({named})"] = copies
    certain = bool(copies)
    groups = both.groups or [""] * len(both.samples)
    shared_groups = _shared(groups[:n], groups[n:])
    # In one file the same name is the same group. In two it may be chance, if the test cohort's own entry says so.
    if shared_groups and (has_same_names or not any(entry.independent for entry in testing.apart_from(training))):
        named = abridge(dict.fromkeys(groups[k] for _, k in shared_groups))
        found[f"it shares the groups {named} with {training.name}"] = shared_groups
        certain |= has_same_names
    if not any(entry.independent for entry in testing.chain):
        known = {k for pairs in found.values() for _, k in pairs}
        signs = [(i, k) for i, k in namesakes if _is_accession(both.samples[k])]
        if signs := [(i, k) for i, k in signs + _signs_of_patients(both, n, has_same_names) if k not in known]:
            i, k = signs[0]
            example = f"its sample {both.samples[k]} and {both.samples[i]} of {training.name}"
            found[f"by their names or the sheet, {example} are one patient's"] = signs
    if found:
        _doubt(found, certain, both.ignore_names or both.samples, n, testing)


def _doubt(found: dict[str, list[Pair]], certain: bool, samples: list[str], n: int, testing: Definition) -> None:
    shared = [samples[k] for k in sorted({k for pairs in found.values() for _, k in pairs})]
    sentence = f"{'; '.join(found)}. An error on what a rule was trained on is too low."
    can_ignore = testing.chain[0].table is not None and len(shared) < len(samples) - n
    sentence += "" if can_ignore else " Test on other samples, or use `folds`."
    if not certain:
        sentence += f" If the names agree only by chance, give {testing.name} the key"
    testing.doubt(0, sentence, {"ignore": shared} if can_ignore else {}, {} if certain else {"independent": True})


def _files(entry: DatasetEntry) -> set[tuple[str | None, str | None]]:
    """The files, with their worksheets, that name its samples."""
    has_sheet = entry.samples and not entry.samples.lower().endswith(".cls")
    table = (entry.table or entry.base, entry.worksheet)
    return {table, (entry.samples, entry.samples_worksheet)} if has_sheet else {table}


def _versions(raw: np.ndarray, X: np.ndarray, n: int) -> Iterator[np.ndarray]:
    """The values in several forms, since a copy may have been transformed, or rescaled by sample or by gene."""
    yield raw
    if X is not raw:
        yield X
    complete = X[:, ~np.isnan(X.sum(axis=0))]
    if complete.shape[1] >= _LEAST_GENES and len(X) - n > 1:
        yield standardize(complete.T)[0].T
        yield np.vstack([standardize(complete[:n])[0], standardize(complete[n:])[0]])


def _shared(training: list[str], testing: list[str]) -> list[Pair]:
    """For each test sample whose entry a training sample has too, the positions of the two among all samples."""
    first = {entry.strip().casefold(): i for i, entry in enumerate(training) if not is_blank(entry.strip())}
    entries = (entry.strip().casefold() for entry in testing)
    return [(first[entry], len(training) + k) for k, entry in enumerate(entries) if entry in first]


def _signs_of_patients(both: Dataset, n: int, has_same_names: bool) -> list[Pair]:
    """Pairs of a training and a test sample that seem to be one patient's."""
    columns = [entries for heading, entries in both.annotations.items() if names_patients(heading)]
    # The cohorts may head their patients differently. A column `case` of yes and no is a label.
    columns = [entries for entries in [*columns, both.groups or []] if len(set(entries) - {""}) > 2]
    pairs = [
        pair
        for ours in columns
        for theirs in columns
        if not (ours is theirs is both.groups)
        for pair in _shared(ours[:n], theirs[n:])
    ]
    # Two files may number their samples, tubes or kits alike. So the same name, or any other column, is no sign.
    taken, trusts_columns = set(both.samples[:n]), has_same_names and not both.groups
    for sign in (sign for sign in find_signs(both) if sign.column is None or trusts_columns):
        pairs += [(i, k) for i, k in _shared(sign.patients[:n], sign.patients[n:]) if both.samples[k] not in taken]
    return pairs


def _are_measured_twice(X: np.ndarray, n: int, namesakes: list[Pair]) -> bool:
    """Whether test samples are most like their namesakes, as they are when a table was only normalized anew."""
    if len(namesakes) < 5 or X.shape[1] < _LEAST_GENES:
        return False
    ours, theirs = np.transpose(namesakes[:200])
    # Each cohort by its own means and sds, which takes out a shift or a change of units.
    training, testing = (standardize(impute(rows)[0])[0] for rows in (X[ours], X[theirs]))
    training /= np.maximum(np.linalg.norm(training, axis=1, keepdims=True), 1e-300)
    return bool(np.mean((testing @ training.T).argmax(axis=1) == np.arange(len(ours))) > 0.9)
