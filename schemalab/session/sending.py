"""From a press of Send to the reply in its draft."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import msgspec
from msgspec.structs import replace

from schemalab import providers, wire
from schemalab.client.job import Client
from schemalab.conversation.composed import Composed
from schemalab.conversation.turns import Conversation, Result, Turn
from schemalab.doctor.helpers import as_sent
from schemalab.errors import SchemaLabError
from schemalab.history.review import Review
from schemalab.session import conversing, retrying, stepper
from schemalab.session.catalogue import Catalogue
from schemalab.session.compose import compose_output, compose_tools, opening_turns, prompted
from schemalab.session.drafts import OutputDraft, ServerDraft, Snapshot, ToolsDraft
from schemalab.session.mcp import running
from schemalab.session.mcp.links import CallRun
from schemalab.session.remarks import Remark
from schemalab.session.runs import Run
from schemalab.session.saving import fields
from schemalab.session.saving.working_copy import WorkingCopy
from schemalab.session.visitor import Flight, Visitor
from schemalab.session.workspace_file import copy_of
from schemalab.stepper.retry import turns_after_retry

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


def prepare(draft: Draft, server: ServerDraft, catalogue: Catalogue, turns: tuple[Turn, ...]) -> Prepared:
    if isinstance(draft, OutputDraft):
        composed = compose_output(draft, server, turns)
    else:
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
    sidebar: str  # a digest of it

    def start(self, shown: Draft, *, from_start: bool = False, retry: bool = False) -> None:
        """`shown` is the draft that the caller is about to save."""
        self.visitor.remarks.pop(self.scope, None)
        if self.rounds_run and not from_start and self._waits_for_a_server(shown):
            return
        try:
            if conversing.has_unsaved_edit(self.draft):
                raise SchemaLabError("A turn of the conversation is being edited. Save it as a branch, or cancel.")
            turns = opening_turns(self.draft) if from_start else self._retry_turns() if retry else self._next_turns()
            prepared = prepare(self.draft, self.server, self.catalogue, turns)
            snapshot = self._snapshot(prepared)
            client = self.client_for(snapshot)
            job = client.start(prepared.encoded.request)
        except SchemaLabError as error:
            self._remark(f"Not sent. {error}", shown, self.sidebar)
            return
        shown.last_run = job.id
        self.visitor.launch(self.scope, Flight(job, partial(self._land, snapshot, client.connection.origin)))

    def _server_calls(self) -> list[running.ServerCall]:
        draft = self.draft
        return (
            running.waiting_calls(self.visitor, draft)
            if isinstance(draft, ToolsDraft) and self.path == running.PATH
            else []
        )

    def _waits_for_a_server(self, shown: Draft) -> bool:
        """The allowed calls run one after another, in the model's order, and the last one starts the request."""
        waiting = self._server_calls()
        if pause := running.why_pause(waiting):
            self._remark(pause, shown)
            return True
        if due := next((each for each in waiting if each.served.is_allowed), None):
            try:
                running.start(self.visitor, due, partial(self._take_result, due, shown.last_run))
            except SchemaLabError as error:
                self._remark(f"Paused: {error}", shown)
        return due is not None

    def _take_result(self, ran: running.ServerCall, last_run: str, run: CallRun, saved: ToolsDraft) -> None:
        if saved.last_run != last_run or not isinstance(self.draft, ToolsDraft):
            return  # the user has gone on, or away, meanwhile
        if run.outcome is None:
            self._remark(f"Paused: {ran.call.name} gave no result.", saved)
        elif run.outcome.mismatch:
            self._remark(f"Paused: the result of {ran.call.name} does not obey its outputSchema.", saved)
        else:
            # Folded as the saved draft's is, or the two conversations would part at this result.
            folded = self.visitor.store.files.fold(msgspec.json.encode(run.outcome.result(ran.call.id)))
            self.draft.edits[ran.key] = msgspec.json.decode(folded, type=Result)
            self.start(saved)

    def _next_turns(self) -> tuple[Turn, ...]:
        if lacking := stepper.why_not_ready(self.draft):
            raise SchemaLabError(lacking)
        return stepper.next_turns(self.draft)

    def _retry_turns(self) -> tuple[Turn, ...]:
        draft, round_ = self.draft, stepper.round_in_view(self.draft)
        review = round_ and self.visitor.review(round_.reply.exchange_id)
        if stepper.has_new_prompt(draft):
            raise SchemaLabError("The prompt has changed since that answer, so there is nothing to retry.")
        if round_ and review and (message := retrying.message_for(review)):
            return prompted(draft, turns_after_retry(round_, message))
        if not (round_ and review and isinstance(draft, ToolsDraft) and (faults := retrying.call_faults(review))):
            raise SchemaLabError("The answer in view has no fault to send back.")
        for call in round_.waiting:
            if call.id in faults:  # on our own copy, so what the user typed on its card stays
                stepper.edit_result(draft, round_, call, content=faults[call.id], failed=True, attachments=())
        return self._next_turns()

    def _remark(self, text: str, draft: Draft | None, sidebar: str | None = None) -> None:
        self.visitor.remarks[self.scope] = Remark.on(text, self.path, draft, sidebar)

    def _land(self, snapshot: Snapshot, origin: str, flight: Flight) -> None:
        run = Run.of(Review.of_job(flight.job), snapshot)
        self.visitor.keep_at_hand(run)
        copy = WorkingCopy(self.visitor.drafts)
        saved = fields.draft_at(copy.workspace, self.path)
        if saved is None or saved.last_run != run.exchange.id:
            self._remark("The draft was replaced while its request ran. The reply is in History.", saved)
            return
        for draft in (saved, self.draft):
            stepper.take_reply(draft, run, origin)
        if self.rounds_run and isinstance(self.draft, ToolsDraft):
            served = [each.call.name for each in self._server_calls()]
            pause = stepper.why_pause(self.draft, run.verdict, self.rounds_run, served)
            self._go_on(saved, pause or ("Stopped." if flight.is_stopped else ""))
        copy.save()

    def _go_on(self, saved: ToolsDraft, pause: str) -> None:
        if pause:
            self._remark(pause, saved)
        else:
            self.rounds_run += 1
            self.start(saved)

    def _snapshot(self, prepared: Prepared) -> Snapshot:
        server = replace(self.server, model=prepared.target.model)
        sent = copy_of(self.draft)
        conversing.new_conversation(sent)
        sent.conversation = Conversation((prepared.composed.task.turns,))
        return Snapshot(server, output=sent) if isinstance(sent, OutputDraft) else Snapshot(server, tools=sent)
