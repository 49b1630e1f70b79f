"""How a scenario's methods rank in its leading metric. A sentence claims only what a test has shown."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from statistics import fmean

from pclda.report.page.prose import listing, sentence, two_digits
from pclda.report.scenario_report import ScenarioReport
from pclda.report.text import Text, joined, spans
from pclda.results import ranking
from pclda.wording import counted

_MOST_NAMED = 4


@dataclass(frozen=True)
class Finding:
    text: Text
    #: Whether it casts doubt on the numbers beside it.
    is_alert: bool = False


def finding(
    report: ScenarioReport, contenders: list[str] | None = None, eligible: Collection[str] | None = None
) -> Text:
    """Among the `contenders`, by default all but the oracles. If `eligible` is given, no other is called the best."""
    if not report.ranked_metrics:
        return "Its metrics have no better or worse end."
    metric, contenders = report.ranked_metrics[0], contenders or ranking.contenders(report.scenario)
    failing = [m for m in contenders if any(ranking.mostly_failed(report, cell, m) for cell in report.every_cell)]
    means = {m: [report.mean(cell, m, metric) for cell in report.every_cell] for m in contenders if m not in failing}
    lacking = [method for method, values in means.items() if all(map(math.isnan, values))]
    means = {method: values for method, values in means.items() if method not in lacking}
    sentences = [_ranking(report, metric, means, eligible)] if means else []
    sentences += (_why_not_ranked(report, method) for method in failing[:_MOST_NAMED])
    if failing[_MOST_NAMED:]:
        sentences.append(sentence("Nor is ", _names(report, failing[_MOST_NAMED:], "or"), ", for the same reason"))
    if lacking and sentences:
        sentences.append(sentence("There is no such value for ", _names(report, lacking, "or")))
    if not sentences:
        return "No method but an oracle has a value." if report.means(metric) else "No method has a value."
    return joined(" ", [*sentences, _caveat(report)])


def is_majority(report: ScenarioReport, method: str) -> bool:
    return report.competitors[method].base == "Majority"


def _names(report: ScenarioReport, methods: list[str], conjunction: str = "and") -> Text:
    return listing(map(report.label, methods), conjunction, _MOST_NAMED)


def _ranking(
    report: ScenarioReport, metric: str, means: dict[str, list[float]], eligible: Collection[str] | None
) -> Text:
    if len(means) == 1:
        return _range(report, metric, *next(iter(means.items())))
    cells = [cell for cell in report.every_cell if not any(math.isnan(values[cell]) for values in means.values())]
    if not cells:
        return f"In none of the {report.cells_are} has every method a value, so they are not ranked."
    averages = {method: fmean(values[cell] for cell in cells) for method, values in means.items()}
    where = f", on average over the {counted(len(cells), report.cells_are)}" if len(report.every_cell) > 1 else ""
    if len(cells) < len(report.every_cell):
        where += " in which every method has a value"
    return spans(
        report.unit(metric).name, f"{where}: ", joined(" ", _contest(report, metric, averages, cells, eligible))
    )


def _range(report: ScenarioReport, metric: str, method: str, means: list[float]) -> Text:
    known, unit = [mean for mean in means if not math.isnan(mean)], report.unit(metric)
    size = unit.in_prose(known[0])
    if len(known) > 1:
        low, high = unit.in_prose(min(known)), unit.in_prose(max(known))
        size = f"from {low} to {high} over {counted(len(known), report.cells_are)}"
    return spans(unit.name, " of ", report.label(method), f": {size}.")


def _contest(
    report: ScenarioReport, metric: str, averages: dict[str, float], cells: list[int], eligible: Collection[str] | None
) -> Iterator[Text]:
    """The leader must beat every rival. As all the tests must agree, their number needs no allowance."""
    # Where some fits failed, the gaps compare methods on the replicates that they share, and the means do not.
    gaps = [ranking.gaps(report, cell, metric) for cell in cells]
    leader, *rivals = sorted(averages, key=lambda method: fmean(behind[method] for behind in gaps))
    tests = {rival: ranking.overall_difference(report, leader, rival, metric, cells) for rival in rivals}
    tested = {rival: test for rival, test in tests.items() if test and not math.isnan(test.p_value)}
    beaten = [
        r for r, test in tested.items() if test.p_value < ranking.LEVEL and ranking.loss(report, metric, test.mean) < 0
    ]
    name, value = (
        report.label(leader),
        {method: report.unit(metric).in_prose(mean) for method, mean in averages.items()},
    )
    against = spans(f" against {value[rivals[0]]} for ", report.label(rivals[0]))
    test = f"paired test at {ranking.LEVEL:.0%}" + (f" over these {report.cells_are}" if len(cells) > 1 else "")
    if beaten == rivals and (eligible is None or leader in eligible):
        unit, lead = report.unit(metric), ""
        if value[leader] == value[rivals[0]]:  # as they are printed
            size = two_digits(unit.factor * abs(tested[rivals[0]].mean))
            lead = f", a lead of only {size}" + (" points" if unit.is_percent else "")
        yield sentence(name, f" did best, with {value[leader]}", against, lead)
        yield sentence(f"A {test} confirms the lead of ", name, " over ", _names(report, rivals))
        yield _reversals(report, metric, leader, rivals, cells)
        return
    yield "no method was shown to be the best."
    end = "highest" if report.scenario.metrics[metric].better == "higher" else "lowest"
    verb = "shares" if math.isclose(averages[leader], averages[rivals[0]]) else "has"
    has_best_mean = all(ranking.loss(report, metric, averages[leader] - averages[rival]) <= 1e-12 for rival in rivals)
    opening = spans(
        name, f" {verb} the {end} mean" if has_best_mean else " leads on the replicates that the methods share"
    )
    opening = spans(opening, ", " if has_best_mean else ", with ", value[leader])
    if level := [rival for rival, found in tested.items() if found.p_value >= ranking.LEVEL]:
        others = listing((spans(report.label(rival), f" ({value[rival]})") for rival in level), "or", _MOST_NAMED)
        yield sentence(opening, f", but a {test} cannot tell it from ", others)
    else:
        yield sentence(opening, ",", against)
    if untested := [rival for rival in rivals if rival not in tested]:
        yield sentence("There are too few values to test it against ", _names(report, untested, "or"))


def _reversals(report: ScenarioReport, metric: str, leader: str, rivals: list[str], cells: list[int]) -> Text:
    """The best on average may still lose somewhere."""
    losses = {
        (cell, rival)
        for cell in cells
        for rival in rivals
        if (test := report.difference(cell, leader, rival, metric))
        and test.p_value < ranking.LEVEL
        and ranking.loss(report, metric, test.mean) > 0
    }
    if not losses:
        return ""
    winners = [rival for rival in rivals if any(rival == winner for _, winner in losses)]
    count = len({cell for cell, _ in losses})
    return sentence(f"But in {count} of the {report.cells_are} it is behind ", _names(report, winners, "or"))


def _why_not_ranked(report: ScenarioReport, method: str) -> Text:
    cells = [cell for cell in report.every_cell if ranking.mostly_failed(report, cell, method)]
    # Each of a method's metrics repeats the counts.
    rows = {key[0]: row for key, row in report.estimates.items() if key[1] == method and key[0] in cells}.values()
    succeeded, failed = sum(row.replicates for row in rows), sum(row.failed for row in rows)
    where = f"in {len(cells)} of the {report.cells_are} " if len(cells) < len(report.every_cell) else ""
    tried = counted(succeeded + failed, report.replicates_are)
    count = f"only {succeeded:,}" if succeeded else "none"
    return sentence(report.label(method), f" is not ranked: {where}it worked in {count} of {tried}")


def _caveat(report: ScenarioReport) -> str:
    counts = {"failed": report.count("failed"), "warned": report.count("warned")}
    said = " and ".join(f"{counted(count, 'fit')} {what}" for what, count in counts.items() if count)
    return f"Note that {said}." if said else ""
