"""Cuts a reply into blocks that can be edited on their own: whole lines, or the payload of one binary frame."""

import re
import struct
import zlib
from dataclasses import dataclass, field

from schemalab.client.secrets.spans import Span, masked
from schemalab.conversation.exchange import Chunk

_PRELUDE = struct.Struct(">III")  # of a frame of AWS's event stream: its size, its headers' size, their checksum
_ARRAY_ELEMENT = re.compile(rb'\s*+(?!\{)[\[,]?(?:[^"d]|"(?:[^"\\]|\\.)*+"|(?<=\w)d)*+')
_LONGEST_ELEMENT = 1 << 16


@dataclass(eq=False)
class Block:
    """`text` is the bytes as Latin-1, so that whatever is not masked comes out exactly as it went in."""

    seconds: float
    text: str
    frame: bytes = b""  # the binary frame, if `text` is its payload
    masks: list[Span] = field(default_factory=list)
    drops: list[Span] = field(default_factory=list)
    is_held: bool = True

    def release(self) -> Chunk:
        self.is_held = False
        if self.frame and not (self.masks or self.drops):
            return Chunk(self.seconds, self.frame)
        data = masked(self.text, self.masks, self.drops).encode("latin-1")
        return Chunk(self.seconds, _with_payload(self.frame, data) if self.frame else data)


class Splitter:
    def __init__(self) -> None:
        self._buffer = bytearray()
        self._seconds = 0.0
        self._is_binary: bool | None = None

    def feed(self, chunk: Chunk) -> list[Block]:
        self._buffer += chunk.data
        self._seconds = chunk.seconds
        if self._is_binary is None and self._buffer:
            self._is_binary = self._buffer[0] == 0  # a frame starts with its size, and no text with a zero
        if self._is_binary:
            return self._frames()
        line_end = max(chunk.data.rfind(b"\n"), chunk.data.rfind(b"\r")) + 1
        size = len(self._buffer) - len(chunk.data) + line_end if line_end else 0
        return self._lines(len(self._buffer) if self._ends_an_element(size) else size)

    def close(self) -> list[Block]:
        return self._lines(len(self._buffer))

    def _ends_an_element(self, start: int) -> bool:
        """A JSON array is streamed an element at a time, with no line break after it."""
        is_short = len(self._buffer) - start < _LONGEST_ELEMENT
        return is_short and self._buffer.endswith(b"}") and bool(_ARRAY_ELEMENT.fullmatch(self._buffer, start))

    def _lines(self, size: int) -> list[Block]:
        return [Block(self._seconds, self._take(size).decode("latin-1"))] if size else []

    def _frames(self) -> list[Block]:
        """From a damaged prelude on, nothing can be told apart: it stays in the buffer until the end."""
        blocks = []
        while len(self._buffer) >= _PRELUDE.size:
            size, headers, checksum = _PRELUDE.unpack_from(self._buffer)
            if checksum != zlib.crc32(self._buffer[:8]) or not _PRELUDE.size + headers + 4 <= size <= len(self._buffer):
                break
            frame = self._take(size)
            blocks.append(Block(self._seconds, frame[_PRELUDE.size + headers : -4].decode("latin-1"), frame))
        return blocks

    def _take(self, size: int) -> bytes:
        taken = bytes(self._buffer[:size])
        del self._buffer[:size]
        return taken


def _with_payload(frame: bytes, payload: bytes) -> bytes:
    """The checksums are made anew; one that was wrong stays wrong."""
    headers = frame[_PRELUDE.size : _PRELUDE.size + _PRELUDE.unpack_from(frame)[1]]
    sizes = struct.pack(">II", _PRELUDE.size + len(headers) + len(payload) + 4, len(headers))
    message = sizes + struct.pack(">I", zlib.crc32(sizes)) + headers + payload
    damage = zlib.crc32(frame[:-4]) ^ int.from_bytes(frame[-4:])
    return message + struct.pack(">I", zlib.crc32(message) ^ damage)
