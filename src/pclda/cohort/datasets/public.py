"""Find or download a public data set, and read it."""

import os
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pooch
import rdata

from pclda.cohort.datasets.catalogue import ADDRESS, PUBLIC, PublicFile
from pclda.cohort.reading.dataset import Dataset
from pclda.errors import InputError
from pclda.files import file_digest


def read_public(name: str) -> Dataset:
    path = fetch(PUBLIC[name])
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Unknown encoding")  # old R files declare none; theirs is ASCII
        content = rdata.read_rda(path)[path.stem]
    X = np.asarray(content["x"], dtype=float)
    labels, classes = [str(label) for label in content["y"]], sorted(map(str, set(content["y"])), key=str.casefold)
    note = f"collected and labelled by {PUBLIC[name].credit}"
    return Dataset(X, _names(content["x"], 0), _names(content["x"], 1), labels, classes, notes=[note])


def _names(x: Any, axis: int) -> list[str]:
    """Return R's names along an axis of a data frame or matrix, or numbers from 1 where it has none."""
    if isinstance(x, pd.DataFrame):
        return [str(name) for name in x.axes[axis]]
    if isinstance(x, np.ndarray) or x.dims[axis] not in x.coords:
        return [str(k + 1) for k in range(x.shape[axis])]
    return [str(name) for name in x.coords[x.dims[axis]].values]


def fetch(entry: PublicFile) -> Path:
    """Return the file from PCLDA_DATA_DIR or the user's cache. Download it first if neither has it."""
    cache = Path(pooch.os_cache("pclda"))
    folder = Path(os.environ.get("PCLDA_DATA_DIR") or cache).expanduser()
    url = f"{(os.environ.get('PCLDA_DATA_URL') or ADDRESS).rstrip('/')}/{entry.file}"
    remedy = f"Fetch {entry.file} from {url} and put it in {folder}, or in a folder that PCLDA_DATA_DIR names."
    for path in (folder / entry.file, cache / entry.file):
        if path.is_file() and file_digest(path) == entry.sha256:
            return path
        if path.is_file() and path.parent != cache:  # the user's file is not ours to replace
            raise InputError(f"{path} is corrupt: its SHA-256 is not {entry.sha256}. {remedy}")
    target = cache if folder.exists() and not os.access(folder, os.W_OK) else folder
    try:
        return Path(pooch.retrieve(url, entry.sha256, entry.file, target, progressbar=True))
    except (OSError, ValueError) as error:  # the errors of requests, and a wrong checksum
        raise InputError(f"the download of {entry.file} failed ({error}). {remedy}") from None
