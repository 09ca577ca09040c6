"""The exact request and the timed raw reply: the one stored truth. It never holds a key."""

from typing import Literal

from msgspec import Struct

from schemalab.conversation.endpoint import Endpoint

Ending = Literal["running", "complete", "stopped", "unreachable", "timeout", "dropped", "too_large"]
Headers = tuple[tuple[str, str], ...]


class Chunk(Struct, frozen=True, array_like=True, gc=False):
    seconds: float  # since the request left
    data: bytes


class Exchange(Struct, frozen=True):
    id: str
    started: float  # Unix time
    connection: str  # its name
    provider: str
    endpoint: Endpoint
    url: str
    request: bytes
    request_headers: Headers = ()
    simulated: bool = False
    status: int | None = None
    response_headers: Headers = ()
    chunks: tuple[Chunk, ...] = ()
    seconds: float = 0.0
    ending: Ending = "running"
    failure: str = ""  # a plain sentence, for every ending but "running" and "complete"

    @property
    def response(self) -> bytes:
        return b"".join(chunk.data for chunk in self.chunks)

    def response_header(self, name: str) -> str | None:
        return next((value for key, value in self.response_headers if key.lower() == name), None)
