"""Importing what a command needs, which is most of the time of a short one."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def loading() -> Iterator[None]:
    """Modules stay until the process ends, so the garbage collector need not search them: not now, nor at the exit."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
