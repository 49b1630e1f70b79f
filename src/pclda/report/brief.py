"""What the figure, table and page jobs are told. They learn everything else from the result files."""

from dataclasses import dataclass

from pclda.config.presentation import Plot, TableStyle
from pclda.summary.outline import Outline


@dataclass(frozen=True)
class Brief:
    """One scenario. The fields from `description` on are its keys of those names."""

    outline: Outline
    plot: Plot
    table: TableStyle
    #: The config's own methods and models that it uses, in words.
    definitions: dict[str, str]
    #: The arguments of `pclda replay` that lead to it.
    replay: list[str]
    description: str
    origin: str | None
    published: str | None
    joint_table: str | None
    claims: list[str]


@dataclass(frozen=True)
class StudyBrief:
    title: str | None
    seed: int
    scenarios: list[Brief]
    #: The names of those that have current results.
    reported: list[str]
    resolved_config: str
