"""From a press of Send to the reply in its draft."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from schemalab import providers, wire
from schemalab.client.job import Client
from schemalab.conversation.composed import Composed
from schemalab.conversation.turns import Conversation
from schemalab.doctor.helpers import as_sent
from schemalab.errors import SchemaLabError
from schemalab.history.review import Review
from schemalab.session import stepper
from schemalab.session.catalogue import Catalogue
from schemalab.session.compose import compose_output, compose_tools
from schemalab.session.drafts import OutputDraft, ServerDraft, Snapshot, ToolsDraft
from schemalab.session.runs import Run
from schemalab.session.saving import fields
from schemalab.session.saving.working_copy import WorkingCopy
from schemalab.session.visitor import Flight, Visitor
from schemalab.session.workspace_file import copy_of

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


def prepare(draft: Draft, server: ServerDraft, catalogue: Catalogue, *, from_start: bool = False) -> Prepared:
    if isinstance(draft, OutputDraft):
        composed = compose_output(draft, server)
    else:
        turns = stepper.opening_turns(draft) if from_start else stepper.next_turns(draft)
        composed = compose_tools(draft, server, turns)
    target = catalogue.target(server)
    task = as_sent(composed.task, composed.schema, target)
    return Prepared(composed, target, wire.encode(task, target, catalogue.origin(server)))


@dataclass
class Sending:
    """One press of Send or of Run to the end. It has its own copy of the drafts, as they were at that moment.

    The saved draft at `path` names the request in `last_run` from the start. So an earlier answer never stands in
    for it, and a draft that was replaced meanwhile, which names another, is left alone.
    """

    visitor: Visitor
    scope: str
    path: str
    draft: Draft
    server: ServerDraft
    catalogue: Catalogue
    client_for: Callable[[Snapshot], Client]
    rounds_run: int  # by Run to the end; 0 for a single round

    def start(self, shown: Draft, *, from_start: bool = False) -> None:
        """`shown` is the draft that the caller is about to save."""
        draft = self.draft
        self.visitor.remarks.pop(self.scope, None)
        try:
            if isinstance(draft, ToolsDraft) and not from_start and (lacking := stepper.why_not_ready(draft)):
                raise SchemaLabError(lacking)
            prepared = prepare(draft, self.server, self.catalogue, from_start=from_start)
            snapshot = self._snapshot(prepared)
            client = self.client_for(snapshot)
            job = client.start(prepared.encoded.request)
        except SchemaLabError as error:
            self.visitor.remarks[self.scope] = f"Not sent. {error}"
            return
        shown.last_run = job.id
        self.visitor.launch(self.scope, Flight(job, partial(self._land, snapshot, client.connection.origin)))

    def _land(self, snapshot: Snapshot, origin: str, flight: Flight) -> None:
        run = Run.of(Review.of_job(flight.job), snapshot)
        self.visitor.keep_at_hand(run)
        copy = WorkingCopy(self.visitor.drafts)
        saved = fields.draft_at(copy.workspace, self.path)
        if saved is None or saved.last_run != run.exchange.id:
            self.visitor.remarks[self.scope] = "The draft was replaced while its request ran. The reply is in History."
        elif isinstance(self.draft, ToolsDraft):
            for draft in (saved, self.draft):
                stepper.take_reply(draft, run, origin)
            if self.rounds_run:
                pause = stepper.why_pause(self.draft, run.verdict, self.rounds_run)
                self._go_on(saved, pause or ("Stopped." if flight.is_stopped else ""))
            copy.save()

    def _go_on(self, saved: ToolsDraft, pause: str) -> None:
        if pause:
            self.visitor.remarks[self.scope] = pause
        else:
            self.rounds_run += 1
            self.start(saved)

    def _snapshot(self, prepared: Prepared) -> Snapshot:
        server = replace(self.server, model=prepared.target.model)
        if isinstance(self.draft, OutputDraft):
            return Snapshot(server, output=self.draft)
        sent = Conversation((prepared.composed.task.turns,))
        return Snapshot(
            server, tools=copy_of(replace(self.draft, conversation=sent, round=None, edits={}, messages={}))
        )
