"""One browser tab's work: its drafts, its requests in flight, and keeping both in the store."""

import threading
from collections import OrderedDict, deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from schemalab import providers, wire
from schemalab.client.batch import Background
from schemalab.client.connection import SANDBOX
from schemalab.client.job import Client, Job
from schemalab.conversation.composed import Composed
from schemalab.conversation.exchange import Exchange
from schemalab.conversation.turns import Conversation
from schemalab.errors import SchemaLabError
from schemalab.history.review import Review
from schemalab.history.store import Store
from schemalab.session import draft_upgrades, examples, stepper, workspace_file
from schemalab.session.access import Access
from schemalab.session.catalogue import Catalogue
from schemalab.session.compose import compose_output, compose_tools
from schemalab.session.drafts import OutputDraft, ServerDraft, Snapshot, ToolsDraft, Workspace
from schemalab.session.runs import Run, load_run, recorder_for

_REVIEWS_AT_HAND = 4
_UNDO_DEPTH = 10

Draft = OutputDraft | ToolsDraft


@dataclass(frozen=True)
class Prepared:
    """The next request of a draft, exactly as it would be sent."""

    composed: Composed
    target: providers.Target
    encoded: wire.Encoded

    @property
    def left_behind(self) -> tuple[str, ...]:
        return self.composed.left_behind + self.encoded.left_behind


@dataclass(frozen=True)
class Flight:
    job: Job
    draft: Draft
    prepared: Prepared
    snapshot: Snapshot
    origin: str
    rounds_run: int  # by "run to the end"; 0 for a single round


class Session:
    """A scope is one place that sends, such as a page or a lesson; each has at most one request in flight."""

    def __init__(self, store: Store, access: Access) -> None:
        self.store = store
        self.access = access
        self.catalogue = Catalogue(access, store)
        self.flights: dict[str, Flight] = {}
        self.batches: dict[str, Background[Any]] = {}  # the latest of each kind, running or ended
        self.remarks: dict[str, str] = {}  # by scope: why a request was not sent, or a run paused
        self.store_trouble = ""
        self.undo_stack: deque[tuple[str, Workspace]] = deque(maxlen=_UNDO_DEPTH)
        self._reviews: OrderedDict[str, Run] = OrderedDict()
        self._lock = threading.RLock()  # an interrupted rerun may still be running beside the next
        self._unreadable: set[str] = set()
        self.workspace = self._restore()
        self._saved = self._sections()
        self._hold_to_offer()

    def save(self) -> None:
        """Only changed sections are written, so that two tabs on two pages do not undo each other."""
        with self._lock:
            for name, data in self._sections().items():
                if data != self._saved[name] and name not in self._unreadable:
                    self._saved[name] = data
                    self.keep_note(f"draft {name}", data)

    def keep_note(self, name: str, data: bytes) -> None:
        try:
            self.store.keep_note(name, data)
        except SchemaLabError as error:
            self.store_trouble = str(error)

    def checkpoint(self, change: str) -> None:
        """Call before replacing what the user typed; `change` names it on the Undo button."""
        self.undo_stack.append((change, workspace_file.copy_of(self.workspace)))

    @property
    def last_change(self) -> str:
        return self.undo_stack[-1][0] if self.undo_stack else ""

    def undo(self) -> None:
        if self.undo_stack:
            self.workspace = self.undo_stack.pop()[1]

    def open_workspace(self, workspace: Workspace, change: str) -> str:
        """Returns what had to be changed to fit this app, if anything."""
        self.checkpoint(change)
        self.workspace = workspace
        return self._hold_to_offer()

    def prepare(self, draft: Draft, *, from_start: bool = False) -> Prepared:
        server = self.workspace.server
        if isinstance(draft, OutputDraft):
            composed = compose_output(draft, server)
        else:
            turns = stepper.opening_turns(draft) if from_start else stepper.next_turns(draft)
            composed = compose_tools(draft, server, turns)
        target = self.catalogue.target(server)
        return Prepared(composed, target, wire.encode(composed.task, target, self.catalogue.origin(server)))

    def send(self, scope: str, draft: Draft, *, from_start: bool = False, rounds_run: int = 0) -> None:
        with self._lock:
            if scope in self.flights:
                return
            self.remarks.pop(scope, None)
            try:
                if isinstance(draft, ToolsDraft) and not from_start and (lacking := stepper.why_not_ready(draft)):
                    raise SchemaLabError(lacking)
                prepared = self.prepare(draft, from_start=from_start)
                snapshot = self._snapshot(draft, prepared)
                client = self.client(scope.partition("/")[0], snapshot=snapshot)
                job = client.start(prepared.encoded.request)
            except SchemaLabError as error:
                self.remarks[scope] = f"Not sent. {error}"
                return
            self.flights[scope] = Flight(job, draft, prepared, snapshot, client.connection.origin, rounds_run)

    def settle(self) -> None:
        """Put the replies that have ended into their drafts."""
        with self._lock:
            for scope, flight in list(self.flights.items()):
                if flight.job.done:
                    del self.flights[scope]
                    self._land(scope, flight)

    def client(self, source: str, server: ServerDraft | None = None, snapshot: Snapshot | None = None) -> Client:
        """A client whose every exchange goes into history, under `source`."""
        recorder = recorder_for(self.store, source, snapshot, self.access.secrets())

        def record(exchange: Exchange) -> None:
            try:
                recorder.record(exchange)
            except SchemaLabError as error:
                self.store_trouble = str(error)

        client = self.access.client(server or self.workspace.server, interactive=server is None)
        return replace(client, record=record)

    def start_batch(self, name: str, start: Callable[[], Background[Any]]) -> bool:
        """False while the last one of that name runs, so that a double click spends once."""
        with self._lock:
            if name in self.batches and not self.batches[name].done:
                return False
            self.batches[name] = start()
            return True

    def close(self) -> None:
        """With nobody watching, batches stop spending. A single request is paid for, so it ends in history."""
        for batch in self.batches.values():
            batch.stop()

    def review(self, run_id: str) -> Run | None:
        with self._lock:
            try:
                review = self._reviews.get(run_id) or (load_run(self.store, run_id) if run_id else None)
            except SchemaLabError as error:
                self.store_trouble = str(error)
                return None
            if review:
                self._keep_at_hand(review)
            return review

    def delete_runs(self, run_id: str | None) -> None:
        """One run, or with None all of them."""
        with self._lock:
            self._reviews.clear()
            self.store.delete(run_id)

    def _land(self, scope: str, flight: Flight) -> None:
        review, draft = Run.of(Review.of_job(flight.job), flight.snapshot), flight.draft
        self._keep_at_hand(review)
        draft.last_run = review.exchange.id
        if not isinstance(draft, ToolsDraft):
            return
        stepper.take_reply(draft, review, flight.origin)
        if flight.rounds_run:
            if pause := stepper.why_pause(draft, review.verdict, flight.rounds_run):
                self.remarks[scope] = pause
            else:
                self.send(scope, draft, rounds_run=flight.rounds_run + 1)

    def _keep_at_hand(self, review: Run) -> None:
        self._reviews[review.exchange.id] = review
        self._reviews.move_to_end(review.exchange.id)
        if len(self._reviews) > _REVIEWS_AT_HAND:
            self._reviews.popitem(last=False)

    def _snapshot(self, draft: Draft, prepared: Prepared) -> Snapshot:
        server = msgspec.structs.replace(self.workspace.server, model=prepared.target.model)
        if isinstance(draft, OutputDraft):
            return Snapshot(server, output=workspace_file.copy_of(draft))
        sent = Conversation((prepared.composed.task.turns,))
        as_sent = msgspec.structs.replace(draft, conversation=sent, round=None, edits={}, messages={})
        return Snapshot(server, tools=workspace_file.copy_of(as_sent))

    def _sections(self) -> dict[str, bytes]:
        secrets = self.access.secrets()
        sections = msgspec.structs.asdict(self.workspace)
        return {name: workspace_file.encode_part(section, secrets) for name, section in sections.items()}

    def _restore(self) -> Workspace:
        sections: dict[str, Any] = msgspec.structs.asdict(examples.first_workspace())
        for name, fresh in sections.items():
            try:
                if data := self.store.note(f"draft {name}"):
                    stored = draft_upgrades.upgraded_section(name, msgspec.json.decode(data))
                    sections[name] = msgspec.convert(stored, type(fresh))
            except (SchemaLabError, msgspec.DecodeError) as error:
                self._unreadable.add(name)
                self.store_trouble = f"The saved {name} draft cannot be read, and is left as it is: {error}"
        return Workspace(**sections)

    def _hold_to_offer(self) -> str:
        server = self.workspace.server
        if server.rules not in providers.names():
            server.rules = "generic"
        if server.preset in self.access.presets():
            return ""
        server.preset, server.base_url = SANDBOX, ""
        return "Its connection is not offered here, so the sandbox is selected."
