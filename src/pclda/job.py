"""Starts a job of the workflow: `python -m pclda.job MODULE ARGUMENT...` calls that module's `main`."""

import gc
import sys
from importlib import import_module

from pclda.errors import without_traceback

if __name__ == "__main__":
    with without_traceback():
        # Imports make many objects and no garbage. Hiding them from the collector saves a fifth of start-up.
        gc.disable()
        module = import_module(f"pclda.{sys.argv[1]}")
        gc.freeze()
        gc.enable()
        module.main(*sys.argv[2:])
        gc.freeze()
