"""Lay out a table of means or medians. Across the top it has the methods, the metrics, or a key's values."""

from collections import Counter
from dataclasses import replace
from itertools import product
from typing import Any

from pclda.report.scenario_report import ScenarioReport, with_positive_class
from pclda.report.tables.entries import Entries, with_enough_digits
from pclda.report.tables.gaps import gap_groups
from pclda.report.tables.keys import KeyColumns, values_in
from pclda.report.tables.notes import explanations, note_of, spread_note
from pclda.report.tables.table import Row, RowGroup, Table
from pclda.report.text import Text, joined, merged, spans
from pclda.report.units import Unit


def default_table(report: ScenarioReport) -> Table:
    """Return the table in the layout that suits the scenario, unless `table.columns` chooses one."""
    if report.entry.table.columns:
        return values_across(report, report.entry.table.columns)
    if len(report.every_cell) == 1 and report.plot.kind != "gap":
        return methods_down(report)
    return joint_table([report]) if len(report.methods) == 1 else methods_across(report)


def methods_across(report: ScenarioReport) -> Table:
    """Return a table with a column for each method, a row for each cell, and a group of rows for each metric."""
    groups = [group for metric in report.table_metrics for group in groups_of_metric(report, metric)]
    keys, families = KeyColumns([report]), {}
    sizes = Counter(competitor.variant.name for competitor in report.competitors.values())
    for column, (method, competitor) in enumerate(report.competitors.items(), start=len(keys.header)):
        if sizes[competitor.variant.name] > 1:
            families[column] = report.label(method, competitor.columns), joined(", ", report.swept_values(method))
    return Table(
        [*keys.header, *map(report.label, report.methods)], groups, note_of(report), len(keys.header), families
    )


def groups_of_metric(report: ScenarioReport, metric: str) -> list[RowGroup]:
    """Return the rows that one metric has in `methods_across`. The first group has its values."""
    keys, entries, unit = KeyColumns([report]), Entries(report), _unit(report, metric)
    rows: list[Row] = []
    for cell in report.every_cell:
        numbers = [entries.of(cell, method, metric, unit) for method in report.methods]
        rows.append([*keys.of(report, cell, report.cautions(cell, [unit])), *numbers])
    has_gaps = report.plot.kind == "gap" and metric in report.table_metrics
    return [RowGroup(entries.heading(unit), rows), *(gap_groups(report, metric, keys) if has_gaps else [])]


def methods_down(report: ScenarioReport) -> Table:
    """Return the table of a single cell, with a row for each method and a column for each metric."""
    entries, units = Entries(report), {metric: _unit(report, metric) for metric in report.table_metrics}
    rows: list[Row] = [
        [report.label(method), *(entries.of(0, method, metric, unit) for metric, unit in units.items())]
        for method in report.methods
    ]
    return Table(["Method", *map(entries.heading, units.values())], [RowGroup("", rows)], note_of(report))


def values_across(report: ScenarioReport, key: str) -> Table:
    """Return a table with a column for each value of a swept key or parameter. The methods go down the side."""
    keys, entries = KeyColumns([report], without=key), Entries(report)
    headings, places = _arrange_by(report, key, keys)
    groups = []
    for metric in report.table_metrics:
        unit, rows = _unit(report, metric), list[Row]()
        for by_heading in places:
            numbers = {
                heading: spans(entries.of(cell, method, metric, unit), report.cautions(cell, [unit]))
                for heading, (cell, method) in by_heading.items()
            }
            cell, method = next(iter(by_heading.values()))
            names = [*keys.of(report, cell), report.label(method, without=[key])]
            rows.append([*names, *(numbers.get(heading, "–") for heading in headings)])
        groups.append(RowGroup(entries.heading(unit), rows))
    note = note_of(report)
    if key not in report.scenario.swept and any(key not in one.columns for one in report.competitors.values()):
        note = spans(note, " A method without ", report.key_name(key), " has the same entry in every column.")
    return Table([*keys.header, "Method", *headings], groups, note, len(keys.header) + 1)


def _arrange_by(
    report: ScenarioReport, key: str, keys: KeyColumns
) -> tuple[list[Text], list[dict[Text, tuple[int, str]]]]:
    """Return the headings of the columns, and for each row the cell and the method under each heading."""
    is_parameter = key not in report.scenario.swept
    heading_of: dict[tuple[int, str], Text] = {}
    for cell, (method, competitor) in product(report.every_cell, report.competitors.items()):
        values = competitor.columns if is_parameter else values_in(report, cell)
        if key in values:
            heading_of[cell, method] = report.setting({key: values[key]}, 15)
        elif not is_parameter:
            heading_of[cell, method] = merged("Without ", report.key_name(key))
    headings = list(dict.fromkeys(heading_of.values()))
    rows: dict[Any, dict[Text, tuple[int, str]]] = {}
    for cell, (method, competitor) in product(report.every_cell, report.competitors.items()):
        others = [item for item in competitor.columns.items() if item[0] != key]
        row = rows.setdefault((*keys.of(report, cell), competitor.variant.name, repr(others)), {})
        own = [heading_of[cell, method]] if (cell, method) in heading_of else headings
        if any(heading in row for heading in own):  # two values read the same, and neither may be lost
            row = rows.setdefault((cell, method), {})
        row |= dict.fromkeys(own, (cell, method))
    return headings, list(rows.values())


def joint_table(reports: list[ScenarioReport]) -> Table:
    """Return a table with a group of rows for each scenario and a column for each metric, as in the slides' last table.

    The `table` keys of the first scenario hold for all.
    """
    first, keys = reports[0], KeyColumns(reports)
    columns = list(dict.fromkeys((m, metric) for one in reports for metric in one.table_metrics for m in one.methods))
    labels = {method: report.label(method) for report in reports for method in report.methods}
    units, heading = _joint_units(reports), Entries(first).heading
    header = [joined(", ", [heading(units[metric]), labels[m] if len(labels) > 1 else ""]) for m, metric in columns]
    shared = {k: v for k, v in first.scenario.fixed.items() if all(one.scenario.fixed.get(k) == v for one in reports)}

    def group(report: ScenarioReport) -> RowGroup:
        entries, rows = Entries(report, first), list[Row]()
        for cell in report.every_cell:
            numbers = [entries.of(cell, method, metric, units[metric]) for method, metric in columns]
            rows.append([*keys.of(report, cell, report.cautions(cell, units.values())), *numbers])
        own = {key: value for key, value in report.scenario.fixed.items() if key not in (*shared, *keys.keys)}
        formulas = map(report.formula, report.scenario.formulas)
        return RowGroup(joined(", ", [report.setting(own), *formulas]) if len(reports) > 1 else "", rows)

    counts = " or ".join(dict.fromkeys(f"{report.scenario.replicates:,}" for report in reports))
    kinds = " or ".join(dict.fromkeys(report.replicates_are for report in reports))
    replicates = f"1 {kinds.removesuffix('s')}" if counts == "1" else f"{counts} {kinds}"
    setting = first.setting(shared) if len(reports) > 1 else first.shared_setting
    note = joined("; ", [joined(", ", labels.values()), setting, replicates, spread_note(reports)])
    note = spans(note, ".", explanations(reports, list(units)))
    return Table([*keys.header, *header], list(map(group, reports)), note, len(keys.header))


def _joint_units(reports: list[ScenarioReport]) -> dict[str, Unit]:
    style, units = reports[0].entry.table, {}
    percent = all(report.percent for report in reports) if style.percent is None else style.percent
    for report in reports:
        for metric in report.table_metrics:
            unit = replace(report.unit(metric), percent=percent, digits=style.digits)
            units[metric] = with_enough_digits(with_positive_class(unit, metric, reports), reports, metric)
    return units


def _unit(report: ScenarioReport, metric: str) -> Unit:
    return with_enough_digits(report.unit(metric), [report], metric)
