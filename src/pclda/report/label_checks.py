"""Check, before any replicate is run, that the report can set the mathematics in labels and descriptions."""

from collections.abc import Iterator, Mapping

from pclda.config.file import ConfigFile, Place
from pclda.config.schema import ModelEntry
from pclda.report.page.html_text import as_mathml
from pclda.report.text import from_label, math_in
from pclda.study.scenario import Scenario


def check_labels(scenario: Scenario, models: Mapping[str, ModelEntry], file: ConfigFile) -> None:
    """Raise an InputError that names the label and its line in the config."""
    for place, label in _labels(scenario, models):
        for source in math_in(from_label(label)):
            try:
                as_mathml(source)
            except ValueError as error:
                raise file.error(place, str(error)) from None


def _labels(scenario: Scenario, models: Mapping[str, ModelEntry]) -> Iterator[tuple[Place, str]]:
    yield from ((("methods", one.variant.name, "label"), one.label) for one in scenario.competitors if one.label)
    yield from ((("metrics", name, "label"), one.label) for name, one in scenario.metrics.items() if one.label_is_math)
    yield from ((("labels", key), label) for key, label in scenario.labels.items())
    yield from ((("methods", one.variant.name, "description"), one.description) for one in scenario.competitors)
    yield from ((("models", name, "description"), model.description) for name, model in models.items())
