"""Write tables for a reader, and rows of numbers, to files."""

import math
from pathlib import Path
from typing import Any

from pclda.config.schema import ScenarioEntry
from pclda.files import rounded, write_csv, write_text
from pclda.report.tables.latex import latex_file
from pclda.report.tables.markdown import markdown_file
from pclda.report.tables.table import Table


def write_tables(tables: list[Table], stem: Path, entry: ScenarioEntry) -> list[Path]:
    """Write the tables as Markdown and as LaTeX, and return the two files."""
    markdown, latex = stem.with_suffix(".md"), stem.with_suffix(".tex")
    write_text(markdown, markdown_file(tables))
    write_text(latex, latex_file(tables, entry.table.width, prints_notes=entry.plot.captions))
    return [markdown, latex]


def write_records(path: Path, records: list[dict[str, Any]]) -> list[Path]:
    """Write a CSV file, unless there are no records. Return the files that were written."""
    if not records:
        return []
    header = list(dict.fromkeys(column for record in records for column in record))
    write_csv(path, header, ([_as_written(record.get(column)) for column in header] for record in records))
    return [path]


def _as_written(value: Any) -> Any:
    if not isinstance(value, float):
        return value
    return None if math.isnan(value) else rounded(value)
