"""An exchange, decoded and judged against the drafts that it was made from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from schemalab import wire
from schemalab.client.job import Job
from schemalab.conversation.exchange import Exchange
from schemalab.conversation.reply import Reply
from schemalab.errors import SchemaLabError
from schemalab.providers import Target
from schemalab.session.compose import Composed, compose_output, compose_tools
from schemalab.session.drafts import Snapshot
from schemalab.text import jsontext
from schemalab.verdict import Verdict, judge


@dataclass(frozen=True, eq=False)
class Review:
    exchange: Exchange
    reply: Reply
    first_delta: float | None
    snapshot: Snapshot | None = None

    @staticmethod
    def of_job(job: Job, snapshot: Snapshot | None = None) -> "Review":
        reply = job.reply()
        return Review(job.exchange(), reply, job.first_delta, snapshot)

    @staticmethod
    def of_exchange(exchange: Exchange, snapshot: Snapshot | None = None) -> "Review":
        decoder = wire.decode(exchange)
        return Review(exchange, decoder.reply(), decoder.first_delta if decoder.streamed else None, snapshot)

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
        """From the editors' texts where there are any, so that problems name the lines that the user sees."""
        try:
            if self.snapshot and self.snapshot.output:
                return compose_output(self.snapshot.output, self.snapshot.server)
            if self.snapshot and (tools := self.snapshot.tools):
                return compose_tools(tools, self.snapshot.server, tools.conversation.turns)
        except SchemaLabError:
            pass
        task = wire.read_request(self.request)
        return Composed(task)

    @cached_property
    def verdict(self) -> Verdict:
        composed = self.composed
        return judge(self.exchange, self.reply, composed.task, composed.schema, composed.tools)

    @property
    def gave_a_turn(self) -> bool:
        """Whether the reply is whole enough for the conversation to go on from it."""
        reply = self.reply
        return (
            reply.finished and not reply.error and bool(reply.text or reply.calls or reply.refusal or reply.reasoning)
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
