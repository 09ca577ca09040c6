"""Masks the keys that a server echoes, while the reply arrives. A key may be split over any number of deltas.

The bytes are edited in place, so this knows no format: in all of them a delta is a JSON string on one line. What may
be the beginning of a key is held back until the next delta of its kind settles it.
"""

import re
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from schemalab.client.secrets.blocks import Block, Splitter
from schemalab.client.secrets.search import KeySearch
from schemalab.client.secrets.spans import Span
from schemalab.conversation.exchange import Chunk

_DELTA = re.compile(
    r'"(content|text|delta|refusal|reasoning|reasoning_content|thinking|summary|arguments|partial_json|input|token'
    r'|response|transcript|signature)"[ \t]*:[ \t]*"((?:[^"\\\n]++|\\.?)*+)'
)
_STRUCTURE = re.compile(r'"(\w*[iI]ndex|thought)"[ \t]*:[ \t]*(\d+|true)|"(?:[^"\\\n]++|\\.)*+"|[{}]')

# Reasoning may well end in "s". So little of a key gives nothing away, and holds the stream for a few deltas only.
_HARMLESS_CHARACTERS = 7
_PATIENCE = 16
# A reply that ends with more than this of a key was cut in the middle of it. "sk-proj-" is only a prefix.
_PREFIX_CHARACTERS = 8

Channel = tuple[str, ...]


class _Piece(NamedTuple):
    block: Block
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
        self._splitter = Splitter()
        self._held: deque[Block] = deque()
        self._tails: dict[Channel, _Tail] = {}
        self._holding: dict[Channel, _Tail] = {}
        self._deltas = 0

    def feed(self, chunk: Chunk) -> list[Chunk]:
        """What may be shown by now. Each chunk keeps the time at which it arrived."""
        if not self._search:
            return [chunk]
        for block in self._splitter.feed(chunk):
            self._read(block)
        self._holding = {channel: tail for channel, tail in self._holding.items() if self._is_awaited(tail)}
        return self._release({tail.pieces[0].block for tail in self._holding.values()})

    def close(self) -> list[Chunk]:
        for block in self._splitter.close():
            self._read(block)
            self._extend(("end",), _Piece(block, 0, len(block.text)))
        for tail in self._tails.values():
            if tail.characters > _PREFIX_CHARACTERS:
                _mask(tail.pieces, (0, len(tail.text)))
        return self._release(set())

    def _is_awaited(self, tail: _Tail) -> bool:
        return tail.characters > _HARMLESS_CHARACTERS or self._deltas - tail.seen < _PATIENCE

    def _release(self, awaited: set[Block]) -> list[Chunk]:
        chunks = []
        while self._held and self._held[0] not in awaited:
            block = self._held.popleft()
            self.found |= bool(block.masks or block.drops)
            chunks.append(block.release())
        return chunks

    def _read(self, block: Block) -> None:
        """A delta may go on from the last one of its name, or, as calls interleave, from the last at its indexes."""
        self._held.append(block)
        block.masks += self._search.spans(block.text)
        indexes = _Indexes(block.text)
        for delta in _DELTA.finditer(block.text):
            if not delta[2]:
                continue
            self._deltas += 1
            piece = _Piece(block, *delta.span(2))
            if self._tails or self._search.unfinished(delta[2])[0] < len(delta[2]):
                self._extend((delta[1],), piece)
                self._extend((delta[1], "at", *indexes.of(delta.start())), piece)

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


class _Indexes:
    """The `index` fields of the objects around a delta, which tell one choice or call from another."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._read_to = 0
        self._around: dict[int, tuple[list[str], ...]] = {}

    def of(self, offset: int) -> list[str]:
        if offset >= self._read_to:
            self._read_line(offset)
        return [index for indexes in self._around.get(offset, ()) for index in indexes]

    def _read_line(self, offset: int) -> None:
        start, end = self._text.rfind("\n", 0, offset) + 1, self._text.find("\n", offset)
        self._read_to = len(self._text) if end < 0 else end
        self._around = {}
        objects: tuple[list[str], ...] = ([],)
        for token in _STRUCTURE.finditer(self._text, start, self._read_to):
            if token[1]:
                objects[-1].append(token[2])
            elif token[0] == "{":
                objects = (*objects[-16:], [])
            elif token[0] == "}":
                objects = objects[:-1] or ([],)
            else:
                self._around[token.start()] = objects
