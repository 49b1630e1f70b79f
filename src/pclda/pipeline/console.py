"""What a person sees of a run: one progress bar, or a few lines in a log, and last of all how it ended."""

import logging
import re
import sys
from pathlib import Path
from typing import Any

from tqdm import tqdm

from pclda.errors import without_traceback
from pclda.pipeline.run import Run

#: Snakemake's own account of a failed job, which is its whole command line. Its log file keeps it.
_FAILURE_CHATTER = re.compile(r"RuleException:\s+CalledProcessError|Exiting because a job|Error in (rule|group)")
_CAUSES_SHOWN = 3
_LINES_SHOWN = 25


class Console(logging.Filter):
    """A filter on Snakemake's messages to the screen. It acts only between `start` and the end of the run."""

    def __init__(self, run: Run) -> None:
        super().__init__()
        self._run, self._is_running, self._total, self._quarters = run, False, 0, 0
        self._bar: Any = None
        #: The cause of each failed job, by its name. Its log will be gone if it is tried again.
        self._failed: dict[str, str] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        event, details = str(getattr(record, "event", "")), vars(record)
        if event == "run_info":
            self._total = details.get("stats", {}).get("total", 0)
        elif event == "progress":
            self._advance(details["done"], details["total"])
        elif event == "job_error":
            self._note_failure([Path(log) for log in details["log"]], details.get("rule_msg"))
        if record.levelno >= logging.WARNING:
            return not _FAILURE_CHATTER.match(str(record.msg))
        return not self._is_running and str(record.msg).startswith(("Nothing to be done", "Creating conda"))

    def start(self) -> None:
        self._is_running = True
        _say(*self._run.notices, f"Running {self._total:,} jobs of {self._run.settings.path}")
        if sys.stderr.isatty():
            self._bar = tqdm(total=self._total, unit="job", smoothing=0, dynamic_ncols=True)

    def finish(self) -> None:
        self._close_bar()
        with without_traceback():
            messages, errors = self._run.closing()
        _say(*messages, *(f"error: {error}" for error in errors))
        if errors:
            sys.exit(1)

    def fail(self) -> None:
        """It ends the process, or Snakemake would go on to print its own lines below the cause."""
        self._close_bar()
        _say(
            f"The study did not finish, so files in {self._run.store.results} may be out of date. "
            "Finished jobs are kept: the same command goes on from them."
        )
        jobs_by_cause: dict[str, list[str]] = {}
        for job, cause in self._failed.items():
            jobs_by_cause.setdefault(cause, []).append(job)
        for cause, (job, *others) in list(jobs_by_cause.items())[-_CAUSES_SHOWN:]:
            title = self._run.plan.jobs[job].title + (f", and {len(others)} more" if others else "")
            _say(f"Failed: {title} (log: {self._run.store.log(job)})", cause)
        sys.exit(1)

    def _advance(self, done: int, total: int) -> None:
        if self._bar is not None:
            self._bar.update(done - self._bar.n)
        elif 4 * done // total > self._quarters:
            self._quarters = 4 * done // total
            _say(f"{done:,} of {total:,} jobs done")

    def _note_failure(self, logs: list[Path], executor_says: str | None) -> None:
        job = logs[0].name.partition(".log")[0] if logs else ""
        if job in self._run.plan.jobs:
            log = self._run.store.log(job)
            lines = log.read_text(encoding="utf-8", errors="replace").splitlines() if log.exists() else []
            ours = [at for at, line in enumerate(lines) if line.startswith("error: ")]
            silent = executor_says or "error: the job was stopped from outside, most likely for lack of memory"
            if not ours and not any(line.startswith("Traceback") for line in lines):
                lines = [*lines[-3:], silent]
            self._failed[job] = "\n".join(lines[ours[-1] :] if ours else lines[-_LINES_SHOWN:])

    def _close_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _say(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr, flush=True)
