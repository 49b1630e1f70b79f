"""What the page shows of each real data set: ROC and calibration curves, confusions, hard samples and leading genes."""

import math
import re
from dataclasses import dataclass

import numpy as np

from pclda.cohort.results.diagnostics import FALSE_POSITIVE_RATES, MOST_LISTED, Diagnostics, Gene
from pclda.report.looks import appearances, distinct_dashes
from pclda.report.scenario_report import ScenarioReport
from pclda.report.tables.table import Row, RowGroup, Table
from pclda.report.text import Text, joined, spans

_MOST_CELLS = 40
_MOST_METHODS = 12
_MOST_CLASSES = 15


@dataclass(frozen=True)
class Curve:
    """In SVG's terms, on a square of side 100."""

    label: Text
    points: str
    colour: str
    opacity: float
    dashes: str


@dataclass(frozen=True)
class Chart:
    """Both axes run from 0 to 100."""

    heading: str
    x_label: str
    y_label: str
    #: With none, the note says why.
    curves: list[Curve]
    note: str
    has_markers: bool = False


@dataclass(frozen=True)
class CohortDetails:
    name: str
    charts: list[Chart]
    #: By heading.
    tables: dict[str, Table]


def cohort_details(report: ScenarioReport, diagnostics: dict[int, Diagnostics]) -> tuple[list[CohortDetails], str]:
    """The details, and a sentence on what they leave out, if anything."""
    methods, details = report.methods[:_MOST_METHODS], []
    for cell, found in list(diagnostics.items())[:_MOST_CELLS]:
        tables = {
            "Calibration's slope and intercept": _calibration_table(report, found, methods),
            "Confusion table": _confusion_table(report, found, methods),
            "Samples most often wrong": _sample_table(report, found, methods),
            "Leading genes": _gene_table(report, cell, found, methods),
        }
        shown = {heading: table for heading, table in tables.items() if any(group.rows for group in table.groups)}
        charts = [_roc_chart(report, found), _calibration_chart(report, found)] if found.positive_class else []
        details.append(CohortDetails(report.cell_name(cell), charts, shown))
    if len(report.methods) <= _MOST_METHODS and len(diagnostics) <= _MOST_CELLS:
        return details, ""
    limits = f"the first {_MOST_CELLS} {report.cells_are} and {_MOST_METHODS} methods"
    return details, f"At most {limits} are shown; predictions.csv and features.csv have them all."


def _roc_chart(report: ScenarioReport, found: Diagnostics) -> Chart:
    lines = {}
    for method, rates in found.curves.items():
        # A point within a level stretch adds nothing.
        kept = np.concatenate([[True], rates[:-2] != rates[2:], [True]])
        lines[method] = np.append(0, FALSE_POSITIVE_RATES[kept]), np.append(0, rates[kept])
    has_folds = bool(report.splitter and report.splitter.fits > 1)
    note = f"The positive class is “{found.positive_class}”. "
    if has_folds or report.scenario.replicates > 1:
        each = "fold" if has_folds else "split"
        note += f"Each {each} has its own curve, and these are averaged at each rate of false positives. "
    note += "A method that gives no scores has no curve."
    if not lines:
        reason = "No fold has samples of both classes, or no method" if has_folds else "No method"
        note = f"There are none. {reason} gives scores."
    axes = "False positives (%)", f"True positives for “{_shortened(found.positive_class)}” (%)"
    return Chart("ROC curves", *axes, _curves(report, lines), note)


def _calibration_chart(report: ScenarioReport, found: Diagnostics) -> Chart:
    lines = {method: (own.predicted, own.observed) for method, own in found.calibrations.items()}
    note = (
        "The calls on test samples, in bins of equal size by their probability. On the diagonal, a probability means "
        "what it says. A method that gives no probabilities has no curve."
    )
    name = _shortened(found.positive_class)
    axes = f"Mean probability of “{name}” (%)", f"Share that is “{name}” (%)"
    note = note if lines else "There are none, as no method gives probabilities."
    return Chart("Calibration curves", *axes, _curves(report, lines), note, has_markers=True)


def _shortened(name: str) -> str:
    """To fit along an axis."""
    return name if len(name) <= 18 else name[:17] + "…"


def _curves(report: ScenarioReport, lines: dict[str, tuple[np.ndarray, np.ndarray]]) -> list[Curve]:
    """From each method's x and y, between 0 and 1."""
    curves, looks = [], appearances(report.scenario.competitors)[:_MOST_METHODS]
    all_dashes = distinct_dashes([look.dashes for look in looks])
    for method, look, lengths in zip(report.methods, looks, all_dashes, strict=False):
        if method in lines:
            points = " ".join(f"{100 * x:.1f},{100 * (1 - y):.1f}" for x, y in zip(*lines[method], strict=True))
            dashes = " ".join(f"{length:g}" for length in lengths) or "none"
            curves.append(Curve(report.label(method), points, _css_colour(look.color), 1 - look.paleness, dashes))
    return curves


def _css_colour(colour: str) -> str:
    if re.fullmatch(r"#[0-9A-Fa-f]{6}", colour):
        return colour
    from matplotlib.colors import to_hex  # slow to import, and only a user's own colour needs it

    return to_hex(colour)


def _calibration_table(report: ScenarioReport, found: Diagnostics, methods: list[str]) -> Table:
    rows: list[Row] = [
        [
            report.label(method),
            *("–" if math.isnan(value) else f"{value:z.2f}" for value in (own.slope, own.intercept)),
            *(f"{share:.1%}" for share in (own.mean_probability, own.positive_share)),
        ]
        for method in methods
        if (own := found.calibrations.get(method))
    ]
    note = (
        f"From the logistic regression of being “{found.positive_class}” on the log-odds that the method gave, over "
        "all calls on test samples. A slope of 1 and an intercept of 0 are right; a slope below 1 means that the "
        "method is too sure of itself. Probabilities are kept 10⁻⁹ away from 0 and 1."
    )
    if any(row[1] == "–" for row in rows):
        note += " There is no fit where one cut of the probabilities separates the classes, or they are all the same."
    return Table(["Method", "Slope", "Intercept", "Mean probability", "Observed share"], [RowGroup("", rows)], note)


def _confusion_table(report: ScenarioReport, found: Diagnostics, methods: list[str]) -> Table:
    classes = sorted({name for counts in found.confusions.values() for pair in counts for name in pair})
    classes.sort(key=lambda name: name == found.positive_class)
    groups = []
    for method in [m for m in methods if m in found.confusions and len(classes) <= _MOST_CLASSES]:
        rows: list[Row] = []
        for truth in classes:
            counts = [found.confusions[method].get((truth, called), 0) for called in classes]
            if total := sum(counts):
                rows.append([truth, *(f"{count:,} ({count / total:.0%})" for count in counts)])
        groups.append(RowGroup(report.label(method), rows))
    note = "Calls on test samples, with their share of the true class."
    if report.scenario.replicates > 1:
        note += f" They are summed over the {report.replicates_are}, so a sample counts each time that it is tested."
    return Table(["True class", *(f"Called {name}" for name in classes)], groups, note)


def _sample_table(report: ScenarioReport, found: Diagnostics, methods: list[str]) -> Table:
    methods = [method for method in methods if method not in found.blind]
    rows: list[Row] = [
        [
            sample.name,
            sample.truth,
            *("{} of {}".format(*sample.calls[m]) if m in sample.calls else "–" for m in methods),
        ]
        for sample in found.hard_samples
    ]
    note: Text = (
        f"Wrong calls, of the times that the sample was tested, for up to {MOST_LISTED} samples with the largest share "
        "of them over the methods. If every method is wrong, check the sample's label."
    )
    if found.blind:
        note = spans(
            note, " Left out, as their calls ignore the sample: ", joined(", ", map(report.label, found.blind)), "."
        )
    return Table(["Sample", "True class", *map(report.label, methods)], [RowGroup("", rows)], note, word_columns=2)


def _gene_table(report: ScenarioReport, cell: int, found: Diagnostics, methods: list[str]) -> Table:
    classes = set(report.class_counts(cell))

    def speaks_for(gene: Gene) -> str:
        if gene.coefficient >= 0:
            return gene.speaks_for
        return min(classes - {gene.speaks_for}) if len(classes) == 2 else f"not {gene.speaks_for}"

    groups = [
        RowGroup(
            report.label(method),
            [[g.name, speaks_for(g), f"{g.coefficient:+.3g}", f"{g.selected:.0%}"] for g in found.genes[method]],
        )
        for method in methods
        if method in found.genes
    ]
    note = (
        f"Each linear method's {MOST_LISTED} largest mean coefficients, for standardized genes, and the share of fits "
        "that use the gene. A high value of the gene speaks for the class beside it. "
        "Sizes compare within a method only, and are no test of a gene."
    )
    return Table(["Gene", "Speaks for", "Coefficient", "Used in"], groups, note, word_columns=2)
