"""Read result files as data frames. This is `pclda.load_results`."""

import os
import warnings
from io import BytesIO
from pathlib import Path

import pandas as pd

from pclda.errors import InputError, abridge
from pclda.files import CONTENTS, unguarded
from pclda.results.notebook import scenario_html

_NAMES = ["cell", "model", "dataset", "method", "versus", "variant", "versus_variant", "metric", "sample", "feature"]
_TEXT = [*_NAMES, "truth", "predicted", "class", "positive_class", "failure", "warning", "warnings", "note", "notes"]
_TEXT += ["majority_class", "split_group", "curve", "our_metric"]
_FILES = (
    *("summary", "replicates", "differences", "cells", "datasets", "samples", "predictions", "features"),
    *("failures", "warnings", "slopes", "published", "curves"),
)


def read_csv(path: Path | BytesIO, as_text: bool = False) -> pd.DataFrame:
    """Read a result file. Names stay text, even "NA" or "007", and lose the apostrophe that guards them in Excel.

    With `as_text`, every other field is text too, and an empty field is "".
    """
    kinds = str if as_text else dict.fromkeys(_TEXT, str)
    frame = pd.read_csv(path, dtype=kinds, keep_default_na=False, na_values=[] if as_text else [""], low_memory=False)
    for column in frame.select_dtypes(exclude=["number", "bool"]):
        if any(isinstance(text, str) and text.startswith("'") for text in frame[column].unique()):
            frame[column] = frame[column].map(unguarded, na_action="ignore")
    return frame.rename(columns=unguarded)


class ScenarioResults:
    """One scenario's CSV files, each as an attribute with the file's name. A later run does not change them.

    In a notebook it shows as the scenario's table and figure.

    Attributes
    ----------
    summary, replicates, differences, failures, warnings : DataFrame
    cells : DataFrame
        Only a simulation has this file.
    datasets, samples, predictions, features : DataFrame
        Only a validation on real data has these files.
    slopes, published, curves : DataFrame
        Only some scenarios have these files. The frame of a file that is missing is empty.
    """

    def __init__(self, folder: Path, files: list[str]) -> None:
        self.folder = folder
        # All are read now, so that they are of one run, and each is parsed when it is first used.
        self._files = {name: (folder / f"{name}.csv").read_bytes() for name in files if name in _FILES}
        self._html = scenario_html(folder / "table.md", folder.parents[1] / "figures" / f"{folder.name}.png")

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in _FILES:
            raise AttributeError(f"a scenario has no {name!r}; choose from {', '.join(_FILES)}")
        setattr(self, name, read_csv(BytesIO(self._files[name])) if name in self._files else pd.DataFrame())
        return getattr(self, name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *_FILES]

    def _repr_html_(self) -> str | None:
        return self._html

    def __repr__(self) -> str:
        return f"<results of {self.folder.name}: {', '.join(self._files)}>"


def load_results(output: str | os.PathLike[str]) -> dict[str, ScenarioResults]:
    """Read the results of a study that has been run.

    Parameters
    ----------
    output : str or path
        The study's output folder, such as "my_study" for my_study.yaml, or the folder `results` inside it.

    Returns
    -------
    dict
        By scenario, an object whose attributes `summary`, `replicates`, `differences` and so on are data frames
        of the CSV files of those names. There is a warning if some scenario is not in the study's last report,
        since its files may be out of date.

    Raises
    ------
    ValueError
        If the folder holds no results.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from pclda import load_results
    >>> folder = pathlib.Path(tempfile.mkdtemp(), "results", "contest")  # as a run would leave it
    >>> folder.mkdir(parents=True)
    >>> _ = (folder / "summary.csv").write_text("method,metric,mean\\nPCLDA,risk,0.1\\n")
    >>> load_results(folder.parents[1])["contest"].summary
      method metric  mean
    0  PCLDA   risk   0.1
    """
    results, leftovers = read_results(output)
    if leftovers:
        warnings.warn(f"not in the study's last report, and so perhaps out of date: {abridge(leftovers)}", stacklevel=2)
    return results


def read_results(output: str | os.PathLike[str]) -> tuple[dict[str, ScenarioResults], list[str]]:
    """Return every scenario's results, and the names of the scenarios that the last report does not cover."""
    root = Path(output).expanduser().absolute()
    root = root / "results" if (root / "results").is_dir() and not (root / "results/summary.csv").exists() else root
    found = [summary.parent.name for summary in sorted(root.glob("*/summary.csv"))]
    if not found:
        raise InputError(f"{root} has no results: give the `output` folder of a study that has been run")
    listing = root / CONTENTS
    current = listing.read_text(encoding="utf-8").splitlines() if listing.exists() else None
    results, leftovers = {}, []
    for name in found:
        files = [file.stem for file in sorted((root / name).glob("*.csv"))]
        if current is not None and f"{name}/summary.csv" in current:
            files = [file for file in files if f"{name}/{file}.csv" in current]
        elif current is not None:
            leftovers.append(name)
        results[name] = ScenarioResults(root / name, files)
    return results, leftovers
