"""Many requests under one budget and one Stop: what Compare, the probe and shrinking share."""

import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from email.utils import parsedate_to_datetime
from typing import Generic, TypeVar

from schemalab import limits
from schemalab.client.job import Client, Job
from schemalab.conversation.exchange import Exchange
from schemalab.conversation.request import Request
from schemalab.errors import SchemaLabError
from schemalab.text.plural import count

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_LONGEST_PAUSE = 60.0


class Halted(SchemaLabError):
    """The batch was stopped, or a budget is spent. Callers catch it and keep what finished."""


def check_budget(requests: int) -> None:
    if requests > limits.BATCH_REQUESTS:
        raise SchemaLabError(f"That is {requests} requests; the limit for one batch is {limits.BATCH_REQUESTS}.")


class Batch:
    """After a 429 it waits, then goes on one request at a time. It never sends one again by itself."""

    def __init__(self, budget: int, concurrency: int = limits.BATCH_CONCURRENCY) -> None:
        check_budget(budget)
        self.budget = budget
        self.concurrency = max(1, concurrency)
        self.sent = 0
        self.finished = 0
        self.rate_limits = 0
        self.halt_reason = ""
        self._jobs: set[Job] = set()
        self._width = self.concurrency
        self._resume_at = 0.0
        self._limits_in_a_row = 0
        self._changed = threading.Condition()

    def send(self, client: Client, request: Request) -> Exchange:
        """Blocks until the exchange ends. Raises Halted instead of sending, or if Stop cuts this one short."""
        with self._changed:
            self._await_turn()
            try:
                job = client.start(request)
            except SchemaLabError as error:
                self.halt_reason = str(error)
                raise Halted(self.halt_reason) from None
            self.sent += 1
            self._jobs.add(job)
        exchange = job.result()
        with self._changed:
            self._jobs.discard(job)
            self._changed.notify_all()
            if exchange.ending == "stopped":
                raise Halted(self.halt_reason)
            self.finished += 1
            self._adjust_pace(exchange)
        return exchange

    def map(self, work: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
        """Run `work`, which sends through this batch, on several items at once. Halted items are left out."""

        def attempt(item: Item) -> list[Outcome]:
            try:
                return [work(item)]
            except Halted:
                return []

        with ThreadPoolExecutor(self.concurrency, "schemalab-batch") as pool:
            try:
                return [outcome for outcomes in pool.map(attempt, items) for outcome in outcomes]
            except BaseException:
                self.stop()
                raise

    def stop(self) -> None:
        with self._changed:
            self.halt_reason = self.halt_reason or "Stopped."
            for job in self._jobs:
                job.stop()
            self._changed.notify_all()

    def _await_turn(self) -> None:
        while True:
            if not self.halt_reason and self.sent >= self.budget:
                self.halt_reason = f"The budget of {count(self.budget, 'request')} is spent."
            if self.halt_reason:
                raise Halted(self.halt_reason)
            pause = self._resume_at - time.monotonic()
            if pause <= 0 and len(self._jobs) < self._width:
                return
            self._changed.wait(pause if pause > 0 else None)

    def _adjust_pace(self, exchange: Exchange) -> None:
        if exchange.status != 429:
            self._limits_in_a_row = 0
            self._width = min(self._width + 1, self.concurrency)
            return
        self.rate_limits += 1
        self._limits_in_a_row += 1
        asked = retry_after(exchange)
        pause = 0.5 * 2 ** min(self._limits_in_a_row - 1, 4) if asked is None else asked
        self._width = 1
        self._resume_at = max(self._resume_at, time.monotonic() + min(pause, _LONGEST_PAUSE))


def retry_after(exchange: Exchange) -> float | None:
    """How many seconds the server asked us to wait."""
    for name, scale in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        value = exchange.response_header(name) or ""
        try:
            if (seconds := float(value) * scale) > 0:
                return seconds
        except ValueError:
            continue
    try:
        return max(0.0, parsedate_to_datetime(exchange.response_header("retry-after") or "").timestamp() - time.time())
    except ValueError:
        return None


class Background(Generic[Outcome]):
    """Runs a batch's work on its own thread, for a page to watch."""

    def __init__(self, batch: Batch, work: Callable[[], Outcome]) -> None:
        self.batch = batch
        self.outcome: Outcome | None = None
        self.error = ""
        self._ended = threading.Event()
        threading.Thread(target=self._run, args=(work,), name="schemalab-background", daemon=True).start()

    def _run(self, work: Callable[[], Outcome]) -> None:
        try:
            self.outcome = work()
        except SchemaLabError as error:
            self.error = str(error)
        finally:
            self._ended.set()

    @property
    def done(self) -> bool:
        return self._ended.is_set()

    def wait(self, timeout: float | None = None) -> bool:
        return self._ended.wait(timeout)

    def stop(self) -> None:
        self.batch.stop()
