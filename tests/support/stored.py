"""Results made in this process, without a workflow, and views of them under other `plot` and `table` keys."""

from dataclasses import replace
from html.parser import HTMLParser

import yaml

from pclda.config.table import TableStyle
from pclda.pipeline.plan import Plan
from pclda.pipeline.study import Study


class Stored:
    def __init__(self, folder, config):
        path = folder / "study.yaml"
        path.write_text(yaml.safe_dump(config | {"output": str(folder)}, sort_keys=False), encoding="utf-8")
        self.plan = Plan(Study(path))
        self.results, self.figures = self.plan.store.results, self.plan.store.figures
        for job in self.plan.jobs.values():
            if job.name.startswith(("dataset-", "block-")) or job.name.endswith((".summary", ".curves")):
                job.run(self.plan.store)

    def view(self, scenario, table=None, **plot):
        scenario = self.plan.study.scenarios[scenario]
        looks = {"plot": scenario.entry.plot.model_copy(update=plot), "table": TableStyle(**table or {})}
        return scenario.kind.report(replace(scenario, entry=scenario.entry.model_copy(update=looks)), self.results)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data
