"""The job that writes what spans scenarios: published.csv, claims.csv, joint tables, provenance and the page."""

import json
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from pclda.claims.evidence import SCENARIO_CLAIMS
from pclda.errors import abridge
from pclda.files import read_json, write_text
from pclda.report import published
from pclda.report.markup import Table, write_tables
from pclda.report.page import render_page
from pclda.report.results import Results
from pclda.report.summarize import replay_command
from pclda.report.tables import joint_table
from pclda.study.steps import run_step
from pclda.study.store import Store


class Overview:
    """The current results of a study, and what follows from them together."""

    def __init__(self, store: Store, plan: dict[str, Any]) -> None:
        self.store, self.versions, self.config = store, plan["versions"], yaml.safe_load(plan["config"])
        self.scenarios = self.config["scenarios"]
        self.results = {name: Results(store.results, own) for name, own in plan["scenarios"].items()}
        asked = {name: self.scenarios[name].get("published") for name in self.results}
        self.comparisons = {
            name: published.compare(self.results[name], table) for name, table in asked.items() if table
        }
        matched = [comparison for comparison in self.comparisons.values() if len(comparison)]
        self.published = published.combine(matched) if matched else pd.DataFrame()
        self.claims = read_json(store.theory(plan["theory"])) if plan["theory"] else []
        self.failures: list[dict[str, Any]] = []
        members: dict[str, list[Results]] = {}
        for name, results in self.results.items():
            self.claims += [SCENARIO_CLAIMS[c].judge(c, results) for c in self.scenarios[name].get("claims", [])]
            if joint := self.scenarios[name].get("joint_table"):
                members.setdefault(joint, []).append(results)
            for row in results.read("failures.csv").to_dict("records") if results.failed else []:
                position = results.positions[row["cell"]]
                command = replay_command(plan["replay"][name], position, row["method"], row["first_replicate"])
                self.failures.append(row | {"scenario": name, "position": position, "replay": command})
        #: name → (the last scenario in it, the table)
        self.joint_tables: dict[str, tuple[str, Table]] = {
            name: (parts[-1].name, joint_table(parts)) for name, parts in members.items()
        }

    def closing_lines(self) -> list[str]:
        """What the end of the run says."""
        lines = []
        for name, results in self.results.items():
            if own := [failure for failure in self.failures if failure["scenario"] == name]:
                usual = max(own, key=lambda failure: failure["count"])
                lines.append(
                    f"warning: {results.failed:,} fits failed in {name}, and are left out of its means "
                    f"({results.folder / 'failures.csv'}). Most often: {usual['method']}: {usual['failure']}\n"
                    f"  To redo it: {usual['replay']}"
                )
        lines += [f"warning: no row of {n} matches its published table" for n, c in self.comparisons.items() if c.empty]
        folders = sorted(summary.parent.name for summary in self.store.results.glob("*/summary.csv"))
        if leftovers := [name for name in folders if name not in self.results]:
            lines.append(
                f"note: not from this run, and left out of the report: {abridge(leftovers)} in {self.store.results}"
            )
        if len(self.published):
            lines.append(
                f"{self.published['agrees'].sum()} of {len(self.published)} published numbers agree with ours."
            )
        if self.claims:
            lines.append(f"{sum(claim['holds'] for claim in self.claims)} of {len(self.claims)} claims hold.")
        return lines


def write_overview(store: Store, plan: dict[str, Any]) -> list[Path]:
    overview, written = Overview(store, plan), []
    texts = {
        "config.resolved.yaml": plan["config"],
        "versions.json": json.dumps(plan["versions"], indent=2) + "\n",
        "report.html": render_page(overview),
    }
    for name, frame in {"published.csv": overview.published, "claims.csv": pd.DataFrame(overview.claims)}.items():
        (store.results / name).unlink(missing_ok=True)
        if len(frame):
            texts[name] = frame.to_csv(index=False, lineterminator="\n")
    for name, text in texts.items():
        write_text(store.results / name, text)
        written.append(store.results / name)
    joint = [file for name, (_, t) in overview.joint_tables.items() for file in write_tables([t], store.results / name)]
    # A joint table that an earlier run wrote, and this one does not, would be stale.
    for earlier in read_json(store.closing)["joint_tables"] if store.closing.exists() else []:
        if store.results / earlier not in joint:
            (store.results / earlier).unlink(missing_ok=True)
    closing = {"lines": overview.closing_lines(), "joint_tables": [file.name for file in joint]}
    write_text(store.closing, json.dumps(closing))
    return [*written, *joint, store.closing]


def main(plan: str) -> None:
    run_step(write_overview, Path(plan))
