"""A study stores a data set in two parts: numbers for the jobs, and names for the result files."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from pclda.cohort.reading.dataset import Dataset
from pclda.cohort.splits.splitter import Cohort
from pclda.files import atomic, write_text
from pclda.study.contracts import NO_GROUP, Rows


@dataclass(frozen=True)
class Description:
    """These are the names in a data set. In each list by sample, any test cohort follows the n training samples."""

    n: int
    samples: list[str]
    labels: list[str]
    genes: list[str]
    classes: list[str]
    notes: list[str]
    warnings: list[str]
    annotations: dict[str, list[str]]
    #: For each sample, why it is unlike the training samples, or "". Only those of a test cohort can be.
    flags: list[str] = field(default_factory=list)
    #: Each sample's group, with copies of a sample joined. None if every sample stands alone.
    groups: list[str] | None = None

    @classmethod
    def of(cls, data: Dataset, n_external: int = 0, flags: Sequence[str] = ()) -> Self:
        """Describe a data set whose last `n_external` samples are a test cohort, with these `flags`."""
        assert data.labels is not None
        n, names = len(data.samples) - n_external, (data.samples, data.labels, data.genes, data.classes)
        flags = [""] * (len(data.samples) - len(flags)) + list(flags)
        return cls(n, *names, data.notes, data.warnings, data.annotations, flags, data.groups)

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**json.loads(path.read_bytes()))

    def save(self, path: Path) -> None:
        write_text(path, json.dumps(asdict(self)))

    def class_counts(self) -> dict[str, int]:
        counts = Counter(self.labels[: self.n])
        return {label: counts[label] for label in self.classes}

    def announcement(self, name: str) -> str:
        classes = ", ".join(f"{label} {count}" for label, count in self.class_counts().items())
        heading = f"data set {name}: n = {self.n}, p = {len(self.genes)}; classes {classes}"
        if len(self.classes) == 2:
            heading += f"; the positive class is {self.classes[1]}"
        return "\n".join(["\n  ".join([heading, *self.notes]), *self.named_warnings(name)])

    def named_warnings(self, name: str) -> list[str]:
        return [f"warning: {name}: {text}" for text in self.warnings]


def as_cohort(data: Dataset, n_external: int = 0) -> Cohort:
    assert data.labels is not None
    number = {label: k for k, label in enumerate(data.classes)}
    groups = None
    if data.groups is not None:
        groups = np.where(np.equal(data.groups, ""), NO_GROUP, np.unique(data.groups, return_inverse=True)[1])
    return Cohort(
        Rows(np.ascontiguousarray(data.X), np.array([number[label] for label in data.labels]), groups), n_external
    )


def save_cohort(cohort: Cohort, path: Path) -> None:
    rows = cohort.rows
    with atomic(path, "wb") as file:
        np.savez(
            file, X=rows.X, y=rows.y, groups=[] if rows.groups is None else rows.groups, n_external=cohort.n_external
        )


def load_cohort(path: Path) -> Cohort:
    with np.load(path) as stored:
        groups = stored["groups"] if stored["groups"].size else None
        return Cohort(Rows(stored["X"], stored["y"], groups), int(stored["n_external"]))
