"""Read a file of published means or medians."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from pathlib import Path

from pclda.errors import InputError
from pclda.spreadsheet.text_file import TextFile

MAX_ROWS = 100_000
_NUMBERS = ("mean", "median", "sd", "se", "replicates")
_NO_VALUE = {"", "na", "n/a", "nan", "-", "–", "—"}
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")
_LAYOUT = (
    "it needs the cell's keys, `method` and `metric`, and then `mean` with `se`, "
    "or `mean` with `sd` and `replicates`, or `median` with `se`"
)


@dataclass(frozen=True)
class PublishedRow:
    """One published number, with the words that say what it is."""

    line: int
    method: str
    metric: str
    #: The text of the other columns, by their headings.
    keys: dict[str, str]
    #: This is "mean" or "median".
    statistic: str
    value: float
    #: This is NaN if the file gives only the standard error.
    sd: float
    se: float


def read_published(path: Path) -> list[PublishedRow]:
    """Return the rows that have a mean or a median, or raise an InputError that names the row."""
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
            rows += [_row(number, plain)] if plain.get("mean") or plain.get("median") else []
        except ValueError as error:
            raise InputError(f"{path}, row {number}: {error}") from None
    if not rows:
        raise InputError(f"{path}: no row has a `mean` or a `median`")
    return rows


def _header(path: Path, cells: list[str]) -> list[str]:
    """Return the headings, with our own in lower case. A key keeps its case, since `K` need not be `k`."""
    header = [cell.lower() if cell.lower() in ("method", "metric", *_NUMBERS) else cell for cell in cells]
    repeated = [heading for heading in header if heading and header.count(heading) > 1]
    if repeated:
        raise InputError(f"{path}: two columns are headed `{repeated[0]}`")
    if "median" in header and "mean" not in header:
        needed = ["median", "se"]
    else:
        needed = ["mean"] if "se" in header else ["mean", "sd", "replicates"]
    missing = [heading for heading in ("method", "metric", *needed) if heading not in header]
    if missing:
        raise InputError(f"{path}: the first row has no heading `{missing[0]}`; {_LAYOUT}")
    return header


def _with_decimal_point(text: str, has_decimal_comma: bool) -> str:
    """Return a number as Python reads it, and "" for a missing one. Other text stays as it is."""
    if text.lower() in _NO_VALUE:
        return ""
    if has_decimal_comma and re.fullmatch(r"[-−]?\d*,\d+([eE][-+]?\d+)?\s*%?", text):
        text = text.replace(",", ".")
    return re.sub(r"^−(?=[\d.])", "-", text.replace(",", "") if _THOUSANDS.fullmatch(text) else text)


def _row(line: int, record: dict[str, str]) -> PublishedRow:
    """Return a row's mean, or else its median. Raise a ValueError if its numbers do not fit together."""
    texts = {name: record.pop(name, "") for name in _NUMBERS}
    statistic = "mean" if texts["mean"] else "median"
    if len({texts[name].endswith("%") for name in (statistic, "sd", "se") if texts[name]}) > 1:
        raise ValueError(f"write % after both the {statistic} and its sd or se, or after neither")
    value, sd, se, replicates = (_number(name, texts[name]) for name in (statistic, "sd", "se", "replicates"))
    if sd < 0 or se < 0:
        raise ValueError(f"`{'sd' if sd < 0 else 'se'}` is negative")
    if texts["replicates"] and (replicates < 1 or replicates % 1):
        raise ValueError(f"`replicates` should be a whole number from 1 on; found {texts['replicates']!r}")
    if re.fullmatch(r"\d{1,3}\.000", texts["replicates"]):
        raise ValueError(f"`replicates` could be {replicates:.0f} or {replicates:.0f}000; write it with digits alone")
    if statistic == "median" and math.isnan(se):
        raise ValueError("a median needs its own standard error under `se`, which does not follow from `sd`")
    if math.isnan(se) and math.isnan(sd * replicates):
        raise ValueError("a mean needs either `se`, or `sd` and `replicates`")
    if math.isnan(se):
        se = sd / math.sqrt(replicates)
    elif math.isnan(sd) and statistic == "mean":
        sd = se * math.sqrt(replicates)
    return PublishedRow(line, record.pop("method"), record.pop("metric"), record, statistic, value, sd, se)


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
