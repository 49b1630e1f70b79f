"""Runs one job: `python launch.py ORDER`.

It loads the pclda that it is a part of, whichever copy is installed, and also in a conda environment that has none.
"""

import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    spec = importlib.util.spec_from_file_location("pclda", Path(__file__).parents[1] / "__init__.py")
    assert spec is not None
    assert spec.loader is not None
    sys.modules["pclda"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["pclda"])
    importlib.import_module("pclda.pipeline.job").main(sys.argv[1])
