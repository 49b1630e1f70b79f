"""Find out which arguments a class or a function takes, without importing a user's code into this process.

Jobs are forked from the process that plans them, and each job must see its own imports to know what it depends on.
"""

import inspect
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache
from io import StringIO

from pclda.study.plugins.loading import Reference


@dataclass(frozen=True)
class Arguments:
    names: tuple[str, ...] = ()
    #: The arguments that are annotated with `int`.
    whole: tuple[str, ...] = ()
    takes_any: bool = True


@cache
def arguments_of(code: Reference) -> Arguments:
    """Return the arguments. Code that cannot be imported is taken to accept any, and the trial run reports it."""
    if code.is_built_in:
        return _inspect(code)
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    try:
        with ProcessPoolExecutor(1, context) as child:
            return child.submit(_inspect, code).result()
    except (Exception, SystemExit):
        return Arguments()


def _inspect(code: Reference) -> Arguments:
    with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
        parameters = inspect.signature(code.load()).parameters.values()
    named = [one for one in parameters if one.kind not in (one.VAR_KEYWORD, one.VAR_POSITIONAL)]
    return Arguments(
        names=tuple(one.name for one in named),
        whole=tuple(one.name for one in named if one.annotation in (int, "int", int | None, "int | None")),
        takes_any=any(one.kind is one.VAR_KEYWORD for one in parameters),
    )
