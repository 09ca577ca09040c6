"""One browser tab: its working copy of the drafts, its keys, and what it has learnt about its servers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from schemalab import providers
from schemalab.client.batch import Background
from schemalab.client.connection import SANDBOX
from schemalab.client.job import Client
from schemalab.errors import SchemaLabError
from schemalab.history.draft_tables import Version
from schemalab.mcp_servers.config import configured
from schemalab.session import remarks, sending, stepper
from schemalab.session.access import Access
from schemalab.session.catalogue import Catalogue
from schemalab.session.compose import opening_turns
from schemalab.session.drafts import ServerDraft, Snapshot
from schemalab.session.left_out import LeftOut, masked_fields
from schemalab.session.mcp.links import CallRun
from schemalab.session.runs import Run, recorder_for
from schemalab.session.saving import fields
from schemalab.session.saving.working_copy import WorkingCopy
from schemalab.session.sending import Draft, Prepared, Sending
from schemalab.session.visitor import Flight, Visitor
from schemalab.session.workspace_file import copy_of
from schemalab.text import pointer


class Session:
    """Whatever must outlast the tab is its visitor's."""

    def __init__(self, visitor: Visitor, access: Access) -> None:
        self.visitor = visitor
        self.access = access
        access.keyring = visitor.keyring  # a key that one tab has used may be pasted into another
        self.store, self.batches = visitor.store, visitor.batches
        self.catalogue = Catalogue(access, visitor.store)
        self.drafts = WorkingCopy(visitor.drafts, masked=True)  # a reload forgets keys, in texts too
        self.workspace = self.drafts.workspace
        self.left_out = LeftOut(self.workspace)
        self.flights: dict[str, Flight] = {}  # as of the last `sync`, so that they agree with the drafts
        self.server_calls: list[CallRun] = []  # likewise
        if not access.host:
            visitor.keyring.add(key for entry in configured().values() for key in entry.keys_in_use)
        self.hold_to_offer()
        self.sync()

    def save(self) -> None:
        """Write what was edited in this tab."""
        self.access.remember_keys()
        self.drafts.save()

    def sync(self) -> None:
        """Save, and take in the replies that have ended and what other tabs have changed."""
        with self.visitor.lock:
            self.access.remember_keys()
            self.visitor.backlog.retry()
            self.visitor.scrubber.keep_up()
            self.visitor.settle()
            self.drafts.sync()
            self.catalogue.keep_place(self.workspace.server)
            self.flights, self.server_calls = dict(self.visitor.flights), self.visitor.mcp.under_way()

    @contextmanager
    def replacing(self, action: str) -> Iterator[None]:
        """The one way to replace what the user typed. `action` names it on the Undo button."""
        self.sync()
        masked = masked_fields(self.workspace)
        with self.drafts.replacing(action):
            yield
        self.left_out.note(masked_fields(self.workspace) - masked)

    def restore(self, version: Version) -> None:
        with self.replacing("restore a version"):
            self.drafts.put(version)
            self.hold_to_offer()

    def hold_to_offer(self) -> str:
        """Returns what had to be changed to fit this app, if anything."""
        server = self.workspace.server
        if server.rules not in providers.names():
            server.rules = "generic"
        if server.preset in self.access.presets():
            return ""
        self.catalogue.move(server, SANDBOX, "")
        return "Its connection is not offered here, so the sandbox is selected."

    @property
    def remarks(self) -> dict[str, str]:
        """By scope, those whose cause may still be there."""
        return {
            scope: remark.text
            for scope, remark in list(self.visitor.remarks.items())
            if remark.stands(fields.draft_at(self.workspace, remark.path), self._sidebar_digest())
        }

    def _sidebar_digest(self) -> str:
        server, typed = self.workspace.server, self.access.typed
        slot = self.access.slot(server)
        return remarks.digest([server, typed.keys.get(slot, ""), typed.headers.get(slot, "")])

    def prepare(self, draft: Draft, *, from_start: bool = False) -> Prepared:
        turns = opening_turns(draft) if from_start else stepper.next_turns(draft)
        return sending.prepare(draft, self.workspace.server, self.catalogue, turns)

    def send(
        self, scope: str, draft: Draft, *, from_start: bool = False, retry: bool = False, rounds_run: int = 0
    ) -> None:
        """What this tab shows is what is sent. `draft` is one of the workspace's."""
        with self.visitor.lock:
            if scope not in self.visitor.flights:
                server, path = copy_of(self.workspace.server), fields.path_of(self.workspace, draft)
                sidebar = self._sidebar_digest()
                try:
                    self.left_out.check(self.workspace, tuple(pointer.split(path)))
                except SchemaLabError as error:
                    self.visitor.remarks[scope] = remarks.Remark.on(f"Not sent. {error}", path, draft, sidebar)
                    return
                client_for = partial(self.client, scope.partition("/")[0], server, is_watched=True)
                press = Sending(
                    self.visitor, scope, path, copy_of(draft), server, self.catalogue, client_for, rounds_run, sidebar
                )
                press.start(draft, from_start=from_start, retry=retry)
                self.save()
            self.flights = dict(self.visitor.flights)

    def client(
        self,
        source: str,
        server: ServerDraft | None = None,
        snapshot: Snapshot | None = None,
        *,
        is_watched: bool = False,
    ) -> Client:
        """A client whose every exchange goes into history, under `source`."""
        recorder = recorder_for(self.store, source, snapshot, self.visitor.keyring)
        server = server or self.workspace.server
        connection, gate = self.catalogue.connection(server, interactive=is_watched), self.access.allowance(server)
        return Client(connection, gate, partial(self.visitor.record, recorder), self.store.files.get)

    def start_batch(self, name: str, start: Callable[[], Background[Any]]) -> bool:
        return self.visitor.start_batch(name, start)

    def review(self, run_id: str) -> Run | None:
        return self.visitor.review(run_id)
