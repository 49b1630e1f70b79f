"""Starts a job of the workflow: `python -m pclda.job MODULE ARGUMENT...` calls that module's `main`."""

import gc
import sys

from pclda.errors import without_traceback
from pclda.startup import import_quickly

if __name__ == "__main__":
    with without_traceback():
        import_quickly(f"pclda.{sys.argv[1]}").main(*sys.argv[2:])
        gc.freeze()
