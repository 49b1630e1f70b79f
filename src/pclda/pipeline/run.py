"""One run of a study: what it covers, which of its jobs are due, and all that must hold before any of them starts."""

import json
import os
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Literal

from pclda.errors import InputError
from pclda.files import PARTIAL_SUFFIX, write_text
from pclda.pipeline import recheck
from pclda.pipeline.freshness import Freshness
from pclda.pipeline.ledger import Ledger
from pclda.pipeline.plan import Plan
from pclda.pipeline.store import lock
from pclda.pipeline.trial_run import check_presentation, try_scenarios


@dataclass(frozen=True)
class Request:
    """What Snakemake was asked to do."""

    #: Only "run" and "delete" change anything. "look" is for a dry run, a graph or a list.
    mode: Literal["run", "look", "delete", "report"]
    #: The scenarios that are named, or whose files are; and those that are to be redone.
    named: set[str] = field(default_factory=set)
    forced: set[str] = field(default_factory=set)
    is_whole_study: bool = True
    cores: int = 1


class Run:
    """It raises an InputError where the run must not begin."""

    def __init__(self, plan: Plan, request: Request) -> None:
        self.plan, self.store, self.request, self.name = plan, plan.store, request, os.urandom(8).hex()
        #: For the user, at the start and again at the end.
        self.notices: list[str] = []
        #: Whether it has set out to redo any job.
        self.has_stale_jobs = False
        self._lock: IO[str] | None = None
        self._links: dict[str, str] = {}
        self._admitted: set[str] = set()
        if request.mode in ("run", "delete") and self.store.cache.exists():
            self._lock = lock(self.store)  # before looking at files that another run may be changing
        self._ledger, scenarios = Ledger(self.store, plan.study), plan.study.config.scenarios
        self.wanted = [
            name
            for name, scenario in scenarios.items()
            if name in request.named or (request.is_whole_study and not scenario.on_request)
        ]
        self._ledger.check(self._outputs([step for name in self.wanted for step in plan.scenarios[name].steps]))
        self._state = self._freshness()
        if request.mode == "run" and not plan.conda_file:
            self._recheck()

        # The report takes in what is asked for, and whatever else has all its replicates already.
        deletes_only_some = request.mode == "delete" and not request.is_whole_study
        others = [] if deletes_only_some else [name for name in scenarios if self._is_sound(name)]
        self.reported = [name for name in scenarios if name in self.wanted or name in others]
        has_theory = request.is_whole_study or (self._state.is_done(f"theory-{plan.theory}") and not deletes_only_some)
        spanning = plan.add_report(self.reported, plan.study.config.check_theory and has_theory)
        self._admit(self.reported, spanning)
        if request.mode == "run":
            current = self._outputs([*spanning, *(s for name in self.reported for s in plan.scenarios[name].steps)])
            self._ledger.remove_obsolete(set(current), self.reported)

    def is_stale(self, name: str) -> bool:
        if name not in self.plan.jobs:  # Snakemake is trying a rule on a file that this study does not make
            raise InputError(f"{self.plan.study.path} has no job {name!r}, so it cannot make that file")
        job = self.plan.jobs[name]
        if job.scenario and job.scenario not in self._admitted:  # another workflow's rule asks for its files
            self._admit([job.scenario], [])
        if self._state.is_done(name):
            return False
        if self.request.mode == "report":
            raise InputError(f"the results of {job.title} are missing or out of date: run the study before --report")
        if self.request.mode != "run":
            return True
        self.has_stale_jobs = True
        for path in [*job.outputs, self.store.receipt(name)]:
            if path.exists() and max(path.stat().st_mtime, path.lstat().st_mtime) > time.time() - 60:
                # Snakemake compares dates, which may be coarse, or from a clock that was ahead.
                for follows in (True, False):
                    os.utime(path, (time.time() - 60,) * 2, follow_symlinks=follows)
        return True

    def due_rules(self) -> set[str]:
        """Those with work to do for the scenarios that are reported."""
        steps = [step for name in self.reported for step in self.plan.scenarios[name].steps]
        names = {"verdict", *(job for step in [*steps, "report"] for job in self.plan.jobs[step].upstream)}
        return {self.plan.jobs[name].rule for name in names if not self._state.is_done(name)}

    def closing(self) -> tuple[list[str], list[str]]:
        """What the jobs have to say at the end of the run: messages, and errors."""
        state = Freshness(self.plan)
        summaries = [state.receipt(f"{name}.summary") for name in self.wanted if state.was_run(f"{name}.summary")]
        curves = [f"{name}.curves" for name in self.wanted if f"{name}.curves" in self.plan.jobs]
        summaries += [state.receipt(job) for job in curves if state.was_run(job)]
        messages = [*dict.fromkeys(message for receipt in summaries for message in receipt.messages), *self.notices]
        errors = [error for receipt in summaries for error in receipt.errors]
        if state.was_run("report") and (errors or state.is_done("report")):
            messages += state.receipt("report").messages
            page = self.store.results / "report.html"
            messages.append(f"Results are in {self.store.results}, figures in {self.store.figures}; open {page}")
        return messages, errors

    def close(self) -> None:
        """Once its jobs have ended."""
        if self._lock:
            for path, target in self._links.items():
                if not os.path.lexists(path):
                    Path(path).symlink_to(target)
            self.store.run_file.unlink(missing_ok=True)
            self._remove_partial_files()
            self._ledger.drop_absent()
            self._lock.close()

    def _freshness(self) -> Freshness:
        jobs = self.plan.jobs
        return Freshness(self.plan, {job for name in self.request.forced for job in jobs[f"{name}.summary"].upstream})

    def _recheck(self) -> None:
        if changed := recheck.changed_plugins(self.plan, self._state, self.request.cores):
            recheck.forget(self.store, changed)
            self._state = self._freshness()
        for plugin in changed:
            self.notices.append(
                f"note: a stored replicate of the {plugin} came out otherwise today, so all of them are out of date. "
                "If that happens in every run, it draws numbers that the seed does not fix, or carries state from one "
                "fit to the next. `recheck: false` turns this check off"
            )

    def _is_computed(self, scenario: str) -> bool:
        return all(map(self._state.is_done, self.plan.jobs[f"{scenario}.summary"].upstream))

    def _is_sound(self, scenario: str) -> bool:
        return self._is_computed(scenario) and not self._state.receipt(f"{scenario}.summary").errors

    def _outputs(self, jobs: list[str]) -> list[Path]:
        return [path for name in jobs for path in self.plan.jobs[name].outputs]

    def _admit(self, scenarios: list[str], spanning: list[str]) -> None:
        """Check these scenarios and jobs, and then make room for their files."""
        plan, study = self.plan, self.plan.study
        outputs = self._outputs([*(step for name in scenarios for step in plan.scenarios[name].steps), *spanning])
        self._ledger.check(outputs)
        self._admitted |= set(scenarios)
        if self.request.mode in ("delete", "report"):
            return
        try_scenarios(study, [name for name in scenarios if not self._is_computed(name)])
        for name in scenarios:
            if not self._state.is_done(f"{name}.figure"):
                check_presentation(study, name)
        if self.request.mode == "run":
            if not self._lock:
                self._lock = lock(self.store)
            self._remove_partial_files()
            self.notices += self._ledger.claim(outputs)
            self._links |= {str(path): str(path.readlink()) for path in outputs if path.is_symlink()}
            write_text(self.store.run_file, json.dumps({"name": self.name, "links": self._links}))

    def _remove_partial_files(self) -> None:
        for folder in (self.store.results, self.store.figures):
            for leftover in folder.rglob(f".*{PARTIAL_SUFFIX}"):
                leftover.unlink(missing_ok=True)
