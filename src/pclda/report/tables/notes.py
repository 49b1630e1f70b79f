"""The sentences under a table of means: what its brackets, its bold type and its empty entries say."""

import math
from collections.abc import Iterator
from itertools import islice, product
from typing import Any

from pclda.report.scenario_report import ScenarioReport
from pclda.report.text import Text, joined, spans
from pclda.results import notices, ranking

_MOST_REASONS = 6
COMMON_DRAWS = "The cells share their random draws, so their errors are not independent"
_IN_BRACKETS = {"sd": "sd", "se": "standard error", "interval": "95% interval", "quartiles": "quartiles"}


def spread_note(parts: list[ScenarioReport]) -> str:
    """Such as "mean (sd)". The first scenario's keys hold for all."""
    center, spread = parts[0].entry.table.center, parts[0].spread
    if all(part.scenario.replicates == 1 for part in parts):
        return "value (95% interval)" if spread == "interval" and any(part.is_real for part in parts) else ""
    return f"{center} ({_IN_BRACKETS[spread]})" if spread in _IN_BRACKETS else str(center)


def explanations(parts: list[ScenarioReport], metrics: list[str], has_classes: bool = False) -> Text:
    """Each sentence comes with a space before it."""
    style = parts[0].entry.table
    sentences: list[Text] = [*_what_brackets_mean(parts), *about_cohorts(parts, metrics)]
    if has_classes and "Majority" not in parts[0].methods:
        sentences.append("The last column is the rule that always says the training cohort's largest class.")
    if any(part.scenario.has_common_draws and len(part.positions) > 1 for part in parts):
        sentences.append(f"{COMMON_DRAWS}.")
    for method, key in dict.fromkeys(idle for part in parts for idle in part.idle_parameters):
        sentences.append(notices.idle_parameter(method, key).replace(f"`{key}`", f"The parameter {key}", 1))
    rivalries = [part for part in parts if len(ranking.contenders(part.scenario)) > 1]
    if style.bold == "best" and rivalries:
        sentences += _bold_type(rivalries, style.center)
    if any(part.plot.kind == "gap" for part in parts) or (style.bold == "best" and rivalries):
        oracles = [p.label(m) for p in parts for m in p.methods if m not in ranking.contenders(p.scenario)]
        if oracles:
            sentences.append(spans("Oracles do not compete: ", joined(", ", dict.fromkeys(oracles)), "."))
    if any(part.count("failed") for part in parts):
        sentences.append(f"Fits that failed are left out of the {style.center}; failures.csv says why.")
    if any(part.fits_left(cell, m) for part in parts for cell, m in product(part.every_cell, part.methods)):
        sentences.append("Where half or more failed, the entry counts those that are left, and does not compete.")
    if any(part.count("warned") for part in parts):
        sentences.append(f"Fits that warned count in the {style.center}; warnings.csv has their warnings.")
    reasons = list(_why_entries_are_empty(parts, metrics))
    sentences += islice(reasons, _MOST_REASONS)
    if len(reasons) > _MOST_REASONS:
        sentences.append("The column note of summary.csv has the other reasons.")
    return spans(*(spans(" ", sentence) for sentence in sentences))


def about_cohorts(parts: list[ScenarioReport], metrics: list[str]) -> list[Any]:
    return list(dict.fromkeys(note for part in parts for note in part.notes_on_data(metrics)))


def _what_brackets_mean(parts: list[ScenarioReport]) -> list[str]:
    return list(filter(None, dict.fromkeys(part.note_on_spread(parts[0].spread) for part in parts)))


def _bold_type(parts: list[ScenarioReport], center: str) -> Iterator[str]:
    best = "the method with the best mean (not median)" if center == "median" else "the best mean"
    yield f"Bold: {best}, and those that a paired test at {ranking.LEVEL:.0%} cannot tell from it."
    p_values = (
        p_value
        for part in parts
        for cell, metric in product(part.every_cell, part.table_metrics)
        for p_value in ranking.p_values_against_best(part, cell, metric).values()
    )
    if any(map(math.isnan, p_values)):
        yield "Some pairs have too few values for a test, and of those only the best is bold."


def _why_entries_are_empty(parts: list[ScenarioReport], metrics: list[str]) -> Iterator[Text]:
    #: By the metric that is concerned, if only one is, and the reason: the methods' labels.
    found: dict[tuple[Text, str], dict[Text, None]] = {}
    for part in parts:
        own = [metric for metric in metrics if metric in part.scenario.metrics]
        for cell, method, metric in product(part.every_cell, part.methods, own):
            row = part.row(cell, method, metric)
            if row and (not math.isnan(row.mean) or (row.failed and not row.replicates)):
                continue
            reason = (row.note or "some replicates have none") if row else "the method has no such value"
            is_whole_method = reason.startswith("not applicable")
            name = "" if is_whole_method else part.unit(metric).name
            found.setdefault((name, reason.removeprefix("not applicable: ")), {})[part.label(method)] = None
    for (name, reason), labels in found.items():
        opening = spans(name, " is empty for ") if name else "Not applicable: "
        yield spans(opening, joined(", ", labels), f" ({reason}).")
