"""SciPy's LAPACK routines, without the rest of `scipy.linalg`."""

import importlib.util
import sys
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any


@cache
def lapack() -> Any:
    """The routines of `scipy.linalg.lapack`.

    Importing that takes 160 ms, a third of a small job, and loading the compiled module behind it takes 18 ms.
    """
    import scipy

    spec = PathFinder.find_spec("_flapack", [str(Path(scipy.__file__).with_name("linalg"))])
    if spec is None or "scipy.linalg" in sys.modules:
        return importlib.import_module("scipy.linalg.lapack")
    return importlib.util.module_from_spec(spec)
