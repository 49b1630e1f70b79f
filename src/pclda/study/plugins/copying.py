"""A user's objects are copied before they are used, so that one fit cannot change what another gets."""

from contextlib import suppress
from copy import deepcopy
from typing import Any


def copy_if_possible(value: Any) -> Any:
    """Return a deep copy, or the value itself if it holds something that cannot be copied, such as an open file."""
    with suppress(TypeError, ValueError, RuntimeError):
        return deepcopy(value)
    return value
