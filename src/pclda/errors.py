"""This module has the errors that a user can fix, and helps to word their messages."""

import errno
import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """A config, table or command is wrong. The message names the file, the place and the cause."""


class FitError(ValueError):
    """A method cannot be fitted to these data."""


class WrongKey(ValueError):
    """A method, model or other part refuses the value of a key. The config's reader adds the file and the line."""

    def __init__(self, key: str, cause: str) -> None:
        super().__init__(cause)
        self.key = key


def one_line(error: BaseException) -> str:
    """Return an exception or a warning as one line of text, for a result file."""
    return " ".join(f"{type(error).__name__}: {error}".split())[:500]


def exhaustion(error: BaseException | None) -> BaseException | None:
    """Return the lack of memory or disk space that caused an error, or None. A library may have wrapped that cause."""
    seen = set()
    while error is not None and id(error) not in seen:
        is_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.ENOMEM, errno.EFBIG)
        if is_full or isinstance(error, MemoryError):
            return error
        if type(error).__name__ in ("TerminatedWorkerError", "BrokenProcessPool"):
            return MemoryError(str(error))  # A pool reports in this way that the system killed a worker.
        if type(error).__name__ == "CalledProcessError" and getattr(error, "returncode", 0) in (-9, 137):
            return MemoryError(str(error))
        seen.add(id(error))
        error = error.__cause__ or error.__context__
    return None


def reason_for(error: BaseException) -> str:
    """Return the text to record for a failed fit.

    Wrong input, and a lack of memory or disk space, say nothing about the method. They are raised again.
    """
    fatal = error if isinstance(error, InputError) else exhaustion(error)
    if fatal:
        raise fatal from None
    return one_line(error)


def suggest(word: str, known: Iterable[str]) -> str:
    """Return "did you mean ...?" with the nearest known word. If none is near, list the known words."""
    by_lower_case = {name.lower(): name for name in known if name}
    if "," in word and all(part.strip().lower() in by_lower_case for part in word.split(",")):
        return f"for several, write a list in brackets: [{word}]"
    nearest = get_close_matches(word.lower(), by_lower_case, n=1)
    if nearest:
        return f"did you mean {by_lower_case[nearest[0]]!r}?"
    return f"choose from {abridge(by_lower_case.values(), 20)}"


def abridge(names: Iterable[str], most: int = 5) -> str:
    """Return a list of names for a message, such as "a, b and 7 more"."""
    listed = list(names)
    return ", ".join(listed[:most]) + (f" and {len(listed) - most:,} more" if len(listed) > most else "")


@contextmanager
def without_traceback() -> Iterator[None]:
    """End a command with a one-line message when its input or its machine is at fault."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # The locale may lack a character of the message.
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
    except MemoryError as error:
        sys.exit(f"error: out of memory. {error}")
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)
