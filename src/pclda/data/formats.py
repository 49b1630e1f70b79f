"""GCT files and GEO series matrices: genes in rows, with a sample sheet of their own."""

from pathlib import Path

from pclda.data.grid import Grid
from pclda.data.rows import Row
from pclda.errors import InputError

#: The matrix; the columns that describe genes; and the samples' annotations as a sheet, if there are any.
Unpacked = tuple[Grid, set[int], Grid | None]


def unpack(path: Path, rows: list[Row], separator: str) -> Unpacked | None:
    """None for a plain table."""
    if rows[0].joined.startswith(("#1.2", "#1.3")):
        return _unpack_gct(path, rows, separator)
    if any(row.joined.startswith(("!Series_", "!Sample_", "!series_matrix")) for row in rows[:5]):
        return _unpack_geo(path, rows, separator)
    return None


def _unpack_gct(path: Path, rows: list[Row], separator: str) -> Unpacked:
    sizes = rows[1].cells if len(rows) > 3 else []
    if len(sizes) not in (2, 4) or not all(size.isdecimal() for size in sizes):
        raise InputError(f"{path}, row 2: a GCT file gives its numbers of genes and samples here, then its table")
    p, n, gene_fields, sample_fields = [*map(int, sizes), 1, 0][:4]
    grid = Grid.below(path, [rows[2], *rows[3 + sample_fields :]], 0, separator)
    first = 1 + gene_fields
    if (len(grid.rows), len(grid.header) - first) != (p, n):
        found = f"{len(grid.rows)} and {len(grid.header) - first}"
        raise InputError(f"{path}, row 2: it announces {p} genes and {n} samples, but the file has {found}")
    fields = {row.cell(0): dict(enumerate(row.cells[first:])) for row in rows[3 : 3 + sample_fields]}
    return grid, set(range(first)), _as_sheet(path, grid.header[first:], fields)


def _unpack_geo(path: Path, rows: list[Row], separator: str) -> Unpacked:
    marks = {row.cell(0): at for at, row in enumerate(rows) if row.joined.startswith("!series_matrix_table_")}
    if len(marks) != 2:
        raise InputError(f"{path}: !series_matrix_table_begin or _end is missing, so the file is incomplete")
    begin, end = sorted(marks.values())
    if end - begin < 3:
        raise InputError(f"{path}: this series matrix has no values; GEO keeps them in a supplementary file")
    grid = Grid.below(path, rows[begin + 1 : end], 0, separator)
    fields: dict[str, dict[int, str]] = {}
    for name, *values in (row.cells for row in rows[:begin] if row.joined.startswith("!Sample_")):
        name = name.removeprefix("!Sample_")
        for i, value in enumerate(values):
            fields.setdefault(name, {}).setdefault(i, value)
            # Each characteristic is "key: value", and one line can hold different keys for different samples.
            if name.startswith("characteristics") and ":" in value:
                key, _, value = value.partition(":")
                fields.setdefault(key.strip(), {}).setdefault(i, value)
    accessions = fields.pop("geo_accession", None)
    return grid, {0}, _as_sheet(path, list(accessions.values()) if accessions else grid.header[1:], fields)


def _as_sheet(path: Path, names: list[str], fields: dict[str, dict[int, str]]) -> Grid | None:
    rows = [Row.of(i + 1, [name, *(f.get(i, "") for f in fields.values())]) for i, name in enumerate(names)]
    return Grid(Path(f"{path} (sample annotations)"), ["", *fields], rows, "\t", []) if fields else None
