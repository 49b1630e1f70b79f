"""The files that only real data have: its sizes, its samples, the calls, and the leading genes."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from pclda.cohort.datasets.description import Description
from pclda.cohort.results.predictions import CellCalls, majority_class, majority_error
from pclda.results.writing import write_table
from pclda.study.scenario import Scenario

#: The columns of samples.csv that are not the sheet's.
SAMPLE_COLUMNS = ("sample", "truth", "is_external", "flag", "split_group")
MOST_FEATURES = 1000
#: A sum's last digits depend on how its terms were cut into blocks, so coefficients are written without them.
_COEFFICIENT_DIGITS = 10


def write_cohort_files(
    folder: Path, scenario: Scenario, datasets: list[Description], calls_of: Callable[[int], CellCalls]
) -> None:
    """`datasets` has each cell's data set."""
    cells = list(enumerate(datasets))
    rows = [_dataset(data, calls_of(cell)) for cell, data in cells]
    write_table(folder / "datasets.csv", scenario, 0, list(rows[0]), [pd.DataFrame(rows).rename_axis("cell")])

    taken = {*SAMPLE_COLUMNS, *scenario.cells[0].columns, "cell"}
    sheet = {name: f"sheet_{name}" if name in taken else name for data in datasets for name in data.annotations}
    frames = (_at(_samples(data, sheet), cell) for cell, data in cells)
    write_table(folder / "samples.csv", scenario, 0, [*SAMPLE_COLUMNS, *sheet.values()], frames)

    probabilities = dict.fromkeys(column for data in datasets for column in _probability_columns(data))
    columns = ["replicate", "fold", "sample", "truth", "predicted", "score", *probabilities]
    frames = (frame for cell, data in cells for frame in _predictions(cell, data, calls_of(cell)))
    write_table(folder / "predictions.csv", scenario, 1, columns, frames)

    frames = (frame for cell, data in cells for frame in _features(cell, data, calls_of(cell)))
    write_table(folder / "features.csv", scenario, 1, ["feature", "coefficient", "selected", "class"], frames)


def _at(frame: pd.DataFrame, cell: int, competitor: int = 0) -> pd.DataFrame:
    """With the index that `write_table` reads."""
    return pd.concat({(cell, competitor): frame}, names=["cell", "competitor", "row"])


def _dataset(data: Description, calls: CellCalls) -> dict[str, object]:
    return {
        "p": len(data.genes),
        "n": data.n,
        "classes": ", ".join(f"{count} ({label})" for label, count in data.class_counts().items()),
        "notes": "; ".join(data.notes),
        "positive_class": data.classes[1] if len(data.classes) == 2 else None,
        "warnings": "; ".join(data.warnings),
        "majority_class": data.classes[majority_class(data)],
        "majority_error": majority_error(calls, data),
        "flagged": sum(map(bool, data.flags)),
    }


def _samples(data: Description, headings: dict[str, str]) -> pd.DataFrame:
    """Each sample with all that its sheet says of it, to join to the predictions."""
    own = data.samples, data.labels, np.arange(len(data.samples)) >= data.n, data.flags or None, data.groups
    sheet = {headings[name]: values for name, values in data.annotations.items()}
    return pd.DataFrame(dict(zip(SAMPLE_COLUMNS, own, strict=True)) | sheet)


def _probability_columns(data: Description) -> dict[str, int]:
    """Each heading, with the class whose probability it has. Of two classes, that is the positive one."""
    if len(data.classes) == 2:
        return {"probability": 1}
    return {f"probability_{label}": k for k, label in enumerate(data.classes)}


def _predictions(cell: int, data: Description, calls: CellCalls) -> Iterator[pd.DataFrame]:
    samples, classes = np.array(data.samples, dtype=object), np.array(data.classes, dtype=object)
    for competitor, own in calls.calls.items():
        names = {
            "sample": samples[own["sample"]],
            "truth": classes[own["truth"]],
            "predicted": classes[own["predicted"]],
        }
        probabilities = {heading: own[k] for heading, k in _probability_columns(data).items() if k in own}
        yield _at(own.assign(**names, **probabilities), cell, competitor)


def _features(cell: int, data: Description, calls: CellCalls) -> Iterator[pd.DataFrame]:
    """A gene's coefficient speaks for `class`: the positive one of two, or of more the one where it is largest."""
    for competitor, sums in calls.coefficients.items():
        used, *means = sums[1:] / sums[0]
        if not used.any():
            continue
        rounded = np.array([[float(f"{value:.{_COEFFICIENT_DIGITS}g}") for value in row.tolist()] for row in means])
        strongest = np.abs(rounded).argmax(axis=0)
        coef, classes = (
            rounded[strongest, np.arange(len(used))] + 0,
            np.array(data.classes[-len(means) :], dtype=object),
        )
        genes = pd.DataFrame(
            {"feature": data.genes, "coefficient": coef, "selected": used, "class": classes[strongest]}
        )
        yield _at(genes.iloc[np.argsort(-np.abs(coef), kind="stable")[:MOST_FEATURES]], cell, competitor)
