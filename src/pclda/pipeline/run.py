"""A run decides which scenarios it covers and which jobs are due. It checks all it can before any job starts."""

import json
import os
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Literal

from pclda.errors import InputError, abridge, suggest
from pclda.files import PARTIAL_SUFFIX, write_text
from pclda.pipeline import owner, recheck
from pclda.pipeline.backups import Backups
from pclda.pipeline.freshness import Freshness
from pclda.pipeline.plan import Plan
from pclda.pipeline.store import lock
from pclda.pipeline.trial_run import check_presentation, try_scenarios


@dataclass(frozen=True)
class Request:
    """A request says what Snakemake was asked to do."""

    #: "delete" is for --delete-all-output, "report" for --report, and "inspect" for a graph or a list.
    action: Literal["run", "delete", "report", "inspect"]
    is_dry_run: bool = False
    #: The scenarios that are targets, or whose files are.
    named: set[str] = field(default_factory=set)
    #: The scenarios whose replicates must be computed again.
    forced: set[str] = field(default_factory=set)
    is_whole_study: bool = True
    cores: int = 1

    @property
    def changes_files(self) -> bool:
        return self.action in ("run", "delete") and not self.is_dry_run

    @property
    def runs_jobs(self) -> bool:
        return self.action == "run" and not self.is_dry_run


class Run:
    """This is one run of a study. Its constructor raises an InputError if the run must not begin."""

    def __init__(self, plan: Plan, request: Request) -> None:
        self.plan, self.store, self.request, self.name = plan, plan.store, request, os.urandom(8).hex()
        self.has_stale_jobs = False
        self._notes: list[str] = []
        self._lock: IO[str] | None = None
        self._prepared: set[str] = set()
        #: The target of each output that is a symbolic link.
        self._links: dict[str, str] = {}
        #: The date of each output before the run, or None if there was no such file.
        self._dates_before: dict[Path, int | None] = {}
        if request.changes_files and self.store.cache.exists():
            self._lock = lock(self.store)  # Another run may be changing the files that we are about to read.
        self._backups, entries = Backups(self.store), plan.study.config.scenarios
        self.wanted = [
            name
            for name, entry in entries.items()
            if name in request.named or (request.is_whole_study and not entry.on_request)
        ]
        owner.check_outputs(plan.study, self.store, self._outputs(self._steps(self.wanted)))
        self._note_unused_override()
        self._state = self._read_state()
        if request.runs_jobs and not plan.conda_file:
            self._recheck()

        # The report covers what was asked for, and every other scenario whose replicates are all current.
        deletes_only_some = request.action == "delete" and not request.is_whole_study
        others = [] if deletes_only_some else [name for name in entries if self._has_usable_replicates(name)]
        self.reported = [name for name in entries if name in self.wanted or name in others]
        has_theory = request.is_whole_study or (self._state.is_done(f"theory-{plan.theory}") and not deletes_only_some)
        study_jobs = plan.add_report(self.reported, plan.study.config.check_theory and has_theory)
        self._jobs = [*self._steps(self.reported), *study_jobs]
        self._prepare(self.reported, self._jobs)
        if request.runs_jobs:
            self._remove_obsolete_files()

    def is_stale(self, name: str) -> bool:
        """Tell whether a job must run."""
        if name not in self.plan.jobs:  # Snakemake is trying a rule on a file that this study does not make.
            scenario, config = name.rpartition(".")[0], self.plan.study.path
            if scenario and scenario not in self.plan.scenarios:
                raise InputError(f"{config} has no scenario {scenario!r}; {suggest(scenario, self.plan.scenarios)}")
            raise InputError(f"{config} has no job {name!r}, so it cannot make that file")
        job = self.plan.jobs[name]
        if job.scenario and job.scenario not in self._prepared:  # A rule of another workflow asks for its files.
            self._prepare([job.scenario], self._steps([job.scenario]))
        if self._state.is_done(name):
            return False
        if self.request.action == "report":
            raise InputError(f"the results of {job.title} are missing or out of date: run the study before --report")
        if self.request.runs_jobs:
            self.has_stale_jobs = True
            for path in [*job.outputs, self.store.receipt(name)]:
                _make_older_than_the_run(path)
        return True

    def due_rules(self) -> set[str]:
        """Return the rules that have work to do for the reported scenarios."""
        names = {"verdict", *(before for name in self._jobs for before in self.plan.jobs[name].upstream)}
        return {self.plan.jobs[name].rule for name in names if not self._state.is_done(name)}

    def new_notes(self) -> list[str]:
        """Return the notes on the recheck and on copies that were kept. Each is returned only once."""
        notes, self._notes = self._notes, []
        return notes + self._backups.new_notes() if self.request.changes_files else notes

    def last_words(self) -> tuple[list[str], list[str]]:
        """Return the messages and the errors to print at the end of the run."""
        state = Freshness(self.plan)
        receipts = [state.receipt(name) for name in self._steps(self.wanted) if state.was_run(name)]
        messages = [*dict.fromkeys(message for receipt in receipts for message in receipt.messages)]
        errors = [error for receipt in receipts for error in receipt.errors]
        messages += [*self._new_figures_and_tables(state), *self.new_notes()]
        page = self.store.results / "report.html"
        if state.is_done("report") or (state.was_run("report") and self._is_new(page)):
            messages += state.receipt("report").messages
            if not errors and not state.is_done("report"):
                messages.append("note: a file changed while the study was running; run it again to take that in")
            messages.append(f"Results are in {self.store.results}, figures in {self.store.figures}; open {page}")
        return messages, errors

    def close(self) -> None:
        """Tidy up and release the lock. Call this after the jobs have ended."""
        if self._lock:
            for path, target in self._links.items():
                if not os.path.lexists(path):
                    Path(path).symlink_to(target)
            self.store.run_file.unlink(missing_ok=True)
            self._remove_partial_files()
            self._lock.close()

    def _steps(self, scenarios: Iterable[str]) -> list[str]:
        return [name for scenario in scenarios for name in self.plan.scenarios[scenario].steps]

    def _outputs(self, jobs: Iterable[str]) -> list[Path]:
        return [path for name in jobs for path in self.plan.jobs[name].outputs]

    def _read_state(self) -> Freshness:
        jobs = self.plan.jobs
        return Freshness(self.plan, {job for name in self.request.forced for job in jobs[f"{name}.summary"].upstream})

    def _is_computed(self, scenario: str) -> bool:
        return all(map(self._state.is_done, self.plan.jobs[f"{scenario}.summary"].upstream))

    def _has_usable_replicates(self, scenario: str) -> bool:
        return self._is_computed(scenario) and not self._state.receipt(f"{scenario}.summary").errors

    def _note_unused_override(self) -> None:
        study = self.plan.study
        if "replicates" not in study.overrides:
            return
        given, counts = study.config.replicates, {name: study.scenarios[name].replicates for name in self.wanted}
        others = [f"{name} ({count})" for name, count in counts.items() if count != given]
        if others:
            note = f"note: a scenario's own `replicates` overrides --config replicates={given}: {abridge(others, 20)}"
            print(note, file=sys.stderr, flush=True)

    def _recheck(self) -> None:
        changed = recheck.changed_plugins(self.plan, self._state, self.wanted, self.request.cores)
        if changed:
            recheck.discard_blocks(self.store, changed)
            self._state = self._read_state()
        for plugins in changed:
            self._notes.append(
                f"note: a stored replicate of the {' with the '.join(plugins)} has other numbers today, so all its "
                "replicates are out of date. If that happens in every run, the code draws random numbers that the seed "
                "does not fix. `recheck: false` turns this check off"
            )

    def _prepare(self, scenarios: list[str], jobs: list[str]) -> None:
        """Check that these scenarios can run, and protect the files that these jobs will replace."""
        study, outputs = self.plan.study, self._outputs(jobs)
        owner.check_outputs(study, self.store, outputs)
        self._prepared |= set(scenarios)
        if self.request.action in ("run", "inspect"):
            try_scenarios(study, [name for name in scenarios if not self._is_computed(name)])
            for name in scenarios:
                if not self._state.is_done(f"{name}.figure"):
                    check_presentation(study, name)
        if self.request.changes_files:
            self._backups.protect(outputs)
        if self.request.runs_jobs:
            self._lock = self._lock or lock(self.store)
            self._remove_partial_files()
            self._dates_before |= {path: _date(path) for path in outputs}
            self._links |= {str(path): str(path.readlink()) for path in outputs if path.is_symlink()}
            write_text(self.store.run_file, json.dumps({"name": self.name, "links": self._links}))
        if self._lock and owner.take_over(study, self.store):
            self._backups.forget_what_was_written()

    def _remove_partial_files(self) -> None:
        for folder in (self.store.results, self.store.figures):
            for leftover in folder.rglob(f".*{PARTIAL_SUFFIX}"):
                leftover.unlink(missing_ok=True)

    def _remove_obsolete_files(self) -> None:
        """Delete the unedited files that the study and the reported scenarios no longer make."""
        store, current = self.store, set(self._outputs(self._jobs))
        folders = {store.results, *(store.results / name for name in self.reported)}
        for path in set(self._backups.unedited_files()) - current:
            is_covered = path.parent in folders or (path.parent == store.figures and path.stem in self.reported)
            # On macOS, a name in another letter case is the same file.
            if is_covered and not any(other.exists() and other.samefile(path) for other in current):
                path.unlink()

    def _is_new(self, path: Path) -> bool:
        return _date(path) not in (None, self._dates_before[path])

    def _new_figures_and_tables(self, state: Freshness) -> list[str]:
        """Return a line for each job that made a figure or a table in this run."""
        lines = []
        for name in filter(state.was_run, self._jobs):
            files = [path for path in self.plan.jobs[name].outputs if path.suffix != ".csv" and name != "report"]
            new = [str(path) for path in files if self._is_new(path) and path.name != "design.tex"]
            lines += [f"Made {', '.join(new)}"] if new else []
        return lines


def _date(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


def _make_older_than_the_run(path: Path) -> None:
    """Date a stale file back, so that Snakemake sees it as stale. Its date may be coarse, or from a fast clock."""
    a_minute_ago = time.time() - 60
    if path.exists() and max(path.stat().st_mtime, path.lstat().st_mtime) > a_minute_ago:
        for follows in (True, False):
            os.utime(path, (a_minute_ago, a_minute_ago), follow_symlinks=follows)
