"""What the end of a run says about a scenario: fits that failed or warned, and parts that never worked.

`summary` and `remarks` are the frames of `summaries.summarize` and `summaries.count_remarks`.
"""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pclda.cohort.datasets.description import Description
from pclda.errors import abridge
from pclda.study.metrics.scorer import SCORER_FAILED
from pclda.study.scenario import Scenario
from pclda.wording import counted

if TYPE_CHECKING:
    import pandas as pd


class _Example(NamedTuple):
    """The commonest text of some remarks, with the command that redoes its first replicate."""

    method: str
    text: str
    replay: str


def replay_command(arguments: list[str], position: Mapping[str, Any], method: str, replicate: int) -> str:
    cell = ["--cell", *(f"{key}={value}" for key, value in position.items())] if position else []
    return shlex.join(["pclda", "replay", *arguments, *cell, "--method", method, "--replicate", str(replicate)])


def idle_parameter(method: str, key: str) -> str:
    return (
        f"`{key}` of {method} changed no number in any replicate; check that the method reads a parameter of that name."
    )


def describe_datasets(scenario: Scenario, descriptions: Mapping[str, Description]) -> Iterator[str]:
    """How each one was read; of many, only their warnings, since datasets.csv has the rest."""
    named = {cell.columns["dataset"]: descriptions[cell.id] for cell in scenario.cells if cell.id in descriptions}
    for name, data in named.items():
        yield from [data.announcement(name)] if len(named) <= 3 else data.named_warnings(name)


def withheld_risks(scenario: Scenario, disputed: Mapping[int, str]) -> Iterator[str]:
    if disputed:
        settings = abridge((f"({scenario.setting(scenario.cells[cell].position)})" for cell in disputed), 3)
        where = scenario.name if len(disputed) == len(scenario.cells) else f"{scenario.name} at {settings}"
        yield (
            f"warning: the exact risk, and what rests on it, is left empty in {where}, "
            f"because {next(iter(disputed.values()))}."
        )


def troubled_fits(
    scenario: Scenario, summary: pd.DataFrame, remarks: pd.DataFrame, folder: Path, replay: list[str]
) -> Iterator[str]:
    counts = _fit_counts(summary).sum()
    if counts["failed"]:
        usual = _commonest(scenario, remarks, "failure", replay)
        yield (
            f"warning: {counted(counts['failed'], 'fits')} failed in {scenario.name}, whose means leave failures out "
            f"({folder / 'failures.csv'}). Most often: {usual.method}: {usual.text}\n  To redo it: {usual.replay}"
        )
    if counts["warned"]:
        usual = _commonest(scenario, remarks, "warning", replay)
        yield (
            f"warning: {counted(counts['warned'], 'fits')} in {scenario.name} gave a warning "
            f"({folder / 'warnings.csv'}). Most often: {usual.method}: {usual.text}"
        )


def never_worked(
    scenario: Scenario, summary: pd.DataFrame, remarks: pd.DataFrame, replay: list[str]
) -> Iterator[tuple[str, list[int]]]:
    """Each method or scorer that failed wherever it was tried: the message, and the competitors to try again."""
    counts = _fit_counts(summary)
    for name in dict.fromkeys(competitor.variant.name for competitor in scenario.competitors):
        own = [at for at, competitor in enumerate(scenario.competitors) if competitor.variant.name == name]
        if counts.loc[own, "failed"].any() and not counts.loc[own, "replicates"].any():
            usual = _commonest(scenario, remarks[remarks["competitor"].isin(own)], "failure", replay)
            yield (
                f"{name} failed in every replicate of {scenario.name}: {usual.text}\nFor the traceback: {usual.replay}",
                own,
            )
    for metric, rows in summary.groupby(level="metric", sort=False):
        cause = next((note for note in rows["note"].dropna() if note.startswith(SCORER_FAILED)), None)
        if cause and not rows["count"].any():
            yield (
                f"the metric {metric} has no value in {scenario.name}: {cause}",
                list(range(len(scenario.competitors))),
            )


def _fit_counts(summary: pd.DataFrame) -> pd.DataFrame:
    """By competitor, its fits that succeeded, failed and warned. Each of its metrics repeats those counts."""
    return summary.xs("test_error", level="metric")[["replicates", "failed", "warned"]].groupby("competitor").sum()


def _commonest(scenario: Scenario, remarks: pd.DataFrame, kind: str, replay: list[str]) -> _Example:
    row = remarks[remarks["kind"] == kind].nlargest(1, "count").iloc[0]
    method, position = scenario.competitors[row["competitor"]].variant.name, scenario.cells[row["cell"]].position
    return _Example(method, row["text"], replay_command(replay, position, method, row["first_replicate"]))
