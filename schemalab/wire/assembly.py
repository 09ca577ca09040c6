"""What the reply readers share: collecting Events into a Reply."""

import json
import zlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from msgspec.structs import replace

from schemalab.conversation.reply import Event, EventKind, Quirk, Reply, StopKind, Usage
from schemalab.conversation.turns import Call
from schemalab.text import jsontext
from schemalab.wire.errors import error_message
from schemalab.wire.shapes import arguments_text, as_object
from schemalab.wire.usage import read_usage

_MOST_CHOICES = 128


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
        self.pieces: dict[str, list[str]] = {"text": [], "commentary": [], "reasoning": [], "refusal": []}
        self.calls: list[OpenCall] = []
        self.stop: str | None = None
        self.stop_detail = ""
        self.usage: Usage | None = None
        self.error: str | None = None
        self.finished = False
        self.reply_id = ""
        self.has_broken_text = False
        self.quirks: set[Quirk] = set()
        self._call_keys: set[object] = set()
        self._others: dict[int, Self] = {}

    @staticmethod
    @abstractmethod
    def recognises(payload: dict[str, Any]) -> bool:
        """Whether an event or a whole reply is in this format."""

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

    def close(self) -> None:
        """The body has ended."""
        for other in self._others.values():
            other.close()

    def choice(self, index: int) -> Self:
        """The assembler of one choice. The first is this one."""
        if index and index not in self._others:
            if len(self._others) + 1 >= _MOST_CHOICES:
                self.error = self.error or f"The reply has more than {_MOST_CHOICES} choices, which is the limit."
                return type(self)()
            self._others[index] = type(self)()
        return self._others.get(index, self)

    def take_events(self) -> list[Event]:
        events, self.events = self.events, []
        for index, other in self._others.items():
            events += [Event("choice", event.text, index) for event in other.take_events()]
        return events

    def say(self, kind: EventKind, text: Any) -> None:
        if text and isinstance(text, str):
            self.pieces[kind].append(text)
            self.events.append(Event(kind, text))

    def open_call(self, call_id: str, name: str) -> OpenCall:
        call = OpenCall(len(self.calls), call_id, name)
        self.calls.append(call)
        self.events.append(Event("call", name, call.position))
        return call

    def claim_key(self, key: object) -> None:
        """Notes the index or the id by which a client would tell a new call from the others."""
        if key in self._call_keys:
            self.quirks.add("calls_share_a_key")
        self._call_keys.add(key)

    def add_argument_object(self, call: OpenCall, arguments: Any) -> None:
        if arguments and isinstance(arguments, str):
            self.quirks.add("arguments_as_text")
        self.add_arguments(call, arguments_text(arguments))

    def add_arguments(self, call: OpenCall, text: str) -> None:
        if text:
            call.pieces.append(text)
            self.events.append(Event("arguments", text, call.position))

    def set_stop(self, reason: Any) -> None:
        if reason and isinstance(reason, str):
            self.stop, self.finished = reason, True
            self.events.append(Event("stop", reason))

    def set_usage(self, usage: Any) -> None:
        if usage and (known := read_usage(as_object(usage))):
            self.usage = replace(self.usage or Usage(), **known)
            self.events.append(Event("usage", ", ".join(f"{count} {name}" for name, count in known.items())))

    def fail(self, error: Any) -> None:
        message = error_message(error) or jsontext.excerpt(error, 400)
        self.error = self.error or message
        self.events.append(Event("error", message))

    def finish(self) -> None:
        self.mark_finished()
        self.events.append(Event("done"))

    def mark_finished(self) -> None:
        self.finished = True
        for other in self._others.values():
            other.finished = True

    def reply(self, stop_kinds: Mapping[str, StopKind]) -> Reply:
        for other in self._others.values():
            other.has_broken_text, other.reply_id = self.has_broken_text, self.reply_id
        reply = Reply(
            text=self._joined(self.pieces["text"]),
            commentary=self._joined(self.pieces["commentary"]),
            reasoning=self._joined(self.pieces["reasoning"]),
            refusal=self._joined(self.pieces["refusal"]),
            stop=self.stop and jsontext.mend(self.stop),
            stop_kind=self._stop_kind(stop_kinds),
            stop_detail=jsontext.mend(self.stop_detail),
            usage=self.usage,
            quirks=frozenset(self.quirks),
            error=self.error and jsontext.mend(self.error),
            finished=self.finished,
            others=tuple(other.reply(stop_kinds) for _, other in sorted(self._others.items())),
        )
        if self.calls and not reply.text:  # in every format, what is said before a call is the turn's text
            reply = replace(reply, text=reply.commentary, commentary="")
        calls = self._closed_calls(whole=reply.finished and not reply.hit_token_limit)
        if not self.finished:
            return replace(reply, calls=calls)
        items = self.echo(calls)
        if self.has_broken_text:
            items = json.loads(jsontext.mend(jsontext.compact(items)))
        return replace(reply, calls=calls, items=tuple(items), extras=tuple(dict.fromkeys(self.extras(items))))

    def _stop_kind(self, stop_kinds: Mapping[str, StopKind]) -> StopKind:
        if not self.finished:
            return "unfinished"
        if any(self.pieces["refusal"]):
            return "refused"
        # Some servers add a cause, as in "content_filter: OTHER", and some end with no reason at all.
        kind = stop_kinds.get(self.stop.partition(":")[0].lower(), "unknown") if self.stop else "finished"
        if kind in ("finished", "calls"):  # calls may end with "stop", so their presence decides
            return "calls" if self.calls else "finished"
        return kind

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
