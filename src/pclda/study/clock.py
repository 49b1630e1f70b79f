"""This module measures CPU time, which does not depend on what else the machine is doing."""

import resource
import sys
import time
from contextlib import suppress


def cpu_seconds() -> float:
    """Return the CPU time so far of this process, of the programs that it ran, and of its workers for `n_jobs`."""
    working = _seconds_of_workers()  # This comes first, since it also collects the workers that have ended.
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + ended.ru_utime + ended.ru_stime + working


def _seconds_of_workers() -> float:
    seconds = 0.0
    for worker in sys.modules["multiprocessing"].active_children() if "multiprocessing" in sys.modules else []:
        import psutil  # It is slow to import, and seldom needed.

        with suppress(psutil.NoSuchProcess):
            seconds += sum(psutil.Process(worker.pid).cpu_times()[:4])
    return seconds
