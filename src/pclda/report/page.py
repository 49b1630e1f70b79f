"""The report: one page with its figures inside it, so that it opens offline."""

import base64
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2

from pclda.report.metrics import METRICS, number, setting
from pclda.report.published import AGREEMENT_LIMIT
from pclda.report.results import Results, read_csv
from pclda.report.tables import difference_table, scenario_tables

if TYPE_CHECKING:
    from pclda.report.overview import Overview


def render_page(overview: "Overview") -> str:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.globals |= {"setting": setting, "METRICS": METRICS, "AGREEMENT_LIMIT": AGREEMENT_LIMIT}
    template = environment.from_string(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    sections = [_section(overview, name, scenario) for name, scenario in overview.scenarios.items()]
    return template.render(overview=overview, config=overview.config, sections=sections)


def _section(overview: "Overview", name: str, scenario: dict[str, Any]) -> dict[str, Any]:
    results = overview.results.get(name)
    section = {"name": name, "title": scenario["plot"].get("title", name), "scenario": scenario, "results": results}
    if results is None:
        return section
    comparison = overview.comparisons.get(name)
    slopes = read_csv(results.folder / "slopes.csv") if results.plot["rates"] else None
    return section | {
        "figure": base64.b64encode((overview.store.figures / f"{name}.png").read_bytes()).decode(),
        "settings": _settings(results, scenario, overview.config["methods"]),
        "tables": scenario_tables(results, slopes),
        "differences": difference_table(results) if len(results.methods) > 1 else None,
        "joint_tables": {title: table for title, (last, table) in overview.joint_tables.items() if last == name},
        "published": [] if comparison is None else comparison.to_dict("records"),
    }


def _settings(results: Results, scenario: dict[str, Any], own_methods: dict[str, Any]) -> dict[str, str]:
    if results.is_real:
        rows = {"train": "the training rows", "all": "all rows", "none": ""}[scenario["standardize"]]
        settings = {
            "Splits": f"{results.replicates:,}, training on {100 * scenario['train_share']:g}% of each class",
            "Genes": f"standardized by {rows}" if rows else "not standardized",
        }
        settings |= {f"Data set {row.dataset}": row.notes for row in results.cells.itertuples()}
    else:
        settings = {"Fixed": setting(results.fixed)}
        for key in results.swept:
            settings[f"Swept: {key}"] = ", ".join(dict.fromkeys(number(p[key]) for p in results.positions))
        settings["Samples"] = (
            f"{results.replicates:,} replicates, {scenario['n_test']:,} test points, {scenario['sampler']} sampler; "
            f"{scenario.get('n_holdout', 'n')} hold-out rows and {scenario.get('n_auxiliary', 'n')} unlabelled rows"
        )
    for method in results.methods:
        if entry := own_methods.get(method):
            params = ", ".join(f"{key} = {value}" for key, value in entry["params"].items())
            settings[f"Method {method}"] = (
                entry.get("base") or Path(entry["estimator"]).name
            ) + f" with {params}" * bool(params)
    return settings
