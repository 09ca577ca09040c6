"""An exchange, decoded and judged."""

import contextlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import msgspec

from schemalab import wire
from schemalab.client.job import Job
from schemalab.client.secrets import Keyring
from schemalab.conversation.composed import Composed
from schemalab.conversation.exchange import Exchange, Original
from schemalab.conversation.reply import Reply
from schemalab.conversation.task import Output
from schemalab.conversation.turns import Turn
from schemalab.providers import Target
from schemalab.stepper.rounds import assistant_turn
from schemalab.text import jsontext
from schemalab.text.document import Document
from schemalab.verdict import Verdict, judge


@dataclass(frozen=True, eq=False)
class Review:
    """`written` is the task as its author wrote it. Without one, the request speaks for itself."""

    exchange: Exchange
    reply: Reply
    first_delta: float | None
    written: Composed | None = None

    @staticmethod
    def of_job(job: Job) -> "Review":
        reply = job.reply()
        return Review(job.exchange(), reply, job.first_delta)

    @staticmethod
    def of_exchange(exchange: Exchange) -> "Review":
        decoder = wire.decode(exchange)
        return Review(exchange, decoder.reply(), decoder.first_delta if decoder.streamed else None)

    def judged_by(self, output: Output, schema: Document | None = None) -> "Review":
        """Holds the answer to this schema, however the request asked for it: in words, by a JSON mode or as a tool."""
        sent = self.composed.task
        if tool := next((tool for tool in sent.tools if tool.name == output.name), None):
            tool = msgspec.structs.replace(tool, parameters=output.schema, schema_pointer="")
            written = Composed(msgspec.structs.replace(sent, tools=(tool,)), tools=schema, answer_is_a_call=True)
        else:
            written = Composed(msgspec.structs.replace(sent, output=output), schema)
        return replace(self, written=written)

    @cached_property
    def request(self) -> wire.Request:
        return wire.request_of(self.exchange)

    @property
    def body(self) -> dict[str, Any]:
        return self.request.body

    @cached_property
    def target(self) -> Target:
        return Target(self.exchange.provider, wire.model_of(self.request), self.exchange.endpoint)

    @cached_property
    def composed(self) -> Composed:
        return self.written or Composed(wire.read_request(self.request))

    @cached_property
    def for_author(self) -> "Review":
        """With the keys that the author wrote into the request unmasked, for the next turn and for their code."""
        if not (original := self.exchange.original):
            return self
        mine = Original(original.exchange, original.withheld, original.withheld)
        return self._about(msgspec.structs.replace(original.withheld.hide_echoes(original.exchange), original=mine))

    def _about(self, exchange: Exchange) -> "Review":
        return replace(self, exchange=exchange, reply=wire.decode(exchange).reply())

    @cached_property
    def verdict(self) -> Verdict:
        """On the reply as it came: a mask may break a pattern or an enum that the key obeyed."""
        if original := self.exchange.original:
            return original.shown.hide_known(self._about(original.exchange).verdict)
        if self.exchange.verdict:
            with contextlib.suppress(msgspec.DecodeError):
                return msgspec.json.decode(self.exchange.verdict, type=Verdict)
        composed = self.composed
        verdict = judge(self.exchange, self.reply, composed.task, composed.schema, composed.tools)
        if composed.answer_is_a_call and verdict.kind in ("calls", "bad_calls"):
            return min((check.verdict for check in verdict.calls), key=lambda each: each.valid)  # the first bad one
        return verdict

    def kept(self, keyring: Keyring, *, was_masked: bool = False) -> Exchange:
        """The exchange as it may be stored. Once it is masked, or its task `was_masked`, it takes its verdict along."""
        hidden = keyring.hide(self.exchange)
        if hidden == self.exchange and not was_masked:
            return self.exchange
        return msgspec.structs.replace(hidden, verdict=msgspec.json.encode(keyring.hide_known(self.verdict)))

    @property
    def gave_a_turn(self) -> bool:
        """Whether the reply is whole enough for the conversation to go on from it."""
        reply = self.reply
        return (
            reply.finished and not reply.error and bool(reply.text or reply.calls or reply.refusal or reply.reasoning)
        )

    def turn(self, origin: str) -> Turn:
        """The reply as a turn of the conversation, from the server that `origin` names."""
        task, called = self.composed.task, {call.name for call in self.reply.calls}
        name = task.tools[0].name if self.composed.answer_is_a_call else task.output.name
        is_answer = name in called.difference(check.call.name for check in self.verdict.calls)
        return assistant_turn(
            self.exchange, self.for_author.reply, origin, self.target.model, name if is_answer else ""
        )

    @property
    def answer_text(self) -> str:
        """The whole answer, spread over lines so that two can be compared."""
        reply, verdict = self.reply, self.verdict
        parts = [jsontext.pretty(verdict.value) if verdict.parsed and verdict.kind != "fenced" else reply.text]
        for check in verdict.calls:
            arguments = jsontext.pretty(check.verdict.value) if check.verdict.parsed else check.call.arguments
            parts.append(f"{check.call.name} {arguments}")
        return "\n".join(filter(None, [*parts, verdict.detail]))
