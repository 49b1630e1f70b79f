"""The report: one page with its figures inside it, so that it opens offline."""

import base64
import struct
from pathlib import Path
from typing import Any

import jinja2

from pclda.report.page.comparisons import difference_tables, how_intervals_are_made, how_tests_are_made, published_table
from pclda.report.page.design import design_paragraph
from pclda.report.page.findings import Finding, finding
from pclda.report.page.html_text import as_html
from pclda.report.page.overview import Overview
from pclda.report.page.precision import precision_of
from pclda.report.scenario_report import ScenarioReport
from pclda.results import published
from pclda.wording import counted


def render(overview: Overview, figures: Path) -> str:
    """The page's HTML. The folder `figures` has each scenario's PNG."""
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters |= {"text": as_html, "counted": counted}
    template = environment.from_string(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    return template.render(
        overview=overview,
        sections=[_section(overview, report, figures) for report in overview.reports.values()],
        waiting=overview.waiting,
        AGREEMENT_LIMIT=published.AGREEMENT_LIMIT,
    )


def _section(overview: Overview, report: ScenarioReport, figures: Path) -> dict[str, Any]:
    png = (figures / f"{report.name}.png").read_bytes()
    section = {
        "report": report,
        "figure": base64.b64encode(png).decode(),
        "figure_width": _inches_wide(png),
        "design": design_paragraph(report, overview.versions),
        "precision": precision_of(report),
        "tables": report.tables(),
        "differences": difference_tables(report),
        "how_tests_are_made": how_tests_are_made(report),
        "joint_tables": {name: table for name, (parts, table) in overview.joint_tables.items() if parts[-1] is report},
        "published": published_table(report) if report.published else None,
    }
    return section | (_of_real_data(report) if report.is_real else {"findings": [Finding(finding(report))]})


def _of_real_data(report: ScenarioReport) -> dict[str, Any]:
    # These import pandas, which a study without real data does not wait for.
    from pclda.cohort.report.details import cohort_details
    from pclda.cohort.report.findings import CohortFindings
    from pclda.cohort.results.diagnostics import diagnose

    diagnostics = dict(diagnose(report, report.every_cell))
    findings, (cohorts, left_out) = CohortFindings(report, diagnostics), cohort_details(report, diagnostics)
    notes = dict.fromkeys((row["dataset"], row["notes"]) for row in report.cell_records if row["notes"])
    return {
        "findings": findings.all(),
        "errors": [(report.cell_name(cell), findings.table(cell)) for cell in diagnostics],
        "how_intervals_are_made": how_intervals_are_made(report),
        "data_warnings": dict.fromkeys((r["dataset"], r["warnings"]) for r in report.cell_records if r["warnings"]),
        "reading_notes": [(dataset, text.split("; ")) for dataset, text in notes],
        "cohorts": cohorts,
        "left_out": left_out,
    }


def _inches_wide(png: bytes) -> float:
    """From its width in pixels and its pixels to the metre, or else that of a page."""
    at = png.find(b"pHYs")
    if at < 0:
        return 6.5
    (pixels,), (per_metre,) = struct.unpack_from(">I", png, 16), struct.unpack_from(">I", png, at + 4)
    return round(float(pixels / per_metre / 0.0254), 2)
