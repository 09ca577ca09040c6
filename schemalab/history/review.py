"""An exchange, decoded and judged."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import msgspec

from schemalab import wire
from schemalab.client.job import Job
from schemalab.client.secrets import Keyring
from schemalab.conversation.composed import Composed
from schemalab.conversation.exchange import Exchange, Original
from schemalab.conversation.reply import Reply
from schemalab.conversation.task import Output, ToolChoice
from schemalab.conversation.turns import Turn
from schemalab.pricing import Cost, exchange_cost
from schemalab.providers import Target
from schemalab.providers.recognise import opt_ins
from schemalab.stepper.rounds import assistant_turn
from schemalab.text import jsontext
from schemalab.text.document import Document
from schemalab.verdict import Check, Verdict, judge


@dataclass(frozen=True, eq=False)
class Review:
    """`written` is the task as its author wrote it. Without one, the request speaks for itself."""

    exchange: Exchange
    reply: Reply
    first_delta: float | None
    written: Composed | None = None
    checks: Mapping[str, Check] = field(default_factory=dict, kw_only=True)  # a Python caller's own: see `judge`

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
            choice = ToolChoice("named", tool.name)  # the call is owed even where the format could not force it
            task = msgspec.structs.replace(sent, tools=(tool,), tool_choice=choice)
            written = Composed(task, tools=schema, answer_is_a_call=True)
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
        sent = self.exchange
        asked = opt_ins(sent.url, sent.request_headers)
        return Target(sent.provider, wire.model_of(self.request), sent.endpoint, opt_ins=asked)

    def cost(self) -> Cost | None:
        """None where it is not known."""
        return exchange_cost(self.exchange, self.reply)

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
        return judge(
            self.exchange,
            self.reply,
            self.target,
            self.composed,
            self.checks,
            schema_went_as_tool=self._schema_went_as_tool,
        )

    @property
    def _schema_went_as_tool(self) -> bool:
        output = self.composed.task.output
        if output.mode != "json_schema" or self.exchange.endpoint not in self.target.facts.wire.schema_as_tool:
            return False
        return any(tool.name == output.name for tool in wire.read_request(self.request).tools)

    @property
    def choices(self) -> list[tuple[Reply, Verdict]]:
        """Each with its own verdict. Where the exchange as a whole failed, they share that one."""
        replies = self.reply.choices
        return list(zip(replies, self.verdict.choices or [self.verdict] * len(replies), strict=True))

    def kept(self, keyring: Keyring, *, was_masked: bool = False) -> Exchange:
        """The exchange as it may be stored. Once it is masked, or its task `was_masked`, it takes its verdict along."""
        hidden = keyring.hide(self.exchange)
        if hidden == self.exchange and not was_masked:
            return self.exchange
        return msgspec.structs.replace(hidden, verdict=msgspec.json.encode(keyring.hide_known(self.verdict)))

    @property
    def blindness(self) -> str:
        """What a simulated answer to a request with attachments has to admit; "" for any other."""
        is_blind = self.exchange.simulated and self.exchange.was_accepted
        has_files = is_blind and any(turn.all_attachments for turn in self.composed.task.turns)
        return "The sandbox cannot see images or PDFs, so this answer comes from the text alone." if has_files else ""

    @property
    def gave_a_turn(self) -> bool:
        """Whether the reply is whole enough for the conversation to go on from it."""
        reply = self.reply
        return reply.is_whole and bool(reply.text or reply.calls or reply.refusal or reply.reasoning)

    def turn(self, origin: str) -> Turn:
        """The reply as a turn of the conversation, from the server that `origin` names."""
        task, called = self.composed.task, {call.name for call in self.reply.calls}
        name = task.tools[0].name if self.composed.answer_is_a_call else task.output.name
        is_answer = name in called.difference(check.call.name for check in self.verdict.calls)
        return assistant_turn(
            self.for_author.exchange, self.for_author.reply, origin, self.target.model, name if is_answer else ""
        )

    @property
    def answer_text(self) -> str:
        """The whole answer, spread over lines so that two can be compared."""
        parts = []
        for reply, verdict in self.choices:
            parts.append(jsontext.pretty(verdict.value) if verdict.parsed and verdict.kind != "fenced" else reply.text)
            for check in verdict.calls:
                arguments = jsontext.pretty(check.verdict.value) if check.verdict.parsed else check.call.arguments
                parts.append(f"{check.call.name} {arguments}")
        return "\n".join(filter(None, [*parts, self.verdict.detail]))
