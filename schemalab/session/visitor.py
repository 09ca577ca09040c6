"""One person's work, whichever of their tabs are open: saved drafts, runs, and the requests and batches under way."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from schemalab.client.batch import Background
from schemalab.client.job import Job
from schemalab.client.secrets import Keyring
from schemalab.conversation.exchange import Exchange
from schemalab.errors import SchemaLabError
from schemalab.history.recorder import Recorder
from schemalab.history.store import Store
from schemalab.session import old_comparisons
from schemalab.session.backlog import Backlog
from schemalab.session.mcp.links import Links
from schemalab.session.remarks import Remark
from schemalab.session.runs import Run, load_run
from schemalab.session.saving.saved import SavedDrafts
from schemalab.session.scrubbing import Scrubber

_RUNS_AT_HAND = 8
_SECONDS_TO_STOP = 10


@dataclass
class Flight:
    """A request under way. `land` is called once it has ended, and may start the next."""

    job: Job
    land: Callable[["Flight"], None]
    is_stopped: bool = False


class Visitor:
    """A scope is one place that sends, such as a page or a lesson; each has at most one request in flight."""

    def __init__(self, store: Store, trouble: str = "") -> None:
        old_comparisons.correct_listed_verdicts(store)
        self.store = store
        self.keyring = Keyring()
        self.drafts = SavedDrafts(store, self.keyring)
        self.backlog = Backlog()
        self.scrubber = Scrubber(store, self.keyring)
        self.lock = self.drafts.lock  # one for both, so that a tab never sees a reply that has half landed
        self.flights: dict[str, Flight] = {}
        self.mcp = Links()
        self.batches: dict[str, Background[Any]] = {}  # the latest of each kind, running or ended
        self.remarks: dict[str, Remark] = {}  # by scope
        self._lasting_trouble = trouble
        self._history_trouble = ""
        self._runs: OrderedDict[str, Run] = OrderedDict()

    @property
    def is_busy(self) -> bool:
        return bool(self.flights or self.mcp.under_way()) or not all(
            batch.done for batch in list(self.batches.values())
        )

    @property
    def trouble(self) -> str:
        """What is wrong with the store, or ""."""
        unwritten = self.drafts.unwritten or self.backlog.trouble
        return self._lasting_trouble or unwritten or self._history_trouble or self.drafts.unreadable

    def launch(self, scope: str, flight: Flight) -> None:
        """It lands from a thread of its own, so no page has to be open."""

        def await_end() -> None:
            flight.job.wait()
            self.settle()

        self.flights[scope] = flight
        threading.Thread(target=await_end, name="schemalab-landing", daemon=True).start()

    def settle(self) -> None:
        """Land the requests that have ended."""
        with self.lock:
            for scope, flight in list(self.flights.items()):
                if flight.job.done:
                    del self.flights[scope]
                    flight.land(flight)

    def stop(self, scope: str) -> None:
        with self.lock:
            if flight := self.flights.get(scope):
                flight.is_stopped = True
                flight.job.stop()

    def stop_everything(self) -> None:
        """Before the process ends. Returns once what had arrived is in History and in its draft."""
        with self.lock:
            flights, batches = dict(self.flights), list(self.batches.values())
            for scope in flights:
                self.stop(scope)
            for batch in batches:
                batch.stop()
        for flight in flights.values():
            flight.job.result()
        self.settle()
        for batch in batches:
            batch.wait(_SECONDS_TO_STOP)

    def start_batch(self, name: str, start: Callable[[], Background[Any]]) -> bool:
        """False while the last one of that name runs, so that a double click or a second tab spends once."""
        with self.lock:
            if name in self.batches and not self.batches[name].done:
                return False
            self.batches[name] = start()
            return True

    def record(self, recorder: Recorder, exchange: Exchange) -> None:
        def write() -> None:
            if self.store.get(exchange.id) is None:  # a workspace may bring a run that is here already
                recorder.record(exchange)

        self._history_trouble = ""
        self.backlog.write(exchange.id, write)

    def keep_note(self, name: str, value: bytes) -> None:
        self.backlog.write(name, lambda: self.store.keep_note(name, value))

    def review(self, run_id: str) -> Run | None:
        with self.lock:
            try:
                run = self._runs.get(run_id) or (load_run(self.store, run_id) if run_id else None)
            except SchemaLabError as error:
                self._history_trouble = str(error)
                return None
            if run:
                self.keep_at_hand(run)
            return run

    def keep_at_hand(self, run: Run) -> None:
        self._runs[run.exchange.id] = run
        self._runs.move_to_end(run.exchange.id)
        if len(self._runs) > _RUNS_AT_HAND:
            self._runs.popitem(last=False)

    def delete_runs(self, run_id: str | None) -> None:
        """One run, or with None all of them."""
        with self.lock:
            self._runs.clear()
            self.backlog.forget(run_id)
            self.store.delete(run_id)
