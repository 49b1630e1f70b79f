"""The two kinds of error that are the user's to mend, and how they are worded."""

import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """A config, table or command is wrong. The message names the file, the place and the cause."""


class FitError(ValueError):
    """A method cannot be fitted to these data."""


def suggest(word: str, known: Iterable[str]) -> str:
    """The nearest known word as a question, or else a list of them."""
    by_lower_case = {name.lower(): name for name in known if name}
    if "," in word and all(part.strip().lower() in by_lower_case for part in word.split(",")):
        return f"for several, write a list in brackets: [{word}]"
    if nearest := get_close_matches(word.lower(), by_lower_case, n=1):
        return f"did you mean {by_lower_case[nearest[0]]!r}?"
    return f"choose from {abridge(by_lower_case.values(), 20)}"


def abridge(names: Iterable[str], most: int = 5) -> str:
    """A list for a message, cut short if it is long."""
    listed = list(names)
    return ", ".join(listed[:most]) + (f" and {len(listed) - most:,} more" if len(listed) > most else "")


@contextmanager
def without_traceback() -> Iterator[None]:
    """End a command with a one-line message when its input or its machine is at fault."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as stderr does, in a locale that lacks a character
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
    except MemoryError as error:
        sys.exit(f"error: out of memory. {error}")
    except KeyboardInterrupt:
        sys.exit(130)
