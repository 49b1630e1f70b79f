"""Tables of mean (sd), laid out as in the slides."""

import math
from typing import Any

import pandas as pd

from pclda.report.markup import Block, Table
from pclda.report.view import View


def scenario_tables(results: View) -> list[Table]:
    slopes = results.slopes
    tables = [_dataset_table(results)] if results.is_real else []
    tables.append(joint_table([results]) if len(results.methods) == 1 else _methods_table(results))
    return tables + ([] if slopes is None else [_slopes_table(slopes)])


def joint_table(parts: list[View]) -> Table:
    """A block for each scenario and a column for each metric, as in the slides' closing table."""
    columns = list(dict.fromkeys((m, metric) for part in parts for metric in part.metrics for m in part.methods))
    methods = list(dict.fromkeys(method for method, _ in columns))
    setting = parts[0].outline.setting
    shared = {k: v for k, v in parts[0].outline.fixed.items() if all(part.outline.fixed.get(k) == v for part in parts)}
    header = [_heading(parts, metric) + f", {method}" * (len(methods) > 1) for method, metric in columns]
    blocks = [
        Block(
            setting({k: v for k, v in part.outline.fixed.items() if k not in shared}),
            [
                [_row_name(part, cell), *(_entry(part, cell, *column, _in_percent(parts)) for column in columns)]
                for cell in range(len(part.positions))
            ],
        )
        for part in parts
    ]
    counts = " or ".join(dict.fromkeys(f"{part.outline.replicates:,}" for part in parts))
    note = "; ".join(filter(None, [", ".join(methods), setting(shared), f"mean (sd) over {counts} replicates"]))
    return Table(["Setting", *header], blocks, f"{note}.")


def difference_table(results: View) -> Table:
    """The first method against each other one, on the same data."""
    first, *others = results.methods
    rows = results.read("differences.csv").query("variant == @first").dropna(subset="mcse").itertuples()
    entries = {(row.cell, row.versus_variant, row.metric): f"{row.mean:+.4f} ({row.mcse:.4f})" for row in rows}
    blocks = [
        Block(
            results.outline.metrics[metric].label,
            [
                [_row_name(results, cell), *(entries.get((cell, other, metric), "–") for other in others)]
                for cell in range(len(results.positions))
            ],
        )
        for metric in results.metrics
        if not results.outline.metrics[metric].is_whole
    ]
    note = (
        f"{first} less each other method, so a negative value favours {first}; mean (Monte Carlo standard error). "
        "differences.csv has every pair."
    )
    return Table(["Setting", *others], blocks, note)


def _methods_table(results: View) -> Table:
    """A block for each metric and a column for each method."""
    blocks = [
        Block(
            _heading([results], metric),
            [
                [
                    _row_name(results, cell),
                    *(_entry(results, cell, m, metric, results.is_real) for m in results.methods),
                ]
                for cell in range(len(results.positions))
            ],
        )
        for metric in results.metrics
    ]
    return Table(
        ["Data set" if results.is_real else "Setting", *results.methods], blocks, f"{results.caption}; mean (sd)."
    )


def _dataset_table(results: View) -> Table:
    rows = [[row.dataset, str(row.p), str(row.n), row.classes] for row in results.cells.itertuples()]
    return Table(["Data set", "p", "n", "Classes"], [Block("", rows)], "Summary of the data sets.")


def _slopes_table(slopes: pd.DataFrame) -> Table:
    rows = [
        [
            fit.method,
            f"{fit.slope:.2f} ({fit.slope_low:.2f}, {fit.slope_high:.2f})",
            *([fit.term, f"{round(fit.term_slope, 2) + 0:.2f}"] if isinstance(fit.term, str) else ["–", "–"]),
        ]
        for fit in slopes.dropna(subset="slope").itertuples()
    ]
    note = (
        "The rates are upper bounds with unknown constants: a simulation illustrates them and proves nothing, "
        "and a faster decay agrees with them. The intervals allow for Monte Carlo error alone."
    )
    return Table(
        ["Method", "Fitted slope (95% interval)", "Largest term of the bound", "Its slope"], [Block("", rows)], note
    )


def _in_percent(parts: list[View]) -> bool:
    return all(part.is_real for part in parts)


def _heading(parts: list[View], metric: str) -> str:
    known = next(part.outline.metrics[metric] for part in parts if metric in part.outline.metrics)
    return f"{known.label} (%)" if _in_percent(parts) and known.unit == "share" else known.label


def _row_name(results: View, cell: int) -> str:
    return results.outline.setting(results.positions[cell]) or results.name


def _entry(results: View, cell: int, method: str, metric: str, in_percent: bool) -> str:
    row: Any = results.row(cell, method, metric)
    if row is None:
        return "–"
    failed = f" [{row.failed} failed]" if row.failed else ""
    failed += f" [{row.warned} warned]" if row.warned else ""
    if math.isnan(row.mean):
        return "n/a" if str(row.note).startswith("not applicable") else f"–{failed}"
    if (unit := results.outline.metrics[metric].unit) == "count":
        factor, decimals = 1, 1
    elif in_percent and unit == "share":
        factor, decimals = 100, 2
    else:  # small values keep two digits
        factor, decimals = 1, min(max(3, 1 - math.floor(math.log10(abs(row.mean) or 1))), 8)
    sd = "" if math.isnan(row.sd) else f" ({factor * row.sd:.{decimals}f})"
    return f"{factor * row.mean:.{decimals}f}{sd}{failed}"
