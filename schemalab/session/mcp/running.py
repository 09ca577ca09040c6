"""From a click on a call's card, or a step of Run to the end, to the server's result on that card."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import Any

from schemalab.conversation.turns import Call, Turn
from schemalab.errors import SchemaLabError
from schemalab.mcp_servers.results import Outcome
from schemalab.session import fixing, stepper
from schemalab.session.drafts import ToolsDraft
from schemalab.session.mcp.links import CallRun
from schemalab.session.saving import fields
from schemalab.session.saving.working_copy import WorkingCopy
from schemalab.session.visitor import Visitor
from schemalab.stepper.rounds import Round
from schemalab.stepper.servers import Served
from schemalab.verdict import judge_value

PATH = "/tools"  # of the one draft whose calls go to servers; a lesson's never do

Sequel = Callable[[CallRun, ToolsDraft], None]


@dataclass(frozen=True)
class ServerCall:
    """A call as its server would get it, at one moment. `last_run` is what had become of it by then."""

    call: Call
    reply: Turn
    key: str  # of its card's result
    name: str  # in the editor, before any fix
    served: Served
    arguments: dict[str, Any] | None  # None unless they are a JSON object
    last_run: CallRun | None
    has_saved_result: bool

    @property
    def server_name(self) -> str:
        return self.served.server.entry.name

    @property
    def needs_consent(self) -> bool:
        return not (self.served.tool.is_read_only or self.served.is_allowed)

    @property
    def outcome(self) -> Outcome | None:
        return self.last_run.outcome if self.last_run else None

    @property
    def attempts(self) -> int:
        return self.last_run.attempt if self.last_run else 0

    @property
    def fault(self) -> str:
        """By the server's own schema, which the editor's need not be."""
        if self.arguments is None:
            return "The arguments are no JSON object."
        verdict = judge_value(self.served.tool.written.get("inputSchema") or True, self.arguments)
        return f"The arguments break the server's schema. {verdict.fault}" if verdict.kind == "invalid" else ""

    @property
    def doubt(self) -> str:
        """Why to ask before it runs, or ""."""
        reasons = []
        if self.needs_consent:
            reasons.append(f"{self.call.name} is not marked read-only, so it may change something.")
        if self.outcome or (self.last_run and not self.served.tool.is_read_only):  # one that timed out may have acted
            reasons.append("This call has been sent once already.")
        return " ".join([*reasons, self.fault]).strip()


def server_call(visitor: Visitor, draft: ToolsDraft, round_: Round, call: Call) -> ServerCall | None:
    """None unless a connected server has that tool. The Doctor's fixes are undone: the server knows nothing of them."""
    if not visitor.mcp.by_name:
        return None
    name, arguments = call.name, call.parsed_arguments() if call.arguments.strip() else {}
    try:
        mapped, name, _ = fixing.map_back(fixing.standing(draft), arguments or {}, name)
    except SchemaLabError:
        return None
    if not (served := visitor.mcp.served(name)):
        return None
    last_run, key = visitor.mcp.runs.get((round_.reply.exchange_id, call)), stepper.call_key(draft, round_, call)
    arguments, is_saved = None if arguments is None else mapped, bool(stepper.saved_result(draft, call.name))
    return ServerCall(call, round_.reply, key, name, served, arguments, last_run, is_saved)


def waiting_calls(visitor: Visitor, draft: ToolsDraft) -> list[ServerCall]:
    """Those of the round that Send goes on from, for which no result is typed or was sent."""
    if not (round_ := stepper.round_to_follow(draft)):
        return []
    found = (server_call(visitor, draft, round_, call) for call in round_.waiting if not round_.sent_result(call))
    return [each for each in found if each and each.key not in draft.edits]


def why_pause(waiting: list[ServerCall]) -> str:
    """Why running to the end has to wait for the user at one of these calls, or ""."""
    for each in waiting:
        name, served = each.call.name, each.served
        if each.last_run and not each.last_run.landed.done():
            return f"Not sent. {name} is still running."
        if served.is_allowed and each.doubt:
            return f"Paused: {name} was not run. {each.doubt}"
        if not served.is_allowed and not each.has_saved_result:
            why = "is not allowed under MCP servers" if served.tool.is_read_only else "is not marked read-only"
            return f"Paused: {name} {why}. Press Run on server on its card."
    return ""


def start(visitor: Visitor, seen: ServerCall, then: Sequel | None = None) -> None:
    """Does nothing if it has been run since it was `seen`, as by a double click or in another tab."""
    with visitor.lock:
        key, last = (seen.reply.exchange_id, seen.call), seen.last_run
        if visitor.mcp.runs.get(key) is not last or (last and not last.landed.done()) or seen.arguments is None:
            return
        try:
            if not (served := visitor.mcp.served(seen.name)) or served.server.entry != seen.served.server.entry:
                raise SchemaLabError("Its MCP server has been disconnected.")
            visitor.mcp.spend()
        except SchemaLabError as error:
            raise SchemaLabError(f"{seen.call.name} was not run. {error}") from None
        run = CallRun(served.server.call(served.tool, seen.arguments), seen.attempts + 1)
        visitor.mcp.keep(key, run)
    threading.Thread(target=_land, args=(visitor, seen, run, then), name="schemalab-landing", daemon=True).start()


def _land(visitor: Visitor, seen: ServerCall, run: CallRun, then: Sequel | None) -> None:
    """On a thread of its own, so no page has to be open."""
    try:
        run.outcome = run.future.result()
    except CancelledError:
        run.fault = "Stopped. The server was told so, but it may have acted on the call already."
    except Exception as error:  # whatever went wrong, the card must not wait for ever
        run.fault = str(error) if isinstance(error, SchemaLabError) else f"The call failed: {error!r}"
    with visitor.lock:
        run.landed.set_result(None)
        copy = WorkingCopy(visitor.drafts)
        saved = fields.draft_at(copy.workspace, PATH)
        if run.outcome and _holds(saved, seen):
            with copy.receiving("run a call on its server"):
                saved.edits[seen.key] = run.outcome.result(seen.call.id)
        if then:
            then(run, saved)
            copy.save()


def _holds(draft: ToolsDraft, seen: ServerCall) -> bool:
    turns = (turn for branch in draft.conversation.branches for turn in branch)
    return any(turn.exchange_id == seen.reply.exchange_id and seen.call in turn.calls for turn in turns)
