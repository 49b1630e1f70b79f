"""Make a validation's tables: its data sets, and its errors beside those of always predicting the largest class."""

import math
from dataclasses import replace

from pclda.cohort.report.cohort_results import CohortResults
from pclda.report.tables.entries import Entries
from pclda.report.tables.keys import KeyColumns
from pclda.report.tables.means import groups_of_metric, methods_across, values_across
from pclda.report.tables.table import Row, RowGroup, Table
from pclda.report.text import spans
from pclda.study.scenario import CLASS_ERROR

_ERROR = "test_error"


def data_sets_table(report: CohortResults) -> Table:
    rows: list[tuple[str, ...]] = []
    for cell, record in enumerate(report.cell_records):
        test = report.test_cohort(cell)
        rows.append((record["dataset"] + (" (training)" if test else ""), record["p"], record["n"], record["classes"]))
        if test:
            counts = report.class_counts(cell, is_external=True)
            # The classes are listed in the order of the row above.
            names = sorted({*counts, *report.class_counts(cell)}, key=lambda name: record["classes"].find(f"({name})"))
            classes = ", ".join(f"{counts[name]} ({name})" for name in names)
            rows.append((f"{test} (test)", record["p"], str(counts.total()), classes))
    groups = [RowGroup("", [list(row) for row in dict.fromkeys(rows)])]
    return Table(["Data set", "p", "n", "Classes"], groups, "Summary of the data sets.")


def errors_table(report: CohortResults) -> Table:
    """Return the table of means. By default it has the error in each class, since a low error can hide a rare class."""
    if report.entry.table.columns:
        return values_across(report, report.entry.table.columns)
    table = methods_across(report)
    if report.scenario.tabled:
        return table
    groups, unit, shows_majority = list[RowGroup](), report.unit(_ERROR), "Majority" not in report.methods
    for metric in dict.fromkeys([*report.table_metrics, _ERROR]):
        own = groups_of_metric(report, metric)
        groups += [*own, _class_errors(report, shows_majority)] if metric == _ERROR else own
        if metric == _ERROR and shows_majority:
            for row, error in zip(own[0].rows, map(report.majority_error, report.every_cell), strict=True):
                row.append("–" if math.isnan(error) else unit.write(error))
    if not shows_majority:
        return replace(table, groups=groups)
    names = set(map(report.majority_class, report.every_cell))
    header = [*table.header, f"Always “{names.pop()}”" if len(names) == 1 else "Largest class"]
    groups = [replace(group, rows=[row + [""] * (len(header) - len(row)) for row in group.rows]) for group in groups]
    note = spans(table.note, " The last column is for always predicting the largest class of the training cohort.")
    return replace(table, header=header, groups=groups, note=note)


def _class_errors(report: CohortResults, shows_majority: bool) -> RowGroup:
    keys, entries, unit, rows = KeyColumns([report]), Entries(report), report.unit(_ERROR), list[Row]()
    for cell in report.every_cell:
        for name in dict.fromkeys(name for method in report.methods for name in report.class_errors(cell, method)):
            numbers = [entries.of(cell, method, CLASS_ERROR + name, unit) for method in report.methods]
            majority = [unit.write(float(name != report.majority_class(cell)))] if shows_majority else []
            rows.append([*keys.of(report, cell, f": {name}"), *numbers, *majority])
    return RowGroup("Error in each class" + (" (%)" if unit.is_percent else ""), rows)
