"""`pclda.run` runs the command `pclda run` from a script or a notebook."""

import codecs
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pclda.config.file import ConfigFile
from pclda.config.portable import store_config
from pclda.errors import InputError
from pclda.pipeline.startup import BAR_VARIABLE
from pclda.results.loading import ScenarioResults, read_results

#: This program runs the same copy of pclda that the caller imported, even if that copy is not installed.
_COMMAND = "import sys; sys.path.insert(0, sys.argv.pop(1)); from pclda.cli import main; sys.path.pop(0); main()"


def run(
    config: str | os.PathLike[str] | Mapping[str, Any],
    scenarios: str | Iterable[str] | None = None,
    cores: int | None = None,
    output: str | os.PathLike[str] | None = None,
) -> dict[str, ScenarioResults]:
    """Run a study, as the command `pclda run` does, and return its results.

    The work is done in other processes, so the caller's random numbers, Matplotlib settings and working folder stay
    as they are. Only what is out of date is recomputed.

    Parameters
    ----------
    config : str, path or dict
        A YAML file, or a dict with the same keys. The paths in a dict start from the working folder.
    scenarios : list of str, optional
        Run only these.
    cores : int, optional
        How many jobs run at once. By default, as many as there are cores.
    output : str or path, optional
        The folder for the results, in place of the config's `output`. For a dict that has none, it is "study".

    Returns
    -------
    dict
        What `load_results` returns, without any scenario that is out of date. In a notebook, a scenario's results show
        as their table and figure.

    Raises
    ------
    ValueError
        If the study is refused before any job starts. The message has the place and the cause.
    RuntimeError
        If a job fails, or a method does in every replicate. The message has the cause.

    Examples
    --------
    >>> import pclda
    >>> sweep = {"model": {"n": 100, "p": [300, 1000], "K": 5, "eta": 8}, "methods": ["PCLDA", "Bayes"]}
    >>> results = pclda.run({"scenarios": {"sweep": sweep}}, output="my_study")  # doctest: +SKIP
    >>> results["sweep"].summary  # doctest: +SKIP
    """
    path = store_config(config) if isinstance(config, Mapping) else Path(config).expanduser()
    words = [scenarios] if isinstance(scenarios, str) else list(scenarios or [])
    for name in words:
        if not re.fullmatch(r"\w[\w-]*", name):
            raise InputError(f"{name!r} is not the name of a scenario")
    if cores is not None and cores < 1:
        raise InputError(f"cores must be 1 or more, not {cores}")
    words += [f"--configfile={path}", *([f"--cores={int(cores)}"] if cores else [])]
    words += ["--config", f"output={os.fspath(output)}"] if output else []
    code, printed = _run_and_echo([sys.executable, "-P", "-c", _COMMAND, str(Path(__file__).parents[2]), "run", *words])
    if code:
        raise _error_from(printed)
    results, leftovers = read_results(output or ConfigFile(path).data.get("output") or path.stem)
    return {name: found for name, found in results.items() if name not in leftovers}


def _error_from(printed: str) -> Exception:
    """Return the exception for a failed command that printed this text."""
    cause = re.search(r"^(Failed|error): .*", printed, re.MULTILINE | re.DOTALL)
    if not cause:
        return RuntimeError(printed[-2000:].strip())
    has_started = re.search(r"^Running [\d,]+ jobs", printed, re.MULTILINE)
    message = cause[0].strip().removeprefix("error: ")
    return RuntimeError(message) if has_started else InputError(message)


def _run_and_echo(command: list[str]) -> tuple[int, str]:
    """Run a command, and show its output as it comes. Return its exit code and that output."""
    environment = os.environ | {"PYTHONIOENCODING": "utf-8"}
    environment.pop("MPLBACKEND", None)  # A notebook's backend would import IPython in every job.
    if "ipykernel" in sys.modules or sys.stdout.isatty():
        environment[BAR_VARIABLE] = "1"
    decoder, pieces = codecs.getincrementaldecoder("utf-8")("replace"), []
    streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=environment, **streams) as process:
        assert process.stdout is not None
        try:
            while chunk := os.read(process.stdout.fileno(), 4096):
                pieces.append(decoder.decode(chunk))
                print(pieces[-1], end="", flush=True)
        except KeyboardInterrupt:
            # A terminal and Jupyter interrupt the command too. For other callers, we must pass the interrupt on.
            try:
                process.communicate(timeout=1)
            except subprocess.TimeoutExpired:
                process.send_signal(signal.SIGINT)
                process.communicate()
            raise
    return process.returncode, "".join(pieces)
