"""Write the note under a table of means. It says what the brackets, the bold type and the empty entries mean."""

import math
from collections.abc import Iterator
from itertools import product

from pclda.report.scenario_report import ScenarioReport
from pclda.report.text import Text, joined, spans
from pclda.results import notices, ranking

_MOST_REASONS = 6
COMMON_DRAWS = "The cells share their random draws, so their errors are not independent."
_IN_BRACKETS = {"sd": "sd", "se": "standard error", "interval": "95% interval", "quartiles": "quartiles"}


def note_of(report: ScenarioReport) -> Text:
    """Return the whole note of one scenario's table."""
    setting = joined("; ", [report.caption, spread_note([report])])
    return spans(setting, ".", explanations([report], report.table_metrics))


def spread_note(reports: list[ScenarioReport]) -> str:
    """Return a text such as "mean (sd)". The keys of the first scenario hold for all."""
    center, spread = reports[0].entry.table.center, reports[0].spread
    if all(report.scenario.replicates == 1 for report in reports):
        has_interval = any(not math.isnan(row.low) for report in reports for row in report.estimates.values())
        return "value (95% interval)" if spread == "interval" and has_interval else ""
    return f"{center} ({_IN_BRACKETS[spread]})" if spread in _IN_BRACKETS else str(center)


def explanations(reports: list[ScenarioReport], metrics: list[str]) -> Text:
    """Return the sentences of the note, each with a space before it."""
    sentences: list[Text] = [report.note_on_spread(reports[0].spread) for report in reports]
    sentences += [note for report in reports for note in report.notes_on_data(metrics)]
    if any(report.cells_share_draws for report in reports):
        sentences.append(COMMON_DRAWS)
    for method, key in (idle for report in reports for idle in report.idle_parameters):
        sentences.append(notices.idle_parameter(method, key).replace(f"`{key}`", f"The parameter {key}", 1))
    sentences += [*_about_ranking(reports), *_about_fits(reports)]
    reasons = list(_why_entries_are_empty(reports, metrics))
    sentences += reasons[:_MOST_REASONS]
    if len(reasons) > _MOST_REASONS:
        sentences.append("The column note of summary.csv has the other reasons.")
    return spans(*(spans(" ", sentence) for sentence in dict.fromkeys(sentences) if sentence))


def _about_ranking(reports: list[ScenarioReport]) -> Iterator[Text]:
    style = reports[0].entry.table
    with_bold = [report for report in reports if style.bold == "best" and len(ranking.contenders(report.scenario)) > 1]
    if with_bold:
        best = "the method with the best mean (not median)" if style.center == "median" else "the best mean"
        yield f"Bold: {best}, and those that a paired test at {ranking.LEVEL:.0%} cannot tell from it."
    p_values = (
        p_value
        for report in with_bold
        for cell, metric in product(report.every_cell, report.table_metrics)
        for p_value in ranking.p_values_against_best(report, cell, metric).values()
    )
    if any(map(math.isnan, p_values)):
        yield "Some pairs have too few values for a test, and of those only the best is bold."
    oracles = [one.label(m) for one in reports for m in one.methods if m not in ranking.contenders(one.scenario)]
    if oracles and (with_bold or any(report.plot.kind == "gap" for report in reports)):
        yield spans("Oracles do not compete: ", joined(", ", dict.fromkeys(oracles)), ".")


def _about_fits(reports: list[ScenarioReport]) -> Iterator[str]:
    center = reports[0].entry.table.center
    if any(report.count("failed") for report in reports):
        yield f"Fits that failed are left out of the {center}; failures.csv says why."
    if any(report.has_mostly_failed_fits for report in reports):
        yield "Where half or more failed, the entry counts those that are left, and does not compete."
    if any(report.count("warned") for report in reports):
        yield f"Fits that warned count in the {center}; warnings.csv has their warnings."


def _why_entries_are_empty(reports: list[ScenarioReport], metrics: list[str]) -> Iterator[Text]:
    # The methods' labels, by the metric's name and the reason. The name is empty if the whole method does not apply.
    found: dict[tuple[Text, str], dict[Text, None]] = {}
    for report in reports:
        own = [metric for metric in metrics if metric in report.scenario.metrics]
        for cell, method, metric in product(report.every_cell, report.methods, own):
            row = report.row(cell, method, metric)
            if row and (not math.isnan(row.mean) or (row.failed and not row.replicates)):
                continue
            reason = (row.note or "some replicates have none") if row else "the method has no such value"
            name = "" if reason.startswith("not applicable") else report.unit(metric).name
            found.setdefault((name, reason.removeprefix("not applicable: ")), {})[report.label(method)] = None
    for (name, reason), labels in found.items():
        opening = spans(name, " is empty for ") if name else "Not applicable: "
        yield spans(opening, joined(", ", labels), f" ({reason}).")
