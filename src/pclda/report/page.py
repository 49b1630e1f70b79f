"""The report: one page with its figures inside it, so that it opens offline, and the files that span scenarios."""

import base64
import json
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from pclda.files import write_frame, write_text
from pclda.models.simulation import Simulation
from pclda.report.brief import Brief
from pclda.report.markup import write_tables
from pclda.report.overview import Overview
from pclda.report.tables import difference_table, scenario_tables
from pclda.report.view import View
from pclda.splits.trial import Resampling
from pclda.summary.published import AGREEMENT_LIMIT
from pclda.summary.wording import number


def write_report(overview: Overview, figures: Path) -> list[Path]:
    texts = {
        "config.resolved.yaml": overview.brief.resolved_config,
        "versions.json": json.dumps(overview.versions, indent=2) + "\n",
        "report.html": _render(overview, figures),
    }
    for name, text in texts.items():
        write_text(overview.folder / name, text)
    frames = {"published.csv": overview.published, "claims.csv": pd.DataFrame(overview.claims)}
    written = [write_frame(overview.folder / name, frame) for name, frame in frames.items() if len(frame)]
    for name, (_, table) in overview.joint_tables.items():
        written += write_tables([table], overview.folder / name)
    return [*(overview.folder / name for name in texts), *written]


def _render(overview: Overview, figures: Path) -> str:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    template = environment.from_string(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    sections = [_section(overview, brief, figures) for brief in overview.brief.scenarios]
    return template.render(overview=overview, sections=sections, AGREEMENT_LIMIT=AGREEMENT_LIMIT)


def _section(overview: Overview, brief: Brief, figures: Path) -> dict[str, Any]:
    name = brief.outline.name
    view = overview.views.get(name)
    section = {"name": name, "title": brief.plot.title or name, "scenario": brief, "results": view}
    if view is None:
        return section
    return section | {
        "figure": base64.b64encode((figures / f"{name}.png").read_bytes()).decode(),
        "settings": _settings(view) | brief.definitions,
        "tables": scenario_tables(view),
        "differences": difference_table(view) if len(view.methods) > 1 else None,
        "joint_tables": {title: table for title, (last, table) in overview.joint_tables.items() if last == name},
        "published": [] if view.published is None else view.published.to_dict("records"),
    }


def _settings(view: View) -> dict[str, str]:
    outline, source = view.outline, view.outline.cells[0].source
    if isinstance(source, Resampling):
        rows = {"train": "the training rows", "all": "all rows", "none": ""}[source.standardize]
        settings = {
            "Splits": f"{outline.replicates:,}, {source.splitter.describe()}",
            "Genes": f"standardized by {rows}" if rows else "not standardized",
        }
        return settings | {f"Data set {row.dataset}": row.notes for row in view.cells.itertuples()}
    assert isinstance(source, Simulation)
    settings = {"Fixed": outline.setting(outline.fixed)}
    for key in outline.swept:
        settings[f"Swept: {key}"] = ", ".join(dict.fromkeys(number(p[key]) for p in view.positions if key in p))
    settings["Samples"] = f"{outline.replicates:,} replicates, {source.n_test:,} test points, {source.sampler} sampler"
    return settings
