"""Draws into the running cell while something is in flight. Outside Jupyter it only waits."""

import sys
from collections.abc import Callable
from typing import Any, Protocol

Paint = Callable[[str], object]

_FRAME_SECONDS = 0.1


class InFlight(Protocol):
    def wait(self, timeout: float | None = None) -> bool: ...

    def stop(self) -> None: ...


def in_jupyter() -> bool:
    ipython: Any = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def cell_output() -> Paint | None:
    """Adds an output to the cell, and gives the means to replace its HTML."""
    if not in_jupyter():
        return None
    handle = sys.modules["IPython"].display.display({"text/html": ""}, raw=True, display_id=True)
    return lambda html: handle.update({"text/html": html}, raw=True)


def follow(source: InFlight, view: Callable[[], str], paint: Paint | None) -> None:
    """Wait for the end. An interrupt stops the source and is raised again, with the last frame left in view."""
    try:
        while not source.wait(_FRAME_SECONDS):
            if paint:
                paint(view())
    except BaseException:
        source.stop()
        source.wait()
        raise
