"""What the relay saw of one request, and how that travels to the watcher. It holds keys, so it is never stored."""

from collections.abc import Iterator
from typing import IO

import msgspec

from schemalab.conversation.exchange import Chunk, Ending, Headers

_LENGTH_BYTES = 8


class Capture(msgspec.Struct):
    """Both bodies are as they were on the wire, compressed or not, and are kept only up to their limits."""

    started: float  # Unix time
    method: str
    target: str  # the path and the query
    request_headers: Headers
    request: bytearray = msgspec.field(default_factory=bytearray)
    refusal: str = ""  # why it was not passed on
    status: int | None = None
    response_headers: Headers = ()
    chunks: list[Chunk] = []
    received: int = 0  # bytes of the reply, kept or not
    seconds: float = 0.0
    ending: Ending = "stopped"
    failure: str = "The application hung up, or watching was stopped, before the reply was whole."


def write_capture(pipe: IO[bytes], capture: Capture) -> None:
    packed = msgspec.msgpack.encode(capture)
    pipe.writelines([len(packed).to_bytes(_LENGTH_BYTES), packed])
    pipe.flush()


def read_captures(pipe: IO[bytes]) -> Iterator[Capture]:
    """Until the relay ends."""
    while length := int.from_bytes(pipe.read(_LENGTH_BYTES)):
        if len(packed := pipe.read(length)) == length:
            yield msgspec.msgpack.decode(packed, type=Capture)
