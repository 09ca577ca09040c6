"""The exact request and the timed raw reply: the one stored truth. It never holds a key."""

from typing import Literal, Protocol, TypeVar

from msgspec import Struct

from schemalab.conversation.endpoint import Endpoint
from schemalab.conversation.prices import TokenPrices

Ending = Literal["running", "complete", "stopped", "unreachable", "timeout", "dropped", "too_large"]
Headers = tuple[tuple[str, str], ...]
Value = TypeVar("Value")


class Chunk(Struct, frozen=True, array_like=True, gc=False):
    seconds: float  # since the request left
    data: bytes


class Masker(Protocol):
    def hide_known(self, value: Value) -> Value: ...

    def hide_echoes(self, exchange: "Exchange") -> "Exchange": ...


class Original:
    """An exchange from before its keys were masked, so that it can be judged and answered as it was.

    It is no Struct, so that it can be neither encoded nor printed. `shown` masks what is derived from it for display.
    `withheld` masks only the keys that its author did not write into the request.
    """

    def __init__(self, exchange: "Exchange", shown: Masker, withheld: Masker) -> None:
        self.exchange, self.shown, self.withheld = exchange, shown, withheld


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
    original: Original | None = None  # where a key was masked; in memory only
    verdict: bytes = b""  # what History keeps in place of that: the verdict on the original, as JSON
    prices: TokenPrices | None = None  # its model's, where the server had listed them

    @property
    def response(self) -> bytes:
        return b"".join(chunk.data for chunk in self.chunks)

    @property
    def was_accepted(self) -> bool:
        return self.status is not None and self.status < 300

    def response_header(self, name: str) -> str | None:
        return next((value for key, value in self.response_headers if key.lower() == name), None)
