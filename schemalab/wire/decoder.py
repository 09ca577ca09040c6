"""Reply bytes -> Events -> a Reply. Live, stored and pasted replies, streamed or not, all come through here."""

import json
import re
from typing import Any, NamedTuple

import jiter
from msgspec.structs import replace

from schemalab import limits
from schemalab.conversation.endpoint import Endpoint
from schemalab.conversation.exchange import Exchange
from schemalab.conversation.reply import Event, Reply
from schemalab.errors import SchemaLabError
from schemalab.text import jsontext
from schemalab.wire.assembly import Assembler
from schemalab.wire.errors import error_message, read_error
from schemalab.wire.framing import BOM, Frame
from schemalab.wire.registry import FORMATS, STOP_KINDS, splitter

_HTTP_HEAD = re.compile(rb"\A(?:HTTP/[\d.]+ (?>[^\r\n]+\r?\n)*+\r?\n)+")
_DELTA_KINDS = frozenset({"text", "commentary", "reasoning", "refusal", "call", "arguments"})


class Step(NamedTuple):
    """One raw event, or a whole unstreamed body, and what it meant."""

    seconds: float
    raw: bytes
    name: str
    events: list[Event]
    readable: bytes  # `raw`, unless that is binary

    @property
    def text(self) -> str:
        return self.readable.decode(errors="replace").strip("\r\n")


class Decoder:
    """The format that was asked in comes first. Another is taken only for a payload that is not in that one."""

    def __init__(self, expected: Endpoint | None = None, *, keep_steps: bool = False) -> None:
        self.expected = expected
        self.endpoint: Endpoint | None = None
        self.has_error_envelope = False  # as opposed to a body that is no reply at all
        self.first_delta: float | None = None
        self.steps: list[Step] = []
        self._keep_steps = keep_steps
        self._assembler: Assembler = next(iter(FORMATS.values())).assembler()  # holds errors until a format shows
        self._splitter = splitter()
        self._seconds = 0.0
        self._has_unknown_event = False

    @property
    def streamed(self) -> bool:
        return self._splitter.framing is not None

    def feed(self, chunk: bytes, seconds: float = 0.0) -> None:
        self._seconds = seconds
        for frame in self._splitter.feed(chunk):
            self._read_frame(frame)

    def close(self, status: int | None = None, *, whole: bool = True) -> None:
        """The body has ended; `whole` is false where the connection was cut."""
        for frame in self._splitter.close():
            self._read_frame(frame, may_be_cut=True)
        failed = status is not None and status >= 300
        if body := self._splitter.unframed:
            self._read_body(body, failed, whole)
        if failed and not self._assembler.error:
            self._assembler.fail(f"HTTP {status}, with no message")
        has_ended = self._assembler.finished or (whole and self._has_unknown_event)
        if self.endpoint is None and has_ended and not self._assembler.error:
            self._assembler.fail("The format of the stream is unknown: none of its events could be read.")
        self._assembler.close()

    def reply(self) -> Reply:
        return replace(self._assembler.reply(STOP_KINDS), endpoint=self.endpoint, streamed=self.streamed)

    def _read_body(self, body: bytes, failed: bool, whole: bool) -> None:
        payload = None if failed else self._parse(body.removeprefix(BOM))
        if isinstance(payload, dict) and self._adopt(payload):
            self._assembler.read_whole(payload)
            if payload.get("error") and not self._assembler.error:
                self._assembler.fail(payload)
        elif failed or whole:
            self.has_error_envelope = not isinstance(payload, str) and bool(error_message(payload))
            said = read_error(body) or "The reply is empty."
            is_unknown = isinstance(payload, dict | list) and not self.has_error_envelope
            self._assembler.fail(f"The format of the reply is unknown: {said}" if is_unknown else said)
        self._end_step(Frame(body, "", body), "body")

    def _read_frame(self, frame: Frame, may_be_cut: bool = False) -> None:
        name = frame.name
        if frame.fault:
            self.has_error_envelope = True
            self._assembler.fail(frame.fault)
            self._assembler.finished = False
        elif frame.data:
            payload = self._parse(frame.data)
            if isinstance(payload, dict):
                name = self._read_payload(payload, name)
            else:
                self._read_other_data(frame, may_be_cut)
        self._end_step(frame, name or ("comment" if frame.data is None else "data"))

    def _read_payload(self, payload: dict[str, Any], name: str) -> str:
        if name and "type" not in payload:
            payload["type"] = name
        if self.endpoint or self._adopt(payload):
            self._assembler.read_event(payload)
        elif name != "ping":
            self._has_unknown_event = True
        if payload.get("error") or name == "error" or "error" in (payload.get("type"), payload.get("object")):
            self.has_error_envelope = True
            self._assembler.fail(payload)
        return name or (kind if isinstance(kind := payload.get("type"), str) else "")

    def _read_other_data(self, frame: Frame, may_be_cut: bool) -> None:
        data = (frame.data or b"").strip()
        if data == b"[DONE]":
            self._assembler.finish()
        elif frame.name == "error" or data.startswith(b'[{"error"'):
            self._assembler.fail(read_error(data))
        elif b"\n" in data:  # pasted without the blank lines between events
            for line in data.split(b"\n"):
                self._read_frame(Frame(b"", "", line), may_be_cut)
        elif data.startswith(b"{") and not may_be_cut and frame.name != "ping":
            text = data[:300].decode(errors="replace")
            self._assembler.fail(f"The stream holds an event that is not valid JSON: {text}")

    def _parse(self, data: bytes) -> Any:
        try:
            return jiter.from_json(data)
        except ValueError:
            pass
        try:  # jiter refuses broken text, such as a surrogate pair split over two deltas
            payload = json.loads(data.decode(errors="replace"))
        except (ValueError, RecursionError):
            return None
        self._assembler.has_broken_text = True
        return payload if jsontext.measure(payload)[0] <= 200 else None

    def _adopt(self, payload: dict[str, Any]) -> bool:
        formats = sorted(FORMATS.values(), key=lambda each: each.name != self.expected)
        if found := next((each for each in formats if each.assembler.recognises(payload)), None):
            self.endpoint = found.name
            earlier, self._assembler = self._assembler, found.assembler()
            self._assembler.error, self._assembler.has_broken_text = earlier.error, earlier.has_broken_text
        return self.endpoint is not None

    def _end_step(self, frame: Frame, name: str) -> None:
        if not frame.raw.strip():  # a line of a larger frame, or blank lines after the last
            return
        events = self._assembler.take_events()
        if self.first_delta is None and any(event.kind in _DELTA_KINDS for event in events):
            self.first_delta = self._seconds
        if self._keep_steps:
            framing = self._splitter.framing
            readable = framing.readable(frame) if framing else frame.raw
            self.steps.append(Step(self._seconds, frame.raw, name, events, readable))


def decode(exchange: Exchange) -> Decoder:
    decoder = Decoder(exchange.endpoint)
    for chunk in exchange.chunks:
        decoder.feed(chunk.data, chunk.seconds)
    if exchange.ending != "running":
        decoder.close(exchange.status, whole=exchange.ending == "complete")
    return decoder


def readable_body(body: bytes) -> str:
    """A reply as text for people: as it came, unless its frames are binary."""
    cutter = splitter()
    frames = [*cutter.feed(body), *cutter.close()]
    return (b"".join(map(cutter.framing.readable, frames)) if cutter.framing else body).decode(errors="replace")


def decode_body(body: bytes, *, keep_steps: bool = False) -> Decoder:
    """A saved reply, whose status and timing are unknown."""
    if len(body) > limits.REPLY_BYTES:
        raise SchemaLabError(f"The reply is larger than the limit of {limits.describe_size(limits.REPLY_BYTES)}.")
    body = _HTTP_HEAD.sub(b"", body, count=1)  # `curl -i` puts the headers first
    if not splitter().is_stream(body):  # an editor or a shell may have saved text as UTF-16
        body = _HTTP_HEAD.sub(b"", body.decode(json.detect_encoding(body), "replace").encode(), count=1)
    decoder = Decoder(keep_steps=keep_steps)
    decoder.feed(body)
    decoder.close()
    return decoder
