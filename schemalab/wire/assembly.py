"""What the three reply readers share: collecting Events into a Reply."""

import json
import zlib
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from schemalab.conversation.reply import Event, EventKind, Reply, Usage
from schemalab.conversation.turns import Call
from schemalab.text import jsontext
from schemalab.wire.errors import error_message
from schemalab.wire.shapes import as_count, as_object


@dataclass
class OpenCall:
    position: int
    id: str
    name: str
    pieces: list[str] = field(default_factory=list)
    extra: dict[str, Any] = field(default_factory=dict)


class Assembler(ABC):
    def __init__(self) -> None:
        self.events: list[Event] = []  # since the decoder last took them
        self.pieces: dict[str, list[str]] = {"text": [], "reasoning": [], "refusal": []}
        self.calls: list[OpenCall] = []
        self.stop: str | None = None
        self.usage: Usage | None = None
        self.error: str | None = None
        self.finished = False
        self.reply_id = ""
        self.has_broken_text = False

    @abstractmethod
    def read_event(self, payload: dict[str, Any]) -> None:
        """One event of a stream."""

    @abstractmethod
    def read_whole(self, payload: dict[str, Any]) -> None:
        """An unstreamed reply."""

    @abstractmethod
    def echo(self, calls: tuple[Call, ...]) -> list[Any]:
        """The turn in this format's spelling, as it must go back."""

    @abstractmethod
    def extras(self, items: list[Any]) -> list[str]:
        """What those items hold that no other format can."""

    def close(self) -> None:  # noqa: B027 - only some formats hold anything back
        """The body has ended."""

    def say(self, kind: EventKind, text: Any) -> None:
        if text and isinstance(text, str):
            self.pieces[kind].append(text)
            self.events.append(Event(kind, text))

    def open_call(self, call_id: str, name: str) -> OpenCall:
        call = OpenCall(len(self.calls), call_id, name)
        self.calls.append(call)
        self.events.append(Event("call", name, call.position))
        return call

    def add_arguments(self, call: OpenCall, text: str) -> None:
        if text:
            call.pieces.append(text)
            self.events.append(Event("arguments", text, call.position))

    def set_stop(self, reason: Any) -> None:
        if reason and isinstance(reason, str):
            self.stop, self.finished = reason, True
            self.events.append(Event("stop", reason))

    def set_usage(self, usage: Any) -> None:
        if not isinstance(usage, dict) or not usage:
            return
        details = as_object(usage.get("completion_tokens_details") or usage.get("output_tokens_details"))
        counts = {
            "input_tokens": as_count(usage.get("prompt_tokens", usage.get("input_tokens"))),
            "output_tokens": as_count(usage.get("completion_tokens", usage.get("output_tokens"))),
            "reasoning_tokens": as_count(details.get("reasoning_tokens")),
        }
        known = {name: count for name, count in counts.items() if count is not None}
        self.usage = replace(self.usage or Usage(), **known)
        self.events.append(Event("usage", ", ".join(f"{count} {name}" for name, count in known.items())))

    def fail(self, error: Any) -> None:
        message = error_message(error) or jsontext.excerpt(error, 400)
        self.error = self.error or message
        self.events.append(Event("error", message))

    def finish(self) -> None:
        self.finished = True
        self.events.append(Event("done"))

    def reply(self) -> Reply:
        text = {kind: self._joined(pieces) for kind, pieces in self.pieces.items()}
        error = self.error and jsontext.mend(self.error)
        stop = self.stop and jsontext.mend(self.stop)
        reply = Reply(text["text"], text["reasoning"], text["refusal"], (), stop, self.usage, error, self.finished)
        calls = self._closed_calls(whole=reply.finished and not reply.hit_token_limit)
        if not self.finished:
            return replace(reply, calls=calls)
        items = self.echo(calls)
        if self.has_broken_text:
            items = json.loads(jsontext.mend(jsontext.compact(items)))
        return replace(reply, calls=calls, items=tuple(items), extras=tuple(dict.fromkeys(self.extras(items))))

    def _joined(self, pieces: list[str]) -> str:
        pieces[:] = ["".join(pieces)]  # a live view asks again and again
        return jsontext.mend(pieces[0]) if self.has_broken_text else pieces[0]

    def _closed_calls(self, whole: bool) -> tuple[Call, ...]:
        calls: dict[str, Call] = {}
        for call in self.calls:
            arguments = self._joined(call.pieces)
            if arguments.strip() in ("", "null") and (whole or call is not self.calls[-1]):
                arguments = "{}"
            call_id = jsontext.mend(call.id)
            if not call_id or call_id in calls:  # results are matched by id, so each call needs its own
                call_id = f"call_{zlib.crc32(ascii((self.reply_id, call.name, arguments)).encode()):08x}{call.position}"
            calls[call_id] = Call(call_id, jsontext.mend(call.name), arguments)
        return tuple(calls.values())
