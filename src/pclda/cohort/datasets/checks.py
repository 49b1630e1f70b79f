"""A study's doubts about one cohort: its scale, its patients, and samples with no values."""

from dataclasses import replace

import numpy as np

from pclda.cohort.datasets.copies import find_copies, join_copies
from pclda.cohort.datasets.definition import Definition
from pclda.cohort.datasets.repeats import open_signs
from pclda.cohort.datasets.scale import look_like_logarithms, unequal_depth
from pclda.cohort.datasets.transforms import FOR_COUNTS, transforms_of
from pclda.cohort.reading.dataset import Dataset
from pclda.cohort.reading.labels import is_blank
from pclda.errors import abridge


def check_scale(data: Dataset, definition: Definition) -> None:
    """The values are as they were read."""
    for position, entry in enumerate(definition.chain):
        if entry.transform not in FOR_COUNTS:
            continue
        if earlier := transforms_of(definition.chain[:position]):
            sentence = f"{entry.transform} is for counts, and its base is transformed by {earlier[-1]} already."
            definition.doubt(position, sentence, {"transform": "none"})
        elif look_like_logarithms(data.X):
            sentence = (
                f"the values look like logarithms (fractions from {np.nanmin(data.X):.3g} to {np.nanmax(data.X):.3g}), "
                f"and {entry.transform} is for counts. If they are not logarithms, use log2 or"
            )
            cure = {"transform": "none"} | ({"min_count": None} if entry.min_count else {})
            definition.doubt(position, sentence, cure, {"transform": "normal_scores"})
    if not any(entry.transform for entry in definition.chain) and (ratio := unequal_depth(data.X)):
        sentence = (
            f"the values (n = {len(data.X)}, p = {len(data.genes)}) look like raw counts of unequal depth: the deepest "
            f"sample has {ratio:.1f} times those of the shallowest, and a method may learn that in place of the "
            "classes. If they are meant as they are, use"
        )
        definition.doubt(-1, sentence, {"transform": "log_cpm"}, {"transform": "none"})


def check_empty_samples(data: Dataset, definition: Definition) -> None:
    if empty := [(data.ignore_names or data.samples)[i] for i in np.flatnonzero(np.isnan(data.X).all(axis=1))]:
        definition.doubt(0, f"there is no value at all for {abridge(empty)}.", {"ignore": empty})


def with_checked_groups(data: Dataset, raw: np.ndarray, definition: Definition) -> Dataset:
    """The transformed data set with its copies joined into groups. Any other sign of a shared patient is a doubt."""
    copies = sorted({*find_copies(raw), *([] if raw is data.X else find_copies(data.X))})
    grouped, stated = join_copies(data, copies), definition.chain[0].groups
    if any(entry.independent for entry in definition.chain) or not (signs := open_signs(grouped, stated)):
        return grouped
    found = "; ".join(sign.describe(pair, data.samples) for sign, pair in signs)
    found += f", which `groups: {stated}` does not keep together" if stated else ""
    risk = "Splits that part one patient's samples make the error look too small"
    # What each column that could be the groups would leave open.
    remaining = {
        sign.column: open_signs(join_copies(replace(data, groups=sign.patients), copies), sign.column)
        for sign, _ in signs
        if sign.column and not any(map(is_blank, sign.patients))
    }
    cure = next(({"groups": column} for column, rest in remaining.items() if not rest), {})
    advice = "" if cure else ", so set `groups` to a column that has every sample's patient"
    sentence = f"{found}. {risk}{advice}. If no two {'groups' if stated else 'samples'} share a patient, use"
    definition.doubt(0, sentence, cure, {"independent": True})
    return grouped
