"""A limit on the processor time of one job, such as a fix or a verdict, whose cost cannot be counted beforehand.

It is for a machine that visitors share. On one's own, a result must not depend on how fast the machine is, so only the
validator's separate process is timed, and generously: a pattern could keep it busy for ever.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from schemalab import limits
from schemalab.errors import SchemaLabError

_deadline: ContextVar[float | None] = ContextVar("deadline", default=None)


class TooCostlyError(SchemaLabError):
    """The job was given up. Nothing is known about the schema or the value."""

    def __init__(self) -> None:
        super().__init__(
            f"This takes more than the limit of {limits.WORK_SECONDS:g} seconds or "
            f"{limits.describe_size(limits.WORK_BYTES)} of memory. Try a part of the schema, or simpler patterns."
        )


def _now() -> float:
    return time.thread_time() if limits.IS_SHARED else 0.0


@contextmanager
def limited() -> Iterator[None]:
    """Also a decorator. A job inside another shares its time. Waiting, for a server or for a core, is not counted."""
    if _deadline.get() is not None:
        yield
        return
    token = _deadline.set(_now() + limits.WORK_SECONDS)
    try:
        yield
    finally:
        _deadline.reset(token)


def check() -> None:
    """Raises TooCostlyError once the time is spent. Walking a schema and validating call it, so few others need to."""
    if (deadline := _deadline.get()) is not None and _now() > deadline:
        raise TooCostlyError


def left() -> float:
    deadline = _deadline.get()
    return limits.WORK_SECONDS if deadline is None else deadline - _now()


def charge(seconds: float) -> None:
    """Count time that another process spent on this job."""
    if (deadline := _deadline.get()) is not None:
        _deadline.set(deadline - seconds)
