"""A quicker start for the many short processes of a study."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def quick_imports() -> Iterator[None]:
    """Imports make many objects and no garbage. Hiding them from the collector saves a fifth of start-up or more."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
