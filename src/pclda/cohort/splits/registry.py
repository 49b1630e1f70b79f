"""This module lists the built-in splitters, by their keys in a scenario."""

from dataclasses import fields
from typing import Any

from pclda.cohort.splits.external import ExternalCohort
from pclda.cohort.splits.folds import Folds
from pclda.cohort.splits.random_split import RandomSplit

_CLASSES: list[Any] = [
    RandomSplit,
    Folds,
    ExternalCohort,
]
SPLITTERS: dict[str, Any] = {fields(splitter)[0].name: splitter for splitter in _CLASSES}
DEFAULT_SPLITTER = RandomSplit()
