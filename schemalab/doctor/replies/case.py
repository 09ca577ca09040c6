"""What the checks of a reply look at, and what they report."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from schemalab import wire
from schemalab.conversation.composed import Composed
from schemalab.conversation.exchange import Exchange
from schemalab.conversation.reply import Reply
from schemalab.conversation.task import Task
from schemalab.conversation.tools import Tool
from schemalab.doctor.scan import Hit
from schemalab.providers import Target


@dataclass(frozen=True)
class Sign:
    """That the rule `reply.NAME` holds."""

    name: str
    hit: Hit
    line: int = 0


@dataclass(frozen=True)
class Case:
    """One choice of a reply. `passed` says that it is whole and fits what was asked for."""

    exchange: Exchange
    target: Target
    composed: Composed
    reply: Reply
    passed: bool

    @cached_property
    def request(self) -> wire.Request:
        return wire.request_of(self.exchange)

    @cached_property
    def sent(self) -> Task:
        """What the server was asked, which may be less than the answer is held to."""
        return wire.read_request(self.request)

    @cached_property
    def tools(self) -> dict[str, Tool]:
        return {tool.name: tool for tool in self.composed.task.tools if not tool.built_in}

    @property
    def tool_names(self) -> set[str]:
        """With the output's, where a schema travels as a tool."""
        output = self.composed.task.output
        is_a_tool = output.mode != "text" and self.target.endpoint in self.target.facts.wire.schema_as_tool
        return {*self.tools, output.name} if is_a_tool else set(self.tools)

    @property
    def last_prompt(self) -> str:
        return next((turn.text for turn in reversed(self.composed.task.turns) if turn.role == "user"), "")

    @property
    def is_blank(self) -> bool:
        return not (self.reply.text.strip() or self.reply.calls or self.reply.refusal)

    @cached_property
    def token_limit(self) -> int | None:
        limits = wire.cost_of(self.request).token_limits.values()
        return min((limit for limit in limits if type(limit) is int and limit > 0), default=None)

    @property
    def tokens_spent(self) -> int | None:
        return self.reply.usage.output_tokens if self.reply.usage else None

    @property
    def ran_out(self) -> bool:
        """Some servers say "stop" at the limit too, and then only the count shows it."""
        if self.reply.hit_token_limit or (self.passed and not self.is_blank) or self.reply.others:
            return self.reply.hit_token_limit
        return self.token_limit is not None and (self.tokens_spent or 0) >= self.token_limit

    def sign_at(self, tool: Tool | None, name: str, /, **fields: Any) -> Sign:
        """One that points at a tool, or else at the output schema."""
        place = tool.pointer if tool else self.composed.task.output.schema_pointer
        document = self.composed.tools if tool else self.composed.schema
        return Sign(name, Hit(place, **fields), document.line(place) if document else 0)
