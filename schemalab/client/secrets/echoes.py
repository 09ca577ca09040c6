"""Masks the keys that a server echoes, while the reply arrives. A key may be split over any number of deltas.

This knows no format: in all of them a delta is a JSON string in a frame, and it is edited in place. What may be the
beginning of a key is held back until the next delta of its kind settles it.
"""

import re
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from schemalab import wire
from schemalab.client.secrets.search import KeySearch
from schemalab.client.secrets.spans import Span, masked
from schemalab.conversation.exchange import Chunk
from schemalab.wire.framing import Frame

_DELTA_FIELDS = (
    *("content", "text", "delta", "refusal", "transcript", "token", "arguments", "partial_json", "input"),
    *("reasoning", "reasoning_content", "thinking", "summary", "signature", "stringValue"),
)
_DELTA = re.compile(rf'"({"|".join(_DELTA_FIELDS)})"\s*:\s*"((?>[^"\\\n]++|\\.?)*+)')
_STRUCTURE = re.compile(r'"(\w*[iI]ndex|thought)"[ \t]*:[ \t]*(\d+|true)|"(?>[^"\\\n]++|\\.)*+"|[{}]')

# Reasoning may well end in "s". So little of a key gives nothing away, and holds the stream for a few deltas only.
_HARMLESS_CHARACTERS = 7
_PATIENCE = 16

Channel = tuple[str, ...]


@dataclass(eq=False)
class _Block:
    """A frame, or a body that is no stream. `text` is its payload as Latin-1, so that every other byte survives."""

    seconds: float
    frame: Frame
    text: str
    masks: list[Span]
    drops: list[Span] = field(default_factory=list)
    is_held: bool = True


class _Piece(NamedTuple):
    block: _Block
    start: int
    end: int


@dataclass
class _Tail:
    """The last characters of one channel's deltas, which may be the beginning of a key."""

    pieces: list[_Piece] = field(default_factory=list)
    text: str = ""
    characters: int = 0
    seen: int = 0  # how many deltas the reply had by then


class EchoMasker:
    def __init__(self, search: KeySearch) -> None:
        self.found = False
        self._search = search
        self._splitter = wire.splitter()
        self._seconds = 0.0
        self._held: deque[_Block] = deque()
        self._tails: dict[Channel, _Tail] = {}
        self._holding: dict[Channel, _Tail] = {}
        self._deltas = 0

    def feed(self, chunk: Chunk) -> list[Chunk]:
        """What may be shown by now. Each frame keeps the time at which it arrived."""
        if not self._search:
            return [chunk]
        self._seconds = chunk.seconds
        for frame in self._splitter.feed(chunk.data):
            self._read(frame)
        self._holding = {channel: tail for channel, tail in self._holding.items() if self._is_awaited(tail)}
        return self._release({tail.pieces[0].block for tail in self._holding.values()})

    def close(self) -> list[Chunk]:
        """The body may have been cut in the middle of a key."""
        body = self._splitter.unframed
        for frame in [Frame(body, "", None)] if body else self._splitter.close():
            block = self._read(frame)
            self._extend(("end",), _Piece(block, 0, len(block.text)))
        for tail in self._tails.values():
            if self._search.is_given_away_by(tail.text):
                _mask(tail.pieces, (0, len(tail.text)))
        return self._release(set())

    def _is_awaited(self, tail: _Tail) -> bool:
        return tail.characters > _HARMLESS_CHARACTERS or self._deltas - tail.seen < _PATIENCE

    def _release(self, awaited: set[_Block]) -> list[Chunk]:
        chunks = []
        while self._held and self._held[0] not in awaited:
            block = self._held.popleft()
            block.is_held = False
            chunks.append(Chunk(block.seconds, data := self._written(block)))
            self.found |= data != block.frame.raw
        return chunks

    def _written(self, block: _Block) -> bytes:
        frame, framing = block.frame, self._splitter.framing
        payload = masked(block.text, block.masks, block.drops)
        if not (frame.data and framing):
            return payload.encode("latin-1")
        raw = frame.raw
        if payload is not block.text:
            raw = framing.rewrite(frame, b" ".join(payload.encode("latin-1").splitlines()))
        around = raw.decode("latin-1")  # a comment, or an event's name
        return masked(around, spans).encode("latin-1") if (spans := self._search.spans(around)) else raw

    def _read(self, frame: Frame) -> _Block:
        """A delta may go on from the last one of its name, or, as calls interleave, from the last at its indexes."""
        text = (frame.data or frame.raw).decode("latin-1")
        block = _Block(self._seconds, frame, text, self._search.spans(text))
        self._held.append(block)
        indexes: dict[int, Channel] = {}
        for delta in _DELTA.finditer(text):
            self._deltas += bool(delta[2])
            if delta[2] and (self._tails or self._search.unfinished(delta[2])[0] < len(delta[2])):
                indexes = indexes or _indexes(text)
                piece = _Piece(block, *delta.span(2))
                self._extend((delta[1],), piece)
                self._extend((delta[1], "at", *indexes.get(delta.start(), ())), piece)
        return block

    def _extend(self, channel: Channel, piece: _Piece) -> None:
        tail = self._tails.pop(channel, None) or _Tail()
        self._holding.pop(channel, None)
        pieces, text = [*tail.pieces, piece], tail.text + piece.block.text[piece.start : piece.end]
        if tail.text:
            for span in self._search.spans(text):
                if span[0] < len(tail.text):  # the block's own search has found the others
                    _mask(pieces, span)
        start, characters = self._search.unfinished(text)
        if start < len(text):
            tail = _Tail(_within(pieces, (start, len(text))), text[start:], characters, self._deltas)
            self._tails[channel] = self._holding[channel] = tail


def _within(pieces: list[_Piece], span: Span) -> list[_Piece]:
    """The parts of the pieces that a span of their joined text covers."""
    covered, offset = [], 0
    for block, start, end in pieces:
        first, last = max(start, start + span[0] - offset), min(end, start + span[1] - offset)
        if first < last:
            covered.append(_Piece(block, first, last))
        offset += end - start
    return covered


def _mask(pieces: list[_Piece], span: Span) -> None:
    """The mask goes into the first delta that is still held, and the rest of the key leaves the others."""
    for position, (block, start, end) in enumerate(piece for piece in _within(pieces, span) if piece.block.is_held):
        (block.drops if position else block.masks).append((start, end))


def _indexes(text: str) -> dict[int, Channel]:
    """For the offset of each field, the `index` fields of the objects around it, which name its choice or call."""
    around: dict[int, tuple[list[str], ...]] = {-1: ()}
    objects: tuple[list[str], ...] = ([],)
    for token in _STRUCTURE.finditer(text):
        if token[1]:
            objects[-1].append(token[2])
        elif token[0] == "{":
            objects = (*objects[-16:], [])
        elif token[0] == "}":
            objects = objects[:-1] or ([],)
        elif token[0][1:-1] in _DELTA_FIELDS:
            around[token.start()] = objects
    return {offset: tuple(index for own in objects for index in own) for offset, objects in around.items()}
