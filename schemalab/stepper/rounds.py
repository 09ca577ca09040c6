"""A conversation as rounds: each is one reply of the model, and what was said in answer."""

from dataclasses import dataclass

from schemalab.conversation.attachments import Attachment
from schemalab.conversation.exchange import Exchange
from schemalab.conversation.reply import Reply
from schemalab.conversation.turns import Call, Native, Part, Reasoning, Result, Text, Turn
from schemalab.wire.messages.signing import signed_under
from schemalab.wire.request import request_of


@dataclass(frozen=True)
class Round:
    number: int  # from 1
    before: tuple[Turn, ...]
    reply: Turn
    after: tuple[Turn, ...]

    @property
    def waiting(self) -> list[Call]:
        """The calls that need a tool's result. One that carries the schema's answer does not."""
        return [call for call in self.reply.calls if not self.carries_answer(call)]

    def carries_answer(self, call: Call) -> bool:
        return bool(self.reply.answer_tool) and call.name == self.reply.answer_tool

    def sent_result(self, call: Call) -> Result | None:
        return next((result for turn in self.after for result in turn.results if result.call_id == call.id), None)

    @property
    def sent_message(self) -> str:
        return "\n\n".join(turn.text for turn in self.after if turn.text)

    @property
    def sent_files(self) -> tuple[Attachment, ...]:
        return tuple(file for turn in self.after for file in turn.attachments)


def round_count(turns: tuple[Turn, ...]) -> int:
    return len(_reply_indexes(turns))


def round_of(turns: tuple[Turn, ...], number: int | None = None) -> Round | None:
    """Round `number`, or the latest. None until the model has replied."""
    starts = _reply_indexes(turns)
    if not starts:
        return None
    number = min(number or len(starts), len(starts))
    start, end = starts[number - 1], starts[number] if number < len(starts) else len(turns)
    return Round(number, turns[:start], turns[start], turns[start + 1 : end])


def opening(turns: tuple[Turn, ...]) -> tuple[Turn, ...]:
    """The turns of round 1's request."""
    first = round_of(turns, 1)
    return first.before if first else turns


def assistant_turn(exchange: Exchange, reply: Reply, server: str, model: str, answer_tool: str = "") -> Turn:
    """The reply as a turn of the conversation. `server` and `model` are its origin."""
    parts: list[Part] = [Reasoning(reply.reasoning)] if reply.reasoning else []
    if text := reply.text or reply.refusal:
        parts.append(Text(text))
    digest = signed_under(request_of(exchange), reply.extras) if reply.extras else ""
    native = Native(exchange.endpoint, reply.items, server, model, reply.extras, digest) if reply.items else None
    return Turn("assistant", (*parts, *reply.calls), native, exchange.id, answer_tool)


def _reply_indexes(turns: tuple[Turn, ...]) -> list[int]:
    return [index for index, turn in enumerate(turns) if turn.role == "assistant"]
