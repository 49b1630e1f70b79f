"""Store a fitted classifier as a JSON file, which `pclda fit` writes and `pclda predict` reads."""

import json
import re
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from pclda.cohort.datasets.transforms import ACROSS_GENES, is_undefined, transformed
from pclda.cohort.datasets.usual_range import WIDE_RANGE, Number, UsualRange
from pclda.cohort.entry import Transform
from pclda.errors import InputError, abridge
from pclda.fields import explain, location
from pclda.files import digest, write_text
from pclda.linear.rule import LinearRule
from pclda.linear.scaling import rescale
from pclda.study.coefficients import used_features

FORMAT = "pclda rule"
VERSION = 2
MAX_BYTES = 1_000_000_000


class Scaling(BaseModel):
    """This has each gene's mean and standard deviation in the training samples, after the transform."""

    #: Whether the coefficients are for standardized genes. If not, these serve to judge new samples and fill gaps.
    standardize: bool
    mean: list[Number]
    sd: list[Annotated[Number, Field(ge=0)]]


class StoredClassifier(BaseModel):
    model_config = ConfigDict(extra="forbid")

    #: How it was fitted. No prediction depends on this.
    origin: dict[str, Any]
    genes: list[str] = Field(min_length=1)
    classes: list[str] = Field(min_length=2)
    transform: list[Transform]
    scaling: Scaling
    #: With two classes there is one row and one intercept. Otherwise there is one of each for every class.
    coefficients: list[list[Number]]
    intercepts: list[Number]
    #: These two are as in `LinearRule`.
    tolerance: Annotated[Number, Field(ge=0)]
    log_odds_unit: Annotated[Number, Field(gt=0)] | None
    #: Format 1 has neither of these.
    impute: bool = False
    usual_range: UsualRange = WIDE_RANGE

    @model_validator(mode="after")
    def _sizes_agree(self) -> Self:
        rows = 1 if len(self.classes) == 2 else len(self.classes)
        by_gene = [*self.coefficients, self.scaling.mean, self.scaling.sd]
        if {len(self.coefficients), len(self.intercepts)} != {rows} or set(map(len, by_gene)) != {len(self.genes)}:
            raise ValueError("its numbers of genes, classes and coefficients disagree")
        return self

    @property
    def rule(self) -> LinearRule:
        coef, intercept = np.array(self.coefficients), np.array(self.intercepts)
        if len(self.classes) == 2:
            return LinearRule(coef[0], float(intercept[0]), self.tolerance, self.log_odds_unit)
        return LinearRule(coef, intercept, self.tolerance, self.log_odds_unit)

    def prepare(self, X: np.ndarray) -> tuple[np.ndarray, list[str]]:
        """Return X (n, p) on the scale of `rule`, and for each row the reason to withhold its prediction, or "".

        A row's result depends on that row alone. Its gaps are filled in even if they give it a flag.
        """
        needed = used_features(self.rule) | any(name in ACROSS_GENES for name in self.transform)
        usual, flags = self.usual_range, [""] * len(X)
        for i in np.flatnonzero(np.isnan(X[:, needed]).any(axis=1)):
            lacking = abridge((self.genes[j] for j in np.flatnonzero(np.isnan(X[i]) & needed)), 3)
            flags[i] = usual.flag_gaps(X[i]) if self.impute else f"no value for {lacking}, which the classifier needs"
        for name in self.transform:
            undefined = is_undefined(X, name)
            for i in np.flatnonzero(undefined[:, needed].any(axis=1)):
                j = (undefined[i] & needed).argmax()
                is_empty = not np.nan_to_num(X[i]).any()
                cause = "all its values are zero" if is_empty else f"{self.genes[j]} is {X[i, j]:g}"
                flags[i] = flags[i] or f"{name} is undefined: {cause}"
            X = transformed(np.where(undefined, np.nan, X), name)
        mean, sd = np.array(self.scaling.mean), np.array(self.scaling.sd)
        flags = [flag or usual.flag(row, mean, sd) for flag, row in zip(flags, X, strict=True)]
        X = np.where(np.isnan(X), mean, X)
        return rescale(X, mean, sd) if self.scaling.standardize else X, flags

    def save(self, path: Path) -> None:
        content = self.model_dump()
        keys = {"format": FORMAT, "version": VERSION, **content, "checksum": digest(content)}
        lines = (f"  {json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in keys.items())
        write_text(path, "{\n" + ",\n".join(lines) + "\n}\n")

    @classmethod
    def load(cls, path: Path) -> Self:
        fix = "make it again with `pclda fit`"
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: the file is larger than the limit of {MAX_BYTES / 1e9:g} GB")
        try:
            content = json.loads(path.read_bytes())
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}: the file is damaged, or is not JSON ({error}); {fix}") from None
        if not isinstance(content, dict) or content.pop("format", None) != FORMAT:
            raise InputError(f"{path}: this is not a classifier that `pclda fit` wrote")
        version = content.pop("version", None)
        if version not in range(1, VERSION + 1):
            is_later = isinstance(version, int | float) and version > VERSION
            raise InputError(
                f"{path}: the file has format version {version!r}, and this pclda reads versions 1 to {VERSION}; "
                + ("install a later pclda" if is_later else fix)
            )
        checksum = content.pop("checksum", None)
        try:
            stored = cls.model_validate(content)
        except ValidationError as invalid:
            problem = invalid.errors()[0]
            place = ".".join(map(str, location(problem))) or "the classifier"
            raise InputError(f"{path}: the file is damaged: {place}: {explain(problem)}; {fix}") from None
        if checksum != digest(stored.model_dump(exclude_unset=True)):
            raise InputError(f"{path}: the file is damaged or was edited, since its checksum is wrong; {fix}")
        return stored


def is_classifier_file(path: Path) -> bool:
    """Recognize our own file by how it starts, so that a damaged one can be replaced."""
    with path.open("rb") as file:
        return bool(re.match(rb'\s*\{\s*"format":\s*"%b"' % FORMAT.encode(), file.read(100)))
