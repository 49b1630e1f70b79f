"""Write the files that only a validation has: datasets.csv, samples.csv, predictions.csv and features.csv."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from pclda.cohort.datasets.description import Description
from pclda.cohort.results.predictions import CellPredictions, majority_class, majority_error
from pclda.results.writing import write_table
from pclda.study.scenario import Scenario

#: These columns of samples.csv do not come from the sample sheet.
SAMPLE_COLUMNS = ("sample", "truth", "is_external", "flag", "split_group")
MOST_FEATURES = 1000
#: A sum's last digits depend on how its terms were cut into blocks, so coefficients are written without them.
_COEFFICIENT_DIGITS = 10


def write_cohort_files(
    folder: Path, scenario: Scenario, datasets: list[Description], predictions_of: Callable[[int], CellPredictions]
) -> None:
    """Write the four files into `folder`. `datasets` has the data set of each cell."""
    cells = list(enumerate(datasets))
    rows = [_dataset(data, predictions_of(cell)) for cell, data in cells]
    write_table(folder / "datasets.csv", scenario, 0, list(rows[0]), [pd.DataFrame(rows).rename_axis("cell")])

    taken = {*SAMPLE_COLUMNS, *scenario.cells[0].columns, "cell"}
    sheet = {name: f"sheet_{name}" if name in taken else name for data in datasets for name in data.annotations}
    frames = (_indexed(_samples(data, sheet), cell) for cell, data in cells)
    write_table(folder / "samples.csv", scenario, 0, [*SAMPLE_COLUMNS, *sheet.values()], frames)

    probabilities = dict.fromkeys(column for data in datasets for column in _probability_columns(data))
    columns = ["replicate", "fold", "sample", "truth", "predicted", "score", *probabilities]
    frames = (frame for cell, data in cells for frame in _prediction_rows(cell, data, predictions_of(cell)))
    write_table(folder / "predictions.csv", scenario, 1, columns, frames)

    frames = (frame for cell, data in cells for frame in _features(cell, data, predictions_of(cell)))
    write_table(folder / "features.csv", scenario, 1, ["feature", "coefficient", "selected", "class"], frames)


def _indexed(frame: pd.DataFrame, cell: int, competitor: int = 0) -> pd.DataFrame:
    """Return the rows with the index that `write_table` reads."""
    return pd.concat({(cell, competitor): frame}, names=["cell", "competitor", "row"])


def _dataset(data: Description, predictions: CellPredictions) -> dict[str, object]:
    return {
        "p": len(data.genes),
        "n": data.n,
        "classes": ", ".join(f"{count} ({label})" for label, count in data.class_counts().items()),
        "notes": "; ".join(data.notes),
        "positive_class": data.classes[1] if len(data.classes) == 2 else None,
        "warnings": "; ".join(data.warnings),
        "majority_class": data.classes[majority_class(data)],
        "majority_error": majority_error(predictions, data),
        "flagged": sum(map(bool, data.flags)),
    }


def _samples(data: Description, headings: dict[str, str]) -> pd.DataFrame:
    """Return a row for each sample, with the columns of its sheet, so that a user can join it to the predictions."""
    own = data.samples, data.labels, np.arange(len(data.samples)) >= data.n, data.flags or None, data.groups
    sheet = {headings[name]: values for name, values in data.annotations.items()}
    return pd.DataFrame(dict(zip(SAMPLE_COLUMNS, own, strict=True)) | sheet)


def _probability_columns(data: Description) -> dict[str, int]:
    """Return the headings of the probabilities, each with its class. Of two classes, only the positive has one."""
    if len(data.classes) == 2:
        return {"probability": 1}
    return {f"probability_{label}": k for k, label in enumerate(data.classes)}


def _prediction_rows(cell: int, data: Description, predictions: CellPredictions) -> Iterator[pd.DataFrame]:
    samples, classes = np.array(data.samples, dtype=object), np.array(data.classes, dtype=object)
    for competitor, own in predictions.rows.items():
        names = {
            "sample": samples[own["sample"]],
            "truth": classes[own["truth"]],
            "predicted": classes[own["predicted"]],
        }
        probabilities = {heading: own[k] for heading, k in _probability_columns(data).items() if k in own}
        yield _indexed(own.assign(**names, **probabilities), cell, competitor)


def _features(cell: int, data: Description, predictions: CellPredictions) -> Iterator[pd.DataFrame]:
    """Yield each linear method's mean coefficients, largest first.

    `class` is the positive class. With more than two classes, it is the one whose coefficient is largest in size.
    """
    for competitor, sums in predictions.coefficients.items():
        used, *means = sums[1:] / sums[0]
        if not used.any():
            continue
        rounded = np.array([[float(f"{value:.{_COEFFICIENT_DIGITS}g}") for value in row.tolist()] for row in means])
        strongest = np.abs(rounded).argmax(axis=0)
        coef = rounded[strongest, np.arange(len(used))] + 0  # adding 0 turns -0.0 into 0.0
        classes = np.array(data.classes[-len(means) :], dtype=object)
        genes = pd.DataFrame(
            {"feature": data.genes, "coefficient": coef, "selected": used, "class": classes[strongest]}
        )
        yield _indexed(genes.iloc[np.argsort(-np.abs(coef), kind="stable")[:MOST_FEATURES]], cell, competitor)
