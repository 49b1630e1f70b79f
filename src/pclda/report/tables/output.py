"""Write tables for a reader, and rows of numbers, to files."""

import math
from pathlib import Path
from typing import Any

from pclda.config.schema import ScenarioEntry
from pclda.files import rounded, write_csv, write_text
from pclda.report.tables.latex import latex_file
from pclda.report.tables.markdown import markdown_file
from pclda.report.tables.table import Table


def write_tables(tables: list[Table], stem: Path, entry: ScenarioEntry) -> None:
    """Write the tables as Markdown and as LaTeX."""
    write_text(stem.with_suffix(".md"), markdown_file(tables))
    write_text(stem.with_suffix(".tex"), latex_file(tables, entry.table.width, prints_notes=entry.plot.captions))


def write_records(path: Path, records: list[dict[str, Any]]) -> None:
    """Write a CSV file. With no records it has only a header, since Snakemake needs the file."""
    header = list(dict.fromkeys(column for record in records for column in record)) or ["scenario"]
    write_csv(path, header, ([_as_written(record.get(column)) for column in header] for record in records))


def _as_written(value: Any) -> Any:
    if not isinstance(value, float):
        return value
    return None if math.isnan(value) else rounded(value)
