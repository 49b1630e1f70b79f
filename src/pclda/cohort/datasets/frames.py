"""The functions `read_table` and `load_dataset` give a data set as pandas objects."""

import os
import warnings
from dataclasses import dataclass
from typing import Any

import pandas as pd
from pydantic import ValidationError

from pclda.cohort.datasets.load import load
from pclda.cohort.datasets.patients import check_patients
from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading.questions import Questions
from pclda.errors import InputError


@dataclass(eq=False)
class DataFrames:
    """Samples with their values and labels. Every frame and series is indexed by sample name.

    Attributes
    ----------
    X : DataFrame of shape (n_samples, n_genes)
        The values, under distinct names: a name that repeats becomes "MYC (row 7)". Only `missing="impute"` leaves NaN.
    y : Series of shape (n_samples,), or None
        The labels, as text. None without `label`.
    groups : Series of shape (n_samples,), or None
        The groups, as text. None without `groups`.
    classes : list of str
        The classes in the order of the key `classes`, or else in alphabetical order.
    annotations : DataFrame of shape (n_samples, n_columns)
        The other columns of the sheet and the table, as text.
    notes : list of str
        How the table was read, with everything that was left out.
    warnings : list of str
        What may make results mislead. Each is also issued as a `UserWarning`.
    """

    X: pd.DataFrame
    y: pd.Series | None
    groups: pd.Series | None
    classes: list[str]
    annotations: pd.DataFrame
    notes: list[str]
    warnings: list[str]


def read_table(table: str | os.PathLike[str], **keys: Any) -> DataFrames:
    """Read a table of your own, as a `datasets` entry of a study does.

    A study makes further checks, such as the one for raw counts of unequal depth. This function does not make them.

    Parameters
    ----------
    table : str or path
        A CSV, TSV, xlsx, GCT or GEO series matrix file. Text may be gzipped.
    label : str, optional
        The column of classes, in the table or the sample sheet.
    samples : str or path, optional
        A sample sheet, joined to the table by sample name, or a .cls file.
    sample_column : str, optional
        The column of sample names, if the file leaves it ambiguous.
    groups : str, optional
        The column of patients or batches.
    independent : bool, default=False
        No two samples share a patient, so signs that they do get no warning.
    where : dict, optional
        The samples to use: for a column of the sheet or the table, the value or the list of values to keep.
    classes : list of str, optional
        The classes to use, in order.
    relabel : dict, optional
        For labels as the file spells them, or a .cls file's codes, the class that each stands for.
    unlabelled : {"refuse", "drop"}, default="refuse"
        What to do about samples with no label.
    worksheet, samples_worksheet : str, optional
        The worksheet to read, in a workbook with several tables.
    header : bool, optional
        Whether the table's first row names its columns, if the file leaves it ambiguous.
    orientation : {"samples_in_rows", "genes_in_rows"}, optional
        What the rows are, if the file leaves it ambiguous.
    ignore : list of str, optional
        Columns or rows to leave out, by name or by a pattern such as "clinical_*".
    keep : list of str, optional
        Columns or rows that are features, whatever they look like. "*" says that every column of numbers is one.
    decimal : {".", ","}, optional
        The decimal mark, if the file leaves it ambiguous.
    missing : {"refuse", "drop_genes", "impute"}, default="refuse"
        What to do about missing values. With "impute" they stay as NaN, since they must be filled in from training
        rows alone: put scikit-learn's `SimpleImputer` in your pipeline, which does as a study does.
    min_count : float, optional
        Leave out the genes that reach this value in fewer than a tenth of the samples.
    transform : {"log2", "log2p1", "log_cpm", "normal_scores", "none"}, optional
        Applied after `min_count`.

    Returns
    -------
    DataFrames
        With `X` of shape (n_samples, n_genes), `y`, `groups`, `classes`, `annotations`, `notes` and `warnings`.

    Raises
    ------
    ValueError
        If a key or the table is wrong. The message names the file, the place and the fix.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> folder = tempfile.TemporaryDirectory()
    >>> path = pathlib.Path(folder.name, "data.csv")
    >>> _ = path.write_text("sample,group,TP53,MYC\\ns1,a,1.5,7\\ns2,a,2.5,9\\ns3,b,4.5,2\\ns4,b,5.5,4\\n")
    >>> data = read_table(path, label="group")
    >>> data.X.loc["s3"].to_dict(), data.y.tolist()
    ({'TP53': 4.5, 'MYC': 2.0}, ['a', 'a', 'b', 'b'])
    >>> folder.cleanup()
    """
    return _load(keys | {"table": table})


def load_dataset(name: str, **keys: Any) -> DataFrames:
    """Load a public gene-expression data set.

    It is taken from the folder that `PCLDA_DATA_DIR` names or from your cache, and downloaded if neither has it.

    Parameters
    ----------
    name : str
        One of leukemia, colon, lung, prostate, lymphoma, srbct, huntington, christensen, breast and su.
    classes, min_count, transform : optional
        As in `read_table`.

    Returns
    -------
    DataFrames
        With `X` of shape (n_samples, n_genes) and `y`. `groups` is None, and `notes` credits the data.

    Raises
    ------
    ValueError
        If the name is unknown, or the file cannot be had.

    Examples
    --------
    >>> load_dataset("colon").X.shape  # doctest: +SKIP
    (62, 2000)
    >>> load_dataset("leukaemia")
    Traceback (most recent call last):
    pclda.errors.InputError: no public data set 'leukaemia'; did you mean 'leukemia'?
    """
    return _load(keys | {"base": name})


def _load(keys: dict[str, Any]) -> DataFrames:
    try:
        entry = DatasetEntry.model_validate({key: _as_in_yaml(value) for key, value in keys.items()})
    except ValidationError as error:
        problem = error.errors()[0]
        key, message = problem.get("ctx", {}).get("key") or "".join(map(str, problem["loc"][:1])), problem["msg"]
        raise InputError(f"{key}: {message}".replace("Value error, ", "").removeprefix(": ")) from None
    with Questions(entry, "python") as questions:
        data = load([entry], questions)
    question = None if entry.independent else check_patients(data, entry.groups)
    if question:
        data.warnings.append(f"{question[0]} Set `groups` to the column of patients, or else `independent`")
    for warning in data.warnings:
        warnings.warn(warning, stacklevel=3)
    index = pd.Index(data.samples, name="sample")
    return DataFrames(
        X=pd.DataFrame(data.X, index, data.genes, copy=False),
        y=None if data.labels is None else pd.Series(data.labels, index, name=entry.label),
        groups=None if data.groups is None else pd.Series(data.groups, index, name=entry.groups),
        classes=data.classes,
        annotations=pd.DataFrame(data.annotations, index),
        notes=data.notes,
        warnings=data.warnings,
    )


def _as_in_yaml(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return list(value) if isinstance(value, tuple) else value
