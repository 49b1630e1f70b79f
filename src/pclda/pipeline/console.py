"""This module prints what a user sees of a run: a progress bar or a few lines, and at the end how the run ended."""

import logging
import os
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from tqdm import tqdm

from pclda.errors import suggest, without_traceback
from pclda.pipeline.run import Run
from pclda.pipeline.startup import BAR_VARIABLE, QUIET_VARIABLE

#: Snakemake reports a failed job with its whole command line. We hide that, and Snakemake's log file keeps it.
_FAILURE_REPORT = re.compile(r"RuleException:\s+CalledProcessError|Exiting because a job|Error in (rule|group)")
_UNKNOWN_TARGET = re.compile(r"No rule to produce (.*) \(if you use input functions")
_ROUTINE = ("Assuming unrestricted shared filesystem", "Building DAG of jobs")
_CAUSES_SHOWN = 3
_LINES_SHOWN = 25


class Console(logging.Filter):
    """The console filters Snakemake's messages, from the hook that calls `start` to one that calls `finish` or `fail`.

    Where there are no hooks, as in a module, Snakemake's own messages are shown. The exit code does not depend on the
    hooks, because the rule check_results fails by itself.
    """

    def __init__(self, run: Callable[[], Run], stop_jobs: Callable[[], None], targets: Iterable[str] = ()) -> None:
        """`run` returns the run, which begins later. `targets` are the names to suggest for a mistyped target."""
        super().__init__()
        self._run, self._stop_jobs, self._targets = run, stop_jobs, list(targets)
        self._is_running = self._is_interrupted = self._lists_jobs = self._is_attached = False
        #: This is true if jobs are about to run, and `start` is going to be called.
        self.expects_hooks = False
        self._total = self._quarters = 0
        self._bar: Any = None
        #: The cause of each failure, by the job's name. A second attempt would replace the log that has it.
        self._failed: dict[str, str] = {}

    def attach(self, lists_jobs: bool) -> None:
        """Begin to filter. With `lists_jobs`, Snakemake still prints its paragraph on each job."""
        self._lists_jobs, self._is_attached = lists_jobs, True
        for handler in logging.getLogger("snakemake.logging").handlers:
            if handler.name == "DefaultStreamHandler":
                handler.filters.insert(0, self)

    def filter(self, record: logging.LogRecord) -> bool:
        """Take note of one of Snakemake's messages, and tell whether to show it."""
        event, details, text = str(getattr(record, "event", "")), vars(record), str(record.msg)
        unknown_target = _UNKNOWN_TARGET.search(text)
        if event == "run_info":
            self._total = details.get("stats", {}).get("total", 0)
        elif event == "progress":
            self._advance(details["done"], details["total"])
        elif event == "job_error":
            self._note_failure([Path(log) for log in details["log"]], details.get("rule_msg"))
        elif text.startswith("Terminating processes on user request"):
            self._is_interrupted = True
            self._stop_jobs()
        elif unknown_target:
            self._suggest_target(unknown_target[1])
            return False
        if event in ("job_info", "group_info", "shellcmd"):
            return self._lists_jobs
        if not self._is_running:
            is_news = record.levelno >= logging.WARNING or text.startswith(("Nothing to be done", "Creating conda"))
            return is_news if self.expects_hooks else not text.startswith(_ROUTINE)
        is_explained_later = self._is_interrupted or event == "job_error" or _FAILURE_REPORT.match(text)
        return record.levelno >= logging.WARNING and not is_explained_later

    def start(self) -> None:
        self._is_running = True
        if not self._is_attached:
            return
        os.environ[QUIET_VARIABLE] = "1"
        _say(f"Running {self._total:,} jobs of {self._run().plan.study.file.name}")
        if sys.stderr.isatty() or BAR_VARIABLE in os.environ:
            self._bar = tqdm(total=self._total, unit="job", smoothing=0, dynamic_ncols=True)

    def finish(self) -> None:
        """Print how the run ended, and exit if a method or a metric failed in every replicate."""
        self._close_bar()
        has_errors = self._say_last_words()
        if has_errors:
            sys.exit(1)

    def fail(self) -> None:
        """Print why the run failed, and exit. Otherwise Snakemake would print its own lines below the cause."""
        self._close_bar()
        run, how_to_continue = self._run(), "Finished jobs are kept: the same command continues from them."
        if self._is_interrupted:
            _say(*run.new_notes(), f"Interrupted. {how_to_continue}")
            sys.exit(130)
        if list(self._failed) == ["verdict"]:  # All the results were written.
            self.finish()
        _say(*run.new_notes())
        _say(f"The study did not finish, so files in {run.store.results} may be out of date. {how_to_continue}")
        jobs_by_cause: dict[str, list[str]] = {}
        for job, cause in self._failed.items():
            jobs_by_cause.setdefault(cause, []).append(job)
        for cause, (job, *others) in list(jobs_by_cause.items())[-_CAUSES_SHOWN:]:
            title = run.plan.jobs[job].title + (f", and {len(others)} more" if others else "")
            _say(f"Failed: {title} (log: {run.store.log(job)})", cause)
        sys.exit(1)

    def close(self) -> None:
        """Print whatever no hook has printed."""
        if not self._is_running and self._run().has_stale_jobs:
            self._say_last_words()
        _say(*self._run().new_notes())

    def _say_last_words(self) -> bool:
        """Print the run's messages and errors, and tell whether there were errors."""
        with without_traceback():
            messages, errors = self._run().last_words()
        _say(*messages, *(f"error: {error}" for error in errors))
        return bool(errors)

    def _suggest_target(self, target: str) -> None:
        is_file = "/" in target
        known = [name for name in self._targets if ("/" in name) == is_file]
        _say(f"error: the study has no {'output' if is_file else 'scenario'} {target!r}; {suggest(target, known)}")

    def _advance(self, done: int, total: int) -> None:
        if self._bar is not None:
            self._bar.update(done - self._bar.n)
        elif self._is_running and 4 * done // total > self._quarters:
            self._quarters = 4 * done // total
            _say(f"{done:,} of {total:,} jobs done")

    def _note_failure(self, logs: list[Path], executor_message: str | None) -> None:
        """Keep the cause of a job's failure: our last error in its log, or else the end of that log."""
        job = logs[0].name.rpartition(".log")[0] if logs else ""
        if job in self._run().plan.jobs:
            log = self._run().store.log(job)
            lines = log.read_text(encoding="utf-8", errors="replace").splitlines() if log.exists() else []
            errors = [at for at, line in enumerate(lines) if line.startswith("error: ")]
            if not errors and not any(line.startswith("Traceback") for line in lines):
                lines = [*lines[-3:], executor_message or "error: the job was stopped from outside"]
            self._failed[job] = "\n".join(lines[errors[-1] :] if errors else lines[-_LINES_SHOWN:])

    def _close_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _say(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr, flush=True)
