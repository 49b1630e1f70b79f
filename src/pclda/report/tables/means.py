"""A scenario's tables of means, laid out as in the slides."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from statistics import fmean

from pclda.report.scenario_report import ScenarioReport, with_positive_class
from pclda.report.tables.entries import Entries, with_enough_digits
from pclda.report.tables.keys import KeyColumns
from pclda.report.tables.notes import explanations, spread_note
from pclda.report.tables.table import Row, RowGroup, Table
from pclda.report.text import Text, joined, spans
from pclda.report.units import Unit
from pclda.results import ranking
from pclda.results.rates import Slope

_ERROR = "test_error"


def scenario_tables(report: ScenarioReport) -> list[Table]:
    tables = [_dataset_table(report)] if report.is_real else []
    tables.append(joint_table([report]) if len(report.methods) == 1 and not report.is_real else _methods_table(report))
    return [*tables, _slopes_table(report)] if report.slopes else tables


def joint_table(parts: list[ScenarioReport]) -> Table:
    """Rows for each scenario and a column for each metric, as in the slides' closing table.

    The first scenario's `table` keys set the look of all.
    """
    first, style = parts[0], parts[0].entry.table
    columns = list(dict.fromkeys((m, metric) for part in parts for metric in part.table_metrics for m in part.methods))
    labels = {method: part.label(method) for part in parts for method in part.methods}
    percent = all(part.percent for part in parts) if style.percent is None else style.percent
    units = {
        m: replace(part.unit(m), percent=percent, digits=style.digits) for part in parts for m in part.table_metrics
    }
    units = {m: with_enough_digits(with_positive_class(u, m, parts), parts, m, style.bold) for m, u in units.items()}
    headings = {metric: Entries(first, first).heading(unit) for metric, unit in units.items()}
    header = [joined(", ", [headings[metric], labels[m] if len(labels) > 1 else ""]) for m, metric in columns]
    setting, keys = first.scenario.setting, KeyColumns(parts)
    shared = {k: v for k, v in first.scenario.fixed.items() if all(part.scenario.fixed.get(k) == v for part in parts)}

    def group(part: ScenarioReport) -> RowGroup:
        entries = Entries(part, first)
        rows: list[Row] = [
            [
                *keys.of(part, cell, part.cautions(cell, units.values())),
                *(entries.of(cell, method, metric, units[metric]) for method, metric in columns),
            ]
            for cell in part.every_cell
        ]
        own = {key: value for key, value in part.scenario.fixed.items() if key not in (*shared, *keys.swept)}
        return RowGroup(setting(own), rows)

    counts = " or ".join(dict.fromkeys(f"{part.scenario.replicates:,}" for part in parts))
    kinds = " or ".join(dict.fromkeys(part.replicates_are for part in parts))
    over = " ".join(filter(None, [spread_note(parts), "over" if counts != "1" else "", counts, kinds]))
    note = joined(
        "; ", [joined(", ", labels.values()), setting(shared), over.removesuffix("s") if counts == "1" else over]
    )
    note = spans(note, ".", explanations(parts, list(units)))
    return Table([*keys.header, *header], list(map(group, parts)), note, word_columns=len(keys.header))


def _methods_table(report: ScenarioReport) -> Table:
    """Rows for each metric and a column for each method."""
    keys, entries, groups = KeyColumns([report]), Entries(report, report), list[RowGroup]()
    has_classes = report.is_real and not report.scenario.tabled
    has_majority = has_classes and "Majority" not in report.methods
    for metric in dict.fromkeys([*report.table_metrics, *([_ERROR] if has_classes else [])]):
        unit, rows = with_enough_digits(report.unit(metric), [report], metric, report.entry.table.bold), list[Row]()
        for cell in report.every_cell:
            numbers = [entries.of(cell, method, metric, unit) for method in report.methods]
            majority = [_known(unit, report.majority_error(cell))] if has_majority and metric == _ERROR else []
            rows.append([*keys.of(report, cell, report.cautions(cell, [unit])), *numbers, *majority])
        groups.append(RowGroup(entries.heading(unit), rows))
        if report.plot.kind == "gap" and metric in report.table_metrics:
            groups += _gap_groups(report, metric, keys)
        if has_classes and metric == _ERROR:
            groups.append(_class_errors(report, keys, entries, has_majority))
    header = [*keys.header, *map(report.label, report.methods), *([_majority_heading(report)] if has_majority else [])]
    groups = [replace(group, rows=[row + [""] * (len(header) - len(row)) for row in group.rows]) for group in groups]
    note = joined("; ", [report.caption, spread_note([report])])
    note = spans(note, ".", explanations([report], report.table_metrics, has_classes))
    return Table(header, groups, note, len(keys.header), _families(report, len(keys.header)))


def _class_errors(report: ScenarioReport, keys: KeyColumns, entries: Entries, has_majority: bool) -> RowGroup:
    """A low error can hide a rare class that is never found."""
    unit, rows = report.unit(_ERROR), list[Row]()
    for cell in report.every_cell:
        errors = {method: report.class_errors(cell, method) for method in report.methods}
        for name in dict.fromkeys(name for own in errors.values() for name in own):
            numbers = [entries.of_estimate(errors[m].get(name), cell, m, unit) for m in report.methods]
            majority = [unit.write(float(name != report.majority_class(cell)))] if has_majority else []
            rows.append([*keys.of(report, cell, f": {name}"), *numbers, *majority])
    return RowGroup("Error in each class" + (" (%)" if unit.is_percent else ""), rows)


def _majority_heading(report: ScenarioReport) -> str:
    names = set(map(report.majority_class, report.every_cell))
    return f"Always “{names.pop()}”" if len(names) == 1 else "Largest class"


def _known(unit: Unit, value: float) -> str:
    return "–" if math.isnan(value) else unit.write(value)


def _families(report: ScenarioReport, first_column: int) -> dict[int, tuple[Text, Text]]:
    """The columns of the methods that have several variants: the method's label, and the swept values."""
    names, families = [competitor.variant.name for competitor in report.competitors.values()], {}
    for column, (method, competitor) in enumerate(report.competitors.items(), start=first_column):
        if competitor.columns and names.count(competitor.variant.name) > 1:
            families[column] = (
                report.label(method, without=competitor.columns),
                joined(", ", report.swept_values(method)),
            )
    return families


def _gap_groups(report: ScenarioReport, metric: str, keys: KeyColumns) -> Iterator[RowGroup]:
    unit, gaps = report.unit(metric), ranking.gaps_by_method(report, metric)

    def entry(method: str, cell: int) -> str:
        return unit.write(gaps[method][cell], 1) if method in gaps and not math.isnan(gaps[method][cell]) else "–"

    def closing_row(name: str, combine: Callable[[list[float]], float], values: dict[str, list[float]]) -> Row:
        """Over the cells. A method that lacks some of them says so, since its number is not comparable."""
        row: Row = [name, *[""] * (len(keys.header) - 1)]
        for method in report.methods:
            known = [value for value in values.get(method, []) if not math.isnan(value)]
            share = "" if len(known) == len(report.every_cell) else f" [{len(known)} of {len(report.every_cell)}]"
            row.append(unit.write(combine(known), 1) + share if known else "–")
        return row

    is_median = report.entry.table.center == "median"
    if report.is_real and not is_median:
        whole = {m: [c for c in report.every_cell if not report.fits_left(c, m)] for m in report.methods}
        means = {method: [report.mean(cell, method, metric) for cell in cells] for method, cells in whole.items()}
        yield RowGroup("", [closing_row("Mean", fmean, means)])
    if unit.metric.better:
        heading = "Distance of the mean from the best" if is_median else "Distance from the best"
        rows: list[Row] = [[*keys.of(report, c), *(entry(m, c) for m in report.methods)] for c in report.every_cell]
        yield RowGroup(heading + (" (points)" if unit.is_percent else ""), rows)
        yield RowGroup("", [closing_row("Worst", max, gaps), closing_row("Mean", fmean, gaps)])


def _dataset_table(report: ScenarioReport) -> Table:
    rows: list[tuple[str, ...]] = []
    for row in report.cell_records:
        test = report.test_cohort(row["cell"])
        rows.append((row["dataset"] + (" (training)" if test else ""), row["p"], row["n"], row["classes"]))
        if test:
            counts = report.class_counts(row["cell"], is_external=True)
            # In the order of the row above.
            names = sorted(
                {*counts, *report.class_counts(row["cell"])}, key=lambda name: row["classes"].find(f"({name})")
            )
            classes = ", ".join(f"{counts[name]} ({name})" for name in names)
            rows.append((f"{test} (test)", row["p"], str(counts.total()), classes))
    groups = [RowGroup("", [list(row) for row in dict.fromkeys(rows)])]
    return Table(["Data set", "p", "n", "Classes"], groups, "Summary of the data sets.")


def _slopes_table(report: ScenarioReport) -> Table:
    def row(fit: Slope) -> Row:
        bound = [fit.term, f"{fit.term_slope:z.2f}"] if fit.term else ["–", "–"]
        return [report.label(fit.method), slope_with_interval(fit), *bound]

    note = (
        "The rates are upper bounds with unknown constants: a simulation illustrates them and proves nothing, "
        "and a faster decay agrees with them. The intervals allow for Monte Carlo error alone."
    )
    header: Row = ["Method", "Fitted slope (95% interval)", "Largest term of the bound", "Its slope"]
    return Table(header, [RowGroup("", [row(fit) for fit in report.slopes if fit.points >= 2])], note)


def slope_with_interval(fit: Slope) -> str:
    interval = "" if math.isnan(fit.slope_low) else f" ({fit.slope_low:.2f}, {fit.slope_high:.2f})"
    return f"{fit.slope:.2f}{interval}"
