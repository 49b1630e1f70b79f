"""What a person sees of a run: one progress bar, or a few lines in a log, and last of all how it ended."""

import logging
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tqdm import tqdm

from pclda.errors import without_traceback
from pclda.pipeline.run import Run
from pclda.pipeline.startup import BAR_VARIABLE, QUIET_VARIABLE

#: Snakemake's own account of a failed job, which is its whole command line. Its log file keeps it.
_FAILURE_CHATTER = re.compile(r"RuleException:\s+CalledProcessError|Exiting because a job|Error in (rule|group)")
_ROUTINE = ("Assuming unrestricted shared filesystem", "Building DAG of jobs")
_CAUSES_SHOWN = 3
_LINES_SHOWN = 25


class Console(logging.Filter):
    """A filter on Snakemake's messages to the screen, between the hooks that call `start` and `finish` or `fail`.

    Without hooks, as in a module, Snakemake's own messages stand. No exit code rests on the hooks then: the rule
    check_results fails.
    """

    def __init__(self, run: Callable[[], Run], stop_jobs: Callable[[], None]) -> None:
        super().__init__()
        self._run, self._stop_jobs = run, stop_jobs
        self._is_running = self._is_interrupted = self._lists_jobs = self._is_attached = False
        #: Whether jobs are about to run, and `start` to be called.
        self.expects_hooks = False
        self._total = self._quarters = 0
        self._bar: Any = None
        #: The cause of each failed job, by its name. Its log will be gone if it is tried again.
        self._failed: dict[str, str] = {}

    def attach(self, lists_jobs: bool) -> None:
        """`lists_jobs` keeps Snakemake's paragraph on each job, of which a study has hundreds."""
        self._lists_jobs, self._is_attached = lists_jobs, True
        for handler in logging.getLogger("snakemake.logging").handlers:
            if handler.name == "DefaultStreamHandler":
                handler.filters.insert(0, self)

    def filter(self, record: logging.LogRecord) -> bool:
        event, details, text = str(getattr(record, "event", "")), vars(record), str(record.msg)
        if event == "run_info":
            self._total = details.get("stats", {}).get("total", 0)
        elif event == "progress":
            self._advance(details["done"], details["total"])
        elif event == "job_error":
            self._note_failure([Path(log) for log in details["log"]], details.get("rule_msg"))
        elif text.startswith("Terminating processes on user request"):
            self._is_interrupted = True
            self._stop_jobs()
        if event in ("job_info", "group_info", "shellcmd"):
            return self._lists_jobs
        if not self._is_running:
            is_news = record.levelno >= logging.WARNING or text.startswith(("Nothing to be done", "Creating conda"))
            return is_news if self.expects_hooks else not text.startswith(_ROUTINE)
        is_chatter = self._is_interrupted or event == "job_error" or _FAILURE_CHATTER.match(text)
        return record.levelno >= logging.WARNING and not is_chatter

    def start(self) -> None:
        self._is_running = True
        if not self._is_attached:
            return
        os.environ[QUIET_VARIABLE] = "1"
        _say(f"Running {self._total:,} jobs of {self._run().plan.study.file.name}")
        if sys.stderr.isatty() or BAR_VARIABLE in os.environ:
            self._bar = tqdm(total=self._total, unit="job", smoothing=0, dynamic_ncols=True)

    def finish(self) -> None:
        self._close_bar()
        with without_traceback():
            messages, errors = self._run().closing()
        _say(*messages, *(f"error: {error}" for error in errors))
        if errors:
            sys.exit(1)

    def fail(self) -> None:
        """It ends the process, or Snakemake would go on to print its own lines below the cause."""
        self._close_bar()
        run = self._run()
        if self._is_interrupted:
            _say("Interrupted. Finished jobs are kept: the same command goes on from them.")
            sys.exit(130)
        if list(self._failed) == ["verdict"]:  # all else was written
            self.finish()
        _say(
            *run.notices,
            f"The study did not finish, so files in {run.store.results} may be out of date. "
            "Finished jobs are kept: the same command goes on from them.",
        )
        jobs_by_cause: dict[str, list[str]] = {}
        for job, cause in self._failed.items():
            jobs_by_cause.setdefault(cause, []).append(job)
        for cause, (job, *others) in list(jobs_by_cause.items())[-_CAUSES_SHOWN:]:
            title = run.plan.jobs[job].title + (f", and {len(others)} more" if others else "")
            _say(f"Failed: {title} (log: {run.store.log(job)})", cause)
        sys.exit(1)

    def close(self) -> None:
        """Say what the jobs had to say, if no hook has."""
        if not self._is_running and self._run().has_stale_jobs:
            messages, errors = self._run().closing()
            _say(*messages, *(f"error: {error}" for error in errors))

    def _advance(self, done: int, total: int) -> None:
        if self._bar is not None:
            self._bar.update(done - self._bar.n)
        elif self._is_running and 4 * done // total > self._quarters:
            self._quarters = 4 * done // total
            _say(f"{done:,} of {total:,} jobs done")

    def _note_failure(self, logs: list[Path], executor_says: str | None) -> None:
        job = logs[0].name.rpartition(".log")[0] if logs else ""
        if job in self._run().plan.jobs:
            log = self._run().store.log(job)
            lines = log.read_text(encoding="utf-8", errors="replace").splitlines() if log.exists() else []
            ours = [at for at, line in enumerate(lines) if line.startswith("error: ")]
            if not ours and not any(line.startswith("Traceback") for line in lines):
                lines = [*lines[-3:], executor_says or "error: the job was stopped from outside"]
            self._failed[job] = "\n".join(lines[ours[-1] :] if ours else lines[-_LINES_SHOWN:])

    def _close_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _say(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr, flush=True)
