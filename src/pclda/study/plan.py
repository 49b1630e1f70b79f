"""The jobs of a study. Each is named by a digest of all that it depends on, so a stored one is never stale."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pclda.data.rows import MAX_VALUES
from pclda.files import digest
from pclda.study.checks import check_scenarios, why_not_reduced
from pclda.study.config import Settings, is_spectral
from pclda.study.cost import Cost, simulation_cost, split_cost
from pclda.study.fingerprint import NUMERICAL_CODE, Fingerprint, estimator_fingerprint
from pclda.study.grid import expand
from pclda.study.schema import Scenario

MAX_JOBS = 50_000


@dataclass(frozen=True)
class Group:
    """Methods that run in one job. The spectral ones share their decompositions; any other has a job of its
    own, so that it cannot disturb the rest, and a change to it recomputes only itself."""

    kind: str
    methods: dict[str, dict[str, Any]]
    fingerprint: Fingerprint


@dataclass(frozen=True)
class Block:
    spec: dict[str, Any]  # the argument of pclda.engine.block
    cost: Cost

    @property
    def replicates(self) -> int:
        return int(self.spec["last"] - self.spec["first"] + 1)


@dataclass(frozen=True)
class Cell:
    values: dict[str, Any]  # its columns in the result files
    position: dict[str, Any]  # the values that tell it from the scenario's other cells
    design: dict[str, Any]
    blocks: list[list[str]]  # for each group, its blocks' keys in order


class Plan:
    """`cells` by scenario; `blocks` and `datasets` by key, once each however many scenarios share them."""

    def __init__(self, settings: Settings) -> None:
        check_scenarios(settings)
        self.settings, self.config = settings, settings.config
        self.blocks: dict[str, Block] = {}
        self.datasets: dict[str, dict[str, Any]] = {}
        self.groups = {name: self._group(scenario) for name, scenario in self.config.scenarios.items()}
        self.cells = {name: self._plan_scenario(name, scenario) for name, scenario in self.config.scenarios.items()}

    def replicates(self, name: str) -> int:
        return int(self.config.scenarios[name].replicates or self.config.replicates)

    def block_keys(self, name: str) -> list[str]:
        return [key for cell in self.cells[name] for group in cell.blocks for key in group]

    def dataset_keys(self, name: str) -> list[str]:
        return [cell.design["dataset"] for cell in self.cells[name] if "dataset" in cell.design]

    def _group(self, scenario: Scenario) -> list[Group]:
        methods, code = (
            {name: self.settings.methods[name] for name in scenario.methods},
            Fingerprint.of(NUMERICAL_CODE),
        )
        shared = {name: method for name, method in methods.items() if is_spectral(method)}
        groups = [Group("spectral", shared, code)] if shared else []
        for name, method in methods.items():
            if "estimator" in method:
                place = ("methods", name, "depends_on")
                files = [self.settings.input_file(file, place) for file in self.config.methods[name].depends_on]
                own = estimator_fingerprint(method["estimator"]) | Fingerprint.of(files)
                groups.append(Group("plug-in", {name: method}, code | own))
            elif name not in shared:
                own = Fingerprint.of(distributions=["scikit-learn"] if method["params"]["cv"] else [])
                groups.append(Group("sparse", {name: method}, code | own))
        return groups

    def _plan_scenario(self, name: str, scenario: Scenario) -> list[Cell]:
        if scenario.model is None:
            protocol = {"train_share": scenario.train_share, "standardize": scenario.standardize}
            return [
                self._plan_cell(name, {"dataset": d}, {"dataset": d}, protocol | {"dataset": self._plan_dataset(d)})
                for d in scenario.datasets
            ]
        cells = []
        for values, position in expand(scenario.model):
            design = {"cell": values, "sampler": scenario.sampler, "n_test": scenario.n_test}
            design |= {key: getattr(scenario, key) or values["n"] for key in ("n_holdout", "n_auxiliary")}
            cells.append(self._plan_cell(name, values, position, design))
        return cells

    def _plan_dataset(self, name: str) -> str:
        spec = self.settings.datasets[name]
        keys = spec.get("table", {})
        files = [keys[key] for key in ("table", "samples") if key in keys]
        fingerprint = Fingerprint.of(["data", *files], ["openpyxl"] if files else ["rdata"])
        moveable = spec | {"table": keys | {key: Path(keys[key]).name for key in ("table", "samples") if key in keys}}
        key = digest([moveable, fingerprint.key])
        self.datasets.setdefault(key, spec | {"name": name, "sources": fingerprint.sources})
        return key

    def _plan_cell(self, name: str, values: dict[str, Any], position: dict[str, Any], design: dict[str, Any]) -> Cell:
        blocks, total = [], self.replicates(name)
        for group in self.groups[name]:
            cost = self._cost(name, design, group)
            if len(self.blocks) + total / cost.block_size > MAX_JOBS:
                cause = f"{total:,} replicates, at {cost.block_size} a job, pass the limit of {MAX_JOBS:,} jobs"
                raise self.settings.error(("scenarios", name), cause)
            work = {"seed": self.config.seed, "design": design, "methods": group.methods}
            alone = [] if group.kind == "spectral" else list(group.methods)
            label = ", ".join([name, *(f"{key} = {value}" for key, value in position.items()), *alone])
            stem, keys = digest([work, group.fingerprint.key]), []
            for first in range(1, total + 1, cost.block_size):
                last = min(first + cost.block_size - 1, total)
                spec = work | {"first": first, "last": last, "label": label, "sources": group.fingerprint.sources}
                keys.append(f"{stem}-{first}-{last}")
                self.blocks.setdefault(keys[-1], Block(spec, cost))
            blocks.append(keys)
        return Cell(values, position, design, blocks)

    def _cost(self, name: str, design: dict[str, Any], group: Group) -> Cost:
        scenario = self.config.scenarios[name]
        if scenario.model is None:
            dataset = self.datasets[design["dataset"]]
            cost, job = split_cost(_guess_values(dataset)), f"a job on {dataset['name']}"
        else:
            cost, job = simulation_cost(design, group.kind), "a job at n = {n:,}, p = {p:,}".format(**design["cell"])
        if cost.memory <= self.config.max_memory_gb * 1e9:
            return cost
        cause = f"{job} needs about {cost.memory / 1e9:,.1f} GB, and max_memory_gb is {self.config.max_memory_gb:g}"
        if scenario.model and scenario.sampler == "full":
            obstacle = why_not_reduced(self.settings, scenario, scenario.model)
            cause += "; `sampler: reduced` has a cost that does not depend on p" + f", but {obstacle}" * bool(obstacle)
        raise self.settings.error(("scenarios", name, "model" if scenario.model else "datasets"), cause)


def _guess_values(dataset: dict[str, Any]) -> float:
    """The size of a data set, on the high side, without reading it."""
    if "public" in dataset:
        return 2.5e6
    path = Path(dataset["table"]["table"])
    return min(path.stat().st_size / (1 if path.suffix.lower() == ".gz" else 3), MAX_VALUES)
