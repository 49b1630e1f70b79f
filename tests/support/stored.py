"""Results made in this process, without a workflow, and views of them under other `plot` and `table` keys."""

from dataclasses import replace
from html.parser import HTMLParser

import yaml

from pclda.config.presentation import TableStyle
from pclda.pipeline import tasks
from pclda.pipeline.plan import Plan
from pclda.pipeline.study import Study
from pclda.report.scenario_report import ScenarioReport


class Stored:
    def __init__(self, folder, config):
        path = folder / "study.yaml"
        path.write_text(yaml.safe_dump(config | {"output": str(folder)}, sort_keys=False), encoding="utf-8")
        self.plan = Plan(Study(path))
        self.results, self.figures = self.plan.store.results, self.plan.store.figures
        for job in self.plan.jobs.values():
            if isinstance(job.task, tasks.ReadDataset | tasks.RunBlock | tasks.SummarizeSimulation):
                job.run(self.plan.store)

    def view(self, scenario, table=None, **plot):
        brief = self.plan.brief(scenario)
        return ScenarioReport(
            self.results, replace(brief, plot=brief.plot.model_copy(update=plot), table=TableStyle(**table or {}))
        )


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
