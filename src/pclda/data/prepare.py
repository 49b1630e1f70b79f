"""The job that reads a data set once for all its replicates."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from pclda.data.dataset import Dataset
from pclda.data.tables import Table
from pclda.errors import InputError
from pclda.files import atomic, check_unchanged, write_text
from pclda.linear.scaling import normal_scores


def load(spec: dict[str, Any]) -> Dataset:
    """`spec` has the data set's `name`, its `public` name or its `table` keys, and its `transforms`."""
    if "public" in spec:
        from pclda.data.public import read_public  # slow to import

        data = read_public(spec["public"])
    else:
        data = Table(**spec["table"]).read()
    for transform in spec["transforms"]:
        data.X = _transform(data, transform, spec["name"])
        data.notes.append(f"transformed by {transform}")
    return data


def _transform(data: Dataset, transform: str, name: str) -> np.ndarray:
    if transform == "normal_scores":
        return normal_scores(data.X)
    shifted = data.X + (transform == "log2p1")
    for i, j in np.argwhere(shifted <= 0)[:1]:
        raise InputError(
            f"data set {name!r}, sample {i + 1}, gene {data.genes[j]}: {transform} of {data.X[i, j]:g} is undefined; "
            "use log2p1 for counts with zeros, or normal_scores for any values"
        )
    return np.log2(shifted)


def describe(data: Dataset) -> dict[str, Any]:
    """The sizes, and the classes in the order in which the methods number them."""
    classes = {label: data.labels.count(label) for label in sorted(set(data.labels), key=str.casefold)}
    return {"n": len(data.X), "p": data.X.shape[1], "classes": classes, "notes": data.notes}


def announcement(name: str, about: dict[str, Any]) -> str:
    classes = ", ".join(f"{label} {count}" for label, count in about["classes"].items())
    return "\n  ".join([f"data set {name}: n = {about['n']}, p = {about['p']}; classes {classes}", *about["notes"]])


def prepare(spec: dict[str, Any], arrays: Path, description: Path) -> None:
    data = load(spec)
    check_unchanged(spec["sources"])
    about = describe(data)
    number = {label: k for k, label in enumerate(about["classes"])}
    with atomic(arrays, "wb") as file:
        np.savez(file, X=np.ascontiguousarray(data.X), y=[number[label] for label in data.labels])
    write_text(description, json.dumps(about))
    print(announcement(spec["name"], about))


def main(spec: str, arrays: str, description: str) -> None:
    prepare(json.loads(spec), Path(arrays), Path(description))
