"""The thread on which all MCP sessions live, whether or not the caller has an event loop running."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

Value = TypeVar("Value")

THREAD = "schemalab-mcp"

_lock = threading.Lock()
_loop: asyncio.AbstractEventLoop | None = None


def start(work: Coroutine[Any, Any, Value]) -> Future[Value]:
    """Cancelling the future stops the work."""
    global _loop
    with _lock:
        if _loop is None:
            # Jupyter and Tornado choose a loop on Windows that cannot start a process.
            _loop = getattr(asyncio, "ProactorEventLoop", asyncio.SelectorEventLoop)()
            threading.Thread(target=_loop.run_forever, name=THREAD, daemon=True).start()
    return asyncio.run_coroutine_threadsafe(work, _loop)


def result_of(future: Future[Value]) -> Value:
    """Wait for it. An interrupt stops the work."""
    try:
        return future.result()
    finally:
        future.cancel()
