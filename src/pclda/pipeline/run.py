"""One run of a study, as the Snakefile sees it. Only `begin` changes anything, and never in a dry run."""

import math
import os
import shlex
import shutil
import sys
from pathlib import Path

from pclda.config.rehearsal import rehearse
from pclda.config.settings import Settings
from pclda.files import file_digest, write_text
from pclda.pipeline import warm
from pclda.pipeline.freshness import Freshness
from pclda.pipeline.plan import Plan
from pclda.pipeline.store import lock
from pclda.report.checks import check_looks


class Run:
    """With `conda_file`, the jobs run in the environment that it describes, and otherwise in this one."""

    def __init__(self, settings: Settings, conda_file: Path | None = None) -> None:
        self.settings, self._in_this_environment = settings, conda_file is None
        if conda_file is None:
            self.plan, python = Plan(settings), sys.executable
        else:
            environment = f"conda {file_digest(conda_file)}"
            self.plan, python = Plan(settings, lambda package: environment), "python"
        self.store, self.scenarios = self.plan.store, list(settings.outlines)
        self._python = python
        #: The socket of each warm process, by the modules that it has imported.
        self._warm: dict[tuple[str, ...], Path | None] = {}
        #: What the report covers. The targets decide it, in `begin`.
        self.reported: list[str] = []
        self.theory: list[str] = []
        self.notices: list[str] = []

    def command(self, job: str) -> str:
        """-P keeps the launcher's folder off the import path, and -S spares it the site's packages."""
        order = str(self.store.order(job))
        if job in self.plan.jobs and (address := self._warm.get(self.plan.jobs[job].imports)):
            return shlex.join([self._python, "-P", "-S", str(warm.LAUNCHER), "--ask", str(address), order])
        return shlex.join([self._python, "-P", str(warm.LAUNCHER), order])

    def block_seconds(self, key: str) -> int:
        return math.ceil(self.plan.costs[key].seconds * self._block_length(key))

    def block_memory_mb(self, key: str, attempt: int) -> int:
        return int(self.plan.costs[key].memory_mb * 2 ** (attempt - 1))

    def block_minutes(self, key: str, attempt: int) -> int:
        return int(self.plan.costs[key].minutes(self._block_length(key)) * 4 ** (attempt - 1))

    def _block_length(self, key: str) -> int:
        return self.plan.block(key).last - self.plan.block(key).first + 1

    def begin(self, targets: set[str], writes: bool) -> list[Path]:
        """Get ready for these targets, and return an output of each job that is not done."""
        self._wanted, is_whole_study = self._choose(targets)
        if writes and self.store.cache.exists():
            self._lock = lock(self.store)  # before looking at files that another run may be changing
        jobs = self.plan.jobs
        state = self._freshness()
        computed = [name for name in self.scenarios if all(map(state.is_done, jobs[f"{name}.summary"].upstream))]
        rehearse(self.settings, [name for name in self._wanted if name not in computed])
        # The report takes in what is asked for, and whatever else has all its replicates already.
        unbroken = [name for name in computed if not state.receipt(f"{name}.summary").errors]
        self.reported = [name for name in self.scenarios if name in self._wanted or name in unbroken]
        for name in self.reported:
            if not state.is_done(f"{name}.figure"):
                check_looks(self.plan.brief(name), self.settings.document)
        if self.settings.config.check_theory and (is_whole_study or state.is_done(f"theory-{self.plan.theory}")):
            self.theory = [self.plan.theory]
        jobs["report"] = self.plan.report(self.reported, bool(self.theory))
        due = [job.output for name, job in jobs.items() if not state.is_done(name)]
        if writes:
            self._warm_up(state, needs_report=is_whole_study or any("/" not in target for target in targets))
            self._take_over_output()
        return due

    def closing(self) -> tuple[list[str], list[str]]:
        """What the jobs have to say at the end of the run: messages, and errors."""
        state = self._freshness(checks_listings=False)
        summaries = [state.receipt(f"{name}.summary") for name in self._wanted if state.was_run(f"{name}.summary")]
        messages = [*dict.fromkeys(message for receipt in summaries for message in receipt.messages), *self.notices]
        errors = [error for receipt in summaries for error in receipt.errors]
        if state.was_run("report") and (errors or state.is_done("report")):
            messages += state.receipt("report").messages
            page = self.store.results / "report.html"
            messages.append(f"Results are in {self.store.results}, figures in {self.store.figures}; open {page}")
        return messages, errors

    def _warm_up(self, state: Freshness, needs_report: bool) -> None:
        """Now, so that their imports overlap with Snakemake's own start."""
        steps = ["summary", "figure"] if needs_report else ["summary"]
        due = [f"{name}.{step}" for name in self.reported for step in steps if not state.is_done(f"{name}.{step}")]
        for modules in {self.plan.jobs[name].imports for name in due} if self._in_this_environment else ():
            self._warm[modules] = warm.start(modules)

    def _freshness(self, checks_listings: bool = True) -> Freshness:
        return Freshness(self.store, self.plan.jobs, self._in_this_environment, checks_listings)

    def _choose(self, targets: set[str]) -> tuple[list[str], bool]:
        """The scenarios that are named, or whose files are; and whether that is the whole study."""
        files = [Path(target).absolute() for target in targets]
        named = targets | {file.parent.name for file in files if file.parent.parent == self.store.results.absolute()}
        named |= {file.stem for file in files if file.parent == self.store.figures.absolute()}
        is_whole_study = "all" in targets or not named & set(self.scenarios)
        scenarios = self.settings.config.scenarios
        wanted = [name for name in scenarios if name in named or (is_whole_study and not scenarios[name].on_request)]
        return wanted, is_whole_study

    def _take_over_output(self) -> None:
        store, config = self.store, str(self.settings.path.resolve())
        if not hasattr(self, "_lock"):
            self._lock = lock(store)
        owner = store.owner.read_text(encoding="utf-8", errors="replace") if store.owner.exists() else config
        # A study that was moved, with its results, is still the same study.
        if owner != config and (os.path.lexists(owner) or Path(owner).name != Path(config).name):
            self.notices.append(
                f"warning: {store.results} held the results of {owner}. This run replaces its report, and the files of "
                "any scenario of the same name. To keep two studies apart, give each its own `output`."
            )
        write_text(store.owner, config)
        shutil.rmtree(store.orders, ignore_errors=True)
        store.orders.mkdir()
        pending, placed = ["report"], set()  # every job of this run leads to the report
        while pending:
            if (name := pending.pop()) not in placed:
                placed.add(name)
                self.plan.jobs[name].place_order(store)
                pending += self.plan.jobs[name].upstream
