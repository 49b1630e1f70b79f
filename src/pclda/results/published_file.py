"""A file of published means, as rows of numbers with the words that say what each one is."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from pathlib import Path

from pclda.errors import InputError
from pclda.spreadsheet.text import TextFile

MAX_ROWS = 100_000
_NUMBERS = ("mean", "sd", "se", "replicates")
_NO_VALUE = {"", "na", "n/a", "nan", "-", "–", "—"}
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")
_LAYOUT = "it needs the cell's keys, `method`, `metric`, `mean`, and either `se`, or `sd` and `replicates`"


@dataclass(frozen=True)
class PublishedRow:
    line: int
    method: str
    metric: str
    #: The other columns' text, by heading.
    keys: dict[str, str]
    mean: float
    #: NaN if the file gives only the standard error.
    sd: float
    se: float


def read_published(path: Path) -> list[PublishedRow]:
    """Rows with no mean are left out."""
    file = TextFile(path, None)
    lines = list(islice((row for row in file.rows() if row.cells and not row.cells[0].startswith("#")), MAX_ROWS + 2))
    if len(lines) > MAX_ROWS + 1:
        raise InputError(f"{path}: a published table may have at most {MAX_ROWS:,} rows")
    header = _header(path, lines[0].cells if lines else [])
    records = {}
    for line in lines[1:]:
        if len(line.cells) > len(header):
            raise InputError(f"{path}, row {line.number}: it has {len(line.cells)} fields under {len(header)} headings")
        records[line.number] = dict.fromkeys(header, "") | dict(zip(header, line.cells, strict=False))
    numbers = (record.get(name, "") for record in records.values() for name in _NUMBERS)
    has_decimal_comma = file.separator == ";" or any("," in t and not _THOUSANDS.fullmatch(t) for t in numbers)
    rows = []
    for number, record in records.items():
        plain = {heading: _with_decimal_point(text, has_decimal_comma) for heading, text in record.items() if heading}
        try:
            rows += [_row(number, plain)] if plain["mean"] else []
        except ValueError as error:
            raise InputError(f"{path}, row {number}: {error}") from None
    if not rows:
        raise InputError(f"{path}: no row has a `mean`")
    return rows


def _header(path: Path, cells: list[str]) -> list[str]:
    """Our own headings in lower case. A key keeps its case, since `K` need not be `k`."""
    header = [cell.lower() if cell.lower() in ("method", "metric", *_NUMBERS) else cell for cell in cells]
    if repeated := [heading for heading in header if heading and header.count(heading) > 1]:
        raise InputError(f"{path}: two columns are headed `{repeated[0]}`")
    spread = [] if "se" in header else ["sd", "replicates"]
    if missing := [heading for heading in ("method", "metric", "mean", *spread) if heading not in header]:
        raise InputError(f"{path}: the first row has no heading `{missing[0]}`; {_LAYOUT}")
    return header


def _with_decimal_point(text: str, has_decimal_comma: bool) -> str:
    """A number as Python reads it, and "" for a missing one. Other text stays as it is."""
    if text.lower() in _NO_VALUE:
        return ""
    if has_decimal_comma and re.fullmatch(r"[-−]?\d*,\d+([eE][-+]?\d+)?\s*%?", text):
        text = text.replace(",", ".")
    return re.sub(r"^−(?=[\d.])", "-", text.replace(",", "") if _THOUSANDS.fullmatch(text) else text)


def _row(line: int, record: dict[str, str]) -> PublishedRow:
    texts = {name: record.pop(name, "") for name in _NUMBERS}
    if len({texts[name].endswith("%") for name in ("mean", "sd", "se") if texts[name]}) > 1:
        raise ValueError("write % after both the mean and its sd or se, or after neither")
    mean, sd, se, replicates = (_number(name, text) for name, text in texts.items())
    if sd < 0 or se < 0:
        raise ValueError(f"`{'sd' if sd < 0 else 'se'}` is negative")
    if texts["replicates"] and (replicates < 1 or replicates % 1):
        raise ValueError(f"`replicates` should be a whole number from 1 on; found {texts['replicates']!r}")
    if math.isnan(se) and math.isnan(sd * replicates):
        raise ValueError("a mean needs either `se`, or `sd` and `replicates`")
    sd, se = se * math.sqrt(replicates) if math.isnan(sd) else sd, sd / math.sqrt(replicates) if math.isnan(se) else se
    return PublishedRow(line, record.pop("method"), record.pop("metric"), record, mean, sd, se)


def _number(heading: str, text: str) -> float:
    if not text:
        return math.nan
    try:
        value = float(Decimal(text.removesuffix("%")).scaleb(-2 if text.endswith("%") else 0))
    except ArithmeticError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"`{heading}` should be one number; found {text!r}")
    return value
