"""AWS's binary event stream.

A frame is its length, its headers' length, a CRC-32 of those two, the headers, the payload, and a CRC-32 of it all.
"""

import re
import struct
from zlib import crc32

from schemalab.wire.errors import read_error
from schemalab.wire.framing import Frame, Framing

_PRELUDE = struct.Struct(">III")
_OVERHEAD = _PRELUDE.size + 4
# Two small lengths, or else a header's name, which still shows where the lengths are damaged.
_START = re.compile(rb"\0\0|\0...\0\0|.{13}:[a-z]+-type\x07", re.DOTALL)
_FIXED_SIZES = {0: 0, 1: 0, 2: 1, 3: 2, 4: 4, 5: 8, 8: 8, 9: 16}  # by a header's type; the others give their own
_BAD_CHECKSUM = "A frame of the event stream has a bad checksum, so nothing from there on is read."


class EventStream(Framing):
    def __init__(self) -> None:
        self._held = bytearray()
        self._is_damaged = False

    @staticmethod
    def opens(head: bytes) -> bool:
        return bool(_START.match(head))

    def feed(self, chunk: bytes) -> list[Frame]:
        self._held += chunk
        frames = []
        while not self._is_damaged and len(self._held) >= _PRELUDE.size:
            length, headers_length, checksum = _PRELUDE.unpack_from(self._held)
            self._is_damaged = crc32(self._held[:8]) != checksum or length < headers_length + _OVERHEAD
            if self._is_damaged or len(self._held) < length:
                break
            raw = bytes(self._held[:length])
            self._is_damaged = crc32(raw[:-4]) != int.from_bytes(raw[-4:])
            if not self._is_damaged:
                frames.append(_frame(raw))
                del self._held[:length]
        return frames

    def close(self) -> list[Frame]:
        rest = bytes(self._held)
        self._held.clear()
        fault = _BAD_CHECKSUM if self._is_damaged else "The event stream ends in the middle of a frame."
        return [Frame(rest, "damaged", None, fault)] if rest else []

    def rewrite(self, frame: Frame, data: bytes) -> bytes:
        return write_frame(_sections(frame.raw)[0], data)

    def readable(self, frame: Frame) -> bytes:
        content = frame.data if frame.data is not None else frame.raw[:256].hex(" ").encode()
        return f"[binary frame of {len(frame.raw)} bytes] {frame.name}\n".encode() + content + b"\n\n"


def write_frame(headers: bytes, payload: bytes) -> bytes:
    lengths = struct.pack(">II", len(headers) + len(payload) + _OVERHEAD, len(headers))
    frame = lengths + crc32(lengths).to_bytes(4) + headers + payload
    return frame + crc32(frame).to_bytes(4)


def _sections(raw: bytes) -> tuple[bytes, bytes]:
    """The headers and the payload."""
    end = _PRELUDE.size + _PRELUDE.unpack_from(raw)[1]
    return raw[_PRELUDE.size : end], raw[end:-4]


def _frame(raw: bytes) -> Frame:
    header_bytes, payload = _sections(raw)
    headers = _read_headers(header_bytes)
    if headers.get(":message-type", "event") == "event":
        return Frame(raw, headers.get(":event-type", ""), payload)
    name = headers.get(":exception-type") or headers.get(":error-code") or "exception"
    return Frame(raw, name, payload, f"{name}: {headers.get(':error-message') or read_error(payload)}")


def _read_headers(data: bytes) -> dict[str, str]:
    """Each is a name after its length, a type, and a value."""
    headers, at = {}, 0
    while at < len(data) and (type_at := at + 1 + data[at]) < len(data):
        name, start = data[at + 1 : type_at], type_at + 1
        if (size := _FIXED_SIZES.get(data[type_at])) is None:
            size, start = int.from_bytes(data[start : start + 2]), start + 2
        at = start + size
        headers[name.decode(errors="replace")] = data[start:at].decode(errors="replace")
    return headers
