"""Read GCT files, GEO series matrices and .cls files, which describe their samples themselves."""

import re
from collections import Counter
from itertools import islice, takewhile
from pathlib import Path

from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading.columns import Columns, TableBody
from pclda.cohort.reading.names import KnownNames
from pclda.cohort.reading.questions import Questions
from pclda.errors import InputError, abridge
from pclda.spreadsheet import MAX_VALUES
from pclda.spreadsheet.text_file import Row, TextFile

#: The matrix, the number of its first columns that describe genes, and what the file says about its samples.
Unpacked = tuple[TableBody, int, Columns]
_GCT_MISSING = ("-666", "-666.0")
_GEO_END = "!series_matrix_table_end"


def unpack_gct(text: TextFile) -> Unpacked:
    sizes = text.top[1].cells if len(text.top) > 3 else []
    if len(sizes) not in (2, 4) or not all(size.isdecimal() for size in sizes):
        form = "a GCT file gives its numbers of genes and samples here, then its table, with tabs between the cells"
        raise InputError(f"{text.path}, row 2: {form}")
    p, n, gene_fields, sample_fields = [*map(int, sizes), 1, 0][:4]
    head, first = text.top[2], 1 + gene_fields
    rows = list(islice((row for row in text.rows(head.end) if row.cells), min(sample_fields, MAX_VALUES)))
    body = TableBody(text, head._replace(end=[head, *rows][-1].end), head.cells[:first].__contains__, KnownNames())
    if (len(body.rows), len(body.header) - first) != (p, n):
        found = f"{len(body.rows)} and {len(body.header) - first}"
        raise InputError(f"{text.path}, row 2: it announces {p} genes and {n} samples, but the file has {found}")
    fields = [(row.cells[0], {i: c for i, c in enumerate(row.cells[first:]) if c not in _GCT_MISSING}) for row in rows]
    return body, first, _as_sheet(text.path, body.header[first:], fields)


def unpack_geo(text: TextFile) -> Unpacked:
    rows = (row for row in text.rows() if row.cells)
    lines = list(takewhile(lambda row: row.cells[0] != "!series_matrix_table_begin", rows))
    head, first = next(rows, None), next(rows, None)
    if any(row and row.cells[0] == _GEO_END for row in (head, first)):
        raise InputError(f"{text.path}: this series matrix has no values; GEO keeps them in a supplementary file")
    body = TableBody(text, head, lambda _: False, KnownNames()) if head and first else None
    if body is None or _GEO_END not in body.column(0):
        raise InputError(f"{text.path}: !series_matrix_table_begin or _end is missing, so the file is incomplete")
    body.rows = body.rows[: body.column(0).index(_GEO_END)]
    columns, hints = _characteristics(lines)
    taken, repeats = {name.casefold() for name in [*columns, *hints]}, Counter[str]()
    for line, *values in (row.cells for row in lines if row.cells[0].startswith("!Sample_")):
        name = line.removeprefix("!Sample_")
        name = f"Sample_{name}" if name.casefold() in taken else name
        repeats[name] += 1
        columns[_numbered(name, repeats[name])] = dict(enumerate(values))
    names = list(columns.pop("geo_accession", {}).values()) or body.header[1:]
    sheet = _as_sheet(text.path, names, list(columns.items()))
    sheet.hints = hints
    return body, 1, sheet


def _characteristics(lines: list[Row]) -> tuple[dict[str, dict[int, str]], dict[str, str]]:
    """Return the columns that the "key: value" cells make, and hints for ambiguous keys.

    One line can hold different keys. A key that a sample has twice gives key_ch1, key_ch1_2, key_ch2 and so on.
    """
    versions: dict[str, dict[str, dict[int, str]]] = {}
    spelt, seen = dict[str, str](), Counter[tuple[str, str, int]]()
    for line, *cells in (row.cells for row in lines if row.cells[0].startswith("!Sample_characteristics")):
        for i, (key, colon, value) in enumerate(cell.partition(":") for cell in cells):
            if colon:
                key = spelt.setdefault(key.strip().casefold(), key.strip())
                seen[key, line, i] += 1
                name = _numbered(key + line.removeprefix("!Sample_characteristics"), seen[key, line, i])
                versions.setdefault(key, {}).setdefault(name, {})[i] = value.strip()
    columns, hints = {}, {}
    for key, named in versions.items():
        # A channel that holds the same reference for every sample does not make the key ambiguous.
        varying = [values for values in named.values() if len(set(values.values())) > 1]
        merged = _merged(list(named.values())) or _merged(varying)
        if merged:
            columns[key] = merged
        if len(named) > 1:
            columns |= named
            hints[key.casefold()] = f"the samples have {len(named)} values of it, so name one of {', '.join(named)}"
    return columns, hints


def restating_columns(sheet: Columns, label: str) -> list[int]:
    """Return the columns that only restate the labels, as GEO's raw line "tissue: liver" restates "liver"."""
    columns = [sheet.column(j) for j in range(len(sheet.header))]
    values = [[cell.split(":", 1)[-1].strip() for cell in column] for column in columns]
    has_key = [any(cell.casefold().startswith(f"{label.casefold()}:") for cell in column) for column in columns]
    labels = values[sheet.find(label)]
    return [j for j in range(len(columns)) if has_key[j] or values[j] == labels]


def _merged(versions: list[dict[int, str]]) -> dict[int, str]:
    """Merge the versions of a key. The result is empty if they disagree on a sample."""
    merged = {i: value for values in versions for i, value in values.items()}
    return merged if all(values.items() <= merged.items() for values in versions) else {}


def _numbered(name: str, occurrence: int) -> str:
    return name if occurrence == 1 else f"{name}_{occurrence}"


def read_cls(entry: DatasetEntry, samples: list[str], questions: Questions) -> Columns:
    """Read the labels of a .cls file. They stand in the order of the table, as names or as codes."""
    path = Path(str(entry.samples))
    parts = re.fullmatch(r"\s*(\d{1,9})\s+(\d{1,9})\s+1\s+#(.*)\n((?s:.*))", "".join(TextFile(path, None).lines()))
    if not parts:
        raise InputError(f"{path}: a .cls file has a line such as '6 2 1', then '# a b', then a label for each sample")
    classes, codes = parts[3].split(), parts[4].split()
    if not int(parts[1]) == len(codes) == len(samples):
        raise InputError(f"{path}: it announces {parts[1]} labels and has {len(codes)}, for {len(samples)} samples")
    if set(codes) <= set(entry.relabel):
        labels, meaning = codes, entry.relabel
    elif int(parts[2]) != len(classes):
        raise InputError(
            f"{path}, row 2: it announces {parts[2]} classes and has {len(classes)} names ({abridge(classes)}); "
            "write each name without spaces, or give each code's class under `relabel`"
        )
    else:
        meaning = _meaning_of_codes(path, classes, list(dict.fromkeys(codes)), questions)
        labels = [meaning[code] for code in codes]
    sheet = _as_sheet(path, samples, [(str(entry.label), dict(enumerate(labels)))])
    sheet.notes.append(f"labels from {path.name}, in the order of the table: {_spelt_out(meaning)}")
    return sheet


def _meaning_of_codes(path: Path, classes: list[str], codes: list[str], questions: Questions) -> dict[str, str]:
    """Return the class of each code. `codes` are in the order in which they first appear."""
    spelt = {name.casefold(): name for name in classes} | {name: name for name in classes}
    by_name = {code: spelt.get(code) or spelt.get(code.casefold(), "") for code in codes}
    numbered = {str(k): name for k, name in enumerate(classes)}
    readings = {
        "by name": by_name if all(by_name.values()) else {},
        "by counting from 0, as in GenePattern": {
            code: numbered[code] for code in codes if numbered.keys() >= {*codes}
        },
    }
    if not readings["by name"]:
        if len(codes) > len(classes):
            raise InputError(f"{path}: it names {len(classes)} classes, but has {len(codes)} different labels")
        readings["by first appearance, as in GSEA"] = dict(zip(codes, classes, strict=False))
    (way, meaning), *others = ((way, meaning) for way, meaning in readings.items() if meaning)
    problem = f"{path} does not say which code is which class."
    if others and others[0][1] != meaning:
        both = [(way, meaning), others[0]]
        questions.ask(problem, {f"If the codes go {way} ({_spelt_out(its)})": {"relabel": its} for way, its in both})
    elif not others and not readings["by name"]:
        questions.require(
            f"{problem} The line below takes them {way}; change it if that is wrong.", {"relabel": meaning}
        )
    return meaning


def _spelt_out(meaning: dict[str, str]) -> str:
    return ", ".join(f"{code} is {name}" for code, name in meaning.items())


def _as_sheet(path: Path, names: list[str], fields: list[tuple[str, dict[int, str]]]) -> Columns:
    columns = [(name, [values.get(i, "") for i in range(len(names))]) for name, values in fields]
    return Columns.of(path, [("", names), *columns], len(names))
