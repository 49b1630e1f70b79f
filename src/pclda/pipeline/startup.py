"""A study starts many short processes. This module has their environment variables, and makes their imports quick."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

#: These must be set before NumPy is imported. The number of threads can change the last digit of a result.
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OPENBLAS", "OMP", "MKL", "GOTO", "NUMEXPR")}
ONE_THREAD["VECLIB_MAXIMUM_THREADS"] = "1"  # for Apple's BLAS
#: A run sets these for workflow/scripts/job.py, which explains them.
RUN_VARIABLE, QUIET_VARIABLE = "PCLDA_RUN", "PCLDA_QUIET"
#: This variable asks for a progress bar where the output is not a terminal.
BAR_VARIABLE = "PCLDA_BAR"
#: This key of `--config`, or of a module's `config`, names the study's file.
CONFIG_KEY = "config_file"


def keep_freed_memory() -> None:
    """Let child processes reuse freed memory. Otherwise glibc returns it to the system after each replicate."""
    os.environ.setdefault("MALLOC_TOP_PAD_", str(2**26))


@contextmanager
def quick_imports() -> Iterator[None]:
    """Hide new objects from the garbage collector. Imports make no garbage, and this saves a fifth of their time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
