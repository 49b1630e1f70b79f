"""This process does the slow imports once, and then runs each command of the tests in a fork of itself.

A fork starts as clean as a new process: it has no user's module, and nothing that an earlier command left. Each line of
the standard input is a request in JSON, and each answer is an exit status. The one argument says whether `pclda run`
gets "snakemake" itself or its "stand-in".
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
from pclda import cli
from pclda.pipeline import worker
from pclda.pipeline.startup import quick_imports


def import_what_jobs_need():
    for module in pkgutil.walk_packages(pclda.__path__, "pclda."):
        import_module(module.name)
    from matplotlib.figure import Figure

    # The first figure of a process also loads the fonts and builds the parser for mathematics.
    figure = Figure()
    figure.subplots().set_title("$p$")
    for kind in ("png", "pdf"):
        figure.savefig(io.BytesIO(), format=kind)


def run_command(arguments, folder, environment):
    """Run a command line that begins with "pclda" or with "job.py"."""
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.path[:0] = filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
    sys.argv = arguments
    if arguments[0] == "job.py":
        worker.main(arguments[1:])
    else:
        cli.main()


if __name__ == "__main__":
    del sys.path[0]  # A user's code cannot import from this folder.
    with quick_imports():
        if sys.argv[1] == "snakemake":
            for name in ("snakemake.cli", "snakemake.workflow", "pclda.pipeline.snakemake_glue"):
                import_module(name)
        else:
            import_what_jobs_need()
            sys.modules["snakemake.cli"] = snakemake_stand_in
    for line in sys.stdin:
        request = json.loads(line)
        log = request.pop("log")
        print(snakemake_stand_in.in_a_fork(partial(run_command, **request), log), flush=True)
