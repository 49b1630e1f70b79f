"""The whole paragraph: the data, the methods, the metrics, the replicates, the failures, the seed and the versions."""

import math
import textwrap
from collections import Counter
from collections.abc import Iterator

from pclda.cohort.report.design import dataset_sentences
from pclda.report.page.design.methods import method_name, method_sentences
from pclda.report.page.design.models import model_sentences
from pclda.report.page.prose import alternatives, listing, sentence, times, two_digits
from pclda.report.scenario_report import ScenarioReport
from pclda.report.tables.latex_text import as_latex, stand_ins
from pclda.report.text import Text, joined, spans
from pclda.study.metrics.registry import METRICS
from pclda.study.sampling.simulation import Simulation
from pclda.wording import counted

#: What a metric is, where its name does not say.
_MEANINGS = {
    "risk": "the fitted rule's probability of error, computed from the model",
    "excess_risk": "the exact risk less that of the Bayes rule",
    "balanced_risk": "the mean of the classes' exact probabilities of error",
    "balanced_error": "the mean of the classes' error rates",
    "selected_true": "those that the Bayes rule uses",
    "selected_false": "those that the Bayes rule does not use",
    "exact_recovery": "how often the selected features are just those of the Bayes rule",
}
_SPELLINGS = {"python": "Python", "numpy": "NumPy", "scipy": "SciPy"}
#: What `versions` has that decides no number.
_NOT_NUMERICAL: tuple[str, ...] = (
    "pclda",
    "processor",
    "numerical code",
    "matplotlib",
    "snakemake",
    "jinja2",
    "latex2mathml",
)
_NOT_NUMERICAL += ("cloudpickle", "joblib", "narwhals", "psutil", "python-dateutil", "rich", "six", "threadpoolctl")


def design_paragraph(report: ScenarioReport, versions: dict[str, str]) -> Text:
    data = dataset_sentences(report) if report.is_real else model_sentences(report.grids)
    sentences = [*data, *method_sentences(report), *_further_samples(report), *_metrics(report), *_replicates(report)]
    return joined(" ", [*sentences, *_failures(report), _provenance(report, versions)])


def design_latex(report: ScenarioReport, versions: dict[str, str]) -> str:
    r"""The paragraph, to `\input` into any document. It needs no package."""
    paragraph = design_paragraph(report, versions)
    lines = textwrap.wrap(as_latex(paragraph), 100, break_long_words=False, break_on_hyphens=False)
    # Long names of methods and classes cannot be hyphenated, so the spaces must be free to stretch.
    opening = [r"\begingroup\emergencystretch=3em\relax", *stand_ins([paragraph])]
    return "\n".join([*opening, *lines, r"\par\endgroup", ""])


def _simulations(report: ScenarioReport) -> list[Simulation]:
    return [cell.source for cell in report.scenario.cells if isinstance(cell.source, Simulation)]


def _further_samples(report: ScenarioReport) -> Iterator[Text]:
    """The hold-out and the unlabelled sample, if some method's fits took them."""
    simulations = _simulations(report)
    holdout = _methods_where(report, "labelled_rows", [simulation.n for simulation in simulations])
    unlabelled = _methods_where(report, "unlabelled_rows", [0] * len(simulations))
    for names, sample, sizes in (
        (holdout, "an independent hold-out sample of {} labelled rows", [one.n_holdout for one in simulations]),
        (unlabelled, "an independent sample of {} unlabelled rows", [one.n_auxiliary for one in simulations]),
    ):
        if names:
            is_n = len(set(sizes)) > 1 and sizes == [simulation.n for simulation in simulations]
            yield sentence(listing(names), " also had ", sample.format("n" if is_n else alternatives(sizes)))


def _methods_where(report: ScenarioReport, metric: str, bounds: list[int]) -> list[Text]:
    """The names of the methods whose mean of this metric exceeds a cell's bound."""
    exceeding = (m for m in report.methods for cell, bound in enumerate(bounds) if report.mean(cell, m, metric) > bound)
    return [method_name(report, name) for name in dict.fromkeys(report.competitors[m].variant.name for m in exceeding)]


def _reported(report: ScenarioReport) -> list[str]:
    return [metric for metric in dict.fromkeys([*report.metrics, *report.table_metrics]) if report.means(metric)]


def _metric_name(report: ScenarioReport, metric: str) -> Text:
    """For the middle of a sentence. A user's label stays as it was typed."""
    first, *rest = spans(report.unit(metric).name)
    if metric in METRICS and isinstance(first, str) and not first.startswith(("Brier", "CPU")):
        return spans("the ", first[0].lower() + first[1:], *rest)
    return spans("the ", first, *rest) if metric in METRICS else spans("“", first, *rest, "”")


def _metrics(report: ScenarioReport) -> Iterator[Text]:
    if not (reported := _reported(report)):
        return
    meanings = _MEANINGS | ({"auc": "within folds"} if report.splitter and report.splitter.fits > 1 else {})
    told = (spans(_metric_name(report, name), f" ({meanings[name]})" if name in meanings else "") for name in reported)
    yield sentence("We report ", listing(told))
    simulations = _simulations(report)
    if simulations and any(report.scenario.metrics[name].of_predictions or name not in METRICS for name in reported):
        yield f"Each replicate had {counted(simulations[0].n_test, 'independent test sample')}."


def _replicates(report: ScenarioReport) -> Iterator[Text]:
    scenario, simulations = report.scenario, _simulations(report)
    if simulations:
        settings = f"Each of the {len(simulations):,} settings" if len(simulations) > 1 else "The setting"
        shared = ", with the same data for all methods" if len(report.methods) > 1 else ""
        yield f"{settings} was simulated {times(scenario.replicates)}{shared}."
    if scenario.has_common_draws and len(simulations) > 1:
        yield "The settings of a model had common random numbers, so their results are not independent."
    if simulations and simulations[0].sampler == "reduced":
        yield "The data were drawn in a rotated form of lower dimension, under which these methods have the same law."
    errors = [error for metric in _reported(report) if (error := _largest_mcse(report, metric))]
    if errors:
        what = "standard error of a mean over the splits" if report.is_real else "Monte Carlo standard error of a mean"
        yield sentence(f"The largest {what} was ", listing(errors))
    if errors and report.is_real:
        yield "That measures only the effect of splitting these samples, and not the uncertainty about new ones."


def _largest_mcse(report: ScenarioReport, metric: str) -> Text:
    errors = [row.mcse for key, row in report.estimates.items() if key[2] == metric and not math.isnan(row.mcse)]
    if not errors:
        return ""
    unit = report.unit(metric)
    size = two_digits(unit.factor * max(errors)) + (" percentage points" if unit.is_percent else "")
    return spans(f"{size} for ", _metric_name(report, metric))


def _failures(report: ScenarioReport) -> Iterator[Text]:
    failed, tried = Counter[str](), Counter[str]()
    for (_, variant), row in {key[:2]: row for key, row in report.estimates.items()}.items():
        name = report.competitors[variant].variant.name
        failed[name] += row.failed
        tried[name] += row.failed + row.replicates
    what = report.replicates_are if report.splitter and report.splitter.fits > 1 else "fits"
    told = [
        spans(f"{n:,} of the {counted(tried[name], what)} of ", method_name(report, name))
        for name, n in (+failed).items()
    ]
    yield sentence("We left out ", listing(told), ", which failed") if told else "No fit failed."
    idle = {(key[0], key[1]) for key, row in report.estimates.items() if row.note.startswith("not applicable")}
    for name in report.entry.methods:
        if cells := {cell for cell, variant in idle if report.competitors[variant].variant.name == name}:
            yield sentence(method_name(report, name), f" did not apply in {counted(len(cells), 'setting')}")
    if warned := report.count("warned"):
        yield f"We kept {counted(warned, what)} that gave a warning."


def _provenance(report: ScenarioReport, versions: dict[str, str]) -> Text:
    if r_version := versions.get("R base"):  # R's own packages have its version, and go without saying
        versions = {k: v for k, v in versions.items() if not (k.startswith("R ") and v == r_version)} | {"R": r_version}
    names = sorted(versions, key=lambda name: (name == "R" or name.startswith("R "), name.startswith("R ")))
    versions = {name.removeprefix("R "): versions[name] for name in names}
    used = [f"{_SPELLINGS.get(name, name)} {v}" for name, v in versions.items() if name not in _NOT_NUMERICAL]
    software = joined(" with ", [f"pclda {versions.get('pclda', '')}".strip(), listing(used)])
    processor = versions.get("processor") if "seconds" in _reported(report) else None
    timing = f", and times were taken on {processor}" if processor else ""
    return sentence(f"The seed was {report.scenario.seed}. The study was run in ", software, timing)
