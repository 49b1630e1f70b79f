"""Describe a scenario's design as a paper would. One template, design.jinja, gives both the HTML and design.tex."""

import math
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from markupsafe import Markup

from pclda.config.formula import is_formula
from pclda.linear.arguments import TRUTH
from pclda.report.page.html_text import as_html
from pclda.report.page.section import ReportSection
from pclda.report.page.templates import listing, template
from pclda.report.scenario_report import ScenarioReport
from pclda.report.tables.latex_text import as_latex, stand_ins
from pclda.report.text import Math, Text, from_label, merged, spans
from pclda.study.scenario import Competitor
from pclda.wording import number

_SPELLINGS = {"python": "Python", "numpy": "NumPy", "scipy": "SciPy"}
#: These entries of the versions decide no number, and so are left out of the list of software.
_NOT_NUMERICAL = {"pclda", "processor", "numerical code", "matplotlib", "snakemake", "jinja2", "latex2mathml"}
_NOT_NUMERICAL |= {"cloudpickle", "joblib", "narwhals", "psutil", "python-dateutil", "rich", "six", "threadpoolctl"}


def design_html(section: ReportSection, versions: dict[str, str]) -> list[Markup]:
    """Return the paragraphs of the design for the page."""
    return list(map(Markup, _paragraphs(section, versions, as_html)))


def design_latex(section: ReportSection, versions: dict[str, str]) -> str:
    r"""Return design.tex, which any document can `\input`."""
    paragraphs = _paragraphs(section, versions, as_latex)
    wrapped = [textwrap.fill(text, 100, break_long_words=False, break_on_hyphens=False) for text in paragraphs]
    # Long names of methods and classes cannot be hyphenated, so the spaces must be free to stretch.
    opening = [r"\begingroup\emergencystretch=3em\relax", *stand_ins([Math(text) for text in paragraphs])]
    return "\n".join([*opening, "\n\n".join(wrapped), r"\par\endgroup", ""])


def _paragraphs(section: ReportSection, versions: dict[str, str], write: Callable[[Text], str]) -> list[str]:
    report = section.report
    metrics = [metric for metric in dict.fromkeys([*report.metrics, *report.table_metrics]) if report.means(metric)]
    text = template(f"{section.templates}/design.jinja", write).render(
        section=section,
        report=report,
        methods=[_describe_method(report, name) for name in report.entry.methods],
        largest_errors={metric: _largest_mcse(report, metric) for metric in metrics},
        versions=versions,
        software=_software(versions),
        alternatives=lambda values: alternatives(report, values),
        paragraph_break=Markup("\0"),
    )
    return [" ".join(paragraph.split()) for paragraph in text.split("\0") if paragraph.strip()]


@dataclass(frozen=True)
class MethodInDesign:
    """This holds what the design says of one entry of a scenario's `methods`, with all its swept variants."""

    name: Text
    variants: list[str]
    competitor: Competitor
    #: The description from the config, and that of the built-in method on which it is based. Either may be empty.
    description: Text
    base_description: Text
    #: A text such as "alpha = 1 or 2" for each parameter that differs from its default.
    parameters: list[Text]
    #: The numbers of replicates that `failed`, that it `tried`, and of cells in which it is `not applicable`.
    counts: Counter[str]


def _describe_method(report: ScenarioReport, name: str) -> MethodInDesign:
    variants = {title: own for title, own in report.competitors.items() if own.variant.name == name}
    title, first = next(iter(variants.items()))
    defaults, parameters = first.variant.method.params or {}, list[Text]()
    for key in first.variant.params:
        values = [own.variant.params[key] for own in variants.values()]
        if key not in defaults or any(value != defaults[key] for value in values):
            shown = report.key_name(key) if key in report.scenario.labels else key
            parameters.append(spans(shown, " = ", alternatives(report, values)))
    counts = Counter[str]()
    for cell in report.every_cell:
        rows = [row for row in (report.row(cell, variant, "test_error") for variant in variants) if row]
        counts["failed"] += sum(row.failed for row in rows)
        counts["tried"] += sum(row.failed + row.replicates for row in rows)
        counts["not applicable"] += any(row.note.startswith("not applicable") for row in rows)
    descriptions = map(as_phrase, (first.description, first.variant.method.description))
    label = report.label(title, without=first.columns)
    return MethodInDesign(label, list(variants), first, next(descriptions), next(descriptions), parameters, counts)


def as_phrase(description: str) -> Text:
    """Read a description as a label, without the full stop that the template adds."""
    return from_label(description.strip().removesuffix("."))


def alternatives(report: ScenarioReport, values: Iterable[Any]) -> Text:
    """Return the distinct values as a text such as "100, 300 or 2 × n"."""
    distinct = {repr(value): value for value in values}.values()
    texts = (report.right_side(value[1:].strip()) if is_formula(value) else _value(value) for value in distinct)
    return merged(listing(dict.fromkeys(texts), "or"))


def _value(value: Any) -> str:
    """Write a value of the config. A path loses its folders, which mean nothing to the reader of a paper."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {_value(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "(" + ", ".join(map(_value, value)) + ")"
    if isinstance(value, str) and value.startswith(("/", "~/")):
        return PurePosixPath(value).name or value
    if value == TRUTH:
        return "the true value"
    return "none" if value is None else number(value)


def _largest_mcse(report: ScenarioReport, metric: str) -> float:
    """Return the largest standard error of a metric's means, or NaN if none has one."""
    errors = (row.mcse for key, row in report.estimates.items() if key[2] == metric)
    return max((error for error in errors if not math.isnan(error)), default=math.nan)


def _software(versions: dict[str, str]) -> list[str]:
    """Return a text such as "NumPy 2.3.1" for each package that can decide a number. R and its packages come last."""
    of_r = {name.removeprefix("R "): version for name, version in versions.items() if name.startswith("R ")}
    used = {name: version for name, version in versions.items() if not name.startswith("R ")}
    if "base" in of_r:  # The packages that come with R have its version, and need no mention.
        of_r = {"R": of_r["base"]} | {name: version for name, version in of_r.items() if version != of_r["base"]}
    kept = [(name, version) for name, version in [*used.items(), *of_r.items()] if name not in _NOT_NUMERICAL]
    return [f"{_SPELLINGS.get(name, name)} {version}" for name, version in kept]
