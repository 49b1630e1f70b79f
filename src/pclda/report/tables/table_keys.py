"""Check the keys under a scenario's `table`, before any replicate is run."""

from pclda.config.file import ConfigFile
from pclda.errors import suggest
from pclda.study.scenario import Scenario


def check_table_keys(scenario: Scenario, file: ConfigFile) -> None:
    """Raise an InputError that names the key and its line in the config."""
    style, place = scenario.entry.table, ("scenarios", scenario.name, "table")
    if style.center == "median" and style.spread in ("sd", "interval"):
        cause = f"`{style.spread}` belongs to a mean. A median takes `se` or `none`, and otherwise has its quartiles"
        raise file.error((*place, "spread"), cause)
    choices = [*scenario.swept, *scenario.swept_parameters]
    if style.columns is not None and style.columns not in choices:
        hint = suggest(style.columns, choices) if choices else "give it a list of values"
        fault = "follows from a formula" if style.columns in scenario.formulas else "is not swept"
        raise file.error((*place, "columns"), f"{style.columns!r} {fault}; {hint}")
