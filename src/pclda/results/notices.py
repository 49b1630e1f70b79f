"""What the end of a run says about a scenario: which fits failed or warned, and which parts never worked."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pclda.study.metrics.scorer import SCORER_FAILED
from pclda.study.scenario import Notices, Scenario
from pclda.wording import counted

if TYPE_CHECKING:
    import pandas as pd

    from pclda.results.scenario import Summaries


class _Example(NamedTuple):
    """The most frequent text of some remarks, with the command that repeats its first replicate."""

    method: str
    text: str
    replay: str


def closing_notices(scenario: Scenario, tables: Summaries, folder: Path, first_messages: list[str]) -> Notices:
    """Return all the notices of a scenario, once its CSV files are in `folder`."""
    messages = [*first_messages, *_troubled_fits(scenario, tables, folder)]
    if scenario.swept_parameters:
        idle = scenario.kind.report(scenario, folder.parent).idle_parameters
        messages += [f"warning: in {scenario.name}, {idle_parameter(*pair)}" for pair in idle]
    return Notices(messages, list(_never_worked(scenario, tables)))


def replay_command(arguments: list[str], position: Mapping[str, Any], method: str, replicate: int) -> str:
    """Return the command that repeats one fit."""
    cell = ["--cell", *(f"{key}={value}" for key, value in position.items())] if position else []
    return shlex.join(["pclda", "replay", *arguments, *cell, "--method", method, "--replicate", str(replicate)])


def idle_parameter(method: str, key: str) -> str:
    return (
        f"`{key}` of {method} changed no number in any replicate; check that the method reads a parameter of that name."
    )


def _troubled_fits(scenario: Scenario, tables: Summaries, folder: Path) -> Iterator[str]:
    counts = _fit_counts(tables.summary).sum()
    if counts["failed"]:
        usual = _most_frequent(scenario, tables.remarks, "failure")
        yield (
            f"warning: {counted(counts['failed'], 'fits')} failed in {scenario.name}, whose means leave failures out "
            f"({folder / 'failures.csv'}). Most often: {usual.method}: {usual.text}\n  To redo it: {usual.replay}"
        )
    if counts["warned"]:
        usual = _most_frequent(scenario, tables.remarks, "warning")
        yield (
            f"warning: {counted(counts['warned'], 'fits')} in {scenario.name} gave a warning "
            f"({folder / 'warnings.csv'}). Most often: {usual.method}: {usual.text}"
        )


def _never_worked(scenario: Scenario, tables: Summaries) -> Iterator[tuple[str, list[int]]]:
    """Yield a message for each method or scorer that always failed, with the competitors to try again."""
    counts, remarks = _fit_counts(tables.summary), tables.remarks
    for name in dict.fromkeys(competitor.variant.name for competitor in scenario.competitors):
        own = [at for at, competitor in enumerate(scenario.competitors) if competitor.variant.name == name]
        if counts.loc[own, "failed"].any() and not counts.loc[own, "replicates"].any():
            usual = _most_frequent(scenario, remarks[remarks["competitor"].isin(own)], "failure")
            message = f"{name} failed in every replicate of {scenario.name}: {usual.text}"
            yield f"{message}\nFor the traceback: {usual.replay}", own
    for metric, rows in tables.summary.groupby(level="metric", sort=False):
        cause = next((note for note in rows["note"].dropna() if note.startswith(SCORER_FAILED)), None)
        if cause and not rows["count"].any():
            yield f"the metric {metric} has no value in {scenario.name}: {cause}", list(counts.index)


def _fit_counts(summary: pd.DataFrame) -> pd.DataFrame:
    """Count the fits of each competitor that succeeded, failed and warned. Every metric repeats these counts."""
    return summary.xs("test_error", level="metric")[["replicates", "failed", "warned"]].groupby("competitor").sum()


def _most_frequent(scenario: Scenario, remarks: pd.DataFrame, kind: str) -> _Example:
    row = remarks[remarks["kind"] == kind].nlargest(1, "count").iloc[0]
    method, position = scenario.competitors[row["competitor"]].variant.name, scenario.cells[row["cell"]].position
    return _Example(method, row["text"], replay_command(scenario.replay, position, method, row["first_replicate"]))
