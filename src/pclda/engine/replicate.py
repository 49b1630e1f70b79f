"""Fit and measure the methods of one replicate, and record those that fail."""

import errno
import math
from typing import Any

from pclda.engine.methods import BUILT_IN
from pclda.engine.trial import NotApplicable, Trial
from pclda.errors import FitError


def evaluate(trial: Trial, name: str, method: dict[str, Any]) -> dict[str, float]:
    """The metrics of one method: `{base, params}` or `{estimator, params}`."""
    if "base" in method:
        fit = BUILT_IN[method["base"]].fit(trial, name, **method["params"])
    else:
        from pclda.engine.plugins import fit_plugin  # only its jobs pay for the import

        fit = fit_plugin(trial, name, **method)
    metrics = trial.measure(fit) | {"labelled_rows": fit.labelled_rows}
    if fit.rank is not None:
        metrics["rank"] = fit.rank
    if broken := [metric for metric, value in metrics.items() if not math.isfinite(value)]:
        raise FitError(f"{broken[0]} is not finite")
    return metrics


def outcome(trial: Trial, name: str, method: dict[str, Any]) -> dict[str, Any]:
    """The metrics, or why there are none. Trouble with the machine is no result, and ends the job."""
    try:
        return evaluate(trial, name, method)
    except NotApplicable as reason:
        return {"not_applicable": str(reason)}
    except (Exception, SystemExit) as error:
        if exhausted := _exhaustion(error):
            raise exhausted from None
        return {"failure": " ".join(f"{type(error).__name__}: {error}".split())[:500]}


def _exhaustion(error: BaseException | None) -> BaseException | None:
    """A lack of memory or disk, also where a library has wrapped it in an error of its own."""
    seen = set()
    while error is not None and id(error) not in seen:
        full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.ENOMEM, errno.EFBIG)
        if full or isinstance(error, MemoryError):
            return error
        if type(error).__name__ in ("TerminatedWorkerError", "BrokenProcessPool"):
            return MemoryError(str(error))  # how a pool reports a worker that the system killed
        seen.add(id(error))
        error = error.__cause__ or error.__context__
    return None
