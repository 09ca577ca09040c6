"""Makes an Exchange of what the relay saw."""

import io
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from msgspec.structs import replace

from schemalab import limits, providers, wire
from schemalab.client.connection import header_secrets, normalise_base_url, provider_at
from schemalab.client.secrets import MASK, Keyring, credentials_in, is_secret_header
from schemalab.conversation.exchange import Chunk, Exchange, Headers
from schemalab.errors import SchemaLabError
from schemalab.providers.recognise import provider_of_host
from schemalab.watch.capture import Capture

_PIECE_BYTES = 1 << 20


@dataclass(frozen=True)
class WatchedServer:
    """`owner` is the provider whose address this is, if we know it. `rules` is the one that the user named."""

    origin: str
    path: str
    owner: str | None
    rules: str | None

    @staticmethod
    def at(base_url: str, rules: str | None = None) -> "WatchedServer":
        """Raises SchemaLabError. The URL's query is dropped: it may hold a key, and the application sends its own."""
        parts = urlsplit(url := normalise_base_url(base_url))
        owner = provider_at(url) or provider_of_host(url)
        return WatchedServer(f"{parts.scheme}://{parts.netloc}", parts.path, owner, rules)

    @property
    def name(self) -> str:
        """As the sidebar's connection to it is named."""
        preset = provider_at(self.origin)
        return providers.load(preset).label if preset else urlsplit(self.origin).netloc


def keys_in(capture: Capture) -> list[str]:
    in_url = credentials_in(f"http://host{capture.target}")
    return [*header_secrets(capture.request_headers), *in_url, *map(unquote, in_url)]


def exchange_of(capture: Capture, server: WatchedServer, keyring: Keyring) -> Exchange | None:
    """None for what is no request to a model. The address and headers are masked; the bodies are left to judge."""
    url = keyring.hide(server.origin + capture.target)
    if capture.method != "POST" or not (located := wire.read_url(url)):
        return None
    is_simulated = ("x-sandbox", "simulated") in capture.response_headers
    headers = ((name, MASK if is_secret_header(name, value) else value) for name, value in capture.request_headers)
    chunks, unread = _unpacked(capture.chunks, capture.response_headers, limits.REPLY_BYTES)
    exchange = Exchange(
        id=uuid.uuid4().hex,
        started=capture.started,
        connection=server.name,
        provider=server.rules or server.owner or (providers.DEFAULT if is_simulated else providers.GENERIC),
        endpoint=located[0],
        url=url,
        request=_request_body(capture),
        request_headers=keyring.hide_headers(header for header in headers if header[0] != "host"),
        simulated=is_simulated,
        status=capture.status,
        response_headers=keyring.hide_headers(capture.response_headers),
        chunks=chunks,
        seconds=capture.seconds,
        ending=capture.ending,
        failure=keyring.hide(capture.failure),
    )
    if unread:
        return replace(exchange, ending="too_large", failure=f"The reply was passed on, but our copy {unread}.")
    if exchange.ending == "stopped" and _had_it_all(capture, exchange):
        return replace(exchange, ending="complete", failure="")
    return None if _only_shares_the_path(exchange) else exchange


def _request_body(capture: Capture) -> bytes:
    chunks, unread = _unpacked([Chunk(0.0, bytes(capture.request))], capture.request_headers, limits.REQUEST_BYTES)
    if unread:
        raise SchemaLabError(f"The request {unread}.")
    return b"".join(chunk.data for chunk in chunks)


def _had_it_all(capture: Capture, exchange: Exchange) -> bool:
    """An SDK may hang up at a stream's last event, or a body's last byte, before we have seen the end ourselves."""
    return exchange.response_header("content-length") == str(capture.received) or wire.decode(exchange).reply().finished


def _only_shares_the_path(exchange: Exchange) -> bool:
    """As adding a message to an assistant's thread does, at /threads/ID/messages."""
    body = wire.request_of(exchange).body
    return exchange.status == 200 and "model" not in body and wire.detect_endpoint(body) is None


def _unpacked(chunks: list[Chunk], headers: Headers, limit: int) -> tuple[tuple[Chunk, ...], str]:
    """A body without its compression, and what kept us from reading the rest, if anything."""
    encoding = ", ".join(value for name, value in headers if name == "content-encoding" and value != "identity")
    kept = []
    room = limit
    try:
        for chunk in _decompressed(chunks, encoding) if encoding else chunks:
            kept.append(Chunk(chunk.seconds, chunk.data[:room]))
            if (room := room - len(chunk.data)) < 0:
                return tuple(kept), f"is larger than the limit of {limits.describe_size(limit)}"
    except ValueError:
        return tuple(kept), f"cannot be unpacked as {encoding}"
    return tuple(kept), ""


class _Arrivals(io.RawIOBase):
    """Chunks as a file, which knows when the last one that was read had arrived."""

    def __init__(self, chunks: Iterable[Chunk]) -> None:
        self.seconds = 0.0
        self._chunks = iter(chunks)

    def read1(self, size: int = -1) -> bytes:
        chunk = next(self._chunks, Chunk(self.seconds, b""))
        self.seconds = chunk.seconds
        return chunk.data


def _decompressed(chunks: list[Chunk], encoding: str) -> Iterator[Chunk]:
    """In bounded pieces. Raises ValueError. The application chose the encoding, so it may be any of the usual ones."""
    import urllib3

    if not set(encoding.lower().replace(",", " ").split()) <= set(urllib3.HTTPResponse.CONTENT_DECODERS):
        raise ValueError(encoding)
    arrivals = _Arrivals(chunks)
    body = urllib3.HTTPResponse(arrivals, {"content-encoding": encoding}, preload_content=False)
    try:
        while data := body.read1(_PIECE_BYTES, decode_content=True):
            yield Chunk(arrivals.seconds, data)
    except urllib3.exceptions.DecodeError as error:
        raise ValueError(encoding) from error
