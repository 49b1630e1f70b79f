"""A process that has done the slow imports once, and runs each `pclda` command of the tests in a fork of itself.

A fork starts as clean as a new process: it has no user's module, and nothing that an earlier command left. Each line of
the standard input is a request in JSON, and each answer is an exit status.
"""

import io
import json
import os
import pkgutil
import sys
from functools import partial
from importlib import import_module

import snakemake_stand_in

import pclda
from pclda.cli import main
from pclda.pipeline.startup import quick_imports


def warm_up():
    for module in pkgutil.walk_packages(pclda.__path__, "pclda."):
        import_module(module.name)
    from matplotlib.figure import Figure

    # The first figure of a process also loads the fonts and builds the parser for mathematics.
    figure = Figure()
    figure.subplots().set_title("$p$")
    for kind in ("png", "pdf"):
        figure.savefig(io.BytesIO(), format=kind)


def run_command(arguments, folder, environment):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.path[:0] = filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
    sys.argv = ["pclda", *arguments]
    main()


if __name__ == "__main__":
    del sys.path[0]  # A user's code cannot import from this folder.
    with quick_imports():
        warm_up()
    sys.modules["snakemake.cli"] = snakemake_stand_in
    for line in sys.stdin:
        request = json.loads(line)
        log = request.pop("log")
        print(snakemake_stand_in.in_a_fork(partial(run_command, **request), log), flush=True)
